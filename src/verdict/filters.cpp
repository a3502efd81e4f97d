#include "filters.hpp"

namespace gpuspec::verdict {
namespace {

/// The nodes of a pool are alike only as long as the pod names none of them.
Usage& with_named_nodes_apart(const Cluster& cluster, const Pod& pod, const NodeAffinity& affinity,
                              Usage& usage) {
    cluster.find_host(pod.node_name, usage);
    for (const std::string& name : affinity.named_nodes()) {
        cluster.find_host(name, usage);
    }
    return usage;
}

cluster::RunningPod record_of(const Setting& setting, const Pod& pod) {
    cluster::RunningPod record{.namespace_name = setting.namespace_name(),
                               .name = setting.workload.object.name,
                               .labels = pod.labels,
                               .anti_affinity = pod.anti_affinity,
                               .host_ports = pod.host_ports};
    for (const VolumeUse& volume : pod.volumes) {
        if (volume.sharing == VolumeUse::Sharing::ByAll) {
            record.volume_claims.push_back(volume.claim);
        }
    }
    return record;
}

}  // namespace

Filters::Filters(const Setting& for_setting, const Pod& for_pod, Usage& state, const Usage* before,
                 std::int64_t first)
    : setting(for_setting),
      cluster(setting.cluster),
      pod(for_pod),
      earlier(before),
      first_replica(first),
      node_name(cluster, pod),
      node_affinity(cluster, pod.selection),
      usage(with_named_nodes_apart(cluster, pod, node_affinity, state)),
      taints(cluster, pod),
      devices(setting, pod),
      resources(setting, pod, devices),
      plugin(cluster, pod, devices),
      ports(cluster, pod),
      volumes(setting, pod, usage, first),
      pod_affinity(setting, pod, usage, before),
      spread(setting, pod, usage, node_affinity),
      record_(std::make_shared<const cluster::RunningPod>(record_of(setting, pod))) {}

bool Filters::has_room(std::size_t host) const {
    return resources.passes(usage, host, nullptr) && ports.passes(usage, host, nullptr) &&
           volumes.passes(usage, host, nullptr) && spread.passes(usage, host, nullptr) &&
           pod_affinity.passes(usage, host, nullptr);
}

Survey Filters::survey() const {
    Survey found{.trouble = devices.outlook()};
    for (const Binding& binding : volumes.bindings()) {
        found.trouble.add({binding.failure});
    }
    for (const std::size_t host : usage.hosts()) {
        if (!node_affinity.passes(usage, host, nullptr) || !taints.passes(usage, host, nullptr) ||
            !node_name.passes(usage, host, nullptr)) {
            continue;
        }
        found.eligible.push_back(host);
        if (!has_room(host)) {
            continue;
        }
        found.has_counted_room = true;
        if (!plugin.passes(usage, host, nullptr)) {
            found.refusing.push_back(host);
        } else if (!devices.is_needed(usage[host].node)) {
            found.open.push_back(host);
        } else {
            const DeviceTrial trial = devices.take(usage, host, cluster::Devices::Booking::Undo);
            found.trouble.add(trial.trouble);
            if (!trial.miss) {
                found.open.push_back(host);
            }
        }
    }
    if (found.trouble.abort) {
        found.open.clear();
    }
    return found;
}

Misses Filters::misses(std::size_t host) const {
    Misses found;
    for (const Filter* filter : std::initializer_list<const Filter*>{
             &node_name, &resources, &node_affinity, &taints, &ports, &volumes, &spread, &pod_affinity}) {
        filter->passes(usage, host, &found);
    }
    const bool lacks_key =
        std::ranges::any_of(found, [&](const Miss& miss) { return resources.is_about_accelerator(miss); });
    if (!lacks_key && plugin.passes(usage, host, &found)) {
        devices.passes(usage, host, &found);
    }
    // Of a node without any such device, nothing else is worth telling.
    const auto unrelated = std::ranges::find(found, Distance::Unrelated, &Miss::distance);
    return unrelated == found.end() ? found : Misses{*unrelated};
}

bool Filters::replicas_interact() const {
    return !pod.host_ports.empty() || !pod.affinity.empty() || !pod_affinity.exclusive_topologies().empty() ||
           !spread.topologies().empty() || volumes.replicas_interact();
}

void Filters::account(const cluster::RunningPod& other, std::size_t host, std::int64_t count) {
    for (Filter* filter : std::initializer_list<Filter*>{&volumes, &pod_affinity, &spread}) {
        filter->account(other, usage, host, count);
    }
}

void Filters::evict(const cluster::RunningPod& other, std::size_t host) {
    cluster.evict(other, usage);
    account(other, host, -1);
}

void Filters::restore(const cluster::RunningPod& other, std::size_t host) {
    cluster.restore(other, usage);
    account(other, host, 1);
}

std::size_t Filters::split(std::size_t host, std::int64_t count) {
    const std::size_t rest = usage.split(host, count);
    pod_affinity.follow_split(host, rest);
    spread.follow_split(host, rest);
    return rest;
}

void Filters::start(std::size_t node, std::int64_t count) {
    cluster.charge(cluster.node(node), count, usage);
    new_nodes.started[node] += count;
}

std::int64_t Filters::widen(std::size_t host, std::size_t rest, std::int64_t most) {
    if (usage[rest].is_spare) {
        most = std::min(most, cluster.headroom(cluster.node(usage[rest].node), usage));
        start(usage[rest].node, most);
    }
    usage.widen(host, rest, most);
    return most;
}

std::int64_t Filters::book(std::size_t host, std::int64_t most, Trouble& trouble) {
    constexpr std::int64_t most_with_devices = 10'000;
    const cluster::ClusterNode& node = cluster.node(usage[host].node);
    if (usage[host].is_spare && cluster.headroom(node, usage) == 0) {
        return 0;
    }
    std::int64_t count = std::min(most, resources.room(usage, host));
    if (devices.is_needed(usage[host].node)) {
        const std::int64_t limit = std::min(count, most_with_devices);
        for (count = 0; count < limit; ++count) {
            const DeviceTrial trial = devices.take(usage, host, cluster::Devices::Booking::Keep);
            trouble.add(trial.trouble);
            if (trial.miss) {
                break;
            }
        }
    }
    if (count == 0) {
        return 0;
    }
    if (usage[host].is_spare) {
        usage.start(host);
        start(usage[host].node, 1);
    }
    new_nodes.are_used = new_nodes.are_used || node.origin;
    resources.book(usage, host, count);
    volumes.book(usage, host);
    account(*record_, host, count);
    const auto [first, end] = usage.placed.equal_range(host);
    if (first != end && std::prev(end)->second.pod == record_) {
        std::prev(end)->second.count += count;
    } else {
        usage.placed.emplace(host, cluster::PlacedPods{record_, count});
    }
    return count;
}

Usage emptied_for(const Setting& setting, const Pod& pod) {
    const Cluster& cluster = setting.cluster;
    Usage empty = cluster.empty();
    cluster.release(setting.workload.object, pod.claims, empty);
    if (can_preempt(pod, cluster)) {
        for (const cluster::RunningPod* daemon : cluster.daemon_pods()) {
            if (daemon->priority < pod.priority && empty.counts(*daemon)) {
                cluster.evict(*daemon, empty);
            }
        }
    }
    return empty;
}

}  // namespace gpuspec::verdict
