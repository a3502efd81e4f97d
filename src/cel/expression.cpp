// What can be told of an expression without a device.
#include "gpuspec/cel/expression.hpp"

#include <array>
#include <span>

#include <fmt/core.h>

#include "gpuspec/cel/regex.hpp"
#include "syntax.hpp"

namespace gpuspec::cel {
namespace {

using Form = Syntax::Form;

constexpr std::size_t longest_expression = std::size_t{10} * 1024;

template <class Visitor>
void visit(const Syntax& node, const Visitor& visitor) {
    visitor(node);
    for (const Syntax& part : node.parts) {
        visit(part, visitor);
    }
}

/// `owner.name` or `owner["name"]`
const std::string* selected_name(const Syntax& node) {
    if (node.form == Form::Select) {
        return &node.text;
    }
    return node.form == Form::Index && node.parts[1].form == Form::String ? &node.parts[1].text : nullptr;
}

bool is_device_field(const Syntax& node) {
    return node.form == Form::Select && node.parts[0].is(Form::Name, "device");
}

/// `device.attributes["domain"]`, as a reference that still lacks its name.
std::optional<Reference> as_domain(const Syntax& node) {
    const std::string* domain = selected_name(node);
    if (domain == nullptr || !is_device_field(node.parts[0]) ||
        (node.parts[0].text != "attributes" && node.parts[0].text != "capacity")) {
        return std::nullopt;
    }
    return Reference{node.parts[0].text == "capacity" ? Section::Capacity : Section::Attributes, *domain};
}

std::optional<Reference> named(std::optional<Reference> domain, const std::string& name) {
    if (domain) {
        domain->name = name;
    }
    return domain;
}

std::optional<Reference> as_reference(const Syntax& node) {
    const std::string* name = selected_name(node);
    return name != nullptr ? named(as_domain(node.parts[0]), *name) : std::nullopt;
}

/// `has(reference)` or `"name" in domain`
std::optional<Reference> as_presence_test(const Syntax& node) {
    if (node.is(Form::Function, "has") && node.parts.size() == 1) {
        return as_reference(node.parts[0]);
    }
    const bool is_test = node.is(Form::Operator, "in") && node.parts[0].form == Form::String;
    return is_test ? named(as_domain(node.parts[1]), node.parts[0].text) : std::nullopt;
}

/// `reference == "a"` or `reference in ["a", "b"]`
std::optional<Reference> as_single_equality(const Syntax& node) {
    const bool is_list = node.is(Form::Operator, "in") && node.parts[1].form == Form::List;
    if (!is_list && !node.is(Form::Operator, "==")) {
        return std::nullopt;
    }
    const bool is_reversed = !is_list && node.parts[0].form == Form::String;
    std::optional<Reference> found = as_reference(node.parts[is_reversed ? 1 : 0]);
    if (!found) {
        return std::nullopt;
    }
    const Syntax& other_side = node.parts[is_reversed ? 0 : 1];
    const std::span<const Syntax> values = is_list ? std::span(other_side.parts) : std::span(&other_side, 1);
    for (const Syntax& value : values) {
        if (value.form != Form::String) {
            return std::nullopt;
        }
        found->compared_with.push_back(value.text);
    }
    return found;
}

/// One equality, or several on one reference joined by `||`.
std::optional<Reference> as_equality(const Syntax& node) {
    if (!node.is(Form::Operator, "||")) {
        return as_single_equality(node);
    }
    std::optional<Reference> found = as_equality(node.parts.front());
    if (!found) {
        return std::nullopt;
    }
    for (const Syntax& part : std::span(node.parts).subspan(1)) {
        const auto next = as_equality(part);
        if (!next || next->name != found->name || next->domain != found->domain) {
            return std::nullopt;
        }
        found->compared_with.insert(found->compared_with.end(), next->compared_with.begin(),
                                    next->compared_with.end());
    }
    return found;
}

bool is_quantity(const Syntax& node) {
    const auto reference = as_reference(node);
    return node.is(Form::Function, "quantity") || (reference && reference->section == Section::Capacity);
}

/// The first construct that `evaluate` does not know.
std::string find_unsupported(const Syntax& root) {
    std::string construct;
    visit(root, [&](const Syntax& node) {
        const bool is_call = (node.form == Form::Function || node.form == Form::Method) &&
                             !node.is_binding() && !node.is_device_of_any_type() && node.text != "has";
        if (construct.empty() &&
            (node.form == Form::Unsupported || (is_call && !is_known_function(node.text)))) {
            construct = node.text + (is_call ? "()" : "");
        }
    });
    return construct;
}

/// The commonest reasons for which the API server's type checker rejects a selector.
std::string type_fault(const Syntax& node) {
    if (is_device_field(node) &&
        !is_among(node.text, Strings{"driver", "attributes", "capacity", "allowMultipleAllocations"})) {
        return fmt::format(
            "device has no field '{0}'; an attribute is written device.attributes['DOMAIN'].{0}", node.text);
    }
    if (node.form == Form::Operator && node.parts.size() == 2 &&
        (is_quantity(node.parts[0]) || is_quantity(node.parts[1]))) {
        const bool has_literal = std::any_of(node.parts.begin(), node.parts.end(), [](const Syntax& part) {
            return part.form == Form::Int || part.form == Form::String;
        });
        if (node.text[0] == '<' || node.text[0] == '>' || (has_literal && node.text != "in")) {
            return fmt::format("'{}' does not apply to a quantity; write .compareTo(quantity('40Gi')) {} 0",
                               node.text, node.text);
        }
    }
    if (node.is(Form::Operator, "!=") && is_quantity(node.parts[0]) && is_quantity(node.parts[1])) {
        return "the API server finds '!=' between quantities too costly; write .compareTo(quantity('40Gi')) "
               "!= 0";
    }
    if (node.is(Form::Method, "matches") && node.parts.size() == 2 && node.parts[1].form == Form::String) {
        const Outcome outcome = search(node.parts[1].text, "");
        return outcome.result == Result::Error ? outcome.detail : "";
    }
    return "";
}

std::string find_fault(const Syntax& root, bool checks_names) {
    Strings bound{"device", "cel"};
    std::string fault;
    visit(root, [&](const Syntax& node) {
        if (node.is_binding()) {
            bound.push_back(node.parts[1].text);
        }
        const bool is_type =
            is_among(node.text, std::array<std::string_view, 9>{"int", "uint", "double", "bool", "string",
                                                                "bytes", "list", "map", "type"});
        if (fault.empty() && checks_names && node.form == Form::Name && !is_type &&
            !is_among(node.text, bound)) {
            fault = fmt::format(
                "'{}' is not declared; a text needs quotes, and an attribute starts at device.attributes",
                node.text);
        }
        if (fault.empty()) {
            fault = type_fault(node);
        }
    });
    const bool is_other_type =
        root.form == Form::Int || root.form == Form::String || root.form == Form::List || is_quantity(root);
    return fault.empty() && is_other_type ? "the expression gives no true or false" : fault;
}

void add_conditions(const Syntax& node, Conditions& conditions) {
    if (node.is(Form::Operator, "&&")) {
        for (const Syntax& part : node.parts) {
            add_conditions(part, conditions);
        }
    } else if (auto equality = as_equality(node)) {
        conditions.equalities.push_back(std::move(*equality));
    } else if (auto absent = node.is(Form::Operator, "!") ? as_presence_test(node.parts[0]) : std::nullopt) {
        conditions.absences.push_back(std::move(*absent));
    } else if (!node.is(Form::Operator, "==") || !is_device_field(node.parts[0]) ||
               node.parts[0].text != "driver") {
        // The driver follows from the device class.
        conditions.has_others = true;
    }
}

}  // namespace

Expression::Expression(std::string_view text) {
    if (text.size() > longest_expression) {
        fault_ = "the expression is longer than the limit of 10 KiB";
        return;
    }
    Parse parsed = parse(text);
    fault_ = std::move(parsed.fault);
    if (parsed.root) {
        // Macros that are not evaluated declare names of their own.
        fault_ = find_fault(*parsed.root, find_unsupported(*parsed.root).empty());
        root_ = std::make_shared<const Syntax>(std::move(*parsed.root));
    }
}

Outcome Expression::evaluate(const Device& device) const {
    return fault_.empty() ? cel::evaluate(*root_, device) : Outcome{Result::Error, fault_};
}

std::vector<Reference> Expression::references() const {
    std::vector<Reference> used;
    Strings tested;
    if (root_) {
        visit(*root_, [&](const Syntax& node) {
            if (const auto test = as_presence_test(node)) {
                tested.push_back(test->name);
            } else if (auto reference = as_reference(node)) {
                used.push_back(std::move(*reference));
            }
        });
    }
    std::erase_if(used, [&](const Reference& reference) { return is_among(reference.name, tested); });
    return used;
}

Conditions Expression::conditions() const {
    Conditions conditions{.has_others = !root_};
    if (root_) {
        add_conditions(*root_, conditions);
    }
    return conditions;
}

std::string literal(std::string_view text) {
    std::string out = "'";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < 0x20) {
            out += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
            out.append(c == '\'' || c == '\\' ? "\\" : "") += c;
        }
    }
    return out + "'";
}

}  // namespace gpuspec::cel
