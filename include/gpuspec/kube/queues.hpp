#pragma once

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"

// How an object is handed to a batch queue.
namespace gpuspec::kube {

enum class QueueSystem { Kueue, Volcano, Kai };
inline constexpr Choices<QueueSystem, 3> queue_systems{{"kueue", "volcano", "kai"}};
inline constexpr Choices<QueueSystem, 3> queue_titles{{"Kueue", "Volcano", "KAI"}};

constexpr std::string_view kueue_group = "kueue.x-k8s.io";
constexpr std::string_view kueue_queue_label = "kueue.x-k8s.io/queue-name";
constexpr std::string_view kueue_pod_group_label = "kueue.x-k8s.io/pod-group-name";

constexpr std::string_view volcano_group = "scheduling.volcano.sh";
constexpr std::string_view volcano_scheduler = "volcano";
constexpr std::string_view volcano_queue_label = "volcano.sh/queue-name";
constexpr std::string_view volcano_queue_annotation = "scheduling.volcano.sh/queue-name";
constexpr std::string_view volcano_gang_annotation = "scheduling.volcano.sh/group-min-member";
constexpr std::string_view volcano_pod_group_annotation = "scheduling.k8s.io/group-name";

constexpr std::string_view kai_scheduler = "kai-scheduler";
constexpr std::string_view kai_queue_label = "kai.scheduler/queue";
constexpr std::string_view kai_gang_annotation = "kai.scheduler/batch-min-member";

/// What Kueue makes a Workload of.
enum class KueueUnit {
    None,    ///< It ignores the object, but not a label on its pods.
    Pod,     ///< Each pod, once the API server has admitted it.
    Group,   ///< Each gang.
    Object,  ///< All its pods.
};

/// Where a kind names its queue of Volcano.
enum class VolcanoPlace { PodAnnotation, ObjectLabel, Spec, SchedulingPolicy };

/// What holds for all objects of a kind.
struct Queueing {
    KueueUnit kueue_unit = KueueUnit::None;
    VolcanoPlace volcano_place = VolcanoPlace::PodAnnotation;
    std::string_view kai_priority = "train";  ///< The class of a workload that names none.
    bool makes_batch_job = false;             ///< It is a Job of Kubernetes, or makes them.
    bool queues_job_template = false;         ///< The queues see the Jobs that it makes.
    bool is_known = true;

    bool operator==(const Queueing&) const = default;
};

/// For a kind that gpuspec does not know, `is_known` is false.
Queueing queueing_of(const Node& object);

/// Of the object that the queues see.
Path queued_path(const Node& object);
/// Of the queue's name within the object; nothing where the pods have it.
std::optional<Path> volcano_queue_path(const Node& object);

/// What an object tells the queues.
struct Submission {
    Queueing kind;
    bool is_built_in = false;
    Labels labels;
    Labels annotations;
    std::string volcano_queue;
    /// What keeps a system from taking it at all, as "a RayJob without...".
    std::map<QueueSystem, std::string> refusals;
    Quantities added_to_head;  ///< The requests of containers that KubeRay adds.
    Quantities added_pod;      ///< Those of a pod that it makes without a template.

    bool operator==(const Submission&) const = default;
};

Submission read_submission(const Node& object);

/// The annotations that verdicts on queues read. One that ends with `*` stands for all that start so.
Strings queue_annotations();

/// "pod-group-total-count" in Kueue's domain.
std::string kueue_key(std::string_view name);

}  // namespace gpuspec::kube
