#include "manifests.hpp"

#include "gpuspec/document/writer.hpp"
#include "gpuspec/platform/rules.hpp"

namespace gpuspec::render {
namespace {

bool is_list(const Node& root) {
    return document::is_list_kind(root) && root["items"].is_list();
}

}  // namespace

Manifests::Manifests(const Source& source, Diagnostics& diagnostics) : source_(source) {
    for (const document::Piece& piece : document::split_documents(source)) {
        document::Parsed parsed = document::parse(source, piece);
        if (parsed.fault) {
            diagnostics.emplace_back(std::move(*parsed.fault)).severity = Severity::Error;
        }
        documents_.push_back({piece, parsed.root, std::move(parsed.root)});
    }
}

std::vector<Node*> Manifests::objects() {
    std::vector<Node*> all;
    for (Document& document : documents_) {
        if (is_list(document.root)) {
            for (Node& item : document.root.edit("items").items()) {
                all.push_back(&item);
            }
        } else if (document.root.is_map()) {
            all.push_back(&document.root);
        }
    }
    return all;
}

void Manifests::insert_before(const Node& anchor, Node object) {
    for (auto document = documents_.begin(); document != documents_.end(); ++document) {
        if (document->root["kind"].text() == "List" && is_among(anchor, document->root["items"].items())) {
            std::vector<Node>& items = document->root.edit("items").items();
            items.insert(std::find(items.begin(), items.end(), anchor), std::move(object));
            return;
        }
        if (document->root == anchor || is_among(anchor, document->root["items"].items())) {
            documents_.insert(document, {.root = std::move(object)});
            return;
        }
    }
}

void Manifests::remove_if(const std::function<bool(const Node&)>& is_unwanted) {
    std::erase_if(documents_, [&](const Document& document) { return is_unwanted(document.root); });
    for (Document& document : documents_) {
        if (is_list(document.root)) {
            std::erase_if(document.root.edit("items").items(), is_unwanted);
        }
    }
}

Rewritten Manifests::write(Diagnostics& diagnostics) const {
    const auto is_unchanged = [](const Document& document) {
        return document.piece && document.root == document.original;
    };
    const bool any_changed = !std::all_of(documents_.begin(), documents_.end(), is_unchanged);
    Rewritten out;
    bool lost_comments = false;
    for (const Document& document : documents_) {
        for (Node& object : document::objects_of(document.root)) {
            out.objects.push_back(std::move(object));
        }
        const std::string_view text =
            document.piece
                ? source_.text().substr(document.piece->begin, document.piece->end - document.piece->begin)
                : "";
        const bool keeps_text = is_unchanged(document);
        const bool is_json = document.piece && document.piece->is_json;
        // kubectl takes a stream that opens with '{' for JSON throughout.
        const bool needs_marker = keeps_text ? any_changed && !text.starts_with("---") &&
                                                   document.root.is_set() && (!out.yaml.empty() || is_json)
                                             : !out.yaml.empty() || text.starts_with("---");
        if (any_changed && !out.yaml.empty() && !out.yaml.ends_with('\n')) {
            out.yaml += '\n';
        }
        out.yaml.append(needs_marker ? "---\n" : "")
            .append(keeps_text ? std::string(text) : document::to_yaml(document.root));
        if (!keeps_text && !lost_comments && document::has_comment(text)) {
            lost_comments = true;
            diagnostics.push_back(diagnose(platform::assumption, {.file = source_.name()},
                                           "comments are not kept in the documents that changed",
                                           "the other documents are copied byte for byte"));
        }
    }
    return out;
}

}  // namespace gpuspec::render
