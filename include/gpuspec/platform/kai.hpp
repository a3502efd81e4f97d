#pragma once

#include "gpuspec/document/node.hpp"

// The KAI scheduler's shares of a GPU.
namespace gpuspec::platform {

constexpr std::string_view kai_fraction = "gpu-fraction";
constexpr std::string_view kai_memory = "gpu-memory";
constexpr std::string_view kai_devices = "gpu-fraction-num-devices";
constexpr std::string_view kai_container = "gpu-fraction-container-name";
/// The node label by which it sizes a share of memory.
constexpr std::string_view kai_memory_label = "nvidia.com/gpu.memory";

/// What a pod asks of each of so many GPUs: a fraction, or memory.
struct KaiShare {
    double fraction = 0;
    std::int64_t memory_mib = 0;
    std::int64_t devices = 1;

    bool operator==(const KaiShare&) const = default;
};

/// Nothing unless it is strictly between 0 and 1.
std::optional<double> parse_kai_fraction(const std::string& text);
/// Nothing if the annotations have no share, or a malformed one.
std::optional<KaiShare> read_kai_share(const document::Node& annotations);

}  // namespace gpuspec::platform
