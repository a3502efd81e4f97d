// A pattern compiles to a small program, and all its paths advance through the text together.
#include "gpuspec/cel/regex.hpp"

#include <bitset>
#include <utility>

namespace gpuspec::cel {
namespace {

constexpr std::size_t longest_program = 4000;
constexpr int deepest_group = 50;
constexpr std::int64_t most_repeats = 1000;

/// ASCII characters, and one more member that stands for all the others.
using CharacterSet = std::bitset<129>;
constexpr std::size_t beyond_ascii = 128;

struct Step {
    enum class Op { Take, Fork, Jump, AtStart, AtEnd, AtBoundary, AwayFromBoundary };
    Op op = Op::Take;
    CharacterSet set;
    std::ptrdiff_t distance = 0;  ///< Relative, so that a piece of program can be copied.
};

using Program = std::vector<Step>;

bool is_word(char c) {
    return is_alnum(c) || c == '_';
}

template <class Predicate>
CharacterSet set_of(Predicate belongs) {
    CharacterSet set;
    for (std::size_t c = 0; c < beyond_ascii; ++c) {
        set[c] = belongs(static_cast<char>(c));
    }
    return set;
}

/// What `\d`, `\w` or `\s` stands for, or with a capital its opposite.
std::optional<CharacterSet> class_of_escape(char letter) {
    CharacterSet set;
    if (letter == 'd' || letter == 'D') {
        set = set_of(is_digit);
    } else if (letter == 'w' || letter == 'W') {
        set = set_of(is_word);
    } else if (letter == 's' || letter == 'S') {
        set = set_of([](char c) { return is_space(c) || c == '\f'; });
    } else {
        return std::nullopt;
    }
    return is_upper(letter) ? ~set : set;
}

CharacterSet set_with(char c) {
    return CharacterSet().set(static_cast<unsigned char>(c));
}

/// Throws an Outcome for a pattern that it cannot compile.
class Compiler {
public:
    explicit Compiler(std::string_view pattern) : rest_(pattern) { ignores_case_ = take("(?i)"); }

    Program whole() {
        Program program = alternatives(0);
        if (!rest_.empty()) {
            invalid("an unopened ')'");
        }
        return program;
    }

private:
    [[noreturn]] static void invalid(std::string_view what) {
        throw Outcome{Result::Error, "the pattern has " + std::string(what)};
    }
    [[noreturn]] static void unsupported(std::string_view what) {
        throw Outcome{Result::Unsupported, "a pattern with " + std::string(what)};
    }

    static void append(Program& program, const Program& more) {
        if (program.size() + more.size() > longest_program) {
            unsupported("thousands of steps");
        }
        program.insert(program.end(), more.begin(), more.end());
    }

    static Step branch(Step::Op op, std::ptrdiff_t distance) { return {op, {}, distance}; }

    bool take(std::string_view token) {
        const bool found = rest_.starts_with(token);
        if (found) {
            rest_.remove_prefix(token.size());
        }
        return found;
    }

    char next() {
        if (rest_.empty()) {
            invalid("an unfinished class or escape");
        }
        const char c = rest_[0];
        if (static_cast<unsigned char>(c) >= beyond_ascii) {
            unsupported("characters beyond ASCII");
        }
        rest_.remove_prefix(1);
        return c;
    }

    Program alternatives(int depth) {
        if (depth > deepest_group) {
            unsupported("deeply nested groups");
        }
        Program program = sequence(depth);
        while (take("|")) {
            const Program other = sequence(depth);
            program.insert(program.begin(), branch(Step::Op::Fork, std::ssize(program) + 2));
            program.push_back(branch(Step::Op::Jump, std::ssize(other) + 1));
            append(program, other);
        }
        return program;
    }

    Program sequence(int depth) {
        Program program;
        while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
            append(program, repeated(atom(depth)));
        }
        return program;
    }

    struct Repeats {
        std::int64_t least = 0;
        std::optional<std::int64_t> most;
    };

    std::optional<Repeats> repeats() {
        for (const auto& [mark, range] :
             {std::pair{"*", Repeats{0}}, {"+", Repeats{1}}, {"?", Repeats{0, 1}}}) {
            if (take(mark)) {
                return range;
            }
        }
        const auto end = rest_.starts_with('{') ? rest_.find('}') : std::string_view::npos;
        const auto bounds = split(end == std::string_view::npos ? "" : rest_.substr(1, end - 1), ',');
        const auto least = bounds.empty() || bounds.size() > 2 ? std::nullopt : parse_integer(bounds[0]);
        if (!least || *least < 0 || (!bounds.back().empty() && !parse_integer(bounds.back()))) {
            return std::nullopt;
        }
        const Repeats range{*least, parse_integer(bounds.back())};
        if (range.most.value_or(range.least) > most_repeats ||
            range.most.value_or(range.least) < range.least) {
            invalid("an impossible repeat count");
        }
        rest_.remove_prefix(end + 1);
        return range;
    }

    Program repeated(const Program& piece) {
        const auto range = repeats();
        if (!range) {
            return piece;
        }
        take("?");
        Program program;
        for (std::int64_t i = 0; i < range->most.value_or(range->least + 1); ++i) {
            if (i >= range->least) {
                program.push_back(branch(Step::Op::Fork, std::ssize(piece) + (range->most ? 1 : 2)));
            }
            append(program, piece);
        }
        if (!range->most) {
            program.push_back(branch(Step::Op::Jump, -std::ssize(piece) - 1));
        }
        return program;
    }

    Program atom(int depth) {
        if (take("(")) {
            if (rest_.starts_with("?=") || rest_.starts_with("?!") || rest_.starts_with("?<=") ||
                rest_.starts_with("?<!")) {
                invalid("a look-around, which RE2 lacks");
            }
            if (!take("?:") && rest_.starts_with('?')) {
                unsupported("flags or named groups");
            }
            Program group = alternatives(depth + 1);
            if (!take(")")) {
                invalid("an unclosed '('");
            }
            return group;
        }
        using enum Step::Op;
        for (const auto& [mark, op] : {std::pair{"^", AtStart},
                                       {"\\A", AtStart},
                                       {"$", AtEnd},
                                       {"\\z", AtEnd},
                                       {"\\b", AtBoundary},
                                       {"\\B", AwayFromBoundary}}) {
            if (take(mark)) {
                return {{op}};
            }
        }
        if (repeats()) {
            invalid("a repeat of nothing");
        }
        if (take(".")) {
            return {{Take, ~set_with('\n')}};
        }
        return {{Take, take("[") ? bracket() : fold_case(element())}};
    }

    [[nodiscard]] CharacterSet fold_case(CharacterSet set) const {
        if (!ignores_case_) {
            return set;
        }
        for (std::size_t lower = 'a'; lower <= 'z'; ++lower) {
            const std::size_t upper = lower - 'a' + 'A';
            set[lower] = set[upper] = set[lower] || set[upper];
        }
        return set;
    }

    /// One character or one escape.
    CharacterSet element() {
        const char c = next();
        return c == '\\' ? escape(next()) : set_with(c);
    }

    static CharacterSet escape(char letter) {
        if (const auto set = class_of_escape(letter)) {
            return *set;
        }
        switch (letter) {
        case 'n':
            return set_with('\n');
        case 't':
            return set_with('\t');
        case 'r':
            return set_with('\r');
        default:
            break;
        }
        if (is_alnum(letter)) {
            unsupported(std::string("the escape \\") + letter);
        }
        return set_with(letter);
    }

    static std::size_t only_member(const CharacterSet& set) {
        std::size_t member = 0;
        while (!set[member]) {
            ++member;
        }
        return member;
    }

    CharacterSet bracket() {
        const bool is_negated = take("^");
        CharacterSet set;
        do {
            if (rest_.starts_with("[:")) {
                unsupported("a named class");
            }
            const CharacterSet first = element();
            set |= first;
            if (first.count() == 1 && !rest_.starts_with("-]") && take("-")) {
                const CharacterSet last = element();
                if (last.count() != 1 || only_member(last) < only_member(first)) {
                    invalid("an impossible range");
                }
                for (std::size_t member = only_member(first); member <= only_member(last); ++member) {
                    set.set(member);
                }
            }
        } while (!take("]"));
        return is_negated ? ~fold_case(set) : fold_case(set);
    }

    std::string_view rest_;
    bool ignores_case_ = false;
};

bool holds_at(Step::Op op, std::string_view text, std::size_t at) {
    if (op == Step::Op::AtStart || op == Step::Op::AtEnd) {
        return at == (op == Step::Op::AtStart ? 0 : text.size());
    }
    const bool is_boundary = (at > 0 && is_word(text[at - 1])) != (at < text.size() && is_word(text[at]));
    return is_boundary == (op == Step::Op::AtBoundary);
}

/// The steps at which the paths through a program stand.
class Paths {
public:
    Paths(const Program& program, std::string_view text)
        : program_(program), text_(text), visited_at_(program.size(), std::string_view::npos) {}

    /// Starts one more path at the character `at`, and moves all past it. True if one reaches the program's
    /// end.
    bool advance(std::size_t at) {
        pending_.swap(advanced_);
        pending_.push_back(0);
        while (!pending_.empty()) {
            const std::size_t index = pending_.back();
            pending_.pop_back();
            if (index == program_.size()) {
                return true;
            }
            if (std::exchange(visited_at_[index], at) != at) {
                follow(index, at);
            }
        }
        return false;
    }

private:
    void follow(std::size_t index, std::size_t at) {
        const Step& step = program_[index];
        const auto target = static_cast<std::size_t>(static_cast<std::ptrdiff_t>(index) + step.distance);
        switch (step.op) {
        case Step::Op::Take:
            if (at < text_.size() &&
                step.set[std::min<std::size_t>(static_cast<unsigned char>(text_[at]), beyond_ascii)]) {
                advanced_.push_back(index + 1);
            }
            break;
        case Step::Op::Fork:
            pending_.push_back(target);
            pending_.push_back(index + 1);
            break;
        case Step::Op::Jump:
            pending_.push_back(target);
            break;
        default:
            if (holds_at(step.op, text_, at)) {
                pending_.push_back(index + 1);
            }
        }
    }

    const Program& program_;
    std::string_view text_;
    std::vector<std::size_t> visited_at_;  ///< For each step, the last place in the text where it ran.
    std::vector<std::size_t> pending_;
    std::vector<std::size_t> advanced_;  ///< Those that wait for the next character.
};

bool run(const Program& program, std::string_view text) {
    Paths paths(program, text);
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if ((at == text.size() || !is_continuation(text[at])) && paths.advance(at)) {
            return true;
        }
    }
    return false;
}

}  // namespace

Outcome search(std::string_view pattern, std::string_view text) {
    try {
        return {run(Compiler(pattern).whole(), text) ? Result::True : Result::False};
    } catch (Outcome& refusal) {
        return std::move(refusal);
    }
}

}  // namespace gpuspec::cel
