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
        rest_.remove_prefix(found ? token.size() : 0);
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
        return {{Take, take(".")   ? ~set_of([](char c) { return c == '\n'; })
                       : take("[") ? bracket()
                                   : fold(element())}};
    }

    [[nodiscard]] CharacterSet fold(CharacterSet set) const {
        for (std::size_t lower = 'a'; ignores_case_ && lower <= 'z'; ++lower) {
            const std::size_t upper = lower - 'a' + 'A';
            set[lower] = set[upper] = set[lower] || set[upper];
        }
        return set;
    }

    /// One character or one escape.
    CharacterSet element() {
        char c = next();
        if (c == '\\') {
            c = next();
            if (const char kind = to_lower({&c, 1})[0]; kind == 'd' || kind == 'w' || kind == 's') {
                const CharacterSet set = set_of([&](char m) {
                    return kind == 'd' ? is_digit(m) : kind == 'w' ? is_word(m) : is_space(m) || m == '\f';
                });
                return is_upper(c) ? ~set : set;
            }
            if (c == 'n' || c == 't' || c == 'r') {
                c = c == 'n' ? '\n' : c == 't' ? '\t' : '\r';
            } else if (is_alnum(c)) {
                unsupported(std::string("the escape \\") + c);
            }
        }
        return CharacterSet().set(static_cast<unsigned char>(c));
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
        return is_negated ? ~fold(set) : fold(set);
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

bool run(const Program& program, std::string_view text) {
    std::vector<std::size_t> visited_at(program.size(), std::string_view::npos);
    std::vector<std::size_t> pending;
    std::vector<std::size_t> advanced;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        if (at < text.size() && is_continuation(text[at])) {
            continue;
        }
        pending.swap(advanced);
        for (pending.push_back(0); !pending.empty();) {
            const std::size_t index = pending.back();
            pending.pop_back();
            if (index == program.size()) {
                return true;
            }
            if (std::exchange(visited_at[index], at) == at) {
                continue;
            }
            const Step& step = program[index];
            if (step.op == Step::Op::Take) {
                if (at < text.size() &&
                    step.set[std::min<std::size_t>(static_cast<unsigned char>(text[at]), beyond_ascii)]) {
                    advanced.push_back(index + 1);
                }
                continue;
            }
            if (step.op == Step::Op::Fork || step.op == Step::Op::Jump) {
                pending.push_back(
                    static_cast<std::size_t>(static_cast<std::ptrdiff_t>(index) + step.distance));
            }
            if (step.op == Step::Op::Fork || (step.op != Step::Op::Jump && holds_at(step.op, text, at))) {
                pending.push_back(index + 1);
            }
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
