#pragma once

#include "layout.hpp"

// What must change in a document, before any text is written for it.
namespace gpuspec::document {

/// A member that gets another value, which is written whole.
struct NewValue {
    const Syntax* parent = nullptr;
    const Member* member = nullptr;
    const Node* value = nullptr;
};

struct NewKey {
    const Syntax* parent = nullptr;
    const Member* member = nullptr;
    const Entry* entry = nullptr;
};

struct NewMember {
    std::size_t before = 0;        ///< The index of the kept member that follows it, or their number.
    const Entry* entry = nullptr;  ///< Null for an item.
    const Node* value = nullptr;
};

/// A map or a list that loses or gains members.
struct Reshape {
    const Syntax* collection = nullptr;
    std::vector<bool> is_kept;
    std::vector<NewMember> added;  ///< In their order.

    [[nodiscard]] std::span<const NewMember> added_before(std::size_t index) const {
        return std::ranges::equal_range(added, index, {}, &NewMember::before);
    }
};

/// What becomes of the anchors in a text that leaves its place.
enum class Anchors : std::uint8_t {
    Move,  ///< With its lines. That holds only if they come back, above the aliases.
    Go,    ///< Their aliases are written out.
};

/// It points into the layout and into the wanted tree.
struct Plan {
    Anchors anchors = Anchors::Go;
    std::vector<NewValue> values;
    std::vector<NewKey> keys;
    std::vector<Reshape> reshapes;  ///< Inner ones first.
};

/// Nothing if the root itself would have to be written whole.
std::optional<Plan> plan_changes(const Layout& layout, const Node& wanted, Anchors anchors);

}  // namespace gpuspec::document
