#pragma once

#include "gpuspec/document/reader.hpp"
#include "gpuspec/render/template.hpp"

namespace gpuspec::render {

/// An object, and the file that holds it.
struct Manifest {
    Node* object = nullptr;
    std::shared_ptr<const Source> source;
};

/// The documents of a template, open for changes.
class Manifests {
public:
    Manifests(const std::vector<TemplateFile>& files, Diagnostics& diagnostics);

    /// Each document's root, or the items of a `List` at any depth, with the kind that their list implies.
    /// Valid until objects are added or removed.
    [[nodiscard]] std::vector<Manifest> objects();

    /// Adds an object in front of the first in that file that equals `anchor`.
    void insert_before(const Source& source, const Node& anchor, Node object);
    void remove_if(const std::function<bool(const Source&, const Node&)>& is_unwanted);

    Rewritten write(Diagnostics& diagnostics) const;

private:
    struct Document {
        document::Piece piece;
        Node original;
        Node root;  ///< Missing once it is removed.
        Objects added_before;
        /// Its `...` line, if kubectl drops what follows. That line must stay, and so must the document.
        std::optional<Offset> hides_text_from;
    };
    struct File {
        std::shared_ptr<const Source> source;
        std::vector<Document> documents;

        void add(const document::Piece& piece, Diagnostics& diagnostics);
        [[nodiscard]] bool is_json() const;
        /// The documents as they now are.
        [[nodiscard]] Objects roots() const;
        std::string edited_text(Diagnostics& diagnostics) const;
    };

    std::vector<File> files_;
};

}  // namespace gpuspec::render
