#include <fmt/core.h>

#include "gpuspec/platform/karpenter.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

Strings one_or_none(const std::string& value) {
    return value.empty() ? Strings() : Strings{value};
}

Strings gpu_names(const catalog::Model& model) {
    return one_or_none(is_ec2_accelerator(model) ? "" : model.karpenter);
}

Strings chip_names(const catalog::Model& model) {
    return one_or_none(is_ec2_accelerator(model) ? model.karpenter : "");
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
constexpr std::string_view autoscaler_labels[] = {compute_type_label};

constexpr std::string_view untold_labels[] = {"topology.k8s.aws/zone-id", "k8s.io/cloud-provider-aws"};

constexpr SpotLabel spot_labels[] = {{capacity_type_label, "spot"}, {node_group_capacity_label, "SPOT"}};

bool offers(const catalog::Model& model) {
    return !catalog::machines_with(Platform::Eks, model.name).empty();
}

kube::Terms select_models(const spec::Request& request) {
    return select_machines(Platform::Eks, request);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    labels[std::string(karpenter_pool_label)] = pool.name;
    labels[std::string(capacity_type_label)] = pool.spot ? "spot" : "on-demand";
    if (pool.auto_mode) {
        labels[std::string(compute_type_label)] = "auto";
    }
    if (pool.custom) {
        return;
    }
    const Provisioner provisioner = pool.auto_mode ? Provisioner::AutoMode : Provisioner::Karpenter;
    if (pool.hardware.machine) {
        labels.merge(machine_labels(*pool.hardware.machine, pool.model(), provisioner));
        return;
    }
    if (!pool.hardware.machine_type.empty()) {
        labels.merge(labels_of_name(pool.hardware.machine_type, provisioner));
    }
    if (!pool.model().karpenter.empty()) {
        const std::string stem = fmt::format("{}{}-", label_stem(provisioner),
                                             is_ec2_accelerator(pool.model()) ? "accelerator" : "gpu");
        labels[stem + "name"] = pool.model().karpenter;
        labels[stem + "count"] = std::to_string(pool.hardware.quantity);
        if (pool.model().karpenter == "a100") {
            labels[stem + "memory"] = std::to_string(pool.model().largest_memory_mib());
        }
    }
}

}  // namespace

extern const Description eks{
    .summary = "Amazon EKS, under any node provisioner",
    .plugin = nvidia_plugin,
    .is_shown_by_machine = true,
    .tolerates_requested_resources = true,
    .mixes_sizes = true,
    .fabric_key = catalog::efa_key,
    .version_mark = "-eks-",
    .taint_value = "true",
    .spot_labels = spot_labels,
    .pool_label = karpenter_pool_label,
    .model_label = kube::instance_type_label,
    .labels = node_labels,
    .label_domains = label_domains,
    .hardware_prefixes = hardware_prefixes,
    .autoscaler_labels = autoscaler_labels,
    .untold_labels = untold_labels,
    .pools_command = "aws eks describe-nodegroup --cluster-name CLUSTER --nodegroup-name GROUP --output json",
    .offers = offers,
    .select_models = select_models,
    .names_model = names_machine,
    .label_node = label_node};

}  // namespace gpuspec::platform
