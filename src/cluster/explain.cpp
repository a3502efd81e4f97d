#include <fmt/core.h>

#include "fit.hpp"
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::cluster {
namespace {

constexpr std::size_t most_groups = 3;
constexpr std::size_t most_names = 5;

struct Group {
    std::vector<Miss> misses;
    std::vector<std::size_t> nodes;
    int distance = 0;
};

std::string first_few(Strings names) {
    if (const std::size_t count = names.size(); count > most_names) {
        names.resize(most_names);
        names.push_back(fmt::format("{} more", count - most_names));
    }
    return enumerate(names, "and");
}

std::int64_t amount_on(const ClusterNode& node, std::string_view resource) {
    const auto found = node.allocatable.find(resource);
    return found == node.allocatable.end() ? 0 : found->second;
}

/// The accelerator keys that a node advertises in place of the one asked for.
std::string other_keys(const ClusterNode& node, std::string_view wanted) {
    Strings keys;
    for (const auto& [key, amount] : node.allocatable) {
        if (amount > 0 && key != wanted && contains(key, "/") && catalog::mentions_accelerator(key)) {
            keys.push_back(key);
        }
    }
    return enumerate(keys, "and");
}

/// Splits a lack of devices by what the node has instead, which decides the cure, and scores how near it is.
int refine(const Fit& fit, std::size_t node, Miss& miss) {
    constexpr int far = 100;
    if (miss.kind == Miss::Kind::Name ||
        (miss.kind == Miss::Kind::Devices && miss.reason.starts_with("no device of"))) {
        return far;
    }
    if (miss.kind != Miss::Kind::Resource) {
        // The nodes that the pod selects are the ones that were meant.
        return miss.kind == Miss::Kind::Selector ? 3 : 2;
    }
    const Fit::Need& need = fit.needs()[miss.index];
    if (!contains(need.name, "/") ||
        (need.resource && fit.cluster().allocatable(fit.cluster().slot(node, *need.resource)) > 0)) {
        return 2;
    }
    miss.kind = Miss::Kind::AbsentKey;
    miss.reason =
        catalog::mentions_accelerator(need.name) ? other_keys(fit.cluster().nodes()[node], need.name) : "";
    if (miss.reason.empty() && catalog::mentions_accelerator(need.name) &&
        !fit.cluster().devices().on_node(node).empty()) {
        miss.reason = "DRA devices";
    }
    return miss.reason.empty() && catalog::mentions_accelerator(need.name) ? far : 2;
}

Explanation explain_absent_key(const Fit::Need& need, const std::string& others) {
    const auto wanted = catalog::describe_key(need.name);
    const auto other = catalog::describe_key(others.substr(0, others.find_first_of(" ,")));
    if (need.is_hami_setting) {
        return {fmt::format("no {}, which only HAMi's scheduler understands", need.name),
                "install HAMi, or remove that key"};
    }
    if (others == "DRA devices") {
        return {fmt::format("DRA devices, and no {}", need.name),
                "move the manifest with 'gpuspec render --template FILE --allocator dra'"};
    }
    if (others.empty() || (wanted && other && wanted->vendor != other->vendor)) {
        return {"no " + need.name, "add nodes that have it, and check that their device plugin runs"};
    }
    if (wanted && other && other->partition != wanted->partition && !other->partition.empty()) {
        return {fmt::format("GPUs cut into {} under the mixed MIG strategy, and no {}", others, need.name),
                "ask for one of those keys, or change the nodes' MIG layout"};
    }
    if (wanted && !wanted->partition.empty() && other && other->partition.empty()) {
        return {fmt::format("{}, and no {}", others, need.name),
                fmt::format("partition the GPUs; under the single strategy and on GKE, ask for {} and select "
                            "the profile by label",
                            others)};
    }
    return {"this GPU, but advertise it as " + others,
            fmt::format("ask for {} in place of {}", others, need.name)};
}

Explanation explain_resource(const Fit& fit, const Group& group, const Miss& miss) {
    const Fit::Need& need = fit.needs()[miss.index];

    std::int64_t most = 0;
    for (const std::size_t node : group.nodes) {
        most = std::max(most, amount_on(fit.cluster().nodes()[node], need.name));
    }
    const std::string limit = kube::show_amount(need.name, most);
    const bool is_device = contains(need.name, "/");
    return {
        fmt::format("at most {} of {} allocatable, and the pod needs {}", limit, need.name,
                    kube::show_amount(need.name, need.amount)),
        is_device
            ? fmt::format("ask for at most {} of {} in one pod, which cannot span nodes", limit, need.name)
            : fmt::format("request less than {} of {}; a limit without a request counts as the request",
                          limit, need.name)};
}

Explanation explain_selector(const Fit& fit, const Group& group, const Miss& miss) {
    const kube::Requirement& requirement = fit.requirement(miss.index);
    Strings values;
    for (auto node = group.nodes.begin(); node != group.nodes.end() && values.size() <= most_names; ++node) {
        const ClusterNode& host = fit.cluster().nodes()[*node];
        if (requirement.is_field || host.labels.contains(requirement.key)) {
            append_unique(values, requirement.is_field ? host.name : host.labels.at(requirement.key));
        }
    }
    if (values.empty()) {
        return {fmt::format("no label {}, where the pod needs {}", requirement.key, requirement.to_string()),
                "remove that selector, or label the nodes"};
    }
    if (values.size() > most_names) {
        values.back() = "others";
    }
    return {fmt::format("{}={}, where the pod needs {}", requirement.key, join(values, " or "),
                        requirement.to_string()),
            requirement.op == kube::Operator::In
                ? fmt::format("select {}={}", requirement.key, values.front())
                : "change or remove that selector"};
}

Explanation explain_miss(const Fit& fit, const Group& group, const Miss& miss) {
    switch (miss.kind) {
    case Miss::Kind::Name:
        return {"another name than the pod's nodeName " + fit.demand().node_name,
                "correct nodeName, or remove it"};
    case Miss::Kind::Cordon:
        return {"a cordon", "uncordon a node"};
    case Miss::Kind::Taint: {
        const kube::Taint& taint = fit.cluster().nodes()[group.nodes.front()].taints[miss.index];
        const std::string match = taint.value.empty() || catalog::describe_key(taint.key)
                                      ? "operator: Exists"
                                      : fmt::format("value: \"{}\"", taint.value);
        return {fmt::format("the taint {}, which the pod does not tolerate", taint.to_string()),
                taint.key.starts_with("node.kubernetes.io/")
                    ? "mend the node"
                    : fmt::format("add the toleration {{key: {}, {}, effect: {}}}", taint.key, match,
                                  taint.effect)};
    }
    case Miss::Kind::Selector:
        return explain_selector(fit, group, miss);
    case Miss::Kind::Resource:
        return explain_resource(fit, group, miss);
    case Miss::Kind::AbsentKey:
        return explain_absent_key(fit.needs()[miss.index], miss.reason);
    default:
        return {miss.reason, miss.cure};
    }
}

std::string subject_of(const Fit& fit, const std::vector<std::size_t>& nodes) {
    const std::string& name = fit.cluster().nodes()[nodes.front()].name;
    return nodes.size() == 1 ? fmt::format("1 node ({}) has", name)
                             : fmt::format("{} nodes ({}, ...) have", nodes.size(), name);
}

Strings holders_of(const Fit& fit, std::size_t node, const Miss& miss) {
    const Cluster& cluster = fit.cluster();
    Strings holders;
    for (const RunningPod* pod : cluster.pods_on(node)) {
        const std::string name = pod->namespace_name + "/" + pod->name;
        if (miss.kind == Miss::Kind::Cards && !pod->cards.empty()) {
            holders.push_back(name);
        }
        for (const auto& [resource, amount] : pod->requests) {
            if (miss.kind == Miss::Kind::Resource && resource == fit.needs()[miss.index].name) {
                holders.push_back(fmt::format("{} ({})", name, kube::show_amount(resource, amount)));
            }
        }
    }
    const auto is_here = [&](const AllocatedDevice& device) {
        return is_among(cluster.devices().find(device.id), cluster.devices().on_node(node));
    };
    for (const Allocation& allocation : cluster.snapshot().allocations) {
        if (miss.kind == Miss::Kind::Devices && std::ranges::any_of(allocation.devices, is_here)) {
            holders.push_back(
                allocation.users.empty()
                    ? fmt::format("the claim {}/{}", allocation.claim.namespace_name, allocation.claim.name)
                    : allocation.claim.namespace_name + "/" + allocation.users.front());
        }
    }
    return holders;
}

}  // namespace

Explanation explain_never(Fit& fit) {
    const Cluster& cluster = fit.cluster();
    Usage empty = cluster.empty();
    std::map<std::vector<Miss>, Group> by_misses;
    for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
        std::vector<Miss> misses = fit.misses(node, empty);
        int distance = 0;
        for (Miss& miss : misses) {
            const int score = refine(fit, node, miss);
            distance += score;
            // Of a node without any such device, nothing else is worth telling.
            if (score > 10) {
                misses = {Miss(miss)};
                distance = score;
                break;
            }
        }
        Group& group = by_misses[misses];
        group.distance = distance;
        group.nodes.push_back(node);
    }
    std::vector<Group> groups;
    for (auto& [misses, group] : by_misses) {
        groups.emplace_back(std::move(group)).misses = misses;
    }
    std::ranges::stable_sort(
        groups, {}, [](const Group& group) { return std::pair(group.distance, group.nodes.front()); });

    Strings reasons;
    Strings cures;
    std::int64_t others = 0;
    for (const Group& group : groups) {
        if (reasons.size() == most_groups) {
            others += std::ssize(group.nodes);
            continue;
        }
        Strings parts;
        for (const Miss& miss : group.misses) {
            Explanation explanation = explain_miss(fit, group, miss);
            parts.push_back(group.nodes.size() == 1
                                ? replace_all(explanation.reason, "but advertise it", "but advertises it")
                                : explanation.reason);
            if (reasons.empty()) {
                append_unique(cures, std::move(explanation.cure));
            }
        }
        reasons.push_back(subject_of(fit, group.nodes) + " " + join(parts, ", and also "));
    }
    if (others > 0) {
        reasons.push_back(fmt::format("other reasons rule out {} more", others));
    }
    return {join(reasons, "; "), join(cures, "; ")};
}

Explanation explain_busy(Fit& fit, const std::vector<std::size_t>& capable, Usage& usage) {
    Strings lacking;
    Strings holders;
    for (std::size_t at = 0; at < capable.size() && at < most_names; ++at) {
        for (const Miss& miss : fit.misses(capable[at], usage)) {
            append_unique(lacking, miss.kind == Miss::Kind::Resource ? fit.needs()[miss.index].name
                                   : miss.kind == Miss::Kind::Cards  ? "GPU memory and cores"
                                                                     : "DRA devices");
            for (std::string& holder : holders_of(fit, capable[at], miss)) {
                append_unique(holders, std::move(holder));
            }
        }
    }
    const std::string shortage =
        fmt::format("the {} that could take the pod {} short of {}", count_of(std::ssize(capable), "node"),
                    capable.size() == 1 ? "is" : "are", enumerate(lacking, "and"));
    if (holders.empty()) {
        return {shortage, "add nodes, or lower the replicas or the request"};
    }
    return {fmt::format("{}, held by {}{}", shortage, first_few(holders),
                        capable.size() > most_names ? ", among others" : ""),
            fit.demand().may_preempt
                ? "wait for those pods or add nodes; the pod's priority may also preempt them"
                : "wait for those pods to end, or add nodes"};
}

}  // namespace gpuspec::cluster
