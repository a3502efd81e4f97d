// Puts the text of an edited file together, and reads it back.
#include <span>

#include "gpuspec/document/digest.hpp"
#include "revisions.hpp"

namespace gpuspec::document {
namespace {

using Action = Revision::Action;
using Digests = std::vector<std::uint64_t>;

void add_digests(Node root, Digests& digests) {
    std::ranges::transform(objects_of(std::move(root)), std::back_inserter(digests), digest_of);
}

/// Adds the objects that the revisions of a document bring. Returns whether its old ones stay.
bool add_revised(std::span<const Revision> revisions, Digests& digests) {
    for (const Revision& revision : revisions) {
        if (revision.action != Action::Remove) {
            add_digests(revision.root, digests);
        }
    }
    return revisions.empty() || revisions.back().action == Action::InsertBefore;
}

Digests digests_of(const Source& source) {
    Digests digests;
    for (const Piece& piece : split_documents(source)) {
        add_digests(as_manifest(source, piece, parse(source, piece)).root, digests);
    }
    return digests;
}

}  // namespace

void FileEditor::write_early(const std::vector<Revision>& revisions, Diagnostics& diagnostics) {
    if (revisions.empty()) {
        return;
    }
    const Piece& piece = revisions.front().piece;
    const Offset copied = written_.empty() ? 0 : written_.back().end;
    const Edit edit = revise(*source_, revisions, diagnostics);
    text_ += apply_edit(source_->text().substr(copied, piece.end - copied), edit, copied);
    const std::size_t earlier = digests_.size();
    if (add_revised(revisions, digests_)) {
        add_digests(parse(*source_, piece).root, digests_);
    }
    written_.push_back({piece.begin, edit.empty() ? piece.end : edit.front().begin, piece.end,
                        static_cast<Offset>(text_.size()),
                        static_cast<std::uint32_t>(digests_.size() - earlier)});
    note_comings_and_goings(revisions);
}

std::string FileEditor::finish(const std::vector<Revision>& revisions, Diagnostics& diagnostics) && {
    text_ += source_->text().substr(written_.empty() ? 0 : written_.back().end);
    if (Edit edit = revise(*source_, revisions, diagnostics); !edit.empty()) {
        for (Replacement& replacement : edit) {
            replacement.begin = in_text(replacement.begin);
            replacement.end = in_text(replacement.end);
        }
        text_ = apply_edit(text_, edit);
    }
    note_comings_and_goings(revisions);
    if (!first_to_come_or_go_) {
        return std::move(text_);
    }
    Source edited("", std::move(text_));
    if (digests_of(edited) != digests_after(revisions)) {
        Diagnostic refusal = diagnose(written_anew, source_->position(*first_to_come_or_go_),
                                      "the file would not read as meant once a document is added or removed",
                                      "check that kubectl reads the file, or make this change by hand");
        refusal.severity = Severity::Error;
        diagnostics.push_back(std::move(refusal));
    }
    return std::move(edited).take_text();
}

void FileEditor::note_comings_and_goings(const std::vector<Revision>& revisions) {
    for (const Revision& revision : revisions) {
        if (revision.action != Action::Update) {
            first_to_come_or_go_ =
                std::min(revision.piece.begin, first_to_come_or_go_.value_or(revision.piece.begin));
        }
    }
}

/// Within a document that was written early, a later edit is among the lines before its content. It stays
/// ahead of the first change, which may have moved those lines.
Offset FileEditor::in_text(Offset offset) const {
    const auto next = std::ranges::upper_bound(written_, offset, std::less(), &Written::end);
    if (next != written_.end()) {
        offset = std::min(offset, next->first_change);
    }
    return next == written_.begin() ? offset : std::prev(next)->end_in_text + (offset - std::prev(next)->end);
}

/// Of the objects that the file is to have.
Digests FileEditor::digests_after(const std::vector<Revision>& revisions) const {
    Digests digests;
    auto revision = revisions.begin();
    auto written = written_.begin();
    auto known = digests_.begin();
    for (const Piece& piece : split_documents(*source_)) {
        const auto first = revision;
        revision = std::find_if(first, revisions.end(),
                                [&](const Revision& each) { return each.piece.begin != piece.begin; });
        const bool stays = add_revised({first, revision}, digests);
        if (written != written_.end() && written->begin == piece.begin) {
            digests.insert(digests.end(), known, known + written->objects);
            known += written->objects;
            ++written;
        } else if (stays) {
            add_digests(parse(*source_, piece).root, digests);
        }
    }
    return digests;
}

}  // namespace gpuspec::document
