#pragma once

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/read_back.hpp"

// What the settings change about a container: the difference between its own request and the new one.
namespace gpuspec::render {

using document::Node;
using platform::Resolution;

/// How much of the GPU part must be written anew. Each includes those before it.
enum class Extent {
    Nothing,
    Count,
    Amounts,  ///< The resource keys, and the annotations that give a share.
    Whole,    ///< Also what chooses the nodes and the devices.
};

/// A container's request, without the settings that would change it.
struct Original {
    Resolution resolution;
    bool is_partial = false;  ///< Some of it could not be read back.
};

struct Change {
    const kube::Container* container = nullptr;
    platform::ReadBack before;
    std::optional<Original> original;  ///< Nothing if it has no request, or one that is wrong.
    Resolution after;
    Extent extent = Extent::Nothing;

    [[nodiscard]] const Resolution* old() const { return original ? &original->resolution : nullptr; }
    /// Where it will run, even if the settings say nothing of accelerators.
    [[nodiscard]] spec::Platform platform() const {
        return (extent == Extent::Nothing && original ? original->resolution : after).target.platform;
    }
};

/// Whether the owner of a key, an annotation or a scheduler is an allocator that the pod leaves. It may be
/// null.
inline bool is_other_allocator(const platform::AllocatorDescription* owner, const spec::Target& target) {
    return owner != nullptr && owner->choice && owner->choice != target.allocator;
}

/// The target settings that follow from a pod's kind.
spec::Layer limits_of_kind(const Node& object, const kube::PodView& pod);

std::optional<Original> read_original(const Node& object, const kube::PodView& pod,
                                      const kube::Container& container, const platform::Reading& reading);

Extent extent_of(const Change& change, const kube::PodView& pod, const platform::Reading& reading);

}  // namespace gpuspec::render
