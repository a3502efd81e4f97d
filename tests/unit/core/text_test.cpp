#include "gpuspec/core/text.hpp"

#include <doctest/doctest.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/core/source.hpp"
#include "gpuspec/core/suggest.hpp"

using namespace gpuspec;

TEST_CASE("UTF-8 is checked and written") {
    std::string text;
    for (const char32_t code_point : {U'a', U'é', U'語', U'😀'}) {
        append_utf8(text, code_point);
    }
    CHECK(text == "aé語😀");
    CHECK(find_invalid_utf8(text) == std::string::npos);
    CHECK(find_invalid_utf8("0123456789\xE9t") == 10);
    CHECK(find_invalid_utf8("\xED\xA0\x80") == 0);
}

TEST_CASE("shell words keep their text") {
    CHECK(shell_word("a=b,c") == "a=b,c");
    CHECK(shell_word("it's $x") == "'it'\\''s $x'");
    CHECK(shell_word("") == "''");
}

TEST_CASE("names follow the API server's rules") {
    CHECK_FALSE(extended_resource_fault("nvidia.com/mig-1g.5gb.me").has_value());
    for (const char* key :
         {"gpu", "a/b/c", "NVIDIA.com/gpu", "nvidia.com/mig-1g.5gb+me", "alpha.kubernetes.io/gpu"}) {
        CHECK(extended_resource_fault(key).has_value());
    }
    CHECK(to_dns_label("_A100-40GB 1g.5gb+") == "a100-40gb-1g-5gb");
}

TEST_CASE("only near names are suggested") {
    CHECK(did_you_mean("quantiy", {"quantity", "partition"}, "none") == "did you mean quantity?");
    CHECK(did_you_mean("zebra", {"quantity"}, "none") == "none");
    CHECK(edit_distance("gpu", "gup") == 1);
}

TEST_CASE("columns count characters, across blocks and CRLF") {
    const Source source("f", std::string(5000, '\n') + "é: x\r\n");
    const Position position = source.position(5004);
    CHECK(position.line == 5001);
    CHECK(position.column == 4);
    CHECK(position.excerpt == "é: x");
    CHECK(position.caret == 4);
}
