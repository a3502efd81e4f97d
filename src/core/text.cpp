#include "gpuspec/core/text.hpp"

#include <charconv>
#include <cstring>

#include <fmt/core.h>

namespace gpuspec {
namespace {

/// How many bytes the first byte of a non-ASCII character announces.
std::size_t announced_length(unsigned char lead) {
    if (lead >= 0xF0) {
        return 4;
    }
    return lead >= 0xE0 ? 3 : 2;
}

/// How many bytes follow the first in a non-ASCII character.
unsigned trailing_bytes(char32_t code_point) {
    if (code_point < 0x800) {
        return 1;
    }
    return code_point < 0x10000 ? 2 : 3;
}

/// The length of the well-formed UTF-8 character that starts a non-ASCII `text`, or 0.
std::size_t character_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = announced_length(lead);
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length ||
        !std::all_of(text.begin() + 1, text.begin() + length, is_continuation)) {
        return 0;
    }
    const auto second = static_cast<unsigned char>(text[1]);
    const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
    const bool unassignable = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
    return overlong || unassignable ? 0 : length;
}

}  // namespace

std::string to_lower(std::string_view text) {
    std::string out(text);
    for (char& c : out) {
        if (is_upper(c)) {
            c = static_cast<char>(c - 'A' + 'a');
        }
    }
    return out;
}

std::string to_upper(std::string_view text) {
    std::string out(text);
    for (char& c : out) {
        if (is_lower(c)) {
            c = static_cast<char>(c - 'a' + 'A');
        }
    }
    return out;
}

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_space(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_space(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string out;
    for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        out.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return out.append(text);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    if (text.empty()) {
        return parts;
    }
    for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
        parts.push_back(text.substr(0, at));
        text.remove_prefix(at + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
    std::string out;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        out.append(i == 0 ? "" : separator).append(parts[i]);
    }
    return out;
}

std::string enumerate(const Strings& parts, std::string_view conjunction) {
    if (parts.size() < 2) {
        return join(parts, "");
    }
    return fmt::format("{} {} {}", join({parts.begin(), parts.end() - 1}, ", "), conjunction, parts.back());
}

std::string first_few(Strings names, std::string_view conjunction) {
    if (const std::size_t count = names.size(); count > most_names) {
        names.resize(most_names);
        names.push_back(std::to_string(count - most_names) + " more");
    }
    return enumerate(names, conjunction);
}

std::string count_of(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    std::int64_t value = 0;
    const char* first = text.data();
    const char* end = first + text.size();
    const auto result = std::from_chars(first, end, value);
    return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

std::string quote(std::string_view text) {
    std::size_t length = 100;
    if (text.size() <= length) {
        return fmt::format("'{}'", text);
    }
    while (length > 0 && is_continuation(text[length])) {
        --length;
    }
    return fmt::format("'{}...'", text.substr(0, length));
}

std::string shell_word(std::string_view text) {
    const auto is_safe = [](char c) { return is_alnum(c) || contains("-_./:=,+@%", {&c, 1}); };
    if (!text.empty() && std::all_of(text.begin(), text.end(), is_safe)) {
        return std::string(text);
    }
    return fmt::format("'{}'", replace_all(text, "'", "'\\''"));
}

std::size_t find_invalid_utf8(std::string_view text) {
    constexpr std::uint64_t high_bits = 0x8080808080808080U;
    for (std::size_t at = 0; at < text.size();) {
        std::uint64_t word = high_bits;
        if (at + sizeof word <= text.size()) {
            std::memcpy(&word, &text[at], sizeof word);
        }
        if ((word & high_bits) == 0) {
            at += sizeof word;
        } else if (static_cast<unsigned char>(text[at]) < 0x80) {
            ++at;
        } else if (const std::size_t length = character_length(text.substr(at)); length > 0) {
            at += length;
        } else {
            return at;
        }
    }
    return std::string_view::npos;
}

void append_utf8(std::string& out, char32_t code_point) {
    if (code_point < 0x80) {
        out += static_cast<char>(code_point);
        return;
    }
    const unsigned trailing = trailing_bytes(code_point);
    out += static_cast<char>((0xFF80U >> trailing) | (code_point >> (6 * trailing)));
    for (unsigned i = trailing; i-- > 0;) {
        out += static_cast<char>(0x80U | ((code_point >> (6 * i)) & 0x3FU));
    }
}

std::size_t count_characters(std::string_view text) {
    return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation));
}

std::uint64_t stable_hash(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char c : text) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    }
    return hash;
}

}  // namespace gpuspec
