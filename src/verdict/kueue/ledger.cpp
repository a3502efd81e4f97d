// Kueue as a ledger: its admissions become tickets, and its flavors go into the pods.
#include <fmt/core.h>

#include "doubts.hpp"
#include "words.hpp"

namespace gpuspec::verdict::kueue {
namespace {

using kube::KueueUnit;

/// Under this name, `Charges` count the Workloads that have come to wait in a queue.
constexpr std::string_view waiting_key = "waiting";

/// One handover to a ClusterQueue that takes work.
class Admission {
public:
    Admission(const Scene& scene, const QuotaTree& tree, const Workloads& workloads,
              const ClusterQueue& queue, const Handover& handover, Queued& queued)
        : scene_(scene),
          tree_(tree),
          workloads_(workloads),
          queue_(queue),
          handover_(handover),
          queued_(queued) {}

    /// `result` is what holds for all its pods so far.
    void run(Order order, const StageResult& result, const std::set<const Holder*>& own,
             bool has_uncounted_pods, Books& books) {
        order_ = std::move(order);
        common_ = result;
        follow_configuration();
        Books empty;
        Order single = order_;
        single.workloads = 1;
        const Admissions alone = admit_all(tree_, queue_, single, empty);
        const std::optional<Explanation> uncovered = explain_uncovered(queue_, order_.demands);
        const Books before = books;
        const Admissions now = uncovered ? Admissions() : admit_all(tree_, queue_, order_, books);
        if (now.depends_on_order || (alone.depends_on_order && now.admitted.empty())) {
            order_.doubts.emplace_back("the order in which Kueue takes the roles of its pod group");
            give_up(now.admitted.empty() ? "" : queue_.title() + " has the quota in one order");
        } else if (uncovered) {
            refuse(*uncovered, doubt_cover(scene_.cluster, queue_));
        } else if (alone.admitted.empty() && now.admitted.empty()) {
            refuse(explain_never(queue_, order_.demands, alone.waiting.assignment, subject()),
                   tree_.has_cohort(queue_.in_tree) ? tree_.doubt() : "");
        } else {
            const Batch& first = (alone.admitted.empty() ? now : alone).admitted.front();
            const bool is_too_many =
                now.waiting.workloads > 0 && order_.workloads > 1 && exceeds_empty_queues();
            issue_all(now, first, {tree_, workloads_, own, before, !now.admitted.empty(), is_too_many},
                      has_uncounted_pods);
            books.charges[queue_.title()][std::string(waiting_key)] += Quantity::of(now.waiting.workloads);
        }
    }

private:
    [[nodiscard]] std::string_view subject() const {
        if (handover_.unit == KueueUnit::Pod && !order_.is_in_any_order) {
            return "a pod";
        }
        return handover_.unit == KueueUnit::Object ? "the job" : "a group";
    }

    [[nodiscard]] bool exceeds_empty_queues() const {
        Books empty;
        return admit_all(tree_, queue_, order_, empty).waiting.workloads > 0;
    }

    /// No object of a queue shows Kueue's configuration, but what it has charged to others does.
    void follow_configuration() {
        for (Demand& demand : order_.demands) {
            for (const std::string& resource : workloads_.excused) {
                if (demand.each.erase(resource) > 0) {
                    append_unique(
                        order_.doubts,
                        fmt::format(
                            "Kueue's configuration, under which it has not charged {} to other Workloads",
                            resource));
                }
            }
        }
        for (const std::string& resource : workloads_.derived) {
            if (queue_.covers(resource)) {
                order_.doubts.push_back(fmt::format(
                    "Kueue's configuration, under which it derives {} from other requests", resource));
            }
        }
        if (tree_.has_cohort(queue_.in_tree) && !scene_.objects.is_saved(ObjectKind::Cohort)) {
            common_.assumed.push_back(not_saved("no Cohort has a quota or a parent"));
        }
    }

    void give_up(const std::string& established) {
        std::ranges::copy(order_.doubts, std::back_inserter(common_.unknowns));
        queued_.add(handover_.pod_sets, common_);
        for (const std::size_t index : handover_.pod_sets) {
            queued_.workload.pod_sets[index].pod.may_gain_tolerations = true;
            queued_.tickets[index].established = established;
        }
    }

    /// `doubt` is what could prove the reason wrong; it may be empty.
    void refuse(const Explanation& why, const std::string& doubt) {
        if (!doubt.empty()) {
            order_.doubts.push_back(doubt);
            give_up(why.reason);
            return;
        }
        hold_for_ever(why.reason, why.cure, common_);
        queued_.add(handover_.pod_sets, common_);
    }

    /// `first` is what one Workload gets from empty queues.
    void issue_all(const Admissions& now, const Batch& first, const Holders& holders,
                   bool has_uncounted_pods) {
        for (const std::size_t index : handover_.pod_sets) {
            templates_.emplace(index, std::pair(queued_.workload.pod_sets[index], queued_.tickets[index]));
        }
        const auto waiting = holders.books.charges.find(queue_.title());
        const std::int64_t pending = (*queue_.status)["pendingWorkloads"].integer().value_or(0) -
                                     std::ranges::count(holders.own, "", &Holder::cluster_queue) +
                                     (waiting == holders.books.charges.end()
                                          ? 0
                                          : kube::quantity_in(waiting->second, waiting_key).units());
        for (const Batch& batch : now.admitted) {
            StageResult result = common_;
            std::ranges::move(doubt_admission(queue_, batch.assignment, pending),
                              std::back_inserter(result.unknowns));
            if (batch.shrunk_to) {
                const std::int64_t count = order_.demands.front().count;
                result.stop = {
                    Verdict::Busy,
                    fmt::format("only {} of {} replicas are admitted now", *batch.shrunk_to, count),
                    {fmt::format("{} lacks the quota for more, and the Job may shrink", queue_.title()),
                     "let it run at that size, which it keeps, or submit it again when more is free"}};
            }
            issue(batch, std::move(result), true);
            queued_.depends_on_usage = queued_.depends_on_usage ||
                                       batch.assignment.flavors != first.assignment.flavors ||
                                       batch.shrunk_to;
        }
        if (now.waiting.workloads > 0 || now.admitted.empty()) {
            StageResult result = common_;
            if (now.waiting.workloads > 0) {
                result.stop = wait(explain_wait(queue_, now.waiting.assignment, subject(), holders),
                                   has_uncounted_pods);
            }
            issue({first.assignment, now.waiting.workloads, first.shrunk_to}, std::move(result), false);
            // Once one Workload has filled the first flavor, the next gets another.
            queued_.depends_on_usage = queued_.depends_on_usage || order_.workloads > 1;
        }
    }

    [[nodiscard]] Stop wait(Explanation why, bool has_uncounted_pods) const {
        std::string doubt = doubt_wait(queue_);
        if (doubt.empty() && has_uncounted_pods) {
            doubt = "how much of that its own running pods hold, which only Kueue's Workloads tell";
        } else if (doubt.empty() && tree_.has_cohort(queue_.in_tree)) {
            doubt = tree_.doubt();
        }
        return doubt.empty() ? Stop{Verdict::Busy, "it waits for quota", std::move(why)}
                             : cannot_tell(doubt, why.reason);
    }

    /// The first batch has the templates' own pod sets, and each later one gets new ones.
    void issue(const Batch& batch, StageResult result, bool is_admitted) {
        Strings doubts = doubt_flavors(queue_, order_.demands, batch.assignment);
        std::ranges::copy(order_.doubts, std::back_inserter(doubts));
        std::ranges::copy(doubts, std::back_inserter(result.unknowns));
        const std::string elsewhere = doubt_cluster(scene_.objects, queue_, batch.assignment);
        Indices issued;
        for (std::size_t index = 0; index < order_.demands.size(); ++index) {
            const Demand& demand = order_.demands[index];
            const Flavors& flavors = batch.assignment.flavors[index];
            for (const std::size_t origin : demand.pod_sets) {
                auto [pod_set, ticket] = templates_.at(origin);
                ticket.admitted = is_admitted ? batch.shrunk_to.value_or(INT64_MAX) : 0;
                ticket.place = {queue_.name, queue_.title(), flavor_names(flavors),
                                is_admitted && batch.assignment.borrows};
                ticket.established = queue_.title() + " has the quota";
                size(pod_set, demand, batch);
                put_flavors(demand, flavors, doubts.empty(), pod_set.pod, ticket);
                if (!elsewhere.empty()) {
                    pod_set.pod.unreadable = elsewhere;
                }
                issued.push_back(store(origin, std::move(pod_set), std::move(ticket)));
            }
        }
        queued_.add(issued, std::move(result));
        ++batches_;
    }

    void size(PodSet& pod_set, const Demand& demand, const Batch& batch) const {
        const std::int64_t each = order_.is_in_any_order ? 1 : demand.count;
        if (handover_.unit == KueueUnit::Object) {
            const int gang = std::max(pod_set.gang.value_or(kube::GangShare()).gang, 0);
            pod_set.gang = {gang, std::min(batch.shrunk_to.value_or(each), pod_set.replicas.value)};
        } else if (batch.workloads < order_.workloads) {
            pod_set.replicas = kube::Count::of(each * batch.workloads);
        }
        if (handover_.unit == KueueUnit::Group || order_.is_in_any_order) {
            pod_set.gang = {batches_, each};
        }
    }

    /// A flavor that is in doubt goes in only if the pod can get no other.
    void put_flavors(const Demand& demand, const Flavors& flavors, bool is_certain, Pod& pod,
                     Ticket& ticket) const {
        const auto has_choice = [&](const ResourceGroup& group) {
            return uses(demand, group) && std::ranges::count_if(group.flavors, [&](const Flavor& flavor) {
                                              return !find_mismatch(demand, flavor);
                                          }) > 1;
        };
        const bool is_settled =
            is_certain || (flavors.size() == 1 && flavors.front()->doubt.empty() && pod.claims.empty() &&
                           std::ranges::none_of(queue_.groups, has_choice));
        if (!is_settled) {
            pod.may_gain_tolerations = true;
            return;
        }
        for (const Flavor* flavor : flavors) {
            pod.select(flavor->labels);
            std::ranges::copy(flavor->tolerations, std::back_inserter(pod.tolerations));
        }
        // A check may add selectors and tolerations of its own.
        pod.may_gain_tolerations = !queue_.checks_of(flavor_names(flavors)).empty();
        ticket.of_flavors = explain_flavors(queue_, demand, flavors);
    }

    std::size_t store(std::size_t origin, PodSet pod_set, Ticket ticket) {
        const std::size_t index = batches_ == 0 ? origin : queued_.tickets.size();
        queued_.workload.pod_sets.resize(std::max(queued_.tickets.size(), index + 1));
        queued_.tickets.resize(queued_.workload.pod_sets.size());
        queued_.workload.pod_sets[index] = std::move(pod_set);
        queued_.tickets[index] = std::move(ticket);
        return index;
    }

    const Scene& scene_;
    const QuotaTree& tree_;
    const Workloads& workloads_;
    const ClusterQueue& queue_;
    const Handover& handover_;
    Queued& queued_;
    Order order_;
    StageResult common_;
    std::map<std::size_t, std::pair<PodSet, Ticket>> templates_;
    int batches_ = 0;
};

class Kueue final : public Ledger {
public:
    explicit Kueue(const Scene& scene)
        : scene_(scene), workloads_(scene.objects, scene.cluster), tree_(scene.objects, workloads_) {}

    [[nodiscard]] bool takes(const Workload& workload) const override {
        return !find_handovers(workload, scene_.objects).empty();
    }

    void admit(Queued& queued, const Arrival& arrival) const override {
        Books books{arrival.moment == Moment::Now ? arrival.charges : cluster::Charges(), arrival.moment};
        const std::set<const Holder*> own = workloads_.of(queued.workload, arrival.own_pods);
        for (const Holder* holder : own) {
            if (scene_.objects.find(ObjectKind::ClusterQueue, holder->cluster_queue).object != nullptr) {
                tree_.charge(tree_.find(holder->cluster_queue), holder->holdings, -1, books);
            }
        }
        const bool has_uncounted_pods =
            !arrival.own_pods.empty() &&
            !scene_.objects.is_saved(ObjectKind::KueueWorkload, queued.workload.object.namespace_name);
        for (const Handover& handover : find_handovers(queued.workload, scene_.objects)) {
            StageResult result{Stage::Queue};
            const std::optional<ClusterQueue> queue = open_queue(queued, handover, result);
            Order order = queue ? read_order(scene_, queued.workload, handover, result) : Order();
            const auto is_unreadable = [&](std::size_t index) {
                return !queued.workload.pod_sets[index].pod.unreadable.empty();
            };
            if (queue && !result.stop && std::ranges::none_of(handover.pod_sets, is_unreadable)) {
                Admission(scene_, tree_, workloads_, *queue, handover, queued)
                    .run(std::move(order), result, own, has_uncounted_pods, books);
                continue;
            }
            if (queue && !result.stop) {
                result.unknowns.push_back("the flavors that it gets from " + queue->title());
            }
            queued.add(handover.pod_sets, std::move(result));
            for (const std::size_t index : handover.pod_sets) {
                queued.workload.pod_sets[index].pod.may_gain_tolerations = true;
            }
        }
        if (arrival.moment == Moment::Now) {
            arrival.charges = std::move(books.charges);
        }
    }

private:
    std::optional<ClusterQueue> open_queue(Queued& queued, const Handover& handover,
                                           StageResult& result) const {
        const ObjectRef& object = queued.workload.object;
        if (handover.unit == KueueUnit::None) {
            result.unknowns.push_back("Kueue's admission of a " + object.kind);
            return std::nullopt;
        }
        std::optional<ClusterQueue> queue =
            find_cluster_queue(scene_, tree_, handover.local_queue, object.namespace_name, result);
        if (queue) {
            result.assumed.emplace_back(
                "Kueue manages this kind, and has its default configuration otherwise");
            for (const std::size_t index : handover.pod_sets) {
                queued.tickets[index].place = {queue->name, queue->title()};
            }
        }
        return queue;
    }

    const Scene& scene_;
    Workloads workloads_;
    QuotaTree tree_;
};

}  // namespace
}  // namespace gpuspec::verdict::kueue

namespace gpuspec::verdict {

std::unique_ptr<Ledger> open_kueue(const Scene& scene) {
    return std::make_unique<kueue::Kueue>(scene);
}

}  // namespace gpuspec::verdict
