#pragma once

#include "gpuspec/check/check.hpp"
#include "planner.hpp"

// The part of `validate` that runs in parallel: reading files and checking their objects one by one.
namespace gpuspec::commands {

struct ConfigDocument {
    std::shared_ptr<const Source> source;
    document::Parsed parsed;
};

struct Scan {
    Strings files;
    std::int64_t objects = 0;
    Diagnostics diagnostics;
    check::Links links;
    std::vector<cluster::Applicant> applicants;
    std::vector<ConfigDocument> configs;
    /// The rules that an object's annotation silences, by file and title, for findings that come later.
    std::multimap<std::pair<std::string, std::string>, std::string> silenced;

    void append(Scan other);
};

enum class Applicants { Dropped, Kept };

Scan scan_paths(const std::vector<InputPath>& paths, const Invocation& invocation,
                const check::Premises& premises, const Strings& ignored, Applicants applicants);

}  // namespace gpuspec::commands
