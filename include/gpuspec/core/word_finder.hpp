#pragma once

#include <array>

#include "gpuspec/core/text.hpp"

namespace gpuspec {

/// Searches for many words in one pass, in any case of their ASCII letters.
class WordFinder {
public:
    struct Match {
        std::size_t at = 0;
        std::size_t word = 0;  ///< Its index among the words.
    };

    static constexpr std::size_t shortest_word = 3;

    explicit WordFinder(const Strings& words);

    /// The first that starts at `from` or later. Of several at one place, the first of the words.
    [[nodiscard]] std::optional<Match> find(std::string_view text, std::size_t from = 0) const;
    [[nodiscard]] const std::string& word(const Match& match) const { return words_[match.word]; }

private:
    static constexpr std::size_t groups = 64;

    [[nodiscard]] std::optional<std::size_t> word_at(std::string_view text, std::uint64_t candidates) const;

    Strings words_;
    /// For each of the first bytes of a word and each value, a bit for each group of words that has it there.
    std::array<std::array<std::uint64_t, 256>, shortest_word> leads_{};
};

}  // namespace gpuspec
