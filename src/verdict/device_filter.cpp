#include "device_filter.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::CardKeeper;
using cluster::DeviceOutcome;
using Booking = cluster::Devices::Booking;
using spec::Accounting;

/// The index of a miss.
enum Condition : std::size_t { Cards, Claims, Shares };

std::optional<CardKeeper> keeper_of(const Pod& pod) {
    for (const auto& request : pod.requests) {
        if (const std::optional<CardKeeper> keeper = cluster::keeper_of_key(request.first)) {
            return keeper;
        }
    }
    return pod.requests.contains(catalog::nvidia_key) ? std::optional(CardKeeper::Hami) : std::nullopt;
}

}  // namespace

DeviceFilter::DeviceFilter(const Setting& setting, const Pod& pod)
    : cluster_(setting.cluster),
      pod_(pod),
      accounting_(setting.input.target.accounting()),
      keeper_(keeper_of(pod)) {
    // Only Volcano hands out its keys, whatever the allocator of the others.
    if (keeper_ == CardKeeper::Volcano) {
        accounting_ = Accounting::Cards;
    }
    for (const auto& request : pod.requests) {
        const std::string& name = request.first;
        for (const auto& [class_name, device_class] : cluster_.snapshot().classes) {
            if (device_class.extended_resource == name && !cluster_.find_resource(name)) {
                outlook_.doubt =
                    fmt::format("whether the feature gate DRAExtendedResource lets the class {} serve {}",
                                class_name, name);
            }
        }
    }
    if (keeper_ && accounting_ == Accounting::Cards && !cluster_.has_cards_of(*keeper_)) {
        outlook_.doubt =
            fmt::format("{}'s cards, which no node of the snapshot registers", title_of(*keeper_));
    }
    for (const kube::ClaimKey& key : pod.claims) {
        add_claim(key, setting.input.claims);
    }
}

void DeviceFilter::add_claim(const kube::ClaimKey& key, const kube::Claims& of_input) {
    const kube::Claims& owner = of_input.contains(key) ? of_input : cluster_.snapshot().claims;
    if (!owner.contains(key)) {
        outlook_.doubt = fmt::format("the {} {}, which has no single definition in the input or the snapshot",
                                     key.is_template ? "ResourceClaimTemplate" : "ResourceClaim", key.name);
        return;
    }
    const bool is_repeated = !key.is_template && std::ranges::any_of(claims_, [&](const auto& listed) {
        return listed.first == key;
    });
    if (!is_repeated && (cluster_.allocation_of(key) != nullptr || has_classes(owner.at(key)))) {
        claims_.emplace_back(key, &owner.at(key));
    }
}

bool DeviceFilter::has_classes(const kube::ClaimSpec& claim) {
    Strings names;
    bool are_saved = cluster_.snapshot().objects.saved.has(ObjectKind::DeviceClass);
    for (const auto& [name, device_class] : cluster_.snapshot().classes) {
        names.push_back(name);
        are_saved = are_saved || !device_class.is_foreseen;
    }
    for (const auto& alternatives : claim.requests) {
        for (const kube::DeviceRequest& request : alternatives) {
            if (!are_saved && !is_among(request.device_class, names)) {
                outlook_.doubt = "the cluster's DeviceClasses, of which the snapshot has none";
                return false;
            }
            if (!is_among(request.device_class, names)) {
                outlook_.abort = {
                    "the cluster has no DeviceClass " + request.device_class,
                    did_you_mean(
                        request.device_class, names,
                        "install its DRA driver" +
                            (names.empty() ? "" : "; the classes here are " + enumerate(names, "and")))};
                return false;
            }
        }
    }
    return true;
}

bool DeviceFilter::uses_cards(std::size_t node) const {
    return keeper_ && cluster_.has_cards_of(*keeper_) &&
           (accounting_ ? accounting_ == Accounting::Cards : cluster_.node(node).has_cards_of(*keeper_));
}

bool DeviceFilter::is_local(std::size_t node) const {
    const cluster::Devices& devices = cluster_.devices();
    return claims_.empty() ||
           (std::ranges::all_of(claims_, [](const auto& claim) { return claim.first.is_template; }) &&
            std::ranges::all_of(devices.on_node(node),
                                [&](std::size_t device) { return devices.is_local(device); }));
}

bool DeviceFilter::shares_new_claim(const Usage& usage) const {
    return std::ranges::any_of(claims_, [&](const auto& claim) {
        return !claim.first.is_template && cluster_.allocation_of(claim.first) == nullptr &&
               !usage.placed_claims.contains(claim.first);
    });
}

DeviceFilter::Access DeviceFilter::access_to(const kube::ClaimKey& claim, const Usage& usage,
                                             std::size_t host) const {
    const std::size_t node = usage[host].node;
    if (const cluster::Allocation* allocation = cluster_.allocation_of(claim)) {
        return cluster_.node(node).meets(allocation->nodes) ? Access::Reachable : Access::Unreachable;
    }
    const auto placed = usage.placed_claims.find(claim);
    if (placed == usage.placed_claims.end()) {
        return Access::Unallocated;
    }
    const auto is_reached = [&](std::size_t device) {
        return cluster_.devices().is_local(device) ? host == placed->second.host
                                                   : is_among(device, cluster_.devices().on_node(node));
    };
    return std::ranges::all_of(placed->second.devices, is_reached) ? Access::Reachable : Access::Unreachable;
}

DeviceTrial DeviceFilter::allocate(Usage& usage, std::size_t host, Booking booking) const {
    std::vector<const kube::ClaimKey*> keys;
    std::vector<const kube::ClaimSpec*> wanted;
    for (const auto& [key, claim] : claims_) {
        const Access access = access_to(key, usage, host);
        if (access == Access::Unreachable) {
            return {Miss{this,
                         Claims,
                         {fmt::format("no access to the devices that the claim {} already holds", key.name),
                          "use a claim template, which gives each pod its own devices"}}};
        }
        if (access == Access::Unallocated) {
            keys.push_back(&key);
            wanted.push_back(claim);
        }
    }
    if (wanted.empty()) {
        return {};
    }
    DeviceOutcome outcome =
        cluster_.devices().allocate(usage[host].node, wanted, usage.devices(host), booking);
    const Explanation words{std::move(outcome.reason), std::move(outcome.cure)};
    switch (outcome.kind) {
    case DeviceOutcome::Kind::Lacking:
        return {Miss{this, Claims, words}};
    case DeviceOutcome::Kind::NoneOfClass:
        return {Miss{this, Claims, words, Distance::Unrelated}};
    case DeviceOutcome::Kind::Failed:
        return {Miss{this, Claims, words}, {.abort = words}};
    case DeviceOutcome::Kind::Unknown:
        return {Miss{this, Claims, words}, {.doubt = words.reason}};
    case DeviceOutcome::Kind::Allocated:
        break;
    }
    for (std::size_t index = 0; index < outcome.devices.size(); ++index) {
        if (!keys[index]->is_template) {
            usage.placed_claims.emplace(*keys[index],
                                        cluster::PlacedClaim{host, std::move(outcome.devices[index])});
        }
    }
    return {};
}

DeviceTrial DeviceFilter::take_cards(Usage& usage, std::size_t host, Booking booking) const {
    const CardKeeper keeper = keeper_.value_or(CardKeeper());
    const cluster::ClusterNode& node = cluster_.node(usage[host].node);
    std::vector<cluster::CardLoad> loads(usage.cards(host).begin(), usage.cards(host).end());
    const bool cuts_mig = std::ranges::any_of(node.cards, &cluster::Card::cuts_mig);
    if (auto lack =
            cuts_mig ? std::nullopt : cluster::take_cards(keeper, pod_.asks, pod_.annotations, node, loads)) {
        return {Miss{this, Cards, std::move(*lack)}};
    }
    DeviceTrial trial = allocate(usage, host, booking);
    if (cuts_mig && trial.trouble.doubt.empty()) {
        trial.trouble.doubt = fmt::format("{}'s choice of MIG instances", title_of(keeper));
    }
    if (!trial.miss && booking == Booking::Keep) {
        std::ranges::copy(loads, usage.cards(host).begin());
    }
    return trial;
}

DeviceTrial DeviceFilter::take_share(const platform::KaiShare& share, Usage& usage, std::size_t host,
                                     Booking booking) const {
    const cluster::ClusterNode& node = cluster_.node(usage[host].node);
    if (std::optional<Explanation> objection = object_to_share(share, node)) {
        const bool has_devices =
            node.has_accelerators() || !cluster_.devices().on_node(usage[host].node).empty();
        const bool may_get_label = !node.pool.empty() && node.amount_of(catalog::nvidia_key) > 0 &&
                                   share.memory_mib > 0 && !kai_memory_mib(node);
        return {Miss{this, Shares, std::move(*objection), has_devices ? Distance::Near : Distance::Unrelated},
                {.doubt = may_get_label ? fmt::format("whether a pool's nodes get the label {}",
                                                      platform::kai_memory_label)
                                        : ""}};
    }
    const std::size_t resource = cluster_.find_resource(catalog::nvidia_key).value_or(0);
    const auto shared = usage.shared_gpus.find(host);
    cluster::SharedGpus gpus = shared == usage.shared_gpus.end() ? cluster::SharedGpus() : shared->second;
    const std::int64_t opened = cluster::take_share(share, node, gpus);
    if (opened > 0 && opened > node.amount_of(catalog::nvidia_key) - usage.amount(host, resource)) {
        return {Miss{this, Shares, {"too few GPUs with room for the share", "ask for a smaller share"}}};
    }
    DeviceTrial trial = allocate(usage, host, booking);
    if (!trial.miss && booking == Booking::Keep) {
        usage.add_amount(host, resource, opened);
        usage.shared_gpus[host] = std::move(gpus);
    }
    return trial;
}

DeviceTrial DeviceFilter::take(Usage& usage, std::size_t host, Booking booking) const {
    if (pod_.share) {
        return take_share(*pod_.share, usage, host, booking);
    }
    return uses_cards(usage[host].node) ? take_cards(usage, host, booking) : allocate(usage, host, booking);
}

bool DeviceFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    const std::optional<Miss> miss = take(usage, host, Booking::Undo).miss;
    if (miss && why != nullptr) {
        why->push_back(*miss);
    }
    return !miss;
}

Shortage DeviceFilter::shortage_of_cards(const Miss& miss, const Usage& usage, std::size_t host) const {
    Shortage shortage{miss.index == Cards ? "GPU memory and cores" : "room on a GPU"};
    for (const cluster::RunningPod* pod : cluster_.pods_on(host)) {
        const bool has_gpu = std::ranges::count(pod->requests, catalog::nvidia_key,
                                                &cluster::AmountList::value_type::first) > 0;
        const bool holds =
            miss.index == Cards ? !pod->cards.empty() : pod->share || (has_gpu && !reserves_shared_gpu(*pod));
        if (holds && usage.counts(*pod)) {
            shortage.held.blame(*pod);
        }
    }
    if (miss.index == Cards && keeper_) {
        shortage.remark = cluster::explain_whole_card(*keeper_, pod_.asks, cluster_.node(usage[host].node),
                                                      usage.cards(host))
                              .value_or(Explanation());
    }
    return shortage;
}

Shortage DeviceFilter::shortage(const Miss& miss, const Usage& usage, std::size_t host) const {
    if (miss.index != Claims) {
        return shortage_of_cards(miss, usage, host);
    }
    Shortage shortage{"DRA devices"};
    const cluster::Devices& devices = cluster_.devices();
    const auto is_here = [&](const cluster::AllocatedDevice& device) {
        return is_among(devices.find(device.id), devices.on_node(usage[host].node));
    };
    for (const cluster::Allocation& allocation : cluster_.snapshot().allocations) {
        if (std::ranges::none_of(allocation.devices, is_here)) {
            continue;
        }
        const kube::ClaimKey& claim = allocation.claim;
        if (allocation.users.empty()) {
            shortage.held.holders.push_back(fmt::format("the claim {}/{}", claim.namespace_name, claim.name));
            shortage.held.unused_claims.push_back(claim.namespace_name + "/" + claim.name);
        } else if (const auto* user = cluster_.find_pod(claim.namespace_name, allocation.users.front())) {
            shortage.held.blame(*user);
        } else {
            shortage.held.holders.push_back(claim.namespace_name + "/" + allocation.users.front());
        }
        // The first user stands for the claim, but any of them keeps it.
        for (std::size_t index = 1; index < allocation.users.size(); ++index) {
            if (const auto* user = cluster_.find_pod(claim.namespace_name, allocation.users[index])) {
                shortage.held.occupants.push_back(user);
            }
        }
    }
    return shortage;
}

}  // namespace gpuspec::verdict
