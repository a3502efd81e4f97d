#include <fmt/core.h>

#include "gpuspec/document/writer.hpp"
#include "gpuspec/render/template.hpp"
#include "gpuspec/spec/rules.hpp"
#include "rendering.hpp"

namespace gpuspec::commands {
namespace {

using spec::Kind;
using spec::Section;

constexpr Choices<render::GkeSyntax, 3> gke_syntaxes{{"hcl", "tfvars", "gcloud"}};

Rendered apply_template(const Planner& planner, const Invocation& invocation, const spec::Workload& workload,
                        Job& job) {
    const document::Decoded decoded = read_input(path_of(job.settings.find(Field::Template)), invocation);
    if (decoded.fault) {
        job.diagnostics.push_back(*decoded.fault);
        return {};
    }
    Rendered rendered;
    Diagnostics found;
    const auto resolve = [&](std::vector<spec::Layer> layers, const std::string& object) {
        Job part(job.settings, found);
        part.faults.set_object(object);
        for (spec::Layer& layer : layers) {
            part.settings.add(std::move(layer));
        }
        std::optional<platform::Resolution> resolution = planner.resolve(part);
        for (const std::string& line : resolution ? resolution->explanation : Strings()) {
            rendered.explanation.push_back(object + ": " + line);
        }
        return resolution;
    };
    Job whole(job.settings, found);
    render::Rewritten result = render::apply_template(
        {decoded.source, planner.site().catalog(), workload, resolve}, whole.faults, found);
    if (!has_errors(found)) {
        rendered.objects = std::move(result.objects);
        rendered.yaml = std::move(result.yaml);
    }
    append(job.diagnostics, std::move(found));
    return rendered;
}

std::string write_objects(render::Objects objects, const std::string& format) {
    if (gke_syntaxes.find(format)) {
        throw CannotRun{
            fmt::format("-o {} is for --kind node-pool on GKE; this output is yaml or json", format)};
    }
    if (format != "json") {
        return document::to_yaml_stream(objects);
    }
    if (objects.size() == 1) {
        return document::to_json(objects.front());
    }
    Node list = Node::map({{"apiVersion", "v1"}, {"kind", "List"}, {"items", Node::list()}});
    list.edit("items").items() = std::move(objects);
    return document::to_json(list);
}

/// Two entries of one name would overwrite each other in the cluster.
void check_unique(const render::Objects& objects, Diagnostics& diagnostics) {
    std::map<std::string, const Node*> seen;
    for (const Node& object : objects) {
        const auto [first, is_new] =
            seen.emplace(kube::namespace_of(object) + "/" + kube::title_of(object), &object);
        if (!is_new && (*first->second != object || object["kind"].text() != "ResourceClaimTemplate")) {
            diagnostics.push_back(diagnose(spec::duplicate_name, {},
                                           "two entries render " + kube::title_of(object),
                                           "give each its own name"));
        }
    }
}

void render_workloads(const Planner& planner, const Invocation& invocation, Outcome& outcome) {
    render::Objects objects;
    render::Objects made;
    std::string yaml;
    for (const auto& entry : planner.chosen(Section::Workloads, outcome.diagnostics)) {
        Job job(planner.site(), entry ? &*entry : nullptr, Section::Workloads, outcome.diagnostics);
        Rendered rendered = render_workload(planner, invocation, job);
        planner.judge(rendered.objects, job);
        if (rendered.yaml.empty()) {
            rendered.yaml = document::to_yaml_stream(rendered.objects);
            made.insert(made.end(), rendered.objects.begin(), rendered.objects.end());
        }
        yaml.append(yaml.empty() || yaml.ends_with('\n') ? "" : "\n")
            .append(yaml.empty() || rendered.yaml.starts_with("---") ? "" : "---\n")
            .append(rendered.yaml);
        std::ranges::move(rendered.objects, std::back_inserter(objects));
        std::ranges::move(rendered.explanation, std::back_inserter(outcome.explanation));
    }
    if (!has_errors(outcome.diagnostics)) {
        check_unique(made, outcome.diagnostics);
    }
    outcome.output = invocation.output.empty() || invocation.output == "yaml"
                         ? std::move(yaml)
                         : write_objects(std::move(objects), invocation.output);
}

void render_pools(const Planner& planner, const Invocation& invocation, Kind kind, Outcome& outcome) {
    PoolOutput output;
    Strings names;
    Diagnostics inapplicable;
    for (const auto& entry : planner.chosen(Section::Pools, outcome.diagnostics)) {
        Job job(planner.site(), entry ? &*entry : nullptr, Section::Pools, outcome.diagnostics);
        const std::optional<spec::Pool> pool = planner.read_pool(job, kind);
        if (pool && !render::applies(kind, *pool)) {
            spec::Faults faults(job.settings, inapplicable);
            render::check_kind(kind, *pool, faults);
        } else if (pool && is_among(pool->name, names)) {
            job.faults.add(spec::duplicate_name, Field::Name, "two pools are named " + pool->name,
                           "give each its own name");
        } else if (pool) {
            names.push_back(pool->name);
            add_pool(*pool, kind, job, output);
        }
    }
    // Among several pools, those that the kind does not suit are only left out.
    for (Diagnostic& diagnostic : inapplicable) {
        outcome.diagnostics.emplace_back(std::move(diagnostic)).severity =
            names.empty() ? Severity::Error : Severity::Note;
    }
    if (has_errors(outcome.diagnostics)) {
        return;
    }
    if (output.gke_pools.empty()) {
        outcome.output = write_objects(std::move(output.objects), invocation.output);
        return;
    }
    const auto syntax = gke_syntaxes.find(invocation.output.empty() ? "hcl" : invocation.output);
    if (!syntax || !output.objects.empty()) {
        throw CannotRun{syntax ? "pools for GKE and EKS cannot share one output; pick one with --only NAME"
                               : "a GKE node pool is no Kubernetes object; use -o hcl, tfvars or gcloud"};
    }
    outcome.output = render::render_gke_pools(output.gke_pools, *syntax);
}

Outcome run(const Invocation& invocation) {
    Outcome outcome;
    Planner planner(invocation, outcome.diagnostics);
    planner.add_named_files(outcome.diagnostics);
    if (const auto kind = kind_flag(planner.site()); kind && is_pool_kind(*kind)) {
        render_pools(planner, invocation, *kind, outcome);
    } else {
        planner.load_cluster();
        render_workloads(planner, invocation, outcome);
    }
    return conclude(planner, invocation, std::move(outcome));
}

}  // namespace

Rendered render_workload(const Planner& planner, const Invocation& invocation, Job& job) {
    const spec::Workload workload = spec::read_workload(job.faults);
    if (job.settings.has(Field::Template)) {
        return apply_template(planner, invocation, workload, job);
    }
    std::optional<platform::Resolution> resolution = planner.resolve(job);
    return resolution ? Rendered{render::render_workload(*resolution, workload, job.faults), "",
                                 resolution->explanation}
                      : Rendered();
}

void add_pool(const spec::Pool& pool, Kind kind, Job& job, PoolOutput& output) {
    if (kind == Kind::DevicePluginConfig || kind == Kind::MigConfig) {
        output.objects.resize(1);
        (kind == Kind::MigConfig ? render::add_mig_config : render::add_plugin_config)(output.objects.front(),
                                                                                       pool, job.faults);
    } else if (kind == Kind::NodePool && pool.target.platform == spec::Platform::Gke) {
        render::check_gke_pool(output.gke_pools.emplace_back(pool), job.faults);
    } else if (kind == Kind::NodePool) {
        output.objects.push_back(render::render_karpenter_pool(pool, job.faults));
    } else {
        for (Node& object : kind == Kind::Node ? render::render_nodes(pool, pool.nodes)
                                               : render::render_slices(pool, pool.nodes, job.faults)) {
            if (object["kind"].text() != "DeviceClass" || !is_among(object, output.objects)) {
                output.objects.push_back(std::move(object));
            }
        }
    }
}

Outcome render(const Invocation& invocation) {
    return run_guarded([&] { return run(invocation); });
}

}  // namespace gpuspec::commands
