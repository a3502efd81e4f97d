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
    enum class Action : std::uint8_t { Update, InsertBefore, Remove };

    Action action = Action::Update;
    Piece piece;
    Node root;
};

/// Carries out revisions, which come in the order of the text. A document that cannot be edited in place is
/// written anew, with a warning.
class FileEditor {
public:
    /// The source must outlive it.
    explicit FileEditor(const Source& source) : source_(&source) {}

    /// Writes one document of a YAML stream now, so that its trees need not be kept. It must not go, and only
    /// insertions may concern it later.
    void write_early(const std::vector<Revision>& revisions, Diagnostics& diagnostics);

    /// The edited text. It must not be used after an error, which says that the file does not read back.
    std::string finish(const std::vector<Revision>& revisions, Diagnostics& diagnostics) &&;

private:
    /// A document that was written early.
    struct Written {
        Offset begin;
        Offset first_change;
        Offset end;
        Offset end_in_text;
        std::uint32_t objects;
    };

    void note_comings_and_goings(const std::vector<Revision>& revisions);
    [[nodiscard]] Offset in_text(Offset offset) const;
    [[nodiscard]] std::vector<std::uint64_t> digests_after(const std::vector<Revision>& revisions) const;

    const Source* source_;
    std::string text_;  ///< Up to the end of the last of `written_`.
    std::vector<Written> written_;
    std::vector<std::uint64_t> digests_;  ///< Of their objects.
    std::optional<Offset> first_to_come_or_go_;
};

}  // namespace gpuspec::document
