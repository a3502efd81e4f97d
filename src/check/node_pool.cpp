// Karpenter's NodePools that are about accelerators.
#include "gpuspec/kube/node_pool.hpp"

#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/core/suggest.hpp"
#include "pool_machines.hpp"

namespace gpuspec::check {
namespace {

using platform::owner_of_label;
using platform::provisioner_of_class;
using platform::ProvisionerRow;
using Requirements = std::vector<kube::PoolRequirement>;

const Rule conflicting_pool_requirements({
    .name = "conflicting-pool-requirements",
    .summary = "No machine meets all the requirements and labels of a NodePool",
    .explanation =
        "They exclude each other on one label, or name a type, a family or a GPU that never has what another "
        "demands. A name that the catalog lacks proves nothing, and a known family may have gained a size.",
    .source = "Karpenter's scheduler, and the catalog",
    .failing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-gpu-name, operator: In, values: [h100]}\n"
               "      - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g5]}\n",
    .passing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-gpu-name, operator: In, values: [h100]}\n"
               "      - {key: karpenter.k8s.aws/instance-family, operator: In, values: [p5]}\n",
});

const Rule unknown_pool_label({
    .name = "unknown-pool-label",
    .summary = "A NodePool has a near miss of a well-known label",
    .explanation = "In Karpenter's own domains the API server rejects it. Anywhere else it counts as a label "
                   "of the user's and narrows nothing, which is a warning.",
    .source = "The NodePool CRDs of Karpenter's AWS and Azure providers",
    .failing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-gpu-names, operator: In, values: [l4]}\n",
    .passing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-gpu-name, operator: In, values: [l4]}\n",
    .fix = "Writes the real label, in Karpenter's own domains and if only one is near.",
});

const Rule label_of_another_provisioner({
    .name = "label-of-another-provisioner",
    .severity = Severity::Warning,
    .summary = "A NodePool picks machines by a label that its node class does not know",
    .explanation =
        "Karpenter on AWS, EKS Auto Mode and Karpenter on Azure each have their own family of labels.",
    .source = "The EKS user guide, and Karpenter's AWS and Azure providers",
    .failing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-gpu-name, operator: In, values: [l4]}\n",
    .passing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: eks.amazonaws.com/instance-gpu-name, operator: In, values: [l4]}\n",
});

const Rule ineffective_pool_limit({
    .name = "ineffective-pool-limit",
    .severity = Severity::Warning,
    .summary = "A NodePool's limit names a resource that no node has",
    .explanation = "It caps nothing. A limit takes the bare key, without the `requests.` of a ResourceQuota.",
    .source = "Karpenter's scheduler",
    .failing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  limits: {nvidia.com/gpus: 8}\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g6]}\n",
    .passing = "apiVersion: karpenter.sh/v1\n"
               "kind: NodePool\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  limits: {nvidia.com/gpu: 8}\n"
               "  template:\n"
               "    spec:\n"
               "      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}\n"
               "      requirements:\n"
               "      - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g6]}\n",
    .fix = "Writes the real key, so the limit takes effect.",
});

constexpr std::string_view common_labels[] = {kube::instance_type_label, platform::capacity_type_label,
                                              kube::arch_label, kube::zone_label, kube::region_label};

/// The CRD allows 100 requirements and 100 labels.
constexpr std::size_t most_requirements = 200;

/// Whether a label's value is a type, a family or a category of machines with accelerators.
bool names_accelerated_machines(std::string_view key, const std::string& value) {
    const std::string_view family = std::string_view(value).substr(0, value.find('.'));
    const std::string_view category = family.substr(0, family.find_first_of("0123456789"));
    return (contains(key, "instance") || contains(key, "sku")) &&
           (is_among(category, Strings{"g", "gr", "p", "inf", "trn", "dl", "N"}) ||
            value.starts_with("Standard_N") || catalog::find_machine(value) != nullptr);
}

bool is_about_accelerators(const Context& context, const kube::NodePool& pool) {
    const auto names_any = [&](const kube::PoolRequirement& requirement) {
        return catalog::mentions_accelerator(requirement.key) ||
               std::ranges::any_of(requirement.allowed.values().value_or(Strings()),
                                   [&](const std::string& value) {
                                       return names_accelerated_machines(requirement.key, value);
                                   });
    };
    // One that could not be read is still told by its key.
    const auto has_key = [](const Node& item) { return catalog::mentions_accelerator(item["key"].text()); };
    return std::ranges::any_of(pool.requirements, names_any) ||
           std::ranges::any_of(context.object["spec"]["template"]["spec"]["requirements"].items(), has_key) ||
           std::ranges::any_of(
               pool.taints,
               [](const kube::Taint& taint) { return catalog::mentions_accelerator(taint.key); }) ||
           std::ranges::any_of(pool.limits,
                               [&](const auto& limit) { return context.is_accelerator_key(limit.first); });
}

/// The well-known labels that an unknown one is a slip for, or lacks the domain or the `instance-` of.
Strings intended_pool_labels(const std::string& key) {
    Strings misplaced;
    Strings known(std::begin(common_labels), std::end(common_labels));
    for (const ProvisionerRow& row : platform::provisioners()) {
        for (const std::string_view name : row.labels) {
            known.push_back(std::string(row.stem()).append(name));
            const std::string_view own_part = std::string_view(known.back()).substr(row.domain().size());
            const bool has_wrong_domain =
                key.starts_with("karpenter.") && key.ends_with(own_part) && owner_of_label(key) == nullptr;
            if (has_wrong_domain || key == fmt::format("{}/{}", row.domain(), name)) {
                misplaced.push_back(known.back());
            }
        }
    }
    if (!misplaced.empty() || is_among(kube::stable_label(key), known)) {
        return misplaced;
    }
    const Strings nearest = nearest_names(key, known);
    if (nearest.empty()) {
        return {};
    }
    // Among short names, two letters make another word: `sku-zone`, `sku-name`.
    const std::string& meant = nearest.front();
    const std::size_t last_word = meant.size() - meant.find_last_of("-/") - 1;
    return edit_distance(to_lower(key), meant) <= (last_word > 5 ? 2 : 1) ? nearest : Strings();
}

void check_key(const Context& context, const kube::NodePool& pool, const std::string& key, Offset offset) {
    // Other clouds' providers have labels much like those of AWS.
    if (pool.states_class() && provisioner_of_class(pool) == nullptr) {
        return;
    }
    Strings meant = intended_pool_labels(key);
    if (meant.empty()) {
        return;
    }
    const auto suits_pool = [&](const std::string& label) {
        return owner_of_label(label) == nullptr || owner_of_label(label) == provisioner_of_class(pool);
    };
    prefer(meant, suits_pool);
    // In any other domain it may be a label of the user's, which pods select.
    const bool is_rejected = platform::is_in_karpenter_domain(key);
    const bool is_certain = is_rejected && meant.size() == 1 && suits_pool(meant.front());
    context.report(unknown_pool_label, is_rejected ? Severity::Error : Severity::Warning, offset,
                   "Karpenter knows no label " + key, fmt::format("did you mean {}?", meant.front()),
                   is_certain ? respelling(offset, key, meant.front()) : nullptr);
}

void check_provisioner(const Context& context, const ProvisionerRow& own, const Node& key) {
    const ProvisionerRow* owner = owner_of_label(key.text());
    if (owner == nullptr || owner == &own) {
        return;
    }
    context.report(label_of_another_provisioner, key.offset(),
                   fmt::format("{} is a label of {}, and the node class is one of {}", key.text(),
                               owner->title, own.title),
                   own.cure_for(key.text()));
}

/// Only a label that machines bring has fixed values. Any other has those that the pool gives it.
void check_values(const Context& context, const std::string& key, std::span<const Node> values,
                  bool is_needed) {
    if (is_needed &&
        (owner_of_label(key) != nullptr || kube::stable_label(key) == kube::instance_type_label)) {
        check_label_values(context, key, values);
        return;
    }
    for (const Node& value : values) {
        check_string(context, value, "a label value");
    }
}

void check_requirement(const Context& context, const kube::NodePool& pool, const Node& expression) {
    const Node& key = expression["key"];
    const Node& values = expression["values"];
    if (!expression.is_map() || context.is_opaque(key) || context.is_opaque(expression["operator"]) ||
        context.is_opaque(values)) {
        return;
    }
    check_key(context, pool, key.text(), key.offset());
    if (const ProvisionerRow* provisioner = provisioner_of_class(pool)) {
        check_provisioner(context, *provisioner, key);
    }
    const auto op = kube::set_operators.find(expression["operator"].text());
    if (!op) {
        context.report(invalid_selector, expression.offset(),
                       quote(expression["operator"].text()) + " is no operator of a NodePool",
                       "use " + enumerate(kube::set_operators.all()),
                       respell_word(expression["operator"], kube::set_operators.all()));
    } else if (!kube::ValueSet::of(*op, values.texts()) &&
               std::ranges::none_of(values.texts(), kube::is_placeholder_name)) {
        context.report(invalid_selector, expression.offset(),
                       fmt::format("the operator {} takes a list of {}", kube::set_operators[*op],
                                   op == kube::SetOperator::In ? "values" : "one whole number"),
                       "correct the values, or the operator");
    } else {
        check_values(context, key.text(), values.items(), op == kube::SetOperator::In);
    }
}

/// Drops each requirement without which the rest still conflict.
template <class Conflicts>
Requirements needed_for_conflict(Requirements requirements, Conflicts conflicts) {
    for (std::size_t index = requirements.size(); index-- > 0;) {
        Requirements rest = requirements;
        rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(index));
        if (conflicts(kube::intersect(rest))) {
            requirements = std::move(rest);
        }
    }
    return requirements;
}

void report_conflict(const Context& context, const Requirements& requirements, std::string help) {
    Strings texts;
    for (const kube::PoolRequirement& requirement : requirements) {
        texts.push_back(requirement.text);
    }
    context.report(conflicting_pool_requirements, requirements.back().offset,
                   fmt::format("no node of the pool can have {}{}", texts.size() == 2 ? "both " : "",
                               enumerate(texts, "and")),
                   std::move(help));
}

void check_conflicts(const Context& context, const kube::NodePool& pool) {
    if (pool.requirements.size() > most_requirements) {
        return;
    }
    Requirements rest = pool.requirements;
    for (const auto& each : kube::intersect(pool.requirements)) {
        if (each.second.is_contradictory()) {
            const auto others = std::ranges::stable_partition(
                rest, [&](const kube::PoolRequirement& r) { return r.key == each.first; });
            const auto conflicts = [](const kube::ValueSets& sets) {
                return !sets.empty() && sets.begin()->second.is_contradictory();
            };
            report_conflict(context, needed_for_conflict({rest.begin(), others.begin()}, conflicts),
                            "a pool's requirements and labels must all hold; list alternatives as the values "
                            "of one requirement");
            rest.erase(rest.begin(), others.begin());
        }
    }
    const ProvisionerRow* row = platform::provisioner_of(pool);
    if (row == nullptr) {
        return;
    }
    const PoolMachines& machines = PoolMachines::of(row->provisioner);
    std::erase_if(rest, [&](const kube::PoolRequirement& r) { return !machines.is_judged(r.key); });
    const auto conflicts = [&](kube::ValueSets sets) {
        return machines.disproof(std::move(sets)).has_value();
    };
    if (conflicts(kube::intersect(rest))) {
        rest = needed_for_conflict(std::move(rest), conflicts);
        report_conflict(context, rest, machines.disproof(kube::intersect(rest)).value_or(""));
    }
}

void check_limits(const Context& context) {
    const Node& limits = context.object["spec"]["limits"];
    for (const Entry& limit : limits.entries()) {
        if (const std::string key = key_of_quota(context, limit.key); !key.empty() && key != limit.key) {
            context.report(ineffective_pool_limit, limit.offset,
                           fmt::format("no node has {}, so this limit caps nothing", limit.key),
                           "write " + key, respelling(limit, certain_key_of_quota(context, limit.key)));
        }
    }
}

}  // namespace

void check_node_pool(const Context& context) {
    if (!kube::is_node_pool(context.object)) {
        return;
    }
    check_limits(context);
    const kube::NodePool pool = kube::read_node_pool(context.object);
    if (!is_about_accelerators(context, pool)) {
        return;
    }
    const Node& node = context.object["spec"]["template"];
    for (const Entry& label : node["metadata"]["labels"].entries()) {
        if (!context.is_opaque(label.key, label.offset)) {
            check_key(context, pool, label.key, label.offset);
            check_values(context, label.key, {&label.value, 1}, true);
        }
    }
    for (const Node& expression : node["spec"]["requirements"].items()) {
        check_requirement(context, pool, expression);
    }
    check_conflicts(context, pool);
}

}  // namespace gpuspec::check
