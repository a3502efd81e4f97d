// The node pools that GKE creates by itself: under Autopilot and node auto-provisioning.
// Source: pkg/autoprovisioning and pkg/computeclass of GoogleCloudPlatform/cluster-autoscaler.
#include "gke_pools.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::autoscale {
namespace {

using platform::gke_class_label;

constexpr std::string_view built_in_classes[] = {"Accelerator", "Balanced",  "Performance",
                                                 "Scale-Out",   "autopilot", "autopilot-spot"};

/// After `cloud.google.com/`, the beginnings of the labels with which a pod orders a setting of its new node.
constexpr std::string_view orderable_labels[] = {"gke-boot-disk",    "gke-ephemeral-storage-local-ssd",
                                                 "gke-flex-start",   "gke-gpu-",
                                                 "gke-max-",         "gke-placement-group",
                                                 "gke-provisioning", "gke-spot",
                                                 "gke-tpu-topology", "placement-policy-name",
                                                 "reservation-"};

constexpr Autoscaler auto_provisioning{.kind = "auto-provisioning",
                                       .source_of = source_for_pod,
                                       .label_cure = provisioning_label_cure,
                                       .resource_cure =
                                           [](const Pool& /*pool*/, std::string_view /*resource*/) {
                                               return std::string("select another type of accelerator");
                                           },
                                       .devices_per_gpu = gke_devices_per_gpu};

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
        add_compute_classes(reading_, {gke_, limits_});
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
            pool.common.choices[std::string(gke_class_label)].narrow(ValueSet::any());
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
        Provisioned{gke_, limits_}.finish(reading_, pool);
        pool.size = gke_.is_autopilot ? std::ssize(reading_.snapshot.nodes) : 0;
        reading_.add(std::move(pool));
    }

    Reading& reading_;
    cluster::GkeCluster gke_;
    std::vector<std::size_t> limits_;  ///< For the pools that GKE creates.
};

}  // namespace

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

std::string provisioning_label_cure(const Pool& pool, std::string_view label) {
    return source_for_pod(pool, label) == LabelSource::Toleration
               ? "also tolerate a NoSchedule taint of that key and value, and GKE gives both to the node"
               : "remove that selector";
}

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

void Provisioned::finish(Reading& reading, Pool& pool) const {
    pool.common.manager = Platform::Gke;
    pool.limits = limits;
    reading.open_labels(pool, gke.zones);
    // A priority's own zones may be others than the cluster's.
    const auto zones = pool.common.choices.extract(std::string(kube::zone_label));
    for (Shape& shape : pool.shapes) {
        if (!zones.empty()) {
            shape.node.choices.emplace(kube::zone_label, zones.mapped());
        }
    }
    foresee_devices(reading, pool);
    reading.deduct_daemon_sets(pool);
    if (gke.is_autopilot) {
        raise_to_autopilot_bounds(pool.shapes);
    }
}

bool is_built_in_class(std::string_view name) {
    return is_among(name, built_in_classes);
}

void add_gke_pools(Reading& reading) {
    GkeReader(reading).add_all();
}

}  // namespace gpuspec::autoscale
