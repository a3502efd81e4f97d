#include "output_checks.hpp"

#include "gpuspec/check/check.hpp"

namespace gpuspec::commands {
namespace {

using Check = void (*)(const check::Subject&, const check::Premises&, Diagnostics&, check::Links&);

/// An object without a source is not checked, but others may refer to it.
template <class SourceOf>
Diagnostics run(Check check, const render::Objects& objects, SourceOf source_of, const Resolver& resolver,
                const spec::Settings& settings) {
    Diagnostics told_elsewhere;
    spec::Faults faults(settings, told_elsewhere);
    check::Premises premises{
        resolver.site().catalog(), spec::read_stated_target(faults), {settings.text(Field::Key)}};
    if (resolver.has_cluster()) {
        premises.advertised.emplace_back(catalog::efa_key);
    }
    Diagnostics found;
    check::Links links;
    for (std::size_t index = 0; index < objects.size(); ++index) {
        const Node& object = objects[index];
        check::note_claim(object, kube::namespace_of(object), links);
        if (const Source* source = source_of(index)) {
            const std::vector<kube::PodView> pods = kube::find_pods(object);
            ObjectRef ref = kube::ref_of(object, *source);
            ref.ignored_rules = check::inline_ignores(object, pods);
            check({*source, object, ref, pods}, premises, found, links);
        }
    }
    check::check_links(links, nullptr, {}, found);
    return found;
}

}  // namespace

void check_new_workload(const render::Objects& objects, const Resolver& resolver, Task& task) {
    const Source nowhere("", "");
    const Check check = task.settings.has(Field::PodSpec) ? check::check_object : check::check_launching;
    for (Diagnostic& finding :
         run(check, objects, [&](std::size_t) { return &nowhere; }, resolver, task.settings)) {
        finding.position = finding.object.position = task.settings.position();
        finding.fix = nullptr;
        task.diagnostics.push_back(std::move(finding));
    }
}

void check_rewritten(const render::Rewritten& rewritten, const Resolver& resolver, Task& task) {
    append(task.diagnostics,
           run(
               check::check_launching, rewritten.objects,
               [&](std::size_t index) { return rewritten.sources[index].get(); }, resolver, task.settings));
}

}  // namespace gpuspec::commands
