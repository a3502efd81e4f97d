#include <doctest/doctest.h>

#include "gpuspec/platform/rules.hpp"
#include "trial.hpp"

using namespace gpuspec;
using namespace gpuspec::verdict;
using namespace gpuspec::verdict::test;

namespace {

std::string gpus(int count) {
    return limits("nvidia.com/gpu: " + std::to_string(count));
}

std::string shared_node(std::string_view name, const std::string& labels) {
    return node(name, "pods: 9, nvidia.com/gpu: 4", "labels: {" + labels + "}");
}

}  // namespace

TEST_CASE("an object's own running pods count as free, and no one else's") {
    const std::string snapshot = node("a", "pods: 9, nvidia.com/gpu: 2") +
                                 pod("serve-5d8-x", "nodeName: a, " + gpus(1),
                                     "ownerReferences: [{kind: ReplicaSet, name: serve-5d8}]") +
                                 pod("lab", "nodeName: a, " + gpus(1));
    CHECK(Trial(snapshot, deployment("serve", 2, gpus(1))).verdicts == "busy 1/2 on a");
    CHECK(Trial(snapshot, pod("lab", gpus(1))).verdicts == "fits 1/1 on a");
    CHECK(Trial(snapshot, pod("serve", gpus(1))).verdicts == "busy 0/1");
    const Trial stranger(snapshot, deployment("serve-5d8", 1, gpus(1)));
    CHECK(stranger.verdicts == "busy 0/1");
    CHECK(contains(stranger.reason, "default/lab (1) and default/serve-5d8-x (1)"));
}

TEST_CASE("workloads that ask for the same share a verdict only where nothing tells them apart") {
    const std::string shuns_batch =
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
        "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: batch}}}]}}, ";
    const std::string snapshot =
        node("a", "pods: 9, nvidia.com/gpu: 2", "labels: {kubernetes.io/hostname: a}") +
        pod("lab", "nodeName: a, " + shuns_batch + gpus(1));
    const auto after_twin = [&](const std::string& workload) {
        return Trial(snapshot, pod("first", gpus(1)) + workload).verdicts;
    };
    CHECK(after_twin(pod("second", gpus(1), "labels: {app: web}")) == "fits 1/1 on a; fits 1/1 on a");
    CHECK(after_twin(pod("second", gpus(1), "labels: {app: batch}")) == "fits 1/1 on a; busy 0/1");
    CHECK(after_twin(pod("second", gpus(2))) == "fits 1/1 on a; busy 0/1");
    CHECK(after_twin(pod("second", gpus(1), "labels: {kueue.x-k8s.io/queue-name: q}"))
              .starts_with("fits 1/1 on a; unknown"));
    CHECK(Trial(snapshot, pod("lab", gpus(2)) + pod("second", gpus(2))).verdicts ==
          "fits 1/1 on a; busy 0/1");
}

TEST_CASE("objects meet each other only when they are judged together") {
    const std::string snapshot = node("a", "pods: 9, nvidia.com/gpu: 2");
    const std::string workloads = pod("x", gpus(2)) + pod("y", gpus(1));
    CHECK(Trial(snapshot, workloads).verdicts == "fits 1/1 on a; fits 1/1 on a");
    CHECK(Trial(snapshot, workloads, Judge::Company::Together).verdicts == "fits 1/1 on a; busy 0/1");
}

TEST_CASE("a pod tolerates a node that is not ready, unless it has its own toleration of that") {
    const std::string snapshot = node("a", "pods: 9, nvidia.com/gpu: 1") +
                                 "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoExecute}]}";
    const auto with = [&](const std::string& effect) {
        const std::string own = "{key: node.kubernetes.io/not-ready, value: x, effect: " + effect + "}";
        return Trial(snapshot, pod("x", "tolerations: [" + own + "], " + gpus(1))).verdicts;
    };
    CHECK(with("NoSchedule") == "fits 1/1 on a");
    CHECK(with("NoExecute") == "never 0/1");
}

TEST_CASE("a rolling update needs room for one more pod") {
    const std::string snapshot = node("a", "pods: 9, nvidia.com/gpu: 2");
    CHECK(Trial(snapshot, deployment("x", 2, gpus(1))).rules == Strings{"rolling-update-stalls"});
    CHECK(Trial(snapshot, deployment("x", 1, gpus(1))).rules.empty());
}

TEST_CASE("a node's plugin refuses several replicas under MPS, and under GKE's time-sharing") {
    for (const char* labels : {"nvidia.com/gpu.sharing-strategy: mps",
                               "cloud.google.com/gke-gpu-sharing-strategy: time-sharing"}) {
        INFO(labels);
        CHECK(Trial(shared_node("a", labels), pod("x", gpus(1))).verdicts == "fits 1/1 on a");
        const Trial two(shared_node("a", labels), pod("x", gpus(2)));
        CHECK(two.verdicts == "never 0/1");
        CHECK(contains(two.reason, "refuses more than one"));

        const Trial with_choice(shared_node("a", labels) + shared_node("b", ""), pod("x", gpus(2)));
        CHECK(with_choice.verdicts == "fits 1/1 on b");
        CHECK(with_choice.rules == Strings{std::string(platform::refused_device_count.name)});
    }
}

TEST_CASE("several time-sliced replicas fit, but may be one card") {
    const Trial trial(shared_node("a", "nvidia.com/gpu.sharing-strategy: time-slicing"), pod("x", gpus(2)));
    CHECK(trial.verdicts == "fits 1/1 on a");
    CHECK(trial.rules == Strings{std::string(platform::shared_replicas_as_gpus.name)});
}

TEST_CASE("what is not evaluated gives unknown, unless the answer is certain without it") {
    const std::string snapshot = node("a", "pods: 9, nvidia.com/gpu: 2");
    const std::string volume = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}], ";
    const Trial open(snapshot, pod("x", volume + gpus(2)));
    CHECK(open.verdicts == "unknown 1/1 on a");
    CHECK(open.reason ==
          "the GPUs fit on 1 node; it depends on the claim data, which was not checked because the snapshot "
          "has no volume claims");
    CHECK(Trial(snapshot, pod("x", volume + gpus(3))).verdicts == "never 0/1");
}
