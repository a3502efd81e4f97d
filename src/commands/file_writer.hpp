#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpuspec::commands {

/// A file as it was read, and as it is to be.
struct FileBytes {
    std::string name;            ///< As the user gave it.
    std::filesystem::path path;  ///< Without links.
    std::string before;
    std::string after;
};

/// Writes all the new files beside the old ones and checks those, and only then renames each into place.
/// Throws CannotRun.
void replace_files(const std::vector<FileBytes>& files);

}  // namespace gpuspec::commands
