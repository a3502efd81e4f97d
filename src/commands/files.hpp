#pragma once

#include "gpuspec/commands/commands.hpp"
#include "gpuspec/document/reader.hpp"

namespace gpuspec::commands {

/// Ends a command that cannot run. `run_guarded` turns it into an Outcome.
struct CannotRun {
    std::string complaint;
    Diagnostics diagnostics;
};

Outcome run_guarded(const std::function<Outcome()>& command);

/// A file, or standard input for "-". Throws CannotRun if it cannot be read.
document::Decoded read_input(const std::string& path, const Invocation& invocation);

struct InputPath {
    std::string path;
    bool was_named = true;  ///< And not found in a directory.
};

/// The paths themselves and the YAML and JSON files under those that are directories, in a fixed order.
std::vector<InputPath> expand_paths(const Strings& paths, const Strings& excluded);

/// `.gpuspec.yaml` in the working directory or the nearest parent within the repository.
std::optional<std::string> find_project_file();

/// A path that a setting gives: relative to the file that holds it.
std::string path_of(const spec::Value& value);

/// `*` and `?` stop at '/', and `**` does not.
bool matches_glob(std::string_view pattern, std::string_view text);

}  // namespace gpuspec::commands
