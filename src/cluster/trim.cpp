#include "gpuspec/cluster/trim.hpp"

#include "gpuspec/cluster/waiting.hpp"
#include "gpuspec/document/mask.hpp"
#include "gpuspec/document/reader.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/nodes.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

using document::Mask;

/// A pod without a node is judged as a template is.
constexpr std::string_view waiting_pod_fields =
    "metadata{$WORK} spec{$PLACEMENT $VOLUMES $POD} "
    "status{phase resourceClaimStatuses conditions[type=PodScheduled]{type status reason message} "
    "containerStatuses{$TROUBLE} initContainerStatuses{$TROUBLE}}";

constexpr std::string_view plugin_pod_fields =
    "metadata{$WORK} spec{affinity $POD} "
    "status{$PROGRESS containerStatuses{$TROUBLE} initContainerStatuses{$TROUBLE}}";

std::string annotations_of_allocators() {
    Strings keys = card_annotations();
    for (const platform::AllocatorDescription* allocator : platform::all_allocators()) {
        for (const platform::PodAnnotation& annotation : allocator->annotations) {
            keys.emplace_back(annotation.key);
        }
    }
    return join(keys, " ");
}

/// The parts that masks share. Each may use those after it.
std::vector<std::pair<std::string_view, std::string>> shared_parts() {
    return {
        {"$TEMPLATE",
         "metadata{labels annotations{$CARDS $QUEUES}} spec{$PLACEMENT $VOLUMES hostPID hostIPC $SECURITY "
         "containers{image? $SECURITY $CONTAINER} initContainers{image? $SECURITY $CONTAINER} $POD}"},
        {"$WORK", fmt::format("labels ownerReferences{{kind name}} annotations{{$CARDS $QUEUES {}?}}",
                              mirror_annotation)},
        {"$PLACEMENT",
         "nodeSelector affinity tolerations topologySpreadConstraints schedulingGates "
         "resourceClaims preemptionPolicy"},
        {"$VOLUMES",
         "volumes{name persistentVolumeClaim{claimName} ephemeral{volumeClaimTemplate{spec{$CLAIM}}} *?}"},
        {"$POD",
         "nodeName restartPolicy schedulerName runtimeClassName priority priorityClassName "
         "activeDeadlineSeconds "
         "hostNetwork overhead resources{requests limits} affinity{podAffinity podAntiAffinity} "
         "containers{$CONTAINER} initContainers{$CONTAINER} "
         "volumes[persistentVolumeClaim|ephemeral]{name persistentVolumeClaim{claimName} ephemeral?}"},
        {"$CONTAINER",
         "name restartPolicy resources{requests limits} ports{containerPort hostPort hostIP protocol}"},
        {"$SECURITY",
         "securityContext{privileged allowPrivilegeEscalation capabilities runAsUser runAsNonRoot "
         "procMount seccompProfile{type} appArmorProfile{type} sysctls? seLinuxOptions? windowsOptions?}"},
        {"$PROGRESS", "phase resourceClaimStatuses conditions[type=PodResizePending]{type reason}"},
        {"$TROUBLE", "state{waiting{reason} terminated{reason}} $STATUS"},
        {"$STATUS", "name resources{requests} allocatedResources state{waiting?}"},
        {"$CLAIM", "accessModes storageClassName volumeName volumeMode selector resources{requests}"},
        {"$KUBELET", "kubelet{maxPods podsPerCore kubeReserved systemReserved evictionHard}"},
        {"$CONDITIONS", "conditions{type status reason message}"},
        {"$CARDS", annotations_of_allocators()},
        {"$QUEUES", join(kube::queue_annotations(), " ")},
    };
}

Mask mask_of(std::string_view fields) {
    static const auto parts = shared_parts();
    std::string text(fields);
    for (const auto& [name, part] : parts) {
        text = replace_all(text, name, part);
    }
    return Mask(text);
}

const Mask& mask_of(const KindRow& row) {
    static const std::vector<Mask> masks = [] {
        std::vector<Mask> made;
        for (const KindRow& each : kind_rows()) {
            made.push_back(mask_of(each.fields));
        }
        return made;
    }();
    return masks[static_cast<std::size_t>(row.id())];
}

const Mask& mask_for(const KindRow& row, bool waits, bool is_plugin) {
    static const Mask of_waiting_pod = mask_of(waiting_pod_fields);
    static const Mask of_plugin_pod = mask_of(plugin_pod_fields);
    if (row.id() == ObjectKind::Pod && waits) {
        return of_waiting_pod;
    }
    return row.id() == ObjectKind::Pod && is_plugin ? of_plugin_pod : mask_of(row);
}

/// Only a message that says why something waits or fails is ever quoted.
void drop_idle_messages(Node& object) {
    if (!object["status"].has("conditions")) {
        return;
    }
    const bool runs = object["status"]["phase"].text() == "Running";
    for (Node& condition : object.edit("status").edit("conditions").items()) {
        const std::string& type = condition["type"].text();
        const bool is_quoted =
            condition["status"].text() == "True"
                ? type == "ReplicaFailure" || (type == "Unschedulable" && !runs)
                : is_among(type, std::array{"PodScheduled", "Ready", "Active", "QuotaReserved", "Admitted"});
        if (!is_quoted) {
            condition.erase("message");
        }
    }
}

/// A document within a ConfigMap. One of another form stays as it is.
void trim_embedded(std::string_view key, const Mask& mask, Node& config_map) {
    if (const Node inner = document::parse_embedded(config_map["data"][key].text());
        inner.is_map() && !trim(config_map["data"][key].text()).starts_with(text_status_start)) {
        config_map.edit("data").set(key, document::to_json(mask.apply(inner), document::JsonLayout::OneLine));
    }
}

Node trim_by_row(const KindRow& row, const Node& object, bool waits) {
    static const Mask identity("apiVersion kind metadata{name generateName namespace deletionTimestamp}");
    const std::string mark = plugin_mark(row.id(), object);
    Node trimmed = identity.apply(object);
    Node fields = mask_for(row, waits, !mark.empty()).apply(object);
    for (document::Entry& entry : fields.edit("metadata").entries()) {
        trimmed.edit("metadata").set(entry.key, document::unless_empty(std::move(entry.value)));
    }
    fields.erase("metadata");
    std::ranges::move(fields.entries(), std::back_inserter(trimmed.entries()));

    drop_idle_messages(trimmed);
    if (row.id() == ObjectKind::AutoscalerStatus) {
        trim_embedded("status",
                      Mask("nodeGroups{name health{cloudProviderTarget minSize maxSize} scaleUp{status}}"),
                      trimmed);
    } else if (row.id() == ObjectKind::KServeConfig) {
        trim_embedded("deploy", Mask("defaultDeploymentMode"), trimmed);
    }

    const auto annotate = [&](std::string_view key, const std::string& value) {
        trimmed.edit("metadata").edit("annotations").set(key, value);
    };
    if (!mark.empty()) {
        annotate(plugin_annotation, mark);
    }
    for (const document::Entry& annotation : object["metadata"]["annotations"].entries()) {
        if (row.id() == ObjectKind::Node && platform::is_autoscaler_sign(annotation.key)) {
            annotate(annotation.key, "");
        }
    }
    return trimmed;
}

}  // namespace

Node trim_object(const Node& object) {
    const KindRow* row = find_kind(object);
    if (row == nullptr) {
        return {};
    }
    const bool waits = is_waiting(row->id(), object);
    const bool is_idle = is_kept_only_while_waiting(row->id()) ? !waits : has_ended(row->id(), object);
    return is_idle ? Node() : trim_by_row(*row, object, waits);
}

Node trim_waiting(const Node& object) {
    return trim_by_row(*find_kind(object), object, true);
}

}  // namespace gpuspec::cluster
