#include <array>
#include <random>

#include <doctest/doctest.h>

#include "same_reading.hpp"

using namespace gpuspec;
using namespace gpuspec::document;

TEST_CASE("the members of long sections are parsed apart") {
    const Source source("a.yaml",
                        "resources:\n  a: {gpu: T4}\n  # b\n  b:\n    gpu: L4\n"
                        "workloads:\n- name: a\n  args: [x]\n- name: b\nstrict: true\n");
    const Piece piece = split_documents(source).front();
    std::size_t parts = 0;
    const ForEach backwards = [&](std::size_t count, const std::function<void(std::size_t)>& work) {
        for (parts = count; count > 0; --count) {
            work(count - 1);
        }
    };
    const Parsed joined = parse_in_parts(source, piece, backwards, 1).value_or(Parsed());
    CHECK(is_identical(joined.root, parse(source, piece).root));
    CHECK(parts == 3);
}

TEST_CASE("a comment that touches a marker is no section") {
    const Source source("a.yaml", "---#a: 1\n");
    CHECK(reads_the_same_in_parts(source, split_documents(source).front()));
}

TEST_CASE("a document reads the same in parts as whole, wherever its indentation misleads") {
    static constexpr std::array<std::string_view, 8> starts{"", "  ", "  ", "  ", "  - ", "- ", "    ", " "};
    static constexpr std::array<std::string_view, 24> rests{
        "a: 1",    "b: 2",      "c: “3”",     "d: [x]",    "e: {f: g}", "x: 1",     "h:",    "i: |+",
        "j: >+",   "k: \"open", "shut\"",     "l: [open,", "shut]",     "word",     "",      "# note",
        "m: &n 1", "o: *n",     "<<: {a: 2}", "? p",       ": q",       "r: !!map", "s: &t", "u: 1\r"};
    std::mt19937 random(1);
    for (int round = 0; round < 5000; ++round) {
        std::string text = "top:\n";
        for (auto lines = 2 + random() % 4; lines > 0; --lines) {
            text += starts[random() % starts.size()];
            text += rests[random() % rests.size()];
            text += '\n';
        }
        INFO(text);
        const Source source("a.yaml", text);
        REQUIRE(reads_the_same_in_parts(source, split_documents(source).front()));
    }
}
