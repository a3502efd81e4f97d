#include "gpuspec/core/diagnostic.hpp"

#include <algorithm>
#include <iterator>

namespace gpuspec {

std::string_view to_string(Severity severity) {
    switch (severity) {
    case Severity::Note:
        return "note";
    case Severity::Warning:
        return "warning";
    case Severity::Error:
        break;
    }
    return "error";
}

std::string whole_example(std::string_view example) {
    const bool is_whole = !example.starts_with("spec:") && !example.starts_with(' ');
    return std::string(is_whole ? "" : "apiVersion: v1\nkind: Pod\nmetadata:\n  name: train\n")
        .append(example);
}

Diagnostic diagnose(const Rule& rule, Position position, std::string message, std::string help) {
    return {&rule, rule.severity, std::move(position), {}, std::move(message), std::move(help)};
}

std::size_t count_severity(const Diagnostics& diagnostics, Severity severity) {
    return static_cast<std::size_t>(std::count_if(
        diagnostics.begin(), diagnostics.end(), [&](const Diagnostic& d) { return d.severity == severity; }));
}

bool has_errors(const Diagnostics& diagnostics) {
    return count_severity(diagnostics, Severity::Error) > 0;
}

void append(Diagnostics& to, Diagnostics more) {
    to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace gpuspec
