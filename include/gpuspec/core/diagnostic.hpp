#pragma once

#include <string>
#include <vector>

#include "gpuspec/core/rule.hpp"
#include "gpuspec/core/source.hpp"

namespace gpuspec {

/// One finding. Its texts are raw: each output format escapes them.
struct Diagnostic {
    const Rule* rule = nullptr;
    Severity severity = Severity::Error;  ///< The rule's, unless the case calls for another.
    Position position;
    std::string object;   ///< "Job/train", or empty.
    std::string message;  ///< Names the fault.
    std::string help;     ///< Gives the cure.
};

using Diagnostics = std::vector<Diagnostic>;

/// A finding with its rule's severity.
Diagnostic diagnose(const Rule& rule, Position position, std::string message, std::string help);

std::size_t count_severity(const Diagnostics& diagnostics, Severity severity);
bool has_errors(const Diagnostics& diagnostics);
void append(Diagnostics& to, Diagnostics more);

}  // namespace gpuspec
