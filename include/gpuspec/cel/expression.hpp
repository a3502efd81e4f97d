#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gpuspec/core/quantity.hpp"
#include "gpuspec/core/text.hpp"

// The part of the Common Expression Language that device selectors use.
namespace gpuspec::cel {

/// A semantic version.
struct Version {
    std::int64_t major = 0;
    std::int64_t minor = 0;
    std::int64_t patch = 0;
    std::string prerelease;

    static std::optional<Version> parse(std::string_view text);
    std::strong_ordering operator<=>(const Version& other) const;
    bool operator==(const Version&) const = default;
};

using Attribute = std::variant<bool, std::int64_t, std::string, Version>;

/// What a selector sees as `device`. A name without a domain belongs to the driver's.
struct Device {
    std::string driver;
    std::map<std::string, Attribute, std::less<>> attributes;
    std::map<std::string, Quantity, std::less<>> capacity;
    bool allows_multiple_allocations = false;

    /// By `domain/name`; null if the device has none.
    [[nodiscard]] const Attribute* attribute(std::string_view qualified_name) const;
};

enum class Result { True, False, Error, Unsupported };

struct Outcome {
    Result result = Result::False;
    std::string detail;  ///< The error, or the construct that is not evaluated.
};

enum class Section { Attributes, Capacity };

/// A use of `device.attributes["domain"].name` or of a capacity.
struct Reference {
    Section section = Section::Attributes;
    std::string domain;
    std::string name;
    Strings compared_with;  ///< The texts that `==` or `in` tests it against.
};

/// The parts of an expression that `&&` joins.
struct Conditions {
    std::vector<Reference> equalities;  ///< Each is one of `compared_with`.
    std::vector<Reference> absences;    ///< Each is not there.
    bool has_others = false;
};

struct Syntax;

class Expression {
public:
    explicit Expression(std::string_view text);

    /// Why the API server would reject it; empty if nothing is known against it.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    [[nodiscard]] Outcome evaluate(const Device& device) const;
    /// Those that fail on a device without them: not the ones that the expression tests for with `has` or
    /// `in`.
    [[nodiscard]] std::vector<Reference> references() const;
    [[nodiscard]] Conditions conditions() const;

private:
    std::shared_ptr<const Syntax> root_;
    std::string fault_;
};

/// A string literal for any text.
std::string literal(std::string_view text);

}  // namespace gpuspec::cel
