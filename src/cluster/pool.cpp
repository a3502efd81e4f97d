#include "gpuspec/cluster/pool.hpp"

namespace gpuspec::cluster {

void Limit::count(const std::string& node, std::int64_t amount) {
    if (amount > 0) {
        nodes.emplace_back(node, std::min(amount, unlimited));
        used = std::min(used + nodes.back().second, unlimited);
    }
}

std::string Limit::show(std::int64_t amount) const {
    if (constexpr std::int64_t core = 1000; resource == "cpu" && amount % core == 0) {
        return std::to_string(amount / core);
    }
    return is_among(resource, kube::compute_resources) ? kube::show_amount(resource, amount)
                                                       : std::to_string(amount);
}

std::string Limit::show_most() const {
    if (resource == nodes_resource) {
        return count_of(most, "node");
    }
    return show(most) + (is_among(resource, kube::compute_resources) ? " of " : " ") + resource;
}

ClusterNode Pool::node_of(const Shape& shape) const {
    ClusterNode node = shape.node;
    node.name = title;
    node.pool = name;
    node.manager = common.manager;
    for (const auto& [key, values] : common.choices) {
        if (!node.labels.contains(key)) {
            node.choices[key].narrow(values);
        }
    }
    for (const auto& [key, value] : common.labels) {
        node.labels[key] = value;
        node.choices.erase(key);
    }
    node.settle_choices();
    for (const kube::Taint& taint : common.taints) {
        append_unique(node.taints, taint);
    }
    node.note_sharing();
    return node;
}

bool Scaling::is_within_limits(const Pool& pool, const Shape& shape) const {
    return std::ranges::all_of(pool.limits, [&](std::size_t index) {
        return amount_in(shape.node.capacity, limits[index].resource) <= limits[index].most;
    });
}

}  // namespace gpuspec::cluster
