#include "files.hpp"

#include <cerrno>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpuspec/core/posix.hpp"
#include "gpuspec/document/rules.hpp"

namespace gpuspec::commands {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_path(std::string_view path, const std::error_code& error) {
    throw CannotRun{fmt::format("cannot read {}: {}", quote(path), error.message())};
}

/// Nothing if the input is over the limit. Stops early at a NUL, so that an endless device cannot fill the
/// memory.
std::optional<std::string> read_all(const Descriptor& input, std::string_view path) {
    if (!input.is_open()) {
        refuse_path(path, {errno, std::generic_category()});
    }
    struct stat status{};
    std::size_t expected = 0;
    if (fstat(input.get(), &status) == 0 && S_ISREG(status.st_mode)) {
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
        const ssize_t count = read(input.get(), &bytes[size], bytes.size() - size);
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

bool is_manifest_name(const std::string& name) {
    const std::string lower = to_lower(name);
    return lower.ends_with(".yaml") || lower.ends_with(".yml") || lower.ends_with(".json");
}

/// Links to directories are not followed, which rules out loops, and only regular files are taken.
void walk(const std::string& directory, const Globs& excluded, std::vector<InputPath>& found) {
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
        if (matches_any(excluded, path)) {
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

std::optional<std::string> read_file(const std::string& path) {
    return read_all(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)), path);
}

document::Decoded read_input(const std::string& path, const Invocation& invocation) {
    const bool is_standard = path == "-";
    const std::string& name = is_standard ? invocation.stdin_name : path;
    if (is_standard && invocation.standard_input) {
        return document::decode(name, *invocation.standard_input);
    }
    std::optional<std::string> bytes =
        is_standard ? read_all(Descriptor(dup(STDIN_FILENO)), name) : read_file(path);
    return bytes ? document::decode(name, std::move(*bytes))
                 : document::Decoded{.fault = diagnose(document::input_limit_exceeded, {.file = name},
                                                       "the input is larger than the limit of 2 GiB",
                                                       "split it into several files")};
}

std::vector<InputPath> expand_path(const std::string& path, const Globs& excluded) {
    if (std::error_code error; path == "-" || !fs::is_directory(path, error)) {
        return {{path}};
    }
    std::vector<InputPath> found;
    walk(path, excluded, found);
    return found;
}

std::vector<InputPath> expand_paths(const Strings& paths, const Globs& excluded) {
    std::vector<InputPath> found;
    for (const std::string& path : paths) {
        for (InputPath& input : expand_path(path, excluded)) {
            if (!input.was_named || path == "-" || !matches_any(excluded, path)) {
                found.push_back(std::move(input));
            }
        }
    }
    std::set<std::string> seen;
    std::erase_if(
        found, [&](const InputPath& input) { return paths.size() > 1 && !seen.insert(input.path).second; });
    return found;
}

std::string real_path(const std::string& path) {
    std::error_code error;
    const fs::path absolute = fs::absolute(path, error);
    const fs::path real = fs::canonical(absolute, error);
    return error ? absolute.lexically_normal() : real;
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
    if (!value.layer->source || value->text().empty() || value->text() == "-") {
        return value->text();
    }
    return (fs::path(value.layer->source->name()).parent_path() / value->text()).string();
}

}  // namespace gpuspec::commands
