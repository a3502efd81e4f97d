#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpuspec/catalog/accelerators.hpp"

// The resource keys that accelerators go by.
namespace gpuspec::catalog {

constexpr std::string_view nvidia_key = describe(Vendor::Nvidia).key;
constexpr std::string_view mig_key_prefix = "nvidia.com/mig-";
constexpr std::string_view shared_suffix = ".shared";

constexpr std::string_view hami_memory_key = "nvidia.com/gpumem";
constexpr std::string_view hami_percentage_key = "nvidia.com/gpumem-percentage";
constexpr std::string_view hami_cores_key = "nvidia.com/gpucores";
constexpr std::string_view hami_priority_key = "nvidia.com/priority";

constexpr std::string_view volcano_count_key = "volcano.sh/vgpu-number";
constexpr std::string_view volcano_memory_key = "volcano.sh/vgpu-memory";
constexpr std::string_view volcano_cores_key = "volcano.sh/vgpu-cores";

enum class KeyRole { Devices, HamiSetting, Volcano };

enum class KeyUnit { Count, Cores, Mebibytes, Percent };

struct KeyInfo {
    Vendor vendor = Vendor::Nvidia;
    KeyRole role = KeyRole::Devices;
    std::string partition;  ///< A MIG profile or an AMD mode.
    bool is_shared = false;
    KeyUnit unit = KeyUnit::Count;

    [[nodiscard]] bool is_nvidia() const { return vendor == Vendor::Nvidia; }
    [[nodiscard]] Partitioning partitioning() const { return describe(vendor).partitioning; }
    /// Whether it counts devices, and is no setting of a share.
    [[nodiscard]] bool counts_devices() const { return role == KeyRole::Devices; }
};

/// Nothing for a key that no known plugin advertises.
std::optional<KeyInfo> describe_key(std::string_view key);

/// Whether it is a real key of some accelerator, of which no more is known than its name.
bool is_undescribed_key(std::string_view key);

std::string mig_key(std::string_view profile);
/// Under the mixed strategy.
std::string partition_key(Vendor vendor, std::string_view partition);

/// The real key that an unknown one is surely a slip for.
std::optional<std::string> intended_key(std::string_view key);

/// The successor of a key that current plugins no longer advertise.
std::optional<std::string_view> successor_of(std::string_view key);

/// Whether a resource or label key is about accelerators, of any vendor and however misspelt.
bool mentions_accelerator(std::string_view key);

}  // namespace gpuspec::catalog
