// Who holds a cluster's accelerators.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/survey.hpp"

namespace gpuspec::cluster {
namespace {

void add_keys(const RunningPod& pod, Holding& holding) {
    for (const auto& [key, amount] : pod.requests) {
        if (counts_accelerators(key)) {
            holding.keys.push_back(key);
            holding.count += std::min<std::int64_t>(amount, INT32_MAX);
        }
    }
    if (holding.keys.empty() && (pod.share || !pod.cards.empty())) {
        holding.keys.emplace_back(catalog::nvidia_key);
        holding.count = pod.share ? pod.share->devices : std::ssize(pod.cards);
    }
    for (const auto& request : pod.requests) {
        if (holding.keys.empty() && contains(request.first, "/") &&
            catalog::mentions_accelerator(request.first)) {
            holding.keys.push_back(request.first);
            holding.count = 1;
        }
    }
}

void add_claim(const Allocation& allocation, Holding& holding) {
    for (const AllocatedDevice& device : allocation.devices) {
        if (const std::string driver = device.id.substr(0, device.id.find('/'));
            catalog::mentions_accelerator(driver)) {
            append_unique(holding.keys, driver);
            ++holding.count;
            holding.of_others_claims += allocation.users.front() == holding.pod->name ? 0 : 1;
        }
    }
}

const catalog::Model* first_model(const std::vector<Offer>& offers) {
    const auto known =
        std::ranges::find_if(offers, [](const Offer& offer) { return offer.model != nullptr; });
    return known == offers.end() ? nullptr : known->model;
}

}  // namespace

bool counts_accelerators(std::string_view key) {
    const auto info = catalog::describe_key(key);
    if (info) {
        return info->counts_devices() || key == catalog::volcano_count_key;
    }
    const auto names_part = [&](std::string_view word) {
        return contains(key.substr(key.find('/') + 1), word);
    };
    return contains(key, "/") && catalog::mentions_accelerator(key) &&
           std::ranges::none_of(std::array{"mem", "core", "percent", "ratio"}, names_part);
}

std::vector<Holding> list_holdings(const Cluster& cluster, const catalog::Catalog& catalog) {
    std::multimap<const RunningPod*, const Allocation*> claims;
    for (const Allocation& allocation : cluster.snapshot().allocations) {
        for (const std::string& user : allocation.users) {
            claims.emplace(cluster.find_pod(allocation.claim.namespace_name, user), &allocation);
        }
    }
    std::map<std::size_t, const catalog::Model*> models;
    std::vector<Holding> holdings;
    for (const RunningPod& pod : cluster.snapshot().pods) {
        Holding holding{&pod};
        add_keys(pod, holding);
        for (auto [entry, end] = claims.equal_range(&pod); entry != end; ++entry) {
            add_claim(*entry->second, holding);
        }
        if (pod.node.empty() || holding.count == 0 || reserves_shared_gpu(pod)) {
            continue;
        }
        if (const std::optional<std::size_t> host = cluster.host_of(pod)) {
            const auto [entry, is_new] = models.try_emplace(*host);
            if (is_new) {
                entry->second = first_model(offers_of(cluster, cluster.current()[*host].node, catalog));
            }
            holding.model = entry->second;
        }
        holdings.push_back(std::move(holding));
    }
    return holdings;
}

}  // namespace gpuspec::cluster
