#include "snapshot_reader.hpp"

#include "files.hpp"
#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/cluster/trim.hpp"
#include "gpuspec/document/mask.hpp"
#include "parallel.hpp"
#include "task.hpp"

namespace gpuspec::commands {
namespace {

constexpr std::size_t most_faults = 10;

/// The item that holds what is no object of Kubernetes: a cloud's description of pools, or a config file.
constexpr std::string_view pools_kind = "Pools";

struct Batch {
    cluster::Snapshot snapshot;
    Diagnostics diagnostics;
    std::vector<document::Parsed> configs;
    Strings copies;
};

class Reader {
public:
    Reader(const spec::Site& site, const Invocation& invocation, const Copier& copier)
        : site_(site), invocation_(invocation), copier_(copier) {}

    void add_file(const std::string& path) {
        const document::Decoded decoded = read_input(path, invocation_);
        if (decoded.fault) {
            all_.diagnostics.push_back(*decoded.fault);
            return;
        }
        const auto take = [&](const document::Piece& piece, Batch& batch) {
            document::Parsed parsed = document::parse(*decoded.source, piece);
            document::trim_bare_keys(*decoded.source, parsed.root);
            read_piece(*decoded.source, std::move(parsed), batch);
        };
        for (Batch& batch : take_in_batches<Batch>(*decoded.source, invocation_, take)) {
            all_.snapshot.append(std::move(batch.snapshot));
            append(all_.diagnostics, std::move(batch.diagnostics));
            std::ranges::move(batch.copies, std::back_inserter(all_.copies));
            for (document::Parsed& parsed : batch.configs) {
                // The file describes a cluster as it is, so the flags do not change its pools.
                spec::Site own = site_.without_overrides();
                own.add(spec::check_config(decoded.source, std::move(parsed), all_.diagnostics),
                        spec::Rank::FileTarget, all_.diagnostics);
                add_pools(own, all_.snapshot, all_.diagnostics);
            }
        }
    }

    void add_live(const live::Access& access, Extent extent) {
        const auto take = [&](const std::string& resource, std::string text) {
            add_listed(document::decode("kubectl get " + resource, std::move(text)));
        };
        try {
            live::Listed listed = live::list_cluster({access, site_.settings().text(Field::Namespace),
                                                      extent == Extent::WaitingWork, take,
                                                      invocation_.on_progress, invocation_.on_prompt});
            all_.snapshot.objects.saved.append(listed.saved);
            all_.snapshot.own_namespace = std::move(listed.own_namespace);
        } catch (live::Failure& failure) {
            throw CannotRun{std::move(failure.message)};
        }
    }

    /// `origin` is where a lack of nodes is told.
    ReadCluster finish(const Position& origin) {
        Diagnostics& faults = all_.diagnostics;
        cluster::Snapshot& snapshot = all_.snapshot;
        std::erase_if(faults, [](const Diagnostic& d) { return d.severity != Severity::Error; });
        if (faults.empty()) {
            autoscale::read_pools(snapshot, {});
        }
        if (faults.empty() && is_void(snapshot)) {
            faults.push_back(
                diagnose(cluster::invalid_snapshot, origin, "the snapshot has no nodes, and no pool",
                         snapshot.lists_groups || invocation_.live ? cluster::cloud_pools_cure()
                                                                   : std::string(cluster::snapshot_cure)));
        }
        if (!faults.empty()) {
            faults.resize(std::min(faults.size(), most_faults));
            throw CannotRun{.diagnostics = std::move(faults)};
        }
        return {std::move(snapshot), std::move(all_.copies)};
    }

private:
    /// One object from kubectl. It has no file to look a fault up in, so the fault names it.
    void add_listed(const document::Decoded& decoded) {
        if (decoded.fault) {
            all_.diagnostics.push_back(*decoded.fault);
            return;
        }
        const Source& source = *decoded.source;
        document::Parsed parsed =
            document::parse(source, {.end = static_cast<Offset>(source.text().size()), .is_json = true});
        const ObjectRef object{parsed.root["kind"].text(), "", kube::name_of(parsed.root)};
        // These would otherwise be kept whole.
        if (const cluster::KindRow* row = cluster::find_kind(parsed.root);
            row != nullptr && row->check != nullptr) {
            parsed.root = cluster::trim_object(parsed.root);
        }
        const std::size_t earlier = all_.diagnostics.size();
        read_piece(source, std::move(parsed), all_);
        for (Diagnostic& fault : std::span(all_.diagnostics).subspan(earlier)) {
            fault.object = object;
            fault.help = "correct that object in the cluster";
        }
    }

    void copy(Node item, Batch& batch) const {
        if (item.is_set()) {
            batch.copies.push_back(copier_(std::move(item)));
        }
    }

    void copy_pools(Node description, Batch& batch) const {
        copy(Node::map({{"apiVersion", cluster::own_api_version},
                        {"kind", pools_kind},
                        {"description", std::move(description)}}),
             batch);
    }

    /// Returns whether it is a config file or a cloud's description, and then takes it.
    bool read_pools(const Source& source, document::Parsed& parsed, Batch& batch) const {
        static const document::Mask of_config("apiVersion target accelerators resources pools");
        const Node& root = parsed.root;
        if (spec::is_config(root) || (root.has("pools") && !root.has("kind"))) {
            if (copier_) {
                Node kept = of_config.apply(root);
                if (kept["target"].has("cluster")) {
                    kept.edit("target").erase("cluster");
                }
                copy_pools(std::move(kept), batch);
            }
            batch.configs.push_back(std::move(parsed));
            return true;
        }
        const bool is_of_cloud = autoscale::add_cloud_pools(root, source, batch.snapshot, batch.diagnostics);
        if (is_of_cloud && copier_) {
            copy_pools(autoscale::trim_cloud_pools(root), batch);
        }
        return is_of_cloud;
    }

    void read_piece(const Source& source, document::Parsed parsed, Batch& batch) const {
        if (parsed.fault) {
            batch.diagnostics.emplace_back(std::move(*parsed.fault)).severity = Severity::Error;
            return;
        }
        for (const document::Lookalike& lookalike : parsed.lookalikes) {
            // kubectl leaves curly quotes in annotations unquoted, but never writes a label or an amount with
            // them.
            const std::string_view rest = source.text().substr(lookalike.offset);
            if (!spec::is_config(parsed.root) && !contains(rest.substr(0, rest.find('\n')), " ")) {
                batch.diagnostics.emplace_back(document::diagnose_lookalike(source, lookalike)).severity =
                    Severity::Error;
            }
        }
        if (read_pools(source, parsed, batch)) {
            return;
        }
        for (const Node& object : document::objects_of(std::move(parsed.root))) {
            if (cluster::is_own_item(object, pools_kind)) {
                read_piece(source, {.root = object["description"]}, batch);
                continue;
            }
            batch.snapshot.add(object, source, batch.diagnostics);
            if (copier_) {
                copy(cluster::trim_object(object), batch);
            }
        }
    }

    const spec::Site& site_;
    const Invocation& invocation_;
    const Copier& copier_;
    Batch all_;
};

}  // namespace

std::optional<ReadCluster> read_cluster(const spec::Site& site, const Invocation& invocation, Extent extent,
                                        const Copier& copier) {
    const spec::Settings settings = site.settings();
    std::vector<spec::Value> paths = settings.items(Field::Cluster);
    // The cluster itself takes the place of the snapshot that a config file names.
    std::erase_if(paths, [&](const spec::Value& path) {
        return invocation.live && path.layer->rank != spec::Rank::Flag;
    });
    if (paths.empty() && !invocation.live) {
        return std::nullopt;
    }
    Reader reader(site, invocation, copier);
    for (const spec::Value& path : paths) {
        reader.add_file(path_of(path));
    }
    if (invocation.live) {
        reader.add_live(*invocation.live, extent);
    }
    return reader.finish(paths.empty() ? Position()
                                       : Position{.file = path_of(paths.front()), .line = 1, .column = 1});
}

void add_pools(const spec::Site& site, cluster::Snapshot& snapshot, Diagnostics& diagnostics) {
    for (const spec::ConfigEntry& entry : site.entries(spec::Section::Pools, spec::Rank::FileTarget)) {
        Task task(site, &entry, spec::Section::Pools, diagnostics, spec::Site::Flags::TargetOnly);
        if (const std::optional<spec::Pool> pool = read_pool(site, task, std::nullopt)) {
            autoscale::add_config_pool(*pool, snapshot, task.faults);
        }
    }
}

bool is_void(const cluster::Snapshot& snapshot) {
    return snapshot.nodes.empty() && snapshot.scaling.pools.empty() && !snapshot.lacks_nodes();
}

}  // namespace gpuspec::commands
