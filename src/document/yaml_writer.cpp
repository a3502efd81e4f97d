// yaml-cpp's emitter is of no use here: it leaves `on` and `1e3` unquoted, and cannot write a block string
// that lacks a final newline.
#include "gpuspec/document/writer.hpp"
#include "spelling.hpp"

namespace gpuspec::document {
namespace {

void write_word(Kind kind, std::string_view text, std::string& out) {
    if (kind != Kind::String || can_be_plain(text)) {
        out += text;
    } else {
        out += in_quotes(text);
    }
}

bool is_flow_list(const Node& node) {
    const auto is_word = [](const Node& item) { return item.is_scalar() && !contains(item.text(), "\n"); };
    return node.is_flow() && node.is_list() && std::all_of(node.items().begin(), node.items().end(), is_word);
}

void write_flow_list(const Node& list, std::size_t indent, std::string& out) {
    Strings items;
    for (const Node& item : list.items()) {
        items.push_back(!item.is_string() || can_be_plain_in_flow(item.text()) ? item.text()
                                                                               : in_quotes(item.text()));
    }
    out += '[';
    out += fill_lines(items, out.size() - (out.rfind('\n') + 1), indent + 2);
    out += "]\n";
}

void write(const Node& node, std::size_t indent, std::string& out);

void write_entry(const Entry& entry, std::size_t indent, std::string& out) {
    const std::size_t key_begin = out.size();
    write_word(entry.key_kind, entry.key, out);
    if (out.size() - key_begin > longest_implicit_key) {
        out.insert(key_begin, "? ").append("\n").append(indent, ' ');
    }
    const Node& value = entry.value;
    const std::size_t inner = value.is_list() ? indent : indent + 2;
    if (value.is_scalar() || value.is_empty() || is_flow_list(value)) {
        out += ": ";
    } else {
        out.append(":\n").append(inner, ' ');
    }
    write(value, inner, out);
}

/// The first line is already indented.
void write(const Node& node, std::size_t indent, std::string& out) {
    if (is_flow_list(node)) {
        write_flow_list(node, indent, out);
    } else if (!node.entries().empty()) {
        for (const Entry& entry : node.entries()) {
            out.append(&entry == node.entries().data() ? 0 : indent, ' ');
            write_entry(entry, indent, out);
        }
    } else if (!node.items().empty()) {
        for (const Node& item : node.items()) {
            out.append(&item == node.items().data() ? 0 : indent, ' ').append("- ");
            write(item, indent + 2, out);
        }
    } else if (node.is_map()) {
        out += "{}\n";
    } else if (node.is_list()) {
        out += "[]\n";
    } else if (!node.is_scalar()) {
        out += "null\n";
    } else if (node.is_string() && indent > 0 && reads_best_as_block(node.text())) {
        out += block_string(node.text(), indent);
    } else {
        write_word(node.kind(), node.text(), out);
        out += '\n';
    }
}

}  // namespace

std::string to_yaml(const Node& node) {
    std::string out;
    write(node, 0, out);
    return out;
}

std::string to_yaml_stream(const std::vector<Node>& documents) {
    std::string out;
    for (const Node& document : documents) {
        if (!out.empty()) {
            out += "---\n";
        }
        write(document, 0, out);
    }
    return out;
}

}  // namespace gpuspec::document
