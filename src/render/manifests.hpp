#pragma once

#include "gpuspec/document/reader.hpp"
#include "gpuspec/render/template.hpp"

namespace gpuspec::render {

/// The documents of a template, open for changes.
class Manifests {
public:
    Manifests(const Source& source, Diagnostics& diagnostics);

    /// Each document's root, or the items of a `List`. Valid until objects are added or removed.
    [[nodiscard]] std::vector<Node*> objects();

    /// Adds an object in front of the first that equals `anchor`.
    void insert_before(const Node& anchor, Node object);
    void remove_if(const std::function<bool(const Node&)>& is_unwanted);

    Rewritten write(Diagnostics& diagnostics) const;

private:
    struct Document {
        std::optional<document::Piece> piece;  ///< Nothing for one that was added.
        Node original;
        Node root;
    };

    const Source& source_;
    std::vector<Document> documents_;
};

}  // namespace gpuspec::render
