#include "formats.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/document/writer.hpp"

namespace gpuspec::report {
namespace {

using document::Node;
using document::null_if_empty;

Node number_or_null(int number) {
    return number > 0 ? Node::number(number) : Node::null();
}

Node to_node(const Diagnostic& diagnostic) {
    return Node::map(
        {{"file", null_if_empty(diagnostic.position.file)},
         {"line", number_or_null(diagnostic.position.line)},
         {"column", number_or_null(diagnostic.position.column)},
         {"endLine", number_or_null(diagnostic.position.line)},
         {"endColumn", number_or_null(diagnostic.position.line > 0 ? diagnostic.position.end_column() : 0)},
         {"severity", to_string(diagnostic.severity)},
         {"rule", diagnostic.rule->name},
         {"object", null_if_empty(diagnostic.object.title())},
         {"message", diagnostic.message},
         {"help", diagnostic.help},
         {"fix", diagnostic.fix ? Node(diagnostic.fix->description) : Node::null()}});
}

Node to_node(const verdict::QueuePlace& queue) {
    return Node::map(
        {{"name", queue.name}, {"flavors", queue.flavors}, {"borrows", Node::boolean(queue.borrows)}});
}

Node to_node(const verdict::Judgement& workload) {
    Node after = Node::list();
    for (const verdict::Prerequisite step : workload.after) {
        after.push(verdict::prerequisites[step]);
    }
    Node new_nodes = Node::list();
    for (const verdict::ScaleUp& step : workload.new_nodes) {
        new_nodes.push(Node::map({{"pool", step.pool},
                                  {"machine", null_if_empty(step.machine)},
                                  {"count", Node::number(step.count)}}));
    }
    return Node::map({{"file", null_if_empty(workload.object.position.file)},
                      {"kind", workload.object.kind},
                      {"namespace", workload.object.namespace_name},
                      {"name", workload.object.name},
                      {"path", workload.path},
                      {"verdict", verdict::verdicts[workload.verdict]},
                      {"reason", null_if_empty(workload.reason)},
                      {"replicas", Node::number(workload.replicas)},
                      {"placed", Node::number(workload.placed)},
                      {"nodeCount", Node::number(workload.node_count)},
                      {"nodes", workload.nodes},
                      {"role", null_if_empty(workload.role)},
                      {"stage", workload.stage ? verdict::stages[*workload.stage] : Node::null()},
                      {"after", after},
                      {"newNodes", new_nodes},
                      {"queue", workload.queue ? to_node(*workload.queue) : Node::null()},
                      {"assumed", workload.assumed}});
}

}  // namespace

std::string to_json(const Report& report) {
    Node root = Node::map({{"diagnostics", Node::list()}, {"workloads", Node::list()}});
    for (const Diagnostic& diagnostic : report.diagnostics) {
        root.edit("diagnostics").push(to_node(diagnostic));
    }
    for (const verdict::Judgement& workload : report.workloads) {
        root.edit("workloads").push(to_node(workload));
    }
    const auto count = [&](Severity severity) {
        return Node::number(static_cast<std::int64_t>(count_severity(report.diagnostics, severity)));
    };
    root.set("summary", Node::map({{"files", Node::number(std::ssize(report.files))},
                                   {"documents", Node::number(report.documents)},
                                   {"errors", count(Severity::Error)},
                                   {"warnings", count(Severity::Warning)},
                                   {"skipped", Node::number(report.skipped)},
                                   {"baselined", Node::number(report.baselined)}}));
    return document::to_json(root);
}

}  // namespace gpuspec::report
