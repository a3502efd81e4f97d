#pragma once

#include "gpuspec/document/editor.hpp"
#include "gpuspec/render/template.hpp"

namespace gpuspec::render {

/// An object, and where it stands.
struct Manifest {
    Node* object = nullptr;  ///< Valid while its document is open, and no object is added or removed.
    std::shared_ptr<const Source> source;
    std::size_t file = 0;
    std::size_t document = 0;
};

/// An object that is to go in front of another.
struct Insertion {
    Manifest anchor;  ///< Its document need not be open.
    Node object;
};

/// The documents of a template. One that is open is parsed, and can be changed. Of one that has been closed,
/// only its new text is left.
class Manifests {
public:
    /// Opens for good the documents that others may refer to: claims, quotas and ComputeDomains.
    Manifests(const TemplateRequest& request, Diagnostics& diagnostics);

    /// Of the open documents: each root, or the items of a `List` at any depth, with the kind that their list
    /// implies.
    [[nodiscard]] std::vector<Manifest> objects();

    /// Opens each document in turn. `visit` gets each of its objects, unless some document does not parse,
    /// and returns whether that object must stay open.
    void visit_all(const std::function<bool(const Manifest&)>& visit);
    [[nodiscard]] bool has_fault() const { return has_fault_; }

    /// Whether `insert` would move the objects of its document.
    [[nodiscard]] bool is_in_list(const Manifest& manifest) const;
    void insert(std::vector<Insertion> insertions);
    /// Of the open documents.
    void remove_if(const std::function<bool(const Source&, const Node&)>& is_unwanted);

    /// Without the objects.
    Rewritten write(Product product);
    /// Those of the open documents, as kubectl would see them.
    [[nodiscard]] Objects copy_objects() const;

private:
    struct Trees {
        Node original;
        Node root;  ///< Missing once it is removed.
    };
    struct Document {
        document::Piece piece;
        std::unique_ptr<Trees> open;
        Objects added_before;
        /// Its `...` line, if kubectl drops what follows. That line must stay, and so must the document.
        std::optional<Offset> hides_text_from;

        /// Adds what has happened to it. Its original tree is dropped.
        void add_revisions(std::vector<document::Revision>& revisions);
    };
    struct File {
        std::shared_ptr<const Source> source;
        document::FileEditor editor;
        std::vector<Document> documents;

        void add(const document::Piece& piece, Diagnostics& diagnostics);
        [[nodiscard]] bool is_json() const;
        /// The open documents as they now are.
        [[nodiscard]] Objects roots() const;
        std::string edited_text(Diagnostics& diagnostics);
    };

    void open(const File& file, Document& document);
    void close(File& file, Document& document);
    void list_objects(std::size_t file, std::size_t index, std::vector<Manifest>& all);

    std::vector<File> files_;
    Diagnostics& diagnostics_;
    bool keeps_all_open_;
    bool has_fault_ = false;
};

}  // namespace gpuspec::render
