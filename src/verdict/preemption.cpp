// The scheduler's preemption: it looks at one node at a time, and frees no devices of claims.
#include "filters.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::RunningPod;

/// Evicts as few of the host's pods as let one more replica in, sparing the higher priorities. If not even
/// all of them do, it evicts none.
std::optional<std::vector<const RunningPod*>> make_room(Filters& filters, std::size_t host) {
    std::vector<const RunningPod*> victims;
    for (const RunningPod* other : filters.cluster.pods_on(host)) {
        if (other->priority < filters.pod.priority && other->tenure != cluster::Tenure::Static &&
            filters.usage.counts(*other)) {
            filters.evict(*victims.emplace_back(other), host);
        }
    }
    const auto fits = [&] {
        return filters.has_room(host) && filters.plugin.passes(filters.usage, host, nullptr) &&
               filters.devices.passes(filters.usage, host, nullptr);
    };
    if (!fits()) {
        std::ranges::for_each(victims, [&](const RunningPod* other) { filters.restore(*other, host); });
        return std::nullopt;
    }
    std::ranges::stable_sort(victims, std::greater(), &RunningPod::priority);
    std::vector<const RunningPod*> needed;
    for (const RunningPod* other : victims) {
        filters.restore(*other, host);
        if (!fits()) {
            filters.evict(*needed.emplace_back(other), host);
        }
    }
    return needed;
}

}  // namespace

Preemption try_preemption(const Filters& filters, std::int64_t wanted) {
    Preemption preemption;
    if (!can_preempt(filters.pod, filters.cluster)) {
        return preemption;
    }
    Usage trial = filters.usage;
    Filters on_trial(filters.setting, filters.pod, trial);
    const Survey survey = on_trial.survey();
    for (const std::size_t host : survey.eligible) {
        while (preemption.gained < wanted && !filters.cluster.pods_on(host).empty()) {
            const auto victims = make_room(on_trial, host);
            Trouble unused;
            if (!victims || on_trial.book(host, 1, unused) == 0) {
                break;
            }
            ++preemption.gained;
            for (const RunningPod* victim : *victims) {
                preemption.victims.push_back(victim->title());
            }
        }
    }
    return preemption;
}

}  // namespace gpuspec::verdict
