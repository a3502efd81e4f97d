#include <array>

#include <fmt/core.h>

#include "gpuspec/cel/regex.hpp"
#include "syntax.hpp"

namespace gpuspec::cel {
namespace {

using Form = Syntax::Form;

/// Bindings can double a text or a list at each step, so sizes are capped.
constexpr std::size_t longest_text = 1 << 16;

/// `device`, one of its two sections, or one domain of a section.
struct DevicePart {
    std::optional<Section> section;
    std::optional<std::string> domain;
};

struct Value;
using List = std::shared_ptr<const std::vector<Value>>;

/// An Outcome is a failure: an error, or something that is not evaluated.
struct Value : std::variant<Outcome, bool, std::int64_t, std::string, Version, Quantity, List, DevicePart> {
    using variant::variant;

    template <class Type>
    [[nodiscard]] const Type* as() const {
        return std::get_if<Type>(this);
    }
};

Value error(std::string detail) {
    return Outcome{Result::Error, std::move(detail)};
}

Value unsupported(std::string construct) {
    return Outcome{Result::Unsupported, std::move(construct)};
}

Value no_overload(std::string_view operation) {
    return error(fmt::format("'{}' does not apply to values of these types", operation));
}

std::int64_t sign_of(std::strong_ordering order) {
    return order < 0 ? -1 : order > 0 ? 1 : 0;
}

/// -1, 0 or 1 if both are of one of those types.
template <class... Types>
std::optional<std::int64_t> compare(const Value& a, const Value& b) {
    std::optional<std::int64_t> sign;
    ((sign = a.as<Types>() != nullptr && b.as<Types>() != nullptr ? sign_of(*a.as<Types>() <=> *b.as<Types>())
                                                                  : sign),
     ...);
    return sign;
}

Value equal(const Value& a, const Value& b) {
    if (const auto sign = compare<bool, std::int64_t, std::string, Version, Quantity>(a, b)) {
        return *sign == 0;
    }
    if (a.index() == b.index()) {
        return unsupported("a comparison of lists or maps");
    }
    // Kubernetes' own types refuse to be compared with others; CEL's are just unequal.
    return a.as<Version>() != nullptr || a.as<Quantity>() != nullptr ? no_overload("==") : Value(false);
}

Value arithmetic(char op, std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    if (op == '/' || op == '%') {
        return b == 0 || (b == -1 && a == INT64_MIN) ? error("division by zero, or overflow")
                                                     : Value(op == '/' ? a / b : a % b);
    }
    const bool overflows = op == '+'   ? __builtin_add_overflow(a, b, &result)
                           : op == '-' ? __builtin_sub_overflow(a, b, &result)
                                       : __builtin_mul_overflow(a, b, &result);
    return overflows ? error("integer overflow") : Value(result);
}

Value call_on_text(std::string_view name, const std::string& text, const std::vector<Value>& arguments) {
    if (arguments.size() == 1) {
        if (name == "quantity" || name == "isQuantity") {
            const auto amount = trim(text) == text ? Quantity::parse(text) : std::nullopt;
            return name == "isQuantity" ? Value(amount.has_value())
                   : amount             ? Value(*amount)
                                        : error(quote(text) + " is no quantity");
        }
        if (name == "semver" || name == "isSemver") {
            const auto version = Version::parse(text);
            return name == "isSemver" ? Value(version.has_value())
                   : version          ? Value(*version)
                                      : error(quote(text) + " is no version of three numbers");
        }
        if (name == "size") {
            return static_cast<std::int64_t>(count_characters(text));
        }
        if (name == "lowerAscii" || name == "upperAscii" || name == "trim") {
            return name == "trim"         ? std::string(trim(text))
                   : name == "lowerAscii" ? to_lower(text)
                                          : to_upper(text);
        }
    }
    const std::string* other = arguments.size() == 2 ? arguments[1].as<std::string>() : nullptr;
    if (other != nullptr && name == "matches") {
        Outcome found = search(*other, text);
        return found.result == Result::True || found.result == Result::False
                   ? Value(found.result == Result::True)
                   : Value(std::move(found));
    }
    if (other != nullptr && name == "indexOf") {
        const auto at = text.find(*other);
        return at == std::string::npos
                   ? std::int64_t{-1}
                   : static_cast<std::int64_t>(count_characters(std::string_view(text).substr(0, at)));
    }
    if (other != nullptr && (name == "contains" || name == "startsWith" || name == "endsWith")) {
        return name == "contains"     ? contains(text, *other)
               : name == "startsWith" ? text.starts_with(*other)
                                      : text.ends_with(*other);
    }
    return name == "semver" || name == "isSemver" || name == "indexOf"
               ? unsupported(fmt::format("this form of {}()", name))
               : no_overload(name);
}

/// The receiver of a method is its first argument.
Value call(std::string_view name, const std::vector<Value>& arguments) {
    if (arguments.empty()) {
        return no_overload(name);
    }
    const Value& first = arguments.front();
    if (const auto* text = first.as<std::string>()) {
        return call_on_text(name, *text, arguments);
    }
    if (const auto sign =
            arguments.size() == 2 ? compare<Version, Quantity>(first, arguments[1]) : std::nullopt) {
        if (name == "compareTo" || name == "isGreaterThan" || name == "isLessThan") {
            return name == "compareTo" ? Value(*sign) : Value(*sign == (name == "isGreaterThan" ? 1 : -1));
        }
    }
    if (const auto* version = first.as<Version>();
        version != nullptr && (name == "major" || name == "minor" || name == "patch")) {
        return name == "major" ? version->major : name == "minor" ? version->minor : version->patch;
    }
    if (const auto* amount = first.as<Quantity>();
        amount != nullptr && (name == "isInteger" || name == "asInteger")) {
        return name == "isInteger"  ? Value(amount->is_whole())
               : amount->is_whole() ? Value(amount->units())
                                    : error("the quantity is no integer");
    }
    if (const auto* list = first.as<List>(); list != nullptr && name == "size") {
        return static_cast<std::int64_t>((*list)->size());
    }
    return first.as<List>() != nullptr || first.as<DevicePart>() != nullptr
               ? unsupported(fmt::format("{}() of a list or a map", name))
               : no_overload(name);
}

template <class Map>
const typename Map::mapped_type* find_qualified(const Map& map, std::string_view driver,
                                                std::string_view domain, std::string_view name) {
    auto found = domain == driver ? map.find(name) : map.end();
    found = found != map.end() ? found : map.find(fmt::format("{}/{}", domain, name));
    return found == map.end() ? nullptr : &found->second;
}

class Evaluator {
public:
    explicit Evaluator(const Device& device) : device_(device) {}

    Value evaluate(const Syntax& node) {
        switch (node.form) {
        case Form::Bool:
            return node.number != 0;
        case Form::Int:
            return node.number;
        case Form::String:
            return node.text;
        case Form::Name:
            return look_up(node.text);
        case Form::Unsupported:
            return unsupported(node.text);
        default:
            break;
        }
        if (node.is(Form::Operator, "&&") || node.is(Form::Operator, "||")) {
            return logic(node);
        }
        if (node.is(Form::Operator, "?")) {
            Value condition = evaluate(node.parts[0]);
            const bool* holds = condition.as<bool>();
            return holds != nullptr                     ? evaluate(node.parts[*holds ? 1 : 2])
                   : condition.as<Outcome>() != nullptr ? condition
                                                        : no_overload("?");
        }
        if (node.is_binding()) {
            bindings_.emplace_back(node.parts[1].text, evaluate(node.parts[2]));
            Value result = evaluate(node.parts[3]);
            bindings_.pop_back();
            return result;
        }
        if (node.is(Form::Function, "has") && node.parts.size() == 1 && node.parts[0].form == Form::Select) {
            Value owner = evaluate(node.parts[0].parts[0]);
            return owner.as<Outcome>() != nullptr ? owner : has(owner, node.parts[0].text);
        }
        if ((node.form == Form::Function || node.form == Form::Method) && !is_known_function(node.text)) {
            return unsupported(node.text + "()");
        }
        return evaluate_strictly(node);
    }

private:
    /// For the forms that fail if any part does.
    Value evaluate_strictly(const Syntax& node) {
        std::vector<Value> parts;
        for (const Syntax& part : node.parts) {
            if (parts.emplace_back(evaluate(part)).as<Outcome>() != nullptr) {
                return parts.back();
            }
        }
        switch (node.form) {
        case Form::List:
            return std::make_shared<const std::vector<Value>>(std::move(parts));
        case Form::Select:
            return select(parts[0], node.text);
        case Form::Index:
            return parts[1].as<std::string>() != nullptr ? select(parts[0], *parts[1].as<std::string>())
                                                         : unsupported("an index into a list");
        case Form::Operator:
            return parts.size() == 1 ? unary(node.text, parts[0]) : binary(node.text, parts[0], parts[1]);
        default:
            return call(node.text, parts);
        }
    }

    [[nodiscard]] Value look_up(const std::string& name) const {
        const auto bound = std::find_if(bindings_.rbegin(), bindings_.rend(),
                                        [&](const auto& binding) { return binding.first == name; });
        return bound != bindings_.rend() ? bound->second
               : name == "device"        ? Value(DevicePart())
                                         : unsupported("the name " + name);
    }

    /// One deciding part settles it, even if another fails.
    Value logic(const Syntax& node) {
        const bool decider = node.text == "||";
        Value result = !decider;
        for (const Syntax& part : node.parts) {
            Value value = evaluate(part);
            if (const bool* known = value.as<bool>()) {
                if (*known == decider) {
                    return decider;
                }
            } else if (const auto* earlier = result.as<Outcome>();
                       earlier == nullptr || earlier->result != Result::Unsupported) {
                result = value.as<Outcome>() != nullptr ? std::move(value) : no_overload(node.text);
            }
        }
        return result;
    }

    [[nodiscard]] Value select(const Value& owner, const std::string& name) const {
        const auto* part = owner.as<DevicePart>();
        if (part == nullptr) {
            return no_overload("." + name);
        }
        if (!part->section) {
            if (name == "attributes" || name == "capacity") {
                return DevicePart{name == "capacity" ? Section::Capacity : Section::Attributes};
            }
            return name == "driver"                     ? Value(device_.driver)
                   : name == "allowMultipleAllocations" ? Value(device_.allows_multiple_allocations)
                                                        : error("no such key: " + name);
        }
        if (!part->domain) {
            return DevicePart{part->section, name};
        }
        if (part->section == Section::Capacity) {
            const Quantity* amount = find_qualified(device_.capacity, device_.driver, *part->domain, name);
            return amount != nullptr ? Value(*amount) : error("no such key: " + name);
        }
        const Attribute* attribute = find_qualified(device_.attributes, device_.driver, *part->domain, name);
        return attribute != nullptr ? std::visit([](const auto& value) { return Value(value); }, *attribute)
                                    : error("no such key: " + name);
    }

    [[nodiscard]] Value has(const Value& owner, const std::string& name) const {
        const auto* part = owner.as<DevicePart>();
        if (part == nullptr) {
            return no_overload("in");
        }
        return part->domain ? Value(select(owner, name).as<Outcome>() == nullptr)
                            : unsupported("a test for a domain");
    }

    static Value unary(std::string_view op, const Value& value) {
        if (op == "!") {
            return value.as<bool>() != nullptr ? Value(!*value.as<bool>()) : no_overload(op);
        }
        return value.as<std::int64_t>() != nullptr ? arithmetic('-', 0, *value.as<std::int64_t>())
                                                   : no_overload(op);
    }

    [[nodiscard]] Value binary(std::string_view op, const Value& a, const Value& b) const {
        if (op == "==" || op == "!=") {
            Value same = equal(a, b);
            const auto* failure = same.as<Outcome>();
            return op == "==" || (failure != nullptr && failure->result == Result::Unsupported)
                       ? same
                       : Value(failure != nullptr || !*same.as<bool>());
        }
        if (op == "in") {
            if (const auto* list = b.as<List>()) {
                return std::any_of((*list)->begin(), (*list)->end(), [&](const Value& item) {
                    return compare<bool, std::int64_t, std::string, Version, Quantity>(a, item) == 0;
                });
            }
            return a.as<std::string>() != nullptr ? has(b, *a.as<std::string>()) : no_overload(op);
        }
        if (op[0] == '<' || op[0] == '>') {
            const auto sign = compare<bool, std::int64_t, std::string>(a, b);
            return sign ? Value(*sign == (op[0] == '<' ? -1 : 1) || (*sign == 0 && op.size() == 2))
                        : no_overload(op);
        }
        if (a.as<std::int64_t>() != nullptr && b.as<std::int64_t>() != nullptr) {
            return arithmetic(op[0], *a.as<std::int64_t>(), *b.as<std::int64_t>());
        }
        if (op == "+" && a.as<std::string>() != nullptr && b.as<std::string>() != nullptr) {
            std::string sum = *a.as<std::string>() + *b.as<std::string>();
            return sum.size() > longest_text ? unsupported("a very long text") : Value(std::move(sum));
        }
        return a.as<List>() != nullptr ? unsupported("a sum of lists") : no_overload(op);
    }

    const Device& device_;
    std::vector<std::pair<std::string, Value>> bindings_;
};

}  // namespace

const Attribute* Device::attribute(std::string_view qualified_name) const {
    const auto slash = qualified_name.find('/');
    return find_qualified(attributes, driver, qualified_name.substr(0, slash),
                          qualified_name.substr(slash + 1));
}

bool is_known_function(std::string_view name) {
    static constexpr std::array<std::string_view, 21> names{
        "quantity",      "isQuantity", "semver",  "isSemver", "size",       "lowerAscii", "upperAscii",
        "trim",          "matches",    "indexOf", "contains", "startsWith", "endsWith",   "compareTo",
        "isGreaterThan", "isLessThan", "major",   "minor",    "patch",      "isInteger",  "asInteger"};
    return is_among(name, names);
}

Outcome evaluate(const Syntax& root, const Device& device) {
    const Value value = Evaluator(device).evaluate(root);
    if (const bool* holds = value.as<bool>()) {
        return {*holds ? Result::True : Result::False};
    }
    return value.as<Outcome>() != nullptr ? *value.as<Outcome>()
                                          : Outcome{Result::Error, "the result is not true or false"};
}

}  // namespace gpuspec::cel
