// The node pools that GKE creates by itself: under Autopilot, node auto-provisioning and ComputeClasses.
// Source: pkg/autoprovisioning and pkg/computeclass of GoogleCloudPlatform/cluster-autoscaler.
#include <utility>

#include <fmt/core.h>

#include "gke.hpp"
#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::autoscale {
namespace {

using platform::gke_class_label;

constexpr std::string_view built_in_classes[] = {"Accelerator", "Balanced",  "Performance",
                                                 "Scale-Out",   "autopilot", "autopilot-spot"};
constexpr std::string_view default_class_name = "default";

/// After `cloud.google.com/`, the beginnings of the labels with which a pod orders a setting of its new node.
constexpr std::string_view orderable_labels[] = {"gke-boot-disk",    "gke-ephemeral-storage-local-ssd",
                                                 "gke-flex-start",   "gke-gpu-",
                                                 "gke-max-",         "gke-placement-group",
                                                 "gke-provisioning", "gke-spot",
                                                 "gke-tpu-topology", "placement-policy-name",
                                                 "reservation-"};

LabelSource source_for_pod(const Pool& /*pool*/, std::string_view label) {
    if (!is_gke_label(label)) {
        return contains(label.substr(0, label.find('/')), "kubernetes.io") || label == "metadata.name"
                   ? LabelSource::Nobody
                   : LabelSource::Toleration;
    }
    const std::string_view name = label.substr(label.find('/') + 1);
    if (std::ranges::any_of(orderable_labels,
                            [&](std::string_view prefix) { return name.starts_with(prefix); })) {
        return LabelSource::Pod;
    }
    return is_told_by_absence(label) ? LabelSource::Nobody : LabelSource::Unknown;
}

LabelSource source_under_class(const Pool& pool, std::string_view label) {
    return is_told_by_absence(label) ? LabelSource::Nobody : source_for_pod(pool, label);
}

constexpr std::string_view class_kind = "ComputeClass";

bool is_class(const Pool& pool) {
    return pool.autoscaler->kind == class_kind;
}

std::string gke_label_cure(const Pool& pool, std::string_view label) {
    if (source_for_pod(pool, label) == LabelSource::Toleration) {
        return fmt::format(
            "also tolerate a NoSchedule taint of that key and value, and GKE gives both to the node{}",
            !is_class(pool) ? "" : "; or add the label to nodePoolConfig.nodeLabels");
    }
    return !is_class(pool) ? "remove that selector"
                           : "remove that selector, or add a priority with such nodes";
}

std::string gke_resource_cure(const Pool& pool, std::string_view /*resource*/) {
    return !is_class(pool) ? "select another type of accelerator" : "add a priority with such a machine";
}

constexpr Autoscaler auto_provisioning{.kind = "auto-provisioning",
                                       .source_of = source_for_pod,
                                       .label_cure = gke_label_cure,
                                       .resource_cure = gke_resource_cure,
                                       .devices_per_gpu = gke_devices_per_gpu};
constexpr Autoscaler strict_class{.kind = class_kind,
                                  .source_of = source_under_class,
                                  .label_cure = gke_label_cure,
                                  .resource_cure = gke_resource_cure};
/// With `ScaleUpAnyway`.
constexpr Autoscaler lenient_class{.kind = class_kind,
                                   .source_of = source_for_pod,
                                   .label_cure = gke_label_cure,
                                   .resource_cure = gke_resource_cure,
                                   .devices_per_gpu = gke_devices_per_gpu};

GkeMachine machine_of(const Node& priority) {
    const Node& devices = priority[priority.has("tpu") ? "tpu" : "gpu"];
    const auto number = [](const Node& value) { return parse_integer(value.value()).value_or(0); };
    return {priority["machineType"].text(), priority["machineFamily"].text(),
            devices["type"].text(),         number(devices["count"]),
            number(priority["minCores"]),   number(priority["minMemoryGb"])};
}

/// What auto-provisioning may pick from.
std::vector<Shape> any_machine() {
    std::vector<Shape> shapes;
    kube::ValueSets known;
    for (const catalog::Machine& machine : gke_machines()) {
        if (GkeMachine().is_met_by(machine)) {
            for (const auto& [key, value] : shapes.emplace_back(gke_shape(machine)).node.labels) {
                known[key].narrow(ValueSet::any_but({value}));
            }
        }
    }
    shapes.push_back(GkeMachine().shapes().front());
    for (const char* new_type : {"nvidia-", "tpu-"}) {
        Shape shape = GkeMachine{.type = new_type}.shapes().front();
        for (const std::string_view label : {platform::gke_model_label, platform::gke_tpu_label,
                                             kube::instance_type_label, platform::gke_family_label}) {
            if (shape.node.labels.erase(std::string(label)) > 0 || shape.node.choices.contains(label)) {
                leave_unknown(shape, label, known[std::string(label)]);
            }
        }
        shape.knowledge = Shape::Knowledge::Unnamed;
        shape.doubt = unknown_shape("").doubt;
        shapes.push_back(std::move(shape));
    }
    return shapes;
}

/// Autopilot finds a node for every pod that it admits.
void raise_to_autopilot_bounds(std::vector<Shape>& shapes) {
    std::set<const catalog::AutopilotBound*> seen;
    const auto bounds = catalog::autopilot_bounds();
    for (auto shape = shapes.rbegin(); shape != shapes.rend(); ++shape) {
        const std::string type(kube::value_of(shape->node.labels, platform::gke_model_label));
        const auto bound = std::ranges::find_if(bounds, [&](const catalog::AutopilotBound& each) {
            return each.type == type && each.gpus == amount_in(shape->node.capacity, type);
        });
        if (bound == bounds.end() && !type.empty()) {
            shape->doubt = fmt::format("whether Autopilot offers {}", type);
        } else if (bound != bounds.end() && seen.insert(&*bound).second) {
            kube::Amounts& left = shape->node.allocatable;
            left["cpu"] = std::max(left["cpu"], bound->cpus * std::int64_t{1000});
            left["memory"] = std::max(left["memory"], bound->memory_mib * mib);
        }
    }
}

/// These machines come with local disks, on which GKE puts the pods' files.
bool has_own_disks(const Shape& shape) {
    return !shape.machine.ends_with("-nolssd") &&
           (shape.machine.starts_with("a2-ultragpu-") || shape.machine.starts_with("a3-") ||
            shape.machine.starts_with("a4"));
}

void add_priority(const Node& priority, const Node& spec, std::vector<Shape>& shapes) {
    const GkeMachine stated = machine_of(priority);
    const Node& sharing = priority["gpu"]["gpuSharing"];
    std::vector<Shape> own = stated.shapes();
    if (priority.has("nodepools") ||
        (stated.machine.empty() && stated.family.empty() && !stated.wants_accelerators())) {
        own = any_machine();
        for (Shape& shape : own) {
            shape.doubt = priority.has("nodepools")
                              ? fmt::format(
                                    "the node pools that a priority names ({}), which 'gcloud container "
                                    "node-pools list --format json' shows",
                                    first_few(priority["nodepools"].texts()))
                              : "whether GKE adds accelerators under a priority that names none";
        }
    }
    for (Shape& shape : own) {
        ClusterNode& node = shape.node;
        set_up_gpus({sharing["gpuPartitionSize"].text(), sharing["sharingStrategy"].text(),
                     sharing["maxSharedClientsPerGPU"].text(), priority["gpu"]["driverVersion"].text()},
                    shape);
        node.labels.merge(kube::read_labels(priority["nodeLabels"]));
        std::ranges::move(kube::read_taints(priority["taints"]), std::back_inserter(node.taints));
        if (priority["spot"].is_true()) {
            node.labels.emplace(platform::gke_spot_label, "true");
        }
        const Node& storage = priority["storage"];
        const bool is_on_boot_disk = !storage.has("localSSDCount") && !has_own_disks(shape);
        set_up_host({priority["tpu"]["topology"].text(), spec["nodePoolConfig"]["taintConfig"],
                     priority["maxPodsPerNode"].integer(),
                     is_on_boot_disk ? storage["bootDiskSize"].integer() : std::nullopt},
                    shape);
        const Strings zones =
            (priority.has("location") ? priority : spec["priorityDefaults"])["location"]["zones"].texts();
        if (!zones.empty() && std::ranges::none_of(zones, kube::is_placeholder)) {
            node.choices[std::string(kube::zone_label)] = ValueSet::among(zones);
        }
        const auto is_twin = [&](const Shape& other) {
            return std::tie(other.node.labels, other.node.taints, other.node.allocatable, other.doubt) ==
                       std::tie(node.labels, node.taints, node.allocatable, shape.doubt) &&
                   zones.empty() && !other.node.choices.contains(kube::zone_label);
        };
        if (std::ranges::none_of(shapes, is_twin)) {
            shapes.push_back(std::move(shape));
        }
    }
}

std::vector<Node> sorted_priorities(const Node& spec) {
    std::vector<Node> priorities = spec["priorities"].items();
    std::ranges::stable_sort(priorities, std::greater(), [](const Node& priority) {
        return priority["priorityScore"].integer().value_or(0);
    });
    return priorities;
}

bool meets_priority(const Pool& group, const Node& priority) {
    if (priority.has("nodepools")) {
        return is_among(group.name, priority["nodepools"].texts());
    }
    const GkeMachine stated = machine_of(priority);
    const ClusterNode node = group.node_of(group.shapes.front());
    const auto has = [&](std::string_view label, const std::string& value) {
        return value.empty() ||
               node.meets(kube::Requirement{std::string(label), kube::Operator::In, {value}});
    };
    const auto is_enough = [&](const char* resource, std::int64_t least) {
        const std::int64_t amount = amount_in(node.capacity, resource);
        return amount == 0 || amount >= least;
    };
    const Node& sharing = priority["gpu"]["gpuSharing"];
    const bool is_set_up_alike =
        !priority.has("gpu") ||
        (kube::value_of(node.labels, platform::gke_partition_label) == sharing["gpuPartitionSize"].text() &&
         kube::value_of(node.labels, platform::gke_clients_label) ==
             sharing["maxSharedClientsPerGPU"].text());
    return is_set_up_alike && is_enough("cpu", stated.least_cpus * 1000) &&
           is_enough("memory", stated.least_memory_gib * gib) &&
           has(kube::instance_type_label, stated.machine) && has(platform::gke_family_label, stated.family) &&
           has(priority.has("tpu") ? platform::gke_tpu_label : platform::gke_model_label, stated.type) &&
           has(platform::gke_count_label, stated.count > 0 && node.labels.contains(platform::gke_count_label)
                                              ? std::to_string(stated.count)
                                              : "") &&
           (!priority.has("spot") ||
            priority["spot"].is_true() == node.labels.contains(platform::gke_spot_label));
}

class GkeReader {
public:
    explicit GkeReader(Reading& reading)
        : reading_(reading), gke_(reading.snapshot.gke.value_or(cluster::GkeCluster())) {
        const Snapshot& snapshot = reading.snapshot;
        gke_.is_autopilot =
            gke_.is_autopilot || std::ranges::any_of(snapshot.nodes, [](const ClusterNode& node) {
                return node.manager == Platform::Gke && node.name.starts_with("gk3-");
            });
        gke_.provisions_nodes =
            gke_.provisions_nodes || gke_.is_autopilot ||
            (!snapshot.gke && std::ranges::any_of(snapshot.groups, &NodeGroup::is_auto_provisioned));
        reading.scaling.is_autopilot = gke_.is_autopilot;
        reading.scaling.has_default_class =
            (gke_.has_default_class || !snapshot.gke) &&
            reading.objects.find(ObjectKind::ComputeClass, std::string(default_class_name)).object != nullptr;
    }

    void add_all() {
        add_cluster_limits();
        for (const Lookup& lookup : reading_.objects.all(ObjectKind::ComputeClass)) {
            add_class(lookup);
        }
        if (gke_.provisions_nodes) {
            add_auto_provisioning();
        }
    }

private:
    /// They bound the node pools that exist too.
    void add_cluster_limits() {
        if (!gke_.provisions_nodes || gke_.is_autopilot || gke_.limits.empty()) {
            return;
        }
        Pool listed;
        for (const auto& [resource, most] : gke_.limits) {
            Limit limit{.resource = resource,
                        .most = most,
                        .cure = "raise the cluster's resource limits for node auto-provisioning",
                        .is_shared = true};
            limit.title = "a resource limit of " + limit.show_most();
            for (const ClusterNode& node : reading_.snapshot.nodes) {
                limit.count(node.name, is_among(resource, kube::compute_resources)
                                           ? amount_in(node.capacity, resource)
                                           : count_of_type(node, resource));
            }
            reading_.add_limit(listed, std::move(limit));
        }
        for (Pool& pool : reading_.scaling.pools) {
            if (pool.common.manager == Platform::Gke && !pool.is_fixed) {
                pool.limits.insert(pool.limits.end(), listed.limits.begin(), listed.limits.end());
            }
        }
        std::set<std::string> unlisted;
        for (const catalog::Machine& machine : gke_machines()) {
            if (const std::string type = type_of(machine);
                !gke_.limits.contains(type) && unlisted.insert(type).second) {
                reading_.add_limit(
                    listed, {.resource = type,
                             .title = fmt::format(
                                 "no resource limit for {}, without which GKE creates no such pool", type),
                             .cure = fmt::format("add {} to the cluster's resource limits", type),
                             .is_shared = true,
                             .is_stated = false});
            }
        }
        limits_ = std::move(listed.limits);
    }

    /// Physical devices, however they are cut and shared.
    static std::int64_t count_of_type(const ClusterNode& node, const std::string& type) {
        if (kube::value_of(node.labels, platform::gke_tpu_label) == type) {
            return amount_in(node.capacity, describe(catalog::Vendor::Tpu).key);
        }
        if (kube::value_of(node.labels, platform::gke_model_label) != type) {
            return 0;
        }
        const std::int64_t each = gke_devices_per_gpu({.node = {.labels = node.labels}}, node.labels);
        return std::max<std::int64_t>(
            amount_in(node.capacity, catalog::nvidia_key) / std::max<std::int64_t>(each, 1), 1);
    }

    void finish(Pool& pool) const {
        pool.common.manager = Platform::Gke;
        pool.limits = limits_;
        reading_.open_labels(pool, gke_.zones);
        // A priority's own zones may be others than the cluster's.
        const auto zones = pool.common.choices.extract(std::string(kube::zone_label));
        for (Shape& shape : pool.shapes) {
            if (!zones.empty()) {
                shape.node.choices.emplace(kube::zone_label, zones.mapped());
            }
        }
        reading_.deduct_daemon_sets(pool);
        if (gke_.is_autopilot) {
            raise_to_autopilot_bounds(pool.shapes);
        }
    }

    void add_auto_provisioning() {
        Pool pool{.autoscaler = &auto_provisioning,
                  .name = gke_.is_autopilot ? "autopilot" : "auto-provisioning",
                  .title = gke_.is_autopilot ? "Autopilot" : "node auto-provisioning",
                  .shapes = any_machine()};
        pool.common.choices[std::string(platform::gke_spot_label)] = ValueSet::none_or({"true"});
        pool.common.choices[std::string(gke_class_label)] =
            ValueSet::none_or({std::begin(built_in_classes), std::end(built_in_classes)});
        if (reading_.scaling.has_default_class) {
            pool.name_label = gke_class_label;
            pool.must_be_selected = true;
            pool.common.choices.erase(std::string(gke_class_label));
            pool.common.labels.emplace(gke_class_label, built_in_classes[0]);
        }
        if (!gke_.is_autopilot && !reading_.snapshot.gke) {
            pool.assumed.push_back(
                "node auto-provisioning has no limits: only 'gcloud container clusters describe' shows them");
        }
        // A type that the catalog lacks needs a limit too.
        if (!limits_.empty()) {
            Strings types;
            std::ranges::transform(gke_.limits, std::back_inserter(types),
                                   [](const auto& limit) { return limit.first; });
            std::erase_if(types,
                          [](const std::string& type) { return is_among(type, kube::compute_resources); });
            std::erase_if(pool.shapes, [&](Shape& shape) {
                return std::ranges::any_of(
                    std::array{platform::gke_model_label, platform::gke_tpu_label},
                    [&](std::string_view label) {
                        const auto type = shape.node.choices.find(label);
                        return type != shape.node.choices.end() &&
                               !type->second.may_meet({std::string(label), kube::Operator::In, types});
                    });
            });
        }
        finish(pool);
        pool.size = gke_.is_autopilot ? std::ssize(reading_.snapshot.nodes) : 0;
        reading_.add(std::move(pool));
    }

    /// Takes the node pools that are labelled for a class out of the others, in the order of its priorities.
    /// Those that match none are stopped.
    std::multimap<std::size_t, Pool> take_groups(const std::string& name, const Node& spec) {
        const std::vector<Node> priorities = sorted_priorities(spec);
        std::vector<Pool>& pools = reading_.scaling.pools;
        const auto own = std::ranges::stable_partition(pools, [&](const Pool& pool) {
            return is_class(pool) || pool.shapes.empty() ||
                   kube::value_of(pool.common.labels, gke_class_label) != name;
        });
        std::multimap<std::size_t, Pool> groups;
        for (Pool& group : own) {
            const auto met = std::ranges::find_if(
                priorities, [&](const Node& priority) { return meets_priority(group, priority); });
            if (!group.standstill && spec["whenUnsatisfiable"].text() != "ScaleUpAnyway" &&
                met == priorities.end()) {
                group.standstill = {"matches no priority of its ComputeClass " + name,
                                    "add a priority for it, or set whenUnsatisfiable to ScaleUpAnyway"};
            }
            groups.emplace(met - priorities.begin(), std::move(group));
        }
        pools.erase(own.begin(), own.end());
        return groups;
    }

    void add_class(const Lookup& lookup) {
        Pool pool = opaque_pool(lookup, ObjectKind::ComputeClass, strict_class, gke_class_label);
        pool.must_be_selected = lookup.name != default_class_name || !reading_.scaling.has_default_class;
        if (lookup.object == nullptr) {
            reading_.add(std::move(pool));
            return;
        }
        const Node& spec = (*lookup.object)["spec"];
        const bool creates_pools = gke_.is_autopilot || spec["nodePoolAutoCreation"]["enabled"].is_true() ||
                                   spec["autopilot"]["enabled"].is_true();
        const bool knows_groups = reading_.snapshot.lists_groups;
        std::multimap<std::size_t, Pool> groups = take_groups(pool.name, spec);
        // A new pool comes first only if the first priority has none that exists.
        const bool leads = !groups.contains(0);
        const bool is_needed = groups.empty() || creates_pools || !knows_groups;
        const auto put_back = [&] {
            for (auto& group : std::exchange(groups, {})) {
                reading_.scaling.pools.push_back(std::move(group.second));
            }
        };
        if (!leads || !is_needed) {
            put_back();
        }
        if (is_needed) {
            describe_class(spec, creates_pools, pool);
            reading_.add(std::move(pool));
        }
        put_back();
    }

    void describe_class(const Node& spec, bool creates_pools, Pool& pool) const {
        const bool knows_groups = reading_.snapshot.lists_groups;
        pool.is_opaque = false;
        pool.doubt.clear();
        pool.common.labels.merge(kube::read_labels(spec["nodePoolConfig"]["nodeLabels"]));
        pool.common.taints = kube::read_taints(spec["nodePoolConfig"]["taints"]);
        if (pool.must_be_selected) {
            pool.common.taints.push_back({std::string(gke_class_label), pool.name});
        }
        add_priorities(spec, pool);
        if (pool.shapes.empty()) {
            pool.standstill = {"names only node pools, and none of them is labelled for it",
                               "label and taint those pools for the class"};
        } else if (!creates_pools && knows_groups) {
            pool.standstill = {
                "creates no node pool, and none is labelled for it",
                "set nodePoolAutoCreation.enabled, or label and taint a node pool for the class"};
        } else if (!creates_pools) {
            pool.doubt = fmt::format("the node pools of {}, since it creates none itself", pool.title);
        } else if (!gke_.provisions_nodes) {
            pool.assumed.push_back(fmt::format("the cluster lets {} create node pools", pool.title));
        }
        if (creates_pools && !gke_.provisions_nodes && !knows_groups) {
            reading_.hide("GKE's node pools and its node auto-provisioning, which the snapshot does not show",
                          save_pools_cure(Platform::Gke));
        }
        pool.size = std::ranges::count(reading_.snapshot.nodes, pool.name, [](const ClusterNode& node) {
            return kube::value_of(node.labels, gke_class_label);
        });
        finish(pool);
    }

    void add_priorities(const Node& spec, Pool& pool) const {
        const std::vector<Node> priorities = sorted_priorities(spec);
        for (const Node& priority : priorities) {
            if (!priority.has("nodepools") || !reading_.snapshot.lists_groups) {
                add_priority(priority, spec, pool.shapes);
            }
        }
        if (spec["whenUnsatisfiable"].text() == "ScaleUpAnyway" || priorities.empty()) {
            pool.autoscaler = &lenient_class;
            for (Shape& shape : any_machine()) {
                // Nothing orders these but the pod, which may do so with any label that the priorities have.
                shape.node.choices[std::string(platform::gke_spot_label)] = ValueSet::none_or({"true"});
                shape.node.choices[std::string(platform::topology_label)];
                pool.shapes.push_back(std::move(shape));
            }
        }
    }

    Reading& reading_;
    cluster::GkeCluster gke_;
    std::vector<std::size_t> limits_;  ///< For the pools that GKE creates.
};

}  // namespace

bool is_built_in_class(std::string_view name) {
    return is_among(name, built_in_classes);
}

void add_gke_pools(Reading& reading) {
    GkeReader(reading).add_all();
}

}  // namespace gpuspec::autoscale
