#include "tree_builder.hpp"

#include <unordered_map>

namespace gpuspec::document {

const Rule input_limit_exceeded({
    .name = "input-limit-exceeded",
    .summary = "An input is larger or deeper than gpuspec reads",
    .explanation = "An input has at most 2 GiB and one object at most 32 MiB and 2,000,000 values. Values "
                   "nest at most 200 deep, and aliases "
                   "add at most 1,000,000 nodes to a document. No real manifest comes near these limits.",
    .source = "gpuspec's own limits",
    .failing = "a: &a [x, x, x, x, x, x, x, x, x, x, x]\n"
               "b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n"
               "c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n"
               "d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n"
               "e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]\n"
               "f: &f [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]\n",
    .passing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n",
});

namespace {

/// No scalar has this kind, so it marks a merge key until `finish`.
constexpr Kind merge_mark = Kind::Missing;

/// True for a merge key or a repeated one, and for any map too large to search for them.
bool may_need_merging(const std::vector<Entry>& entries) {
    constexpr std::size_t small_map = 24;
    if (entries.size() > small_map) {
        return true;
    }
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
        if (is_merge_key(*entry) || std::any_of(entries.begin(), entry, [&](const Entry& earlier) {
                return earlier.key == entry->key;
            })) {
            return true;
        }
    }
    return false;
}

/// Rebuilds one map. As in kubectl, entries apply in order, merged ones too, and the last wins.
class KeyMerger {
public:
    explicit KeyMerger(std::vector<HiddenKey>& hidden_keys) : hidden_keys_(hidden_keys) {}

    std::vector<Entry> rebuild(std::vector<Entry> entries) {
        for (Entry& entry : entries) {
            if (!is_merge_key(entry)) {
                add(std::move(entry), false);
            } else if (entry.value.is_list()) {
                std::for_each(entry.value.items().rbegin(), entry.value.items().rend(),
                              [&](Node& map) { merge(map, entry.offset); });
            } else {
                merge(entry.value, entry.offset);
            }
        }
        return std::move(entries_);
    }

private:
    struct Slot {
        std::size_t index;
        bool is_merged;
    };

    void merge(Node& map, Offset offset) {
        if (!map.is_map()) {
            throw Refusal{offset, "'<<' merges only maps", "give it an alias of a map, or a list of them"};
        }
        for (Entry& entry : map.entries()) {
            add(std::move(entry), true);
        }
    }

    void add(Entry entry, bool is_merged) {
        const auto [slot, is_new] = slots_.try_emplace(entry.key, Slot{entries_.size(), is_merged});
        if (is_new) {
            entries_.push_back(std::move(entry));
            return;
        }
        Entry& earlier = entries_[slot->second.index];
        // A few are enough to report, and each costs a copy.
        constexpr std::size_t most_hidden_keys = 100;
        if (!slot->second.is_merged && hidden_keys_.size() < most_hidden_keys) {
            hidden_keys_.push_back({std::move(earlier), entry.value, entry.offset});
        }
        earlier = std::move(entry);
        slot->second.is_merged = is_merged;
    }

    std::vector<HiddenKey>& hidden_keys_;
    std::vector<Entry> entries_;
    std::unordered_map<std::string, Slot> slots_;
};

void merge_keys(Node& node, std::vector<HiddenKey>& hidden_keys) {
    for (Node& item : node.items()) {
        merge_keys(item, hidden_keys);
    }
    for (Entry& entry : node.entries()) {
        merge_keys(entry.value, hidden_keys);
    }
    if (may_need_merging(node.entries())) {
        node.entries() = KeyMerger(hidden_keys).rebuild(std::move(node.entries()));
    }
}

}  // namespace

void refuse_depth(Offset offset) {
    throw Refusal{offset, "values nest deeper than the limit of 200 levels",
                  "look for brackets that are never closed", &input_limit_exceeded};
}

void refuse_values(Offset offset) {
    throw Refusal{offset, "this object has more than the limit of 2,000,000 values",
                  "separate objects with '---'; Kubernetes itself stores none over 1.5 MiB",
                  &input_limit_exceeded};
}

bool is_merge_key(const Entry& entry) {
    return entry.key_kind == merge_mark;
}

Node merged(Node written) {
    std::vector<HiddenKey> hidden_keys;
    merge_keys(written, hidden_keys);
    return written;
}

void TreeBuilder::note(Trace::Token token) {
    if (trace_ != nullptr) {
        trace_->tokens.push_back(token);
    }
}

Node& TreeBuilder::place(Node node) {
    if (!expects_key() && ++values_ > most_values) {
        refuse_values(node.offset());
    }
    if (open_.empty()) {
        return root_ = std::move(node);
    }
    Node& parent = *open_.back().node;
    if (parent.is_list()) {
        return parent.items().emplace_back(std::move(node));
    }
    if (has_key_) {
        has_key_ = false;
        return parent.entries().back().value = std::move(node);
    }
    if (node.is_list() || node.is_map()) {
        throw Refusal{node.offset(), "a key is a list or a map",
                      "put quotes around text that starts with '{' or '['"};
    }
    if (node.kind() == Kind::Null) {
        throw Refusal{node.offset(), "a key is empty or null",
                      "give the key a name, in quotes if it is 'null' or '~'"};
    }
    if (parent.entries().empty()) {
        parent.entries().reserve(4);
    }
    has_key_ = true;
    parent.entries().push_back({node.text(), {}, node.offset(), node.kind()});
    return parent.entries().back().value;
}

void TreeBuilder::scalar(Node node, Anchor anchor) {
    note({node.offset(), anchor});
    if (anchor != 0) {
        anchors_[anchor].scalar = node;
    }
    place(std::move(node));
}

void TreeBuilder::merge_key(Offset offset) {
    note({offset});
    place(Node(merge_mark, "<<", offset));
}

Node& TreeBuilder::open(Kind kind, Offset offset, Anchor anchor) {
    if (open_.size() >= deepest_nesting) {
        refuse_depth(offset);
    }
    note({offset, anchor});
    open_.push_back({&place(Node(kind, "", offset)), anchor});
    return *open_.back().node;
}

void TreeBuilder::close() {
    const Anchor anchor = open_.back().anchor;
    open_.pop_back();
    if (anchor != 0) {
        std::vector<std::size_t>& path = anchors_[anchor].path;
        for (const Open& parent : open_) {
            path.push_back(parent.node->items().size() + parent.node->entries().size() - 1);
        }
    }
}

const Node& TreeBuilder::resolve(const Anchored& anchored) const {
    const Node* node = anchored.path.empty() ? &anchored.scalar : &root_;
    for (const std::size_t index : anchored.path) {
        node = node->is_list() ? &node->items()[index] : &node->entries()[index].value;
    }
    return *node;
}

void TreeBuilder::charge(const Node& copied, std::size_t depth, Offset offset) {
    alias_bytes_ += copied.text().size();
    if (++alias_nodes_ > most_alias_nodes || alias_bytes_ > largest_object) {
        throw Refusal{offset,
                      alias_bytes_ > largest_object
                          ? "aliases make the document larger than the limit of 32 MiB"
                          : "aliases add more than the limit of 1,000,000 nodes",
                      "write the values out, or split the document", &input_limit_exceeded};
    }
    if (depth > deepest_nesting) {
        refuse_depth(offset);
    }
    for (const Node& item : copied.items()) {
        charge(item, depth + 1, offset);
    }
    for (const Entry& entry : copied.entries()) {
        alias_bytes_ += entry.key.size();
        charge(entry.value, depth + 1, offset);
    }
}

void TreeBuilder::alias(Anchor anchor, Offset offset) {
    const auto anchored = anchors_.find(anchor);
    if (anchored == anchors_.end()) {
        throw Refusal{offset, "this alias is inside its own anchor, which makes a cycle",
                      "refer to a value that ends before the alias"};
    }
    const Node& original = resolve(anchored->second);
    charge(original, open_.size(), offset);
    note({offset, anchor, true});
    place(original);
}

Parsed TreeBuilder::finish() {
    if (trace_ != nullptr) {
        trace_->root = root_;
    }
    Parsed parsed{.root = std::move(root_)};
    merge_keys(parsed.root, parsed.hidden_keys);
    return parsed;
}

}  // namespace gpuspec::document
