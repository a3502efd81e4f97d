// Karpenter's NodeOverlays, which change what it expects a machine to advertise.
#include <fmt/core.h>

#include "karpenter.hpp"

namespace gpuspec::autoscale {
namespace {

/// Whether it applies to each node of the machine, to none, or to those with some of the open values.
enum class Reach { None, Some, All };

Reach reach_of(const std::string& label, const ValueSet& allowed, const ClusterNode& common,
               const ClusterNode& own) {
    for (const ClusterNode* node : {&common, &own}) {
        if (const std::string* value = node->label(label)) {
            return allowed.has(*value) ? Reach::All : Reach::None;
        }
        if (const auto choice = node->choices.find(label); choice != node->choices.end()) {
            ValueSet both = choice->second;
            both.narrow(allowed);
            if (both.is_contradictory()) {
                return Reach::None;
            }
            return both.values() && both.values() == choice->second.values() ? Reach::All : Reach::Some;
        }
    }
    return allowed.allows_absence() ? Reach::All : Reach::None;
}

Reach reach_of(const Overlay& overlay, const ClusterNode& common, const ClusterNode& own) {
    Reach reach = Reach::All;
    for (auto set = overlay.allowed.begin(); set != overlay.allowed.end() && reach != Reach::None; ++set) {
        reach = std::min(reach, reach_of(set->first, set->second, common, own));
    }
    return reach;
}

}  // namespace

std::vector<Overlay> read_overlays(Reading& reading) {
    std::vector<Overlay> overlays;
    for (const Lookup& each : by_weight(reading.objects.all(ObjectKind::NodeOverlay))) {
        if (each.object == nullptr) {
            reading.hide(cluster::unreadable(ObjectKind::NodeOverlay, each),
                         "correct it, or fill in its placeholders");
            continue;
        }
        const std::string& validated =
            kube::find_condition(*each.object, "ValidationSucceeded")["status"].text();
        Overlay overlay{
            each.name, {}, kube::read_amounts((*each.object)["spec"]["capacity"]), validated == "True"};
        for (const Node& expression : (*each.object)["spec"]["requirements"].items()) {
            if (const auto requirement = kube::read_pool_requirement(expression)) {
                overlay.allowed[requirement->key].narrow(requirement->allowed);
            }
        }
        if (validated != "False") {
            overlays.push_back(std::move(overlay));
        }
    }
    return overlays;
}

void apply_overlays(const std::vector<Overlay>& overlays, Pool& pool) {
    for (auto overlay = overlays.rbegin(); overlay != overlays.rend(); ++overlay) {
        for (Shape& shape : pool.shapes) {
            const Reach reach = reach_of(*overlay, pool.common, shape.node);
            if (overlay->capacity.empty() || reach == Reach::None) {
                continue;
            }
            for (const auto& [resource, amount] : overlay->capacity) {
                shape.node.capacity[resource] = shape.node.allocatable[resource] =
                    std::max(amount, reach == Reach::All ? 0 : shape.node.amount_of(resource));
            }
            if (!overlay->is_applied) {
                append_unique(
                    pool.assumed,
                    fmt::format("Karpenter's feature gate lets it read the NodeOverlay {}", overlay->name));
            }
        }
    }
}

}  // namespace gpuspec::autoscale
