// GKE's webhooks. They are closed source, so these rules follow its pages and its error messages.
#include <fmt/core.h>

#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/gke.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {
namespace {

using platform::gke_class_label;

/// The values that any term lists for a label.
Strings selected_values(const Pod& pod, std::string_view label) {
    Strings values;
    for (const kube::Term& term : pod.selection) {
        for (const kube::Requirement& requirement : term) {
            if (requirement.key == label && requirement.op == kube::Operator::In) {
                values.insert(values.end(), requirement.values.begin(), requirement.values.end());
            }
        }
    }
    return values;
}

std::optional<Explanation> exceeds_bounds(const Pod& pod, const std::string& type) {
    const std::int64_t asked = cluster::amount_in(pod.requests, catalog::nvidia_key);
    const bool is_part = !selected_values(pod, platform::gke_sharing_label).empty() ||
                         !selected_values(pod, platform::gke_partition_label).empty();
    const Strings stated = selected_values(pod, platform::gke_count_label);
    const std::int64_t gpus = stated.size() == 1 ? parse_integer(stated.front()).value_or(asked) : asked;
    Strings counts;
    const catalog::AutopilotBound* own = nullptr;
    for (const catalog::AutopilotBound& bound : catalog::autopilot_bounds()) {
        if (bound.type == type) {
            counts.push_back(std::to_string(bound.gpus));
            own = bound.gpus == gpus ? &bound : own;
        }
    }
    if (counts.empty() || stated.size() > 1 || (is_part && stated.empty())) {
        return std::nullopt;
    }
    if (own == nullptr) {
        return {{fmt::format("Autopilot has {} in counts of {}, and the pod comes to {}", type,
                             enumerate(counts, "and"), gpus),
                 fmt::format("ask for one of those counts, or select a larger node with {}",
                             platform::gke_count_label)}};
    }
    if (!is_part && asked > gpus) {
        return {{fmt::format("it asks for {} GPUs, and selects a node with {}", asked, gpus),
                 fmt::format("raise {}, or leave it out", platform::gke_count_label)}};
    }
    const kube::Amounts most{{"cpu", own->cpus * std::int64_t{1000}},
                             {"memory", std::int64_t{own->memory_mib} << 20U}};
    for (const auto& [resource, bound] : most) {
        if (const std::int64_t amount = cluster::amount_in(pod.requests, resource);
            bound > 0 && amount > bound) {
            const std::string shown = kube::show_amount(resource, bound);
            return {{fmt::format("Autopilot allows a pod with {} {} at most {} of {}, and it requests {}",
                                 gpus, type, shown, resource, kube::show_amount(resource, amount)),
                     fmt::format("request at most {} of {}, or another count of GPUs", shown, resource)}};
        }
    }
    return std::nullopt;
}

}  // namespace

void apply_compute_class(const Setting& setting, Pod& pod) {
    Strings classes = selected_values(pod, gke_class_label);
    if (const Node* own = classes.empty()
                              ? setting.objects.find(ObjectKind::Namespace, setting.namespace_name()).object
                              : nullptr) {
        const Node& labels = (*own)["metadata"]["labels"];
        const Node& unless_daemon_set = labels["cloud.google.com/default-compute-class-non-daemonset"];
        const Node& name = unless_daemon_set.is_set() && !setting.pod_set.runs_on_every_node
                               ? unless_daemon_set
                               : labels["cloud.google.com/default-compute-class"];
        if (!name.is_empty()) {
            classes = {name.text()};
            pod.selection =
                kube::both(pod.selection, {{{std::string(gke_class_label), kube::Operator::In, classes}}});
        }
    }
    for (const std::string& name : classes) {
        pod.tolerations.push_back({std::string(gke_class_label), name, "NoSchedule"});
    }
}

void check_autopilot(const Setting& setting, const Pod& pod, StageResult& result) {
    const cluster::Scaling& scaling = setting.cluster.scaling();
    if (!scaling.is_autopilot) {
        return;
    }
    if (const std::string_view label = platform::describe(catalog::Platform::Gke).pool_label;
        !selected_values(pod, label).empty()) {
        result.refuse(fmt::format("Autopilot refuses a pod that selects {}", label),
                      "select the type of GPU, or a ComputeClass");
    }
    const Strings classes = selected_values(pod, gke_class_label);
    const bool is_under_class = classes.empty() ? scaling.has_default_class
                                                : !std::ranges::all_of(classes, autoscale::is_built_in_class);
    if (is_under_class || !pod.requests.contains(catalog::nvidia_key)) {
        return;
    }
    const Strings types = selected_values(pod, platform::gke_model_label);
    if (types.empty() && (setting.pod_set.may_be_completed || pod.may_gain_tolerations)) {
        result.unknowns.push_back(
            fmt::format("whether its controller or its queue selects {}, without which Autopilot refuses it",
                        platform::gke_model_label));
    } else if (types.empty()) {
        result.refuse(
            fmt::format(
                "Autopilot refuses a pod with GPUs that selects neither {} nor a ComputeClass of your own",
                platform::gke_model_label),
            fmt::format("add a nodeSelector such as {}: nvidia-l4", platform::gke_model_label));
    } else if (std::ranges::all_of(
                   types, [&](const std::string& type) { return exceeds_bounds(pod, type).has_value(); })) {
        Explanation why = exceeds_bounds(pod, types.front()).value_or(Explanation());
        result.refuse(std::move(why.reason), std::move(why.cure));
    }
}

}  // namespace gpuspec::verdict
