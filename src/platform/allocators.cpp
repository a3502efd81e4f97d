#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::platform {

extern const AllocatorDescription device_plugin, dra, hami, kai, volcano;

std::span<const AllocatorDescription* const> all_allocators() {
    static constexpr std::array all{&device_plugin, &dra, &hami, &kai, &volcano};
    return all;
}

const AllocatorDescription& describe(spec::Allocator allocator) {
    return **std::ranges::find(all_allocators(), allocator, &AllocatorDescription::choice);
}

const AllocatorDescription* allocator_of_key(std::string_view key) {
    const auto info = catalog::describe_key(key);
    for (const AllocatorDescription* allocator : all_allocators()) {
        if ((info && allocator->keys == info->role) ||
            (!allocator->key_domain.empty() && key.starts_with(allocator->key_domain))) {
            return allocator;
        }
    }
    return nullptr;
}

const AllocatorDescription* allocator_of_scheduler(std::string_view scheduler) {
    const auto found = std::ranges::find(all_allocators(), scheduler, &AllocatorDescription::scheduler);
    return scheduler.empty() || found == all_allocators().end() ? nullptr : *found;
}

std::vector<AllocatorAnnotation> allocator_annotations(const document::Node& annotations) {
    std::vector<AllocatorAnnotation> found;
    for (const AllocatorDescription* allocator : all_allocators()) {
        for (const PodAnnotation& annotation : allocator->annotations) {
            if (annotations.has(annotation.key)) {
                found.push_back({allocator, annotation.role, annotations.find(annotation.key)});
            }
        }
    }
    return found;
}

bool has_annotation(const document::Node& annotations, AnnotationRole role) {
    return std::ranges::count(allocator_annotations(annotations), role, &AllocatorAnnotation::role) > 0;
}

std::string_view AllocatorDescription::annotation(AnnotationRole role) const {
    const auto found = std::ranges::find(annotations, role, &PodAnnotation::role);
    return found == annotations.end() ? "" : found->key;
}

bool takes_share(const kube::PodView& pod, const kube::Container& container) {
    const std::vector<AllocatorAnnotation> found = allocator_annotations(pod.annotations());
    const auto named = std::ranges::find(found, AnnotationRole::ShareTaker, &AllocatorAnnotation::role);
    return std::ranges::count(found, AnnotationRole::Share, &AllocatorAnnotation::role) > 0 &&
           (named != found.end() ? named->entry->value.text() == container.name
                                 : pod.first_container() == &container);
}

}  // namespace gpuspec::platform
