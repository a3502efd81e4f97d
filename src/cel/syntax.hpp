#pragma once

#include "gpuspec/cel/expression.hpp"

namespace gpuspec::cel {

struct Syntax {
    enum class Form {
        Bool,
        Int,
        String,
        Name,
        Select,    ///< parts[0].text
        Index,     ///< parts[0][parts[1]]
        Function,  ///< text(parts...)
        Method,    ///< parts[0].text(parts[1]...)
        Operator,  ///< text is "!", "-", "==", "&&", "?"...
        List,
        Unsupported  ///< text names the construct
    };
    Form form = Form::Unsupported;
    std::string text;
    std::int64_t number = 0;
    std::vector<Syntax> parts;

    [[nodiscard]] bool is(Form wanted, std::string_view name) const { return form == wanted && text == name; }
    /// `dyn(device)`, which hides its fields from the type checker.
    [[nodiscard]] bool is_device_of_any_type() const {
        return is(Form::Function, "dyn") && parts.size() == 1 && parts[0].is(Form::Name, "device");
    }
    /// `cel.bind(name, value, body)`
    [[nodiscard]] bool is_binding() const {
        return is(Form::Method, "bind") && parts.size() == 4 && parts[0].is(Form::Name, "cel");
    }
};

struct Parse {
    std::optional<Syntax> root;
    std::string fault;
};

/// The whole grammar, so that valid CEL is never called a syntax error.
Parse parse(std::string_view text);

Outcome evaluate(const Syntax& root, const Device& device);

/// Whether `evaluate` knows a function or a method of that name.
bool is_known_function(std::string_view name);

}  // namespace gpuspec::cel
