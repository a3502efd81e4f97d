// Why a pool starts no node for a pod.
#include <fmt/core.h>

#include "node_filters.hpp"
#include "pool_match.hpp"

namespace gpuspec::verdict {
namespace {

using Kind = Objection::Kind;

int distance_of(const Objections& objections) {
    int distance = 0;
    for (const Objection& objection : objections) {
        const bool is_plain_miss =
            objection.kind == Kind::Label && objection.distance == Objection::unselected;
        distance += is_plain_miss ? static_cast<int>(verdict::distance_of(*objection.requirement))
                                  : objection.distance;
    }
    return distance;
}

std::string name_machines(const std::vector<const Shape*>& shapes) {
    Strings names;
    for (const Shape* shape : shapes) {
        if (!shape->machine.empty()) {
            append_unique(names, shape->machine);
        }
    }
    return names.size() > 2 ? fmt::format("{} and {} others", names.front(), names.size() - 1)
                            : enumerate(names, "and");
}

}  // namespace

std::string PoolMatch::because_of_requirements() const {
    Strings texts;
    for (const kube::PoolRequirement& requirement : pool_.requirements) {
        texts.push_back(requirement.text);
    }
    prefer(texts, [](const std::string& text) { return !text.starts_with("kubernetes.io/"); });
    return texts.empty() ? "" : fmt::format(" (it requires {})", first_few(texts));
}

Explanation PoolMatch::explain_label(const kube::Requirement& requirement,
                                     const std::vector<const Shape*>& shapes) const {
    const std::string& key = requirement.key;
    Strings values;
    bool is_open = false;
    const auto gather = [&](const cluster::ClusterNode& node) {
        if (const std::string* value = node.label(key)) {
            append_unique(values, *value);
        } else if (const auto choice = node.choices.find(key); choice != node.choices.end()) {
            is_open = true;
            for (const std::string& each : choice->second.values().value_or(Strings())) {
                append_unique(values, each);
            }
        }
    };
    gather(pool_.common);
    for (const Shape* shape : shapes) {
        gather(shape->node);
    }
    const bool is_of_machine = pool_.machine_labels.contains(key);
    if (values.empty() && !is_open) {
        const std::string* other = key_with_value(requirement);
        return {fmt::format("{} label {}, where the pod needs {}",
                            is_of_machine ? "has no machine with the" : "declares no", key,
                            requirement.to_string()),
                other != nullptr ? fmt::format("did you mean {}={}?", *other, pool_.common.labels.at(*other))
                                 : pool_.autoscaler->label_cure(pool_, key)};
    }
    const std::string widen = "let a pool have such nodes";
    const std::string cure = values.empty() || requirement.op != kube::Operator::In
                                 ? either("change that selector", widen)
                                 : cure_selector(requirement, values, widen);
    return {values.empty()
                ? fmt::format("has other requirements on {} than the pod, which needs {}", key,
                              requirement.to_string())
                : fmt::format("has only {}={}{}, where the pod needs {}", key, first_few(values, "or"),
                              is_of_machine ? because_of_requirements() : "", requirement.to_string()),
            cure};
}

Explanation PoolMatch::explain_key(std::string_view key, const std::vector<const Shape*>& shapes) const {
    Strings others;
    for (const Shape* shape : shapes) {
        for (const auto& [name, amount] : shape->node.allocatable) {
            if (amount > 0 && name != key && contains(name, "/") &&
                catalog::mentions_accelerator(name) == catalog::mentions_accelerator(key)) {
                append_unique(others, name);
            }
        }
    }
    if (key.empty() || (others.empty() && catalog::mentions_accelerator(key))) {
        return {"has no machine with accelerators" + because_of_requirements(),
                "add a pool of machines that have them"};
    }
    const std::string machines = name_machines(shapes);
    const std::string cure = pool_.autoscaler->resource_cure(pool_, key);
    if (others.empty() || !catalog::mentions_accelerator(key)) {
        return {fmt::format("has no suitable machine with {}", key), cure};
    }
    return {fmt::format("expects no {} on {}, only {}", key, machines.empty() ? "its nodes" : machines,
                        enumerate(others, "and")),
            fmt::format("ask for {}, or {}", enumerate(others), cure)};
}

Explanation PoolMatch::explain_amount(std::string_view resource, const std::vector<const Shape*>& shapes,
                                      const Wishes& wishes) const {
    const auto amount_on = [&](const Shape* shape) {
        const auto per_gpu = pool_.autoscaler->devices_per_gpu;
        const Option option{.shape = shape,
                            .devices_per_gpu = per_gpu != nullptr ? per_gpu(*shape, wishes.ordered) : 1};
        const auto margin = shape->margins.find(resource);
        return option.allocatable(resource) > 0 || margin == shape->margins.end()
                   ? option.allocatable(resource)
                   : margin->second.most;
    };
    const Shape* largest = *std::ranges::max_element(shapes, {}, amount_on);
    const bool is_one_of_several =
        !largest->machine.empty() && (shapes.size() == 1 || amount_on(*std::ranges::min_element(
                                                                shapes, {}, amount_on)) < amount_on(largest));
    const std::string most = kube::show_amount(resource, amount_on(largest));
    const auto asked = pod_.requests.find(resource);
    const std::string cure = pool_.autoscaler->resource_cure(pool_, resource);
    if (asked == pod_.requests.end()) {
        return {"leaves no room for a pod beside its DaemonSets", cure};
    }
    if (amount_on(largest) == 0) {
        return {fmt::format("leaves no {} to a pod", resource), cure};
    }
    return {fmt::format("leaves at most {} of {} to a pod{}{}, and it needs {}", most, resource,
                        is_among(resource, largest->taken_by_daemons) ? " beside its DaemonSets" : "",
                        is_one_of_several ? ", on " + largest->machine : "",
                        kube::show_amount(resource, asked->second)),
            fmt::format("request at most {} of {}, or {}", most, resource, cure)};
}

Explanation PoolMatch::explain(const Objection& objection, const std::vector<const Shape*>& shapes,
                               const Wishes& wishes) const {
    switch (objection.kind) {
    case Kind::Standstill:
        return pool_.standstill.value_or(Explanation());
    case Kind::Unselected:
        return {"takes only pods that select it", fmt::format("select {}={}", pool_.name_label, pool_.name)};
    case Kind::Claims:
        return {"starts no node for a pod with DRA claims, which Karpenter ignores by default",
                "ask for a resource key, or keep the nodes running; see also Karpenter's setting "
                "IGNORE_DRA_REQUESTS"};
    case Kind::Taint: {
        const Explanation words = explain_taint(objection.taint.value_or(kube::Taint()));
        return {"has " + words.reason, words.cure + ", or take the taint off the pool"};
    }
    case Kind::Label:
        return explain_label(*objection.requirement, shapes);
    case Kind::RefusedLabel:
        return {fmt::format("starts no node for a pod that selects by {}", objection.requirement->key),
                "remove that selector, or correct its key"};
    case Kind::NoMachine:
        return {"allows no machine at all" + because_of_requirements(), "loosen its requirements"};
    case Kind::Key:
        return explain_key(objection.name, shapes);
    case Kind::Amount:
        return explain_amount(objection.name, shapes, wishes);
    case Kind::FewValues:
        break;
    }
    return {fmt::format("has fewer suitable values of {} than its minValues", objection.name),
            "lower minValues, or let the pod take more machines"};
}

std::optional<NearMiss> PoolMatch::nearest(int bound) const {
    struct Candidate {
        Objections objections;
        std::vector<const Shape*> shapes;
        Wishes wishes;
    };
    std::optional<Candidate> best;
    const auto offer = [&](const Objections& objections, const Shape* shape, const Wishes& wishes) {
        // A machine that nobody names explains the least.
        const int distance =
            distance_of(objections) + (shape != nullptr && shape->knowledge == Shape::Knowledge::Unnamed
                                           ? 2 * Objection::unselected
                                           : 0);
        if (distance < bound) {
            best = {objections, {}, wishes};
            bound = distance;
        }
        if (best && shape != nullptr && distance == bound && objections == best->objections) {
            best->shapes.push_back(shape);
        }
    };
    for (const kube::Term& term : terms_) {
        Objections of_pool;
        const Wishes wishes = match_pool(term, &of_pool).value_or(Wishes());
        if (pool_.shapes.empty()) {
            offer(of_pool, nullptr, wishes);
        }
        for (auto shape = pool_.shapes.begin();
             shape != pool_.shapes.end() && distance_of(of_pool) + (best ? 0 : 1) <= bound; ++shape) {
            Objections all = of_pool;
            match_shape(*shape, wishes, &all);
            if (const kube::PoolRequirement* requirement =
                    all.empty() ? short_of_values(suitable()) : nullptr) {
                all.push_back({.kind = Kind::FewValues, .name = requirement->key});
            }
            offer(all, &*shape, wishes);
        }
    }
    if (!best) {
        return std::nullopt;
    }
    // Of a pool without any such device, nothing else is worth telling.
    prefer(best->objections,
           [](const Objection& objection) { return objection.distance >= Objection::other_vendor; });
    Strings reasons;
    Strings cures;
    for (const Objection& objection : best->objections) {
        Explanation words = explain(objection, best->shapes, best->wishes);
        reasons.push_back(std::move(words.reason));
        append_unique(cures, std::move(words.cure));
    }
    return NearMiss{bound, {pool_.title + " " + join(reasons, ", and also "), join(cures, "; ")}};
}

}  // namespace gpuspec::verdict
