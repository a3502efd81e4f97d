#pragma once

#include "globs.hpp"
#include "gpuspec/commands/commands.hpp"
#include "gpuspec/document/reader.hpp"

namespace gpuspec::commands {

/// Ends a command that cannot run. `run_guarded` turns it into an Outcome.
struct CannotRun {
    std::string complaint;
    Diagnostics diagnostics;
};

Outcome run_guarded(const std::function<Outcome()>& command);

/// Nothing if it is larger than any input may be. Throws CannotRun if it cannot be read.
std::optional<std::string> read_file(const std::string& path);

/// A file, or standard input for "-". Throws CannotRun if it cannot be read.
document::Decoded read_input(const std::string& path, const Invocation& invocation);

struct InputPath {
    std::string path;
    bool was_named = true;  ///< And not found in a directory.
};

/// The path itself, or for a directory the YAML and JSON files under it that are not excluded, in a fixed
/// order.
std::vector<InputPath> expand_path(const std::string& path, const Globs& excluded);

/// The same for several, where a named file can be excluded too.
std::vector<InputPath> expand_paths(const Strings& paths, const Globs& excluded);

/// Absolute, and without links if the file exists.
std::string real_path(const std::string& path);

/// `.gpuspec.yaml` in the working directory or the nearest parent within the repository.
std::optional<std::string> find_project_file();

/// A path that a setting gives: relative to the file that holds it.
std::string path_of(const spec::Value& value);

}  // namespace gpuspec::commands
