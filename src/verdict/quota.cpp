// The admission plugin ResourceQuota.
#include "quota.hpp"

#include <fmt/core.h>

#include "occupants.hpp"
#include "quota_usage.hpp"
#include "volumes.hpp"

namespace gpuspec::verdict {
namespace {

using kube::Quantities;
using kube::quantity_in;

/// In the notation of the quota's own limit.
std::string show(Quantity amount, Quantity hard) {
    return (hard - hard + amount).to_string();
}

/// The first container that does not state an amount that the quota counts; empty if all do.
std::string container_without(const Pod& pod, std::string_view resource) {
    const bool is_limit = resource.starts_with("limits.");
    const std::string_view name = resource.substr(resource.find('.') + 1);
    const bool is_demanded =
        (name == "cpu" || name == "memory") && pod.resources.requests.empty() && pod.resources.limits.empty();
    for (const kube::ContainerResources& container : pod.resources.containers) {
        if (is_demanded && !(is_limit ? container.limits : container.requests).contains(name)) {
            return container.name.empty() ? "a container" : "the container " + container.name;
        }
    }
    return "";
}

struct Needs {
    Quantities each;
    Quantities once;
};

/// The objects that are made with the pods: claims, and the workload itself.
Needs needs_beside_pods(const Setting& setting, const Pod& pod, bool is_new) {
    Needs needs;
    const kube::Claims& existing = setting.cluster.snapshot().claims;
    for (const kube::ClaimKey& key : pod.claims) {
        const kube::Claims& owner = setting.input.claims.contains(key) ? setting.input.claims : existing;
        if (owner.contains(key) && (key.is_template || !existing.contains(key))) {
            kube::add(key.is_template ? needs.each : needs.once, device_claim_usage(owner.at(key)));
        }
    }
    if (!is_new) {
        return needs;
    }
    for (const VolumeUse& volume : pod.volumes) {
        const Lookup claim = find_claim(setting, volume, 0);
        if (claim.existing != nullptr) {
            continue;
        }
        if (volume.sharing != VolumeUse::Sharing::ByAll) {
            kube::add(needs.each, volume_claim_usage(volume.spec, setting.objects));
        } else if (claim.object != nullptr) {
            kube::add(needs.once, volume_claim_usage((*claim.object)["spec"], setting.objects));
        }
    }
    if (&setting.pod_set == setting.workload.pod_sets.data()) {
        for (const std::string& name : setting.workload.counted_as) {
            needs.once[name] = Quantity::of(1);
        }
    }
    return needs;
}

/// What the quota's controller has counted, or would count for a quota that the input changes.
Quantity used_before(const Setting& setting, const Lookup& quota, const std::string& resource) {
    if (quota.existing != nullptr) {
        const Node& before = (*quota.existing)["spec"];
        const Node& after = (*quota.object)["spec"];
        const Node& used = (*quota.existing)["status"]["used"][resource];
        if (used.is_set() && before["scopes"] == after["scopes"] &&
            before["scopeSelector"] == after["scopeSelector"]) {
            return used.quantity().value_or(Quantity());
        }
    }
    Quantity used;
    for (const cluster::RunningPod& pod : setting.cluster.pods_in(setting.namespace_name())) {
        used += quantity_in(usage_under(*quota.object, pod, setting.cluster), resource);
    }
    return used;
}

struct QuotaHolders {
    Occupancy held;
    Ending relief = Ending::Never;
};

/// `lacking` is what the pods need beyond what is left.
QuotaHolders holders_of(const Setting& setting, const QuotaClaim::Limit& limit, const Usage& usage,
                        Quantity lacking) {
    Occupancy held;
    Tally tally;
    for (const cluster::RunningPod& pod : setting.cluster.pods_in(setting.namespace_name())) {
        if (held.holders.size() > most_names && tally.frees(lacking) == Ending::Certain) {
            break;
        }
        const Quantity own =
            quantity_in(usage_under(*limit.quota.object, pod, setting.cluster), limit.resource);
        if (!own.is_zero() && usage.counts(pod)) {
            held.blame(pod, show(own, limit.hard));
            tally.add(ending_of(pod, setting.workload), own);
        }
    }
    if (held.holders.size() > most_names) {
        held.holders.resize(most_names);
        held.holders.emplace_back("others");
    }
    return {std::move(held), tally.frees(lacking)};
}

}  // namespace

QuotaClaim::QuotaClaim(const Setting& setting, const Pod& pod, bool is_new) : setting_(setting) {
    if (setting.workload.is_past_admission()) {
        return;
    }
    if (!setting.objects.is_saved(ObjectKind::ResourceQuota, setting.namespace_name())) {
        outlook_.assumed.push_back(not_saved("no ResourceQuota"));
    }
    for (const Lookup& quota : setting.objects.all(ObjectKind::ResourceQuota, setting.namespace_name())) {
        if (quota.object == nullptr) {
            outlook_.unknowns.push_back(unreadable(ObjectKind::ResourceQuota, quota));
        } else if (pod.unreadable.empty()) {
            add_quota(quota, pod, is_new);
        }
    }
}

void QuotaClaim::add_quota(const Lookup& quota, const Pod& pod, bool is_new) {
    const ScopeMatch scopes = match_scopes(*quota.object, pod.quota_traits);
    if (!scopes.unknown_scope.empty()) {
        outlook_.unknowns.push_back(
            fmt::format("the scope {} of the ResourceQuota {}", scopes.unknown_scope, quota.name));
    }
    if (!scopes.matches) {
        return;
    }
    Needs needs = has_scopes(*quota.object) ? Needs() : needs_beside_pods(setting_, pod, is_new);
    const kube::Amounts pod_limits = pod.resources.effective_limits();
    kube::add(needs.each,
              pod_usage({pod.requests.begin(), pod.requests.end()}, {pod_limits.begin(), pod_limits.end()}));
    Strings unstated;
    std::string container;
    for (const auto& [resource, hard] : kube::read_quantities((*quota.object)["spec"]["hard"])) {
        if (std::string lacking = container_without(pod, resource);
            !lacking.empty() && (container.empty() || lacking == container)) {
            container = std::move(lacking);
            unstated.push_back(resource);
        }
        Limit limit{quota, resource, hard, quantity_in(needs.each, resource),
                    quantity_in(needs.once, resource)};
        if (limit.each + limit.once > hard) {
            outlook_.refuse(
                fmt::format("the ResourceQuota {} allows {} of {} in all, and the pod needs {}", quota.name,
                            hard.to_string(), resource, show(limit.each + limit.once, hard)),
                "ask for less, or have the quota raised");
        } else if (!(limit.each + limit.once).is_zero()) {
            limit.used = used_before(setting_, quota, resource);
            limits_.push_back(std::move(limit));
        }
    }
    const std::string demand =
        fmt::format("the ResourceQuota {} counts {}", quota.name, enumerate(unstated, "and"));
    if (!unstated.empty() && setting_.pod_set.may_be_completed) {
        outlook_.unknowns.push_back("the amounts that its controller adds, since " + demand);
    } else if (!unstated.empty()) {
        outlook_.refuse(fmt::format("{}, which {} does not state", demand, container),
                        "state them under resources, or add a LimitRange with defaults");
    }
}

Quantity QuotaClaim::balance(const Limit& limit, const Usage& usage) const {
    const auto charges = usage.quota_charges.find(setting_.namespace_name() + "/" + limit.quota.name);
    const Quantity since =
        charges == usage.quota_charges.end() ? Quantity() : quantity_in(charges->second, limit.resource);
    return limit.hard - limit.used - since;
}

Quantity QuotaClaim::left(const Limit& limit, const Usage& usage) const {
    return std::clamp(balance(limit, usage), Quantity(), limit.hard);
}

std::int64_t QuotaClaim::allowance(const Limit& limit, const Usage& usage) const {
    const Quantity room = left(limit, usage) - limit.once;
    if (room.is_negative()) {
        return 0;
    }
    return limit.each.is_zero() ? INT64_MAX : room.times_within(limit.each);
}

std::int64_t QuotaClaim::allowance(const Usage& usage) const {
    std::int64_t pods = INT64_MAX;
    for (const Limit& limit : limits_) {
        pods = std::min(pods, allowance(limit, usage));
    }
    return pods;
}

std::string QuotaClaim::find_cure(std::int64_t replicas, const Usage& usage) const {
    // A Job that waits for its own pods needs room for only one more.
    const bool runs_in_waves =
        setting_.workload.progress == Progress::Creating && setting_.workload.submission.kind.makes_batch_job;
    std::optional<QuotaHolders> worst;
    for (const Limit& limit : limits_) {
        if (allowance(limit, usage) >= replicas) {
            continue;
        }
        const Quantity needed = runs_in_waves ? limit.each : limit.each * replicas + limit.once;
        if (needed > limit.hard) {
            return "";
        }
        QuotaHolders own = holders_of(setting_, limit, usage, needed - balance(limit, usage));
        if (!worst || own.relief > worst->relief) {
            worst = std::move(own);
        }
    }
    return worst && !worst->held.holders.empty() ? worst->held.cure(worst->relief, setting_.workload) : "";
}

StageResult QuotaClaim::charge(std::int64_t replicas, Usage& usage) const {
    StageResult result = outlook_;
    const std::int64_t admitted = std::min(replicas, allowance(usage));
    if (admitted < replicas) {
        const Limit& limit =
            *std::ranges::min_element(limits_, {}, [&](const Limit& each) { return allowance(each, usage); });
        const Quantity needed = limit.each * replicas + limit.once;
        const Strings holders = holders_of(setting_, limit, usage, Quantity()).held.holders;
        const std::string freeing = find_cure(replicas, usage);
        result.stop = {
            Verdict::Busy,
            admitted == 0 ? "no replica is admitted now"
                          : fmt::format("only {} of {} replicas are admitted now", admitted, replicas),
            {fmt::format("the ResourceQuota {} has {} of its {} of {} left, and {} {}{}", limit.quota.name,
                         show(left(limit, usage), limit.hard), limit.hard.to_string(), limit.resource,
                         replicas == 1 ? "the pod needs" : "the pods need", show(needed, limit.hard),
                         holders.empty() ? "" : "; the rest is held by " + enumerate(holders, "and")),
             either(freeing.empty() ? "lower the replicas or the request" : freeing,
                    "have the quota raised")}};
    }
    for (const Limit& limit : limits_) {
        usage.quota_charges[setting_.namespace_name() + "/" + limit.quota.name][limit.resource] +=
            limit.each * admitted + limit.once;
    }
    return result;
}

void refund_quotas(const Cluster& cluster, const KnownObjects& objects,
                   const std::vector<const cluster::RunningPod*>& pods, Usage& usage) {
    for (const cluster::RunningPod* pod : pods) {
        for (const Lookup& quota : objects.all(ObjectKind::ResourceQuota, pod->namespace_name)) {
            if (quota.object == nullptr) {
                continue;
            }
            for (const auto& [resource, amount] : usage_under(*quota.object, *pod, cluster)) {
                usage.quota_charges[pod->namespace_name + "/" + quota.name][resource] -= amount;
            }
        }
    }
}

}  // namespace gpuspec::verdict
