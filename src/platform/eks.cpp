#include "parts.hpp"

namespace gpuspec::platform {
namespace {

bool offers(const catalog::Model& model) {
    return !catalog::machines_with(Platform::Eks, model.name).empty();
}

kube::Terms select_models(const catalog::Models& models) {
    return select_machines(Platform::Eks, models);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    labels["karpenter.sh/nodepool"] = pool.name;
    labels["karpenter.sh/capacity-type"] = pool.spot ? "spot" : "on-demand";
    if (pool.custom || pool.model().karpenter.empty()) {
        return;
    }
    const bool is_neuron = pool.model().vendor == Vendor::Neuron;
    const std::string stem =
        is_neuron ? "karpenter.k8s.aws/instance-accelerator-" : "karpenter.k8s.aws/instance-gpu-";
    labels[stem + "name"] = pool.model().karpenter;
    labels[stem + "count"] = std::to_string(pool.hardware.quantity);
    if (pool.model().karpenter == "a100") {
        labels[stem + "memory"] = std::to_string(pool.model().largest_memory_mib());
    }
}

}  // namespace

const Description eks{.summary = "Amazon EKS, under any node provisioner",
                      .model_label = kube::instance_type_label,
                      .taint_value = "true",
                      .offers = offers,
                      .select_models = select_models,
                      .label_node = label_node};

}  // namespace gpuspec::platform
