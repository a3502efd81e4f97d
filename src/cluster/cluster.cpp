#include "gpuspec/cluster/cluster.hpp"

#include <set>

#include "gpuspec/platform/pools.hpp"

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

/// Among numbers of one length, the order of names is that of the numbers. So the first of each length
/// suffice.
void add_first_names(const std::string& pool, Members members, std::int64_t most, Strings& names) {
    std::int64_t at = 0;
    for (std::int64_t longer = 10; at < members.count; longer *= 10) {
        const std::int64_t end = std::clamp<std::int64_t>(
            (longer - members.first + members.step - 1) / members.step, at, members.count);
        for (std::int64_t index = at; index < std::min(end, at + most); ++index) {
            names.push_back(platform::node_name(pool, members.first + index * members.step));
        }
        at = end;
    }
}

}  // namespace

Cluster::Cluster(Snapshot snapshot) : snapshot_(in_order(std::move(snapshot))), devices_(snapshot_) {
    index_nodes();
    empty_ = Usage(nodes(), resources_.size(), devices_.unused());
    // A live node with the name of a pool's node is that node.
    for (const ClusterNode& node : nodes()) {
        if (const auto twin = find_pool_node(node.name, empty_)) {
            empty_.remove(*twin);
        }
    }
    index_pods();
    current_ = empty_;
    empty_.has_passing_pods = false;
    std::set<std::string> lasting;
    for (const RunningPod& pod : snapshot_.pods) {
        book(pod, 1, current_);
        if (pod.tenure != Tenure::Passing) {
            book(pod, 1, empty_);
            lasting.insert(pod.title());
        }
    }
    for (const Allocation& allocation : snapshot_.allocations) {
        devices_.book(allocation, 1, current_.devices());
        if (allocation.users.empty()) {
            continue;
        }
        const std::string user = allocation.claim.namespace_name + "/" + allocation.users.front();
        allocations_by_first_user_.emplace(user, &allocation);
        if (lasting.contains(user)) {
            devices_.book(allocation, 1, empty_.devices());
        }
    }
}

void Cluster::index_nodes() {
    std::set<std::string_view> names{"pods"};
    std::map<std::string, std::size_t> groups;
    for (const ClusterNode& node : nodes()) {
        for (const auto& amount : node.allocatable) {
            names.insert(amount.first);
        }
        if (!node.pool.empty()) {
            templates_by_pool_.emplace(node.pool, taint_groups_.size());
        }
        std::string taints;
        for (const kube::Taint& taint : node.taints) {
            taints += taint.to_string() + " ";
        }
        taint_groups_.push_back(groups.emplace(taints, groups.size()).first->second);
        if (node.manager) {
            append_unique(platforms_, *node.manager);
        }
        has_cards_ = has_cards_ || !node.cards.empty();
    }
    resources_.assign(names.begin(), names.end());
    for (const ClusterNode& node : nodes()) {
        for (const std::string& name : resources_) {
            allocatable_.push_back(node.amount_of(name));
        }
    }
}

void Cluster::index_pods() {
    PodIndex::Pods on_nodes;
    for (const RunningPod& pod : snapshot_.pods) {
        for (const std::string& owner : pod.owners) {
            pods_by_owner_.emplace(pod.namespace_name + "/" + owner, &pod);
        }
        const auto host = host_of_pod_.emplace_back(find_host(pod.node, empty_));
        if (!host) {
            continue;
        }
        on_nodes.push_back(&pod);
        pods_by_host_.resize(std::max(pods_by_host_.size(), *host + 1));
        pods_by_host_[*host].push_back(&pod);
        if (pod.tenure == Tenure::DaemonSet) {
            daemon_pods_.push_back(&pod);
        }
        if (pod.tenure != Tenure::Static) {
            lowest_priority_ = std::min(lowest_priority_, pod.priority);
        }
    }
    pod_index_ = PodIndex(std::move(on_nodes));
}

std::optional<std::size_t> Cluster::find_pool_node(std::string_view name, Usage& usage) const {
    const std::size_t dash = name.rfind('-');
    const auto number = parse_integer(name.substr(dash + 1));
    if (!number || std::to_string(*number) != name.substr(dash + 1)) {
        return std::nullopt;
    }
    for (auto [entry, end] = templates_by_pool_.equal_range(name.substr(0, dash)); entry != end; ++entry) {
        if (const auto host = usage.single_out(entry->second, *number)) {
            return host;
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> Cluster::find_host(std::string_view name, Usage& usage) const {
    const auto found = std::ranges::lower_bound(nodes(), name, std::less(), &ClusterNode::name);
    if (found != nodes().end() && found->name == name && found->pool.empty()) {
        return found - nodes().begin();
    }
    return find_pool_node(name, usage);
}

std::string Cluster::name_of(const Host& host) const {
    const ClusterNode& node = nodes()[host.node];
    return node.pool.empty() ? node.name : platform::node_name(node.pool, host.members.first);
}

Strings Cluster::first_names(const Usage& usage, const Hosts& hosts, std::size_t most) const {
    Strings names;
    std::size_t live = 0;
    for (const std::size_t host : hosts) {
        const ClusterNode& node = nodes()[usage[host].node];
        if (!node.pool.empty()) {
            add_first_names(node.pool, usage[host].members, static_cast<std::int64_t>(most), names);
        } else if (live++ < most) {
            names.push_back(node.name);
        }
    }
    std::ranges::sort(names);
    names.resize(std::min(names.size(), most));
    return names;
}

std::span<const RunningPod* const> Cluster::pods_on(std::size_t host) const {
    return host < pods_by_host_.size() ? pods_by_host_[host] : std::span<const RunningPod* const>();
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
    const std::optional<std::size_t> found = host_of(pod);
    if (!found) {
        return;
    }
    const std::size_t host = *found;
    const auto add = [&](std::string_view name, std::int64_t amount) {
        if (const auto resource = find_resource(name)) {
            usage.add_amount(host, *resource, sign * amount);
        }
    };
    add("pods", 1);
    for (const auto& [name, amount] : pod.requests) {
        add(name, amount);
    }
    const std::vector<Card>& cards = nodes()[usage[host].node].cards;
    for (const CardUse& use : pod.cards) {
        if (const auto card = std::ranges::find(cards, use.id, &Card::id); card != cards.end()) {
            CardLoad& load = usage.cards(host)[static_cast<std::size_t>(card - cards.begin())];
            load = {load.tasks + sign, load.memory_mib + sign * use.memory_mib,
                    load.cores + sign * use.cores};
        }
    }
}

std::vector<const RunningPod*> Cluster::pods_of(const ObjectRef& object) const {
    std::vector<const RunningPod*> own;
    for (auto [entry, end] = pods_by_owner_.equal_range(object.namespace_name + "/" + object.title());
         entry != end; ++entry) {
        own.push_back(entry->second);
    }
    if (object.kind == "Pod") {
        for (const RunningPod& pod : std::ranges::equal_range(
                 snapshot_.pods, std::tie(object.namespace_name, object.name), std::less(),
                 [](const RunningPod& each) { return std::tie(each.namespace_name, each.name); })) {
            own.push_back(&pod);
        }
    }
    return own;
}

void Cluster::evict(const RunningPod& pod, Usage& usage) const {
    usage.released.insert(&pod);
    book(pod, -1, usage);
}

void Cluster::restore(const RunningPod& pod, Usage& usage) const {
    usage.released.erase(&pod);
    book(pod, 1, usage);
}

std::vector<const RunningPod*> Cluster::release(const ObjectRef& object,
                                                const std::vector<kube::ClaimKey>& kept, Usage& usage) const {
    const std::vector<const RunningPod*> own = pods_of(object);
    std::set<std::string_view> names;
    for (const RunningPod* pod : own) {
        names.insert(pod->name);
    }
    const auto is_own = [&](const std::string& user) { return names.contains(user); };
    std::vector<const RunningPod*> released;
    for (const RunningPod* pod : own) {
        if (!usage.counts(*pod)) {
            continue;
        }
        evict(*released.emplace_back(pod), usage);
        for (auto [entry, end] =
                 allocations_by_first_user_.equal_range(object.namespace_name + "/" + pod->name);
             entry != end; ++entry) {
            const Allocation& allocation = *entry->second;
            if (!is_among(allocation.claim, kept) && std::ranges::all_of(allocation.users, is_own)) {
                devices_.book(allocation, -1, usage.devices());
            }
        }
    }
    return released;
}

std::span<const RunningPod> Cluster::pods_in(const std::string& namespace_name) const {
    return std::ranges::equal_range(snapshot_.pods, namespace_name, std::less(), &RunningPod::namespace_name);
}

const std::vector<std::optional<std::int32_t>>& Cluster::domains(const std::string& label) const {
    const auto [entry, is_new] = domains_.try_emplace(label);
    if (is_new) {
        std::unordered_map<std::string_view, std::int32_t> numbers;
        for (const ClusterNode& node : nodes()) {
            std::optional<std::int32_t>& domain = entry->second.emplace_back();
            if (const auto value = node.labels.find(label); value != node.labels.end()) {
                domain =
                    numbers.emplace(value->second, static_cast<std::int32_t>(numbers.size())).first->second;
            }
        }
    }
    return entry->second;
}

const std::vector<bool>& Cluster::matching(const kube::Requirement& requirement) const {
    const std::string key = join(requirement.values, "\n") + "\n" + requirement.key +
                            static_cast<char>('0' + static_cast<int>(requirement.op)) +
                            (requirement.is_field ? "f" : "");
    const auto [entry, is_new] = matching_.try_emplace(key);
    if (is_new) {
        const kube::Term term{requirement};
        for (const ClusterNode& node : nodes()) {
            entry->second.push_back(kube::matches(term, node.labels, node.name));
        }
    }
    return entry->second;
}

}  // namespace gpuspec::cluster
