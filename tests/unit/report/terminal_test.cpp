#include "gpuspec/report/terminal.hpp"

#include <doctest/doctest.h>

using namespace gpuspec::report;

TEST_CASE("nothing that a terminal obeys gets through") {
    CHECK(printable("a\x1B[2J\r\n\xC2\x9B\xFF é") == "a\\x1b[2J\\x0d\\n\\x9b\\xff é");
}

TEST_CASE("columns line up under wide and combining characters") {
    CHECK(to_table({{"A", "B"}, {"日本", ""}, {"e\xCC\x81", "x"}}) == "A     B\n日本  -\ne\xCC\x81     x\n");
}
