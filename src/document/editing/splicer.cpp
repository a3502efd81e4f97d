#include "splicer.hpp"

namespace gpuspec::document {
namespace {

/// Where the comment lines start that stand right above a member, at its column.
std::size_t with_comments_above(const Layout& layout, const Member& member) {
    const std::size_t column = layout.column(member.begin);
    std::size_t begin = member.begin;
    while (begin > column && layout.indentation_before(begin)) {
        const std::size_t line = layout.line_start(begin - column - 1);
        if (layout.skip_blanks(line) != line + column ||
            layout.comments_in({line, line + column + 1}).empty()) {
            break;
        }
        begin = line + column;
    }
    return begin;
}

bool has_anchors(const Member& member) {
    return member.key.anchor != 0 || member.value.any([](const Syntax& part) { return part.anchor != 0; });
}

}  // namespace

Splicer::Splicer(const Layout& document, const Plan& plan)
    : layout(document), guide(document), anchors_(plan.anchors) {
    for (const Reshape& reshape : plan.reshapes) {
        for (std::size_t index = 0; index < reshape.is_kept.size(); ++index) {
            if (!reshape.is_kept[index]) {
                note_leaving(*reshape.collection, reshape.collection->members[index]);
            }
        }
    }
    for (const NewValue& change : plan.values) {
        for (const Member& member : change.member->value.members) {
            note_leaving(change.member->value, member);
        }
    }
}

void Splicer::note_leaving(const Syntax& parent, const Member& member) {
    if (parent.form == Form::Block && member.entry != nullptr &&
        (anchors_ == Anchors::Move || !has_anchors(member))) {
        leaving_.emplace(member.entry->offset, &member);
    }
    for (const Member& inner : member.value.members) {
        note_leaving(member.value, inner);
    }
}

/// The lines of an entry that leaves another place unchanged.
std::optional<std::string> Splicer::take_lines(const Entry& entry, std::size_t column) {
    const auto found = leaving_.find(entry.offset);
    if (found == leaving_.end() || found->second->entry->key != entry.key ||
        found->second->entry->value != entry.value) {
        return std::nullopt;
    }
    const Member& member = *found->second;
    const std::size_t old_column = layout.column(member.begin);
    const Span span{with_comments_above(layout, member), layout.line_end(member.value.end)};
    const std::span<const Span> comments = layout.comments_in(span);
    // Blank lines after a `|+` string would join it.
    const auto keeps_blank_lines = [&](const Syntax& part) {
        return part.form == Form::BlockString && contains(layout.text().substr(part.body, 3), "+");
    };
    if (member.value.any(keeps_blank_lines) || std::ranges::any_of(comments, [&](Span comment) {
            return taken_comments_.contains(comment.begin);
        })) {
        return std::nullopt;
    }
    for (const Span& comment : comments) {
        take_comment(comment);
    }
    if (has_anchors(member)) {
        leaving_.erase(found);
    }
    replace({span.begin - old_column, member.begin - old_column}, "", {});
    const std::string text = std::string(old_column, ' ') + replace_all(layout.text(span), "\r\n", "\n");
    std::string lines;
    for (std::string_view line : split(text, '\n')) {
        line.remove_prefix(std::min({line.find_first_not_of(' '), old_column, line.size()}));
        lines.append(line.empty() ? 0 : column, ' ').append(line) += '\n';
    }
    return lines;
}

StyledWriter Splicer::writer(Style style) {
    return {layout, std::move(style),
            [this](const Entry& entry, std::size_t column) { return take_lines(entry, column); }};
}

void Splicer::replace(Span span, std::string text, Rescue rescue) {
    splices_.push_back({span, std::move(text), std::move(rescue)});
}

void Splicer::replace_within_line(Span span, std::string text) {
    const std::size_t column = layout.comments_in(span).empty() ? 0 : layout.column(span.begin);
    replace(span, std::move(text), {0, " ", "\n" + std::string(column + 1, ' ')});
}

Edit Splicer::finish() {
    std::ranges::stable_sort(splices_, {},
                             [](const Splice& each) { return std::pair(each.span.begin, each.span.end); });
    Edit edit;
    std::size_t done = 0;
    for (auto& [span, text, rescue] : splices_) {
        // Two removals may claim the same blanks or comments.
        span = {std::max(span.begin, done), std::max(span.end, done)};
        std::string comments;
        for (const Span& comment : layout.comments_in(span)) {
            if (take_comment(comment)) {
                comments.append(rescue.before).append(layout.text(comment)).append(rescue.after);
            }
        }
        text.insert(std::min(rescue.at, text.size()), comments);
        if (!edit.empty() && edit.back().end == span.begin) {
            edit.back().end = static_cast<Offset>(span.end);
            edit.back().text += text;
        } else if (span.end > span.begin || !text.empty()) {
            edit.push_back({static_cast<Offset>(span.begin), static_cast<Offset>(span.end), std::move(text)});
        }
        done = span.end;
    }
    return edit;
}

}  // namespace gpuspec::document
