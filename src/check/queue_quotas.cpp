// Quotas of queues that are for keys that no node has, or that claims escape.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/kube/queues.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"

namespace gpuspec::check {
namespace {

const Rule quota_for_absent_key({
    .name = "quota-for-absent-key",
    .severity = Severity::Warning,
    .summary = "A queue has a quota for a key that no node has",
    .explanation =
        "Kueue and Volcano admit by the numbers alone, so a job that asks for that key holds quota and "
        "stays Pending. The rule goes by the stated target, the catalog's MIG profiles and the snapshot.",
    .source = "Kueue's and Volcano's schedulers",
    .flags = "--platform gke",
    .failing = "apiVersion: scheduling.volcano.sh/v1beta1\n"
               "kind: Queue\n"
               "metadata: {name: research}\n"
               "spec:\n"
               "  capability: {nvidia.com/mig-1g.5gb: 7}\n",
    .passing = "apiVersion: scheduling.volcano.sh/v1beta1\n"
               "kind: Queue\n"
               "metadata: {name: research}\n"
               "spec:\n"
               "  capability: {nvidia.com/gpu: 7}\n",
});

const Rule quota_escaped_by_claims({
    .name = "quota-escaped-by-claims",
    .severity = Severity::Warning,
    .summary = "Under DRA, a quota counts only the device plugin's key",
    .explanation =
        "A claim does not request `nvidia.com/gpu`. A ResourceQuota counts its devices under their class, "
        "and Kueue under a name from its `deviceClassMappings`. The rule needs `--allocator dra`.",
    .source = "Kubernetes' and Kueue's documentation of quotas",
    .flags = "--allocator dra",
    .failing = "apiVersion: v1\n"
               "kind: ResourceQuota\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  hard: {requests.nvidia.com/gpu: 2}\n",
    .passing = "apiVersion: v1\n"
               "kind: ResourceQuota\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  hard: {gpu.nvidia.com.deviceclass.resource.k8s.io/devices: 2}\n",
});

constexpr std::string_view claims_escape =
    "claims escape this quota: it counts only nvidia.com/gpu, which they do not request";

std::optional<spec::Objection> object_to_quota(const Context& context, const Entry& quota) {
    const std::optional<catalog::KeyInfo> key = catalog::describe_key(quota.key);
    if (!key || context.is_vouched_for(quota.key)) {
        return std::nullopt;
    }
    const kube::PodView no_pod;
    if (auto objection = object_to_key(context, {no_pod, {}, {platform::read_term({}, context.catalog)}},
                                       {nullptr, &quota, *key, 1})) {
        return {{std::move(objection->message), "give the quota to the key that the pods ask for there"}};
    }
    if (key->is_nvidia() && !key->partition.empty() && context.catalog.with_profile(key->partition).empty()) {
        return {{"no GPU has the MIG profile " + key->partition, "see 'gpuspec list-resources partitions'"}};
    }
    Strings keys = context.all_keys();
    if (keys.empty() || platform::allocator_of_key(quota.key) != nullptr) {
        return std::nullopt;
    }
    std::erase_if(keys, [](const std::string& each) { return !catalog::mentions_accelerator(each); });
    return {
        {"no node or pool of the snapshot has " + quota.key,
         keys.empty() ? "add such nodes" : "add such nodes, or give the quota to " + first_few(keys, "or")}};
}

/// The first of each key that is above zero.
std::vector<Entry> read_quotas(const Node& object) {
    std::vector<Entry> quotas = object["spec"]["capability"].entries();
    for (const Node& group : object["spec"]["resourceGroups"].items()) {
        for (const Node& flavor : group["flavors"].items()) {
            for (const Node& resource : flavor["resources"].items()) {
                quotas.push_back(
                    {resource["name"].text(), resource["nominalQuota"], resource["name"].offset()});
            }
        }
    }
    Strings seen;
    std::erase_if(quotas, [&](const Entry& quota) {
        if (quota.value.quantity() == Quantity() || is_among(quota.key, seen)) {
            return true;
        }
        seen.push_back(quota.key);
        return false;
    });
    return quotas;
}

void check_claims_in_quota(const Context& context) {
    const Node& hard = context.object["spec"]["hard"];
    const Entry* of_plugin = hard.find(fmt::format("requests.{}", catalog::nvidia_key));
    if (of_plugin != nullptr && std::ranges::none_of(hard.entries(), [](const Entry& entry) {
            return entry.key.ends_with(platform::class_quota_suffix);
        })) {
        context.report(quota_escaped_by_claims, of_plugin->offset, std::string(claims_escape),
                       fmt::format("add {}{}", platform::gpu_class, platform::class_quota_suffix));
    }
}

void check_claims_in_queue(const Context& context) {
    const Node* of_plugin = nullptr;
    for (const Node& group : context.object["spec"]["resourceGroups"].items()) {
        for (const Node& name : group["coveredResources"].items()) {
            if (name.text() == catalog::nvidia_key) {
                of_plugin = &name;
            } else if (!catalog::describe_key(name.text()) && context.is_accelerator_key(name.text())) {
                return;  // A class may be mapped to it.
            }
        }
    }
    if (of_plugin != nullptr) {
        context.report(
            quota_escaped_by_claims, of_plugin->offset(), std::string(claims_escape),
            fmt::format(
                "map the class {} to a covered name, in the deviceClassMappings of Kueue's configuration",
                platform::gpu_class));
    }
}

}  // namespace

void check_queue_quotas(const Context& context) {
    const Node& object = context.object;
    const bool is_cluster_queue = kube::is_kind(object, kube::kueue_group, "ClusterQueue");
    if (is_cluster_queue || kube::is_kind(object, kube::kueue_group, "Cohort") ||
        kube::is_kind(object, kube::volcano_group, "Queue")) {
        for (const Entry& quota : read_quotas(object)) {
            if (std::optional<spec::Objection> objection = object_to_quota(context, quota)) {
                context.report(quota_for_absent_key, quota.offset,
                               "this quota is of no use: " + objection->message, std::move(objection->help));
            }
        }
    }
    if (context.target.accounting() == Accounting::Claims && is_cluster_queue) {
        check_claims_in_queue(context);
    } else if (context.target.accounting() == Accounting::Claims &&
               kube::is_kind(object, "", "ResourceQuota")) {
        check_claims_in_quota(context);
    }
}

}  // namespace gpuspec::check
