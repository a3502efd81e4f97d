// The pods of a snapshot.
#include "gpuspec/cluster/waiting.hpp"
#include "gpuspec/kube/queues.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

Tenure tenure_of(const Node& metadata) {
    if (metadata["annotations"].has(mirror_annotation)) {
        return Tenure::Static;
    }
    for (const Node& owner : metadata["ownerReferences"].items()) {
        if (const std::string& kind = owner["kind"].text(); kind == "DaemonSet" || kind == "Node") {
            return kind == "Node" ? Tenure::Static : Tenure::DaemonSet;
        }
    }
    return Tenure::Passing;
}

bool names_namespaces(const Node& term) {
    return !term["namespaces"].is_empty() || term.has("namespaceSelector");
}

bool runs_on_default_runtime(const Node& pod) {
    const auto waits = [](const Node& container) { return container["state"].has("waiting"); };
    return pod["spec"]["runtimeClassName"].is_empty() && pod["status"]["phase"].text() == "Running" &&
           std::ranges::none_of(pod["status"]["containerStatuses"].items(), waits);
}

}  // namespace

QuotaTraits read_quota_traits(const kube::PodView& pod, const kube::PodResources& resources) {
    QuotaTraits traits{pod.field("priorityClassName").text(), pod.field("activeDeadlineSeconds").is_set(),
                       resources.is_best_effort()};
    for (const char* field : {"podAffinity", "podAntiAffinity"}) {
        const Node& affinity = pod.field("affinity")[field];
        traits.crosses_namespaces =
            traits.crosses_namespaces ||
            std::ranges::any_of(affinity[kube::required_terms_field].items(), names_namespaces) ||
            std::ranges::any_of(affinity["preferredDuringSchedulingIgnoredDuringExecution"].items(),
                                [](const Node& item) { return names_namespaces(item["podAffinityTerm"]); });
    }
    return traits;
}

std::optional<RunningPod> read_pod(const Node& object, ShapeCheck& check) {
    const Node& metadata = object["metadata"];
    const Node& spec = object["spec"];
    const Node& status = object["status"];
    check.require(spec, "containers", object);
    check.expect(spec["containers"], Kind::List);
    if (check.fault || has_ended(ObjectKind::Pod, object)) {
        return std::nullopt;
    }
    const std::vector<kube::PodView> views = kube::find_pods(object);
    const kube::PodView& view = views.front();
    for (const kube::Container& container : view.containers) {
        check.expect_quantities(container.resources()["requests"]);
        check.expect_quantities(container.resources()["limits"]);
    }
    const kube::PodResources resources = kube::read_resources(view, status);
    const kube::Amounts requests = resources.effective_requests();
    const kube::Amounts limits = resources.effective_limits();
    RunningPod pod{.namespace_name = kube::namespace_of(object),
                   .name = kube::name_of(object),
                   .node = spec["nodeName"].text(),
                   .requests = {requests.begin(), requests.end()},
                   .limits = {limits.begin(), limits.end()},
                   .owners = kube::owners_of(metadata),
                   .cards = read_card_uses(metadata["annotations"]),
                   .share = spec["schedulerName"].text() == kube::kai_scheduler
                                ? platform::read_kai_share(metadata["annotations"])
                                : std::nullopt,
                   .labels = kube::read_labels(metadata["labels"]),
                   .host_ports = kube::read_host_ports(view),
                   .quota_traits = read_quota_traits(view, resources),
                   .priority = spec["priority"].integer().value_or(0),
                   .tenure = tenure_of(metadata),
                   .is_terminating = metadata.has("deletionTimestamp"),
                   .always_restarts = spec["restartPolicy"].text() == "Always",
                   .runs_on_default_runtime = runs_on_default_runtime(object)};
    pod.anti_affinity =
        kube::read_pod_terms(spec["affinity"]["podAntiAffinity"], pod.namespace_name, pod.labels);
    for (const Node& volume : spec["volumes"].items()) {
        if (const Node& claim = volume["persistentVolumeClaim"]["claimName"]; claim.is_set()) {
            pod.volume_claims.push_back(claim.text());
        } else if (volume.has("ephemeral")) {
            pod.volume_claims.push_back(pod.name + "-" + volume["name"].text());
        }
    }
    for (const Node& claim : status["resourceClaimStatuses"].items()) {
        pod.own_device_claims.push_back(claim["resourceClaimName"].text());
    }
    return pod;
}

}  // namespace gpuspec::cluster
