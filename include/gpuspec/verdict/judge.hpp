#pragma once

#include <functional>

#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/verdict/workload.hpp"

namespace gpuspec::verdict {

extern const Rule never_schedulable;
extern const Rule cluster_busy;
extern const Rule fit_unknown;

enum class Verdict { Fits, Busy, Never, Unknown };
constexpr Choices<Verdict, 4> verdicts{{"fits", "busy", "never", "unknown"}};

/// Where a pod stops.
enum class Stage { Admission, Queue, Scheduler, Autoscaler, Node };
constexpr Choices<Stage, 5> stages{{"admission", "queue", "scheduler", "autoscaler", "node"}};

/// What must happen before the pods run.
enum class Prerequisite { Preemption, ScaleUp };
constexpr Choices<Prerequisite, 2> prerequisites{{"preemption", "scale-up"}};

/// Nodes of one machine that a pool starts.
struct ScaleUp {
    std::string pool;
    std::string pool_title;
    std::string machine;  ///< Empty if the pool names none.
    std::int64_t count = 0;
};

/// The queue that holds the pods' quota.
struct QueuePlace {
    std::string name;
    std::string title;
    Strings flavors;
    bool borrows = false;  ///< It goes beyond the queue's own quota.
};

/// The verdict on the pods of one template.
struct Judgement {
    ObjectRef object;
    std::string path;
    std::string role;
    Verdict verdict = Verdict::Fits;
    std::optional<Stage> stage;  ///< Nothing if it fits.
    std::vector<Prerequisite> after;
    std::vector<ScaleUp> new_nodes;
    std::optional<QueuePlace> queue;
    std::string reason;
    Strings assumed;
    std::int64_t replicas = 0;
    std::int64_t placed = 0;
    std::int64_t node_count = 0;  ///< Those that could take one replica now.
    Strings nodes;                ///< The first 20 of them.
};

/// What comes with the workloads.
struct Input {
    const catalog::Catalog& catalog;
    const kube::Claims& claims;
    const cluster::Objects& objects;
    const spec::StatedTarget& target;
    /// Called after each workload; may be empty.
    std::function<void(std::size_t done)> on_progress;
};

class Precedents;

class Judge {
public:
    enum class Company {
        Alone,     ///< Each object meets the snapshot as it is.
        Together,  ///< Each object meets those before it too.
    };

    /// The cluster must outlive it.
    Judge(const cluster::Cluster& cluster, Company company);

    /// One judgement for each template that asks for an accelerator. Adds the findings that go with them.
    std::vector<Judgement> judge(const std::vector<Workload>& stated, const Input& input,
                                 Diagnostics& diagnostics);
    /// For the result of `find_waiting`: one judgement for each owner and role that is held up.
    std::vector<Judgement> judge_waiting(const std::vector<Workload>& waiting, const Input& input,
                                         Diagnostics& diagnostics);

    [[nodiscard]] const cluster::Cluster& cluster() const { return cluster_; }

private:
    const cluster::Cluster& cluster_;
    Company company_;
    cluster::Usage now_;
    std::shared_ptr<Precedents> precedents_;  ///< From inputs that add no object to the cluster.
};

}  // namespace gpuspec::verdict
