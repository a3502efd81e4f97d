#include "device_filter.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::DeviceOutcome;
using Booking = cluster::Devices::Booking;
using spec::Accounting;

/// The index of a miss.
enum Condition : std::size_t { Cards, Claims };

std::string_view cards_allocator() {
    return platform::describe(allocator_with(Accounting::Cards)).title;
}

}  // namespace

DeviceFilter::DeviceFilter(const Setting& setting, const Pod& pod)
    : cluster_(setting.cluster), pod_(pod), accounting_(setting.input.target.accounting()) {
    for (const auto& request : pod.requests) {
        const std::string& name = request.first;
        wants_cards_ =
            wants_cards_ || name == catalog::nvidia_key || platform::allocator_of_key(name) != nullptr;
        for (const auto& [class_name, device_class] : cluster_.snapshot().classes) {
            if (device_class.extended_resource == name && !cluster_.find_resource(name)) {
                outlook_.doubt =
                    fmt::format("whether the feature gate DRAExtendedResource lets the class {} serve {}",
                                class_name, name);
            }
        }
    }
    if (wants_cards_ && accounting_ == Accounting::Cards && !cluster_.has_cards()) {
        outlook_.doubt =
            fmt::format("{}'s cards, which no node of the snapshot registers", cards_allocator());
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
    bool are_saved = false;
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
                    did_you_mean(request.device_class, names,
                                 "install its DRA driver; the classes here are " + enumerate(names, "and"))};
                return false;
            }
        }
    }
    return true;
}

bool DeviceFilter::uses_cards(std::size_t node) const {
    return wants_cards_ && cluster_.has_cards() &&
           (accounting_ ? accounting_ == Accounting::Cards : !cluster_.node(node).cards.empty());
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

DeviceTrial DeviceFilter::take(Usage& usage, std::size_t host, Booking booking) const {
    if (!uses_cards(usage[host].node)) {
        return allocate(usage, host, booking);
    }
    const std::vector<cluster::Card>& cards = cluster_.node(usage[host].node).cards;
    std::vector<cluster::CardLoad> loads(usage.cards(host).begin(), usage.cards(host).end());
    const bool cuts_mig = std::ranges::any_of(cards, &cluster::Card::cuts_mig);
    if (auto lack =
            cuts_mig ? std::nullopt : take_cards(pod_.asks, pod_.allocator_annotations, cards, loads)) {
        return {Miss{this, Cards, std::move(*lack)}};
    }
    DeviceTrial trial = allocate(usage, host, booking);
    if (cuts_mig && trial.trouble.doubt.empty()) {
        trial.trouble.doubt = fmt::format("{}'s choice of MIG instances", cards_allocator());
    }
    if (!trial.miss && booking == Booking::Keep) {
        std::ranges::copy(loads, usage.cards(host).begin());
    }
    return trial;
}

bool DeviceFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    const std::optional<Miss> miss = take(usage, host, Booking::Undo).miss;
    if (miss && why != nullptr) {
        why->push_back(*miss);
    }
    return !miss;
}

Shortage DeviceFilter::shortage(const Miss& miss, const Usage& usage, std::size_t host) const {
    Strings holders;
    if (miss.index == Cards) {
        for (const cluster::RunningPod* pod : cluster_.pods_on(host)) {
            if (!pod->cards.empty() && usage.counts(*pod)) {
                holders.push_back(pod->title());
            }
        }
        return {"GPU memory and cores", holders};
    }
    const cluster::Devices& devices = cluster_.devices();
    const auto is_here = [&](const cluster::AllocatedDevice& device) {
        return is_among(devices.find(device.id), devices.on_node(usage[host].node));
    };
    for (const cluster::Allocation& allocation : cluster_.snapshot().allocations) {
        if (std::ranges::any_of(allocation.devices, is_here)) {
            const kube::ClaimKey& claim = allocation.claim;
            holders.push_back(allocation.users.empty()
                                  ? fmt::format("the claim {}/{}", claim.namespace_name, claim.name)
                                  : claim.namespace_name + "/" + allocation.users.front());
        }
    }
    return {"DRA devices", holders};
}

}  // namespace gpuspec::verdict
