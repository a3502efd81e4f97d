#pragma once

#include <algorithm>

#include "gpuspec/core/text.hpp"

// The lines that part the documents of a YAML text.
namespace gpuspec::document {

inline std::size_t line_start(std::string_view text, std::size_t at) {
    return at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
}

/// Where the line after the one at `at` starts, or else the text ends.
inline std::size_t next_line(std::string_view text, std::size_t at) {
    return std::min(text.find('\n', at), text.size() - 1) + 1;
}

/// To the parser, a lone carriage return is text, so it ends no word but the last.
inline bool has_word_at(std::string_view text, std::size_t at, std::string_view word) {
    if (!text.substr(at).starts_with(word)) {
        return false;
    }
    const std::string_view rest = text.substr(at + word.size());
    const std::string_view next = rest.substr(rest.starts_with('\r') ? 1 : 0);
    return next.empty() || next.front() == '\n' || rest.front() == ' ' || rest.front() == '\t';
}

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// To kubectl, a comment may touch it.
inline bool has_start_marker(std::string_view text) {
    return has_word_at(text, 0, "---") || text.starts_with("---#");
}

/// kubectl cuts the marker's line off before it parses a document, and then skips a byte-order mark. A parser
/// takes neither that nor a comment that touches the marker, so they are a piece of their own, of this
/// length. 0 for any other text.
inline std::size_t lone_marker_length(std::string_view text) {
    if (!has_start_marker(text)) {
        return 0;
    }
    const std::size_t end = next_line(text, 0);
    const std::string_view rest = trim(text.substr(3, end - 3));
    if (text.substr(end).starts_with(byte_order_mark) && (rest.empty() || rest.starts_with('#'))) {
        return end + byte_order_mark.size();
    }
    return text.starts_with("---#") ? end : 0;
}

/// The last line of a text if it is the marker `...`, and else nothing.
inline std::string_view end_marker(std::string_view text) {
    const std::string_view last = text.substr(text.rfind('\n', text.size() - 2) + 1);
    return has_word_at(last, 0, "...") ? last : "";
}

}  // namespace gpuspec::document
