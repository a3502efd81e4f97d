// Volcano's queues. Source: pkg/scheduler/plugins/proportion and pkg/webhooks of volcano-sh/volcano.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "queue_limits.hpp"

namespace gpuspec::verdict {
namespace {

using kube::Quantities;

constexpr std::string_view queue_title = "Volcano queue";
constexpr std::string_view default_queue = "default";
constexpr std::string_view root_queue = "root";

bool is_volcano_job(const Workload& workload) {
    return workload.submission.kind.volcano_place == kube::VolcanoPlace::Spec;
}

bool is_volcanos(const Workload& workload, const PodSet& pod_set) {
    return is_volcano_job(workload) || pod_set.pod.scheduler == kube::volcano_scheduler;
}

std::string title_of(const Lookup& queue) {
    return fmt::format("the {} {}", queue_title, queue.name);
}

/// A queue is charged a share's memory and cores on each card.
Quantities cost_of(const Pod& pod) {
    Quantities cost = kube::to_quantities(pod.requests);
    for (const cluster::ContainerAsk& ask : pod.asks) {
        const std::int64_t more_cards =
            std::max<std::int64_t>(cluster::amount_in(ask.amounts, catalog::volcano_count_key) - 1, 0);
        for (const std::string_view key : {catalog::volcano_memory_key, catalog::volcano_cores_key}) {
            if (ask.amounts.contains(key) && !ask.ends_first) {
                cost[std::string(key)] += Quantity::of(cluster::amount_in(ask.amounts, key)) * more_cards;
            }
        }
    }
    cost["pods"] = Quantity::of(1);
    return cost;
}

Quantity held_by(const std::vector<const cluster::RunningPod*>& pods, const std::string& resource) {
    Quantity sum;
    for (const cluster::RunningPod* pod : pods) {
        const auto request =
            std::ranges::find(pod->requests, resource, &cluster::AmountList::value_type::first);
        if (!pod->node.empty() && (resource == "pods" || request != pod->requests.end())) {
            sum += resource == "pods" ? Quantity::of(1) : kube::to_quantity(resource, request->second);
        }
    }
    return sum;
}

class Volcano final : public Ledger {
public:
    explicit Volcano(const Scene& scene)
        : scene_(scene), pod_groups_(scene.objects.everywhere(ObjectKind::VolcanoPodGroup)) {}

    [[nodiscard]] bool takes(const Workload& workload) const override {
        return std::ranges::any_of(workload.pod_sets,
                                   [&](const PodSet& pod_set) { return is_volcanos(workload, pod_set); });
    }

    void admit(Queued& queued, const Arrival& arrival) const override {
        const Workload& workload = queued.workload;
        const auto queue_of = [&](const PodSet& pod_set) {
            return is_volcanos(workload, pod_set) ? find_name(workload, pod_set) : "";
        };
        for (const auto& [name, pod_sets] : by_queue(workload, queue_of)) {
            StageResult result{Stage::Queue};
            LimitedPods pods{pod_sets};
            const std::vector<Lookup> line =
                form_gang(pods, queued, result) ? open_queue(workload, name, result) : std::vector<Lookup>();
            for (const std::size_t index : line.empty() ? Indices() : pod_sets) {
                const PodSet& pod_set = workload.pod_sets[index];
                pods.costs.push_back(cost_of(admitted(scene_, workload, pod_set)));
                queued.tickets[index].place =
                    queued.tickets[index].place.value_or(QueuePlace{name, title_of(line.front())});
                queued.tickets[index].established = title_of(line.front()) + " is open";
            }
            queued.add(pod_sets, result);
            if (!line.empty() && !result.stop) {
                const Others others{other_groups(workload), arrival};
                pods.limits = limits_of(line, others);
                charge_limits(pods, queued, arrival);
            }
        }
    }

private:
    /// What tells the work of others from the workload's own.
    struct Others {
        std::vector<const Node*> pod_groups;
        const Arrival& arrival;
    };

    [[nodiscard]] std::vector<const Node*> other_groups(const Workload& workload) const {
        const Node* named = find_pod_group(workload, workload.pod_sets.front()).existing;
        std::vector<const Node*> groups = pod_groups_;
        std::erase_if(groups, [&](const Node* group) {
            return group == named ||
                   (kube::namespace_of(*group) == workload.object.namespace_name &&
                    is_among(workload.object.title(), kube::owners_of((*group)["metadata"])));
        });
        return groups;
    }

    [[nodiscard]] Lookup find_pod_group(const Workload& workload, const PodSet& pod_set) const {
        return scene_.objects.find(
            ObjectKind::VolcanoPodGroup,
            std::string(kube::value_of(pod_set.pod.annotations, kube::volcano_pod_group_annotation)),
            workload.object.namespace_name);
    }

    [[nodiscard]] std::string find_name(const Workload& workload, const PodSet& pod_set) const {
        std::string name = workload.submission.volcano_queue;
        if (const Node* group = find_pod_group(workload, pod_set).object;
            group != nullptr && !is_volcano_job(workload)) {
            name = (*group)["spec"]["queue"].text();
        } else if (name.empty() && !is_volcano_job(workload)) {
            name = kube::value_of(pod_set.pod.annotations, kube::volcano_queue_annotation);
        }
        return name.empty() ? std::string(default_queue) : name;
    }

    /// False if its PodGroup is not known.
    bool form_gang(LimitedPods& pods, Queued& queued, StageResult& result) const {
        const Indices& pod_sets = pods.pod_sets;
        const Workload& workload = queued.workload;
        require_counts(pod_sets, &kube::QueuedCounts::volcano, queued);
        const std::string name = find_pod_group(workload, workload.pod_sets[pod_sets.front()]).name;
        if (name.empty() || is_volcano_job(workload)) {
            require_stated_gang(pod_sets, kube::volcano_gang_annotation, queued, result);
            return true;
        }
        const Node* group = find_wanted(
            scene_.objects, {ObjectKind::VolcanoPodGroup, "PodGroup", name, workload.object.namespace_name},
            result);
        if (group == nullptr) {
            return false;
        }
        const std::int64_t least = (*group)["spec"]["minMember"].integer().value_or(1);
        pods.stated_least = kube::read_quantities((*group)["spec"]["minResources"]);
        if (least > count_pods(workload, pod_sets).value_or(1)) {
            result.unknowns.push_back(
                fmt::format("the other pods of the PodGroup {}, which starts with {}", name, least));
        }
        require_gang(pod_sets, least, queued);
        return true;
    }

    /// The queue and its ancestors; none if it is not known.
    std::vector<Lookup> open_queue(const Workload& workload, const std::string& name,
                                   StageResult& result) const {
        const KnownObjects& objects = scene_.objects;
        check_taken(workload, kube::QueueSystem::Volcano, result);
        if (const Node* own = objects.find(ObjectKind::Namespace, workload.object.namespace_name).object;
            name == default_queue && own != nullptr &&
            (*own)["metadata"]["annotations"].has(kube::volcano_queue_annotation)) {
            result.unknowns.emplace_back(
                "whether Volcano's webhook moves it to the queue that its namespace names");
            return {};
        }
        if (name == default_queue &&
            objects.find(ObjectKind::VolcanoQueue, name).presence == Presence::Absent) {
            result.assumed.emplace_back("Volcano makes its queue default, without a capability");
            return {};
        }
        if (find_wanted(objects, {ObjectKind::VolcanoQueue, queue_title, name}, result) == nullptr) {
            return {};
        }
        StageResult only_under_hierarchy;
        std::vector<Lookup> line =
            find_line(objects, {ObjectKind::VolcanoQueue, queue_title, name}, "parent", only_under_hierarchy);
        const std::string title = title_of(line.front());
        const Strings children = children_of(objects, ObjectKind::VolcanoQueue, name, "parent");
        if (const std::string& state = line.front().status()["state"].text();
            !state.empty() && state != "Open") {
            hold_for_ever(fmt::format("{} is {}, not Open", title, state),
                          "open it with vcctl, or use another queue", result);
        } else if (is_volcano_job(workload) && (name == root_queue || !children.empty())) {
            hold_for_ever(
                fmt::format("{} is a parent of queues, and Volcano takes jobs only in a leaf", title),
                children.empty() ? "use another queue" : "use " + first_few(children, "or"), result);
        } else if (!children.empty()) {
            result.unknowns.push_back(fmt::format(
                "whether the capacity plugin runs, under which {} takes no work since it is a parent",
                title));
        }
        if (const Strings rivals = find_rivals(name); !rivals.empty()) {
            result.unknowns.push_back(fmt::format("the share that {} gets by weight, since work waits in {}",
                                                  title, first_few(rivals)));
        }
        return line;
    }

    /// The other queues in which work waits.
    [[nodiscard]] Strings find_rivals(const std::string& name) const {
        Strings names;
        for (const Lookup& queue : scene_.objects.all(ObjectKind::VolcanoQueue)) {
            if (queue.object != nullptr &&
                (queue.status()["pending"].integer() > 0 || queue.status()["inqueue"].integer() > 0)) {
                names.push_back(queue.name);
            }
        }
        for (const Node* group : pod_groups_) {
            if (const std::string& phase = (*group)["status"]["phase"].text();
                phase == "Pending" || phase == "Inqueue") {
                append_unique(names, (*group)["spec"]["queue"].text());
            }
        }
        std::erase_if(names, [&](const std::string& other) {
            return other == name || other.empty() || other == root_queue;
        });
        return names;
    }

    [[nodiscard]] QueueHolders holders_of(const std::string& queue, const std::string& resource,
                                          const Others& others, const Workload& workload) const {
        QueueHolders found;
        std::set<std::string> counted;
        for (const cluster::RunningPod* pod :
             pods_labelled(scene_.cluster, kube::volcano_queue_label, {queue}, others.arrival)) {
            if (const Quantity held = held_by({pod}, resource); !held.is_zero()) {
                found.held.blame(*pod, kube::show_amount(resource, held));
                found.tally.add(ending_of(*pod, workload), held);
            }
            counted.insert(pod->namespace_name + "/Pod/" + pod->name);
            for (const std::string& owner : pod->owners) {
                counted.insert(pod->namespace_name + "/" + owner);
            }
        }
        const bool has_labelled_pods = !found.held.holders.empty();
        std::set<Ending> endings;
        for (const Node* group : others.pod_groups) {
            const std::string& phase = (*group)["status"]["phase"].text();
            if ((*group)["spec"]["queue"].text() != queue || (phase != "Running" && phase != "Inqueue")) {
                continue;
            }
            const std::string prefix = kube::namespace_of(*group) + "/";
            if (!has_labelled_pods && phase == "Running") {
                found.held.holders.push_back("the PodGroup " + prefix + kube::name_of(*group));
            }
            const Quantities least = kube::read_quantities((*group)["spec"]["minResources"]);
            const Strings owners = kube::owners_of((*group)["metadata"]);
            if ((!least.empty() && !least.contains(resource)) ||
                (phase == "Running" && !owners.empty() && counted.contains(prefix + owners.front()))) {
                continue;
            }
            Work& work = found.held.other_work.emplace_back(work_of(*group, scene_.cluster));
            // A group that has not started may never do so.
            work.ending = phase == "Running" ? work.ending : std::max(work.ending, Ending::Possible);
            found.tally.add(work.ending, kube::quantity_in(least, resource));
            endings.insert(work.ending);
        }
        // A group tells only the least that it holds.
        found.of_rest = endings.size() == 1 ? *endings.begin() : Ending::Possible;
        return found;
    }

    [[nodiscard]] QueueLimit limit_of(const Lookup& queue, const std::string& resource, Quantity most,
                                      const Others& others) const {
        const Node& allocated = queue.status()["allocated"];
        Quantity used = allocated.is_set() ? std::max(allocated[resource].quantity().value_or(Quantity()) -
                                                          held_by(others.arrival.own_pods, resource),
                                                      Quantity())
                                           : held_by(pods_labelled(scene_.cluster, kube::volcano_queue_label,
                                                                   {queue.name}, others.arrival),
                                                     resource);
        for (const Node* group : others.pod_groups) {
            if ((*group)["spec"]["queue"].text() == queue.name &&
                (*group)["status"]["phase"].text() == "Inqueue") {
                used += kube::quantity_in(kube::read_quantities((*group)["spec"]["minResources"]), resource);
            }
        }
        return {.title = title_of(queue),
                .resource = resource,
                .most = most,
                .used = used,
                .holders = [this, name = queue.name, resource, &others](const Workload& workload) {
                    return holders_of(name, resource, others, workload);
                }};
    }

    /// What the nodes have, less what other queues are guaranteed.
    [[nodiscard]] Quantities left_by_guarantees(const std::vector<Lookup>& line) const {
        Quantities left;
        for (const Node* queue : scene_.objects.everywhere(ObjectKind::VolcanoQueue)) {
            if (!(*queue)["spec"]["guarantee"].is_empty() &&
                std::ranges::count(line, queue, &Lookup::object) == 0 &&
                children_of(scene_.objects, ObjectKind::VolcanoQueue, kube::name_of(*queue), "parent")
                    .empty()) {
                kube::add(left, kube::read_quantities((*queue)["spec"]["guarantee"]["resource"]));
            }
        }
        for (auto& [resource, amount] : left) {
            Quantity total;
            for (const cluster::ClusterNode& node : scene_.cluster.nodes()) {
                total += kube::to_quantity(resource, node.amount_of(resource)) * node.members.count;
            }
            amount = std::max(total - amount, Quantity());
        }
        return left;
    }

    [[nodiscard]] std::vector<QueueLimit> limits_of(const std::vector<Lookup>& line,
                                                    const Others& others) const {
        std::vector<QueueLimit> limits;
        for (const Lookup& queue : line) {
            for (const auto& [resource, most] :
                 kube::read_quantities((*queue.object)["spec"]["capability"])) {
                // For these two, Volcano reads 0 as no limit.
                if (most.is_zero() && (resource == "cpu" || resource == "memory")) {
                    continue;
                }
                QueueLimit& limit = limits.emplace_back(limit_of(queue, resource, most, others));
                limit.cure = "ask for less, or have the queue's capability raised";
                if (&queue != line.data()) {
                    limit.doubt = fmt::format(
                        "whether the capacity plugin runs, under which the capability of {} stops it",
                        limit.title);
                }
            }
        }
        for (const auto& [resource, most] : left_by_guarantees(line)) {
            QueueLimit& limit = limits.emplace_back(limit_of(line.front(), resource, most, others));
            limit.scope = " beside the other queues' guarantees";
            limit.cure = "ask for less, add nodes, or have those guarantees lowered";
            if (!scene_.cluster.scaling().pools.empty() || scene_.cluster.scaling().hidden ||
                scene_.cluster.snapshot().lacks_nodes()) {
                limit.doubt = "how many nodes there will be beside the other queues' guarantees";
            }
        }
        return limits;
    }

    const Scene& scene_;
    std::vector<const Node*> pod_groups_;
};

}  // namespace

std::unique_ptr<Ledger> open_volcano(const Scene& scene) {
    return std::make_unique<Volcano>(scene);
}

}  // namespace gpuspec::verdict
