#pragma once

#include "gpuspec/cluster/cluster.hpp"

// What a cluster has, apart from any one workload.
namespace gpuspec::cluster {

/// One kind of accelerator on one node.
struct Offer {
    std::string key;  ///< A resource key, or a device class.
    const catalog::Model* model = nullptr;
    std::string product;  ///< As the node names it; may be empty.
    std::string partition;
    spec::Sharing sharing = spec::Sharing::None;
    spec::Accounting accounting = spec::Accounting::Keys;
    std::vector<std::size_t> devices;  ///< Those that claims get.

    [[nodiscard]] std::string_view allocator() const { return spec::allocators[allocator_with(accounting)]; }
};

std::vector<Offer> offers_of(const Cluster& cluster, std::size_t node, const catalog::Catalog& catalog);

/// The target that the nodes with a request's model show.
struct Learned {
    Node settings;  ///< Under their config keys; only those that nothing stronger states.
    spec::SeenNodes seen;
    Strings explanation;
};

/// Reads the nodes once, and works each different request out once.
class TargetLearner {
public:
    /// Both must outlive it.
    TargetLearner(const Cluster& cluster, const catalog::Catalog& catalog);
    ~TargetLearner();
    TargetLearner(const TargetLearner&) = delete;
    TargetLearner& operator=(const TargetLearner&) = delete;

    /// Reports the setting on which those nodes disagree.
    const Learned& learn(const spec::Request& request, spec::Faults& faults);

private:
    struct Memory;
    std::unique_ptr<Memory> memory_;
};

struct Supply {
    Offer offer;
    std::int64_t total = 0;
    std::int64_t free = 0;
    bool is_echo = false;  ///< It counts the devices of another supply again, as their cores or their memory.
};

/// The accelerators of each node of a host of `Cluster::current`.
struct NodeStock {
    std::size_t host = 0;
    std::vector<Supply> supplies;  ///< None if it shows accelerators and advertises none.
};

/// A pool that has no node yet is among them.
std::vector<NodeStock> take_stock_by_node(const Cluster& cluster, const catalog::Catalog& catalog);
/// What keeps them from use, each in a few words.
Strings list_obstacles(const Cluster& cluster, const NodeStock& stock);

/// One kind of accelerator, over all nodes.
struct Stock {
    Offer offer;
    std::vector<std::size_t> node_indices;
    std::int64_t nodes = 0;
    std::int64_t total = 0;
    std::int64_t free = 0;
    std::int64_t largest = 0;  ///< The most that one container could get now.
};

std::vector<Stock> take_stock(const Cluster& cluster, const catalog::Catalog& catalog);

/// Whether a resource counts accelerators, and not their memory or their cores.
bool counts_accelerators(std::string_view key);

/// The accelerators of one pod. A share of one counts as one.
struct Holding {
    const RunningPod* pod = nullptr;
    const catalog::Model* model = nullptr;
    Strings keys;  ///< Or the drivers of its claims.
    std::int64_t count = 0;
    std::int64_t of_others_claims = 0;  ///< Those that an earlier pod holds too.
};

/// By namespace and name.
std::vector<Holding> list_holdings(const Cluster& cluster, const catalog::Catalog& catalog);

}  // namespace gpuspec::cluster
