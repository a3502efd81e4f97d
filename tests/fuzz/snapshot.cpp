// The input is a cluster with its queues, quotas, pools and waiting work. Its workloads are judged against
// it.
#include "invocation.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

using document::Node;

commands::Invocation with_cluster(std::string_view snapshot, Node flags = Node::map()) {
    flags.set("cluster", Node::list({"-"}));
    commands::Invocation invocation = piping(snapshot, std::move(flags));
    invocation.output = "json";
    return invocation;
}

void save_twice(std::string_view input) {
    const Node flags = Node::map({{"kind", "snapshot"}});
    const commands::Outcome saved = commands::render(with_cluster(input, flags));
    if (saved.status == commands::Status::Passed) {
        require(commands::render(with_cluster(saved.output, flags)).status == commands::Status::Passed,
                "a saved snapshot can be read");
    }
}

}  // namespace

void try_input(std::string_view input) {
    commands::Invocation invocation = with_cluster(input);
    // The length picks the command, so that a mutation can both keep and change it.
    constexpr std::size_t choices = 6;
    switch (input.size() % choices) {
    case 0:
        save_twice(input);
        break;
    case 1:
        invocation.operands = {Strings{"cluster", "pools", "nodes", "holders"}[input.size() / choices % 4]};
        commands::list_resources(invocation);
        break;
    case 2:
        invocation.pending = true;
        commands::validate(invocation);
        break;
    case 3:
        commands::render(with_cluster(input, Node::map({{"nodes", "2"}, {"queue", "team"}})));
        break;
    default:
        invocation.operands = {"-"};
        invocation.together = input.size() % 2 == 0;
        commands::validate(invocation);
    }
}

}  // namespace gpuspec::fuzz
