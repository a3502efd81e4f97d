#include "shell.hpp"

#include "shell_words.hpp"

namespace gpuspec::launch {
namespace {

constexpr std::string_view opening_words[] = {"if", "while", "until", "for", "select", "case", "{"};
constexpr std::string_view closing_words[] = {"fi", "done", "esac", "}"};
constexpr std::string_view joining_words[] = {"then", "else", "elif", "do", "!"};
constexpr std::string_view declaring_commands[] = {"export", "declare", "typeset", "local", "readonly"};
constexpr std::string_view testing_commands[] = {"[", "[[", "test"};

class Script {
public:
    Script(const Word& script, Variables& variables, const CommandSink& sink)
        : script_(script), variables_(variables), sink_(sink) {}

    void read() {
        using Kind = ShellWords::Token::Kind;
        ShellWords tokens(script_.text, variables_);
        for (ShellWords::Token token = tokens.next(); token.kind != Kind::End; token = tokens.next()) {
            if (token.kind == Kind::Operator) {
                end_command(token.parts.front());
                continue;
            }
            for (std::string& part : token.parts) {
                add_word(std::move(part));
            }
        }
        end_command(";");
    }

private:
    [[nodiscard]] bool is_certain() const { return blocks_ == 0 && subshells_ == 0 && !is_after_test_; }

    void add_word(std::string text) {
        const bool is_first = words_.empty() || words_.front().text == "function";
        if (is_first && is_among(text, opening_words)) {
            ++blocks_;
            words_.clear();
            // What follows these is no command, but it may name a variable that they set.
            if (text == "for" || text == "select" || text == "case") {
                words_.push_back({"read"});
            }
        } else if (words_.empty() && is_among(text, closing_words)) {
            blocks_ -= blocks_ > 0 ? 1 : 0;
        } else if (!words_.empty() || !is_among(text, joining_words)) {
            words_.push_back({std::move(text), script_.origin});
        }
    }

    void end_command(std::string_view sign) {
        // A line may end after `&&` or `||`.
        const bool goes_on = words_.empty() && sign == ";" && is_after_test_ && awaits_command_;
        const bool is_test = !words_.empty() && is_among(words_.front().text, testing_commands);
        if (!words_.empty()) {
            run(words_);
        }
        words_.clear();
        subshells_ += sign == "(" ? 1 : 0;
        subshells_ -= sign == ")" && subshells_ > 0 ? 1 : 0;
        if (!goes_on) {
            awaits_command_ = sign == "&&" || sign == "||";
            is_after_test_ = sign == "||" || (sign != ";" && sign != "&" && (is_test || is_after_test_));
        }
    }

    /// Returns the name.
    std::string assign(const Word& word) {
        const std::size_t length = assigned_name_length(word.text);
        std::string name = word.text.substr(0, length);
        const bool is_plain = word.text[length] == '=';
        const std::string value = word.text.substr(length + (is_plain ? 1 : 2));
        const char mark = !is_plain || contains(value, "--") ? unknown_flags : unknown_value;
        variables_.assign(name, {is_plain && is_certain() ? value : std::string(1, mark), word.origin});
        return name;
    }

    void declare(std::span<const Word> words) {
        const bool exports =
            words.front().text == "export" || std::ranges::count(words, "-x", &Word::text) > 0;
        for (const Word& word : words.subspan(1)) {
            const std::string name = assigned_name_length(word.text) > 0 ? assign(word) : word.text;
            if (!is_literal(name)) {
                variables_.forget_all();
            } else if (const Variable* known = variables_.find(name); exports && known != nullptr) {
                variables_.set(name, {known->value});
            }
        }
    }

    void run(std::span<const Word> words) {
        const auto is_assignment = [](const Word& word) { return assigned_name_length(word.text) > 0; };
        const std::string& name = words.front().text;
        if (std::ranges::all_of(words, is_assignment)) {
            std::ranges::for_each(words, [&](const Word& word) { assign(word); });
        } else if (is_among(name, declaring_commands)) {
            declare(words);
        } else if (name == "read" || name == "unset") {
            for (const Word& word : words.subspan(1)) {
                variables_.assign(word.text, {{unknown_value}});
            }
        } else {
            sink_({words, variables_, is_certain()});
            if (name == "source" || name == "." || name == "eval") {
                variables_.forget_all();
            }
        }
    }

    const Word& script_;
    Variables& variables_;
    const CommandSink& sink_;
    std::vector<Word> words_;  ///< Of the command so far.
    std::size_t blocks_ = 0;
    std::size_t subshells_ = 0;
    bool is_after_test_ = false;
    bool awaits_command_ = false;
};

}  // namespace

std::size_t assigned_name_length(std::string_view word) {
    const std::string_view name(word.begin(), std::ranges::find_if_not(word, is_name_character));
    const std::string_view rest = word.substr(name.size());
    return !name.empty() && !is_digit(name.front()) && (rest.starts_with('=') || rest.starts_with("+="))
               ? name.size()
               : 0;
}

void read_script(const Word& script, Variables& variables, const CommandSink& sink) {
    Script(script, variables, sink).read();
}

}  // namespace gpuspec::launch
