#include <fmt/core.h>

#include "gpuspec/document/writer.hpp"
#include "gpuspec/report/terminal.hpp"
#include "interface.hpp"

namespace gpuspec::cli {
namespace {

using document::Node;

constexpr std::size_t help_column = 32;

std::string overview() {
    std::string out =
        "gpuspec writes and checks the GPU part of Kubernetes manifests, offline.\n\nUsage: gpuspec COMMAND "
        "[FLAG...]\n\nCommands:\n";
    for (const Command& command : all_commands()) {
        out += fmt::format("  {:16}{}\n", command.name, command.summary);
    }
    out += "\nExamples:\n";
    for (const Command& command : all_commands()) {
        out += fmt::format("  {}\n", command.examples.front());
    }
    return out +
           "\n'gpuspec COMMAND --help' lists a command's flags, and 'gpuspec --version' prints the "
           "version.\n";
}

}  // namespace

std::string help_text(const Command* command) {
    if (command == nullptr) {
        return overview();
    }
    std::string out = fmt::format("Usage: gpuspec {} [FLAG...]{}{}\n\n{}\nExamples:\n", command->name,
                                  command->operands.empty() ? "" : " ", command->operands,
                                  report::wrap(command->description, 0));
    for (const std::string_view example : command->examples) {
        out += fmt::format("  {}\n", example);
    }
    std::string_view heading;
    for (const Option& option : command->options()) {
        if (option.heading != heading) {
            heading = option.heading;
            out += fmt::format("\n{}:\n", heading);
        }
        const std::string usage =
            fmt::format("  {}{}{}{}{}", option.short_flag, option.short_flag.empty() ? "" : ", ", option.flag,
                        option.takes_value() ? " " : "", option.placeholder);
        const bool is_long = usage.size() + 2 > help_column;
        out.append(usage).append(is_long ? "\n" : "").append(help_column - (is_long ? 0 : usage.size()), ' ');
        out += report::wrap(std::string(option.help) + (option.repeats ? " (repeatable)" : ""), help_column);
    }
    return out;
}

std::string describe_interface() {
    constexpr Choices<spec::Shape, 5> shapes{{"text", "switch", "list", "pairs", "structured"}};
    Node root;
    for (const Command& command : all_commands()) {
        Node options;
        for (const Option& option : command.options()) {
            options.push(Node::map({{"flag", option.flag},
                                    {"short", option.short_flag},
                                    {"placeholder", option.placeholder},
                                    {"help", option.help},
                                    {"heading", option.heading},
                                    {"repeats", Node::boolean(option.repeats)}}));
        }
        root.edit("commands")
            .push(Node::map({{"name", command.name},
                             {"summary", command.summary},
                             {"operands", command.operands},
                             {"description", command.description},
                             {"examples", Strings(command.examples.begin(), command.examples.end())},
                             {"options", options}}));
    }
    for (const spec::FieldInfo& row : spec::fields()) {
        Node places = Node::list();
        for (const auto& [place, name] : {std::pair{spec::InTarget, "target"},
                                          {spec::InWorkload, "workload"},
                                          {spec::InPool, "pool"},
                                          {spec::InResource, "resource"}}) {
            if ((row.places & place) != 0) {
                places.push(name);
            }
        }
        root.edit("keys").push(
            Node::map({{"key", row.key},
                       {"flag", row.flag},
                       {"shape", shapes[row.shape]},
                       {"places", places},
                       {"placeholder", row.placeholder},
                       {"help", row.help},
                       {"choices", row.field == spec::Field::Kind ? Strings{"pod", "job", "deployment"}
                                                                  : spec::choices_in(row.placeholder)}}));
    }
    for (const spec::Variable& variable : spec::variables) {
        root.edit("variables")
            .push(Node::map({{"name", variable.name},
                             {"flag", spec::info(variable.field).flag},
                             {"isFallback", Node::boolean(variable.is_fallback)}}));
    }
    return document::to_json(root);
}

}  // namespace gpuspec::cli
