#pragma once

#include <map>

#include "gpuspec/document/reader.hpp"
#include "gpuspec/document/rules.hpp"

namespace gpuspec::document {

/// Thrown to stop a parser from inside its callbacks. It never leaves this module.
struct Refusal {
    Offset offset = 0;
    std::string message;
    std::string help;
    const Rule* rule = &syntax_error;
};

[[noreturn]] void refuse_depth(Offset offset);
[[noreturn]] void refuse_values(Offset offset);

using Anchor = std::size_t;  ///< 0 for none.

/// A document as it is written, for the editor.
struct Trace {
    /// The start of a key or a value.
    struct Token {
        Offset offset = 0;
        Anchor anchor = 0;  ///< The one that it defines, or that an alias names.
        bool is_alias = false;
    };

    Node root;  ///< With its merge keys and repeated keys.
    std::vector<Token> tokens;
};

bool is_merge_key(const Entry& entry);
/// What a node of a Trace reads as.
Node merged(Node written);

/// Builds one tree from a parser's events, within the limits.
class TreeBuilder {
public:
    explicit TreeBuilder(Trace* trace) : trace_(trace) {}

    void scalar(Node node, Anchor anchor = 0);
    /// An unquoted `<<`.
    void merge_key(Offset offset);
    Node& open(Kind kind, Offset offset, Anchor anchor = 0);
    void close();
    void alias(Anchor anchor, Offset offset);

    [[nodiscard]] bool expects_key() const {
        return !open_.empty() && open_.back().node->is_map() && !has_key_;
    }

    /// Applies merge keys and drops overridden keys.
    Parsed finish();

private:
    struct Open {
        Node* node;
        Anchor anchor;
    };
    /// A collection is found again by its path, so that an unused anchor costs no copy.
    struct Anchored {
        Node scalar;
        std::vector<std::size_t> path;
    };

    void note(Trace::Token token);
    Node& place(Node node);
    [[nodiscard]] const Node& resolve(const Anchored& anchored) const;
    void charge(const Node& copied, std::size_t depth, Offset offset);

    Trace* trace_;
    Node root_;
    std::vector<Open> open_;
    bool has_key_ = false;
    std::map<Anchor, Anchored> anchors_;
    std::size_t values_ = 0;
    std::size_t alias_nodes_ = 0;
    std::size_t alias_bytes_ = 0;
};

/// Each parses `text`, which starts at `base` in its source, and throws a Refusal.
Parsed parse_yaml(std::string_view text, Offset base, Trace* trace = nullptr);
Parsed parse_json(std::string_view text, Offset base, Trace* trace = nullptr);
/// Like kubectl, reads as YAML what looks like JSON and is not.
Parsed parse_json_or_yaml(std::string_view text, Offset base, Trace* trace = nullptr);

/// Passes over empty ones. Offsets are of `text`.
Parsed parse_first_document(std::string text);

/// Whether some `*name` follows an `&name`. Parts that share anchors cannot be parsed apart.
bool may_use_aliases(std::string_view text);

/// The offset just past the JSON string that opens at `at`, or npos if it never closes.
std::size_t skip_json_string(std::string_view text, std::size_t at);
/// The same for a YAML scalar in either kind of quotes.
std::size_t skip_quoted(std::string_view text, std::size_t at);
/// The same for an object or an array.
std::size_t skip_json_collection(std::string_view text, std::size_t at);

/// Gives an item of a typed list, such as a PodList, the kind that it leaves out.
void inherit_kind(const Node& list, Node& item);

}  // namespace gpuspec::document
