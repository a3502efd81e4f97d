// KServe's InferenceService. Source: components/predictor.go of kserve/kserve, for its default Ray backend.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

/// KServe reads the request alone, and not the limit.
std::int64_t requested_gpus(const PodView& pod) {
    if (const Container* main = pod.main_container()) {
        for (const document::Entry& request : main->resources()["requests"].entries()) {
            if (catalog::mentions_accelerator(request.key)) {
                return std::clamp<std::int64_t>(request.value.quantity().value_or(Quantity()).units(), 0,
                                                most_pods);
            }
        }
    }
    return 0;
}

/// Spreads the product of the parallel sizes over one head and equal workers.
void size_multi_node(const Cursor& worker_spec, PodView& head, PodView& worker) {
    const Count total =
        times(worker_spec.count("pipelineParallelSize"), worker_spec.count("tensorParallelSize"));
    const std::int64_t gpus = std::max<std::int64_t>(total.value, 1);
    const std::int64_t of_worker = requested_gpus(worker);
    std::int64_t of_head = requested_gpus(head);
    std::int64_t workers = 0;
    if (of_worker == 0) {
        of_head = std::max<std::int64_t>(of_head, 1);
        workers = std::max<std::int64_t>(gpus - of_head, 0);
    } else if (of_head >= gpus || of_worker >= gpus) {
        of_head = gpus;
    } else {
        workers = (gpus - 1) / of_worker;
        if (of_head == 0) {
            of_head = gpus - workers * of_worker;
        }
    }
    const std::int64_t of_each = std::max<std::int64_t>(of_worker, 1);
    if (of_head + workers * of_each < gpus) {
        head.refusal = fmt::format(
            "KServe refuses it: the parallel sizes need {} GPUs, and a head with {} and {} with {} have "
            "fewer",
            gpus, of_head, count_of(workers, "worker"), of_each);
    }
    head.written_gpus = total.is_known() ? of_head : std::max<std::int64_t>(requested_gpus(head), 1);
    head.gang = {.pods = 1};
    worker.written_gpus = of_each;
    worker.replicas = total.is_known() ? Count::of(workers) : unreadable;
    worker.gang = {.pods = workers};
}

PodView* add_component(Pods& pods, const Cursor& component, std::string_view role) {
    static constexpr std::array<std::string_view, 13> servers{
        "model",       "sklearn", "xgboost",  "tensorflow", "pytorch", "triton", "onnx",
        "huggingface", "pmml",    "lightgbm", "paddle",     "art",     "alibi"};
    if (!component.node->is_map()) {
        return nullptr;
    }
    PodView& pod = add_pod(pods, component, component, component.count("minReplicas"));
    pod.role = role;
    for (const std::string_view server : servers) {
        add_container(pod, component / server, ContainerType::App, "kserve-container");
    }
    return &pod;
}

}  // namespace

void read_inference_service(const Cursor& object, Pods& pods) {
    const Cursor spec = object / "spec";
    for (const std::string_view role : {"predictor", "transformer", "explainer"}) {
        add_component(pods, spec / role, role);
    }
    const Cursor worker_spec = spec / "predictor" / "workerSpec";
    if (PodView* worker = add_component(pods, worker_spec, "worker")) {
        size_multi_node(worker_spec, pods.front(), *worker);
    }
}

}  // namespace gpuspec::kube
