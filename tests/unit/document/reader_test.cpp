#include "gpuspec/document/reader.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gpuspec/document/writer.hpp"

using namespace gpuspec;
using namespace gpuspec::document;

namespace {

std::string describe(const Diagnostic& fault) {
    return fmt::format("{}:{}: {}", fault.position.line, fault.position.column, fault.message);
}

/// Each object as one line of JSON, or its fault.
std::string read(std::string bytes) {
    const Decoded decoded = decode("f", std::move(bytes));
    if (decoded.fault) {
        return describe(*decoded.fault);
    }
    Strings results;
    for (const Piece& piece : split_objects(*decoded.source)) {
        Parsed parsed = as_manifest(*decoded.source, piece, parse(*decoded.source, piece));
        if (parsed.fault) {
            results.push_back(describe(*parsed.fault));
        }
        for (const Node& object : objects_of(std::move(parsed.root))) {
            results.push_back(to_json(object, JsonLayout::OneLine));
        }
    }
    return join(results, " ");
}

std::string repeat(std::string_view text, int times) {
    std::string out;
    for (int i = 0; i < times; ++i) {
        out += text;
    }
    return out;
}

}  // namespace

TEST_CASE("scalars have the types that kubectl gives them") {
    CHECK(read("[on, y, 1e3, 0755, 1_000, 0x1F, .5, 1.0, ~, 08]") ==
          "[true,true,1000,493,1000,31,0.5,1,null,8]");
    CHECK(read("[2x2, 1:30, 2024-01-01, 'on', !!str 1, -1e999999999]") ==
          R"(["2x2","1:30","2024-01-01","on","1","-1e999999999"])");
    CHECK(read(R"(a: "\_")") == "{\"a\":\"\xC2\xA0\"}");
}

TEST_CASE("merge keys apply in order and the last equal key wins") {
    CHECK(read("a: &a {p: 1, q: 1}\nb: {<<: *a, q: 2}") == R"({"a":{"p":1,"q":1},"b":{"p":1,"q":2}})");
    CHECK(read("{p: 1, <<: [{p: 2}, {p: 3}]}") == R"({"p":2})");
    CHECK(read("a: 1\na: 2") == R"({"a":2})");
}

TEST_CASE("files as people save them read alike") {
    using namespace std::string_literals;
    for (const std::string& text : {"a: é\r\n"s,
                                    "\xEF\xBB\xBF"
                                    "a: é"s,
                                    "\xFF\xFE"
                                    "a\0:\0 \0\xE9\0"s,
                                    "\xFE\xFF\0a\0:\0 \0\xE9"s, "%YAML 1.1\n---\n# c\n---\na: é\n...\n---\n"s,
                                    "---\n{\"a\": \"é\"}\n...\n"s, "{\"a\": é,} # c"s}) {
        CHECK(read(text) == R"({"a":"é"})");
    }
    CHECK(read("{\"a\":1}{\"a\":2}\n{\"a\":3}") == R"({"a":1} {"a":2} {"a":3})");
}

TEST_CASE("a fault names its cause and costs one document") {
    CHECK(read(",\n---\na: 1") == R"(1:1: stray comma {"a":1})");
    CHECK(read("```yaml\na: 1\n```\n") == "1:1: this is the fence of a Markdown code block");
    CHECK(read("a: [1,,2]") == "1:7: stray comma");
    CHECK(read("a: \"open\nb: 1\n") == "1:4: this quote is never closed");
    CHECK(read("a: \"open\nb: \"x\"\n") == "1:4: this quote is never closed");
    CHECK(read("a:\n\tb: 1\n") == "2:1: this line is indented with a tab");
    CHECK(read("a:\n\xC2\xA0\xC2\xA0"
               "b: 1\n") == "2:1: a non-breaking space stands where a space belongs");
    CHECK(read("{“a”: 1}") == "1:2: a curly quote stands where a straight one belongs");
    CHECK(read("a: {{ .Values.a }}") == "1:4: this is an unrendered template");
    CHECK(read("{\"a\": [1, 2") == "1:12: the JSON stops short");
    CHECK(read("a: caf\xE9") ==
          "1:7: byte 0xE9 is not UTF-8: the file has another encoding, such as Windows-1252");
    CHECK(read("a: \x01") == "1:4: the file holds binary data (byte 0x01)");
}

TEST_CASE("a binary value must be base64") {
    CHECK(read("a: !!binary |\n  aGk=") == R"({"a":"hi"})");
    CHECK(read("a: !!binary é") == "1:4: this !!binary value is not base64");
}

TEST_CASE("a null key is refused however it is written") {
    CHECK(read("~: 1") == "1:1: a key is empty or null");
    CHECK(read("!!null null: 1") == "1:1: a key is empty or null");
    CHECK(read("a: &n ~\n*n : 1") == "1:4: a key is empty or null");
}

TEST_CASE("a tagged scalar's escapes become UTF-8") {
    CHECK(read(R"(a: !!int "1\_2")") == "{\"a\":\"1\u00A02\"}");
}

TEST_CASE("limits are enforced") {
    CHECK(read("a: &x [*x]") == "1:8: this alias is inside its own anchor, which makes a cycle");
    CHECK(read(repeat("[", 200) + repeat("]", 200)).starts_with("[[["));
    CHECK(read(repeat("[", 201) + repeat("]", 201)) ==
          "1:201: values nest deeper than the limit of 200 levels");
    CHECK(read(repeat("{\"a\":", 300)) == "1:1001: values nest deeper than the limit of 200 levels");
    std::string bomb = "a0: &a0 [1]\n";
    for (int i = 1; i < 9; ++i) {
        bomb += fmt::format("a{0}: &a{0} [{1}1]\n", i, repeat(fmt::format("*a{},", i - 1), 10));
    }
    CHECK(read(bomb).ends_with("aliases add more than the limit of 1,000,000 nodes"));
}

TEST_CASE("a large list is split into the same objects as a small one") {
    const std::string filler(100, 'x');
    const std::string item = fmt::format(R"({{"a":"{}","apiVersion":"v1","kind":"Pod"}})", filler);
    for (const int count : {2, 2000}) {
        const std::string expected = join(Strings(count, item), " ");
        const std::string yaml =
            "apiVersion: v1\nitems:\n" + repeat("- a: " + filler + "\n# c\n", count) + "kind: PodList\n";
        const std::string json = R"({"items": [)" + join(Strings(count, item), ",") + R"(], "kind": "List"})";
        for (const std::string& text : {yaml, json}) {
            CHECK(read(text) == expected);
            CHECK(split_objects(Source("f", text)).size() == (count == 2 ? 1 : count));
        }
    }
}

TEST_CASE("a word on the last line is no key") {
    for (const char* text : {"a: 1\nEOF\n", "a: 1\nEOF"}) {
        CHECK(read(text) == "2:1: this line is no 'key: value'");
    }
    for (const char* text : {"a: 1\nb:\n", "a: 1\nb:", "a: 1\n? b\n", "{a: 1, b}"}) {
        CHECK(read(text) == read("a: 1\nb: null\n"));
    }
}

TEST_CASE("a word after a list that is read item by item is found too") {
    const std::string list = "# a\n---\nkind: List\nitems:\n" + repeat("- {a: 1}\n", 20'000);
    CHECK(read(list + "EOF\n").ends_with(" 20005:1: this line is no 'key: value'"));
    CHECK_FALSE(contains(read(list + "metadata:\n"), "this line"));
}

TEST_CASE("line ends that were converted twice are named") {
    CHECK(read("a:\r\r\n  b: 1\r\r\n") == "1:3: a carriage return stands without a line feed");
    CHECK_FALSE(contains(read("a: 1\r\n  b: 1\r\n"), "carriage"));
}

TEST_CASE("a bracket that is never closed is named") {
    CHECK(read("{a: [") == "1:1: this bracket is never closed");
}
