#include "gpuspec/report/terminal.hpp"

#include <fmt/core.h>

namespace gpuspec::report {
namespace {

/// How many bytes a character's first byte announces.
std::size_t announced_length(unsigned char lead) {
    if (lead < 0x80) {
        return 1;
    }
    if (lead < 0xE0) {
        return 2;
    }
    return lead < 0xF0 ? 3 : 4;
}

/// Takes the first character off well-formed UTF-8.
char32_t take_character(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = announced_length(lead);
    char32_t code_point = length == 1 ? lead : lead & (0xFFU >> (length + 1));
    for (const char c : text.substr(1, length - 1)) {
        code_point = code_point << 6U | (static_cast<unsigned char>(c) & 0x3FU);
    }
    text.remove_prefix(std::min(length, text.size()));
    return code_point;
}

bool within(char32_t c, char32_t first, char32_t last) {
    return c >= first && c <= last;
}

void append_printable(std::string& out, char32_t c) {
    if (c == '\t') {
        out += ' ';
    } else if (c == '\n') {
        out += "\\n";
    } else if (c < 0x20 || within(c, 0x7F, 0x9F)) {
        out += fmt::format("\\x{:02x}", static_cast<unsigned>(c));
    } else if (within(c, 0x2028, 0x202E) || within(c, 0x2066, 0x2069) || within(c, 0xFFFE, 0xFFFF)) {
        out += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
        append_utf8(out, c);
    }
}

std::size_t columns_of(char32_t c) {
    if (within(c, 0x300, 0x36F) || within(c, 0x200B, 0x200F)) {
        return 0;
    }
    const bool is_wide = within(c, 0x1100, 0x115F) || within(c, 0x2E80, 0xA4CF) ||
                         within(c, 0xAC00, 0xD7A3) || within(c, 0xF900, 0xFAFF) ||
                         within(c, 0xFF00, 0xFF60) || within(c, 0x1F300, 0x1FAFF) ||
                         within(c, 0x20000, 0x3FFFD);
    return is_wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        std::string_view valid = text.substr(0, find_invalid_utf8(text));
        text.remove_prefix(valid.size());
        while (!valid.empty()) {
            append_printable(out, take_character(valid));
        }
        if (!text.empty()) {
            out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
            text.remove_prefix(1);
        }
    }
    return replace_all(out, "##[", "##\\x5b");
}

std::string printable_start(std::string_view text) {
    std::string shown = printable(text);
    if (trim(shown).starts_with("::")) {
        shown.replace(shown.find(':'), 1, "\\x3a");
    }
    return shown;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        width += columns_of(take_character(text));
    }
    return width;
}

std::string to_table(const std::vector<Strings>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const Strings& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], display_width(printable_start(row[column])));
        }
    }
    std::string out;
    for (const Strings& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = row[column].empty() ? "-" : printable_start(row[column]);
            out.append(cell).append(column + 1 < row.size() ? widths[column] + 2 - display_width(cell) : 0,
                                    ' ');
        }
        out += '\n';
    }
    return out;
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
    std::string out;
    std::size_t column = indent;
    for (const std::string_view word : split(text, ' ')) {
        if (!out.empty() && column + 1 + word.size() > width) {
            out.append("\n").append(indent, ' ');
            column = indent;
        } else if (!out.empty()) {
            out += ' ';
            ++column;
        }
        out += word;
        column += word.size();
    }
    return out + '\n';
}

}  // namespace gpuspec::report
