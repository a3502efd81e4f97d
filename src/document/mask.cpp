#include "gpuspec/document/mask.hpp"

namespace gpuspec::document {
namespace {

/// Removes the text up to any of those characters, and returns it.
std::string_view take_until(std::string_view& rest, std::string_view ends) {
    const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(taken.size());
    return taken;
}

bool take(std::string_view& rest, char mark) {
    const bool is_there = rest.starts_with(mark);
    rest.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

}  // namespace

Mask::Mask(std::string_view text) {
    read_fields(text);
}

void Mask::read_fields(std::string_view& rest) {
    for (rest = trim(rest); !rest.empty() && !take(rest, '}'); rest = trim(rest)) {
        Mask field;
        field.key_ = take_until(rest, " {}[?");
        if (take(rest, '[')) {
            for (const std::string_view condition : split(take_until(rest, "]"), '|')) {
                field.conditions_.emplace_back(condition);
            }
            take(rest, ']');
        }
        if (take(rest, '{')) {
            field.read_fields(rest);
        } else {
            field.extent_ = take(rest, '?') ? Extent::Presence : Extent::Whole;
        }
        fields_.push_back(std::move(field));
    }
}

bool Mask::matches(std::string_view key) const {
    return key_.ends_with('*') ? key.starts_with(std::string_view(key_).substr(0, key_.size() - 1))
                               : key == key_;
}

bool Mask::admits(const Node& item) const {
    return conditions_.empty() || std::ranges::any_of(conditions_, [&](std::string_view condition) {
               const Node& value = item[take_until(condition, "=")];
               return take(condition, '=') ? value.text() == condition : value.is_set();
           });
}

Node Mask::apply(const Node& value) const {
    if (extent_ == Extent::Whole || !value.is_set()) {
        return value;
    }
    if (extent_ == Extent::Presence) {
        return value.is_empty() ? "" : "omitted";
    }
    if (value.is_list()) {
        Node list = Node::list();
        for (const Node& item : value.items()) {
            list.push(admits(item) ? apply(item) : Node());
        }
        return conditions_.empty() ? list : unless_empty(std::move(list));
    }
    Node map = Node::map();
    for (const Entry& entry : value.entries()) {
        const auto field =
            std::ranges::find_if(fields_, [&](const Mask& each) { return each.matches(entry.key); });
        if (Node kept = field != fields_.end() ? field->apply(entry.value) : Node(); !kept.is_missing()) {
            map.entries().push_back({entry.key, std::move(kept), entry.offset, entry.key_kind});
        }
    }
    return map;
}

}  // namespace gpuspec::document
