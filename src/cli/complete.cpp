#include <fmt/core.h>

#include "gpuspec/check/check.hpp"
#include "gpuspec/report/terminal.hpp"
#include "interface.hpp"

namespace gpuspec::cli {
namespace {

constexpr std::string_view files = ":files\n";

class Candidates {
public:
    /// `lead` is the `--flag=` or the start of a list that `typed` follows, if any.
    Candidates(std::string_view lead, std::string_view typed) : lead_(lead), typed_(to_lower(typed)) {}

    void add(std::string_view value, std::string_view description = "") {
        if (to_lower(value).starts_with(typed_)) {
            lines += fmt::format("{}{}{}{}\n", lead_, report::printable(value),
                                 description.empty() ? "" : "\t", description);
        }
    }
    void add_all(const Strings& values) {
        for (const std::string& value : values) {
            add(value);
        }
    }
    void add_rules() {
        for (const Rule* rule : all_rules()) {
            add(rule->name, rule->summary);
        }
    }

    std::string lines;

private:
    std::string_view lead_;
    std::string typed_;
};

/// What is typed so far may name config files, but completion must never wait on standard input.
commands::Invocation typed_so_far(const Command& command, const Strings& words) {
    commands::Invocation invocation = parse(command, words).invocation;
    invocation.standard_input = "";
    return invocation;
}

}  // namespace

std::string complete(Strings words) {
    const std::string current = words.empty() ? "" : words.back();
    if (!words.empty()) {
        words.pop_back();
    }
    const auto equals = current.starts_with("--") ? current.find('=') : std::string::npos;
    const std::size_t lead = std::max(equals + 1, current.rfind(',') + 1);
    Candidates candidates(std::string_view(current).substr(0, lead), current.substr(lead));
    if (words.empty()) {
        for (const Command& command : all_commands()) {
            candidates.add(command.name, command.summary);
        }
        candidates.add_all(current.starts_with('-') ? Strings{"--help", "--version"} : Strings());
        return candidates.lines;
    }
    const Command* command = find_command(words.front());
    if (command == nullptr || is_among("--", words)) {
        return command == nullptr ? "" : std::string(files);
    }
    words.erase(words.begin());
    const std::vector<Option> options = command->options();
    const std::string flag = equals != std::string::npos ? current.substr(0, equals)
                             : words.empty()             ? ""
                                                         : words.back();
    const auto option = std::ranges::find_if(options, [&](const Option& o) {
        return !o.placeholder.empty() && !flag.empty() && (o.flag == flag || o.short_flag == flag);
    });
    if (option != options.end()) {
        words.resize(words.size() - (equals == std::string::npos ? 1 : 0));
        if (option->placeholder == "FILE" || option->placeholder == "GLOB") {
            return std::string(files);
        }
        if (option->placeholder == "RULE") {
            candidates.add_rules();
        }
        candidates.add_all(option->field
                               ? commands::known_values(typed_so_far(*command, words), *option->field)
                               : spec::choices_in(option->placeholder));
    } else if (command->name == "validate" && !current.starts_with('-')) {
        return std::string(files);
    } else if (command->name == "list-resources" && !current.starts_with('-')) {
        const commands::Invocation invocation = typed_so_far(*command, words);
        if (invocation.operands.empty()) {
            candidates.add_all(commands::topics.all());
        } else if (invocation.operands == Strings{"rules"}) {
            candidates.add_rules();
        } else if (invocation.operands == Strings{"named"}) {
            candidates.add_all(commands::known_values(invocation, spec::Field::Resource));
        }
    } else {
        for (const Option& each : options) {
            candidates.add(each.flag, each.help);
        }
    }
    return candidates.lines;
}

}  // namespace gpuspec::cli
