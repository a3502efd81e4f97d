#include "gpuspec/cluster/node_health.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/nodes.hpp"

namespace gpuspec::cluster {
namespace {

using catalog::Vendor;
using Outlook = Silence::Outlook;

const Objects no_input;

/// A plugin that has stopped leaves its key behind, with an amount of 0.
std::optional<std::pair<std::string, Vendor>> find_spent_key(const ClusterNode& node) {
    std::optional<std::pair<std::string, Vendor>> found;
    for (const auto& [key, amount] : node.capacity) {
        if (const auto info = catalog::describe_key(key); info && (!found || amount > 0)) {
            found = {key, info->vendor};
        }
    }
    return found;
}

/// What keeps a plugin's DaemonSet off a node.
struct Obstacle {
    Explanation why;
    Outlook outlook = Outlook::Lasting;
};

Obstacle explain_unselected(const Plugin& plugin, const ClusterNode& node) {
    const auto is_unmet = [&](const kube::Requirement& each) { return !node.meets(each); };
    const kube::Term& nearest = *std::ranges::min_element(
        plugin.selection, {}, [&](const kube::Term& term) { return std::ranges::count_if(term, is_unmet); });
    Strings unmet;
    Obstacle obstacle{{.cure = "label the node so, or change the selector of the plugin's DaemonSet"}};
    for (const kube::Requirement& each : nearest) {
        if (!is_unmet(each)) {
            continue;
        }
        const std::string_view value = kube::value_of(node.labels, each.key);
        if (value.starts_with("paused-")) {
            return {{fmt::format("is paused there ({}={})", each.key, value),
                     "let the GPU Operator finish its work on the node"},
                    Outlook::Starting};
        }
        unmet.push_back(each.to_string());
        if (platform::is_model_label(each.key) && !value.empty()) {
            obstacle.why.cure = "change the selector of the plugin's DaemonSet, or upgrade the plugin";
        } else if (value.empty() &&
                   (each.key.starts_with("nvidia.com/") || each.key.starts_with("feature.node."))) {
            // Discovery sets such labels a while after a node has joined.
            obstacle.outlook = Outlook::Open;
        }
    }
    obstacle.why.reason = "selects only nodes with " + enumerate(unmet, "and");
    return obstacle;
}

bool is_startup_taint(const kube::Taint& taint) {
    return taint.key.ends_with("-not-ready") || taint.key.ends_with("/uninitialized") ||
           taint.key.ends_with("/unregistered") || contains(taint.key, "startup");
}

std::vector<Obstacle> obstacles_to(const Plugin& plugin, const ClusterNode& node,
                                   const KnownObjects& objects) {
    std::vector<Obstacle> found;
    if (!node.meets(plugin.selection)) {
        found.push_back(explain_unselected(plugin, node));
    }
    for (const kube::Taint& taint : node.taints) {
        // The DaemonSet controller adds tolerations of the node's conditions.
        if (!taint.repels() || taint.is_of_condition() || kube::is_tolerated(taint, plugin.tolerations)) {
            continue;
        }
        if (is_startup_taint(taint)) {
            found.push_back({{"waits for the taint " + taint.key + " to go",
                              "let the node start, or see what keeps that taint"},
                             Outlook::Starting});
        } else {
            found.push_back(
                {{"does not tolerate the taint " + taint.to_string(),
                  fmt::format("add the toleration {{key: {}, operator: Exists}} to the plugin's DaemonSet",
                              taint.key)}});
        }
    }
    // Every plugin mounts the kubelet's folder, which both levels forbid.
    if (const std::string level(
            kube::value_of(objects.namespace_labels(plugin.namespace_name), kube::pod_security_label));
        level == "baseline" || level == "restricted") {
        found.push_back({{"is refused by the Pod Security level " + level + " of its namespace",
                          fmt::format("label the namespace {} {}=privileged", plugin.namespace_name,
                                      kube::pod_security_label)}});
    }
    return found;
}

Silence blame(const Plugin& plugin, const std::vector<Obstacle>& obstacles) {
    Strings reasons;
    Strings cures;
    Outlook outlook = Outlook::Open;
    for (const Obstacle& obstacle : obstacles) {
        reasons.push_back(obstacle.why.reason);
        cures.push_back(obstacle.why.cure);
        outlook = std::max(outlook, obstacle.outlook);
    }
    return {{fmt::format("the device plugin {} {}", plugin.title(), enumerate(reasons, "and")),
             join(cures, "; ")},
            outlook};
}

/// For a pod that is on the node, and has not made it advertise anything.
Silence blame_pod(const Plugin& pod, const ClusterNode& node) {
    std::string cure = fmt::format(
        "read the log and the events of its pod in the namespace {}, and check the node's "
        "driver and container runtime",
        pod.namespace_name);
    if (is_among(pod.trouble, std::array{"Pending", "ContainerCreating", "PodInitializing"})) {
        return blame(pod,
                     {{{fmt::format("has not started there yet ({})", pod.trouble), "if that lasts, " + cure},
                       Outlook::Starting}});
    }
    const bool crashes = is_among(pod.trouble, std::array{"CrashLoopBackOff", "Error", "OOMKilled"});
    if (!crashes && !pod.trouble.empty()) {
        return blame(pod, {{{fmt::format("cannot start there ({})", pod.trouble), cure}}});
    }
    if (!node.plain_runtime_of.empty() && pod.runtime_class.empty() && pod.traits.vendor == Vendor::Nvidia) {
        cure = fmt::format("on {}, give the plugin runtimeClassName: nvidia; or {}", node.plain_runtime_of,
                           cure);
    }
    return blame(pod, {crashes ? Obstacle{{fmt::format("is crashing there ({})", pod.trouble), cure}}
                               : Obstacle{{"runs there and finds no device", cure}, Outlook::Open}});
}

}  // namespace

Explanation Silence::explain(std::string_view key) const {
    return {fmt::format("{} hardware but no {}{}{}", model != nullptr ? model->name : "GPU", key,
                        cause.reason.empty() ? "" : ", since ", cause.reason),
            cause.cure};
}

PluginSurvey::PluginSurvey(const Snapshot& snapshot)
    : snapshot_(snapshot), objects_(snapshot.objects, no_input) {
    for (const Node* object : objects_.everywhere(ObjectKind::DaemonSet)) {
        if (std::optional<Plugin> plugin = read_plugin(ObjectKind::DaemonSet, *object)) {
            daemon_sets_.push_back(std::move(*plugin));
        }
    }
    for (const Plugin& pod : snapshot.plugin_pods) {
        pods_by_node_.emplace(pod.node, &pod);
    }
}

const Plugin* PluginSurvey::pod_on(const ClusterNode& node, std::optional<Vendor> vendor) const {
    const Plugin* found = nullptr;
    for (auto [entry, end] = pods_by_node_.equal_range(node.name); entry != end; ++entry) {
        if (entry->second->traits.vendor == vendor && (found == nullptr || !entry->second->trouble.empty())) {
            found = entry->second;
        }
    }
    return found;
}

const Plugin* PluginSurvey::plugin_on(const ClusterNode& node, Vendor vendor) const {
    if (const Plugin* pod = pod_on(node, vendor)) {
        return pod;
    }
    const auto found = std::ranges::find_if(daemon_sets_, [&](const Plugin& each) {
        return each.traits.vendor == vendor && obstacles_to(each, node, objects_).empty();
    });
    return found == daemon_sets_.end() ? nullptr : &*found;
}

std::optional<Plugin> PluginSurvey::find_newcomer(const ClusterNode& node, Vendor vendor,
                                                  const KnownObjects& with_input) const {
    for (const Node* object : with_input.everywhere(ObjectKind::DaemonSet)) {
        std::optional<Plugin> plugin = read_plugin(ObjectKind::DaemonSet, *object);
        if (!plugin || plugin->traits.vendor.value_or(vendor) != vendor ||
            !obstacles_to(*plugin, node, with_input).empty()) {
            continue;
        }
        const Lookup lookup = with_input.find(ObjectKind::DaemonSet, plugin->name, plugin->namespace_name);
        if (lookup.object != lookup.existing || !obstacles_to(*plugin, node, objects_).empty()) {
            return plugin;
        }
    }
    return std::nullopt;
}

std::optional<Explanation> PluginSurvey::find_trouble(const ClusterNode& node, Vendor vendor) const {
    const Plugin* pod = pod_on(node, vendor);
    const Silence found = pod != nullptr ? blame_pod(*pod, node) : Silence();
    return found.outlook == Outlook::Lasting ? std::optional(found.cause) : std::nullopt;
}

Silence PluginSurvey::explain_absent_plugin(const ClusterNode& node, Vendor vendor) const {
    const std::string_view key = describe(vendor).key;
    const auto is_stranger = [](const Plugin& plugin) { return !plugin.traits.vendor; };
    const auto advertises = [&](const ClusterNode& other) {
        return other.pool.empty() && !other.is_starting && other.amount_of(key) > 0;
    };
    if (std::ranges::any_of(snapshot_.classes, [](const auto& each) {
            return !each.second.is_foreseen && catalog::mentions_accelerator(each.first);
        })) {
        return {{"no DRA driver publishes its devices, and no device plugin runs there",
                 "read the log of the DRA driver's pod on the node"}};
    }
    // Where another node has the key all the same, its plugin is a service of the host.
    if (objects_.is_saved(ObjectKind::DaemonSet) && !node.may_have_own_plugin &&
        pod_on(node, std::nullopt) == nullptr && std::ranges::none_of(daemon_sets_, is_stranger) &&
        std::ranges::none_of(snapshot_.nodes, advertises)) {
        return {
            {"the cluster has no device plugin for it", fmt::format("install the device plugin for {}", key)},
            Outlook::Lasting};
    }
    return {{"", "check that a device plugin runs there, and read its log"}};
}

Silence PluginSurvey::explain_absent_pod(const ClusterNode& node, Vendor vendor) const {
    const Plugin* nearest = nullptr;
    std::vector<Obstacle> fewest;
    for (const Plugin& plugin : daemon_sets_) {
        std::vector<Obstacle> obstacles = obstacles_to(plugin, node, objects_);
        // One that selects the node is the one that was meant for it.
        if (plugin.traits.vendor == vendor &&
            (nearest == nullptr || std::pair(!node.meets(plugin.selection), obstacles.size()) <
                                       std::pair(!node.meets(nearest->selection), fewest.size()))) {
            nearest = &plugin;
            fewest = std::move(obstacles);
        }
    }
    if (nearest == nullptr || node.may_have_own_plugin) {
        return explain_absent_plugin(node, vendor);
    }
    if (!fewest.empty()) {
        return blame(*nearest, fewest);
    }
    if (snapshot_.has_pods) {
        return blame(*nearest,
                     {{{"has no pod there", "read the events of the plugin's DaemonSet"}, Outlook::Open}});
    }
    return {{"", "read the log of the device plugin's pod there"}};
}

Silence PluginSurvey::find_cause(const ClusterNode& node, Vendor vendor) const {
    if (!node.is_ready) {
        return {{"the node is not ready", "mend the node, or let it start"}};
    }
    const Plugin* pod = pod_on(node, vendor);
    if (const auto spent = find_spent_key(node);
        spent && count_unhealthy(node, spent->first) > 0 && (pod == nullptr || pod->trouble.empty())) {
        return {{"every device there is unhealthy (the capacity is above what is allocatable)",
                 explain_unhealthy(node, spent->first).cure},
                Outlook::Lasting};
    }
    return pod != nullptr ? blame_pod(*pod, node) : explain_absent_pod(node, vendor);
}

std::optional<Silence> PluginSurvey::find_silence(const ClusterNode& node) const {
    const catalog::Model* model = platform::model_of_node(node.labels, catalog::built_in());
    std::optional<Vendor> vendor = model != nullptr ? model->vendor : platform::vendor_of_node(node.labels);
    if (const auto spent = find_spent_key(node); spent && !vendor) {
        vendor = spent->second;
    }
    // The GPU Operator hands the GPUs of such a node to virtual machines, under other keys.
    if (!vendor || kube::value_of(node.labels, "nvidia.com/gpu.workload.config").starts_with("vm-")) {
        return std::nullopt;
    }
    Silence silence = find_cause(node, *vendor);
    silence.vendor = *vendor;
    silence.model = model;
    return silence;
}

std::int64_t count_unhealthy(const ClusterNode& node, std::string_view key) {
    const std::int64_t missing = amount_in(node.capacity, key) - node.amount_of(key);
    if (missing <= 0 || !node.pool.empty() || node.is_starting || !catalog::mentions_accelerator(key)) {
        return 0;
    }
    // The kubelet keeps the capacity of a key for a while after the node has changed to another.
    return node.amount_of(key) == 0 && node.has_accelerators() ? 0 : missing;
}

Explanation explain_unhealthy(const ClusterNode& node, std::string_view key) {
    return {
        fmt::format("{} unhealthy {} of {}", count_unhealthy(node, key), key, amount_in(node.capacity, key)),
        "find the fault in the log of the node's device plugin, and reset or replace the device"};
}

}  // namespace gpuspec::cluster
