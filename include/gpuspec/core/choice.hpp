#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "gpuspec/core/text.hpp"

namespace gpuspec {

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

    [[nodiscard]] Strings all() const { return {words.begin(), words.end()}; }
};

}  // namespace gpuspec
