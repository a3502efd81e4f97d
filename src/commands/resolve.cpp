#include "configs.hpp"
#include "findings.hpp"
#include "gpuspec/document/writer.hpp"
#include "rendering.hpp"
#include "snapshots.hpp"

namespace gpuspec::commands {
namespace {

/// Reports a request that no node of the snapshot could ever serve.
void check_could_fit(verdict::Judge& judge, const catalog::Catalog& catalog,
                     const platform::Resolution& resolution, const spec::Workload& workload, Task& task) {
    Diagnostics found;
    Task trial(task.settings, found);
    trial.settings.add({spec::Rank::Fallback, Node::map({{"image", "any"}})});
    spec::Workload one = workload;
    one.kind = resolution.request.hosts > 1 ? spec::Kind::Job : spec::Kind::Pod;
    one.replicas.reset();
    one.nodes.reset();
    one.fabric.reset();
    one.image = "any";
    judge_rendered(&judge, catalog, render::render_workload(resolution, one, trial.faults).objects, trial);
    std::erase_if(found, [](const Diagnostic& d) { return d.rule != &verdict::never_schedulable; });
    append(task.diagnostics, std::move(found));
}

/// `name` is empty unless the output lists the entries of a file.
void add_resolution(const platform::Resolution& resolution, const std::string& name,
                    const Invocation& invocation, Node& descriptions, Outcome& outcome) {
    for (const std::string& line : resolution.explanation) {
        outcome.explanation.push_back(name.empty() ? line : name + ": " + line);
    }
    Node description = render::describe_resolution(resolution);
    if (!name.empty()) {
        description.entries().insert(description.entries().begin(), {"name", name});
    }
    descriptions.push(std::move(description));
    if (invocation.output == "env") {
        outcome.output += render::shell_variables(resolution);
    } else {
        outcome.output += (name.empty() ? "" : name + "\t") + resolution.key + "\n";
    }
}

Outcome run(const Invocation& invocation) {
    Outcome outcome;
    const spec::Site site = load_site(invocation, outcome.diagnostics);
    if (!check_kind_flag(site, outcome.diagnostics)) {
        return conclude(site, invocation, std::move(outcome));
    }
    const SharedCluster cluster = load_cluster(site, invocation, outcome.diagnostics);
    Resolver resolver(site, cluster.get());
    const auto judge = make_judge(cluster.get(), invocation);
    const auto entries = chosen_entries(site, invocation, spec::Section::Workloads, outcome.diagnostics);
    const bool is_listing = entries.empty() || entries.front().has_value();
    if (invocation.output == "env" && entries.size() > 1) {
        throw CannotRun{"-o env describes one workload; pick it with --only NAME"};
    }
    Node descriptions = Node::list();
    for (const auto& entry : entries) {
        Task task(site, entry ? &*entry : nullptr, spec::Section::Workloads, outcome.diagnostics);
        const spec::Workload workload = spec::read_workload(task.faults);
        const std::optional<platform::Resolution> resolution = resolver.resolve(task);
        if (!resolution) {
            continue;
        }
        if (judge) {
            check_could_fit(*judge, site.catalog(), *resolution, workload, task);
        }
        const std::string name = workload.name.empty() ? resolution->request.default_name() : workload.name;
        add_resolution(*resolution, is_listing ? name : "", invocation, descriptions, outcome);
    }
    if ((invocation.output == "json" || invocation.output == "yaml") && !descriptions.is_empty()) {
        const Node& result = is_listing ? descriptions : descriptions.items().front();
        outcome.output = invocation.output == "json" ? document::to_json(result) : document::to_yaml(result);
    }
    return conclude(site, invocation, std::move(outcome));
}

}  // namespace

Outcome resolve(const Invocation& invocation) {
    return run_guarded([&] { return run(invocation); });
}

}  // namespace gpuspec::commands
