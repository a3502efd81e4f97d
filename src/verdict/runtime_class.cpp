// A pod that is scheduled, and then starts without its GPU.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {
namespace {

const Rule missing_runtime_class({
    .name = "missing-runtime-class",
    .severity = Severity::Warning,
    .summary = "The pod names no RuntimeClass, on nodes where NVIDIA's runtime is not the default",
    .explanation =
        "The pod is scheduled, and then finds no GPU. The signs are a node of k3s, k0s, RKE2 or Talos, and a "
        "device plugin that names the class itself and uses no CDI. The GPU Operator's pods name it anyway, "
        "so "
        "they do not count. One GPU pod that runs without a class disproves it.",
    .source = "The documentation of k3s, k0s and NVIDIA's device plugin",
    .snapshot =
        "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
        "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}, nodeInfo: {kubeletVersion: v1.34.1+k3s1}}\n"
        "---\napiVersion: v1\nkind: Pod\nmetadata: {name: nvidia-device-plugin, namespace: kube-system}\n"
        "spec: {nodeName: gpu-a, runtimeClassName: nvidia, containers: [{name: main}]}\n",
    .failing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  runtimeClassName: nvidia\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

bool asks_nvidias_plugin(const Pod& pod) {
    return std::ranges::any_of(pod.requests, [](const auto& request) {
        const auto key = catalog::describe_key(request.first);
        return key && key->is_nvidia() && key->counts_devices();
    });
}

}  // namespace

Diagnostics check_runtime(const Setting& setting, const Pod& pod, const Hosts& open, const Usage& now) {
    const Cluster& cluster = setting.cluster;
    if (!pod.runtime_class.empty() || setting.pod_set.is_partial ||
        cluster.has_gpu_pod_on_default_runtime()) {
        return {};
    }
    for (const std::size_t host : open) {
        const cluster::ClusterNode& node = cluster.node(now[host].node);
        // HAMi's webhook adds the class.
        if (node.plain_runtime_of.empty() || !node.cards.empty()) {
            continue;
        }
        const cluster::Plugin* plugin = cluster.plugins().plugin_on(node, catalog::Vendor::Nvidia);
        if (plugin != nullptr && !plugin->runtime_class.empty() && !plugin->traits.is_of_operator &&
            !plugin->traits.uses_cdi && asks_nvidias_plugin(pod)) {
            return {diagnose(
                missing_runtime_class, {},
                fmt::format("without runtimeClassName it would start without its GPU: {} runs {}, where the "
                            "device plugin {} needs the runtime class {} itself",
                            node.name, node.plain_runtime_of, plugin->title(), plugin->runtime_class),
                fmt::format("set runtimeClassName: {}, or make that runtime the nodes' default",
                            plugin->runtime_class))};
        }
    }
    return {};
}

}  // namespace gpuspec::verdict
