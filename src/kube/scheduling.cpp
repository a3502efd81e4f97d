#include "gpuspec/kube/scheduling.hpp"

#include <fmt/core.h>

#include "gpuspec/kube/object.hpp"

namespace gpuspec::kube {

using document::unless_empty;

Labels read_labels(const Node& map) {
    Labels labels;
    for (const document::Entry& entry : map.entries()) {
        labels[entry.key] = entry.value.text();
    }
    return labels;
}

Node to_node(const Labels& labels) {
    Node map = Node::map();
    for (const auto& [key, value] : labels) {
        map.entries().push_back({key, value});
    }
    return map;
}

std::string_view value_of(const Labels& labels, std::string_view key) {
    const auto found = labels.find(key);
    return found == labels.end() ? std::string_view() : found->second;
}

bool Requirement::accepts(const std::string* value) const {
    switch (op) {
    case Operator::In:
        return value != nullptr && is_among(*value, values);
    case Operator::NotIn:
        return !values.empty() && (value == nullptr || !is_among(*value, values));
    case Operator::Exists:
        return values.empty() && value != nullptr;
    case Operator::DoesNotExist:
        return values.empty() && value == nullptr;
    case Operator::Gt:
    case Operator::Lt: {
        const auto have = value != nullptr ? parse_integer(*value) : std::nullopt;
        const auto bound = values.size() == 1 ? parse_integer(values[0]) : std::nullopt;
        return have && bound && (op == Operator::Gt ? *have > *bound : *have < *bound);
    }
    case Operator::Invalid:
        break;
    }
    return false;
}

bool Requirement::has_placeholder() const {
    return std::ranges::any_of(values,
                               [&](const std::string& value) { return is_placeholder_of_label(key, value); });
}

std::string Requirement::to_string() const {
    constexpr std::size_t most_values = 4;
    Strings shown(values.begin(),
                  values.begin() + static_cast<std::ptrdiff_t>(std::min(values.size(), most_values)));
    if (values.size() > most_values) {
        shown.emplace_back("...");
    }
    const std::string list = join(shown, ", ");
    switch (op) {
    case Operator::In:
        return values.size() == 1 ? fmt::format("{}={}", key, list) : fmt::format("{} in ({})", key, list);
    case Operator::NotIn:
        return fmt::format("{} not in ({})", key, list);
    case Operator::Exists:
        return "the label " + key;
    case Operator::DoesNotExist:
        return "no label " + key;
    case Operator::Gt:
    case Operator::Lt:
        return fmt::format("{} {} {}", key, op == Operator::Gt ? '>' : '<', list);
    case Operator::Invalid:
        break;
    }
    return key + " with an unknown operator";
}

Terms both(const Terms& a, const Terms& b) {
    if (a.empty() || b.empty()) {
        return a.empty() ? b : a;
    }
    Terms joined;
    for (const Term& first : a) {
        for (const Term& second : b) {
            Term& term = joined.emplace_back();
            if (!first.empty() && !second.empty()) {
                term = first;
                term.insert(term.end(), second.begin(), second.end());
            }
        }
    }
    return joined;
}

Requirement read_requirement(const Node& expression) {
    return {expression["key"].text(),
            operators.find(expression["operator"].text()).value_or(Operator::Invalid),
            expression["values"].texts()};
}

Term read_node_selector(const Node& selector) {
    Term term;
    for (const document::Entry& entry : selector.entries()) {
        term.push_back({entry.key, Operator::In, {entry.value.text()}});
    }
    return term;
}

Terms read_terms(const Node& selector) {
    Terms terms;
    for (const Node& item : selector["nodeSelectorTerms"].items()) {
        Term& term = terms.emplace_back();
        for (const Node& expression : item["matchExpressions"].items()) {
            term.push_back(read_requirement(expression));
        }
        for (const Node& field : item["matchFields"].items()) {
            term.emplace_back(read_requirement(field)).is_field = true;
        }
    }
    return terms;
}

const Node& required_node_affinity(const Node& affinity) {
    return affinity["nodeAffinity"][required_terms_field];
}

Terms read_selection(const Node& node_selector, const Node& affinity) {
    const Terms terms = read_terms(required_node_affinity(affinity));
    return node_selector.entries().empty() ? terms : both({read_node_selector(node_selector)}, terms);
}

Term read_label_selector(const Node& selector) {
    Term term = read_node_selector(selector["matchLabels"]);
    for (const Node& expression : selector["matchExpressions"].items()) {
        term.push_back(read_requirement(expression));
    }
    return term;
}

bool matches(const Term& term, const Labels& labels, const std::string& name) {
    return std::all_of(term.begin(), term.end(), [&](const Requirement& requirement) {
        if (requirement.is_field) {
            return requirement.accepts(&name);
        }
        const auto label = labels.find(requirement.key);
        return requirement.accepts(label == labels.end() ? nullptr : &label->second);
    });
}

Node to_node(const Requirement& requirement) {
    return Node::map({{"key", requirement.key},
                      {"operator", operators[requirement.op]},
                      {"values", unless_empty(Node::flow_list(requirement.values))}});
}

Node to_affinity(const Terms& terms) {
    Node affinity;
    for (const Term& term : terms) {
        Node expressions;
        for (const Requirement& requirement : term) {
            expressions.push(to_node(requirement));
        }
        affinity.edit("nodeAffinity")
            .edit(required_terms_field)
            .edit("nodeSelectorTerms")
            .push(Node::map({{"matchExpressions", expressions}}));
    }
    return affinity;
}

std::string Taint::to_string() const {
    return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, effect);
}

bool Toleration::tolerates(const Taint& taint) const {
    return (effect.empty() || effect == taint.effect) && (key.empty() || key == taint.key) &&
           (!value || *value == taint.value);
}

Taints read_taints(const Node& list) {
    Taints taints;
    for (const Node& item : list.items()) {
        taints.push_back({item["key"].text(), item["value"].text(), item["effect"].text()});
    }
    return taints;
}

Toleration read_toleration(const Node& toleration) {
    const bool exists = toleration["operator"].text() == "Exists";
    return {toleration["key"].text(), exists ? std::nullopt : std::optional(toleration["value"].text()),
            toleration["effect"].text(), toleration["tolerationSeconds"].integer()};
}

Tolerations read_tolerations(const Node& list) {
    Tolerations tolerations;
    for (const Node& item : list.items()) {
        tolerations.push_back(read_toleration(item));
    }
    return tolerations;
}

bool is_tolerated(const Taint& taint, const Tolerations& tolerations) {
    return std::any_of(tolerations.begin(), tolerations.end(),
                       [&](const Toleration& t) { return t.tolerates(taint); });
}

Toleration toleration_of(const Taint& taint) {
    return {taint.key, taint.value.empty() ? std::nullopt : std::optional(taint.value), taint.effect};
}

Node to_node(const Taints& taints) {
    Node list = Node::list();
    for (const Taint& taint : taints) {
        list.push(
            Node::map({{"key", taint.key}, {"value", unless_empty(taint.value)}, {"effect", taint.effect}}));
    }
    return list;
}

Node to_node(const Toleration& toleration) {
    return Node::map(
        {{"key", unless_empty(toleration.key)},
         {"operator", toleration.value ? "Equal" : "Exists"},
         {"value", unless_empty(toleration.value.value_or(""))},
         {"effect", unless_empty(toleration.effect)},
         {"tolerationSeconds", toleration.seconds ? Node::number(*toleration.seconds) : Node()}});
}

Node to_node(const Tolerations& tolerations) {
    Node list = Node::list();
    for (const Toleration& toleration : tolerations) {
        list.push(to_node(toleration));
    }
    return list;
}

}  // namespace gpuspec::kube
