#include "styled_writer.hpp"

#include "../spelling.hpp"
#include "gpuspec/document/writer.hpp"

namespace gpuspec::document {
namespace {

bool is_collection(const Node& node) {
    return node.is_map() || node.is_list();
}

}  // namespace

std::string StyledWriter::string(std::string_view text, Offset offset, bool is_quoted,
                                 bool is_in_flow) const {
    if (style_.is_json) {
        return to_json(text, JsonLayout::OneLine);
    }
    // A string that was copied within the document keeps its quotes.
    if (const char own = offset == 0 ? '\0' : layout_.at_offset(offset); own == '"' || own == '\'') {
        return in_quotes(text, own);
    }
    const bool is_plain = !is_quoted && (is_in_flow ? can_be_plain_in_flow(text) : can_be_plain(text));
    return is_plain ? std::string(text) : in_quotes(text, style_.quote);
}

std::string StyledWriter::key(const Entry& entry, bool is_in_flow) const {
    return entry.key_kind == Kind::String || style_.is_json
               ? string(entry.key, entry.offset, style_.quotes_keys, is_in_flow)
               : entry.key;
}

std::string StyledWriter::scalar(const Node& node, bool is_in_flow) const {
    if (node.is_string()) {
        return string(node.text(), node.offset(), style_.quotes_strings, is_in_flow);
    }
    if (!node.is_set()) {
        return "null";
    }
    return style_.is_json ? node.value() : node.text();
}

std::string StyledWriter::flow_member(const Entry* entry, const Node& value, const Spread& spread) const {
    const std::string text = flow(value, style_.prefers_flow ? Spread() : spread);
    return entry == nullptr ? text : key(*entry, true) + (style_.spaces_colons ? ": " : ":") + text;
}

std::string StyledWriter::flow(const Node& node, const Spread& spread) const {
    if (!is_collection(node)) {
        return scalar(node, true);
    }
    const Spread inner = spread ? Spread(*spread + style_.flow_indent) : Spread();
    Strings members;
    for (const Entry& entry : node.entries()) {
        members.push_back(flow_member(&entry, entry.value, inner));
    }
    for (const Node& item : node.items()) {
        members.push_back(flow_member(nullptr, item, inner));
    }
    std::string text;
    if (spread && inner && !members.empty()) {
        text = "\n" + *inner + join(members, ",\n" + *inner) + "\n" + *spread;
    } else if (!members.empty()) {
        const bool is_padded = node.is_map() ? style_.pads_braces : style_.pads_brackets;
        const std::string pad = is_padded ? " " : "";
        text = pad + join(members, comma()) + pad;
    }
    return node.is_map() ? "{" + text + "}" : "[" + text + "]";
}

std::optional<std::string> StyledWriter::on_same_line(const Node& value, std::size_t indent) const {
    if (value.is_string() && reads_best_as_block(value.text())) {
        return " " + block_string(value.text(), indent);
    }
    if (!is_collection(value)) {
        return " " + scalar(value, false) + "\n";
    }
    if (!value.is_empty() && !value.is_flow()) {
        return std::nullopt;
    }
    Strings words;
    for (const Node& item : value.items()) {
        words.push_back(flow(item, {}));
    }
    constexpr std::size_t room_for_key = 8;
    const std::string filled = fill_lines(words, indent + room_for_key, indent + style_.map_indent);
    return contains(filled, "\n") ? " [" + filled + "]\n" : " " + flow(value, {}) + "\n";
}

std::string StyledWriter::after_colon(const Node& value, std::size_t column) const {
    const auto has_scalar = [](const Entry& entry) { return entry.value.is_scalar(); };
    if (style_.prefers_flow && value.is_map() && std::ranges::all_of(value.entries(), has_scalar)) {
        return " " + flow(value, {}) + "\n";
    }
    if (auto text = on_same_line(value, column + style_.map_indent)) {
        return std::move(*text);
    }
    return "\n" + block(value, column + (value.is_list() ? style_.list_indent : style_.map_indent));
}

std::string StyledWriter::after_dash(const Node& value, std::size_t column) const {
    if (style_.prefers_flow && is_collection(value)) {
        return " " + flow(value, {}) + "\n";
    }
    if (auto text = on_same_line(value, column + style_.item_indent)) {
        return std::move(*text);
    }
    return block(value, column + style_.item_indent).substr(column + 1);
}

std::string StyledWriter::block_member(const Entry* entry, const Node& value, std::size_t column) const {
    const std::string indentation(column, ' ');
    if (entry == nullptr) {
        return indentation + "-" + after_dash(value, column);
    }
    if (auto lines = own_lines_ ? own_lines_(*entry, column) : std::nullopt) {
        return std::move(*lines);
    }
    const std::string name = key(*entry, false);
    return indentation + (name.size() > longest_implicit_key ? "? " + name + "\n" + indentation : name) +
           ":" + after_colon(value, column);
}

std::string StyledWriter::block(const Node& node, std::size_t column) const {
    // What a neighbour shows holds for its like, and not for what lies deeper.
    StyledWriter inner = *this;
    inner.style_.prefers_flow = inner.style_.quotes_keys = false;
    std::string lines;
    for (const Entry& entry : node.entries()) {
        lines += inner.block_member(&entry, entry.value, column);
    }
    for (const Node& item : node.items()) {
        lines += inner.block_member(nullptr, item, column);
    }
    return lines;
}

}  // namespace gpuspec::document
