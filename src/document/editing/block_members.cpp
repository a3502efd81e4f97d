// Removes and adds the members of a map or a list that is written in lines.
#include "splicer.hpp"

namespace gpuspec::document {
namespace {

/// They take the style of the member above, if there is one.
std::string new_lines(Splicer& splicer, const Reshape& reshape, std::size_t before, std::size_t column) {
    std::string lines;
    for (const NewMember& added : reshape.added_before(before)) {
        const Member& neighbour = reshape.collection->members[before == 0 ? 0 : before - 1];
        lines +=
            splicer.writer(splicer.guide.beside(neighbour)).block_member(added.entry, *added.value, column);
    }
    return lines;
}

/// The first member of an item shares its line with the dash. Returns the index of the first kept one.
std::size_t reshape_after_dash(Splicer& splicer, const Reshape& reshape, std::size_t column) {
    const std::vector<Member>& members = reshape.collection->members;
    const auto first = static_cast<std::size_t>(
        std::find(reshape.is_kept.begin(), reshape.is_kept.end(), true) - reshape.is_kept.begin());
    const std::string indentation(column, ' ');
    const std::string lines = new_lines(splicer, reshape, first, column);
    if (first == members.size()) {
        splicer.replace({members.front().begin, splicer.layout.lines_end(members.back())},
                        lines.substr(column), {.before = indentation});
    } else {
        splicer.replace({members.front().begin, members[first].begin}, (lines + indentation).substr(column),
                        {.after = "\n" + indentation});
    }
    return first;
}

}  // namespace

void reshape_block(Splicer& splicer, const Reshape& reshape) {
    const Layout& layout = splicer.layout;
    const Syntax& collection = *reshape.collection;
    const std::size_t first = collection.members.front().begin;
    const std::size_t column = layout.column(first);
    std::size_t index = 0;
    if (layout.indentation_before(first)) {
        // The comments at the top are the file's. Those at the top of a collection are its first member's.
        splicer.insert(&collection == &layout.root() ? first - column : layout.next_line(collection.body),
                       new_lines(splicer, reshape, 0, column));
    } else {
        index = reshape_after_dash(splicer, reshape, column);
    }
    for (; index < collection.members.size(); ++index) {
        const Member& member = collection.members[index];
        if (!reshape.is_kept[index]) {
            splicer.replace({layout.line_start(member.begin), layout.lines_end(member)}, "",
                            {.before = std::string(column, ' ')});
        }
        if (std::string lines = new_lines(splicer, reshape, index + 1, column); !lines.empty()) {
            splicer.insert(layout.lines_end(member), std::move(lines));
        }
    }
}

}  // namespace gpuspec::document
