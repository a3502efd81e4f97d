#include "gpuspec/cluster/survey.hpp"

namespace gpuspec::cluster {
namespace {

/// How many more of an offer's devices can be allocated, each with its default share.
std::int64_t count_available(const Devices& devices, const Offer& offer, DeviceUsage& usage) {
    constexpr std::int64_t most_shares = 1000;
    std::vector<std::pair<std::size_t, kube::Quantities>> booked;
    for (const std::size_t device : offer.devices) {
        for (std::int64_t share = 0; share < (offer.sharing == spec::Sharing::None ? 1 : most_shares);
             ++share) {
            auto consumed = devices.offer(device, {}, usage);
            if (!consumed) {
                break;
            }
            devices.book(device, *consumed, 1, usage);
            booked.emplace_back(device, std::move(*consumed));
        }
    }
    for (const auto& [device, consumed] : booked) {
        devices.book(device, consumed, -1, usage);
    }
    return std::ssize(booked);
}

}  // namespace

std::vector<Stock> take_stock(const Cluster& cluster, const catalog::Catalog& catalog) {
    std::map<std::tuple<std::string, std::string, std::string, spec::Sharing, spec::Allocator>, Stock> stocks;
    DeviceUsage empty = cluster.empty().devices;
    DeviceUsage current = cluster.current().devices;
    for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
        const ClusterNode& host = cluster.nodes()[node];
        for (const Offer& offer : offers_of(cluster, node, catalog)) {
            std::int64_t total = 0;
            std::int64_t free = 0;
            if (offer.allocator == spec::Allocator::Dra) {
                total = count_available(cluster.devices(), offer, empty);
                free = count_available(cluster.devices(), offer, current);
            } else if (offer.allocator == spec::Allocator::Hami) {
                total = std::ssize(host.cards);
                for (std::size_t card = 0; card < host.cards.size(); ++card) {
                    free += host.cards[card].is_healthy &&
                                    cluster.current().cards[cluster.first_card(node) + card].tasks == 0
                                ? 1
                                : 0;
                }
            } else {
                const std::size_t slot = cluster.slot(node, *cluster.find_resource(offer.key));
                total = std::min<std::int64_t>(cluster.allocatable(slot), INT32_MAX);
                free = std::max<std::int64_t>(total - cluster.current().amounts[slot], 0);
            }
            const bool is_capped =
                offer.allocator == spec::Allocator::DevicePlugin && gives_only_one(host, offer.key);
            Stock& stock = stocks
                               .try_emplace({offer.model != nullptr ? offer.model->name : offer.product,
                                             offer.key, offer.partition, offer.sharing, offer.allocator},
                                            Stock{offer})
                               .first->second;
            stock.nodes += 1;
            stock.total += total;
            stock.free += free;
            stock.largest = std::max(stock.largest, host.is_cordoned ? 0
                                                    : is_capped      ? std::min<std::int64_t>(free, 1)
                                                                     : free);
        }
    }
    std::vector<Stock> all;
    all.reserve(stocks.size());
    for (auto& entry : stocks) {
        all.push_back(std::move(entry.second));
    }
    return all;
}

}  // namespace gpuspec::cluster
