#include "gpuspec/document/reader.hpp"

#include <fmt/core.h>

#include "gpuspec/document/markers.hpp"
#include "gpuspec/document/templates.hpp"
#include "tree_builder.hpp"

namespace gpuspec::document {

const Rule syntax_error({
    .name = "syntax-error",
    .summary = "A document is not YAML or JSON",
    .explanation = "kubectl cannot read the document. The other documents of the file are still checked.",
    .source = "The YAML 1.1 specification and RFC 8259",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: \"a}\n",
    .passing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n",
});

const Rule unrendered_template({
    .name = "unrendered-template",
    .severity = Severity::Note,
    .summary = "Of a template, only the literal keys and counts were checked",
    .explanation =
        "A template of Helm, Jinja or Terraform, or a file with blanks such as `{name}`, is not YAML until "
        "it is filled in. For a full check, pipe the result into gpuspec, as with `helm template`.",
    .source = "Helm's chart template guide",
    .failing = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n",
    .passing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n",
});

namespace {

const Rule lookalike_character({
    .name = "lookalike-character",
    .summary = "Curly quotes or a non-breaking space became part of a value",
    .explanation =
        "Word processors and web pages swap these in for straight quotes and spaces. YAML gives them no "
        "meaning, so they end up inside the value. In a manifest this is reported for the fields that decide "
        "scheduling.",
    .source = "The YAML 1.1 specification",
    .failing = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  nodeSelector:\n    pool: “gpu”\n  "
               "containers:\n  - {name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  nodeSelector:\n    pool: \"gpu\"\n  "
               "containers:\n  - {name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .fix = "Drops a pair of curly quotes around one word.",
});

constexpr auto npos = std::string_view::npos;

/// `lines` lack their last line feed.
std::size_t find_lone_return(std::string_view lines) {
    std::size_t at = lines.find('\r');
    while (at != npos && (at + 1 == lines.size() || lines[at + 1] == '\n')) {
        at = lines.find('\r', at + 1);
    }
    return at;
}

/// A parser reports these characters by their effects; the user needs the cause.
void name_invisible_cause(std::string_view text, Offset base, Refusal& refusal) {
    const std::size_t at = std::min<std::size_t>(refusal.offset - base, text.size());
    const std::size_t own_line = line_start(text, at);
    const std::size_t begin = own_line == 0 ? 0 : line_start(text, own_line - 1);
    const std::string_view lines = text.substr(begin, text.find('\n', at) - begin);
    const auto blame = [&](std::size_t found, const char* message, const char* help) {
        if (found != npos) {
            refusal = {base + static_cast<Offset>(begin + found), message, help};
        }
    };
    blame(std::min(lines.find("“"), lines.find("‘")), "a curly quote stands where a straight one belongs",
          "retype it as \" or '");
    for (const std::size_t line : {own_line - begin, std::size_t{0}}) {
        const std::size_t tab = lines.find_first_not_of(' ', line);
        blame(tab != npos && lines[tab] == '\t' && refusal.message.starts_with("not valid YAML") ? tab : npos,
              "this line is indented with a tab", "indent YAML with spaces");
    }
    blame(find_lone_return(lines), "a carriage return stands without a line feed",
          "end each line with LF or with CR LF");
    blame(lines.find("```"), "this is the fence of a Markdown code block", "remove the lines with ```");
    blame(lines.find("\xC2\xA0"), "a non-breaking space stands where a space belongs",
          "retype it as a plain space");
}

Parsed parse_piece(std::string_view text, const Piece& piece) {
    if (text.size() > largest_object && piece.broken_at) {
        throw Refusal{*piece.broken_at, "the list of objects is malformed or stops short here",
                      "check whether the file was cut off"};
    }
    if (text.size() > largest_object) {
        throw Refusal{piece.begin, "this object is larger than the limit of 32 MiB",
                      "separate objects with '---'; Kubernetes itself stores none over 1.5 MiB",
                      &input_limit_exceeded};
    }
    if (lone_marker_length(text) == text.size()) {
        return {};
    }
    Parsed parsed = piece.is_json ? parse_json_or_yaml(text, piece.begin) : parse_yaml(text, piece.begin);
    if (piece.list) {
        if (!piece.is_json && !parsed.root.items().empty()) {
            parsed.root = Node(std::move(parsed.root.items().front()));
        }
        inherit_kind(*piece.list, parsed.root);
        parsed.stray_word = parsed.stray_word ? parsed.stray_word : piece.broken_at;
    }
    return parsed;
}

/// Where a text that does not parse shows itself to be a template.
std::size_t find_template_mark(const Source& source, const Piece& piece) {
    const std::string_view text = piece.in(source);
    if (const std::size_t action = find_bare_action(text); action != npos && !piece.is_json) {
        return action;
    }
    const std::size_t blank = find_blank(text);
    if (blank == npos || text.size() > largest_object) {
        return npos;
    }
    try {
        parse_yaml(without_actions(source, piece).text(), 0);
        return blank;
    } catch (const Refusal&) {
        return npos;
    }
}

Parsed refused(const Source& source, const Piece& piece, Refusal refusal) {
    if (refusal.rule == &syntax_error) {
        if (const auto mark = find_template_mark(source, piece); mark != npos) {
            refusal = {piece.begin + static_cast<Offset>(mark), "this is an unrendered template",
                       "render it first and pipe the result in: helm template CHART | gpuspec ...",
                       &unrendered_template};
        } else {
            name_invisible_cause(piece.in(source), piece.begin, refusal);
        }
    }
    return {.fault = diagnose(*refusal.rule, source.position(refusal.offset), std::move(refusal.message),
                              std::move(refusal.help))};
}

void collect_objects(Node root, std::vector<Node>& objects) {
    if (!is_list_kind(root) || !(root["items"].is_list() || root["kind"].text() == "List")) {
        objects.push_back(std::move(root));
        return;
    }
    std::vector<Node> items = std::move(root.edit("items").items());
    for (Node& item : items) {
        inherit_kind(root, item);
        collect_objects(std::move(item), objects);
    }
}

}  // namespace

Parsed parse_json_or_yaml(std::string_view text, Offset base, Trace* trace) {
    const std::size_t body = text.find('{');
    try {
        return parse_json(text.substr(body), base + static_cast<Offset>(body), trace);
    } catch (const Refusal& as_json) {
        if (as_json.rule != &syntax_error || as_json.offset == base + text.size()) {
            throw;
        }
        if (trace != nullptr) {
            *trace = {};
        }
        try {
            // After a lone carriage return, yaml-cpp takes the brace for the start of a key.
            if (Parsed parsed = parse_yaml(text, base, trace); parsed.root.is_flow()) {
                return parsed;
            }
        } catch (const Refusal&) {
            throw as_json;
        }
        throw;
    }
}

void inherit_kind(const Node& list, Node& item) {
    const std::string& kind = list["kind"].text();
    if (item.is_map() && !item.has("kind") && kind != "List") {
        item.set("apiVersion", list["apiVersion"]);
        item.set("kind", kind.substr(0, kind.size() - std::string_view("List").size()));
    }
}

Parsed parse(const Source& source, const Piece& piece) {
    try {
        return parse_piece(piece.in(source), piece);
    } catch (Refusal& refusal) {
        return refused(source, piece, std::move(refusal));
    }
}

Parsed as_manifest(const Source& source, const Piece& piece, Parsed parsed) {
    if (!parsed.stray_word) {
        return parsed;
    }
    return refused(source, piece,
                   {*parsed.stray_word, "this line is no 'key: value'", "remove it, or add its colon"});
}

void trim_bare_keys(const Source& source, Node& root) {
    for (Node& item : root.items()) {
        trim_bare_keys(source, item);
    }
    for (Entry& entry : root.entries()) {
        if (root.is_flow() && !entry.value.is_set() && entry.key.ends_with(':') &&
            source.text().substr(entry.offset).starts_with(entry.key)) {
            entry.key = std::string(trim(std::string_view(entry.key).substr(0, entry.key.size() - 1)));
        }
        trim_bare_keys(source, entry.value);
    }
}

Parsed parse_first_document(std::string text) {
    const Decoded decoded = decode("", std::move(text));
    if (decoded.source) {
        for (const Piece& piece : split_documents(*decoded.source)) {
            if (Parsed parsed = parse(*decoded.source, piece); parsed.fault || parsed.root.is_set()) {
                return parsed;
            }
        }
    }
    return {};
}

Node parse_embedded(std::string text) {
    return parse_first_document(std::move(text)).root;
}

Diagnostic diagnose_lookalike(const Source& source, const Lookalike& lookalike) {
    return diagnose(lookalike_character, source.position(lookalike.offset),
                    fmt::format("this value has {}, which becomes part of it", lookalike.cause),
                    "retype it with plain spaces and straight quotes");
}

bool is_list_kind(const Node& object) {
    return object["kind"].text().ends_with("List");
}

std::vector<Node> objects_of(Node root) {
    std::vector<Node> objects;
    if (root.is_set()) {
        collect_objects(std::move(root), objects);
    }
    return objects;
}

}  // namespace gpuspec::document
