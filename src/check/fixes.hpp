#pragma once

#include "context.hpp"

// What the fixes of several rules share. Each gives nothing, or null, unless the cure is certain.
namespace gpuspec::check {

using document::Add;
using document::Changes;
using document::make_fix;
using document::Remove;
using document::respelling;

/// The real key that a retired or misspelt one stands for. Of several equally near, the one that the user or
/// a snapshot vouches for.
std::optional<std::string> certain_key(const Context& context, std::string_view key);

/// For a value that differs from one of `words` only in case and punctuation.
SharedFix respell_word(const Node& value, const Strings& words);
/// For a key that is one slip away from one of `known`.
SharedFix respell_key(const Entry& entry, const Strings& known);

/// Renames a resource in both the limits and the requests of a container. With `Reach::ContainerOnly` it is
/// not made if an alias shares the key with anything else.
enum class Reach : std::uint8_t { AllCopies, ContainerOnly };
SharedFix rename_resource(const kube::Container& container, const std::string& from,
                          const std::optional<std::string>& to, Reach reach = Reach::AllCopies);

/// Takes `entry` from one map to the end of `path` in another.
Changes move_entry(const Node& from, const Entry& entry, const Node& to, Strings path = {});
/// Puts the entries of `map[key]` in its place.
Changes lift_entries(const Node& map, const std::string& key);
/// Moves the entries with these keys under `map[key]`.
Changes nest_entries(const Node& map, const Strings& keys, const std::string& key);

void append(Changes& to, Changes more);
using gpuspec::append;

/// For findings in a text that was taken from a file, and has no tree there. Only new spellings survive.
void pin_to_file(std::span<Diagnostic> findings, const Source& inner, const document::Piece& piece);
/// The same for a template, where a key may clash with one on any other line.
void pin_to_template(std::span<Diagnostic> findings, const Source& literal);

}  // namespace gpuspec::check
