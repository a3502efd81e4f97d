// Which provisioner a NodePool or a label belongs to.
#include <fmt/core.h>

#include "gpuspec/platform/karpenter.hpp"

namespace gpuspec::platform {
namespace {

using catalog::Platform;

// `pods` is from v1beta1, and `hyperv-generation` from Azure's first releases.
// clang-format off
constexpr std::string_view ec2_labels[] = {
    "accelerator-count", "accelerator-manufacturer", "accelerator-name", "capability-flex", "category", "cpu",
    "cpu-manufacturer", "cpu-sustained-clock-speed-mhz", "ebs-bandwidth", "encryption-in-transit-supported",
    "family", "generation", "gpu-count", "gpu-manufacturer", "gpu-memory", "gpu-name", "hypervisor",
    "local-nvme", "memory", "network-bandwidth", "pods", "size", "tenancy"};
constexpr std::string_view azure_labels[] = {
    "cpu", "family", "gpu-count", "gpu-manufacturer", "gpu-name", "hyperv-generation", "memory", "name",
    "networking-accelerated", "series", "storage-ephemeralos-maxsize", "storage-premium-capable",
    "storage-ultra-ssd", "version"};
// clang-format on

constexpr ProvisionerRow provisioner_rows[] = {
    {Provisioner::Karpenter, Platform::Eks, "Karpenter on AWS", "EC2NodeClass", ec2_labels},
    {Provisioner::AutoMode, Platform::Eks, "EKS Auto Mode", "NodeClass", ec2_labels},
    {Provisioner::Azure, Platform::Aks, "Karpenter on Azure", "AKSNodeClass", azure_labels},
};

}  // namespace

std::string ProvisionerRow::cure_for(std::string_view foreign_key) const {
    const ProvisionerRow* owner = owner_of_label(foreign_key);
    const std::string_view name = foreign_key.substr(owner->stem().size());
    return owner->platform == platform || name.starts_with("gpu-")
               ? "write " + key(name)
               : fmt::format("its labels begin with {}", stem());
}

std::span<const ProvisionerRow> provisioners() {
    return provisioner_rows;
}

bool is_in_karpenter_domain(std::string_view key) {
    return key.starts_with("karpenter.sh/") || key.starts_with("karpenter.k8s.aws/") ||
           key.starts_with("karpenter.azure.com/");
}

const ProvisionerRow* owner_of_label(std::string_view key) {
    const auto* row = std::ranges::find_if(
        provisioner_rows, [&](const ProvisionerRow& each) { return key.starts_with(each.stem()); });
    return row != std::end(provisioner_rows) ? row : nullptr;
}

const ProvisionerRow* provisioner_of_class(const kube::NodePool& pool) {
    const auto* row = std::ranges::find_if(provisioner_rows, [&](const ProvisionerRow& each) {
        return pool.class_group.empty() ? pool.class_kind == each.class_kind
                                        : pool.class_group == each.domain();
    });
    return row != std::end(provisioner_rows) ? row : nullptr;
}

const ProvisionerRow* provisioner_of(const kube::NodePool& pool) {
    if (pool.states_class()) {
        return provisioner_of_class(pool);
    }
    for (const kube::PoolRequirement& requirement : pool.requirements) {
        if (const ProvisionerRow* owner = owner_of_label(requirement.key)) {
            return owner;
        }
    }
    return nullptr;
}

}  // namespace gpuspec::platform
