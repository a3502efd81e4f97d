#pragma once

#include "gpuspec/core/source.hpp"
#include "gpuspec/core/text.hpp"

namespace gpuspec::document {

/// A text in which each word is one letter. yaml-cpp spends most of its time testing every character of a
/// scalar for its end, and the letters within a word play no part in YAML's structure.
class Abridged {
public:
    /// Escapes, anchors, tags, block headers and directives give letters a meaning.
    static bool suits(std::string_view text) {
        return std::ranges::none_of(std::string_view("\\&*!|>%"),
                                    [&](char c) { return text.find(c) != std::string_view::npos; });
    }

    explicit Abridged(std::string_view text) : original_(text) {
        for (std::size_t at = 0; at < text.size();) {
            if (!is_alnum(text[at])) {
                text_ += text[at++];
                continue;
            }
            const std::size_t begin = at;
            while (at < text.size() && (is_alnum(text[at]) || text[at] == '.' || text[at] == '-' ||
                                        text[at] == '/' || text[at] == '_')) {
                ++at;
            }
            words_.push_back(
                {static_cast<Offset>(text_.size()), static_cast<Offset>(begin), static_cast<Offset>(at)});
            text_ += stand_in;
        }
    }

    [[nodiscard]] std::string_view text() const { return text_; }

    [[nodiscard]] std::size_t original_index(std::size_t index) const {
        const auto next = first_word_from(index);
        return next == words_.begin() ? index : next[-1].end + (index - next[-1].index - 1);
    }

    /// The scalar that starts at `index`, with its words put back.
    [[nodiscard]] std::string restore(std::size_t index, std::string_view scalar) const {
        std::string out;
        auto word = first_word_from(index);
        for (const char c : scalar) {
            if (c == stand_in && word != words_.end()) {
                out += original_.substr(word->begin, word->end - word->begin);
                ++word;
            } else {
                out += c;
            }
        }
        return out;
    }

private:
    static constexpr char stand_in = 'x';

    struct Word {
        Offset index;  ///< Of its stand-in.
        Offset begin;
        Offset end;
    };

    [[nodiscard]] std::vector<Word>::const_iterator first_word_from(std::size_t index) const {
        return std::ranges::lower_bound(words_, index, std::less(), &Word::index);
    }

    std::string_view original_;
    std::string text_;
    std::vector<Word> words_;
};

}  // namespace gpuspec::document
