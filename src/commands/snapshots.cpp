// The planner's cluster: snapshot files, and pools that stand in for nodes.
#include "gpuspec/cluster/rules.hpp"
#include "parallel.hpp"
#include "planner.hpp"

namespace gpuspec::commands {
namespace {

/// An autoscaling range may be huge, and a few thousand equal nodes answer as well as more.
constexpr std::int64_t most_pool_nodes = 5000;

struct Batch {
    cluster::Snapshot snapshot;
    Diagnostics diagnostics;
    std::vector<document::Parsed> configs;
};

}  // namespace

void Planner::add_pools(const spec::Site& site, cluster::Snapshot& snapshot, Diagnostics& diagnostics) const {
    const Source nowhere("", "");
    Planner owner = *this;
    owner.site_ = site;
    for (const spec::ConfigEntry& entry : site.entries(spec::Section::Pools, spec::Rank::FileTarget)) {
        Job job(site, &entry, spec::Section::Pools, diagnostics, spec::Site::Flags::TargetOnly);
        const std::optional<spec::Pool> pool = owner.read_pool(job, std::nullopt);
        if (!pool) {
            continue;
        }
        const std::int64_t count = std::min(pool->max_nodes.value_or(pool->nodes), most_pool_nodes);
        const std::size_t first_node = snapshot.nodes.size();
        for (const Node& object : render::render_nodes(*pool, count, render::UnstatedSizes::Unlimited)) {
            snapshot.add(object, nowhere, diagnostics);
        }
        for (const Node& object : pool->target.allocator == spec::Allocator::Dra
                                      ? render::render_slices(*pool, count, job.faults)
                                      : render::Objects()) {
            snapshot.add(object, nowhere, diagnostics);
        }
        for (std::size_t node = first_node; node < snapshot.nodes.size(); ++node) {
            snapshot.nodes[node].shows_autoscaler = false;
        }
        snapshot.has_pods = snapshot.has_pods || first_node == 0;
    }
}

void Planner::add_snapshot(const std::string& path, cluster::Snapshot& snapshot,
                           Diagnostics& diagnostics) const {
    const document::Decoded decoded = read_input(path, invocation_);
    if (decoded.fault) {
        diagnostics.push_back(*decoded.fault);
        return;
    }
    const Source& source = *decoded.source;
    std::vector<Batch> batches =
        parse_in_batches<Batch>(source, invocation_, [&](document::Parsed parsed, Batch& batch) {
            if (spec::is_config(parsed.root) || (parsed.root.has("pools") && !parsed.root.has("kind"))) {
                batch.configs.push_back(std::move(parsed));
                return;
            }
            if (parsed.fault) {
                batch.diagnostics.emplace_back(std::move(*parsed.fault)).severity = Severity::Error;
            }
            for (const document::Lookalike& lookalike : parsed.lookalikes) {
                // kubectl leaves curly quotes in annotations unquoted, but never writes a label or an amount
                // with them.
                if (source.text()
                        .substr(lookalike.offset,
                                source.text().find('\n', lookalike.offset) - lookalike.offset)
                        .find(' ') == std::string_view::npos) {
                    batch.diagnostics.emplace_back(document::diagnose_lookalike(source, lookalike)).severity =
                        Severity::Error;
                }
            }
            for (const Node& object : document::objects_of(std::move(parsed.root))) {
                batch.snapshot.add(object, source, batch.diagnostics);
            }
        });
    for (Batch& batch : batches) {
        snapshot.append(std::move(batch.snapshot));
        append(diagnostics, std::move(batch.diagnostics));
        for (document::Parsed& parsed : batch.configs) {
            // The file describes a cluster as it is, so the flags do not change its pools.
            spec::Site site = site_.without_overrides();
            site.add(spec::check_config(decoded.source, std::move(parsed), diagnostics),
                     spec::Rank::FileTarget, diagnostics);
            add_pools(site, snapshot, diagnostics);
        }
    }
}

void Planner::load_cluster() {
    const spec::Settings settings = site_.settings();
    const std::vector<spec::Value> paths = settings.items(Field::Cluster);
    if (paths.empty()) {
        return;
    }
    cluster::Snapshot snapshot;
    Diagnostics diagnostics;
    for (const spec::Value& path : paths) {
        add_snapshot(path_of(path), snapshot, diagnostics);
    }
    std::erase_if(diagnostics, [](const Diagnostic& d) { return d.severity != Severity::Error; });
    if (diagnostics.empty() && snapshot.nodes.empty()) {
        diagnostics.push_back(diagnose(cluster::invalid_snapshot,
                                       {.file = path_of(paths.front()), .line = 1, .column = 1},
                                       "the snapshot has no nodes", std::string(cluster::snapshot_cure)));
    }
    if (!diagnostics.empty()) {
        constexpr std::size_t most_faults = 10;
        diagnostics.resize(std::min(diagnostics.size(), most_faults));
        throw CannotRun{.diagnostics = std::move(diagnostics)};
    }
    cluster_ = std::make_shared<const cluster::Cluster>(std::move(snapshot));
}

void Planner::add_own_pools() {
    if (site_.entries(spec::Section::Pools, spec::Rank::FileTarget).empty()) {
        return;
    }
    cluster::Snapshot snapshot = cluster_ ? cluster_->snapshot() : cluster::Snapshot();
    Diagnostics reported_with_the_pools;
    add_pools(site_, snapshot, reported_with_the_pools);
    if (!has_errors(reported_with_the_pools) && !snapshot.nodes.empty()) {
        cluster_ = std::make_shared<const cluster::Cluster>(std::move(snapshot));
    }
}

}  // namespace gpuspec::commands
