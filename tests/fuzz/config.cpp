// The input is a config file, given to one of the commands.
#include <array>

#include "invocation.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

using document::Node;

constexpr std::array kinds{"job",        "node-pool",      "device-plugin-config",
                           "mig-config", "resource-slice", "node"};

void check_result(const commands::Outcome& outcome) {
    require(outcome.status == commands::Status::Passed || outcome.output.empty(),
            "a failing command prints nothing");
    require(outcome.status == commands::Status::Passed || has_errors(outcome.diagnostics) ||
                !outcome.complaint.empty(),
            "a failing command says why");
}

commands::Invocation with_file(std::string_view input, Node flags = Node::map()) {
    commands::Invocation invocation = piping(input, std::move(flags));
    invocation.files = {"-"};
    return invocation;
}

void list_named(std::string_view input) {
    commands::Invocation invocation = piping(input);
    invocation.no_config = false;
    invocation.configs = {"-"};
    invocation.operands = {"named"};
    commands::list_resources(invocation);
}

}  // namespace

void try_input(std::string_view input) {
    // The length picks the command, so that a mutation can both keep and change it.
    constexpr std::size_t choices = 6;
    switch (input.size() % choices) {
    case 0:
        check_result(commands::resolve(with_file(input)));
        break;
    case 1:
        check_result(commands::render(with_file(input)));
        break;
    case 2:
        check_result(commands::render(
            with_file(input, Node::map({{"kind", kinds[input.size() / choices % kinds.size()]}}))));
        break;
    case 3:
        list_named(input);
        break;
    default:
        commands::validate(with_file(input));
    }
}

}  // namespace gpuspec::fuzz
