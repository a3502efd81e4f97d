#pragma once

#include <set>

#include "policy.hpp"

// From all that a run has found to what it reports, and how it ends.
namespace gpuspec::commands {

/// The one place that applies ignores and severities. It runs after every check and verdict, so what is
/// ignored changes none of them. Leaves the findings in the order of `files` and their lines, each once.
void settle(Diagnostics& diagnostics, const Policy& policy, const Strings& files = {});

/// Puts one note in place of those that say what could not be checked in these files. Returns what they said.
Strings merge_partial_notes(Diagnostics& diagnostics, const std::set<std::string>& files,
                            const Policy& policy);

Status status_of(const Diagnostics& diagnostics, const Policy& policy);

/// The end of a command that prints a result: its output only if nothing fails.
Outcome conclude(const spec::Site& site, const Invocation& invocation, Outcome outcome);

}  // namespace gpuspec::commands
