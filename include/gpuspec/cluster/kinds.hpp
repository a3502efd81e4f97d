#pragma once

#include <set>
#include <span>

#include "gpuspec/document/node.hpp"

// The kinds that a snapshot holds, and which of them it has saved.
namespace gpuspec::cluster {

class ShapeCheck;

enum class ObjectKind {
    // These are read into types of their own.
    Node,
    Pod,
    ResourceSlice,
    DeviceClass,
    DeviceClaim,
    DeviceClaimTemplate,
    // These are kept only while they wait.
    Job,
    Deployment,
    StatefulSet,
    VolcanoJob,
    // From here on they are kept as `Objects`.
    Namespace,
    LimitRange,
    ResourceQuota,
    RuntimeClass,
    PriorityClass,
    VolumeClaim,
    Volume,
    StorageClass,
    KnativeFeatures,
    KServeConfig,
    DaemonSet,
    TrainingRuntime,
    ClusterTrainingRuntime,
    LocalQueue,
    ClusterQueue,
    Cohort,
    ResourceFlavor,
    AdmissionCheck,
    WorkloadPriorityClass,
    KueueWorkload,
    VolcanoQueue,
    VolcanoPodGroup,
    KaiQueue,
    KaiConfig,
    // The rest define pools.
    NodePool,
    NodeClaim,
    NodeOverlay,
    Ec2NodeClass,
    AutoModeNodeClass,
    AksNodeClass,
    ComputeClass,
    AutoscalerStatus,
};

constexpr bool is_kept_only_while_waiting(ObjectKind kind) {
    return kind >= ObjectKind::Job && kind <= ObjectKind::VolcanoJob;
}

enum class Scope {
    Cluster,
    Namespace,
    Singleton,  ///< One object of a known name, in whichever namespace.
};

struct KindRow {
    std::string_view group;
    std::string_view kind;
    Scope scope;
    /// What verdicts read of it beside its name, as a `document::Mask` with the parts of `trim.cpp`.
    std::string_view fields;
    /// Null for a kind that is not kept as `Objects`.
    void (*check)(const document::Node& object, ShapeCheck& check) = nullptr;
    std::string_view only_name;       ///< Of a singleton.
    std::string_view only_namespace;  ///< Where other namespaces have namesakes that mean something else.

    [[nodiscard]] ObjectKind id() const;
    /// As kubectl names it: "daemonsets.apps".
    [[nodiscard]] std::string resource() const;
    /// The same, and for a singleton "configmaps/NAME".
    [[nodiscard]] std::string address() const;
};

std::span<const KindRow> kind_rows();
const KindRow& describe(ObjectKind kind);
/// Null for an object that no verdict reads.
const KindRow* find_kind(const document::Node& object);

/// "PersistentVolumeClaim"
std::string_view title_of(ObjectKind kind);

/// Of the Cluster Autoscaler's status in its older form, which is no YAML.
constexpr std::string_view text_status_start = "Cluster-autoscaler status at";

/// Of the items that gpuspec adds to a snapshot.
constexpr std::string_view own_api_version = "snapshot.gpuspec/v1";

inline bool is_own_item(const document::Node& object, std::string_view kind) {
    return object["kind"].text() == kind && object["apiVersion"].text() == own_api_version;
}

/// Tells an object that is absent from a kind that was not saved.
class SavedKinds {
public:
    static constexpr std::string_view title = "SavedKinds";

    /// One object shows that its kind was saved, unless it was listed in single namespaces.
    void note_object(ObjectKind kind) { seen_.insert(kind); }
    void note_listing(ObjectKind kind) { whole_.insert(kind); }
    void note_listing(ObjectKind kind, const std::string& namespace_name);
    /// The user may not list it across the cluster.
    void note_refusal(ObjectKind kind) { refused_.insert(kind); }
    void append(const SavedKinds& other);

    /// Throughout the cluster, or at least in that namespace.
    [[nodiscard]] bool has(ObjectKind kind, const std::string& namespace_name = "") const;
    [[nodiscard]] bool is_refused(ObjectKind kind) const { return refused_.contains(kind) && !has(kind); }
    /// The only ones in which it is saved; none if it is saved in all.
    [[nodiscard]] Strings namespaces_of(ObjectKind kind) const;

    /// As an item of a snapshot, and back. A kind that this release does not know is passed over.
    [[nodiscard]] document::Node to_record() const;
    void read_record(const document::Node& record, ShapeCheck& check);

private:
    std::set<ObjectKind> seen_;
    std::set<ObjectKind> whole_;
    std::set<ObjectKind> refused_;
    std::set<std::pair<ObjectKind, std::string>> in_namespaces_;
};

}  // namespace gpuspec::cluster
