// Removes and adds the members of a map or a list in brackets, with their commas.
#include "../spelling.hpp"
#include "splicer.hpp"

namespace gpuspec::document {
namespace {

std::size_t after_comma(const Member& member) {
    return member.comma ? *member.comma + 1 : member.value.end;
}

/// The indentation of a member that has its lines to itself.
Spread spread_of(const Layout& layout, const Member& member) {
    const auto indentation = layout.indentation_before(member.begin);
    return indentation && layout.ends_line(after_comma(member)) ? Spread(*indentation) : Spread();
}

/// With the blanks that would be left over.
void cut(Splicer& splicer, Span span) {
    const Layout& layout = splicer.layout;
    const std::size_t next = layout.skip_blanks(span.end);
    if (contains("\r\n", layout.text().substr(next, 1))) {
        span = {layout.skip_blanks_back(span.begin), next};
    } else if (layout.text(span).ends_with(',') && !layout.ends_line(next)) {
        span.end = next;
    }
    splicer.replace_within_line(span, "");
}

void remove(Splicer& splicer, const Member& member) {
    const Layout& layout = splicer.layout;
    if (const Spread indentation = spread_of(layout, member)) {
        splicer.replace({layout.line_start(member.begin), layout.next_line(after_comma(member))}, "",
                        {.before = *indentation});
    } else {
        cut(splicer, {member.begin, after_comma(member)});
    }
}

/// For a member that goes, with all that follow on its line. If it starts that line, the line goes too.
void remove_line_break(Splicer& splicer, const Member& previous, const Member& member) {
    const Layout& layout = splicer.layout;
    if (layout.indentation_before(member.begin) && !spread_of(layout, member) &&
        !spread_of(layout, previous) &&
        layout.comments_in({after_comma(previous), layout.line_end(member.begin)}).empty()) {
        splicer.replace({after_comma(previous), member.begin}, "", {});
    }
}

/// Where a further line after that member starts: under the line that it is on, if that is a further one.
std::size_t wrap_column(const Layout& layout, const Member& first, const Member& member) {
    const std::size_t line = layout.line_start(member.begin);
    return layout.column(line > first.begin ? layout.skip_blanks(line) : member.begin);
}

/// New members, beside one that is there.
struct Run {
    Run(Splicer& splicer, std::span<const NewMember> added, const Member& first, const Member& neighbour)
        : spread(spread_of(splicer.layout, neighbour)) {
        if (added.empty()) {
            return;
        }
        const StyledWriter writer = splicer.writer(splicer.guide.beside(neighbour));
        comma = spread ? ",\n" + *spread : std::string(writer.comma());
        Strings members;
        for (const NewMember& member : added) {
            members.push_back(writer.flow_member(member.entry, *member.value, spread));
        }
        text = join(members, comma);
        // Many words go on in further lines, unless they start too far right to gain by it.
        constexpr std::size_t rightmost_start = 60;
        const std::size_t column = wrap_column(splicer.layout, first, neighbour);
        const auto is_word = [](const NewMember& member) {
            return member.entry == nullptr && member.value->is_scalar();
        };
        if (!spread && comma == ", " && !splicer.layout.is_json() && column <= rightmost_start &&
            std::ranges::all_of(added, is_word)) {
            text = fill_lines(members, splicer.layout.column(neighbour.value.end), column);
        }
    }

    Spread spread;
    std::string comma;
    std::string text;
};

/// `ends_with_comma`: whether one must follow the last of the member and those that are added.
void add_after(Splicer& splicer, const Member& member, const Run& run, bool ends_with_comma) {
    const bool adds_lines = run.spread && !run.text.empty();
    if (!run.spread && !run.text.empty()) {
        splicer.insert(member.value.end, run.comma + run.text);
    }
    if ((ends_with_comma || adds_lines) && !member.comma) {
        splicer.insert(member.value.end, ",");
    } else if (!ends_with_comma && !adds_lines && member.comma) {
        cut(splicer, {*member.comma, *member.comma + 1});
    }
    if (adds_lines) {
        splicer.insert(splicer.layout.next_line(after_comma(member)),
                       run.spread.value_or("") + run.text + (ends_with_comma ? ",\n" : "\n"));
    }
}

}  // namespace

void reshape_flow(Splicer& splicer, const Reshape& reshape) {
    const std::vector<Member>& members = reshape.collection->members;
    const Member& first = members.front();
    const bool has_last_comma = members.back().comma.has_value();
    std::size_t next_kept = members.size();
    for (std::size_t index = members.size(); index-- > 0;) {
        const Member& member = members[index];
        if (reshape.is_kept[index]) {
            add_after(splicer, member, {splicer, reshape.added_before(next_kept), first, member},
                      next_kept < members.size() || has_last_comma);
            next_kept = index;
        } else {
            remove(splicer, member);
            if (index > 0 && (next_kept == members.size() ||
                              members[next_kept].begin > splicer.layout.line_end(member.begin))) {
                remove_line_break(splicer, members[index - 1], member);
            }
        }
    }
    const Run run(splicer, reshape.added_before(next_kept), first, first);
    const bool is_followed = next_kept < members.size();
    if (run.spread && !run.text.empty()) {
        splicer.insert(splicer.layout.line_start(first.begin),
                       *run.spread + run.text + (is_followed || has_last_comma ? ",\n" : "\n"));
    } else if (!run.text.empty()) {
        splicer.insert(first.begin, run.text + (is_followed ? run.comma : ""));
    }
}

}  // namespace gpuspec::document
