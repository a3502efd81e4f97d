#pragma once

#include "gpuspec/core/text.hpp"

// The ways to write one string in YAML, so that every reader takes it for that string.
namespace gpuspec::document {

/// A longer key needs a `?` in front.
constexpr std::size_t longest_implicit_key = 1000;

bool can_be_plain(std::string_view text);
bool can_be_plain_in_flow(std::string_view text);
bool can_be_block(std::string_view text);
bool reads_best_as_block(std::string_view text);

/// On one line, and in the preferred quotes unless the others save escapes.
std::string in_quotes(std::string_view text, char preferred = '"');
/// Empty lines stay empty, and those at the end go.
std::string indent_lines(std::string_view text, std::string_view indentation);
/// From the `|` to the last newline.
std::string block_string(std::string_view text, std::size_t indent);

/// Joins the items of a list in brackets, from `column` on. A long list goes on in lines at `indent`.
std::string fill_lines(const Strings& items, std::size_t column, std::size_t indent);

}  // namespace gpuspec::document
