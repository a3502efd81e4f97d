#include "gpuspec/core/word_finder.hpp"

#include <bit>

namespace gpuspec {

WordFinder::WordFinder(const Strings& words) {
    for (const std::string& word : words) {
        const std::uint64_t group = std::uint64_t{1} << (words_.size() % groups);
        for (const std::string& spelling : {words_.emplace_back(to_lower(word)), to_upper(word)}) {
            for (std::size_t i = 0; i < shortest_word; ++i) {
                leads_[i][static_cast<unsigned char>(spelling.at(i))] |= group;
            }
        }
    }
}

std::optional<std::size_t> WordFinder::word_at(std::string_view text, std::uint64_t candidates) const {
    const auto is_same = [](char written, char lower) {
        return (is_upper(written) ? written - 'A' + 'a' : written) == lower;
    };
    std::optional<std::size_t> first;
    for (; candidates != 0; candidates &= candidates - 1) {
        for (auto index = static_cast<std::size_t>(std::countr_zero(candidates));
             index < first.value_or(words_.size()); index += groups) {
            if (std::ranges::equal(text.substr(0, words_[index].size()), words_[index], is_same)) {
                first = index;
            }
        }
    }
    return first;
}

std::optional<WordFinder::Match> WordFinder::find(std::string_view text, std::size_t from) const {
    const auto groups_at = [&](std::size_t at, std::size_t i) {
        return leads_[i][static_cast<unsigned char>(text[at + i])];
    };
    for (std::size_t at = from; at + shortest_word <= text.size(); ++at) {
        const std::uint64_t candidates = groups_at(at, 0) & groups_at(at, 1) & groups_at(at, 2);
        if (const auto index = candidates != 0 ? word_at(text.substr(at), candidates) : std::nullopt) {
            return Match{at, *index};
        }
    }
    return std::nullopt;
}

}  // namespace gpuspec
