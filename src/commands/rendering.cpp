#include "rendering.hpp"

#include "output_checks.hpp"
#include "pod_spec_files.hpp"
#include "template_files.hpp"

namespace gpuspec::commands {
namespace {

Rendered apply_template(Resolver& resolver, const Invocation& invocation, const spec::Workload& workload,
                        Keeping keeping, Task& task) {
    Rendered rendered;
    Diagnostics found;
    const std::vector<render::TemplateFile> files =
        read_templates(resolver.site(), invocation, task.settings, found);
    const auto resolve = [&](std::vector<spec::Layer> layers, const ObjectRef& object) {
        Task part(task.settings, found);
        part.faults.set_object(object);
        for (spec::Layer& layer : layers) {
            part.settings.add(std::move(layer));
        }
        std::optional<platform::Resolution> resolution = resolver.resolve(part);
        if (resolution && invocation.explains) {
            for (const std::string& line : resolution->explanation) {
                rendered.explanation.push_back(object.title() + ": " + line);
            }
        }
        return resolution;
    };
    Task whole(task.settings, found);
    OutputCheck check(resolver, task.settings, OutputCheck::Scope::Launching);
    const auto inspect = [&](const Node& object, const Source* source) { check.add(object, source); };
    render::Rewritten result = render::apply_template(
        {files, resolver.site().catalog(), workload, resolve, invocation.live.has_value(), inspect,
         keeping == Keeping::Objects,
         changing_flag(invocation).empty() ? render::Product::Stream : render::Product::Files},
        whole.faults, found);
    if (!has_errors(found)) {
        append(found, std::move(check).finish());
        rendered.objects = std::move(result.objects);
        rendered.yaml = std::move(result.yaml);
        rendered.encoding = result.encoding;
        for (std::size_t index = 0; index < result.texts.size(); ++index) {
            rendered.files.push_back({files[index].source, std::move(result.texts[index])});
        }
    }
    append(task.diagnostics, std::move(found));
    return rendered;
}

}  // namespace

std::string_view changing_flag(const Invocation& invocation) {
    if (invocation.write) {
        return "--write";
    }
    return invocation.output == diff_format ? "-o diff" : "";
}

Rendered render_workload(Resolver& resolver, const Invocation& invocation, Keeping keeping, Task& task) {
    spec::Workload workload = spec::read_workload(task.faults);
    workload.pod_specs = read_pod_specs(invocation, task);
    if (task.settings.has(Field::Template)) {
        return apply_template(resolver, invocation, workload, keeping, task);
    }
    std::optional<platform::Resolution> resolution = resolver.resolve(task);
    if (!resolution) {
        return {};
    }
    render::NewWorkload made = render::render_workload(*resolution, workload, task.faults);
    if (!task.faults.any()) {
        check_new_workload(made.objects, resolver, task);
    }
    std::ranges::move(made.explanation, std::back_inserter(resolution->explanation));
    return {.objects = std::move(made.objects), .explanation = std::move(resolution->explanation)};
}

std::unique_ptr<verdict::Judge> make_judge(const cluster::Cluster* cluster, const Invocation& invocation) {
    using Company = verdict::Judge::Company;
    if (cluster == nullptr) {
        return nullptr;
    }
    return std::make_unique<verdict::Judge>(*cluster,
                                            invocation.together ? Company::Together : Company::Alone);
}

std::vector<verdict::Judgement> judge_rendered(verdict::Judge* judge, const catalog::Catalog& catalog,
                                               const render::Objects& objects, Task& task) {
    if (judge == nullptr || task.faults.any()) {
        return {};
    }
    const spec::StatedTarget target = spec::read_stated_target(task.faults);
    const std::string key =
        task.settings.has(Field::Key) ? task.settings.text(Field::Key) : target.default_key;
    const std::string home = judge->cluster().snapshot().default_namespace();
    kube::Claims claims;
    cluster::Objects definitions;
    std::vector<verdict::Workload> workloads;
    for (const Node& object : objects) {
        definitions.add(object, home, cluster::Objects::Overlap::NeitherCounts);
        if (kube::is_claim(object) || kube::is_claim_template(object)) {
            claims[kube::claim_key(object, home)] = kube::read_claim(object);
        } else if (const std::vector<kube::PodView> pods = kube::find_pods(object); !pods.empty()) {
            ObjectRef ref{object["kind"].text(), kube::namespace_of(object, home), kube::name_of(object),
                          task.settings.position()};
            workloads.push_back(verdict::expand(object, pods, std::move(ref), nullptr, key));
        }
    }
    return judge->judge(workloads, {catalog, claims, definitions, target}, task.diagnostics);
}

}  // namespace gpuspec::commands
