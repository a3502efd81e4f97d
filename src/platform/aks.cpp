#include "parts.hpp"

namespace gpuspec::platform {
namespace {

bool offers(const catalog::Model& model) {
    return !catalog::machines_with(Platform::Aks, model.name).empty();
}

kube::Terms select_models(const catalog::Models& models) {
    return select_machines(Platform::Aks, models);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    labels["kubernetes.azure.com/agentpool"] = pool.name;
    if (!pool.custom && pool.hardware.is_nvidia()) {
        labels["kubernetes.azure.com/accelerator"] = "nvidia";
    }
}

}  // namespace

const Description aks{.summary = "Azure Kubernetes Service",
                      .model_label = kube::instance_type_label,
                      .taint_value = "present",
                      .extra_taint = {"sku", "gpu"},
                      .offers = offers,
                      .select_models = select_models,
                      .label_node = label_node};

}  // namespace gpuspec::platform
