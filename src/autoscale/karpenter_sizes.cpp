// Sources: pkg/providers/instancetype and pkg/providers/amifamily of aws/karpenter-provider-aws, the first of
// Azure/karpenter-provider-azure, and the EKS user guide for Auto Mode.
#include <fmt/core.h>

#include "karpenter.hpp"

namespace gpuspec::autoscale {
namespace {

using platform::Provisioner;

constexpr std::int64_t gigabyte = 1'000'000'000;

std::int64_t stated(const Node& amounts, const char* resource, std::int64_t otherwise) {
    return amounts.has(resource) ? amount_in(kube::read_amounts(amounts), resource) : otherwise;
}

/// What the kubelet keeps back of a resource, for itself and for the system.
std::int64_t reserved(const Node& kubelet, const char* resource, std::int64_t by_default) {
    return stated(kubelet["kubeReserved"], resource, by_default) +
           stated(kubelet["systemReserved"], resource, 0);
}

std::int64_t eviction_threshold(const Node& kubelet, const char* signal, std::int64_t capacity,
                                std::int64_t by_default) {
    const std::string& text = kubelet["evictionHard"][signal].text();
    const auto amount = Quantity::parse(text.substr(0, text.find('%')));
    if (!amount || !text.ends_with('%')) {
        return amount ? std::clamp<std::int64_t>(amount->units(), 0, capacity) : by_default;
    }
    // 100% turns the threshold off.
    constexpr std::int64_t whole = 100'000;
    const std::int64_t share = std::clamp<std::int64_t>(amount->milli(), 0, whole) % whole;
    return capacity / whole * share + (capacity % whole * share + whole - 1) / whole;
}

std::string image_family(const Node& node_class) {
    for (const Node& term : node_class["amiSelectorTerms"].items()) {
        if (const std::string& alias = term["alias"].text(); !alias.empty() && !node_class.has("amiFamily")) {
            return alias.substr(0, alias.find('@'));
        }
    }
    return to_lower(node_class["amiFamily"].text());
}

std::int64_t size_of(const Node& size, std::int64_t otherwise) {
    return std::min(size.is_set() ? size.quantity().value_or(Quantity()).units() : otherwise, unlimited);
}

std::int64_t ec2_disk(const Node& node_class, std::int64_t local_gb) {
    if (node_class["instanceStorePolicy"].text() == "RAID0" && local_gb > 0) {
        return local_gb * gigabyte;
    }
    const std::vector<Node>& mappings = node_class["blockDeviceMappings"].items();
    const std::string family = image_family(node_class);
    auto root =
        std::ranges::find_if(mappings, [](const Node& mapping) { return mapping["rootVolume"].is_true(); });
    if (root == mappings.end() && family == "custom" && !mappings.empty()) {
        root = std::prev(mappings.end());
    } else if (root == mappings.end()) {
        root = std::ranges::find(mappings, family == "bottlerocket" ? "/dev/xvdb" : "/dev/xvda",
                                 [](const Node& mapping) { return mapping["deviceName"].text(); });
    }
    constexpr std::int64_t by_default = 20 * gib;
    return root == mappings.end() ? by_default : size_of((*root)["ebs"]["volumeSize"], by_default);
}

std::int64_t disk_of(const NodeSettings& settings, std::int64_t local_gb) {
    const Node& node_class = *settings.node_class;
    switch (settings.provisioner.provisioner) {
    case Provisioner::Karpenter:
        return ec2_disk(node_class, local_gb);
    case Provisioner::AutoMode:
        return std::max(size_of(node_class["ephemeralStorage"]["size"], 80 * gib), local_gb * gigabyte);
    case Provisioner::Azure:
        break;
    }
    return node_class["osDiskSizeGB"].integer().value_or(128) * gigabyte;
}

/// The pods of a node, and the memory that is kept back from them.
struct Reserve {
    std::int64_t pods = 0;
    std::int64_t memory = 0;
};

Reserve ec2_reserve(const catalog::Machine& machine, const NodeSettings& settings, std::int64_t memory) {
    const catalog::Ec2Facts facts = catalog::ec2_facts(machine);
    const bool is_bottlerocket =
        settings.node_class != nullptr && image_family(*settings.node_class) == "bottlerocket";
    const std::int64_t by_addresses = facts.is_complete() ? facts.most_pods : usual_pods;
    std::int64_t pods = settings.kubelet["maxPods"].integer().value_or(by_addresses);
    if (const std::int64_t per_core = settings.kubelet["podsPerCore"].integer().value_or(0);
        per_core > 0 && !is_bottlerocket) {
        pods = std::min(pods, std::min<std::int64_t>(per_core, INT32_MAX) * machine.cpus);
    }
    const std::int64_t by_default =
        (255 + 11 * std::min<std::int64_t>(is_bottlerocket ? pods : by_addresses, INT32_MAX)) * mib;
    return {pods, reserved(settings.kubelet, "memory", by_default) +
                      eviction_threshold(settings.kubelet, "memory.available", memory, 100 * mib)};
}

Reserve azure_reserve(catalog::Machine machine, const NodeSettings& settings) {
    // Karpenter on Azure has the tiers that the catalog has for a generic node.
    machine.platform = Platform::Generic;
    const Node& node_class = settings.node_class != nullptr ? *settings.node_class : settings.kubelet;
    return {node_class["maxPods"].integer().value_or(usual_pods),
            (catalog::allocatable_of(machine).reserved_mib + 750) * mib};
}

}  // namespace

std::int64_t usable_disk(const NodeSettings& settings, std::int64_t local_gb) {
    if (settings.node_class == nullptr) {
        return unlimited;
    }
    const std::int64_t disk = disk_of(settings, local_gb);
    return settings.provisioner.provisioner == Provisioner::Azure
               ? disk
               : disk - reserved(settings.kubelet, disk_resource, gib) -
                     eviction_threshold(settings.kubelet, "nodefs.available", disk, (disk + 9) / 10);
}

void size_shape(const catalog::Machine& machine, const NodeSettings& settings, Shape& shape) {
    ClusterNode& node = shape.node;
    const Provisioner provisioner = settings.provisioner.provisioner;
    const std::int64_t local_gb = catalog::ec2_facts(machine).local_nvme_gb;
    kube::Amounts devices = platform::expected_devices(machine, model_of(machine));
    node.allocatable.insert(devices.begin(), devices.end());
    node.capacity.merge(devices);
    node.allocatable[disk_resource] = usable_disk(settings, local_gb);
    if (!machine.has_shape()) {
        return;
    }
    const catalog::Allocatable usual = catalog::allocatable_of(machine);
    // EC2's Arm machines set 64Mi aside before all else.
    const std::int64_t nominal_mib =
        machine.memory_gib * std::int64_t{1024} -
        (machine.arch == catalog::Arch::Arm64 && provisioner != Provisioner::Azure ? 64 : 0);
    const std::int64_t seen = amount_in(settings.seen_memory, machine.name);
    const std::int64_t memory = seen > 0 ? seen : (nominal_mib - (nominal_mib * 75 + 999) / 1000) * mib;
    const Reserve reserve = provisioner == Provisioner::Azure ? azure_reserve(machine, settings)
                                                              : ec2_reserve(machine, settings, memory);
    node.capacity.insert({{"cpu", machine.cpus * std::int64_t{1000}},
                          {"memory", memory},
                          {"pods", reserve.pods},
                          {disk_resource, settings.node_class != nullptr ? disk_of(settings, local_gb) : 0}});
    node.allocatable.insert(
        {{"cpu", node.capacity["cpu"] - reserved(settings.kubelet, "cpu", usual.reserved_cpu_milli)},
         {"memory", memory - reserve.memory},
         {"pods", reserve.pods}});
    for (auto& amount : node.allocatable) {
        amount.second = std::max<std::int64_t>(amount.second, 0);
    }
    if (provisioner == Provisioner::AutoMode) {
        shape.margins["memory"] = {
            memory, fmt::format("how much of the memory of {} Auto Mode keeps back", machine.name)};
    }
    if (provisioner != Provisioner::Azure) {
        shape.margins["vpc.amazonaws.com/pod-eni"] = {
            unlimited, fmt::format("the branch interfaces of {}", machine.name)};
    }
}

}  // namespace gpuspec::autoscale
