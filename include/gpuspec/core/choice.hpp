#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "gpuspec/core/text.hpp"

namespace gpuspec {

namespace detail {

template <const auto& Words>
constexpr auto joined = [] {
    constexpr std::size_t longest_word = 24;
    std::array<char, Words.words.size() * longest_word> text{};
    auto end = text.begin();
    for (const std::string_view word : Words.words) {
        end = std::ranges::copy(word, end).out;
        *end++ = '|';
    }
    end[-1] = '\0';
    return text;
}();

}  // namespace detail

/// The words for an enum's values, in the order of its declaration.
template <class Enum, std::size_t Size>
struct Choices {
    std::array<std::string_view, Size> words;

    constexpr std::string_view operator[](Enum value) const { return words[static_cast<std::size_t>(value)]; }

    [[nodiscard]] constexpr std::optional<Enum> find(std::string_view word) const {
        for (std::size_t i = 0; i < Size; ++i) {
            if (words[i] == word) {
                return static_cast<Enum>(i);
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] constexpr std::array<Enum, Size> values() const {
        std::array<Enum, Size> listed{};
        for (std::size_t i = 0; i < Size; ++i) {
            listed[i] = static_cast<Enum>(i);
        }
        return listed;
    }

    [[nodiscard]] Strings all() const { return {words.begin(), words.end()}; }
};

/// From a table that has a row for each value, in the same order.
template <class Enum, class Row, std::size_t Size>
constexpr Choices<Enum, Size> choices_of(const std::array<Row, Size>& rows, std::string_view Row::* word) {
    Choices<Enum, Size> choices{};
    std::ranges::transform(rows, choices.words.begin(), word);
    return choices;
}

/// The words with '|' between them, as help shows a choice.
template <const auto& Words>
constexpr std::string_view alternatives() {
    return {detail::joined<Words>.data()};
}

}  // namespace gpuspec
