#include "host_ports.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {

const cluster::RunningPod* HostPortFilter::holder_of(const kube::HostPort& port, const Usage& usage,
                                                     std::size_t host) const {
    const auto holds_it = [&](const cluster::RunningPod& pod) {
        return std::ranges::any_of(pod.host_ports,
                                   [&](const kube::HostPort& other) { return port.conflicts_with(other); });
    };
    if (const auto& daemons = cluster_.node(usage[host].node).daemons; daemons && holds_it(*daemons)) {
        return daemons.get();
    }
    for (const cluster::RunningPod* pod : cluster_.pods_on(host)) {
        if (holds_it(*pod) && usage.counts(*pod)) {
            return pod;
        }
    }
    for (auto [entry, end] = usage.placed.equal_range(host); entry != end; ++entry) {
        if (holds_it(*entry->second.pod)) {
            return entry->second.pod.get();
        }
    }
    return nullptr;
}

bool HostPortFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    for (std::size_t index = 0; index < ports_.size(); ++index) {
        if (const cluster::RunningPod* holder = holder_of(ports_[index], usage, host)) {
            return fail(why, [&] {
                const char* pod =
                    holder->tenure == cluster::Tenure::Passing ? "another pod" : "a DaemonSet or static pod";
                return Miss{this,
                            index,
                            {fmt::format("{} on the host port {}", pod, ports_[index].port),
                             "use another port, or none of the host"}};
            });
        }
    }
    return true;
}

Shortage HostPortFilter::shortage(const Miss& miss, const Usage& usage, std::size_t host) const {
    Shortage shortage{fmt::format("the host port {}", ports_[miss.index].port)};
    if (const cluster::RunningPod* holder = holder_of(ports_[miss.index], usage, host);
        holder != nullptr && !holder->node.empty()) {
        shortage.held.blame(*holder);
    }
    return shortage;
}

}  // namespace gpuspec::verdict
