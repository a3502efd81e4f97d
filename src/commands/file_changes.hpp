#pragma once

#include "files.hpp"
#include "gpuspec/core/edit.hpp"

// What `--write`, `--fix` and `-o diff` do with the edits of files.
namespace gpuspec::commands {

/// The value of `-o` that asks for `diff_of`.
constexpr std::string_view diff_format = "diff";

struct FileChange {
    std::shared_ptr<const Source> source;  ///< As it was read. Its name is its path.
    std::string text;
};

/// A unified diff of the files' bytes, which `git apply` and `patch -p1` take. Empty if no text differs.
/// Throws CannotRun if one file has two different changes.
std::string diff_of(const std::vector<FileChange>& changes);

/// Replaces each file whose text differs, atomically and in its own encoding. Throws CannotRun, before the
/// first is replaced unless a rename itself fails.
void write_files(const std::vector<FileChange>& changes);

}  // namespace gpuspec::commands
