#include <doctest/doctest.h>
#include <fmt/core.h>

#include "trial.hpp"

using namespace gpuspec;
using namespace gpuspec::verdict;
using namespace gpuspec::verdict::test;

namespace {

std::string dra_object(std::string_view kind, std::string_view name, const std::string& body) {
    return fmt::format("---\napiVersion: resource.k8s.io/v1\nkind: {}\nmetadata: {{name: {}}}\n{}\n", kind,
                       name, body);
}

std::string slice(std::string_view pool, std::string_view devices, std::string_view fields) {
    return dra_object(
        "ResourceSlice", pool,
        fmt::format("spec: {{driver: d.io, pool: {{name: {}}}, devices: [{}], {}}}", pool, devices, fields));
}

/// A node with a pool of its own name, and the class `any`.
std::string host(const std::string& name, std::string_view devices, int pods = 99,
                 const std::string& fields = "") {
    return node(name, fmt::format("pods: {}", pods)) +
           slice(name, devices, "nodeName: " + name + ", " + fields) +
           dra_object("DeviceClass", "any", "spec: {}");
}

/// `g0`, `g1`..., with `numa` counting up to `numa_nodes` over and over.
std::string numbered(int count, int numa_nodes) {
    Strings devices;
    for (int index = 0; index < count; ++index) {
        devices.push_back(
            fmt::format("{{name: g{}, attributes: {{numa: {{int: {}}}}}}}", index, index % numa_nodes));
    }
    return join(devices, ", ");
}

std::string shareable(std::string_view name, std::string_view fields = "") {
    return fmt::format(
        "{{name: {0}, allowMultipleAllocations: true, attributes: {{id: {{string: {0}}}}}, "
        "capacity: {{memory: {{value: 8Gi}}}}, {1}}}",
        name, fields);
}

/// The `devices` of a claim: one request for each text, which holds the fields of `exactly`.
std::string asking(const Strings& requests, std::string_view constraint = "") {
    Strings entries;
    for (const std::string& fields : requests) {
        entries.push_back(
            fmt::format("{{name: r{}, exactly: {{deviceClassName: any, {}}}}}", entries.size(), fields));
    }
    return fmt::format("devices: {{requests: [{}], constraints: [{}]}}", join(entries, ", "), constraint);
}

std::string using_claim(std::string_view field, std::string_view name) {
    return fmt::format("resourceClaims: [{{name: c, {}: {}}}], {}", field, name, limits(""));
}

/// The Deployment `x`, each of whose pods gets a claim of its own.
std::string each_claiming(const std::string& devices, int replicas = 1) {
    return dra_object("ResourceClaimTemplate", "t", "spec: {spec: {" + devices + "}}") +
           deployment("x", replicas, using_claim("resourceClaimTemplateName", "t"));
}

std::string all_sharing(const std::string& devices, int replicas) {
    return dra_object("ResourceClaim", "c", "spec: {" + devices + "}") +
           deployment("x", replicas, using_claim("resourceClaimName", "c"));
}

/// The claim `held`, which has that device of the node `a`.
std::string held(std::string_view result, std::string_view users = "") {
    return dra_object(
        "ResourceClaim", "held",
        fmt::format("status: {{allocation: {{devices: {{results: [{{driver: d.io, pool: a, {}}}]}}}}, "
                    "reservedFor: [{}]}}",
                    result, users));
}

std::string running_replica(std::string_view name) {
    return pod(name, "nodeName: a, " + limits(""), "ownerReferences: [{kind: ReplicaSet, name: x-1}]");
}

constexpr const char* all = "allocationMode: All";
constexpr const char* same_numa = "{matchAttribute: d.io/numa}";

}  // namespace

TEST_CASE("All needs every exclusive device, but passes over a shareable one that is full") {
    CHECK(Trial(host("a", numbered(2, 1)) + held("device: g0"), each_claiming(asking({all}))).verdicts ==
          "busy 0/1");
    const std::string snapshot = host("a", shareable("g0") + ", " + shareable("g1")) +
                                 held("device: g0, shareID: s, consumedCapacity: {memory: 8Gi}");
    CHECK(Trial(snapshot, each_claiming(asking({all}), 2)).verdicts == "busy 1/2 on a");
}

TEST_CASE("All that breaks a constraint or the size of a claim on one node stops the pod on every node") {
    const std::string good = host("a", numbered(2, 1));
    CHECK(Trial(good, each_claiming(asking({all}, same_numa))).verdicts == "fits 1/1 on a");
    CHECK(Trial(good + host("b", numbered(2, 2)), each_claiming(asking({all}, same_numa))).verdicts ==
          "never 0/1");
    CHECK(Trial(good + host("b", numbered(32, 1)), each_claiming(asking({all}))).verdicts ==
          "fits 1/1 on a, b");
    CHECK(Trial(good + host("b", numbered(33, 1)), each_claiming(asking({all}))).verdicts == "never 0/1");
}

TEST_CASE(
    "All that breaks a constraint is no error where another order of slices meets a taken device first") {
    const std::string mixed = host("a", numbered(2, 2)) + host("b", numbered(1, 1));
    const std::string apart =
        dra_object("ResourceSlice", "more",
                   "spec: {driver: d.io, pool: {name: a}, nodeName: a, devices: [{name: last}]}");
    const std::string workload = each_claiming(asking({all}, same_numa));
    CHECK(Trial(mixed + apart + held("device: last"), workload).verdicts == "fits 1/1 on b");
    CHECK(Trial(apart + mixed + held("device: last"), workload).verdicts == "fits 1/1 on b");
    CHECK(Trial(mixed + apart, workload).verdicts == "never 0/1");
    const std::string together = host("a", numbered(3, 2)) + host("b", numbered(1, 1));
    CHECK(Trial(together + held("device: g2"), workload).verdicts == "never 0/1");
}

TEST_CASE("a selector's error counts only on a device that the search reaches") {
    const std::string snapshot = host("a", numbered(1, 1) + ", {name: bare}");
    const std::string devices =
        asking({R"(selectors: [{cel: {expression: "device.attributes['d.io'].numa == 0"}}])"});
    CHECK(Trial(snapshot, each_claiming(devices)).verdicts == "fits 1/1 on a");
    CHECK(Trial(snapshot, each_claiming(devices, 2)).verdicts == "busy 1/2 on a");
    const Trial reached(snapshot + held("device: g0"), each_claiming(devices));
    CHECK(reached.verdicts == "busy 0/1");
    CHECK(contains(reached.reason, "fails on the device bare"));
    CHECK(Trial(snapshot + host("b", "{name: bare}"), each_claiming(devices)).verdicts == "never 0/1");
}

TEST_CASE("admin access reaches a taken device and leaves it free, but gets it once in a claim") {
    const std::string admin = "adminAccess: true";
    const std::string snapshot = host("a", numbered(1, 1));
    CHECK(Trial(snapshot + held("device: g0"), each_claiming(asking({admin}), 3)).verdicts ==
          "fits 3/3 on a");
    CHECK(Trial(snapshot, each_claiming(asking({admin, admin}))).verdicts == "never 0/1");
    CHECK(Trial(snapshot, each_claiming(asking({admin, ""}))).verdicts == "never 0/1");
    CHECK(
        Trial(snapshot, each_claiming(asking({admin + ", capacity: {requests: {memory: 1Gi}}"}))).verdicts ==
        "never 0/1");
}

TEST_CASE("replicas that share a claim follow its devices") {
    const std::string workload = all_sharing(asking({""}), 3);
    const auto hosts = [](int pods_on_a, int pods_on_b) {
        return host("a", numbered(1, 1), pods_on_a) + host("b", numbered(1, 1), pods_on_b);
    };
    CHECK(Trial(hosts(3, 3), workload).verdicts == "fits 3/3 on a, b");
    CHECK(Trial(hosts(1, 2), workload).verdicts == "busy 2/3 on a, b");
    CHECK(Trial(hosts(1, 3), workload).verdicts == "unknown 3/3 on a, b");
    CHECK(Trial(hosts(3, 1), workload).verdicts == "unknown 3/3 on a, b");
    const std::string networked =
        host("a", "", 1) + host("b", "", 2) + slice("net", numbered(1, 1), "allNodes: true");
    CHECK(Trial(networked, workload).verdicts == "fits 3/3 on a, b");
}

TEST_CASE("an object's own claims count as free, unless it goes on using them or others do") {
    const std::string snapshot =
        host("a", numbered(1, 1)) + running_replica("x-1-a") + running_replica("x-1-b");
    const std::string ours = held("device: g0", "{name: x-1-a}, {name: x-1-b}");
    CHECK(Trial(snapshot + ours, each_claiming(asking({""}), 2)).verdicts == "busy 1/2 on a");
    CHECK(Trial(snapshot + held("device: g0", "{name: x-1-a}, {name: other}"), each_claiming(asking({""})))
              .verdicts == "busy 0/1");
    const std::string workloads = deployment("x", 1, using_claim("resourceClaimName", "held")) +
                                  dra_object("ResourceClaim", "new", "spec: {" + asking({""}) + "}") +
                                  pod("y", using_claim("resourceClaimName", "new"));
    CHECK(
        Trial(snapshot + held("device: g0", "{name: x-1-a}"), workloads, Judge::Company::Together).verdicts ==
        "fits 1/1 on a; busy 0/1");
}

TEST_CASE("the faults of kube-scheduler 1.34.3 are not imitated") {
    const std::string pair = host("a", shareable("g0") + ", " + shareable("g1"));
    const std::string half = "capacity: {requests: {memory: 4Gi}}";
    SUBCASE("a later shareable device serves once the first is full") {
        CHECK(Trial(pair, each_claiming(asking({half}), 5)).verdicts == "busy 4/5 on a");
    }
    SUBCASE("distinctAttribute compares the values of all the devices") {
        CHECK(Trial(pair, each_claiming(asking({"count: 3, " + half}, "{distinctAttribute: d.io/id}")))
                  .verdicts == "never 0/1");
        CHECK(Trial(host("a", numbered(2, 1)),
                    each_claiming(asking({"count: 2"}, "{distinctAttribute: d.io/numa}")))
                  .verdicts == "never 0/1");
    }
    SUBCASE("a shareable device takes its counters once") {
        const std::string uses = "consumesCounters: [{counterSet: s, counters: {c: {value: 1}}}]";
        const std::string snapshot = host("a", shareable("g0", uses) + ", " + shareable("g1", uses), 99,
                                          "sharedCounters: [{name: s, counters: {c: {value: 1}}}]");
        CHECK(Trial(snapshot, each_claiming(asking({half}), 3)).verdicts == "busy 2/3 on a");
    }
}

TEST_CASE("a selected node that lacks devices is a nearer miss than one that is not selected") {
    const std::string snapshot =
        host("a", numbered(2, 1)) + host("b", numbered(1, 1)) + node("b", "pods: 9", "labels: {pool: lab}");
    const Trial trial(snapshot,
                      dra_object("ResourceClaim", "c", "spec: {" + asking({"count: 2"}) + "}") +
                          pod("x", "nodeSelector: {pool: lab}, " + using_claim("resourceClaimName", "c")));
    CHECK(trial.reason.starts_with(
        "1 node (b) has 1 usable device for the request r0, which needs 2; 1 node (a)"));
}

TEST_CASE("the search is bounded, and plain shortages stay within the bound") {
    const std::string snapshot = host("a", numbered(60, 2));
    const Trial hard(snapshot, each_claiming(asking({"count: 16", "count: 15"}, same_numa)));
    CHECK(hard.verdicts == "unknown 0/1");
    CHECK(contains(hard.reason, "passed its bound"));
    CHECK(Trial(host("a", numbered(31, 1)), each_claiming(asking({"count: 32"}))).verdicts == "never 0/1");
}
