#pragma once

#include "gpuspec/cluster/snapshot.hpp"

// The accounting of allocators that hand out shares of whole cards.
namespace gpuspec::cluster {

constexpr std::string_view volcano_mode_annotation = "volcano.sh/vgpu-mode";

struct CardLoad {
    std::int64_t tasks = 0;
    std::int64_t memory_mib = 0;
    std::int64_t cores = 0;
};

/// One container's part of the devices, which the node's plugin or the allocator judges on its own.
struct ContainerAsk {
    kube::Amounts amounts;    ///< Its accelerator keys.
    bool ends_first = false;  ///< An init container.

    bool operator==(const ContainerAsk&) const = default;
};

/// "HAMi"
std::string_view title_of(CardKeeper keeper);
/// Nothing for a key that is no keeper's own. HAMi also takes `nvidia.com/gpu`.
std::optional<CardKeeper> keeper_of_key(std::string_view key);

/// Chooses cards for a pod on one node, and books them in `loads`. Returns why there are none, in words that
/// follow "N nodes have".
std::optional<Explanation> take_cards(CardKeeper keeper, const std::vector<ContainerAsk>& asks,
                                      const kube::Labels& annotations, const ClusterNode& node,
                                      std::vector<CardLoad>& loads);

/// For a container that names no memory, where a card that is in use has room for one that does.
std::optional<Explanation> explain_whole_card(CardKeeper keeper, const std::vector<ContainerAsk>& asks,
                                              const ClusterNode& node, std::span<const CardLoad> loads);

}  // namespace gpuspec::cluster
