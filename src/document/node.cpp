#include "gpuspec/document/node.hpp"

#include "gpuspec/document/scalar.hpp"

namespace gpuspec::document {

std::string_view describe(Kind kind) {
    switch (kind) {
    case Kind::Missing:
    case Kind::Null:
        return "empty";
    case Kind::Bool:
        return "a boolean";
    case Kind::Number:
        return "a number";
    case Kind::String:
        return "a string";
    case Kind::List:
        return "a list";
    case Kind::Map:
        break;
    }
    return "a map";
}

Node::Node(const Strings& texts) : kind_(Kind::List), items_(texts.begin(), texts.end()) {}

Node Node::list(std::initializer_list<Node> items) {
    Node node(Kind::List, "", 0);
    for (const Node& item : items) {
        node.push(item);
    }
    return node;
}

Node Node::map(std::initializer_list<Entry> entries) {
    Node node(Kind::Map, "", 0);
    node.entries_.reserve(entries.size());
    for (const Entry& entry : entries) {
        if (!entry.value.is_missing()) {
            node.entries_.push_back(entry);
        }
    }
    return node;
}

Node Node::flow_list(const Strings& texts) {
    Node node(texts);
    node.set_flow();
    return node;
}

std::string Node::value() const {
    if (kind_ == Kind::Bool) {
        return is_true() ? "true" : "false";
    }
    return kind_ == Kind::Number ? json_number(text_) : text_;
}

bool Node::is_true() const {
    return kind_ == Kind::Bool && is_true_word(text_);
}

std::optional<std::int64_t> Node::integer() const {
    return parse_integer(value());
}

std::optional<Quantity> Node::quantity() const {
    if (kind_ == Kind::Null) {
        return Quantity();
    }
    return kind_ == Kind::Number || kind_ == Kind::String ? Quantity::parse(value()) : std::nullopt;
}

Strings Node::texts() const {
    Strings texts;
    for (const Node& item : items_) {
        texts.push_back(item.text_);
    }
    return texts;
}

const Entry* Node::find(std::string_view key) const {
    for (const Entry& entry : entries_) {
        if (entry.key == key) {
            return &entry;
        }
    }
    return nullptr;
}

const Node& Node::operator[](std::string_view key) const {
    static const Node missing;
    const Entry* entry = find(key);
    return entry != nullptr ? entry->value : missing;
}

Node& Node::edit(std::string_view key) {
    if (!is_map()) {
        *this = map();
    }
    for (Entry& entry : entries_) {
        if (entry.key == key) {
            return entry.value;
        }
    }
    entries_.push_back({std::string(key), null()});
    return entries_.back().value;
}

void Node::set(std::string_view key, Node value) {
    if (value.is_missing()) {
        erase(key);
    } else {
        edit(key) = std::move(value);
    }
}

void Node::erase(std::string_view key) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
}

void Node::push(Node item) {
    if (!is_list()) {
        *this = Node(Kind::List, "", 0);
    }
    if (!item.is_missing()) {
        items_.push_back(std::move(item));
    }
}

bool Node::operator==(const Node& other) const {
    if (kind_ != other.kind_ || entries_.size() != other.entries_.size() || items_ != other.items_) {
        return false;
    }
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const Entry& entry = entries_[i];
        const Entry& beside = other.entries_[i];
        if (entry.value != (beside.key == entry.key ? beside.value : other[entry.key])) {
            return false;
        }
    }
    return text_ == other.text_ || value() == other.value();
}

Node unless_empty(Node value) {
    return value.is_empty() ? Node() : std::move(value);
}

Node null_if_empty(Node value) {
    return value.is_empty() ? Node::null() : std::move(value);
}

}  // namespace gpuspec::document
