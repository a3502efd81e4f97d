#include <doctest/doctest.h>

#include "trial.hpp"

using namespace gpuspec;
using namespace gpuspec::verdict::test;

namespace {

/// Two working cards of 16,000 MiB that take three tasks each, and a broken one.
std::string hami_node() {
    return node("a", "pods: 99, nvidia.com/gpu: 9",
                "annotations: {hami.io/node-nvidia-register: 'GPU-0,3,16000,100,NVIDIA-Tesla T4,0,true:"
                "GPU-1,3,16000,100,NVIDIA-Tesla T4,0,true:GPU-2,3,16000,100,NVIDIA-Tesla T4,0,false:'}");
}

std::string verdict_of(int replicas, std::string_view amounts) {
    return Trial(hami_node(), deployment("x", replicas, limits(amounts))).verdicts;
}

}  // namespace

TEST_CASE("HAMi reads a count as different, healthy cards") {
    CHECK(verdict_of(1, "nvidia.com/gpu: 2, nvidia.com/gpumem: 1000") == "fits 1/1 on a");
    const Trial three(hami_node(), pod("x", limits("nvidia.com/gpu: 3, nvidia.com/gpumem: 1000")));
    CHECK(three.verdicts == "never 0/1");
    CHECK(contains(three.reason, "2 physical GPUs"));
}

TEST_CASE("a HAMi card is limited by memory, cores and tasks") {
    CHECK(verdict_of(1, "nvidia.com/gpumem: 16001") == "never 0/1");
    CHECK(verdict_of(9, "nvidia.com/gpu: 1, nvidia.com/gpumem: 8000") == "busy 4/9 on a");
    CHECK(verdict_of(9, "nvidia.com/gpu: 1, nvidia.com/gpumem-percentage: 51") == "busy 2/9 on a");
    CHECK(verdict_of(9, "nvidia.com/gpu: 1, nvidia.com/gpumem: 1, nvidia.com/gpucores: 40") ==
          "busy 4/9 on a");
    CHECK(verdict_of(9, "nvidia.com/gpu: 1, nvidia.com/gpumem: 1") == "busy 6/9 on a");
    CHECK(verdict_of(9, "nvidia.com/gpu: 1") == "busy 2/9 on a");
}

TEST_CASE("running pods hold their part of each HAMi card") {
    const std::string snapshot =
        hami_node() +
        pod("old", "nodeName: a, " + limits("nvidia.com/gpu: 2"),
            "annotations: {hami.io/vgpu-devices-allocated: 'GPU-0,NVIDIA,9000,0:GPU-1,NVIDIA,9000,0:;'}");
    CHECK(Trial(snapshot, pod("x", limits("nvidia.com/gpumem: 7000"))).verdicts == "fits 1/1 on a");
    const Trial more(snapshot, pod("x", limits("nvidia.com/gpumem: 7001")));
    CHECK(more.verdicts == "busy 0/1");
    CHECK(contains(more.reason, "default/old"));
    CHECK(Trial(snapshot, pod("old", limits("nvidia.com/gpumem: 7001"))).verdicts == "fits 1/1 on a");
}

TEST_CASE("HAMi's annotations choose cards by type and by id") {
    const auto with = [](const std::string& annotation) {
        return Trial(hami_node(), pod("x", limits("nvidia.com/gpu: 2"), "annotations: {" + annotation + "}"))
            .verdicts;
    };
    CHECK(with("nvidia.com/use-gputype: 'A100,t4'") == "fits 1/1 on a");
    CHECK(with("nvidia.com/nouse-gputype: T4") == "never 0/1");
    CHECK(with("nvidia.com/use-gpuuuid: GPU-1") == "never 0/1");
}

TEST_CASE("HAMi's register is read as JSON too") {
    const std::string snapshot =
        node("a", "pods: 9, nvidia.com/gpu: 10",
             R"(annotations: {hami.io/node-nvidia-register: '[{"id": "GPU-0", "count": 10, "devmem": 4000, )"
             R"("devcore": 100, "type": "NVIDIA L4", "health": true}]'})");
    CHECK(Trial(snapshot, deployment("x", 3, limits("nvidia.com/gpumem: 2000"))).verdicts == "busy 2/3 on a");
}
