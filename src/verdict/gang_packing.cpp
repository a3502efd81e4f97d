#include "gang_packing.hpp"

#include <numeric>

#include <fmt/core.h>

#include "gpuspec/cluster/survey.hpp"

namespace gpuspec::verdict {
namespace {

/// Tried placements, before the search gives up.
constexpr int most_trials = 400;

constexpr std::string_view headline = "its pods can never all run at once";

/// One member, alone on the emptied cluster.
struct Alone {
    std::int64_t placed = 0;
    bool is_exact = true;  ///< No other order of placing its pods would fit more.
    bool has_unseen_pools = false;
    bool is_greedy = false;  ///< Other machines or zones for its new nodes might fit more.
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
            has_unseen_pools, pools.is_greedy(topologies)};
}

Explanation explain_short_member(const GangMember& member, std::int64_t placed) {
    const std::string& role = member.setting->pod_set.role;
    const Pod& pod = *member.pod;
    const bool has_rules = !pod.anti_affinity.empty() || !pod.affinity.empty() || !pod.spread.empty();
    return {fmt::format("it needs {}{} at once, and even the emptied cluster has room for only {}{}",
                        count_of(member.needed, "pod"), role.empty() ? "" : " of " + role, placed,
                        has_rules ? " under its pod affinity, anti-affinity or spread" : ""),
            has_rules ? "loosen those, add nodes, or make the job smaller"
                      : "add nodes, or make the job smaller"};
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

    [[nodiscard]] bool fits_in_some_order(const Usage& empty) const {
        std::vector<std::size_t> order(members_.size());
        std::iota(order.begin(), order.end(), 0);
        constexpr int most_orders = 24;
        for (int tried = 0; tried < most_orders; ++tried) {
            Usage usage = empty;
            if (std::ranges::all_of(order, [&](std::size_t index) { return fill(members_[index], usage); })) {
                return true;
            }
            if (!std::ranges::next_permutation(order).found) {
                break;
            }
        }
        return false;
    }

    Packing run(const Usage& empty) {
        if (fits_in_some_order(empty) || branch(0, members_.front().needed, 0, empty)) {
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
        const std::int64_t placed = place(filters, filters.survey(), member.needed).placed;
        return placed + Provisioning(*member.setting, *member.pod)
                            .grow(usage, placed, member.needed, &now_)
                            .placed ==
               member.needed;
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

}  // namespace

std::optional<Stop> pack_on(const Gang& gang, std::deque<Provisioning>& pools, const Options& options,
                            const Usage& empty, const Usage& now) {
    std::set<std::size_t> nodes;
    Alone all;
    std::optional<Explanation> shortage;
    for (std::size_t index = 0; index < gang.members.size(); ++index) {
        const GangMember& member = gang.members[index];
        const Alone alone = place_alone(member, pools[index], empty, now, nodes);
        all = {all.placed + alone.placed, all.is_exact && alone.is_exact,
               all.has_unseen_pools || alone.has_unseen_pools, all.is_greedy || alone.is_greedy};
        if (alone.placed < member.needed && !shortage) {
            shortage = explain_short_member(member, alone.placed);
        }
    }
    if (all.has_unseen_pools) {
        return std::nullopt;
    }
    if (!shortage && all.placed < gang.total) {
        shortage = {fmt::format("it needs {} at once, and even the emptied cluster has room for at most {}",
                                count_of(gang.total, "pod"), all.placed),
                    "add nodes, or make the job smaller"};
    }
    if (auto stop = all.is_exact ? check_sums(gang, nodes, options, empty) : std::nullopt) {
        return stop;
    }
    if (shortage && all.is_greedy) {
        return cannot_tell("whether other machines or zones for its new nodes would hold more",
                           shortage->reason);
    }
    if (shortage) {
        return all.is_exact ? std::optional(Stop{Verdict::Never, std::string(headline), *shortage})
                            : std::nullopt;
    }
    if (std::ranges::count_if(gang.members, [](const GangMember& member) { return member.needed > 0; }) < 2) {
        return std::nullopt;
    }
    // The search does not choose among machines.
    if (growth_bound(gang.members.front().setting->cluster, options, "pods", empty) > 0) {
        return PackingSearch(gang.members, now).fits_in_some_order(empty)
                   ? std::nullopt
                   : std::optional(cannot_tell(
                         "whether some choice of machines holds all its roles within the pools' limits",
                         "each role fits alone, but not together on the likeliest machines"));
    }
    if (PackingSearch(gang.members, now).run(empty) != Packing::Impossible) {
        return std::nullopt;
    }
    return Stop{
        Verdict::Never,
        std::string(headline),
        {fmt::format("each role fits alone, but the nodes cannot hold them together{}", roles_of(gang)),
         "add nodes, or make a role smaller"}};
}

}  // namespace gpuspec::verdict
