#include "gpuspec/core/quantity.hpp"

#include <stdexcept>

#include <doctest/doctest.h>

using gpuspec::Quantity;

namespace {

std::string canonical(std::string_view text) {
    const auto quantity = Quantity::parse(text);
    return quantity ? quantity->to_string() : "invalid";
}

/// Throws, which fails the test, if the text is no quantity.
Quantity parsed(const std::string& text) {
    if (const auto quantity = Quantity::parse(text)) {
        return *quantity;
    }
    throw std::invalid_argument(text + " is no quantity");
}

}  // namespace

TEST_CASE("a quantity has one canonical spelling") {
    CHECK(canonical("1000m") == "1");
    CHECK(canonical("0.5") == "500m");
    CHECK(canonical("1.5Gi") == "1536Mi");
    CHECK(canonical("2048Gi") == "2Ti");
    CHECK(canonical("1e3") == "1k");
    CHECK(canonical("-0.1m") == "-100u");
    CHECK(canonical("0.0000000001") == "1n");
    CHECK(canonical("9Ei") == "9223372036854775807");
}

TEST_CASE("what the API server rejects is no quantity") {
    for (const char* text : {"", "16GB", "1K", "1 Gi", "1.2.3", "1e", "one", "0x10", "1e+-2"}) {
        CHECK(canonical(text) == "invalid");
    }
}

TEST_CASE("extreme exponents saturate at once") {
    CHECK(canonical("-1e999999999") == "-1000E");
    CHECK(canonical("1e-999999999") == "1n");
    CHECK((parsed("1e30") * INT64_MAX).units() == INT64_MAX);
}

TEST_CASE("scaling rounds down and the scheduler's readings round up") {
    CHECK(Quantity::of(1).scaled(1, 3, Quantity::of_milli(1)).to_string() == "333m");
    CHECK(Quantity::of_mib(1024).scaled(2, 3, Quantity::of_mib(1)).to_string() == "682Mi");
    CHECK(parsed("1500u").milli() == 2);
    CHECK(parsed("1G").mib() == 954);
}

TEST_CASE("a byte unit gets its Kubernetes spellings") {
    CHECK(gpuspec::quantity_cure("16GB") == "write 16G (powers of 1000) or 16Gi (powers of 1024)");
    CHECK(gpuspec::quantity_cure("512 mib") == "write 512Mi");
}
