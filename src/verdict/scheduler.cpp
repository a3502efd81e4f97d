#include <fmt/core.h>

#include "provision.hpp"

namespace gpuspec::verdict {
namespace {

const Rule rolling_update_stalls({
    .name = "rolling-update-stalls",
    .severity = Severity::Warning,
    .summary = "A rolling update has no spare GPU for its first new pod",
    .explanation =
        "With fewer than four replicas, the default strategy stops no old pod until a new one is ready, and "
        "the new one waits for the GPU of an old one.",
    .source = "Kubernetes' Deployment controller",
    .snapshot = one_gpu_node,
    .failing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  strategy: {type: Recreate}\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
});

constexpr std::size_t most_named_nodes = 20;

/// A volume that is made before any node is chosen may come to stand in a zone without room.
bool may_miss_zone(const Filters& filters, const Binding& binding, const Hosts& open) {
    if (!binding.is_immediate || !binding.is_provisioned || binding.bound) {
        return false;
    }
    const auto& zones = filters.cluster.domains(std::string(kube::zone_label));
    std::set<std::optional<std::int32_t>> without_room;
    for (std::size_t node = 0; node < filters.cluster.nodes().size(); ++node) {
        if (zones[node] && filters.cluster.node(node).meets(binding.allowed)) {
            without_room.insert(zones[node]);
        }
    }
    for (const std::size_t host : open) {
        without_room.erase(zones[filters.usage[host].node]);
    }
    return !without_room.empty();
}

/// What the filters could not evaluate for the first replica.
void note_open_questions(const Filters& filters, const Hosts& open, StageResult& result) {
    result.unknowns = filters.pod.unevaluated;
    std::ranges::copy(filters.pod_affinity.doubts(), std::back_inserter(result.unknowns));
    for (const Binding& binding : filters.volumes.bindings()) {
        if (!binding.doubt.empty()) {
            append_unique(result.unknowns, binding.doubt);
        } else if (may_miss_zone(filters, binding, open)) {
            result.unknowns.push_back(
                fmt::format("the zone in which the volume of the claim {} is made, since its class does not "
                            "wait for the pod",
                            binding.claim));
        }
        if (binding.doubt.empty() && binding.is_shared && filters.setting.pod_set.replicas.value > 1) {
            result.assumed.push_back(fmt::format(
                "the volume of the claim {} can be attached to the nodes of all replicas", binding.claim));
        }
    }
    if (!filters.cluster.snapshot().has_pods) {
        result.assumed.push_back(not_saved("no running pods"));
    }
}

/// Of the open hosts, those that exist.
void count_open_nodes(const Cluster& cluster, const Usage& now, Hosts open, Scheduled& scheduled) {
    std::erase_if(open, [&](std::size_t host) { return cluster.node(now[host].node).origin.has_value(); });
    scheduled.node_count = now.count_nodes(open);
    scheduled.node_names = cluster.first_names(now, open, most_named_nodes);
    for (const std::size_t host : open) {
        if (const std::string& assumed = cluster.node(now[host].node).assumed;
            !assumed.empty() && scheduled.result.assumed.size() < most_names) {
            append_unique(scheduled.result.assumed, assumed);
        }
    }
}

void record_new_nodes(const Cluster& cluster, const Pod& pod, const Usage& now, const NewNodes& new_nodes,
                      Scheduled& scheduled) {
    scheduled.needs_scale_up = new_nodes.are_used;
    std::map<std::pair<std::size_t, std::string>, std::int64_t> counts;
    for (const auto& [node, count] : new_nodes.started) {
        const cluster::Origin origin = cluster.node(node).origin.value_or(cluster::Origin());
        counts[{origin.pool, origin.machine}] += count;
        if (pod.requests.contains(cluster::disk_resource) &&
            cluster.node(node).amount_of(cluster::disk_resource) == cluster::unlimited) {
            append_unique(scheduled.result.assumed,
                          "the new nodes have the ephemeral storage that it requests");
        }
    }
    for (const auto& [origin, count] : counts) {
        const Pool& pool = cluster.scaling().pools[origin.first];
        scheduled.new_nodes.push_back({pool.name, pool.title, origin.second, count});
        for (const std::string& assumed : pool.assumed) {
            append_unique(scheduled.result.assumed, assumed);
        }
    }
    for (std::size_t host = cluster.nodes().size(); host < now.size() && !counts.empty(); ++host) {
        if (now[host].members.count > 0 && new_nodes.started.contains(now[host].node)) {
            scheduled.open.push_back(host);
        }
    }
}

}  // namespace

Scheduled schedule(const Setting& setting, const Pod& pod, std::int64_t admitted, Usage& now) {
    const PodSet& pod_set = setting.pod_set;
    if (setting.cluster.snapshot().lacks_nodes()) {
        return {.result = {.stage = Stage::Scheduler,
                           .unknowns = {"the cluster's nodes, which the user may not list"}},
                .replicas = pod_set.replicas.value};
    }
    if (!pod.unreadable.empty()) {
        return {.result = {Stage::Scheduler, cannot_tell(pod.unreadable)},
                .replicas = pod_set.replicas.value};
    }
    std::optional<Filters> filters(std::in_place, setting, pod, now);
    Survey survey = filters->survey();
    Scheduled scheduled{
        .result = {Stage::Scheduler},
        .replicas = pod_set.runs_on_every_node ? now.count_nodes(survey.eligible) : pod_set.replicas.value,
        .open = survey.open,
        .refusing = survey.refusing};
    StageResult& result = scheduled.result;
    count_open_nodes(setting.cluster, now, survey.open, scheduled);
    note_open_questions(*filters, survey.open, result);

    const std::int64_t wanted = std::min(scheduled.replicas, admitted);
    Placement placement = place(*filters, survey, wanted);
    Provisioning pools(setting, pod);
    if (const std::size_t hosts = now.size();
        placement.placed < wanted && !survey.trouble.abort && placement.trouble.doubt.empty()) {
        scheduled.is_left_to_pools = !pod_set.wants_accelerator && pools.find_doubtful(now) != nullptr;
        placement.add(scheduled.is_left_to_pools ? Placement{.placed = wanted - placement.placed}
                                                 : pools.grow(now, placement.placed, wanted));
        if (now.size() > hosts) {
            filters.emplace(setting, pod, now, nullptr, placement.placed);
        }
    }
    scheduled.placed = placement.placed;
    record_new_nodes(setting.cluster, pod, now, placement.new_nodes, scheduled);
    survey.trouble.add(placement.trouble);
    if (scheduled.placed < wanted || (survey.open.empty() && scheduled.placed == 0)) {
        explain_shortfall(*filters, pools, wanted, survey.trouble, scheduled);
    }
    if (!survey.trouble.doubt.empty()) {
        result.unknowns.push_back(survey.trouble.doubt);
    }
    if (pod.share && scheduled.needs_scale_up) {
        result.unknowns.emplace_back(
            "KAI's node-scale-adjuster, without which no node starts for a share of a GPU");
    }
    if (!placement.tie.empty()) {
        result.unknowns.push_back(
            fmt::format("the node that the first replica gets, since {}", placement.tie));
    }
    if (!result.stop && pod_set.stalls_without_spare && filters->survey().open.empty() &&
        !pools.may_grow(now)) {
        result.warnings_if_fits.push_back(diagnose(
            rolling_update_stalls, {},
            "the replicas leave no room for one more, so a rolling update would wait for ever for its first "
            "new pod",
            "set strategy.rollingUpdate to {maxSurge: 0, maxUnavailable: 1}, or strategy.type to Recreate"));
    }
    return scheduled;
}

}  // namespace gpuspec::verdict
