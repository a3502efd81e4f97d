#pragma once

#include <array>

#include "gpuspec/core/choice.hpp"

// The list of platforms. `platform::describe()` has all that is known of each.
namespace gpuspec::catalog {

enum class Platform { Generic, Gke, Eks, Aks };

struct PlatformRow {
    std::string_view name;
    std::string_view title;
    std::string_view resource_prefix;  ///< Of the named resources that stand for its machines.
};

inline constexpr std::array platform_rows{
    PlatformRow{"generic", "a generic cluster", ""},
    PlatformRow{"gke", "GKE", "gcp_"},
    PlatformRow{"eks", "EKS", "aws_"},
    PlatformRow{"aks", "AKS", "azure_"},
};

inline constexpr auto platforms = choices_of<Platform>(platform_rows, &PlatformRow::name);
inline constexpr auto platform_titles = choices_of<Platform>(platform_rows, &PlatformRow::title);

}  // namespace gpuspec::catalog
