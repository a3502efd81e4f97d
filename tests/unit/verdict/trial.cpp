#include "trial.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gpuspec/document/reader.hpp"

namespace gpuspec::verdict::test {
namespace {

template <class Visitor>
void for_each_object(const std::string& text, const Visitor& visitor) {
    const auto source = document::decode("test.yaml", text).source;
    for (const document::Piece& piece : document::split_objects(*source)) {
        const document::Parsed parsed = document::parse(*source, piece);
        REQUIRE_MESSAGE(!parsed.fault, text.substr(piece.begin, piece.end - piece.begin));
        if (parsed.root.is_set()) {
            visitor(parsed.root, *source);
        }
    }
}

}  // namespace

std::string node(std::string_view name, std::string_view allocatable, std::string_view metadata) {
    return fmt::format(
        "---\napiVersion: v1\nkind: Node\nmetadata: {{name: {}, {}}}\nstatus: {{allocatable: {{{}}}}}\n",
        name, metadata, allocatable);
}

std::string pod(std::string_view name, std::string_view spec, std::string_view metadata) {
    return fmt::format("---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {}, {}}}\nspec: {{{}}}\n", name,
                       metadata, spec);
}

std::string deployment(std::string_view name, int replicas, std::string_view spec) {
    return fmt::format(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {}}}\n"
        "spec: {{replicas: {}, template: {{spec: {{{}}}}}}}\n",
        name, replicas, spec);
}

std::string limits(std::string_view amounts) {
    return fmt::format("containers: [{{name: main, image: app, resources: {{limits: {{{}}}}}}}]", amounts);
}

Trial::Trial(const std::string& snapshot, const std::string& workloads, Judge::Company company) {
    cluster::Snapshot read;
    Diagnostics diagnostics;
    for_each_object(snapshot,
                    [&](const Node& object, const Source& source) { read.add(object, source, diagnostics); });
    REQUIRE(diagnostics.empty());

    kube::Claims claims;
    std::vector<Workload> expanded;
    for_each_object(workloads, [&](const Node& object, const Source& source) {
        if (kube::is_claim(object) || kube::is_claim_template(object)) {
            claims[kube::claim_key(object)] = kube::read_claim(object);
            return;
        }
        expanded.push_back(
            expand(object, kube::find_pods(object), kube::ref_of(object, source), &source, ""));
    });

    const cluster::Cluster cluster(std::move(read));
    const spec::StatedTarget target;
    Judge judge(cluster, company);
    Strings lines;
    for (const Judgement& judged :
         judge.judge(expanded, {catalog::Catalog(), claims, {}, target}, diagnostics)) {
        lines.push_back(fmt::format("{} {}/{}{}{}", gpuspec::verdict::verdicts[judged.verdict], judged.placed,
                                    judged.replicas, judged.nodes.empty() ? "" : " on ",
                                    join(judged.nodes, ", ")));
        reason = judged.reason;
    }
    verdicts = join(lines, "; ");
    for (const Diagnostic& diagnostic : diagnostics) {
        rules.emplace_back(diagnostic.rule->name);
    }
}

}  // namespace gpuspec::verdict::test
