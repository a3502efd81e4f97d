#include "gpuspec/cluster/node_health.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/nodes.hpp"

namespace gpuspec::cluster {
namespace {

using catalog::Vendor;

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

std::vector<Explanation> obstacles_to(const Plugin& plugin, const ClusterNode& node,
                                      const KnownObjects& objects) {
    std::vector<Explanation> found;
    if (!node.meets(plugin.selection)) {
        const auto count_unmet = [&](const kube::Term& term) {
            return std::ranges::count_if(term, [&](const auto& each) { return !node.meets(each); });
        };
        Strings unmet;
        for (const kube::Requirement& each : *std::ranges::min_element(plugin.selection, {}, count_unmet)) {
            if (!node.meets(each)) {
                unmet.push_back(each.to_string());
            }
        }
        found.push_back({"selects only nodes with " + enumerate(unmet, "and"),
                         "label the node so, or change the selector of the plugin's DaemonSet"});
    }
    for (const kube::Taint& taint : node.taints) {
        // The DaemonSet controller adds tolerations of the node's conditions.
        if (taint.repels() && !taint.is_of_condition() && !kube::is_tolerated(taint, plugin.tolerations)) {
            found.push_back(
                {"does not tolerate the taint " + taint.to_string(),
                 fmt::format("add the toleration {{key: {}, operator: Exists}} to the plugin's DaemonSet",
                             taint.key)});
        }
    }
    // Every plugin mounts the kubelet's folder, which both levels forbid.
    if (const std::string level(
            kube::value_of(objects.namespace_labels(plugin.namespace_name), kube::pod_security_label));
        level == "baseline" || level == "restricted") {
        found.push_back({"is refused by the Pod Security level " + level + " of its namespace",
                         fmt::format("label the namespace {} {}=privileged", plugin.namespace_name,
                                     kube::pod_security_label)});
    }
    return found;
}

std::string read_log(const Plugin& plugin) {
    return fmt::format(
        "read the log and the events of its pod in the namespace {}, and check the node's driver "
        "and container runtime",
        plugin.namespace_name);
}

Explanation blame(const Plugin& plugin, const std::vector<Explanation>& obstacles) {
    Strings reasons;
    Strings cures;
    for (const Explanation& obstacle : obstacles) {
        reasons.push_back(obstacle.reason);
        cures.push_back(obstacle.cure);
    }
    return {fmt::format("the device plugin {} {}", plugin.title(), enumerate(reasons, "and")),
            join(cures, "; ")};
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

Explanation PluginSurvey::find_cause(const ClusterNode& node, Vendor vendor) const {
    const Plugin* pod = pod_on(node, vendor);
    if (pod != nullptr && !pod->trouble.empty()) {
        const bool crashes = is_among(pod->trouble, std::array{"CrashLoopBackOff", "Error", "OOMKilled"});
        return blame(
            *pod, {{fmt::format("{} there ({})", crashes ? "is crashing" : "has not started", pod->trouble),
                    read_log(*pod)}});
    }
    if (const auto spent = find_spent_key(node); spent && count_unhealthy(node, spent->first) > 0) {
        return {"every device there is unhealthy (the capacity is above what is allocatable)",
                explain_unhealthy(node, spent->first).cure};
    }
    if (pod != nullptr) {
        return blame(*pod, {{"runs there and finds no device", read_log(*pod)}});
    }
    std::optional<std::pair<const Plugin*, std::vector<Explanation>>> nearest;
    bool has_stranger = pod_on(node, std::nullopt) != nullptr;
    for (const Plugin& plugin : daemon_sets_) {
        std::vector<Explanation> obstacles = obstacles_to(plugin, node, objects_);
        has_stranger = has_stranger || !plugin.traits.vendor;
        // One that selects the node is the one that was meant for it.
        if (plugin.traits.vendor == vendor &&
            (!nearest || std::pair(!node.meets(plugin.selection), obstacles.size()) <
                             std::pair(!node.meets(nearest->first->selection), nearest->second.size()))) {
            nearest = {&plugin, std::move(obstacles)};
        }
    }
    if (nearest && !nearest->second.empty()) {
        return blame(*nearest->first, nearest->second);
    }
    if (nearest && snapshot_.has_pods) {
        return blame(*nearest->first, {{"has no pod there", "read the events of the plugin's DaemonSet"}});
    }
    const std::string install = fmt::format("install the device plugin for {}", describe(vendor).key);
    if (!nearest && !has_stranger && objects_.is_saved(ObjectKind::DaemonSet)) {
        return {"the cluster has no device plugin for it", install};
    }
    return {"",
            "check that a device plugin runs there, and read its log; a snapshot with pods and "
            "DaemonSets may show the cause"};
}

std::optional<Silence> PluginSurvey::find_silence(const ClusterNode& node) const {
    const catalog::Model* model = platform::model_of_node(node.labels, catalog::built_in());
    std::optional<Vendor> vendor = model != nullptr ? model->vendor : platform::vendor_of_node(node.labels);
    if (const auto spent = find_spent_key(node); spent && !vendor) {
        vendor = spent->second;
    }
    return vendor ? std::optional(Silence{*vendor, model, find_cause(node, *vendor)}) : std::nullopt;
}

std::int64_t count_unhealthy(const ClusterNode& node, std::string_view key) {
    return node.pool.empty() && node.assumed.empty() && catalog::mentions_accelerator(key)
               ? std::max<std::int64_t>(amount_in(node.capacity, key) - node.amount_of(key), 0)
               : 0;
}

Explanation explain_unhealthy(const ClusterNode& node, std::string_view key) {
    return {
        fmt::format("{} unhealthy {} of {}", count_unhealthy(node, key), key, amount_in(node.capacity, key)),
        "find the fault in the log of the node's device plugin, and reset or replace the device"};
}

}  // namespace gpuspec::cluster
