#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text helpers. None depends on the locale.
namespace gpuspec {

using Strings = std::vector<std::string>;

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}
constexpr bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}
constexpr bool is_alnum(char c) {
    return is_digit(c) || is_lower(c) || is_upper(c);
}
constexpr bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}
/// True for every byte of a UTF-8 character but its first.
constexpr bool is_continuation(char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

template <class Range, class Value>
bool is_among(const Value& value, const Range& range) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Item, class Value>
void append_unique(std::vector<Item>& list, Value&& value) {
    if (!is_among(value, list)) {
        list.emplace_back(std::forward<Value>(value));
    }
}

/// Keeps the items that pass, unless none does.
template <class Item, class Predicate>
void prefer(std::vector<Item>& items, Predicate passes) {
    if (std::ranges::any_of(items, passes)) {
        std::erase_if(items, [&](const Item& item) { return !passes(item); });
    }
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The parts between separators, empty ones included; none for an empty text.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);

/// "a", "a or b", "a, b or c", with `conjunction` in place of "or".
std::string enumerate(const Strings& parts, std::string_view conjunction = "or");

constexpr std::size_t most_names = 5;

/// "a, b, c, d, e and 3 more"
std::string first_few(Strings names, std::string_view conjunction = "and");

/// "1 node", "2 nodes".
std::string count_of(std::int64_t count, std::string_view noun);

/// A decimal integer with an optional '-' and nothing else; empty on overflow.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// A user's text for a message: in single quotes, and cut short if it is long.
std::string quote(std::string_view text);

/// One word of a POSIX shell command; quoted only where it must be.
std::string shell_word(std::string_view text);

/// The offset of the first byte that is not well-formed UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);
void append_utf8(std::string& out, char32_t code_point);
std::size_t count_characters(std::string_view text);

/// FNV-1a: the same on every machine and in every release, so it may go into names.
std::uint64_t stable_hash(std::string_view text);

}  // namespace gpuspec
