#include "gpuspec/cluster/node.hpp"

#include "gpuspec/kube/node_pool.hpp"
#include "gpuspec/platform/nodes.hpp"

namespace gpuspec::cluster {

std::int64_t amount_in(const kube::Amounts& amounts, std::string_view resource) {
    const auto found = amounts.find(resource);
    return found == amounts.end() ? 0 : found->second;
}

std::int64_t ClusterNode::amount_of(std::string_view resource) const {
    return amount_in(allocatable, resource);
}

const std::string* ClusterNode::label(std::string_view key) const {
    auto found = labels.find(key);
    if (found == labels.end() && !pool.empty()) {
        found = labels.find(kube::stable_label(key));
    }
    return found == labels.end() ? nullptr : &found->second;
}

bool ClusterNode::meets(const kube::Requirement& requirement) const {
    if (requirement.is_field) {
        return requirement.accepts(&name);
    }
    const auto open = choices.empty() ? choices.end() : choices.find(kube::stable_label(requirement.key));
    return open != choices.end() ? open->second.may_meet(requirement)
                                 : requirement.accepts(label(requirement.key));
}

bool ClusterNode::meets(const kube::Terms& terms) const {
    return terms.empty() || std::ranges::any_of(terms, [&](const kube::Term& term) {
               return std::ranges::all_of(term, [&](const kube::Requirement& each) { return meets(each); });
           });
}

bool ClusterNode::has_accelerators() const {
    return std::ranges::any_of(allocatable, [](const auto& amount) {
        return amount.second > 0 && contains(amount.first, "/") &&
               catalog::mentions_accelerator(amount.first);
    });
}

void ClusterNode::settle_choices() {
    std::erase_if(choices, [&](const auto& choice) {
        const Strings values =
            choice.second.allows_absence() ? Strings() : choice.second.values().value_or(Strings());
        if (values.size() == 1) {
            labels[choice.first] = values.front();
        }
        return values.size() == 1;
    });
}

void ClusterNode::note_sharing() {
    shares_devices = std::ranges::any_of(allocatable, [&](const auto& amount) {
        return platform::sharing_of(labels, amount.first) != spec::Sharing::None;
    });
}

}  // namespace gpuspec::cluster
