#include "gpuspec/report/identity.hpp"

#include <filesystem>

#include <fmt/core.h>

namespace gpuspec::report {
namespace {

/// Drops the numbers of "line 12" and of "job.yaml:12:3".
std::string without_lines(std::string_view message) {
    std::string kept;
    bool is_in_position = false;
    for (const char c : message) {
        is_in_position = is_in_position ? is_digit(c) || c == ':'
                                        : is_digit(c) && (kept.ends_with("line ") || kept.ends_with("ml:") ||
                                                          kept.ends_with(".json:") || kept.ends_with(">:"));
        if (!is_in_position) {
            kept += c;
        }
    }
    return kept;
}

/// The same for `a.yaml`, `./a.yaml` and its absolute path.
std::string plain_path(const std::string& file) {
    const std::filesystem::path path(file);
    std::error_code error;
    return (path.is_absolute()
                ? path.lexically_normal().lexically_proximate(std::filesystem::current_path(error))
                : path.lexically_normal())
        .string();
}

}  // namespace

std::string identity_of(const std::string& file, std::string_view rule, std::string_view object,
                        std::string_view message) {
    return fmt::format("{}\n{}\n{}\n{}", plain_path(file), rule, object, without_lines(message));
}

std::string identity_of(const Diagnostic& diagnostic) {
    return identity_of(diagnostic.position.file, diagnostic.rule->name, diagnostic.object.title(),
                       diagnostic.message);
}

}  // namespace gpuspec::report
