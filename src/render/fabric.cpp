#include "fabric.hpp"

#include <fmt/core.h>

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/platform/fabric.hpp"
#include "gpuspec/platform/rules.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

constexpr std::string_view channel_claim = "compute-domain-channel";

Node& own_resources(Node& spec) {
    return own_container(spec).edit("resources");
}

/// By a device, even with a count of 0, or by an annotation.
bool states_fabric(const WorkloadParts& parts) {
    Diagnostics told_elsewhere;
    spec::Faults faults(parts.faults.settings(), told_elsewhere);
    const Node& limits = parts.pod_spec["containers"].items().front()["resources"]["limits"];
    return std::ranges::any_of(spec::read_pairs(faults, Field::Devices), platform::joins_fabric,
                               &spec::Pair::key) ||
           std::ranges::any_of(limits.entries(), platform::joins_fabric, &document::Entry::key) ||
           std::ranges::any_of(parts.pod_annotations,
                               [](const auto& each) { return platform::joins_fabric(each.first); });
}

void add_efa(std::int64_t interfaces, WorkloadParts& parts, NewWorkload& out) {
    for (const char* field : {"requests", "limits"}) {
        own_resources(parts.pod_spec).edit(field).set(catalog::efa_key, std::to_string(interfaces));
    }
    out.explanation.push_back(fmt::format(
        "fabric: {} for each pod; assumes that a device plugin advertises {}, and {} leaves it out",
        count_of(interfaces, "EFA interface"), catalog::efa_key, parts.faults.spell(Field::Fabric, "none")));
}

/// A required affinity would keep out a job that is larger than a rack, and stop a pool at zero from growing.
void prefer_one_rack(WorkloadParts& parts) {
    constexpr std::int64_t greatest_weight = 100;
    const Node term = Node::map({{"labelSelector", Node::map({{"matchLabels", parts.selector}})},
                                 {"topologyKey", platform::clique_label}});
    parts.pod_spec.edit("affinity")
        .edit("podAffinity")
        .edit("preferredDuringSchedulingIgnoredDuringExecution")
        .push(Node::map({{"weight", Node::number(greatest_weight)}, {"podAffinityTerm", term}}));
}

/// Returns whether the pods get one.
bool add_compute_domain(const WorkloadKind& kind, WorkloadParts& parts, NewWorkload& out) {
    const bool has_dra = parts.resolution.target.kube_version >= kube::first_dra_version;
    if (!kind.takes_claims || !has_dra) {
        parts.faults.add(
            platform::assumption, Field::Nodes,
            fmt::format("the pods get no NVLink between nodes, since {} has no claims for a ComputeDomain",
                        has_dra ? fmt::format("a {}", kind.title) : "that version of Kubernetes"),
            has_dra
                ? "claim one in a runtime of your own, or use " + parts.faults.spell(Field::Kind, "jobset")
                : "it takes Kubernetes " + kube::first_dra_version.to_string());
        return false;
    }
    const std::string name = parts.workload.name + "-channel";
    out.objects.push_back(platform::compute_domain(metadata_of(parts.workload), name));
    put_item(parts.pod_spec.edit("resourceClaims"), "name",
             Node::map({{"name", channel_claim}, {"resourceClaimTemplateName", name}}));
    put_item(own_resources(parts.pod_spec).edit("claims"), "name", Node::map({{"name", channel_claim}}));
    prefer_one_rack(parts);
    out.explanation.push_back(fmt::format(
        "fabric: a ComputeDomain for NVLink between nodes; assumes NVIDIA's DRA driver, and {} leaves it out",
        parts.faults.spell(Field::Fabric, "none")));
    return true;
}

}  // namespace

void add_fabric(const WorkloadKind& kind, WorkloadParts& parts, NewWorkload& out) {
    const bool spans_nodes = parts.peers && parts.peers->nodes > 1;
    if (parts.workload.fabric.value_or(spans_nodes ? spec::Fabric::Auto : spec::Fabric::None) ==
        spec::Fabric::None) {
        return;
    }
    const kube::Terms selection =
        kube::read_selection(parts.pod_spec["nodeSelector"], parts.pod_spec["affinity"]);
    const platform::Fabric fabric =
        platform::choose_fabric(parts.resolution, selection, parts.faults.settings());
    const bool has_nvlink = fabric.needs_compute_domain && add_compute_domain(kind, parts, out);
    if (!states_fabric(parts)) {
        if (fabric.efa_interfaces > 0) {
            add_efa(fabric.efa_interfaces, parts, out);
        } else if (fabric.shortfall) {
            parts.faults.add(platform::assumption, Field::Nodes,
                             (has_nvlink ? "beyond one rack, " : "") + fabric.shortfall->message,
                             fabric.shortfall->help);
        }
    }
    const auto names_one_zone = [](const kube::Term& term) {
        return std::ranges::any_of(term, [](const kube::Requirement& each) {
            return contains(each.key, "/zone") && each.op == kube::Operator::In && each.values.size() == 1;
        });
    };
    if (spans_nodes && own_resources(parts.pod_spec)["limits"].has(catalog::efa_key) &&
        (selection.empty() || !std::ranges::all_of(selection, names_one_zone))) {
        parts.faults.add(platform::assumption, Field::Nodes,
                         "EFA works only within one zone, and the pods may land in several",
                         fmt::format("add one {}, unless all such nodes are in the same",
                                     parts.faults.spell(Field::Zones, "ZONE")));
    }
}

}  // namespace gpuspec::render
