#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// Karpenter has one family of labels for GPUs, and another for AWS's own chips.
bool is_own_chip(const catalog::Model& model) {
    return describe(model.vendor).cloud == Platform::Eks;
}

Strings one_or_none(const std::string& value) {
    return value.empty() ? Strings() : Strings{value};
}

Strings gpu_names(const catalog::Model& model) {
    return one_or_none(is_own_chip(model) ? "" : model.karpenter);
}

Strings chip_names(const catalog::Model& model) {
    return one_or_none(is_own_chip(model) ? model.karpenter : "");
}

Strings flyte_names(const catalog::Model& model) {
    return one_or_none(model.flyte);
}

constexpr NodeLabel node_labels[] = {
    {"karpenter.k8s.aws/instance-gpu-name", LabelRole::Model, gpu_names, cure_lower_case_model},
    {"eks.amazonaws.com/instance-gpu-name", LabelRole::Model, gpu_names, cure_lower_case_model},
    {"karpenter.k8s.aws/instance-accelerator-name", LabelRole::Model, chip_names, cure_lower_case_model},
    {"k8s.amazonaws.com/accelerator", LabelRole::Model, flyte_names},
};
constexpr std::string_view label_domains[] = {"eks.amazonaws.com/", "karpenter.k8s.aws/", "alpha.eksctl.io/"};
constexpr std::string_view hardware_prefixes[] = {
    "karpenter.k8s.aws/instance-gpu-", "eks.amazonaws.com/instance-gpu-", "k8s.amazonaws.com/gpu-"};
constexpr std::string_view autoscaler_labels[] = {"eks.amazonaws.com/compute-type"};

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

    const std::string stem = is_own_chip(pool.model()) ? "karpenter.k8s.aws/instance-accelerator-"
                                                       : "karpenter.k8s.aws/instance-gpu-";
    labels[stem + "name"] = pool.model().karpenter;
    labels[stem + "count"] = std::to_string(pool.hardware.quantity);
    if (pool.model().karpenter == "a100") {
        labels[stem + "memory"] = std::to_string(pool.model().largest_memory_mib());
    }
}

}  // namespace

extern const Description eks{.summary = "Amazon EKS, under any node provisioner",
                             .plugin = nvidia_plugin,
                             .is_shown_by_machine = true,
                             .tolerates_requested_resources = true,
                             .fabric_key = catalog::efa_key,
                             .version_mark = "-eks-",
                             .taint_value = "true",
                             .model_label = kube::instance_type_label,
                             .labels = node_labels,
                             .label_domains = label_domains,
                             .hardware_prefixes = hardware_prefixes,
                             .autoscaler_labels = autoscaler_labels,
                             .offers = offers,
                             .select_models = select_models,
                             .names_model = names_known_machine,
                             .label_node = label_node};

}  // namespace gpuspec::platform
