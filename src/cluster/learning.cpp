#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/rules.hpp"

namespace gpuspec::cluster {
namespace {

using spec::Allocator;
using spec::Field;
using spec::Platform;

struct Host {
    const ClusterNode* node;
    Offer offer;
};

/// The platform whose selectors find this node: a cloud's, unless only the vendor's labels name the model.
Platform selectable_as(const Host& host) {
    const Platform cloud = platform_of(*host.node);
    const kube::Labels& labels = host.node->labels;
    const bool cloud_names_it =
        cloud == Platform::Gke
            ? (labels.contains(platform::gke_model_label) || labels.contains(platform::tpu_model_label)) &&
                  !labels.contains("gke-no-default-nvidia-gpu-device-plugin")
            : catalog::find_machine(kube::value_of(labels, kube::instance_type_label)) != nullptr;
    return cloud_names_it || host.offer.product.empty() ? cloud : Platform::Generic;
}

/// A node's value of a setting; empty if it does not show one.
std::string shown_value(Field field, const Host& host) {
    const Offer& offer = host.offer;
    const auto key = catalog::describe_key(offer.key);
    const bool is_plugin =
        offer.allocator == Allocator::DevicePlugin && selectable_as(host) != Platform::Gke && key;
    switch (field) {
    case Field::Platform:
        return std::string(catalog::platforms[selectable_as(host)]);
    case Field::Allocator:
        return std::string(spec::allocators[offer.allocator]);
    case Field::MigStrategy:
        return !is_plugin || offer.partition.empty() ? "" : key->partition.empty() ? "single" : "mixed";
    case Field::RenameShared:
        return !is_plugin || offer.sharing == spec::Sharing::None ? "" : key->is_shared ? "true" : "false";
    case Field::GpuLabel:
        for (const auto& [label, value] : host.node->labels) {
            const bool is_needed =
                offer.product.empty() && offer.model != nullptr && selectable_as(host) != Platform::Gke &&
                catalog::find_machine(kube::value_of(host.node->labels, kube::instance_type_label)) ==
                    nullptr;
            if (is_needed && offer.model->vendor == catalog::Vendor::Nvidia &&
                is_among(value, platform::label_values(label, *offer.model).value_or(Strings()))) {
                return label;
            }
        }
        return "";
    default:
        return offer.allocator != Allocator::Dra && !key ? offer.key : "";
    }
}

/// Keeps the hosts that pass, unless none does.
template <class Predicate>
void prefer(std::vector<Host>& hosts, Predicate passes) {
    if (std::ranges::any_of(hosts, passes)) {
        std::erase_if(hosts, [&](const Host& host) { return !passes(host); });
    }
}

std::vector<Host> find_hosts(const Cluster& cluster, const spec::Request& request,
                             const catalog::Catalog& catalog) {
    std::vector<Host> hosts;
    for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
        for (Offer& offer : offers_of(cluster, node, catalog)) {
            const auto key = catalog::describe_key(offer.key);
            const bool is_of_vendor = offer.model != nullptr ? offer.model->vendor == request.vendor
                                                             : key && key->vendor == request.vendor;
            if (request.models.empty() ? is_of_vendor || offer.key == request.key
                                       : is_among(offer.model, request.models)) {
                hosts.push_back({&cluster.nodes()[node], std::move(offer)});
            }
        }
    }
    const bool wants_share = request.gpu_memory || request.gpu_cores;
    prefer(hosts, [&](const Host& host) { return request.key.empty() || host.offer.key == request.key; });
    prefer(hosts, [&](const Host& host) { return host.offer.partition == request.partition; });
    prefer(hosts,
           [&](const Host& host) { return !wants_share || host.offer.allocator != Allocator::DevicePlugin; });
    prefer(hosts, [&](const Host& host) {
        return host.offer.allocator == Allocator::Hami || host.offer.sharing == request.sharing ||
               (host.offer.allocator == Allocator::Dra && request.sharing == spec::Sharing::Mps);
    });
    return hosts;
}

/// Taints that mark GPUs: by their name, or by standing on every one of these nodes. Passing ones never do.
kube::Taints gpu_taints_of(const std::vector<Host>& hosts) {
    kube::Taints seen;
    for (const Host& host : hosts) {
        for (const kube::Taint& taint : host.node->taints) {
            append_unique(seen, taint);
        }
    }
    std::erase_if(seen, [&](const kube::Taint& taint) {
        const std::string text = to_lower(taint.key + "/" + taint.value);
        const bool is_passing =
            std::ranges::any_of(std::array{"node.kubernetes.io/", "node.cloudprovider", "autoscaler",
                                           "karpenter.sh/", "not-ready", "maint", "drain", "unhealthy"},
                                [&](const char* word) { return contains(text, word); });
        const bool is_everywhere =
            taint.effect == "NoSchedule" &&
            std::ranges::all_of(hosts, [&](const Host& host) { return is_among(taint, host.node->taints); });
        return !taint.repels() || is_passing ||
               !(is_everywhere || catalog::mentions_accelerator(text) || contains(text, "nvidia"));
    });
    return seen;
}

}  // namespace

Learned learn_target(const Cluster& cluster, const spec::Request& request, const catalog::Catalog& catalog,
                     spec::Faults& faults) {
    Learned learned;
    std::vector<Host> hosts = find_hosts(cluster, request, catalog);
    constexpr std::array fields{Field::Platform,     Field::Allocator, Field::MigStrategy,
                                Field::RenameShared, Field::GpuLabel,  Field::DefaultKey};
    const auto stated = [&](Field field) {
        const spec::Value value = faults.settings().find(field);
        return value && value.layer->rank < spec::Rank::Cluster ? value->value() : "";
    };
    for (const Field field : fields) {
        prefer(hosts, [&](const Host& host) {
            return shown_value(field, host) == stated(field) && !stated(field).empty();
        });
    }
    // A renamed key can be asked for with a flag, and its absence cannot.
    prefer(hosts, [&](const Host& host) {
        return !stated(Field::RenameShared).empty() || shown_value(Field::RenameShared, host) != "true";
    });
    for (const Field field : fields) {
        std::map<std::string, Strings> nodes_by_value;
        for (const Host& host : stated(field).empty() ? hosts : std::vector<Host>()) {
            if (const std::string value = shown_value(field, host); !value.empty()) {
                nodes_by_value[value].push_back(host.node->name);
            }
        }
        Strings sides;
        Strings cures;
        for (const auto& [value, nodes] : nodes_by_value) {
            sides.push_back(fmt::format("{} on {}{}", value, nodes.front(),
                                        nodes.front() == nodes.back() ? "" : " and others"));
            cures.push_back(faults.spell(field, value));
        }
        if (sides.size() > 1) {
            faults.add(platform::ambiguous_target, field,
                       fmt::format("the nodes with the {} disagree on {}: {}", request.model_text(),
                                   spec::info(field).key, join(sides, ", ")),
                       "decide with " + enumerate(cures));
            return learned;
        }
        if (sides.size() == 1) {
            const std::string& value = nodes_by_value.begin()->first;
            learned.settings.set(spec::info(field).key,
                                 field == Field::RenameShared ? Node::boolean(value == "true") : Node(value));
            learned.explanation.push_back(
                fmt::format("the snapshot shows {}: {}", spec::info(field).key, sides.front()));
        }
    }
    const bool all_have_products =
        std::ranges::none_of(hosts, [](const Host& host) { return host.offer.product.empty(); });
    for (const Host& host : all_have_products ? hosts : std::vector<Host>()) {
        append_unique(learned.products, host.offer.product);
    }
    learned.taints = gpu_taints_of(hosts);
    return learned;
}

}  // namespace gpuspec::cluster
