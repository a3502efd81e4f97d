#include "file_changes.hpp"

#include <map>

#include <fmt/core.h>

#include "file_writer.hpp"
#include "line_diff.hpp"

namespace gpuspec::commands {
namespace {

namespace fs = std::filesystem;

/// Those whose text differs, each once however many paths lead to it.
std::vector<FileBytes> changed_files(const std::vector<FileChange>& changes) {
    std::vector<FileBytes> files;
    std::map<fs::path, std::size_t> indices;
    for (const auto& [source, text] : changes) {
        if (text == source->text()) {
            continue;
        }
        FileBytes file{source->name(), real_path(source->name()),
                       document::encode(std::string(source->text()), source->encoding()),
                       document::encode(text, source->encoding())};
        if (const auto [known, is_new] = indices.emplace(file.path, files.size()); is_new) {
            files.push_back(std::move(file));
        } else if (files[known->second].after != file.after) {
            throw CannotRun{
                fmt::format("{} would be changed in two ways; give it once, or pick one entry of the config "
                            "file with --only",
                            quote(file.name))};
        }
    }
    return files;
}

/// The nearest folder from `folder` upwards that holds all the files. Neither tool follows "..".
fs::path common_folder(fs::path folder, const std::vector<FileBytes>& files) {
    for (const FileBytes& file : files) {
        while (folder.has_relative_path() && std::ranges::mismatch(folder, file.path).in1 != folder.end()) {
            folder = folder.parent_path();
        }
    }
    return folder;
}

/// As git writes it: a tab ends a name with a space, and other odd names are C strings.
std::string header_name(const std::string& name) {
    std::string escaped;
    for (const char c : name) {
        if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') {
            escaped += fmt::format("\\{:03o}", static_cast<int>(c));
        } else {
            escaped.append(c == '"' || c == '\\' ? "\\" : "").append(1, c);
        }
    }
    if (escaped != name || name.ends_with(' ')) {
        return '"' + escaped + '"';
    }
    return contains(name, " ") ? name + '\t' : name;
}

}  // namespace

std::string diff_of(const std::vector<FileChange>& changes) {
    const std::vector<FileBytes> files = changed_files(changes);
    const fs::path here = real_path(".");
    const fs::path base = common_folder(here, files);
    std::string diff =
        base == here ? ""
                     : fmt::format("Apply this in the folder {}\n", base.lexically_relative(here).string());
    // Without a "diff --git" line, git too takes the names from the working directory.
    for (const FileBytes& file : files) {
        const std::string name = file.path.lexically_relative(base).string();
        diff.append(fmt::format("--- {}\n+++ {}\n", header_name("a/" + name), header_name("b/" + name)))
            .append(unified_hunks(file.before, file.after));
    }
    return diff;
}

void write_files(const std::vector<FileChange>& changes) {
    replace_files(changed_files(changes));
}

}  // namespace gpuspec::commands
