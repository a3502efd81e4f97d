#include "parts.hpp"

namespace gpuspec::platform {
namespace {

constexpr std::string_view accelerator_label = "kubernetes.azure.com/accelerator";

bool offers(const catalog::Model& model) {
    return !catalog::machines_with(Platform::Aks, model.name).empty();
}

Strings gpu_names(const catalog::Model& model) {
    return offers(model) ? Strings{model.name.substr(0, model.name.find('-'))} : Strings();
}

constexpr NodeLabel node_labels[] = {
    {"karpenter.azure.com/sku-gpu-name", LabelRole::Model, gpu_names, cure_model},
    {accelerator_label, LabelRole::Marker},
};
constexpr std::string_view label_domains[] = {"kubernetes.azure.com/", "karpenter.azure.com/"};
constexpr std::string_view hardware_prefixes[] = {"karpenter.azure.com/sku-gpu-", accelerator_label};

kube::Terms select_models(const catalog::Models& models) {
    return select_machines(Platform::Aks, models);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    labels["kubernetes.azure.com/agentpool"] = pool.name;
    if (!pool.custom && pool.hardware.is_nvidia()) {
        labels[std::string(accelerator_label)] = "nvidia";
    }
}

}  // namespace

extern const Description aks{.summary = "Azure Kubernetes Service",
                             .plugin = nvidia_plugin,
                             .is_shown_by_machine = true,
                             .tolerates_requested_resources = true,
                             .taint_value = "present",
                             .extra_taint = {"sku", "gpu"},
                             .model_label = kube::instance_type_label,
                             .labels = node_labels,
                             .label_domains = label_domains,
                             .hardware_prefixes = hardware_prefixes,
                             .offers = offers,
                             .select_models = select_models,
                             .names_model = names_known_machine,
                             .label_node = label_node};

}  // namespace gpuspec::platform
