// The DRA devices that GKE's autoscaler expects of a node that it has yet to create.
// Source: dynamicresources/gpu.go of GoogleCloudPlatform/cluster-autoscaler.
#include <fmt/core.h>

#include "gke_pools.hpp"
#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::autoscale {
namespace {

/// Null for a machine that the catalog lacks, or that has no whole NVIDIA GPUs.
const catalog::Machine* machine_of(const Shape& shape) {
    const auto found = std::ranges::find_if(gke_machines(), [&](const catalog::Machine& each) {
        return each.name == shape.machine && each.divisor == 1 &&
               model_of(each).vendor == catalog::Vendor::Nvidia &&
               amount_in(shape.node.capacity, type_of(each)) == each.count;
    });
    return found == gke_machines().end() ? nullptr : &*found;
}

/// The name of a template without nodes that has the machine's GPUs, whole.
std::string publish(Reading& reading, const catalog::Machine& machine) {
    spec::Pool pool{.name = fmt::format("{}-{}", type_of(machine), machine.count),
                    .hardware = {.models = {&model_of(machine)},
                                 .vendor = catalog::Vendor::Nvidia,
                                 .quantity = machine.count,
                                 .machine = machine},
                    .target = {.platform = Platform::Gke, .allocator = catalog::Allocator::Dra},
                    .layouts = std::vector<catalog::Layout>(static_cast<std::size_t>(machine.count))};
    std::string name = template_name(pool.name, 0);
    if (std::ranges::find(reading.awaited, name, &ClusterNode::name) != reading.awaited.end()) {
        return name;
    }
    reading.awaited.push_back({.name = name, .pool = pool.name, .members = {.count = 0}});
    const spec::Settings no_settings;
    Diagnostics unused;
    spec::Faults faults(no_settings, unused);
    for (auto& [class_name, device_class] : add_slices(pool, reading.snapshot, faults)) {
        device_class.is_foreseen = true;
        reading.snapshot.classes.emplace(class_name, std::move(device_class));
    }
    return name;
}

}  // namespace

void foresee_devices(Reading& reading, Pool& pool) {
    for (Shape& shape : pool.shapes) {
        const auto has_driver = [](const ClusterNode& node) {
            return kube::value_of(node.labels, platform::gke_dra_label) == "true";
        };
        const catalog::Machine* machine =
            has_driver(pool.common) || has_driver(shape.node) ? machine_of(shape) : nullptr;
        if (machine != nullptr) {
            shape.node.allocatable.erase(std::string(catalog::nvidia_key));
            shape.node.devices_of = publish(reading, *machine);
        }
    }
}

}  // namespace gpuspec::autoscale
