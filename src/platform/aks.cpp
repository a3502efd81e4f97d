#include "gpuspec/platform/aks.hpp"

#include "gpuspec/platform/karpenter.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

constexpr std::string_view pool_label = "kubernetes.azure.com/agentpool";
constexpr std::string_view gpu_name_label = "karpenter.azure.com/sku-gpu-name";
constexpr std::string_view accelerator_label = "kubernetes.azure.com/accelerator";

bool offers(const catalog::Model& model) {
    return !catalog::machines_with(Platform::Aks, model.name).empty();
}

Strings gpu_names(const catalog::Model& model) {
    Strings names;
    for (const catalog::Machine* machine : catalog::machines_with(Platform::Aks, model.name)) {
        const kube::Labels labels = machine_labels(*machine, model, Provisioner::Azure);
        if (labels.contains(gpu_name_label)) {
            append_unique(names, kube::value_of(labels, gpu_name_label));
        }
    }
    return names;
}

constexpr NodeLabel node_labels[] = {
    {gpu_name_label, LabelRole::Model, gpu_names, cure_model},
    {accelerator_label, LabelRole::Marker},
};
constexpr std::string_view label_domains[] = {"kubernetes.azure.com/", "karpenter.azure.com/"};
constexpr std::string_view hardware_prefixes[] = {"karpenter.azure.com/sku-gpu-", accelerator_label};

constexpr std::string_view untold_labels[] = {
    "kubernetes.azure.com/cluster",        "kubernetes.azure.com/os-sku",
    "kubernetes.azure.com/role",           "kubernetes.azure.com/node-image-version",
    "kubernetes.azure.com/storageprofile", "kubernetes.azure.com/storagetier"};

constexpr SpotLabel spot_labels[] = {{"kubernetes.azure.com/scalesetpriority", "spot", true}};

/// Azure marks a size with InfiniBand by an `r` after its count of vCPUs, as in Standard_ND96isr_H100_v5.
std::optional<SiteFabric> site_fabric(const catalog::Machine& machine) {
    const std::string_view size = machine.name.substr(machine.name.find_first_of("0123456789"));
    if (!contains(size.substr(0, size.find('_')), "r")) {
        return std::nullopt;
    }
    return SiteFabric{
        "InfiniBand",
        "add your Network Operator's devices, as in --device rdma/ib=8, and the capability IPC_LOCK "
        "with --pod-spec"};
}

void add_standard_labels(kube::Labels& labels) {
    labels.emplace("agentpool", kube::value_of(labels, pool_label));
    labels.emplace(aks_mode_label, "user");
    const catalog::Machine* machine =
        catalog::find_machine(kube::value_of(labels, kube::instance_type_label));
    if (machine != nullptr && catalog::built_in().find(machine->model)->is_nvidia()) {
        labels.insert({{std::string(accelerator_label), "nvidia"}, {"accelerator", "nvidia"}});
    }
}

kube::Terms select_models(const spec::Request& request) {
    return select_machines(Platform::Aks, request);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    labels[std::string(pool_label)] = pool.name_is_stated ? pool.name : nearest_aks_pool_name(pool.name);
    if (!pool.custom && pool.hardware.is_nvidia()) {
        labels[std::string(accelerator_label)] = "nvidia";
    }
}

}  // namespace

std::string nearest_aks_pool_name(std::string_view name) {
    constexpr std::size_t longest = 12;
    std::string kept = to_lower(name);
    std::erase_if(kept, [](char c) { return !is_alnum(c); });
    return (kept.empty() || is_digit(kept[0]) ? "gpu" + kept : kept).substr(0, longest);
}

extern const Description aks{
    .summary = "Azure Kubernetes Service",
    .plugin = nvidia_plugin,
    .is_shown_by_machine = true,
    .tolerates_requested_resources = true,
    .taint_value = "present",
    .extra_taint = {"sku", "gpu"},
    .spot_taint = {spot_labels[0].key, spot_labels[0].value},
    .spot_labels = spot_labels,
    .pool_label = pool_label,
    .model_label = kube::instance_type_label,
    .labels = node_labels,
    .label_domains = label_domains,
    .hardware_prefixes = hardware_prefixes,
    .untold_labels = untold_labels,
    .pools_command = "az aks nodepool list --resource-group GROUP --cluster-name CLUSTER -o json",
    .offers = offers,
    .select_models = select_models,
    .names_model = names_machine,
    .label_node = label_node,
    .add_standard_labels = add_standard_labels,
    .site_fabric = site_fabric};

}  // namespace gpuspec::platform
