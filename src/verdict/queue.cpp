#include "queue.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::verdict {
namespace {

std::string cure_absent(const KnownObjects& objects, const Wanted& wanted) {
    const Strings names = objects.names(wanted.kind, wanted.namespace_name);
    Strings elsewhere;
    for (const Node* object : objects.everywhere(wanted.kind)) {
        if (kube::name_of(*object) == wanted.name) {
            elsewhere.push_back(kube::namespace_of(*object));
        }
    }
    std::string cure =
        names.empty() ? "create it" : "create it, or use one that is there: " + first_few(names);
    if (!elsewhere.empty()) {
        cure = fmt::format("there is one in the namespace {}, which serves only that; {}",
                           first_few(elsewhere), cure);
    }
    return did_you_mean(wanted.name, names, cure);
}

}  // namespace

void Queued::add(const Indices& pod_sets, StageResult result) {
    for (const std::size_t index : pod_sets) {
        tickets[index].results.push_back(result);
        if (result.stop && workload.pod_sets[index].wants_accelerator) {
            result.stop->is_echo = true;
        }
    }
}

// Kueue comes first: the pods that it admits may then go to either scheduler.
Queues::Queues(const Scene& scene) : ledgers_{open_kueue(scene), open_volcano(scene), open_kai(scene)} {}

bool Queues::take(const Workload& workload) const {
    return std::ranges::any_of(ledgers_, [&](const auto& ledger) { return ledger->takes(workload); });
}

std::optional<Queued> Queues::enqueue(const Workload& workload, const Arrival& arrival) const {
    std::optional<Queued> queued;
    for (const std::unique_ptr<Ledger>& ledger : ledgers_) {
        if (!ledger->takes(workload)) {
            continue;
        }
        if (!queued) {
            queued = Queued{workload};
            for (std::size_t index = 0; index < workload.pod_sets.size(); ++index) {
                queued->tickets.push_back({index});
            }
        }
        ledger->admit(*queued, arrival);
    }
    return queued;
}

StageResult check_scheduler(const Pod& pod) {
    const bool is_known = pod.scheduler.empty() || pod.scheduler == "default-scheduler" ||
                          platform::allocator_of_scheduler(pod.scheduler) != nullptr;
    return {.stage = Stage::Queue,
            .unknowns = is_known ? Strings() : Strings{"the scheduler " + pod.scheduler}};
}

bool preempts_by_priority(const Pod& pod) {
    const platform::AllocatorDescription* own = platform::allocator_of_scheduler(pod.scheduler);
    return own == nullptr || !own->queues;
}

const Node* find_wanted(const KnownObjects& objects, const Wanted& wanted, StageResult& result) {
    const Lookup found = objects.find(wanted.kind, wanted.name, wanted.namespace_name);
    const std::string subject = fmt::format("the {} {}", wanted.title, wanted.name);
    if (kube::is_placeholder_name(wanted.name)) {
        result.unknowns.push_back(
            fmt::format("the {} {}, which is a placeholder", wanted.title, quote(wanted.name)));
        return nullptr;
    }
    switch (found.presence) {
    case Presence::Absent:
        hold_for_ever(fmt::format("{} has no {} {}",
                                  wanted.namespace_name.empty() ? "the cluster"
                                                                : "the namespace " + wanted.namespace_name,
                                  wanted.title, wanted.name),
                      cure_absent(objects, wanted), result);
        break;
    case Presence::NotSaved:
        result.unknowns.push_back(subject + ", of whose kind the snapshot has none");
        break;
    case Presence::Ambiguous:
        result.unknowns.push_back(subject + ", which the input defines in two ways");
        break;
    case Presence::Unreadable:
        result.unknowns.push_back(unreadable(wanted.kind, found));
        break;
    case Presence::Found:
        break;
    }
    return found.object;
}

void check_taken(const Workload& workload, kube::QueueSystem system, StageResult& result) {
    if (const auto refusal = workload.submission.refusals.find(system);
        refusal != workload.submission.refusals.end()) {
        hold_for_ever(fmt::format("{} does not take {}", kube::queue_titles[system], refusal->second),
                      "change that in the manifest", result);
    }
}

void hold_for_ever(std::string reason, std::string cure, StageResult& result) {
    if (!result.stop) {
        result.stop = {Verdict::Never, "its queue never admits it", {std::move(reason), std::move(cure)}};
    }
}

}  // namespace gpuspec::verdict
