#pragma once

#include "gpuspec/document/reader.hpp"

// Texts that become YAML only once some tool, or their reader, has filled them in.
namespace gpuspec::document {

/// The first `{{`, `{%` or `%{` that no quote or comment mark precedes on its line, or npos.
std::size_t find_bare_action(std::string_view text);

/// The first action, or blank such as `{name}`, `${NAME}` and `%s`; or npos.
std::size_t find_blank(std::string_view text);

/// The piece with a `$variable` for each value that is to be filled in, and without the lines and statements
/// that only steer the rendering. Every branch is kept, so it need not be YAML.
Source without_actions(const Source& source, const Piece& piece);

/// The parts of the output of `helm template`, by its `# Source:` comments. A file's lines are counted on
/// from one of its documents to the next.
std::vector<Source::Section> find_helm_sections(const Source& source);

}  // namespace gpuspec::document
