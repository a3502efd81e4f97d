// One pod against one pool, as the pool's autoscaler sees them.
#pragma once

#include "filters.hpp"

namespace gpuspec::verdict {

using cluster::Pool;
using cluster::Shape;

/// What one term of a pod's selection asks of a pool.
struct Wishes {
    using Requirements = std::vector<const kube::Requirement*>;

    Requirements of_machines;  ///< Each machine meets these, or not.
    Requirements of_choices;   ///< These narrow the values that the pool leaves open.
    kube::Labels ordered;      ///< Labels that the autoscaler takes from the pod.
    kube::Taints taints;       ///< Likewise.
    std::string doubt;
};

/// A machine that a pool would start for the pod, if its limits allow.
struct Option {
    std::size_t pool = 0;
    const Shape* shape = nullptr;
    std::shared_ptr<const Wishes> wishes;
    std::int64_t devices_per_gpu = 1;
    std::int64_t pods = 0;  ///< That one node holds, by their requests alone.
    std::string doubt;

    [[nodiscard]] std::int64_t allocatable(std::string_view resource) const;
};

/// One reason for which a pool starts no node for the pod.
struct Objection {
    enum class Kind {
        Standstill,
        Unselected,
        Claims,
        Taint,
        Label,
        RefusedLabel,
        NoMachine,
        Key,
        Amount,
        FewValues
    };

    /// How far each puts a pool from being the one that was meant.
    static constexpr int near = static_cast<int>(Distance::Near);
    static constexpr int unselected = static_cast<int>(Distance::Unselected);
    static constexpr int stopped = 4;
    static constexpr int far = 30;  ///< From here on, a pool is beside the point if anything is nearer.
    static constexpr int other_vendor = 50;
    static constexpr int unrelated = static_cast<int>(Distance::Unrelated);
    static constexpr int other_pool = 1000;

    Kind kind = Kind::Standstill;
    int distance = near;
    const kube::Requirement* requirement = nullptr;
    std::optional<kube::Taint> taint;
    std::string_view name;  ///< Of a resource, or the label with too few values.

    bool operator==(const Objection&) const = default;
};

using Objections = std::vector<Objection>;

class PoolMatch {
public:
    /// `terms` are those of `stable_terms`. All must outlive the options.
    PoolMatch(const Setting& setting, const Pod& pod, const kube::Terms& terms, std::size_t pool)
        : pod_(pod),
          terms_(terms),
          pool_(setting.cluster.scaling().pools[pool]),
          index_(pool),
          is_daemon_(setting.pod_set.runs_on_every_node) {}

    /// In the pool's order.
    [[nodiscard]] std::vector<Option> options() const;
    /// For a pool without options. Nothing unless it comes nearer than `bound`.
    [[nodiscard]] std::optional<NearMiss> nearest(int bound) const;

private:
    /// With `why`, these two go on after an objection, and their result means nothing if they add one.
    std::optional<Wishes> match_pool(const kube::Term& term, Objections* why) const;
    std::optional<Option> match_shape(const Shape& shape, const Wishes& wishes, Objections* why) const;
    [[nodiscard]] std::optional<Objection> match_label(const kube::Requirement& requirement,
                                                       Wishes& wishes) const;
    [[nodiscard]] std::optional<Objection> order_label(const kube::Requirement& requirement,
                                                       Wishes& wishes) const;
    [[nodiscard]] std::optional<Objection> match_amount(const std::string& resource, std::int64_t amount,
                                                        Option& option) const;
    /// Another label under which the pool has the value that is asked for; may be null.
    [[nodiscard]] const std::string* key_with_value(const kube::Requirement& requirement) const;
    [[nodiscard]] bool repels(const kube::Taint& taint) const;
    [[nodiscard]] std::vector<Option> suitable() const;
    [[nodiscard]] const kube::PoolRequirement* short_of_values(const std::vector<Option>& options) const;

    /// `shapes` are those that have the objection, and no other that the nearest lacks.
    [[nodiscard]] Explanation explain(const Objection& objection, const std::vector<const Shape*>& shapes,
                                      const Wishes& wishes) const;
    [[nodiscard]] Explanation explain_label(const kube::Requirement& requirement,
                                            const std::vector<const Shape*>& shapes) const;
    [[nodiscard]] Explanation explain_key(std::string_view key,
                                          const std::vector<const Shape*>& shapes) const;
    [[nodiscard]] Explanation explain_amount(std::string_view resource,
                                             const std::vector<const Shape*>& shapes,
                                             const Wishes& wishes) const;
    [[nodiscard]] std::string because_of_requirements() const;

    const Pod& pod_;
    const kube::Terms& terms_;
    const Pool& pool_;
    std::size_t index_;
    bool is_daemon_;
};

/// The alternatives of a pod's selection under the stable names of their labels. An empty one selects any
/// node.
kube::Terms stable_terms(const kube::Terms& selection);

/// Adds a spare host for each zone, and each other domain that matters to the pod, in which the option's
/// nodes may stand. Returns those for which the limits leave room, and puts the nodes of the others in
/// `blocked`.
Hosts add_spares(const Cluster& cluster, const Pod& pod, const Option& option, std::int64_t most,
                 Usage& usage, std::vector<std::size_t>* blocked = nullptr);

}  // namespace gpuspec::verdict
