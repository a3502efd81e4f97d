#include "gpuspec/core/suggest.hpp"

#include <numeric>

#include <fmt/core.h>

namespace gpuspec {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> before(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        before.swap(previous);
        previous.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] =
                std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], before[j - 2] + 1);
            }
        }
    }
    return row.back();
}

Strings nearest_names(std::string_view word, const Strings& candidates) {
    constexpr std::size_t most_suggestions = 3;
    constexpr std::size_t longest_word = 300;
    Strings nearest;
    if (word.size() > longest_word) {
        return nearest;
    }
    const std::string lower = to_lower(word);
    std::size_t best = std::clamp<std::size_t>(word.size() / 3, 1, 5);
    for (const std::string& candidate : candidates) {
        if (candidate.size() > word.size() + best || word.size() > candidate.size() + best) {
            continue;
        }
        const std::size_t distance = edit_distance(lower, to_lower(candidate));
        if (distance < best) {
            best = distance;
            nearest.clear();
        }
        if (distance == best && nearest.size() < most_suggestions) {
            append_unique(nearest, candidate);
        }
    }
    return nearest;
}

std::string did_you_mean(std::string_view word, const Strings& candidates, std::string_view otherwise) {
    const Strings nearest = nearest_names(word, candidates);
    return nearest.empty() ? std::string(otherwise) : fmt::format("did you mean {}?", enumerate(nearest));
}

}  // namespace gpuspec
