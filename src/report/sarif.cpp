#include <fmt/core.h>

#include "formats.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/report/identity.hpp"

namespace gpuspec::report {
namespace {

using document::Node;

std::string to_uri(std::string_view path) {
    path.remove_prefix(path.starts_with("./") ? 2 : 0);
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

Node artifact(std::string_view path) {
    return Node::map({{"uri", to_uri(path)}});
}

Node region(const Position& start, int end_line, int end_column) {
    return Node::map({{"startLine", Node::number(start.line)},
                      {"startColumn", Node::number(start.column)},
                      {"endLine", Node::number(end_line)},
                      {"endColumn", Node::number(end_column)}});
}

/// GitHub refuses the whole report for one result without a file and a region.
Node location_of(const Diagnostic& diagnostic, const Report& report) {
    Position at = diagnostic.position.file.empty() ? diagnostic.object.position : diagnostic.position;
    if (at.file.empty()) {
        at.file = report.files.empty() ? "." : report.files.front();
    }
    at.line = std::max(at.line, 1);
    at.column = std::max(at.column, 1);
    return Node::map({{"physicalLocation", Node::map({{"artifactLocation", artifact(at.file)},
                                                      {"region", region(at, at.line, at.end_column())}})}});
}

/// Gives each fix its own replacements, as if it were the only one.
class Replacements {
public:
    /// Missing if there are none.
    Node fixes_of(const Diagnostic& diagnostic) {
        const Fix* fix = diagnostic.fix.get();
        if (fix == nullptr) {
            return {};
        }
        std::size_t& spent = bytes_read_[{fix->source.get(), fix->piece.begin}];
        if (spent > most_bytes_read) {
            return {};
        }
        const Source& source = *fix->source;
        spent += fix->piece.in(source).size();
        Node replacements;
        for (const Replacement& each : document::repair_document({fix}).edit) {
            const Position end = source.position(each.end);
            const std::string inserted =
                source.encoding().ends_lines_with_cr ? replace_all(each.text, "\n", "\r") : each.text;
            replacements.push(
                Node::map({{"deletedRegion", region(source.position(each.begin), end.line, end.column)},
                           {"insertedContent", text(inserted)}}));
        }
        const Node change =
            Node::map({{"artifactLocation", artifact(source.name())}, {"replacements", replacements}});
        return replacements.is_missing()
                   ? Node()
                   : Node::list({Node::map({{"description", text(fix->description)},
                                            {"artifactChanges", Node::list({change})}})});
    }

private:
    /// Each fix reads its document again, which a huge one with thousands of findings cannot afford.
    static constexpr std::size_t most_bytes_read = std::size_t{16} << 20U;

    std::map<std::pair<const Source*, Offset>, std::size_t> bytes_read_;
};

/// Equal findings of one file are numbered in their order.
class Fingerprints {
public:
    Node next(const Diagnostic& diagnostic) {
        const std::uint64_t hash = stable_hash(identity_of(diagnostic));
        // The only kind of fingerprint that GitHub reads.
        return Node::map({{"primaryLocationLineHash", fmt::format("{:016x}:{}", hash, ++counts_[hash])}});
    }

private:
    std::map<std::uint64_t, int> counts_;
};

std::string help_of(const Rule& rule) {
    return fmt::format("{}\n\n'gpuspec list-resources rules {}' shows a failing and a passing example.",
                       rule.explanation, rule.name);
}

}  // namespace

std::string to_sarif(const Report& report, const Style& style) {
    std::vector<const Rule*> used;
    Node results = Node::list();
    Fingerprints fingerprints;
    Replacements replacements;
    for (const Diagnostic& diagnostic : report.diagnostics) {
        append_unique(used, diagnostic.rule);
        results.push(Node::map(
            {{"ruleId", diagnostic.rule->name},
             {"ruleIndex", Node::number(std::find(used.begin(), used.end(), diagnostic.rule) - used.begin())},
             {"level", to_string(diagnostic.severity)},
             {"message", text(headline(diagnostic) + "\nhelp: " + diagnostic.help)},
             {"locations", Node::list({location_of(diagnostic, report)})},
             {"partialFingerprints", fingerprints.next(diagnostic)},
             {"fixes", replacements.fixes_of(diagnostic)}}));
    }
    Node rules = Node::list();
    for (const Rule* rule : used) {
        rules.push(Node::map({{"id", rule->name},
                              {"shortDescription", text(rule->summary)},
                              {"fullDescription", text(rule->explanation)},
                              {"help", text(help_of(*rule))},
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
