// Machines, of the catalog or beyond it, as the shapes of a pool.
#include <fmt/core.h>

#include "gpuspec/platform/karpenter.hpp"
#include "parts.hpp"

namespace gpuspec::autoscale {

bool is_plainer(const catalog::Machine& one, const catalog::Machine& other) {
    const auto rank = [](const catalog::Machine& machine) {
        return std::tuple(machine.standing, machine.divisor > 1, machine.arch, machine.count, machine.cpus,
                          machine.memory_gib);
    };
    return rank(one) < rank(other);
}

const catalog::Model& model_of(const catalog::Machine& machine) {
    return *std::ranges::find(catalog::built_in().models(), machine.model, &catalog::Model::name);
}

Shape unknown_shape(const std::string& machine) {
    Shape shape{.machine = machine,
                .knowledge = machine.empty() ? Shape::Knowledge::Unnamed : Shape::Knowledge::Named,
                .doubt = machine.empty()
                             ? "machines that gpuspec's catalog lacks"
                             : fmt::format("the size of {}, which gpuspec's catalog lacks", machine)};
    for (const char* resource : {"cpu", "memory", disk_resource, "pods"}) {
        shape.node.allocatable[resource] = unlimited;
    }
    shape.node.labels.emplace(kube::os_label, "linux");
    leave_unknown(shape, kube::arch_label, ValueSet::any());
    if (machine.empty()) {
        leave_unknown(shape, kube::instance_type_label, ValueSet::any());
    } else {
        shape.node.labels.emplace(kube::instance_type_label, machine);
    }
    return shape;
}

void leave_unknown(Shape& shape, std::string_view label, ValueSet values) {
    if (!shape.node.labels.contains(label)) {
        shape.node.choices[std::string(label)] = std::move(values);
        append_unique(shape.unknown_labels, label);
    }
}

Shape bare_shape(const catalog::Machine& machine) {
    Shape shape{.machine = std::string(machine.name)};
    if (!machine.has_shape()) {
        shape.node.capacity["cpu"] = machine.cpus * std::int64_t{1000};
        shape.node.allocatable["pods"] = usual_pods;
        shape.margins["cpu"] = shape.margins["memory"] = {unlimited, unknown_shape(shape.machine).doubt};
    }
    return shape;
}

Shape cloud_shape(const catalog::Machine& machine) {
    Shape shape = bare_shape(machine);
    ClusterNode& node = shape.node;
    node.labels = {{std::string(kube::instance_type_label), shape.machine},
                   {std::string(kube::arch_label), std::string(catalog::archs[machine.arch])},
                   {std::string(kube::os_label), "linux"}};
    kube::Amounts devices = platform::expected_devices(machine, model_of(machine));
    devices[model_of(machine).key] = machine.count;
    node.allocatable.insert(devices.begin(), devices.end());
    node.allocatable[disk_resource] = unlimited;
    node.capacity.merge(devices);
    if (!machine.has_shape()) {
        return shape;
    }
    const catalog::Allocatable left = catalog::allocatable_of(machine);
    node.capacity.insert({{"cpu", machine.cpus * std::int64_t{1000}}, {"memory", machine.memory_gib * gib}});
    node.allocatable.insert({{"cpu", left.cpu_milli},
                             {"memory", left.memory_mib * mib},

                             {"pods", usual_pods}});
    // The estimate errs on the safe side, by what the kernel keeps and, where that depends on settings, the
    // kubelet.
    const std::int64_t slack = left.kernel_mib + (machine.platform == Platform::Gke ? 0 : left.reserved_mib);
    shape.margins["memory"] = {(left.memory_mib + slack) * mib,
                               fmt::format("the memory that {} leaves to pods, which is {} or a little more",
                                           machine.name, kube::show_amount("memory", left.memory_mib * mib))};
    return shape;
}

bool may_have_accelerators(Platform platform, std::string_view name) {
    constexpr std::string_view plain_ec2_categories[] = {"a", "c",   "d", "f", "h", "hpc", "i", "im", "is",
                                                         "m", "mac", "r", "t", "u", "vt",  "x", "z"};
    switch (platform) {
    case Platform::Eks:
        return !is_among(name.substr(0, name.find_first_of("0123456789-.")), plain_ec2_categories);
    case Platform::Aks:
        return to_lower(name).starts_with("standard_n") || name.starts_with('N');
    case Platform::Gke:
        return name.starts_with('a') || name.starts_with('g') || name.starts_with("ct") ||
               name.starts_with("tpu");
    case Platform::Generic:
        break;
    }
    return true;
}

Strings device_keys(Platform platform) {
    Strings keys;
    for (const catalog::Machine& machine : catalog::machines()) {
        if (machine.platform == platform || platform == Platform::Generic) {
            append_unique(keys, model_of(machine).key);
            for (const auto& device : platform::expected_devices(machine, model_of(machine))) {
                append_unique(keys, device.first);
            }
        }
    }
    return keys;
}

Pool opaque_pool(const Lookup& lookup, ObjectKind kind, const Autoscaler& autoscaler,
                 std::string_view name_label) {
    return {.autoscaler = &autoscaler,
            .name = lookup.name,
            .title = fmt::format("{} {}", cluster::title_of(kind), lookup.name),
            .name_label = name_label,
            .is_opaque = true,
            .common = {.labels = {{std::string(name_label), lookup.name}}},
            .doubt = cluster::unreadable(kind, lookup)};
}

}  // namespace gpuspec::autoscale
