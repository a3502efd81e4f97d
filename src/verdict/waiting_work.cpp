// From a snapshot's waiting objects to workloads.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/waiting.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/verdict/waiting.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::ObjectKind;

/// The group of Kueue or Volcano that a pod names; may be empty.
std::string group_of(const Node& object) {
    const Node& of_kueue = object["metadata"]["labels"][kube::kueue_pod_group_label];
    const std::string& of_volcano =
        object["metadata"]["annotations"][kube::volcano_pod_group_annotation].text();
    // Volcano makes a group of its own for a pod that names none.
    const std::string& name =
        of_kueue.is_set() || of_volcano.starts_with("podgroup-") ? of_kueue.text() : of_volcano;
    return kube::is_kind(object, "", "Pod") ? name : "";
}

ObjectRef owner_of(const Node& object) {
    const std::string owner = kube::top_owner(kube::owners_of(object["metadata"]));
    const std::size_t slash = owner.find('/');
    if (const std::string group = group_of(object); owner.empty() && !group.empty()) {
        return {"PodGroup", kube::namespace_of(object), group};
    }
    return owner.empty()
               ? ObjectRef{object["kind"].text(), kube::namespace_of(object), kube::name_of(object)}
               : ObjectRef{owner.substr(0, slash), kube::namespace_of(object), owner.substr(slash + 1)};
}

/// The message of the first of those conditions that has that status.
std::string message_of(const Node& object, std::initializer_list<const char*> types,
                       std::string_view status) {
    for (const char* type : types) {
        if (const Node& condition = kube::find_condition(object, type);
            condition["status"].text() == status) {
            return condition[condition["message"].is_empty() ? "reason" : "message"].text();
        }
    }
    return "";
}

/// Why Kueue says that a Workload waits; may be empty.
std::string message_of_kueue(const Node& workload) {
    for (const Node& check : workload["status"]["admissionChecks"].items()) {
        if (is_among(check["state"].text(), std::array{"Pending", "Retry"}) && !check["message"].is_empty() &&
            workload["status"].has("admission")) {
            return check["name"].text() + ": " + check["message"].text();
        }
    }
    return message_of(workload, {"QuotaReserved", "Admitted"}, "False");
}

/// Returns whether the pod had the gate.
bool open_kueues_gate(Node& pod) {
    return pod["spec"].has("schedulingGates") &&
           std::erase_if(pod.edit("spec").edit("schedulingGates").items(), [](const Node& gate) {
               return gate["name"].text() == kube::kueue_key("admission");
           }) > 0;
}

/// Pods with equal texts are replicas of one template.
std::string likeness_of(const Node& pod) {
    Node spec = pod["spec"];
    // The names of projected volumes differ from pod to pod.
    std::erase_if(spec.edit("volumes").items(), [](const Node& volume) { return volume.has("projected"); });
    return document::to_json(Node::list({kube::role_of(kube::read_labels(pod["metadata"]["labels"])), spec,
                                         pod["metadata"]["annotations"], cluster::container_trouble(pod)}),
                             document::JsonLayout::OneLine);
}

/// Makes one Workload of Kueue's of all the pod sets.
void submit_as_one(const std::string& local_queue, Workload& workload) {
    workload.submission.kind = {.kueue_unit = kube::KueueUnit::Object};
    workload.submission.labels[std::string(kube::kueue_queue_label)] = local_queue;
}

class Finder {
public:
    Finder(const cluster::Cluster& cluster, std::string_view default_key)
        : snapshot_(cluster.snapshot()), default_key_(default_key) {}

    void add_pod(Node pod) {
        const bool is_gated = open_kueues_gate(pod);
        const bool has_node = !pod["spec"]["nodeName"].is_empty();
        const Progress unbound = is_gated ? Progress::Gated : Progress::Unscheduled;
        const std::string group =
            is_gated ? pod["metadata"]["labels"][kube::kueue_pod_group_label].text() : "";
        name_own_claims(pod);

        const ObjectRef owner = owner_of(pod);
        const Key key{owner.namespace_name, owner.title(), has_node ? Progress::Bound : unbound, group};
        const auto [like, is_new] = pod_sets_.try_emplace({key, likeness_of(pod)});
        if (is_new) {
            Workload alone = read(pod, owner, std::get<Progress>(key));
            PodSet pod_set = std::move(alone.pod_sets.front());
            alone.pod_sets.clear();
            describe_pod(pod, pod_set);
            Workload& workload = found_.try_emplace(key, std::move(alone)).first->second;
            like->second = workload.pod_sets.size();
            workload.pod_sets.push_back(std::move(pod_set));
        }
        Workload& workload = found_.at(key);
        workload.pod_sets[like->second].replicas.value += is_new ? 0 : 1;
        workload.pod_names.push_back(kube::name_of(pod));
        if (const Strings owners = kube::owners_of(pod["metadata"]); !owners.empty()) {
            workload.maker = owners.front();
        }
        keys_of_pods_.emplace(std::pair(owner.namespace_name, kube::name_of(pod)), key);
        covered_.emplace(
            owner.namespace_name,
            "PodGroup/" + pod["metadata"]["annotations"][kube::volcano_pod_group_annotation].text());
        if (!group.empty()) {
            submit_as_one(pod["metadata"]["labels"][kube::kueue_queue_label].text(), workload);
        }
    }

    void add_kueue_workload(const Node& object) {
        const std::string namespace_name = kube::namespace_of(object);
        for (const std::string& owner : kube::owners_of(object["metadata"])) {
            covered_.emplace(namespace_name, owner);
            // Its gated pods stand for it, but only it has Kueue's reason.
            if (owner.starts_with("Pod/")) {
                pass_reason_to_pod({namespace_name, owner.substr(owner.find('/') + 1)},
                                   message_of_kueue(object));
                return;
            }
        }
        Workload workload{.object = owner_of(object), .has_own_name = false, .progress = Progress::Queued};
        const std::vector<Node>& sets = object["spec"]["podSets"].items();
        for (const Node& set : sets) {
            const Node pod = Node::map({{"apiVersion", "v1"},
                                        {"kind", "Pod"},
                                        {"metadata", set["template"]["metadata"]},
                                        {"spec", set["template"]["spec"]}});
            Workload alone = read(pod, workload.object, Progress::Queued);
            for (PodSet& pod_set : alone.pod_sets) {
                pod_set.role = sets.size() > 1 ? set["name"].text() : "";
                pod_set.replicas = kube::Count::of(cluster::count_in(set["count"], 1));
                pod_set.reported = message_of_kueue(object);
                workload.pod_sets.push_back(std::move(pod_set));
            }
        }
        submit_as_one(object["spec"]["queueName"].text(), workload);
        if (object["spec"]["active"].value() == "false") {
            workload.submission.refusals[kube::QueueSystem::Kueue] =
                "a Workload that is deactivated, by active: false";
        }
        if (sets.size() == 1 && sets.front().has("minCount")) {
            workload.submission.kind.makes_batch_job = true;
            workload.submission.annotations[kube::kueue_key("job-min-parallelism")] =
                sets.front()["minCount"].text();
        }
        // A LeaderWorkerSet has one for each group, and its gated pods tell the same.
        if (!has(workload.object, Progress::Gated)) {
            put(std::move(workload), kube::name_of(object));
        }
    }

    void add_controller(ObjectKind kind, const Node& object) {
        const bool is_queued = kind == ObjectKind::VolcanoJob || object["spec"]["suspend"].is_true();
        Workload workload = read(object, owner_of(object), is_queued ? Progress::Queued : Progress::Creating);
        if (is_queued && is_covered(object, workload.object)) {
            return;
        }
        for (PodSet& pod_set : workload.pod_sets) {
            if (is_queued) {
                pod_set.reported = message_of_pod_group(workload.object);
                continue;
            }
            pod_set.role = kube::role_of(pod_set.pod.labels);
            pod_set.replicas = kube::Count::of(cluster::count_missing_pods(kind, object));
            pod_set.first_ordinal += cluster::count_in(object["status"]["replicas"], 0);
            pod_set.gang.reset();
            pod_set.reported = message_of(object, {"ReplicaFailure"}, "True");
        }
        put(std::move(workload), kube::name_of(object));
    }

    /// An operator makes no pods until Volcano has admitted their group, which tells only what they need in
    /// all.
    void add_pod_group(const Node& group) {
        const ObjectRef owner = owner_of(group);
        // Without an operator the pods come before their group, which is left over if they have gone.
        if (kube::keeps_its_pods(owner.title()) ||
            is_among(owner.kind, std::array{"Deployment", "Job", "CronJob", "Pod", "PodGroup"})) {
            return;
        }
        if (has(owner, Progress::Queued) || has(owner, Progress::Unscheduled) ||
            covered_.contains({owner.namespace_name, kube::title_of(group)})) {
            return;
        }
        const std::int64_t pods = std::max<std::int64_t>(cluster::count_in(group["spec"]["minMember"], 1), 1);
        Node limits = Node::map();
        for (const auto& [resource, amount] : kube::read_amounts(group["spec"]["minResources"])) {
            limits.set(resource, catalog::mentions_accelerator(resource) && !resource.starts_with("requests.")
                                     ? Node::number(amount / pods)
                                     : Node());
        }
        Node pod = Node::map({{"apiVersion", "v1"}, {"kind", "Pod"}});
        pod.edit("metadata")
            .edit("annotations")
            .set(kube::volcano_pod_group_annotation, kube::name_of(group));
        pod.edit("spec").set("schedulerName", kube::volcano_scheduler);
        pod.edit("spec").edit("containers").push(Node::map({{"resources", Node::map({{"limits", limits}})}}));
        Workload workload = read(pod, owner, Progress::Queued);
        PodSet& pod_set = workload.pod_sets.front();
        pod_set.replicas = kube::Count::of(pods);
        pod_set.wants_accelerator = !limits.is_empty();
        pod_set.pod.unreadable = "its pods, which do not exist yet";
        pod_set.reported = message_of(group, {"Unschedulable"}, "True");
        put(std::move(workload), kube::name_of(group));
    }

    std::vector<Workload> finish() {
        std::vector<Workload> all;
        for (auto& entry : found_) {
            if (Workload& workload = entry.second; workload.wants_accelerator()) {
                note_absent_members(workload);
                all.push_back(std::move(workload));
            }
        }
        return all;
    }

private:
    /// The namespace, the owner, and what tells its parts apart.
    using Key = std::tuple<std::string, std::string, Progress, std::string>;

    [[nodiscard]] bool has(const ObjectRef& owner, Progress progress) const {
        const Key first{owner.namespace_name, owner.title(), progress, ""};
        const auto found = found_.lower_bound(first);
        return found != found_.end() && found->second.progress == progress &&
               found->second.object.identity() == owner.identity();
    }

    /// Whether a Workload of Kueue or some pods tell of the job already, or of the object that it is part of.
    [[nodiscard]] bool is_covered(const Node& job, const ObjectRef& owner) const {
        const auto is_told = [&](const std::string& title) {
            return covered_.contains({owner.namespace_name, title});
        };
        return is_told(kube::title_of(job)) ||
               (owner.kind != "CronJob" && (has(owner, Progress::Unscheduled) ||
                                            std::ranges::any_of(kube::owners_of(job["metadata"]), is_told) ||
                                            (owner.kind == "JobSet" && is_told("TrainJob/" + owner.name))));
    }

    void pass_reason_to_pod(const std::pair<std::string, std::string>& pod, const std::string& reason) {
        if (const auto key = keys_of_pods_.find(pod); key != keys_of_pods_.end() && !reason.empty()) {
            for (PodSet& pod_set : found_.at(key->second).pod_sets) {
                pod_set.reported = reason;
            }
        }
    }

    void put(Workload workload, const std::string& part) {
        Key key{workload.object.namespace_name, workload.object.title(), workload.progress, part};
        found_.emplace(std::move(key), std::move(workload));
    }

    /// What the cluster has stored is whole: nothing completes it.
    [[nodiscard]] Workload read(const Node& object, const ObjectRef& owner, Progress progress) const {
        Workload workload = expand(object, kube::find_pods(object), owner, nullptr, default_key_);
        workload.has_own_name = false;
        workload.progress = progress;
        for (PodSet& pod_set : workload.pod_sets) {
            pod_set.is_partial = pod_set.may_be_completed = pod_set.stalls_without_spare = false;
        }
        return workload;
    }

    /// The claims that were made for the pod take the place of their templates.
    void name_own_claims(Node& pod) const {
        const std::string namespace_name = kube::namespace_of(pod);
        const Node statuses = pod["status"]["resourceClaimStatuses"];
        for (const Node& made : statuses.items()) {
            const Node& name = made["resourceClaimName"];
            for (Node& claim : pod.edit("spec").edit("resourceClaims").items()) {
                if (claim["name"] == made["name"] &&
                    snapshot_.claims.contains({false, namespace_name, name.text()})) {
                    claim = Node::map({{"name", made["name"]}, {"resourceClaimName", name}});
                }
            }
        }
        const std::string prefix = kube::name_of(pod) + "-";
        for (Node& volume : pod.edit("spec").edit("volumes").items()) {
            if (const std::string name = prefix + volume["name"].text();
                volume.has("ephemeral") &&
                snapshot_.objects.all().contains({ObjectKind::VolumeClaim, namespace_name, name})) {
                volume =
                    Node::map({{"name", name}, {"persistentVolumeClaim", Node::map({{"claimName", name}})}});
            }
        }
    }

    static void describe_pod(const Node& object, PodSet& pod_set) {
        Pod& pod = pod_set.pod;
        pod_set.role = kube::role_of(pod.labels);
        pod_set.reported = pod.node_name.empty() ? message_of(object, {"PodScheduled"}, "False")
                                                 : cluster::container_trouble(object);
        if (pod.scheduler == kube::kai_scheduler && !pod.labels.contains(kube::kai_queue_label)) {
            pod.scheduler.clear();
            pod.unevaluated.emplace_back("its queue of KAI, which only its owner names");
        }
    }

    static void note_absent_members(Workload& workload) {
        const auto total = parse_integer(
            kube::value_of(workload.submission.annotations, kube::kueue_key("pod-group-total-count")));
        if (workload.progress == Progress::Gated && total > std::ssize(workload.pod_names)) {
            workload.pod_sets.front().pod.unevaluated.push_back(
                fmt::format("the rest of its pod group, which has {} in all", total.value_or(0)));
        }
    }

    /// Volcano tells in a job's PodGroup why it waits.
    [[nodiscard]] std::string message_of_pod_group(const ObjectRef& owner) const {
        const auto& all = snapshot_.objects.all();
        for (auto entry = all.lower_bound({ObjectKind::VolcanoPodGroup, owner.namespace_name, owner.name});
             entry != all.end() && entry->first.kind == ObjectKind::VolcanoPodGroup &&
             entry->first.name.starts_with(owner.name);
             ++entry) {
            if (owner_of(entry->second.object).identity() == owner.identity()) {
                return message_of(entry->second.object, {"Unschedulable"}, "True");
            }
        }
        return "";
    }

    const cluster::Snapshot& snapshot_;
    std::string_view default_key_;
    std::map<Key, Workload> found_;
    /// These two are by namespace, and then by name or by title.
    std::map<std::pair<std::string, std::string>, Key> keys_of_pods_;
    std::set<std::pair<std::string, std::string>> covered_;
    std::map<std::pair<Key, std::string>, std::size_t> pod_sets_;  ///< By the likeness of their pods.
};

}  // namespace

std::vector<Workload> find_waiting(const cluster::Cluster& cluster, const std::string& namespace_name,
                                   std::string_view default_key) {
    std::map<ObjectKind, std::vector<const Node*>> by_kind;
    for (const Node& object : cluster.snapshot().waiting) {
        if (namespace_name.empty() || kube::namespace_of(object) == namespace_name) {
            by_kind[cluster::find_kind(object)->id()].push_back(&object);
        }
    }
    // Where several objects tell of the same work, the one that is nearest to its pods comes first.
    Finder finder(cluster, default_key);
    for (const Node* pod : by_kind[ObjectKind::Pod]) {
        finder.add_pod(*pod);
    }
    for (const Node* workload : by_kind[ObjectKind::KueueWorkload]) {
        finder.add_kueue_workload(*workload);
    }
    for (const auto& [kind, objects] : by_kind) {
        for (const Node* object : objects) {
            if (cluster::is_kept_only_while_waiting(kind)) {
                finder.add_controller(kind, *object);
            }
        }
    }
    for (const Node* group : by_kind[ObjectKind::VolcanoPodGroup]) {
        finder.add_pod_group(*group);
    }
    return finder.finish();
}

}  // namespace gpuspec::verdict
