#include "doubts.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::verdict::kueue {
namespace {

bool preempts(const ClusterQueue& queue) {
    return std::ranges::any_of(std::array{"withinClusterQueue", "reclaimWithinCohort"},
                               [&](const char* field) {
                                   const std::string& policy = (*queue.spec)["preemption"][field].text();
                                   return !policy.empty() && policy != "Never";
                               });
}

bool shares_fairly(const ClusterQueue& queue) {
    return queue.spec->has("fairSharing") || queue.status->has("fairSharing");
}

std::string fair_sharing(const ClusterQueue& queue) {
    return "fair sharing in the cohort of " + queue.title();
}

std::string preemption(const ClusterQueue& queue) {
    return "preemption in " + queue.title();
}

Strings checks_of(const ClusterQueue& queue, const Assignment& assignment) {
    Flavors all;
    for (const Flavors& flavors : assignment.flavors) {
        std::ranges::copy(flavors, std::back_inserter(all));
    }
    return queue.checks_of(flavor_names(all));
}

void doubt_flavor(const ResourceGroup& group, const Demand& demand, const Flavor& flavor, Strings& doubts) {
    if (flavor.has_topology) {
        append_unique(doubts, "Kueue's topology-aware placement");
    }
    if (!flavor.doubt.empty()) {
        append_unique(doubts, flavor.doubt);
    }
    if (find_mismatch(demand, flavor, group.flavors)) {
        append_unique(doubts,
                      fmt::format("Kueue's version, since v0.18.0 passes over the flavor {} for a label that "
                                  "only other flavors have",
                                  flavor.name));
    }
}

/// Of two values for one label, Kueue takes either.
bool have_conflict(const Flavors& flavors) {
    kube::Labels all;
    return std::ranges::any_of(flavors, [&](const Flavor* flavor) {
        return std::ranges::any_of(flavor->labels, [&](const auto& label) {
            return all.insert(label).first->second != label.second;
        });
    });
}

}  // namespace

Strings flavor_names(const Flavors& flavors) {
    Strings names;
    for (const Flavor* flavor : flavors) {
        append_unique(names, flavor->name);
    }
    return names;
}

Strings doubt_flavors(const ClusterQueue& queue, const Demands& demands, const Assignment& assignment) {
    Strings doubts;
    for (std::size_t index = 0; index < demands.size(); ++index) {
        const Flavors& given = assignment.flavors[index];
        for (const ResourceGroup& group : queue.groups) {
            for (const Flavor& flavor : group.flavors) {
                if (is_among(&flavor, given)) {
                    doubt_flavor(group, demands[index], flavor, doubts);
                }
            }
        }
        if (have_conflict(given)) {
            append_unique(doubts, fmt::format("which of the flavors {} sets the label that they disagree on",
                                              enumerate(flavor_names(given), "and")));
        }
    }
    const Node& fungibility = (*queue.spec)["flavorFungibility"];
    const bool prefers_preemption =
        (fungibility.has("whenCanPreempt") && fungibility["whenCanPreempt"].text() != "TryNextFlavor") ||
        (fungibility["preference"].text() == "PreemptionOverBorrowing" && assignment.borrows);
    const auto is_in_use = [](const Shortfall& each) {
        return each.needed <= each.room.ceiling && each.room.free < each.room.ceiling;
    };
    if (preempts(queue) && prefers_preemption && std::ranges::any_of(assignment.shortfalls, is_in_use)) {
        doubts.push_back(preemption(queue) + ", which may win it an earlier flavor");
    }
    return doubts;
}

Strings doubt_admission(const ClusterQueue& queue, const Assignment& assignment, std::int64_t pending) {
    Strings doubts;
    for (const std::string& check : checks_of(queue, assignment)) {
        doubts.push_back("the admission check " + check);
    }
    if (pending > 0 && (*queue.spec)["queueingStrategy"].text() == "StrictFIFO") {
        doubts.push_back(fmt::format("the {} waiting in {}, which is StrictFIFO",
                                     count_of(pending, "Workload"), queue.title()));
    }
    if (assignment.borrows && shares_fairly(queue)) {
        doubts.push_back(fair_sharing(queue));
    }
    return doubts;
}

std::string doubt_cover(const Cluster& cluster, const ClusterQueue& queue) {
    const auto is_made_up = [&](const std::string& name) {
        return !is_among(name, kube::compute_resources) && !name.starts_with("hugepages-") &&
               !name.starts_with("requests.") && !cluster.find_resource(name) &&
               !catalog::describe_key(name) && !catalog::intended_key(name);
    };
    for (const ResourceGroup& group : queue.groups) {
        if (const auto name = std::ranges::find_if(group.covered, is_made_up); name != group.covered.end()) {
            return fmt::format(
                "whether Kueue's configuration turns that into {}, which the queue covers and no node has",
                *name);
        }
    }
    return "";
}

std::string doubt_wait(const ClusterQueue& queue) {
    if (!preempts(queue)) {
        return "";
    }
    return shares_fairly(queue) ? preemption(queue) + " under fair sharing" : preemption(queue);
}

std::string doubt_cluster(const KnownObjects& objects, const ClusterQueue& queue,
                          const Assignment& assignment) {
    for (const std::string& name : checks_of(queue, assignment)) {
        const Node* check = objects.find(ObjectKind::AdmissionCheck, name).object;
        if (check == nullptr || (*check)["spec"]["controllerName"].text() == kube::kueue_key("multikueue")) {
            return fmt::format("the admission check {}, which may run it in another cluster", name);
        }
    }
    return "";
}

}  // namespace gpuspec::verdict::kueue
