#include "gpuspec/catalog/machines.hpp"

#include <limits>
#include <tuple>

namespace gpuspec::catalog {
namespace {

struct Attachment {
    std::string_view model;
    int count;
    int most_cpus;
    int most_memory_gib;
};

struct Shape {
    std::string_view name;
    int cpus;
    int memory_gib;
};

// clang-format off
// Sources: SkyPilot's GCP catalog; GoogleCloudPlatform/cluster-autoscaler for the vCPUs of four P100s.
constexpr Attachment n1_attachments[] = {
    {"T4", 1, 48, 312},   {"T4", 2, 48, 312},   {"T4", 4, 96, 624},
    {"P4", 1, 24, 156},   {"P4", 2, 48, 312},   {"P4", 4, 96, 624},
    {"P100", 1, 16, 104}, {"P100", 2, 32, 208}, {"P100", 4, 64, 624},
    {"V100", 1, 12, 78},  {"V100", 2, 24, 156}, {"V100", 4, 48, 312}, {"V100", 8, 96, 624},
};

// 3.75 GB a core for standard machines and 6.5 for high-memory ones, rounded down.
constexpr Shape n1_shapes[] = {
    {"n1-standard-2", 2, 7},     {"n1-highmem-2", 2, 13},    {"n1-standard-4", 4, 15},    {"n1-highmem-4", 4, 26},
    {"n1-standard-8", 8, 30},    {"n1-highmem-8", 8, 52},    {"n1-standard-16", 16, 60},  {"n1-highmem-16", 16, 104},
    {"n1-standard-32", 32, 120}, {"n1-highmem-32", 32, 208}, {"n1-standard-64", 64, 240}, {"n1-highmem-64", 64, 416},
    {"n1-standard-96", 96, 360}, {"n1-highmem-96", 96, 624},
};
// clang-format on

/// `rate` ten-thousandths of the next `width` units are reserved.
struct Tier {
    std::int64_t width;
    std::int64_t rate;
};

constexpr std::int64_t rest = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t gib = 1024;

// Sources: Google's node sizing as cloudpilot-ai/karpenter-provider-gcp has it, awslabs/amazon-eks-ami, and
// Microsoft's "Node resource reservations in AKS" (1.29 and later).
constexpr Tier gke_and_eks_cpu[] = {{1000, 600}, {1000, 100}, {2000, 50}, {rest, 25}};
constexpr Tier aks_cpu[] = {{1000, 600}, {1000, 400}, {2000, 200}, {rest, 100}};
constexpr Tier gke_memory[] = {
    {4 * gib, 2500}, {4 * gib, 2000}, {8 * gib, 1000}, {112 * gib, 600}, {rest, 200}};

std::int64_t reserved(std::int64_t amount, std::span<const Tier> tiers) {
    std::int64_t sum = 0;
    for (const Tier& tier : tiers) {
        const std::int64_t part = std::min(amount, tier.width);
        sum += part * tier.rate;
        amount -= part;
    }
    return (sum + 9999) / 10000;
}

/// EKS reserves memory for each pod that a node may hold. These are the highest usual limits, unless the
/// machine's network interfaces allow more.
std::int64_t most_eks_pods(const Machine& machine) {
    int usual = 110;
    if (machine.cpus >= 16) {
        usual = machine.cpus < 48 ? 250 : 737;
    }
    return std::max(usual, ec2_facts(machine).most_pods);
}

std::int64_t reserved_memory_mib(const Machine& machine, std::int64_t nominal_mib) {
    constexpr std::int64_t most_aks_pods = 250;
    switch (machine.platform) {
    case Platform::Eks:
        return 255 + 11 * most_eks_pods(machine);
    case Platform::Aks:
        return std::min(50 + 20 * most_aks_pods, nominal_mib / 4);
    case Platform::Gke:
    case Platform::Generic:
        break;
    }
    return reserved(nominal_mib, gke_memory);
}

}  // namespace

const Machine* find_machine(std::string_view name) {
    for (const Machine& machine : machines()) {
        if (machine.name == name) {
            return &machine;
        }
    }
    return nullptr;
}

std::vector<const Machine*> machines_with(Platform platform, std::string_view model) {
    std::vector<const Machine*> found;
    for (const Machine& machine : machines()) {
        if (machine.platform == platform && machine.model == model && machine.divisor == 1) {
            found.push_back(&machine);
        }
    }
    std::stable_sort(found.begin(), found.end(), [](const Machine* a, const Machine* b) {
        return std::tie(a->count, a->cpus) < std::tie(b->count, b->cpus);
    });
    return found;
}

std::optional<Platform> platform_of_attachable(std::string_view machine) {
    return machine.starts_with("n1-") ? std::optional(Platform::Gke) : std::nullopt;
}

std::vector<Machine> attachable_machines(std::string_view model, std::int64_t count) {
    std::vector<Machine> found;
    for (const Attachment& attachment : n1_attachments) {
        for (const Shape& shape : n1_shapes) {
            if (attachment.model == model && attachment.count == count &&
                shape.cpus <= attachment.most_cpus && shape.memory_gib <= attachment.most_memory_gib) {
                found.push_back({Platform::Gke, shape.name, shape.cpus, shape.memory_gib, attachment.model,
                                 attachment.count});
            }
        }
    }
    return found;
}

std::vector<int> device_counts(Platform platform, std::string_view model) {
    std::vector<int> counts;
    for (const Machine* machine : machines_with(platform, model)) {
        append_unique(counts, machine->count);
    }
    for (const Attachment& attachment : n1_attachments) {
        if (platform == Platform::Gke && attachment.model == model) {
            counts.push_back(attachment.count);
        }
    }
    return counts;
}

Allocatable allocatable_of(const Machine& machine) {
    const std::int64_t cpu_milli = machine.cpus * std::int64_t{1000};
    const std::int64_t nominal_mib = machine.memory_gib * gib;
    Allocatable node;
    node.reserved_cpu_milli =
        reserved(cpu_milli, machine.platform == Platform::Aks ? aks_cpu : gke_and_eks_cpu);
    // Karpenter's estimate of what the hypervisor and the kernel keep: 7.5%.
    node.kernel_mib = (nominal_mib * 75 + 999) / 1000;
    node.reserved_mib = reserved_memory_mib(machine, nominal_mib);
    node.eviction_mib = 100;
    node.cpu_milli = cpu_milli - node.reserved_cpu_milli;
    node.memory_mib = nominal_mib - node.kernel_mib - node.reserved_mib - node.eviction_mib;
    return node;
}

}  // namespace gpuspec::catalog
