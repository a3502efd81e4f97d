#include "fit.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::cluster {

Fit::Fit(const Cluster& cluster, const Demand& demand, const kube::Claims& claims,
         const spec::StatedTarget& target)
    : cluster_(cluster), demand_(demand), allocator_(target.allocator) {
    needs_.push_back({"pods", cluster.find_resource("pods"), 1});
    for (const auto& [name, amount] : demand.requests) {
        const auto key = catalog::describe_key(name);
        needs_.push_back(
            {name, cluster.find_resource(name), amount, key && key->role == catalog::KeyRole::HamiSetting});
        wants_cards_ = wants_cards_ || needs_.back().is_hami_setting || name == catalog::nvidia_key;
        for (const auto& [class_name, device_class] : cluster.snapshot().classes) {
            if (device_class.extended_resource == name && !needs_.back().resource) {
                doubt_ =
                    fmt::format("whether the feature gate DRAExtendedResource lets the class {} serve {}",
                                class_name, name);
            }
        }
    }
    if (wants_cards_ && allocator_ == spec::Allocator::Hami && !cluster.has_cards()) {
        doubt_ = "HAMi's cards, which no node of the snapshot registers";
    }
    for (const ContainerAsk& ask : demand.asks) {
        asks_for_several_ = asks_for_several_ || std::ranges::any_of(ask.amounts, [](const auto& amount) {
                                return amount.second > 1;
                            });
    }
    for (const kube::Term& term : demand.selection) {
        std::vector<std::size_t>& indices = terms_.emplace_back();
        for (const kube::Requirement& required : term) {
            indices.push_back(requirements_.size());
            requirements_.emplace_back(&required, &cluster.matching(required));
        }
    }
    prepare_taints(target);
    prepare_claims(claims);
    failure_ = missing_class_;
}

void Fit::prepare_taints(const spec::StatedTarget& target) {
    kube::Tolerations tolerations = demand_.tolerations;
    // GKE runs the admission plugin ExtendedResourceToleration.
    for (const Need& need : needs_) {
        if ((target.platform ? target.platform == spec::Platform::Gke : cluster_.is_gke()) &&
            !extended_resource_fault(need.name)) {
            tolerations.push_back({need.name, std::nullopt, "NoSchedule"});
        }
    }
    // With nodeName only the kubelet judges the pod, and it minds no taint but NoExecute.
    const bool is_scheduled = demand_.node_name.empty();
    minds_cordon_ = is_scheduled && !kube::is_tolerated({"node.kubernetes.io/unschedulable"}, tolerations);
    for (std::size_t node = 0; node < cluster_.nodes().size(); ++node) {
        if (cluster_.taint_group(node) < untolerated_.size()) {
            continue;
        }
        std::vector<std::size_t>& indices = untolerated_.emplace_back();
        const kube::Taints& taints = cluster_.nodes()[node].taints;
        for (std::size_t index = 0; index < taints.size() && demand_.completed_by.empty(); ++index) {
            if ((is_scheduled ? taints[index].repels() : taints[index].effect == "NoExecute") &&
                !kube::is_tolerated(taints[index], tolerations)) {
                indices.push_back(index);
            }
        }
    }
}

void Fit::prepare_claims(const kube::Claims& claims) {
    const Snapshot& snapshot = cluster_.snapshot();
    for (const kube::ClaimKey& key : demand_.claims) {
        const kube::Claims& owner = claims.contains(key) ? claims : snapshot.claims;
        if (!owner.contains(key)) {
            doubt_ = fmt::format("the {} {}, which is in neither the input nor the snapshot",
                                 key.is_template ? "ResourceClaimTemplate" : "ResourceClaim", key.name);
            continue;
        }
        const kube::ClaimSpec& claim = owner.at(key);
        bool has_classes = true;
        for (const auto& alternatives :
             cluster_.allocation_of(key) == nullptr ? claim.requests : decltype(claim.requests)()) {
            for (const kube::DeviceRequest& request : alternatives) {
                if (snapshot.classes.contains(request.device_class)) {
                    continue;
                }
                has_classes = false;
                Strings names;
                for (const auto& known : snapshot.classes) {
                    names.push_back(known.first);
                }
                if (names.empty()) {
                    doubt_ = "the cluster's DeviceClasses, of which the snapshot has none";
                } else {
                    missing_class_ = {DeviceOutcome::Kind::Failed,
                                      fmt::format("the cluster has no DeviceClass {}", request.device_class),
                                      did_you_mean(request.device_class, names,
                                                   "install its DRA driver; the classes here are " +
                                                       enumerate(names, "and"))};
                }
            }
        }
        if (has_classes && (key.is_template || std::ranges::none_of(claims_, [&](const auto& listed) {
                                return listed.first == key;
                            }))) {
            claims_.emplace_back(key, &claim);
        }
    }
}

bool Fit::is_eligible(std::size_t node) const {
    const auto holds = [&](const std::vector<std::size_t>& term) {
        return !term.empty() && std::ranges::all_of(term, [&](std::size_t index) {
            return (*requirements_[index].second)[node];
        });
    };
    return (terms_.empty() || std::ranges::any_of(terms_, holds)) &&
           untolerated_[cluster_.taint_group(node)].empty() &&
           !(minds_cordon_ && cluster_.nodes()[node].is_cordoned) &&
           (demand_.node_name.empty() || demand_.node_name == cluster_.nodes()[node].name);
}

bool Fit::uses_cards(std::size_t node) const {
    return wants_cards_ && (allocator_ ? allocator_ == spec::Allocator::Hami && cluster_.has_cards()
                                       : !cluster_.nodes()[node].cards.empty());
}

std::int64_t Fit::room_for(const Need& need, std::size_t node, const Usage& usage) const {
    const bool is_someone_elses =
        need.is_hami_setting ? uses_cards(node) || allocator_ == spec::Allocator::Hami
                             : !need.resource && !doubt_.empty() && catalog::mentions_accelerator(need.name);
    if (is_someone_elses) {
        return INT64_MAX;
    }
    const std::size_t slot = cluster_.slot(node, need.resource.value_or(0));
    return need.resource
               ? std::max<std::int64_t>(cluster_.allocatable(slot) - usage.amounts[slot], 0) / need.amount
               : 0;
}

std::int64_t Fit::room(std::size_t node, const Usage& usage) const {
    std::int64_t pods = INT64_MAX;
    for (auto need = needs_.rbegin(); need != needs_.rend() && pods > 0; ++need) {
        pods = std::min(pods, room_for(*need, node, usage));
    }
    return pods;
}

std::string_view Fit::repeated_share(std::size_t node) const {
    if (!asks_for_several_ || uses_cards(node)) {
        return "";
    }
    for (const ContainerAsk& ask : demand_.asks) {
        for (const auto& [key, count] : ask.amounts) {
            if (count > 1 && sharing_of(cluster_.nodes()[node], key) != spec::Sharing::None) {
                return key;
            }
        }
    }
    return "";
}

std::optional<Miss> Fit::refusal(std::size_t node) const {
    const std::string_view key = repeated_share(node);
    if (key.empty() || !gives_only_one(cluster_.nodes()[node], key)) {
        return std::nullopt;
    }
    const bool is_mps = sharing_of(cluster_.nodes()[node], key) == spec::Sharing::Mps;
    return Miss{Miss::Kind::Other, 0,
                fmt::format("GPUs shared by {}, where the node refuses more than one {} for a container",
                            is_mps ? "MPS" : "time-sharing", key),
                "ask for 1, or select nodes with whole GPUs"};
}

bool Fit::shares_new_claim(const Usage& usage) const {
    return std::ranges::any_of(claims_, [&](const auto& claim) {
        return !claim.first.is_template && cluster_.allocation_of(claim.first) == nullptr &&
               !usage.placed_claims.contains(claim.first);
    });
}

std::optional<bool> Fit::reaches(std::size_t node, const kube::ClaimKey& claim, const Usage& usage) const {
    if (const Allocation* allocation = cluster_.allocation_of(claim)) {
        const ClusterNode& host = cluster_.nodes()[node];
        return allocation->nodes.empty() ||
               std::ranges::any_of(allocation->nodes, [&](const kube::Term& term) {
                   return kube::matches(term, host.labels, host.name);
               });
    }
    if (const auto placed = usage.placed_claims.find(claim); placed != usage.placed_claims.end()) {
        return std::ranges::all_of(placed->second, [&](std::size_t device) {
            return is_among(device, cluster_.devices().on_node(node));
        });
    }
    return std::nullopt;
}

std::optional<Miss> Fit::take_devices(std::size_t node, Usage& usage, Devices::Booking booking) {
    const ClusterNode& host = cluster_.nodes()[node];
    const auto first_load = usage.cards.begin() + static_cast<std::ptrdiff_t>(cluster_.first_card(node));
    std::vector<CardLoad> loads;
    if (uses_cards(node)) {
        loads.assign(first_load, first_load + std::ssize(host.cards));
        if (std::ranges::any_of(host.cards, &Card::cuts_mig)) {
            doubt_ = "HAMi's choice of MIG instances";
        } else if (auto miss = take_cards(demand_, host.cards, loads)) {
            return miss;
        }
    }
    std::vector<const kube::ClaimKey*> keys;
    std::vector<const kube::ClaimSpec*> wanted;
    for (const auto& [key, claim] : claims_) {
        const std::optional<bool> has_access = reaches(node, key, usage);
        if (!has_access) {
            keys.push_back(&key);
            wanted.push_back(claim);
        } else if (!*has_access) {
            return Miss{Miss::Kind::Other, 0,
                        fmt::format("no access to the devices that the claim {} already holds", key.name),
                        "use a claim template, which gives each pod its own devices"};
        }
    }
    DeviceOutcome outcome =
        wanted.empty() ? DeviceOutcome() : cluster_.devices().allocate(node, wanted, usage.devices, booking);
    if (outcome.kind == DeviceOutcome::Kind::Unknown) {
        doubt_ = outcome.reason;
    } else if (outcome.kind == DeviceOutcome::Kind::Failed) {
        failure_ = outcome;
    }
    if (outcome.kind != DeviceOutcome::Kind::Allocated) {
        return Miss{Miss::Kind::Devices, 0, std::move(outcome.reason), std::move(outcome.cure)};
    }
    if (booking == Devices::Booking::Keep) {
        std::ranges::copy(loads, first_load);
        for (std::size_t index = 0; index < keys.size(); ++index) {
            if (!keys[index]->is_template) {
                usage.placed_claims.emplace(*keys[index], std::move(outcome.devices[index]));
            }
        }
    }
    return std::nullopt;
}

bool Fit::has_room(std::size_t node, Usage& usage) {
    return room(node, usage) > 0 && !refusal(node) &&
           ((claims_.empty() && !uses_cards(node)) || !take_devices(node, usage, Devices::Booking::Undo));
}

std::int64_t Fit::place(std::size_t node, std::int64_t most, Usage& usage) {
    constexpr std::int64_t most_with_devices = 10'000;
    std::int64_t placed = std::min(most, room(node, usage));
    if (placed == 0 || refusal(node)) {
        return 0;
    }
    if (!claims_.empty() || uses_cards(node)) {
        const std::int64_t limit = std::min(placed, most_with_devices);
        for (placed = 0; placed < limit && !take_devices(node, usage, Devices::Booking::Keep);) {
            ++placed;
        }
    }
    for (const Need& need : needs_) {
        if (need.resource && !need.is_hami_setting) {
            usage.amounts[cluster_.slot(node, *need.resource)] += placed * need.amount;
        }
    }
    return placed;
}

std::vector<Miss> Fit::misses(std::size_t node, Usage& usage) {
    std::vector<Miss> found;
    const ClusterNode& host = cluster_.nodes()[node];
    if (!demand_.node_name.empty() && demand_.node_name != host.name) {
        return {{Miss::Kind::Name}};
    }
    for (std::size_t index = needs_.size(); index-- > 0;) {
        if (room_for(needs_[index], node, usage) == 0) {
            found.push_back({Miss::Kind::Resource, index});
        }
    }
    // The term that comes nearest is the one to mend.
    std::optional<std::vector<Miss>> nearest;
    for (const std::vector<std::size_t>& term : terms_) {
        std::vector<Miss> failing;
        for (const std::size_t index : term) {
            if (!(*requirements_[index].second)[node]) {
                failing.push_back({Miss::Kind::Selector, index});
            }
        }
        if (!term.empty() && (!nearest || failing.size() < nearest->size())) {
            nearest = std::move(failing);
        }
    }
    if (nearest) {
        found.insert(found.end(), nearest->begin(), nearest->end());
    } else if (!terms_.empty()) {
        found.push_back({Miss::Kind::Other, 0, "no way to match an empty node selector term",
                         "remove the term, or give it a requirement"});
    }
    for (const std::size_t index : untolerated_[cluster_.taint_group(node)]) {
        found.push_back({Miss::Kind::Taint, index, host.taints[index].to_string()});
    }
    if (minds_cordon_ && host.is_cordoned) {
        found.push_back({Miss::Kind::Cordon});
    }
    const bool lacks_key = std::ranges::any_of(found, [&](const Miss& miss) {
        return miss.kind == Miss::Kind::Resource && catalog::mentions_accelerator(needs_[miss.index].name);
    });
    if (!lacks_key) {
        // The scheduler looks at devices only on nodes that pass its other filters, so their errors must not
        // count.
        const auto before = std::pair(failure_, doubt_);
        if (auto miss = refusal(node) ? refusal(node) : take_devices(node, usage, Devices::Booking::Undo)) {
            found.push_back(std::move(*miss));
        }
        std::tie(failure_, doubt_) = before;
    }
    return found;
}

}  // namespace gpuspec::cluster
