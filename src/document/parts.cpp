// A cut is a guess from the indentation. It is kept only if the trees on both sides of it bear it out.
#include "gpuspec/document/parts.hpp"

#include <span>
#include <unordered_set>

#include "gpuspec/document/markers.hpp"
#include "tree_builder.hpp"

namespace gpuspec::document {
namespace {

constexpr auto npos = std::string_view::npos;

/// Stands for the key of the section that a part continues.
constexpr std::string_view continuation = "x:\n";

/// Where the parts begin. `text` ends with the document.
std::vector<std::size_t> find_cuts(std::string_view text, std::size_t begin, std::size_t part_size) {
    std::vector<std::size_t> cuts{begin};
    std::size_t member_column = npos;
    for (std::size_t line = begin; line < text.size(); line = next_line(text, line)) {
        const std::size_t first = std::min(text.find_first_not_of(' ', line), text.size() - 1);
        const bool is_item = has_word_at(text, first, "-");
        if (is_space(text[first]) || text[first] == '#') {
            continue;
        }
        if (first == line && !is_item) {
            member_column = npos;
        } else if (member_column == npos) {
            member_column = first - line;
        } else if (first - line == member_column && (is_item || is_alnum(text[first])) &&
                   line - cuts.back() >= std::max(part_size, continuation.size())) {
            cuts.push_back(line);
        }
    }
    return cuts;
}

/// Nothing if it has a fault, a stray word, or a key that is repeated.
std::optional<Parsed> parse_part(std::string_view lead, std::string_view text, std::size_t begin) {
    try {
        Parsed parsed = parse_yaml(std::string(lead).append(text), static_cast<Offset>(begin - lead.size()));
        const bool is_sections = !parsed.root.entries().empty() && !parsed.root.is_flow();
        return is_sections && parsed.hidden_keys.empty() && !parsed.stray_word
                   ? std::optional(std::move(parsed))
                   : std::nullopt;
    } catch (const Refusal&) {
        return std::nullopt;
    }
}

std::size_t column_of(const Node& node, std::string_view text) {
    return node.offset() - line_start(text, node.offset());
}

/// A value that is left out has the position of what follows it.
bool ends_in_null(const Node& node) {
    if (node.is_empty()) {
        return !node.is_set();
    }
    return !node.is_scalar() &&
           ends_in_null(node.is_map() ? node.entries().back().value : node.items().back());
}

bool is_block(const Node& node, std::string_view text) {
    // The offset of one with an anchor or a tag does not show its indentation.
    return (node.is_map() || node.is_list()) && !node.is_flow() && !node.is_empty() &&
           !contains("&!", text.substr(node.offset(), 1));
}

/// Whether `next` continues the last section of `whole`, to which it is then added.
bool join(Parsed& whole, Parsed next, std::string_view text) {
    std::vector<Entry>& sections = whole.root.entries();
    Node& section = sections.back().value;
    Node& rest = next.root.entries().front().value;
    if (!is_block(section, text) || !is_block(rest, text) || section.kind() != rest.kind() ||
        column_of(section, text) != column_of(rest, text) || ends_in_null(section)) {
        return false;
    }
    std::ranges::move(rest.items(), std::back_inserter(section.items()));
    std::ranges::move(rest.entries(), std::back_inserter(section.entries()));
    std::move(next.root.entries().begin() + 1, next.root.entries().end(), std::back_inserter(sections));
    std::ranges::move(next.lookalikes, std::back_inserter(whole.lookalikes));
    return true;
}

bool repeats_key(const Node& map) {
    std::unordered_set<std::string_view> keys;
    return !std::ranges::all_of(map.entries(),
                                [&](const Entry& entry) { return keys.insert(entry.key).second; });
}

std::optional<Parsed> join_all(std::vector<std::optional<Parsed>> parts, std::string_view text) {
    std::optional<Parsed> whole = std::move(parts.front());
    if (!whole || !is_block(whole->root, text) || column_of(whole->root, text) != 0) {
        return std::nullopt;
    }
    for (std::optional<Parsed>& part : std::span(parts).subspan(1)) {
        if (!part || !join(*whole, std::move(*part), text)) {
            return std::nullopt;
        }
    }
    const bool has_repeats =
        repeats_key(whole->root) || std::ranges::any_of(whole->root.entries(), repeats_key, &Entry::value);
    return has_repeats ? std::nullopt : std::move(whole);
}

}  // namespace

std::optional<Parsed> parse_in_parts(const Source& source, const Piece& piece, const ForEach& for_each,
                                     std::size_t part_size) {
    const std::string_view own = piece.in(source);
    // Aliases, merge keys and the limit on values concern the document as a whole.
    if (piece.is_json || own.size() <= part_size || own.size() > most_values || contains(own, "<<") ||
        may_use_aliases(own)) {
        return std::nullopt;
    }
    const std::string_view text = source.text().substr(0, piece.end);
    std::vector<std::size_t> cuts = find_cuts(text, piece.begin, part_size);
    if (cuts.size() == 1) {
        return std::nullopt;
    }
    std::vector<std::optional<Parsed>> parts(cuts.size());
    cuts.push_back(text.size());
    for_each(parts.size(), [&](std::size_t index) {
        parts[index] = parse_part(index == 0 ? "" : continuation,
                                  text.substr(cuts[index], cuts[index + 1] - cuts[index]), cuts[index]);
    });
    return join_all(std::move(parts), text);
}

}  // namespace gpuspec::document
