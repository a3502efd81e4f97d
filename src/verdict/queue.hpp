// The queues that stand between an object and the scheduler.
#pragma once

#include <memory>

#include "stages.hpp"

namespace gpuspec::verdict {

/// What the queues make of some replicas of a template.
struct Ticket {
    std::size_t origin = 0;  ///< The template.
    std::vector<StageResult> results;
    std::int64_t admitted = INT64_MAX;
    std::optional<QueuePlace> place;
    std::string established;  ///< For an `unknown`.
    Explanation of_flavors;   ///< Goes with a stop at a later stage.
    Strings usable_flavors;   ///< Those with which no stage has stopped its pods for ever.
};

using Indices = std::vector<std::size_t>;

/// A workload with the pods and gangs that its queues give it. The replicas of a template that get another
/// flavor than its first are a pod set of their own, after all the others.
struct Queued {
    Workload workload;
    std::vector<Ticket> tickets;    ///< One for each pod set.
    bool depends_on_usage = false;  ///< Empty queues might give it other flavors.

    /// Of the pod sets that have a row, only the first tells a stop.
    void add(const Indices& pod_sets, StageResult result);
};

enum class Moment {
    Now,
    Emptied,  ///< As if all other work had left the queues.
};

struct Arrival {
    const std::vector<const cluster::RunningPod*>& own_pods;  ///< Those that it replaces.
    cluster::Charges& charges;
    Moment moment;
};

/// The accounts of one system of queues.
class Ledger {
public:
    Ledger() = default;
    Ledger(const Ledger&) = delete;
    Ledger& operator=(const Ledger&) = delete;
    virtual ~Ledger() = default;

    [[nodiscard]] virtual bool takes(const Workload& workload) const = 0;
    /// Changes the pods and their tickets, and charges what it admits.
    virtual void admit(Queued& queued, const Arrival& arrival) const = 0;
};

std::unique_ptr<Ledger> open_kueue(const Scene& scene);
std::unique_ptr<Ledger> open_volcano(const Scene& scene);
std::unique_ptr<Ledger> open_kai(const Scene& scene);

class Queues {
public:
    explicit Queues(const Scene& scene);

    [[nodiscard]] bool take(const Workload& workload) const;
    /// Nothing for a workload that no queue takes.
    [[nodiscard]] std::optional<Queued> enqueue(const Workload& workload, const Arrival& arrival) const;

private:
    std::array<std::unique_ptr<Ledger>, 3> ledgers_;
};

/// A scheduler that gpuspec does not know is an open question.
StageResult check_scheduler(const Pod& pod);

/// A scheduler with queues has rules of its own for evicting pods.
bool preempts_by_priority(const Pod& pod);

/// An object without which a queue admits nothing.
struct Wanted {
    ObjectKind kind;
    std::string_view title;  ///< "Volcano queue"
    std::string name;
    std::string namespace_name;
};

/// Null if it is not found. `result` then has a stop or an open question.
const Node* find_wanted(const KnownObjects& objects, const Wanted& wanted, StageResult& result);

/// Stops an object that the system, or its operator's plugin for it, does not take.
void check_taken(const Workload& workload, kube::QueueSystem system, StageResult& result);
/// The first stop stands.
void hold_for_ever(std::string reason, std::string cure, StageResult& result);

}  // namespace gpuspec::verdict
