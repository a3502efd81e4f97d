#include "gpuspec/cluster/cluster.hpp"

#include <set>

namespace gpuspec::cluster {
namespace {

/// Sorts by `key`. Where files overlap, the later copy of an object wins.
template <class Item, class Key>
void sort_unique(std::vector<Item>& items, Key key) {
    if (std::adjacent_find(items.begin(), items.end(),
                           [&](const Item& a, const Item& b) { return !(key(a) < key(b)); }) == items.end()) {
        return;
    }
    std::reverse(items.begin(), items.end());
    std::stable_sort(items.begin(), items.end(),
                     [&](const Item& a, const Item& b) { return key(a) < key(b); });
    items.erase(std::unique(items.begin(), items.end(),
                            [&](const Item& a, const Item& b) { return key(a) == key(b); }),
                items.end());
}

Snapshot in_order(Snapshot snapshot) {
    sort_unique(snapshot.nodes, [](const ClusterNode& node) { return std::tie(node.name); });
    sort_unique(snapshot.pods,
                [](const RunningPod& pod) { return std::tie(pod.namespace_name, pod.name, pod.node); });
    sort_unique(snapshot.allocations,
                [](const Allocation& allocation) { return std::tie(allocation.claim); });
    return snapshot;
}

}  // namespace

Cluster::Cluster(Snapshot snapshot)
    : snapshot_(in_order(std::move(snapshot))),
      devices_(snapshot_),
      first_card_{0},
      pods_by_node_(nodes().size()) {
    std::set<std::string_view> names{"pods"};
    std::map<std::string, std::size_t> groups;
    for (const ClusterNode& node : nodes()) {
        for (const auto& amount : node.allocatable) {
            names.insert(amount.first);
        }
        first_card_.push_back(first_card_.back() + node.cards.size());
        std::string taints;
        for (const kube::Taint& taint : node.taints) {
            taints += taint.to_string() + " ";
        }
        taint_groups_.push_back(groups.emplace(taints, groups.size()).first->second);
        is_gke_ = is_gke_ || platform_of(node) == spec::Platform::Gke;
    }
    resources_.assign(names.begin(), names.end());
    allocatable_.resize(nodes().size() * resources_.size());
    for (std::size_t node = 0; node < nodes().size(); ++node) {
        for (const auto& [name, amount] : nodes()[node].allocatable) {
            allocatable_[slot(node, *find_resource(name))] = amount;
        }
    }

    empty_ = {std::vector<std::int64_t>(allocatable_.size()), std::vector<CardLoad>(first_card_.back()),
              devices_.unused()};
    current_ = empty_;
    for (const RunningPod& pod : snapshot_.pods) {
        if (const auto node = find_node(pod.node)) {
            book(pod, 1, current_);
            pods_by_node_[*node].push_back(&pod);
            for (const std::string& owner : pod.owners) {
                pods_by_owner_.emplace(pod.namespace_name + "/" + owner, &pod);
            }
        }
        if (!pod.repelled.empty()) {
            repelling_.push_back(&pod);
        }
    }
    for (const Allocation& allocation : snapshot_.allocations) {
        devices_.book(allocation, 1, current_.devices);
        if (!allocation.users.empty()) {
            allocations_by_first_user_.emplace(
                allocation.claim.namespace_name + "/" + allocation.users.front(), &allocation);
        }
    }
}

std::optional<std::size_t> Cluster::find_node(std::string_view name) const {
    const auto found = std::ranges::lower_bound(nodes(), name, std::less(), &ClusterNode::name);
    return found != nodes().end() && found->name == name ? std::optional<std::size_t>(found - nodes().begin())
                                                         : std::nullopt;
}

std::optional<std::size_t> Cluster::find_resource(std::string_view name) const {
    const auto found = std::lower_bound(resources_.begin(), resources_.end(), name);
    return found != resources_.end() && *found == name
               ? std::optional<std::size_t>(found - resources_.begin())
               : std::nullopt;
}

const Allocation* Cluster::allocation_of(const kube::ClaimKey& claim) const {
    const auto found =
        std::ranges::lower_bound(snapshot_.allocations, claim, std::less(), &Allocation::claim);
    return found != snapshot_.allocations.end() && found->claim == claim ? &*found : nullptr;
}

void Cluster::book(const RunningPod& pod, int sign, Usage& usage) const {
    const std::size_t node = *find_node(pod.node);
    usage.amounts[slot(node, *find_resource("pods"))] += sign;
    for (const auto& [name, amount] : pod.requests) {
        if (const auto resource = find_resource(name)) {
            std::int64_t& used = usage.amounts[slot(node, *resource)];
            used = std::clamp<std::int64_t>(used + sign * amount, 0, std::int64_t{1} << 62U);
        }
    }
    const std::vector<Card>& cards = nodes()[node].cards;
    for (const CardUse& use : pod.cards) {
        if (const auto card = std::ranges::find(cards, use.id, &Card::id); card != cards.end()) {
            CardLoad& load = usage.cards[first_card(node) + static_cast<std::size_t>(card - cards.begin())];
            load = {load.tasks + sign, load.memory_mib + sign * use.memory_mib,
                    load.cores + sign * use.cores};
        }
    }
}

void Cluster::release(const std::string& namespace_name, const std::string& title,
                      const std::vector<kube::ClaimKey>& kept, Usage& usage) const {
    std::vector<const RunningPod*> own;
    for (auto [entry, end] = pods_by_owner_.equal_range(namespace_name + "/" + title); entry != end;
         ++entry) {
        own.push_back(entry->second);
    }
    if (title.starts_with("Pod/")) {
        const std::string name = title.substr(4);
        const auto found = std::ranges::lower_bound(
            snapshot_.pods, std::tie(namespace_name, name), std::less(),
            [](const RunningPod& pod) { return std::tie(pod.namespace_name, pod.name); });
        if (found != snapshot_.pods.end() && found->namespace_name == namespace_name && found->name == name &&
            find_node(found->node)) {
            own.push_back(&*found);
        }
    }
    std::set<std::string_view> names;
    for (const RunningPod* pod : own) {
        names.insert(pod->name);
    }
    const auto is_own = [&](const std::string& user) { return names.contains(user); };
    for (const RunningPod* pod : own) {
        book(*pod, -1, usage);
        for (auto [entry, end] = allocations_by_first_user_.equal_range(namespace_name + "/" + pod->name);
             entry != end; ++entry) {
            const Allocation& allocation = *entry->second;
            if (!is_among(allocation.claim, kept) && std::ranges::all_of(allocation.users, is_own)) {
                devices_.book(allocation, -1, usage.devices);
            }
        }
    }
}

const std::vector<bool>& Cluster::matching(const kube::Requirement& requirement) const {
    const std::string key = join(requirement.values, "\n") + "\n" + requirement.key +
                            static_cast<char>('0' + static_cast<int>(requirement.op)) +
                            (requirement.is_field ? "f" : "");
    const auto [entry, is_new] = matching_.try_emplace(key);
    const kube::Term term{requirement};
    for (std::size_t node = 0; is_new && node < nodes().size(); ++node) {
        entry->second.push_back(kube::matches(term, nodes()[node].labels, nodes()[node].name));
    }
    return entry->second;
}

}  // namespace gpuspec::cluster
