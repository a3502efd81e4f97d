#pragma once

#include "gpuspec/cluster/known_objects.hpp"
#include "gpuspec/cluster/snapshot.hpp"

// Why a node offers fewer accelerators than it has.
namespace gpuspec::cluster {

/// Accelerators that a node's machine type or labels show, and that it does not advertise.
struct Silence {
    enum class Outlook {
        Open,      ///< A young node may look the same.
        Starting,  ///< The node or its plugin is on its way.
        Lasting,
    };

    Explanation cause;  ///< The reason follows "since". It is empty if nothing shows one.
    Outlook outlook = Outlook::Open;
    catalog::Vendor vendor = catalog::Vendor::Nvidia;
    const catalog::Model* model = nullptr;  ///< Null if nothing names it.

    /// Follows "N nodes have".
    [[nodiscard]] Explanation explain(std::string_view key) const;
};

/// Holds nodes against the device plugins of a snapshot.
class PluginSurvey {
public:
    /// The snapshot must outlive it.
    explicit PluginSurvey(const Snapshot& snapshot);

    /// For a live node without accelerators or DRA devices. Nothing if it shows none either.
    [[nodiscard]] std::optional<Silence> find_silence(const ClusterNode& node) const;
    /// Where the vendor's plugin fails on the node, whatever that shows of itself.
    [[nodiscard]] std::optional<Explanation> find_trouble(const ClusterNode& node,
                                                          catalog::Vendor vendor) const;
    /// The vendor's plugin that has a pod on the node, or failing that would have one. May be null.
    [[nodiscard]] const Plugin* plugin_on(const ClusterNode& node, catalog::Vendor vendor) const;
    /// A plugin of the input that would serve the node once it is applied, where the snapshot's does not.
    [[nodiscard]] std::optional<Plugin> find_newcomer(const ClusterNode& node, catalog::Vendor vendor,
                                                      const KnownObjects& with_input) const;

private:
    [[nodiscard]] const Plugin* pod_on(const ClusterNode& node, std::optional<catalog::Vendor> vendor) const;
    [[nodiscard]] Silence find_cause(const ClusterNode& node, catalog::Vendor vendor) const;
    [[nodiscard]] Silence explain_absent_pod(const ClusterNode& node, catalog::Vendor vendor) const;
    [[nodiscard]] Silence explain_absent_plugin(const ClusterNode& node, catalog::Vendor vendor) const;

    const Snapshot& snapshot_;
    KnownObjects objects_;
    std::vector<Plugin> daemon_sets_;
    std::multimap<std::string_view, const Plugin*> pods_by_node_;
};

/// The devices of a key that the node has, and that its plugin reports as unhealthy.
std::int64_t count_unhealthy(const ClusterNode& node, std::string_view key);
/// "1 unhealthy nvidia.com/gpu of 8", for a node that has such.
Explanation explain_unhealthy(const ClusterNode& node, std::string_view key);

}  // namespace gpuspec::cluster
