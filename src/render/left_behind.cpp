#include "left_behind.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/chips.hpp"
#include "gpuspec/kube/queues.hpp"
#include "gpuspec/platform/carryover.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/dra.hpp"
#include "gpuspec/platform/rules.hpp"

namespace gpuspec::render {

const Rule left_behind({
    .name = "left-behind",
    .severity = Severity::Warning,
    .summary = "After a move, something stays that served only the old target",
    .explanation =
        "`render --template` changes the GPU part of a pod. It cannot know what takes the place of another "
        "cloud's annotation or host path, or how much a quota is to allow under a new key.",
    .source = "The clouds' samples, and Kubernetes' and Kueue's documentation of quotas",
    .command = "render --template -",
    .flags = "--platform eks",
    .failing = "spec:\n"
               "  volumes: [{name: driver, hostPath: {path: /home/kubernetes/bin/nvidia}}]\n"
               "  containers:\n"
               "  - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

namespace {

using spec::Field;

void check_runtime_class(const PodSite& site, const Resolution& resolution) {
    const Node& name = site.pod.field("runtimeClassName");
    const bool leaves_runtime = (resolution.request.vendor && !resolution.request.is_nvidia()) ||
                                (!platform::describe(resolution.target.platform).plugin.is_operators &&
                                 site.reading.stated.has(Field::Platform));
    if (name.text() == "nvidia" && site.workload.runtime_class.empty() && leaves_runtime) {
        site.warn(name.offset(), "the runtime class nvidia stays, but the new nodes may not have it",
                  "remove it unless the GPU Operator runs there");
    }
}

bool moves_namespace(const PodSite& site) {
    const std::string& wanted = site.workload.namespace_name;
    return !wanted.empty() && wanted != kube::namespace_of(site.object);
}

/// The name under which a ResourceQuota counts the devices; empty if it cannot.
std::string quota_key(const Resolution& resolution) {
    if (resolution.claim.is_set()) {
        return resolution.key + std::string(platform::class_quota_suffix);
    }
    return resolution.limits.has(resolution.key) ? "requests." + resolution.key : "";
}

/// Where a quota counts the old devices, and what it needs for the new.
struct Escape {
    Offset offset = 0;
    std::string cure;
};

std::optional<Escape> escape_from_quota(const Node& quota, const std::string& namespace_name,
                                        const Resolution& old, const Resolution& now) {
    const Node& hard = quota["spec"]["hard"];
    const document::Entry* counted = hard.find(quota_key(old));
    // An object without a namespace gets one when it is applied.
    const bool applies =
        namespace_name.empty() || kube::namespace_of(quota, namespace_name) == namespace_name;
    if (!applies || counted == nullptr || hard.has(quota_key(now))) {
        return std::nullopt;
    }
    return {{counted->offset, quota_key(now).empty()
                                  ? "no key counts such a share; limit it in the scheduler's queue"
                                  : fmt::format("add {} to its spec.hard", quota_key(now))}};
}

std::optional<Escape> escape_from_queue(const Node& queue, const Resolution& old, const Resolution& now,
                                        const platform::Reading& reading) {
    std::optional<Escape> escape;
    for (const Node& group : queue["spec"]["resourceGroups"].items()) {
        for (const Node& name : group["coveredResources"].items()) {
            const bool may_be_mapped = now.claim.is_set() && !catalog::describe_key(name.text()) &&
                                       reading.is_accelerator_key(name.text());
            if (name.text() == now.key || may_be_mapped) {
                return std::nullopt;
            }
            if (name.text() == old.key) {
                escape = {
                    name.offset(),
                    now.claim.is_set()
                        ? fmt::format("map the class {} to a covered name, in the deviceClassMappings of "
                                      "Kueue's configuration",
                                      now.key)
                        : fmt::format("add {} to its coveredResources and flavors", now.key)};
            }
        }
    }
    return escape;
}

}  // namespace

void check_pod_leftovers(const PodSite& site, const Resolution& resolution) {
    check_runtime_class(site, resolution);
    const spec::Platform target = resolution.target.platform;
    if (!platform::describe(target).is_cloud && !site.reading.stated.has(Field::Platform)) {
        return;
    }
    const auto check = [&](std::optional<spec::Platform> cloud, Offset offset, std::string_view what,
                           std::string_view name) {
        if (cloud && cloud != target) {
            site.report(left_behind, Severity::Warning, offset,
                        fmt::format("the {} {} stays, but it is one of {}'s", what, name,
                                    catalog::platform_titles[*cloud]),
                        "remove it, or replace it with what the new cluster has");
        }
    };
    for (const Node* annotations : {&site.object["metadata"]["annotations"], &site.pod.annotations()}) {
        for (const document::Entry& entry : annotations->entries()) {
            check(platform::cloud_of_name(entry.key), entry.offset, "annotation", entry.key);
        }
    }
    for (const Node& volume : site.pod.field("volumes").items()) {
        const Node& path = volume["hostPath"]["path"];
        const Node& driver = volume["csi"]["driver"];
        check(platform::cloud_of_host_path(path.text()), path.offset(), "host path", path.text());
        check(platform::cloud_of_name(driver.text()), driver.offset(), "volume driver", driver.text());
    }
}

void check_peers(const PodSite& site) {
    const spec::Workload& workload = site.workload;
    const std::string& name = kube::name_of(site.object);
    const auto check_value = [&](const Node& value) {
        if (value.text().starts_with(name + "-") && contains(value.text(), "-0.")) {
            site.report(left_behind, Severity::Warning, value.offset(),
                        fmt::format("{} stays, but the pods' names now start with {}", quote(value.text()),
                                    workload.name),
                        "if it names a peer, change it by hand");
        }
    };
    for (const kube::Container& container : site.pod.containers) {
        for (const Node& variable : (*container.node)["env"].items()) {
            if (!workload.name.empty() && workload.name != name) {
                check_value(variable["value"]);
            }
        }
    }
    if (const Node& subdomain = site.pod.field("subdomain"); subdomain.is_set() && moves_namespace(site)) {
        site.report(
            left_behind, Severity::Warning, subdomain.offset(),
            fmt::format("the pods find each other through the Service {}, which stays in its namespace",
                        quote(subdomain.text())),
            "move that Service too");
    }
}

void check_compute_domains(const PodSite& site, const Change& change,
                           const std::set<std::string>& channel_templates) {
    const auto is_channel = [&](const Node& claim) {
        return channel_templates.contains(claim["resourceClaimTemplateName"].text());
    };
    const std::vector<Node>& claims = site.pod.field("resourceClaims").items();
    const auto channel = std::ranges::find_if(claims, is_channel);
    const auto is_in_rack = [](const Resolution* resolution) {
        return resolution != nullptr &&
               std::ranges::any_of(resolution->request.models, [](const catalog::Model* model) {
                   return catalog::has_rack_nvlink(*model);
               });
    };
    const bool leaves_rack =
        change.extent == Extent::Whole && !change.after.request.models.empty() && !is_in_rack(&change.after);
    if (channel == claims.end()) {
        if (change.extent == Extent::Whole && is_in_rack(&change.after) && !is_in_rack(change.old()) &&
            site.pod.gang && std::max(site.pod.gang->pods, site.pod.replicas.value) > 1) {
            site.report(
                platform::assumption, Severity::Note, change.container->node->offset(),
                "the pods claim no ComputeDomain, so they will not use the NVLink between their nodes",
                "copy the ComputeDomain and its claim from what gpuspec render --nodes prints");
        }
    } else if (leaves_rack) {
        site.report(left_behind, Severity::Warning, channel->offset(),
                    fmt::format("the claim on a ComputeDomain stays, but the {} has no NVLink between nodes",
                                change.after.request.model_text()),
                    "remove the claim and the ComputeDomain");
    } else if (moves_namespace(site)) {
        site.report(left_behind, Severity::Warning, channel->offset(),
                    "the pods claim a ComputeDomain, which stays in its namespace",
                    "move that ComputeDomain too");
    }
}

bool is_quota(const Node& object) {
    return kube::is_kind(object, "", "ResourceQuota") ||
           kube::is_kind(object, kube::kueue_group, "ClusterQueue");
}

void check_quotas(const PodSite& site, const Change& change, const std::vector<Manifest>& quotas) {
    if (!change.original || change.extent < Extent::Amounts) {
        return;
    }
    const std::string namespace_name = site.workload.namespace_name.empty()
                                           ? kube::namespace_of(site.object, "")
                                           : site.workload.namespace_name;
    for (const Manifest& quota : quotas) {
        const Node* object = quota.object;
        std::optional<Escape> escape =
            kube::group_of(*object) == kube::kueue_group
                ? escape_from_queue(*object, *change.old(), change.after, site.reading)
                : escape_from_quota(*object, namespace_name, *change.old(), change.after);
        if (escape) {
            PodSite{*object, site.pod, *quota.source, site.reading, site.workload, site.diagnostics}.report(
                left_behind, Severity::Warning, escape->offset,
                fmt::format(
                    "this quota does not count what moves from {} to {}", change.old()->key,
                    quota_key(change.after).empty() ? "a share in the pod's annotations" : change.after.key),
                std::move(escape->cure));
        }
    }
}

}  // namespace gpuspec::render
