#include "globs.hpp"

#include <filesystem>

namespace gpuspec::commands {
namespace {

namespace fs = std::filesystem;

/// Of the first wildcard or character of a glob.
std::size_t token_length(std::string_view pattern) {
    if (pattern.starts_with("**/")) {
        return 3;
    }
    return pattern.starts_with("**") ? 2 : 1;
}

std::string_view without_dot(std::string_view path) {
    return path.substr(path.starts_with("./") ? 2 : 0);
}

}  // namespace

bool matches_glob(std::string_view pattern, std::string_view text) {
    // reached[i]: the pattern so far matches the first i characters.
    std::vector<bool> reached(text.size() + 1);
    reached[0] = true;
    while (!pattern.empty()) {
        const std::size_t length = token_length(pattern);
        std::vector<bool> next(reached.size());
        bool any_before = false;
        for (std::size_t i = 0; i <= text.size(); ++i) {
            any_before = any_before || reached[i];
            const bool follows_slash = i > 0 && text[i - 1] == '/';
            if (length > 1) {
                next[i] = reached[i] || (any_before && (length == 2 || follows_slash));
            } else if (pattern[0] == '*') {
                next[i] = reached[i] || (i > 0 && next[i - 1] && !follows_slash);
            } else {
                next[i] = i > 0 && reached[i - 1] &&
                          (pattern[0] == '?' ? !follows_slash : pattern[0] == text[i - 1]);
            }
        }
        reached = std::move(next);
        pattern.remove_prefix(length);
    }
    return reached.back();
}

Glob::Glob(std::string_view pattern) : pattern_(without_dot(pattern)) {
    if (pattern_.ends_with('/')) {
        pattern_.pop_back();
    }
}

Glob::Glob(std::string_view pattern, const std::string& config_file)
    : Glob(pattern.substr(pattern.starts_with('/') ? 1 : 0)) {
    is_anchored_ = contains(pattern.substr(0, pattern.size() - 1), "/");
    std::error_code error;
    working_folder_ = fs::current_path(error).string();
    folder_ = (fs::path(working_folder_) / config_file).lexically_normal().remove_filename().string();
}

bool Glob::matches(const std::string& path) const {
    const std::string whole =
        folder_.empty() ? "" : (fs::path(working_folder_) / path).lexically_normal().string();
    const bool is_within = !folder_.empty() && whole.starts_with(folder_);
    const std::string_view relative =
        is_within ? std::string_view(whole).substr(folder_.size()) : without_dot(path);
    const std::string pattern = is_within && is_anchored_ ? pattern_ : "**/" + pattern_;
    return matches_glob(pattern, relative) || matches_glob(pattern + "/**", relative);
}

bool matches_any(const Globs& globs, const std::string& path) {
    return std::ranges::any_of(globs, [&](const Glob& glob) { return glob.matches(path); });
}

}  // namespace gpuspec::commands
