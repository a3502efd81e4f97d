#pragma once

#include <string_view>

// The names that the KAI scheduler goes by.
namespace gpuspec::platform {

constexpr std::string_view kai_fraction = "gpu-fraction";
constexpr std::string_view kai_memory = "gpu-memory";
constexpr std::string_view kai_devices = "gpu-fraction-num-devices";
constexpr std::string_view kai_container = "gpu-fraction-container-name";
constexpr std::string_view kai_queue_label = "kai.scheduler/queue";
constexpr std::string_view kai_scheduler = "kai-scheduler";

}  // namespace gpuspec::platform
