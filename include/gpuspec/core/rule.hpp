#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuspec/core/choice.hpp"

namespace gpuspec {

enum class Severity { Note, Warning, Error };
constexpr Choices<Severity, 3> severities{{"note", "warning", "error"}};

constexpr std::string_view to_string(Severity severity) {
    return severities[severity];
}

/// Who can confirm that a rule's failing example is wrong.
enum class Proof {
    Documented,       ///< Its source says so.
    ApiServerRejects  ///< The cluster suite applies both examples.
};

struct RuleText {
    std::string_view name;  ///< Kebab-case, naming the fault. Scripts depend on it.
    Severity severity = Severity::Error;
    std::string_view summary;      ///< One line, without a full stop.
    std::string_view explanation;  ///< What goes wrong, and the cure.
    std::string_view source;       ///< Where the fact comes from.
    Proof proof = Proof::Documented;
    std::string_view command = "validate -";  ///< Reads an example from standard input, or from `.`.
    std::string_view flags;                   ///< What else that command needs.
    std::string_view snapshot;                ///< The `--cluster` file that the examples need, if any.
    std::string_view failing;                 ///< Draws this finding.
    std::string_view passing;                 ///< The same, cured.
    std::string_view fix;                     ///< What `--fix` does where the cure is certain, if anything.
};

/// The one home of a kind of finding: a constant beside the code that reports it. Defining one lists it in
/// `all_rules()`, from which `list-resources rules`, the reference and the tests of the examples come.
class Rule : public RuleText {
public:
    explicit Rule(const RuleText& text) noexcept;
    Rule(const Rule&) = delete;
    Rule& operator=(const Rule&) = delete;

private:
    friend const std::vector<const Rule*>& all_rules();

    const Rule* previous_;
};

/// In the order of their names.
const std::vector<const Rule*>& all_rules();
/// Null if no rule has that name.
const Rule* find_rule(std::string_view name);
/// What to do about a name that is no rule's.
std::string cure_rule_name(std::string_view name);

/// An example as a whole file. One that starts with `spec:` or a space is the rest of a Pod, after its name,
/// and one that starts with `resources:` the rest of its only container.
std::string whole_example(std::string_view example);

}  // namespace gpuspec
