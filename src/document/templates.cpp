#include "gpuspec/document/templates.hpp"

#include <map>

namespace gpuspec::document {
namespace {

constexpr auto npos = std::string_view::npos;

struct Delimiters {
    std::string_view open;
    std::string_view close;
    bool only_steers = false;
};

// Go and Jinja; Jinja; Terraform; shells and Terraform; ERB. Of two that start alike, the longer is first.
constexpr Delimiters delimiters[] = {
    {"{{/*", "*/", true}, {"{{- /*", "*/", true}, {"{{", "}}"}, {"{%", "%}", true},
    {"{#", "#}", true},   {"%{", "}", true},      {"${", "}"},  {"<%", "%>"},
};

bool is_name(char c) {
    return is_alnum(c) || c == '_' || c == '-' || c == '.';
}

std::size_t name_length(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name) - text.begin());
}

/// Whether an action of Go's templates prints nothing.
bool is_statement(std::string_view action) {
    action.remove_prefix(std::min(action.find_first_not_of("{- \t"), action.size()));
    const std::string_view word = action.substr(0, action.find_first_of(" \t\n(-}"));
    return is_among(word, std::array{"if", "else", "end", "range", "with", "define"}) ||
           (word.starts_with('$') && contains(action, ":="));
}

struct Blank {
    std::size_t at = npos;
    std::size_t end = npos;
    bool only_steers = false;
};

class BlankFinder {
public:
    explicit BlankFinder(std::string_view text) : text_(text) {}

    /// The first from `at` on, which follows a line's start or another blank.
    Blank find(std::size_t at) {
        for (bool starts_line = at == 0 || text_[at - 1] == '\n'; at < text_.size(); ++at) {
            if (Blank blank = blank_at(at, starts_line); blank.at != npos) {
                return blank;
            }
            starts_line = text_[at] == '\n' || (starts_line && is_space(text_[at]));
        }
        return {};
    }

private:
    Blank blank_at(std::size_t at, bool starts_line) {
        const std::string_view rest = text_.substr(at);
        if (!contains("{%$<@.", rest.substr(0, 1))) {
            return {};
        }
        for (std::size_t kind = 0; kind < std::size(delimiters); ++kind) {
            if (rest.starts_with(delimiters[kind].open) && !is_never_closed_[kind]) {
                return action_at(at, kind);
            }
        }
        const bool starts_word = at == 0 || is_space(text_[at - 1]);
        const std::size_t length =
            std::max(starts_word ? word_length(rest) : 0, starts_line ? line_length(rest) : 0);
        return length > 0 ? Blank{at, at + length} : Blank();
    }

    Blank action_at(std::size_t at, std::size_t kind) {
        const auto& [open, close, only_steers] = delimiters[kind];
        std::size_t last = text_.find(close, at + open.size());
        if (close == "*/") {
            last = text_.find("}}", last);
        }
        is_never_closed_[kind] = last == npos;
        return last == npos
                   ? Blank()
                   : Blank{at, last + close.size(),
                           only_steers || (open == "{{" && is_statement(text_.substr(at, last - at)))};
    }

    /// Of `{name}`, `@NAME@`, `%s` or `%(name)s`; 0 for anything else.
    static std::size_t word_length(std::string_view text) {
        const std::size_t name = name_length(text.substr(1));
        if (text[0] == '{' || text[0] == '@') {
            return name > 0 && text.substr(name + 1).starts_with(text[0] == '{' ? '}' : '@') ? name + 2 : 0;
        }
        if (text.starts_with("%(")) {
            return std::min(name_length(text.substr(2)) + 4, text.size());
        }
        return text.starts_with("%s") || text.starts_with("%d") || text.starts_with("%v") ? 2 : 0;
    }

    /// Of a line that stands for lines yet to come: `...`, `$NAME` or `<more settings>`.
    static std::size_t line_length(std::string_view text) {
        const std::string_view line = trim(text.substr(0, text.find('\n')));
        const bool is_blank = line == "..." || (line.starts_with('<') && line.ends_with('>')) ||
                              (line.starts_with('$') && name_length(line.substr(1)) + 1 == line.size());
        return is_blank ? line.size() : 0;
    }

    std::string_view text_;
    std::array<bool, std::size(delimiters)> is_never_closed_{};
};

bool ends_line(std::string_view text, std::size_t at) {
    const std::size_t next = text.find_first_not_of(" \t\r", at);
    return next == npos || text[next] == '\n';
}

}  // namespace

std::size_t find_bare_action(std::string_view text) {
    for (std::size_t line = 0; line < text.size();) {
        const std::size_t end = std::min(text.find('\n', line), text.size());
        const std::string_view bare =
            text.substr(line, std::min(text.substr(line, end - line).find_first_of("\"'#"), end - line));
        const auto at = std::min({bare.find("{{"), bare.find("{%"), bare.find("%{")});
        if (at != npos) {
            return line + at;
        }
        line = end + 1;
    }
    return npos;
}

std::size_t find_blank(std::string_view text) {
    return BlankFinder(text).find(0).at;
}

Source without_actions(const Source& source, const Piece& piece) {
    const std::string_view text = piece.in(source);
    std::string kept;
    std::vector<Source::Shift> shifts;
    BlankFinder finder(text);
    bool is_line_empty = true;
    for (std::size_t at = 0; at != npos;) {
        const Blank blank = finder.find(at);
        const std::string_view literal = text.substr(at, blank.at - at);
        shifts.push_back({static_cast<Offset>(kept.size()), piece.begin + static_cast<Offset>(at)});
        kept += literal;
        if (const std::size_t last = literal.find_last_not_of(" \t"); last != npos) {
            is_line_empty = literal[last] == '\n';
        }
        const bool is_last = ends_line(text, blank.end);
        if (blank.at != npos && !(blank.only_steers ? is_line_empty || is_last : is_line_empty && is_last)) {
            kept += "$x";
            is_line_empty = false;
        }
        at = blank.end;
    }
    return {source, std::move(kept), std::move(shifts)};
}

std::vector<Source::Section> find_helm_sections(const Source& source) {
    constexpr std::string_view comment = "# Source: ";
    std::vector<Source::Section> sections;
    if (!contains(source.text(), comment)) {
        return sections;
    }
    std::map<std::string, int> lines_of_files;
    for (const Piece& piece : split_documents(source)) {
        const std::string_view text = piece.in(source);
        const std::size_t line = text.starts_with("---") ? text.find('\n') + 1 : 0;
        const std::size_t end = text.find('\n', line);
        sections.push_back({piece.begin});
        if (end != npos && text.substr(line).starts_with(comment)) {
            const std::string file(trim(text.substr(line, end - line).substr(comment.size())));
            int& lines = lines_of_files[file];
            sections.push_back({piece.begin + static_cast<Offset>(end + 1), file, lines + 1});
            lines += static_cast<int>(std::ranges::count(text.substr(end), '\n'));
        }
    }
    return sections;
}

}  // namespace gpuspec::document
