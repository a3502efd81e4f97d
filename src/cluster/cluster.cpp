#include "gpuspec/cluster/cluster.hpp"

#include <set>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/pools.hpp"

namespace gpuspec::cluster {
namespace {

Snapshot in_order(Snapshot snapshot) {
    snapshot.put_in_order();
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

bool is_nvidia_device(const AmountList::value_type& request) {
    const auto key = contains(request.first, "/") ? catalog::describe_key(request.first) : std::nullopt;
    return key && key->is_nvidia();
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
    const auto note = [&](const ClusterNode& node) {
        for (const auto& amount : node.allocatable) {
            names.insert(amount.first);
        }
        if (node.manager) {
            append_unique(platforms_, *node.manager);
        }
        if (!node.cards.empty()) {
            append_unique(card_keepers_, node.card_keeper);
        }
    };
    std::ranges::for_each(nodes(), note);
    for (const Pool& pool : scaling().pools) {
        note(pool.common);
        for (const Shape& shape : pool.shapes) {
            note(shape.node);
        }
    }
    resources_.assign(names.begin(), names.end());
    for (const ClusterNode& node : nodes()) {
        if (!node.pool.empty()) {
            templates_by_pool_.emplace(node.pool, taint_groups_.size());
        }
        index_node(node);
    }
}

void Cluster::index_node(const ClusterNode& node) const {
    std::string taints;
    for (const kube::Taint& taint : node.taints) {
        taints += taint.to_string() + " ";
    }
    taint_groups_.push_back(groups_of_taints_.emplace(taints, groups_of_taints_.size()).first->second);
    for (const std::string& name : resources_) {
        allocatable_.push_back(node.amount_of(name));
    }
}

std::size_t Cluster::new_node(const std::string& signature, const std::function<ClusterNode()>& make) const {
    const auto [entry, is_new] = new_nodes_by_signature_.try_emplace(signature, count_nodes());
    if (is_new) {
        const ClusterNode& node = new_nodes_.emplace_back(make());
        index_node(node);
        devices_.add_node(find_node(node.devices_of));
    }
    return entry->second;
}

std::size_t Cluster::node_of(std::size_t pool, const Shape& shape) const {
    const Pool& own = scaling().pools[pool];
    return new_node(std::to_string(pool) + " " + std::to_string(&shape - own.shapes.data()),
                    [&] { return own.node_of(shape); });
}

std::optional<std::size_t> Cluster::find_node(std::string_view name) const {
    const auto found = std::ranges::lower_bound(nodes(), name, std::less(), &ClusterNode::name);
    return found != nodes().end() && found->name == name ? std::optional<std::size_t>(found - nodes().begin())
                                                         : std::nullopt;
}

std::size_t Cluster::add_spare(std::size_t index, std::int64_t count, Usage& usage) const {
    return usage.add_spare(index, count, node(index).cards.size(),
                           devices_.on_node(index).empty() ? std::nullopt : std::optional(devices_.unused()));
}

std::int64_t Cluster::left_of(std::size_t limit, const Usage& usage) const {
    const auto charged = usage.limit_charges.find(limit);
    const Limit& whole = scaling().limits[limit];
    return whole.most - whole.used - (charged == usage.limit_charges.end() ? 0 : charged->second);
}

std::int64_t Cluster::headroom(const Pool& pool, const kube::Amounts& capacity, const std::string* zone,
                               const Usage& usage) const {
    std::int64_t in_all = unlimited;
    std::optional<std::int64_t> in_zones;
    for (const std::size_t index : pool.limits) {
        const Limit& limit = scaling().limits[index];
        const std::int64_t cost = amount_in(capacity, limit.resource);
        const std::int64_t count =
            cost > 0 ? std::max<std::int64_t>(left_of(index, usage), 0) / cost : unlimited;
        if (is_overdrawn(index, usage)) {
            return 0;
        }
        if (limit.zone.empty()) {
            in_all = std::min(in_all, count);
        } else if (zone == nullptr || *zone == limit.zone) {
            in_zones = in_zones.value_or(0) + count;
        }
    }
    return std::min(in_all, in_zones.value_or(unlimited));
}

std::int64_t Cluster::headroom(const ClusterNode& node, const Usage& usage) const {
    return node.origin ? headroom(scaling().pools[node.origin->pool], node.capacity,
                                  node.label(kube::zone_label), usage)
                       : 0;
}

void Cluster::charge(const ClusterNode& node, std::int64_t count, Usage& usage) const {
    if (!node.origin) {
        return;
    }
    for (const std::size_t index : scaling().pools[node.origin->pool].limits) {
        const Limit& limit = scaling().limits[index];
        if (limit.zone.empty() || limit.zone == kube::value_of(node.labels, kube::zone_label)) {
            usage.limit_charges[index] += count * amount_in(node.capacity, limit.resource);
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
        has_gpu_pod_on_default_runtime_ =
            has_gpu_pod_on_default_runtime_ ||
            (pod.runs_on_default_runtime && std::ranges::any_of(pod.requests, is_nvidia_device));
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
    const std::optional<std::size_t> found = find_node(name);
    return found && node(*found).pool.empty() ? found : find_pool_node(name, usage);
}

std::string Cluster::name_of(const Host& host) const {
    const ClusterNode& own = node(host.node);
    return own.pool.empty() || own.origin ? own.name : platform::node_name(own.pool, host.members.first);
}

Strings Cluster::first_names(const Usage& usage, const Hosts& hosts, std::size_t most) const {
    Strings names;
    std::size_t live = 0;
    for (const std::size_t host : hosts) {
        const ClusterNode& own = node(usage[host].node);
        if (!own.pool.empty() && !own.origin) {
            add_first_names(own.pool, usage[host].members, static_cast<std::int64_t>(most), names);
        } else if (live++ < most) {
            names.push_back(own.name);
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
        // The pods that share a GPU hold it, and not the one that reserves it for them.
        add(name, name == catalog::nvidia_key && reserves_shared_gpu(pod) ? 0 : amount);
    }
    if (pod.share) {
        add(catalog::nvidia_key, book_share(pod, sign, node(usage[host].node), usage.shared_gpus[host]));
    }
    const std::vector<Card>& cards = node(usage[host].node).cards;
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

const RunningPod* Cluster::find_pod(const std::string& namespace_name, const std::string& name) const {
    const std::span<const RunningPod> pods = pods_in(namespace_name);
    const auto found = std::ranges::lower_bound(pods, name, std::less(), &RunningPod::name);
    return found != pods.end() && found->name == name ? &*found : nullptr;
}

const PluginSurvey& Cluster::plugins() const {
    return plugins_ ? *plugins_ : plugins_.emplace(snapshot_);
}

const Silence* Cluster::silence_of(std::size_t index) const {
    const auto [entry, is_new] = silences_.try_emplace(index);
    std::optional<Silence>& silence = entry->second;
    if (const ClusterNode& own = node(index); is_new && own.pool.empty() && own.assumed.empty() &&
                                              !own.has_accelerators() && devices_.on_node(index).empty()) {
        silence = plugins().find_silence(own);
    }
    return silence ? &*silence : nullptr;
}

const std::vector<std::optional<std::int32_t>>& Cluster::domains(const std::string& label) const {
    auto& [numbers, of_nodes] = domains_[label];
    while (of_nodes.size() < count_nodes()) {
        const std::string* value = node(of_nodes.size()).label(label);
        std::optional<std::int32_t>& domain = of_nodes.emplace_back();
        if (value != nullptr) {
            domain = numbers.emplace(*value, static_cast<std::int32_t>(numbers.size())).first->second;
        }
    }
    return of_nodes;
}

const std::vector<bool>& Cluster::matching(const kube::Requirement& requirement) const {
    const std::string key = join(requirement.values, "\n") + "\n" + requirement.key +
                            static_cast<char>('0' + static_cast<int>(requirement.op)) +
                            (requirement.is_field ? "f" : "");
    std::vector<bool>& of_nodes = matching_[key];
    while (of_nodes.size() < count_nodes()) {
        of_nodes.push_back(node(of_nodes.size()).meets(requirement));
    }
    return of_nodes;
}

}  // namespace gpuspec::cluster
