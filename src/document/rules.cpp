#include "gpuspec/document/rules.hpp"

#include <array>

namespace gpuspec::document {

constexpr std::string_view cured = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";

const Rule syntax_error{
    .name = "syntax-error",
    .summary = "A document is not YAML or JSON",
    .explanation = "kubectl cannot read the document. The other documents of the file are still checked.",
    .source = "The YAML 1.1 specification and RFC 8259",
    .proof = Proof::ApiServerRejects,
    .failing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: \"a}}\n",
    .passing = cured};

const Rule wrong_encoding{
    .name = "wrong-encoding",
    .summary = "A file is not UTF-8 or UTF-16 text",
    .explanation =
        "kubectl reads UTF-8, and UTF-16 that starts with a byte-order mark. Save the file as UTF-8.",
    .source = "kubectl 1.34"};

const Rule input_limit_exceeded{
    .name = "input-limit-exceeded",
    .summary = "An input is larger or deeper than gpuspec reads",
    .explanation =
        "An input has at most 2 GiB and one object at most 32 MiB. Values nest at most 200 deep, and aliases "
        "add at most 1,000,000 nodes to a document. No real manifest comes near these limits.",
    .source = "gpuspec's own limits"};

const Rule unrendered_template{
    .name = "unrendered-template",
    .severity = Severity::Note,
    .summary = "A Helm or Jinja template was not checked",
    .explanation =
        "A template is not YAML until it is rendered. Pipe the output of `helm template` into gpuspec.",
    .source = "Helm's chart template guide",
    .failing = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
    .passing = cured};

const Rule lookalike_character{
    .name = "lookalike-character",
    .summary = "Curly quotes or a non-breaking space became part of a value",
    .explanation =
        "Word processors and web pages swap these in for straight quotes and spaces. YAML gives them no "
        "meaning, so they end up inside the value. In a manifest this is reported for the fields that decide "
        "scheduling.",
    .source = "The YAML 1.1 specification",
    .failing =
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  nodeSelector:\n    pool: “gpu”\n  "
        "containers:\n  - {name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing =
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  nodeSelector:\n    pool: \"gpu\"\n  "
        "containers:\n  - {name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}\n"};

Rules rules() {
    static constexpr std::array all{&syntax_error, &wrong_encoding, &input_limit_exceeded,
                                    &unrendered_template, &lookalike_character};
    return all;
}

}  // namespace gpuspec::document
