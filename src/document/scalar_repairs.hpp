#pragma once

#include <optional>
#include <string>
#include <string_view>

// Where yaml-cpp 0.7 reads a scalar otherwise than kubectl does.
namespace gpuspec::document {

/// In brackets, yaml-cpp ends a word at a colon before `,`, `]` or `}`, and kubectl keeps it: `[curl,
/// http:]`. Gives the text with a stand-in for each such colon, or nothing if it has none.
std::optional<std::string> hide_word_colons(std::string_view text);
std::string restore_colons(std::string value);

/// yaml-cpp drops the blank lines at the end of a string in quotes. If `quoted` has any, gives a string to
/// read in its place, whose value is one character longer.
std::optional<std::string> guard_quoted_end(std::string_view quoted);

/// It also loses one of those that `>+` keeps. `text` starts at the scalar's header.
std::string restore_kept_lines(std::string value, std::string_view text);

/// It turns the escapes \_ and \N into one Latin-1 byte each.
std::string repair_escapes(std::string_view text);

}  // namespace gpuspec::document
