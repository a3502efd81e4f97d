#include "gpuspec/document/outline.hpp"

#include <utility>

#include "gpuspec/document/markers.hpp"
#include "tree_builder.hpp"

namespace gpuspec::document {
namespace {

constexpr auto npos = std::string_view::npos;

/// Of a line that is searched for a key's surroundings. JSON may be one line of many megabytes.
constexpr std::size_t reach = 1000;

struct Line {
    std::size_t indent = 0;
    std::string_view text;  ///< After the indentation.
};

/// Takes lines off `rest` up to one that is neither empty nor a comment.
std::optional<Line> take_line(std::string_view& rest) {
    while (!rest.empty()) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        const std::size_t indent = line.find_first_not_of(' ');
        if (indent != npos && line[indent] != '#' && line[indent] != '\r') {
            return Line{indent, line.substr(indent)};
        }
    }
    return std::nullopt;
}

std::string_view unquoted(std::string_view text) {
    text = trim(text);
    return text.size() >= 2 && (text[0] == '"' || text[0] == '\'') ? text.substr(1, text.size() - 2) : text;
}

bool is_heading_key(std::string_view key) {
    return key == "apiVersion" || key == "kind";
}

/// Whether the value is all there, and spelt as it is meant.
bool is_plain_word(std::string_view value) {
    return !value.empty() && value.find_first_of("&*!|>\\") == npos;
}

Node read_json_heading(std::string_view text) {
    Node heading = Node::map();
    for (std::size_t at = text.find('{') + 1; at < text.size();) {
        if (text[at] != '"') {
            at = text[at] == '{' || text[at] == '[' ? skip_json_collection(text, at) : at + 1;
            continue;
        }
        const std::size_t begin = std::exchange(at, skip_json_string(text, at));
        const std::size_t colon = text.find_first_not_of(" \t\r\n", at);
        if (const std::string_view key = unquoted(text.substr(begin, at - begin));
            colon != npos && text[colon] == ':' && is_heading_key(key)) {
            const std::string_view rest = text.substr(colon + 1);
            heading.set(key, unquoted(rest.substr(0, rest.find_first_of(",}"))));
        }
    }
    return heading;
}

/// The next line that holds more than a directive or a document's marker.
std::optional<Line> take_first_line(std::string_view& text) {
    std::optional<Line> line = take_line(text);
    while (line &&
           (line->text.starts_with('%') || trim(line->text.substr(0, line->text.find('#'))) == "---")) {
        line = take_line(text);
    }
    return line;
}

Node read_yaml_heading(std::string_view text, bool is_item) {
    std::optional<Line> line = take_first_line(text);
    if (line && is_item) {
        const std::size_t first = std::min(line->text.find_first_not_of(' ', 1), line->text.size());
        line = {line->indent + first, line->text.substr(first)};
    }
    if (line && (trim(line->text).empty() || line->text.starts_with("---") ||
                 (contains("{&!?", line->text.substr(0, 1)) && !line->text.starts_with("{{")))) {
        return {};
    }
    Node heading = Node::map();
    for (std::size_t top = npos; line; line = take_line(text)) {
        top = line->text.starts_with("{{") ? top : std::min(top, line->indent);
        const std::size_t colon = line->indent == top ? line->text.find(':') : npos;
        const std::string_view key = colon == npos ? "" : unquoted(line->text.substr(0, colon));
        const std::string_view rest = is_heading_key(key) ? line->text.substr(colon + 1) : "";
        const std::string_view value = unquoted(rest.substr(0, rest.find(" #")));
        if (key == "<<" || (is_heading_key(key) && !is_plain_word(value))) {
            return {};
        }
        if (is_heading_key(key)) {
            heading.set(key, value);
        }
        // Nearly all the lines of a large document.
        while (top == 0 && text.starts_with(' ')) {
            text.remove_prefix(next_line(text, 0));
        }
    }
    return heading;
}

bool opens_block_string(std::string_view line) {
    const std::size_t last = line.find_last_not_of("+-0123456789 \r");
    return last != npos && (line[last] == '|' || line[last] == '>');
}

Piece piece_of(std::string_view text, std::string_view part) {
    const auto begin = static_cast<Offset>(part.data() - text.data());
    return {.begin = begin, .end = begin + static_cast<Offset>(part.size())};
}

/// `value` starts a part of `text`. A map in braces may go on past its line.
Piece flow_value(std::string_view text, std::string_view value) {
    const std::string_view rest = text.substr(piece_of(text, value).begin, reach);
    return piece_of(text,
                    value.starts_with('{') ? rest.substr(0, std::min(rest.find('}'), reach) + 1) : value);
}

}  // namespace

Node read_heading(const Source& source, const Piece& piece) {
    const std::string_view text = piece.in(source);
    Node heading = piece.is_json ? read_json_heading(text) : read_yaml_heading(text, piece.list != nullptr);
    if (piece.list) {
        inherit_kind(*piece.list, heading);
    }
    return heading;
}

bool has_content(std::string_view text) {
    text.remove_prefix(lone_marker_length(text));
    const std::optional<Line> line = take_first_line(text);
    return line && trim(line->text) != "...";
}

std::string without_comments(std::string_view text) {
    std::string kept;
    for (const std::string_view line : split(text, '\n')) {
        kept.append(line.starts_with('#') ? "" : line.substr(0, line.find(" #"))).append("\n");
    }
    return kept;
}

bool has_action_as_value(std::string_view text) {
    if (!contains(text, "{{") && !contains(text, "{%") && !contains(text, "%{")) {
        return false;
    }
    std::size_t block_parent = npos;
    for (auto line = take_line(text); line; line = take_line(text)) {
        if (block_parent != npos && line->indent > block_parent) {
            continue;
        }
        block_parent = opens_block_string(line->text) ? line->indent : npos;
        const std::string_view bare = line->text.substr(0, line->text.find_first_of("\"'#"));
        if (bare.starts_with("{{") || bare.starts_with("{%") || bare.starts_with("%{") ||
            contains(bare, ": {{") || bare.starts_with("- {{")) {
            return true;
        }
    }
    return false;
}

std::vector<Piece> find_value_lines(std::string_view text, std::size_t at) {
    const std::size_t colon = text.find_first_not_of("\"' ", at);
    if (colon == npos || text[colon] != ':') {
        return {};
    }
    std::string_view before = text.substr(0, at).substr(at - std::min(at, reach));
    before.remove_prefix(before.rfind('\n') + 1);
    if (before.starts_with('#') || contains(before, " #")) {
        return {};
    }
    std::string_view rest = text.substr(colon + 1);
    const std::string_view after = rest.substr(0, rest.substr(0, reach).find('\n')).substr(0, reach);
    std::string_view value = trim(after.substr(0, after.find(" #")));
    if (value.starts_with('&')) {
        value = trim(value.substr(std::min(value.find(' '), value.size())));
    }
    if (!value.empty()) {
        return {flow_value(text, value)};
    }
    rest.remove_prefix(after.size());
    std::vector<Piece> lines;
    std::optional<Line> line = take_line(rest);
    if (line && line->text.starts_with('{')) {
        return {flow_value(text, line->text)};
    }
    for (const std::size_t indent = line ? line->indent : 0;
         line && line->indent >= indent && indent > before.find_first_not_of("- "); line = take_line(rest)) {
        if (line->indent == indent) {
            lines.push_back(piece_of(text, line->text));
        }
    }
    return lines;
}

}  // namespace gpuspec::document
