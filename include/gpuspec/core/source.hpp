#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuspec {

/// A byte offset into a Source. Inputs end at 2 GiB, so 32 bits are enough.
using Offset = std::uint32_t;

/// A place in a file, as a report shows it. It does not refer to the Source.
struct Position {
    std::string file;       ///< Empty for a flag or a variable.
    int line = 0;           ///< From 1; 0 for the file as a whole.
    int column = 0;         ///< From 1, in characters.
    std::string excerpt;    ///< The line's text, or the part of a long line around the column.
    std::size_t caret = 0;  ///< The byte of `excerpt` that the column points at.
};

/// One input, as UTF-8 text. Safe to share between threads.
class Source {
public:
    Source(std::string name, std::string text);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::string_view text() const { return text_; }

    /// Takes constant time, even in a file of one long line.
    [[nodiscard]] Position position(Offset offset) const;

private:
    struct Cursor {
        int line = 1;
        int column = 1;
    };
    static Cursor advance(Cursor cursor, std::string_view text);

    std::string name_;
    std::string text_;
    std::vector<Cursor> checkpoints_;  ///< The cursor at the start of each fixed-size block.
};

}  // namespace gpuspec
