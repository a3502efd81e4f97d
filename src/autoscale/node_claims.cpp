// Karpenter's NodeClaims: nodes that are launched, and not yet ready.
#include "gpuspec/cluster/node_health.hpp"
#include "gpuspec/platform/karpenter.hpp"
#include "karpenter.hpp"

namespace gpuspec::autoscale {
namespace {

/// These go away by themselves while a node starts.
constexpr std::string_view passing_taints[] = {"node.kubernetes.io/not-ready",
                                               "node.cloudprovider.kubernetes.io/uninitialized",
                                               "karpenter.sh/unregistered"};

/// Returns false for a node whose device plugin will not come.
bool complete_node(const Node& claim, const cluster::PluginSurvey& plugins, ClusterNode& node) {
    const kube::Taints startup = kube::read_taints(claim["spec"]["startupTaints"]);
    std::erase_if(node.taints, [&](const kube::Taint& taint) {
        return is_among(taint.key, passing_taints) ||
               std::ranges::any_of(startup, [&](const kube::Taint& own) {
                   return own.key == taint.key && own.effect == taint.effect;
               });
    });
    if (const auto silence = node.has_accelerators() ? std::nullopt : plugins.find_silence(node);
        silence && silence->outlook == cluster::Silence::Outlook::Lasting) {
        return false;
    }
    node.is_starting = true;
    for (const auto& [resource, amount] : kube::read_amounts(claim["status"]["allocatable"])) {
        if (node.amount_of(resource) == 0) {
            node.allocatable[resource] = amount;
            node.capacity[resource] = std::max(node.capacity[resource], amount);
        }
    }
    return true;
}

}  // namespace

void add_node_claims(Reading& reading) {
    const std::vector<const Node*> claims = reading.objects.everywhere(ObjectKind::NodeClaim);
    if (claims.empty()) {
        return;
    }
    std::vector<ClusterNode>& nodes = reading.snapshot.nodes;
    const cluster::PluginSurvey plugins(reading.snapshot);
    for (const Node* object : claims) {
        const Node& claim = *object;
        const Node& status = claim["status"];
        if (claim["metadata"].has("deletionTimestamp") || !status.has("allocatable") ||
            kube::find_condition(claim, "Initialized")["status"].text() == "True") {
            continue;
        }
        const std::string& name = status["nodeName"].text();
        const auto node = std::ranges::lower_bound(nodes, name, std::less(), &ClusterNode::name);
        if (node != nodes.end() && node->name == name) {
            if (kube::value_of(node->labels, "karpenter.sh/initialized") != "true" &&
                !complete_node(claim, plugins, *node)) {
                reading.failed_nodes.emplace(kube::value_of(node->labels, platform::karpenter_pool_label),
                                             name);
            }
            continue;
        }
        ClusterNode awaited{.name = name.empty() ? kube::name_of(claim) : name,
                            .labels = kube::read_labels(claim["metadata"]["labels"]),
                            .taints = kube::read_taints(claim["spec"]["taints"]),
                            .is_starting = true,
                            .capacity = kube::read_amounts(status["capacity"]),
                            .allocatable = kube::read_amounts(status["allocatable"]),
                            .assumed = "the NodeClaim " + kube::name_of(claim) + " becomes a node"};
        awaited.labels.emplace(kube::hostname_label, awaited.name);
        reading.deduct_daemon_sets({}, awaited);
        reading.awaited.push_back(std::move(awaited));
    }
}

}  // namespace gpuspec::autoscale
