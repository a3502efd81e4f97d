#pragma once

#include <string>
#include <string_view>

#include "gpuspec/document/node.hpp"

// How kubectl, which reads YAML 1.1, types an unquoted scalar.
namespace gpuspec::document {

Kind plain_scalar_kind(std::string_view text);

/// For the text of a Bool.
bool is_true_word(std::string_view text);

/// For the text of a Number: its JSON spelling. `010` is `8`, `1.0` is `1`. JSON has no `.inf` or `.nan`:
/// they come back unchanged.
std::string json_number(std::string_view text);

}  // namespace gpuspec::document
