#include "words.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::verdict::kueue {
namespace {

constexpr std::size_t most_flavors = 3;

std::string show(const Shortfall& shortfall, Quantity amount) {
    return kube::show_amount(shortfall.account.resource, amount);
}

/// One for each flavor, of an accelerator if it is short of one.
std::vector<Shortfall> one_for_each_flavor(std::vector<Shortfall> shortfalls) {
    std::ranges::stable_partition(shortfalls, [](const Shortfall& each) {
        return catalog::mentions_accelerator(each.account.resource);
    });
    std::set<std::string> seen;
    std::erase_if(shortfalls,
                  [&](const Shortfall& each) { return !seen.insert(each.account.flavor).second; });
    return shortfalls;
}

std::string join_few(Strings parts) {
    if (parts.size() > most_flavors) {
        const std::int64_t rest = std::ssize(parts) - static_cast<std::int64_t>(most_flavors);
        parts.resize(most_flavors);
        parts.push_back(count_of(rest, "more flavor") + " cannot take it either");
    }
    return join(parts, "; ");
}

/// Who holds the quota of one shortfall.
struct Held {
    Strings names;
    Ending relief = Ending::Never;
    bool has_services = false;
};

Held find_holders(const ClusterQueue& queue, const Shortfall& shortfall, const Holders& holders) {
    std::map<std::string, Quantity> unnamed;
    for (const std::string& name : holders.tree.neighbours(queue.in_tree)) {
        unnamed[name] = holders.tree.used(holders.tree.find(name), shortfall.account, holders.books);
    }
    std::vector<const Holder*> named;
    Tally in_cohort;
    Tally in_queue;
    const auto count = [&](const std::string& name, Ending ending, Quantity amount) {
        in_cohort.add(ending, amount);
        in_queue.add(ending, name == queue.name ? amount : Quantity());
    };
    const Quantity used = unnamed[queue.name];
    for (const Holder& holder : holders.workloads.all()) {
        const auto held = holder.holdings.find(shortfall.account);
        if (held != holder.holdings.end() && !held->second.is_zero() &&
            unnamed.contains(holder.cluster_queue) && !holders.own.contains(&holder)) {
            named.push_back(&holder);
            count(holder.cluster_queue, holder.ending, held->second);
            unnamed[holder.cluster_queue] -= held->second;
        }
    }
    std::ranges::stable_partition(named,
                                  [&](const Holder* holder) { return holder->cluster_queue == queue.name; });
    Strings names;
    for (const Holder* holder : named) {
        names.push_back(fmt::format(
            "{} ({}{})", holder->title, show(shortfall, holder->holdings.at(shortfall.account)),
            holder->cluster_queue == queue.name ? "" : " in ClusterQueue " + holder->cluster_queue));
    }
    for (const auto& [name, amount] : unnamed) {
        if (amount > Quantity()) {
            names.push_back(fmt::format("other work in ClusterQueue {} ({})", name, show(shortfall, amount)));
            count(name, Ending::Possible, amount);
        }
    }
    // What other queues give back does not raise what this one may borrow.
    return {std::move(names),
            std::max(in_cohort.frees(shortfall.needed - shortfall.room.free),
                     in_queue.frees(shortfall.needed + used - shortfall.room.ceiling)),
            std::ranges::count(named, Ending::Never, &Holder::ending) > 0};
}

/// What would free the quota of some flavor; may be empty.
std::string find_cure(const ClusterQueue& queue, const std::vector<Shortfall>& shortfalls,
                      const Holders& holders) {
    std::map<std::string, Ending> by_flavor;
    bool has_services = false;
    for (const Shortfall& each : shortfalls) {
        const Held held = find_holders(queue, each, holders);
        Ending& relief = by_flavor.try_emplace(each.account.flavor, held.relief).first->second;
        relief = std::max(relief, held.relief);
        has_services = has_services || held.has_services;
    }
    Ending best = Ending::Never;
    for (const auto& flavor : by_flavor) {
        best = std::min(best, flavor.second);
    }
    if (best == Ending::Never) {
        return has_services
                   ? "stop or scale down the services among that work, which do not end by themselves"
                   : "";
    }
    return best == Ending::Certain ? "wait for that work to end" : stop_or_wait("that work");
}

std::string show_labels(const kube::Labels& labels) {
    Strings pairs;
    for (const auto& [key, value] : labels) {
        pairs.push_back(fmt::format("{}={}", key, value));
    }
    return join(pairs, ", ");
}

}  // namespace

std::optional<Explanation> explain_uncovered(const ClusterQueue& queue, const Demands& demands) {
    Strings lacking;
    for (const Demand& demand : demands) {
        for (const auto& [resource, amount] : demand.each) {
            if (!amount.is_zero() && demand.count > 0 && !queue.covers(resource)) {
                append_unique(lacking, resource);
            }
        }
    }
    if (lacking.empty()) {
        return std::nullopt;
    }
    return {{fmt::format("{} does not cover {}, which it requests", queue.title(), enumerate(lacking, "and")),
             "add that to the queue's coveredResources and flavors, or use another queue"}};
}

Explanation explain_never(const ClusterQueue& queue, const Demands& demands, const Assignment& failed,
                          std::string_view subject) {
    Strings reasons;
    std::string cure;
    for (const Shortfall& each : one_for_each_flavor(failed.shortfalls)) {
        const Quantity borrowed = each.room.ceiling - each.room.own;
        reasons.push_back(
            fmt::format("{}at most {} {} of flavor {}{}, and {} needs {}",
                        reasons.empty() ? queue.title() + " can hold " : "", show(each, each.room.ceiling),
                        each.account.resource, each.account.flavor,
                        borrowed > Quantity() ? fmt::format(" ({} of its own, {} borrowed)",
                                                            show(each, each.room.own), show(each, borrowed))
                                              : "",
                        subject, show(each, each.needed)));
        cure = cure.empty() ? fmt::format(
                                  "ask for at most {} {} in all, or have the queue's nominalQuota or "
                                  "borrowingLimit raised",
                                  show(each, each.room.ceiling), each.account.resource)
                            : cure;
    }
    const std::string lead = reasons.empty() ? queue.title() + " has no flavor for it: " : "";
    const auto [index, group] = failed.failure.value_or(std::pair(0, &queue.groups.front()));
    for (const Flavor& flavor : group->flavors) {
        if (std::optional<Explanation> mismatch = find_mismatch(demands[index], flavor)) {
            reasons.push_back(std::move(mismatch->reason));
            cure = cure.empty() ? mismatch->cure : cure;
        }
    }
    const std::string role =
        demands.size() > 1 && !demands[index].role.empty() ? "with " + demands[index].role + ", " : "";
    return {role + lead + join_few(std::move(reasons)), cure};
}

Explanation explain_wait(const ClusterQueue& queue, const Assignment& failed, std::string_view subject,
                         const Holders& holders) {
    std::vector<Shortfall> shortfalls = failed.shortfalls;
    std::set<std::string> too_small;
    for (const Shortfall& each : shortfalls) {
        if (each.needed > each.room.ceiling) {
            too_small.insert(each.account.flavor);
        }
    }
    prefer(shortfalls, [&](const Shortfall& each) { return !too_small.contains(each.account.flavor); });
    Strings reasons;
    Strings names;
    for (const Shortfall& each : one_for_each_flavor(std::move(shortfalls))) {
        reasons.push_back(fmt::format("{}{} of {} {} of flavor {} free, and {} needs {}",
                                      reasons.empty() ? queue.title() + " has " : "",
                                      show(each, each.room.free), show(each, each.room.ceiling),
                                      each.account.resource, each.account.flavor, subject,
                                      show(each, each.needed)));
        Strings own = find_holders(queue, each, holders).names;
        own.resize(reasons.size() <= most_flavors ? own.size() : 0);
        for (std::string& name : own) {
            append_unique(names, std::move(name));
        }
    }
    const std::string freeing =
        names.empty() || holders.is_too_many ? "" : find_cure(queue, failed.shortfalls, holders);
    const std::string lead = holders.has_admitted_part ? "beside its other replicas, " : "";
    return {lead + join_few(std::move(reasons)) +
                (names.empty() ? "" : "; the quota is held by " + first_few(names)),
            freeing.empty() ? "lower the replicas or the request, or have the quota raised"
                            : freeing + ", ask for less, or have the quota raised"};
}

Explanation explain_flavors(const ClusterQueue& queue, const Demand& demand, const Flavors& flavors) {
    Strings given;
    Strings others;
    for (const ResourceGroup& group : queue.groups) {
        for (const Flavor& flavor : group.flavors) {
            if (!flavor.labels.empty() && uses(demand, group) && !find_mismatch(demand, flavor)) {
                (is_among(&flavor, flavors) ? given : others)
                    .push_back(fmt::format("{} ({})", flavor.name, show_labels(flavor.labels)));
            }
        }
    }
    if (given.empty()) {
        return {};
    }
    return {fmt::format("{} gives it the flavor {}", queue.title(), enumerate(given, "and")),
            others.empty() ? "or change the flavor's nodeLabels"
                           : "or select the labels of the flavor " + first_few(others, "or")};
}

}  // namespace gpuspec::verdict::kueue
