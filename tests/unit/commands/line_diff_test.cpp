#include "../../../src/commands/line_diff.hpp"

#include <random>

#include <doctest/doctest.h>

#include "gpuspec/core/text.hpp"

using namespace gpuspec;
using commands::unified_hunks;

namespace {

/// A line for each character.
std::string lines(std::string_view letters) {
    std::string text;
    for (const char letter : letters) {
        text += {letter, '\n'};
    }
    return text;
}

std::size_t count_edits(const std::string& hunks) {
    return std::ranges::count_if(split(hunks, '\n'), [](std::string_view line) {
        return line.starts_with('+') || line.starts_with('-');
    });
}

std::size_t fewest_edits(std::string_view before, std::string_view after) {
    std::vector<std::size_t> common(after.size() + 1);
    for (const char letter : before) {
        const std::vector<std::size_t> above = common;
        for (std::size_t at = 0; at < after.size(); ++at) {
            common[at + 1] = letter == after[at] ? above[at] + 1 : std::max(common[at], above[at + 1]);
        }
    }
    return before.size() + after.size() - 2 * common.back();
}

/// Fails unless the lines that the hunks keep or remove are where they say.
std::string patched(const std::string& before, const std::string& hunks) {
    std::vector<std::string_view> old_lines = split(before, '\n');
    std::size_t next = 0;
    std::string after;
    const auto copy_up_to = [&](std::size_t end) {
        for (; next < end; ++next) {
            after.append(old_lines.at(next)).append("\n");
        }
    };
    for (const std::string_view line : split(hunks, '\n')) {
        if (line.starts_with("@@")) {
            copy_up_to(std::max(std::stoul(std::string(line.substr(4))), 1UL) - 1);
        } else if (line.starts_with('+')) {
            after.append(line.substr(1)).append("\n");
        } else if (!line.empty()) {
            REQUIRE(old_lines.at(next) == line.substr(1));
            line.starts_with('-') ? static_cast<void>(++next) : copy_up_to(next + 1);
        }
    }
    copy_up_to(std::ranges::count(before, '\n'));
    return after;
}

std::string random_letters(std::mt19937& random, std::size_t count) {
    std::string letters(count, 'a');
    const unsigned kinds = 2 + random() % 6;
    std::ranges::generate(letters, [&] { return static_cast<char>('a' + random() % kinds); });
    return letters;
}

}  // namespace

TEST_CASE("a hunk has three lines of context, and joins the next where those meet") {
    CHECK(unified_hunks(lines("abc"), lines("abc")).empty());
    CHECK(unified_hunks(lines("abcdefghi"), lines("abcdXfghi")) ==
          "@@ -2,7 +2,7 @@\n b\n c\n d\n-e\n+X\n f\n g\n h\n");
    CHECK(unified_hunks(lines("abcdefgh"), lines("bcdefg")) ==
          "@@ -1,8 +1,6 @@\n-a\n b\n c\n d\n e\n f\n g\n-h\n");
    CHECK(unified_hunks(lines("abcdefghi"), lines("bcdefgh")) ==
          "@@ -1,4 +1,3 @@\n-a\n b\n c\n d\n@@ -6,4 +5,3 @@\n f\n g\n h\n-i\n");
}

TEST_CASE("a diff tells of empty texts and of a missing last newline") {
    CHECK(unified_hunks("a\n", "") == "@@ -1 +0,0 @@\n-a\n");
    CHECK(unified_hunks("", "a\n") == "@@ -0,0 +1 @@\n+a\n");
    CHECK(unified_hunks("a", "a\n") == "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n");
    CHECK(unified_hunks("a\nb", "c\nb") == "@@ -1,2 +1,2 @@\n-a\n+c\n b\n\\ No newline at end of file\n");
}

TEST_CASE("a diff is right, and as short as can be") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        const std::string before = random_letters(random, random() % 40);
        const std::string after = random_letters(random, random() % 40);
        CAPTURE(before);
        CAPTURE(after);
        const std::string hunks = unified_hunks(lines(before), lines(after));
        CHECK(patched(lines(before), hunks) == lines(after));
        CHECK(count_edits(hunks) == fewest_edits(before, after));
    }
}

TEST_CASE("a diff of thousands of edits among lines that repeat stays right and short") {
    std::string before;
    std::string after;
    constexpr std::size_t documents = 3000;
    for (std::size_t index = 0; index < documents; ++index) {
        before += "abcdefghij";
        after += "abcefghbij";
    }
    const std::string hunks = unified_hunks(lines(before), lines(after));
    CHECK(patched(lines(before), hunks) == lines(after));
    CHECK(count_edits(hunks) <= 2 * documents + 10);
}
