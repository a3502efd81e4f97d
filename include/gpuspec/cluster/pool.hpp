#pragma once

#include "gpuspec/cluster/node.hpp"
#include "gpuspec/kube/node_pool.hpp"

// The nodes that a cluster can gain. Every kind of pool is read into these types.
namespace gpuspec::cluster {

/// The resource under which a limit counts nodes.
constexpr std::string_view nodes_resource = "nodes";
constexpr const char* disk_resource = "ephemeral-storage";
/// The zone of a template that may stand in any.
constexpr std::string_view any_zone = "any zone";
/// Stands for an amount that nothing bounds or states.
constexpr std::int64_t unlimited = std::int64_t{1} << 50U;

/// How much of a resource a node may have beyond what is certain.
struct Margin {
    std::int64_t most = 0;
    std::string doubt;
};

/// One machine that a pool can start.
struct Shape {
    enum class Knowledge {
        Known,
        Named,    ///< The pool names it, and the catalog lacks it.
        Unnamed,  ///< It stands for any machine that the catalog lacks.
    };

    std::string machine;
    ClusterNode node;        ///< What it has beyond what all the pool's nodes have.
    Strings unknown_labels;  ///< Those of its choices that the machine settles, and not the pod.
    std::map<std::string, Margin, std::less<>> margins;
    Strings taken_by_daemons;  ///< The resources of which DaemonSets take a part.
    Knowledge knowledge = Knowledge::Known;
    std::string doubt;  ///< What it depends on that such a node comes and takes a pod that suits it.
};

/// A bound on what the nodes of one or several pools have together.
struct Limit {
    std::string resource;
    std::int64_t most = 0;
    std::int64_t used = 0;
    std::int64_t lasting = 0;  ///< The part that stays used when all work has left.
    std::string zone;          ///< Empty if it counts every zone.
    std::string title;         ///< "a limit of 8 nvidia.com/gpu"
    std::string cure;
    bool is_shared = false;                                   ///< By the pools of the whole cluster.
    bool is_stated = true;                                    ///< If not, it is 0 for want of a stated one.
    std::vector<std::pair<std::string, std::int64_t>> nodes;  ///< The snapshot's, with what each takes.

    /// Counts one of the snapshot's nodes.
    void count(const std::string& node, std::int64_t amount);
    [[nodiscard]] std::string show(std::int64_t amount) const;
    /// "8 nvidia.com/gpu"
    [[nodiscard]] std::string show_most() const;
    /// "NodePool gpu has a limit of 8 nvidia.com/gpu"
    [[nodiscard]] std::string show_for(std::string_view pool) const {
        return std::string(is_shared ? "the cluster" : pool) + " has " + title;
    }
};

/// Who gives a new node a label that neither its pool nor its machine does.
enum class LabelSource {
    Nobody,
    Pod,         ///< The autoscaler takes it from the pod's selector.
    Toleration,  ///< Likewise, if the pod tolerates a taint of that key and value.
    Unknown,
    Refused,  ///< A pod that names it in any way gets no node.
};

struct Pool;

/// The ways of the program that grows a kind of pool.
struct Autoscaler {
    std::string_view kind;  ///< As `list-resources pools` shows it.
    LabelSource (*source_of)(const Pool& pool, std::string_view label) = nullptr;
    /// How a pool comes to declare a label that its nodes lack.
    std::string (*label_cure)(const Pool& pool, std::string_view label) = nullptr;
    /// How it comes to offer more of a resource, or a key that its nodes get only after they have booted.
    std::string (*resource_cure)(const Pool& pool, std::string_view resource) = nullptr;
    /// The devices that one GPU or TPU becomes under the labels that a pod chose; 0 if it cannot be set up
    /// so. May be null.
    std::int64_t (*devices_per_gpu)(const Shape& shape, const kube::Labels& chosen) = nullptr;
    /// It may know the keys of partitioned and shared GPUs in ways that no snapshot shows.
    bool may_know_derived_keys = false;
    bool ignores_claims = false;
};

struct Pool {
    const Autoscaler* autoscaler = nullptr;
    std::string name;
    std::string title;            ///< "NodePool gpu"
    std::string_view name_label;  ///< With which a pod selects it; may be empty.
    bool must_be_selected = false;
    bool is_fixed = false;      ///< It has its nodes, and no autoscaler.
    bool is_opaque = false;     ///< It may start anything that has its common labels. `doubt` says why.
    ClusterNode common;         ///< The labels, choices and taints of all its nodes.
    std::vector<Shape> shapes;  ///< The preferred first.
    std::vector<kube::PoolRequirement> requirements;    ///< Those that narrow its machines.
    std::set<std::string, std::less<>> machine_labels;  ///< The keys that any of its shapes has.
    std::vector<std::size_t> limits;
    std::int64_t size = 0;
    std::optional<Explanation> standstill;  ///< Why it starts no node. The reason follows its title.
    std::string doubt;                      ///< As a shape's.
    Strings assumed;

    /// With the labels that are settled whatever a pod asks.
    [[nodiscard]] ClusterNode node_of(const Shape& shape) const;
};

/// All that is known of a cluster's autoscalers.
struct Scaling {
    std::vector<Pool> pools;  ///< In the order in which they are tried.
    std::vector<Limit> limits;
    /// Pools that exist and that the snapshot does not show, with the way to save them.
    std::optional<Explanation> hidden;
    std::string hint;  ///< Where there may be such pools, but nothing proves it.
    Strings zones;     ///< Of the nodes.
    bool is_autopilot = false;
    bool has_default_class = false;  ///< A ComputeClass applies to pods that select none.

    /// Whether they would allow one such node if the pool had none.
    [[nodiscard]] bool is_within_limits(const Pool& pool, const Shape& shape) const;
};

/// A pool of one kind of node with a count, as a cloud or a config file describes it.
struct NodeGroup {
    enum class Source { Cloud, Config };

    Source source = Source::Cloud;
    Pool pool;
    ClusterNode existing;  ///< Stands for those of its nodes that exist, and that the snapshot lacks.
    kube::Terms members;   ///< Selects its live nodes; none if no label does.
    Strings zones;
    std::int64_t least = 0;
    std::int64_t most = 0;
    std::optional<std::int64_t> size;  ///< Nothing if only its nodes tell.
    bool counts_by_zone = false;       ///< `least` and `most` are for each zone.
    std::string most_field;            ///< The setting that states `most`.
    Strings status_marks;              ///< A part of its name in the Cluster Autoscaler's status.
    bool needs_status = false;         ///< Only that status shows that it is autoscaled.
    bool is_auto_provisioned = false;
};

/// What GKE's description of a whole cluster says.
struct GkeCluster {
    bool is_autopilot = false;
    bool provisions_nodes = false;
    bool has_default_class = false;
    kube::Amounts limits;  ///< By `cpu`, `memory` or a type of accelerator.
    Strings zones;
};

}  // namespace gpuspec::cluster
