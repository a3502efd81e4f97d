#pragma once

#include "gpuspec/cluster/cluster.hpp"

// What a cluster has, apart from any one workload.
namespace gpuspec::cluster {

/// The target that the nodes with a request's model show.
struct Learned {
    Node settings;  ///< Under their config keys; only those that nothing stronger states.
    Strings products;
    kube::Taints taints;
    Strings explanation;
};

/// Reports the settings on which those nodes disagree.
Learned learn_target(const Cluster& cluster, const spec::Request& request, const catalog::Catalog& catalog,
                     spec::Faults& faults);

/// One kind of accelerator, over all nodes.
struct Stock {
    Offer offer;
    std::int64_t nodes = 0;
    std::int64_t total = 0;
    std::int64_t free = 0;
    std::int64_t largest = 0;  ///< The most that one container could get now.
};

std::vector<Stock> take_stock(const Cluster& cluster, const catalog::Catalog& catalog);

}  // namespace gpuspec::cluster
