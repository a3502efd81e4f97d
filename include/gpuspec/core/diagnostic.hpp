#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "gpuspec/core/rule.hpp"
#include "gpuspec/core/source.hpp"

namespace gpuspec {

/// The severity that a config file gives to a rule.
struct Grade {
    const Rule* rule = nullptr;
    Severity severity = Severity::Error;

    bool operator==(const Grade&) const = default;
};

/// What a finding is about: an object of a manifest, or an entry of a config file.
struct ObjectRef {
    std::string kind;  ///< Empty if it is about neither.
    std::string namespace_name;
    std::string name;
    Position position;
    Strings ignored_rules;      ///< Those that its own annotations, or its own config file, silence.
    std::vector<Grade> grades;  ///< Those of its own config file.

    /// "Job/train", or empty.
    [[nodiscard]] std::string title() const { return name.empty() ? kind : kind + "/" + name; }
    /// Tells namesakes apart, in other namespaces and in other documents.
    [[nodiscard]] auto identity() const {
        return std::tuple(position.file, position.line, position.column, kind, namespace_name, name);
    }
    bool operator==(const ObjectRef&) const = default;
};

struct Fix;

/// One finding. Its texts are raw: each output format escapes them.
struct Diagnostic {
    const Rule* rule = nullptr;
    Severity severity = Severity::Error;  ///< The rule's, unless the case calls for another.
    Position position;
    ObjectRef object;
    std::string message;  ///< Names the fault.
    std::string help;     ///< Gives the cure.
    /// Rules whose findings on the same object already explain this one. It is told only if all are ignored.
    std::vector<const Rule*> causes;
    std::shared_ptr<const Fix> fix;  ///< Null unless the cure is certain.
};

using Diagnostics = std::vector<Diagnostic>;

/// A finding with its rule's severity.
Diagnostic diagnose(const Rule& rule, Position position, std::string message, std::string help);

std::size_t count_severity(const Diagnostics& diagnostics, Severity severity);
bool has_errors(const Diagnostics& diagnostics);
void append(Diagnostics& to, Diagnostics more);

}  // namespace gpuspec
