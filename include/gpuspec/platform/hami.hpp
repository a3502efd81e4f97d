#pragma once

#include <string_view>

// HAMi's annotations.
namespace gpuspec::platform {

constexpr std::string_view hami_use_types = "nvidia.com/use-gputype";
constexpr std::string_view hami_avoid_types = "nvidia.com/nouse-gputype";
constexpr std::string_view hami_use_ids = "nvidia.com/use-gpuuuid";
constexpr std::string_view hami_avoid_ids = "nvidia.com/nouse-gpuuuid";
constexpr std::string_view hami_cards_annotation = "hami.io/node-nvidia-register";
constexpr std::string_view hami_usage_annotation = "hami.io/vgpu-devices-allocated";

/// Whether a card of that type passes HAMi's two comma lists, which match substrings and ignore case.
bool hami_accepts(std::string_view type, std::string_view use, std::string_view avoid);

}  // namespace gpuspec::platform
