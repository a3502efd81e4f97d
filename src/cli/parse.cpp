// The one file that includes CLI11.
#include <cstdlib>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "interface.hpp"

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

void collect(const Command& command, const std::vector<Option>& options, Strings arguments, Values& values,
             Parsed& parsed) {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    std::vector<std::pair<std::string_view, CLI::Option*>> registered;
    for (const Option& option : options) {
        // Registering every flag would take longer than the rest of a run.
        const auto may_be_it = [&](const std::string& word) {
            return word.starts_with(option.flag) ||
                   (!option.short_flag.empty() && word.starts_with(option.short_flag));
        };
        if (std::ranges::any_of(arguments, may_be_it)) {
            const std::string names =
                fmt::format("{}{}{}", option.short_flag, option.short_flag.empty() ? "" : ",", option.flag);
            registered.emplace_back(option.flag, option.placeholder.empty()
                                                     ? app.add_flag(names)
                                                     : app.add_option(names)->take_all());
        }
    }
    // CLI11 would take the next word as the value of `--flag=`.
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const auto is_it = [&](const Option& option) {
            return !option.placeholder.empty() && arguments[at] == std::string(option.flag) + "=";
        };
        if (arguments[at].ends_with('=') && std::ranges::any_of(options, is_it)) {
            arguments[at].pop_back();
            arguments.emplace(arguments.begin() + static_cast<std::ptrdiff_t>(++at));
        }
    }
    std::reverse(arguments.begin(), arguments.end());
    try {
        app.parse(arguments);
    } catch (const CLI::ParseError& error) {
        const std::string message = error.what();
        parsed.complaint =
            message.ends_with("missing") ? message.substr(0, message.find(':')) + " needs a value" : message;
        return;
    }
    for (const auto& [flag, option] : registered) {
        if (option->count() > 0) {
            values[flag] = option->results();
        }
    }
    for (const std::string& word : app.remaining()) {
        if (word.size() > 1 && word.starts_with('-')) {
            parsed.complaint = parsed.complaint.empty() ? unknown_flag(command, word) : parsed.complaint;
        } else {
            parsed.invocation.operands.push_back(word);
        }
    }
}

bool is_on(const Strings& words, Parsed& parsed) {
    if (!words.empty() && !is_among(words.back(), Strings{"true", "false", "1", "0"})) {
        parsed.complaint =
            fmt::format("a switch takes no value but true or false, not {}", quote(words.back()));
    }
    return !words.empty() && (words.back() == "true" || words.back() == "1");
}

void read_settings(const std::vector<Option>& options, Values& values, const Strings& command,
                   Parsed& parsed) {
    Node flags = Node::map({{"command", document::unless_empty(command)}});
    for (const Option& option : options) {
        if (const auto given = values.find(option.flag); option.field && given != values.end()) {
            const Strings& words = given->second;
            flags.set(spec::info(*option.field).key, option.repeats ? Node(words)
                                                     : option.placeholder.empty()
                                                         ? Node::boolean(is_on(words, parsed))
                                                         : Node(words.back()));
            if (const auto is_text =
                    [](const std::string& word) { return find_invalid_utf8(word) == std::string::npos; };
                option.placeholder != "FILE" &&
                !(std::ranges::all_of(words, is_text) && std::ranges::all_of(command, is_text))) {
                parsed.complaint = "an argument is not UTF-8 text, so no manifest can hold it";
            }
        }
    }
    parsed.invocation.overrides.push_back({spec::Rank::Flag, std::move(flags)});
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

void read_options(const std::vector<Option>& options, Values& values, Parsed& parsed) {
    const auto last = [&](std::string_view flag, std::string_view otherwise = "") {
        return values[flag].empty() ? std::string(otherwise) : values[flag].back();
    };
    const auto on = [&](std::string_view flag) { return is_on(values[flag], parsed); };
    for (const Option& option : options) {
        const Strings choices = option.field ? Strings() : spec::choices_in(option.placeholder);
        if (!choices.empty() && !values[option.flag].empty() && !is_among(last(option.flag), choices)) {
            parsed.complaint =
                fmt::format("{} takes {}, not {}", option.flag, enumerate(choices), quote(last(option.flag)));
        }
    }
    commands::Invocation& invocation = parsed.invocation;
    invocation.output = last("--output");
    invocation.files = values["--file"];
    invocation.only = last("--only");
    invocation.configs = values["--config"];
    invocation.no_config = on("--no-config");
    invocation.excluded = values["--exclude"];
    invocation.stdin_name = last("--stdin-name", invocation.stdin_name);
    invocation.no_inline_ignore = on("--no-inline-ignore");
    invocation.allow_empty = on("--allow-empty");
    invocation.together = on("--together");
    invocation.require_fit = on("--require-fit");
    invocation.style.failing = on("--strict") ? Severity::Warning : Severity::Error;
    for (const std::string& list : values["--ignore"]) {
        for (const std::string_view name : split(list, ',')) {
            invocation.ignored.emplace_back(trim(name));
        }
    }
    constexpr std::int64_t most_jobs = 256;
    const auto jobs = parse_integer(last("--jobs"));
    if (!values["--jobs"].empty() && jobs.value_or(0) < 1) {
        parsed.complaint = "--jobs takes a whole number from 1 on, not " + quote(last("--jobs"));
    }
    invocation.jobs = static_cast<unsigned>(std::clamp<std::int64_t>(jobs.value_or(0), 0, most_jobs));
    parsed.color = last("--color", parsed.color);
    parsed.explains = on("--explain");
    parsed.wants_help = on("--help");
    parsed.wants_version = on("--version");
}

}  // namespace

Parsed parse(const Command& command, Strings arguments) {
    Parsed parsed;
    const std::vector<Option> options = command.options();
    auto separator = std::find(arguments.begin(), arguments.end(), "--");
    while (separator != arguments.end() && separator != arguments.begin() && separator[-1] == "--arg") {
        separator = std::find(separator + 1, arguments.end(), "--");
    }
    Strings rest(separator == arguments.end() ? separator : separator + 1, arguments.end());
    arguments.erase(separator, arguments.end());

    Values values;
    collect(command, options, std::move(arguments), values, parsed);
    Strings& operands = parsed.invocation.operands;
    if (command.name != "render" &&
        (command.name != "validate" || !operands.empty() || !values.contains("--image"))) {
        operands.insert(operands.end(), rest.begin(), rest.end());
        rest.clear();
    }
    if (!operands.empty() && parsed.complaint.empty() &&
        (command.name == "resolve" || command.name == "render")) {
        parsed.complaint = fmt::format(
            "unexpected {}; a model goes after --gpu and a config file after -f{}", quote(operands.front()),
            command.name == "render" ? ", a manifest after --template, and a command after --" : "");
    }
    read_settings(options, values, rest, parsed);
    read_options(options, values, parsed);
    Strings inputs = operands;
    for (const std::string_view flag : {"--file", "--config", "--cluster", "--template"}) {
        inputs.insert(inputs.end(), values[flag].begin(), values[flag].end());
    }
    if (std::ranges::count(inputs, "-") > 1) {
        parsed.complaint = "standard input (-) can be read only once";
    }
    return parsed;
}

}  // namespace gpuspec::cli
