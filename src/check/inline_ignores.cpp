// The annotation that silences rules on one object.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::check {
namespace {

/// Calls `take` with each name, and the annotation that holds it.
template <class Take>
void for_each_name(const Node& object, const std::vector<kube::PodView>& pods, Take take) {
    const auto read = [&](const Node& annotations) {
        const Node& list = annotations["gpuspec/ignore"];
        for (const std::string_view name : split(list.text(), ',')) {
            if (!trim(name).empty()) {
                take(trim(name), list);
            }
        }
    };
    read(object["metadata"]["annotations"]);
    for (const kube::PodView& pod : pods) {
        read(pod.annotations());
    }
}

}  // namespace

Strings inline_ignores(const Node& object, const std::vector<kube::PodView>& pods) {
    Strings names;
    for_each_name(object, pods,
                  [&](std::string_view name, const Node& /*list*/) { append_unique(names, name); });
    return names;
}

void check_inline_ignores(const Subject& subject, Diagnostics& diagnostics) {
    for_each_name(subject.object, subject.pods, [&](std::string_view name, const Node& list) {
        // A warning, since the name may be from a later release.
        if (find_rule(name) == nullptr && !kube::is_placeholder(name)) {
            diagnostics.push_back(
                {&spec::unknown_name, Severity::Warning, subject.source.position(list.offset()), subject.ref,
                 fmt::format("gpuspec/ignore names no rule {}, so it silences nothing", quote(name)),
                 cure_rule_name(name)});
        }
    });
}

}  // namespace gpuspec::check
