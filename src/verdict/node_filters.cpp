#include "node_filters.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::verdict {

constexpr const char* uncordon = "uncordon a node";

Explanation explain_taint(const kube::Taint& taint) {
    const std::string reason =
        fmt::format("the taint {}, which the pod does not tolerate", taint.to_string());
    if (taint.is_of_condition()) {
        return {reason, taint.key.ends_with("/unschedulable") ? uncordon : "mend the node"};
    }
    const std::string match = taint.value.empty() || catalog::describe_key(taint.key)
                                  ? "operator: Exists"
                                  : fmt::format("value: \"{}\"", taint.value);
    return {reason,
            fmt::format("add the toleration {{key: {}, {}, effect: {}}}", taint.key, match, taint.effect)};
}

Distance distance_of(const kube::Requirement& unmet) {
    return unmet.op == kube::Operator::In && platform::is_model_label(unmet.key) ? Distance::OtherModel
                                                                                 : Distance::Unselected;
}

std::string cure_selector(const kube::Requirement& unmet, Strings values, const std::string& other_cure) {
    const auto is_other = [&](const std::string& value) {
        return platform::names_other_model(unmet.key, value, unmet.values);
    };
    prefer(values, std::not_fn(is_other));
    const std::string selection = fmt::format("select {}={}", unmet.key, values.front());
    return is_other(values.front()) ? fmt::format("{}, or for another model {}", other_cure, selection)
                                    : fmt::format("{}, or {}", selection, other_cure);
}

bool NodeName::passes(Usage& usage, std::size_t host, Misses* why) const {
    return name_.empty() || name_ == cluster_.name_of(usage[host]) || fail(why, [&] {
               return Miss{
                   this,
                   0,
                   {"another name than the pod's nodeName " + name_, "correct nodeName, or remove it"},
                   Distance::Unrelated};
           });
}

NodeAffinity::NodeAffinity(const Cluster& cluster, const kube::Terms& terms) : cluster_(cluster) {
    for (const kube::Term& term : terms) {
        std::vector<std::size_t>& indices = terms_.emplace_back();
        for (const kube::Requirement& required : term) {
            indices.push_back(conditions_.size());
            conditions_.push_back({&required, &cluster.matching(required),
                                   required.is_field || required.key == kube::hostname_label,
                                   distance_of(required)});
        }
    }
}

Strings NodeAffinity::named_nodes() const {
    Strings names;
    for (const Condition& condition : conditions_) {
        if (condition.is_about_name) {
            std::ranges::copy(condition.requirement->values, std::back_inserter(names));
        }
    }
    return names;
}

bool NodeAffinity::holds(const Condition& condition, const cluster::Host& host) const {
    if (condition.is_about_name && !cluster_.node(host.node).pool.empty()) {
        const std::string name = cluster_.name_of(host);
        return condition.requirement->accepts(&name);
    }
    return (*condition.by_node)[host.node];
}

bool NodeAffinity::passes(Usage& usage, std::size_t host, Misses* why) const {
    const auto fails = [&](std::size_t index) { return !holds(conditions_[index], usage[host]); };
    // The term that comes nearest is the one to mend.
    const std::vector<std::size_t>* nearest = nullptr;
    std::ptrdiff_t fewest = PTRDIFF_MAX;
    for (const std::vector<std::size_t>& term : terms_) {
        if (const std::ptrdiff_t failing = std::ranges::count_if(term, fails);
            !term.empty() && failing < fewest) {
            nearest = &term;
            fewest = failing;
        }
    }
    if (nearest == nullptr) {
        return terms_.empty() || fail(why, [&] {
                   return Miss{this,
                               0,
                               {"no way to match an empty node selector term",
                                "remove the term, or give it a requirement"}};
               });
    }
    for (const std::size_t index : *nearest) {
        if (why != nullptr && fails(index)) {
            why->push_back({this, index, {}, conditions_[index].distance});
        }
    }
    return fewest == 0;
}

Explanation NodeAffinity::explain(const Miss& miss, const Usage& usage, const Hosts& group) const {
    if (!miss.words.reason.empty()) {
        return miss.words;
    }
    const Condition& condition = conditions_[miss.index];
    const kube::Requirement& requirement = *condition.requirement;
    Strings values;
    for (auto host = group.begin(); host != group.end() && values.size() <= most_names; ++host) {
        const cluster::ClusterNode& node = cluster_.node(usage[*host].node);
        if (requirement.is_field || (condition.is_about_name && !node.pool.empty())) {
            std::ranges::move(cluster_.first_names(usage, {*host}, most_names + 1 - values.size()),
                              std::back_inserter(values));
        } else if (const std::string* value = node.label(requirement.key)) {
            append_unique(values, *value);
        }
    }
    if (values.empty()) {
        return {fmt::format("no label {}, where the pod needs {}", requirement.key, requirement.to_string()),
                "remove that selector, or label the nodes"};
    }
    const std::string cure = requirement.op == kube::Operator::In
                                 ? cure_selector(requirement, values, "add such nodes")
                                 : "change or remove that selector";
    if (values.size() > most_names) {
        values.back() = "others";
    }
    return {fmt::format("{}={}, where the pod needs {}", requirement.key, join(values, " or "),
                        requirement.to_string()),
            cure};
}

TaintToleration::TaintToleration(const Cluster& cluster, const Pod& pod)
    : cluster_(cluster),
      minds_cordon_(pod.node_name.empty() &&
                    !kube::is_tolerated({"node.kubernetes.io/unschedulable"}, pod.tolerations)) {
    // With nodeName only the kubelet judges the pod, and it minds no taint but NoExecute.
    const auto repels = [&](const kube::Taint& taint) {
        return (pod.node_name.empty() ? taint.repels() : taint.effect == "NoExecute") &&
               !pod.may_gain_tolerations && !kube::is_tolerated(taint, pod.tolerations);
    };
    for (std::size_t node = 0; node < cluster.count_nodes(); ++node) {
        if (cluster.taint_group(node) < untolerated_.size()) {
            continue;
        }
        std::vector<Explanation>& reasons = untolerated_.emplace_back();
        for (const kube::Taint& taint : cluster.node(node).taints) {
            if (repels(taint)) {
                reasons.push_back(explain_taint(taint));
            }
        }
    }
}

bool TaintToleration::passes(Usage& usage, std::size_t host, Misses* why) const {
    const std::size_t node = usage[host].node;
    bool is_open = true;
    for (const Explanation& taint : untolerated_[cluster_.taint_group(node)]) {
        is_open = fail(why, [&] { return Miss{this, 0, taint}; });
    }
    if (minds_cordon_ && cluster_.node(node).is_cordoned) {
        is_open = fail(why, [&] { return Miss{this, 0, {"a cordon", uncordon}}; });
    }
    return is_open;
}

}  // namespace gpuspec::verdict
