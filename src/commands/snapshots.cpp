#include "snapshots.hpp"

#include "files.hpp"
#include "gpuspec/autoscale/autoscale.hpp"
#include "parallel.hpp"
#include "task.hpp"

namespace gpuspec::commands {
namespace {

struct Batch {
    cluster::Snapshot snapshot;
    Diagnostics diagnostics;
    std::vector<document::Parsed> configs;
};

void add_pools(const spec::Site& site, cluster::Snapshot& snapshot, Diagnostics& diagnostics) {
    for (const spec::ConfigEntry& entry : site.entries(spec::Section::Pools, spec::Rank::FileTarget)) {
        Task task(site, &entry, spec::Section::Pools, diagnostics, spec::Site::Flags::TargetOnly);
        if (const std::optional<spec::Pool> pool = read_pool(site, task, std::nullopt)) {
            autoscale::add_config_pool(*pool, snapshot, task.faults);
        }
    }
}

void read_piece(const Source& source, document::Parsed parsed, Batch& batch) {
    if (spec::is_config(parsed.root) || (parsed.root.has("pools") && !parsed.root.has("kind"))) {
        batch.configs.push_back(std::move(parsed));
        return;
    }
    if (parsed.fault) {
        batch.diagnostics.emplace_back(std::move(*parsed.fault)).severity = Severity::Error;
    }
    for (const document::Lookalike& lookalike : parsed.lookalikes) {
        // kubectl leaves curly quotes in annotations unquoted, but never writes a label or an amount with
        // them.
        const std::string_view rest = source.text().substr(lookalike.offset);
        if (!contains(rest.substr(0, rest.find('\n')), " ")) {
            batch.diagnostics.emplace_back(document::diagnose_lookalike(source, lookalike)).severity =
                Severity::Error;
        }
    }
    if (autoscale::add_cloud_pools(parsed.root, source, batch.snapshot, batch.diagnostics)) {
        return;
    }
    for (const Node& object : document::objects_of(std::move(parsed.root))) {
        batch.snapshot.add(object, source, batch.diagnostics);
    }
}

void add_file(const spec::Site& site, const Invocation& invocation, const std::string& path,
              cluster::Snapshot& snapshot, Diagnostics& diagnostics) {
    const document::Decoded decoded = read_input(path, invocation);
    if (decoded.fault) {
        diagnostics.push_back(*decoded.fault);
        return;
    }
    const auto take = [&](document::Parsed parsed, Batch& batch) {
        read_piece(*decoded.source, std::move(parsed), batch);
    };
    for (Batch& batch : parse_in_batches<Batch>(*decoded.source, invocation, take)) {
        snapshot.append(std::move(batch.snapshot));
        append(diagnostics, std::move(batch.diagnostics));
        for (document::Parsed& parsed : batch.configs) {
            // The file describes a cluster as it is, so the flags do not change its pools.
            spec::Site own = site.without_overrides();
            own.add(spec::check_config(decoded.source, std::move(parsed), diagnostics),
                    spec::Rank::FileTarget, diagnostics);
            add_pools(own, snapshot, diagnostics);
        }
    }
}

bool is_void(const cluster::Snapshot& snapshot) {
    return snapshot.nodes.empty() && snapshot.scaling.pools.empty();
}

}  // namespace

SharedCluster load_cluster(const spec::Site& site, const Invocation& invocation) {
    const spec::Settings settings = site.settings();
    const std::vector<spec::Value> paths = settings.items(Field::Cluster);
    if (paths.empty()) {
        return nullptr;
    }
    cluster::Snapshot snapshot;
    Diagnostics diagnostics;
    for (const spec::Value& path : paths) {
        add_file(site, invocation, path_of(path), snapshot, diagnostics);
    }
    std::erase_if(diagnostics, [](const Diagnostic& d) { return d.severity != Severity::Error; });
    if (diagnostics.empty()) {
        autoscale::read_pools(snapshot, {});
    }
    if (diagnostics.empty() && is_void(snapshot)) {
        diagnostics.push_back(diagnose(
            cluster::invalid_snapshot, {.file = path_of(paths.front()), .line = 1, .column = 1},
            "the snapshot has no nodes, and no pool",
            snapshot.lists_groups ? cluster::cloud_pools_cure() : std::string(cluster::snapshot_cure)));
    }
    if (!diagnostics.empty()) {
        constexpr std::size_t most_faults = 10;
        diagnostics.resize(std::min(diagnostics.size(), most_faults));
        throw CannotRun{.diagnostics = std::move(diagnostics)};
    }
    return std::make_shared<const cluster::Cluster>(std::move(snapshot));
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
