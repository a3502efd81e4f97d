#include "gpuspec/cluster/snapshot.hpp"

#include <fmt/core.h>

#include "gpuspec/cluster/trim.hpp"
#include "gpuspec/cluster/waiting.hpp"
#include "gpuspec/platform/nodes.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {

const Rule invalid_snapshot({
    .name = "invalid-snapshot",
    .summary = "A snapshot is cut off, malformed, or has neither a node nor a pool",
    .explanation = "No verdict is given from such a file, and the exit code is 2.",
    .source = "gpuspec itself",
    .command = "validate --cluster -",
    .flags = "--quantity 1",
    .failing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: one}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: other}\n"
               "spec: {nodeName: gpu-a, containers: [{name: main}]}\n",
    .passing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: other}\n"
               "spec: {nodeName: gpu-a, containers: [{name: main}]}\n",
});

namespace {

template <class Item, class Key>
void sort_unique(std::vector<Item>& items, Key key) {
    if (std::adjacent_find(items.begin(), items.end(),
                           [&](const Item& a, const Item& b) { return !(key(a) < key(b)); }) == items.end()) {
        return;
    }
    std::reverse(items.begin(), items.end());
    std::stable_sort(items.begin(), items.end(),
                     [&](const Item& a, const Item& b) { return key(a) < key(b); });
    items.erase(std::unique(items.begin(), items.end(),
                            [&](const Item& a, const Item& b) { return key(a) == key(b); }),
                items.end());
}

void drop_earlier_namesakes(std::vector<NodeGroup>& groups) {
    std::map<std::string, int> left;
    for (const NodeGroup& group : groups) {
        ++left[group.pool.name];
    }
    std::erase_if(groups, [&](const NodeGroup& group) { return --left[group.pool.name] > 0; });
}

ClusterNode read_node(const Node& object, ShapeCheck& check) {
    const Node& metadata = object["metadata"];
    const Node& status = object["status"];
    const Node& amounts = status[status.has("allocatable") ? "allocatable" : "capacity"];
    check.expect(metadata["labels"], Kind::Map);
    check.expect(object["spec"], Kind::Map);
    check.expect(object["spec"]["taints"], Kind::List);
    check.require(object, "status", object);
    check.expect(status, Kind::Map);
    check.expect_quantities(amounts);
    ClusterNode node{
        .name = metadata["name"].text(),
        .labels = kube::read_labels(metadata["labels"]),
        .taints = kube::read_taints(object["spec"]["taints"]),
        .plain_runtime_of = platform::distribution_with_plain_runtime(
            status["nodeInfo"]["kubeletVersion"].text(), status["nodeInfo"]["osImage"].text()),
        .may_have_own_plugin = status["nodeInfo"]["osImage"].text().starts_with("Bottlerocket"),
        .is_ready =
            !is_among(kube::find_condition(object, "Ready")["status"].text(), std::array{"False", "Unknown"}),
        .is_cordoned = object["spec"]["unschedulable"].is_true(),
        .is_deleted = metadata.has("deletionTimestamp"),
        .capacity = kube::read_amounts(status[status.has("capacity") ? "capacity" : "allocatable"]),
        .allocatable = kube::read_amounts(amounts)};
    read_cards(metadata["annotations"], node, check);
    node.note_sharing();
    node.manager = platform::manager_of_node(node.labels, status["nodeInfo"]["kubeletVersion"].text());
    const auto is_sign = [](const auto& entry) { return platform::is_autoscaler_sign(entry.key); };
    node.shows_autoscaler = std::ranges::any_of(metadata["labels"].entries(), is_sign) ||
                            std::ranges::any_of(metadata["annotations"].entries(), is_sign) ||
                            std::ranges::any_of(node.taints, is_sign);
    return node;
}

void note_absent_peers(std::vector<RunningPod>& pods) {
    std::set<std::pair<std::string_view, std::string_view>> incomplete;
    for (const RunningPod& pod : pods) {
        for (const std::string& owner : pod.owners) {
            if (pod.node.empty() && kube::needs_all_its_pods(owner)) {
                incomplete.emplace(pod.namespace_name, owner);
            }
        }
    }
    for (RunningPod& pod : pods) {
        pod.waits_for_peers = std::ranges::any_of(pod.owners, [&](const std::string& owner) {
            return incomplete.contains({pod.namespace_name, owner});
        });
    }
}

}  // namespace

bool RunningPod::is_service() const {
    const bool is_kept = owners.empty() ? always_restarts : std::ranges::any_of(owners, kube::keeps_its_pods);
    return !is_terminating && (is_kept || waits_for_peers);
}

std::string Snapshot::default_namespace() const {
    const Strings seen = objects.saved.namespaces_of(ObjectKind::Pod);
    if (!own_namespace.empty()) {
        return own_namespace;
    }
    return seen.size() == 1 ? seen.front() : "default";
}

void Snapshot::add_known(ObjectKind kind, const Node& object, ShapeCheck& check) {
    objects.saved.note_object(kind);
    switch (kind) {
    case ObjectKind::Node:
        check.require(object["metadata"], "name", object);
        nodes.push_back(read_node(object, check));
        break;
    case ObjectKind::Pod:
        if (auto pod = read_pod(object, check)) {
            pods.push_back(std::move(*pod));
            if (std::optional<Plugin> plugin = read_plugin(kind, object)) {
                plugin_pods.push_back(std::move(*plugin));
            }
        }
        break;
    case ObjectKind::ResourceSlice:
        slices.push_back(read_slice(object, check));
        break;
    case ObjectKind::DeviceClass:
        classes[kube::name_of(object)] = {kube::read_selectors(object["spec"]),
                                          object["spec"]["extendedResourceName"].text()};
        break;
    case ObjectKind::DeviceClaim:
    case ObjectKind::DeviceClaimTemplate:
        if (object["status"].has("allocation")) {
            allocations.push_back(read_allocation(object));
        }
        claims[kube::claim_key(object)] = kube::read_claim(object);
        break;
    default:
        check.fault = objects.add(object, "default", Objects::Overlap::LaterWins);
    }
    if (is_waiting(kind, object)) {
        waiting.push_back(trim_waiting(object));
    }
}

void Snapshot::add(const Node& object, const Source& source, Diagnostics& diagnostics) {
    ShapeCheck check;
    std::string cure(snapshot_cure);
    if (!kube::is_object(object)) {
        cure += object.has("items") ? "" : "; " + cloud_pools_cure();
        check.fail(object, object.has("items") ? "this list has no kind, so it seems to be cut off"
                                               : "this is no Kubernetes object: it lacks apiVersion or kind");
    } else if (const KindRow* row = find_kind(object)) {
        add_known(row->id(), object, check);
    } else if (is_own_item(object, SavedKinds::title)) {
        objects.saved.read_record(object, check);
    }
    if (check.fault) {
        diagnostics.push_back(diagnose(invalid_snapshot, source.position(check.fault->offset),
                                       std::move(check.fault->message), std::move(cure)));
    }
}

std::string cloud_pools_cure() {
    Strings commands;
    for (const catalog::Platform each : catalog::platforms.values()) {
        if (const std::string_view command = platform::describe(each).pools_command; !command.empty()) {
            commands.push_back(fmt::format("'{}'", command));
        }
    }
    return "a cloud's pools are read from the output of " + enumerate(commands) +
           ", or of 'gcloud container node-pools list --format json'";
}

void Snapshot::put_in_order() {
    sort_unique(nodes, [](const ClusterNode& node) { return std::tie(node.name); });
    sort_unique(pods, [](const RunningPod& pod) { return std::tie(pod.namespace_name, pod.name, pod.node); });
    sort_unique(allocations, [](const Allocation& allocation) { return std::tie(allocation.claim); });
    sort_unique(waiting, [](const Node& object) {
        return std::tie(object["metadata"]["namespace"].text(), kube::name_of(object), object["kind"].text(),
                        object["apiVersion"].text());
    });
    drop_earlier_namesakes(groups);
    note_absent_peers(pods);
    has_pods = has_pods || objects.saved.has(ObjectKind::Pod);
}

void Snapshot::append(Snapshot other) {
    std::ranges::move(other.nodes, std::back_inserter(nodes));
    std::ranges::move(other.pods, std::back_inserter(pods));
    std::ranges::move(other.plugin_pods, std::back_inserter(plugin_pods));
    std::ranges::move(other.waiting, std::back_inserter(waiting));
    std::ranges::move(other.slices, std::back_inserter(slices));
    std::ranges::move(other.allocations, std::back_inserter(allocations));
    for (auto& [name, device_class] : other.classes) {
        classes[name] = std::move(device_class);
    }
    for (auto& [key, claim] : other.claims) {
        claims[key] = std::move(claim);
    }
    objects.append(std::move(other.objects), Objects::Overlap::LaterWins);
    std::ranges::move(other.groups, std::back_inserter(groups));
    if (other.gke) {
        gke = std::move(other.gke);
    }
    lists_groups = lists_groups || other.lists_groups;
}

}  // namespace gpuspec::cluster
