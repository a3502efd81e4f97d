#include "gpuspec/core/diagnostic.hpp"

#include <algorithm>
#include <iterator>

namespace gpuspec {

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
