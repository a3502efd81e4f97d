#pragma once

#include <span>
#include <variant>

#include "gpuspec/core/edit.hpp"
#include "gpuspec/document/reader.hpp"

// The certain cure of a finding, as changes to its document. They name their places by the offsets of the
// parsed tree, and reach every copy that aliases have made.
namespace gpuspec::document {

/// Gives a key or a string another text.
struct Respell {
    Offset offset = 0;
    std::string from;
    std::string to;
    std::optional<std::size_t> copies;  ///< How many it may reach, if it is not right for any others.
};

/// Puts another value in place of a scalar.
struct Replace {
    Node scalar;
    Node value;
};

/// Adds an entry, and the maps on the way to it. An entry that keeps its offsets is one that moves.
struct Add {
    Offset map = 0;
    Strings path;
    Entry entry;
};

struct Remove {
    Offset map = 0;
    std::string key;
};

/// A Respell where the file has no tree for it: within a string or a template.
struct Overwrite {
    int line = 0;
    int column = 0;
    std::string from;
    std::string to;
};

using Change = std::variant<Respell, Replace, Add, Remove, Overwrite>;
using Changes = std::vector<Change>;

}  // namespace gpuspec::document

namespace gpuspec {

/// It is made whole or not at all.
struct Fix {
    std::string description;  ///< An order, such as "quote 4".
    document::Changes changes;
    std::shared_ptr<const Source> source;  ///< Null until `locate` has named the document.
    document::Piece piece;
};

using SharedFix = std::shared_ptr<const Fix>;

}  // namespace gpuspec

namespace gpuspec::document {

SharedFix make_fix(std::string description, Changes changes);
std::string describe_respelling(const std::string& from, const std::string& to);
/// One Respell. Null without `to`, or if nothing would change.
SharedFix respelling(Offset offset, const std::string& from, const std::optional<std::string>& to);
SharedFix respelling(const Entry& entry, const std::optional<std::string>& key);
SharedFix respelling(const Node& string, const std::optional<std::string>& text);

/// Says which document a fix is for. `fix` may be null.
void locate(SharedFix& fix, const std::shared_ptr<const Source>& source, const Piece& piece);

using Fixes = std::vector<const Fix*>;

/// Changes `root` by those of the fixes that suit it and each other, and returns them. No fix overwrites a
/// key.
Fixes change_tree(Node& root, const Fixes& fixes);

struct Repair {
    Edit edit;
    Fixes made;
};

/// Makes fixes of one document. It also leaves out those that cannot be written in place.
Repair repair_document(const Fixes& fixes);

}  // namespace gpuspec::document
