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

/// A failed operand's own failure is passed on.
Value wrong_operand(Value operand, std::string_view operation) {
    return operand.as<Outcome>() != nullptr ? std::move(operand) : no_overload(operation);
}

/// Empty unless both are of the same one of those types.
template <class Type, class... Others>
std::optional<std::strong_ordering> compare(const Value& a, const Value& b) {
    if (a.as<Type>() != nullptr && b.as<Type>() != nullptr) {
        return *a.as<Type>() <=> *b.as<Type>();
    }
    if constexpr (sizeof...(Others) > 0) {
        return compare<Others...>(a, b);
    }
    return std::nullopt;
}

std::optional<std::strong_ordering> compare_scalars(const Value& a, const Value& b) {
    return compare<bool, std::int64_t, std::string, Version, Quantity>(a, b);
}

Value equal(const Value& a, const Value& b) {
    if (const auto order = compare_scalars(a, b)) {
        return std::is_eq(*order);
    }
    if (a.index() == b.index()) {
        return unsupported("a comparison of lists or maps");
    }
    // Kubernetes' own types refuse to be compared with others; CEL's are just unequal.
    return a.as<Version>() != nullptr || a.as<Quantity>() != nullptr ? no_overload("==") : Value(false);
}

/// Values that refuse to be compared count as unequal.
Value unequal(const Value& a, const Value& b) {
    Value same = equal(a, b);
    if (const auto* failure = same.as<Outcome>()) {
        return failure->result == Result::Unsupported ? same : Value(true);
    }
    return !*same.as<bool>();
}

/// `op` is one of `<`, `<=`, `>` and `>=`.
Value in_order(std::string_view op, const Value& a, const Value& b) {
    const auto order = compare<bool, std::int64_t, std::string>(a, b);
    if (!order) {
        return no_overload(op);
    }
    if (std::is_eq(*order)) {
        return op.ends_with('=');
    }
    return std::is_lt(*order) == op.starts_with('<');
}

Value arithmetic(char op, std::int64_t a, std::int64_t b) {
    if (op == '/' || op == '%') {
        if (b == 0 || (b == -1 && a == INT64_MIN)) {
            return error("division by zero, or overflow");
        }
        return op == '/' ? a / b : a % b;
    }
    std::int64_t result = 0;
    bool overflows = false;
    if (op == '+') {
        overflows = __builtin_add_overflow(a, b, &result);
    } else if (op == '-') {
        overflows = __builtin_sub_overflow(a, b, &result);
    } else {
        overflows = __builtin_mul_overflow(a, b, &result);
    }
    return overflows ? error("integer overflow") : Value(result);
}

/// For a function that is not evaluated with these arguments, although Kubernetes may have such a form of it.
Value other_form(std::string_view name) {
    return name == "semver" || name == "isSemver" || name == "indexOf"
               ? unsupported(fmt::format("this form of {}()", name))
               : no_overload(name);
}

Value call_on_text(std::string_view name, const std::string& text) {
    if (name == "quantity" || name == "isQuantity") {
        const auto amount = trim(text) == text ? Quantity::parse(text) : std::nullopt;
        if (name == "isQuantity") {
            return amount.has_value();
        }
        return amount ? Value(*amount) : error(quote(text) + " is no quantity");
    }
    if (name == "semver") {
        const auto version = Version::parse(text);
        return version ? Value(*version) : error(quote(text) + " is no version of three numbers");
    }
    if (name == "isSemver") {
        return Version::parse(text).has_value();
    }
    if (name == "size") {
        return static_cast<std::int64_t>(count_characters(text));
    }
    if (name == "trim") {
        return std::string(trim(text));
    }
    if (name == "lowerAscii") {
        return to_lower(text);
    }
    if (name == "upperAscii") {
        return to_upper(text);
    }
    return other_form(name);
}

Value call_on_two_texts(std::string_view name, const std::string& text, const std::string& other) {
    if (name == "matches") {
        Outcome found = search(other, text);
        return found.result == Result::True || found.result == Result::False
                   ? Value(found.result == Result::True)
                   : Value(std::move(found));
    }
    if (name == "indexOf") {
        const auto at = text.find(other);
        return at == std::string::npos
                   ? std::int64_t{-1}
                   : static_cast<std::int64_t>(count_characters(std::string_view(text).substr(0, at)));
    }
    if (name == "contains") {
        return contains(text, other);
    }
    if (name == "startsWith") {
        return text.starts_with(other);
    }
    if (name == "endsWith") {
        return text.ends_with(other);
    }
    return other_form(name);
}

Value call_on_version(std::string_view name, const Version& version) {
    if (name == "major") {
        return version.major;
    }
    if (name == "minor") {
        return version.minor;
    }
    if (name == "patch") {
        return version.patch;
    }
    return no_overload(name);
}

Value call_on_quantity(std::string_view name, const Quantity& amount) {
    if (name == "isInteger") {
        return amount.is_whole();
    }
    if (name == "asInteger") {
        return amount.is_whole() ? Value(amount.units()) : error("the quantity is no integer");
    }
    return no_overload(name);
}

bool is_comparison(std::string_view name) {
    return name == "compareTo" || name == "isGreaterThan" || name == "isLessThan";
}

Value call_comparison(std::string_view name, std::strong_ordering order) {
    if (name == "isGreaterThan") {
        return std::is_gt(order);
    }
    if (name == "isLessThan") {
        return std::is_lt(order);
    }
    if (std::is_eq(order)) {
        return std::int64_t{0};
    }
    return std::int64_t{std::is_lt(order) ? -1 : 1};
}

/// The receiver of a method is its first argument.
Value call(std::string_view name, const std::vector<Value>& arguments) {
    if (arguments.empty()) {
        return no_overload(name);
    }
    const Value& first = arguments.front();
    if (const auto* text = first.as<std::string>()) {
        if (arguments.size() == 2 && arguments[1].as<std::string>() != nullptr) {
            return call_on_two_texts(name, *text, *arguments[1].as<std::string>());
        }
        return arguments.size() == 1 ? call_on_text(name, *text) : other_form(name);
    }
    if (arguments.size() == 2 && is_comparison(name)) {
        if (const auto order = compare<Version, Quantity>(first, arguments[1])) {
            return call_comparison(name, *order);
        }
    }
    if (const auto* version = first.as<Version>()) {
        return call_on_version(name, *version);
    }
    if (const auto* amount = first.as<Quantity>()) {
        return call_on_quantity(name, *amount);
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
    if (found == map.end()) {
        found = map.find(fmt::format("{}/{}", domain, name));
    }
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
            if (holds != nullptr) {
                return evaluate(node.parts[*holds ? 1 : 2]);
            }
            return wrong_operand(std::move(condition), "?");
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
        if (node.is_device_of_any_type()) {
            return evaluate(node.parts[0]);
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
        if (bound != bindings_.rend()) {
            return bound->second;
        }
        return name == "device" ? Value(DevicePart()) : unsupported("the name " + name);
    }

    /// One deciding part settles it, even if another fails.
    Value logic(const Syntax& node) {
        const bool deciding_value = node.text == "||";
        Value result = !deciding_value;
        for (const Syntax& part : node.parts) {
            Value value = evaluate(part);
            if (const bool* known = value.as<bool>()) {
                if (*known == deciding_value) {
                    return deciding_value;
                }
            } else if (const auto* earlier = result.as<Outcome>();
                       earlier == nullptr || earlier->result != Result::Unsupported) {
                result = wrong_operand(std::move(value), node.text);
            }
        }
        return result;
    }

    [[nodiscard]] Value device_field(const std::string& name) const {
        if (name == "attributes") {
            return DevicePart{Section::Attributes};
        }
        if (name == "capacity") {
            return DevicePart{Section::Capacity};
        }
        if (name == "driver") {
            return device_.driver;
        }
        if (name == "allowMultipleAllocations") {
            return device_.allows_multiple_allocations;
        }
        return error("no such key: " + name);
    }

    [[nodiscard]] Value select(const Value& owner, const std::string& name) const {
        const auto* part = owner.as<DevicePart>();
        if (part == nullptr) {
            return no_overload("." + name);
        }
        if (!part->section) {
            return device_field(name);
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
        return part->domain || !part->section ? Value(select(owner, name).as<Outcome>() == nullptr)
                                              : unsupported("a test for a domain");
    }

    [[nodiscard]] Value is_in(const Value& wanted, const Value& collection) const {
        if (const auto* list = collection.as<List>()) {
            return std::ranges::any_of(**list, [&](const Value& item) {
                return compare_scalars(wanted, item) == std::strong_ordering::equal;
            });
        }
        const auto* key = wanted.as<std::string>();
        return key != nullptr ? has(collection, *key) : no_overload("in");
    }

    static Value unary(std::string_view op, const Value& value) {
        if (op == "!") {
            return value.as<bool>() != nullptr ? Value(!*value.as<bool>()) : no_overload(op);
        }
        return value.as<std::int64_t>() != nullptr ? arithmetic('-', 0, *value.as<std::int64_t>())
                                                   : no_overload(op);
    }

    [[nodiscard]] Value binary(std::string_view op, const Value& a, const Value& b) const {
        if (op == "==") {
            return equal(a, b);
        }
        if (op == "!=") {
            return unequal(a, b);
        }
        if (op == "in") {
            return is_in(a, b);
        }
        if (op[0] == '<' || op[0] == '>') {
            return in_order(op, a, b);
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
