#pragma once

#include "interface.hpp"

// What each word of a command line is. Code that searches the words must ask here, since a flag's value can
// look like a flag, the separator or a command.
namespace gpuspec::cli {

enum class Role {
    FlagBeforeValue,     ///< `--name` of `--name a`
    FlagWithEmptyValue,  ///< `--name=`
    Value,               ///< `a` of `--name a`
    Separator,           ///< `--`
    AfterSeparator,
    Other,  ///< A switch, `--name=a`, an unknown flag, a command or an operand.
};

/// One for each word.
std::vector<Role> roles_of(const Strings& words, const std::vector<Option>& options);

/// Null unless `flag` names an option that takes a value.
const Option* find_option_with_value(const std::vector<Option>& options, std::string_view flag);

}  // namespace gpuspec::cli
