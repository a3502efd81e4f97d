#pragma once

#include <string>
#include <string_view>

#include "gpuspec/document/node.hpp"

// Terraform's syntax, laid out as `tofu fmt` would.
namespace gpuspec::document {

/// A value that is written as it is, such as `var.cluster`.
Node hcl_expression(std::string text);

/// The attributes of a map. A key that ends in " {" holds a nested block's body, or a list of them.
std::string to_hcl(const Node& body);

/// A quoted string, in which `${` and `%{` stay text.
std::string hcl_string(std::string_view text);

}  // namespace gpuspec::document
