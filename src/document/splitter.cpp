// Finds where documents and list items begin and end, without parsing them.
#include <set>

#include "gpuspec/document/markers.hpp"
#include "tree_builder.hpp"

namespace gpuspec::document {
namespace {

constexpr auto npos = std::string_view::npos;

/// Smaller lists are parsed whole.
constexpr std::size_t large_list = std::size_t{128} << 10U;

std::size_t skip_space(std::string_view text, std::size_t at) {
    while (at < text.size() && is_space(text[at])) {
        ++at;
    }
    return at;
}

Piece piece_of(std::size_t begin, std::size_t end, bool is_json) {
    return {.begin = static_cast<Offset>(begin), .end = static_cast<Offset>(end), .is_json = is_json};
}

bool starts_json_object(std::string_view text, std::size_t at) {
    if (!text.substr(at).starts_with('{')) {
        return false;
    }
    const std::string_view next = text.substr(skip_space(text, at + 1));
    return next.starts_with('"') || next.starts_with('}');
}

/// The offset past the object that opens at `at` and the space after it; the text's end if it never closes.
std::size_t skip_json_object(std::string_view text, std::size_t at) {
    return skip_space(text, std::min(skip_json_collection(text, at), text.size()));
}

/// Adds the document that ends `text`: one piece, or one for each of several JSON objects in a row.
void add_document(std::string_view text, std::size_t begin, std::vector<Piece>& pieces) {
    if (const std::size_t length = lone_marker_length(text.substr(begin)); length > 0) {
        pieces.push_back(piece_of(begin, begin + length, false));
        begin += length;
    }
    std::size_t at = skip_space(text, has_word_at(text, begin, "---") ? begin + 3 : begin);
    const bool is_json = starts_json_object(text, at);
    if (is_json) {
        for (at = skip_json_object(text, at); starts_json_object(text, at); at = skip_json_object(text, at)) {
            pieces.push_back(piece_of(begin, at, true));
            begin = at;
        }
    }
    if (begin < text.size()) {
        pieces.push_back(piece_of(begin, text.size(), is_json));
    }
}

/// The items of a document's top-level `items`, and the text that holds them.
struct Items {
    std::vector<Piece> pieces;
    std::size_t begin = npos;
    std::size_t end = npos;
    std::optional<std::size_t> broken_at;
};

Items find_json_items(std::string_view text, std::size_t at) {
    Items items;
    for (at = text.find('{', at) + 1; at < text.size() && items.begin == npos;) {
        if (text[at] == '"') {
            const bool is_items = text.substr(at).starts_with("\"items\"");
            at = skip_space(text, std::min(skip_json_string(text, at), text.size()));
            if (is_items && text.substr(at).starts_with(':') &&
                text.substr(skip_space(text, at + 1)).starts_with('[')) {
                items.begin = skip_space(text, at + 1) + 1;
            }
        } else {
            at = text[at] == '{' || text[at] == '[' ? skip_json_collection(text, at) : at + 1;
        }
    }
    for (at = items.begin; at < text.size();) {
        at = skip_space(text, at);
        const std::size_t end = text.substr(at).starts_with('{') ? skip_json_collection(text, at) : npos;
        if (end == npos) {
            break;
        }
        items.pieces.push_back(piece_of(at, end, true));
        at = skip_space(text, end);
        if (text.substr(at).starts_with(']')) {
            items.end = at;
            return items;
        }
        if (!text.substr(at).starts_with(',')) {
            break;
        }
        ++at;
    }
    if (items.begin != npos) {
        items.broken_at = at;
    }
    return items;
}

Items find_yaml_items(std::string_view text, std::size_t at) {
    Items items;
    const std::size_t document = at;
    while (at < text.size() && !has_word_at(text, at, "items:")) {
        at = next_line(text, at);
    }
    if (at == text.size() || may_use_aliases(text.substr(document))) {
        return items;
    }
    std::size_t indent = npos;
    for (at = next_line(text, at); at < text.size(); at = next_line(text, at)) {
        const std::size_t first = std::min(text.find_first_not_of(' ', at), text.size() - 1);
        if (is_space(text[first]) || text[first] == '#' || (indent != npos && first - at > indent)) {
            continue;
        }
        if (!has_word_at(text, first, "-") || (indent != npos && first - at < indent)) {
            break;
        }
        if (indent == npos) {
            indent = first - at;
            items.begin = at;
        } else {
            items.pieces.back().end = static_cast<Offset>(at);
        }
        items.pieces.push_back(piece_of(at, at, false));
    }
    if (!items.pieces.empty()) {
        items.end = at;
        items.pieces.back().end = static_cast<Offset>(at);
    }
    return items;
}

void add_objects(const Source& source, Piece document, std::vector<Piece>& pieces) {
    const std::string_view text = source.text().substr(0, document.end);
    Items items =
        document.is_json ? find_json_items(text, document.begin) : find_yaml_items(text, document.begin);
    if (items.end != npos) {
        const std::string_view head = text.substr(document.begin, items.begin - document.begin);
        Parsed frame = parse_first_document(std::string(head).append(text.substr(items.end)));
        const auto list = std::make_shared<const Node>(std::move(frame.root));
        if (is_list_kind(*list) && (*list)["items"].is_empty()) {
            for (Piece& item : items.pieces) {
                item.list = list;
                pieces.push_back(std::move(item));
            }
            if (frame.stray_word) {
                pieces.back().broken_at = static_cast<Offset>(items.end + *frame.stray_word - head.size());
            }
            return;
        }
        if (!list->has("kind")) {
            items.broken_at = items.end;
        }
    }
    if (items.broken_at) {
        document.broken_at = static_cast<Offset>(*items.broken_at);
    }
    pieces.push_back(std::move(document));
}

}  // namespace

bool may_use_aliases(std::string_view text) {
    const auto names_after = [&](char mark) {
        std::set<std::string_view> names;
        for (auto at = text.find(mark, 1); at != npos; at = text.find(mark, at + 1)) {
            if (contains(" \t\r\n[{,:", text.substr(at - 1, 1))) {
                const std::string_view rest = text.substr(at + 1, 100);
                names.insert(rest.substr(0, rest.find_first_of(" \t\r\n,]}:")));
            }
        }
        names.erase("");
        return names;
    };
    const auto anchors = names_after('&');
    const auto aliases = anchors.empty() ? anchors : names_after('*');
    return std::any_of(aliases.begin(), aliases.end(),
                       [&](std::string_view name) { return anchors.contains(name); });
}

std::size_t skip_json_string(std::string_view text, std::size_t at) {
    for (++at; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == '"') {
            return at + 1;
        }
    }
    return npos;
}

std::size_t skip_quoted(std::string_view text, std::size_t at) {
    if (text[at] == '"') {
        return skip_json_string(text, at);
    }
    at = text.find('\'', at + 1);
    while (at != npos && text.substr(at).starts_with("''")) {
        at = text.find('\'', at + 2);
    }
    return at == npos ? npos : at + 1;
}

std::size_t skip_json_collection(std::string_view text, std::size_t at) {
    std::size_t depth = 0;
    while (at < text.size()) {
        const char c = text[at];
        at = c == '"' ? skip_json_string(text, at) : at + 1;
        if (c == '{' || c == '[') {
            ++depth;
        } else if ((c == '}' || c == ']') && --depth == 0) {
            return at;
        }
    }
    return npos;
}

std::vector<Piece> split_documents(const Source& source) {
    const std::string_view text = source.text();
    std::vector<Piece> pieces;
    std::size_t begin = 0;
    for (std::size_t line = 0; line < text.size(); line = next_line(text, line)) {
        const bool starts = text[line] == '-' && has_start_marker(text.substr(line));
        if (starts || (text[line] == '.' && has_word_at(text, line, "..."))) {
            const std::size_t end = starts ? line : next_line(text, line);
            add_document(text.substr(0, end), begin, pieces);
            begin = end;
        }
    }
    add_document(text, begin, pieces);
    return pieces;
}

std::vector<Piece> split_objects(const Source& source) {
    std::vector<Piece> pieces;
    for (Piece& document : split_documents(source)) {
        if (document.end - document.begin < large_list) {
            pieces.push_back(std::move(document));
        } else {
            add_objects(source, std::move(document), pieces);
        }
    }
    return pieces;
}

}  // namespace gpuspec::document
