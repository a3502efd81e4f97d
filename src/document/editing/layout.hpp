#pragma once

#include <span>

#include "../tree_builder.hpp"

// Where each part of a document stands in its text. Places count from the start of that text.
namespace gpuspec::document {

struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
};

enum class Form : std::uint8_t {
    Empty,
    Plain,
    Quoted,
    BlockString,
    Alias,
    Block,  ///< A map or a list of lines.
    Flow,   ///< One in brackets.
    Pair    ///< A map without brackets in a flow list: `[a: 1]`.
};

struct Member;

/// A key or a value, as it is written.
struct Syntax {
    const Node* node = nullptr;  ///< In the Trace.
    Form form = Form::Empty;
    std::size_t begin = 0;  ///< Of its anchor or tag, if it has one.
    std::size_t body = 0;   ///< After those. For a Block or Empty, where the text before it ends.
    std::size_t end = 0;
    Anchor anchor = 0;
    Span anchor_name;  ///< With its `&`.
    std::vector<Member> members;

    /// Whether this, or any key or value within it, passes the test.
    template <class Test>
    [[nodiscard]] bool any(const Test& test) const;
};

/// An entry of a map, or an item of a list.
struct Member {
    const Entry* entry = nullptr;  ///< Null for an item.
    std::size_t begin = 0;
    std::size_t after_mark = 0;  ///< Past its colon or dash.
    std::optional<std::size_t> comma;
    Syntax key;
    Syntax value;
};

template <class Test>
bool Syntax::any(const Test& test) const {
    return test(*this) || std::ranges::any_of(members, [&](const Member& member) {
               return member.key.any(test) || member.value.any(test);
           });
}

/// How the first line of a text ends.
std::string_view newline_of(std::string_view text);

class Layout {
public:
    /// Throws a Refusal if the piece does not parse, or cannot be followed.
    Layout(const Source& source, const Piece& piece);
    Layout(const Layout&) = delete;
    Layout& operator=(const Layout&) = delete;

    /// The piece's text. Its last line always ends.
    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] std::string_view text(Span span) const {
        return text().substr(span.begin, span.end - span.begin);
    }
    [[nodiscard]] const Node& value() const { return value_; }
    [[nodiscard]] const Syntax& root() const { return root_; }
    [[nodiscard]] bool is_json() const { return is_json_; }

    /// The character at an offset of the source, or NUL if that lies outside.
    [[nodiscard]] char at_offset(Offset offset) const;
    [[nodiscard]] std::span<const Span> comments_in(Span span) const;

    [[nodiscard]] std::size_t line_start(std::size_t at) const;
    /// Before the `\n` or `\r\n`.
    [[nodiscard]] std::size_t line_end(std::size_t at) const;
    [[nodiscard]] std::size_t next_line(std::size_t at) const;
    [[nodiscard]] std::size_t column(std::size_t at) const { return at - line_start(at); }
    /// Past the last line of a Block's member, and the comments that are indented under it.
    [[nodiscard]] std::size_t lines_end(const Member& member) const;
    /// The blanks before `at`, if nothing else is on its line before it.
    [[nodiscard]] std::optional<std::string_view> indentation_before(std::size_t at) const;
    [[nodiscard]] std::size_t skip_blanks(std::size_t at) const;
    [[nodiscard]] std::size_t skip_blanks_back(std::size_t at) const;
    /// Whether only blanks and a comment follow on the line.
    [[nodiscard]] bool ends_line(std::size_t at) const;

private:
    std::string text_;
    Offset base_;
    bool is_json_;
    Trace trace_;
    Node value_;
    Syntax root_;
    std::vector<Span> comments_;
    std::vector<std::size_t> line_starts_{0};  ///< So that a long line is not searched for each value on it.
};

}  // namespace gpuspec::document
