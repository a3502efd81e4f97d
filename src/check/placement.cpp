// GPU settings in places where Kubernetes rejects or ignores them.
#include <utility>

#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/kube/requests.hpp"

namespace gpuspec::check {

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
    .fix = "Moves it into the `resources` of the container that holds it, or of the pod's only container.",
});

namespace {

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
    .fix = "Moves it into the pod spec, unless the pod has that field twice.",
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

const Strings amount_maps{"limits", "requests"};

bool is_resource_name(const Entry& entry) {
    return contains(entry.key, "/") || entry.key.starts_with("hugepages-") ||
           is_among(entry.key, kube::compute_resources);
}

/// For amounts right in the container or in its resources. Several go only under an empty map that they
/// follow, since they have lost their indentation.
SharedFix move_bare_amounts(const kube::Container& container, const Node& owner, const Entry& amount) {
    const std::vector<Entry>& entries = owner.entries();
    const auto is_empty_map = [](const Entry& entry) {
        return is_among(entry.key, amount_maps) && !entry.value.is_set();
    };
    const auto heading = std::ranges::find_if(entries, is_empty_map);
    const bool has_heading = &owner == &container.resources() &&
                             std::ranges::count_if(entries, is_empty_map) == 1 &&
                             heading < std::ranges::find_if(entries, is_resource_name);
    const Node& stated = container.amount(amount.key);
    if (!contains(amount.key, "/") || (stated.is_set() && stated.value() != amount.value.value()) ||
        (!has_heading && std::ranges::count_if(entries, is_resource_name) > 1)) {
        return nullptr;
    }
    const Strings path{std::string(container.resources_field), has_heading ? heading->key : "limits"};
    Changes changes;
    for (const Entry& entry : entries) {
        if (is_resource_name(entry)) {
            append(changes, move_entry(owner, entry, *container.node, path));
        }
    }
    return make_fix(fmt::format("move {} under {}", amount.key, join(path, ".")), std::move(changes));
}

/// For `limits` and `requests` right in the container. Each joins its namesake in the resources, if there is
/// one.
SharedFix move_amount_maps(const kube::Container& container) {
    const Node& node = *container.node;
    const Node& resources = container.resources();
    const std::string field(container.resources_field);
    Changes changes;
    for (const std::string& name : amount_maps) {
        if (const Entry* map = node.find(name); map != nullptr && resources[name].is_empty()) {
            append(changes, move_entry(node, *map, node, {field}));
        } else if (map != nullptr) {
            changes.emplace_back(Remove{node.offset(), name});
            for (const Entry& entry : map->value.entries()) {
                changes.emplace_back(Add{node.offset(), {field, name}, entry});
            }
        }
    }
    return make_fix("move the amounts under " + field, std::move(changes));
}

/// For an amount in `owner`, which is the container or a map not far within it.
SharedFix move_within(const kube::Container& container, const Node& owner, const Entry& amount) {
    const Node& node = *container.node;
    const Node& resources = container.resources();
    const std::string field(container.resources_field);
    if (&owner == &node || &owner == &resources) {
        return move_bare_amounts(container, owner, amount);
    }
    if (&owner == &node["limits"] || &owner == &node["requests"]) {
        return move_amount_maps(container);
    }
    for (const Entry& entry : resources.entries()) {
        if (&owner == &entry.value) {
            return respell_key(entry, amount_maps);
        }
    }
    for (const Entry& entry : node.entries()) {
        if (&owner == &entry.value["limits"] || &owner == &entry.value["requests"]) {
            return respell_key(entry, {field});
        }
    }
    return nullptr;
}

/// For an amount in the pod's own `resources`, where CPU and memory may stay.
SharedFix move_to_only_container(const kube::PodView& pod, const std::string& key) {
    if (pod.containers.size() != 1 || pod.is_partial || !contains(key, "/") ||
        !pod.containers.front().amount(key).is_missing()) {
        return nullptr;
    }
    const kube::Container& container = pod.containers.front();
    const Node& own = (*pod.spec)["resources"];
    Changes changes;
    Changes removals;
    std::size_t emptied = 0;
    for (const std::string& field : amount_maps) {
        if (const Entry* amount = own[field].find(key)) {
            const bool is_alone = own[field].entries().size() == 1;
            emptied += is_alone ? 1 : 0;
            removals.emplace_back(is_alone ? Remove{own.offset(), field} : Remove{own[field].offset(), key});
            changes.emplace_back(
                Add{container.node->offset(), {std::string(container.resources_field), field}, *amount});
        }
    }
    append(changes,
           emptied == own.entries().size() ? Changes{Remove{pod.spec->offset(), "resources"}} : removals);
    return make_fix(fmt::format("move {} into the container's resources", key), std::move(changes));
}

class AmountFinder {
public:
    AmountFinder(const Context& context, const kube::PodView& pod) : context_(context), pod_(pod) {
        for (const kube::PodView& each : context.subject.pods) {
            for (const kube::Container& container : each.containers) {
                rightful_.insert({&container.resources()["limits"], &container.resources()["requests"]});
            }
        }
    }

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
    [[nodiscard]] bool is_rightful(const Node& map) const { return map.is_map() && rightful_.contains(&map); }

    void report(const Entry& entry, const Node& owner, std::string_view parent) {
        const Node& own = (*pod_.spec)["resources"];
        const bool is_pod_level = &owner == &own["limits"] || &owner == &own["requests"];
        if (std::exchange(found, true)) {
            return;
        }
        SharedFix fix = is_pod_level ? move_to_only_container(pod_, entry.key) : nullptr;
        for (const kube::Container& container : pod_.containers) {
            fix = fix ? fix : move_within(container, owner, entry);
        }
        context_.report(
            misplaced_device_amount, entry.offset,
            is_pod_level
                ? fmt::format("pod-level resources take only CPU, memory and huge pages, not {}", entry.key)
                : fmt::format("{} stands under {}, which is not a container's resources.limits", entry.key,
                              quote(parent)),
            fmt::format("in the container, write resources: {{limits: {{{}: {}}}}}",
                        contains(entry.key, "/") ? entry.key : "nvidia.com/gpu", entry.value.text()),
            fix);
    }

    const Context& context_;
    const kube::PodView& pod_;
    std::set<const Node*> rightful_;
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

/// In a container, `volumes` may be meant as its mounts and `resourceClaims` as its claims.
bool is_as_in_pod_spec(const Entry& field) {
    const auto is_of_pod = [&](const Node& item) {
        if (field.key == "resourceClaims") {
            return item.has("resourceClaimName") || item.has("resourceClaimTemplateName");
        }
        return field.key != "volumes" || (item.has("name") && !item.has("mountPath"));
    };
    return field.value.is_set() && std::ranges::all_of(field.value.items(), is_of_pod);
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
        owners = {&context.object,
                  &context.object["spec"],
                  &context.object["spec"]["template"],
                  pod.metadata,
                  &context.object["spec"]["jobTemplate"]["spec"],
                  &context.object["spec"]["jobTemplate"]["spec"]["template"]};
    }
    for (const kube::Container& container : pod.containers) {
        owners.push_back(container.node);
    }
    for (const Node* owner : owners) {
        for (const std::string_view field : pod_fields) {
            if (const Entry* entry = owner != pod.spec ? owner->find(field) : nullptr) {
                const bool is_only_one =
                    pod.field(field).is_missing() && std::ranges::count_if(owners, [&](const Node* each) {
                                                         return each->find(field) != nullptr;
                                                     }) == 1;
                context.report(misplaced_scheduling_field, entry->offset,
                               fmt::format("{} stands outside the pod spec", field),
                               fmt::format("move it under {}, beside containers", pod.path.to_string()),
                               is_only_one && is_as_in_pod_spec(*entry)
                                   ? make_fix(fmt::format("move {} under {}", field, pod.path.to_string()),
                                              move_entry(*owner, *entry, *pod.spec))
                                   : nullptr);
            }
        }
    }
}

}  // namespace gpuspec::check
