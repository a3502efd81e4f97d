// GKE's ComputeClasses. Source: pkg/computeclass of GoogleCloudPlatform/cluster-autoscaler.
#include <utility>

#include <fmt/core.h>

#include "gke_pools.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::autoscale {
namespace {

using platform::gke_class_label;

constexpr std::string_view class_kind = "ComputeClass";

LabelSource source_under_class(const Pool& pool, std::string_view label) {
    return is_told_by_absence(label) ? LabelSource::Nobody : source_for_pod(pool, label);
}

std::string class_label_cure(const Pool& pool, std::string_view label) {
    return provisioning_label_cure(pool, label) + (source_for_pod(pool, label) == LabelSource::Toleration
                                                       ? "; or add the label to nodePoolConfig.nodeLabels"
                                                       : ", or add a priority with such nodes");
}

std::string class_resource_cure(const Pool& /*pool*/, std::string_view /*resource*/) {
    return "add a priority with such a machine";
}

constexpr Autoscaler strict_class{.kind = class_kind,
                                  .source_of = source_under_class,
                                  .label_cure = class_label_cure,
                                  .resource_cure = class_resource_cure};
/// With `ScaleUpAnyway`.
constexpr Autoscaler lenient_class{.kind = class_kind,
                                   .source_of = source_for_pod,
                                   .label_cure = class_label_cure,
                                   .resource_cure = class_resource_cure,
                                   .devices_per_gpu = gke_devices_per_gpu};

GkeMachine machine_of(const Node& priority) {
    const Node& devices = priority[priority.has("tpu") ? "tpu" : "gpu"];
    const auto number = [](const Node& value) { return parse_integer(value.value()).value_or(0); };
    return {priority["machineType"].text(), priority["machineFamily"].text(),
            devices["type"].text(),         number(devices["count"]),
            number(priority["minCores"]),   number(priority["minMemoryGb"])};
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
        if (!zones.empty() && std::ranges::none_of(zones, kube::is_placeholder_name)) {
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

class ClassReader {
public:
    ClassReader(Reading& reading, const Provisioned& provisioned)
        : reading_(reading), provisioned_(provisioned) {}

    void add_class(const Lookup& lookup) {
        Pool pool = opaque_pool(lookup, ObjectKind::ComputeClass, strict_class, gke_class_label);
        pool.must_be_selected = lookup.name != default_class_name || !reading_.scaling.has_default_class;
        if (lookup.object == nullptr) {
            reading_.add(std::move(pool));
            return;
        }
        const Node& spec = (*lookup.object)["spec"];
        const bool creates_pools = provisioned_.gke.is_autopilot ||
                                   spec["nodePoolAutoCreation"]["enabled"].is_true() ||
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

private:
    /// Takes the node pools that are labelled for a class out of the others, in the order of its priorities.
    /// Those that match none are stopped.
    std::multimap<std::size_t, Pool> take_groups(const std::string& name, const Node& spec) {
        const std::vector<Node> priorities = sorted_priorities(spec);
        std::vector<Pool>& pools = reading_.scaling.pools;
        const auto own = std::ranges::stable_partition(pools, [&](const Pool& pool) {
            return pool.autoscaler->kind == class_kind || pool.shapes.empty() ||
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
        } else if (!provisioned_.gke.provisions_nodes) {
            pool.assumed.push_back(fmt::format("the cluster lets {} create node pools", pool.title));
        }
        if (creates_pools && !provisioned_.gke.provisions_nodes && !knows_groups) {
            reading_.hide("GKE's node pools and its node auto-provisioning, which the snapshot does not show",
                          save_pools_cure(Platform::Gke));
        }
        pool.size = std::ranges::count(reading_.snapshot.nodes, pool.name, [](const ClusterNode& node) {
            return kube::value_of(node.labels, gke_class_label);
        });
        provisioned_.finish(reading_, pool);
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
    const Provisioned& provisioned_;
};

}  // namespace

void add_compute_classes(Reading& reading, const Provisioned& provisioned) {
    ClassReader reader(reading, provisioned);
    for (const Lookup& lookup : reading.objects.all(ObjectKind::ComputeClass)) {
        reader.add_class(lookup);
    }
}

}  // namespace gpuspec::autoscale
