#include "in_place.hpp"

#include <map>
#include <utility>

namespace gpuspec::render {
namespace {

/// An item that is still wanted stays, and the others turn into the new ones in their order.
void update_items(std::vector<Node>& items, const std::vector<Node>& wanted) {
    std::vector<Node> old = std::exchange(items, {});
    for (const Node& item : wanted) {
        auto source = std::ranges::find(old, item);
        if (source == old.end()) {
            source = std::ranges::find_if(old, [&](const Node& each) { return !is_among(each, wanted); });
        }
        if (source == old.end()) {
            items.push_back(item);
        } else {
            update(items.emplace_back(std::move(*source)), item);
            old.erase(source);
        }
    }
}

}  // namespace

void update(Node& node, const Node& wanted) {
    if (node == wanted) {
        return;
    }
    if (node.is_map() && wanted.is_map()) {
        std::erase_if(node.entries(),
                      [&](const document::Entry& entry) { return wanted.find(entry.key) == nullptr; });
        for (const document::Entry& entry : wanted.entries()) {
            update(node.edit(entry.key), entry.value);
        }
    } else if (node.is_list() && wanted.is_list()) {
        update_items(node.items(), wanted.items());
    } else if (node.is_scalar() && wanted.is_scalar()) {
        node = Node(wanted.kind(), wanted.text(), node.offset());
    } else {
        node = wanted;
    }
}

void update(Node& owner, std::string_view field, const Node& wanted) {
    if (wanted.is_missing()) {
        owner.erase(field);
    } else {
        update(owner.edit(field), wanted);
    }
}

void rename_key(Node& map, std::string_view from, std::string_view to) {
    const auto entry = std::ranges::find(map.entries(), from, &document::Entry::key);
    if (entry != map.entries().end() && map.find(to) == nullptr) {
        entry->key = to;
    }
}

void prune_emptied(Node& node, const Node& before) {
    for (document::Entry& entry : node.entries()) {
        prune_emptied(entry.value, before[entry.key]);
    }
    std::erase_if(node.entries(), [&](const document::Entry& entry) {
        return (entry.value.is_map() || entry.value.is_list()) && entry.value.is_empty() &&
               entry.value.kind() == before[entry.key].kind() && !before[entry.key].is_empty();
    });
    std::map<Offset, const Node*> old_items;
    for (const Node& item : before.items()) {
        old_items.emplace(item.offset(), &item);
    }
    for (Node& item : node.items()) {
        if (const auto old = old_items.find(item.offset()); item.is_map() && old != old_items.end()) {
            prune_emptied(item, *old->second);
        }
    }
}

}  // namespace gpuspec::render
