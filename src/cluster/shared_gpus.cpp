// Source: pkg/scheduler/api/node_info of kai-scheduler/KAI-Scheduler.
#include "gpuspec/cluster/shared_gpus.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::cluster {
namespace {

constexpr std::string_view group_label = "runai-gpu-group";
/// Without the label, KAI counts in hundredths.
constexpr std::int64_t unlabelled_memory = 100;
constexpr std::int64_t most_devices = 1024;

std::int64_t memory_of(const ClusterNode& node) {
    return kai_memory_mib(node).value_or(unlabelled_memory);
}

std::int64_t memory_of(const platform::KaiShare& share, const ClusterNode& node) {
    return share.memory_mib > 0
               ? share.memory_mib
               : static_cast<std::int64_t>(share.fraction * static_cast<double>(memory_of(node)));
}

Strings groups_of(const RunningPod& pod) {
    Strings groups;
    for (const auto& [key, value] : pod.labels) {
        if (key.substr(0, key.find('/')) == group_label) {
            append_unique(groups, value);
        }
    }
    return groups;
}

bool uses_mig(const ClusterNode& node) {
    const std::string_view strategy = kube::value_of(node.labels, "nvidia.com/mig.strategy");
    const std::string* stated = node.label("node-role.kubernetes.io/mig-enabled");
    const auto is_profile = [](const auto& amount) {
        return amount.second > 0 && amount.first.starts_with("nvidia.com/mig-");
    };
    return (strategy == "single" || strategy == "mixed") &&
           (stated != nullptr ? *stated == "true" : std::ranges::any_of(node.allocatable, is_profile));
}

}  // namespace

std::optional<std::int64_t> kai_memory_mib(const ClusterNode& node) {
    constexpr std::int64_t mebi = 1 << 20;
    const auto stated = parse_integer(kube::value_of(node.labels, platform::kai_memory_label));
    if (!stated) {
        return std::nullopt;
    }
    // Some releases of GPU Feature Discovery give bytes.
    const std::int64_t mib = std::max<std::int64_t>(*stated >= mebi ? *stated / mebi : *stated, 0);
    return mib - mib % 100;
}

bool reserves_shared_gpu(const RunningPod& pod) {
    return !pod.share && pod.labels.contains(group_label);
}

std::int64_t book_share(const RunningPod& pod, int sign, const ClusterNode& node, SharedGpus& gpus) {
    const platform::KaiShare share = pod.share.value_or(platform::KaiShare());
    const std::int64_t before = std::ssize(gpus);
    if (sign < 0) {
        for (SharedGpu& gpu : gpus) {
            gpu.used_mib -= std::erase(gpu.holders, &pod) > 0 ? memory_of(share, node) : 0;
        }
        std::erase_if(gpus, [](const SharedGpu& gpu) { return gpu.holders.empty(); });
        return before - std::ssize(gpus);
    }
    const Strings groups = groups_of(pod);
    for (const std::string& group : groups) {
        const auto found = std::ranges::find(gpus, group, &SharedGpu::group);
        SharedGpu& gpu = found != gpus.end() ? *found : gpus.emplace_back(SharedGpu{group});
        gpu.used_mib += memory_of(share, node);
        gpu.holders.push_back(&pod);
    }
    return groups.empty() ? take_share(share, node, gpus, &pod) : std::ssize(gpus) - before;
}

std::optional<Explanation> object_to_share(const platform::KaiShare& share, const ClusterNode& node) {
    const std::int64_t gpus = node.amount_of(catalog::nvidia_key);
    const std::optional<std::int64_t> memory = kai_memory_mib(node);
    if (uses_mig(node)) {
        return {{"GPUs cut by MIG, which KAI does not share",
                 "ask for a MIG profile, or add nodes with whole GPUs"}};
    }
    if (gpus == 0) {
        return {{fmt::format("no {} for KAI to share", catalog::nvidia_key),
                 "add nodes whose GPUs the device plugin advertises"}};
    }
    if (gpus < share.devices) {
        return {{fmt::format("{}, and the pod needs a share of {}", count_of(gpus, "GPU"), share.devices),
                 fmt::format("lower {} to {}", platform::kai_devices, gpus)}};
    }
    if (share.memory_mib > 0 && !memory) {
        return {{fmt::format("no label {}, by which KAI sizes a share of memory", platform::kai_memory_label),
                 fmt::format("ask for {}, or have GPU Feature Discovery set that label",
                             platform::kai_fraction)}};
    }
    if (memory && share.memory_mib > *memory) {
        return {{fmt::format("GPUs of {} MiB as KAI counts them, and the pod needs {}", *memory,
                             share.memory_mib),
                 fmt::format("lower {} to {} or less", platform::kai_memory, *memory)}};
    }
    return std::nullopt;
}

std::int64_t take_share(const platform::KaiShare& share, const ClusterNode& node, SharedGpus& gpus,
                        const RunningPod* holder) {
    const std::int64_t needed = memory_of(share, node);
    std::int64_t lacking = std::min(share.devices, most_devices);
    std::ranges::stable_sort(gpus, std::greater(), &SharedGpu::used_mib);
    for (SharedGpu& gpu : gpus) {
        if (lacking > 0 && gpu.used_mib + needed <= memory_of(node)) {
            gpu.used_mib += needed;
            gpu.holders.push_back(holder);
            --lacking;
        }
    }
    gpus.insert(gpus.end(), static_cast<std::size_t>(lacking), {"", needed, {holder}});
    return lacking;
}

}  // namespace gpuspec::cluster
