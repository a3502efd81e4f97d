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

    /// The column just past the key or value that starts here, or past the line's end if it goes on.
    [[nodiscard]] int end_column() const;
    bool operator==(const Position&) const = default;
};

/// How a file's bytes differ from its text.
struct Encoding {
    enum class Form : std::uint8_t { Utf8, Utf16LittleEndian, Utf16BigEndian };

    Form form = Form::Utf8;
    bool has_utf8_mark = false;
    bool ends_lines_with_cr = false;
};

/// One input, as UTF-8 text. Safe to share between threads.
class Source {
public:
    /// From `inner` on, a text follows the one that it was taken from at `outer`, byte for byte.
    struct Shift {
        Offset inner = 0;
        Offset outer = 0;
    };

    /// A part that was made from another file.
    struct Section {
        Offset begin = 0;
        std::string file;
        int first_line = 1;
    };

    Source(std::string name, std::string text, Encoding encoding = {});
    /// A text that was taken from `outer`, which must outlive it. Its positions are those in `outer`.
    Source(const Source& outer, std::string text, std::vector<Shift> shifts);

    /// In the order of the text. Positions within them name their files.
    void set_sections(std::vector<Section> sections) { sections_ = std::move(sections); }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] std::string take_text() && { return std::move(text_); }
    [[nodiscard]] Encoding encoding() const { return encoding_; }

    /// Takes constant time, even in a file of one long line.
    [[nodiscard]] Position position(Offset offset) const;

private:
    struct Cursor {
        int line = 1;
        int column = 1;
    };
    static Cursor advance(Cursor cursor, std::string_view text);
    [[nodiscard]] Cursor cursor_at(std::size_t at) const;
    [[nodiscard]] Offset outer_offset(Offset offset) const;

    std::string name_;
    std::string text_;
    Encoding encoding_;
    std::vector<Cursor> checkpoints_;  ///< The cursor at the start of each fixed-size block.
    std::vector<Section> sections_;
    const Source* outer_ = nullptr;
    std::vector<Shift> shifts_;
};

}  // namespace gpuspec
