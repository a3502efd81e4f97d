#include "pool_match.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/karpenter.hpp"
#include "gpuspec/platform/labels.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::LabelSource;
using Kind = Objection::Kind;

/// The devices whose count can depend on the labels that a pod orders.
constexpr std::array set_up_keys{catalog::nvidia_key, describe(catalog::Vendor::Tpu).key};

/// Returns whether the match is to go on.
bool note(std::optional<Objection> objection, Objections* why) {
    if (objection && why != nullptr) {
        append_unique(*why, std::move(*objection));
    }
    return !objection || why != nullptr;
}

bool names_pool(const kube::Requirement& requirement, const Pool& pool) {
    return requirement.key == pool.name_label ||
           is_among(requirement.key, std::array{platform::karpenter_pool_label, platform::gke_class_label});
}

/// Returns whether the match is to go on.
bool match_machine_labels(const Wishes& wishes, Option& option, Objections* why) {
    const Shape& shape = *option.shape;
    for (const kube::Requirement* requirement : wishes.of_machines) {
        if (!shape.node.meets(*requirement)) {
            if (!note(Objection{Kind::Label, Objection::unselected, requirement}, why)) {
                return false;
            }
        } else if (!requirement->accepts(nullptr) && is_among(requirement->key, shape.unknown_labels)) {
            option.doubt = fmt::format("the label {} of {}, which gpuspec's catalog lacks", requirement->key,
                                       shape.machine);
        }
    }
    return true;
}

int distance_without(const std::string& key, const cluster::ClusterNode& node) {
    if (!catalog::mentions_accelerator(key)) {
        return Objection::near;
    }
    if (!node.has_accelerators()) {
        return Objection::unrelated;
    }
    const auto wanted = catalog::describe_key(key);
    const bool has_vendor = !wanted || std::ranges::any_of(node.allocatable, [&](const auto& amount) {
        const auto other = catalog::describe_key(amount.first);
        return amount.second > 0 && other && other->vendor == wanted->vendor;
    });
    return has_vendor ? Objection::near : Objection::other_vendor;
}

}  // namespace

kube::Terms stable_terms(const kube::Terms& selection) {
    kube::Terms terms = selection;
    std::erase(terms, kube::Term());
    for (kube::Term& term : terms) {
        for (kube::Requirement& requirement : term) {
            requirement.key = std::string(kube::stable_label(requirement.key));
        }
    }
    return selection.empty() ? kube::Terms{kube::Term()} : terms;
}

std::int64_t Option::allocatable(std::string_view resource) const {
    const std::int64_t amount = shape->node.amount_of(resource);
    return is_among(resource, set_up_keys) && amount < cluster::unlimited ? amount * devices_per_gpu : amount;
}

bool PoolMatch::repels(const kube::Taint& taint) const {
    return taint.repels() && !pod_.may_gain_tolerations && !kube::is_tolerated(taint, pod_.tolerations);
}

std::optional<Objection> PoolMatch::order_label(const kube::Requirement& requirement, Wishes& wishes) const {
    const LabelSource source = pool_.autoscaler->source_of(pool_, requirement.key);
    if (source == LabelSource::Refused) {
        return Objection{Kind::RefusedLabel, Objection::unselected, &requirement};
    }
    if (requirement.accepts(nullptr) ||
        (requirement.key == kube::hostname_label && requirement.op == kube::Operator::Exists)) {
        return std::nullopt;
    }
    // A DaemonSet's pod starts no node, and comes whenever the label does.
    if (is_daemon_ && !platform::platform_of_label(requirement.key) && !names_pool(requirement, pool_)) {
        wishes.doubt = fmt::format("whether the nodes of {} get the label {} once they run", pool_.title,
                                   requirement.key);
        return std::nullopt;
    }
    const Strings values = requirement.op == kube::Operator::In ? requirement.values : Strings{"true"};
    switch (source) {
    case LabelSource::Unknown:
        wishes.doubt = fmt::format("whether the autoscaler knows that the nodes of {} get the label {}",
                                   pool_.title, requirement.key);
        return std::nullopt;
    case LabelSource::Pod:
        if (!values.empty()) {
            wishes.ordered.emplace(requirement.key, values.front());
            return std::nullopt;
        }
        break;
    case LabelSource::Toleration:
        for (const std::string& value : values) {
            const kube::Taint taint{requirement.key, value};
            const auto is_its = [&](const kube::Toleration& own) {
                return own.key == taint.key && own.tolerates(taint);
            };
            if (pod_.may_gain_tolerations || std::ranges::any_of(pod_.tolerations, is_its)) {
                wishes.ordered.emplace(taint.key, value);
                wishes.taints.push_back(taint);
                return std::nullopt;
            }
        }
        break;
    case LabelSource::Nobody:
    case LabelSource::Refused:
        break;
    }
    const int distance = key_with_value(requirement) != nullptr ? Objection::near : Objection::unselected;
    return Objection{Kind::Label, names_pool(requirement, pool_) ? Objection::other_pool : distance,
                     &requirement};
}

const std::string* PoolMatch::key_with_value(const kube::Requirement& requirement) const {
    const std::string* found = nullptr;
    if (requirement.op != kube::Operator::In || is_among("true", requirement.values)) {
        return found;
    }
    for (const auto& [key, value] : pool_.common.labels) {
        // A label of the site's own is the likelier, and has no domain.
        if (is_among(value, requirement.values) &&
            (found == nullptr || key == pool_.name_label || !contains(key, "/")) &&
            (found == nullptr || contains(*found, "/"))) {
            found = &key;
        }
    }
    return found;
}

std::optional<Objection> PoolMatch::match_label(const kube::Requirement& requirement, Wishes& wishes) const {
    Objection objection{Kind::Label,
                        names_pool(requirement, pool_) ? Objection::other_pool : Objection::unselected,
                        &requirement};
    if (const auto label = pool_.common.labels.find(requirement.key); label != pool_.common.labels.end()) {
        return requirement.accepts(&label->second) ? std::nullopt : std::optional(objection);
    }
    if (pool_.is_opaque) {
        return std::nullopt;
    }
    if (pool_.machine_labels.contains(requirement.key)) {
        wishes.of_machines.push_back(&requirement);
        return std::nullopt;
    }
    const auto choice = pool_.common.choices.find(requirement.key);
    if (choice == pool_.common.choices.end()) {
        return order_label(requirement, wishes);
    }
    if (!choice->second.may_meet(requirement)) {
        return objection;
    }
    kube::ValueSet left = choice->second;
    wishes.of_choices.push_back(&requirement);
    for (const kube::Requirement* each : wishes.of_choices) {
        if (each->key == requirement.key) {
            left.narrow(kube::ValueSet::of(*each));
        }
    }
    return left.is_contradictory() ? std::optional(objection) : std::nullopt;
}

std::optional<Wishes> PoolMatch::match_pool(const kube::Term& term, Objections* why) const {
    const auto objects_if = [&](bool holds, Kind kind, int distance) {
        return holds && !note(Objection{kind, distance}, why);
    };
    const auto selects_it = [&](const kube::Requirement& each) {
        return each.key == pool_.name_label && each.op == kube::Operator::In;
    };
    const bool is_unselected =
        pool_.must_be_selected && !pod_.may_gain_tolerations && std::ranges::none_of(term, selects_it);
    if (objects_if(pool_.standstill.has_value(), Kind::Standstill, Objection::stopped) ||
        objects_if(is_unselected, Kind::Unselected, Objection::far - 1) ||
        objects_if(!pod_.claims.empty() && pool_.autoscaler->ignores_claims, Kind::Claims, Objection::near) ||
        objects_if(pool_.shapes.empty() && !pool_.is_opaque, Kind::NoMachine, Objection::stopped)) {
        return std::nullopt;
    }
    for (const kube::Taint& taint : pool_.common.taints) {
        // Selecting a ComputeClass brings the toleration of its taint.
        if (taint.key != pool_.name_label && repels(taint) &&
            !note(Objection{.kind = Kind::Taint, .taint = taint}, why)) {
            return std::nullopt;
        }
    }
    Wishes wishes{.doubt = pool_.doubt};
    for (const kube::Requirement& requirement : term) {
        if (!note(match_label(requirement, wishes), why)) {
            return std::nullopt;
        }
    }
    return wishes;
}

std::optional<Objection> PoolMatch::match_amount(const std::string& resource, std::int64_t amount,
                                                 Option& option) const {
    const Shape& shape = *option.shape;
    const std::int64_t left = option.allocatable(resource);
    if (left >= amount) {
        option.pods = std::min(option.pods, left / amount);
        return std::nullopt;
    }
    if (!shape.node.cards.empty() && platform::allocator_of_key(resource) != nullptr) {
        return std::nullopt;
    }
    const auto margin = shape.margins.find(resource);
    if (margin != shape.margins.end() && margin->second.most >= amount) {
        option.doubt = margin->second.doubt;
        return std::nullopt;
    }
    if (pool_.autoscaler->may_know_derived_keys && shape.node.devices_of.empty() &&
        shape.node.amount_of(catalog::nvidia_key) > 0) {
        if (const auto key = catalog::describe_key(resource); key && platform::is_derived_key(*key)) {
            option.doubt = fmt::format("whether the autoscaler knows that the nodes of {} get {}",
                                       pool_.title, resource);
            return std::nullopt;
        }
    }
    const bool is_absent = left == 0 && contains(resource, "/") && margin == shape.margins.end();
    return Objection{.kind = is_absent ? Kind::Key : Kind::Amount, .name = resource};
}

std::optional<Option> PoolMatch::match_shape(const Shape& shape, const Wishes& wishes,
                                             Objections* why) const {
    static const std::string pods = "pods";
    Option option{.pool = index_, .shape = &shape, .pods = cluster::unlimited};
    if (pool_.autoscaler->devices_per_gpu != nullptr && !wishes.ordered.empty()) {
        option.devices_per_gpu = pool_.autoscaler->devices_per_gpu(shape, wishes.ordered);
    }
    if (!match_machine_labels(wishes, option, why)) {
        return std::nullopt;
    }
    for (auto request = pod_.requests.rbegin(); request != pod_.requests.rend(); ++request) {
        std::optional<Objection> objection = match_amount(request->first, request->second, option);
        if (objection && objection->kind == Kind::Key && why != nullptr) {
            objection->distance = distance_without(request->first, shape.node);
        }
        if (!note(std::move(objection), why)) {
            return std::nullopt;
        }
    }
    for (const kube::Taint& taint : shape.node.taints) {
        if (repels(taint) && !note(Objection{.kind = Kind::Taint, .taint = taint}, why)) {
            return std::nullopt;
        }
    }
    if (!pod_.claims.empty() && shape.node.devices_of.empty()) {
        option.doubt = fmt::format("the DRA devices that the nodes of {} would publish", pool_.title);
        if (!shape.node.has_accelerators() && !note(Objection{Kind::Key, Objection::unrelated}, why)) {
            return std::nullopt;
        }
    }
    for (const std::string* doubt : {&wishes.doubt, &shape.doubt}) {
        option.doubt = doubt->empty() ? option.doubt : *doubt;
    }
    return note(match_amount(pods, 1, option), why) ? std::optional(std::move(option)) : std::nullopt;
}

std::vector<Option> PoolMatch::suitable() const {
    static const Shape any_shape{.knowledge = Shape::Knowledge::Named};
    std::vector<Option> found;
    for (const kube::Term& term : terms_) {
        std::optional<Wishes> wishes = match_pool(term, nullptr);
        if (!wishes) {
            continue;
        }
        const auto shared = std::make_shared<const Wishes>(std::move(*wishes));
        if (pool_.is_opaque) {
            return {{.pool = index_, .shape = &any_shape, .wishes = shared, .pods = 1, .doubt = pool_.doubt}};
        }
        for (const Shape& shape : pool_.shapes) {
            if (std::optional<Option> option = match_shape(shape, *shared, nullptr)) {
                found.emplace_back(std::move(*option)).wishes = shared;
            }
        }
    }
    return found;
}

const kube::PoolRequirement* PoolMatch::short_of_values(const std::vector<Option>& options) const {
    const auto is_short = [&](const kube::PoolRequirement& requirement) {
        std::set<std::string_view> values;
        for (auto option = options.begin();
             option != options.end() && std::ssize(values) < requirement.min_values; ++option) {
            if (option->shape->node.choices.contains(requirement.key)) {
                return false;
            }
            values.insert(kube::value_of(option->shape->node.labels, requirement.key));
        }
        return std::ssize(values) < requirement.min_values;
    };
    const auto found = std::ranges::find_if(pool_.requirements, is_short);
    return options.empty() || found == pool_.requirements.end() ? nullptr : &*found;
}

std::vector<Option> PoolMatch::options() const {
    std::vector<Option> found = suitable();
    if (short_of_values(found) != nullptr) {
        return {};
    }
    // Where a known machine suits a pod with accelerators, those that nobody names are beside the point.
    if (!pod_.asks.empty()) {
        prefer(found,
               [](const Option& option) { return option.shape->knowledge != Shape::Knowledge::Unnamed; });
    }
    return found;
}

}  // namespace gpuspec::verdict
