#include "manifests.hpp"

#include <map>
#include <span>
#include <utility>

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

/// A guess by the bytes, which errs only by opening too many.
bool may_be_referred_to(std::string_view text) {
    return std::ranges::any_of(std::array{"ResourceClaim", "ResourceQuota", "ClusterQueue", "ComputeDomain"},
                               [&](const char* kind) { return contains(text, kind); });
}

/// Puts each object in front of the item that is its anchor, or that holds it.
void insert_items(Node& list, std::span<Insertion> insertions) {
    std::map<const Node*, std::size_t> item_of;
    std::vector<Node>& items = list.edit("items").items();
    for (std::size_t index = 0; index < items.size(); ++index) {
        item_of[&items[index]] = index;
        for_each_item(items[index],
                      [&](const Node& inner, const Node& /*heading*/) { item_of[&inner] = index; });
    }
    std::vector<Objects> before(items.size());
    for (Insertion& insertion : insertions) {
        before[item_of.at(insertion.anchor.object)].push_back(std::move(insertion.object));
    }
    std::vector<Node> all;
    for (std::size_t index = 0; index < items.size(); ++index) {
        std::ranges::move(before[index], std::back_inserter(all));
        all.push_back(std::move(items[index]));
    }
    items = std::move(all);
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

Manifests::Manifests(const TemplateRequest& request, Diagnostics& diagnostics)
    : diagnostics_(diagnostics), keeps_all_open_(request.keeps_objects) {
    for (const TemplateFile& input : request.files) {
        File& file = files_.emplace_back(File{input.source, document::FileEditor(*input.source)});
        const std::vector<document::Piece> pieces = document::split_documents(*file.source);
        file.documents.reserve(pieces.size());
        for (const document::Piece& piece : pieces) {
            file.add(piece, diagnostics);
        }
        for (Document& document : file.documents) {
            if (may_be_referred_to(document.piece.in(*file.source))) {
                open(file, document);
            }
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
    documents.push_back({piece});
}

void Manifests::open(const File& file, Document& document) {
    document::Parsed parsed =
        document::as_manifest(*file.source, document.piece, document::parse(*file.source, document.piece));
    if (parsed.fault) {
        diagnostics_.emplace_back(std::move(*parsed.fault)).severity = Severity::Error;
        has_fault_ = true;
    }
    Node root = with_headings(std::move(parsed.root));
    document.open = std::make_unique<Trees>(Trees{root, std::move(root)});
}

void Manifests::close(File& file, Document& document) {
    std::vector<document::Revision> revisions;
    document.add_revisions(revisions);
    file.editor.write_early(revisions, diagnostics_);
    document.open = nullptr;
    document.added_before = Objects();
}

void Manifests::Document::add_revisions(std::vector<document::Revision>& revisions) {
    document::Piece editable = piece;
    editable.end = hides_text_from.value_or(piece.end);
    for (const Node& object : added_before) {
        revisions.push_back({Action::InsertBefore, editable, object});
    }
    if (open && std::exchange(open->original, {}) != open->root) {
        revisions.push_back({open->root.is_missing() ? Action::Remove : Action::Update, editable,
                             without_headings(open->root)});
    }
}

bool Manifests::File::is_json() const {
    return !documents.empty() && std::ranges::all_of(documents, [&](const Document& document) {
        // What only looks like JSON is parsed as YAML in flow style.
        return document.piece.is_json && !document::has_start_marker(document.piece.in(*source)) &&
               !(document.open && document.open->original.is_flow());
    });
}

void Manifests::list_objects(std::size_t file, std::size_t index, std::vector<Manifest>& all) {
    Document& document = files_[file].documents[index];
    const auto add = [&](Node& object) { all.push_back({&object, files_[file].source, file, index}); };
    std::ranges::for_each(document.added_before, add);
    if (!document.open) {
        return;
    }
    Node& root = document.open->root;
    for_each_item(root, [&](Node& item, const Node& /*heading*/) { add(item); });
    if (root.is_map() && !is_list(root)) {
        add(root);
    }
}

std::vector<Manifest> Manifests::objects() {
    std::vector<Manifest> all;
    for (std::size_t file = 0; file < files_.size(); ++file) {
        for (std::size_t index = 0; index < files_[file].documents.size(); ++index) {
            list_objects(file, index, all);
        }
    }
    return all;
}

void Manifests::visit_all(const std::function<bool(const Manifest&)>& visit) {
    for (std::size_t file = 0; file < files_.size(); ++file) {
        // JSON is printed as YAML, which is written from the trees.
        const bool keeps_file_open = keeps_all_open_ || files_[file].is_json();
        for (std::size_t index = 0; index < files_[file].documents.size(); ++index) {
            Document& document = files_[file].documents[index];
            bool stays_open = keeps_file_open || document.open != nullptr;
            if (!document.open) {
                open(files_[file], document);
            }
            std::vector<Manifest> own;
            if (!has_fault_) {
                list_objects(file, index, own);
            }
            for (const Manifest& manifest : own) {
                stays_open = visit(manifest) || stays_open;
            }
            // A list may gain items.
            if (!stays_open && !is_list(document.open->root)) {
                close(files_[file], document);
            }
        }
    }
}

bool Manifests::is_in_list(const Manifest& manifest) const {
    const Document& document = files_[manifest.file].documents[manifest.document];
    return document.open && is_list(document.open->root);
}

void Manifests::insert(std::vector<Insertion> insertions) {
    const auto place = [](const Insertion& each) {
        return std::pair(each.anchor.file, each.anchor.document);
    };
    for (auto first = insertions.begin(); first != insertions.end();) {
        const auto end = std::find_if(first, insertions.end(),
                                      [&](const Insertion& each) { return place(each) != place(*first); });
        File& file = files_[first->anchor.file];
        Document& document = file.documents[first->anchor.document];
        Node* list = is_in_list(first->anchor) ? &document.open->root : nullptr;
        // JSON has no second document, and kubectl reads no typed list within a List.
        if (list != nullptr && document.piece.is_json && file.is_json()) {
            update(*list, "apiVersion", "v1");
            update(*list, "kind", "List");
        }
        if (list != nullptr && implied_heading(*list).is_empty()) {
            insert_items(*list, {first, end});
        } else {
            std::for_each(first, end,
                          [&](Insertion& each) { document.added_before.push_back(std::move(each.object)); });
        }
        first = end;
    }
}

void Manifests::remove_if(const std::function<bool(const Source&, const Node&)>& is_unwanted) {
    for (File& file : files_) {
        for (Document& document : file.documents) {
            if (!document.open) {
                continue;
            }
            if (Node& root = document.open->root; is_list(root)) {
                remove_items(root, [&](const Node& item) { return is_unwanted(*file.source, item); });
            } else if (!document.hides_text_from && is_unwanted(*file.source, root)) {
                root = {};
            }
        }
    }
}

std::string Manifests::File::edited_text(Diagnostics& diagnostics) {
    std::vector<document::Revision> revisions;
    for (Document& document : documents) {
        document.add_revisions(revisions);
    }
    return std::move(editor).finish(revisions, diagnostics);
}

Objects Manifests::File::roots() const {
    Objects all;
    for (const Document& document : documents) {
        all.insert(all.end(), document.added_before.begin(), document.added_before.end());
        if (document.open && document.open->root.is_set()) {
            all.push_back(without_headings(document.open->root));
        }
    }
    return all;
}

Rewritten Manifests::write(Product product) {
    Rewritten out;
    Strings streams;
    for (File& file : files_) {
        if (product == Product::Files) {
            out.texts.push_back(file.edited_text(diagnostics_));
        } else if (file.is_json()) {
            streams.push_back(document::to_yaml_stream(file.roots()));
        } else {
            streams.push_back(file.edited_text(diagnostics_));
            out.encoding = files_.size() == 1 ? file.source->encoding() : Encoding();
        }
    }
    out.yaml = join_streams(std::move(streams));
    return out;
}

Objects Manifests::copy_objects() const {
    Objects all;
    for (const File& file : files_) {
        for (Node& root : file.roots()) {
            std::ranges::move(document::objects_of(std::move(root)), std::back_inserter(all));
        }
    }
    return all;
}

std::string join_streams(Strings streams) {
    if (streams.size() == 1) {
        return std::move(streams.front());
    }
    // kubectl takes a stream that opens with '{' for JSON throughout.
    const auto opens_like_json = [&](std::string_view text) { return trim(text).starts_with('{'); };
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
