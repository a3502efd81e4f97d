#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpuspec {

/// A Kubernetes quantity, exact to the nano as the API server's is. Magnitudes saturate at 10^21.
class Quantity {
public:
    /// Which suffixes `to_string` uses; it plays no part in comparisons.
    enum class Notation { Decimal, Binary };

    Quantity() = default;
    static Quantity of(std::int64_t units);
    static Quantity of_milli(std::int64_t thousandths);
    static Quantity of_mib(std::int64_t mebibytes);

    /// Accepts what the API server accepts.
    static std::optional<Quantity> parse(std::string_view text);

    /// The API server's canonical spelling, except that exponents become suffixes.
    [[nodiscard]] std::string to_string() const;

    /// Rounded away from zero, as the scheduler does, and clamped to 64 bits.
    [[nodiscard]] std::int64_t units() const;
    [[nodiscard]] std::int64_t milli() const;
    [[nodiscard]] std::int64_t mib() const;

    [[nodiscard]] bool is_whole() const;
    [[nodiscard]] bool is_zero() const { return nanos_ == 0; }
    [[nodiscard]] bool is_negative() const { return nanos_ < 0; }
    [[nodiscard]] Notation notation() const { return notation_; }

    /// This times numerator/denominator, rounded toward zero to a multiple of the positive `step`.
    [[nodiscard]] Quantity scaled(std::int32_t numerator, std::int32_t denominator, Quantity step) const;

    /// How many of the positive `each` this holds, clamped to 64 bits.
    [[nodiscard]] std::int64_t times_within(Quantity each) const;

    Quantity operator+(Quantity other) const;
    Quantity operator-(Quantity other) const;
    Quantity operator*(std::int64_t factor) const;
    Quantity& operator+=(Quantity other) { return *this = *this + other; }
    Quantity& operator-=(Quantity other) { return *this = *this - other; }
    bool operator==(const Quantity& other) const { return nanos_ == other.nanos_; }
    std::strong_ordering operator<=>(const Quantity& other) const { return nanos_ <=> other.nanos_; }

private:
    __extension__ using Nanos = __int128;

    Quantity(Nanos nanos, Notation notation);
    [[nodiscard]] std::int64_t in_steps_of(Nanos step) const;

    Nanos nanos_ = 0;
    Notation notation_ = Notation::Decimal;
};

/// What to write in place of a text that is no quantity: "write 16G or 16Gi" for "16GB".
std::string quantity_cure(std::string_view text);

}  // namespace gpuspec
