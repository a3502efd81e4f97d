#pragma once

#include "gpuspec/core/diagnostic.hpp"

// What tells one finding from another across runs, on whichever line it stands.
namespace gpuspec::report {

std::string identity_of(const std::string& file, std::string_view rule, std::string_view object,
                        std::string_view message);
std::string identity_of(const Diagnostic& diagnostic);

}  // namespace gpuspec::report
