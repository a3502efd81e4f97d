// GKE's ComputeClass: the node pools that GKE may create for the pods that select it.
#include <fmt/core.h>

#include "cloud_text.hpp"
#include "gke_settings.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using spec::Field;

/// The schema's pattern is narrower than Kubernetes' own.
bool is_taint_value(std::string_view value) {
    return value.size() < 2 || (value.size() > 2 && !is_upper(value.front()));
}

void check_class(const spec::Pool& pool, spec::Faults& faults) {
    check_gke_hardware(pool, faults);
    if (pool.name.starts_with("gke") || pool.name.starts_with("autopilot")) {
        faults.add(platform::unconfirmed_setting, Field::Name,
                   "GKE may refuse a ComputeClass whose name starts with gke or autopilot",
                   "choose another name");
    }
    for (const kube::Taint& taint : pool.taints) {
        if (!is_taint_value(taint.value)) {
            faults.add(platform::unsupported_request, Field::Taints,
                       fmt::format("a ComputeClass cannot give a taint the value {}", quote(taint.value)),
                       "use one character, or three or more that start with no capital");
        }
    }
    if (pool.max_nodes || faults.settings().has(Field::Nodes)) {
        faults.add(platform::assumption, pool.max_nodes ? Field::MaxNodes : Field::Nodes,
                   "this ComputeClass has no count of nodes: GKE starts them for pending pods",
                   "cap them with the cluster's limits for node auto-provisioning");
    }
    faults.add(platform::assumption, Field::Kind, "only pods that select the class get its nodes",
               fmt::format("render them with --node-selector {}={}", platform::gke_class_label, pool.name));
}

/// The same for every size.
Node priority_of(const spec::Pool& pool) {
    const GkeSettings gke = gke_settings_of(pool);
    const Node sharing = Node::map({{"sharingStrategy", gke.sharing_constant},
                                    {"maxSharedClientsPerGPU", gke.clients},
                                    {"gpuPartitionSize", gke.partition}});
    const Node gpu =
        Node::map({{"type", gke.gpu_type},
                   {"count", gke.gpu_count},
                   {"driverVersion", platform::gke_driver_words[platform::gke_driver_version(pool)]},
                   {"gpuSharing", unless_empty(sharing)}});
    const Node tpu = Node::map({{"type", gke.tpu_type},
                                {"count", Node::number(pool.hardware.quantity)},
                                {"topology", pool.hardware.partition}});
    return Node::map({{"machineType", gke.gpu_type.is_set() ? pool.hardware.machine_type : Node()},
                      {"gpu", gke.gpu_type.is_set() ? gpu : Node()},
                      {"tpu", gke.tpu_type.is_set() ? tpu : Node()},
                      {"spot", true_if(pool.spot)},
                      {"location", unless_empty(Node::map({{"zones", unless_empty(pool.zones)}}))},
                      {"placement", unless_empty(Node::map({{"policyName", gke.workload_policy}}))},
                      {"storage", unless_empty(Node::map({{"bootDiskSize", gke.disk_gib}}))}});
}

void add_class(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    check_class(pool, faults);
    Node priority = priority_of(pool);
    Node priorities = Node::list({priority});
    // A TPU's type and count leave no choice of machine.
    for (std::size_t size = 1; size < pool.sizes.size() && priority.has("machineType"); ++size) {
        priority.set("machineType", pool.sizes[size].name);
        priorities.push(priority);
    }
    const Node config =
        Node::map({{"nodeLabels", unless_empty(kube::to_node(platform::declared_labels(pool)))},
                   {"taints", unless_empty(kube::to_node(platform::declared_taints(pool)))}});
    objects.push_back(Node::map(
        {{"apiVersion", "cloud.google.com/v1"},
         {"kind", "ComputeClass"},
         {"metadata", Node::map({{"name", pool.name}})},
         {"spec", Node::map({{"priorities", priorities},
                             {"nodePoolAutoCreation", Node::map({{"enabled", Node::boolean(true)}})},
                             {"nodePoolConfig", unless_empty(config)},
                             {"whenUnsatisfiable", "DoNotScaleUp"}})}}));
}

}  // namespace

extern const PoolKind compute_class_kind{spec::Kind::ComputeClass, spec::Platform::Gke, has_model, add_class};

}  // namespace gpuspec::render
