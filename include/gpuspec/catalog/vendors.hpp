#pragma once

#include <array>
#include <optional>

#include "gpuspec/catalog/platforms.hpp"

namespace gpuspec::catalog {

enum class Vendor { Nvidia, Amd, Tpu, Neuron, Gaudi, Intel, Qualcomm };

/// What a partition of a vendor's devices is.
enum class Partitioning {
    None,
    Mig,       ///< A profile, such as 1g.5gb.
    Mode,      ///< A mode of the whole card, such as cpx_nps4.
    Topology,  ///< Chips wired together, such as 2x2x1.
};

struct VendorRow {
    std::string_view name;
    std::string_view key;          ///< Under which its device plugin advertises whole devices.
    std::string_view other_key;    ///< A second one that the plugin may advertise.
    std::string_view retired_key;  ///< One that it advertises no longer.
    Partitioning partitioning = Partitioning::None;
    std::optional<Platform> cloud;     ///< The only cloud that has its devices.
    bool needs_managed_nodes = false;  ///< No self-managed cluster in that cloud can have them.
    bool privileged_sees_all = false;  ///< A privileged container is known to see every device.
};

inline constexpr std::array vendor_rows{
    VendorRow{.name = "nvidia",
              .key = "nvidia.com/gpu",
              .other_key = "nvidia.com/gpu.shared",
              .retired_key = "alpha.kubernetes.io/nvidia-gpu",
              .partitioning = Partitioning::Mig,
              .privileged_sees_all = true},
    VendorRow{
        .name = "amd", .key = "amd.com/gpu", .partitioning = Partitioning::Mode, .privileged_sees_all = true},
    VendorRow{.name = "tpu",
              .key = "google.com/tpu",
              .partitioning = Partitioning::Topology,
              .cloud = Platform::Gke,
              .needs_managed_nodes = true},
    VendorRow{.name = "neuron",
              .key = "aws.amazon.com/neuron",
              .other_key = "aws.amazon.com/neuroncore",
              .retired_key = "aws.amazon.com/neurondevice",
              .cloud = Platform::Eks},
    VendorRow{.name = "gaudi", .key = "habana.ai/gaudi"},
    VendorRow{.name = "intel", .key = "gpu.intel.com/i915", .other_key = "gpu.intel.com/xe"},
    VendorRow{.name = "qualcomm", .key = "qualcomm.com/qaic"},
};

inline constexpr auto vendors = choices_of<Vendor>(vendor_rows, &VendorRow::name);

constexpr const VendorRow& describe(Vendor vendor) {
    return vendor_rows[static_cast<std::size_t>(vendor)];
}

}  // namespace gpuspec::catalog
