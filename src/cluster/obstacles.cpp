// What keeps a node's accelerators from use.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/survey.hpp"

namespace gpuspec::cluster {
namespace {

void add_conditions(const ClusterNode& node, Strings& obstacles) {
    for (const auto& [holds, words] : {std::pair{node.is_deleted, "being deleted"},
                                       {node.is_cordoned, "cordoned"},
                                       {!node.is_ready && !node.is_starting, "not ready"}}) {
        if (holds) {
            obstacles.emplace_back(words);
        }
    }
    if (node.is_starting) {
        obstacles.emplace_back("still starting");
    }
    for (const kube::Taint& taint : node.taints) {
        const bool is_told =
            (node.is_cordoned && taint.key.ends_with("/unschedulable")) ||
            (!node.is_ready && (taint.key.ends_with("/not-ready") || taint.key.ends_with("/unreachable")));
        // Every GPU pod is expected to tolerate the taint that is named after its key.
        if (taint.repels() && !is_told && !catalog::describe_key(taint.key)) {
            append_unique(obstacles, "taint " + taint.to_string());
        }
    }
}

void add_faulty_devices(const ClusterNode& node, Strings& obstacles) {
    for (const auto& amount : node.capacity) {
        if (count_unhealthy(node, amount.first) > 0) {
            obstacles.push_back(explain_unhealthy(node, amount.first).reason);
        }
    }
    if (const auto cards = std::ranges::count(node.cards, false, &Card::is_healthy); cards > 0) {
        obstacles.push_back(count_of(cards, "unhealthy card"));
    }
}

}  // namespace

Strings list_obstacles(const Cluster& cluster, const NodeStock& stock) {
    const Usage& usage = cluster.current();
    const std::size_t index = usage[stock.host].node;
    Strings obstacles;
    if (const Silence* silence = cluster.silence_of(index)) {
        obstacles.push_back("not advertised" +
                            (silence->cause.reason.empty() ? "" : ": " + silence->cause.reason));
    } else {
        add_faulty_devices(cluster.node(index), obstacles);
    }
    add_conditions(cluster.node(index), obstacles);
    const bool has_free =
        std::ranges::any_of(stock.supplies, [](const Supply& each) { return each.free > 0; });
    for (const char* name : {"cpu", "memory", "pods"}) {
        const std::optional<std::size_t> resource = cluster.find_resource(name);
        if (has_free && resource && usage.amount(stock.host, *resource) > 0 &&
            usage.amount(stock.host, *resource) >= cluster.allocatable(index, *resource)) {
            obstacles.push_back(std::string("no ") + name + " left");
        }
    }
    return obstacles;
}

}  // namespace gpuspec::cluster
