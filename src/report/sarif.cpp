#include <fmt/core.h>

#include "formats.hpp"
#include "gpuspec/document/writer.hpp"

namespace gpuspec::report {
namespace {

using document::Node;

std::string to_uri(std::string_view path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char c : path) {
        uri += is_alnum(c) || contains("-._~/", {&c, 1})
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return uri;
}

Node text(std::string_view words) {
    return Node::map({{"text", words}});
}

Node locations_of(const Position& at) {
    const Node region =
        at.line > 0
            ? Node::map({{"startLine", Node::number(at.line)}, {"startColumn", Node::number(at.column)}})
            : Node();
    const Node place =
        Node::map({{"artifactLocation", Node::map({{"uri", to_uri(at.file)}})}, {"region", region}});
    return at.file.empty() ? Node() : Node::list({Node::map({{"physicalLocation", place}})});
}

}  // namespace

std::string to_sarif(const Report& report, const Style& style) {
    std::vector<const Rule*> used;
    Node results = Node::list();
    for (const Diagnostic& diagnostic : report.diagnostics) {
        append_unique(used, diagnostic.rule);
        results.push(Node::map(
            {{"ruleId", diagnostic.rule->name},
             {"ruleIndex", Node::number(std::find(used.begin(), used.end(), diagnostic.rule) - used.begin())},
             {"level", to_string(diagnostic.severity)},
             {"message", text(headline(diagnostic) + "\nhelp: " + diagnostic.help)},
             {"locations", locations_of(diagnostic.position)}}));
    }
    Node rules = Node::list();
    for (const Rule* rule : used) {
        rules.push(Node::map({{"id", rule->name},
                              {"shortDescription", text(rule->summary)},
                              {"fullDescription", text(rule->explanation)},
                              {"defaultConfiguration", Node::map({{"level", to_string(rule->severity)}})}}));
    }
    Node root =
        Node::map({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}});
    Node run = Node::map(
        {{"tool",
          Node::map(
              {{"driver", Node::map({{"name", "gpuspec"}, {"version", style.version}, {"rules", rules}})}})},
         {"columnKind", "unicodeCodePoints"}});
    run.set("results", std::move(results));
    root.edit("runs").push(std::move(run));
    return document::to_json(root);
}

}  // namespace gpuspec::report
