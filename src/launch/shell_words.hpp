#pragma once

#include "variables.hpp"

namespace gpuspec::launch {

/// Of a shell's variable.
inline bool is_name_character(char c) {
    return is_alnum(c) || c == '_';
}

/// Takes a script apart into words and operators, and applies quotes and variables.
class ShellWords {
public:
    struct Token {
        enum class Kind { End, Operator, Word };

        Kind kind = Kind::End;
        /// An operator: one of `; & && | || ( )`, with `;` for a line's end. A word: what it expands to.
        Strings parts;
    };

    ShellWords(std::string_view script, Variables& variables) : rest_(script), variables_(variables) {}

    /// Passes over comments, redirections and here-documents.
    Token next();

private:
    /// The words that one word of the script becomes.
    struct Fields {
        Strings all;
        bool is_open = false;  ///< The last can still grow.

        void append(std::string_view text);
        void append_split(std::string_view text);
    };

    bool take(std::string_view prefix);
    std::string_view take_until(std::string_view end);
    void skip_brackets(char open, char close);
    void skip_here_documents();
    bool skip_redirection();
    bool take_blank();
    std::string read_expansion();
    std::string read_double_quoted();
    Strings read_word();

    std::string_view rest_;
    Variables& variables_;
    Strings here_document_ends_;
};

}  // namespace gpuspec::launch
