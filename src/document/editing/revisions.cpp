#include "revisions.hpp"

#include "../spelling.hpp"
#include "gpuspec/document/markers.hpp"
#include "gpuspec/document/writer.hpp"
#include "styled_writer.hpp"

namespace gpuspec::document {

const Rule written_anew({
    .name = "written-anew",
    .severity = Severity::Warning,
    .summary = "A document could not be edited in place",
    .explanation =
        "Every edit is read back and compared with what was meant. This one differed, so the whole document "
        "is written anew. Its values are right, but its layout and the comments within it are lost. Where "
        "adding or removing a document fails that check, it is an error, and nothing is written.",
    .source = "gpuspec itself",
    .command = "render --template -",
    .flags = "--gpu T4",
    .failing = "spec:\n  ? nodeSelector\n  containers: [{name: main, image: example.com/train:1}]\n",
    .passing = "spec:\n  nodeSelector:\n  containers: [{name: main, image: example.com/train:1}]\n",
});

namespace {

using Action = Revision::Action;

/// The line at `at`, without its end and the blanks around it. A lone carriage return is neither.
std::string_view line_at(std::string_view text, std::size_t at) {
    std::string_view line = text.substr(at, next_line(text, at) - at);
    if (line.ends_with('\n')) {
        line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    }
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t") + 1);
}

/// The length of a `---` line at the start of `text`, if nothing else is on it.
std::size_t bare_marker(std::string_view text) {
    return text.starts_with("---") && line_at(text, 0) == "---" ? next_line(text, 0) : 0;
}

/// The lines before a document's content.
struct Head {
    /// Past its marker and what belongs to the whole file: a licence, or comments that a blank line follows.
    std::size_t header_end = 0;
    std::size_t end = 0;
};

Head head_of(std::string_view text) {
    Head head{bare_marker(text), bare_marker(text)};
    bool is_licence = false;
    // The first line of content is not read to its end: in JSON it can be the whole file.
    const auto is_content = [&](std::size_t line) {
        const std::string_view rest = text.substr(std::min(text.find_first_not_of(" \t", line), text.size()));
        return !rest.empty() && !rest.starts_with('#') && !rest.starts_with('\n') &&
               !rest.starts_with("\r\n");
    };
    while (head.end < text.size() && !is_content(head.end)) {
        const std::size_t next = next_line(text, head.end);
        const std::string line = to_lower(line_at(text, head.end));
        is_licence =
            (is_licence && !line.empty()) || contains(line, "copyright") || contains(line, "license");
        head.header_end = line.empty() || is_licence ? next : head.header_end;
        head.end = next;
    }
    return head;
}

class Reviser {
public:
    Reviser(const Source& source, Diagnostics& diagnostics)
        : source_(source), newline_(newline_of(source.text())), diagnostics_(diagnostics) {}

    Edit edit;

    void change(const Piece& piece, const Node& root) {
        if (std::optional<Edit> found = edit_document(source_, piece, root)) {
            std::ranges::for_each(*found, [&](const Replacement& replacement) { add(replacement); });
            return;
        }
        const std::string_view text = piece.in(source_);
        const auto begin = piece.begin + static_cast<Offset>(head_of(text).end);
        diagnostics_.push_back(diagnose(written_anew, source_.position(begin),
                                        "this document could not be edited in place, so it is written anew",
                                        "put back the comments that you need"));
        const Node whole = piece.list && !piece.is_json ? Node::list({root}) : root;
        std::string lines = has_start_marker(source_.text().substr(begin)) ? "---\n" : "";
        const std::string written = piece.is_json ? to_json(whole) : to_yaml(whole);
        const std::string indentation(
            piece.list && !piece.is_json ? source_.text().find('-', begin) - begin : 0, ' ');
        lines += indent_lines(written, indentation);
        add({begin, piece.end - static_cast<Offset>(end_marker(text).size()), with_newlines(lines)});
    }

    void insert_before(const Piece& piece, const Node& root) {
        const std::string_view text = piece.in(source_);
        const std::string document = in_style_of(piece, root);
        if (has_start_marker(text) && bare_marker(text) == 0) {
            add({piece.begin, piece.begin, with_newlines("---\n" + document)});
            return;
        }
        const auto at = piece.begin + static_cast<Offset>(head_of(text).header_end);
        add({at, at, with_newlines(needs_marker(piece) ? document + "---\n" : document)});
    }

    /// Undoes `insert_before`. The document's comments stay.
    void remove(const Piece& piece) {
        const std::string_view text = piece.in(source_);
        const Head head = head_of(text);
        // A comment between two objects of a JSON stream would join them into one document.
        const std::string comments = is_in_json_stream(piece) ? "" : comments_of(piece, head.end);
        const std::size_t next_marker = needs_marker(piece) && end_marker(text).empty()
                                            ? bare_marker(source_.text().substr(piece.end))
                                            : 0;
        if (next_marker > 0 && comments.empty() && head.end == head.header_end &&
            (head.end > 0 || !has_start_marker(text))) {
            add({piece.begin + static_cast<Offset>(head.end), piece.end + static_cast<Offset>(next_marker),
                 ""});
            return;
        }
        // The next object of a JSON stream still needs the marker.
        const bool leaves_nothing =
            comments.empty() && head.end == bare_marker(text) && !is_in_json_stream(piece);
        const bool has_full_marker = head.end == 0 && has_start_marker(text);
        const bool ends_shared_line =
            piece.begin > 0 && source_.text()[piece.begin - 1] != '\n' && contains(text, "\n");
        add({piece.begin + static_cast<Offset>(leaves_nothing ? 0 : head.end),
             piece.end - static_cast<Offset>(end_marker(text).size()),
             with_newlines((has_full_marker && !leaves_nothing ? "---\n" : "") + comments +
                           (ends_shared_line ? "\n" : ""))});
    }

    /// A JSON file holds one value, so its one object and the new ones become a List.
    void gather_in_list(const Piece& piece, const std::vector<Revision>& revisions) {
        Strings items;
        Reviser changed(source_, diagnostics_);
        for (const Revision& revision : revisions) {
            if (revision.action == Action::InsertBefore) {
                items.emplace_back(trim(in_style_of(piece, revision.root)));
            } else {
                changed.change(piece, revision.root);
            }
        }
        const std::string object =
            replace_all(apply_edit(piece.in(source_), changed.edit, piece.begin), newline_, "\n");
        items.emplace_back(trim(object));
        // The one item of this List holds the place of them all.
        std::string list = in_style_of(
            piece,
            Node::map({{"apiVersion", "v1"}, {"kind", "List"}, {"items", Node::list({Node::number(0)})}}));
        const std::size_t place = list.rfind('0');
        const std::size_t line = list.rfind('\n', place) + 1;
        const bool is_spread = line > 0 && trim(list.substr(line, place - line)).empty();
        const std::string indentation = is_spread ? list.substr(line, place - line) : "";
        list.replace(place, 1, trim(indent_lines(join(items, is_spread ? ",\n" : ","), indentation)));
        add({piece.begin, piece.end, with_newlines(list)});
    }

private:
    /// A removal may have taken the marker with which the next revision starts.
    void add(Replacement replacement) {
        const Offset done = edit.empty() ? 0 : edit.back().end;
        edit.push_back({std::max(replacement.begin, done), std::max(replacement.end, done),
                        std::move(replacement.text)});
    }

    /// Whether a marker parts it from a new neighbour. JSON objects without one stand in a row.
    [[nodiscard]] bool needs_marker(const Piece& piece) const {
        return !piece.is_json || has_start_marker(piece.in(source_));
    }

    /// Whether another object comes right before or after this one, with no marker between them.
    [[nodiscard]] bool is_in_json_stream(const Piece& piece) const {
        const std::string_view text = piece.in(source_);
        return piece.is_json &&
               ((piece.begin > 0 && text.starts_with('{')) ||
                (end_marker(text).empty() && source_.text().substr(piece.end).starts_with('{')));
    }

    [[nodiscard]] std::string with_newlines(std::string_view lines) const {
        return replace_all(lines, "\n", newline_);
    }

    std::string in_style_of(const Piece& piece, const Node& root) {
        try {
            // Many documents may go in front of one list.
            if (!model_ || model_->begin != piece.begin) {
                model_.emplace(source_, piece);
            }
            const Layout& layout = model_->layout;
            const StyledWriter writer(layout, model_->style);
            if (!piece.is_json) {
                return writer.block(root, 0);
            }
            const std::vector<Member>& members = layout.root().members;
            const bool is_spread = members.empty() || layout.indentation_before(members.front().begin);
            return writer.flow(root, is_spread ? Spread("") : Spread()) + "\n";
        } catch (const Refusal&) {
            return piece.is_json ? to_json(root) : to_yaml(root);
        }
    }

    [[nodiscard]] std::string comments_of(const Piece& piece, std::size_t from) const {
        std::string lines;
        try {
            const Layout layout(source_, piece);
            for (const Span& comment : layout.comments_in({from, layout.text().size()})) {
                lines.append(layout.text(comment)) += '\n';
            }
        } catch (const Refusal&) {
            return "";
        }
        return lines;
    }

    /// A document whose style new ones follow.
    struct Model {
        Model(const Source& source, const Piece& piece)
            : begin(piece.begin), layout(source, piece), style(StyleGuide(layout).at(0)) {}

        Offset begin;
        Layout layout;
        Style style;
    };

    std::optional<Model> model_;
    const Source& source_;
    std::string_view newline_;
    Diagnostics& diagnostics_;
};

/// Whether text follows the object and would stay after an edit. What cannot be followed is written anew.
bool has_tail(const Source& source, const Piece& piece) {
    try {
        const Layout layout(source, piece);
        return !trim(layout.text().substr(layout.root().end)).empty();
    } catch (const Refusal&) {
        return false;
    }
}

bool adds_to_lone_json(const Source& source, const std::vector<Revision>& revisions) {
    const auto has = [&](Action action) {
        return std::ranges::count(revisions, action, &Revision::action) > 0;
    };
    if (!has(Action::InsertBefore) || has(Action::Remove)) {
        return false;
    }
    const Piece& piece = revisions.front().piece;
    return piece.is_json && piece.begin == 0 && piece.end == source.text().size() &&
           trim(source.text()).starts_with('{') && trim(source.text()).ends_with('}') &&
           !has_tail(source, piece);
}

}  // namespace

Edit revise(const Source& source, const std::vector<Revision>& revisions, Diagnostics& diagnostics) {
    Reviser reviser(source, diagnostics);
    if (adds_to_lone_json(source, revisions)) {
        reviser.gather_in_list(revisions.front().piece, revisions);
        return std::move(reviser.edit);
    }
    for (const auto& [action, piece, root] : revisions) {
        switch (action) {
        case Action::Update:
            reviser.change(piece, root);
            break;
        case Action::InsertBefore:
            reviser.insert_before(piece, root);
            break;
        case Action::Remove:
            reviser.remove(piece);
            break;
        }
    }
    return std::move(reviser.edit);
}

}  // namespace gpuspec::document
