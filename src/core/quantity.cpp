#include "gpuspec/core/quantity.hpp"

#include <array>
#include <limits>

#include <fmt/core.h>

#include "gpuspec/core/text.hpp"

namespace gpuspec {
namespace {

__extension__ using Wide = __int128;

constexpr Wide billion = 1'000'000'000;
constexpr Wide mebi = 1 << 20;
constexpr std::int64_t largest_digits = 30;
constexpr Wide largest = billion * billion * billion * 1000;
constexpr Wide largest_int64 = std::numeric_limits<std::int64_t>::max();

constexpr std::array<std::string_view, 10> decimal_suffixes{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> binary_suffixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

struct Scale {
    std::int64_t tens = 0;
    int kibis = 0;
};

std::optional<Scale> parse_suffix(std::string_view suffix) {
    for (std::size_t i = 0; i < decimal_suffixes.size(); ++i) {
        if (suffix == decimal_suffixes[i]) {
            return Scale{.tens = 3 * static_cast<std::int64_t>(i) - 9};
        }
    }
    for (std::size_t i = 1; i < binary_suffixes.size(); ++i) {
        if (suffix == binary_suffixes[i]) {
            return Scale{.kibis = static_cast<int>(i)};
        }
    }
    if (suffix.size() < 2 || (suffix[0] != 'e' && suffix[0] != 'E')) {
        return std::nullopt;
    }
    const bool has_plus = suffix[1] == '+' && suffix.size() > 2 && is_digit(suffix[2]);
    const auto exponent = parse_integer(suffix.substr(has_plus ? 2 : 1));
    return exponent ? std::optional(Scale{.tens = static_cast<std::int32_t>(*exponent)}) : std::nullopt;
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

void multiply_by_1024(std::string& digits) {
    int carry = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
        carry += (*digit - '0') * 1024;
        *digit = static_cast<char>('0' + carry % 10);
        carry /= 10;
    }
    digits.insert(0, std::to_string(carry));
}

/// digits * 10^tens, rounded up.
Wide shifted(std::string_view digits, std::int64_t tens) {
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    const std::int64_t kept = static_cast<std::int64_t>(digits.size()) + tens;
    if (digits.empty()) {
        return 0;
    }
    if (kept > largest_digits) {
        return largest;
    }
    const auto length = static_cast<std::size_t>(std::max<std::int64_t>(kept, 0));
    Wide value = 0;
    for (std::size_t i = 0; i < length; ++i) {
        value = value * 10 + (i < digits.size() ? digits[i] - '0' : 0);
    }
    return value + (digits.find_first_not_of('0', length) == std::string_view::npos ? 0 : 1);
}

}  // namespace

Quantity::Quantity(Nanos nanos, Notation notation)
    : nanos_(std::clamp(nanos, -largest, largest)), notation_(notation) {}

Quantity Quantity::of(std::int64_t units) {
    return {units * billion, Notation::Decimal};
}

Quantity Quantity::of_milli(std::int64_t thousandths) {
    return {thousandths * (billion / 1000), Notation::Decimal};
}

Quantity Quantity::of_mib(std::int64_t mebibytes) {
    return {mebibytes * mebi * billion, Notation::Binary};
}

std::optional<Quantity> Quantity::parse(std::string_view text) {
    text = trim(text);
    if (text.empty()) {
        return std::nullopt;
    }
    const bool negative = text[0] == '-';
    text.remove_prefix(negative || text[0] == '+' ? 1 : 0);
    std::string digits(take_digits(text));
    std::string_view fraction;
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        fraction = take_digits(text);
    }
    const auto scale = parse_suffix(text);
    if (!scale) {
        return std::nullopt;
    }
    digits += fraction;
    for (int i = 0; i < scale->kibis; ++i) {
        multiply_by_1024(digits);
    }
    Wide nanos = shifted(digits, scale->tens + 9 - static_cast<std::int64_t>(fraction.size()));
    if (scale->kibis > 0) {
        nanos = std::min(nanos, largest_int64 * billion);
    }
    return Quantity(negative ? -nanos : nanos, scale->kibis > 0 ? Notation::Binary : Notation::Decimal);
}

std::string Quantity::to_string() const {
    if (is_zero()) {
        return "0";
    }
    const bool binary = notation_ == Notation::Binary && is_whole() && (units() >= 1024 || units() <= -1024);
    const Wide base = binary ? 1024 : 1000;
    const std::size_t last = (binary ? binary_suffixes.size() : decimal_suffixes.size()) - 1;
    Wide value = binary ? nanos_ / billion : nanos_;
    std::size_t index = 0;
    for (; index < last && value % base == 0; ++index) {
        value /= base;
    }
    return fmt::format("{}{}", value, binary ? binary_suffixes[index] : decimal_suffixes[index]);
}

std::int64_t Quantity::in_steps_of(Nanos step) const {
    const Wide steps = (nanos_ + (is_negative() ? 1 - step : step - 1)) / step;
    return static_cast<std::int64_t>(std::clamp(steps, -largest_int64, largest_int64));
}

std::int64_t Quantity::units() const {
    return in_steps_of(billion);
}

std::int64_t Quantity::milli() const {
    return in_steps_of(billion / 1000);
}

std::int64_t Quantity::mib() const {
    return in_steps_of(billion * mebi);
}

bool Quantity::is_whole() const {
    return nanos_ % billion == 0;
}

Quantity Quantity::scaled(std::int32_t numerator, std::int32_t denominator, Quantity step) const {
    const Wide whole_parts = (Quantity(nanos_ / denominator, notation_) * numerator).nanos_;
    const Wide exact = whole_parts + nanos_ % denominator * numerator / denominator;
    return {exact - exact % step.nanos_, notation_};
}

std::int64_t Quantity::times_within(Quantity each) const {
    return static_cast<std::int64_t>(std::clamp<Nanos>(nanos_ / each.nanos_, 0, INT64_MAX));
}

Quantity Quantity::operator+(Quantity other) const {
    return {nanos_ + other.nanos_, is_zero() ? other.notation_ : notation_};
}

Quantity Quantity::operator-(Quantity other) const {
    return *this + other * -1;
}

Quantity Quantity::operator*(std::int64_t factor) const {
    const Wide magnitude = factor < 0 ? -static_cast<Wide>(factor) : factor;
    if (magnitude > 1 && (is_negative() ? -nanos_ : nanos_) > largest / magnitude) {
        return {is_negative() == (factor < 0) ? largest : -largest, notation_};
    }
    return {nanos_ * factor, notation_};
}

std::string quantity_cure(std::string_view text) {
    text = trim(text);
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
    const std::string unit = to_upper(trim(text.substr(number.size())));
    if (!number.empty() && !unit.empty() && contains("KMGTPE", unit.substr(0, 1)) &&
        Quantity::parse(number)) {
        const std::string_view rest = std::string_view(unit).substr(1);
        if (rest == "I" || rest == "IB") {
            return fmt::format("write {}{}i", number, unit[0]);
        }
        if (rest.empty() || rest == "B") {
            return fmt::format("write {0}{1} (powers of 1000) or {0}{2}i (powers of 1024)", number,
                               unit[0] == 'K' ? 'k' : unit[0], unit[0]);
        }
    }
    return "write a number with an optional suffix, such as 2, 500m, 16G or 16Gi";
}

}  // namespace gpuspec
