#include "submission.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/spec/rules.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using kube::Path;
using kube::QueueSystem;
using spec::Field;

/// Where a template's fields and metadata are.
struct PodPlace {
    Path spec;
    Path metadata;
};

struct Submitted {
    Node& object;
    Path metadata;
    std::vector<PodPlace> pods;
    std::int64_t peers = 0;

    void put(const Path& owner, std::string_view field, std::string_view key, std::string_view value) const {
        owner.edit(object).edit(field).set(key, value);
    }
    void remove(const Path& owner, std::string_view field, std::string_view key) const {
        if (owner.in(object)[field].has(key)) {
            edit_field(owner.edit(object), field, [&](Node& map) { map.erase(key); });
        }
    }
};

std::string_view scheduler_of(QueueSystem system) {
    const auto found =
        std::ranges::find(platform::all_allocators(), system, &platform::AllocatorDescription::queues);
    return found == platform::all_allocators().end() ? "" : (*found)->scheduler;
}

bool is_job(const Node& object) {
    return kube::queueing_of(object).makes_batch_job;
}

/// Whether its pods need the scheduler for their shares too.
bool needs_scheduler(const kube::PodView& pod) {
    const platform::AllocatorDescription* own = platform::allocator_of_scheduler(pod.scheduler());
    const auto uses_key = [&](const kube::Container& container) {
        return std::ranges::any_of(container.amounts(), [&](const document::Entry* entry) {
            return platform::allocator_of_key(entry->key) == own;
        });
    };
    return own != nullptr && (platform::has_annotation(pod.annotations(), platform::AnnotationRole::Share) ||
                              std::ranges::any_of(pod.containers, uses_key));
}

/// Reports pods that need another scheduler than the queue's.
bool check_scheduler(std::string_view needed, QueueSystem system, spec::Faults& faults) {
    const std::string_view scheduler = scheduler_of(system);
    if (scheduler.empty() || needed.empty() || needed == scheduler) {
        return true;
    }
    faults.add(spec::conflicting_settings, Field::Queue,
               fmt::format("the pods need the scheduler {}, and that queue is one of {}", needed, scheduler),
               "choose another queue, or another allocator");
    return false;
}

/// The pods of an Indexed Job that all run at once; else 0.
std::int64_t count_peers(const Node& object, const kube::PodView& pod) {
    const Node& job = kube::queued_path(object).in(object)["spec"];
    const bool has_peers = is_job(object) && job["completionMode"].text() == "Indexed" &&
                           job["completions"].integer() == pod.replicas.value;
    return has_peers ? pod.replicas.value : 0;
}

std::optional<spec::Objection> object_to_queue(const Node& object, QueueSystem system) {
    const kube::Submission submission = kube::read_submission(object);
    const std::string& kind = object["kind"].text();
    if (!submission.kind.is_known) {
        return {{fmt::format("gpuspec does not know where a {} names its queue", kind),
                 "set it in the manifest"}};
    }
    if (submission.refusals.contains(system)) {
        return {
            {fmt::format("{} does not take {}", kube::queue_titles[system], submission.refusals.at(system)),
             "change that in the manifest"}};
    }
    for (const kube::PodView& pod : kube::find_pods(object)) {
        if (system != QueueSystem::Kueue && !pod.can_name_scheduler) {
            return {{fmt::format("a {} cannot name a scheduler", kind), "name it in the runtime"}};
        }
        if (const Node& group = pod.annotations()[kube::volcano_pod_group_annotation];
            system == QueueSystem::Volcano && group.is_set()) {
            return {
                {fmt::format("the pods join the PodGroup {}, which names their queue", quote(group.text())),
                 "change its spec.queue"}};
        }
    }
    return std::nullopt;
}

void leave_kueue(const Submitted& submitted) {
    const Path job = kube::queued_path(submitted.object) / "spec";
    if (is_job(submitted.object) &&
        submitted.metadata.in(submitted.object)["labels"].has(kube::kueue_queue_label)) {
        job.edit(submitted.object).erase("suspend");
    }
    submitted.remove(submitted.metadata, "labels", kube::kueue_queue_label);
    for (const PodPlace& pod : submitted.pods) {
        submitted.remove(pod.metadata, "labels", kube::kueue_queue_label);
    }
}

void leave_scheduler(const Submitted& submitted, QueueSystem system) {
    const bool is_kai = system == QueueSystem::Kai;
    const std::string_view label = is_kai ? kube::kai_queue_label : kube::volcano_queue_label;
    submitted.remove(submitted.metadata, "labels", label);
    submitted.remove(submitted.metadata, "annotations",
                     is_kai ? kube::kai_gang_annotation : kube::volcano_gang_annotation);
    for (const PodPlace& pod : submitted.pods) {
        submitted.remove(pod.metadata, is_kai ? "labels" : "annotations",
                         is_kai ? label : kube::volcano_queue_annotation);
        if (pod.spec.in(submitted.object)["schedulerName"].text() == scheduler_of(system)) {
            pod.spec.edit(submitted.object).erase("schedulerName");
        }
    }
}

void submit_to_kueue(const Submitted& submitted, const std::string& name) {
    const bool is_managed = kube::queueing_of(submitted.object).kueue_unit != kube::KueueUnit::None;
    if (is_managed) {
        submitted.put(submitted.metadata, "labels", kube::kueue_queue_label, name);
    }
    for (const PodPlace& pod : submitted.pods) {
        if (!is_managed || pod.metadata.in(submitted.object)["labels"].has(kube::kueue_queue_label)) {
            submitted.put(pod.metadata, "labels", kube::kueue_queue_label, name);
        }
    }
    // So that it cannot start past the queue while Kueue's webhook is down.
    if (is_job(submitted.object)) {
        Node& job = (kube::queued_path(submitted.object) / "spec").edit(submitted.object);
        if (job.find("suspend") == nullptr) {
            job.entries().insert(job.entries().begin(), {"suspend", Node::boolean(true)});
        }
    }
}

void submit_to_scheduler(const Submitted& submitted, const spec::Queue& queue) {
    const bool is_kai = queue.system == QueueSystem::Kai;
    const std::optional<Path> volcano_field = kube::volcano_queue_path(submitted.object);
    if (is_kai) {
        submitted.put(submitted.metadata, "labels", kube::kai_queue_label, queue.name);
    } else if (volcano_field) {
        volcano_field->edit(submitted.object) = queue.name;
    }
    for (const PodPlace& pod : submitted.pods) {
        put_scheduler(pod.spec.edit(submitted.object), scheduler_of(queue.system));
        if (is_kai) {
            submitted.put(pod.metadata, "labels", kube::kai_queue_label, queue.name);
        } else if (!volcano_field) {
            submitted.put(pod.metadata, "annotations", kube::volcano_queue_annotation, queue.name);
        }
    }
    const std::string_view gang = is_kai ? kube::kai_gang_annotation : kube::volcano_gang_annotation;
    if (submitted.peers > 1 && !submitted.metadata.in(submitted.object)["annotations"].has(gang)) {
        submitted.put(submitted.metadata, "annotations", gang, std::to_string(submitted.peers));
    }
}

}  // namespace

void submit(Node& object, const spec::Queue& queue, std::string needed_scheduler, spec::Faults& faults) {
    Submitted submitted{object, kube::queued_path(object) / "metadata"};
    if (const std::optional<spec::Objection> objection = object_to_queue(object, queue.system)) {
        faults.add(spec::conflicting_settings, Field::Queue, objection->message, objection->help);
        return;
    }
    for (const kube::PodView& pod : kube::find_pods(object)) {
        if (pod.form != kube::Form::Patch && (pod.spec->is_set() || pod.scaffold.empty())) {
            submitted.pods.push_back({pod.path, pod.metadata_path});
        }
        submitted.peers = count_peers(object, pod);
        needed_scheduler =
            needs_scheduler(pod) || kube::queueing_of(object).volcano_place == kube::VolcanoPlace::Spec
                ? pod.scheduler()
                : needed_scheduler;
    }
    if (!check_scheduler(needed_scheduler, queue.system, faults)) {
        return;
    }
    for (const QueueSystem other : kube::queue_systems.values()) {
        if (other == QueueSystem::Kueue && other != queue.system) {
            leave_kueue(submitted);
        } else if (other != queue.system && scheduler_of(other) != needed_scheduler) {
            leave_scheduler(submitted, other);
        }
    }
    if (queue.system == QueueSystem::Kueue) {
        submit_to_kueue(submitted, queue.name);
    } else {
        submit_to_scheduler(submitted, queue);
    }
}

void check_queue(const spec::Workload& workload, const platform::Resolution& resolution,
                 spec::Faults& faults) {
    if (workload.queue) {
        check_scheduler(platform::describe(resolution.target.allocator).scheduler, workload.queue->system,
                        faults);
    }
}

}  // namespace gpuspec::render
