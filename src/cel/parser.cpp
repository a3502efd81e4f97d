#include <array>
#include <charconv>

#include <fmt/core.h>

#include "syntax.hpp"

namespace gpuspec::cel {
namespace {

using Form = Syntax::Form;

constexpr int deepest = 120;

/// Stops the descent; it never leaves this file.
struct Stop {
    std::string fault;  ///< Empty if the expression is only too deep.
};

bool is_word_character(char c) {
    return is_alnum(c) || c == '_';
}

/// How many digits follow the letter of an escape; 0 if there is no such escape.
std::size_t hex_digits_after(char letter) {
    switch (letter) {
    case 'x':
    case 'X':
        return 2;
    case 'u':
        return 4;
    case 'U':
        return 8;
    default:
        return 0;
    }
}

Syntax make(Form form, std::string_view text, Syntax first) {
    Syntax node{form, std::string(text)};
    node.parts.push_back(std::move(first));
    return node;
}

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {}

    Syntax whole() {
        Syntax root = expression();
        if (skip_space(); at_ < text_.size()) {
            fail(text_[at_] == '=' ? "'=' is no operator; compare with '=='"
                                   : "unexpected " + quote(text_.substr(at_, 12)));
        }
        return root;
    }

private:
    /// Counts the levels that one rule adds to the tree, and gives them back at its end.
    class Depth {
    public:
        explicit Depth(int& depth) : depth_(depth), start_(depth) {}
        Depth(const Depth&) = delete;
        Depth& operator=(const Depth&) = delete;
        ~Depth() { depth_ = start_; }
        void deepen() const {
            if (++depth_ > deepest) {
                throw Stop{};
            }
        }

    private:
        int& depth_;
        int start_;
    };

    [[noreturn]] void fail(std::string_view message) const {
        throw Stop{fmt::format("{} at character {}", message, count_characters(text_.substr(0, at_)) + 1)};
    }

    void skip_space() {
        while (at_ < text_.size() &&
               (is_space(text_[at_]) || text_[at_] == '\f' || rest().starts_with("//"))) {
            at_ = text_[at_] == '/' ? std::min(text_.find('\n', at_), text_.size()) : at_ + 1;
        }
    }

    [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
    [[nodiscard]] char peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
    }

    bool take(std::string_view token) {
        skip_space();
        const bool found =
            rest().starts_with(token) && !(is_alnum(token.back()) && is_word_character(peek(token.size())));
        if (found) {
            at_ += token.size();
        }
        return found;
    }

    void expect(std::string_view token) {
        if (!take(token)) {
            fail(fmt::format("expected '{}'", token));
        }
    }

    Syntax expression() {
        const Depth depth(depth_);
        depth.deepen();
        Syntax condition = binary(0);
        if (!take("?")) {
            return condition;
        }
        Syntax choice = make(Form::Operator, "?", std::move(condition));
        choice.parts.push_back(binary(0));
        expect(":");
        choice.parts.push_back(expression());
        return choice;
    }

    Syntax binary(std::size_t level) {
        static constexpr std::array<std::array<std::string_view, 7>, 5> levels{
            {{"||"}, {"&&"}, {"<=", ">=", "==", "!=", "<", ">", "in"}, {"+", "-"}, {"*", "/", "%"}}};
        if (level == levels.size()) {
            return unary();
        }
        const Depth depth(depth_);
        Syntax left = binary(level + 1);
        for (bool is_first = true;; is_first = false) {
            const auto* op =
                std::find_if(levels[level].begin(), levels[level].end(),
                             [&](std::string_view token) { return !token.empty() && take(token); });
            if (op == levels[level].end()) {
                return left;
            }
            // Chains of `||` and `&&` stay flat, however long they are.
            if (is_first || level > 1) {
                depth.deepen();
                left = make(Form::Operator, *op, std::move(left));
            }
            left.parts.push_back(binary(level + 1));
        }
    }

    Syntax unary() {
        for (const std::string_view op : {"!", "-"}) {
            if (take(op)) {
                const Depth depth(depth_);
                depth.deepen();
                return make(Form::Operator, op, unary());
            }
        }
        return member();
    }

    Syntax member() {
        const Depth depth(depth_);
        Syntax node = primary();
        for (;; depth.deepen()) {
            if (take(".")) {
                const bool is_optional = take("?");
                const std::string name = word();
                node = is_optional ? make(Form::Unsupported, "the optional selection .?", std::move(node))
                                   : make(Form::Select, name, std::move(node));
                if (!is_optional && take("(")) {
                    node.form = Form::Method;
                    list_until(")", node);
                }
            } else if (take("[")) {
                node = take("?") ? make(Form::Unsupported, "the optional index [?]", std::move(node))
                                 : make(Form::Index, "", std::move(node));
                node.parts.push_back(expression());
                expect("]");
            } else {
                return node;
            }
        }
    }

    void list_until(std::string_view closer, Syntax& owner) {
        for (bool has_more = !take(closer); has_more;) {
            if (closer != ")" && take("?")) {
                owner = {Form::Unsupported, "an optional element"};
            }
            owner.parts.push_back(expression());
            if (closer == "}") {
                expect(":");
                owner.parts.push_back(expression());
            }
            if (take(",")) {
                has_more = closer == ")" || !take(closer);
            } else {
                expect(closer);
                has_more = false;
            }
        }
    }

    Syntax primary() {
        if (take("(")) {
            Syntax inner = expression();
            expect(")");
            return inner;
        }
        if (const bool is_list = take("["); is_list || take("{")) {
            Syntax collection = is_list ? Syntax{Form::List} : Syntax{Form::Unsupported, "a map literal"};
            list_until(is_list ? "]" : "}", collection);
            return collection;
        }
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
            return number();
        }
        const std::string prefix =
            to_lower(rest().substr(0, std::min<std::size_t>(rest().substr(0, 3).find_first_of("\"'"), 3)));
        if (at_ + prefix.size() < text_.size() && contains("\"'", text_.substr(at_ + prefix.size(), 1)) &&
            is_among(prefix, Strings{"", "r", "b", "br", "rb"})) {
            at_ += prefix.size();
            std::string text = string(contains(prefix, "r"));
            return contains(prefix, "b") ? Syntax{Form::Unsupported, "a bytes literal"}
                                         : Syntax{Form::String, std::move(text)};
        }
        take(".");
        Syntax node{Form::Name, word()};
        if (node.text == "true" || node.text == "false") {
            return {Form::Bool, "", node.text == "true" ? 1 : 0};
        }
        if (take("(")) {
            node.form = Form::Function;
            list_until(")", node);
        }
        return node.is(Form::Name, "null") ? Syntax{Form::Unsupported, "null"} : node;
    }

    std::string word() {
        skip_space();
        const std::size_t begin = at_;
        if (peek() == '`' && text_.find('`', at_ + 1) != std::string_view::npos) {
            at_ = text_.find('`', at_ + 1) + 1;
            return std::string(text_.substr(begin + 1, at_ - begin - 2));
        }
        if (!is_digit(peek())) {
            while (is_word_character(peek())) {
                ++at_;
            }
        }
        if (at_ == begin) {
            fail(at_ == text_.size() ? "the expression stops short"
                                     : "unexpected " + quote(rest().substr(0, 12)));
        }
        return std::string(text_.substr(begin, at_ - begin));
    }

    Syntax number() {
        const std::size_t begin = at_;
        const bool is_hex = rest().starts_with("0x");
        while (is_word_character(peek()) || (peek() == '.' && is_digit(peek(1))) ||
               (!is_hex && (peek() == '+' || peek() == '-') &&
                (text_[at_ - 1] == 'e' || text_[at_ - 1] == 'E'))) {
            ++at_;
        }
        const std::string_view token = text_.substr(begin, at_ - begin);
        const char* first = token.data();
        const char* end = first + token.size();
        Syntax node{Form::Int};
        const auto whole = std::from_chars(first + (is_hex ? 2 : 0), end, node.number, is_hex ? 16 : 10);
        if (whole.ptr == end && whole.ec == std::errc()) {
            return node;
        }
        double fraction = 0;
        if (std::from_chars(first, end, fraction).ptr == end ||
            (whole.ptr == end - 1 && (token.back() == 'u' || token.back() == 'U'))) {
            return {Form::Unsupported, "the number " + std::string(token)};
        }
        at_ = begin;
        fail(fmt::format("{0} is no number; a size is written quantity({0})", quote(token)));
    }

    std::string string(bool is_raw) {
        const std::size_t begin = at_;
        const std::string closer(peek(1) == peek() && peek(2) == peek() ? 3 : 1, peek());
        std::string value;
        for (at_ += closer.size(); !rest().starts_with(closer);) {
            if (at_ >= text_.size() || (closer.size() == 1 && peek() == '\n')) {
                at_ = begin;
                fail("a quote is never closed");
            }
            if (peek() == '\\' && !is_raw) {
                escape(value);
            } else {
                value += text_[at_++];
            }
        }
        at_ += closer.size();
        return value;
    }

    void escape(std::string& value) {
        constexpr std::string_view letters = "abfnrtv\\?\"'`";
        constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\?\"'`";
        const char mark = peek(1);
        if (const auto simple = letters.find(mark); simple != std::string_view::npos) {
            value += meanings[simple];
            at_ += 2;
            return;
        }
        const bool is_octal = mark >= '0' && mark <= '3';
        const std::size_t length = is_octal ? 3 : hex_digits_after(mark);
        const std::size_t digits_begin = at_ + (is_octal ? 1 : 2);
        const std::string_view digits = length == 0 ? "" : text_.substr(digits_begin, length);
        std::uint32_t code_point = 0;
        const char* first = digits.data();
        const char* end = first + digits.size();
        if (length == 0 || digits.size() != length ||
            std::from_chars(first, end, code_point, is_octal ? 8 : 16).ptr != end || code_point > 0x10FFFF) {
            fail("unknown escape; double the backslash, or write r'...'");
        }
        append_utf8(value, code_point);
        at_ = digits_begin + length;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    int depth_ = 0;
};

}  // namespace

Parse parse(std::string_view text) {
    try {
        return {Parser(text).whole()};
    } catch (Stop& stop) {
        if (stop.fault.empty()) {
            return {Syntax{Form::Unsupported, fmt::format("nesting deeper than {} levels", deepest)}};
        }
        return {.fault = std::move(stop.fault)};
    }
}

}  // namespace gpuspec::cel
