#include "gang_packing.hpp"

#include <deque>
#include <numeric>

#include <fmt/core.h>

#include "gpuspec/cluster/survey.hpp"
#include "provision.hpp"

namespace gpuspec::verdict {
namespace {

/// Tried placements, before the search gives up.
constexpr int most_trials = 400;

constexpr std::string_view headline = "its pods can never all run at once";

using Options = std::vector<const Option*>;

/// One member, alone on the emptied cluster.
struct Alone {
    std::int64_t placed = 0;
    bool is_exact = true;  ///< No other order of placing its pods would fit more.
    bool has_unseen_pools = false;
};

Alone place_alone(const GangMember& member, Provisioning& pools, Usage usage, const Usage& now,
                  std::set<std::size_t>& nodes) {
    Filters filters(*member.setting, *member.pod, usage, &now);
    const Survey survey = filters.survey();
    for (const std::size_t host : survey.open) {
        nodes.insert(usage[host].node);
    }
    Placement placement = place(filters, survey, member.most);
    const bool has_unseen_pools = pools.find_doubtful(usage) != nullptr || pools.hidden() != nullptr;
    Strings topologies = filters.pod_affinity.exclusive_topologies();
    for (const std::string& key : filters.spread.topologies()) {
        append_unique(topologies, key);
    }
    std::erase(topologies, kube::hostname_label);
    placement.add(pools.grow(usage, placement.placed, member.most, &now));
    for (const auto& started : placement.new_nodes.started) {
        nodes.insert(started.first);
    }
    return {placement.placed,
            survey.trouble.doubt.empty() && placement.trouble.doubt.empty() && topologies.size() < 2,
            has_unseen_pools};
}

/// "8 H100s" if the key counts whole devices of one model on all those nodes; else "8 of KEY".
std::string unit_of(const Setting& setting, const std::set<std::size_t>& nodes, const std::string& key,
                    const std::string& amount) {
    std::set<const catalog::Model*> models;
    for (const std::size_t node : nodes) {
        for (const cluster::Offer& offer : cluster::offers_of(setting.cluster, node, setting.input.catalog)) {
            const bool is_whole = offer.sharing == spec::Sharing::None &&
                                  offer.accounting == spec::Accounting::Keys && offer.partition.empty();
            if (offer.key == key) {
                models.insert(is_whole ? offer.model : nullptr);
            }
        }
    }
    const catalog::Model* model = models.size() == 1 ? *models.begin() : nullptr;
    return model != nullptr ? fmt::format("{} {}s", amount, model->name)
                            : fmt::format("{} of {}", amount, key);
}

/// " (1 pod of Master and 3 pods of Worker)", or nothing for a gang without roles.
std::string roles_of(const Gang& gang) {
    Strings parts;
    for (const GangMember& member : gang.members) {
        if (const std::string& role = member.setting->pod_set.role; !role.empty() && member.needed > 0) {
            parts.push_back(fmt::format("{} of {}", count_of(member.needed, "pod"), role));
        }
    }
    return parts.size() < 2 ? "" : fmt::format(" ({})", enumerate(parts, "and"));
}

/// Compares what the gang needs of each resource with what all the nodes that it could use have. Accelerators
/// first.
std::optional<Stop> check_sums(const Gang& gang, const std::set<std::size_t>& nodes, const Options& options,
                               const Usage& empty) {
    const Setting& setting = *gang.members.front().setting;
    const Cluster& cluster = setting.cluster;
    Strings names = cluster.resources();
    std::ranges::stable_partition(names, catalog::mentions_accelerator);
    for (const std::string& name : names) {
        std::vector<Quantity> costs;
        for (const GangMember& member : gang.members) {
            const auto request = member.pod->requests.find(name);
            costs.push_back(Quantity::of(request == member.pod->requests.end() ? 0 : request->second));
        }
        const std::size_t resource = cluster.find_resource(name).value_or(0);
        const std::int64_t growth = growth_bound(cluster, options, name, empty);
        Quantity usable = Quantity::of(growth);
        Quantity all = usable;
        for (const std::size_t host : empty.hosts()) {
            const std::size_t node = empty[host].node;
            const Quantity left =
                Quantity::of(std::max<std::int64_t>(
                    cluster.allocatable(node, resource) - empty.amount(host, resource), 0)) *
                empty[host].members.count;
            all += left;
            usable += nodes.contains(node) ? left : Quantity();
        }
        if (const Quantity needed = gang.least_cost(costs);
            needed > usable && growth < cluster::unlimited && platform::allocator_of_key(name) == nullptr) {
            return Stop{
                Verdict::Never,
                std::string(headline),
                {fmt::format("it needs {} at once{}, and the cluster {} {} in all{}",
                             unit_of(setting, nodes, name, kube::show_amount(name, needed.units())),
                             roles_of(gang), options.empty() ? "has" : "can grow to",
                             kube::show_amount(name, usable.units()), usable < all ? " that it can use" : ""),
                 "add nodes, or make the job smaller"}};
        }
    }
    return std::nullopt;
}

enum class Packing { Found, Impossible, Unknown };

/// Looks for any way to place every member. The last member's pods are alike, so only the others' nodes
/// matter.
class PackingSearch {
public:
    PackingSearch(std::vector<GangMember> members, const Usage& now)
        : members_(std::move(members)), now_(now) {
        std::erase_if(members_, [](const GangMember& member) { return member.needed == 0; });
        std::ranges::stable_sort(members_, {}, &GangMember::needed);
    }

    Packing run(const Usage& empty) {
        std::vector<std::size_t> order(members_.size());
        std::iota(order.begin(), order.end(), 0);
        constexpr int most_orders = 24;
        for (int tried = 0; tried < most_orders; ++tried) {
            Usage usage = empty;
            if (std::ranges::all_of(order, [&](std::size_t index) { return fill(members_[index], usage); })) {
                return Packing::Found;
            }
            if (!std::ranges::next_permutation(order).found) {
                break;
            }
        }
        if (branch(0, members_.front().needed, 0, empty)) {
            return Packing::Found;
        }
        // Where pods want each other, the order of placing them matters too.
        const bool is_ordered = std::ranges::any_of(
            members_, [](const GangMember& m) { return !m.pod->affinity.empty() || !m.pod->spread.empty(); });
        return trials_ > most_trials || is_ordered ? Packing::Unknown : Packing::Impossible;
    }

private:
    bool fill(const GangMember& member, Usage& usage) const {
        Filters filters(*member.setting, *member.pod, usage, &now_);
        return place(filters, filters.survey(), member.needed).placed == member.needed;
    }

    /// Places `left` more pods of a member, on nodes from `from` on, and then the later members.
    bool branch(std::size_t index, std::int64_t left, std::size_t from, Usage usage) {
        if (index + 1 == members_.size()) {
            return fill(members_[index], usage);
        }
        if (left == 0) {
            return branch(index + 1, members_[index + 1].needed, 0, std::move(usage));
        }
        const GangMember& member = members_[index];
        const Survey survey = Filters(*member.setting, *member.pod, usage, &now_).survey();
        return std::ranges::any_of(survey.open, [&](std::size_t host) {
            if (usage[host].node < from || ++trials_ > most_trials) {
                return false;
            }
            Usage trial = usage;
            Filters filters(*member.setting, *member.pod, trial, &now_);
            return place(filters, {.eligible = {host}, .open = {host}}, 1).placed == 1 &&
                   branch(index, left - 1, usage[host].node, trial);
        });
    }

    std::vector<GangMember> members_;
    const Usage& now_;
    int trials_ = 0;
};

std::optional<Stop> pack_on(const Gang& gang, std::deque<Provisioning>& pools, const Options& options,
                            const Usage& empty, const Usage& now) {
    std::set<std::size_t> nodes;
    std::int64_t placeable = 0;
    bool is_exact = true;
    bool has_unseen_pools = false;
    std::optional<Explanation> shortage;
    auto own_pools = pools.begin();
    for (const GangMember& member : gang.members) {
        const Alone alone = place_alone(member, *own_pools++, empty, now, nodes);
        placeable += alone.placed;
        has_unseen_pools = has_unseen_pools || alone.has_unseen_pools;
        is_exact = is_exact && alone.is_exact && !alone.has_unseen_pools;
        if (const std::string& role = member.setting->pod_set.role;
            alone.placed < member.needed && !shortage) {
            shortage = {
                fmt::format("it needs {}{} at once, and even the emptied cluster has room for only {}",
                            count_of(member.needed, "pod"), role.empty() ? "" : " of " + role, alone.placed),
                "add nodes, or make the job smaller"};
        }
    }
    if (!shortage && placeable < gang.total) {
        shortage = {fmt::format("it needs {} at once, and even the emptied cluster has room for at most {}",
                                count_of(gang.total, "pod"), placeable),
                    "add nodes, or make the job smaller"};
    }
    if (auto stop = is_exact ? check_sums(gang, nodes, options, empty) : std::nullopt) {
        return stop;
    }
    if (shortage && is_exact) {
        return Stop{Verdict::Never, std::string(headline), *shortage};
    }
    const auto is_needed = [](const GangMember& member) { return member.needed > 0; };
    // The search does not choose among machines.
    const bool can_grow = growth_bound(gang.members.front().setting->cluster, options, "pods", empty) > 0;
    if (shortage || can_grow || has_unseen_pools || std::ranges::count_if(gang.members, is_needed) < 2 ||
        PackingSearch(gang.members, now).run(empty) != Packing::Impossible) {
        return std::nullopt;
    }
    return Stop{
        Verdict::Never,
        std::string(headline),
        {fmt::format("each role fits alone, but the nodes cannot hold them together{}", roles_of(gang)),
         "add nodes, or make a role smaller"}};
}

std::set<std::size_t> usable_nodes(const Gang& gang, Usage empty, const Usage& now) {
    std::set<std::size_t> nodes;
    for (const GangMember& member : gang.members) {
        for (const std::size_t host : Filters(*member.setting, *member.pod, empty, &now).survey().open) {
            nodes.insert(empty[host].node);
        }
    }
    return nodes;
}

/// The limit of those that pass which leaves the option the fewest nodes, with that count over all its zones.
template <class Predicate>
std::pair<std::int64_t, const cluster::Limit*> tightest_limit(const Cluster& cluster, const Option& option,
                                                              Predicate passes) {
    std::pair<std::int64_t, const cluster::Limit*> tightest{cluster::unlimited, nullptr};
    const std::vector<cluster::Limit>& all = cluster.scaling().limits;
    const std::vector<std::size_t>& own = cluster.scaling().pools[option.pool].limits;
    const auto zones =
        std::ranges::count_if(own, [&](std::size_t index) { return !all[index].zone.empty(); });
    for (const std::size_t index : own) {
        const cluster::Limit& limit = all[index];
        if (const std::int64_t cost = cluster::amount_in(option.shape->node.capacity, limit.resource);
            cost > 0 && passes(limit)) {
            const std::int64_t nodes = limit.most / cost * (limit.zone.empty() ? 1 : zones);
            tightest = nodes < tightest.first ? std::pair(nodes, &limit) : tightest;
        }
    }
    return tightest;
}

/// Adds the limits that bind: the cluster's, or else that of each pool that the gang could use.
void name_limits(const Cluster& cluster, const Options& options, Stop& stop) {
    std::vector<std::pair<const cluster::Limit*, std::string>> limits;
    std::int64_t under_own = 0;
    std::set<std::size_t> seen;
    for (const Option* option : options) {
        if (seen.insert(option->pool).second) {
            const auto [nodes, limit] =
                tightest_limit(cluster, *option, [](const cluster::Limit& each) { return !each.is_shared; });
            under_own = std::min(under_own + nodes, cluster::unlimited);
            if (limit != nullptr) {
                limits.emplace_back(limit, cluster.scaling().pools[option->pool].title);
            }
        }
    }
    if (const auto [nodes, shared] = tightest_limit(
            cluster, *options.front(), [](const cluster::Limit& each) { return each.is_shared; });
        nodes < under_own) {
        limits = {{shared, ""}};
    }
    Strings reasons;
    std::ranges::transform(limits, std::back_inserter(reasons),
                           [](const auto& each) { return each.first->show_for(each.second); });
    if (!limits.empty()) {
        stop.why = {stop.why.reason + ", since " + first_few(reasons),
                    limits.front().first->cure + ", or make the job smaller"};
    }
}

}  // namespace

Quantity Gang::least_cost(const std::vector<Quantity>& costs) const {
    Quantity sum;
    std::int64_t lacking = total;
    std::multimap<Quantity, std::int64_t> spare;
    for (std::size_t index = 0; index < members.size(); ++index) {
        sum += costs[index] * members[index].needed;
        lacking -= members[index].needed;
        spare.emplace(costs[index], members[index].most - members[index].needed);
    }
    for (const auto& [cost, count] : spare) {
        sum += cost * std::min(count, lacking);
        lacking -= std::min(count, lacking);
    }
    return sum;
}

std::optional<Unpacked> pack_gang(const Gang& gang, const Usage& now) {
    const GangMember& strongest = *std::ranges::max_element(
        gang.members, {}, [](const GangMember& member) { return member.pod->priority; });
    const Cluster& cluster = strongest.setting->cluster;
    Usage empty = emptied_for(*strongest.setting, *strongest.pod);
    std::deque<Provisioning> pools;
    Options options;
    for (const GangMember& member : gang.members) {
        std::ranges::copy(pools.emplace_back(*member.setting, *member.pod).certain_options(),
                          std::back_inserter(options));
    }
    if (cluster.scaling().limits.empty() && options.empty()) {
        const std::optional<Stop> stop = pack_on(gang, pools, options, empty, now);
        return stop ? std::optional(Unpacked{Stage::Scheduler, *stop}) : std::nullopt;
    }
    // The pools may keep the nodes that the gang can use, or trade them for other machines.
    Usage traded = empty;
    recycle_nodes(cluster, {}, traded);
    recycle_nodes(cluster, usable_nodes(gang, empty, now), empty);
    std::optional<Stop> stop = pack_on(gang, pools, options, empty, now);
    if (!stop || !pack_on(gang, pools, options, traded, now)) {
        return std::nullopt;
    }
    if (!options.empty()) {
        name_limits(cluster, options, *stop);
    }
    return Unpacked{options.empty() ? Stage::Scheduler : Stage::Autoscaler, std::move(*stop)};
}

}  // namespace gpuspec::verdict
