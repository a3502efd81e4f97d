#include "filters.hpp"

namespace gpuspec::verdict {

Filters::Filters(const Setting& setting, const Pod& for_pod)
    : cluster(setting.cluster),
      pod(for_pod),
      node_name(cluster, pod),
      node_affinity(cluster, pod.selection),
      taints(cluster, pod),
      devices(setting, pod),
      resources(setting, pod, devices),
      plugin(cluster, pod, devices) {}

Survey Filters::survey(Usage& usage) const {
    // The nodes of a pool are alike only as long as the pod names none of them.
    cluster.find_host(pod.node_name, usage);
    for (const std::string& name : node_affinity.named_nodes()) {
        cluster.find_host(name, usage);
    }
    Survey found{.trouble = devices.outlook()};
    for (const std::size_t host : usage.hosts()) {
        if (!node_affinity.passes(usage, host, nullptr) || !taints.passes(usage, host, nullptr) ||
            !node_name.passes(usage, host, nullptr)) {
            continue;
        }
        found.eligible.push_back(host);
        if (!resources.passes(usage, host, nullptr)) {
            continue;
        }
        found.has_counted_room = true;
        if (!plugin.passes(usage, host, nullptr)) {
            found.refusing.push_back(host);
            continue;
        }
        const DeviceTrial trial = devices.take(usage, host, cluster::Devices::Booking::Undo);
        found.trouble.add(trial.trouble);
        if (!trial.miss) {
            found.open.push_back(host);
        }
    }
    if (found.trouble.abort) {
        found.open.clear();
    }
    return found;
}

Misses Filters::misses(Usage& usage, std::size_t host) const {
    Misses found;
    for (const Filter* filter :
         std::initializer_list<const Filter*>{&node_name, &resources, &node_affinity, &taints}) {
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

}  // namespace gpuspec::verdict
