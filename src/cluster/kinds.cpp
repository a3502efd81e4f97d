// The table of the kinds that a snapshot holds.
#include "gpuspec/kube/queues.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

constexpr std::string_view cluster_queue_fields =
    "spec status{$CONDITIONS flavorsReservation flavorsUsage pendingWorkloads fairSharing}";

constexpr std::string_view training_runtime_fields =
    "spec{mlPolicy{numNodes mpi?} template{spec{replicatedJobs{name replicas dependsOn "
    "template{spec{parallelism completions template{$TEMPLATE}}}}}}}";

constexpr std::string_view node_class_fields =
    "spec{$KUBELET amiFamily amiSelectorTerms{alias} instanceStorePolicy ephemeralStorage{size} osDiskSizeGB "
    "blockDeviceMappings{rootVolume deviceName ebs{volumeSize}} maxPods capacityReservationSelectorTerms?} "
    "status{subnets{zone zoneID} $CONDITIONS}";

// In the order of ObjectKind.
// clang-format off
constexpr KindRow rows[] = {
    {"", "Node", Scope::Cluster,
     "metadata{labels annotations{$CARDS}} spec{taints unschedulable} "
     "status{capacity allocatable conditions[type=Ready]{type status} nodeInfo{kubeletVersion osImage}}"},
    {"", "Pod", Scope::Namespace,
     "metadata{$WORK} spec{$POD} status{$PROGRESS containerStatuses{$STATUS} initContainerStatuses{$STATUS}}"},
    {kube::dra_group, "ResourceSlice", Scope::Cluster, "spec"},
    {kube::dra_group, "DeviceClass", Scope::Cluster, "spec{selectors extendedResourceName}"},
    {kube::dra_group, "ResourceClaim", Scope::Namespace,
     "spec{devices{requests constraints}} status{allocation{nodeSelector devices{results}} reservedFor{name}}"},
    {kube::dra_group, "ResourceClaimTemplate", Scope::Namespace, "spec{spec{devices{requests constraints}}}"},
    {"batch", "Job", Scope::Namespace,
     "metadata{$WORK} spec{suspend parallelism completions template{$TEMPLATE}} status{active succeeded}"},
    {"apps", "Deployment", Scope::Namespace,
     "metadata{$WORK} spec{replicas template{$TEMPLATE}} "
     "status{updatedReplicas conditions[type=ReplicaFailure]{type status message}}"},
    {"apps", "StatefulSet", Scope::Namespace,
     "metadata{$WORK} spec{replicas ordinals template{$TEMPLATE} volumeClaimTemplates{metadata{name} spec{$CLAIM}}} "
     "status{replicas}"},
    {"batch.volcano.sh", "Job", Scope::Namespace,
     "metadata{$WORK} spec{queue minAvailable schedulerName tasks{name replicas minAvailable template{$TEMPLATE}}} "
     "status{state{phase}}"},
    {"", "Namespace", Scope::Cluster, "metadata{labels annotations{$QUEUES}}", check_data},
    {"", "LimitRange", Scope::Namespace, "spec{limits}", check_limit_range},
    {"", "ResourceQuota", Scope::Namespace, "spec{hard scopes scopeSelector} status{used}", check_quota},
    {"node.k8s.io", "RuntimeClass", Scope::Cluster, "overhead scheduling", check_runtime_class},
    {"scheduling.k8s.io", "PriorityClass", Scope::Cluster, "value globalDefault preemptionPolicy",
     check_priority_class},
    {"", "PersistentVolumeClaim", Scope::Namespace,
     "metadata{annotations{volume.kubernetes.io/selected-node}} spec{$CLAIM}", check_volume_claim},
    {"", "PersistentVolume", Scope::Cluster,
     "metadata{labels} status{phase} "
     "spec{capacity accessModes volumeMode storageClassName nodeAffinity claimRef{name namespace}}", check_volume},
    {"storage.k8s.io", "StorageClass", Scope::Cluster,
     "provisioner volumeBindingMode allowedTopologies metadata{creationTimestamp annotations{"
     "storageclass.kubernetes.io/is-default-class storageclass.beta.kubernetes.io/is-default-class}}",
     check_storage_class},
    {"", "ConfigMap", Scope::Singleton, "data{kubernetes.podspec-*}", check_data, "config-features",
     "knative-serving"},
    {"", "ConfigMap", Scope::Singleton, "data{deploy}", check_data, "inferenceservice-config"},
    {"apps", "DaemonSet", Scope::Namespace, "spec{template{spec{$PLACEMENT $POD}}}", check_daemon_set},
    {"trainer.kubeflow.org", "TrainingRuntime", Scope::Namespace, training_runtime_fields, check_data},
    {"trainer.kubeflow.org", "ClusterTrainingRuntime", Scope::Cluster, training_runtime_fields, check_data},
    {kube::kueue_group, "LocalQueue", Scope::Namespace, "spec{clusterQueue stopPolicy}", check_local_queue},
    {kube::kueue_group, "ClusterQueue", Scope::Cluster, cluster_queue_fields, check_cluster_queue},
    {kube::kueue_group, "Cohort", Scope::Cluster, cluster_queue_fields, check_cluster_queue},
    {kube::kueue_group, "ResourceFlavor", Scope::Cluster, "spec", check_flavor},
    {kube::kueue_group, "AdmissionCheck", Scope::Cluster, "spec{controllerName} status{$CONDITIONS}", check_data},
    {kube::kueue_group, "WorkloadPriorityClass", Scope::Cluster, "", check_data},
    {kube::kueue_group, "Workload", Scope::Namespace,
     "metadata{$WORK} spec{queueName active podSets{name count minCount template{$TEMPLATE}}} "
     "status{$CONDITIONS admissionChecks[state=Pending|state=Retry]{name state message} admission{clusterQueue podSetAssignments{name count flavors resourceUsage}}}",
     check_kueue_workload},
    {kube::volcano_group, "Queue", Scope::Cluster,
     "spec{parent capability guarantee} status{state pending inqueue allocated}", check_volcano_queue},
    {kube::volcano_group, "PodGroup", Scope::Namespace,
     "metadata{$WORK} spec{queue minMember minResources} "
     "status{phase conditions[type=Unschedulable]{type status message}}", check_pod_group},
    {"scheduling.run.ai", "Queue", Scope::Cluster,
     "spec{parentQueue resources} status{allocated allocatedNonPreemptible}", check_kai_queue},
    {"kai.scheduler", "Config", Scope::Cluster,
     "spec{admission{gpuPodRuntimeClassName gpuFractionRuntimeClassName}}", check_kai_config},
    {"karpenter.sh", "NodePool", Scope::Cluster,
     "spec{replicas weight limits template{metadata{labels} spec{requirements taints nodeClassRef $KUBELET}}} "
     "status{resources $CONDITIONS}", check_node_pool},
    {"karpenter.sh", "NodeClaim", Scope::Cluster,
     "metadata{labels} spec{taints startupTaints} status{nodeName capacity allocatable conditions{type status}}",
     check_node_claim},
    {"karpenter.sh", "NodeOverlay", Scope::Cluster, "spec{requirements capacity weight} status{$CONDITIONS}",
     check_node_overlay},
    {"karpenter.k8s.aws", "EC2NodeClass", Scope::Cluster, node_class_fields, check_node_class},
    {"eks.amazonaws.com", "NodeClass", Scope::Cluster, node_class_fields, check_node_class},
    {"karpenter.azure.com", "AKSNodeClass", Scope::Cluster, node_class_fields, check_node_class},
    {"cloud.google.com", "ComputeClass", Scope::Cluster,
     "spec{priorities{gpu tpu machineType machineFamily minCores minMemoryGb nodepools nodeLabels taints spot "
     "storage{localSSDCount bootDiskSize} maxPodsPerNode location priorityScore} priorityDefaults{location} "
     "nodePoolConfig{nodeLabels taints taintConfig} nodePoolAutoCreation autopilot whenUnsatisfiable}",
     check_compute_class},
    {"", "ConfigMap", Scope::Singleton, "data{status}", check_data, "cluster-autoscaler-status"},
};
// clang-format on

static_assert(std::size(rows) == static_cast<std::size_t>(ObjectKind::AutoscalerStatus) + 1);

}  // namespace

ObjectKind KindRow::id() const {
    return static_cast<ObjectKind>(this - std::begin(rows));
}

std::string KindRow::resource() const {
    return fmt::format("{}{}{}{}", to_lower(kind), kind.ends_with('s') ? "es" : "s", group.empty() ? "" : ".",
                       group);
}

std::string KindRow::address() const {
    return only_name.empty() ? resource() : fmt::format("{}/{}", resource(), only_name);
}

std::span<const KindRow> kind_rows() {
    return rows;
}

const KindRow& describe(ObjectKind kind) {
    return rows[static_cast<std::size_t>(kind)];
}

const KindRow* find_kind(const Node& object) {
    const std::string& kind = object["kind"].text();
    const std::string_view group = kube::group_of(object);
    const auto* row = std::ranges::find_if(rows, [&](const KindRow& each) {
        return each.kind == kind && each.group == group &&
               (each.only_name.empty() || each.only_name == kube::name_of(object));
    });
    return row == std::end(rows) ? nullptr : row;
}

std::string_view title_of(ObjectKind kind) {
    return describe(kind).kind;
}

}  // namespace gpuspec::cluster
