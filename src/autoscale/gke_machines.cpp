// The nodes that GKE makes of a machine. Source: GoogleCloudPlatform/cluster-autoscaler.
#include <fmt/core.h>

#include "gke.hpp"
#include "gpuspec/catalog/boards.hpp"
#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::autoscale {
namespace {

using platform::gke_model_label;
using platform::gke_tpu_label;

void add_accelerators(const std::string& type, bool is_tpu, std::int64_t count, Shape& shape) {
    const std::string key(describe(is_tpu ? catalog::Vendor::Tpu : catalog::Vendor::Nvidia).key);
    const std::string_view label = is_tpu ? gke_tpu_label : gke_model_label;
    ClusterNode& node = shape.node;
    node.taints = platform::gpu_taints(Platform::Gke, key);
    node.allocatable[key] = count > 0 ? count : unlimited;
    if (!type.empty()) {
        node.labels.emplace(label, type);
        node.capacity[type] = count;
    }
    if (!is_tpu) {
        node.labels.emplace(platform::gke_gpu_label, "true");
    }
    if (count > 0) {
        node.labels.emplace(platform::gke_count_label, std::to_string(count));
    }
    leave_unknown(shape, label, ValueSet::any());
    leave_unknown(shape, platform::gke_count_label, ValueSet::any());
}

/// "a machine of the family g2 with 2 nvidia-l4 and at least 200 cores"
std::string describe_machine(const GkeMachine& stated) {
    Strings parts;
    if (!stated.type.empty() || stated.count > 0) {
        parts.emplace_back(trim(fmt::format("{} {}", stated.count > 0 ? std::to_string(stated.count) : "",
                                            stated.type.empty() ? "accelerators" : stated.type)));
    }
    if (stated.least_cpus > 0) {
        parts.push_back("at least " + count_of(stated.least_cpus, "core"));
    }
    if (stated.least_memory_gib > 0) {
        parts.push_back(fmt::format("at least {} GB", stated.least_memory_gib));
    }
    const std::string of_family =
        stated.family.empty() ? "a machine" : "a machine of the family " + stated.family;
    return (stated.machine.empty() ? of_family : stated.machine) +
           (parts.empty() ? "" : " with " + enumerate(parts, "and"));
}

/// Whether machines of the shape make up that topology, with at most so many hosts. True if the catalog
/// cannot tell.
bool can_form(const Shape& shape, std::string_view topology, std::int64_t most_hosts) {
    const catalog::Machine* machine = catalog::find_machine(shape.machine);
    return machine == nullptr ||
           std::ranges::any_of(catalog::tpu_slices(model_of(*machine), topology),
                               [&](const catalog::TpuSlice& slice) {
                                   return slice.hosts <= most_hosts && catalog::can_form(*machine, slice);
                               });
}

Shape unknown_gke_shape(const GkeMachine& stated) {
    const std::string family(stated.machine.empty() ? stated.family
                                                    : catalog::gke_family_name(stated.machine));
    Shape shape = unknown_shape(stated.machine);
    if (!family.empty()) {
        shape.node.labels.emplace(platform::gke_family_label, family);
    }
    leave_unknown(shape, platform::gke_family_label, ValueSet::any());
    if (stated.wants_accelerators()) {
        const std::string type = kube::is_placeholder_name(stated.type) ? "" : stated.type;
        add_accelerators(type,
                         type.starts_with("tpu") || family.starts_with("ct") || family.starts_with("tpu"),
                         stated.count, shape);
        shape.knowledge = Shape::Knowledge::Named;
        if (stated.machine.empty() || catalog::find_machine(stated.machine) != nullptr) {
            shape.doubt = fmt::format("whether GKE has {}, of which gpuspec's catalog has none",
                                      describe_machine(stated));
        }
    }
    return shape;
}

}  // namespace

const std::vector<catalog::Machine>& gke_machines() {
    static const std::vector<catalog::Machine> all = [] {
        std::vector<catalog::Machine> found;
        std::ranges::copy_if(catalog::machines(), std::back_inserter(found),
                             [](const catalog::Machine& each) { return each.platform == Platform::Gke; });
        for (const catalog::Model& model : catalog::built_in().models()) {
            for (const int count : model.gke_types.empty()
                                       ? std::vector<int>()
                                       : catalog::device_counts(Platform::Gke, model.name)) {
                std::ranges::copy(catalog::attachable_machines(model.name, count), std::back_inserter(found));
            }
        }
        std::ranges::stable_sort(found, is_plainer);
        return found;
    }();
    return all;
}

std::string type_of(const catalog::Machine& machine) {
    return gke_type_of(model_of(machine), machine);
}

Shape gke_shape(const catalog::Machine& machine) {
    Shape shape = cloud_shape(machine);
    add_accelerators(type_of(machine), model_of(machine).vendor == catalog::Vendor::Tpu, machine.count,
                     shape);
    shape.node.labels.emplace(platform::gke_family_label, catalog::gke_family_name(machine.name));
    if (machine.arch == catalog::Arch::Arm64) {
        shape.node.taints.push_back(platform::arm_taint());
    }
    return shape;
}

bool GkeMachine::wants_accelerators() const {
    return !type.empty() || count > 0 || kube::is_placeholder_name(machine + family) ||
           may_have_accelerators(Platform::Gke, machine.empty() ? family : machine);
}

bool GkeMachine::is_met_by(const catalog::Machine& candidate) const {
    // A part of a GPU, or a special form of a machine, comes only by its name.
    const bool is_usual = candidate.divisor == 1 &&
                          (candidate.standing == catalog::Standing::Usual || !candidate.gke_type.empty());
    return (machine.empty() ? is_usual : machine == candidate.name) &&
           (family.empty() || family == catalog::gke_family_name(candidate.name)) &&
           (count == 0 || count == candidate.count) && candidate.cpus >= least_cpus &&
           candidate.memory_gib >= least_memory_gib && (type.empty() || type == type_of(candidate));
}

std::vector<Shape> GkeMachine::shapes() const {
    std::vector<Shape> found;
    for (const catalog::Machine& candidate : gke_machines()) {
        if (wants_accelerators() && is_met_by(candidate)) {
            found.push_back(gke_shape(candidate));
        }
    }
    if (found.empty()) {
        found.push_back(unknown_gke_shape(*this));
    }
    return found;
}

std::int64_t gke_devices_per_gpu(const Shape& shape, const kube::Labels& labels) {
    if (shape.node.labels.contains(gke_tpu_label)) {
        const auto topology = labels.find(platform::topology_label);
        return topology == labels.end() || can_form(shape, topology->second, unlimited) ? 1 : 0;
    }
    constexpr std::int64_t default_clients = 2;
    const std::string_view partition = kube::value_of(labels, platform::gke_partition_label);
    const bool is_shared =
        labels.contains(platform::gke_sharing_label) || labels.contains(platform::gke_clients_label);
    const std::int64_t clients =
        is_shared
            ? std::clamp<std::int64_t>(parse_integer(kube::value_of(labels, platform::gke_clients_label))
                                           .value_or(default_clients),
                                       0, INT16_MAX)
            : 1;
    if (partition.empty()) {
        return clients;
    }
    const catalog::Model* model =
        catalog::built_in().find(kube::value_of(shape.node.labels, gke_model_label));
    const auto name = catalog::ProfileName::parse(partition);
    if (model == nullptr || !name) {
        constexpr std::int64_t most_partitions = 7;
        return clients * most_partitions;
    }
    const catalog::Product* product = model->product_with(name->to_string());
    return product == nullptr ? 0 : clients * catalog::mig_table(product->mig)->find(name->to_string())->most;
}

void set_up_gpus(const GpuSetup& setup, Shape& shape) {
    ClusterNode& node = shape.node;
    const auto gpus = node.allocatable.find(catalog::nvidia_key);
    if (gpus == node.allocatable.end()) {
        return;
    }
    const auto set = [&](std::string_view label, const std::string& value) {
        if (!value.empty()) {
            node.labels[std::string(label)] = value;
        }
    };
    set(platform::gke_partition_label, setup.partition);
    set(platform::gke_sharing_label, replace_all(to_lower(setup.strategy), "_", "-"));
    set(platform::gke_clients_label, setup.clients);
    const std::string driver = to_lower(setup.driver);
    set(platform::gke_driver_label, driver == "default" || driver == "latest" ? driver : "");
    // An unstated version depends on the cluster's release.
    if (!node.labels.contains(platform::gke_driver_label)) {
        node.choices[std::string(platform::gke_driver_label)];
    }
    if (gpus->second != unlimited) {
        gpus->second *= gke_devices_per_gpu(shape, node.labels);
    }
}

void set_up_host(const HostSetup& setup, Shape& shape) {
    ClusterNode& node = shape.node;
    const catalog::Machine* machine = catalog::find_machine(shape.machine);
    if (!setup.topology.empty()) {
        node.labels.emplace(platform::topology_label, setup.topology);
    } else if (node.labels.contains(gke_tpu_label)) {
        // Such a node is a slice by itself.
        Strings alone = machine != nullptr ? catalog::tpu_topologies(model_of(*machine)) : Strings();
        std::erase_if(alone, [&](const std::string& topology) { return !can_form(shape, topology, 1); });
        node.choices[std::string(platform::topology_label)] =
            alone.empty() ? ValueSet() : ValueSet::among(alone);
    }
    if (setup.taint_config["architectureTaintBehavior"].text() == "NONE") {
        std::erase(node.taints, platform::arm_taint());
    }
    node.allocatable["pods"] = setup.pods.value_or(node.amount_of("pods"));
    if (setup.disk_gib) {
        const std::int64_t certain = catalog::gke_storage_gib(*setup.disk_gib);
        node.allocatable[disk_resource] = std::max<std::int64_t>(certain, 0) * gib;
        shape.margins[disk_resource] = {(certain + 6 + *setup.disk_gib / 20) * gib,
                                        "how much of the boot disk is left to pods"};
    }
}

bool is_gke_label(std::string_view label) {
    const std::string_view domain = label.substr(0, label.find('/'));
    return domain != label && (domain == "cloud.google.com" || domain.ends_with("gke.io"));
}

bool is_told_by_absence(std::string_view label) {
    constexpr std::string_view labels[] = {gke_model_label,
                                           gke_tpu_label,
                                           platform::topology_label,
                                           platform::gke_partition_label,
                                           platform::gke_sharing_label,
                                           platform::gke_clients_label,
                                           platform::gke_count_label,
                                           platform::gke_gpu_label,
                                           platform::gke_spot_label,
                                           platform::gke_class_label};
    return is_among(label, labels) || label == platform::describe(Platform::Gke).pool_label;
}

}  // namespace gpuspec::autoscale
