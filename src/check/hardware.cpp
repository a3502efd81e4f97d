// What a pod asks for, against the hardware that it selects.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::check {
namespace {

using catalog::Vendor;
using platform::SelectedHardware;

/// Names from older drivers, and from cards that the catalog lacks.
constexpr std::array<std::string_view, 17> other_profiles{
    "3g.95gb", "4g.95gb", "7g.189gb", "7g.79gb", "3g.39gb", "4g.39gb", "1g.11gb", "2g.22gb", "3g.44gb",
    "4g.44gb", "7g.88gb", "1g.16gb",  "2g.32gb", "2g.24gb", "4g.48gb", "2g.72gb", "1g.19gb"};

struct Fault {
    const Rule* rule;
    Offset offset;
    std::string message;
    std::string help;
    Severity severity = Severity::Error;
};

using Verdict = std::optional<Fault>;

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

    [[nodiscard]] Verdict first_fault() const {
        Verdict fault = contradiction();
        for (const std::string& partition : hardware_.partitions) {
            fault = fault || hardware_.partitions.size() > 1 ? fault
                                                             : partition_fault(partition, selector_offset());
        }
        for (const Ask& ask : pod_.asks) {
            if (ask.key.role == catalog::KeyRole::Devices && !context_.is_vouched_for(ask.entry->key)) {
                fault = fault ? fault : key_fault(ask);
                fault = fault || ask.key.partition.empty() || ask.key.vendor != Vendor::Nvidia
                            ? fault
                            : partition_fault(ask.key.partition, ask.entry->offset);
            }
            fault = fault || ask.key.role != catalog::KeyRole::Devices ? fault : count_fault(ask);
        }
        return fault;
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

    [[nodiscard]] Verdict contradiction() const {
        for (const kube::Requirement& first : term_) {
            for (const kube::Requirement& second : term_) {
                const bool excludes =
                    first.op == kube::Operator::In
                        ? std::ranges::none_of(first.values,
                                               [&](const std::string& value) {
                                                   return kube::is_placeholder(value) ||
                                                          second.accepts(&value);
                                               })
                        : first.op == kube::Operator::Exists && second.op == kube::Operator::DoesNotExist;
                if (&first != &second && first.key == second.key && excludes &&
                    second.op != kube::Operator::Invalid &&
                    std::ranges::none_of(second.values, kube::is_placeholder)) {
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
        const auto stated = context_.target.platform.value_or(Platform::Generic);
        if (stated != Platform::Generic && !hardware_.machines.empty() &&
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

    [[nodiscard]] Verdict partition_fault(const std::string& partition, Offset offset) const {
        if (!models_.empty() && models_.front()->vendor == Vendor::Tpu) {
            const bool exists =
                kube::is_placeholder(partition) || std::ranges::any_of(models_, [&](const catalog::Model* m) {
                    return !catalog::tpu_slices(*m, partition).empty();
                });
            return exists ? Verdict()
                          : Fault{&spec::profile_not_on_model, offset,
                                  fmt::format("the {} has no topology {}", models_.front()->name, partition),
                                  "its topologies include " +
                                      enumerate(catalog::tpu_topologies(*models_.front()), "and")};
        }
        const auto name = catalog::ProfileName::parse(partition);
        if (!name || hardware_.has_unknown_model || is_among(partition, other_profiles) ||
            name->compute_instance != name->slices) {
            return std::nullopt;
        }
        if (context_.catalog.with_profile(partition).empty() && models_.empty()) {
            spec::Objection objection = object_to_unknown_profile(context_, partition);
            return Fault{&unknown_mig_profile, offset, std::move(objection.message),
                         std::move(objection.help)};
        }
        if (!models_.empty() && std::ranges::none_of(models_, [&](const catalog::Model* m) {
                return m->has_profile(partition);
            })) {
            spec::Objection objection =
                spec::object_to_profile(partition, *models_.front(), context_.catalog);
            const bool is_sites_own = models_.front()->family.empty();
            return is_sites_own ? Verdict()
                                : Fault{&spec::profile_not_on_model, offset, std::move(objection.message),
                                        std::move(objection.help)};
        }
        const auto gke_lacks = [&](const catalog::Model* m) {
            return !m->gke_profiles.empty() && !is_among(partition, m->gke_profiles);
        };
        if (const catalog::Models candidates =
                models_.empty() ? context_.catalog.with_profile(partition) : models_;
            sole_value(platform::gke_partition_label) != nullptr &&
            std::ranges::all_of(candidates, gke_lacks)) {
            return Fault{&platform::unavailable_hardware, offset,
                         fmt::format("GKE does not cut the {} into {}", candidates.front()->name, partition),
                         "it offers " + enumerate(candidates.front()->gke_profiles, "and")};
        }
        return std::nullopt;
    }

    [[nodiscard]] Verdict key_fault(const Ask& ask) const {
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
        if (key == catalog::nvidia_key && hardware_.is_shared && hardware_.platform != Platform::Gke &&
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
        std::int64_t total = 0;
        for (const Ask& other : pod_.asks) {
            const bool runs_beside = &other == &ask || (ask.container->type != kube::ContainerType::Init &&
                                                        other.container->type != kube::ContainerType::Init);
            total += other.entry->key == ask.entry->key && runs_beside
                         ? std::min<std::int64_t>(other.count, INT32_MAX)
                         : 0;
        }
        return total;
    }

    [[nodiscard]] Verdict tpu_fault(const Ask& ask) const {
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
            return Fault{is_over ? &platform::too_many_devices : &partial_tpu_slice,
                         ask.entry->value.offset(),
                         fmt::format("the pod asks for {}, but a host of {} has {}", count_of(chips, "chip"),
                                     slice, slices.front().chips_per_host),
                         fmt::format("ask for {} of google.com/tpu, in {}", slices.front().chips_per_host,
                                     count_of(slices.front().hosts, "pod")),
                         is_over ? Severity::Error : Severity::Warning};
        }
        if (const auto replicas = pod_.view.replicas;
            replicas && pod_.view.is_built_in && !pod_.view.is_partial && *replicas % exact->hosts != 0) {
            return Fault{&partial_tpu_slice, ask.entry->value.offset(),
                         fmt::format("{} has {} hosts, but the workload has {}", slice, exact->hosts,
                                     count_of(*replicas, "pod")),
                         "run a Job with one pod for each host", Severity::Warning};
        }
        return std::nullopt;
    }

    [[nodiscard]] Verdict count_fault(const Ask& ask) const {
        if (ask.key.vendor == Vendor::Tpu && !hardware_.partitions.empty()) {
            return tpu_fault(ask);
        }
        const bool may_be_multiplied =
            hardware_.is_shared || ask.key.is_shared || pod_.has(catalog::KeyRole::HamiSetting) ||
            context_.target.allocator == Allocator::Hami || ask.entry->key.ends_with("core") ||
            (ask.key.vendor == Vendor::Amd &&
             (!ask.key.partition.empty() || !hardware_.partitions.empty())) ||
            hardware_.partitions.size() > 1;
        std::int64_t most = 0;
        std::string node;
        for (const catalog::Machine* machine : hardware_.machines) {
            if (machine->count > most) {
                most = machine->count;
                node = "the machine " + std::string(machine->name);
            }
        }
        if (const std::string* count = sole_value(platform::gke_count_label);
            count != nullptr && parse_integer(*count) > 0) {
            most = std::min<std::int64_t>(*parse_integer(*count), 1000);
            node = fmt::format("a node with {}={}", platform::gke_count_label, *count);
        }
        for (const catalog::Model* model : most == 0 && hardware_.platform == Platform::Gke &&
                                                   hardware_.products.empty() && models_.size() == 1
                                               ? models_
                                               : catalog::Models()) {
            const std::vector<int> counts = catalog::device_counts(Platform::Gke, model->name);
            most = counts.empty() ? 0 : counts.back();
            node = fmt::format("GKE's largest node with the {}", model->name);
        }
        const std::string& profile = ask.key.partition.empty() && !hardware_.partitions.empty()
                                         ? hardware_.partitions.front()
                                         : ask.key.partition;
        if (!profile.empty() && most > 0) {
            const catalog::Product* product =
                models_.size() == 1 ? models_.front()->product_with(profile) : nullptr;
            most *= product != nullptr ? catalog::mig_table(product->mig)->find(profile)->most : 0;
        }
        if (const std::string* count = sole_value(platform::gpu_count_label);
            count != nullptr && ask.key.partition.empty() && ask.key.vendor == Vendor::Nvidia &&
            parse_integer(*count) > 0) {
            most = *parse_integer(*count);
            node = fmt::format("a node with {}={}", platform::gpu_count_label, *count);
        }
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

spec::Objection object_to_unknown_profile(const Context& context, const std::string& profile) {
    Strings known;
    for (const catalog::Model& model : context.catalog.models()) {
        for (std::string& name : model.profiles()) {
            append_unique(known, std::move(name));
        }
    }
    const Strings nearest = nearest_names(profile, known);
    return {
        "no GPU has the MIG profile " + profile,
        fmt::format("{}see 'gpuspec list-resources partitions'",
                    nearest.empty() ? "" : fmt::format("the nearest are {}; ", enumerate(nearest, "and")))};
}

bool is_unknown_profile(const Context& context, const std::string& profile) {
    const auto name = catalog::ProfileName::parse(profile);
    return !name || (name->compute_instance == name->slices && !is_among(profile, other_profiles) &&
                     context.catalog.with_profile(profile).empty());
}

void check_hardware(const Context& context, const GpuPod& pod) {
    // Terms are alternatives: the pod is at fault only if each of them is.
    const kube::Term anywhere;
    Verdict first;
    for (std::size_t index = 0; index < pod.alternatives.size(); ++index) {
        Verdict fault = Alternative(context, pod, pod.terms.empty() ? anywhere : pod.terms[index],
                                    pod.alternatives[index])
                            .first_fault();
        if (!fault) {
            return;
        }
        first = first ? first : std::move(fault);
    }
    context.report(*first->rule, first->severity, first->offset, std::move(first->message),
                   std::move(first->help));
}

}  // namespace gpuspec::check
