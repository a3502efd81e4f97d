#pragma once

#include "gpuspec/platform/read_back.hpp"

namespace gpuspec::platform {

/// What becomes of a node requirement when a pod gets a new resolution.
enum class Carryover {
    Kept,
    Doubtful,    ///< Kept, although the new nodes may not meet it.
    Replaced,    ///< The resolution says it anew.
    Outgrown,    ///< Replaced, since none of the machines that the user chose has enough GPUs.
    Obstructed,  ///< It is about the GPU, but neither read back nor valid on the new target.
};

Carryover carryover_of(const kube::Requirement& requirement, const Resolution& resolution,
                       const Reading& reading);

/// The annotations of `after`, with what still holds of the lists of card types among those `written`.
/// `before` is what the manifest resolved to, and may be null.
kube::Labels keep_card_types(const Node& written, const Resolution* before, const Resolution& after,
                             bool replaces_model);

/// The cloud that alone acts on an annotation, or that alone has a volume driver of that name.
std::optional<spec::Platform> cloud_of_name(std::string_view name);
/// The cloud whose nodes alone have a path.
std::optional<spec::Platform> cloud_of_host_path(std::string_view path);

}  // namespace gpuspec::platform
