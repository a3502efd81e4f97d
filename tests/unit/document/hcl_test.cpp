#include "gpuspec/document/hcl.hpp"

#include <doctest/doctest.h>

using namespace gpuspec::document;

TEST_CASE("text stays text in HCL") {
    CHECK(hcl_string("${a} %{b} \"c\"\\\n") == R"("$${a} %%{b} \"c\"\\\u000a")");
    CHECK(to_hcl(Node::map({{"for", "a"}, {"a.b/c", Node::number(1)}})) ==
          "\"for\"   = \"a\"\n\"a.b/c\" = 1\n");
}
