#include "gang.hpp"

namespace gpuspec::verdict {

Gang Gang::of(const std::vector<const PodSet*>& pod_sets) {
    Gang gang;
    std::int64_t stated = 0;
    std::int64_t replicas = 0;
    for (const PodSet* pod_set : pod_sets) {
        const kube::GangShare share = pod_set->gang.value_or(kube::GangShare());
        gang.members.push_back({.needed = share.pods, .most = pod_set->replicas.value});
        gang.total += share.pods;
        stated = std::max(stated, share.total);
        replicas += pod_set->replicas.value;
    }
    stated = std::min(stated, replicas);
    for (GangMember& member : gang.members) {
        member.most = stated > gang.total ? member.most : member.needed;
    }
    gang.total = std::max(gang.total, stated);
    return gang;
}

Quantity Gang::least_cost(const std::vector<Quantity>& costs) const {
    Quantity sum;
    std::int64_t lacking = total;
    std::multimap<Quantity, std::int64_t> spare;
    for (std::size_t index = 0; index < members.size(); ++index) {
        sum += costs[index] * members[index].needed;
        lacking -= members[index].needed;
        spare.emplace(costs[index], members[index].most - members[index].needed);
    }
    for (const auto& [cost, count] : spare) {
        sum += cost * std::min(count, lacking);
        lacking -= std::min(count, lacking);
    }
    return sum;
}

}  // namespace gpuspec::verdict
