#pragma once

#include "gpuspec/core/text.hpp"

namespace gpuspec::report {

/// With escapes in place of control characters, ill-formed bytes and marks that reorder text. The bracket of
/// `##[command]` is escaped too, since GitHub's runner obeys that anywhere in a line.
std::string printable(std::string_view text);

/// The same for the start of a line, where GitHub's runner would obey a `::command::`.
std::string printable_start(std::string_view text);

/// The columns that printable text takes.
std::size_t display_width(std::string_view text);

/// Rows in aligned columns; the first is the heading.
std::string to_table(const std::vector<Strings>& rows);

/// Lines of at most `width` columns, each after the first indented.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width = 100);

}  // namespace gpuspec::report
