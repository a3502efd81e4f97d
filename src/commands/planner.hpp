#pragma once

#include "files.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/spec/site.hpp"

namespace gpuspec::commands {

using document::Node;
using spec::Field;

/// One workload or pool on its way from settings to a result.
struct Job {
    /// Without an entry, the command line's.
    Job(const spec::Site& site, const spec::ConfigEntry* entry, spec::Section section, Diagnostics& found,
        spec::Site::Flags flags = spec::Site::Flags::All);
    Job(spec::Settings given, Diagnostics& found)
        : settings(std::move(given)), diagnostics(found), faults(settings, found) {}
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    spec::Settings settings;
    Diagnostics& diagnostics;
    spec::Faults faults;
};

/// The steps that the commands share: config files, snapshots, and a request's way to its resolution.
class Planner {
public:
    /// Reads the project files.
    Planner(const Invocation& invocation, Diagnostics& diagnostics);

    [[nodiscard]] const spec::Site& site() const { return site_; }
    [[nodiscard]] const cluster::Cluster* cluster() const { return cluster_.get(); }

    void add_file(spec::Config config, Diagnostics& diagnostics) {
        site_.add(std::move(config), spec::Rank::FileTarget, diagnostics);
    }
    /// Reads the files of `-f`.
    void add_named_files(Diagnostics& diagnostics);

    /// Reads the snapshots that the settings name, if there are any. Throws CannotRun for a fault in one.
    void load_cluster();
    /// Adds the nodes of the files' own pools to the cluster.
    void add_own_pools();

    /// The entries of `-f` that `--only` leaves, or one empty place for the command line.
    [[nodiscard]] std::vector<std::optional<spec::ConfigEntry>> chosen(spec::Section section,
                                                                       Diagnostics& diagnostics) const;

    /// Nothing if the request or the target is wrong.
    std::optional<platform::Resolution> resolve(Job& job) const;
    /// Nothing if the pool is wrong. `kind` may imply its allocator.
    std::optional<spec::Pool> read_pool(Job& job, std::optional<spec::Kind> kind) const;

    /// Judges objects that a job rendered.
    std::vector<cluster::Judgement> judge(const render::Objects& objects, Job& job) const;

    /// The rules that `--ignore` and the config files silence. Reports names that are no rule's.
    [[nodiscard]] Strings ignored_rules(Diagnostics& diagnostics) const;

private:
    void add_pools(const spec::Site& site, cluster::Snapshot& snapshot, Diagnostics& diagnostics) const;
    void add_snapshot(const std::string& path, cluster::Snapshot& snapshot, Diagnostics& diagnostics) const;

    const Invocation& invocation_;
    spec::Site site_;
    std::shared_ptr<const cluster::Cluster> cluster_;
};

/// The value of `--kind`, if it is valid.
std::optional<spec::Kind> kind_flag(const spec::Site& site);

/// Whether a flag describes a request, a workload or a pool.
bool has_request_flags(const Invocation& invocation);

/// The pods of an object that compete for nodes. `source` may be null for an object that gpuspec made.
cluster::Applicant applicant_of(const Node& object, const std::vector<kube::PodView>& pods,
                                const Source* source, const std::string& namespace_name,
                                std::string_view default_key);

/// Puts findings in the order of their files and lines, each once.
void tidy(Diagnostics& diagnostics, const Strings& files = {});

/// The end of `resolve` and `render`: the output only if nothing fails.
Outcome conclude(const Planner& planner, const Invocation& invocation, Outcome outcome);

}  // namespace gpuspec::commands
