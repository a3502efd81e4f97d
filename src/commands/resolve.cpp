#include "gpuspec/cluster/rules.hpp"
#include "gpuspec/document/writer.hpp"
#include "planner.hpp"

namespace gpuspec::commands {
namespace {

/// Reports a request that no node of the snapshot could ever serve.
void check_could_fit(const Planner& planner, const platform::Resolution& resolution,
                     const spec::Workload& workload, Job& job) {
    Diagnostics found;
    Job trial(job.settings, found);
    trial.settings.add({spec::Rank::Fallback, Node::map({{"image", "any"}})});
    spec::Workload one = workload;
    one.kind = resolution.request.hosts > 1 ? spec::Kind::Job : spec::Kind::Pod;
    one.replicas.reset();
    one.image = "any";
    planner.judge(render::render_workload(resolution, one, trial.faults), trial);
    std::erase_if(found, [](const Diagnostic& d) { return d.rule != &cluster::never_schedulable; });
    append(job.diagnostics, std::move(found));
}

Outcome run(const Invocation& invocation) {
    Outcome outcome;
    Planner planner(invocation, outcome.diagnostics);
    planner.add_named_files(outcome.diagnostics);
    planner.load_cluster();
    const auto entries = planner.chosen(spec::Section::Workloads, outcome.diagnostics);
    const bool is_listing = entries.empty() || entries.front().has_value();
    if (invocation.output == "env" && entries.size() > 1) {
        throw CannotRun{"-o env describes one workload; pick it with --only NAME"};
    }
    Node descriptions = Node::list();
    for (const auto& entry : entries) {
        Job job(planner.site(), entry ? &*entry : nullptr, spec::Section::Workloads, outcome.diagnostics);
        const spec::Workload workload = spec::read_workload(job.faults);
        const std::optional<platform::Resolution> resolution = planner.resolve(job);
        if (!resolution) {
            continue;
        }
        if (planner.cluster() != nullptr) {
            check_could_fit(planner, *resolution, workload, job);
        }
        const std::string name = workload.name.empty() ? resolution->request.default_name() : workload.name;
        for (const std::string& line : resolution->explanation) {
            outcome.explanation.push_back(is_listing ? name + ": " + line : line);
        }
        Node description = render::describe_resolution(*resolution);
        if (is_listing) {
            description.entries().insert(description.entries().begin(), {"name", name});
        }
        descriptions.push(std::move(description));
        outcome.output += invocation.output == "env"
                              ? render::shell_variables(*resolution)
                              : (is_listing ? name + "\t" : "") + resolution->key + "\n";
    }
    if ((invocation.output == "json" || invocation.output == "yaml") && !descriptions.is_empty()) {
        const Node& result = is_listing ? descriptions : descriptions.items().front();
        outcome.output = invocation.output == "json" ? document::to_json(result) : document::to_yaml(result);
    }
    return conclude(planner, invocation, std::move(outcome));
}

}  // namespace

Outcome resolve(const Invocation& invocation) {
    return run_guarded([&] { return run(invocation); });
}

}  // namespace gpuspec::commands
