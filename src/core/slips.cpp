#include "gpuspec/core/slips.hpp"

#include "gpuspec/core/suggest.hpp"

namespace gpuspec {
namespace {

/// The candidates whose letters and digits pass.
template <class Predicate>
Strings select(const Strings& candidates, Predicate passes) {
    Strings passing;
    for (const std::string& candidate : candidates) {
        if (passes(letters_and_digits(candidate))) {
            append_unique(passing, candidate);
        }
    }
    return passing;
}

std::optional<std::string> sole(const Strings& names) {
    return names.size() == 1 ? std::optional(names.front()) : std::nullopt;
}

}  // namespace

std::string letters_and_digits(std::string_view text) {
    std::string kept = to_lower(text);
    std::erase_if(kept, [](char c) { return !is_alnum(c); });
    return kept;
}

std::optional<std::string> sole_spelling(std::string_view word, const Strings& candidates) {
    const std::string written = letters_and_digits(word);
    return sole(select(candidates, [&](const std::string& real) { return real == written; }));
}

std::optional<std::string> sole_near_name(std::string_view word, const Strings& candidates) {
    if (auto spelling = sole_spelling(word, candidates)) {
        return spelling;
    }
    constexpr std::size_t longest_short_name = 4;
    const std::string written = letters_and_digits(word);
    const auto meant = sole(select(candidates, [&](const std::string& real) {
        return written.size() <= real.size() + 1 && edit_distance(written, real) <= 1;
    }));
    const std::string real = letters_and_digits(meant.value_or(""));
    return real.size() > longest_short_name || written == real + "s" ? meant : std::nullopt;
}

}  // namespace gpuspec
