// The one file that includes CLI11.
#include <cstdlib>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "interface.hpp"
#include "roles.hpp"

namespace gpuspec::cli {
namespace {

using document::Node;

/// The words given to each flag.
using Values = std::map<std::string_view, Strings>;

std::string unknown_flag(const Command& command, const std::string& word) {
    const std::string flag = word.substr(0, word.find('='));
    Strings flags;
    for (const Option& option : command.options()) {
        flags.emplace_back(option.flag);
    }
    return fmt::format("{} has no flag {}; {}", command.name, quote(flag),
                       did_you_mean(flag, flags, fmt::format("see 'gpuspec {} --help'", command.name)));
}

/// `check` gives its complaint without the flag's name, or nothing.
CLI::Validator check_of_last_value(std::function<std::string(std::string&)> check) {
    // With `take_last`, the values that lose have indices below 0.
    return CLI::Validator(std::move(check), "").application_index(0);
}

CLI::Validator one_of(Strings choices) {
    return check_of_last_value([choices = std::move(choices)](const std::string& value) {
        return is_among(value, choices) ? ""
                                        : fmt::format("takes {}, not {}", enumerate(choices), quote(value));
    });
}

CLI::Validator positive_number() {
    return check_of_last_value([](const std::string& value) {
        const auto number = parse_integer(value);
        return number && *number >= 1 ? "" : "takes a whole number from 1 on, not " + quote(value);
    });
}

/// CLI11 writes "--flag: complaint".
std::string without_colon(std::string message) {
    return message.erase(message.find(':'), 1);
}

CLI::Option* add_to(CLI::App& app, const Option& option) {
    const std::string names =
        fmt::format("{}{}{}", option.short_flag, option.short_flag.empty() ? "" : ",", option.flag);
    if (!option.takes_value()) {
        return app.add_flag(names);
    }
    CLI::Option* added = app.add_option(names);
    if (option.repeats) {
        return added->take_all();
    }
    added->take_last();
    // A setting is checked by its reader, wherever its value comes from.
    if (option.field) {
        return added;
    }
    if (Strings choices = spec::choices_in(option.placeholder); !choices.empty()) {
        added->check(one_of(std::move(choices)));
    } else if (option.placeholder == "N") {
        added->check(positive_number());
    }
    return added;
}

bool may_be_among(const Option& option, const Strings& words) {
    return std::ranges::any_of(words, [&](const std::string& word) {
        return word.starts_with(option.flag) ||
               (!option.short_flag.empty() && word.starts_with(option.short_flag));
    });
}

struct Arguments {
    Strings before_separator;
    Strings after_separator;
};

Arguments split_at_separator(const std::vector<Option>& options, Strings words) {
    const std::vector<Role> roles = roles_of(words, options);
    Arguments arguments;
    for (std::size_t at = 0; at < words.size(); ++at) {
        std::string& word = words[at];
        if (roles[at] == Role::AfterSeparator) {
            arguments.after_separator.push_back(std::move(word));
        } else if (roles[at] == Role::FlagWithEmptyValue) {
            // CLI11 would take the next word as the value of `--flag=`.
            word.pop_back();
            arguments.before_separator.push_back(std::move(word));
            arguments.before_separator.emplace_back();
        } else if (roles[at] != Role::Separator) {
            arguments.before_separator.push_back(std::move(word));
        }
    }
    return arguments;
}

/// Takes the words that no flag claims.
void read_operands(const Command& command, const Strings& words, Parsed& parsed) {
    for (const std::string& word : words) {
        if (word.size() < 2 || !word.starts_with('-')) {
            parsed.invocation.operands.push_back(word);
        } else if (parsed.complaint.empty()) {
            parsed.complaint = unknown_flag(command, word);
        }
    }
}

Values read_flags(const Command& command, const std::vector<Option>& options, Strings words, Parsed& parsed) {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::vector<std::pair<std::string_view, CLI::Option*>> registered;
    for (const Option& option : options) {
        // Registering every flag would take longer than the rest of a run.
        if (may_be_among(option, words)) {
            registered.emplace_back(option.flag, add_to(app, option));
        }
    }
    std::ranges::reverse(words);
    try {
        app.parse(words);
    } catch (const CLI::ValidationError& error) {
        // Checks run once every word is read, so --help is still among the values.
        parsed.complaint = without_colon(error.what());
    } catch (const CLI::ParseError& error) {
        const std::string message = error.what();
        parsed.complaint =
            message.ends_with("missing") ? message.substr(0, message.find(':')) + " needs a value" : message;
        return {};
    }
    read_operands(command, app.remaining(), parsed);
    Values values;
    for (const auto& [flag, option] : registered) {
        if (option->count() > 0) {
            values[flag] = option->results();
        }
    }
    return values;
}

/// CLI11 cannot limit a check to the last value of a switch, so it is checked here.
bool is_on(const Strings& words, Parsed& parsed) {
    if (!words.empty() && !is_among(words.back(), Strings{"true", "false", "1", "0"})) {
        parsed.complaint =
            fmt::format("a switch takes no value but true or false, not {}", quote(words.back()));
    }
    return !words.empty() && (words.back() == "true" || words.back() == "1");
}

Node setting_of(const Option& option, const Strings& words, Parsed& parsed) {
    if (option.repeats) {
        return words;
    }
    return option.takes_value() ? Node(words.back()) : Node::boolean(is_on(words, parsed));
}

bool is_utf8(const Strings& words) {
    return std::ranges::all_of(
        words, [](const std::string& word) { return find_invalid_utf8(word) == std::string::npos; });
}

void read_settings(const std::vector<Option>& options, const Values& values, const Strings& container_command,
                   Parsed& parsed) {
    Node flags = Node::map({{"command", document::unless_empty(container_command)}});
    for (const Option& option : options) {
        const auto given = values.find(option.flag);
        if (!option.field || given == values.end()) {
            continue;
        }
        flags.set(spec::info(*option.field).key, setting_of(option, given->second, parsed));
        if (!option.takes_path() && !(is_utf8(given->second) && is_utf8(container_command))) {
            parsed.complaint = "an argument is not UTF-8 text, so no manifest can hold it";
        }
    }
    parsed.invocation.overrides.push_back({spec::Rank::Flag, std::move(flags)});
}

void read_variables(Parsed& parsed) {
    for (const spec::Variable& variable : spec::variables) {
        if (const char* value = std::getenv(std::string(variable.name).c_str());
            value != nullptr && *value != '\0') {
            parsed.invocation.overrides.push_back(
                {variable.is_fallback ? spec::Rank::Fallback : spec::Rank::Variable,
                 Node::map({{std::string(spec::info(variable.field).key), value}}), nullptr,
                 std::string(variable.name)});
        }
    }
}

/// 0 if the flag is not given.
unsigned count_jobs(std::string_view value) {
    constexpr std::int64_t most_jobs = 256;
    const auto jobs = parse_integer(value);
    return jobs ? static_cast<unsigned>(std::clamp<std::int64_t>(*jobs, 0, most_jobs)) : 0;
}

/// As kubectl takes it too: "30", "30s" or "2m".
std::optional<std::chrono::seconds> parse_seconds(std::string_view text) {
    constexpr std::int64_t most = 1'000'000;
    const std::int64_t unit = text.ends_with('m') ? 60 : 1;
    text.remove_suffix(text.ends_with('m') || text.ends_with('s') ? 1 : 0);
    const std::int64_t number = parse_integer(text).value_or(0);
    return number >= 1 && number <= most ? std::optional(std::chrono::seconds(number * unit)) : std::nullopt;
}

void read_access(Values& values, Parsed& parsed) {
    const bool is_live = is_on(values["--live"], parsed);
    live::Access access;
    std::string patience;
    for (const auto& [flag, value] : {std::pair{"--context", &access.context},
                                      {"--kubeconfig", &access.kubeconfig},
                                      {"--request-timeout", &patience}}) {
        if (values[flag].empty()) {
            continue;
        }
        *value = values[flag].back();
        // An unset variable must not lead to another cluster in silence.
        if (value->empty() || !is_live) {
            parsed.complaint =
                fmt::format("{} {}", flag, is_live ? "needs a value" : "is for --live, which is not given");
        }
    }
    if (const auto seconds = parse_seconds(patience)) {
        access.patience = *seconds;
    } else if (!patience.empty()) {
        parsed.complaint = "--request-timeout takes a number of seconds from 1 on, not " + quote(patience);
    }
    if (is_live) {
        parsed.invocation.live = std::move(access);
    }
}

void read_skipping(Values& values, Parsed& parsed) {
    const Strings& skips = values["--skip-unrelated"];
    const Strings& parses = values["--no-skip-unrelated"];
    // The second wins, so that it can undo the first in a hook or an alias.
    if (!parses.empty()) {
        parsed.invocation.skips_unrelated = !is_on(parses, parsed);
    } else if (!skips.empty()) {
        parsed.invocation.skips_unrelated = is_on(skips, parsed);
    }
}

void read_options(Values& values, Parsed& parsed) {
    const auto last = [&](std::string_view flag, std::string_view otherwise = "") {
        return values[flag].empty() ? std::string(otherwise) : values[flag].back();
    };
    const auto on = [&](std::string_view flag) { return is_on(values[flag], parsed); };
    commands::Invocation& invocation = parsed.invocation;
    invocation.output = last("--output");
    invocation.files = values["--file"];
    invocation.only = last("--only");
    invocation.configs = values["--config"];
    invocation.no_config = on("--no-config");
    invocation.write = on("--write");
    invocation.fix = on("--fix");
    invocation.excluded = values["--exclude"];
    invocation.stdin_name = last("--stdin-name", invocation.stdin_name);
    invocation.no_inline_ignore = on("--no-inline-ignore");
    invocation.allow_empty = on("--allow-empty");
    read_access(values, parsed);
    invocation.pending = on("--pending");
    invocation.together = on("--together");
    invocation.require_fit = on("--require-fit");
    if (!values["--strict"].empty()) {
        invocation.strict = on("--strict");
    }
    if (!values["--baseline"].empty()) {
        invocation.baseline = last("--baseline");
    }
    read_skipping(values, parsed);
    for (const std::string& list : values["--ignore"]) {
        for (const std::string_view name : split(list, ',')) {
            invocation.ignored.emplace_back(trim(name));
        }
    }
    invocation.jobs = count_jobs(last("--jobs"));
    parsed.color = last("--color", parsed.color);
    parsed.explains = on("--explain");
    parsed.wants_help = on("--help");
    parsed.wants_version = on("--version");
}

/// Whether what follows `--` is a container's command, and not more operands.
bool takes_container_command(const Command& command, const Values& values, const Strings& operands) {
    return command.id == Render || (command.id == Validate && operands.empty() && values.contains("--image"));
}

}  // namespace

Parsed parse(const Command& command, Strings arguments) {
    Parsed parsed;
    const std::vector<Option> options = command.options();
    auto [words, rest] = split_at_separator(options, std::move(arguments));
    Values values = read_flags(command, options, std::move(words), parsed);
    Strings& operands = parsed.invocation.operands;
    if (!takes_container_command(command, values, operands)) {
        operands.insert(operands.end(), rest.begin(), rest.end());
        rest.clear();
    }
    if (!operands.empty() && parsed.complaint.empty() && (command.id == Resolve || command.id == Render)) {
        parsed.complaint = fmt::format(
            "unexpected {}; a model goes after --gpu and a config file after -f{}", quote(operands.front()),
            command.id == Render ? ", a manifest after --template, and a command after --" : "");
    }
    read_settings(options, values, rest, parsed);
    read_variables(parsed);
    read_options(values, parsed);
    Strings inputs = operands;
    for (const std::string_view flag : {"--file", "--config", "--cluster", "--template", "--baseline"}) {
        inputs.insert(inputs.end(), values[flag].begin(), values[flag].end());
    }
    if (std::ranges::count(inputs, "-") > 1) {
        parsed.complaint = "standard input (-) can be read only once";
    }
    return parsed;
}

}  // namespace gpuspec::cli
