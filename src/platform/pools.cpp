#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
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
        // Where the machine's size is known, a stated one has only served to choose it.
        const bool is_known = has_shape && !capacity.is_zero();
        if (!is_known && stated) {
            capacity = stated->limit;
            allocatable = stated->request;
        } else if (!is_known) {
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
        node.capacity[device.key] = std::max(node.capacity[device.key], Quantity::of(device.count));
    }
}

/// Whether it is a label of GPU Feature Discovery or the Operator that tells how the node's GPUs are cut and
/// shared.
bool tells_setup(const kube::Labels& labels, const std::string& key) {
    if (key.ends_with(sharing_suffix) || key.ends_with(replicas_suffix)) {
        // A resource that the node does not advertise has no replicas.
        return kube::value_of(labels, key.substr(0, key.rfind('.')).append(replicas_suffix)) != "0";
    }
    return key == plugin_config_label || key == mig_config_label ||
           (key == product_label && contains(labels.at(key), "-MIG-"));
}

kube::Labels allocator_labels(const spec::Pool& pool) {
    const Description& platform = describe(pool.target.platform);
    kube::Labels labels =
        platform.labels_for_allocator != nullptr ? platform.labels_for_allocator(pool) : kube::Labels();
    if (const auto& [key, value] = describe(pool.target.allocator).node_label; !key.empty()) {
        labels.emplace(key, value);
    }
    return labels;
}

/// Those that the platform sets whatever the pool says.
kube::Taints automatic_taints(const spec::Pool& pool) {
    const Description& platform = describe(pool.target.platform);
    kube::Taints taints = platform.taints_by_itself && !pool.custom
                              ? gpu_taints(pool.target.platform, pool.model().key)
                              : kube::Taints();
    if (platform.taints_arm_nodes && pool.is_arm()) {
        taints.push_back(arm_taint());
    }
    if (const auto& [key, value] = platform.spot_taint; pool.spot && !key.empty()) {
        taints.push_back({std::string(key), std::string(value)});
    }
    return taints;
}

/// A later taint replaces one with its key and effect.
kube::Taints merged(kube::Taints taints, const kube::Taints& later) {
    for (const kube::Taint& own : later) {
        std::erase_if(taints, [&](const kube::Taint& taint) {
            return taint.key == own.key && taint.effect == own.effect;
        });
        taints.push_back(own);
    }
    return taints;
}

}  // namespace

std::string device_uuid(std::string_view prefix, std::string_view node, std::string_view device) {
    const std::uint64_t high = stable_hash(fmt::format("{}/{}/gpuspec", device, node));
    const std::string hex = fmt::format("{:016x}{:016x}", high, stable_hash(std::to_string(high)));
    return fmt::format("{}-{}-{}-{}-{}-{}", prefix, hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                       hex.substr(16, 4), hex.substr(20));
}

std::string platform_name(const spec::Pool& pool) {
    kube::Labels labels;
    const Description& platform = describe(pool.target.platform);
    platform.label_node(pool, labels);
    return platform.pool_label.empty() ? pool.name : std::string(kube::value_of(labels, platform.pool_label));
}

std::string node_name(std::string_view pool, std::int64_t index) {
    return fmt::format("{}-{}", pool, index);
}

bool has_several_sizes(const spec::Pool& pool) {
    return describe(pool.target.platform).mixes_sizes && pool.sizes.size() > 1;
}

kube::Quantities largest_allocatable(const spec::Pool& pool) {
    kube::Quantities most = advertise(pool, 0).allocatable;
    spec::Pool other = pool;
    for (const catalog::Machine& size :
         has_several_sizes(pool) ? pool.sizes : std::vector<catalog::Machine>()) {
        other.hardware.machine = size;
        for (const auto& [resource, amount] : advertise(other, 0).allocatable) {
            most[resource] = std::max(most[resource], amount);
        }
    }
    return most;
}

kube::Taints pool_taints(const spec::Pool& pool) {
    return merged(automatic_taints(pool), declared_taints(pool));
}

kube::Taints declared_taints(const spec::Pool& pool) {
    const bool gets_usual =
        !pool.custom && !pool.wants_no_taints && !describe(pool.target.platform).taints_by_itself;
    return merged(gets_usual ? gpu_taints(pool.target.platform, pool.model().key) : kube::Taints(),
                  pool.taints);
}

kube::Labels declared_labels(const spec::Pool& pool) {
    kube::Labels labels = pool.labels;
    labels.merge(allocator_labels(pool));
    const bool is_cut_or_shared = pool.has_mig() || pool.hardware.is_shared();
    const kube::Labels node = advertise(pool, 0).labels;
    for (const auto& [key, value] : node) {
        const bool is_sites_own =
            key == pool.target.gpu_label && !platform_of_label(key) && !has_role(key, LabelRole::Machine);
        if (is_sites_own || (is_cut_or_shared && tells_setup(node, key))) {
            labels.emplace(key, value);
        }
    }
    return labels;
}

kube::Quantities offered_amounts(const spec::Pool& pool) {
    kube::Quantities amounts = advertise(pool, 0).capacity;
    std::erase_if(amounts,
                  [](const auto& amount) { return extended_resource_fault(amount.first).has_value(); });
    if (const auto unadvertised = describe(pool.target.allocator).unadvertised) {
        amounts.merge(unadvertised(pool));
    }
    return amounts;
}

void join_pool(const spec::Pool& pool, const spec::Settings& settings, spec::Request& request,
               spec::Target& target) {
    std::ranges::move(pool_taints(pool), std::back_inserter(target.seen.taints));
    const spec::Value machine = settings.find(Field::Machine);
    if (has_several_sizes(pool) && machine && machine.layer->rank == spec::Rank::Pool) {
        request.machine.reset();
        request.machine_type.clear();
        for (const catalog::Machine& size : pool.sizes) {
            request.pool_machines.emplace_back(size.name);
        }
    }
}

AdvertisedNode advertise(const spec::Pool& pool, std::int64_t index) {
    AdvertisedNode node{.name = node_name(pool.name, index), .taints = pool_taints(pool)};
    node.labels = {{std::string(kube::hostname_label), node.name}, {std::string(kube::os_label), "linux"}};
    if (!pool.custom) {
        node.labels[std::string(kube::arch_label)] =
            catalog::archs[pool.is_arm() ? catalog::Arch::Arm64 : catalog::Arch::Amd64];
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
    node.labels.merge(allocator_labels(pool));
    if (const auto& [key, value] = describe(pool.target.platform).spot_taint; pool.spot && !key.empty()) {
        node.labels.emplace(key, value);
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
