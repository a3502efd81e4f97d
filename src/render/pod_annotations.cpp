#include "pod_annotations.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/carryover.hpp"
#include "obstacles.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using platform::AnnotationRole;

bool is_touched(AnnotationRole role, Extent extent) {
    const bool chooses_cards = role == AnnotationRole::Cards || role == AnnotationRole::Models;
    return extent >= (chooses_cards ? Extent::Whole : Extent::Amounts);
}

/// Those of the new resolution that the change touches. A share that stays keeps its spelling.
kube::Labels new_annotations(const PodSite& site, const Change& change) {
    const Node& written = site.pod.annotations();
    Resolution resolution = change.after;
    resolution.annotations =
        platform::keep_card_types(written, change.old(), resolution, site.reading.replaces_model());
    kube::Labels annotations = annotations_of(resolution);
    const Node wanted = kube::to_node(resolution.annotations);
    for (const auto& [allocator, role, entry] : platform::allocator_annotations(wanted)) {
        if (!is_touched(role, change.extent)) {
            annotations.erase(entry->key);
        } else if (role != AnnotationRole::Models && change.original && written.has(entry->key) &&
                   kube::value_of(change.old()->annotations, entry->key) == entry->value.text()) {
            annotations[entry->key] = written[entry->key].text();
        }
    }
    const std::string_view taker =
        platform::describe(resolution.target.allocator).annotation(AnnotationRole::ShareTaker);
    if (is_touched(AnnotationRole::ShareTaker, change.extent) && has_pod_share(resolution) &&
        (change.container != site.pod.first_container() || written.has(taker))) {
        annotations.emplace(taker, change.container->name);
    }
    return annotations;
}

Strings old_annotations(const PodSite& site, const Change& change) {
    Strings old;
    for (const auto& [allocator, role, entry] : platform::allocator_annotations(site.pod.annotations())) {
        if (!is_touched(role, change.extent)) {
            continue;
        }
        if (role != AnnotationRole::Cards) {
            old.push_back(entry->key);
        } else if (is_other_allocator(allocator, change.after.target) || site.reading.replaces_model()) {
            site.obstruct(entry->offset, fmt::format("{}'s list of card UUIDs", allocator->title));
            old.push_back(entry->key);
        }
    }
    if (change.extent != Extent::Nothing && spec::mentions_accelerator(site.reading.stated)) {
        old.insert(old.end(), {std::string(resource_annotation), std::string(fractional_annotation)});
    }
    return old;
}

}  // namespace

void move_annotations(Node& metadata, const PodSite& site, const Change& change) {
    kube::Labels annotations = site.workload.annotations;
    annotations.merge(new_annotations(site, change));
    const Strings old = old_annotations(site, change);
    put_labels(metadata, "annotations", annotations);
    erase_entries(metadata, "annotations", [&](const document::Entry& entry) {
        return is_among(entry.key, old) && !annotations.contains(entry.key);
    });
}

}  // namespace gpuspec::render
