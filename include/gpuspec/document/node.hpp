#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuspec/core/quantity.hpp"
#include "gpuspec/core/source.hpp"
#include "gpuspec/core/text.hpp"

namespace gpuspec::document {

/// A value's type, as kubectl reads it.
enum class Kind : std::uint8_t { Missing, Null, Bool, Number, String, List, Map };

/// "a string", "a list"...
std::string_view describe(Kind kind);

struct Entry;

/// A YAML or JSON value with its position. Looking into something that is not there gives a Missing node, so
/// lookups chain: `pod["spec"]["containers"].items()`.
class Node {
public:
    Node() noexcept;
    Node(std::string text);
    Node(std::string_view text);
    Node(const char* text);
    Node(const Strings& texts);
    Node(Kind kind, std::string text, Offset offset);

    static Node null();
    static Node boolean(bool value);
    static Node number(std::int64_t value);
    /// Both leave out Missing values.
    static Node list(std::initializer_list<Node> items = {});
    static Node map(std::initializer_list<Entry> entries = {});

    /// A list that the YAML writer puts in brackets.
    static Node flow_list(const Strings& texts);

    [[nodiscard]] bool is_flow() const { return is_flow_; }
    void set_flow() { is_flow_ = true; }

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] Offset offset() const { return offset_; }
    [[nodiscard]] bool is_missing() const { return kind_ == Kind::Missing; }
    /// Neither missing nor null.
    [[nodiscard]] bool is_set() const { return kind_ > Kind::Null; }
    [[nodiscard]] bool is_scalar() const { return is_set() && kind_ < Kind::List; }
    [[nodiscard]] bool is_string() const { return kind_ == Kind::String; }
    [[nodiscard]] bool is_list() const { return kind_ == Kind::List; }
    [[nodiscard]] bool is_map() const { return kind_ == Kind::Map; }
    [[nodiscard]] bool is_empty() const;

    /// A scalar as it was written (`on`, `010`); empty for anything else.
    [[nodiscard]] const std::string& text() const { return text_; }
    /// A scalar as kubectl sends it (`true`, `8`).
    [[nodiscard]] std::string value() const;
    [[nodiscard]] bool is_true() const;
    [[nodiscard]] std::optional<std::int64_t> integer() const;
    /// As the API server reads it: null is zero.
    [[nodiscard]] std::optional<Quantity> quantity() const;
    /// The texts of a list's items.
    [[nodiscard]] Strings texts() const;

    [[nodiscard]] const std::vector<Node>& items() const { return items_; }
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    std::vector<Node>& items() { return items_; }
    std::vector<Entry>& entries() { return entries_; }

    [[nodiscard]] const Entry* find(std::string_view key) const;
    const Node& operator[](std::string_view key) const;
    [[nodiscard]] bool has(std::string_view key) const { return (*this)[key].is_set(); }

    /// The value to change at `key`. This becomes a map, and gains the key, if need be.
    Node& edit(std::string_view key);
    /// Replaces in place or adds at the end. A Missing value erases.
    void set(std::string_view key, Node value);
    void erase(std::string_view key);
    /// This becomes a list if need be. A Missing item is left out.
    void push(Node item);

    /// Equal as kubectl reads them: key order, spelling and positions do not count.
    bool operator==(const Node& other) const;

private:
    Kind kind_ = Kind::Missing;
    bool is_flow_ = false;
    Offset offset_ = 0;
    std::string text_;
    std::vector<Node> items_;
    std::vector<Entry> entries_;
};

struct Entry {
    std::string key;
    Node value;
    Offset offset = 0;             ///< Of the key.
    Kind key_kind = Kind::String;  ///< An unquoted `on:` or `1:` is no string.
};

// These use members of `std::vector<Entry>`, which the standard allows only once Entry is complete.
inline Node::Node() noexcept = default;
inline Node::Node(std::string text) : kind_(Kind::String), text_(std::move(text)) {}
inline Node::Node(std::string_view text) : Node(std::string(text)) {}
inline Node::Node(const char* text) : Node(std::string(text)) {}
inline Node::Node(Kind kind, std::string text, Offset offset)
    : kind_(kind), offset_(offset), text_(std::move(text)) {}
inline Node Node::null() {
    return {Kind::Null, "", 0};
}
inline Node Node::boolean(bool value) {
    return {Kind::Bool, value ? "true" : "false", 0};
}
inline Node Node::number(std::int64_t value) {
    return {Kind::Number, std::to_string(value), 0};
}
inline bool Node::is_empty() const {
    return text_.empty() && items_.empty() && entries_.empty();
}

/// Missing in place of an empty value, so that `Node::map` leaves the field out.
Node unless_empty(Node value);
Node null_if_empty(Node value);

}  // namespace gpuspec::document
