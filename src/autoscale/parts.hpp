// What the readers of the kinds of pools share.
#pragma once

#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/cluster/known_objects.hpp"
#include "gpuspec/platform/nodes.hpp"

namespace gpuspec::autoscale {

using catalog::Platform;
using cluster::amount_in;
using cluster::any_zone;
using cluster::Autoscaler;
using cluster::ClusterNode;
using cluster::disk_resource;
using cluster::LabelSource;
using cluster::Limit;
using cluster::Lookup;
using cluster::NodeGroup;
using cluster::nodes_resource;
using cluster::ObjectKind;
using cluster::Pool;
using cluster::Presence;
using cluster::Shape;
using cluster::Snapshot;
using cluster::unlimited;
using document::Node;
using kube::ValueSet;

constexpr std::int64_t mib = 1 << 20;
constexpr std::int64_t gib = 1 << 30;
constexpr std::int64_t usual_pods = 110;
using platform::eks_group_label;
constexpr std::string_view zone_id_label = "topology.k8s.aws/zone-id";

struct DaemonSet {
    kube::Terms selection;
    kube::Tolerations tolerations;
    kube::Amounts requests;
    std::vector<kube::HostPort> host_ports;
};

/// One run of `read_pools`.
struct Reading {
    Snapshot& snapshot;
    const cluster::KnownObjects objects;
    std::vector<DaemonSet> daemon_sets;
    Strings regions;  ///< Of the nodes.
    cluster::Scaling scaling;
    std::vector<ClusterNode> awaited;  ///< The nodes that count as existing.
    /// For a NodePool, a new node of it whose device plugin will not come.
    std::map<std::string, std::string> failed_nodes;

    void add_limit(Pool& pool, Limit limit);
    /// Leaves the zone, the region and the cloud's untold labels open, as far as the pool has not settled
    /// them.
    void open_labels(Pool& pool, const Strings& zones) const;
    /// Takes what the DaemonSets would use off each of the pool's machines.
    void deduct_daemon_sets(Pool& pool) const;
    void deduct_daemon_sets(const ClusterNode& common, ClusterNode& node) const;
    void add(Pool pool);
    /// The first one stands.
    void hide(std::string what, std::string cure);
};

void add_karpenter_pools(Reading& reading);
void add_node_groups(Reading& reading);
/// After the groups, which these change.
void add_gke_pools(Reading& reading);

/// Takes a DaemonSet or static pod's share off a template.
void deduct(const kube::Amounts& requests, const std::vector<kube::HostPort>& ports, ClusterNode& node);

/// How to tell gpuspec of a platform's node groups.
std::string save_pools_cure(std::optional<Platform> cloud);

/// Whether one is the cheaper, as far as the catalog tells.
bool is_plainer(const catalog::Machine& one, const catalog::Machine& other);
const catalog::Model& model_of(const catalog::Machine& machine);

/// With its name alone. Where no source gives its size, a request for CPU or memory is in doubt.
Shape bare_shape(const catalog::Machine& machine);
/// As the Cluster Autoscaler starts it. Its disk is unlimited.
Shape cloud_shape(const catalog::Machine& machine);
/// A machine that the catalog lacks, or without a name any such. All but its devices are unlimited.
Shape unknown_shape(const std::string& machine);
void leave_unknown(Shape& shape, std::string_view label, ValueSet values = {});
/// Whether the name of a machine or a family that the catalog lacks leaves room for accelerators.
bool may_have_accelerators(Platform platform, std::string_view name);
/// The keys that an accelerator of that cloud may have.
Strings device_keys(Platform platform);

/// A pool of the input that cannot be read: it may start anything.
Pool opaque_pool(const Lookup& lookup, ObjectKind kind, const Autoscaler& autoscaler,
                 std::string_view name_label);

/// Of the node that stands for a group's nodes in its zone of that number. No live node can have it.
std::string template_name(const std::string& pool, std::int64_t zone);

/// Gives the pool's templates the slices that its nodes publish, in place of any earlier ones. Returns their
/// classes.
cluster::DeviceClasses add_slices(const spec::Pool& pool, Snapshot& snapshot, spec::Faults& faults);

extern const Autoscaler cluster_autoscaler;
extern const Autoscaler gke_autoscaler;

}  // namespace gpuspec::autoscale
