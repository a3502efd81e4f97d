// The kinds whose pods have roles and work as one. Sources: each project's API types, and KubeRay's
// controller.
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/kube/queues.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

/// A job whose own setting asks for fewer pods than its templates make starts with any that many of them.
void set_gang_total(Pods& pods, Count total) {
    std::int64_t shares = 0;
    std::int64_t replicas = 0;
    for (const PodView& pod : pods) {
        shares += pod.gang ? pod.gang->pods : 0;
        replicas += pod.replicas.value;
    }
    if (total.state == Count::State::Unstated) {
        return;
    }
    for (PodView& pod : pods) {
        if (pod.gang) {
            pod.gang = {.pods = total.value < shares ? 0 : pod.gang->pods,
                        .total = std::min(total.value, replicas)};
        }
    }
}

void add_ray_group(Pods& pods, const Cursor& group, bool autoscales) {
    const Count hosts = group.count("numOfHosts");
    const Count stated = group.count("replicas", Count::of(0));
    const Count fewest = group.count("minReplicas", Count::of(0));
    const Count wanted = least(stated, Count::of((*group.node)["maxReplicas"].integer().value_or(most_pods)));
    const Count replicas =
        (*group.node)["suspend"].is_true() ? Count::of(0) : times(most(wanted, fewest), hosts);
    const Count at_least = least(times(fewest, hosts), replicas);
    const std::size_t before = pods.size();
    add_template(pods, group / "template", replicas, (*group.node)["groupName"].text(), GangShare());
    if (pods.size() > before) {
        pods.back().queued = {.kueue = times(stated, hosts),
                              .volcano = autoscales ? at_least : replicas,
                              .kai = fewest.value > 0 ? at_least : replicas};
    }
}

void add_ray_cluster(Pods& pods, const Cursor& object, const Cursor& spec) {
    // Workers join one by one, but none without the head.
    add_template(pods, spec / "headGroupSpec" / "template", one, "head", GangShare{.pods = 1});
    for (const Cursor& group : (spec / "workerGroupSpecs").children()) {
        add_ray_group(pods, group, (*spec.node)["enableInTreeAutoscaling"].is_true());
    }
    // KubeRay's own setting picks the scheduler, of which a label may be the only sign.
    const Node& labels = (*object.node)["metadata"]["labels"];
    for (PodView& pod : pods) {
        if (labels.has(kai_queue_label)) {
            pod.default_scheduler = kai_scheduler;
        } else if (labels.has(volcano_queue_label) ||
                   labels["ray.io/scheduler-name"].text() == volcano_scheduler) {
            pod.default_scheduler = volcano_scheduler;
        }
    }
}

}  // namespace

std::optional<ProcessCount> process_count(const Node& object) {
    const Node& spec = object["spec"];
    if (is_kind(object, "kubeflow.org", "PyTorchJob")) {
        return spec["elasticPolicy"].has("nProcPerNode")
                   ? ProcessCount{"nProcPerNode", &spec["elasticPolicy"]["nProcPerNode"]}
                   : ProcessCount{"nprocPerNode", &spec["nprocPerNode"]};
    }
    if (group_of(object) == "trainer.kubeflow.org") {
        const Node& owner = spec.has("mlPolicy") ? spec["mlPolicy"]["torch"] : spec["trainer"];
        return ProcessCount{"numProcPerNode", &owner["numProcPerNode"]};
    }
    return std::nullopt;
}

void read_job_set(const Cursor& object, Pods& pods) {
    int gang = 0;
    for (const Cursor& job : (object / "spec" / "replicatedJobs").children()) {
        const auto awaits_end = [](const Node& dependency) {
            return dependency["status"].text() == "Complete";
        };
        if (std::ranges::any_of((*job.node)["dependsOn"].items(), awaits_end)) {
            ++gang;
        }
        const Count replicas = times(job.count("replicas"), job_size(job / "template"));
        add_template(pods, job / "template" / "spec" / "template", replicas, (*job.node)["name"].text(),
                     GangShare{gang, replicas.value});
    }
}

void read_leader_worker_set(const Cursor& object, Pods& pods) {
    const Cursor group = object / "spec" / "leaderWorkerTemplate";
    const Count groups = (object / "spec").count("replicas");
    const std::int64_t gangs = std::min<std::int64_t>(groups.value, 1);
    add_template(pods, group / "leaderTemplate", groups, "leader", GangShare{.pods = gangs});
    const Count workers = minus(group.count("size"), Count::of(std::ssize(pods)));
    add_template(pods, group / "workerTemplate", times(groups, workers), "worker",
                 GangShare{.pods = gangs * workers.value});
}

void read_kubeflow_job(const Cursor& object, Pods& pods) {
    const Cursor spec = object / "spec";
    for (const document::Entry& entry : spec.node->entries()) {
        if (!entry.key.ends_with("ReplicaSpecs")) {
            continue;
        }
        for (const document::Entry& named : entry.value.entries()) {
            const Cursor role = spec / entry.key / named.key;
            const Count replicas = role.count("replicas");
            const Count needed =
                named.key == "Worker"
                    ? least((spec / "elasticPolicy").count("minReplicas", replicas), replicas)
                    : replicas;
            add_template(pods, role / "template", replicas, named.key, GangShare{.pods = needed.value});
        }
    }
    set_gang_total(pods, (spec / "runPolicy" / "schedulingPolicy").count("minAvailable", unstated));
}

void read_training_runtime(const Cursor& object, Pods& pods) {
    const Cursor spec = object / "spec";
    for (const Cursor& job : (spec / "template" / "spec" / "replicatedJobs").children()) {
        const bool trains = (*job.node)["name"].text() == "node";
        add_template(pods, job / "template" / "spec" / "template",
                     trains ? (spec / "mlPolicy").count("numNodes") : one, (*job.node)["name"].text());
    }
}

void read_ray_cluster(const Cursor& object, Pods& pods) {
    add_ray_cluster(pods, object, object / "spec");
}

void read_ray_job(const Cursor& object, Pods& pods) {
    add_ray_cluster(pods, object, object / "spec" / "rayClusterSpec");
    add_template(pods, object / "spec" / "submitterPodTemplate", one, "submitter");
}

void read_ray_service(const Cursor& object, Pods& pods) {
    add_ray_cluster(pods, object, object / "spec" / "rayClusterConfig");
}

void read_volcano_job(const Cursor& object, Pods& pods) {
    for (const Cursor& task : (object / "spec" / "tasks").children()) {
        const Count replicas = task.count("replicas");
        add_template(pods, task / "template", replicas, (*task.node)["name"].text(),
                     GangShare{.pods = least(task.count("minAvailable", replicas), replicas).value});
    }
    set_gang_total(pods, (object / "spec").count("minAvailable", unstated));
    const std::string& scheduler = (*object.node)["spec"]["schedulerName"].text();
    for (PodView& pod : pods) {
        pod.default_scheduler = scheduler.empty() ? volcano_scheduler : std::string_view(scheduler);
    }
}

}  // namespace gpuspec::kube
