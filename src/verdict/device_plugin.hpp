#pragma once

#include "device_filter.hpp"

namespace gpuspec::verdict {

/// A node's device plugin refuses some requests for shared devices once the pod is there. The scheduler does
/// not know that, but such a node is of no use to the pod.
class PluginFilter final : public Filter {
public:
    PluginFilter(const Cluster& cluster, const Pod& pod, const DeviceFilter& devices);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;

    /// The key of which a container asks for several shared replicas on that node; empty if none.
    [[nodiscard]] std::string_view repeated_share(std::size_t node) const;
    /// Nothing if the node's plugin would take the pod.
    [[nodiscard]] std::optional<Explanation> refusal(std::size_t node) const;

private:
    const Cluster& cluster_;
    const DeviceFilter& devices_;
    bool allows_several_;
    Strings keys_asked_several_times_;
};

}  // namespace gpuspec::verdict
