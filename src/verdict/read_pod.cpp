#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "template_readers.hpp"

namespace gpuspec::verdict {
namespace {

/// The shares of an allocator with queues mean something only to its own scheduler.
void note_allocator(const platform::AllocatorDescription* allocator, Pod& out) {
    if (allocator != nullptr && allocator->queues && out.scheduler != allocator->scheduler) {
        out.unreadable = fmt::format("{}'s shares", allocator->title);
    }
}

void read_share(const Node& annotations, Pod& pod) {
    for (const auto& [allocator, role, entry] : platform::allocator_annotations(annotations)) {
        if (role == platform::AnnotationRole::Share) {
            pod.share = platform::read_kai_share(annotations);
            pod.unreadable = pod.share ? pod.unreadable : "the share " + quote(entry->value.text());
            note_allocator(allocator, pod);
        }
    }
}

void write_gpus(const kube::PodView& view, std::int64_t count, kube::PodResources& resources) {
    if (view.main_container() == nullptr) {
        resources.containers.emplace_back();
    }
    kube::ContainerResources& main =
        view.main_container() == nullptr
            ? resources.containers.back()
            : resources.containers[static_cast<std::size_t>(view.main_container() - view.containers.data())];
    const auto stated = std::ranges::find_if(
        main.requests, [](const auto& request) { return catalog::mentions_accelerator(request.first); });
    const std::string key(stated == main.requests.end() ? catalog::nvidia_key : stated->first);
    main.requests[key] = main.limits[key] = Quantity::of(count);
}

Strings implied_requests(const kube::Container& container) {
    Strings resources;
    for (const document::Entry& limit : container.resources()["limits"].entries()) {
        if (container.resources()["requests"].find(limit.key) == nullptr) {
            resources.push_back(limit.key);
        }
    }
    return resources;
}

void read_amounts(const kube::PodView& view, std::string_view default_key, Pod& pod) {
    pod.resources = kube::read_resources(view);
    if (view.written_gpus) {
        write_gpus(view, *view.written_gpus, pod.resources);
    }
    pod.requests = pod.resources.effective_requests();
    Strings unreadable_keys;
    for (const kube::Container& container : view.containers) {
        pod.implied_requests.push_back(implied_requests(container));
        for (const char* field : {"limits", "requests"}) {
            for (const document::Entry& entry : container.resources()[field].entries()) {
                if (!entry.value.quantity() || kube::is_placeholder_name(entry.key)) {
                    pod.unreadable = fmt::format("the amount of {}", unreadable_keys.emplace_back(entry.key));
                }
            }
        }
    }
    for (const kube::ContainerResources& container : pod.resources.containers) {
        cluster::ContainerAsk ask{.ends_first = container.type == kube::ContainerType::Init};
        for (const auto& [key, amount] : container.requests) {
            if ((catalog::mentions_accelerator(key) || key == default_key) &&
                (!amount.is_zero() || is_among(key, unreadable_keys))) {
                ask.amounts[key] = amount.units();
            }
        }
        if (!ask.amounts.empty()) {
            pod.asks.push_back(std::move(ask));
        }
    }
}

void read_volumes(const kube::PodView& view, Pod& pod) {
    for (const Node& volume : view.field("volumes").items()) {
        if (volume.has("persistentVolumeClaim")) {
            pod.volumes.push_back(
                {VolumeUse::Sharing::ByAll, volume["persistentVolumeClaim"]["claimName"].text()});
        } else if (volume.has("ephemeral")) {
            pod.volumes.push_back({VolumeUse::Sharing::PerPod, volume["name"].text(),
                                   volume["ephemeral"]["volumeClaimTemplate"]["spec"]});
        }
        for (const char* disk : {"gcePersistentDisk", "awsElasticBlockStore", "azureDisk", "iscsi", "rbd"}) {
            if (volume.has(disk)) {
                pod.unevaluated.push_back(fmt::format("the {} volume {}", disk, volume["name"].text()));
            }
        }
    }
}

void note_placeholders(const kube::Term& term, Pod& pod) {
    for (const kube::Requirement& requirement : term) {
        if (kube::is_placeholder(requirement.key) || requirement.has_placeholder()) {
            pod.unreadable = "the placeholder in the selector " + requirement.key;
        }
    }
}

/// A name that has yet to be filled in is absent from every cluster, which proves nothing.
void note_placeholders(Pod& pod) {
    Strings names{pod.runtime_class, pod.quota_traits.priority_class, pod.node_name};
    for (const VolumeUse& volume : pod.volumes) {
        names.push_back(volume.claim);
        names.push_back(volume.spec["storageClassName"].text());
    }
    for (const kube::SpreadConstraint& constraint : pod.spread) {
        names.push_back(constraint.topology_key);
    }
    for (const kube::PodTerm& term : pod.affinity) {
        names.push_back(term.topology_key);
        note_placeholders(term.selector.value_or(kube::Term()), pod);
    }
    if (const auto name = std::ranges::find_if(names, kube::is_placeholder); name != names.end()) {
        pod.unreadable = "the placeholder " + quote(*name);
    }
    for (const kube::Term& term : pod.selection) {
        note_placeholders(term, pod);
    }
}

}  // namespace

void Pod::select(const kube::Labels& more) {
    for (const auto& [key, value] : more) {
        node_selector.emplace(key, value);
        selection = kube::both(selection, {{{key, kube::Operator::In, {value}}}});
    }
}

Pod read_pod(const kube::PodView& view, const std::string& namespace_name, kube::Labels labels,
             std::string_view default_key) {
    const Node& affinity = view.field("affinity");
    Pod pod{.node_name = view.field("nodeName").text(),
            .selection = view.selection(),
            .node_selector = kube::read_labels(view.field("nodeSelector")),
            .tolerations = kube::read_tolerations(view.field("tolerations")),
            .affinity = kube::read_pod_terms(affinity["podAffinity"], namespace_name, labels),
            .anti_affinity = kube::read_pod_terms(affinity["podAntiAffinity"], namespace_name, labels),
            .spread = kube::read_spread_constraints(view, labels),
            .host_ports = kube::read_host_ports(view),
            .scheduler = view.scheduler(),
            .runtime_class = view.field("runtimeClassName").text(),
            .priority = view.field("priority").integer(),
            .may_preempt = view.field("preemptionPolicy").text() != "Never"};
    pod.labels = std::move(labels);
    read_amounts(view, default_key, pod);
    pod.quota_traits = cluster::read_quota_traits(view, pod.resources);
    read_volumes(view, pod);
    if (!view.field("schedulingGates").is_empty()) {
        pod.unevaluated.emplace_back("a scheduling gate");
    }
    for (const Node& entry : view.field("resourceClaims").items()) {
        pod.claims.push_back(kube::referenced_claim(entry, namespace_name));
    }
    for (const auto& request : pod.requests) {
        const platform::AllocatorDescription* allocator = platform::allocator_of_key(request.first);
        note_allocator(allocator, pod);
        if (allocator != nullptr && !cluster::keeper_of_key(request.first)) {
            pod.unevaluated.push_back(
                fmt::format("how {} fits {} on its cards", allocator->title, request.first));
        }
    }
    if (view.annotations()[cluster::volcano_mode_annotation].text() == "mig") {
        pod.unevaluated.emplace_back("Volcano's choice of MIG instances");
    }
    pod.annotations = kube::read_labels(view.annotations());
    read_share(view.annotations(), pod);
    note_placeholders(pod);
    return pod;
}

}  // namespace gpuspec::verdict
