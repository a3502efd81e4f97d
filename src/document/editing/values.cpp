// Replaces one key or one value.
#include "../spelling.hpp"
#include "splicer.hpp"

namespace gpuspec::document {
namespace {

std::string anchor_of(const Layout& layout, const Syntax& value) {
    return value.anchor_name.end == 0 ? "" : " " + std::string(layout.text(value.anchor_name));
}

/// A string in quotes stays in them.
StyledWriter writer_for(Splicer& splicer, const Member& member) {
    Style style = splicer.guide.at(member.begin);
    if (member.value.form == Form::Quoted) {
        style.quote = splicer.layout.text()[member.value.body];
        style.quotes_strings = true;
    }
    return splicer.writer(std::move(style));
}

void put_flow_value(Splicer& splicer, const Member& member, const Node& value) {
    const Syntax& old = member.value;
    const auto indentation = splicer.layout.indentation_before(member.begin);
    std::string text = anchor_of(splicer.layout, old) + " " +
                       writer_for(splicer, member).flow(value, indentation ? Spread(*indentation) : Spread());
    if (member.entry != nullptr && member.after_mark == member.key.end) {
        text.insert(0, ":");
    } else if (member.entry == nullptr || old.begin > member.after_mark || splicer.layout.is_json()) {
        text.erase(0, 1);
    }
    splicer.replace_within_line({old.begin, old.end}, std::move(text));
}

/// A block string stays one, at its own indentation. Empty if it cannot.
std::string as_old_block_string(const Layout& layout, const Syntax& old, const Node& value) {
    if (old.form != Form::BlockString || !can_be_block(old.node->text().substr(0, 1)) || !value.is_string() ||
        !can_be_block(value.text())) {
        return "";
    }
    const std::size_t first = layout.text().find_first_not_of(" \r\n", layout.next_line(old.body));
    std::string text = block_string(value.text(), layout.column(first));
    if (layout.text()[old.body] == '>' && !reads_best_as_block(value.text())) {
        text[0] = '>';
    }
    return " " + text;
}

Node in_block_style(const Node& value) {
    Node copy(value.kind(), value.text(), value.offset());
    copy.entries() = value.entries();
    copy.items() = value.items();
    return copy;
}

/// Replaces all from the colon or dash to the end of the value's last line.
void put_block_value(Splicer& splicer, const Member& member, const Node& wanted) {
    const Layout& layout = splicer.layout;
    const Syntax& old = member.value;
    const std::size_t column = layout.column(member.begin);
    // `{}` and `[]` are the only way to write nothing, so they show no taste for brackets.
    const Node value = old.form == Form::Flow && old.members.empty() ? in_block_style(wanted) : wanted;
    const std::string anchor = anchor_of(layout, old);
    std::string text = as_old_block_string(layout, old, value);
    if (text.empty() && member.entry == nullptr && anchor.empty()) {
        text = writer_for(splicer, member).after_dash(value, column);
    } else if (text.empty()) {
        // A list must stand deeper than the dash, and for yaml-cpp a block string deeper than the anchor.
        text = writer_for(splicer, member)
                   .after_colon(value, member.entry == nullptr && !value.is_map() ? column + 2 : column);
    }
    // A new block string would swallow the comments that are indented under the old value.
    const Span span{member.after_mark,
                    contains(text, " |") ? layout.lines_end(member) : layout.next_line(old.end)};
    for (const Span& comment : layout.comments_in({span.begin, layout.next_line(span.begin)})) {
        if (splicer.take_comment(comment)) {
            text.insert(text.find('\n'),
                        " " + std::string(layout.text(
                                  {std::min(layout.skip_blanks_back(comment.begin) + 1, comment.begin),
                                   comment.end})));
        }
    }
    splicer.replace(span, anchor + text, {.before = std::string(column, ' ')});
}

}  // namespace

void put_key(Splicer& splicer, const NewKey& change) {
    const Syntax& old = change.member->key;
    const std::string key = splicer.writer(splicer.guide.beside(*change.member))
                                .key(*change.entry, change.parent->form != Form::Block);
    splicer.replace_within_line({old.begin, old.end}, key);
}

void put_value(Splicer& splicer, const NewValue& change) {
    const Member& member = *change.member;
    const Syntax& old = member.value;
    const Node& value = *change.value;
    const bool is_word = is_among(old.form, std::array{Form::Plain, Form::Quoted, Form::Alias}) &&
                         !contains(splicer.layout.text({old.begin, old.body}), "!");
    if (change.parent->form != Form::Block) {
        put_flow_value(splicer, member, value);
    } else if (is_word && !value.is_map() && !value.is_list() && !reads_best_as_block(value.text())) {
        splicer.replace_within_line({old.body, old.end}, writer_for(splicer, member).scalar(value, false));
    } else {
        put_block_value(splicer, member, value);
    }
}

}  // namespace gpuspec::document
