#include "gpuspec/cluster/demand.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::cluster {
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
    const std::string scheduler = pod.scheduler();
    note_if(!scheduler.empty() && scheduler != "default-scheduler" && scheduler != platform::hami_scheduler,
            "the scheduler " + scheduler);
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

/// Those of the admission plugin DefaultTolerationSeconds, and of the DaemonSet controller.
void add_implicit_tolerations(const kube::PodView& pod, kube::Tolerations& tolerations) {
    for (const char* condition : {"not-ready", "unreachable"}) {
        const std::string key = fmt::format("node.kubernetes.io/{}", condition);
        // The plugin gives way to the pod's own toleration of that key, even one whose value matches nothing.
        const auto is_own = [&](const kube::Toleration& own) {
            return own.tolerates({key, own.value.value_or(""), "NoExecute"});
        };
        if (pod.runs_on_every_node || std::ranges::none_of(tolerations, is_own)) {
            tolerations.push_back({key, std::nullopt, "NoExecute"});
        }
    }
    if (pod.runs_on_every_node) {
        for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
            tolerations.push_back(
                {fmt::format("node.kubernetes.io/{}", condition), std::nullopt, "NoSchedule"});
        }
    }
}

void read_asks(const kube::PodView& pod, std::string_view default_key, Demand& demand) {
    for (const kube::Container& container : pod.containers) {
        ContainerAsk ask{.ends_first = container.type == kube::ContainerType::Init};
        for (const document::Entry* entry : container.amounts()) {
            const auto amount = entry->value.quantity();
            if (!amount || kube::is_placeholder(entry->key)) {
                demand.obscured_by = fmt::format("the amount of {}", entry->key);
            }
            if ((catalog::mentions_accelerator(entry->key) || entry->key == default_key) &&
                amount != Quantity()) {
                ask.amounts[entry->key] = amount.value_or(Quantity()).units();
            }
        }
        if (!ask.amounts.empty()) {
            demand.asks.push_back(std::move(ask));
        }
    }
}

}  // namespace

Demand demand_of(const Node& object, const kube::PodView& pod, const std::string& namespace_name,
                 std::string_view default_key) {
    Demand demand{.path = pod.path.to_string(),
                  .replicas = pod.replicas,
                  .runs_on_every_node = pod.runs_on_every_node,
                  .requests = kube::effective_requests(pod),
                  .node_name = pod.field("nodeName").text(),
                  .selection = pod.selection(),
                  .tolerations = kube::read_tolerations(pod.field("tolerations")),
                  .labels = kube::read_labels((*pod.metadata)["labels"]),
                  .may_preempt = pod.field("priorityClassName").is_set(),
                  .stalls_without_spare = stalls_without_spare(object, pod.replicas.value_or(0)),
                  .unevaluated = find_unevaluated(pod)};
    read_asks(pod, default_key, demand);
    add_implicit_tolerations(pod, demand.tolerations);
    for (const Node& entry : pod.field("resourceClaims").items()) {
        demand.claims.push_back(kube::referenced_claim(entry, namespace_name));
    }
    for (const std::string_view key : {platform::hami_use_types, platform::hami_avoid_types,
                                       platform::hami_use_ids, platform::hami_avoid_ids}) {
        if (pod.annotations().has(key)) {
            demand.hami_annotations.emplace(key, pod.annotations()[key].text());
        }
    }
    const bool takes_fraction = pod.annotations().has("gpu-fraction") || pod.annotations().has("gpu-memory");
    demand.wants_accelerator = !demand.asks.empty() || !demand.claims.empty() || takes_fraction;
    if (takes_fraction || std::ranges::any_of(demand.requests, [](const auto& request) {
            return request.first.starts_with("volcano.sh/");
        })) {
        demand.obscured_by = takes_fraction ? "the KAI scheduler's shares" : "Volcano's shares";
    }
    for (const kube::Term& term : demand.selection) {
        for (const kube::Requirement& requirement : term) {
            if (kube::is_placeholder(requirement.key) ||
                std::ranges::any_of(requirement.values, kube::is_placeholder)) {
                demand.obscured_by = "the placeholder in the selector " + requirement.key;
            }
        }
    }
    const bool lacks_image = std::ranges::any_of(
        pod.containers, [](const kube::Container& container) { return !container.node->has("image"); });
    if (object["metadata"]["labels"].has("kueue.x-k8s.io/queue-name")) {
        demand.completed_by = "Kueue's admission";
    } else if (pod.is_partial && (lacks_image || pod.form != kube::Form::PodSpec)) {
        demand.completed_by = "the rest of the pod, which this object does not hold";
    }
    return demand;
}

}  // namespace gpuspec::cluster
