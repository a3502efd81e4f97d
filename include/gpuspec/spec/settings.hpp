#pragma once

#include <memory>
#include <vector>

#include "gpuspec/core/diagnostic.hpp"
#include "gpuspec/document/node.hpp"
#include "gpuspec/spec/fields.hpp"

namespace gpuspec::spec {

using document::Node;

/// The order of precedence, strongest first.
enum class Rank {
    Flag,
    Variable,
    Entry,
    Pool,
    Resource,
    Manifest,
    FileTarget,
    ProjectTarget,
    Cluster,
    ManifestTarget,
    Fallback
};

/// Settings from one origin, as a map under their config keys.
struct Layer {
    Rank rank = Rank::Flag;
    Node values;
    std::shared_ptr<const Source> source;  ///< Null unless the values stand in a file.
    std::string variable;                  ///< The environment variable that they came from, if any.
};

/// A setting's value, or a part of it, and its origin.
struct Value {
    Field field = Field::Gpu;
    const Node* node = nullptr;
    const Layer* layer = nullptr;

    explicit operator bool() const { return node != nullptr; }
    const Node* operator->() const { return node; }
    /// A value within this one. It is not set if `part` is not.
    [[nodiscard]] Value at(const Node& part) const { return {field, part.is_set() ? &part : nullptr, layer}; }
    [[nodiscard]] Value operator[](std::string_view key) const { return at((*node)[key]); }

    /// "--gpu-memory", "gpuMemory" or "GPUSPEC_PLATFORM", as the user wrote it.
    [[nodiscard]] std::string name() const;
    /// The name and the quoted text: "--quantity '0'".
    [[nodiscard]] std::string shown() const;
    [[nodiscard]] Position position() const;
};

struct Pair {
    std::string key;
    std::string text;
    Value value;
};

/// Flags, variables and files, layered. Whatever its origin, a value goes through the same readers.
class Settings {
public:
    /// Among layers of one rank the later wins. Values that were found earlier stay valid.
    void add(Layer layer);

    [[nodiscard]] Value find(Field field) const;
    [[nodiscard]] bool has(Field field) const { return static_cast<bool>(find(field)); }
    [[nodiscard]] std::string text(Field field) const;
    [[nodiscard]] bool is_on(Field field) const;
    /// The field in every layer that has it, strongest first.
    [[nodiscard]] std::vector<Value> find_all(Field field) const;
    /// The items of a list; a single value counts as a list of one.
    [[nodiscard]] std::vector<Value> items(Field field) const;

    /// Of the config entry or the manifest that the settings are for; empty for flags alone.
    [[nodiscard]] Position position() const;

    /// How to write a setting in a cure: "--sharing mps", or for a config entry "sharing: mps".
    [[nodiscard]] std::string spell(Field field, std::string_view value = "") const;

private:
    [[nodiscard]] const Layer* subject() const;

    std::vector<std::shared_ptr<const Layer>> layers_;
};

/// Collects findings about settings, each placed at the value that caused it.
class Faults {
public:
    Faults(const Settings& settings, Diagnostics& diagnostics)
        : settings_(settings), diagnostics_(diagnostics) {}

    [[nodiscard]] const Settings& settings() const { return settings_; }
    [[nodiscard]] std::string spell(Field field, std::string_view value = "") const {
        return settings_.spell(field, value);
    }

    /// Names the config entry or the object in each finding from now on.
    void set_object(ObjectRef object) { object_ = std::move(object); }

    void add(const Rule& rule, const Value& value, std::string message, std::string help);
    void add(const Rule& rule, Field field, std::string message, std::string help);
    /// Under a rule that is usually an error.
    void warn(const Rule& rule, Field field, std::string message, std::string help);

    [[nodiscard]] bool any() const { return !failed_.empty(); }
    [[nodiscard]] bool failed(Field field) const { return is_among(field, failed_); }

private:
    void record(const Rule& rule, Severity severity, const Value& value, std::string message,
                std::string help);

    const Settings& settings_;
    Diagnostics& diagnostics_;
    ObjectRef object_;
    std::vector<Field> failed_;
};

}  // namespace gpuspec::spec
