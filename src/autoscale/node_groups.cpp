// Pools of one kind of node, which the Cluster Autoscaler grows: their sizes, their limits and their
// templates.
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "autoscaler_status.hpp"
#include "gke.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"

namespace gpuspec::autoscale {
namespace {

using Nodes = std::vector<const ClusterNode*>;

/// Taints that tell of one node's state, and that the autoscaler leaves out of a template.
constexpr std::string_view passing_taint_prefixes[] = {"node.kubernetes.io/",
                                                       "node.cloudprovider.kubernetes.io/",
                                                       "ToBeDeletedByClusterAutoscaler",
                                                       "DeletionCandidateOfClusterAutoscaler",
                                                       "ignore-taint.cluster-autoscaler.kubernetes.io/",
                                                       "startup-taint.cluster-autoscaler.kubernetes.io/",
                                                       "status-taint.cluster-autoscaler.kubernetes.io/"};

/// A node that the autoscaler has seen, or tags that the cloud's JSON does not show, may tell it of NVIDIA's
/// labels.
LabelSource source_in_group(const Pool& pool, std::string_view label) {
    const bool may_be_known = label.starts_with("nvidia.com/") || label == "k8s.amazonaws.com/accelerator" ||
                              label.starts_with("feature.node.kubernetes.io/") ||
                              label.starts_with("kubernetes.azure.com/");
    const bool is_spot_label = label == platform::describe(pool.common.manager).spot_taint.first;
    return may_be_known && !is_spot_label && pool.shapes.front().node.devices_of.empty()
               ? LabelSource::Unknown
               : LabelSource::Nobody;
}

LabelSource source_on_gke(const Pool& pool, std::string_view label) {
    return is_gke_label(label) && !is_told_by_absence(label) && pool.shapes.front().node.devices_of.empty()
               ? LabelSource::Unknown
               : LabelSource::Nobody;
}

std::string group_label_cure(const Pool& pool, std::string_view label) {
    return platform::platform_of_label(label)
               ? "remove that selector, or add a pool with such nodes"
               : fmt::format("add it to the labels of {}, or remove that selector", pool.title);
}

std::string group_resource_cure(const Pool& /*pool*/, std::string_view resource) {
    return resource == disk_resource ? "add a pool with a larger disk" : "add a pool of another machine";
}

bool is_ready(const ClusterNode* node) {
    return !node->is_cordoned && std::ranges::none_of(node->taints, [](const kube::Taint& taint) {
        return taint.key == "node.kubernetes.io/not-ready" || taint.key == "node.kubernetes.io/unreachable";
    });
}

bool expects_accelerators(const ClusterNode* node) {
    return node->has_accelerators() || node->labels.contains(platform::gke_model_label) ||
           catalog::find_machine(kube::value_of(node->labels, kube::instance_type_label)) != nullptr;
}

/// The number of a node that is named after a config file's pool.
std::optional<std::int64_t> number_in(const std::string& pool, const ClusterNode& node) {
    const auto number =
        parse_integer(std::string_view(node.name).substr(std::min(pool.size() + 1, node.name.size())));
    return number && platform::node_name(pool, *number) == node.name ? number : std::nullopt;
}

/// Of a group's live nodes, those that stand beside its awaited ones. The cluster takes the others for the
/// config file's nodes of their names.
std::int64_t count_beside(const NodeGroup& group, const Nodes& live) {
    const std::int64_t end =
        group.least * (group.counts_by_zone ? std::max<std::int64_t>(std::ssize(group.zones), 1) : 1);
    return std::ranges::count_if(live, [&](const ClusterNode* node) {
        return group.source == NodeGroup::Source::Cloud ||
               number_in(group.pool.name, *node).value_or(end) >= end;
    });
}

class GroupReader {
public:
    explicit GroupReader(Reading& reading) : reading_(reading) {
        const Node* config_map = reading.objects.only(ObjectKind::AutoscalerStatus);
        has_status_ = config_map != nullptr;
        if (has_status_) {
            statuses_ = read_autoscaler_status((*config_map)["data"]["status"].text());
        }
        is_described_.resize(statuses_.size());
        if (has_status_ || !reading.snapshot.groups.empty()) {
            for (const cluster::RunningPod& pod : reading.snapshot.pods) {
                if (pod.tenure != cluster::Tenure::Passing) {
                    lasting_pods_.emplace(pod.node, &pod);
                }
            }
            for (const cluster::Slice& slice : reading.snapshot.slices) {
                for (const cluster::SliceDevice& device : slice.devices) {
                    with_devices_.insert(device.node);
                }
            }
        }
    }

    void add_all() {
        for (const NodeGroup& group : reading_.snapshot.groups) {
            add_described(group);
        }
        for (std::size_t index = 0; index < statuses_.size(); ++index) {
            if (!is_described_[index]) {
                add_from_status(statuses_[index]);
            }
        }
        reading_.scaling.hint = hint();
        if (has_status_ && statuses_.empty() && !reading_.snapshot.lists_groups) {
            hide("the groups of the Cluster Autoscaler, which its status does not list");
        }
    }

private:
    template <class Predicate>
    [[nodiscard]] Nodes find_nodes(Predicate is_member) const {
        Nodes nodes;
        for (const ClusterNode& node : reading_.snapshot.nodes) {
            if (is_member(node)) {
                nodes.push_back(&node);
            }
        }
        return nodes;
    }

    [[nodiscard]] std::string hint() const {
        const Snapshot& snapshot = reading_.snapshot;
        if (std::ranges::any_of(snapshot.groups, &NodeGroup::needs_status) && !has_status_) {
            return "if the cluster has other node groups, pass each with a --cluster of its own";
        }
        const auto sign = std::ranges::find_if(snapshot.nodes, &ClusterNode::shows_autoscaler);
        return sign == snapshot.nodes.end() || snapshot.lists_groups || !reading_.scaling.pools.empty() ||
                       has_status_
                   ? ""
                   : "the nodes cannot show a pool that has scaled to zero: " +
                         save_pools_cure(sign->manager);
    }

    void hide(std::string what) {
        const Nodes managed = find_nodes([](const ClusterNode& node) { return node.manager.has_value(); });
        reading_.hide(std::move(what),
                      save_pools_cure(managed.empty() ? std::nullopt : managed.front()->manager));
    }

    void add_described(NodeGroup group) {
        const bool is_of_config = group.source == NodeGroup::Source::Config;
        const Nodes live = find_nodes([&](const ClusterNode& node) {
            return (!group.members.empty() && node.meets(group.members)) ||
                   (is_of_config && number_in(group.pool.name, node));
        });
        const GroupStatus* status = nullptr;
        for (std::size_t index = 0; index < statuses_.size(); ++index) {
            const GroupStatus& each = statuses_[index];
            if (std::ranges::any_of(group.status_marks,
                                    [&](const std::string& mark) { return contains(each.name, mark); }) ||
                (!live.empty() && each.has(*live.front()))) {
                is_described_[index] = true;
                status = status == nullptr || status->is_backed_off ? &each : status;
            }
        }
        if (!is_of_config) {
            follow_status(status, group);
            name_zones(live, group);
        }
        add(std::move(group), live);
    }

    void follow_status(const GroupStatus* status, NodeGroup& group) const {
        Pool& pool = group.pool;
        // GKE's status has a group for each zone, with the sizes that the pool states.
        if (status != nullptr && group.size) {
            group.size = status->size;
            group.least = status->least;
            group.most = status->most;
        }
        if (status != nullptr && status->is_backed_off) {
            pool.doubt = fmt::format("{}, whose last scale-up failed, so that the autoscaler has backed off",
                                     pool.title);
        }
        if (group.needs_status && !statuses_.empty() && status == nullptr) {
            pool.is_fixed = true;
            pool.standstill = pool.standstill.value_or(
                cluster::Explanation{"is not in the Cluster Autoscaler's status, so nothing grows it",
                                     "tag it for the autoscaler, or give it nodes"});
        } else if (group.needs_status && status == nullptr) {
            pool.assumed.push_back(fmt::format(
                "the Cluster Autoscaler grows {}: the snapshot has not saved its status", pool.title));
        }
    }

    /// Azure numbers its zones within the region, and AWS names none.
    void name_zones(const Nodes& live, NodeGroup& group) const {
        const auto is_number = [](const std::string& zone) {
            return zone != "0" && parse_integer(zone).has_value();
        };
        if (std::ranges::any_of(group.zones, is_number)) {
            if (reading_.regions.size() != 1) {
                group.zones.clear();
            }
            for (std::string& zone : group.zones) {
                zone.insert(0, reading_.regions.front() + "-");
            }
        }
        if (group.zones.empty() || group.zones == Strings{"0"}) {
            for (const ClusterNode* node : live) {
                if (const std::string* zone = node->label(kube::zone_label)) {
                    append_unique(group.zones, *zone);
                }
            }
        }
    }

    void add_from_status(const GroupStatus& status) {
        const Nodes live = find_nodes([&](const ClusterNode& node) { return status.has(node); });
        if ((live.empty() || !add_from_nodes(status, live)) && status.most > std::ssize(live)) {
            hide(fmt::format("the Cluster Autoscaler's group {}, of which the snapshot shows only the size",
                             status.name));
        }
    }

    bool add_from_nodes(const GroupStatus& status, const Nodes& live) {
        const ClusterNode& first = *live.front();
        NodeGroup group{.pool = {.autoscaler = &cluster_autoscaler,
                                 .name = status.name,
                                 .common = {.manager = first.manager}},
                        .size = status.size,
                        .most_field = "maxSize"};
        for (const std::string_view label : {eks_group_label, platform::describe(first.manager).pool_label}) {
            if (const std::string* name = first.label(label)) {
                group.pool.name = *name;
                group.pool.name_label = label;
            }
        }
        group.pool.title = "node group " + group.pool.name;
        follow_status(&status, group);
        name_zones(live, group);
        return add(std::move(group), live);
    }

    /// The autoscaler copies a live node, with the pods that every such node has.
    void model_on(const ClusterNode& model, Pool& pool) const {
        Shape shape{
            .machine = std::string(kube::value_of(model.labels, kube::instance_type_label)),
            .node = {.capacity = pool.shapes.empty() ? kube::Amounts() : pool.shapes.front().node.capacity,
                     .allocatable = model.allocatable,
                     .cards = model.cards,
                     .card_keeper = model.card_keeper,
                     .devices_of = model.name}};
        shape.node.capacity.insert(model.capacity.begin(), model.capacity.end());
        for (auto [entry, end] = lasting_pods_.equal_range(model.name); entry != end; ++entry) {
            deduct({entry->second->requests.begin(), entry->second->requests.end()},
                   entry->second->host_ports, shape.node);
        }
        pool.common.labels = model.labels;
        std::erase_if(pool.common.labels, [](const auto& label) {
            return label.first == kube::hostname_label ||
                   kube::stable_label(label.first) == kube::zone_label || label.first == zone_id_label;
        });
        pool.common.taints = model.taints;
        std::erase_if(pool.common.taints, [](const kube::Taint& taint) {
            return std::ranges::any_of(passing_taint_prefixes, [&](std::string_view prefix) {
                return taint.key.starts_with(prefix);
            });
        });
        pool.shapes = {std::move(shape)};
    }

    /// Nodes that exist unseen, and whose size is not known, may take a pod just as new ones may.
    void open_unseen_nodes(const Nodes& live, NodeGroup& group) const {
        const std::int64_t size = group.size.value_or(reading_.snapshot.nodes.empty() ? group.least : 0);
        if (size > std::ssize(live)) {
            group.most = group.pool.is_fixed ? size : std::max(group.most, size);
            if (std::exchange(group.pool.is_fixed, false)) {
                group.pool.standstill.reset();
            }
            group.size = group.least = 0;
        }
    }

    [[nodiscard]] bool has_devices(const ClusterNode& node) const {
        return with_devices_.contains(node.name);
    }

    /// Returns whether anything tells what its nodes are like.
    bool add(NodeGroup group, const Nodes& live) {
        Pool& pool = group.pool;
        const bool is_of_cloud = group.source == NodeGroup::Source::Cloud;
        Nodes models = live;
        std::erase_if(models, [](const ClusterNode* node) { return !is_ready(node); });
        // A node whose plugin has yet to start is no model.
        if (std::ranges::any_of(live, expects_accelerators) ||
            std::ranges::any_of(pool.shapes, [](const Shape& shape) {
                return shape.knowledge == Shape::Knowledge::Known && shape.node.has_accelerators();
            })) {
            std::erase_if(models, [&](const ClusterNode* node) {
                return !node->has_accelerators() && !has_devices(*node);
            });
        }
        const bool is_modelled = is_of_cloud && !models.empty();
        if (is_modelled) {
            model_on(*models.front(), pool);
        } else if (pool.shapes.empty()) {
            return false;
        } else if (is_of_cloud && !pool.shapes.front().doubt.empty()) {
            open_unseen_nodes(live, group);
        }
        reading_.open_labels(pool, group.zones);
        if (!is_modelled) {
            reading_.deduct_daemon_sets(pool);
        }
        if (is_of_cloud) {
            group.existing = pool.node_of(pool.shapes.front());
        } else {
            Shape whole{.node = std::move(group.existing)};
            reading_.deduct_daemon_sets(pool.common, whole.node);
            group.existing = pool.node_of(whole);
        }
        if (pool.is_fixed && !pool.standstill) {
            pool.standstill = {"has no node, and is not autoscaled", "give it nodes, or have it autoscaled"};
        }
        add_counts(group, live);
        reading_.add(std::move(pool));
        return true;
    }

    /// Of the nodes that a group has in any case, those that the snapshot lacks.
    [[nodiscard]] std::int64_t count_awaited(const NodeGroup& group, const Nodes& live) const {
        if (group.source == NodeGroup::Source::Config) {
            return group.least - count_beside(group, live);
        }
        const std::int64_t size = group.size.value_or(reading_.snapshot.nodes.empty() ? group.least : 0);
        return size - std::ssize(live);
    }

    void add_counts(NodeGroup& group, const Nodes& live) {
        Pool& pool = group.pool;
        const std::int64_t zones = std::max<std::int64_t>(std::ssize(group.zones), 1);
        const bool is_by_zone = group.counts_by_zone && zones > 1;
        const auto count = [&](const Nodes& nodes, const std::string& zone) {
            const std::int64_t awaited = std::max<std::int64_t>(count_awaited(group, nodes), 0);
            Limit limit{.resource = std::string(nodes_resource),
                        .most = group.most,
                        .zone = zone,
                        .title = fmt::format("a limit of {}{} ({})", count_of(group.most, "node"),
                                             zone.empty() ? "" : " in " + zone, group.most_field),
                        .cure = fmt::format("raise the {} of {}", group.most_field, pool.title)};
            for (const ClusterNode* node : nodes) {
                limit.count(node->name, 1);
            }
            limit.used = std::max(limit.used, group.source == NodeGroup::Source::Config
                                                  ? group.least
                                                  : std::max(limit.used + awaited, group.size.value_or(0)));
            limit.lasting = group.least < group.most ? std::min(awaited, limit.used) : limit.used;
            pool.size += limit.used;
            if (!pool.is_fixed) {
                reading_.add_limit(pool, std::move(limit));
            }
            return awaited;
        };
        std::int64_t left = is_by_zone ? 0 : count(live, "");
        const std::int64_t in_all = left + count_beside(group, live);
        for (std::int64_t index = 0; index < zones; ++index) {
            const std::string zone = group.zones.empty() ? "" : group.zones[static_cast<std::size_t>(index)];
            Nodes in_zone = live;
            std::erase_if(in_zone, [&](const ClusterNode* node) {
                return kube::value_of(node->labels, kube::zone_label) != zone;
            });
            const std::int64_t share = (in_all - index + zones - 1) / zones - count_beside(group, in_zone);
            const std::int64_t awaited =
                is_by_zone ? count(in_zone, zone) : std::clamp<std::int64_t>(share, 0, left);
            left -= is_by_zone ? 0 : awaited;
            add_template(group, zone, {index, awaited, zones});
        }
    }

    void add_template(const NodeGroup& group, const std::string& zone, cluster::Members members) {
        // A config file's template stays even without nodes, since it holds the pool's DRA devices.
        if (group.source == NodeGroup::Source::Cloud && members.count == 0) {
            return;
        }
        ClusterNode& node = reading_.awaited.emplace_back(group.existing);
        node.name = template_name(group.pool.name, members.first);
        node.members = members;
        node.labels[std::string(kube::zone_label)] = zone.empty() ? std::string(any_zone) : zone;
        if (!zone.empty()) {
            node.choices.erase(std::string(kube::zone_label));
        }
        if (group.source == NodeGroup::Source::Cloud) {
            node.assumed = fmt::format(
                "{} has the nodes that its size says, which the snapshot does not show", group.pool.title);
        }
    }

    Reading& reading_;
    bool has_status_ = false;
    std::vector<GroupStatus> statuses_;
    std::vector<bool> is_described_;
    std::set<std::string_view> with_devices_;  ///< The nodes that have DRA devices.
    std::unordered_multimap<std::string_view, const cluster::RunningPod*> lasting_pods_;
};

}  // namespace

constexpr Autoscaler cluster_autoscaler{.kind = "node group",
                                        .source_of = source_in_group,
                                        .label_cure = group_label_cure,
                                        .resource_cure = group_resource_cure,
                                        .may_know_derived_keys = true};
constexpr Autoscaler gke_autoscaler{.kind = "node group",
                                    .source_of = source_on_gke,
                                    .label_cure = group_label_cure,
                                    .resource_cure = group_resource_cure};

std::string template_name(const std::string& pool, std::int64_t zone) {
    return platform::node_name(pool, zone) + " (template)";
}

void add_node_groups(Reading& reading) {
    GroupReader(reading).add_all();
}

}  // namespace gpuspec::autoscale
