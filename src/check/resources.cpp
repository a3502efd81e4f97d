// The keys and amounts under `resources`.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/core/names.hpp"

namespace gpuspec::check {
namespace {

using catalog::KeyRole;
using catalog::Vendor;

/// More than any card has, so the amount must be in bytes.
constexpr std::int64_t most_share_mib = 1 << 20;

bool check_key(const Context& context, const kube::PodView& pod, const Entry& entry) {
    const std::string& key = entry.key;
    if (context.is_opaque(key, entry.offset)) {
        return false;
    }
    if (catalog::describe_key(key) || context.is_vouched_for(key)) {
        return true;
    }
    const auto meant = catalog::intended_key(key);
    if (const auto successor = catalog::successor_of(key)) {
        context.report(retired_resource_key, entry.offset, fmt::format("nodes no longer advertise {}", key),
                       fmt::format("write {}", *successor));
    } else if (const NameFault fault = extended_resource_fault(key);
               fault && !contains(key, "kubernetes.io/")) {
        // A kind of its own may have a schema of its own, in which a bare `gpu` is right.
        if (pod.is_custom_schema && !contains(key, "/")) {
            return false;
        }
        context.report(invalid_resource_key, entry.offset,
                       fmt::format("{} is not a valid resource key: {}", quote(key), *fault),
                       meant ? "write " + *meant : "write it as in nvidia.com/gpu");
    } else if (meant) {
        context.report(platform::unknown_resource_key, entry.offset,
                       fmt::format("no device plugin advertises {}", key),
                       fmt::format("did you mean {}?", *meant));
    } else if (key.starts_with(catalog::mig_key_prefix) && is_digit(key[catalog::mig_key_prefix.size()])) {
        context.report(unknown_mig_profile, entry.offset, fmt::format("{} names no MIG profile", key),
                       "write it as in nvidia.com/mig-1g.10gb; see 'gpuspec list-resources partitions'");
    } else {
        return true;
    }
    return false;
}

std::optional<Quantity> check_amount(const Context& context, const kube::PodView& pod, const Entry& entry) {
    const Node& value = entry.value;
    if (context.is_opaque(value) || (pod.is_custom_schema && !contains(entry.key, "/"))) {
        return std::nullopt;
    }
    const bool is_device = !extended_resource_fault(entry.key);
    const auto amount = value.quantity();
    if (!amount || amount->is_negative()) {
        const std::string shown =
            value.is_scalar() ? quote(value.text()) : std::string(describe(value.kind()));
        context.report(
            invalid_quantity, value.offset(),
            fmt::format("{} is {} for {}", shown, amount ? "a negative amount" : "no quantity", entry.key),
            is_device || amount ? "write a whole number, such as 1" : quantity_cure(value.text()));
        return std::nullopt;
    }
    // The API server rounds up to a thousandth before it looks.
    if (is_device && amount->milli() % 1000 != 0 && !amount->is_whole()) {
        context.report(
            fractional_device_count, value.offset(),
            fmt::format("{} of {} is not an integer", value.text(), entry.key),
            fmt::format("write {}; a part of a GPU takes sharing or a MIG partition", amount->units()));
        return std::nullopt;
    }
    if (is_device && !value.is_set() && !pod.is_partial) {
        context.report(misread_device_count, entry.offset,
                       fmt::format("{} has an empty count, which Kubernetes reads as 0", entry.key),
                       "write the count, or remove the key");
    } else if (is_device && !value.is_string() &&
               parse_integer(value.text()).value_or(amount->units()) != amount->units() &&
               value.text().starts_with('0')) {
        context.report(misread_device_count, value.offset(),
                       fmt::format("kubectl reads {} as the octal number {}", value.text(), amount->units()),
                       fmt::format("write {}", *parse_integer(value.text())));
    }
    return value.is_set() || !pod.is_partial ? amount : std::nullopt;
}

bool check_share(const Context& context, const Entry& entry, std::int64_t amount) {
    const bool is_memory = entry.key == catalog::hami_memory_key || entry.key == catalog::volcano_memory_key;
    if (is_memory && amount >= most_share_mib) {
        context.report(
            share_out_of_range, entry.value.offset(),
            fmt::format("{} counts MiB, so {} means {} MiB", entry.key, entry.value.text(), amount),
            fmt::format("write {}, without a unit", Quantity::of(amount).mib()));
        return false;
    }
    if ((entry.key == catalog::hami_percentage_key || entry.key == catalog::hami_cores_key ||
         entry.key == catalog::volcano_cores_key) &&
        amount > 100) {
        context.report(share_out_of_range, Severity::Warning, entry.value.offset(),
                       fmt::format("{} is a percentage of one GPU, and {} is over 100", entry.key, amount),
                       "write at most 100, and ask for more GPUs with their own key");
    }
    return true;
}

/// Why no node of the target, or none that the pod selects, has the key; nothing if some may.
std::optional<spec::Objection> object_to_key(const Context& context, const GpuPod& pod, const Ask& ask) {
    const std::string& key = ask.entry->key;
    const spec::StatedTarget& target = context.target;
    const bool is_plugin_key =
        ask.key.vendor == Vendor::Nvidia && (!ask.key.partition.empty() || ask.key.is_shared);
    const bool selects_gke_plugin = pod.always([](const platform::SelectedHardware& h) {
        return h.platform == Platform::Gke && (!h.partitions.empty() || h.is_shared) && h.products.empty();
    });
    if (ask.key.role == KeyRole::HamiSetting &&
        target.allocator.value_or(Allocator::Hami) != Allocator::Hami) {
        return {{fmt::format("only HAMi understands {}, and the allocator is {}", key,
                             spec::allocators[*target.allocator]),
                 "remove it, or state --allocator hami"}};
    }
    if (is_plugin_key && target.allocator.value_or(Allocator::DevicePlugin) != Allocator::DevicePlugin) {
        return {{fmt::format("no node advertises {} under {}", key, spec::allocators[*target.allocator]),
                 fmt::format("move the manifest with 'gpuspec render --template FILE --allocator {}'",
                             spec::allocators[*target.allocator])}};
    }
    if (is_plugin_key && (target.platform == Platform::Gke || selects_gke_plugin)) {
        return {{fmt::format("GKE's device plugin never advertises {}", key),
                 ask.key.partition.empty()
                     ? fmt::format("ask for nvidia.com/gpu, and select {}", platform::gke_sharing_label)
                     : fmt::format("ask for nvidia.com/gpu, and select {}: {}", platform::gke_partition_label,
                                   catalog::profile_in_label(ask.key.partition))}};
    }
    if (!ask.key.partition.empty() && target.mig_strategy == spec::MigStrategy::Single) {
        return {{fmt::format("no node advertises {} under the single strategy", key),
                 fmt::format("ask for {}, and select the partition by its node label",
                             catalog::describe(ask.key.vendor).key)}};
    }
    if (ask.key.is_shared && target.rename_shared == false) {
        return {{fmt::format("no node advertises {} without renameByDefault", key),
                 "drop .shared, and select the shared nodes by label"}};
    }
    if (const auto profile = catalog::ProfileName::parse(ask.key.partition);
        profile && profile->compute_instance != profile->slices) {
        return {{fmt::format("the device plugin has no key for the compute instance {}", ask.key.partition),
                 fmt::format("ask for nvidia.com/mig-{}g.{}gb", profile->slices, profile->gigabytes)}};
    }
    const Platform home = ask.key.vendor == Vendor::Tpu      ? Platform::Gke
                          : ask.key.vendor == Vendor::Neuron ? Platform::Eks
                                                             : Platform::Generic;
    if (home != Platform::Generic && target.platform.value_or(home) != home &&
        target.platform != Platform::Generic) {
        return {{fmt::format("{} has no {}", catalog::platform_titles[*target.platform], key),
                 fmt::format("only {} has these devices", catalog::platform_titles[home])}};
    }
    return std::nullopt;
}

}  // namespace

std::vector<Ask> check_resources(const Context& context, const kube::PodView& pod,
                                 const kube::Container& container) {
    std::vector<Ask> asks;
    const Node& limits = container.resources()["limits"];
    const Node& requests = container.resources()["requests"];
    for (const Entry* entry : container.amounts()) {
        const bool is_accelerator = context.is_accelerator_key(entry->key);
        if (is_accelerator && !check_key(context, pod, *entry)) {
            continue;
        }
        const auto amount = check_amount(context, pod, *entry);
        const bool is_limit = limits.find(entry->key) != nullptr;
        const Entry* request = is_limit ? requests.find(entry->key) : nullptr;
        const auto requested = request != nullptr && (amount || request->value != entry->value)
                                   ? check_amount(context, pod, *request)
                                   : std::nullopt;
        if (!amount || extended_resource_fault(entry->key)) {
            continue;
        }
        if (!is_limit && !pod.is_partial) {
            context.report(request_without_limit, entry->offset,
                           fmt::format("{} has a request and no limit", entry->key),
                           fmt::format("add {}: {} under limits", entry->key, amount->units()));
        } else if (requested && requested->units() != amount->units()) {
            context.report(request_unequal_to_limit, request->value.offset(),
                           fmt::format("the request of {} is {}, but its limit is {}", entry->key,
                                       requested->units(), amount->units()),
                           "make them equal, or keep only the limit");
        }
        if (const auto key = catalog::describe_key(entry->key);
            key && !amount->is_zero() && check_share(context, *entry, amount->units())) {
            asks.push_back({&container, entry, *key, amount->units()});
        }
    }
    return asks;
}

void check_advertised(const Context& context, const GpuPod& pod) {
    for (const Ask& ask : pod.asks) {
        if (context.is_vouched_for(ask.entry->key)) {
            continue;
        }
        if (auto objection = object_to_key(context, pod, ask)) {
            context.report(platform::key_not_advertised, ask.entry->offset, std::move(objection->message),
                           std::move(objection->help));
        } else if (ask.entry->key == catalog::nvidia_key && context.target.allocator == Allocator::Dra) {
            context.report(platform::key_not_advertised, Severity::Warning, ask.entry->offset,
                           "under DRA, nvidia.com/gpu works only with the feature gate DRAExtendedResource",
                           "move the manifest with 'gpuspec render --template FILE --allocator dra'");
        }
    }
}

}  // namespace gpuspec::check
