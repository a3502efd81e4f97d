#include "pairing.hpp"

#include <set>

namespace gpuspec::document {
namespace {

/// The items from `begin` to before `end`.
struct Run {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// 0 for items that are better removed and added.
std::size_t likeness(const Node& old, const Node& wanted) {
    constexpr std::size_t most_entries = 16;
    const bool is_same_item = old.offset() == wanted.offset();
    if (old == wanted) {
        return (is_same_item ? 5 : 4) * most_entries;
    }
    if (is_same_item) {
        return 3 * most_entries;
    }
    std::size_t score = old.is_map() || wanted.is_map() ? 0 : 1;
    for (std::size_t i = 0; i < std::min(old.entries().size(), most_entries); ++i) {
        if (const Entry* entry = wanted.find(old.entries()[i].key)) {
            score += entry->value == old.entries()[i].value ? 2 : 1;
        }
    }
    return score;
}

class Pairing {
public:
    Pairing(const std::vector<Node>& old, const std::vector<Node>& wanted)
        : origins(wanted.size()), old_(old), wanted_(wanted) {}

    Origins origins;

    void pair(Run old, Run wanted) {
        while (old.size() > 0 && wanted.size() > 0 && old_[old.begin] == wanted_[wanted.begin]) {
            origins[wanted.begin++] = old.begin++;
        }
        while (old.size() > 0 && wanted.size() > 0 && old_[old.end - 1] == wanted_[wanted.end - 1]) {
            origins[--wanted.end] = --old.end;
        }
        constexpr std::size_t most_comparisons = 10'000;
        if (old.size() * wanted.size() <= most_comparisons) {
            pair_best(old, wanted);
        } else {
            pair_by_offset(old, wanted);
        }
    }

private:
    /// As for the longest common subsequence, with weights.
    void pair_best(Run old, Run wanted) {
        std::vector<std::vector<std::size_t>> best(old.size() + 1,
                                                   std::vector<std::size_t>(wanted.size() + 1));
        for (std::size_t i = old.size(); i-- > 0;) {
            for (std::size_t j = wanted.size(); j-- > 0;) {
                best[i][j] =
                    std::max({best[i + 1][j], best[i][j + 1],
                              best[i + 1][j + 1] + likeness(old_[old.begin + i], wanted_[wanted.begin + j])});
            }
        }
        for (std::size_t i = 0, j = 0; i < old.size() && j < wanted.size();) {
            const std::size_t score = likeness(old_[old.begin + i], wanted_[wanted.begin + j]);
            if (score > 0 && best[i][j] == best[i + 1][j + 1] + score) {
                origins[wanted.begin + j++] = old.begin + i++;
            } else {
                ++(best[i][j] == best[i + 1][j] ? i : j);
            }
        }
    }

    void pair_by_offset(Run old, Run wanted) {
        std::set<std::pair<Offset, std::size_t>> places;
        for (std::size_t i = old.begin; i < old.end; ++i) {
            places.emplace(old_[i].offset(), i);
        }
        for (std::size_t j = wanted.begin; j < wanted.end; ++j) {
            const auto place = places.lower_bound({wanted_[j].offset(), old.begin});
            if (place != places.end() && place->first == wanted_[j].offset()) {
                origins[j] = place->second;
                old.begin = place->second + 1;
            }
        }
    }

    const std::vector<Node>& old_;
    const std::vector<Node>& wanted_;
};

}  // namespace

Origins pair_items(const std::vector<Node>& old, const std::vector<Node>& wanted) {
    Pairing pairing(old, wanted);
    pairing.pair({0, old.size()}, {0, wanted.size()});
    return std::move(pairing.origins);
}

}  // namespace gpuspec::document
