#pragma once

#include "arguments.hpp"

namespace gpuspec::launch {

/// What a launcher's count depends on, beside its arguments.
struct Surroundings {
    bool has_peers = false;     ///< Its pod is one of several that work as one.
    bool may_join_ray = false;  ///< A Ray cluster may be running beside it.
    bool is_alone = false;      ///< Nothing else runs in its pod, or has run.
};

struct Launcher {
    std::string_view title;
    /// Programs or Python modules, with `|` between them. Each may have a subcommand.
    std::string_view commands;
    std::string_view image;  ///< The last part of the name of an image whose entry point it is.
    Syntax syntax;
    /// Nothing where the count is not certain.
    std::optional<Launch> (*read)(const Arguments& arguments, const Surroundings& surroundings);
};

std::span<const Launcher> launchers();

/// For the count of GPUs that Ray is told, on its command line or in a group of KubeRay.
std::optional<Launch> ray_launch(const Setting& gpus);

}  // namespace gpuspec::launch
