#pragma once

#include "parts.hpp"

namespace gpuspec::autoscale {

/// One group in the Cluster Autoscaler's status.
struct GroupStatus {
    std::string name;  ///< The cloud's, without the URL before it.
    std::int64_t size = 0;
    std::int64_t least = 0;
    std::int64_t most = 0;
    bool is_backed_off = false;

    /// By the names that the clouds give to a group and to its nodes.
    [[nodiscard]] bool has(const ClusterNode& node) const;
};

/// Takes the YAML of 1.30 and later, and the text of earlier releases.
std::vector<GroupStatus> read_autoscaler_status(const std::string& text);

}  // namespace gpuspec::autoscale
