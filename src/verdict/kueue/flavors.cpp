// Source: pkg/scheduler/flavorassigner of kubernetes-sigs/kueue.
#include "flavors.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict::kueue {
namespace {

/// For each demand and group, the first flavor to try.
using Starts = std::map<std::pair<std::size_t, const ResourceGroup*>, std::size_t>;

/// What a flavor offers, the best last.
enum class Outlook { None, AfterWaiting, Now };

struct Offer {
    const Flavor* flavor = nullptr;
    Outlook outlook = Outlook::None;
    int borrowing_level = 0;

    [[nodiscard]] bool is_better_than(const Offer& other) const {
        return outlook != other.outlook ? outlook > other.outlook : borrowing_level < other.borrowing_level;
    }
};

/// One pass over a Workload's pod sets.
class Attempt {
public:
    Attempt(const QuotaTree& tree, const ClusterQueue& queue, const Books& books, const Starts& starts)
        : tree_(tree), queue_(queue), books_(books), starts_(starts) {}

    Assignment run(const Demands& demands) {
        for (const Demand& demand : demands) {
            const Starts before = next;
            assignment_.flavors.emplace_back();
            if (!std::ranges::all_of(queue_.groups, [&](const ResourceGroup& group) {
                    return !uses(demand, group) || place(demand, group);
                })) {
                next = before;
                break;
            }
        }
        return std::move(assignment_);
    }

    /// Where the next pass goes on. Empty once there is no flavor left to try.
    Starts next;

private:
    static kube::Quantities needs(const Demand& demand, const ResourceGroup& group) {
        kube::Quantities amounts;
        for (const std::string& resource : group.covered) {
            if (resource == "pods" || demand.each.contains(resource)) {
                amounts[resource] =
                    (resource == "pods" ? Quantity::of(1) : demand.each.at(resource)) * demand.count;
            }
        }
        return amounts;
    }

    Offer weigh(const Flavor& flavor, const kube::Quantities& amounts,
                std::vector<Shortfall>& shortfalls) const {
        Offer offer{&flavor, Outlook::Now};
        for (const auto& [resource, amount] : amounts) {
            const Account account{flavor.name, resource};
            const auto earlier = assignment_.holdings.find(account);
            const Quantity needed = earlier == assignment_.holdings.end() ? amount : amount + earlier->second;
            const Room room = tree_.room(queue_.in_tree, account, books_);
            offer.borrowing_level = std::max(offer.borrowing_level,
                                             tree_.borrowing_level(queue_.in_tree, account, needed, books_));
            if (needed > room.free) {
                shortfalls.push_back({account, needed, room});
                offer.outlook =
                    std::min(offer.outlook, needed <= room.own ? Outlook::AfterWaiting : Outlook::None);
            }
        }
        return offer;
    }

    /// Whether Kueue goes on to the next pod set. It does so with a flavor that is only in use.
    bool place(const Demand& demand, const ResourceGroup& group) {
        const std::pair key(assignment_.flavors.size() - 1, &group);
        const kube::Quantities amounts = needs(demand, group);
        const bool avoids_borrowing =
            (*queue_.spec)["flavorFungibility"]["whenCanBorrow"].text() == "TryNextFlavor";
        std::vector<Shortfall> shortfalls;
        Offer best;
        std::size_t index = starts_.contains(key) ? starts_.at(key) : 0;
        while (index < group.flavors.size() &&
               (best.outlook != Outlook::Now || (avoids_borrowing && best.borrowing_level > 0))) {
            const Flavor& flavor = group.flavors[index++];
            const Offer offer = find_mismatch(demand, flavor) ? Offer() : weigh(flavor, amounts, shortfalls);
            best = offer.is_better_than(best) ? offer : best;
        }
        if (assignment_.fits() && best.outlook != Outlook::Now) {
            assignment_.failure = key;
            assignment_.shortfalls = std::move(shortfalls);
        } else if (assignment_.fits()) {
            std::ranges::move(shortfalls, std::back_inserter(assignment_.shortfalls));
        }
        if (best.outlook == Outlook::None) {
            return false;
        }
        if (index < group.flavors.size()) {
            next[key] = index;
        }
        assignment_.flavors.back().push_back(best.flavor);
        assignment_.borrows = assignment_.borrows || best.borrowing_level > 0;
        for (const auto& [resource, amount] : amounts) {
            assignment_.holdings[{best.flavor->name, resource}] += amount;
        }
        return true;
    }

    const QuotaTree& tree_;
    const ClusterQueue& queue_;
    const Books& books_;
    const Starts& starts_;
    Assignment assignment_;
};

}  // namespace

std::optional<Explanation> find_mismatch(const Demand& demand, const Flavor& flavor,
                                         std::span<const Flavor> keys_of) {
    for (const kube::Taint& taint : flavor.taints) {
        if (taint.repels() && !demand.may_gain_tolerations &&
            !kube::is_tolerated(taint, demand.tolerations) &&
            !kube::is_tolerated(taint, flavor.tolerations)) {
            return {{fmt::format("the flavor {} has the taint {}, which it does not tolerate", flavor.name,
                                 taint.to_string()),
                     "tolerate that taint, or give the flavor the toleration"}};
        }
    }
    const auto is_unmet = [&](const kube::Requirement& requirement) {
        const auto has_key = [&](const Flavor& each) { return each.labels.contains(requirement.key); };
        return !requirement.is_field && std::ranges::any_of(keys_of, has_key) &&
               !kube::matches({requirement}, flavor.labels);
    };
    if (demand.selection.empty() || std::ranges::any_of(demand.selection, [&](const kube::Term& term) {
            return std::ranges::none_of(term, is_unmet);
        })) {
        return std::nullopt;
    }
    const kube::Requirement& unmet = *std::ranges::find_if(demand.selection.front(), is_unmet);
    return {{fmt::format("the flavor {} has {}={}, and it selects {}", flavor.name, unmet.key,
                         kube::value_of(flavor.labels, unmet.key), unmet.to_string()),
             "change that selector, or use a queue with a flavor for those nodes"}};
}

bool uses(const Demand& demand, const ResourceGroup& group) {
    return std::ranges::any_of(group.covered, [&](const std::string& resource) {
        return resource == "pods" || demand.each.contains(resource);
    });
}

// An early pod set may take the flavor that a later one needs. Kueue then tries again, from the next flavors.
Assignment assign(const QuotaTree& tree, const ClusterQueue& queue, const Demands& demands,
                  const Books& books) {
    constexpr int most_attempts = 64;
    Starts starts;
    Assignment first;
    for (int count = 0; count == 0 || (count < most_attempts && demands.size() > 1 && !starts.empty());
         ++count) {
        Attempt attempt(tree, queue, books, starts);
        Assignment assignment = attempt.run(demands);
        if (assignment.fits()) {
            return assignment;
        }
        if (count == 0) {
            first = std::move(assignment);
        }
        starts = std::move(attempt.next);
    }
    return first;
}

}  // namespace gpuspec::verdict::kueue
