#include <fmt/core.h>

#include "gpuspec/check/check.hpp"
#include "gpuspec/report/terminal.hpp"
#include "interface.hpp"
#include "roles.hpp"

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

/// `words` are those before the flag.
std::string complete_value(const Command& command, const Option& option, const Strings& words,
                           Candidates& candidates) {
    if (option.takes_path() || option.placeholder == "GLOB") {
        return std::string(files);
    }
    if (option.placeholder == "RULE") {
        candidates.add_rules();
    }
    candidates.add_all(option.field ? commands::known_values(typed_so_far(command, words), *option.field)
                                    : spec::choices_in(option.placeholder));
    return candidates.lines;
}

void add_topics_or_names(const commands::Invocation& invocation, Candidates& candidates) {
    if (invocation.operands.empty()) {
        candidates.add_all(commands::topics.all());
    } else if (invocation.operands == Strings{"rules"}) {
        candidates.add_rules();
    } else if (invocation.operands == Strings{"named"}) {
        candidates.add_all(commands::known_values(invocation, spec::Field::Resource));
    }
}

/// `words` are those between the command's name and `current`.
std::string complete_argument(const Command& command, Strings words, std::string_view current,
                              Candidates& candidates) {
    const std::vector<Option> options = command.options();
    const std::vector<Role> roles = roles_of(words, options);
    if (is_among(Role::Separator, roles)) {
        return std::string(files);
    }
    std::string flag;
    if (!roles.empty() && roles.back() == Role::FlagBeforeValue) {
        flag = words.back();
        words.pop_back();
    } else if (current.starts_with("--") && contains(current, "=")) {
        flag = current.substr(0, current.find('='));
    }
    if (const Option* option = find_option_with_value(options, flag)) {
        return complete_value(command, *option, words, candidates);
    }
    if (command.id == Validate && !current.starts_with('-')) {
        return std::string(files);
    }
    if (command.id == ListResources && !current.starts_with('-')) {
        add_topics_or_names(typed_so_far(command, words), candidates);
    } else {
        for (const Option& option : options) {
            candidates.add(option.flag, option.help);
        }
    }
    return candidates.lines;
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
        if (current.starts_with('-')) {
            candidates.add_all({"--help", "--version"});
        }
        return candidates.lines;
    }
    const Command* command = find_command(words.front());
    if (command == nullptr) {
        return "";
    }
    words.erase(words.begin());
    return complete_argument(*command, std::move(words), current, candidates);
}

}  // namespace gpuspec::cli
