#include "variables.hpp"

namespace gpuspec::launch {
namespace {

bool suggests_flags(std::string_view name) {
    const std::string upper = to_upper(name);
    return std::ranges::any_of(std::array{"@", "*", "ARG", "OPT", "FLAG", "PARAM", "EXTRA"},
                               [&](const char* part) { return contains(upper, part); });
}

bool is_variable_name(std::string_view name) {
    return !name.empty() &&
           std::ranges::all_of(name, [](char c) { return is_alnum(c) || c == '_' || c == '-' || c == '.'; });
}

}  // namespace

bool is_literal(std::string_view text) {
    return std::ranges::none_of(text, [](char c) { return c == unknown_value || c == unknown_flags; });
}

void Variables::set(std::string name, Variable variable) {
    own_.insert_or_assign(std::move(name), std::move(variable));
}

void Variables::assign(const std::string& name, Word value) {
    const Variable* old = find(name);
    set(name, {std::move(value), old != nullptr && old->is_exported});
}

void Variables::forget_all() {
    own_.clear();
    hides_outer_ = true;
    is_complete_ = false;
}

const Variable* Variables::find(std::string_view name) const {
    if (const auto own = own_.find(name); own != own_.end()) {
        return &own->second;
    }
    return outer_ != nullptr && !hides_outer_ ? outer_->find(name) : nullptr;
}

std::optional<std::string> Variables::take(std::string_view name) {
    Variables* outermost = this;
    while (outermost->outer_ != nullptr) {
        outermost = outermost->outer_;
    }
    const Variable* variable = find(name);
    if (variable == nullptr) {
        return std::nullopt;
    }
    outermost->expanded_bytes_ += variable->value.text.size();
    return outermost->expanded_bytes_ <= most_expanded_bytes ? variable->value.text
                                                             : std::string(1, unknown_flags);
}

std::string Variables::expand(std::string_view name) {
    std::string value = take(name).value_or(std::string(1, unknown_value));
    if (suggests_flags(name)) {
        std::ranges::replace(value, unknown_value, unknown_flags);
    }
    return value;
}

std::string Variables::expand_references(std::string_view text) {
    std::string expanded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        const std::size_t end =
            rest.starts_with("$(") ? rest.find_first_of("$() ", 2) : std::string_view::npos;
        const std::string_view name = end < rest.size() && rest[end] == ')' ? rest.substr(2, end - 2) : "";
        if (const std::optional<std::string> value = is_variable_name(name) ? take(name) : std::nullopt) {
            expanded += is_literal(*value) ? *value : expand(name);
            at += end;
        } else {
            expanded += rest.front();
            at += rest.starts_with("$$") ? 1 : 0;
        }
    }
    return expanded;
}

}  // namespace gpuspec::launch
