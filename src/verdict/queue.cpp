#include "gpuspec/platform/allocators.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {

bool is_queued(const Workload& workload) {
    return workload.labels.contains("kueue.x-k8s.io/queue-name");
}

Passage enqueue(const Setting& setting, Pod pod) {
    StageResult result{Stage::Queue};
    const platform::AllocatorDescription* allocator = platform::allocator_of_scheduler(pod.scheduler);
    if (!pod.scheduler.empty() && pod.scheduler != "default-scheduler" &&
        (allocator == nullptr || !allocator->choice)) {
        result.unknowns.push_back("the scheduler " + pod.scheduler);
    }
    if (is_queued(setting.workload)) {
        pod.may_gain_tolerations = true;
        result.unknowns.emplace_back("Kueue's admission");
    }
    return {std::move(pod), std::move(result)};
}

}  // namespace gpuspec::verdict
