#include "resource_filter.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {
namespace {

/// The accelerator keys that a node advertises in place of the one asked for.
Strings other_keys(const cluster::ClusterNode& node, std::string_view wanted) {
    Strings keys;
    for (const auto& [key, amount] : node.allocatable) {
        if (amount > 0 && key != wanted && contains(key, "/") && catalog::mentions_accelerator(key)) {
            keys.push_back(key);
        }
    }
    return keys;
}

/// What the node has instead decides the cure.
Explanation explain_absent_key(const std::string& key, const Strings& instead) {
    const auto wanted = catalog::describe_key(key);
    const auto other = catalog::describe_key(instead.empty() ? "" : instead.front());
    const std::string others = enumerate(instead, "and");
    if (others.empty() || (wanted && other && wanted->vendor != other->vendor)) {
        return {"no " + key, "add nodes that have it, and check that their device plugin runs"};
    }
    if (wanted && other && other->partition != wanted->partition && !other->partition.empty()) {
        return {fmt::format("GPUs cut into {} under the mixed MIG strategy, and no {}", others, key),
                "ask for one of those keys, or change the nodes' MIG layout"};
    }
    if (wanted && !wanted->partition.empty() && other && other->partition.empty()) {
        return {fmt::format("{}, and no {}", others, key),
                fmt::format("partition the GPUs; under the single strategy and on GKE, ask for {} and select "
                            "the profile by label",
                            others)};
    }
    return {"this GPU, but advertise it as " + others, fmt::format("ask for {} in place of {}", others, key)};
}

}  // namespace

ResourceFilter::ResourceFilter(const Setting& setting, const Pod& pod, const DeviceFilter& devices)
    : cluster_(setting.cluster), devices_(devices) {
    for (auto request = pod.requests.rbegin(); request != pod.requests.rend(); ++request) {
        const auto& [name, amount] = *request;
        Need need{name, cluster_.find_resource(name), amount, platform::allocator_of_key(name)};
        if (need.allocator != nullptr) {
            need.is_counted =
                !need.allocator->choice || setting.input.target.allocator != need.allocator->choice;
        } else if (!need.resource && catalog::mentions_accelerator(name)) {
            need.is_counted = devices.outlook().doubt.empty();
        }
        if (const auto key = catalog::describe_key(name); key && key->role != catalog::KeyRole::Volcano) {
            need.vendor = key->vendor;
        }
        needs_.push_back(std::move(need));
    }
    needs_.push_back({"pods", cluster_.find_resource("pods"), 1});
}

std::int64_t ResourceFilter::room_for(const Need& need, const Usage& usage, std::size_t host) const {
    const std::size_t node = usage[host].node;
    if (!need.is_counted || (need.allocator != nullptr && devices_.uses_cards(node))) {
        return INT64_MAX;
    }
    if (!need.resource) {
        return 0;
    }
    return std::max<std::int64_t>(
               cluster_.allocatable(node, *need.resource) - usage.amount(host, *need.resource), 0) /
           need.amount;
}

std::int64_t ResourceFilter::room(const Usage& usage, std::size_t host) const {
    std::int64_t pods = INT64_MAX;
    for (auto need = needs_.begin(); need != needs_.end() && pods > 0; ++need) {
        pods = std::min(pods, room_for(*need, usage, host));
    }
    return pods;
}

bool ResourceFilter::may_gain_from(const std::function<bool(const cluster::RunningPod&)>& leaves,
                                   const Usage& usage, std::size_t host) const {
    return std::ranges::all_of(needs_, [&](const Need& need) {
        const auto frees_it = [&](const cluster::RunningPod* pod) {
            const bool holds_it =
                need.name == "pods" || pod->share ||
                std::ranges::count(pod->requests, need.name, &cluster::AmountList::value_type::first) > 0;
            return holds_it && leaves(*pod);
        };
        return room_for(need, usage, host) > 0 || std::ranges::any_of(cluster_.pods_on(host), frees_it);
    });
}

void ResourceFilter::book(Usage& usage, std::size_t host, std::int64_t pods) const {
    for (const Need& need : needs_) {
        if (need.resource && (need.allocator == nullptr || !need.allocator->choice)) {
            usage.add_amount(host, *need.resource, pods * need.amount);
        }
    }
}

bool ResourceFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    bool has_room = true;
    for (std::size_t index = 0; index < needs_.size() && (has_room || why != nullptr); ++index) {
        if (room_for(needs_[index], usage, host) == 0) {
            has_room = fail(why, [&] { return miss_of(index, usage[host].node); });
        }
    }
    return has_room;
}

bool ResourceFilter::is_about_accelerator(const Miss& miss) const {
    return miss.filter == this && catalog::mentions_accelerator(needs_[miss.index].name);
}

const cluster::Silence* ResourceFilter::silence_for(const Need& need, std::size_t node) const {
    const cluster::Silence* silence = need.vendor ? cluster_.silence_of(node) : nullptr;
    return silence != nullptr && silence->vendor == need.vendor ? silence : nullptr;
}

std::optional<Explanation> ResourceFilter::explain_idle(std::size_t node) const {
    for (const Need& need : needs_) {
        if (const cluster::Silence* silence = silence_for(need, node)) {
            return silence->explain(need.device_key());
        }
        if (need.vendor && count_unhealthy(cluster_.node(node), need.name) > 0) {
            return explain_unhealthy(cluster_.node(node), need.name);
        }
    }
    return std::nullopt;
}

std::optional<Explanation> ResourceFilter::explain_scattered(const Usage& usage,
                                                             const Hosts& eligible) const {
    for (const Need& need : needs_) {
        if (!need.vendor || need.allocator != nullptr || !need.resource || need.amount < 2) {
            continue;
        }
        std::int64_t in_all = 0;
        std::int64_t most = 0;
        for (const std::size_t host : eligible) {
            const std::int64_t free =
                std::min<std::int64_t>(cluster_.allocatable(usage[host].node, *need.resource), INT32_MAX) -
                usage.amount(host, *need.resource);
            if (!usage[host].is_spare && free > 0) {
                in_all = std::min(in_all + free * usage[host].members.count, cluster::unlimited);
                most = std::max(most, free);
            }
        }
        if (in_all >= need.amount && most < need.amount) {
            return {{fmt::format("{} {} are free, but at most {} on one node", in_all,
                                 need.name.ends_with("/gpu") ? "GPUs" : "of " + need.name, most),
                     fmt::format("ask for at most {} in one pod", most)}};
        }
    }
    return std::nullopt;
}

std::string ResourceFilter::find_coming_plugin(const KnownObjects& objects, std::size_t node) const {
    for (const Need& need : needs_) {
        const cluster::Silence* silence = silence_for(need, node);
        if (silence == nullptr) {
            continue;
        }
        const cluster::ClusterNode& own = cluster_.node(node);
        if (silence->outlook == cluster::Silence::Outlook::Starting) {
            return fmt::format("what {} will advertise once it has started", own.name);
        }
        if (const auto plugin = cluster_.plugins().find_newcomer(own, silence->vendor, objects)) {
            return fmt::format("what the input's device plugin {} will advertise on {}", plugin->title(),
                               own.name);
        }
    }
    return "";
}

Miss ResourceFilter::miss_of(std::size_t index, std::size_t node) const {
    const Need& need = needs_[index];
    const cluster::ClusterNode& own = cluster_.node(node);
    if (!contains(need.name, "/")) {
        return {this, index};
    }
    if (const std::int64_t amount = own.amount_of(need.name); amount > 0) {
        const bool lacks_the_unhealthy =
            amount < need.amount && amount + count_unhealthy(own, need.name) >= need.amount;
        return {this, index, lacks_the_unhealthy ? explain_unhealthy(own, need.name) : Explanation()};
    }
    if (const cluster::Silence* silence = silence_for(need, node)) {
        return {this, index, silence->explain(need.device_key())};
    }
    if (const auto trouble =
            need.vendor && !need.resource ? cluster_.plugins().find_trouble(own, *need.vendor) : std::nullopt;
        trouble && !own.has_accelerators()) {
        return {
            this, index, {fmt::format("no {}, and {}", need.device_key(), trouble->reason), trouble->cure}};
    }
    const bool is_accelerator = catalog::mentions_accelerator(need.name);
    const Strings instead = is_accelerator ? other_keys(own, need.name) : Strings();
    const bool has_only_devices =
        is_accelerator && instead.empty() && !cluster_.devices().on_node(node).empty();
    const Distance distance =
        is_accelerator && instead.empty() && !has_only_devices ? Distance::Unrelated : Distance::Near;
    if (need.allocator != nullptr) {
        const std::string_view title = need.allocator->title;
        return {this,
                index,
                {fmt::format("no {}, which only {}'s scheduler understands", need.name, title),
                 fmt::format("install {}, or remove that key", title)},
                distance};
    }
    if (has_only_devices) {
        return {this,
                index,
                {fmt::format("DRA devices, and no {}", need.name),
                 "move the manifest with 'gpuspec render --template FILE --allocator dra'"}};
    }
    return {this, index, explain_absent_key(need.name, instead), distance};
}

Explanation ResourceFilter::explain_kept_back(const Need& need, std::size_t resource, const Usage& usage,
                                              const Hosts& group) const {
    std::int64_t most = 0;
    for (const std::size_t host : group) {
        most =
            std::max(most, cluster_.allocatable(usage[host].node, resource) - usage.amount(host, resource));
    }
    const std::string left = kube::show_amount(need.name, most);
    return {
        fmt::format(
            "at most {} of {} beside the DaemonSet and static pods, which never leave, and the pod needs {}",
            left, need.name, kube::show_amount(need.name, need.amount)),
        fmt::format("request at most {} of {}", left, need.name)};
}

Explanation ResourceFilter::explain(const Miss& miss, const Usage& usage, const Hosts& group) const {
    if (!miss.words.reason.empty()) {
        return miss.words;
    }
    const Need& need = needs_[miss.index];
    std::int64_t most = 0;
    for (const std::size_t host : group) {
        most = std::max(most, cluster_.node(usage[host].node).amount_of(need.name));
    }
    const std::string limit = kube::show_amount(need.name, most);
    if (most >= need.amount && need.resource) {
        return explain_kept_back(need, *need.resource, usage, group);
    }
    const bool is_device = contains(need.name, "/");
    return {
        fmt::format("at most {} of {} allocatable, and the pod needs {}", limit, need.name,
                    kube::show_amount(need.name, need.amount)),
        is_device
            ? fmt::format("ask for at most {} of {} in one pod, which cannot span nodes", limit, need.name)
            : fmt::format("request less than {} of {}; a limit without a request counts as the request",
                          limit, need.name)};
}

Shortage ResourceFilter::shortage(const Miss& miss, const Usage& usage, std::size_t host) const {
    const Need& need = needs_[miss.index];
    Shortage shortage{need.name};
    for (const cluster::RunningPod* pod : cluster_.pods_on(host)) {
        for (const auto& [resource, amount] : pod->requests) {
            if (resource == need.name && pod->tenure == cluster::Tenure::Passing && usage.counts(*pod)) {
                shortage.held.blame(*pod, kube::show_amount(resource, amount));
            }
        }
    }
    return shortage;
}

}  // namespace gpuspec::verdict
