// A test case for each finding, and a passing one for each file without any.
#include <set>

#include <fmt/core.h>

#include "formats.hpp"
#include "gpuspec/report/terminal.hpp"

namespace gpuspec::report {
namespace {

std::string as_xml(std::string_view text) {
    return replace_all(
        replace_all(replace_all(replace_all(printable(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;"), "\"",
        "&quot;");
}

}  // namespace

std::string to_junit(const Report& report, const Style& style) {
    std::string cases;
    std::size_t tests = report.diagnostics.size();
    std::size_t failures = 0;
    std::set<std::string_view> with_findings;
    for (const Diagnostic& diagnostic : report.diagnostics) {
        const Position& at = diagnostic.position;
        with_findings.insert(at.file);
        const std::string file = as_xml(at.file.empty() ? "request" : at.file);
        const std::string place = at.line > 0 ? fmt::format("{}:{}:{}", file, at.line, at.column) : file;
        const std::string message = as_xml(headline(diagnostic));
        const std::string body = fmt::format("{}: {}: {}\nhelp: {}", place, to_string(diagnostic.severity),
                                             message, as_xml(diagnostic.help));
        const bool fails = diagnostic.severity >= style.failing;
        failures += fails ? 1 : 0;
        cases += fmt::format(
            "    <testcase classname=\"{0}\" file=\"{0}\" name=\"{1} at {2}\">\n      {3}\n    </testcase>\n",
            file, diagnostic.rule->name, place,
            fails ? fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", diagnostic.rule->name,
                                message, body)
                  : fmt::format("<system-out>{}</system-out>", body));
    }
    for (const std::string& file : report.files) {
        if (!with_findings.contains(file)) {
            ++tests;
            cases +=
                fmt::format("    <testcase classname=\"{0}\" file=\"{0}\" name=\"{0}\"/>\n", as_xml(file));
        }
    }
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
        "</testsuite>\n</testsuites>\n",
        fmt::format(R"(name="gpuspec" tests="{}" failures="{}" errors="0")", tests, failures), cases);
}

}  // namespace gpuspec::report
