#pragma once

#include "files.hpp"
#include "gpuspec/spec/site.hpp"

// Reading the config files that a command names or finds.
namespace gpuspec::commands {

/// The flags and variables, with the project files.
spec::Site load_project(const Invocation& invocation, Diagnostics& diagnostics);
/// The same, with the files of `-f` too.
spec::Site load_site(const Invocation& invocation, Diagnostics& diagnostics);

/// The entries of `-f` that `--only` leaves, or one empty place for the command line. Where the flags name no
/// hardware, the pools of the project file stand for those of `-f`.
std::vector<std::optional<spec::ConfigEntry>> chosen_entries(const spec::Site& site,
                                                             const Invocation& invocation,
                                                             spec::Section section, Diagnostics& diagnostics);

}  // namespace gpuspec::commands
