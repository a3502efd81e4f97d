#pragma once

#include "gpuspec/cel/expression.hpp"
#include "gpuspec/cluster/objects.hpp"
#include "gpuspec/cluster/plugins.hpp"
#include "gpuspec/cluster/pool.hpp"
#include "gpuspec/core/diagnostic.hpp"
#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/neighbours.hpp"
#include "gpuspec/kube/requests.hpp"
#include "gpuspec/platform/kai.hpp"
#include "gpuspec/spec/target.hpp"

// What scheduling needs of a cluster's objects, and no more.
namespace gpuspec::cluster {

using document::Node;

extern const Rule invalid_snapshot;

constexpr std::string_view snapshot_cure = "save it again with: gpuspec render --kind snapshot --live";

/// How long a pod stays on its node.
enum class Tenure {
    Passing,
    DaemonSet,  ///< As long as the node, unless a higher priority evicts it.
    Static,
};

/// What decides which quotas count a pod.
struct QuotaTraits {
    std::string priority_class;
    bool has_deadline = false;
    bool is_best_effort = false;
    bool crosses_namespaces = false;  ///< By a term of its pod affinity or anti-affinity.

    bool operator==(const QuotaTraits&) const = default;
};

QuotaTraits read_quota_traits(const kube::PodView& pod, const kube::PodResources& resources);

using AmountList = std::vector<std::pair<std::string, std::int64_t>>;

/// A pod that has not ended. It holds quota, and once it has a node, resources there.
struct RunningPod {
    std::string namespace_name;
    std::string name;
    std::string node;
    AmountList requests;
    AmountList limits;
    Strings owners;  ///< As "Kind/name", up to the object that a user would apply.
    std::vector<CardUse> cards;
    std::optional<platform::KaiShare> share;
    kube::Labels labels;
    std::vector<kube::PodTerm> anti_affinity;
    std::vector<kube::HostPort> host_ports;
    Strings volume_claims;
    Strings own_device_claims;  ///< Those that were made for it from templates.
    QuotaTraits quota_traits;
    std::int64_t priority = 0;
    Tenure tenure = Tenure::Passing;
    bool is_terminating = false;
    bool always_restarts = false;
    bool waits_for_peers = false;          ///< Its job cannot start, since another of its pods has no node.
    bool runs_on_default_runtime = false;  ///< All its containers run, and it names no RuntimeClass.

    /// Whether it stays, or is made again, until someone stops it.
    [[nodiscard]] bool is_service() const;
    [[nodiscard]] std::string title() const { return namespace_name + "/" + name; }
};

/// How a shareable device rounds and limits a request for one capacity.
struct RequestPolicy {
    std::optional<Quantity> fallback;
    std::optional<Quantity> least;
    std::optional<Quantity> most;
    std::optional<Quantity> step;
    std::vector<Quantity> values;
};

struct SliceDevice {
    std::string name;
    cel::Device properties;
    std::map<std::string, RequestPolicy, std::less<>> policies;
    std::map<std::string, kube::Quantities> consumes;
    kube::Taints taints;
    std::string node;   ///< Empty if `nodes` tells.
    kube::Terms nodes;  ///< None for every node.
};

struct Slice {
    std::string name;
    std::string driver;
    std::string pool;
    std::int64_t generation = 0;
    std::map<std::string, kube::Quantities> counter_sets;
    std::vector<SliceDevice> devices;
};

struct AllocatedDevice {
    std::string id;  ///< driver/pool/device
    bool is_share = false;
    kube::Quantities consumed;
};

struct Allocation {
    kube::ClaimKey claim;
    std::vector<AllocatedDevice> devices;
    kube::Terms nodes;
    Strings users;  ///< The pods that it is reserved for.
};

struct DeviceClass {
    std::vector<kube::Selector> selectors;
    std::string extended_resource;
    bool is_foreseen = false;  ///< Of a driver that new nodes will run: no sign that the classes were saved.
};

using DeviceClasses = std::map<std::string, DeviceClass, std::less<>>;

struct Snapshot {
    std::vector<ClusterNode> nodes;
    std::vector<RunningPod> pods;
    std::vector<Slice> slices;
    DeviceClasses classes;
    kube::Claims claims;
    std::vector<Allocation> allocations;
    Objects objects;
    std::vector<NodeGroup> groups;
    std::optional<GkeCluster> gke;
    bool lists_groups = false;  ///< A cloud's description of pools was read, with any or none.
    Scaling scaling;            ///< Worked out from all the rest, by `autoscale::read_pools`.
    bool has_pods = false;      ///< Whether those of every namespace are saved.
    std::vector<Plugin> plugin_pods;
    std::vector<Node> waiting;  ///< The objects for which `is_waiting` holds, trimmed.
    std::string own_namespace;  ///< That of the kubectl context, if it is read live.

    /// The user may not list them, so nothing is known of where a pod could go.
    [[nodiscard]] bool lacks_nodes() const { return objects.saved.is_refused(ObjectKind::Node); }
    /// Of the objects that name none.
    [[nodiscard]] std::string default_namespace() const;

    /// Reports an object that is malformed. Kinds that scheduling does not need are passed over.
    void add(const Node& object, const Source& source, Diagnostics& diagnostics);
    void append(Snapshot other);
    /// Sorts all but the groups by name. Where files overlap, the later copy of an object wins.
    void put_in_order();

private:
    void add_known(ObjectKind kind, const Node& object, ShapeCheck& check);
};

/// Names the commands whose output describes the pools of a cloud.
std::string cloud_pools_cure();

std::string device_id(std::string_view driver, std::string_view pool, std::string_view device);

}  // namespace gpuspec::cluster
