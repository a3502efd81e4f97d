// What a node's labels, keys and devices say of its accelerators.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/labels.hpp"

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
        best = has_every_word && (best == nullptr || model.name.size() > best->name.size()) ? &model : best;
    }
    return best;
}

const catalog::Model* model_by_labels(const ClusterNode& node, const catalog::Catalog& catalog) {
    kube::Term term;
    for (const auto& [key, value] : node.labels) {
        if (platform::is_model_label(key) || key.ends_with("/instance-gpu-memory")) {
            term.push_back({key, kube::Operator::In, {value}});
        }
    }
    const auto models = platform::read_term(term, catalog).models;
    return models && !models->empty() ? models->front() : nullptr;
}

Offer plugin_offer(const ClusterNode& node, const std::string& key, const catalog::Catalog& catalog) {
    const auto label = [&](std::string_view name) { return kube::value_of(node.labels, name); };
    const catalog::KeyInfo info = catalog::describe_key(key).value_or(catalog::KeyInfo());
    Offer offer{.key = key,
                .product = std::string(platform::bare_product(label(platform::product_label))),
                .partition = info.partition,
                .sharing = sharing_of(node, key)};
    for (const std::string_view name : {platform::product_label, platform::gke_partition_label,
                                        platform::tpu_topology_label, platform::amd_partition_label}) {
        if (offer.partition.empty() && node.labels.contains(name)) {
            offer.partition = platform::read_label(name, label(name), catalog).partition;
        }
    }
    if (!node.cards.empty()) {
        offer = {.key = key, .product = node.cards.front().type, .allocator = spec::Allocator::Hami};
    }
    offer.model = offer.product.empty() ? model_by_labels(node, catalog) : recognise(offer.product, catalog);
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
                    .allocator = spec::Allocator::Dra};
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
            offer.model = offer.product.empty() ? nullptr : recognise(offer.product, catalog);
        }
        (same != offers.end() ? *same : offers.emplace_back(std::move(offer))).devices.push_back(index);
    }
}

}  // namespace

spec::Platform platform_of(const ClusterNode& node) {
    for (const auto& label : node.labels) {
        if (const auto cloud = platform::platform_of_label(label.first)) {
            return *cloud;
        }
    }
    const catalog::Machine* machine =
        catalog::find_machine(kube::value_of(node.labels, kube::instance_type_label));
    return machine != nullptr && machine->platform != spec::Platform::Gke ? machine->platform
                                                                          : spec::Platform::Generic;
}

spec::Sharing sharing_of(const ClusterNode& node, std::string_view key) {
    const auto info = catalog::describe_key(key);
    if (!info || info->vendor != catalog::Vendor::Nvidia || info->role != catalog::KeyRole::Devices) {
        return spec::Sharing::None;
    }
    if (const auto gke =
            platform::gke_sharings.find(kube::value_of(node.labels, platform::gke_sharing_label))) {
        return *gke;
    }
    const std::string resource =
        info->partition.empty() ? std::string(catalog::nvidia_key) : catalog::mig_key(info->partition);
    const auto label = [&](std::string_view suffix) {
        return kube::value_of(node.labels, resource + std::string(suffix));
    };
    const spec::Sharing stated =
        spec::sharings.find(label(platform::sharing_suffix)).value_or(spec::Sharing::None);
    // Older releases of GPU Feature Discovery do not name the strategy.
    const bool has_replicas = info->is_shared || parse_integer(label(platform::replicas_suffix)) > 1 ||
                              label(platform::product_suffix).ends_with("-SHARED");
    return stated == spec::Sharing::None && has_replicas ? spec::Sharing::TimeSlicing : stated;
}

bool gives_only_one(const ClusterNode& node, std::string_view key) {
    const spec::Sharing sharing = sharing_of(node, key);
    if (sharing == spec::Sharing::None || !node.labels.contains(platform::gke_sharing_label)) {
        return sharing == spec::Sharing::Mps;
    }
    const auto advertised = node.allocatable.find(key);
    const auto clients = parse_integer(kube::value_of(node.labels, platform::gke_clients_label));
    return sharing == spec::Sharing::TimeSlicing ||
           (clients && advertised != node.allocatable.end() && advertised->second > *clients);
}

std::vector<Offer> offers_of(const Cluster& cluster, std::size_t node, const catalog::Catalog& catalog) {
    std::vector<Offer> offers;
    for (const auto& [key, amount] : cluster.nodes()[node].allocatable) {
        const auto info = catalog::describe_key(key);
        if (amount > 0 &&
            (info ? info->role == catalog::KeyRole::Devices : catalog::mentions_accelerator(key))) {
            offers.push_back(plugin_offer(cluster.nodes()[node], key, catalog));
        }
    }
    add_dra_offers(cluster, node, catalog, offers);
    return offers;
}

}  // namespace gpuspec::cluster
