#pragma once

#include "../queue.hpp"
#include "workloads.hpp"

namespace gpuspec::verdict::kueue {

/// What a ClusterQueue can have of one account.
struct Room {
    Quantity own;      ///< Its nominal quota.
    Quantity ceiling;  ///< With all that it may borrow.
    Quantity free;
};

/// A state of the quotas. A copy is one to try things on.
struct Books {
    cluster::Charges charges;
    Moment moment = Moment::Emptied;
};

/// The ClusterQueues and their cohorts.
class QuotaTree {
public:
    QuotaTree(const KnownObjects& objects, const Workloads& workloads);

    /// Of a ClusterQueue that is found.
    [[nodiscard]] std::size_t find(const std::string& name) const { return queues_.at(name); }
    /// The cohorts above it that are each other's parents. All else is only for a queue without any.
    [[nodiscard]] Strings cycle_above(std::size_t queue) const;
    [[nodiscard]] bool has_cohort(std::size_t queue) const { return members_[queue].parent.has_value(); }
    /// The names of the ClusterQueues under the same root, itself too.
    [[nodiscard]] Strings neighbours(std::size_t queue) const;
    /// A queue or cohort of the input that cannot be read, and may be in any tree; empty if there is none.
    [[nodiscard]] const std::string& doubt() const { return doubt_; }

    [[nodiscard]] Quantity used(std::size_t member, const Account& account, const Books& books) const;
    [[nodiscard]] Room room(std::size_t queue, const Account& account, const Books& books) const;
    /// The height of the lowest cohort that has that much more without borrowing; 0 for the queue itself.
    [[nodiscard]] int borrowing_level(std::size_t queue, const Account& account, Quantity amount,
                                      const Books& books) const;
    void charge(std::size_t queue, const Holdings& holdings, std::int64_t times, Books& books) const;

private:
    struct Share {
        Quantity total;  ///< Its own, and what its children lend.
        Quantity used;   ///< At the time of the snapshot.
        std::optional<Quantity> borrowing_limit;
        std::optional<Quantity> lending_limit;

        /// What it does not lend.
        [[nodiscard]] Quantity kept() const;
    };

    struct Member {
        std::string name;
        std::string title;
        std::optional<std::size_t> parent;
        std::map<Account, Share> shares;
        int height = 0;
        std::size_t unsummed_children = 0;  ///< Above 0 in the end only on a cycle.
    };

    std::size_t find_or_add(ObjectKind kind, const std::string& name);
    void read(ObjectKind kind, const Lookup& lookup);
    void read_usage(const Lookup& queue, const Workloads& workloads);
    void sum_up();
    /// From the queue to the root, or to a cycle.
    [[nodiscard]] Indices path(std::size_t queue) const;
    [[nodiscard]] Share share(std::size_t member, const Account& account) const;

    std::vector<Member> members_;
    std::map<std::string, std::size_t> queues_;
    std::map<std::string, std::size_t> cohorts_;
    std::string doubt_;
};

}  // namespace gpuspec::verdict::kueue
