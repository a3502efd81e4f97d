// GPU settings in places where Kubernetes rejects or ignores them.
#include <utility>

#include <fmt/core.h>

#include "context.hpp"

namespace gpuspec::check {
namespace {

const Rule misplaced_device_amount({
    .name = "misplaced-device-amount",
    .summary = "An amount of devices stands where Kubernetes takes none",
    .explanation =
        "It belongs under a container's `resources.limits`. Strict validation rejects it anywhere else, and "
        "lax validation drops it, so that the pod runs without a GPU.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    limits: {nvidia.com/gpu: 1}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule ignored_device_amount({
    .name = "ignored-device-amount",
    .severity = Severity::Warning,
    .summary = "An amount of devices stands in a label, an annotation or a selector",
    .explanation = "Nothing reads it there. It belongs under a container's `resources.limits`.",
    .source = "The API server of Kubernetes 1.34, and HAMi 2.10",
    .failing = "  annotations: {nvidia.com/gpumem: '4000'}\n"
               "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 4000}}\n",
});

const Rule misplaced_scheduling_field({
    .name = "misplaced-scheduling-field",
    .summary = "A field of the pod, such as a selector or runtimeClassName, stands outside the pod spec",
    .explanation =
        "Strict validation rejects it, and lax validation drops it, so that the pod lands on any node or on "
        "none.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

constexpr std::string_view pod_fields[] = {"nodeSelector",
                                           "affinity",
                                           "tolerations",
                                           "topologySpreadConstraints",
                                           "nodeName",
                                           "schedulerName",
                                           "schedulingGates",
                                           "runtimeClassName",
                                           "priorityClassName",
                                           "resourceClaims",
                                           "hostIPC",
                                           "hostPID",
                                           "hostNetwork",
                                           "shareProcessNamespace",
                                           "serviceAccountName",
                                           "imagePullSecrets",
                                           "volumes"};

bool is_amount(const Entry& entry) {
    const bool is_key = (contains(entry.key, "/") &&
                         (catalog::describe_key(entry.key) || catalog::successor_of(entry.key))) ||
                        entry.key == "gpu" || entry.key == "gpus";
    return is_key && entry.value.is_scalar() && entry.value.quantity();
}

/// Maps whose keys are the user's own, or that hold amounts rightly.
bool is_free_form(std::string_view key) {
    static constexpr std::array<std::string_view, 11> keys{
        "metadata", "labels",   "annotations", "nodeSelector",         "selector", "matchLabels",
        "status",   "overhead", "volumes",     "volumeClaimTemplates", "affinity"};
    return is_among(key, keys);
}

class AmountFinder {
public:
    AmountFinder(const Context& context, const kube::PodView& pod) : context_(context), pod_(pod) {}

    bool found = false;

    void search(const Node& node, std::string_view parent) {
        for (const Node& item : node.items()) {
            search(item, parent);
        }
        for (const Entry& entry : node.entries()) {
            if (is_amount(entry) && (pod_.is_built_in || contains(entry.key, "/"))) {
                report(entry, node, parent);
            } else if (!entry.value.is_scalar() && !is_free_form(entry.key) && !is_rightful(entry.value)) {
                search(entry.value, entry.key);
            }
        }
    }

private:
    [[nodiscard]] bool is_rightful(const Node& map) const {
        const auto owns = [&](const kube::Container& container) {
            return &map == &container.resources()["limits"] || &map == &container.resources()["requests"];
        };
        return map.is_map() && std::ranges::any_of(context_.subject.pods, [&](const kube::PodView& pod) {
                   return std::ranges::any_of(pod.containers, owns);
               });
    }

    void report(const Entry& entry, const Node& owner, std::string_view parent) {
        const Node& own = (*pod_.spec)["resources"];
        const bool is_pod_level = &owner == &own["limits"] || &owner == &own["requests"];
        if (std::exchange(found, true)) {
            return;
        }
        context_.report(
            misplaced_device_amount, entry.offset,
            is_pod_level
                ? fmt::format("pod-level resources take only CPU, memory and huge pages, not {}", entry.key)
                : fmt::format("{} stands under {}, which is not a container's resources.limits", entry.key,
                              quote(parent)),
            fmt::format("in the container, write resources: {{limits: {{{}: {}}}}}",
                        contains(entry.key, "/") ? entry.key : "nvidia.com/gpu", entry.value.text()));
    }

    const Context& context_;
    const kube::PodView& pod_;
};

void check_ignored(const Context& context, const kube::PodView& pod, const Node& map,
                   std::string_view place) {
    for (const Entry& entry : map.entries()) {
        const auto is_asked = [&](const kube::Container& container) {
            return !container.amount(entry.key).is_missing();
        };
        if (contains(entry.key, "/") && is_amount(entry) && !pod.is_partial &&
            std::ranges::none_of(pod.containers, is_asked)) {
            context.report(ignored_device_amount, entry.offset,
                           fmt::format("{} is {} here, and reserves nothing", entry.key, place),
                           fmt::format("move it to the container: resources: {{limits: {{{}: {}}}}}",
                                       entry.key, entry.value.text()));
        }
    }
}

}  // namespace

bool check_amount_placement(const Context& context, const kube::PodView& pod) {
    if (pod.is_custom_schema) {
        return false;
    }
    AmountFinder finder(context, pod);
    finder.search(pod.is_built_in ? context.object : *pod.spec, "spec");
    if (pod.form == kube::Form::Fragment && !pod.containers.empty() &&
        pod.containers.front().resources_field != "resources") {
        finder.search(*pod.containers.front().node, "trainer");
    }
    check_ignored(context, pod, pod.annotations(), "an annotation");
    check_ignored(context, pod, (*pod.metadata)["labels"], "a label");
    check_ignored(context, pod, pod.field("nodeSelector"), "a node selector");
    if (const Node& outer = context.object["metadata"]; &outer != pod.metadata) {
        check_ignored(context, pod, outer["annotations"], "an annotation");
    }
    return finder.found;
}

void check_field_placement(const Context& context, const kube::PodView& pod) {
    if (!pod.is_known_kind || pod.form != kube::Form::PodSpec) {
        return;
    }
    std::vector<const Node*> owners;
    if (pod.is_built_in) {
        owners = {&context.object, &context.object["spec"], &context.object["spec"]["template"],
                  pod.metadata};
    }
    for (const kube::Container& container : pod.containers) {
        owners.push_back(container.node);
    }
    for (const Node* owner : owners) {
        for (const std::string_view field : pod_fields) {
            if (const Entry* entry = owner != pod.spec ? owner->find(field) : nullptr) {
                context.report(misplaced_scheduling_field, entry->offset,
                               fmt::format("{} stands outside the pod spec", field),
                               fmt::format("move it under {}, beside containers", pod.path.to_string()));
            }
        }
    }
}

}  // namespace gpuspec::check
