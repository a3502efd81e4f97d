// Follows the characters of a string back to the text that spells them.
#include "gpuspec/document/reader.hpp"

namespace gpuspec::document {
namespace {

std::size_t end_of_line(std::string_view text, std::size_t at) {
    return std::min(text.find('\n', at), text.size());
}

/// Past the anchor, the tag and the comments that may come before a scalar.
std::size_t skip_properties(std::string_view text, std::size_t at) {
    while (at < text.size() && (text[at] == '&' || text[at] == '!' || text[at] == '#')) {
        at = text[at] == '#' ? end_of_line(text, at) : text.find_first_of(" \t\r\n", at);
        at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    }
    return at;
}

/// Of the escape with which `text` starts.
std::size_t escape_length(std::string_view text) {
    constexpr std::pair<std::string_view, std::size_t> long_escapes[] = {{"\\x", 4}, {"\\u", 6}, {"\\U", 10}};
    // JSON spells a character above U+FFFF as two escapes.
    if (const std::string lead = to_lower(text.substr(0, 4)); lead >= "\\ud8" && lead <= "\\udb") {
        return 12;
    }
    for (const auto& [start, length] : long_escapes) {
        if (text.starts_with(start)) {
            return length;
        }
    }
    return 2;
}

bool is_escaped_space(std::string_view escape) {
    const std::string_view code = escape.substr(std::min(escape.find_first_not_of('0', 2), escape.size()));
    return escape.size() == 2 ? contains("ntr \t\r\n", escape.substr(1))
                              : is_among(to_lower(code), std::array{"9", "a", "d", "20"});
}

/// Reads a scalar's spelling. Indentation and folding change only its spaces, so the other characters come
/// in the same order as in its value.
class Spelling {
public:
    Spelling(std::string_view text, std::size_t at) : text_(text), at_(skip_properties(text, at)) {
        const char first = at_ < text_.size() ? text_[at_] : ' ';
        if (first == '|' || first == '>') {
            at_ = end_of_line(text_, at_);
        } else if (first == '"' || first == '\'') {
            quote_ = first;
            ++at_;
        }
    }

    /// Where the next character other than a space is spelt. `length` is the number of its bytes.
    std::size_t next(std::size_t length) {
        while (at_ < text_.size() &&
               (is_space(text_[at_]) || (!escape().empty() && is_escaped_space(escape())))) {
            at_ += std::max<std::size_t>(escape().size(), 1);
        }
        const std::size_t start = std::min(at_, text_.size());
        const bool is_doubled = quote_ == '\'' && text_.substr(start).starts_with('\'');
        at_ += escape().empty() ? length + (is_doubled ? 1 : 0) : escape().size();
        return start;
    }

private:
    [[nodiscard]] std::string_view escape() const {
        return quote_ == '"' && at_ < text_.size() && text_[at_] == '\\'
                   ? text_.substr(at_, escape_length(text_.substr(at_)))
                   : "";
    }

    std::string_view text_;
    std::size_t at_;
    char quote_ = 0;
};

}  // namespace

Source source_of(const Source& source, const Node& string) {
    const std::string& value = string.text();
    Spelling spelling(source.text(), string.offset());
    std::vector<Source::Shift> shifts{{0, string.offset()}};
    for (std::size_t at = 0, end = 0; at < value.size(); at = end) {
        for (end = at + 1; end < value.size() && is_continuation(value[end]);) {
            ++end;
        }
        if (is_space(value[at])) {
            continue;
        }
        const Source::Shift shift{static_cast<Offset>(at), static_cast<Offset>(spelling.next(end - at))};
        if (shift.outer - shifts.back().outer != shift.inner - shifts.back().inner) {
            shifts.push_back(shift);
        }
    }
    return {source, value, std::move(shifts)};
}

}  // namespace gpuspec::document
