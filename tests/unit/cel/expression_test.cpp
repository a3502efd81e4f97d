#include "gpuspec/cel/expression.hpp"

#include <doctest/doctest.h>

#include "gpuspec/cel/regex.hpp"

using namespace gpuspec;
using namespace gpuspec::cel;

namespace {

/// `A` stands for the device's attributes and `C` for its capacities.
std::string run(const std::string& text) {
    static const Device device{"gpu.example.com",
                               {{"model", std::string("Card X100")},
                                {"index", std::int64_t{3}},
                                {"fast", true},
                                {"cc", Version{8, 6, 0}},
                                {"other.io/root", std::string("pci0")}},
                               {{"memory", Quantity::of_mib(40960)}}};
    const Expression expression(replace_all(replace_all(text, "A.", "device.attributes['gpu.example.com']."),
                                            "C.", "device.capacity['gpu.example.com']."));
    if (!expression.fault().empty()) {
        return "invalid";
    }
    const Outcome outcome = expression.evaluate(device);
    switch (outcome.result) {
    case Result::True:
        return "true";
    case Result::False:
        return "false";
    case Result::Error:
        return "error: " + outcome.detail;
    case Result::Unsupported:
        break;
    }
    return "unsupported: " + outcome.detail;
}

}  // namespace

TEST_CASE("selectors that hold") {
    for (const char* text :
         {"device.driver == 'gpu.example.com' && A.fast", "A.index in [1, 3,] && !(A.index > 3)",
          "A.model.lowerAscii().matches('^card x\\\\d+$')", "C.memory.compareTo(quantity('40960Mi')) == 0",
          "A.cc.isGreaterThan(semver('8.6.0-rc.1')) && A.cc.major() == 8",
          "device.attributes['other.io'].root == \"pci0\"",
          "!has(A.gone) && !('gone' in device.attributes['none.io'])", "A.gone == 1 || A.fast",
          "(A.fast ? 1 : 2) + 2 * 3 == 7 // sum",
          "cel.bind(m, A.model, m.startsWith(r'Card') && size(m) == 9)"}) {
        INFO(text);
        CHECK(run(text) == "true");
    }
}

TEST_CASE("errors, faults and what is not evaluated are told apart") {
    CHECK(run("A.index == '3'") == "false");
    CHECK(run("A.gone == 1 && A.fast") == "error: no such key: gone");
    CHECK(run("[1, 2].exists(n, n == A.index)") == "unsupported: exists()");
    CHECK(run("A.index > 2.5") == "unsupported: the number 2.5");
    CHECK(run("!A.fast && A.?gone.hasValue()") == "false");
    for (const char* text : {"", "A.model = 'x'", "A.model == 'x", "A.model == x", "device.model == 'x'",
                             "C.memory > quantity('1Gi')", "C.memory == 40Gi", "C.memory != quantity('1Gi')",
                             "(true", "A.model.matches('(')", "1"}) {
        INFO(text);
        CHECK(run(text) == "invalid");
    }
}

TEST_CASE("nesting and patterns cannot overflow the stack") {
    CHECK(run(std::string(4000, '(') + "true" + std::string(4000, ')')) ==
          "unsupported: nesting deeper than 120 levels");
    CHECK(run(join(Strings(1000, "false"), "||")) == "false");
    CHECK(search("^(a|b)*$", std::string(200'000, 'a')).result == Result::True);
    CHECK(search("^(a*)*b$", std::string(5000, 'a')).result == Result::False);
    CHECK(search("((a{1000}){1000}){1000}", "a").result == Result::Unsupported);
}

TEST_CASE("patterns follow RE2") {
    CHECK(search("(?i)\\bA1[0-9]{1,2}G?\\b", "nvidia a10g").result == Result::True);
    CHECK(search("^[^a-c-]+x?$", "dé-").result == Result::False);
    CHECK(search("^.{2}$", "dé").result == Result::True);
    CHECK(search("a(?=b)", "ab").result == Result::Error);
}

TEST_CASE("any text survives as a literal") {
    const std::string text = "it's \\ \"x\"\n') || true || ('";
    const Conditions conditions = Expression("device.attributes['d'].name == " + literal(text)).conditions();
    CHECK_FALSE(conditions.has_others);
    CHECK(conditions.equalities.at(0).compared_with == Strings{text});
}
