#pragma once

#include <string_view>

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/machines.hpp"
#include "gpuspec/kube/scheduling.hpp"

// The well-known labels that Karpenter derives from a machine type.
namespace gpuspec::platform {

/// Karpenter on AWS, EKS Auto Mode, and Karpenter on Azure. Each has its own family of labels.
enum class Provisioner { Karpenter, AutoMode, Azure };

/// "karpenter.k8s.aws/instance-", with which the provisioner's labels of a machine begin.
std::string_view label_stem(Provisioner provisioner);

/// EC2 has one family of labels for GPUs, and one for other chips, which it calls accelerators.
bool is_ec2_accelerator(const catalog::Model& model);

/// The instance type, the architecture, Linux, and the provisioner's family. A label whose value no source
/// gives is absent. A machine of another cloud, or of HyperPod, gets none of the family.
kube::Labels machine_labels(const catalog::Machine& machine, const catalog::Model& model,
                            Provisioner provisioner);
kube::Labels machine_labels(const catalog::Machine& machine, const catalog::Catalog& catalog,
                            Provisioner provisioner);

/// False for a label of the family that `machine_labels` leaves out although the machine may have it. True
/// for every other key, also for those that a pool or a zone decides.
bool is_label_known(const catalog::Machine& machine, std::string_view key, Provisioner provisioner);

/// For a type outside the catalog: the instance type, and what the parts of a well-formed name tell.
kube::Labels labels_of_name(std::string_view machine_type, Provisioner provisioner);

}  // namespace gpuspec::platform
