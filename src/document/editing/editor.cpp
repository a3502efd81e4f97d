// Edits within one document.
#include "gpuspec/document/editor.hpp"

#include "gpuspec/document/markers.hpp"
#include "splicer.hpp"

namespace gpuspec::document {
namespace {

/// What the text of a list's item must read as. It has a dash, and may leave out the list's kind.
Node as_written(Node item, const Layout& layout) {
    const Node& old =
        layout.is_json() || layout.value().items().empty() ? layout.value() : layout.value().items().front();
    if (!old.has("kind")) {
        item.erase("kind");
        item.set("apiVersion", old["apiVersion"]);
    }
    return layout.is_json() ? item : Node::list({item});
}

Edit splice(const Layout& layout, const Plan& plan) {
    Splicer splicer(layout, plan);
    for (const NewKey& change : plan.keys) {
        put_key(splicer, change);
    }
    for (const NewValue& change : plan.values) {
        put_value(splicer, change);
    }
    for (const Reshape& reshape : plan.reshapes) {
        (reshape.collection->form == Form::Block ? reshape_block : reshape_flow)(splicer, reshape);
    }
    return splicer.finish();
}

/// From the layout's text, whose last line always ends, to the piece's.
void fit_to_piece(Edit& edit, const Piece& piece, const Source& source) {
    const Offset size = piece.end - piece.begin;
    const std::string_view newline = newline_of(piece.in(source));
    for (Replacement& replacement : edit) {
        replacement.text = replace_all(replacement.text, "\n", newline);
        if (replacement.begin > size) {
            replacement = {size, size, std::string(newline) + replacement.text};
        } else if (replacement.end > size) {
            replacement.end = size;
        }
        replacement.begin += piece.begin;
        replacement.end += piece.begin;
    }
}

/// Whether a stream of JSON would be cut around `edited` as it is around `old`.
bool splits_alike(std::string_view old, std::string_view edited) {
    const auto in_stream = [](std::string_view text) {
        return split_documents(Source("", "{}" + std::string(text) + "{}")).size();
    };
    return in_stream(old) == in_stream(edited);
}

bool reads_as(const Source& source, const Piece& piece, const Edit& edit, const Node& wanted) {
    const Source edited("", apply_edit(piece.in(source), edit, piece.begin));
    // YAML that only looks like JSON may stop doing so, and then runs into its neighbours.
    if (piece.is_json && !splits_alike(piece.in(source), edited.text())) {
        return false;
    }
    // Without its marker, the document would run into the next.
    if (end_marker(piece.in(source)).empty() != end_marker(edited.text()).empty()) {
        return false;
    }
    const Parsed parsed = parse(
        edited,
        {.end = static_cast<Offset>(edited.text().size()), .is_json = piece.is_json, .list = piece.list});
    return !parsed.fault && !parsed.stray_word && parsed.root == wanted;
}

}  // namespace

std::optional<Edit> edit_document(const Source& source, const Piece& piece, const Node& wanted) {
    try {
        const Layout layout(source, piece);
        const Node item = piece.list ? as_written(wanted, layout) : Node();
        for (const Anchors anchors : {Anchors::Move, Anchors::Go}) {
            const std::optional<Plan> plan = plan_changes(layout, piece.list ? item : wanted, anchors);
            if (!plan) {
                break;
            }
            Edit edit = splice(layout, *plan);
            fit_to_piece(edit, piece, source);
            if (reads_as(source, piece, edit, wanted)) {
                return edit;
            }
        }
        return std::nullopt;
    } catch (const Refusal&) {
        return std::nullopt;
    }
}

}  // namespace gpuspec::document
