// GitHub Actions' workflow commands, which become annotations.
#include <fmt/core.h>

#include "formats.hpp"
#include "gpuspec/report/terminal.hpp"

namespace gpuspec::report {
namespace {

std::string as_data(std::string_view text) {
    return printable(replace_all(replace_all(replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A"));
}

std::string as_property(std::string_view text) {
    return replace_all(replace_all(as_data(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string to_github(const Report& report) {
    std::string out;
    for (const Diagnostic& diagnostic : report.diagnostics) {
        const Position& at = diagnostic.position;
        out +=
            fmt::format("::{} {}{}title={}::{}\n",
                        diagnostic.severity == Severity::Note ? "notice" : to_string(diagnostic.severity),
                        at.file.empty() ? "" : fmt::format("file={},", as_property(at.file)),
                        at.line > 0 ? fmt::format("line={},col={},", at.line, at.column) : "",
                        diagnostic.rule->name, as_data(headline(diagnostic) + "\nhelp: " + diagnostic.help));
    }
    return out;
}

}  // namespace gpuspec::report
