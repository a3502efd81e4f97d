#include "scalar_repairs.hpp"

#include "gpuspec/document/markers.hpp"

namespace gpuspec::document {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view spaces = " \t\r\n";

/// No UTF-8 text has this byte, and no escape makes it.
constexpr char hidden_colon = '\xF8';

}  // namespace

std::optional<std::string> hide_word_colons(std::string_view text) {
    std::optional<std::string> hidden;
    for (std::size_t at = text.find(':', 1); at != npos && at + 1 < text.size();
         at = text.find(':', at + 1)) {
        if (const char next = text[at + 1]; next != ',' && next != ']' && next != '}') {
            continue;
        }
        const std::size_t before = text.find_last_not_of(spaces, at - 1);
        if (before != npos && !contains("\"'[]{},?", text.substr(before, 1))) {
            (hidden ? *hidden : hidden.emplace(text))[at] = hidden_colon;
        }
    }
    return hidden;
}

std::string restore_colons(std::string value) {
    std::ranges::replace(value, hidden_colon, ':');
    return value;
}

std::optional<std::string> guard_quoted_end(std::string_view quoted) {
    const std::string_view open = quoted.substr(0, quoted.size() - 1);
    if (open.find('\n', open.find_last_not_of(spaces)) == npos) {
        return std::nullopt;
    }
    return std::string(open) + 'x' + quoted.back();
}

std::string restore_kept_lines(std::string value, std::string_view text) {
    const std::size_t kept = value.find_last_not_of('\n') + 1;
    const std::size_t last_line = line_start(value, kept);
    // A line of nothing but blanks counts as text if it is indented deeply enough, and is then left alone.
    if (kept > 0 && trim(std::string_view(value).substr(last_line)).empty()) {
        return value;
    }
    std::size_t at = next_line(text, 0);
    for (auto left = std::ranges::count_if(value, [](char c) { return !is_space(c); });
         left > 0 && at < text.size(); ++at) {
        left -= is_space(text[at]) ? 0 : 1;
    }
    const std::string_view rest = text.substr(at, text.find_first_not_of(spaces, at) - at);
    const bool lacks_last_newline = at + rest.size() == text.size() && !text.ends_with('\n');
    value.resize(kept);
    return value.append(
        static_cast<std::size_t>(std::ranges::count(rest, '\n')) + (lacks_last_newline ? 1 : 0), '\n');
}

std::string repair_escapes(std::string_view text) {
    std::string out;
    for (auto at = find_invalid_utf8(text); at != npos; at = find_invalid_utf8(text)) {
        out += text.substr(0, at);
        append_utf8(out, static_cast<unsigned char>(text[at]));
        text.remove_prefix(at + 1);
    }
    return out.append(text);
}

}  // namespace gpuspec::document
