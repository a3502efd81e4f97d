#pragma once

#include "layout.hpp"

namespace gpuspec::document {

/// How the author writes, at one place of a document.
struct Style {
    bool is_json = false;
    std::size_t map_indent = 2;   ///< From a key to the keys under it.
    std::size_t list_indent = 0;  ///< From a key to the dashes under it.
    std::size_t item_indent = 2;  ///< From a dash to its item.

    char quote = '"';
    bool quotes_keys = false;  ///< These two: also where none are needed.
    bool quotes_strings = false;

    bool prefers_flow = false;  ///< For a collection of scalars, or an item of a list.
    bool pads_braces = false;
    bool pads_brackets = false;
    bool spaces_commas = true;
    bool spaces_colons = true;
    std::string flow_indent = "  ";  ///< From a bracket's line to the lines within.
};

/// Learns each habit from the nearest place that shows it.
class StyleGuide {
public:
    explicit StyleGuide(const Layout& layout);

    /// For text that stands far from any other, such as a new document.
    [[nodiscard]] Style at(std::size_t place) const;
    /// For a member beside `neighbour`.
    [[nodiscard]] Style beside(const Member& neighbour) const;

private:
    template <class Value>
    using Samples = std::map<std::size_t, Value>;

    void study(const Syntax& syntax);
    void study_block_member(const Member& member);
    void study_flow(const Syntax& flow);

    const Layout& layout_;
    Samples<std::size_t> map_indents_;
    Samples<std::size_t> list_indents_;
    Samples<std::size_t> item_indents_;
    Samples<char> quotes_;
    Samples<bool> padded_braces_;
    Samples<bool> padded_brackets_;
    Samples<bool> spaced_commas_;
    Samples<bool> spaced_colons_;
    Samples<std::string> flow_indents_;
};

}  // namespace gpuspec::document
