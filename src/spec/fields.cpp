#include "gpuspec/spec/fields.hpp"

#include "gpuspec/spec/pool.hpp"
#include "gpuspec/spec/workload.hpp"

namespace gpuspec::spec {
namespace {

constexpr unsigned hardware = InWorkload | InPool | InResource;
constexpr unsigned anywhere = InTarget | InWorkload | InPool;

// clang-format off
constexpr FieldInfo field_rows[] = {
    {Field::Gpu, "gpu", "--gpu", Shape::Text, Group::Request, hardware, "TYPE[:N]",
     "The accelerator and a count: H100:8. L4,A10G means either. Default: any NVIDIA GPU"},
    {Field::MinGpuMemory, "minGpuMemory", "--min-gpu-memory", Shape::Text, Group::Request, hardware, "QUANTITY",
     "Any NVIDIA GPU, or any of the listed models, with at least that much usable memory"},
    {Field::Quantity, "quantity", "--quantity", Shape::Text, Group::Request, hardware, "N",
     "Devices for the container, or a pool's GPUs on each node. Default 1"},
    {Field::Partition, "partition", "--partition", Shape::Text, Group::Request, hardware, "PROFILE",
     "A MIG profile (1g.5gb), a TPU topology (2x2x1) or an AMD mode (cpx_nps4)"},
    {Field::Key, "key", "--key", Shape::Text, Group::Request, InWorkload | InResource, "KEY",
     "The exact resource key, or under dra the device class"},
    {Field::Resource, "resource", "--resource", Shape::Text, Group::Request, InWorkload, "NAME",
     "A named resource; other settings override its fields"},
    {Field::Pool, "pool", "--pool", Shape::Text, Group::Request, InWorkload, "NAME",
     "A pool of the config file, which gives the model, partition and sharing"},
    {Field::Sharing, "sharing", "--sharing", Shape::Text, Group::Request, hardware, alternatives<sharings>(),
     "How the device is shared"},
    {Field::MaxClients, "maxClients", "--max-clients", Shape::Structured, Group::Request, hardware, "N",
     "Containers that share one device. Pools take N1,N2 for each GPU or PROFILE=N for each profile"},
    {Field::GpuMemory, "gpuMemory", "--gpu-memory", Shape::Text, Group::Request, hardware, "QUANTITY",
     "The share of each device's memory (dra, hami, kai)"},
    {Field::GpuCores, "gpuCores", "--gpu-cores", Shape::Text, Group::Request, InWorkload | InResource, "PERCENT",
     "The share of each device's cores (hami, or dra with mps)"},
    {Field::Distinct, "distinct", "--distinct", Shape::Switch, Group::Request, InWorkload | InResource, "",
     "Guarantee different physical GPUs, or refuse"},
    {Field::Cpu, "cpu", "--cpu", Shape::Text, Group::Request, hardware, "Q[:LIMIT]",
     "CPU: request and limit"},
    {Field::Memory, "memory", "--memory", Shape::Text, Group::Request, hardware, "Q[:LIMIT]",
     "Memory: request and limit"},
    {Field::Disk, "disk", "--disk", Shape::Text, Group::Request, hardware, "Q[:LIMIT]",
     "Ephemeral storage: request and limit"},
    {Field::Shm, "shm", "--shm", Shape::Text, Group::Request, InWorkload | InResource, "Q|auto",
     "A memory-backed /dev/shm"},
    {Field::Devices, "devices", "--device", Shape::Pairs, Group::Request, hardware, "KEY=N",
     "Another device, such as vpc.amazonaws.com/efa=4"},
    {Field::Machine, "machine", "--machine", Shape::Text, Group::Request, hardware, "TYPE",
     "The cloud's machine type. A pool's default is the smallest that suits it"},
    {Field::Platform, "platform", "--platform", Shape::Text, Group::Target, anywhere, alternatives<catalog::platforms>(),
     "Where it runs. Default generic"},
    {Field::Allocator, "allocator", "--allocator", Shape::Text, Group::Target, anywhere, alternatives<allocators>(),
     "What hands out the devices. Default device-plugin"},
    {Field::MigStrategy, "migStrategy", "--mig-strategy", Shape::Text, Group::Target, anywhere, alternatives<mig_strategies>(),
     "The device plugin's strategy for partitions. Default mixed"},
    {Field::RenameShared, "renameShared", "--rename-shared", Shape::Switch, Group::Target, anywhere, "",
     "The device plugin runs with renameByDefault"},
    {Field::DefaultKey, "defaultKey", "--default-key", Shape::Text, Group::Target, anywhere, "KEY",
     "The key to use in place of nvidia.com/gpu"},
    {Field::GpuLabel, "gpuLabel", "--gpu-label", Shape::Text, Group::Target, anywhere, "LABEL[=VALUE]",
     "Select the model by this node label"},
    {Field::NoGuards, "noGuards", "--no-guards", Shape::Switch, Group::Target, anywhere, "",
     "Leave out the affinity that keeps a pod off shared and partitioned nodes"},
    {Field::KubeVersion, "kubeVersion", "--kube-version", Shape::Text, Group::Target, anywhere, "X.Y",
     "Picks the DRA API version and its limits. Default 1.34"},
    {Field::Cluster, "cluster", "--cluster", Shape::List, Group::Target, InTarget, "FILE",
     "Saved output of kubectl, gcloud, az or aws, or a config file with pools"},
    {Field::Kind, "kind", "--kind", Shape::Text, Group::Workload, InWorkload, "KIND",
     "pod (default), job (default with --nodes), deployment, jobset, lws, raycluster, pytorchjob, trainjob; "
     "for a pool: node-pool, compute-class, node-overlay, queue, device-plugin-config, mig-config, "
     "resource-slice, node; of a cluster: snapshot"},
    {Field::Name, "name", "--name", Shape::Text, Group::Workload, InWorkload | InPool, "NAME",
     "The name. Default: the named resource, or the model and partition"},
    {Field::Namespace, "namespace", "--namespace", Shape::Text, Group::Workload, InWorkload | InPool, "NAME",
     "The namespace"},
    {Field::Labels, "labels", "--label", Shape::Pairs, Group::Workload, InWorkload | InPool, "KEY=VALUE",
     "A label for the object and its pods, or for a pool's nodes"},
    {Field::Replicas, "replicas", "--replicas", Shape::Text, Group::Workload, InWorkload, "N",
     "Pods of a Job or a Deployment, or groups of a LeaderWorkerSet"},
    {Field::Nodes, "nodes", "--nodes", Shape::Text, Group::Workload, InWorkload | InPool, "N",
     "Pods that work as one, with ranks, /dev/shm and a fast network; or a pool's nodes. Default 1"},
    {Field::Fabric, "fabric", "--fabric", Shape::Text, Group::Workload, InWorkload, alternatives<fabrics>(),
     "Whether to add the machine's fast network. Default auto with --nodes above 1"},
    {Field::Image, "image", "--image", Shape::Text, Group::Workload, InWorkload, "IMAGE",
     "The container's image. Default for NVIDIA: a smoke test that runs nvidia-smi"},
    {Field::Command, "command", "", Shape::List, Group::Workload, InWorkload, "WORD",
     "The container's command; on the command line, what follows --"},
    {Field::Args, "args", "--arg", Shape::List, Group::Workload, InWorkload, "ARG",
     "An argument for the image's entry point"},
    {Field::Ports, "ports", "--port", Shape::List, Group::Workload, InWorkload, "N",
     "A container port"},
    {Field::Volumes, "volumes", "--volume", Shape::List, Group::Workload, InWorkload, "PVC:PATH[:ro]",
     "Mount a PersistentVolumeClaim"},
    {Field::EnvFrom, "envFrom", "--env-from", Shape::List, Group::Workload, InWorkload, "KIND/NAME",
     "Variables from secret/NAME or configmap/NAME"},
    {Field::Env, "env", "--env", Shape::Pairs, Group::Workload, InWorkload, "NAME=VALUE",
     "An environment variable"},
    {Field::SecretEnv, "secretEnv", "--secret-env", Shape::Pairs, Group::Workload, InWorkload, "NAME=SECRET/KEY",
     "A variable from one key of a Secret"},
    {Field::Annotations, "annotations", "--annotation", Shape::Pairs, Group::Workload, InWorkload, "KEY=VALUE",
     "An annotation for the object and its pods"},
    {Field::NodeSelector, "nodeSelector", "--node-selector", Shape::Pairs, Group::Workload, InWorkload, "KEY=VALUE",
     "A node label to require"},
    {Field::Spot, "spot", "--spot", Shape::Switch, Group::Workload, InWorkload | InPool, "",
     "Use spot machines"},
    {Field::Zones, "zones", "--zone", Shape::List, Group::Workload, InWorkload | InPool, "ZONE",
     "A zone for the pods, or for a pool's nodes"},
    {Field::Tolerations, "tolerations", "--toleration", Shape::List, Group::Workload, InWorkload, "KEY[=VALUE][:EFFECT]",
     "A taint to tolerate"},
    {Field::RuntimeClass, "runtimeClass", "--runtime-class", Shape::Text, Group::Workload, InWorkload, "NAME",
     "The pod's runtime class"},
    {Field::ServiceAccount, "serviceAccount", "--service-account", Shape::Text, Group::Workload, InWorkload, "NAME",
     "The pod's service account"},
    {Field::Queue, "queue", "--queue", Shape::Text, Group::Workload, InWorkload, "[SYSTEM/]NAME",
     "Submit through a queue of kueue (default), volcano or kai"},
    {Field::PodSpec, "podSpec", "--pod-spec", Shape::Structured, Group::Workload, InWorkload, "YAML",
     "Any other fields of the pod, merged last. @FILE reads them from a file"},
    {Field::Template, "template", "--template", Shape::List, Group::Template, InWorkload, "PATH",
     "Change the manifests in this file or directory instead of making new ones"},
    {Field::Select, "select", "--select", Shape::Text, Group::Template, InWorkload, "KIND/NAME",
     "The object to change"},
    {Field::Container, "container", "--container", Shape::Text, Group::Template, InWorkload, "NAME",
     "The container to change"},
    {Field::From, "from", "--from", Shape::Text, Group::Template, InWorkload, alternatives<catalog::platforms>(),
     "The platform that the manifests were written for, if their labels do not show it"},
    {Field::Partitions, "partitions", "--partitions", Shape::Structured, Group::Pool, InPool, "PROFILE=N,...",
     "A mixed MIG layout for each GPU"},
    {Field::Layouts, "layouts", "", Shape::Structured, Group::Pool, InPool, "",
     "MIG layouts that differ between the GPUs of a node"},
    {Field::DynamicMig, "dynamicMig", "--dynamic-mig", Shape::Switch, Group::Pool, InPool, "",
     "Publish every MIG placement over shared counters (dra)"},
    {Field::MinNodes, "minNodes", "--min-nodes", Shape::Text, Group::Pool, InPool, "N",
     "The fewest nodes under autoscaling"},
    {Field::MaxNodes, "maxNodes", "--max-nodes", Shape::Text, Group::Pool, InPool, "N",
     "The most nodes under autoscaling"},
    {Field::Taints, "taints", "--taint", Shape::List, Group::Pool, InPool, "KEY[=VALUE][:EFFECT]",
     "Another taint for the nodes"},
    {Field::DriverVersion, "driverVersion", "--driver-version", Shape::Text, Group::Pool, InPool, alternatives<driver_versions>(),
     "The cloud's installation of the NVIDIA driver, on GKE and AKS"},
    {Field::NodeClass, "nodeClass", "--node-class", Shape::Text, Group::Pool, InPool, "NAME",
     "Karpenter's node class. Default default"},
    {Field::AutoMode, "autoMode", "--auto-mode", Shape::Switch, Group::Pool, InPool, "",
     "A NodePool for EKS Auto Mode"},
    {Field::Driver, "driver", "", Shape::Text, Group::Pool, InPool, "NAME",
     "The DRA driver that publishes the devices"},
    {Field::SharedCapacity, "sharedCapacity", "", Shape::Structured, Group::Pool, InPool, "",
     "Named groups of capacity that devices consume from"},
    {Field::SharedAttributes, "sharedAttributes", "", Shape::Structured, Group::Pool, InPool, "",
     "Named groups of attributes that devices include"},
    {Field::Publishes, "publishes", "", Shape::Structured, Group::Pool, InPool, "",
     "The devices of each node"},
    {Field::Aliases, "aliases", "", Shape::List, Group::Resource, InResource, "NAME",
     "Other names for the resource"},
    {Field::Fractionals, "fractionals", "", Shape::Structured, Group::Resource, InResource, "",
     "How to divide the resource"},
};
// clang-format on

constexpr bool rows_follow_the_enum() {
    std::size_t index = 0;
    return std::all_of(std::begin(field_rows), std::end(field_rows),
                       [&](const FieldInfo& row) { return static_cast<std::size_t>(row.field) == index++; });
}
static_assert(rows_follow_the_enum());

}  // namespace

std::span<const FieldInfo> fields() {
    return field_rows;
}

const FieldInfo& info(Field field) {
    return field_rows[static_cast<std::size_t>(field)];
}

Strings keys_in(Place place) {
    Strings keys;
    for (const FieldInfo& row : field_rows) {
        if ((row.places & place) != 0) {
            keys.emplace_back(row.key);
        }
    }
    return keys;
}

Strings choices_in(std::string_view placeholder) {
    if (!contains(placeholder, "|") || to_lower(placeholder) != placeholder) {
        return {};
    }
    const auto words = split(placeholder, '|');
    return {words.begin(), words.end()};
}

}  // namespace gpuspec::spec
