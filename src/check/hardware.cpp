// What a pod asks for, against the hardware that it selects.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "partitions.hpp"

namespace gpuspec::check {

namespace {

using catalog::Partitioning;
using platform::SelectedHardware;

const Rule conflicting_selectors({
    .name = "conflicting-selectors",
    .summary = "No node can meet all the selectors and keys of a pod",
    .explanation =
        "Two requirements on one label exclude each other, two labels name different models, or the selected "
        "hardware never has the requested key.",
    .source = "Kubernetes' scheduler, and the catalog",
    .failing =
        "spec:\n"
        "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4, node.kubernetes.io/instance-type: g5.xlarge}\n"
        "  containers:\n"
        "  - name: main\n"
        "    image: example.com/train:1\n"
        "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing =
        "spec:\n"
        "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4, node.kubernetes.io/instance-type: g4dn.xlarge}\n"
        "  containers:\n"
        "  - name: main\n"
        "    image: example.com/train:1\n"
        "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule partial_tpu_slice({
    .name = "partial-tpu-slice",
    .severity = Severity::Warning,
    .summary = "A workload takes only a part of a TPU slice",
    .explanation = "A pod must take all the chips of its host, and a workload all the hosts of its slice.",
    .source = "GKE's documentation of TPUs",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, "
               "cloud.google.com/gke-tpu-topology: 2x2}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {google.com/tpu: 2}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, "
               "cloud.google.com/gke-tpu-topology: 2x2}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {google.com/tpu: 4}}\n",
});

bool excludes(const kube::Requirement& first, const kube::Requirement& second) {
    if (first.key != second.key || second.op == kube::Operator::Invalid || first.has_placeholder() ||
        second.has_placeholder()) {
        return false;
    }
    if (first.op != kube::Operator::In) {
        return first.op == kube::Operator::Exists && second.op == kube::Operator::DoesNotExist;
    }
    return !first.values.empty() && std::ranges::none_of(first.values, [&](const std::string& value) {
        return second.accepts(&value);
    });
}

/// Whether it picks nodes by how their NVIDIA GPUs are cut or shared, without telling into how many.
bool may_multiply_gpus(const kube::Requirement& requirement) {
    const std::string& key = requirement.key;
    if (requirement.op == kube::Operator::DoesNotExist || !key.starts_with("nvidia.com/")) {
        return false;
    }
    if (key == platform::mig_config_label || key == platform::plugin_config_label) {
        return true;
    }
    const auto allows_other_than = [&](const std::string& unshared) {
        return requirement.values != Strings{unshared} || requirement.op != kube::Operator::In;
    };
    return (key.ends_with(platform::sharing_suffix) && allows_other_than("none")) ||
           (key.ends_with(platform::replicas_suffix) && allows_other_than("1")) ||
           (key == "nvidia.com/mps.capable" && allows_other_than("false"));
}

/// The most devices that a selected node has.
struct NodeSize {
    std::int64_t devices = 0;  ///< 0 if that is not known.
    std::string node;
};

/// One term of a pod's selection, with what it says of the node.
class Alternative {
public:
    Alternative(const Context& context, const GpuPod& pod, const kube::Term& term,
                const SelectedHardware& hardware)
        : context_(context),
          pod_(pod),
          term_(term),
          hardware_(hardware),
          models_(hardware.models.value_or(catalog::Models())) {}

    /// The one that explains most comes first.
    [[nodiscard]] std::vector<Fault> faults() const {
        std::vector<Fault> found;
        const auto add = [&](std::optional<Fault> fault) {
            if (fault) {
                found.push_back(std::move(*fault));
            }
        };
        add(contradiction());
        add(foreign_machine());
        if (hardware_.partitions.size() == 1) {
            add(partition_fault(hardware_.partitions.front(), selector_offset()));
        }
        for (const Ask& ask : pod_.asks) {
            if (!ask.key.counts_devices()) {
                continue;
            }
            if (!context_.is_vouched_for(ask.entry->key)) {
                add(key_fault(ask));
                if (!ask.key.partition.empty() && ask.key.partitioning() == Partitioning::Mig) {
                    add(partition_fault(ask.key.partition, ask.entry->offset));
                }
            }
            add(count_fault(ask));
        }
        return found;
    }

    [[nodiscard]] bool is_filled_by(const Ask& ask) const {
        // Without a machine to go by: few nodes have more than this.
        constexpr std::int64_t usual_most = 8;
        std::int64_t most = node_size(ask).devices;
        if (most == 0) {
            for (const catalog::Machine& machine : catalog::machines()) {
                if (std::ranges::count(models_, machine.model, &catalog::Model::name) > 0) {
                    most = std::max<std::int64_t>(most, machine.count);
                }
            }
            most = most == 0 ? usual_most : std::min(most, usual_most);
        }
        return ask.key.counts_devices() && ask.key.partition.empty() && hardware_.partitions.empty() &&
               !ask.key.is_shared && !hardware_.is_shared && ask.count >= most;
    }

private:
    [[nodiscard]] Offset selector_offset(std::string_view key = "") const {
        const Node& selector = pod_.view.field("nodeSelector");
        for (auto entry = selector.entries().rbegin(); entry != selector.entries().rend(); ++entry) {
            if (key.empty() ? platform::is_hardware_label(entry->key) : entry->key == key) {
                return entry->value.offset();
            }
        }
        const Node& terms = kube::required_node_affinity(pod_.view.field("affinity"))["nodeSelectorTerms"];
        return terms.is_set() ? terms.offset() : selector.offset();
    }

    [[nodiscard]] const std::string* sole_value(std::string_view label) const {
        const auto found = std::ranges::find_if(term_, [&](const kube::Requirement& r) {
            return r.key == label && r.op == kube::Operator::In && r.values.size() == 1;
        });
        return found != term_.end() ? &found->values.front() : nullptr;
    }

    [[nodiscard]] std::optional<Fault> contradiction() const {
        // No real term has so many on one label, and each is compared with all the others.
        constexpr std::size_t most_of_one_label = 64;
        std::map<std::string_view, std::vector<const kube::Requirement*>> by_label;
        for (const kube::Requirement& requirement : term_) {
            if (auto& own = by_label[requirement.key]; own.size() < most_of_one_label) {
                own.push_back(&requirement);
            }
        }
        for (const kube::Requirement& first : term_) {
            for (const kube::Requirement* other : by_label[first.key]) {
                if (const kube::Requirement& second = *other; &first != &second && excludes(first, second)) {
                    return Fault{
                        &conflicting_selectors, selector_offset(first.key),
                        fmt::format("the pod needs both {} and {}", first.to_string(), second.to_string()),
                        "remove one: nodeSelector and node affinity must both hold"};
                }
            }
        }
        if (hardware_.models && models_.empty()) {
            Strings labels;
            for (const kube::Requirement& requirement : term_) {
                if (platform::is_model_label(requirement.key) && requirement.op == kube::Operator::In) {
                    labels.push_back(requirement.to_string());
                }
            }
            return Fault{&conflicting_selectors, selector_offset(),
                         enumerate(labels, "and") + " name different hardware", "keep one of them"};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Fault> foreign_machine() const {
        const auto stated = context_.target.platform.value_or(Platform::Generic);
        if (platform::describe(stated).is_cloud && !hardware_.machines.empty() &&
            std::ranges::none_of(hardware_.machines,
                                 [&](const catalog::Machine* m) { return m->platform == stated; })) {
            return Fault{&label_of_another_platform, selector_offset(),
                         fmt::format("{} has no machine {}", catalog::platform_titles[stated],
                                     hardware_.machines.front()->name),
                         fmt::format("move the manifest with 'gpuspec render --template FILE --platform {}'",
                                     catalog::platforms[stated])};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Fault> partition_fault(const std::string& partition, Offset offset) const {
        if (!models_.empty() && models_.front()->partitioning() == Partitioning::Topology) {
            return topology_fault(models_, partition, offset);
        }
        if (hardware_.has_unknown_model || !is_judged_profile(partition)) {
            return std::nullopt;
        }
        if (auto fault = profile_fault(context_, models_, partition, offset)) {
            return fault;
        }
        return cut_fault(partition, offset);
    }

    [[nodiscard]] std::optional<Fault> cut_fault(const std::string& partition, Offset offset) const {
        if (!hardware_.platform ||
            sole_value(platform::describe(hardware_.platform).plugin.partition_label) == nullptr) {
            return std::nullopt;
        }
        std::optional<Fault> first;
        const catalog::Models candidates =
            models_.empty() ? context_.catalog.with_profile(partition) : models_;
        for (const catalog::Model* model : candidates) {
            auto objection = platform::object_to_cut(*hardware_.platform, *model, partition);
            if (!objection) {
                return std::nullopt;
            }
            if (!first) {
                first = {&platform::unavailable_hardware, offset, std::move(objection->message),
                         std::move(objection->help)};
            }
        }
        return first;
    }

    [[nodiscard]] std::optional<Fault> key_fault(const Ask& ask) const {
        const std::string& key = ask.entry->key;
        const auto conflict = [&](std::string message, std::string help) {
            return Fault{&conflicting_selectors, ask.entry->offset, std::move(message), std::move(help)};
        };
        if (!models_.empty() && std::ranges::none_of(models_, [&](const catalog::Model* m) {
                return m->vendor == ask.key.vendor;
            })) {
            return conflict(
                fmt::format("the pod selects the {}, whose nodes have no {}", models_.front()->name, key),
                "ask for " + models_.front()->key);
        }
        const std::string* product = sole_value(platform::product_label);
        if (product != nullptr && contains(*product, "-MIG-") &&
            (!ask.key.partition.empty() || context_.target.mig_strategy == spec::MigStrategy::Mixed)) {
            return conflict(
                fmt::format(
                    "the label {} exists only under the single MIG strategy{}", *product,
                    ask.key.partition.empty() ? "" : fmt::format(", and the key {} only under mixed", key)),
                fmt::format("under single ask for nvidia.com/gpu; under mixed select {} and ask for the "
                            "profile's key",
                            platform::bare_product(*product)));
        }
        if (product != nullptr && product->ends_with("-SHARED") && ask.key.partition.empty() &&
            (ask.key.is_shared || context_.target.rename_shared == true)) {
            return conflict(
                fmt::format("a node that renames its shared key has no -SHARED in the label {}", *product),
                "select the product without -SHARED and ask for nvidia.com/gpu.shared, or keep -SHARED "
                "without renaming");
        }
        if (key == catalog::nvidia_key && hardware_.is_shared &&
            platform::describe(hardware_.platform).plugin.is_operators &&
            context_.target.rename_shared == true) {
            return Fault{&platform::key_not_advertised, ask.entry->offset,
                         "with renameByDefault, the shared nodes that the pod selects advertise only "
                         "nvidia.com/gpu.shared",
                         "ask for nvidia.com/gpu.shared"};
        }
        return std::nullopt;
    }

    /// What the pod's containers hold at once.
    [[nodiscard]] std::int64_t total_of(const Ask& ask) const {
        return ask.container->type == kube::ContainerType::Init ? std::min<std::int64_t>(ask.count, INT32_MAX)
                                                                : pod_.totals.at(ask.entry->key);
    }

    [[nodiscard]] std::optional<Fault> tpu_fault(const Ask& ask) const {
        const auto slices = models_.size() == 1 && hardware_.partitions.size() == 1
                                ? catalog::tpu_slices(*models_.front(), hardware_.partitions.front())
                                : std::vector<catalog::TpuSlice>();
        const std::int64_t chips = total_of(ask);
        if (slices.empty()) {
            return std::nullopt;
        }
        const std::string slice = fmt::format("a {} {}", hardware_.partitions.front(), models_.front()->name);
        const auto exact = std::ranges::find(slices, chips, &catalog::TpuSlice::chips_per_host);
        if (exact == slices.end()) {
            const bool is_over = chips > slices.front().chips_per_host;
            // A chart may multiply the amount of one of its profiles.
            if (!is_over && pod_.view.is_custom_schema) {
                return std::nullopt;
            }
            return Fault{is_over ? &platform::too_many_devices : &partial_tpu_slice,
                         ask.entry->value.offset(),
                         fmt::format("the pod asks for {}, but a host of {} has {}", count_of(chips, "chip"),
                                     slice, slices.front().chips_per_host),
                         fmt::format("ask for {} of {}, in {}", slices.front().chips_per_host, ask.entry->key,
                                     count_of(slices.front().hosts, "pod")),
                         is_over ? Severity::Error : Severity::Warning};
        }
        if (const kube::Count replicas = pod_.view.replicas; replicas.is_known() && pod_.view.is_built_in &&
                                                             !pod_.view.is_partial &&
                                                             replicas.value % exact->hosts != 0) {
            return Fault{&partial_tpu_slice, ask.entry->value.offset(),
                         fmt::format("{} has {} hosts, but the workload has {}", slice, exact->hosts,
                                     count_of(replicas.value, "pod")),
                         "run a Job with one pod for each host", Severity::Warning};
        }
        return std::nullopt;
    }

    [[nodiscard]] NodeSize size_by_label(std::string_view label) const {
        const std::string* text = sole_value(label);
        const std::int64_t count = text != nullptr ? parse_integer(*text).value_or(0) : 0;
        return count > 0 ? NodeSize{std::min<std::int64_t>(count, INT32_MAX),
                                    fmt::format("a node with {}={}", label, *text)}
                         : NodeSize();
    }

    /// In whole GPUs.
    [[nodiscard]] NodeSize size_by_platform() const {
        NodeSize size;
        for (const catalog::Machine* machine : hardware_.machines) {
            if (machine->count > size.devices) {
                size = {machine->count, "the machine " + std::string(machine->name)};
            }
        }
        if (!hardware_.platform) {
            return size;
        }
        const platform::Description& cloud = platform::describe(hardware_.platform);
        for (const platform::NodeLabel& label : cloud.labels) {
            if (label.role == platform::LabelRole::Count && size_by_label(label.key).devices > 0) {
                return size_by_label(label.key);
            }
        }
        if (size.devices == 0 && cloud.catalog_has_largest_node && hardware_.products.empty() &&
            models_.size() == 1) {
            const std::vector<int> counts =
                catalog::device_counts(*hardware_.platform, models_.front()->name);
            size = {counts.empty() ? 0 : counts.back(),
                    fmt::format("{}'s largest node with the {}",
                                catalog::platform_titles[*hardware_.platform], models_.front()->name)};
        }
        return size;
    }

    /// In devices of the kind that is asked for.
    [[nodiscard]] NodeSize node_size(const Ask& ask) const {
        if (NodeSize stated = size_by_label(platform::gpu_count_label);
            stated.devices > 0 && ask.key.partition.empty() && ask.key.is_nvidia()) {
            return stated;
        }
        NodeSize size = size_by_platform();
        const std::string& profile = ask.key.partition.empty() && !hardware_.partitions.empty()
                                         ? hardware_.partitions.front()
                                         : ask.key.partition;
        if (!profile.empty()) {
            const catalog::Product* product =
                models_.size() == 1 ? models_.front()->product_with(profile) : nullptr;
            size.devices *= product != nullptr ? catalog::mig_table(product->mig)->find(profile)->most : 0;
        }
        return size;
    }

    [[nodiscard]] std::optional<Fault> count_fault(const Ask& ask) const {
        if (ask.key.partitioning() == Partitioning::Topology && !hardware_.partitions.empty()) {
            return tpu_fault(ask);
        }
        const bool has_mode = ask.key.partitioning() == Partitioning::Mode &&
                              (!ask.key.partition.empty() || !hardware_.partitions.empty());
        const bool may_be_multiplied = hardware_.is_shared || ask.key.is_shared || pod_.sizes_a_share ||
                                       context_.target.accounting() == Accounting::Cards ||
                                       ask.key.unit == catalog::KeyUnit::Cores || has_mode ||
                                       hardware_.partitions.size() > 1 ||
                                       (ask.key.is_nvidia() && std::ranges::any_of(term_, may_multiply_gpus));
        const auto [most, node] = node_size(ask);
        // A snapshot shows the real amounts, which sharing may have multiplied.
        if (may_be_multiplied || most == 0 || total_of(ask) <= most ||
            (context_.is_vouched_for(ask.entry->key) && ask.entry->key != context_.target.default_key)) {
            return std::nullopt;
        }
        return Fault{&platform::too_many_devices, ask.entry->value.offset(),
                     fmt::format("the pod asks for {} of {}, but {} has {}", total_of(ask), ask.entry->key,
                                 node, most),
                     fmt::format("ask for at most {} in one pod, or select a larger machine", most)};
    }

    const Context& context_;
    const GpuPod& pod_;
    const kube::Term& term_;
    const SelectedHardware& hardware_;
    catalog::Models models_;
};

}  // namespace

bool fills_its_node(const Context& context, const GpuPod& pod, const Ask& ask) {
    for (std::size_t index = 0; index < pod.terms.size(); ++index) {
        if (!Alternative(context, pod, pod.terms[index], pod.alternatives[index]).is_filled_by(ask)) {
            return false;
        }
    }
    return true;
}

void check_hardware(const Context& context, const GpuPod& pod) {
    // Terms are alternatives: the pod is at fault only if each of them is.
    std::vector<std::vector<Fault>> by_term;
    for (std::size_t index = 0; index < pod.terms.size(); ++index) {
        if (by_term
                .emplace_back(Alternative(context, pod, pod.terms[index], pod.alternatives[index]).faults())
                .empty()) {
            return;
        }
    }
    const auto is_certain = [](const Fault& fault) { return fault.severity == Severity::Error; };
    const bool may_match = std::ranges::any_of(
        by_term, [&](const std::vector<Fault>& faults) { return std::ranges::none_of(faults, is_certain); });
    std::ranges::stable_partition(by_term.front(), is_certain);
    Rules told;
    for (Fault& fault : by_term.front()) {
        fault.severity = may_match ? Severity::Warning : fault.severity;
        const auto has_its_like = [&](const std::vector<Fault>& faults) {
            return std::ranges::count(faults, fault.rule, &Fault::rule) > 0;
        };
        if (!told.empty() && (is_among(fault.rule, told) || !std::ranges::all_of(by_term, has_its_like))) {
            continue;
        }
        Rules causes = context.errors(fault.offset);
        std::ranges::copy(told, std::back_inserter(causes));
        context.behind(causes, [&] { fault.report(context); });
        told.push_back(fault.rule);
    }
}

}  // namespace gpuspec::check
