#include "gpuspec/cluster/objects.hpp"

#include <span>

#include "gpuspec/kube/queues.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

void check_limit_range(const Node& object, ShapeCheck& check) {
    for (const Node& item : check.items(object["spec"]["limits"])) {
        check.require(item, "type", item);
        for (const char* field : {"min", "max", "default", "defaultRequest", "maxLimitRequestRatio"}) {
            check.expect_quantities(item[field]);
        }
    }
}

void check_quota(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.expect_quantities(spec["hard"]);
    check.expect(object["status"], Kind::Map);
    check.expect_quantities(object["status"]["used"]);
    check.expect(spec["scopes"], Kind::List);
    check.expect(spec["scopeSelector"], Kind::Map);
    for (const Node& expression : check.items(spec["scopeSelector"]["matchExpressions"])) {
        check.require(expression, "scopeName", expression);
        check.expect_operator(expression);
    }
}

void check_runtime_class(const Node& object, ShapeCheck& check) {
    check.expect(object["overhead"], Kind::Map);
    check.expect_quantities(object["overhead"]["podFixed"]);
    check.expect(object["scheduling"], Kind::Map);
    check.expect(object["scheduling"]["nodeSelector"], Kind::Map);
    check.items(object["scheduling"]["tolerations"]);
}

void check_priority_class(const Node& object, ShapeCheck& check) {
    if (const Node& value = object["value"]; value.is_set() && !value.integer()) {
        check.fail(value, "the value of this PriorityClass is no whole number");
    }
}

void check_volume_claim(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(object, "spec", object);
    check.expect(spec["accessModes"], Kind::List);
    check.expect(spec["storageClassName"], Kind::String);
    check.expect(spec["volumeName"], Kind::String);
    check.expect(spec["selector"], Kind::Map);
    check.expect(spec["resources"], Kind::Map);
    check.expect_quantities(spec["resources"]["requests"]);
}

void check_volume(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(object, "spec", object);
    check.expect(spec["accessModes"], Kind::List);
    check.expect_quantities(spec["capacity"]);
    check.expect(spec["nodeAffinity"], Kind::Map);
    check.expect(spec["nodeAffinity"]["required"], Kind::Map);
    for (const Node& term : check.items(spec["nodeAffinity"]["required"]["nodeSelectorTerms"])) {
        for (const Node& expression : check.items(term["matchExpressions"])) {
            check.expect_operator(expression);
        }
    }
}

void check_storage_class(const Node& object, ShapeCheck& check) {
    check.require(object, "provisioner", object);
    if (const Node& mode = object["volumeBindingMode"];
        mode.is_set() && mode.text() != "Immediate" && mode.text() != "WaitForFirstConsumer") {
        check.fail(mode, quote(mode.text()) + " is no volumeBindingMode");
    }
    for (const Node& term : check.items(object["allowedTopologies"])) {
        for (const Node& expression : check.items(term["matchLabelExpressions"])) {
            check.expect(expression["values"], Kind::List);
        }
    }
}

void check_data(const Node& object, ShapeCheck& check) {
    check.expect(object["data"], Kind::Map);
}

struct KindRow {
    std::string_view group;
    std::string_view kind;
    bool is_namespaced;
    void (*check)(const Node& object, ShapeCheck& check);
    std::span<const std::string_view> names;  ///< If only these are kept. Each stands in any namespace.
};

constexpr std::string_view serving_config_names[] = {knative_features_name, kserve_config_name};

/// In the order of ObjectKind.
constexpr KindRow kind_rows[] = {
    {"", "Namespace", false, check_data},
    {"", "LimitRange", true, check_limit_range},
    {"", "ResourceQuota", true, check_quota},
    {"node.k8s.io", "RuntimeClass", false, check_runtime_class},
    {"scheduling.k8s.io", "PriorityClass", false, check_priority_class},
    {"", "PersistentVolumeClaim", true, check_volume_claim},
    {"", "PersistentVolume", false, check_volume},
    {"storage.k8s.io", "StorageClass", false, check_storage_class},
    {"", "ConfigMap", false, check_data, serving_config_names},
    {"apps", "DaemonSet", true, check_daemon_set},
    {"trainer.kubeflow.org", "TrainingRuntime", true, check_data},
    {"trainer.kubeflow.org", "ClusterTrainingRuntime", false, check_data},
    {kube::kueue_group, "LocalQueue", true, check_local_queue},
    {kube::kueue_group, "ClusterQueue", false, check_cluster_queue},
    {kube::kueue_group, "Cohort", false, check_cluster_queue},
    {kube::kueue_group, "ResourceFlavor", false, check_flavor},
    {kube::kueue_group, "AdmissionCheck", false, check_data},
    {kube::kueue_group, "WorkloadPriorityClass", false, check_data},
    {kube::kueue_group, "Workload", true, check_kueue_workload},
    {kube::volcano_group, "Queue", false, check_volcano_queue},
    {kube::volcano_group, "PodGroup", true, check_pod_group},
    {"scheduling.run.ai", "Queue", false, check_kai_queue},
    {"kai.scheduler", "Config", false, check_kai_config},
    {"karpenter.sh", "NodePool", false, check_node_pool},
    {"karpenter.sh", "NodeClaim", false, check_node_claim},
    {"karpenter.sh", "NodeOverlay", false, check_node_overlay},
    {"karpenter.k8s.aws", "EC2NodeClass", false, check_node_class},
    {"eks.amazonaws.com", "NodeClass", false, check_node_class},
    {"karpenter.azure.com", "AKSNodeClass", false, check_node_class},
    {"cloud.google.com", "ComputeClass", false, check_compute_class},
    {"", "ConfigMap", false, check_data, {&autoscaler_status_name, 1}},
};

std::string locate(const ShapeFault& fault, const Source* source) {
    if (source == nullptr) {
        return fault.message;
    }
    const Position at = source->position(fault.offset);
    return fmt::format("{}:{}:{}: {}", at.file, at.line, at.column, fault.message);
}

}  // namespace

std::string_view title_of(ObjectKind kind) {
    return kind_rows[static_cast<std::size_t>(kind)].kind;
}

Objects Objects::of_pools() const {
    Objects kept;
    std::ranges::copy_if(definitions_, std::inserter(kept.definitions_, kept.definitions_.end()),
                         [](const auto& entry) { return entry.first.kind >= ObjectKind::NodePool; });
    return kept;
}

std::optional<ShapeFault> Objects::add(const Node& object, std::string_view default_namespace,
                                       Overlap overlap, const Source* source) {
    const auto* row = std::ranges::find_if(kind_rows, [&](const KindRow& each) {
        return kube::is_kind(object, each.group, each.kind) &&
               (each.names.empty() || is_among(kube::name_of(object), each.names));
    });
    const auto kind = static_cast<ObjectKind>(row - std::begin(kind_rows));
    if (row == std::end(kind_rows)) {
        return std::nullopt;
    }
    ShapeCheck check;
    check.require(object["metadata"], "name", object);
    check.expect(object["metadata"]["labels"], Kind::Map);
    check.expect(object["spec"], Kind::Map);
    row->check(object, check);
    Definition definition =
        check.fault ? Definition{object, State::Malformed, locate(*check.fault, source)} : Definition{object};
    definition.object.edit("metadata").erase("managedFields");
    put({kind, row->is_namespaced ? kube::namespace_of(object, default_namespace) : "",
         kube::name_of(object)},
        std::move(definition), overlap);
    return check.fault;
}

void Objects::put(Key key, Definition definition, Overlap overlap) {
    const auto earlier = definitions_.find(key);
    if (earlier == definitions_.end() || overlap == Overlap::LaterWins) {
        definitions_[std::move(key)] = std::move(definition);
    } else if (definition.state == State::Ambiguous || earlier->second.object != definition.object) {
        earlier->second.state = State::Ambiguous;
    }
}

void Objects::append(Objects other, Overlap overlap) {
    for (auto& [key, definition] : other.definitions_) {
        put(key, std::move(definition), overlap);
    }
}

bool Objects::has_any(ObjectKind kind) const {
    const auto first = definitions_.lower_bound({kind});
    return first != definitions_.end() && first->first.kind == kind;
}

}  // namespace gpuspec::cluster
