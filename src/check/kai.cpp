// The KAI scheduler's annotations for a share of a GPU.
#include "gpuspec/platform/kai.hpp"

#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/kube/queues.hpp"

namespace gpuspec::check {

const Rule invalid_gpu_fraction({
    .name = "invalid-gpu-fraction",
    .summary = "The KAI scheduler's or Volcano's share of a GPU is malformed",
    .explanation = "A KAI pod has `gpu-fraction` strictly between 0 and 1 or `gpu-memory` in MiB, and no "
                   "`nvidia.com/gpu` beside it. A Volcano share needs `volcano.sh/vgpu-number`.",
    .source = "The KAI scheduler, and Volcano's vGPU plugin",
    .failing = "  annotations: {gpu-fraction: '1.5'}\n"
               "spec:\n"
               "  schedulerName: kai-scheduler\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
    .passing = "  annotations: {gpu-fraction: '0.5'}\n"
               "spec:\n"
               "  schedulerName: kai-scheduler\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
});

const Rule share_without_scheduler({
    .name = "share-without-scheduler",
    .severity = Severity::Warning,
    .summary = "A share of a GPU lacks the scheduler that understands it",
    .explanation = "Under the default scheduler the pod gets no GPU, or one without a limit.",
    .source = "The KAI scheduler, and Volcano's vGPU plugin",
    .failing = "  annotations: {gpu-fraction: '0.5'}\n"
               "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
    .passing = "  annotations: {gpu-fraction: '0.5'}\n"
               "spec:\n"
               "  schedulerName: kai-scheduler\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
});

namespace {

using kube::kai_queue_label;
using kube::kai_scheduler;
using platform::kai_container;
using platform::kai_devices;
using platform::kai_fraction;
using platform::kai_memory;

struct Fault {
    const Entry* at;
    std::string message;
    std::string help;
};

std::optional<Fault> find_amount_fault(const Entry& share, const std::string& scheduler) {
    const std::string& text = share.value.text();
    if (share.key == kai_fraction && !platform::parse_kai_fraction(text)) {
        return Fault{&share, fmt::format("{} {} is not strictly between 0 and 1", share.key, quote(text)),
                     "write a decimal such as \"0.5\"; whole GPUs take nvidia.com/gpu"};
    }
    if (share.key == kai_memory && parse_integer(text).value_or(0) < 1 && !contains(scheduler, "runai")) {
        const std::int64_t mib = Quantity::parse(text).value_or(Quantity::of_mib(8192)).mib();
        return Fault{&share, fmt::format("{} {} is no positive whole number of MiB", share.key, quote(text)),
                     fmt::format("write \"{}\"", std::max<std::int64_t>(mib, 1))};
    }
    return std::nullopt;
}

std::optional<Fault> find_fault(const Context& context, const GpuPod& pod, const Entry& share) {
    const Node& annotations = pod.view.annotations();
    if (const Entry* memory = annotations.find(kai_memory); memory != nullptr && memory != &share) {
        return Fault{memory, fmt::format("the pod has both {} and {}", kai_fraction, kai_memory),
                     "keep one of them"};
    }
    if (auto fault = find_amount_fault(share, pod.view.scheduler())) {
        return fault;
    }
    if (const Entry* devices = annotations.find(kai_devices);
        devices != nullptr && parse_integer(devices->value.text()).value_or(0) < 1 &&
        !context.is_opaque_name(devices->value)) {
        return Fault{devices, devices->key + " is no positive whole number", "write one, in quotes"};
    }
    if (const auto whole = std::ranges::find_if(pod.asks, &Ask::is_nvidia_device); whole != pod.asks.end()) {
        return Fault{whole->entry,
                     fmt::format("a pod with {} must not ask for {} too", share.key, whole->entry->key),
                     "remove one of them"};
    }
    if (const Node& container = annotations[kai_container];
        container.is_set() && !pod.view.is_partial &&
        std::ranges::count(pod.view.containers, container.text(), &kube::Container::name) == 0) {
        return Fault{annotations.find(kai_container), "the pod has no container " + quote(container.text()),
                     "name one of its containers"};
    }
    return std::nullopt;
}

}  // namespace

void check_kai(const Context& context, const GpuPod& pod) {
    const Node& annotations = pod.view.annotations();
    const Entry* share =
        annotations.find(annotations.find(kai_fraction) != nullptr ? kai_fraction : kai_memory);
    if (share == nullptr) {
        if (const Entry* devices = annotations.find(kai_devices);
            devices != nullptr && !pod.view.is_partial) {
            context.report(invalid_gpu_fraction, devices->value.offset(),
                           fmt::format("{} needs {} or {}", kai_devices, kai_fraction, kai_memory),
                           "add one of them");
        }
        return;
    }
    // Without KAI or Run:ai, the annotation for memory may be anyone's.
    const std::string scheduler = pod.view.scheduler();
    const bool is_kai = contains(scheduler, "kai") || contains(scheduler, "runai") ||
                        (*pod.view.metadata)["labels"].has(kai_queue_label);
    if ((share->key == kai_memory && !is_kai) || context.is_opaque_name(share->value)) {
        return;
    }
    Rules causes;
    if (std::optional<Fault> fault = find_fault(context, pod, *share)) {
        context.report(invalid_gpu_fraction, fault->at->value.offset(), std::move(fault->message),
                       std::move(fault->help));
        causes = {&invalid_gpu_fraction};
    }
    if ((scheduler.empty() || scheduler == "default-scheduler") && !pod.view.is_partial) {
        context.behind(causes, [&] {
            context.report(
                share_without_scheduler, share->offset,
                fmt::format("the default scheduler ignores {}, so the pod gets no GPU", share->key),
                fmt::format("add schedulerName: {}", kai_scheduler));
        });
    }
}

}  // namespace gpuspec::check
