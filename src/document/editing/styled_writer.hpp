#pragma once

#include <functional>

#include "style.hpp"

namespace gpuspec::document {

/// The indentation of the line on which a flow collection opens, if each member is to have a line.
using Spread = std::optional<std::string>;

/// Writes new values in the style of a document. Lines end in `\n`.
class StyledWriter {
public:
    /// The lines that an entry already has elsewhere, put at a column; or nothing.
    using OwnLines = std::function<std::optional<std::string>(const Entry&, std::size_t column)>;

    StyledWriter(const Layout& layout, Style style, OwnLines own_lines = {})
        : layout_(layout), style_(std::move(style)), own_lines_(std::move(own_lines)) {}

    [[nodiscard]] std::string key(const Entry& entry, bool is_in_flow) const;
    /// On one line.
    [[nodiscard]] std::string scalar(const Node& node, bool is_in_flow) const;

    [[nodiscard]] std::string flow(const Node& node, const Spread& spread) const;
    /// `entry` is null for an item.
    [[nodiscard]] std::string flow_member(const Entry* entry, const Node& value, const Spread& spread) const;
    [[nodiscard]] std::string_view comma() const { return style_.spaces_commas ? ", " : ","; }

    /// Whole lines: of one member, and of all members.
    [[nodiscard]] std::string block_member(const Entry* entry, const Node& value, std::size_t column) const;
    [[nodiscard]] std::string block(const Node& node, std::size_t column) const;
    /// What follows the colon of a key at `column`, or else the dash there, to the end of its last line.
    [[nodiscard]] std::string after_colon(const Node& value, std::size_t column) const;
    [[nodiscard]] std::string after_dash(const Node& value, std::size_t column) const;

private:
    [[nodiscard]] std::string string(std::string_view text, Offset offset, bool is_quoted,
                                     bool is_in_flow) const;
    [[nodiscard]] std::optional<std::string> on_same_line(const Node& value, std::size_t indent) const;

    const Layout& layout_;
    Style style_;
    OwnLines own_lines_;
};

}  // namespace gpuspec::document
