#include <fmt/core.h>

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/karpenter.hpp"
#include "parts.hpp"

namespace gpuspec::autoscale {
namespace {

constexpr PoolLabel pool_label_rows[] = {
    {platform::karpenter_pool_label, ObjectKind::NodePool, "karpenter,daemonsets"},
    {platform::gke_class_label, ObjectKind::ComputeClass, "computeclasses,daemonsets"},
};

std::vector<DaemonSet> read_daemon_sets(const cluster::KnownObjects& objects) {
    std::vector<DaemonSet> all;
    for (const Node* object : objects.everywhere(ObjectKind::DaemonSet)) {
        for (const kube::PodView& pod : kube::find_pods(*object)) {
            all.push_back({pod.selection(), kube::read_tolerations(pod.field("tolerations")),
                           kube::read_resources(pod).effective_requests(), kube::read_host_ports(pod)});
        }
    }
    return all;
}

Strings values_of(const std::vector<ClusterNode>& nodes, std::string_view label) {
    std::set<std::string_view> values;
    for (const ClusterNode& node : nodes) {
        if (const std::string* value = node.label(label)) {
            values.insert(*value);
        }
    }
    return {values.begin(), values.end()};
}

bool runs_on(const DaemonSet& daemon_set, const ClusterNode& common, const ClusterNode& own) {
    const auto keeps_off = [&](const kube::Taint& taint) {
        return taint.repels() && !kube::is_tolerated(taint, daemon_set.tolerations);
    };
    const auto holds = [&](const kube::Requirement& requirement) {
        kube::Requirement stable = requirement;
        stable.key = kube::stable_label(requirement.key);
        const bool is_common = common.labels.contains(stable.key) || common.choices.contains(stable.key);
        return (is_common ? common : own).meets(stable);
    };
    return std::ranges::none_of(common.taints, keeps_off) && std::ranges::none_of(own.taints, keeps_off) &&
           (daemon_set.selection.empty() ||
            std::ranges::any_of(daemon_set.selection,
                                [&](const kube::Term& term) { return std::ranges::all_of(term, holds); }));
}

}  // namespace

Strings PoolLabel::names_in(const kube::Terms& selection) const {
    Strings names;
    for (const kube::Term& term : selection) {
        const auto naming = std::ranges::find_if(term, [&](const kube::Requirement& requirement) {
            return requirement.key == key && requirement.op == kube::Operator::In;
        });
        if (naming == term.end() ||
            (kind == ObjectKind::ComputeClass && std::ranges::any_of(naming->values, is_built_in_class))) {
            return {};
        }
        names.insert(names.end(), naming->values.begin(), naming->values.end());
    }
    return names;
}

std::string PoolLabel::save_cure() const {
    return fmt::format("save them with 'kubectl get {} -A -o json', and pass that with a second --cluster",
                       resource);
}

std::string save_pools_cure(std::optional<Platform> cloud) {
    const std::string_view command = platform::describe(cloud).pools_command;
    return fmt::format("{}, and pass that with a second --cluster",
                       command.empty() ? "describe the pools in a config file"
                                       : fmt::format("save the pools with '{}'", command));
}

std::span<const PoolLabel> pool_labels() {
    return pool_label_rows;
}

void deduct(const kube::Amounts& requests, const std::vector<kube::HostPort>& ports, ClusterNode& node) {
    for (auto& [resource, left] : node.allocatable) {
        const std::int64_t taken = resource == "pods" ? 1 : amount_in(requests, resource);
        left = left == unlimited ? left : std::max<std::int64_t>(left - taken, 0);
    }
    if (!ports.empty()) {
        cluster::RunningPod holder =
            node.daemons ? *node.daemons : cluster::RunningPod{.tenure = cluster::Tenure::DaemonSet};
        holder.host_ports.insert(holder.host_ports.end(), ports.begin(), ports.end());
        node.daemons = std::make_shared<const cluster::RunningPod>(std::move(holder));
    }
}

void Reading::add_limit(Pool& pool, Limit limit) {
    pool.limits.push_back(scaling.limits.size());
    scaling.limits.push_back(std::move(limit));
}

void Reading::open_labels(Pool& pool, const Strings& zones) const {
    const auto open = [&](std::string_view label, const ValueSet& values) {
        if (!pool.common.labels.contains(label)) {
            pool.common.choices[std::string(label)].narrow(values);
        }
    };
    open(kube::zone_label, zones.empty() ? ValueSet::any() : ValueSet::among(zones));
    const platform::Description& cloud = platform::describe(pool.common.manager);
    if (cloud.is_cloud) {
        open(kube::region_label, regions.empty() ? ValueSet::any() : ValueSet::among(regions));
    }
    for (const std::string_view label : cloud.untold_labels) {
        open(label, {});
    }
}

void Reading::deduct_daemon_sets(const ClusterNode& common, ClusterNode& node) const {
    for (const DaemonSet& daemon_set : daemon_sets) {
        if (runs_on(daemon_set, common, node)) {
            deduct(daemon_set.requests, daemon_set.host_ports, node);
        }
    }
}

void Reading::deduct_daemon_sets(Pool& pool) const {
    for (Shape& shape : pool.shapes) {
        const kube::Amounts before = daemon_sets.empty() ? kube::Amounts() : shape.node.allocatable;
        deduct_daemon_sets(pool.common, shape.node);
        for (const auto& [resource, amount] : before) {
            if (const std::int64_t taken = amount - shape.node.amount_of(resource); taken > 0) {
                shape.taken_by_daemons.push_back(resource);
                if (const auto margin = shape.margins.find(resource); margin != shape.margins.end()) {
                    margin->second.most -= taken;
                }
            }
        }
    }
    if (!objects.is_saved(ObjectKind::DaemonSet) && !snapshot.nodes.empty()) {
        pool.assumed.push_back(cluster::not_saved("no DaemonSets on new nodes"));
    }
}

void Reading::add(Pool pool) {
    if (const auto failed = failed_nodes.find(pool.name); failed != failed_nodes.end() &&
                                                          pool.name_label == platform::karpenter_pool_label &&
                                                          pool.doubt.empty()) {
        pool.doubt =
            fmt::format("whether the next node of {} fares better than {}", pool.title, failed->second);
    }
    for (Shape& shape : pool.shapes) {
        shape.node.capacity[std::string(nodes_resource)] = 1;
        for (const auto& label : shape.node.labels) {
            pool.machine_labels.insert(label.first);
        }
        for (const auto& choice : shape.node.choices) {
            pool.machine_labels.insert(choice.first);
        }
    }
    scaling.pools.push_back(std::move(pool));
}

void Reading::hide(std::string what, std::string cure) {
    if (!scaling.hidden) {
        scaling.hidden = {std::move(what), std::move(cure)};
    }
}

void read_pools(Snapshot& snapshot, const cluster::Objects& input) {
    std::erase_if(snapshot.nodes,
                  [](const ClusterNode& node) { return !node.pool.empty() || !node.assumed.empty(); });
    snapshot.put_in_order();
    Reading reading{snapshot, {snapshot.objects, input}};
    reading.daemon_sets = read_daemon_sets(reading.objects);
    reading.regions = values_of(snapshot.nodes, kube::region_label);
    reading.scaling.zones = values_of(snapshot.nodes, kube::zone_label);
    add_karpenter_pools(reading);
    add_node_groups(reading);
    add_gke_pools(reading);
    // Nothing can run on a cluster of pools alone, so its usage is known.
    snapshot.has_pods = snapshot.has_pods || (snapshot.nodes.empty() && !snapshot.lacks_nodes());
    snapshot.scaling = std::move(reading.scaling);
    std::ranges::move(reading.awaited, std::back_inserter(snapshot.nodes));
}

}  // namespace gpuspec::autoscale
