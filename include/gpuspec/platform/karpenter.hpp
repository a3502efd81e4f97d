#pragma once

#include <string_view>

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/machines.hpp"
#include "gpuspec/kube/node_pool.hpp"

// The well-known labels that Karpenter derives from a machine type.
namespace gpuspec::platform {

constexpr std::string_view karpenter_pool_label = "karpenter.sh/nodepool";
constexpr std::string_view capacity_type_label = "karpenter.sh/capacity-type";
/// What a managed node group of EKS has in its place.
constexpr std::string_view node_group_capacity_label = "eks.amazonaws.com/capacityType";
constexpr std::string_view compute_type_label = "eks.amazonaws.com/compute-type";

/// Karpenter on AWS, EKS Auto Mode, and Karpenter on Azure. Each has its own family of labels.
enum class Provisioner { Karpenter, AutoMode, Azure };

/// "karpenter.k8s.aws/instance-", with which the provisioner's labels of a machine begin.
std::string_view label_stem(Provisioner provisioner);

struct ProvisionerRow {
    Provisioner provisioner;
    catalog::Platform platform;
    std::string_view title;
    std::string_view class_kind;
    std::span<const std::string_view> labels;  ///< Each follows its stem.

    [[nodiscard]] std::string_view stem() const { return label_stem(provisioner); }
    [[nodiscard]] std::string_view domain() const { return stem().substr(0, stem().find('/')); }
    [[nodiscard]] std::string key(std::string_view name) const { return std::string(stem()).append(name); }
    /// What to write in place of another provisioner's label.
    [[nodiscard]] std::string cure_for(std::string_view foreign_key) const;
};

std::span<const ProvisionerRow> provisioners();
/// These three give null for another provider, such as HyperPod.
const ProvisionerRow* owner_of_label(std::string_view key);
const ProvisionerRow* provisioner_of_class(const kube::NodePool& pool);
/// Where a pool does not state the kind of its class, its labels tell.
const ProvisionerRow* provisioner_of(const kube::NodePool& pool);

/// In these domains Karpenter refuses every label that it does not know.
bool is_in_karpenter_domain(std::string_view key);

/// Those whose devices Karpenter counts.
inline constexpr std::array known_vendors{catalog::Vendor::Nvidia, catalog::Vendor::Amd,
                                          catalog::Vendor::Neuron, catalog::Vendor::Gaudi};

/// What Karpenter expects a machine to advertise beyond CPU, memory and disk.
std::map<std::string, std::int64_t, std::less<>> expected_devices(const catalog::Machine& machine,
                                                                  const catalog::Model& model);

/// EC2 has one family of labels for GPUs, and one for other chips, which it calls accelerators.
bool is_ec2_accelerator(const catalog::Model& model);

/// The instance type, the architecture, Linux, and the provisioner's family. A label whose value no source
/// gives is absent. A machine of another cloud, or of HyperPod, gets none of the family.
kube::Labels machine_labels(const catalog::Machine& machine, const catalog::Model& model,
                            Provisioner provisioner);
kube::Labels machine_labels(const catalog::Machine& machine, const catalog::Catalog& catalog,
                            Provisioner provisioner);

/// The labels of the family that `machine_labels` leaves out although the machine may have them.
Strings unknown_labels(const catalog::Machine& machine, const catalog::Catalog& catalog,
                       Provisioner provisioner);

/// For a type outside the catalog: the instance type, and what the parts of a well-formed name tell.
kube::Labels labels_of_name(std::string_view machine_type, Provisioner provisioner);

}  // namespace gpuspec::platform
