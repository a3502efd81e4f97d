#pragma once

#include "gpuspec/core/choice.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/kube/scheduling.hpp"
#include "gpuspec/spec/settings.hpp"

// Readers of single values. Each reports a wrong value and then gives nothing, as it does for one that is not
// set.
namespace gpuspec::spec {

struct Range {
    std::int64_t least = 1;
    std::int64_t most = 1'000'000;
};

using NameCheck = NameFault (*)(std::string_view);

std::optional<std::int64_t> read_integer(Faults& faults, const Value& value, std::string_view text,
                                         Range range);
std::optional<std::int64_t> read_integer(Faults& faults, Field field, Range range = {});

/// Above zero.
std::optional<Quantity> read_quantity(Faults& faults, const Value& value, std::string_view text);

/// Whether `text`, which is the value or a part of it, passes.
bool check_name(Faults& faults, const Value& value, std::string_view text, NameCheck check);
std::string read_name(Faults& faults, Field field, NameCheck check);

std::optional<std::size_t> read_word(Faults& faults, const Value& value, const Strings& words);

template <class Enum, std::size_t Size>
std::optional<Enum> read_choice(Faults& faults, Field field, const Choices<Enum, Size>& choices) {
    const Value value = faults.settings().find(field);
    const auto index = value ? read_word(faults, value, choices.all()) : std::nullopt;
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
}

/// The entries of a map, or the KEY=VALUE words of a list or of a text with commas.
std::vector<Pair> pairs_in(Faults& faults, const Value& value);
/// Merged over all layers, in the order that the keys first appear.
std::vector<Pair> read_pairs(Faults& faults, Field field);
kube::Labels read_labels(Faults& faults, Field field);
Strings read_zones(Faults& faults);

/// Each from KEY[=VALUE][:EFFECT], or from a map as Kubernetes writes it.
kube::Tolerations read_tolerations(Faults& faults);
kube::Taints read_taints(Faults& faults);

/// Whether the value is a map. Reports its keys that are not among `known`.
bool check_map(Faults& faults, const Value& value, const Strings& known);
/// The items of a value that must be a list.
std::vector<Value> items_in(Faults& faults, const Value& value);

Diagnostic diagnose_unknown_key(const Source& source, const document::Entry& entry, const Strings& known);

}  // namespace gpuspec::spec
