// Kueue's objects for some pools: a ResourceFlavor for each, and a ClusterQueue and a LocalQueue for all.
#include <fmt/core.h>

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using platform::LabelRole;
using spec::Field;

// The limits of Kueue's schemas.
constexpr std::size_t most_labels = 8;
constexpr std::size_t most_taints = 8;
constexpr std::size_t most_flavors = 64;
constexpr std::size_t most_resources = 64;

Node object_of(const char* kind, const std::string& name, const std::string& namespace_name, Node spec) {
    return Node::map({{"apiVersion", "kueue.x-k8s.io/v1beta2"},
                      {"kind", kind},
                      {"metadata", Node::map({{"name", name}, {"namespace", unless_empty(namespace_name)}})},
                      {"spec", unless_empty(std::move(spec))}});
}

/// Whether it is a label by which a pod asks for a model, a partition or a way of sharing.
bool is_asked_by(std::string_view label, const platform::Description& platform) {
    if (label == platform.model_label || platform::has_role(label, LabelRole::Partition) ||
        platform::has_role(label, LabelRole::Sharing) || platform::has_role(label, LabelRole::Clients)) {
        return true;
    }
    // GPU Feature Discovery labels a cloud's node only after an autoscaler has started it.
    return platform::has_role(label, LabelRole::Model) &&
           (platform.is_cloud ? platform::platform_of_label(label).has_value()
                              : !label.starts_with(catalog::mig_key_prefix));
}

/// Kueue passes over a pod's selector on a key that the flavor lacks, so a flavor has those that pods select
/// on. It adds them to the pods that it admits. The most telling come first.
Node flavor_labels(const spec::Pool& pool) {
    const platform::Description& platform = platform::describe(pool.target.platform);
    const kube::Labels node = platform::advertise(pool, 0).labels;
    Node labels = Node::map();
    const auto take = [&](const kube::Labels& from, auto is_wanted) {
        for (const auto& [key, value] : from) {
            if (labels.entries().size() < most_labels && is_wanted(key)) {
                labels.set(key, value);
            }
        }
    };
    take(node,
         [&](std::string_view key) { return key == platform.pool_label || is_asked_by(key, platform); });
    take(pool.labels, [](std::string_view /*key*/) { return true; });
    take(platform::declared_labels(pool), [](std::string_view key) {
        return key != platform::mig_config_label && key != platform::plugin_config_label;
    });
    return labels;
}

/// Kueue does not see the toleration that a cloud adds to a pod, so the flavor tolerates the usual GPU
/// taints.
kube::Tolerations flavor_tolerations(const spec::Pool& pool) {
    kube::Tolerations tolerations;
    for (const kube::Taint& taint : platform::pool_taints(pool)) {
        if (const kube::Toleration toleration = kube::toleration_of(taint);
            platform::is_of_gpu_taint(toleration)) {
            tolerations.push_back(toleration);
        }
    }
    return tolerations;
}

void add_flavor(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    const Node labels = flavor_labels(pool);
    const kube::Taints taints = platform::pool_taints(pool);
    if (taints.size() > most_taints) {
        faults.add(platform::unsupported_request, Field::Taints,
                   fmt::format("the nodes have {} taints, and a flavor holds at most {}", taints.size(),
                               most_taints),
                   "remove some");
    }
    if (labels.is_empty()) {
        faults.add(platform::assumption, Field::Labels,
                   "no label tells this pool's nodes, so its flavor stands for any node",
                   "give the pool one with " + faults.spell(Field::Labels));
    }
    if (platform::describe(pool.target.platform).mixes_sizes && pool.sizes.size() > 1) {
        faults.add(platform::assumption, Field::Machine,
                   fmt::format("a flavor has one instance type, so its jobs run on the pool's smallest, {}",
                               pool.hardware.machine_type),
                   fmt::format("for a larger one, state {} or {}", faults.spell(Field::Cpu),
                               faults.spell(Field::Memory)));
    }
    if (pool.target.accounting() == spec::Accounting::Claims) {
        faults.add(platform::assumption, Field::Allocator,
                   "the quota of DRA devices stands under the names of their classes",
                   "map each class to a resource of that name in Kueue's resources.deviceClassMappings");
    }
    objects.push_back(
        object_of("ResourceFlavor", pool.name, "",
                  Node::map({{"nodeLabels", unless_empty(labels)},
                             {"nodeTaints", unless_empty(kube::to_node(taints))},
                             {"tolerations", unless_empty(kube::to_node(flavor_tolerations(pool)))}})));
}

/// What all the nodes that the pool may have leave to pods. A size that nothing states is no limit.
kube::Quantities quota_of(const spec::Pool& pool) {
    const platform::AdvertisedNode node = platform::advertise(pool, 0);
    kube::Quantities quota = platform::offered_amounts(pool);
    for (const char* resource : {"cpu", "memory", "ephemeral-storage"}) {
        quota[resource] = node.allocatable.at(resource);
    }
    for (auto& amount : quota) {
        amount.second = amount.second * pool.most_nodes();
    }
    for (const std::string& resource : node.assumed) {
        quota[resource] =
            resource == "cpu" ? Quantity::of(1'000'000) : Quantity::of_mib(std::int64_t{1} << 30U);
    }
    return quota;
}

/// A resource can be in only one group, and every flavor has CPUs. So there is one group, with quotas of
/// zero.
Node resource_group(std::vector<spec::Pool> pools) {
    // A pod for a share or a partition selects on labels that a flavor of whole GPUs lacks, and would pass
    // there.
    std::ranges::stable_sort(pools, std::greater(), [](const spec::Pool& pool) {
        return (pool.has_mig() ? 1 : 0) + (pool.hardware.is_shared() ? 1 : 0);
    });
    Strings covered{"cpu", "memory", "ephemeral-storage"};
    std::vector<kube::Quantities> quotas;
    for (const spec::Pool& pool : pools) {
        for (const auto& amount : quotas.emplace_back(quota_of(pool))) {
            append_unique(covered, amount.first);
        }
    }
    Node flavors;
    for (std::size_t index = 0; index < pools.size(); ++index) {
        Node resources;
        for (const std::string& resource : covered) {
            resources.push(
                Node::map({{"name", resource}, {"nominalQuota", quotas[index][resource].to_string()}}));
        }
        flavors.push(Node::map({{"name", pools[index].name}, {"resources", resources}}));
    }
    return Node::map({{"coveredResources", covered}, {"flavors", flavors}});
}

void add_queues(const std::vector<spec::Pool>& pools, Objects& objects, spec::Faults& faults) {
    const std::string stated = spec::read_name(faults, Field::Name, dns_label_fault);
    const std::string name = stated.empty() ? "gpu" : stated;
    const Node group = resource_group(pools);
    if (pools.size() > most_flavors || group["coveredResources"].items().size() > most_resources) {
        faults.add(platform::unsupported_request, Field::Kind,
                   fmt::format("a ClusterQueue holds at most {} flavors and {} resources", most_flavors,
                               most_resources),
                   "split the pools over several files, and render a queue from each");
    }
    objects.push_back(
        object_of("ClusterQueue", name, "",
                  Node::map({{"namespaceSelector", Node::map()}, {"resourceGroups", Node::list({group})}})));
    objects.push_back(object_of("LocalQueue", name, faults.settings().text(Field::Namespace),
                                Node::map({{"clusterQueue", name}})));
}

}  // namespace

extern const PoolKind queue_kind{
    .kind = spec::Kind::Queue, .suits = is_any_pool, .add = add_flavor, .gather = add_queues};

}  // namespace gpuspec::render
