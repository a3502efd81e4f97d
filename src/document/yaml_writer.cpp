// yaml-cpp's emitter is of no use here: it leaves `on` and `1e3` unquoted, and cannot write a block string
// that lacks a final newline.
#include <fmt/core.h>

#include "gpuspec/document/scalar.hpp"
#include "gpuspec/document/writer.hpp"

namespace gpuspec::document {
namespace {

/// The escape for the invisible character that starts `text`, and that character's length; 0 if it is
/// visible.
struct Escape {
    unsigned code_point = 0;
    std::size_t length = 0;
};

Escape invisible_at(std::string_view text) {
    const auto byte = [&](std::size_t at) {
        return static_cast<unsigned>(static_cast<unsigned char>(text[at]));
    };
    if (byte(0) < 0x20 || byte(0) == 0x7F) {
        return {byte(0), 1};
    }
    if (byte(0) == 0xC2 && text.size() > 1 && byte(1) <= 0xA0) {
        return {byte(1), 2};
    }
    if ((byte(0) == 0xE2 || byte(0) == 0xEF) && text.size() > 2) {
        const unsigned code_point = (byte(0) & 0xFU) << 12U | (byte(1) & 0x3FU) << 6U | (byte(2) & 0x3FU);
        if (code_point == 0x2028 || code_point == 0x2029 || code_point == 0xFEFF || code_point >= 0xFFFE) {
            return {code_point, 3};
        }
    }
    return {};
}

bool has_invisible(std::string_view text, std::string_view allowed) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (invisible_at(text.substr(at)).length > 0 && !contains(allowed, text.substr(at, 1))) {
            return true;
        }
    }
    return false;
}

/// Strings to kubectl, but a time, a date or a number to other YAML 1.1 readers.
bool looks_numeric(std::string_view text) {
    const bool is_date =
        text.size() >= 8 && parse_integer(text.substr(0, 4)) && text[4] == '-' && is_digit(text[5]);
    const bool is_sexagesimal =
        contains(text, ":") && text.find_first_not_of("0123456789:._+-") == std::string_view::npos;
    return is_date || is_sexagesimal;
}

bool can_be_plain(std::string_view text) {
    if (plain_scalar_kind(text) != Kind::String || looks_numeric(text) || has_invisible(text, "")) {
        return false;
    }
    const bool is_option = text.size() > 1 && text[0] == '-' && text[1] != ' ' && !text.starts_with("---");
    const bool starts_well = is_option || is_alnum(text[0]) || contains("/_$(^+", text.substr(0, 1)) ||
                             (text[0] == '.' && !text.starts_with("..."));
    return starts_well && !text.ends_with(' ') && !text.ends_with(':') && !contains(text, ": ") &&
           !contains(text, " #");
}

bool can_be_block(std::string_view text) {
    return contains(trim(text), "\n") && !is_space(text.front()) && !text.ends_with("\n\n") &&
           !has_invisible(text, "\n") && !contains(text, " \n") && !text.ends_with(' ');
}

void write_quoted(std::string_view text, std::string& out) {
    if (contains(text, "\"") && !contains(text, "'") && !has_invisible(text, "")) {
        out.append("'").append(text).append("'");
        return;
    }
    out += '"';
    while (!text.empty()) {
        const Escape escape = invisible_at(text);
        if (text[0] == '\n' || text[0] == '\t') {
            out += text[0] == '\n' ? "\\n" : "\\t";
        } else if (escape.length > 0) {
            out += fmt::format("\\u{:04X}", escape.code_point);
        } else {
            out.append(text[0] == '"' || text[0] == '\\' ? "\\" : "").append(1, text[0]);
        }
        text.remove_prefix(std::max<std::size_t>(escape.length, 1));
    }
    out += '"';
}

void write_word(Kind kind, std::string_view text, std::string& out) {
    if (kind != Kind::String || can_be_plain(text)) {
        out += text;
    } else {
        write_quoted(text, out);
    }
}

void write_block(std::string_view text, std::size_t indent, std::string& out) {
    out += text.ends_with('\n') ? "|\n" : "|-\n";
    for (const std::string_view line : split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
        out.append(line.empty() ? 0 : indent, ' ').append(line) += '\n';
    }
}

bool is_flow_list(const Node& node) {
    const auto is_word = [](const Node& item) { return item.is_scalar() && !contains(item.text(), "\n"); };
    return node.is_flow() && node.is_list() && std::all_of(node.items().begin(), node.items().end(), is_word);
}

void write_flow_list(const Node& list, std::size_t indent, std::string& out) {
    constexpr std::size_t width = 100;
    out += '[';
    for (const Node& item : list.items()) {
        if (&item != list.items().data()) {
            const bool is_full = out.size() - (out.rfind('\n') + 1) + item.text().size() + 3 > width;
            out.append(is_full ? ",\n" : ", ").append(is_full ? indent + 2 : 0, ' ');
        }
        if (item.text().find_first_of(",[]{}?:") == std::string::npos) {
            write_word(item.kind(), item.text(), out);
        } else {
            write_quoted(item.text(), out);
        }
    }
    out += "]\n";
}

void write(const Node& node, std::size_t indent, std::string& out);

void write_entry(const Entry& entry, std::size_t indent, std::string& out) {
    const std::size_t key_begin = out.size();
    write_word(entry.key_kind, entry.key, out);
    constexpr std::size_t longest_implicit_key = 1000;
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
    } else if (node.is_string() && indent > 0 && can_be_block(node.text())) {
        write_block(node.text(), indent, out);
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
