// What a node's labels, keys and devices say of its accelerators.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/platform/dra.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/nodes.hpp"

namespace gpuspec::cluster {
namespace {

/// Drivers name boards that no table lists. Failing a known spelling, the words of the name decide.
const catalog::Model* recognise(std::string_view product, const catalog::Catalog& catalog) {
    if (const catalog::Model* known = catalog.find(product)) {
        return known;
    }
    const std::string words = "-" + to_upper(replace_all(catalog::product_in_label(product), "_", "-")) + "-";
    const catalog::Model* best = nullptr;
    for (const catalog::Model& model : catalog.models()) {
        const std::string name = to_upper(model.name);
        const bool has_every_word = std::ranges::all_of(split(name, '-'), [&](std::string_view word) {
            return contains(words, std::string("-").append(word) + "-");
        });
        if (has_every_word && (best == nullptr || model.name.size() > best->name.size())) {
            best = &model;
        }
    }
    return best;
}

/// The node's other labels may know a product that the catalog lacks.
const catalog::Model* model_of(std::string_view product, const ClusterNode& node,
                               const catalog::Catalog& catalog) {
    const catalog::Model* model = product.empty() ? nullptr : recognise(product, catalog);
    return model != nullptr ? model : platform::model_of_node(node.labels, catalog);
}

Offer plugin_offer(const ClusterNode& node, const std::string& key, const catalog::Catalog& catalog) {
    Offer offer{.key = key};
    if (!node.has_cards_of(CardKeeper::Hami)) {
        const std::string partition = catalog::describe_key(key).value_or(catalog::KeyInfo()).partition;
        offer.product = platform::bare_product(kube::value_of(node.labels, platform::product_label));
        offer.partition = partition.empty() ? platform::partition_of_node(node.labels, catalog) : partition;
        offer.sharing = platform::sharing_of(node.labels, key);
    } else {
        offer.product = node.cards.front().type;
        offer.accounting = spec::Accounting::Cards;
    }
    offer.model = model_of(offer.product, node, catalog);
    return offer;
}

std::string text_of(const cel::Device& device, const std::string& name) {
    const cel::Attribute* attribute = device.attribute(device.driver + "/" + name);
    return attribute != nullptr && std::holds_alternative<std::string>(*attribute)
               ? std::get<std::string>(*attribute)
               : "";
}

void add_dra_offers(const Cluster& cluster, std::size_t node, const catalog::Catalog& catalog,
                    std::vector<Offer>& offers) {
    for (const std::size_t index : cluster.devices().on_node(node)) {
        const cel::Device& device = cluster.devices()[index].source->properties;
        Offer offer{.product = text_of(device, "productName"),
                    .partition = text_of(device, "profile"),
                    .accounting = spec::Accounting::Claims};
        offer.key = device.driver == platform::nvidia_driver && !offer.partition.empty() ? platform::mig_class
                                                                                         : device.driver;
        if (device.allows_multiple_allocations && device.capacity.contains("shares")) {
            offer.sharing = spec::Sharing::TimeSlicing;
        }
        const auto same = std::ranges::find_if(offers, [&](const Offer& other) {
            return std::tie(other.key, other.product, other.partition, other.sharing) ==
                   std::tie(offer.key, offer.product, offer.partition, offer.sharing);
        });
        if (same == offers.end()) {
            offer.model =
                offer.product.empty() ? nullptr : model_of(offer.product, cluster.node(node), catalog);
        }
        (same != offers.end() ? *same : offers.emplace_back(std::move(offer))).devices.push_back(index);
    }
}

}  // namespace

std::vector<Offer> offers_of(const Cluster& cluster, std::size_t node, const catalog::Catalog& catalog) {
    std::vector<Offer> offers;
    for (const auto& [key, amount] : cluster.node(node).allocatable) {
        const auto info = catalog::describe_key(key);
        if (amount > 0 && (info ? info->counts_devices() : catalog::mentions_accelerator(key))) {
            offers.push_back(plugin_offer(cluster.node(node), key, catalog));
        }
    }
    add_dra_offers(cluster, node, catalog, offers);
    return offers;
}

}  // namespace gpuspec::cluster
