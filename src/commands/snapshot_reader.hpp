#pragma once

#include "gpuspec/cluster/snapshot.hpp"
#include "gpuspec/commands/commands.hpp"
#include "gpuspec/spec/site.hpp"

// From snapshot files and from kubectl to one snapshot.
namespace gpuspec::commands {

enum class Extent {
    Verdicts,
    WaitingWork,  ///< Also the controllers whose pods are missing.
};

struct ReadCluster {
    cluster::Snapshot snapshot;  ///< With its pools worked out.
    Strings copies;
};

/// Gives the text of a trimmed item. May be called on several threads.
using Copier = std::function<std::string(document::Node item)>;

/// Nothing if neither a setting nor a flag names a cluster. Throws CannotRun for a fault. With a copier, it
/// also keeps a copy of each item that verdicts read.
std::optional<ReadCluster> read_cluster(const spec::Site& site, const Invocation& invocation, Extent extent,
                                        const Copier& copier = {});

/// Adds the pools of the site's own files.
void add_pools(const spec::Site& site, cluster::Snapshot& snapshot, Diagnostics& diagnostics);

/// Whether there is nothing to judge against.
bool is_void(const cluster::Snapshot& snapshot);

}  // namespace gpuspec::commands
