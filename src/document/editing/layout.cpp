// The parser tells where a value starts, but not where it ends. So the text is walked again, led by its tree.
#include "layout.hpp"

#include "gpuspec/document/markers.hpp"

namespace gpuspec::document {
namespace {

constexpr auto npos = std::string_view::npos;

class Walker {
public:
    Walker(const Layout& layout, Offset base, const Trace& trace, std::vector<Span>& comments)
        : layout_(layout), text_(layout.text()), base_(base), tokens_(trace.tokens), comments_(comments) {}

    Syntax read_document(const Node& root) {
        skip_gap();
        if (is_word_at(at_, "---")) {
            at_ += 3;
        }
        Syntax syntax = read(root, false);
        skip_gap();
        return syntax;
    }

private:
    [[nodiscard]] char char_at(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

    [[nodiscard]] std::size_t word_end(std::size_t at) const {
        return std::min(text_.find_first_of(" \t\r\n,]}", at), text_.size());
    }

    [[nodiscard]] bool is_word_at(std::size_t at, std::string_view word) const {
        return text_.substr(at).starts_with(word) && word_end(at) == at + word.size();
    }

    /// Where the next token starts.
    [[nodiscard]] std::size_t peek() const {
        std::size_t at = at_;
        while (is_space(char_at(at)) || char_at(at) == '#') {
            at = char_at(at) == '#' ? layout_.next_line(at) : at + 1;
        }
        return at;
    }

    void skip_gap() {
        for (const std::size_t end = peek(); at_ < end; ++at_) {
            if (text_[at_] == '#') {
                comments_.push_back({at_, layout_.line_end(at_)});
                at_ = comments_.back().end;
            }
        }
    }

    bool take(char mark) {
        if (char_at(peek()) != mark) {
            return false;
        }
        skip_gap();
        ++at_;
        return true;
    }

    void require(bool holds) const {
        if (!holds) {
            throw Refusal{base_ + static_cast<Offset>(std::min(at_, text_.size()))};
        }
    }

    /// Where the token starts that is read next.
    [[nodiscard]] std::size_t next_token() const { return tokens_.at(next_).offset - base_; }

    /// The anchor and the tag, which stand before `limit`.
    void read_properties(Syntax& syntax, std::size_t limit) {
        syntax.begin = at_;
        bool has_tag = false;
        for (bool is_first = true; peek() < limit; is_first = false) {
            const char mark = char_at(peek());
            const bool is_anchor = mark == '&' && syntax.anchor != 0 && syntax.anchor_name.end == 0;
            if (!is_anchor && (mark != '!' || has_tag)) {
                break;
            }
            skip_gap();
            syntax.begin = is_first ? at_ : syntax.begin;
            const bool is_verbatim_tag = text_.substr(at_).starts_with("!<");
            const Span word{at_, word_end(is_verbatim_tag ? text_.find('>', at_) : at_)};
            syntax.anchor_name = is_anchor ? word : syntax.anchor_name;
            has_tag = has_tag || !is_anchor;
            at_ = word.end;
        }
        syntax.body = at_;
    }

    void start_body(Syntax& syntax, Form form) {
        const bool has_properties = syntax.begin != syntax.body;
        skip_gap();
        syntax.form = form;
        syntax.body = at_;
        syntax.begin = has_properties ? syntax.begin : at_;
    }

    /// Plain and block strings have no escapes: only their white space differs from their text's.
    void skip_characters_of(std::string_view value) {
        for (const char c : value) {
            if (!is_space(c)) {
                at_ = text_.find_first_not_of(" \t\r\n", at_);
                require(char_at(at_) == c);
                ++at_;
            }
        }
    }

    void read_block_string(std::string_view value) {
        at_ = word_end(at_);
        if (const std::size_t after = layout_.skip_blanks(at_); char_at(after) == '#') {
            comments_.push_back({after, layout_.line_end(after)});
        }
        at_ = layout_.line_end(at_);
        skip_characters_of(value);
        const std::size_t last = value.find_last_not_of(" \t\r\n");
        const auto newlines = std::ranges::count(value.substr(last + 1), '\n');
        for (auto blank = last == npos ? 0 : 1; blank < newlines; ++blank) {
            at_ = layout_.next_line(at_);
        }
        at_ = layout_.line_end(at_);
    }

    void read_scalar(Syntax& syntax, Kind kind, std::string_view value) {
        const char first = char_at(peek());
        const auto is_next = [&](std::string_view word) { return is_word_at(peek(), word); };
        if (kind == Kind::Null) {
            if (std::ranges::any_of(std::array{"~", "null", "Null", "NULL"}, is_next)) {
                start_body(syntax, Form::Plain);
                at_ = word_end(at_);
            }
        } else if (first == '"' || first == '\'') {
            start_body(syntax, Form::Quoted);
            at_ = skip_quoted(text_, at_);
            require(at_ != npos);
        } else if (first == '|' || first == '>') {
            start_body(syntax, Form::BlockString);
            read_block_string(value);
        } else if (!value.empty()) {
            start_body(syntax, Form::Plain);
            skip_characters_of(value);
        }
    }

    /// Takes the next token, and all of it if it is an alias.
    Syntax start() {
        const Trace::Token& token = tokens_.at(next_++);
        Syntax syntax{.begin = at_, .body = at_, .anchor = token.anchor};
        if (token.is_alias) {
            start_body(syntax, Form::Alias);
            require(char_at(at_) == '*');
            syntax.end = at_ = word_end(at_);
        }
        return syntax;
    }

    Syntax read_key(const Entry& entry) {
        Syntax key = start();
        if (key.form != Form::Alias) {
            read_properties(key, npos);
            read_scalar(key, entry.key_kind, entry.key);
            key.end = at_;
        }
        return key;
    }

    Member read_entry(const Entry& entry, bool is_in_flow) {
        Member member{.entry = &entry, .begin = peek()};
        if (is_word_at(member.begin, "?")) {
            take('?');
        }
        member.key = read_key(entry);
        take(':');
        member.after_mark = at_;
        member.value = read(entry.value, is_in_flow);
        return member;
    }

    Member read_item(const Node& item, bool is_in_flow) {
        skip_gap();
        Member member{.begin = at_};
        require(is_in_flow || take('-'));
        member.after_mark = at_;
        member.value = read(item, is_in_flow);
        return member;
    }

    void read_members(Syntax& syntax) {
        const bool is_in_flow = syntax.form != Form::Block;
        const auto add = [&](Member member) {
            if (syntax.form == Form::Flow && take(',')) {
                member.comma = at_ - 1;
            }
            syntax.members.push_back(std::move(member));
        };
        for (const Entry& entry : syntax.node->entries()) {
            add(read_entry(entry, is_in_flow));
        }
        for (const Node& item : syntax.node->items()) {
            add(read_item(item, is_in_flow));
        }
    }

    void read_collection(Syntax& syntax, bool is_in_flow) {
        const bool is_map = syntax.node->is_map();
        // What stands at the first key is the key's.
        read_properties(syntax, syntax.node->entries().empty() ? npos : next_token());
        if (char_at(peek()) == (is_map ? '{' : '[')) {
            start_body(syntax, Form::Flow);
            ++at_;
            read_members(syntax);
            require(take(is_map ? '}' : ']'));
            return;
        }
        syntax.form = is_in_flow ? Form::Pair : Form::Block;
        require(!syntax.node->is_empty());
        read_members(syntax);
    }

    Syntax read(const Node& node, bool is_in_flow) {
        const std::size_t mark = next_token();
        Syntax syntax = start();
        syntax.node = &node;
        if (syntax.form == Form::Alias) {
            return syntax;
        }
        if (node.is_map() || node.is_list()) {
            read_collection(syntax, is_in_flow);
        } else if (node.is_set() || mark == peek()) {
            read_properties(syntax, npos);
            read_scalar(syntax, node.kind(), node.text());
        }
        syntax.end = at_;
        return syntax;
    }

    const Layout& layout_;
    std::string_view text_;
    Offset base_;
    const std::vector<Trace::Token>& tokens_;
    std::vector<Span>& comments_;
    std::size_t next_ = 0;
    std::size_t at_ = 0;
};

}  // namespace

std::string_view newline_of(std::string_view text) {
    const std::size_t end = text.find('\n');
    return end != npos && text.substr(0, end).ends_with('\r') ? "\r\n" : "\n";
}

Layout::Layout(const Source& source, const Piece& piece)
    : text_(piece.in(source)), base_(piece.begin), is_json_(piece.is_json) {
    if (!text_.ends_with('\n')) {
        text_ += '\n';
    }
    for (std::size_t at = 0; at < text_.size(); at = line_starts_.back()) {
        line_starts_.push_back(document::next_line(text_, at));
    }
    value_ = (is_json_ ? parse_json_or_yaml(text_, base_, &trace_) : parse_yaml(text_, base_, &trace_)).root;
    if (trace_.tokens.empty()) {
        throw Refusal{base_};
    }
    root_ = Walker(*this, base_, trace_, comments_).read_document(trace_.root);
}

char Layout::at_offset(Offset offset) const {
    return offset >= base_ && offset - base_ < text_.size() ? text_[offset - base_] : '\0';
}

std::span<const Span> Layout::comments_in(Span span) const {
    const auto first = std::ranges::lower_bound(comments_, span.begin, {}, &Span::begin);
    return {first, std::ranges::lower_bound(first, comments_.end(), span.end, {}, &Span::begin)};
}

std::size_t Layout::line_start(std::size_t at) const {
    return *std::prev(std::ranges::upper_bound(line_starts_, at));
}

std::size_t Layout::line_end(std::size_t at) const {
    const std::size_t end = next_line(at) - 1;
    return end > at && text_[end - 1] == '\r' ? end - 1 : std::max(end, std::min(at, text_.size()));
}

std::size_t Layout::next_line(std::size_t at) const {
    return at < text_.size() ? *std::ranges::upper_bound(line_starts_, at) : text_.size();
}

std::size_t Layout::lines_end(const Member& member) const {
    for (std::size_t end = next_line(member.value.end);;) {
        const std::size_t next = text_.find_first_not_of(" \t\r\n", end);
        if (next == npos || text_[next] != '#' || column(next) <= column(member.begin)) {
            return end;
        }
        end = next_line(next);
    }
}

std::optional<std::string_view> Layout::indentation_before(std::size_t at) const {
    const std::size_t begin = skip_blanks_back(at);
    return begin == 0 || text_[begin - 1] == '\n' ? std::optional(text({begin, at})) : std::nullopt;
}

std::size_t Layout::skip_blanks(std::size_t at) const {
    return std::min(text_.find_first_not_of(" \t", at), text_.size());
}

std::size_t Layout::skip_blanks_back(std::size_t at) const {
    return at == 0 ? 0 : text_.find_last_not_of(" \t", at - 1) + 1;
}

bool Layout::ends_line(std::size_t at) const {
    return contains("#\r\n", text().substr(skip_blanks(at), 1));
}

}  // namespace gpuspec::document
