#include "manifests.hpp"

#include "gpuspec/document/editor.hpp"
#include "gpuspec/document/markers.hpp"
#include "gpuspec/document/outline.hpp"
#include "gpuspec/document/writer.hpp"
#include "in_place.hpp"

namespace gpuspec::render {

const Rule template_passed_over({
    .name = "template-passed-over",
    .severity = Severity::Warning,
    .summary = "`render --template` leaves a text as it is, though it may need the change too",
    .explanation = "Only what kubectl would read as an object can be changed. A directory may also hold "
                   "Helm's templates and values, or patches, that mention an accelerator: change those by "
                   "hand, or exclude them. kubectl "
                   "also drops what follows a `...` line, up to the next `---`.",
    .source = "gpuspec itself, and kubectl 1.34",
    .command = "render --template .",
    .failing = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\nspec:\n  containers:\n"
               "  - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

namespace {

using Action = document::Revision::Action;

bool is_list(const Node& root) {
    return document::is_list_kind(root) && root["items"].is_list();
}

/// The `apiVersion` and `kind` that the items of a typed list, such as a PodList, may leave out.
Node implied_heading(const Node& list) {
    return document::objects_of(Node::map({{"apiVersion", list["apiVersion"]},
                                           {"kind", list["kind"]},
                                           {"items", Node::list({Node::map()})}}))
        .front();
}

/// Calls `visit` with each map in a list, or in the lists within it, and the heading that it may leave out.
template <class Visit>
void for_each_item(Node& root, Visit visit) {
    if (!is_list(root)) {
        return;
    }
    const Node heading = implied_heading(root);
    for (Node& item : root.edit("items").items()) {
        if (is_list(item)) {
            for_each_item(item, visit);
        } else if (item.is_map()) {
            visit(item, heading);
        }
    }
}

Node with_headings(Node root) {
    for_each_item(root, [](Node& item, const Node& heading) {
        for (const document::Entry& entry : heading.entries()) {
            if (item.find(entry.key) == nullptr) {
                item.set(entry.key, entry.value);
            }
        }
    });
    return root;
}

/// Takes out what `with_headings` has put in, unless an item is no longer of its list's type.
Node without_headings(Node root) {
    for_each_item(root, [](Node& item, const Node& heading) {
        if (item["apiVersion"] == heading["apiVersion"] && item["kind"] == heading["kind"]) {
            std::erase_if(item.entries(), [&](const document::Entry& entry) {
                return entry.offset == 0 && heading.has(entry.key);
            });
        }
    });
    return root;
}

bool holds(const Node& root, const Node& object) {
    const auto holds_it = [&](const Node& item) { return holds(item, object); };
    return is_list(root) ? std::ranges::any_of(root["items"].items(), holds_it) : root == object;
}

void remove_items(Node& list, const std::function<bool(const Node&)>& is_unwanted) {
    std::vector<Node>& items = list.edit("items").items();
    std::erase_if(items, is_unwanted);
    for (Node& item : items) {
        if (is_list(item)) {
            remove_items(item, is_unwanted);
        }
    }
}

/// Where the `...` line that ends a piece begins; nothing without one.
std::optional<Offset> find_end_marker(const Source& source, const document::Piece& piece) {
    const std::string_view marker = document::end_marker(piece.in(source));
    return marker.empty() ? std::nullopt : std::optional(piece.end - static_cast<Offset>(marker.size()));
}

}  // namespace

Manifests::Manifests(const std::vector<TemplateFile>& files, Diagnostics& diagnostics) {
    for (const TemplateFile& input : files) {
        File& file = files_.emplace_back(File{input.source});
        for (const document::Piece& piece : document::split_documents(*file.source)) {
            file.add(piece, diagnostics);
        }
    }
}

void Manifests::File::add(const document::Piece& piece, Diagnostics& diagnostics) {
    const std::string_view text = piece.in(*source);
    // kubectl cuts a file at each `---`, and reads only the first document of each part.
    const std::optional<Offset> end_marker = documents.empty() || document::has_start_marker(text)
                                                 ? std::nullopt
                                                 : find_end_marker(*source, documents.back().piece);
    if (end_marker) {
        if (document::has_content(text) && !text.starts_with('%')) {
            documents.back().hides_text_from = end_marker;
            diagnostics.push_back(diagnose(template_passed_over, source->position(*end_marker),
                                           "kubectl reads nothing between this '...' and the next '---', so "
                                           "that text stays as it is",
                                           "if it is meant to count, write '---' in place of '...'"));
        }
        return;
    }
    document::Parsed parsed = document::parse(*source, piece);
    if (parsed.fault) {
        diagnostics.emplace_back(std::move(*parsed.fault)).severity = Severity::Error;
    }
    const Node root = with_headings(std::move(parsed.root));
    documents.push_back({piece, root, root});
}

bool Manifests::File::is_json() const {
    return !documents.empty() && std::ranges::all_of(documents, [&](const Document& document) {
        // What only looks like JSON is parsed as YAML in flow style.
        return document.piece.is_json && !document.original.is_flow() &&
               !document::has_start_marker(document.piece.in(*source));
    });
}

std::vector<Manifest> Manifests::objects() {
    std::vector<Manifest> all;
    for (File& file : files_) {
        for (Document& document : file.documents) {
            for (Node& object : document.added_before) {
                all.push_back({&object, file.source});
            }
            for_each_item(document.root,
                          [&](Node& item, const Node& /*heading*/) { all.push_back({&item, file.source}); });
            if (document.root.is_map() && !is_list(document.root)) {
                all.push_back({&document.root, file.source});
            }
        }
    }
    return all;
}

void Manifests::insert_before(const Source& source, const Node& anchor, Node object) {
    const auto holds_anchor = [&](const Node& root) { return holds(root, anchor); };
    const auto file = std::ranges::find(files_, &source, [](const File& each) { return each.source.get(); });
    const auto document = std::ranges::find_if(file->documents, holds_anchor, &Document::root);
    if (document == file->documents.end()) {
        return;
    }
    // JSON has no second document, and kubectl reads no typed list within a List.
    if (is_list(document->root) && file->is_json()) {
        update(document->root, "apiVersion", "v1");
        update(document->root, "kind", "List");
    }
    if (is_list(document->root) && implied_heading(document->root).is_empty()) {
        std::vector<Node>& items = document->root.edit("items").items();
        items.insert(std::ranges::find_if(items, holds_anchor), std::move(object));
    } else {
        document->added_before.push_back(std::move(object));
    }
}

void Manifests::remove_if(const std::function<bool(const Source&, const Node&)>& is_unwanted) {
    for (File& file : files_) {
        for (Document& document : file.documents) {
            if (is_list(document.root)) {
                remove_items(document.root,
                             [&](const Node& item) { return is_unwanted(*file.source, item); });
            } else if (!document.hides_text_from && is_unwanted(*file.source, document.root)) {
                document.root = {};
            }
        }
    }
}

std::string Manifests::File::edited_text(Diagnostics& diagnostics) const {
    std::vector<document::Revision> revisions;
    for (const Document& document : documents) {
        document::Piece piece = document.piece;
        piece.end = document.hides_text_from.value_or(piece.end);
        for (const Node& object : document.added_before) {
            revisions.push_back({Action::InsertBefore, piece, object});
        }
        if (document.root != document.original) {
            revisions.push_back({document.root.is_missing() ? Action::Remove : Action::Update, piece,
                                 without_headings(document.root)});
        }
    }
    return apply_edit(source->text(), document::edit_file(*source, revisions, diagnostics));
}

Objects Manifests::File::roots() const {
    Objects all;
    for (const Document& document : documents) {
        all.insert(all.end(), document.added_before.begin(), document.added_before.end());
        if (document.root.is_set()) {
            all.push_back(without_headings(document.root));
        }
    }
    return all;
}

Rewritten Manifests::write(Diagnostics& diagnostics) const {
    Rewritten out;
    Strings streams;
    for (const File& file : files_) {
        Objects roots = file.roots();
        out.texts.push_back(file.edited_text(diagnostics));
        streams.push_back(file.is_json() ? document::to_yaml_stream(roots) : out.texts.back());
        for (Node& root : roots) {
            std::ranges::move(document::objects_of(std::move(root)), std::back_inserter(out.objects));
        }
        out.sources.resize(out.objects.size(), file.source);
    }
    out.yaml = join_streams(streams);
    return out;
}

std::string join_streams(const Strings& streams) {
    // kubectl takes a stream that opens with '{' for JSON throughout.
    const auto opens_like_json = [&](std::string_view text) {
        return streams.size() > 1 && trim(text).starts_with('{');
    };
    std::string joined;
    for (const std::string& stream : streams) {
        // kubectl too ends the last line of a file, so a block string there keeps its value.
        joined.append(joined.empty() || joined.ends_with('\n') ? "" : "\n");
        const bool needs_marker = trim(joined).empty()
                                      ? opens_like_json(stream)
                                      : !stream.empty() && !document::has_start_marker(stream);
        joined.append(needs_marker ? "---\n" : "").append(stream);
    }
    return joined;
}

}  // namespace gpuspec::render
