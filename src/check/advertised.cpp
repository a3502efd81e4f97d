// Real keys that no node of the target, or none that the pod selects, has.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::check {
namespace {

std::optional<spec::Objection> object_by_allocator(const spec::StatedTarget& target, const Ask& ask) {
    if (!target.allocator) {
        return std::nullopt;
    }
    const std::string& key = ask.entry->key;
    const std::string_view stated = spec::allocators[*target.allocator];
    if (const platform::AllocatorDescription* owner = platform::allocator_of_key(key);
        owner != nullptr && owner->choice && owner->choice != target.allocator) {
        return {{fmt::format("only {} understands {}, and the allocator is {}", owner->title, key, stated),
                 fmt::format("remove it, or state --allocator {}", spec::allocators[*owner->choice])}};
    }
    if (platform::is_derived_key(ask.key) && target.accounting() != Accounting::Keys) {
        return {
            {fmt::format("no node advertises {} under {}", key, stated),
             fmt::format("move the manifest with 'gpuspec render --template FILE --allocator {}'", stated)}};
    }
    return std::nullopt;
}

/// The platform whose own device plugin the pod is sure to meet, or else the stated one.
Platform plugin_platform(const Context& context, const GpuPod& pod) {
    const std::optional<Platform> selected = pod.alternatives.front().platform;
    const bool selects_its_plugin =
        !platform::describe(selected).plugin.is_operators &&
        pod.always([&](const platform::SelectedHardware& h) {
            return h.platform == selected && (!h.partitions.empty() || h.is_shared) && h.products.empty();
        });
    return (selects_its_plugin ? selected : context.target.platform).value_or(Platform::Generic);
}

std::optional<spec::Objection> object_by_platform(const Context& context, const GpuPod& pod, const Ask& ask) {
    const std::string& key = ask.entry->key;
    const Platform met = plugin_platform(context, pod);
    if (auto message = platform::never_advertises(met, key)) {
        const platform::DevicePlugin& plugin = platform::describe(met).plugin;
        const std::string selector =
            ask.key.partition.empty()
                ? std::string(plugin.sharing_label)
                : fmt::format("{}: {}", plugin.partition_label, catalog::profile_in_label(ask.key.partition));
        return {{std::move(*message), "ask for nvidia.com/gpu, and select " + selector}};
    }
    const std::optional<Platform> stated = context.target.platform;
    if (const std::optional<Platform> home = describe(ask.key.vendor).cloud;
        home && stated && stated != home && platform::describe(stated).is_cloud) {
        return {{fmt::format("{} has no {}", catalog::platform_titles[*stated], key),
                 fmt::format("only {} has these devices", catalog::platform_titles[*home])}};
    }
    return std::nullopt;
}

std::optional<spec::Objection> object_by_plugin_setup(const spec::StatedTarget& target, const Ask& ask) {
    const std::string& key = ask.entry->key;
    if (!ask.key.partition.empty() && target.mig_strategy == spec::MigStrategy::Single) {
        return {{fmt::format("no node advertises {} under the single strategy", key),
                 fmt::format("ask for {}, and select the partition by its node label",
                             describe(ask.key.vendor).key)}};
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
    return std::nullopt;
}

}  // namespace

std::optional<spec::Objection> object_to_key(const Context& context, const GpuPod& pod, const Ask& ask) {
    if (auto objection = object_by_allocator(context.target, ask)) {
        return objection;
    }
    if (auto objection = object_by_platform(context, pod, ask)) {
        return objection;
    }
    return object_by_plugin_setup(context.target, ask);
}

void check_advertised(const Context& context, const GpuPod& pod) {
    for (const Ask& ask : pod.asks) {
        if (context.is_vouched_for(ask.entry->key)) {
            continue;
        }
        if (auto objection = object_to_key(context, pod, ask)) {
            context.report(platform::key_not_advertised, ask.entry->offset, std::move(objection->message),
                           std::move(objection->help));
        } else if (ask.entry->key == catalog::nvidia_key &&
                   context.target.accounting() == Accounting::Claims) {
            context.report(platform::key_not_advertised, Severity::Warning, ask.entry->offset,
                           "under DRA, nvidia.com/gpu works only with the feature gate DRAExtendedResource",
                           "move the manifest with 'gpuspec render --template FILE --allocator dra'");
        }
    }
}

}  // namespace gpuspec::check
