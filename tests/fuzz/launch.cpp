// The input is a shell script. A pod runs it, or else has its lines as a command and variables.
#include "gpuspec/document/writer.hpp"
#include "invocation.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

using document::Node;

Node container_of(std::string_view input) {
    Node container = Node::map({{"name", "main"}, {"image", "vllm/vllm-openai"}});
    container.edit("resources").edit("limits").set("nvidia.com/gpu", Node::number(2));
    if (input.size() % 4 != 0) {
        container.set("command", Strings{"sh", "-c", std::string(input)});
        return container;
    }
    for (const std::string_view line : split(input, '\n')) {
        if (const std::size_t equals = line.find('=');
            equals != std::string_view::npos && is_upper(line[0])) {
            container.edit("env").push(
                Node::map({{"name", line.substr(0, equals)}, {"value", line.substr(equals + 1)}}));
        } else {
            container.edit(input.size() % 8 == 0 ? "args" : "command").push(line);
        }
    }
    return container;
}

}  // namespace

void try_input(std::string_view input) {
    if (find_invalid_utf8(input) != std::string_view::npos) {
        return;
    }
    Node set = Node::map({{"apiVersion", "leaderworkerset.x-k8s.io/v1"}, {"kind", "LeaderWorkerSet"}});
    Node& group = set.edit("spec").edit("leaderWorkerTemplate");
    group.set("size", Node::number(1 + static_cast<std::int64_t>(input.size() % 3)));
    group.edit("workerTemplate").edit("spec").edit("containers").push(container_of(input));
    commands::Invocation invocation = piping(document::to_yaml(set));
    invocation.operands = {"-"};
    const commands::Outcome outcome = commands::validate(invocation);
    require(outcome.status == commands::Status::Passed, "a command draws no more than a warning");
    require(find_invalid_utf8(outcome.output) == std::string::npos, "a report is UTF-8");
}

}  // namespace gpuspec::fuzz
