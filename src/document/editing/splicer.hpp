#pragma once

#include <set>

#include "gpuspec/core/edit.hpp"
#include "plan.hpp"
#include "styled_writer.hpp"

namespace gpuspec::document {

/// Where the comments of a replaced span go.
struct Rescue {
    std::size_t at = std::string::npos;  ///< In the new text; by default its end.
    std::string before;                  ///< These two surround each comment.
    std::string after = "\n";
};

/// Collects the replacements that carry out a plan. They count in the layout's text, and their lines end in
/// `\n`. No comment is lost: one whose line goes gets a line of its own, or moves with its entry.
class Splicer {
public:
    Splicer(const Layout& document, const Plan& plan);

    const Layout& layout;
    const StyleGuide guide;

    [[nodiscard]] StyledWriter writer(Style style);

    void replace(Span span, std::string text, Rescue rescue);
    void replace_within_line(Span span, std::string text);
    /// Texts for one place come in the order of the calls.
    void insert(std::size_t at, std::string text) { replace({at, at}, std::move(text), {}); }
    /// Whether the caller is the first to want that comment in a new text.
    bool take_comment(Span comment) { return taken_comments_.insert(comment.begin).second; }

    Edit finish();

private:
    struct Splice {
        Span span;
        std::string text;
        Rescue rescue;
    };

    void note_leaving(const Syntax& parent, const Member& member);
    std::optional<std::string> take_lines(const Entry& entry, std::size_t column);

    Anchors anchors_;
    std::vector<Splice> splices_;
    std::map<Offset, const Member*> leaving_;
    std::set<std::size_t> taken_comments_;
};

void put_key(Splicer& splicer, const NewKey& change);
void put_value(Splicer& splicer, const NewValue& change);
void reshape_block(Splicer& splicer, const Reshape& reshape);
void reshape_flow(Splicer& splicer, const Reshape& reshape);

}  // namespace gpuspec::document
