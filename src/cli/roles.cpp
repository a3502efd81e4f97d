#include "roles.hpp"

namespace gpuspec::cli {
namespace {

Role role_after(Role previous, std::string_view word, const std::vector<Option>& options) {
    if (previous == Role::FlagBeforeValue) {
        return Role::Value;
    }
    if (previous == Role::Separator || previous == Role::AfterSeparator) {
        return Role::AfterSeparator;
    }
    if (word == "--") {
        return Role::Separator;
    }
    if (find_option_with_value(options, word) != nullptr) {
        return Role::FlagBeforeValue;
    }
    // The value of `-n=` is `=`.
    if (word.starts_with("--") && word.ends_with('=') &&
        find_option_with_value(options, word.substr(0, word.size() - 1)) != nullptr) {
        return Role::FlagWithEmptyValue;
    }
    return Role::Other;
}

}  // namespace

std::vector<Role> roles_of(const Strings& words, const std::vector<Option>& options) {
    std::vector<Role> roles;
    for (const std::string& word : words) {
        roles.push_back(role_after(roles.empty() ? Role::Other : roles.back(), word, options));
    }
    return roles;
}

const Option* find_option_with_value(const std::vector<Option>& options, std::string_view flag) {
    const auto found = std::ranges::find_if(
        options, [&](const Option& option) { return option.takes_value() && option.is_named(flag); });
    return found == options.end() ? nullptr : &*found;
}

}  // namespace gpuspec::cli
