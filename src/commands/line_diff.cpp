// Myers, "An O(ND) Difference Algorithm and Its Variations", in stretches of a bounded number of edits.
#include "line_diff.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include "gpuspec/document/markers.hpp"

namespace gpuspec::commands {
namespace {

using Index = std::ptrdiff_t;
/// Each with its '\n', if it has one.
using Lines = std::vector<std::string_view>;
/// Equal lines have equal ids.
using Ids = std::vector<Index>;

constexpr Index context_lines = 3;
/// A search takes the square of this in time and memory.
constexpr Index most_edits_in_search = 1024;

/// A place in each of the two texts.
struct Point {
    Index before = 0;
    Index after = 0;
};

Lines lines_of(std::string_view text) {
    Lines lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, document::next_line(text, 0)));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

/// The shortest way from a point to the end, or else the furthest that the most edits allowed can get.
class Search {
public:
    Search(const Ids& before, const Ids& after, Point start)
        : before_(std::span(before).subspan(start.before)),
          after_(std::span(after).subspan(start.after)),
          start_(start) {}

    /// Adds the equal lines on that way to `matches`, and returns where it ends.
    Point run(std::vector<Point>& matches) {
        do {
            add_edit();
        } while (std::ssize(reach_) <= most_edits_in_search &&
                 progress_ < std::ssize(before_) + std::ssize(after_));
        const std::size_t known = matches.size();
        Index removals = best_removals_;
        for (Index edits = std::ssize(reach_) - 1; edits >= 0; --edits) {
            const Step step = step_to(edits, removals);
            for (Index line = reach_[edits][removals] - 1; line >= step.line; --line) {
                matches.push_back(absolute(point_at(line, edits, removals)));
            }
            removals -= step.is_removal ? 1 : 0;
        }
        std::reverse(matches.begin() + static_cast<Index>(known), matches.end());
        return absolute(point_at(reach_.back()[best_removals_], std::ssize(reach_) - 1, best_removals_));
    }

private:
    static constexpr Index unreachable = -2;

    /// The last edit of a way, and the line of `before_` that it leads to.
    struct Step {
        Index line = 0;
        bool is_removal = false;
    };

    static Point point_at(Index line, Index edits, Index removals) {
        return {line, line - removals + (edits - removals)};
    }

    [[nodiscard]] Point absolute(Point point) const {
        return {start_.before + point.before, start_.after + point.after};
    }

    [[nodiscard]] Step step_to(Index edits, Index removals) const {
        if (edits == 0) {
            return {};
        }
        const auto if_inside = [&](Index line) {
            const bool is_inside =
                line <= std::ssize(before_) && point_at(line, edits, removals).after <= std::ssize(after_);
            return line >= 0 && is_inside ? line : unreachable;
        };
        const Index by_removal = removals > 0 ? if_inside(reach_[edits - 1][removals - 1] + 1) : unreachable;
        const Index by_addition = removals < edits ? if_inside(reach_[edits - 1][removals]) : unreachable;
        return {std::max(by_removal, by_addition), by_removal > by_addition};
    }

    void add_edit() {
        const Index edits = std::ssize(reach_);
        std::vector<Index>& reach = reach_.emplace_back(edits + 1, unreachable);
        for (Index removals = 0; removals <= edits; ++removals) {
            Point at = point_at(step_to(edits, removals).line, edits, removals);
            if (at.before == unreachable) {
                continue;
            }
            while (at.before < std::ssize(before_) && at.after < std::ssize(after_) &&
                   before_[at.before] == after_[at.after]) {
                at = {at.before + 1, at.after + 1};
            }
            reach[removals] = at.before;
            if (at.before + at.after > progress_) {
                progress_ = at.before + at.after;
                best_removals_ = removals;
            }
        }
    }

    std::span<const Index> before_;
    std::span<const Index> after_;
    Point start_;
    /// By the number of edits, and of removals among them: how many lines of `before_` a way can pass.
    std::vector<std::vector<Index>> reach_;
    Index progress_ = -1;  ///< The most lines of both texts that a way has passed.
    Index best_removals_ = 0;
};

/// The lines of one text that the other has too. No other line can match.
struct SharedLines {
    Ids ids;
    std::vector<Index> numbers;

    SharedLines(const Ids& own, const Ids& other, std::size_t id_count) {
        std::vector<bool> is_shared(id_count);
        for (const Index id : other) {
            is_shared[id] = true;
        }
        for (Index number = 0; number < std::ssize(own); ++number) {
            if (is_shared[own[number]]) {
                ids.push_back(own[number]);
                numbers.push_back(number);
            }
        }
    }
};

/// The lines that stay, in order.
std::vector<Point> match_lines(const Lines& before, const Lines& after) {
    std::unordered_map<std::string_view, Index> known;
    const auto ids_of = [&](const Lines& lines) {
        Ids ids;
        for (const std::string_view line : lines) {
            ids.push_back(known.try_emplace(line, std::ssize(known)).first->second);
        }
        return ids;
    };
    const Ids ids_before = ids_of(before);
    const Ids ids_after = ids_of(after);
    const SharedLines old_lines(ids_before, ids_after, known.size());
    const SharedLines new_lines(ids_after, ids_before, known.size());
    std::vector<Point> matches;
    for (Point at; at.before < std::ssize(old_lines.ids) && at.after < std::ssize(new_lines.ids);) {
        at = Search(old_lines.ids, new_lines.ids, at).run(matches);
    }
    for (Point& match : matches) {
        match = {old_lines.numbers[match.before], new_lines.numbers[match.after]};
    }
    return matches;
}

/// Lines that go, and those that take their place.
struct Difference {
    Point begin;
    Point end;
};

std::vector<Difference> find_differences(const Lines& before, const Lines& after) {
    std::vector<Point> matches = match_lines(before, after);
    matches.push_back({std::ssize(before), std::ssize(after)});
    std::vector<Difference> differences;
    Point next;
    for (const Point& match : matches) {
        if (match.before > next.before || match.after > next.after) {
            differences.push_back({next, match});
        }
        next = {match.before + 1, match.after + 1};
    }
    return differences;
}

/// An empty range is named by the line before it.
std::string range_of(Index begin, Index end) {
    return end - begin == 1 ? std::to_string(end)
                            : fmt::format("{},{}", begin + (end > begin ? 1 : 0), end - begin);
}

void add_hunk(const Lines& before, const Lines& after, std::span<const Difference> differences,
              std::string& out) {
    const auto add = [&](char mark, const Lines& lines, Index begin, Index end) {
        for (const std::string_view line : std::span(lines).subspan(begin, end - begin)) {
            out.append(1, mark).append(line).append(
                line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
        }
    };
    const Point first = differences.front().begin;
    const Point last = differences.back().end;
    const Index leading = std::min(context_lines, first.before);
    const Index trailing = std::min(context_lines, std::ssize(before) - last.before);
    out += fmt::format("@@ -{} +{} @@\n", range_of(first.before - leading, last.before + trailing),
                       range_of(first.after - leading, last.after + trailing));
    Index shown = first.before - leading;
    for (const auto& [begin, end] : differences) {
        add(' ', before, shown, begin.before);
        add('-', before, begin.before, end.before);
        add('+', after, begin.after, end.after);
        shown = end.before;
    }
    add(' ', before, shown, shown + trailing);
}

}  // namespace

std::string unified_hunks(std::string_view before, std::string_view after) {
    const Lines old_lines = lines_of(before);
    const Lines new_lines = lines_of(after);
    const std::vector<Difference> differences = find_differences(old_lines, new_lines);
    std::string out;
    auto first = differences.begin();
    for (auto last = first; last != differences.end(); ++last) {
        if (last + 1 == differences.end() || last[1].begin.before - last->end.before > 2 * context_lines) {
            add_hunk(old_lines, new_lines, {first, last + 1}, out);
            first = last + 1;
        }
    }
    return out;
}

}  // namespace gpuspec::commands
