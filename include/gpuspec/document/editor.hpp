#pragma once

#include "gpuspec/core/edit.hpp"
#include "gpuspec/document/reader.hpp"

// Changes only the bytes that must change for a document to read as a wanted tree. That tree is a changed
// copy of the parsed one, and its offsets say what came from where: an entry that keeps its offset under a
// new key is renamed in place, and one that keeps it under another parent takes its comments along.
namespace gpuspec::document {

/// For a piece of `split_documents` or `split_objects`. Nothing unless the edited text reads back as
/// `wanted`.
std::optional<Edit> edit_document(const Source& source, const Piece& piece, const Node& wanted);

/// A document that changes, comes or goes.
struct Revision {
    enum class Action : std::uint8_t { Update, Prepared, InsertBefore, Remove };

    Action action = Action::Update;
    Piece piece;
    Node root;
    /// In place of `root`, once it is prepared: its edit, and the digest of each of its objects.
    Edit edit;
    std::vector<std::uint64_t> digests;
};

/// An update that is worked out at once, so that the tree need not be kept.
Revision prepare_update(const Source& source, const Piece& piece, const Node& root, Diagnostics& diagnostics);

/// `revisions` are in the order of the text. A document that cannot be edited in place is written anew, with
/// a warning. The edit must not be used after an error, which says that the file does not read back.
Edit edit_file(const Source& source, const std::vector<Revision>& revisions, Diagnostics& diagnostics);

}  // namespace gpuspec::document
