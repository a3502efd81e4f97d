#pragma once

#include "gpuspec/document/parts.hpp"

namespace gpuspec::document {

/// Equal in all that a reader can see, positions and spellings too.
inline bool is_identical(const Node& left, const Node& right) {
    const auto same_entry = [](const Entry& a, const Entry& b) {
        return a.key == b.key && a.offset == b.offset && a.key_kind == b.key_kind &&
               is_identical(a.value, b.value);
    };
    return left.kind() == right.kind() && left.text() == right.text() && left.offset() == right.offset() &&
           left.is_flow() == right.is_flow() &&
           std::ranges::equal(left.items(), right.items(), is_identical) &&
           std::ranges::equal(left.entries(), right.entries(), same_entry);
}

/// With a cut wherever one can be.
inline bool reads_the_same_in_parts(const Source& source, const Piece& piece) {
    const ForEach in_turn = [](std::size_t count, const std::function<void(std::size_t)>& work) {
        for (std::size_t index = 0; index < count; ++index) {
            work(index);
        }
    };
    const std::optional<Parsed> joined = parse_in_parts(source, piece, in_turn, 1);
    if (!joined) {
        return true;
    }
    const Parsed whole = parse(source, piece);
    return is_identical(whole.root, joined->root) && !whole.fault && !whole.stray_word &&
           whole.hidden_keys.empty() &&
           std::ranges::equal(whole.lookalikes, joined->lookalikes, {}, &Lookalike::offset,
                              &Lookalike::offset);
}

}  // namespace gpuspec::document
