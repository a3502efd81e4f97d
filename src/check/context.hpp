#pragma once

#include <functional>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/check/check.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/rules.hpp"

namespace gpuspec::check {

using document::Entry;
using spec::Accounting;
using spec::Platform;

// The rules that several files report. Each is defined beside its main logic.
extern const Rule share_out_of_range;
extern const Rule unknown_mig_profile;
extern const Rule label_of_another_platform;
extern const Rule invalid_gpu_fraction;
extern const Rule share_without_scheduler;
extern const Rule malformed_dra_object;
extern const Rule undeclared_counter;
extern const Rule invalid_selector;
extern const Rule misplaced_device_amount;

using Rules = std::vector<const Rule*>;

/// One object under check.
class Context {
public:
    Context(const Subject& checked, const Premises& premises, Diagnostics& diagnostics, Links& found_links)
        : subject(checked),
          object(checked.object),
          catalog(premises.catalog),
          target(premises.target),
          links(found_links),
          premises_(premises),
          diagnostics_(diagnostics) {}

    void report(const Rule& rule, Offset offset, std::string message, std::string help,
                SharedFix fix = nullptr) const {
        report(rule, rule.severity, offset, std::move(message), std::move(help), std::move(fix));
    }
    void report(const Rule& rule, Severity severity, Offset offset, std::string message, std::string help,
                SharedFix fix = nullptr) const;

    /// A finding that is not reported yet.
    [[nodiscard]] Diagnostic finding(const Rule& rule, Offset offset, std::string message,
                                     std::string help) const {
        return {&rule,       rule.severity,      subject.source.position(offset),
                subject.ref, std::move(message), std::move(help)};
    }

    using PlaceholderTest = std::function<bool(std::string_view)>;

    /// Whether a text is one that no rule can judge. Says so if it is.
    [[nodiscard]] bool is_opaque(std::string_view text, Offset offset,
                                 const PlaceholderTest& is_placeholder = kube::is_placeholder) const;
    [[nodiscard]] bool is_opaque(const Node& value,
                                 const PlaceholderTest& is_placeholder = kube::is_placeholder) const;
    /// For an amount or a name.
    [[nodiscard]] bool is_opaque_name(const Node& value) const {
        return is_opaque(value, kube::is_placeholder_name);
    }
    [[nodiscard]] bool is_opaque_label(std::string_view label, const Node& value) const {
        return is_opaque(value,
                         [&](std::string_view text) { return kube::is_placeholder_of_label(label, text); });
    }

    /// Whether the user or a snapshot vouches for a key.
    [[nodiscard]] bool is_vouched_for(std::string_view key) const {
        return key == target.default_key || is_among(key, premises_.advertised);
    }
    /// Whether a node of the snapshot has that label, however it is spelt.
    [[nodiscard]] bool is_node_label(std::string_view key) const;
    /// The keys that the cluster has; none if it may have others.
    [[nodiscard]] Strings all_keys() const {
        return premises_.advertises_all ? premises_.advertised : Strings();
    }
    [[nodiscard]] bool is_accelerator_key(std::string_view key) const {
        return premises_.is_accelerator_key(key);
    }
    [[nodiscard]] const std::string& namespace_name() const { return subject.ref.namespace_name; }

    /// The rules of the object's errors so far; with an offset, of those at that place.
    [[nodiscard]] Rules errors(std::optional<Offset> offset = std::nullopt) const;

    /// Runs a check whose findings only follow from those of `causes`. No check is left out for an earlier
    /// finding, since that one may be ignored.
    template <class Check>
    void behind(const Rules& causes, Check check) const {
        const std::size_t first = diagnostics_.size();
        check();
        for (std::size_t index = first; index < diagnostics_.size(); ++index) {
            std::ranges::copy(causes, std::back_inserter(diagnostics_[index].causes));
        }
    }

    const Subject& subject;
    const Node& object;
    const catalog::Catalog& catalog;
    const spec::StatedTarget& target;
    Links& links;

private:
    const Premises& premises_;
    Diagnostics& diagnostics_;
};

/// A container's well-formed request for a known key, above zero.
struct Ask {
    const kube::Container* container;
    const Entry* entry;
    catalog::KeyInfo key;
    std::int64_t count;

    [[nodiscard]] bool is_nvidia_device() const { return key.is_nvidia() && key.counts_devices(); }
};

inline const Node& privileged_flag(const kube::Container& container) {
    return (*container.node)["securityContext"]["privileged"];
}

/// A pod that is about GPUs.
struct GpuPod {
    const kube::PodView& view;
    std::vector<Ask> asks;                                 ///< In the order of the view's containers.
    std::vector<platform::SelectedHardware> alternatives;  ///< One for each term.
    kube::Terms terms;  ///< At least one, which is empty if the pod selects no nodes.

    bool sizes_a_share = false;  ///< It asks for a key of an allocator that shares whole cards.
    /// For each key, what the containers that run side by side hold together.
    std::map<std::string, std::int64_t, std::less<>> totals;

    void add(Ask ask);
    template <class Predicate>
    [[nodiscard]] bool always(Predicate holds) const {
        return std::ranges::all_of(alternatives, holds);
    }
};

/// Checks the keys and amounts of a container, and returns those that pass.
std::vector<Ask> check_resources(const Context& context, const kube::PodView& pod,
                                 const kube::Container& container);
/// Why the target never advertises the key.
std::optional<spec::Objection> object_to_key(const Context& context, const GpuPod& pod, const Ask& ask);
void check_advertised(const Context& context, const GpuPod& pod);
void note_renamed_key(const Context& context, const GpuPod& pod);
/// Returns whether it found a misplaced amount.
bool check_amount_placement(const Context& context, const kube::PodView& pod);
void check_field_placement(const Context& context, const kube::PodView& pod);
void check_selectors(const Context& context, const kube::PodView& pod);
/// Reports a number or a boolean. Returns whether the value is a string.
bool check_string(const Context& context, const Node& value, std::string_view place);
/// Reports the values, one of which a node must have, that the label never has.
void check_label_values(const Context& context, const std::string& key, std::span<const Node> values);
void check_hardware(const Context& context, const GpuPod& pod);
/// Whether the container holds every device of any node that the pod selects, as far as the catalog tells.
bool fills_its_node(const Context& context, const GpuPod& pod, const Ask& ask);
void check_toleration_slips(const Context& context, const kube::PodView& pod);
/// Of any pool that the subject describes, in whichever schema.
void note_taints(const Context& context);
void check_sharing(const Context& context, const GpuPod& pod);
/// Whether an allocator of whole cards takes the pod, so that the device plugin's limits do not hold.
bool takes_cards(const Context& context, const GpuPod& pod);
/// Whether HAMi's webhook lets the pod through unchecked.
bool bypasses_hami(const kube::PodView& pod);
void check_hami(const Context& context, const GpuPod& pod);
void check_volcano(const Context& context, const GpuPod& pod);
void check_kai(const Context& context, const GpuPod& pod);
void check_isolation(const Context& context, const GpuPod& pod);
void check_claim_references(const Context& context, const kube::PodView& pod);

void check_fabric(const Context& context, const kube::PodView& pod);
/// They are judged by `settle_launches`, since a claim in another document may count their GPUs.
void note_launches(const Context& context);

void check_hidden_keys(const Context& context);
void check_dra_object(const Context& context);
void check_driver_claim(const Context& context, const kube::ClaimSpec& claim);
/// A claim's or a DeviceClass's list `config`.
void check_driver_configs(const Context& context, const Node& configs);
void check_slice(const Context& context, kube::DraApi api);
void check_quota(const Context& context);
void check_queue_quotas(const Context& context);
void note_queue_references(const Context& context);
/// Of a file of the device plugin or the MIG manager. Returns whether it is one.
bool check_node_config(const Context& context);
void check_cluster_policy(const Context& context);
void check_compute_class(const Context& context);
void check_node_pool(const Context& context);
void check_resource_flavor(const Context& context);

// The parts of `check_links`.
void check_claim_links(const Links& links, Diagnostics& diagnostics);
void settle_launches(const Links& links, Diagnostics& diagnostics);
void check_queue_references(const Links& links, const cluster::KnownObjects& objects,
                            Diagnostics& diagnostics);
void settle_toleration_slips(const Links& links, const cluster::Cluster* cluster, Diagnostics& diagnostics);
void settle_privileged_asks(const Links& links, const cluster::Cluster* cluster,
                            const cluster::KnownObjects& objects, Diagnostics& diagnostics);

/// Whether any key or text within it names an accelerator or its maker.
bool speaks_of_accelerators(const Node& node);
/// Whether a claim, a class or a slice is for accelerators, and not for other devices.
bool is_accelerator_dra_object(const Node& object);

/// The real key behind a name in a quota or a limit; empty if it is not about a known accelerator.
std::string key_of_quota(const Context& context, std::string_view name);
/// The same, where no other key can be meant.
std::optional<std::string> certain_key_of_quota(const Context& context, std::string_view name);

/// Reports the keys of a DRA map that are near misses of `known`.
void check_dra_fields(const Context& context, const Node& map, const Strings& known);

}  // namespace gpuspec::check
