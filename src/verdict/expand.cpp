#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/verdict/workload.hpp"

namespace gpuspec::verdict {
namespace {

Strings find_unevaluated(const kube::PodView& pod) {
    Strings found;
    const auto note_if = [&](bool condition, std::string what) {
        if (condition) {
            found.push_back(std::move(what));
        }
    };
    const auto any = [](const Node& list, auto predicate) {
        return std::ranges::any_of(list.items(), predicate);
    };
    const Node& affinity = pod.field("affinity");
    note_if(!affinity["podAffinity"][kube::required_terms_field].is_empty(), "required pod affinity");
    note_if(!affinity["podAntiAffinity"][kube::required_terms_field].is_empty(),
            "required pod anti-affinity");
    note_if(any(pod.field("topologySpreadConstraints"),
                [](const Node& c) { return c["whenUnsatisfiable"].text() != "ScheduleAnyway"; }),
            "a topology spread constraint");
    note_if(any(pod.field("volumes"),
                [](const Node& v) {
                    return v.has("persistentVolumeClaim") || v.has("ephemeral") ||
                           v.has("gcePersistentDisk") || v.has("awsElasticBlockStore") ||
                           v.has("azureDisk") || v.has("iscsi") || v.has("rbd");
                }),
            "a persistent volume");
    note_if(!pod.field("schedulingGates").is_empty(), "a scheduling gate");
    const bool is_host_network = pod.field("hostNetwork").is_true();
    note_if(std::ranges::any_of(pod.containers,
                                [&](const kube::Container& container) {
                                    return any((*container.node)["ports"], [&](const Node& port) {
                                        return is_host_network || port["hostPort"].integer() > 0;
                                    });
                                }),
            "a host port");
    return found;
}

/// With the API server's defaults: a surge of 25% rounded up, and 25% unavailable rounded down.
bool stalls_without_spare(const Node& object, std::int64_t replicas) {
    const Node& strategy = object["spec"]["strategy"];
    if (!kube::is_kind(object, "apps", "Deployment") || strategy["type"].text() == "Recreate" ||
        replicas == 0) {
        return false;
    }
    const auto is_zero = [&](const Node& value, std::int64_t rounding) {
        const std::string text = value.is_set() ? value.value() : "25%";
        const std::int64_t number =
            std::clamp<std::int64_t>(parse_integer(text.substr(0, text.find('%'))).value_or(1), 0, INT32_MAX);
        return (text.ends_with('%') ? (number * replicas + rounding) / 100 : number) == 0;
    };
    return is_zero(strategy["rollingUpdate"]["maxUnavailable"], 0) &&
           !is_zero(strategy["rollingUpdate"]["maxSurge"], 99);
}

void read_asks(const kube::PodView& pod, std::string_view default_key, Pod& out) {
    for (const kube::Container& container : pod.containers) {
        cluster::ContainerAsk ask{.ends_first = container.type == kube::ContainerType::Init};
        for (const document::Entry* entry : container.amounts()) {
            const auto amount = entry->value.quantity();
            if (!amount || kube::is_placeholder(entry->key)) {
                out.unreadable = fmt::format("the amount of {}", entry->key);
            }
            if ((catalog::mentions_accelerator(entry->key) || entry->key == default_key) &&
                amount != Quantity()) {
                ask.amounts[entry->key] = amount.value_or(Quantity()).units();
            }
        }
        if (!ask.amounts.empty()) {
            out.asks.push_back(std::move(ask));
        }
    }
}

/// An allocator that gpuspec only recognises keeps accounts that no snapshot shows.
void note_allocator(const platform::AllocatorDescription* allocator, Pod& out) {
    if (allocator != nullptr && !allocator->choice) {
        out.unreadable = fmt::format("{}'s shares", allocator->title);
    }
}

Pod read_pod(const kube::PodView& view, const std::string& namespace_name, std::string_view default_key) {
    Pod pod{.requests = kube::effective_requests(view),
            .node_name = view.field("nodeName").text(),
            .selection = view.selection(),
            .tolerations = kube::read_tolerations(view.field("tolerations")),
            .labels = kube::read_labels((*view.metadata)["labels"]),
            .scheduler = view.scheduler(),
            .may_preempt = view.field("priorityClassName").is_set(),
            .unevaluated = find_unevaluated(view)};
    read_asks(view, default_key, pod);
    for (const Node& entry : view.field("resourceClaims").items()) {
        pod.claims.push_back(kube::referenced_claim(entry, namespace_name));
    }
    for (const auto& request : pod.requests) {
        note_allocator(platform::allocator_of_key(request.first), pod);
    }
    for (const auto& [allocator, role, entry] : platform::allocator_annotations(view.annotations())) {
        pod.allocator_annotations.emplace(entry->key, entry->value.text());
        if (role == platform::AnnotationRole::Share) {
            note_allocator(allocator, pod);
        }
    }
    for (const kube::Term& term : pod.selection) {
        for (const kube::Requirement& requirement : term) {
            if (kube::is_placeholder(requirement.key) ||
                std::ranges::any_of(requirement.values, kube::is_placeholder)) {
                pod.unreadable = "the placeholder in the selector " + requirement.key;
            }
        }
    }
    return pod;
}

/// A finding points at the first request for a device.
Offset offset_of(const Node& object, const kube::PodView& view) {
    for (const kube::Container& container : view.containers) {
        for (const document::Entry* entry : container.amounts()) {
            if (contains(entry->key, "/")) {
                return entry->offset;
            }
        }
    }
    if (const Node& claims = view.field("resourceClaims"); claims.is_set()) {
        return claims.offset();
    }
    return view.spec->is_set() ? view.spec->offset() : object.offset();
}

bool is_partial(const kube::PodView& view) {
    const auto lacks_image = [](const kube::Container& container) { return !container.node->has("image"); };
    return view.is_partial &&
           (view.form != kube::Form::PodSpec || std::ranges::any_of(view.containers, lacks_image));
}

}  // namespace

Workload expand(const Node& object, const std::vector<kube::PodView>& pods, ObjectRef ref,
                const Source* source, std::string_view default_key) {
    Workload workload{std::move(ref), object["metadata"].has("name"),
                      kube::read_labels(object["metadata"]["labels"])};
    for (const kube::PodView& view : pods) {
        Pod pod = read_pod(view, workload.object.namespace_name, default_key);
        const bool wants_accelerator =
            !pod.asks.empty() || !pod.claims.empty() ||
            platform::has_annotation(view.annotations(), platform::AnnotationRole::Share);
        workload.pod_sets.push_back(
            {.path = view.path.to_string(),
             .position =
                 source != nullptr ? source->position(offset_of(object, view)) : workload.object.position,
             .pod = std::move(pod),
             .replicas = view.replicas,
             .wants_accelerator = wants_accelerator,
             .runs_on_every_node = view.runs_on_every_node,
             .is_partial = is_partial(view),
             .stalls_without_spare =
                 view.replicas.is_known() && stalls_without_spare(object, view.replicas.value)});
    }
    return workload;
}

}  // namespace gpuspec::verdict
