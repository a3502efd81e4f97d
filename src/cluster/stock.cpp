#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/platform/nodes.hpp"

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

Supply supply_of(const Cluster& cluster, std::size_t host, const Offer& offer, DeviceUsage& unused,
                 Usage& current) {
    const ClusterNode& node = cluster.node(current[host].node);
    Supply supply{.offer = offer,
                  .is_echo = offer.accounting == spec::Accounting::Keys && !counts_accelerators(offer.key)};
    switch (offer.accounting) {
    case spec::Accounting::Claims:
        supply.total = count_available(cluster.devices(), offer, unused);
        supply.free = count_available(cluster.devices(), offer, current.devices());
        break;
    case spec::Accounting::Cards:
        supply.total = std::ssize(node.cards);
        for (std::size_t card = 0; card < node.cards.size(); ++card) {
            supply.free += node.cards[card].is_healthy && current.cards(host)[card].tasks == 0 ? 1 : 0;
        }
        break;
    case spec::Accounting::Keys:
        supply.total = std::min<std::int64_t>(node.amount_of(offer.key), INT32_MAX);
        if (const auto resource = cluster.find_resource(offer.key)) {
            supply.free = std::max<std::int64_t>(supply.total - current.amount(host, *resource), 0);
        }
        break;
    }
    return supply;
}

/// Neuron's plugin advertises the same chips as devices and as cores, and a pod may ask for either.
void reconcile_neuron(std::vector<Supply>& supplies) {
    const catalog::VendorRow& neuron = describe(catalog::Vendor::Neuron);
    const auto find = [&](std::string_view key) {
        return std::ranges::find_if(supplies, [&](const Supply& each) { return each.offer.key == key; });
    };
    const auto devices = find(neuron.key);
    const auto cores = find(neuron.other_key);
    if (devices == supplies.end() || cores == supplies.end() || cores->total < devices->total) {
        return;
    }
    const std::int64_t each = cores->total / devices->total;
    cores->free = std::max<std::int64_t>(cores->free - (devices->total - devices->free) * each, 0);
    devices->free = cores->free / each;
    for (Supply& supply : supplies) {
        supply.is_echo =
            supply.is_echo || supply.offer.key == neuron.other_key || supply.offer.key == neuron.retired_key;
    }
}

/// With the keys that no request is resolved to, such as Volcano's.
std::vector<Offer> all_offers_of(const Cluster& cluster, std::size_t index, const catalog::Catalog& catalog) {
    std::vector<Offer> offers = offers_of(cluster, index, catalog);
    if (const ClusterNode& node = cluster.node(index); node.amount_of(catalog::volcano_count_key) > 0) {
        offers.push_back({.key = std::string(catalog::volcano_count_key),
                          .model = platform::model_of_node(node.labels, catalog)});
    }
    return offers;
}

std::int64_t largest_request(const ClusterNode& node, const Offer& offer, std::int64_t free) {
    if (node.is_cordoned || (!node.is_ready && !node.is_starting)) {
        return 0;
    }
    const bool is_capped = offer.accounting == spec::Accounting::Keys &&
                           platform::gives_only_one(node.labels, offer.key, node.amount_of(offer.key));
    return is_capped ? std::min<std::int64_t>(free, 1) : free;
}

}  // namespace

std::vector<NodeStock> take_stock_by_node(const Cluster& cluster, const catalog::Catalog& catalog) {
    std::vector<NodeStock> stocks;
    DeviceUsage unused = cluster.devices().unused();
    Usage current = cluster.current();
    for (std::size_t host = 0; host < current.size(); ++host) {
        NodeStock stock{host};
        for (const Offer& offer : all_offers_of(cluster, current[host].node, catalog)) {
            stock.supplies.push_back(supply_of(cluster, host, offer, unused, current));
        }
        reconcile_neuron(stock.supplies);
        if (!stock.supplies.empty() || cluster.silence_of(current[host].node) != nullptr) {
            stocks.push_back(std::move(stock));
        }
    }
    return stocks;
}

std::vector<Stock> take_stock(const Cluster& cluster, const catalog::Catalog& catalog) {
    std::map<std::tuple<std::string, std::string, std::string, spec::Sharing, spec::Accounting>, Stock>
        stocks;
    for (const auto& [index, supplies] : take_stock_by_node(cluster, catalog)) {
        const Host& host = cluster.current()[index];
        const std::int64_t nodes = host.members.count;
        for (const auto& [offer, total, free, is_echo] : supplies) {
            const std::string& name = offer.model != nullptr ? offer.model->name : offer.product;
            Stock& stock =
                stocks
                    .try_emplace({name, offer.key, offer.partition, offer.sharing, offer.accounting},
                                 Stock{offer})
                    .first->second;
            stock.node_indices.push_back(host.node);
            stock.nodes += nodes;
            stock.total += nodes * total;
            stock.free += nodes * free;
            stock.largest = std::max(stock.largest,
                                     largest_request(cluster.node(host.node), offer, nodes > 0 ? free : 0));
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
