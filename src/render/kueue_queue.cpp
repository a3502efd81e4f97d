// Kueue's objects for some pools: a ResourceFlavor for each, and a ClusterQueue and a LocalQueue for all.
#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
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

/// Of a pool that has several, those that a flavor stands for.
enum class Sizes { Smallest, All };

/// A flavor has one value for a label. So where pods tell two pools of one resource apart by their instance
/// types, only a flavor of one type keeps the other pool's pods out.
Sizes sizes_of(const spec::Pool& pool, const std::vector<spec::Pool>& pools) {
    const bool has_model_label =
        !pool.target.gpu_label.empty() || pool.target.accounting() != spec::Accounting::Keys;
    const auto is_rival = [&](const spec::Pool& other) {
        if (other.custom || other.model().key != pool.model().key) {
            return false;
        }
        return &other.model() == &pool.model() ? other.hardware.machine_type != pool.hardware.machine_type
                                               : !has_model_label;
    };
    return platform::has_several_sizes(pool) && std::ranges::none_of(pools, is_rival) ? Sizes::All
                                                                                      : Sizes::Smallest;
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
Node flavor_labels(const spec::Pool& pool, Sizes sizes) {
    const platform::Description& platform = platform::describe(pool.target.platform);
    kube::Labels node = platform::advertise(pool, 0).labels;
    if (sizes == Sizes::All) {
        node.erase(std::string(kube::instance_type_label));
    }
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

void check_flavor(const spec::Pool& pool, Objects& /*objects*/, spec::Faults& faults) {
    if (const std::size_t taints = platform::pool_taints(pool).size(); taints > most_taints) {
        faults.add(
            platform::unsupported_request, Field::Taints,
            fmt::format("the nodes have {} taints, and a flavor holds at most {}", taints, most_taints),
            "remove some");
    }
    Node labels = flavor_labels(pool, Sizes::Smallest);
    labels.erase(platform::describe(pool.target.allocator).node_label.first);
    if (labels.is_empty()) {
        faults.add(platform::assumption, Field::Labels,
                   "no label tells this pool's nodes, so its flavor stands for any node",
                   "give the pool one with " + faults.spell(Field::Labels));
    }
    if (pool.target.accounting() == spec::Accounting::Claims) {
        faults.add(platform::assumption, Field::Allocator,
                   "the quota of DRA devices stands under the names of their classes",
                   "map each class to a resource of that name in Kueue's resources.deviceClassMappings");
    }
}

Node flavor_of(const spec::Pool& pool, Sizes sizes, spec::Faults& faults) {
    if (sizes == Sizes::Smallest && platform::has_several_sizes(pool)) {
        faults.add(
            platform::assumption, Field::Kind,
            fmt::format("the flavor {} has only the pool's smallest size, {}: by that Kueue tells it from "
                        "the other pools",
                        pool.name, pool.hardware.machine_type),
            "state a larger one with the pool's cpu or memory; pools of different models can also keep all, "
            "with gpuLabel");
    }
    return object_of("ResourceFlavor", pool.name, "",
                     Node::map({{"nodeLabels", unless_empty(flavor_labels(pool, sizes))},
                                {"nodeTaints", unless_empty(kube::to_node(platform::pool_taints(pool)))},
                                {"tolerations", unless_empty(kube::to_node(flavor_tolerations(pool)))}}));
}

/// What all the nodes that the pool may have leave to pods. A size that nothing states is no limit.
kube::Quantities quota_of(const spec::Pool& pool, Sizes sizes) {
    const platform::AdvertisedNode node = platform::advertise(pool, 0);
    kube::Quantities quota = sizes == Sizes::All ? platform::largest_allocatable(pool) : node.allocatable;
    quota.erase("pods");
    quota.merge(platform::offered_amounts(pool));
    const bool is_for_each_zone =
        platform::describe(pool.target.platform).counts_nodes_by_zone && !pool.zones.empty();
    for (auto& amount : quota) {
        amount.second = amount.second * (pool.most_nodes() * (is_for_each_zone ? std::ssize(pool.zones) : 1));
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
        for (const auto& amount : quotas.emplace_back(quota_of(pool, sizes_of(pool, pools)))) {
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

void add_objects(const std::vector<spec::Pool>& pools, Objects& objects, spec::Faults& faults) {
    const std::string stated = spec::read_name(faults, Field::Name, dns_label_fault);
    const std::string name = stated.empty() ? "gpu" : stated;
    const Node group = resource_group(pools);
    if (pools.size() > most_flavors || group["coveredResources"].items().size() > most_resources) {
        faults.add(platform::unsupported_request, Field::Kind,
                   fmt::format("a ClusterQueue holds at most {} flavors and {} resources", most_flavors,
                               most_resources),
                   "split the pools over several files, and render a queue from each");
    }
    for (const spec::Pool& pool : pools) {
        objects.push_back(flavor_of(pool, sizes_of(pool, pools), faults));
    }
    objects.push_back(
        object_of("ClusterQueue", name, "",
                  Node::map({{"namespaceSelector", Node::map()}, {"resourceGroups", Node::list({group})}})));
    objects.push_back(object_of("LocalQueue", name, faults.settings().text(Field::Namespace),
                                Node::map({{"clusterQueue", name}})));
}

}  // namespace

extern const PoolKind queue_kind{
    .kind = spec::Kind::Queue, .suits = is_any_pool, .add = check_flavor, .gather = add_objects};

}  // namespace gpuspec::render
