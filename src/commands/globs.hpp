#pragma once

#include "gpuspec/core/text.hpp"

namespace gpuspec::commands {

/// `*` and `?` stop at '/', and `**` does not.
bool matches_glob(std::string_view pattern, std::string_view text);

/// Matches a path, or a folder on its way.
class Glob {
public:
    /// As a flag gives it: it may match from any folder on.
    explicit Glob(std::string_view pattern);
    /// As a config file gives it. With a '/' it starts at that file's folder, for the paths within that.
    Glob(std::string_view pattern, const std::string& config_file);

    [[nodiscard]] bool matches(const std::string& path) const;

private:
    std::string pattern_;
    bool is_anchored_ = false;
    std::string folder_;  ///< Absolute. Empty for a flag's.
    std::string working_folder_;
};

using Globs = std::vector<Glob>;

bool matches_any(const Globs& globs, const std::string& path);

}  // namespace gpuspec::commands
