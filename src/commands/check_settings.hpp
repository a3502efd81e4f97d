#pragma once

#include "scan.hpp"
#include "snapshots.hpp"

// The part of `validate` that checks config files and the command line, by rendering them.
namespace gpuspec::commands {

/// Where the workloads of config files and of the command line are judged.
struct Judging {
    SharedCluster cluster;  ///< May be null, and then so is the judge.
    verdict::Judge* judge;
};

/// Whether a flag describes a request, a workload or a pool.
bool has_request_flags(const Invocation& invocation);

void check_command_line(const spec::Site& site, const Judging& judging, const Invocation& invocation,
                        report::Report& report);

/// Returns the number of entries that it checked.
std::size_t check_config(spec::Site site, const Judging& judging, const Invocation& invocation,
                         ConfigDocument document, report::Report& report);

}  // namespace gpuspec::commands
