#include <fmt/core.h>

#include "context.hpp"

namespace gpuspec::check {
namespace {

std::string_view without_prefix(std::string_view name) {
    for (const std::string_view prefix : {"requests.", "limits.", "request.", "limit."}) {
        if (name.starts_with(prefix)) {
            return name.substr(prefix.size());
        }
    }
    return name;
}

/// The real key behind a name in a quota; empty if it is not about a known accelerator.
std::string real_key(const Context& context, std::string_view key) {
    if (catalog::describe_key(key) || context.is_vouched_for(key)) {
        return contains(key, "/") ? std::string(key) : "";
    }
    return catalog::intended_key(key).value_or(std::string(catalog::successor_of(key).value_or("")));
}

void check_resource_quota(const Context& context) {
    const Node& hard = context.object["spec"]["hard"];
    for (const Entry& entry : hard.entries()) {
        const std::string key = real_key(context, without_prefix(entry.key));
        const auto info = catalog::describe_key(key);
        const bool is_hamis =
            info && entry.key == "limits." + key && info->role == catalog::KeyRole::HamiSetting;
        if (!key.empty() && !is_hamis && !hard.has("requests." + key)) {
            context.report(ineffective_quota, contains(entry.key, "/") ? Severity::Warning : Severity::Error,
                           entry.offset, fmt::format("Kubernetes counts nothing under {}", entry.key),
                           fmt::format("write requests.{}", key));
        }
        if (contains(entry.key, ".deviceclass.") &&
            !entry.key.ends_with(".deviceclass.resource.k8s.io/devices") &&
            catalog::mentions_accelerator(entry.key)) {
            context.report(ineffective_quota, entry.offset,
                           fmt::format("Kubernetes counts nothing under {}", entry.key),
                           "write CLASS.deviceclass.resource.k8s.io/devices");
        }
    }
}

void check_cluster_queue(const Context& context) {
    for (const Node& group : context.object["spec"]["resourceGroups"].items()) {
        const Strings covered = group["coveredResources"].texts();
        for (const Node& name : group["coveredResources"].items()) {
            // Kueue can map DRA classes to names without a domain, such as `gpu`.
            if (const std::string key = real_key(context, without_prefix(name.text()));
                !key.empty() && key != name.text() && contains(name.text(), "/")) {
                context.report(ineffective_quota, name.offset(),
                               fmt::format("no pod asks for {}, so this quota covers nothing", name.text()),
                               "write " + key);
                return;
            }
        }
        for (const Node& flavor : group["flavors"].items()) {
            Strings listed;
            for (const Node& resource : flavor["resources"].items()) {
                const std::string& name = listed.emplace_back(resource["name"].text());
                if (catalog::mentions_accelerator(name) && !is_among(name, covered) && !covered.empty()) {
                    context.report(
                        uncovered_quota_resource, resource["name"].offset(),
                        fmt::format("the flavor {} has a quota for {}, which coveredResources lacks",
                                    flavor["name"].text(), name),
                        "list the same resources in both");
                    return;
                }
            }
            for (const std::string& name : covered) {
                if (catalog::mentions_accelerator(name) && !is_among(name, listed)) {
                    context.report(uncovered_quota_resource, flavor.offset(),
                                   fmt::format("the flavor {} has no quota for the covered resource {}",
                                               flavor["name"].text(), name),
                                   "add it, with a nominalQuota of 0 if the flavor has none");
                }
            }
        }
    }
}

}  // namespace

void check_quota(const Context& context) {
    if (kube::is_kind(context.object, "", "ResourceQuota")) {
        check_resource_quota(context);
    } else if (kube::is_kind(context.object, "kueue.x-k8s.io", "ClusterQueue")) {
        check_cluster_queue(context);
    }
}

}  // namespace gpuspec::check
