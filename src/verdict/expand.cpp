#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/verdict/workload.hpp"
#include "template_readers.hpp"

namespace gpuspec::verdict {
namespace {

/// With the API server's defaults: a surge of 25% rounded up, and 25% unavailable rounded down.
bool stalls_without_spare(const Node& object, std::int64_t replicas) {
    const Node& strategy = object["spec"]["strategy"];
    if (!kube::is_kind(object, "apps", "Deployment") || strategy["type"].text() == "Recreate" ||
        replicas == 0) {
        return false;
    }
    const auto is_zero = [&](const Node& value, std::int64_t rounding) {
        const std::string text = value.is_set() ? value.value() : "25%";
        const std::int64_t number =
            std::clamp<std::int64_t>(parse_integer(text.substr(0, text.find('%'))).value_or(1), 0, INT32_MAX);
        return (text.ends_with('%') ? (number * replicas + rounding) / 100 : number) == 0;
    };
    return is_zero(strategy["rollingUpdate"]["maxUnavailable"], 0) &&
           !is_zero(strategy["rollingUpdate"]["maxSurge"], 99);
}

/// A finding points at the first request for a device.
Offset offset_of(const Node& object, const kube::PodView& view) {
    for (const kube::Container& container : view.containers) {
        for (const document::Entry* entry : container.amounts()) {
            if (contains(entry->key, "/")) {
                return entry->offset;
            }
        }
    }
    if (const Node& claims = view.field("resourceClaims"); claims.is_set()) {
        return claims.offset();
    }
    return view.spec->is_set() ? view.spec->offset() : object.offset();
}

bool is_partial(const kube::PodView& view) {
    const auto lacks_image = [](const kube::Container& container) { return !container.node->has("image"); };
    return view.is_partial &&
           (view.form != kube::Form::PodSpec || std::ranges::any_of(view.containers, lacks_image));
}

/// A label whose value the controller makes up gets one that no other pod has.
kube::Labels labels_of(const Node& object, const kube::PodView& view) {
    kube::Labels labels = kube::read_labels((*view.metadata)["labels"]);
    const std::string& name = kube::name_of(object);
    const std::string made_up = "of " + kube::title_of(object);
    if (const std::string_view label = kube::pod_label_of(object); !label.empty()) {
        labels.emplace(label, name);
    }
    if (kube::is_kind(object, "batch", "Job")) {
        labels.insert({{"batch.kubernetes.io/job-name", name},
                       {"batch.kubernetes.io/controller-uid", made_up},
                       {"controller-uid", made_up}});
    } else if (kube::is_kind(object, "apps", "Deployment")) {
        labels.emplace("pod-template-hash", made_up);
    } else if (kube::is_kind(object, "apps", "StatefulSet") || kube::is_kind(object, "apps", "DaemonSet")) {
        labels.emplace("controller-revision-hash", made_up);
    }
    return labels;
}

Strings operator_domains(const Node& object, const kube::PodView& view) {
    if (view.is_built_in) {
        return {};
    }
    const std::string_view group = kube::group_of(object);
    const std::size_t dot = group.rfind('.', group.rfind('.') - 1);
    return {"k8s.io", "kubernetes.io", view.may_be_completed ? "" : std::string(group.substr(dot + 1))};
}

/// A term that compares a label whose values the controller deals out, such as a pod's index or its group, is
/// not evaluated.
void drop_terms_on_dealt_labels(const kube::PodView& view, Strings domains, Pod& pod) {
    domains.insert(domains.end(), {"apps.kubernetes.io", "batch.kubernetes.io", "statefulset.kubernetes.io"});
    const auto is_dealt = [&](const std::string& key) {
        const std::string prefix = key.substr(0, key.find('/'));
        return prefix != key && !pod.labels.contains(key) &&
               std::ranges::any_of(domains,
                                   [&](const std::string& domain) { return prefix.ends_with(domain); });
    };
    const auto drop = [&](const Node& written, auto& terms) {
        for (const Node& term : written.items()) {
            for (const char* field : {"matchLabelKeys", "mismatchLabelKeys"}) {
                const Strings keys = term[field].texts();
                if (const auto key = std::ranges::find_if(keys, is_dealt);
                    key != keys.end() && !terms.empty()) {
                    append_unique(pod.unevaluated,
                                  fmt::format("the label {}, which its controller sets for each pod", *key));
                    terms.clear();
                }
            }
        }
    };
    drop(view.field("affinity")["podAffinity"][kube::required_terms_field], pod.affinity);
    drop(view.field("affinity")["podAntiAffinity"][kube::required_terms_field], pod.anti_affinity);
    drop(view.field("topologySpreadConstraints"), pod.spread);
}

void add_claim_templates(const Node& object, Pod& pod) {
    if (!kube::is_kind(object, "apps", "StatefulSet")) {
        return;
    }
    for (const Node& claim : object["spec"]["volumeClaimTemplates"].items()) {
        pod.volumes.push_back({VolumeUse::Sharing::PerOrdinal,
                               fmt::format("{}-{}-", kube::name_of(claim), kube::name_of(object)),
                               claim["spec"]});
    }
}

Strings counted_as(const Node& object) {
    const std::string_view group = kube::group_of(object);
    if (group.empty()) {
        return {};
    }
    Strings names{fmt::format("count/{}s.{}", to_lower(object["kind"].text()), group)};
    if (kube::is_kind(object, "apps", "Deployment")) {
        names.emplace_back("count/replicasets.apps");
    } else if (kube::is_kind(object, "batch", "CronJob")) {
        names.emplace_back("count/jobs.batch");
    }
    return names;
}

/// The hosts of the TPU slice that the pod selects; 1 for any other pod.
std::int64_t slice_hosts(const Pod& pod) {
    const auto chips = std::ranges::find_if(pod.requests, [](const auto& request) {
        const auto key = catalog::describe_key(request.first);
        return key && key->partitioning() == catalog::Partitioning::Topology;
    });
    if (chips == pod.requests.end() || pod.selection.size() != 1) {
        return 1;
    }
    for (const kube::Requirement& requirement : pod.selection.front()) {
        if (requirement.key == platform::topology_label && requirement.op == kube::Operator::In &&
            requirement.values.size() == 1) {
            std::int64_t in_slice = 1;
            for (const std::string_view side : split(requirement.values.front(), 'x')) {
                in_slice = std::min<std::int64_t>(
                    in_slice * std::clamp<std::int64_t>(parse_integer(side).value_or(1), 1, 1000), INT32_MAX);
            }
            return in_slice / chips->second;
        }
    }
    return 1;
}

std::optional<kube::GangShare> gang_of(const kube::PodView& view, const Pod& pod, std::int64_t index) {
    const std::int64_t hosts = std::min(slice_hosts(pod), view.replicas.value);
    if (hosts < 2 || (view.gang && view.gang->pods >= hosts)) {
        return view.gang;
    }
    // The kinds number their gangs from 0 up, so a slice's own gang is below that.
    return kube::GangShare{.gang = -1 - static_cast<int>(index), .pods = hosts};
}

}  // namespace

Workload expand(const Node& object, const std::vector<kube::PodView>& pods, ObjectRef ref,
                const Source* source, std::string_view default_key) {
    Workload workload{.object = std::move(ref),
                      .has_own_name = object["metadata"].has("name"),
                      .submission = kube::read_submission(object),
                      .train_job = object["spec"].has("runtimeRef") ? object : Node(),
                      .counted_as = counted_as(object),
                      .serving = read_serving(object)};
    for (const kube::PodView& view : pods) {
        Pod pod = read_pod(view, workload.object.namespace_name, labels_of(object, view), default_key);
        add_claim_templates(object, pod);
        drop_terms_on_dealt_labels(view, operator_domains(object, view), pod);
        const bool wants_accelerator =
            !pod.asks.empty() || !pod.claims.empty() ||
            platform::has_annotation(view.annotations(), platform::AnnotationRole::Share);
        const std::optional<kube::GangShare> gang = gang_of(view, pod, std::ssize(workload.pod_sets));
        workload.pod_sets.push_back(
            {.path = view.path.to_string(),
             .role = view.role,
             .position =
                 source != nullptr ? source->position(offset_of(object, view)) : workload.object.position,
             .pod = std::move(pod),
             .replicas = view.replicas,
             .first_ordinal = std::clamp<std::int64_t>(
                 object["spec"]["ordinals"]["start"].integer().value_or(0), 0, INT32_MAX),
             .gang = gang,
             .queued = view.queued,
             .security = read_security(view),
             .knative_features = workload.serving == Serving::Plain ? Strings() : read_knative_features(view),
             .operator_domains = operator_domains(object, view),
             .wants_accelerator = wants_accelerator,
             .runs_on_every_node = view.runs_on_every_node,
             .is_partial = is_partial(view),
             .may_be_completed = view.may_be_completed || is_partial(view),
             .stalls_without_spare =
                 view.replicas.is_known() && stalls_without_spare(object, view.replicas.value)});
        if (!view.refusal.empty()) {
            workload.rejection = view.refusal;
        }
    }
    return workload;
}

}  // namespace gpuspec::verdict
