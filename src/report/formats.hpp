#pragma once

#include "gpuspec/report/report.hpp"

namespace gpuspec::report {

std::string to_json(const Report& report);
std::string to_sarif(const Report& report, const Style& style);
std::string to_github(const Report& report);
std::string to_junit(const Report& report, const Style& style);

/// The object and the message, as one line.
std::string headline(const Diagnostic& diagnostic);
std::string summary_line(const Report& report);

}  // namespace gpuspec::report
