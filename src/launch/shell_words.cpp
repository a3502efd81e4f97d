#include "shell_words.hpp"

#include <utility>

#include "shell.hpp"

namespace gpuspec::launch {
namespace {

bool ends_word(char c) {
    return is_space(c) || contains(";&|()<>", {&c, 1});
}

template <class Predicate>
std::string_view prefix_of(std::string_view text, Predicate holds) {
    return {text.begin(), std::ranges::find_if_not(text, holds)};
}

}  // namespace

void ShellWords::Fields::append(std::string_view text) {
    if (!std::exchange(is_open, true)) {
        all.emplace_back();
    }
    all.back() += text;
}

void ShellWords::Fields::append_split(std::string_view text) {
    for (const char c : text) {
        if (is_space(c)) {
            is_open = false;
        } else {
            append({&c, 1});
        }
    }
}

bool ShellWords::take(std::string_view prefix) {
    const bool is_there = rest_.starts_with(prefix);
    rest_.remove_prefix(is_there ? prefix.size() : 0);
    return is_there;
}

std::string_view ShellWords::take_until(std::string_view end) {
    const std::string_view taken = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(taken.size());
    take(end);
    return taken;
}

/// The opening one has been taken.
void ShellWords::skip_brackets(char open, char close) {
    for (std::size_t depth = 1; depth > 0 && !rest_.empty();) {
        const char c = rest_.front();
        rest_.remove_prefix(c == '\\' && rest_.size() > 1 ? 2 : 1);
        if (c == '\'' || c == '"') {
            take_until({&c, 1});
        }
        depth += c == open ? 1 : 0;
        depth -= c == close ? 1 : 0;
    }
}

void ShellWords::skip_here_documents() {
    for (const std::string& end : std::exchange(here_document_ends_, {})) {
        for (bool has_ended = false; !has_ended && !rest_.empty();) {
            has_ended = trim(take_until("\n")) == end;
        }
    }
}

/// A `<name>` or a `{{ action }}` that some tool has yet to fill in.
bool ShellWords::take_blank() {
    if (take("{{")) {
        take_until("}}");
        return true;
    }
    if (!rest_.starts_with('<')) {
        return false;
    }
    const std::string_view name = prefix_of(rest_.substr(1), [](char c) { return !ends_word(c); });
    return !name.empty() && take("<" + std::string(name) + ">");
}

bool ShellWords::skip_redirection() {
    const std::string_view start = rest_;
    if (take_blank()) {
        rest_ = start;
        return false;
    }
    rest_.remove_prefix(rest_.starts_with('&') ? 1 : prefix_of(rest_, is_digit).size());
    const std::string_view sign = prefix_of(rest_, [](char c) { return c == '<' || c == '>'; });
    if (sign.empty()) {
        rest_ = start;
        return false;
    }
    rest_.remove_prefix(sign.size());
    if (take("(")) {
        skip_brackets('(', ')');
        return true;
    }
    rest_.remove_prefix(
        prefix_of(rest_, [&](char c) { return c == '&' || (c == '-' && sign == "<<"); }).size());
    rest_.remove_prefix(prefix_of(rest_, [](char c) { return c == ' ' || c == '\t'; }).size());
    if (const Strings target = read_word(); sign == "<<" && !target.empty()) {
        here_document_ends_.push_back(target.front());
    }
    return true;
}

/// The `$` has been taken.
std::string ShellWords::read_expansion() {
    if (take("(")) {
        // The kubelet may still fill in `$(NAME)`, from a variable that is out of sight.
        const std::string_view name = prefix_of(rest_, is_name_character);
        const bool is_reference =
            rest_.substr(name.size()).starts_with(')') && variables_.find(name) == nullptr;
        skip_brackets('(', ')');
        return is_reference ? variables_.expand(name) : std::string(1, unknown_value);
    }
    if (take("{")) {
        const std::string_view start = rest_;
        const std::string_view name = prefix_of(start, is_name_character);
        skip_brackets('{', '}');
        const std::string_view whole = start.substr(0, start.size() - rest_.size());
        const std::string_view operation = whole.substr(name.size());
        std::string value = variables_.expand(name);
        const bool has_default =
            operation.starts_with(":-") || operation.starts_with(":=") || operation.starts_with(":?");
        if (operation == "}" || (has_default && !value.empty())) {
            return value;
        }
        return {contains(operation, "@") || contains(operation, "-") ? unknown_flags : unknown_value};
    }
    std::string_view name = prefix_of(rest_, is_name_character);
    if (name.empty() && !rest_.empty() && contains("@*#?!$-", rest_.substr(0, 1))) {
        name = rest_.substr(0, 1);
    }
    rest_.remove_prefix(name.size());
    return name.empty() ? "$" : variables_.expand(name);
}

/// The opening quote has been taken.
std::string ShellWords::read_double_quoted() {
    std::string text;
    while (!rest_.empty() && !take("\"")) {
        if (take("$")) {
            text += read_expansion();
        } else if (take("`")) {
            take_until("`");
            text += unknown_value;
        } else if (!take("\\\n")) {
            const bool is_escape =
                rest_.size() > 1 && rest_[0] == '\\' && contains("$`\"\\", rest_.substr(1, 1));
            rest_.remove_prefix(is_escape ? 1 : 0);
            text += rest_.front();
            rest_.remove_prefix(1);
        }
    }
    return text;
}

Strings ShellWords::read_word() {
    const bool is_assignment = assigned_name_length(rest_) > 0;
    Fields fields;
    while (!rest_.empty()) {
        if (take_blank()) {
            fields.append({&unknown_value, 1});
        } else if (is_assignment && take("(")) {
            skip_brackets('(', ')');
            fields.append({&unknown_flags, 1});
        } else if (ends_word(rest_.front())) {
            break;
        } else if (take("'")) {
            fields.append(take_until("'"));
        } else if (take("\"")) {
            fields.append(read_double_quoted());
        } else if (take("`")) {
            take_until("`");
            fields.append({&unknown_value, 1});
        } else if (take("$")) {
            is_assignment ? fields.append(read_expansion()) : fields.append_split(read_expansion());
        } else if (!take("\\\n") && !take("\\\r\n")) {
            rest_.remove_prefix(rest_.size() > 1 && rest_.front() == '\\' ? 1 : 0);
            fields.append(rest_.substr(0, 1));
            rest_.remove_prefix(1);
        }
    }
    return std::move(fields.all);
}

ShellWords::Token ShellWords::next() {
    while (!rest_.empty()) {
        if (take("\n")) {
            skip_here_documents();
            return {Token::Kind::Operator, {";"}};
        }
        if (rest_.front() == '#') {
            rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
        } else if (is_space(rest_.front())) {
            rest_.remove_prefix(1);
        } else if (!skip_redirection()) {
            for (const char* sign : {"&&", "||", ";", "&", "|", "(", ")"}) {
                if (take(sign)) {
                    return {Token::Kind::Operator, {sign}};
                }
            }
            return {Token::Kind::Word, read_word()};
        }
    }
    return {};
}

}  // namespace gpuspec::launch
