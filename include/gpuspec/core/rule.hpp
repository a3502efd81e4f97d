#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gpuspec {

enum class Severity { Note, Warning, Error };

std::string_view to_string(Severity severity);

/// Who can confirm that a rule's failing example is wrong.
enum class Proof {
    Documented,       ///< Its source says so.
    ApiServerRejects  ///< The cluster suite applies both examples.
};

/// The one home of a kind of finding. `list-resources rules`, the rule reference and the tests of the
/// examples all come from these constants. A module defines the rules that it reports.
struct Rule {
    std::string_view name;  ///< Kebab-case, naming the fault. Scripts depend on it.
    Severity severity = Severity::Error;
    std::string_view summary;      ///< One line, without a full stop.
    std::string_view explanation;  ///< What goes wrong, and the cure.
    std::string_view source;       ///< Where the fact comes from.
    Proof proof = Proof::Documented;
    std::string_view flags;     ///< What `validate` needs to judge the examples, such as "--platform gke".
    std::string_view snapshot;  ///< The `--cluster` file that the examples need, if any.
    std::string_view failing;   ///< Draws this finding. Empty if no small text can.
    std::string_view passing;   ///< The same, cured.
};

/// An example as a whole file. One that starts with `spec:` or a space is the rest of a Pod, after its name.
std::string whole_example(std::string_view example);

using Rules = std::span<const Rule* const>;

}  // namespace gpuspec
