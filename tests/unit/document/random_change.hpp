#pragma once

#include <array>
#include <random>

#include "gpuspec/document/node.hpp"

namespace gpuspec::document {

/// Changes trees at random, for the editor's property tests and its fuzz target.
class RandomChange {
public:
    explicit RandomChange(std::uint64_t seed) : random_(seed) {}

    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::size_t odds) { return below(odds) == 0; }

    std::string word() {
        static constexpr std::array<std::string_view, 18> words{"a",
                                                                "nvidia.com/gpu",
                                                                "two words",
                                                                "on",
                                                                "1",
                                                                "",
                                                                "x: y",
                                                                "it's",
                                                                "\"q\"",
                                                                "é",
                                                                "a # b",
                                                                "- x",
                                                                "[a,b]",
                                                                "one\ntwo\n",
                                                                "one\n two",
                                                                "*a",
                                                                "keep\nit\n\n",
                                                                "null"};
        return std::string(words[below(words.size())]);
    }

    Node value(int depth) {
        const std::size_t kind = below(depth > 0 ? 9 : 5);
        if (kind < 3) {
            return word();
        }
        if (kind < 5) {
            return one_in(4) ? Node::null() : Node::number(static_cast<std::int64_t>(below(100)));
        }
        Node node = kind < 7 ? Node::map() : Node::list();
        for (std::size_t count = below(4); count > 0; --count) {
            node.is_map() ? node.set(fresh_key(), value(depth - 1)) : node.push(value(depth - 1));
        }
        return node;
    }

    /// One change somewhere within a map or a list.
    void apply(Node& node) {
        const std::size_t size = node.entries().size() + node.items().size();
        const std::size_t index = below(size + 1);
        if (index == size || one_in(8)) {
            add(node, index);
            return;
        }
        Node& inner = node.is_map() ? node.entries()[index].value : node.items()[index];
        if ((inner.is_map() || inner.is_list()) && !one_in(4)) {
            apply(inner);
        } else if (one_in(3)) {
            inner = value(2);
        } else if (node.is_list()) {
            node.items().erase(node.items().begin() + static_cast<std::ptrdiff_t>(index));
        } else {
            change_entry(node, node.entries()[index]);
        }
    }

private:
    std::string fresh_key() { return "new-" + std::to_string(++keys_); }

    void add(Node& node, std::size_t index) {
        const auto place = static_cast<std::ptrdiff_t>(index);
        if (node.is_list()) {
            node.items().insert(node.items().begin() + place, value(2));
        } else if (Entry entry{fresh_key(), value(2)}; node.find(entry.key) == nullptr) {
            node.entries().insert(node.entries().begin() + place, std::move(entry));
        }
    }

    /// Removes it, renames it, or moves it one level down.
    void change_entry(Node& map, Entry& entry) {
        const std::string key = fresh_key();
        if (one_in(3) || map.find(key) != nullptr) {
            map.erase(std::string(entry.key));
        } else if (one_in(2)) {
            entry.key = key;
            entry.key_kind = Kind::String;
        } else {
            entry = {key, Node::map({entry})};
        }
    }

    std::mt19937_64 random_;
    int keys_ = 0;
};

}  // namespace gpuspec::document
