#include "gpuspec/kube/value_set.hpp"

#include <doctest/doctest.h>

namespace gpuspec::kube {
namespace {

using enum SetOperator;

ValueSet all_of(std::initializer_list<std::pair<SetOperator, Strings>> requirements) {
    ValueSet set;
    for (const auto& [op, values] : requirements) {
        const std::optional<ValueSet> next = ValueSet::of(op, values);
        REQUIRE(next.has_value());
        set.narrow(next.value_or(ValueSet()));
    }
    return set;
}

TEST_CASE("value sets keep what all requirements allow") {
    CHECK(all_of({{In, {"1", "4", "8", "x"}}, {Gt, {"1"}}, {NotIn, {"8"}}}).values() == Strings{"4"});
    CHECK(all_of({{Gte, {"2"}}, {Lte, {"2"}}}).has("2"));
    CHECK_FALSE(all_of({{Lt, {"2"}}}).has("2"));
    CHECK_FALSE(all_of({{Exists, {}}}).values().has_value());
}

TEST_CASE("a value set is contradictory only if it needs a label and leaves no value") {
    CHECK(all_of({{In, {"a"}}, {In, {"b"}}}).is_contradictory());
    CHECK(all_of({{Exists, {}}, {DoesNotExist, {}}}).is_contradictory());
    CHECK(all_of({{Gt, {"1"}}, {Lt, {"3"}}, {NotIn, {"2"}}}).is_contradictory());
    CHECK_FALSE(all_of({{NotIn, {"a"}}, {DoesNotExist, {}}}).is_contradictory());
}

TEST_CASE("an operator takes only the values that suit it") {
    CHECK_FALSE(ValueSet::of(In, {}).has_value());
    CHECK_FALSE(ValueSet::of(Gt, {"1", "2"}).has_value());
    CHECK_FALSE(ValueSet::of(Lte, {"16Gi"}).has_value());
}

}  // namespace
}  // namespace gpuspec::kube
