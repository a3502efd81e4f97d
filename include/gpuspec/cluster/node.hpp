#pragma once

#include "gpuspec/catalog/platforms.hpp"
#include "gpuspec/kube/requests.hpp"
#include "gpuspec/kube/value_set.hpp"

namespace gpuspec::cluster {

struct RunningPod;

struct Explanation {
    std::string reason;
    std::string cure;

    auto operator<=>(const Explanation&) const = default;
};

/// A physical GPU that a node registers with an allocator of whole cards.
struct Card {
    std::string id;
    std::string type;
    std::int64_t tasks = 0;
    std::int64_t memory_mib = 0;
    std::int64_t cores = 0;
    bool is_healthy = false;
    bool cuts_mig = false;
};

/// Who a node registers its cards with.
enum class CardKeeper { Hami, Volcano };

struct CardUse {
    std::string id;
    std::int64_t memory_mib = 0;
    std::int64_t cores = 0;
};

/// Some of a pool's nodes, by their numbers: `first`, `first + step` and so on.
struct Members {
    std::int64_t first = 0;
    std::int64_t count = 1;
    std::int64_t step = 1;
};

/// Where a node that does not exist yet would come from.
struct Origin {
    std::size_t pool = 0;
    std::string machine;  ///< Empty if the pool names none.
};

/// A node, or the template of a pool's nodes in one zone.
struct ClusterNode {
    std::string name;
    kube::Labels labels;
    kube::ValueSets choices;  ///< Of a template: labels whose values are not settled.
    kube::Taints taints;
    std::optional<catalog::Platform> manager;  ///< The cloud that runs its control plane.
    std::string_view plain_runtime_of;         ///< As `platform::distribution_with_plain_runtime`.
    bool may_have_own_plugin = false;          ///< Its image runs a device plugin outside any pod.
    bool is_ready = true;
    bool is_starting = false;  ///< It counts with what its autoscaler expects of it.
    bool is_cordoned = false;
    bool is_deleted = false;  ///< It is on its way out.
    bool shows_autoscaler = false;
    bool shares_devices = false;  ///< Under any of its keys.
    kube::Amounts capacity;
    kube::Amounts allocatable;  ///< For a template, less what its DaemonSet pods will take.
    std::vector<Card> cards;
    CardKeeper card_keeper = CardKeeper::Hami;
    std::string pool;  ///< For a template. Its nodes are named POOL-NUMBER, and it has no hostname label.
    Members members;
    std::optional<Origin> origin;
    std::string devices_of;                     ///< The node whose DRA devices a template has too.
    std::shared_ptr<const RunningPod> daemons;  ///< Holds the host ports of a template's DaemonSet pods.
    std::string assumed;                        ///< For a node that is only on its way.

    [[nodiscard]] std::int64_t amount_of(std::string_view resource) const;
    /// Null if it has none. A template also answers to the older names of a label.
    [[nodiscard]] const std::string* label(std::string_view key) const;
    [[nodiscard]] bool meets(const kube::Requirement& requirement) const;
    [[nodiscard]] bool meets(const kube::Terms& terms) const;
    [[nodiscard]] bool has_cards_of(CardKeeper keeper) const {
        return !cards.empty() && card_keeper == keeper;
    }
    [[nodiscard]] bool has_accelerators() const;
    /// Makes a label of each choice that leaves one value.
    void settle_choices();
    /// Sets `shares_devices` from its labels.
    void note_sharing();
};

/// 0 for a resource that is not there.
std::int64_t amount_in(const kube::Amounts& amounts, std::string_view resource);

}  // namespace gpuspec::cluster
