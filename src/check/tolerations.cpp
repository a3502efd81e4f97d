// Tolerations that miss a GPU taint by one slip.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::check {
namespace {

const Rule misspelt_toleration({
    .name = "misspelt-toleration",
    .severity = Severity::Warning,
    .summary = "A toleration is one slip away from the taint of GPU nodes",
    .explanation =
        "It tolerates nothing, so the pod stays off tainted GPU nodes. It is left alone if a node of the "
        "snapshot, or a pool of the input, has the taint as it is spelt.",
    .source = "The clouds' documentation of GPU nodes",
    .failing = "spec:\n"
               "  tolerations: [{key: nvidia.com/gpus, operator: Exists}]\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  tolerations: [{key: nvidia.com/gpu, operator: Exists}]\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

bool is_one_slip(std::string_view written, std::string_view real) {
    return written != real && written.size() <= real.size() + 1 &&
           edit_distance(to_lower(written), real) <= 1;
}

/// The GPU taint that a key and a value miss by one slip in either.
std::optional<kube::Taint> intended_taint(const std::string& key, const std::string& value) {
    for (const catalog::VendorRow& vendor : catalog::vendor_rows) {
        // Some clouds allow no '/' in a taint's key, so sites write '_' there on purpose.
        if (key.size() + 1 >= vendor.key.size() && !contains(key, "_") && is_one_slip(key, vendor.key) &&
            catalog::intended_key(key) == vendor.key) {
            return kube::Taint{std::string(vendor.key), value};
        }
    }
    // A slip in a short value, such as `True` for `true`, is as likely to be the site's own.
    constexpr std::size_t shortest_value = 5;
    for (const Platform cloud : catalog::platforms.values()) {
        const std::string_view real = platform::describe(cloud).taint_value;
        if (real.size() >= shortest_value && is_one_slip(value, real) && catalog::describe_key(key)) {
            return kube::Taint{key, std::string(real)};
        }
    }
    return std::nullopt;
}

void collect_taints(const Node& node, bool is_in_taints, kube::Taints& taints) {
    const auto add = [&](std::string key, std::string value) {
        if (intended_taint(key, value)) {
            taints.push_back({std::move(key), std::move(value)});
        }
    };
    if (is_in_taints && node.has("key")) {
        add(node["key"].text(), node["value"].text());
    }
    for (const Node& item : node.items()) {
        collect_taints(item, is_in_taints, taints);
    }
    for (const Entry& entry : node.entries()) {
        // eksctl also takes a map, as KEY: VALUE:EFFECT.
        if (is_in_taints && entry.value.is_scalar()) {
            add(entry.key, entry.value.text().substr(0, entry.value.text().find(':')));
        }
        collect_taints(entry.value, entry.key.ends_with("taints") || entry.key.ends_with("Taints"), taints);
    }
}

}  // namespace

void check_toleration_slips(const Context& context, const kube::PodView& pod) {
    const Node& list = pod.field("tolerations");
    std::optional<kube::Tolerations> all;
    for (const Node& item : list.items()) {
        const auto meant = intended_taint(item["key"].text(), item["value"].text());
        if (!meant) {
            continue;
        }
        if (!all) {
            all = kube::read_tolerations(list);
        }
        const bool is_in_key = meant->key != item["key"].text();
        if (std::ranges::any_of(*all, [&](const kube::Toleration& other) {
                return other.tolerates(*meant) || (is_in_key && other.key == meant->key);
            })) {
            continue;
        }
        const Node& slip = item[is_in_key ? "key" : "value"];
        context.links.toleration_slips.push_back(
            {context.finding(misspelt_toleration, slip.offset(),
                             fmt::format("the toleration's {} {} misses the taint of GPU nodes",
                                         is_in_key ? "key" : "value", quote(slip.text())),
                             fmt::format("did you mean {}?", is_in_key ? meant->key : meant->value)),
             kube::read_toleration(item)});
    }
}

void note_taints(const Context& context) {
    collect_taints(context.object, false, context.links.taints);
}

void settle_toleration_slips(const Links& links, const cluster::Cluster* cluster, Diagnostics& diagnostics) {
    if (links.toleration_slips.empty()) {
        return;
    }
    std::set<std::pair<std::string, std::string>> taints;
    const auto add = [&](const kube::Taints& more) {
        for (const kube::Taint& taint : more) {
            taints.emplace(taint.key, taint.value);
        }
    };
    add(links.taints);
    if (cluster != nullptr) {
        for (const cluster::ClusterNode& node : cluster->nodes()) {
            add(node.taints);
        }
        for (const cluster::Pool& pool : cluster->scaling().pools) {
            add(pool.common.taints);
        }
    }
    for (const auto& [finding, toleration] : links.toleration_slips) {
        const auto taint = taints.lower_bound({toleration.key, toleration.value.value_or("")});
        if (taint == taints.end() || taint->first != toleration.key ||
            taint->second != toleration.value.value_or(taint->second)) {
            diagnostics.push_back(finding);
        }
    }
}

}  // namespace gpuspec::check
