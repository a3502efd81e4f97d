#pragma once

#include "gpuspec/commands/commands.hpp"
#include "gpuspec/spec/site.hpp"

// From all that a run has found to what it reports, and how it ends.
namespace gpuspec::commands {

/// What a run does with its findings.
struct Policy {
    Strings ignored;
    bool requires_fit = false;
    /// An error in a request leaves nothing sound to print, so a command that prints one cannot ignore it.
    bool needs_sound_request = false;
};

/// The rules that `--ignore` and the config files silence. Reports names that are no rule's.
Strings ignored_rules(const spec::Site& site, const Invocation& invocation, Diagnostics& diagnostics);

/// The one place that applies ignores and severities. It runs after every check and verdict, so what is
/// ignored changes none of them. Leaves the findings in the order of `files` and their lines, each once.
void settle(Diagnostics& diagnostics, const Policy& policy, const Strings& files = {});

Status status_of(const Diagnostics& diagnostics, const Invocation& invocation);

/// The end of a command that prints a result: its output only if nothing fails.
Outcome conclude(const spec::Site& site, const Invocation& invocation, Outcome outcome);

}  // namespace gpuspec::commands
