#include <set>

#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/kube/queues.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"

namespace gpuspec::check {
namespace {

const Rule ineffective_quota({
    .name = "ineffective-quota",
    .severity = Severity::Warning,
    .summary = "A GPU quota limits nothing",
    .explanation = "A ResourceQuota counts devices only as `requests.KEY`, and a queue of Kueue or Volcano "
                   "only as the bare "
                   "key.",
    .source = "Kubernetes' and Kueue's documentation of quotas",
    .failing = "apiVersion: v1\n"
               "kind: ResourceQuota\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  hard: {limits.nvidia.com/gpu: 2}\n",
    .passing = "apiVersion: v1\n"
               "kind: ResourceQuota\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  hard: {requests.nvidia.com/gpu: 2}\n",
    .fix = "Writes the key that is counted, so the quota takes effect.",
});

const Rule uncovered_quota_resource({
    .name = "uncovered-quota-resource",
    .summary = "A ClusterQueue's flavors and covered resources disagree on a GPU key",
    .explanation = "Kueue's webhook wants each flavor to list exactly the covered resources.",
    .source = "Kueue's API",
    .failing = "apiVersion: kueue.x-k8s.io/v1beta1\n"
               "kind: ClusterQueue\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  resourceGroups:\n"
               "  - coveredResources: [nvidia.com/gpu]\n"
               "    flavors:\n"
               "    - {name: a100, resources: [{name: nvidia.com/gpus, nominalQuota: 8}]}\n",
    .passing = "apiVersion: kueue.x-k8s.io/v1beta1\n"
               "kind: ClusterQueue\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  resourceGroups:\n"
               "  - coveredResources: [nvidia.com/gpu]\n"
               "    flavors:\n"
               "    - {name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}\n",
    .fix = "Corrects a flavor's near miss of a covered key.",
});

std::string_view without_prefix(std::string_view name) {
    for (const std::string_view prefix : {"requests.", "limits.", "request.", "limit."}) {
        if (name.starts_with(prefix)) {
            return name.substr(prefix.size());
        }
    }
    return name;
}

void check_resource_quota(const Context& context) {
    const Node& hard = context.object["spec"]["hard"];
    for (const Entry& entry : hard.entries()) {
        const std::string key = key_of_quota(context, entry.key);

        // An allocator of whole cards keeps such quotas itself.
        const platform::AllocatorDescription* allocator = platform::allocator_of_key(key);
        const bool is_allocators = allocator != nullptr && allocator->choice && entry.key == "limits." + key;
        if (!key.empty() && !is_allocators && !hard.has("requests." + key)) {
            const auto certain =
                allocator == nullptr ? certain_key_of_quota(context, entry.key) : std::nullopt;
            context.report(ineffective_quota, contains(entry.key, "/") ? Severity::Warning : Severity::Error,
                           entry.offset, fmt::format("Kubernetes counts nothing under {}", entry.key),
                           fmt::format("write requests.{}", key),
                           certain ? respelling(entry, "requests." + *certain) : nullptr);
        }
        if (contains(entry.key, ".deviceclass.") && !entry.key.ends_with(platform::class_quota_suffix) &&
            catalog::mentions_accelerator(entry.key)) {
            context.report(ineffective_quota, entry.offset,
                           fmt::format("Kubernetes counts nothing under {}", entry.key),
                           fmt::format("write CLASS{}", platform::class_quota_suffix));
        }
    }
}

bool is_of_accelerator(const Context& context, const std::string& name) {
    return !kube::is_placeholder_name(name) && context.is_accelerator_key(name);
}

Strings names_in(const Node& flavor) {
    Strings names;
    for (const Node& resource : flavor["resources"].items()) {
        names.push_back(resource["name"].text());
    }
    return names;
}

/// Whether no other of `names` is, or is meant as, the same key.
bool stands_alone(const Context& context, const std::string& name, const Strings& names) {
    const std::string key = key_of_quota(context, name);
    return std::ranges::all_of(
        names, [&](const std::string& each) { return each == name || key_of_quota(context, each) != key; });
}

/// Wherever the queue has it, since its lists must agree.
SharedFix rename_in_queue(const Context& context, const std::string& name) {
    const Node& spec = context.object["spec"];
    std::vector<Offset> places;
    Strings covered;
    for (const Node* map : {&spec["capability"], &spec["deserved"], &spec["guarantee"]["resource"]}) {
        if (const Entry* entry = map->find(name)) {
            places.push_back(entry->offset);
        }
    }
    for (const Node& group : spec["resourceGroups"].items()) {
        for (const Node& each : group["coveredResources"].items()) {
            if (covered.emplace_back(each.text()) == name) {
                places.push_back(each.offset());
            }
        }
        for (const Node& flavor : group["flavors"].items()) {
            for (const Node& resource : flavor["resources"].items()) {
                if (resource["name"].text() != name) {
                    continue;
                }
                if (!stands_alone(context, name, names_in(flavor))) {
                    return nullptr;
                }
                places.push_back(resource["name"].offset());
            }
        }
    }
    const auto key = certain_key_of_quota(context, name);
    if (!key || !stands_alone(context, name, covered)) {
        return nullptr;
    }
    Changes changes;
    for (const Offset place : places) {
        changes.emplace_back(document::Respell{place, name, *key});
    }
    return make_fix(document::describe_respelling(name, *key), std::move(changes));
}

/// `covered` holds the group's accelerator keys, and `is_complete` says that it has no others.
void check_flavor(const Context& context, const Node& flavor, const std::set<std::string>& covered,
                  bool is_complete) {
    std::set<std::string> listed;
    for (const Node& resource : flavor["resources"].items()) {
        const std::string& name = resource["name"].text();
        if (kube::is_placeholder_name(name)) {
            return;
        }
        listed.insert(name);
        if (is_complete && is_of_accelerator(context, name) && !covered.contains(name)) {
            const std::string key = key_of_quota(context, name);
            context.report(uncovered_quota_resource, resource["name"].offset(),
                           fmt::format("the flavor {} has a quota for {}, which coveredResources lacks",
                                       flavor["name"].text(), name),
                           covered.contains(key) ? "write " + key : "list the same resources in both",
                           covered.contains(key) && stands_alone(context, name, names_in(flavor))
                               ? respelling(resource["name"], certain_key_of_quota(context, name))
                               : nullptr);
            return;
        }
    }
    const auto lacking =
        std::ranges::find_if(covered, [&](const std::string& name) { return !listed.contains(name); });
    if (lacking != covered.end()) {
        context.report(uncovered_quota_resource, flavor.offset(),
                       fmt::format("the flavor {} has no quota for the covered resource {}",
                                   flavor["name"].text(), *lacking),
                       "add it, with a nominalQuota of 0 if the flavor has none");
    }
}

/// Returns whether pods could ask for it.
bool check_queue_key(const Context& context, const std::string& name, Offset offset) {
    // Kueue can map DRA classes to names without a domain, such as `gpu`.
    const std::string key = key_of_quota(context, name);
    if (key.empty() || key == name || !contains(name, "/")) {
        return true;
    }
    context.report(ineffective_quota, offset,
                   fmt::format("no pod asks for {}, so this quota covers nothing", name), "write " + key,
                   rename_in_queue(context, name));
    return false;
}

void check_resource_group(const Context& context, const Node& group) {
    Rules causes;
    std::set<std::string> covered;
    const Strings names = group["coveredResources"].texts();
    const bool is_complete = !names.empty() && std::ranges::none_of(names, kube::is_placeholder_name);
    for (const Node& name : group["coveredResources"].items()) {
        if (is_of_accelerator(context, name.text())) {
            covered.insert(name.text());
        }
        if (!check_queue_key(context, name.text(), name.offset())) {
            causes = {&ineffective_quota};
        }
    }
    for (const Node& flavor : group["flavors"].items()) {
        context.behind(causes, [&] { check_flavor(context, flavor, covered, is_complete); });
    }
}

}  // namespace

std::string key_of_quota(const Context& context, std::string_view name) {
    if (kube::is_placeholder_name(name)) {
        return "";
    }
    const std::string_view key = without_prefix(name);
    if (catalog::describe_key(key) || context.is_vouched_for(key)) {
        return contains(key, "/") ? std::string(key) : "";
    }
    return catalog::intended_key(key).value_or(std::string(catalog::successor_of(key).value_or("")));
}

std::optional<std::string> certain_key_of_quota(const Context& context, std::string_view name) {
    const std::string key = key_of_quota(context, name);
    return key == without_prefix(name) ? key : certain_key(context, without_prefix(name));
}

void check_quota(const Context& context) {
    if (kube::is_kind(context.object, "", "ResourceQuota")) {
        check_resource_quota(context);
    } else if (kube::is_kind(context.object, kube::kueue_group, "ClusterQueue") ||
               kube::is_kind(context.object, kube::kueue_group, "Cohort")) {
        for (const Node& group : context.object["spec"]["resourceGroups"].items()) {
            check_resource_group(context, group);
        }
    } else if (kube::is_kind(context.object, kube::volcano_group, "Queue")) {
        for (const Entry& entry : context.object["spec"]["capability"].entries()) {
            check_queue_key(context, entry.key, entry.offset);
        }
    }
}

}  // namespace gpuspec::check
