#pragma once

#include "files.hpp"
#include "gpuspec/check/check.hpp"
#include "gpuspec/spec/config.hpp"

// The part of `validate` that runs in parallel: reading files and checking their objects one by one.
namespace gpuspec::commands {

struct ConfigDocument {
    std::shared_ptr<const Source> source;
    document::Parsed parsed;
    document::Piece piece;
};

struct Scan {
    Strings files;
    std::int64_t objects = 0;
    std::int64_t skipped = 0;
    bool has_loose_settings = false;  ///< Values, a patch or a template had settings of accelerators.
    Diagnostics diagnostics;
    check::Links links;
    cluster::Objects definitions;  ///< Those that verdicts use.
    std::vector<verdict::Workload> workloads;
    std::vector<ConfigDocument> configs;

    void append(Scan other);
};

/// Texts that stand in for what is at their paths.
using HeldInputs = std::map<std::string, document::Decoded>;

struct ScanOptions {
    const check::Premises& premises;
    const HeldInputs& held;
    std::string default_namespace;
    /// Without one, only the workloads that name a pool are kept, since the input may define that.
    bool has_cluster = false;
};

Scan scan_paths(const std::vector<InputPath>& paths, const Invocation& invocation,
                const ScanOptions& options);

}  // namespace gpuspec::commands
