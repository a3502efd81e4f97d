#pragma once

#include <set>

#include "../occupants.hpp"

namespace gpuspec::verdict::kueue {

/// Kueue keeps its quotas by flavor and resource.
struct Account {
    std::string flavor;
    std::string resource;

    auto operator<=>(const Account&) const = default;
};

using Holdings = std::map<Account, Quantity>;

/// One of Kueue's Workloads that has not finished.
struct Holder {
    std::string title;          ///< Of its owner, with the namespace.
    std::string cluster_queue;  ///< Empty while it waits.
    Holdings holdings;
    Ending ending = Ending::Possible;
};

/// The Workloads of the snapshot.
class Workloads {
public:
    Workloads(const KnownObjects& objects, const Cluster& cluster);

    [[nodiscard]] const std::vector<Holder>& all() const { return holders_; }
    /// Those of an object, and of its running pods.
    [[nodiscard]] std::set<const Holder*> of(const Workload& workload,
                                             const std::vector<const cluster::RunningPod*>& pods) const;

    /// What their charges show of Kueue's configuration: resources that it leaves out, and that it derives.
    std::set<std::string> excused;
    std::set<std::string> derived;

private:
    void compare(const Node& pod_set, const Node& usage);

    std::vector<Holder> holders_;
    std::multimap<std::string, std::size_t> by_owner_;
};

}  // namespace gpuspec::verdict::kueue
