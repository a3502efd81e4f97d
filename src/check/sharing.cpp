// Shared GPUs under a device plugin.
#include <fmt/core.h>

#include "context.hpp"

namespace gpuspec::check {
namespace {

const Rule several_gpu_kinds({
    .name = "several-gpu-kinds",
    .severity = Severity::Warning,
    .summary = "One container asks for several kinds of NVIDIA device",
    .explanation =
        "All are reserved, but each key sets the same variable, so the container sees only one kind.",
    .source = "NVIDIA's device plugin and GPU Feature Discovery",
    .failing = "resources: {limits: {nvidia.com/mig-1g.10gb: 1, nvidia.com/mig-2g.20gb: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/mig-3g.40gb: 1}}\n",
});

const Rule mps_without_host_ipc({
    .name = "mps-without-host-ipc",
    .severity = Severity::Warning,
    .summary = "A pod on a GKE MPS node lacks hostIPC",
    .explanation = "It is scheduled, but cannot reach the MPS daemon.",
    .source = "GKE's documentation of MPS",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: mps}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  hostIPC: true\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: mps}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

using platform::SelectedHardware;
using spec::Sharing;

bool has_several_devices(const SelectedHardware& hardware) {
    const auto cuts_in_several = [](const std::string& partition) {
        return !partition.starts_with("7g") && !partition.starts_with("4g");
    };
    const auto is_large = [](const catalog::Machine* machine) { return machine->count > 1; };
    return (!hardware.partitions.empty() && std::ranges::all_of(hardware.partitions, cuts_in_several)) ||
           (!hardware.machines.empty() && std::ranges::all_of(hardware.machines, is_large));
}

void check_replicas(const Context& context, const GpuPod& pod, const Ask& ask) {
    const Offset offset = ask.entry->value.offset();
    const auto refuses = [](Sharing sharing) {
        return [=](const SelectedHardware& h) {
            const auto devices =
                has_several_devices(h) ? platform::DeviceCount::Several : platform::DeviceCount::MaybeOne;
            return h.sharing == sharing &&
                   platform::describe(h.platform).plugin.refuses_several(sharing, devices);
        };
    };
    const char* cure = "ask for 1; for different GPUs, use whole ones, DRA with distinctAttribute, or HAMi";
    const std::string doubt = fmt::format("these {} shared replicas may all be one GPU", ask.count);
    if (pod.always(refuses(Sharing::TimeSlicing))) {
        const platform::DevicePlugin& plugin = platform::describe(pod.alternatives.front().platform).plugin;
        context.report(
            platform::refused_device_count, offset,
            fmt::format("{}'s {} gives a container exactly one {}, and the node refuses {}", plugin.maker,
                        plugin.sharings[Sharing::TimeSlicing], ask.entry->key, ask.count),
            cure);
    } else if (pod.always(refuses(Sharing::Mps))) {
        std::string refusal =
            fmt::format("under MPS sharing, the node refuses a container that asks for {} of {}", ask.count,
                        ask.entry->key);
        if (pod.always([](const SelectedHardware& h) {
                return !platform::describe(h.platform).plugin.is_operators;
            })) {
            context.report(platform::refused_device_count, offset, std::move(refusal), cure);
        } else {
            context.links.mps_asks.push_back(
                {context.finding(platform::refused_device_count, offset, std::move(refusal), cure),
                 context.finding(platform::shared_replicas_as_gpus, offset, doubt, cure)});
        }
    } else if (ask.key.is_shared || pod.always([](const SelectedHardware& h) { return h.is_shared; })) {
        context.report(platform::shared_replicas_as_gpus, offset, doubt, cure);
    }
}

}  // namespace

void check_sharing(const Context& context, const GpuPod& pod) {
    for (auto ask = pod.asks.begin(); ask != pod.asks.end(); ++ask) {
        if (!ask->is_nvidia_device()) {
            continue;
        }
        if (ask->count > 1 && !takes_cards(context, pod)) {
            check_replicas(context, pod, *ask);
        }
        const auto first_own = std::ranges::lower_bound(pod.asks, ask->container, {}, &Ask::container);
        if (const auto other = std::ranges::find_if(first_own, ask, &Ask::is_nvidia_device); other != ask) {
            context.report(several_gpu_kinds, ask->entry->offset,
                           fmt::format("the container asks for both {} and {}, and will see only one of them",
                                       other->entry->key, ask->entry->key),
                           "ask for one larger device, or use a container for each");
        }
    }
    const bool needs_host_ipc = pod.always([](const SelectedHardware& h) {
        return platform::describe(h.platform).plugin.mps_needs_host_ipc && h.sharing == Sharing::Mps;
    });
    if (needs_host_ipc && !pod.asks.empty() && !pod.view.field("hostIPC").is_true() && !pod.view.is_partial) {
        const platform::DevicePlugin& plugin = platform::describe(pod.alternatives.front().platform).plugin;
        const Node& selector = pod.view.field("nodeSelector")[plugin.sharing_label];
        context.report(mps_without_host_ipc,
                       selector.is_set() ? selector.offset() : pod.asks.front().entry->offset,
                       fmt::format("MPS on {} needs hostIPC, or the container cannot reach the MPS daemon",
                                   plugin.maker),
                       "add hostIPC: true to the pod spec");
    }
}

}  // namespace gpuspec::check
