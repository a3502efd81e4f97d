#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

constexpr std::int64_t pods_on_a_node = 110;

/// For a node whose size nothing states.
constexpr std::int64_t cpus_for_a_gpu = 32;
constexpr std::int64_t memory_mib_for_a_gpu = std::int64_t{256} * 1024;
constexpr std::int64_t disk_mib = std::int64_t{1024} * 1024;

void size_node(const spec::Pool& pool, AdvertisedNode& node) {
    const spec::Request& hardware = pool.hardware;
    const bool has_shape = hardware.machine && hardware.machine->cpus > 0;
    const catalog::Machine machine = hardware.machine.value_or(catalog::Machine());
    const catalog::Allocatable left = catalog::allocatable_of(machine);
    const auto set = [&](const char* name, const std::optional<spec::Amount>& stated, Quantity capacity,
                         Quantity allocatable, Quantity otherwise) {
        if (stated) {
            capacity = stated->limit;
            allocatable = stated->request;
        } else if (!has_shape || capacity.is_zero()) {
            capacity = allocatable = otherwise;
            node.assumed.emplace_back(name);
        }
        node.capacity[name] = capacity;
        node.allocatable[name] = allocatable;
    };
    set("cpu", hardware.cpu, Quantity::of(machine.cpus), Quantity::of_milli(left.cpu_milli),
        Quantity::of(cpus_for_a_gpu * hardware.quantity));
    set("memory", hardware.memory,
        Quantity::of_mib(machine.memory_gib * std::int64_t{1024} - left.kernel_mib),
        Quantity::of_mib(left.memory_mib), Quantity::of_mib(memory_mib_for_a_gpu * hardware.quantity));
    set("ephemeral-storage", hardware.disk, {}, {}, Quantity::of_mib(disk_mib));
    node.capacity["pods"] = Quantity::of(pods_on_a_node);
    if (machine.efa > 0) {
        node.capacity[std::string(catalog::efa_key)] = Quantity::of(machine.efa);
    }
    for (const spec::Device& device : hardware.devices) {
        node.capacity[device.key] = Quantity::of(device.count);
    }
}

}  // namespace

std::string device_uuid(std::string_view prefix, std::string_view node, std::string_view device) {
    const std::uint64_t high = stable_hash(fmt::format("{}/{}/gpuspec", device, node));
    const std::string hex = fmt::format("{:016x}{:016x}", high, stable_hash(std::to_string(high)));
    return fmt::format("{}-{}-{}-{}-{}-{}", prefix, hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                       hex.substr(16, 4), hex.substr(20));
}

void check_pool(const spec::Pool& pool, spec::Faults& faults) {
    if (label_value_fault(node_name(pool.name, pool.max_nodes.value_or(pool.nodes)))) {
        faults.add(spec::invalid_setting, Field::Name,
                   "the pool's name leaves no room for the number of a node",
                   "shorten it: a node's hostname label has at most 63 characters");
    }
    if (pool.custom && pool.target.accounting() != Accounting::Claims) {
        faults.add(unsupported_request, Field::Allocator, "only DRA can publish devices of your own",
                   "use " + faults.spell(Field::Allocator, "dra"));
        return;
    }
    offered_models(pool.hardware, pool.target, faults);
    describe(pool.target.allocator).check_pool(pool, faults);
}

std::string node_name(std::string_view pool, std::int64_t index) {
    return fmt::format("{}-{}", pool, index);
}

kube::Taints pool_taints(const spec::Pool& pool) {
    kube::Taints taints = pool.custom ? kube::Taints() : gpu_taints(pool.target.platform, pool.model().key);
    for (const kube::Taint& own : pool.taints) {
        std::erase_if(taints, [&](const kube::Taint& taint) {
            return taint.key == own.key && taint.effect == own.effect;
        });
        taints.push_back(own);
    }
    return taints;
}

AdvertisedNode advertise(const spec::Pool& pool, std::int64_t index) {
    AdvertisedNode node{.name = node_name(pool.name, index), .taints = pool_taints(pool)};
    node.labels = {{std::string(kube::hostname_label), node.name}, {"kubernetes.io/os", "linux"}};
    if (!pool.custom) {
        node.labels["kubernetes.io/arch"] = pool.model().has_arm_host ? "arm64" : "amd64";
    }
    if (!pool.hardware.machine_type.empty()) {
        node.labels[std::string(kube::instance_type_label)] = pool.hardware.machine_type;
    }
    if (!pool.zones.empty()) {
        node.labels[std::string(kube::zone_label)] =
            pool.zones[static_cast<std::size_t>(index) % pool.zones.size()];
    }
    describe(pool.target.platform).label_node(pool, node.labels);
    size_node(pool, node);
    const AllocatorDescription& allocator = describe(pool.target.allocator);
    if (allocator.advertise != nullptr) {
        allocator.advertise(pool, node);
    }
    if (const auto& [key, value] = allocator.node_label; !key.empty()) {
        node.labels[std::string(key)] = value;
    }
    if (const std::string& label = pool.target.gpu_label; !label.empty() && !pool.custom) {
        const Strings known = label_values(label, pool.model()).value_or(Strings());
        node.labels.emplace(
            label, pool.target.gpu_label_value.value_or(known.empty() ? pool.model().name : known.front()));
    }
    for (const auto& [key, value] : pool.labels) {
        node.labels[key] = value;
    }
    node.allocatable.insert(node.capacity.begin(), node.capacity.end());
    return node;
}

}  // namespace gpuspec::platform
