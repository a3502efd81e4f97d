// Containers that escape their allocation.
#include <fmt/core.h>

#include "context.hpp"

namespace gpuspec::check {
namespace {

const Rule privileged_gpu_container({
    .name = "privileged-gpu-container",
    .severity = Severity::Warning,
    .summary = "A privileged container sees every GPU of its node",
    .explanation =
        "It can use devices that belong to other pods. DaemonSets are left alone, since drivers and monitors "
        "are privileged on purpose.",
    .source = "NVIDIA's container toolkit",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    securityContext: {privileged: true}\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule visible_devices_override({
    .name = "visible-devices-override",
    .severity = Severity::Warning,
    .summary = "NVIDIA_VISIBLE_DEVICES bypasses the allocation",
    .explanation =
        "The container gets the GPUs that the variable names, whether or not they are its own. DaemonSets "
        "are left alone.",
    .source = "NVIDIA's container toolkit",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

void check_visible_devices(const Context& context, const Node& value, bool has_gpu) {
    const bool hides_all = value.text().empty() || value.text() == "none" || value.text() == "void";
    if (!value.is_set() || kube::is_placeholder(value.text()) || (hides_all && !has_gpu)) {
        return;
    }
    context.report(
        visible_devices_override, value.offset(),
        fmt::format("NVIDIA_VISIBLE_DEVICES={} {}", value.text(),
                    hides_all ? "hides the GPUs that the container was given"
                              : "bypasses allocation: the container sees GPUs that may belong to other pods"),
        has_gpu ? "remove the variable; the device plugin sets it"
                : "remove the variable, and ask for nvidia.com/gpu");
}

}  // namespace

void check_isolation(const Context& context, const GpuPod& pod) {
    if (pod.view.runs_on_every_node) {
        return;
    }
    for (const kube::Container& container : pod.view.containers) {
        const bool has_gpu = std::ranges::any_of(pod.asks, [&](const Ask& ask) {
            return ask.container == &container && describe(ask.key.vendor).privileged_sees_all;
        });
        if (has_gpu && privileged_flag(container).is_true() &&
            (bypasses_hami(pod.view) || !takes_cards(context, pod))) {
            context.report(
                privileged_gpu_container, privileged_flag(container).offset(),
                fmt::format("the privileged container {} sees every GPU of its node, not only its own",
                            container.name),
                "remove privileged: true, and add only the capabilities that it needs");
        }
        for (const Node& variable : (*container.node)["env"].items()) {
            if (variable["name"].text() == "NVIDIA_VISIBLE_DEVICES") {
                check_visible_devices(context, variable["value"], has_gpu);
            }
        }
    }
}

}  // namespace gpuspec::check
