#pragma once

#include <deque>

#include "queue.hpp"
#include "quota.hpp"

namespace gpuspec::verdict {

/// The pods of one template on their way through the stages.
struct Journey {
    Setting setting;
    Ticket ticket;
    Pod pod;
    std::vector<StageResult> results;  ///< Of the stages that it has reached, in their order.
    std::optional<QuotaClaim> quota;
    Scheduled scheduled;

    [[nodiscard]] bool has_ended() const { return std::ranges::any_of(results, &StageResult::is_final); }
    /// The result whose stop decides: the first for ever, or else the first for now, or else the first. May
    /// be null.
    [[nodiscard]] const StageResult* deciding() const;
};

/// Makes the members of each gang share one verdict: `never` if they cannot all run even on the emptied
/// cluster.
void judge_gangs(std::deque<Journey>& journeys, const Usage& now);

/// Folds the replicas that a queue has set apart back into their templates, of which there are `templates`.
void rejoin(std::deque<Journey>& journeys, std::size_t templates);
/// What is `never` only with the flavors that are free now is `busy`.
void weigh_against_emptied(std::deque<Journey>& journeys, const std::deque<Journey>& emptied);

/// The one place where the stages' results become a verdict. Adds the findings that go with it, and first the
/// one that tells it.
Judgement conclude(const Journey& journey, Diagnostics& diagnostics);

struct Row {
    Judgement judgement;
    Diagnostics findings;
    std::string reported;  ///< As in its `PodSet`.
};

/// Takes all its templates through the stages, and books in `now` what gets a node.
std::vector<Row> judge_workload(const Scene& scene, const Queues& queues, const Workload& workload,
                                Usage& now);

}  // namespace gpuspec::verdict
