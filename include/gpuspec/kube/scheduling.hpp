#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpuspec/core/choice.hpp"
#include "gpuspec/document/node.hpp"

// Node selection, taints and tolerations, with the scheduler's meaning.
namespace gpuspec::kube {

using document::Node;
using Labels = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view instance_type_label = "node.kubernetes.io/instance-type";
constexpr std::string_view arch_label = "kubernetes.io/arch";
constexpr std::string_view required_terms_field = "requiredDuringSchedulingIgnoredDuringExecution";

Labels read_labels(const Node& map);
Node to_node(const Labels& labels);
/// The label's value, or an empty text.
std::string_view value_of(const Labels& labels, std::string_view key);

enum class Operator { In, NotIn, Exists, DoesNotExist, Gt, Lt, Invalid };
constexpr Choices<Operator, 6> operators{{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}};

struct Requirement {
    std::string key;
    Operator op = Operator::In;
    Strings values;
    bool is_field = false;  ///< From `matchFields`: the key is `metadata.name`.

    /// `value` is null for a node without the label.
    [[nodiscard]] bool accepts(const std::string* value) const;
    /// Among its values.
    [[nodiscard]] bool has_placeholder() const;
    /// "pool=gpu", "pool in (a, b)", "no label pool"...
    [[nodiscard]] std::string to_string() const;
    auto operator<=>(const Requirement&) const = default;
};

/// Requirements that must all hold.
using Term = std::vector<Requirement>;
/// Alternatives. None at all selects every node; an empty one selects no node.
using Terms = std::vector<Term>;

/// Both at once: each term of one joined with each term of the other.
Terms both(const Terms& a, const Terms& b);

Requirement read_requirement(const Node& expression);
/// A `nodeSelector` map.
Term read_node_selector(const Node& selector);
/// An object with `nodeSelectorTerms`.
Terms read_terms(const Node& selector);
/// The required node affinity within a pod's `affinity`.
const Node& required_node_affinity(const Node& affinity);
/// A pod's `nodeSelector` and required node affinity together.
Terms read_selection(const Node& node_selector, const Node& affinity);
/// A `labelSelector`.
Term read_label_selector(const Node& selector);

bool matches(const Term& term, const Labels& labels, const std::string& name = {});

Node to_node(const Requirement& requirement);
/// A pod's `affinity`; Missing for no terms.
Node to_affinity(const Terms& terms);

constexpr std::array<std::string_view, 3> taint_effects{"NoSchedule", "PreferNoSchedule", "NoExecute"};

struct Taint {
    std::string key;
    std::string value;
    std::string effect = "NoSchedule";

    [[nodiscard]] bool repels() const { return effect == "NoSchedule" || effect == "NoExecute"; }
    /// Whether Kubernetes sets it, for a fault of the node or a cordon.
    [[nodiscard]] bool is_of_condition() const { return key.starts_with("node.kubernetes.io/"); }
    /// KEY[=VALUE]:EFFECT
    [[nodiscard]] std::string to_string() const;
    bool operator==(const Taint&) const = default;
};

struct Toleration {
    std::string key;
    std::optional<std::string> value;  ///< Nothing for the operator `Exists`.
    std::string effect;                ///< Empty for every effect.
    std::optional<std::int64_t> seconds;

    [[nodiscard]] bool tolerates(const Taint& taint) const;
    bool operator==(const Toleration&) const = default;
};

using Taints = std::vector<Taint>;
using Tolerations = std::vector<Toleration>;

Taints read_taints(const Node& list);
Toleration read_toleration(const Node& toleration);
Tolerations read_tolerations(const Node& list);
bool is_tolerated(const Taint& taint, const Tolerations& tolerations);

/// For that taint alone.
Toleration toleration_of(const Taint& taint);

Node to_node(const Taints& taints);
Node to_node(const Toleration& toleration);
Node to_node(const Tolerations& tolerations);

}  // namespace gpuspec::kube
