#pragma once

#include <span>

#include "gpuspec/commands/commands.hpp"

// The commands and their flags, once. Parsing, help, the manual and completions all come from here.
namespace gpuspec::cli {

struct Option {
    std::string_view flag;
    std::string_view short_flag;
    std::string_view placeholder;  ///< Empty for a switch.
    std::string_view help;
    std::string_view heading;
    bool repeats = false;
    std::optional<spec::Field> field;

    [[nodiscard]] bool takes_value() const { return !placeholder.empty(); }
    [[nodiscard]] bool takes_path() const { return placeholder == "FILE" || placeholder == "PATH"; }
    [[nodiscard]] bool is_named(std::string_view word) const {
        return word == flag || (!short_flag.empty() && word == short_flag);
    }
};

/// Bits, so that a flag's row can name several commands.
enum CommandId : unsigned { Resolve = 1U, Render = 2U, Validate = 4U, ListResources = 8U };

struct Command {
    CommandId id;
    std::string_view name;
    std::string_view summary;
    std::string_view operands;
    std::string_view description;
    std::span<const std::string_view> examples;
    commands::Outcome (*run)(const commands::Invocation&);

    [[nodiscard]] std::vector<Option> options() const;
};

std::span<const Command> all_commands();
const Command* find_command(std::string_view name);

struct Parsed {
    commands::Invocation invocation;
    std::string color = "auto";
    bool explains = false;
    bool wants_help = false;
    bool wants_version = false;
    std::string complaint;  ///< Empty unless the command line is wrong.
};

/// `arguments` are those other than the command's name.
Parsed parse(const Command& command, Strings arguments);

/// Of gpuspec as a whole if `command` is null.
std::string help_text(const Command* command);

/// For the generators of the manual and the schema.
std::string describe_interface();

/// The candidates for the last of `words`, one on each line, or ":files".
std::string complete(Strings words);

}  // namespace gpuspec::cli
