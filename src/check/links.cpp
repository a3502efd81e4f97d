// What can be told only once every object is read.
#include "context.hpp"

namespace gpuspec::check {

bool Links::needs_claims() const {
    return !launches.empty() || !uses.empty() || !claim_findings.empty();
}

void Links::append(Links other) {
    for (auto& [key, claim] : other.claims) {
        define_claim(key, std::move(claim));
    }
    channel_templates.merge(other.channel_templates);
    std::ranges::move(other.launches, std::back_inserter(launches));
    std::ranges::move(other.uses, std::back_inserter(uses));
    std::ranges::move(other.flavors, std::back_inserter(flavors));
    std::ranges::move(other.cohort_parents, std::back_inserter(cohort_parents));
    std::ranges::move(other.mps_asks, std::back_inserter(mps_asks));
    std::ranges::move(other.renamed_keys, std::back_inserter(renamed_keys));
    std::ranges::move(other.claim_findings, std::back_inserter(claim_findings));
    std::ranges::move(other.toleration_slips, std::back_inserter(toleration_slips));
    std::ranges::move(other.taints, std::back_inserter(taints));
    std::ranges::move(other.privileged_asks, std::back_inserter(privileged_asks));
    allows_several_mps_replicas = allows_several_mps_replicas || other.allows_several_mps_replicas;
    for (auto& [name, part] : other.pools) {
        SlicePool& pool = pools[name];
        pool.slices += part.slices;
        pool.expected_slices = std::max(pool.expected_slices, part.expected_slices);
        std::ranges::move(part.counters, std::back_inserter(pool.counters));
        std::ranges::move(part.uses, std::back_inserter(pool.uses));
    }
}

void check_links(const Links& links, const cluster::Cluster* cluster, const cluster::Objects& input,
                 Diagnostics& diagnostics) {
    const cluster::Objects none;
    const cluster::KnownObjects objects(cluster != nullptr ? cluster->snapshot().objects : none, input);
    check_claim_links(links, diagnostics);
    settle_launches(links, diagnostics);
    for (const Links::MpsAsk& ask : links.mps_asks) {
        diagnostics.push_back(links.allows_several_mps_replicas ? ask.if_allowed : ask.if_refused);
    }
    check_queue_references(links, objects, diagnostics);
    settle_toleration_slips(links, cluster, diagnostics);
    settle_privileged_asks(links, cluster, objects, diagnostics);
}

}  // namespace gpuspec::check
