#include "snapshots.hpp"

#include <fmt/core.h>

#include "files.hpp"
#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/document/writer.hpp"

namespace gpuspec::commands {
namespace {

const Rule kind_not_listed({
    .name = "kind-not-listed",
    .severity = Severity::Note,
    .summary = "The user may not list some of the kinds that verdicts read",
    .explanation =
        "Those kinds count as not saved, so they never make a verdict `never`. Without the nodes, only "
        "admission and the queues are judged.",
    .source = "gpuspec itself",
    .command = "validate --cluster -",
    .flags = "--quantity 1",
    .failing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
               "---\napiVersion: snapshot.gpuspec/v1\nkind: SavedKinds\nsaved: [nodes, pods]\n"
               "refused: [resourcequotas]\n",
    .passing =
        "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
        "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
        "---\napiVersion: snapshot.gpuspec/v1\nkind: SavedKinds\nsaved: [nodes, pods, resourcequotas]\n",
});

void note_refusals(const cluster::SavedKinds& saved, Diagnostics& notes) {
    std::map<Strings, Strings> by_namespaces;
    for (const cluster::KindRow& row : cluster::kind_rows()) {
        if (saved.is_refused(row.id())) {
            append_unique(by_namespaces[saved.namespaces_of(row.id())],
                          row.resource().substr(0, row.resource().find('.')));
        }
    }
    for (const auto& [namespaces, resources] : by_namespaces) {
        notes.push_back(diagnose(
            kind_not_listed, {},
            fmt::format("the user may not list {}{}, so those count as not saved", enumerate(resources),
                        namespaces.empty() ? "" : " outside the namespace " + enumerate(namespaces, "and")),
            "for a full answer, ask for the right to list them, or for a snapshot by someone who has it"));
    }
}

/// A label that a YAML file has left unquoted is read as it is written, and JSON would make `1.1` of `1.10`.
void quote_labels(document::Node& value, bool is_label = false) {
    constexpr std::string_view fields[] = {"labels", "nodeLabels",  "nodeSelector", "matchLabels",
                                           "values", "annotations", "kubeVersion"};
    if (is_label && value.is_scalar()) {
        value = document::Node(value.text());
    }
    for (document::Node& item : value.items()) {
        quote_labels(item, is_label);
    }
    for (document::Entry& entry : value.entries()) {
        quote_labels(entry.value, is_label || is_among(entry.key, fields));
    }
}

}  // namespace

SharedCluster load_cluster(const spec::Site& site, const Invocation& invocation, Diagnostics& notes,
                           Extent extent) {
    std::optional<ReadCluster> read = read_cluster(site, invocation, extent);
    if (!read) {
        return nullptr;
    }
    note_refusals(read->snapshot.objects.saved, notes);
    return std::make_shared<const cluster::Cluster>(std::move(read->snapshot));
}

std::string write_snapshot(const spec::Site& site, const Invocation& invocation, Diagnostics& notes) {
    const bool is_yaml = invocation.output == "yaml";
    if (!is_yaml && !invocation.output.empty() && invocation.output != "json") {
        throw CannotRun{fmt::format("a snapshot has no form {}; use -o json or yaml", invocation.output)};
    }
    // One line for each object is small, and shows in a diff which have changed.
    const Copier copier = [&](document::Node item) {
        quote_labels(item);
        return is_yaml ? "---\n" + document::to_yaml(item)
                       : document::to_json(item, document::JsonLayout::OneLine);
    };
    std::optional<ReadCluster> read = read_cluster(site, invocation, Extent::WaitingWork, copier);
    if (!read) {
        refuse_without_cluster("--kind snapshot");
    }
    const cluster::SavedKinds& saved = read->snapshot.objects.saved;
    note_refusals(saved, notes);
    read->copies.insert(read->copies.begin(), copier(saved.to_record()));
    return is_yaml ? join(read->copies, "")
                   : "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[\n" + join(read->copies, ",\n") +
                         "\n]}\n";
}

void refuse_without_cluster(std::string_view subject) {
    throw CannotRun{fmt::format("{} needs a snapshot; add --cluster FILE, or --live", subject)};
}

SharedCluster with_own_pools(const spec::Site& site, SharedCluster cluster) {
    if (site.entries(spec::Section::Pools, spec::Rank::FileTarget).empty()) {
        return cluster;
    }
    cluster::Snapshot snapshot = cluster ? cluster->snapshot() : cluster::Snapshot();
    Diagnostics reported_with_the_pools;
    add_pools(site, snapshot, reported_with_the_pools);
    autoscale::read_pools(snapshot, {});
    if (has_errors(reported_with_the_pools) || is_void(snapshot)) {
        return cluster;
    }
    return std::make_shared<const cluster::Cluster>(std::move(snapshot));
}

SharedCluster with_input_pools(SharedCluster cluster, const cluster::Objects& input) {
    const bool changes_pools =
        cluster && !cluster->scaling().pools.empty() && input.has_any(cluster::ObjectKind::DaemonSet);
    if (!changes_pools && input.of_pools().all().empty()) {
        return cluster;
    }
    cluster::Snapshot snapshot = cluster ? cluster->snapshot() : cluster::Snapshot();
    autoscale::read_pools(snapshot, input);
    return is_void(snapshot) ? cluster : std::make_shared<const cluster::Cluster>(std::move(snapshot));
}

}  // namespace gpuspec::commands
