#include "spelling.hpp"

#include <fmt/core.h>

#include "gpuspec/document/scalar.hpp"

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
    // Too large for 64 bits, which is why kubectl takes it for a string.
    const std::string_view unsigned_text =
        text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
    const bool is_long_integer =
        (unsigned_text.starts_with("0x") || unsigned_text.starts_with("0b") ||
         unsigned_text.starts_with("0o"))
            ? unsigned_text.size() > 2 &&
                  unsigned_text.find_first_not_of("0123456789abcdefABCDEF_", 2) == std::string_view::npos
            : !unsigned_text.empty() && is_digit(unsigned_text[0]) &&
                  unsigned_text.find_first_not_of("0123456789_") == std::string_view::npos;
    return is_date || is_sexagesimal || is_long_integer;
}

}  // namespace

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

bool can_be_plain_in_flow(std::string_view text) {
    return can_be_plain(text) && text.find_first_of(",[]{}?:") == std::string_view::npos;
}

bool can_be_block(std::string_view text) {
    return !text.empty() && !is_space(text.front()) && !text.ends_with("\n\n") &&
           !has_invisible(text, "\n") && !contains(text, " \n") && !text.ends_with(' ');
}

bool reads_best_as_block(std::string_view text) {
    return contains(trim(text), "\n") && can_be_block(text);
}

std::string in_quotes(std::string_view text, char preferred) {
    if ((preferred == '\'' || contains(text, "\"")) && !contains(text, "'") && !has_invisible(text, "")) {
        return "'" + std::string(text) + "'";
    }
    std::string out = "\"";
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
    return out + '"';
}

std::string indent_lines(std::string_view text, std::string_view indentation) {
    std::string lines;
    for (const std::string_view line : split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
        lines.append(line.empty() ? "" : indentation).append(line) += '\n';
    }
    return lines;
}

std::string block_string(std::string_view text, std::size_t indent) {
    return (text.ends_with('\n') ? "|\n" : "|-\n") + indent_lines(text, std::string(indent, ' '));
}

std::string fill_lines(const Strings& items, std::size_t column, std::size_t indent) {
    constexpr std::size_t width = 100;
    std::string text;
    for (const std::string& item : items) {
        if (&item != items.data()) {
            const bool is_full = column + item.size() + 3 > width;
            text.append(is_full ? ",\n" : ", ").append(is_full ? indent : 0, ' ');
            column = is_full ? indent : column + 2;
        }
        text += item;
        column += item.size();
    }
    return text;
}

}  // namespace gpuspec::document
