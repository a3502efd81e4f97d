// Pods that run together or not at all.
#include <fmt/core.h>

#include "gang_packing.hpp"
#include "journey.hpp"

namespace gpuspec::verdict {
namespace {

using Members = std::vector<Journey*>;

kube::GangShare share_of(const Journey& journey) {
    return journey.setting.pod_set.gang.value_or(kube::GangShare());
}

/// A cluster of pools alone leaves out the nodes without accelerators.
bool is_beyond_cluster(const Journey& journey) {
    return !journey.setting.pod_set.wants_accelerator && !journey.setting.cluster.has_live_nodes();
}

/// A role without accelerators takes nothing from the others, if a pool can start a machine of its own for
/// it.
bool gets_plain_machine(const Journey& journey, const Usage& now) {
    return !journey.setting.pod_set.wants_accelerator &&
           journey.scheduled.placed >= journey.scheduled.replicas &&
           journey.setting.pod_set.gang.value_or(kube::GangShare()).total == 0 &&
           Provisioning(journey.setting, journey.pod).find_doubtful(now) != nullptr;
}

void assume_node_for(const Journey& role, const Members& members) {
    for (Journey* member : members) {
        member->results.push_back(
            {.stage = Stage::Autoscaler,
             .assumed = {fmt::format("{}, which asks for no accelerator, gets a node {}",
                                     role.setting.pod_set.role,
                                     role.scheduled.is_left_to_pools ? "that a pool starts for it"
                                                                     : "that the snapshot does not show")}});
    }
}

Gang gang_of(const Members& members) {
    std::vector<const PodSet*> pod_sets;
    std::ranges::transform(members, std::back_inserter(pod_sets),
                           [](const Journey* member) { return &member->setting.pod_set; });
    Gang gang = Gang::of(pod_sets);
    for (std::size_t index = 0; index < members.size(); ++index) {
        gang.members[index].setting = &members[index]->setting;
        gang.members[index].pod = &members[index]->pod;
    }
    return gang;
}

std::optional<Stop> check_quotas(const Members& members, const Gang& gang) {
    std::map<std::pair<std::string, std::string>, std::pair<Quantity, std::vector<Quantity>>> by_limit;
    for (std::size_t index = 0; index < members.size(); ++index) {
        const std::optional<QuotaClaim>& claim = members[index]->quota;
        if (!claim) {
            continue;
        }
        for (const QuotaClaim::Limit& limit : claim->limits()) {
            auto& [hard, costs] = by_limit[{limit.quota.name, limit.resource}];
            hard = limit.hard;
            costs.resize(members.size());
            costs[index] = limit.each;
        }
    }
    for (const auto& [name, limit] : by_limit) {
        const auto& [hard, costs] = limit;
        if (const Quantity needed = hard - hard + gang.least_cost(costs); needed > hard) {
            return Stop{
                Verdict::Never,
                "its pods are never all created",
                {fmt::format("its {} need {} of {} at once, and the ResourceQuota {} allows {} in all",
                             count_of(gang.total, "pod"), needed.to_string(), name.second, name.first,
                             hard.to_string()),
                 "make the job smaller, or have the quota raised"}};
        }
    }
    return std::nullopt;
}

/// Gives the stop to every member that has none as bad. Only the first row tells it, unless one has already.
void share_stop(const Members& members, Stage stage, Stop stop) {
    for (Journey* member : members) {
        const StageResult* own = member->deciding();
        const Verdict verdict = own != nullptr && own->stop ? own->stop->verdict : Verdict::Fits;
        if (verdict != Verdict::Never && verdict != stop.verdict) {
            member->results.push_back({stage, stop});
            stop.is_echo = stop.is_echo || member->setting.pod_set.wants_accelerator;
        }
    }
}

/// The members wait for one that is stopped, if the gang cannot do without it.
void share_stop_of(const Journey& cause, const Members& members) {
    const StageResult* result = cause.deciding();
    if (result == nullptr || !result->stop) {
        return;
    }
    const PodSet& pod_set = cause.setting.pod_set;
    Stop stop = *result->stop;
    const std::string name = pod_set.object ? pod_set.object->title() : pod_set.role;
    stop.headline = fmt::format("it cannot run without {}", name);
    stop.why.reason = fmt::format("for {}, {}: {}", name, result->stop->headline, stop.why.reason);
    stop.is_echo = pod_set.wants_accelerator;
    share_stop(members, result->stage, std::move(stop));
}

void judge_gang(const Members& all, const Usage& now) {
    Members members = all;
    std::erase_if(members, [&](const Journey* member) {
        return (is_beyond_cluster(*member) && member->scheduled.placed < member->scheduled.replicas) ||
               gets_plain_machine(*member, now);
    });
    for (const Journey* left_out : all) {
        if (!is_among(left_out, members) && (left_out->scheduled.is_left_to_pools ||
                                             left_out->scheduled.placed < left_out->scheduled.replicas)) {
            assume_node_for(*left_out, members);
        }
    }
    const Gang gang = gang_of(members);
    const auto is_short = [](const Journey* member) {
        return member->scheduled.placed < share_of(*member).pods;
    };
    std::int64_t placed = 0;
    for (const Journey* member : members) {
        placed += member->scheduled.placed;
    }
    if (std::ranges::none_of(members, is_short) && placed >= gang.total) {
        return;
    }
    const auto ends = std::ranges::find_if(
        members, [&](const Journey* member) { return is_short(member) && member->has_ended(); });
    if (ends != members.end()) {
        share_stop_of(**ends, all);
        return;
    }
    const bool is_readable =
        !all.front()->setting.cluster.snapshot().lacks_nodes() &&
        std::ranges::all_of(members, [](const Journey* member) { return member->pod.unreadable.empty(); });
    if (auto stop = check_quotas(members, gang)) {
        share_stop(all, Stage::Admission, std::move(*stop));
    } else if (auto unpacked = is_readable ? pack_gang(gang, now) : std::nullopt) {
        // Nothing shows that waiting would help.
        for (Journey* member : all) {
            std::erase_if(member->results, [&](const StageResult& result) {
                return unpacked->stop.verdict == Verdict::Unknown && result.stage > Stage::Queue &&
                       result.stop && result.stop->verdict == Verdict::Busy;
            });
        }
        share_stop(all, unpacked->stage, std::move(unpacked->stop));
    } else {
        const auto waits = std::ranges::find_if(members, [&](const Journey* member) {
            return is_short(member) ||
                   (placed < gang.total && member->scheduled.placed < member->scheduled.replicas &&
                    !member->has_ended());
        });
        if (waits != members.end()) {
            share_stop_of(**waits, all);
        }
    }
}

}  // namespace

void judge_gangs(std::deque<Journey>& journeys, const Usage& now) {
    std::map<int, Members> gangs;
    for (Journey& journey : journeys) {
        if (const std::optional<kube::GangShare>& share = journey.setting.pod_set.gang) {
            gangs[share->gang].push_back(&journey);
        }
    }
    for (const auto& entry : gangs) {
        judge_gang(entry.second, now);
    }
}

}  // namespace gpuspec::verdict
