#pragma once

#include "filter.hpp"

namespace gpuspec::verdict {

class HostPortFilter final : public Filter {
public:
    HostPortFilter(const Cluster& cluster, const Pod& pod) : cluster_(cluster), ports_(pod.host_ports) {}

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Shortage shortage(const Miss& miss, const Usage& usage, std::size_t host) const override;

private:
    /// Null if the port is free.
    [[nodiscard]] const cluster::RunningPod* holder_of(const kube::HostPort& port, const Usage& usage,
                                                       std::size_t host) const;

    const Cluster& cluster_;
    const std::vector<kube::HostPort>& ports_;
};

}  // namespace gpuspec::verdict
