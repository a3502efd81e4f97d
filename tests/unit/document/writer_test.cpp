#include "gpuspec/document/writer.hpp"

#include <array>
#include <random>

#include <doctest/doctest.h>

#include "gpuspec/document/reader.hpp"

using namespace gpuspec;
using namespace gpuspec::document;

namespace {

std::string random_text(std::mt19937& random) {
    static constexpr std::array<std::string_view, 44> parts{"a",
                                                            "on",
                                                            "1",
                                                            "0",
                                                            "e3",
                                                            ".",
                                                            "-",
                                                            " ",
                                                            ":",
                                                            "#",
                                                            "\n",
                                                            "\t",
                                                            "\r",
                                                            "'",
                                                            "\"",
                                                            "\\",
                                                            "{",
                                                            "}",
                                                            "[",
                                                            "]",
                                                            ",",
                                                            "&",
                                                            "*",
                                                            "!",
                                                            "|",
                                                            ">",
                                                            "%",
                                                            "@",
                                                            "~",
                                                            "null",
                                                            "<<",
                                                            "---",
                                                            "...",
                                                            "?",
                                                            "_",
                                                            "x",
                                                            "é",
                                                            "\xC2\xA0",
                                                            "\xC2\x85",
                                                            "\xE2\x80\xA8",
                                                            "\x1B",
                                                            "“",
                                                            "\xEF\xBB\xBF",
                                                            "+"};
    std::string text;
    for (auto length = random() % 6; length > 0; --length) {
        text += parts[random() % parts.size()];
    }
    return text;
}

Node random_value(std::mt19937& random, int depth) {
    const auto choice = random() % (depth == 0 ? 5 : 9);
    if (choice == 0) {
        return Node::number(static_cast<int>(random() % 100) - 50);
    }
    if (choice == 1) {
        return Node::null();
    }
    if (choice < 5) {
        return random_text(random);
    }
    Node node = choice < 7 ? Node::list() : Node::map();
    if (choice == 5) {
        node.set_flow();
    }
    for (auto size = random() % 4; size > 0; --size) {
        if (node.is_list()) {
            node.push(random_value(random, depth - 1));
        } else {
            node.set(random_text(random), random_value(random, depth - 1));
        }
    }
    return node;
}

}  // namespace

TEST_CASE("strings that kubectl would misread are quoted") {
    CHECK(to_yaml(Node(Strings{"on", "1e3", "0755", "", "a: b", "2x2", "--lr=1", "a\nb"})) ==
          "- \"on\"\n- \"1e3\"\n- \"0755\"\n- \"\"\n- \"a: b\"\n- 2x2\n- --lr=1\n- |-\n  a\n  b\n");
}

TEST_CASE("JSON never carries a control character") {
    CHECK(to_json(Node("\x1B\x7F\xC2\x9B"), JsonLayout::OneLine) == R"("\u001b\u007f\u009b")");
}

TEST_CASE("what the writers print reads back equal") {
    std::mt19937 random(1);
    for (int i = 0; i < 5000; ++i) {
        const Node value =
            Node::map({{"root", random_value(random, 3)}, {std::string(i % 100 == 0 ? 1100 : 1, 'k'), "v"}});
        for (const std::string& text : {to_yaml(value), to_json(value)}) {
            INFO(text);
            REQUIRE((parse_embedded(text) == value));
        }
    }
}
