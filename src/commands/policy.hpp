#pragma once

#include "globs.hpp"
#include "gpuspec/commands/commands.hpp"
#include "gpuspec/spec/site.hpp"

namespace gpuspec::commands {

struct PathIgnore {
    Glob glob;
    Strings rules;
};

/// What a run reads, and what it does with its findings.
struct Policy {
    Globs excluded;
    Strings ignored;
    std::vector<PathIgnore> ignored_by_path;
    std::vector<Grade> grades;  ///< The later ones win.
    Severity failing = Severity::Error;
    bool requires_fit = false;
    /// An error in a request leaves nothing sound to print, so a command that prints one cannot ignore it.
    bool needs_sound_request = false;
};

/// From the flags and the config files. Reports names that are no rule's.
Policy read_policy(const spec::Site& site, const Invocation& invocation, Diagnostics& diagnostics);

}  // namespace gpuspec::commands
