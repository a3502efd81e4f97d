#pragma once

#include "gpuspec/document/node.hpp"

// Changes to a parsed tree that keep the order and the positions of all that stays, so that its comments do.
namespace gpuspec::render {

using document::Node;

/// Makes `node` equal to `wanted`, and touches only the parts that differ.
void update(Node& node, const Node& wanted);
/// The same for a field, which a Missing value erases.
void update(Node& owner, std::string_view field, const Node& wanted);

/// Does nothing if the map lacks `from`, or has `to` already.
void rename_key(Node& map, std::string_view from, std::string_view to);

/// Runs `change` on a field, and removes the field if that empties it.
template <class Change>
void edit_field(Node& owner, std::string_view field, Change change) {
    if (!owner[field].is_empty()) {
        change(owner.edit(field));
        if (owner[field].is_empty()) {
            owner.erase(field);
        }
    }
}

template <class Predicate>
void erase_items(Node& owner, std::string_view field, Predicate is_unwanted) {
    edit_field(owner, field, [&](Node& list) { std::erase_if(list.items(), is_unwanted); });
}

template <class Predicate>
void erase_entries(Node& owner, std::string_view field, Predicate is_unwanted) {
    edit_field(owner, field, [&](Node& map) { std::erase_if(map.entries(), is_unwanted); });
}

/// Removes the maps and lists that had content in `before`, and now have none.
void prune_emptied(Node& node, const Node& before);

}  // namespace gpuspec::render
