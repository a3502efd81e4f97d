#include "gpuspec/document/scalar.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace gpuspec::document {
namespace {

constexpr std::array<std::string_view, 11> true_words{"y",    "Y",    "yes", "Yes", "YES", "true",
                                                      "True", "TRUE", "on",  "On",  "ON"};
constexpr std::array<std::string_view, 11> false_words{"n",     "N",     "no",  "No",  "NO", "false",
                                                       "False", "FALSE", "off", "Off", "OFF"};
constexpr std::array<std::string_view, 5> null_words{"", "~", "null", "Null", "NULL"};
constexpr std::array<std::string_view, 12> non_finite_words{
    ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN"};

/// By the character after a leading zero, in lower case.
int base_of(char mark) {
    switch (mark) {
    case 'x':
        return 16;
    case 'b':
        return 2;
    default:
        return 8;
    }
}

std::optional<std::string> read_integer(std::string_view digits, bool negative) {
    int base = 10;
    if (digits.size() > 1 && digits[0] == '0') {
        const char mark = to_lower(digits.substr(1, 1))[0];
        base = base_of(mark);
        digits.remove_prefix(contains("xbo", {&mark, 1}) ? 2 : 1);
    }
    std::uint64_t value = 0;
    const char* first = digits.data();
    const char* end = first + digits.size();
    const auto result = std::from_chars(first, end, value, base);
    if (result.ec != std::errc() || result.ptr != end || (negative && value > 1ULL << 63U)) {
        return std::nullopt;
    }
    return (negative && value != 0 ? "-" : "") + std::to_string(value);
}

std::optional<std::string> read_float(std::string_view digits, bool negative) {
    if (digits.empty() || (!is_digit(digits[0]) && digits[0] != '.')) {
        return std::nullopt;
    }
    double value = 0;
    const char* first = digits.data();
    const char* end = first + digits.size();
    const auto result = std::from_chars(first, end, value);
    const bool underflows = contains(digits, "e-") || contains(digits, "E-");
    if (result.ptr != end || (result.ec != std::errc() && !underflows)) {
        return std::nullopt;
    }
    if (negative) {
        value = -value;
    }
    return value == std::floor(value) && std::abs(value) < 1e21 ? fmt::format("{:.0f}", value)
                                                                : fmt::format("{}", value);
}

std::optional<std::string> read_number(std::string_view text) {
    constexpr std::string_view number_characters = "0123456789abcdefABCDEFxXoO_+-.";
    if (text.empty() || (!is_digit(text[0]) && !contains("+-.", text.substr(0, 1))) ||
        text.find_first_not_of(number_characters) != std::string_view::npos) {
        return std::nullopt;
    }
    const std::string bare = replace_all(text, "_", "");
    const bool negative = bare[0] == '-';
    const std::string_view digits = std::string_view(bare).substr(negative || bare[0] == '+' ? 1 : 0);
    auto integer = read_integer(digits, negative);
    return integer ? std::move(integer) : read_float(digits, negative);
}

}  // namespace

Kind plain_scalar_kind(std::string_view text) {
    if (text.size() <= 5) {
        if (is_among(text, null_words)) {
            return Kind::Null;
        }
        if (is_among(text, true_words) || is_among(text, false_words)) {
            return Kind::Bool;
        }
        if (is_among(text, non_finite_words)) {
            return Kind::Number;
        }
    }
    return read_number(text) ? Kind::Number : Kind::String;
}

bool is_true_word(std::string_view text) {
    return is_among(text, true_words);
}

std::string json_number(std::string_view text) {
    return read_number(text).value_or(std::string(text));
}

}  // namespace gpuspec::document
