// Source: pkg/cache/scheduler/resource_node.go of kubernetes-sigs/kueue.
#include "quota_tree.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict::kueue {
namespace {

Quantity excess(Quantity amount, Quantity over) {
    return std::max(amount - over, Quantity());
}

/// Kueue counts CPU in thousandths, and all else in whole units.
std::optional<Quantity> read_amount(const Node& resource, std::string_view field) {
    const std::optional<Quantity> amount = resource.has(field) ? resource[field].quantity() : std::nullopt;
    if (!amount) {
        return std::nullopt;
    }
    return resource["name"].text() == "cpu" ? Quantity::of_milli(amount->milli())
                                            : Quantity::of(amount->units());
}

template <class Visit>
void for_each_account(const Node& flavors, Visit visit) {
    for (const Node& flavor : flavors.items()) {
        for (const Node& resource : flavor["resources"].items()) {
            visit(Account{flavor["name"].text(), resource["name"].text()}, resource);
        }
    }
}

}  // namespace

Quantity QuotaTree::Share::kept() const {
    return lending_limit ? excess(total, *lending_limit) : Quantity();
}

QuotaTree::QuotaTree(const KnownObjects& objects, const Workloads& workloads) {
    for (const ObjectKind kind : {ObjectKind::ClusterQueue, ObjectKind::Cohort}) {
        for (const Lookup& lookup : objects.all(kind)) {
            if (lookup.object == nullptr) {
                doubt_ = unreadable(kind, lookup);
                continue;
            }
            read(kind, lookup);
            if (kind == ObjectKind::ClusterQueue) {
                read_usage(lookup, workloads);
            }
        }
    }
    sum_up();
}

std::size_t QuotaTree::find_or_add(ObjectKind kind, const std::string& name) {
    const auto [entry, is_new] =
        (kind == ObjectKind::Cohort ? cohorts_ : queues_).emplace(name, members_.size());
    if (is_new) {
        members_.push_back({name, fmt::format("{} {} ", title_of(kind), name)});
    }
    return entry->second;
}

void QuotaTree::read(ObjectKind kind, const Lookup& lookup) {
    const Node& spec = (*lookup.object)["spec"];
    const std::size_t member = find_or_add(kind, lookup.name);
    for (const char* field : {"cohortName", "cohort", "parentName"}) {
        if (!spec[field].text().empty() && !members_[member].parent) {
            const std::size_t parent = find_or_add(ObjectKind::Cohort, spec[field].text());
            members_[member].parent = parent;
            ++members_[parent].unsummed_children;
        }
    }
    for (const Node& group : spec["resourceGroups"].items()) {
        for_each_account(group["flavors"], [&](const Account& account, const Node& resource) {
            members_[member].shares[account] = {
                .total = read_amount(resource, "nominalQuota").value_or(Quantity()),
                .borrowing_limit = read_amount(resource, "borrowingLimit"),
                .lending_limit = read_amount(resource, "lendingLimit")};
        });
    }
}

void QuotaTree::read_usage(const Lookup& queue, const Workloads& workloads) {
    std::map<Account, Share>& shares = members_[find(queue.name)].shares;
    const Node& status = queue.status();
    const Node& counted = status[status.has("flavorsReservation") ? "flavorsReservation" : "flavorsUsage"];
    for_each_account(counted, [&](const Account& account, const Node& resource) {
        shares[account].used = read_amount(resource, "total").value_or(Quantity());
    });
    if (counted.is_set()) {
        return;
    }
    for (const Holder& holder : workloads.all()) {
        for (const auto& [account, amount] :
             holder.cluster_queue == queue.name ? holder.holdings : Holdings()) {
            shares[account].used += amount;
        }
    }
}

void QuotaTree::sum_up() {
    Indices ready;
    for (std::size_t member = 0; member < members_.size(); ++member) {
        if (members_[member].unsummed_children == 0) {
            ready.push_back(member);
        }
    }
    while (!ready.empty()) {
        const Member& child = members_[ready.back()];
        ready.pop_back();
        if (!child.parent) {
            continue;
        }
        Member& parent = members_[*child.parent];
        for (const auto& [account, own] : child.shares) {
            parent.shares[account].total += own.total - own.kept();
            parent.shares[account].used += excess(own.used, own.kept());
        }
        parent.height = std::max(parent.height, child.height + 1);
        if (--parent.unsummed_children == 0) {
            ready.push_back(*child.parent);
        }
    }
}

Indices QuotaTree::path(std::size_t queue) const {
    Indices found;
    for (std::optional<std::size_t> member = queue; member;
         member = members_[*member].unsummed_children == 0 ? members_[*member].parent : std::nullopt) {
        found.push_back(*member);
    }
    return found;
}

Strings QuotaTree::cycle_above(std::size_t queue) const {
    Strings names;
    const std::size_t first = path(queue).back();
    for (std::size_t member = first;
         members_[member].unsummed_children > 0 && (names.empty() || member != first);
         member = members_[member].parent.value_or(first)) {
        names.push_back(members_[member].name);
    }
    return names;
}

Strings QuotaTree::neighbours(std::size_t queue) const {
    Strings names;
    const std::size_t root = path(queue).back();
    for (const auto& [name, other] : queues_) {
        if (path(other).back() == root) {
            names.push_back(name);
        }
    }
    return names;
}

QuotaTree::Share QuotaTree::share(std::size_t member, const Account& account) const {
    const auto found = members_[member].shares.find(account);
    return found == members_[member].shares.end() ? Share() : found->second;
}

Quantity QuotaTree::used(std::size_t member, const Account& account, const Books& books) const {
    const Quantity before = books.moment == Moment::Now ? share(member, account).used : Quantity();
    const auto charged = books.charges.find(members_[member].title + account.flavor);
    return charged == books.charges.end() ? before
                                          : before + kube::quantity_in(charged->second, account.resource);
}

Room QuotaTree::room(std::size_t queue, const Account& account, const Books& books) const {
    Room room{.own = share(queue, account).total};
    const Indices members = path(queue);
    for (auto member = members.rbegin(); member != members.rend(); ++member) {
        const Share own = share(*member, account);
        const Quantity taken = used(*member, account, books);
        if (member == members.rbegin()) {
            room.ceiling = own.total;
            room.free = own.total - taken;
            continue;
        }
        room.ceiling += own.kept();
        room.free += excess(own.kept(), taken);
        if (own.borrowing_limit) {
            room.ceiling = std::min(room.ceiling, own.total + *own.borrowing_limit);
            room.free = std::min(room.free, own.total + *own.borrowing_limit - taken);
        }
    }
    room.free = std::max(room.free, Quantity());
    return room;
}

int QuotaTree::borrowing_level(std::size_t queue, const Account& account, Quantity amount,
                               const Books& books) const {
    int level = 0;
    for (const std::size_t member : path(queue)) {
        const Share own = share(member, account);
        const Quantity taken = used(member, account, books);
        level = members_[member].height;
        if (taken + amount <= own.total) {
            break;
        }
        amount -= excess(own.kept(), taken);
    }
    return level;
}

void QuotaTree::charge(std::size_t queue, const Holdings& holdings, std::int64_t times, Books& books) const {
    for (const auto& [account, amount] : holdings) {
        Quantity change = amount * times;
        for (const std::size_t member : path(queue)) {
            const Quantity before = used(member, account, books);
            const Quantity after = std::max(before + change, Quantity());
            const Quantity kept = share(member, account).kept();
            books.charges[members_[member].title + account.flavor][account.resource] += after - before;
            change = excess(after, kept) - excess(before, kept);
        }
    }
}

}  // namespace gpuspec::verdict::kueue
