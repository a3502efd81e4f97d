#pragma once

#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/cluster/demand.hpp"

namespace gpuspec::cluster {

/// One reason for which a node cannot take a pod.
struct Miss {
    enum class Kind {
        Name,
        Cordon,
        Taint,
        Selector,
        Resource,   ///< Too little of it.
        AbsentKey,  ///< None at all; `reason` names what the node has instead.
        Cards,
        Devices,
        Other
    };
    Kind kind = Kind::Name;
    std::size_t index = 0;  ///< Of the taint, the requirement or the need.
    std::string reason;     ///< For the last three kinds: follows "N nodes have".
    std::string cure;
    auto operator<=>(const Miss&) const = default;
};

/// A demand, prepared for one cluster: the scheduler's filters, and what the node does afterwards.
class Fit {
public:
    struct Need {
        std::string name;
        std::optional<std::size_t> resource;  ///< Nothing if no node advertises it.
        std::int64_t amount = 0;
        bool is_hami_setting = false;
    };

    Fit(const Cluster& cluster, const Demand& demand, const kube::Claims& claims,
        const spec::StatedTarget& target);

    [[nodiscard]] const Cluster& cluster() const { return cluster_; }
    [[nodiscard]] const Demand& demand() const { return demand_; }
    [[nodiscard]] const std::vector<Need>& needs() const { return needs_; }
    [[nodiscard]] const kube::Requirement& requirement(std::size_t index) const {
        return *requirements_[index].first;
    }

    /// Set once something has stopped the pod on every node, or made the answer unknown.
    [[nodiscard]] const std::optional<DeviceOutcome>& failure() const { return failure_; }
    [[nodiscard]] const std::string& doubt() const { return doubt_; }
    /// Forgets a failure that a search met, since a search under another usage may not reach that device.
    void forget_search_failure() { failure_ = missing_class_; }
    /// Whether the first replica allocates a claim that the others then share.
    [[nodiscard]] bool shares_new_claim(const Usage& usage) const;

    /// By name, cordon, taints and selectors, which no other pod changes.
    [[nodiscard]] bool is_eligible(std::size_t node) const;
    /// Whether an eligible node could take one more pod. `usage` is left as it was.
    bool has_room(std::size_t node, Usage& usage);
    /// Books up to `most` pods on an eligible node, and returns how many.
    std::int64_t place(std::size_t node, std::int64_t most, Usage& usage);
    /// Every reason against the node.
    std::vector<Miss> misses(std::size_t node, Usage& usage);

    /// Why the node's plugin would refuse the pod once it is there; nothing if it would not.
    [[nodiscard]] std::optional<Miss> refusal(std::size_t node) const;
    /// The key of which a container asks for several shared replicas on that node; empty if none.
    [[nodiscard]] std::string_view repeated_share(std::size_t node) const;
    /// How many more pods the node's counted resources allow.
    [[nodiscard]] std::int64_t room(std::size_t node, const Usage& usage) const;

private:
    void prepare_taints(const spec::StatedTarget& target);
    void prepare_claims(const kube::Claims& claims);
    [[nodiscard]] bool uses_cards(std::size_t node) const;
    [[nodiscard]] std::int64_t room_for(const Need& need, std::size_t node, const Usage& usage) const;
    /// Whether the node has access to the devices of a claim; nothing if the claim has none yet.
    [[nodiscard]] std::optional<bool> reaches(std::size_t node, const kube::ClaimKey& claim,
                                              const Usage& usage) const;
    std::optional<Miss> take_devices(std::size_t node, Usage& usage, Devices::Booking booking);

    const Cluster& cluster_;
    const Demand& demand_;
    std::vector<Need> needs_;
    std::vector<std::pair<const kube::Requirement*, const std::vector<bool>*>> requirements_;
    std::vector<std::vector<std::size_t>> terms_;        ///< Indices into `requirements_`.
    std::vector<std::vector<std::size_t>> untolerated_;  ///< For each group of taints.
    bool minds_cordon_ = true;
    bool asks_for_several_ = false;
    std::optional<spec::Allocator> allocator_;
    bool wants_cards_ = false;
    std::vector<std::pair<kube::ClaimKey, const kube::ClaimSpec*>> claims_;
    std::optional<DeviceOutcome> missing_class_;
    std::optional<DeviceOutcome> failure_;
    std::string doubt_;
};

/// HAMi's choice of cards for a pod on one node. Returns why there is none, or books it in `loads`.
std::optional<Miss> take_cards(const Demand& demand, const std::vector<Card>& cards,
                               std::vector<CardLoad>& loads);

struct Explanation {
    std::string reason;
    std::string cure;
};

/// The nodes, grouped by why they fail even when empty, the nearest miss first.
Explanation explain_never(Fit& fit);
/// What is lacking now on the nodes that could take the pod, and who holds it.
Explanation explain_busy(Fit& fit, const std::vector<std::size_t>& capable, Usage& usage);

}  // namespace gpuspec::cluster
