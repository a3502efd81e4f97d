#include "output_checks.hpp"

namespace gpuspec::commands {

OutputCheck::OutputCheck(const Resolver& resolver, const spec::Settings& settings, Scope scope)
    : premises_{resolver.site().catalog(), {}, {settings.text(Field::Key)}}, scope_(scope) {
    Diagnostics told_elsewhere;
    spec::Faults faults(settings, told_elsewhere);
    premises_.target = spec::read_stated_target(faults);
    // The verdict then goes by the counts that the nodes have.
    if (resolver.has_cluster()) {
        premises_.advertised.emplace_back(catalog::efa_key);
    }
}

void OutputCheck::add(const Node& object, const Source* source) {
    if (source == nullptr) {
        if (links_.needs_claims()) {
            check::note_claim(object, kube::namespace_of(object), links_);
        }
        return;
    }
    if (scope_ == Scope::Launching) {
        check::note_claim(object, kube::namespace_of(object), links_);
    }
    const std::vector<kube::PodView> pods = kube::find_pods(object);
    ObjectRef ref = kube::ref_of(object, *source);
    ref.ignored_rules = check::inline_ignores(object, pods);
    Diagnostics own;
    (scope_ == Scope::All ? check::check_object : check::check_launching)({*source, object, ref, pods},
                                                                          premises_, own, links_);
    append(found_, std::move(own));
}

Diagnostics OutputCheck::finish() && {
    check::check_links(links_, nullptr, {}, found_);
    return std::move(found_);
}

void check_new_workload(const render::Objects& objects, const Resolver& resolver, Task& task) {
    const Source nowhere("", "");
    OutputCheck check(
        resolver, task.settings,
        task.settings.has(Field::PodSpec) ? OutputCheck::Scope::All : OutputCheck::Scope::Launching);
    for (const Node& object : objects) {
        check.add(object, &nowhere);
    }
    for (Diagnostic& finding : std::move(check).finish()) {
        finding.position = finding.object.position = task.settings.position();
        finding.fix = nullptr;
        task.diagnostics.push_back(std::move(finding));
    }
}

}  // namespace gpuspec::commands
