#include "device_plugin.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/nodes.hpp"
#include "gpuspec/platform/rules.hpp"
#include "resource_filter.hpp"

namespace gpuspec::verdict {

PluginFilter::PluginFilter(const Cluster& cluster, const Pod& pod, const DeviceFilter& devices)
    : cluster_(cluster), devices_(devices), allows_several_(pod.may_take_several_replicas) {
    for (const cluster::ContainerAsk& ask : pod.asks) {
        for (const auto& [key, count] : ask.amounts) {
            if (count > 1) {
                append_unique(keys_asked_several_times_, key);
            }
        }
    }
}

std::string_view PluginFilter::repeated_share(std::size_t node) const {
    const cluster::ClusterNode& host = cluster_.node(node);
    for (const std::string& key : keys_asked_several_times_) {
        if (host.shares_devices && !devices_.uses_cards(node) &&
            platform::sharing_of(host.labels, key) != spec::Sharing::None) {
            return key;
        }
    }
    return "";
}

std::optional<Explanation> PluginFilter::refusal(std::size_t node) const {
    const cluster::ClusterNode& host = cluster_.node(node);
    const std::string_view key = repeated_share(node);
    if (key.empty() || !platform::gives_only_one(host.labels, key, host.amount_of(key))) {
        return std::nullopt;
    }
    const platform::DevicePlugin& own = platform::describe(platform::platform_of_node(host.labels)).plugin;
    if (allows_several_ && (own.is_operators || !host.labels.contains(own.sharing_label))) {
        return std::nullopt;
    }
    const bool is_mps = platform::sharing_of(host.labels, key) == spec::Sharing::Mps;
    return {{fmt::format("GPUs shared by {}, where the node refuses more than one {} for a container",
                         is_mps ? "MPS" : "time-sharing", key),
             "ask for 1, or select nodes with whole GPUs"}};
}

bool PluginFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    const std::optional<Explanation> refused = refusal(usage[host].node);
    if (refused && why != nullptr) {
        why->push_back({this, 0, *refused});
    }
    return !refused;
}

namespace {

Diagnostics check_shares(const Setting& setting, const Pod& pod, const Scheduled& scheduled,
                         const Usage& now) {
    const DeviceFilter devices(setting, pod);
    const PluginFilter plugin(setting.cluster, pod, devices);
    for (const std::size_t host : scheduled.refusing) {
        if (const auto refused = plugin.refusal(now[host].node)) {
            Diagnostic risk = diagnose(platform::refused_device_count, {},
                                       fmt::format("the scheduler may pick {}, which has {}",
                                                   setting.cluster.name_of(now[host]), refused->reason),
                                       "keep the pod off shared nodes with a selector");
            // Some other node would take the pod, so this one is only a risk.
            risk.severity = Severity::Warning;
            return {std::move(risk)};
        }
    }
    for (const std::size_t host : scheduled.open) {
        if (const std::string_view key = plugin.repeated_share(now[host].node); !key.empty()) {
            return {diagnose(
                platform::shared_replicas_as_gpus, {},
                fmt::format("on {}, {} counts shared replicas, so several of them may all be one GPU",
                            setting.cluster.name_of(now[host]), key),
                "ask for 1, select nodes with whole GPUs, or use DRA or HAMi for different cards")};
        }
    }
    return {};
}

}  // namespace

StageResult start_on_node(const Setting& setting, const Pod& pod, const Scheduled& scheduled,
                          const Usage& now) {
    StageResult result{.stage = Stage::Node, .warnings = check_shares(setting, pod, scheduled, now)};
    append(result.warnings, check_runtime(setting, pod, scheduled.open, now));
    return result;
}

StageResult stay_on_node(const Setting& setting, const Pod& pod) {
    StageResult result{Stage::Node};
    const std::optional<std::size_t> node = setting.cluster.find_node(pod.node_name);
    if (!node) {
        return result;
    }
    const DeviceFilter devices(setting, pod);
    std::optional<Explanation> why = PluginFilter(setting.cluster, pod, devices).refusal(*node);
    if (const cluster::Silence* silence = setting.cluster.silence_of(*node);
        !why && silence != nullptr && silence->outlook == cluster::Silence::Outlook::Lasting) {
        why = ResourceFilter(setting, pod, devices).explain_idle(*node);
    }
    if (why) {
        result.stop = {Verdict::Never,
                       "its node does not start it",
                       {fmt::format("{} has {}", pod.node_name, why->reason), why->cure}};
    }
    return result;
}

}  // namespace gpuspec::verdict
