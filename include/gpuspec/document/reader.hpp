#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpuspec/core/diagnostic.hpp"
#include "gpuspec/document/node.hpp"

// Reading goes in three steps: decode a file, split it into pieces, parse each piece. Pieces are independent,
// so they can be parsed on several threads and dropped one by one.
namespace gpuspec::document {

constexpr std::size_t largest_input = std::size_t{2} << 30U;
constexpr std::size_t largest_object = std::size_t{32} << 20U;
constexpr std::size_t deepest_nesting = 200;
constexpr std::size_t most_values = 2'000'000;
constexpr std::size_t most_alias_nodes = 1'000'000;

struct Decoded {
    std::shared_ptr<Source> source;  ///< Null if there is a fault.
    std::optional<Diagnostic> fault;
    std::shared_ptr<const Source> refused;  ///< With a fault: the bytes, if they were read.
};

/// Takes UTF-8, and UTF-16 with a byte-order mark.
Decoded decode(std::string name, std::string bytes);
/// The bytes that `decode` would read as `text`, in that encoding.
std::string encode(std::string text, Encoding encoding);

/// A document, or one item of a large `List`.
struct Piece {
    Offset begin = 0;
    Offset end = 0;
    bool is_json = false;
    std::optional<Offset> broken_at;   ///< Where its list goes wrong, stops short or has a stray word.
    std::shared_ptr<const Node> list;  ///< For an item: its `List`, without the items.

    [[nodiscard]] std::string_view in(const Source& source) const {
        return source.text().substr(begin, end - begin);
    }
};

/// The documents, each with its `---` line. Together they cover the whole text.
std::vector<Piece> split_documents(const Source& source);

/// The same, but large `List`s are cut into their items.
std::vector<Piece> split_objects(const Source& source);

/// A key that a later, equal key overrides.
struct HiddenKey {
    Entry hidden;
    Node winner;
    Offset winner_offset = 0;
};

/// An unquoted value that holds curly quotes or a non-breaking space where plain ones were surely meant.
struct Lookalike {
    Offset offset = 0;
    std::string_view cause;
};

struct Parsed {
    Node root;  ///< Not set for an empty document or a fault. Aliases and merge keys are applied.
    std::optional<Diagnostic> fault;
    std::vector<HiddenKey> hidden_keys;
    std::vector<Lookalike> lookalikes;
    std::optional<Offset> stray_word;  ///< Alone on the last line, and read as a key without a value.
};

Parsed parse(const Source& source, const Piece& piece);

/// Makes a fault of a stray word, as kubectl does. Config files and snapshots are read with one.
Parsed as_manifest(const Source& source, const Piece& piece, Parsed parsed);

/// To kubectl, the key of `{a:}` is "a:". In config files and snapshots it is "a", without a value.
void trim_bare_keys(const Source& source, Node& root);

/// One document that is held in a string value, such as a ConfigMap's. Missing if it does not parse.
Node parse_embedded(std::string text);

/// The text of a string of `source`, with positions that lead to its characters there.
Source source_of(const Source& source, const Node& string);

Diagnostic diagnose_lookalike(const Source& source, const Lookalike& lookalike);

bool is_list_kind(const Node& object);

/// The items of a `List`, of lists within it too, or else the root itself. Items of a typed list get their
/// kind.
std::vector<Node> objects_of(Node root);

}  // namespace gpuspec::document
