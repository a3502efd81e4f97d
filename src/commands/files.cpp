#include "files.hpp"

#include <cerrno>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpuspec/document/rules.hpp"

namespace gpuspec::commands {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_path(std::string_view path, const std::error_code& error) {
    throw CannotRun{fmt::format("cannot read {}: {}", quote(path), error.message())};
}

/// Nothing if the input is over the limit. Stops early at a NUL, so that an endless device cannot fill the
/// memory.
std::optional<std::string> read_all(int descriptor, std::string_view path) {
    struct stat status{};
    std::size_t expected = 0;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        expected = static_cast<std::size_t>(status.st_size);
    }
    if (expected > document::largest_input) {
        return std::nullopt;
    }
    constexpr std::size_t block = std::size_t{1} << 16U;
    std::string bytes;
    for (std::size_t size = 0;;) {
        if (size == bytes.size()) {
            bytes.resize(size + (size == 0 && expected > 0 ? expected + 1 : block));
        }
        const ssize_t count = read(descriptor, &bytes[size], bytes.size() - size);
        if (count < 0 && errno != EINTR) {
            refuse_path(path, {errno, std::generic_category()});
        }
        size += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        if (size > document::largest_input) {
            return std::nullopt;
        }
        if (count == 0 ||
            (size >= block && contains(std::string_view(bytes).substr(0, 64), {"\0\0\0\0", 4}))) {
            bytes.resize(size);
            return bytes;
        }
    }
}

bool is_excluded(std::string_view path, const Strings& patterns) {
    path.remove_prefix(path.starts_with("./") ? 2 : 0);
    return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        pattern.remove_prefix(pattern.starts_with("./") ? 2 : 0);
        pattern.remove_suffix(pattern.ends_with('/') ? 1 : 0);
        // A pattern may match the path from any folder on, or a folder on the way.
        const std::string body(pattern);
        return matches_glob("**/" + body, path) || matches_glob("**/" + body + "/**", path);
    });
}

/// Of the first wildcard or character of a glob.
std::size_t token_length(std::string_view pattern) {
    if (pattern.starts_with("**/")) {
        return 3;
    }
    return pattern.starts_with("**") ? 2 : 1;
}

bool is_manifest_name(const std::string& name) {
    const std::string lower = to_lower(name);
    return lower.ends_with(".yaml") || lower.ends_with(".yml") || lower.ends_with(".json");
}

/// Links to directories are not followed, which rules out loops, and only regular files are taken.
void walk(const std::string& directory, const Strings& excluded, std::vector<InputPath>& found) {
    std::error_code error;
    std::vector<std::pair<std::string, bool>> entries;
    for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::error_code ignored;
        const std::string name = entry->path().filename().string();
        const bool is_folder = !entry->is_symlink(ignored) && entry->is_directory(ignored);
        if (is_folder ? !name.starts_with('.') && name != "node_modules"
                      : is_manifest_name(name) && entry->is_regular_file(ignored)) {
            entries.emplace_back(
                directory == "." ? name : directory + (directory.ends_with('/') ? "" : "/") + name,
                is_folder);
        }
    }
    if (error) {
        refuse_path(directory, error);
    }
    std::sort(entries.begin(), entries.end());
    for (auto& [path, is_folder] : entries) {
        if (is_excluded(path, excluded)) {
            continue;
        }
        if (is_folder) {
            walk(path, excluded, found);
        } else {
            found.push_back({std::move(path), false});
        }
    }
}

}  // namespace

Outcome run_guarded(const std::function<Outcome()>& command) {
    try {
        return command();
    } catch (CannotRun& stop) {
        return {.status = Status::CouldNotRun,
                .diagnostics = std::move(stop.diagnostics),
                .complaint = std::move(stop.complaint)};
    } catch (const std::bad_alloc&) {
        return {.status = Status::CouldNotRun,
                .complaint = "out of memory; split the input into smaller files"};
    }
}

document::Decoded read_input(const std::string& path, const Invocation& invocation) {
    const bool is_standard = path == "-";
    const std::string& name = is_standard ? invocation.stdin_name : path;
    if (is_standard && invocation.standard_input) {
        return document::decode(name, *invocation.standard_input);
    }
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        refuse_path(name, {errno, std::generic_category()});
    }
    const std::unique_ptr<int, void (*)(const int*)> closer(&descriptor,
                                                            [](const int* open_file) { close(*open_file); });
    std::optional<std::string> bytes = read_all(descriptor, name);
    return bytes ? document::decode(name, std::move(*bytes))
                 : document::Decoded{.fault = diagnose(document::input_limit_exceeded, {.file = name},
                                                       "the input is larger than the limit of 2 GiB",
                                                       "split it into several files")};
}

std::vector<InputPath> expand_paths(const Strings& paths, const Strings& excluded) {
    std::vector<InputPath> found;
    for (const std::string& path : paths) {
        std::error_code error;
        if (path != "-" && fs::is_directory(path, error)) {
            walk(path, excluded, found);
        } else if (path == "-" || !is_excluded(path, excluded)) {
            found.push_back({path});
        }
    }
    std::set<std::string> seen;
    std::erase_if(
        found, [&](const InputPath& input) { return paths.size() > 1 && !seen.insert(input.path).second; });
    return found;
}

std::optional<std::string> find_project_file() {
    constexpr const char* name = ".gpuspec.yaml";
    std::error_code error;
    std::optional<std::string> nearest;
    std::string up;
    for (fs::path folder = fs::current_path(error); !folder.empty();
         folder = folder.parent_path(), up += "../") {
        if (!nearest && fs::exists(folder / name, error)) {
            nearest = up + name;
        }
        if ((nearest && up.empty()) || fs::exists(folder / ".git", error)) {
            return nearest;
        }
        if (folder == folder.root_path()) {
            break;
        }
    }
    return std::nullopt;
}

std::string path_of(const spec::Value& value) {
    if (!value.layer->source || value->text() == "-") {
        return value->text();
    }
    return (fs::path(value.layer->source->name()).parent_path() / value->text()).string();
}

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

}  // namespace gpuspec::commands
