#include "gpuspec/kube/pod.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gpuspec/document/reader.hpp"

using namespace gpuspec;

namespace {

/// Each pod template's path and replicas.
std::string pods_in(const std::string& head, const std::string& spec) {
    const document::Node object = document::parse_embedded(
        fmt::format("{{{}, spec: {}}}", head, replace_all(spec, "POD", "{spec: {containers: [{name: a}]}}")));
    Strings found;
    for (const kube::PodView& pod : kube::find_pods(object)) {
        found.push_back(
            fmt::format("{} x{}", pod.path.to_string(), (pod.replicas.is_known() ? pod.replicas.value : -1)));
    }
    return join(found, ", ");
}

}  // namespace

TEST_CASE("replicas follow each kind's own arithmetic") {
    CHECK(pods_in("apiVersion: batch/v1, kind: Job", "{parallelism: 5, completions: 3, template: POD}") ==
          "spec.template.spec x3");
    CHECK(pods_in("apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet",
                  "{replicatedJobs: [{replicas: 2, template: {spec: {parallelism: 4, template: POD}}}]}") ==
          "spec.replicatedJobs[0].template.spec.template.spec x8");
    CHECK(
        pods_in("apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet",
                "{replicas: 2, leaderWorkerTemplate: {size: 4, leaderTemplate: POD, workerTemplate: POD}}") ==
        "spec.leaderWorkerTemplate.leaderTemplate.spec x2, spec.leaderWorkerTemplate.workerTemplate.spec x6");
    CHECK(pods_in("apiVersion: ray.io/v1, kind: RayCluster",
                  "{workerGroupSpecs: [{replicas: 1, minReplicas: 2, numOfHosts: 4, template: POD}]}") ==
          "spec.workerGroupSpecs[0].template.spec x8");
    CHECK(pods_in("apiVersion: apps/v1, kind: Deployment", "{replicas: $N, template: POD}") ==
          "spec.template.spec x-1");
}

TEST_CASE("a kind is known by its group too") {
    CHECK(pods_in("apiVersion: batch.volcano.sh/v1alpha1, kind: Job",
                  "{tasks: [{replicas: 2, template: POD}]}") == "spec.tasks[0].template.spec x2");
    CHECK(pods_in("apiVersion: example.com/v1, kind: Job", "{parallelism: 2, deep: {template: POD}}") ==
          "spec.deep.template.spec x-1");
}
