// The input is two quantities, a line each.
#include "gpuspec/core/quantity.hpp"

#include "gpuspec/core/text.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

void check_alone(Quantity value) {
    // Like the API server, the parser stops binary quantities at 64 bits. Arithmetic goes further.
    const bool is_readable =
        value.notation() == Quantity::Notation::Decimal || std::abs(value.units()) < INT64_MAX;
    require(!is_readable || Quantity::parse(value.to_string()) == value,
            "a quantity reads back from its spelling");
    require((value - value).is_zero(), "a quantity less itself is zero");
    require((value.units() == 0) == value.is_zero() && (value.mib() == 0) == value.is_zero(),
            "rounding goes away from zero");
    require((value.milli() < 0) == value.is_negative(), "rounding keeps the sign");
}

void check_together(Quantity left, Quantity right) {
    require(left + right == right + left, "addition commutes");
    require(left >= right || left.milli() <= right.milli(), "rounding keeps the order");
    require(left * 2 == left + left, "doubling is adding");
    check_alone(left + right);
    check_alone(left * right.units());
    if (!left.is_negative() && right > Quantity()) {
        require(left.scaled(2, 3, right) <= left, "a fraction is no more than the whole");
    }
}

}  // namespace

void try_input(std::string_view input) {
    const std::string_view first_line = input.substr(0, input.find('\n'));
    const auto left = Quantity::parse(first_line);
    if (!left) {
        require(!quantity_cure(first_line).empty(), "every refusal has a cure");
        return;
    }
    check_alone(*left);
    if (const auto right = Quantity::parse(input.substr(first_line.size()))) {
        check_together(*left, *right);
    }
}

}  // namespace gpuspec::fuzz
