#pragma once

#include "gpuspec/document/reader.hpp"

// What the layout of a text shows without parsing it. That is far faster, and works on broken YAML too.
namespace gpuspec::document {

/// A map with the top-level `apiVersion` and `kind` that the piece has. Missing if only a parser can tell.
Node read_heading(const Source& source, const Piece& piece);

/// Whether it has more than comments and markers.
bool has_content(std::string_view text);

/// A `#` within a string is taken for a comment too.
std::string without_comments(std::string_view text);

/// Whether some key or value starts with a template's action, outside of block strings.
bool has_action_as_value(std::string_view text);

/// The text of the value whose key ends at `at`: each line that is directly under it, or else what follows
/// the colon, with the whole of a map in braces. None if no key ends there, or only in a comment.
std::vector<Piece> find_value_lines(std::string_view text, std::size_t at);

}  // namespace gpuspec::document
