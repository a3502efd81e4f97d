#include "gpuspec/kube/node_pool.hpp"

#include <fmt/core.h>

#include "gpuspec/kube/object.hpp"

namespace gpuspec::kube {
namespace {

std::string text_of(const std::string& key, SetOperator op, Strings values) {
    constexpr std::size_t most_values = 4;
    if (values.size() > most_values) {
        values.resize(most_values);
        values.emplace_back("...");
    }
    return fmt::format("{} {}{}", key, set_operators[op],
                       values.empty() ? "" : " [" + join(values, ", ") + "]");
}

std::optional<PoolRequirement> read_template_label(const document::Entry& label) {
    auto allowed = ValueSet::of(SetOperator::In, {label.value.text()});
    if (!allowed || !label.value.is_scalar() || is_placeholder(label.key) ||
        is_placeholder_of_label(label.key, label.value.text())) {
        return std::nullopt;
    }
    return {{std::string(stable_label(label.key)), std::move(*allowed),
             fmt::format("the label {}={}", label.key, label.value.text()), label.offset}};
}

}  // namespace

std::optional<PoolRequirement> read_pool_requirement(const Node& expression) {
    const std::string& key = expression["key"].text();
    const auto op = set_operators.find(expression["operator"].text());
    const Node& list = expression["values"];
    if (!op || key.empty() || is_placeholder(key) || (list.is_set() && !list.is_list()) ||
        std::ranges::any_of(list.items(), [&](const Node& value) {
            return !value.is_scalar() || is_placeholder_of_label(key, value.text());
        })) {
        return std::nullopt;
    }
    auto allowed = ValueSet::of(*op, list.texts());
    if (!allowed) {
        return std::nullopt;
    }
    return {{std::string(stable_label(key)), std::move(*allowed), text_of(key, *op, list.texts()),
             expression["key"].offset(), expression["minValues"].integer().value_or(0)}};
}

bool is_node_pool(const Node& object) {
    return is_kind(object, "karpenter.sh", "NodePool");
}

NodePool read_node_pool(const Node& object) {
    const Node& node = object["spec"]["template"];
    const Node& node_class = node["spec"]["nodeClassRef"];
    NodePool pool{.name = name_of(object),
                  .class_group = node_class.has("group") ? node_class["group"].text()
                                                         : std::string(group_of(node_class)),
                  .class_kind = node_class["kind"].text(),
                  .class_name = node_class["name"].text(),
                  .taints = read_taints(node["spec"]["taints"])};
    const auto add = [&](std::optional<PoolRequirement> requirement) {
        if (requirement) {
            pool.requirements.push_back(std::move(*requirement));
        } else {
            pool.has_unread_requirements = true;
        }
    };
    for (const document::Entry& label : node["metadata"]["labels"].entries()) {
        add(read_template_label(label));
    }
    for (const Node& expression : node["spec"]["requirements"].items()) {
        add(read_pool_requirement(expression));
    }
    for (const document::Entry& limit : object["spec"]["limits"].entries()) {
        if (const auto amount = limit.value.quantity()) {
            pool.limits.emplace(limit.key, *amount);
        }
    }
    return pool;
}

std::string_view stable_label(std::string_view key) {
    constexpr std::pair<std::string_view, std::string_view> aliases[] = {
        {"beta.kubernetes.io/arch", arch_label},
        {"beta.kubernetes.io/os", os_label},
        {"beta.kubernetes.io/instance-type", instance_type_label},
        {"failure-domain.beta.kubernetes.io/region", region_label},
        {"failure-domain.beta.kubernetes.io/zone", zone_label},
        {"topology.ebs.csi.aws.com/zone", zone_label},
        {"topology.ebs.csi.eks.amazonaws.com/zone", zone_label},
        {"topology.disk.csi.azure.com/zone", zone_label},
        {"topology.gke.io/zone", zone_label}};
    for (const auto& [alias, stable] : aliases) {
        if (key == alias) {
            return stable;
        }
    }
    return key;
}

ValueSets intersect(std::span<const PoolRequirement> requirements) {
    ValueSets sets;
    for (const PoolRequirement& requirement : requirements) {
        sets[requirement.key].narrow(requirement.allowed);
    }
    return sets;
}

}  // namespace gpuspec::kube
