// NVIDIA's device plugin with GPU Feature Discovery, from the node's side: the keys and labels that it gets.
#include "gpuspec/core/names.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

struct DeviceGroup {
    std::string profile;
    std::int64_t count = 0;
    std::int64_t clients = 0;
};

void label_devices(const spec::Pool& pool, const catalog::Product& product, const DeviceGroup& group,
                   kube::Labels& labels) {
    const auto set = [&](std::string_view suffix, std::string_view value) {
        labels[plugin_key(pool, group.profile).append(suffix)] = value;
    };
    const bool is_shared = group.clients > 1;
    if (const std::string value =
            product_label_value(product.name, group.profile, is_shared && !pool.target.rename_shared);
        !label_value_fault(value)) {
        set(product_suffix, value);
    }
    set(".count", std::to_string(group.count));
    set(replicas_suffix, std::to_string(group.clients));
    set(sharing_suffix, spec::sharings[is_shared ? pool.hardware.sharing : Sharing::None]);
    const int memory_mib = group.profile.empty()
                               ? product.memory_mib
                               : catalog::mig_table(product.mig)->find(group.profile)->memory_mib;
    if (memory_mib > 0) {
        set(".memory", std::to_string(memory_mib));
    }
}

}  // namespace

std::string plugin_key(const spec::Pool& pool, const std::string& profile) {
    const bool has_own_key = !profile.empty() && pool.target.mig_strategy == spec::MigStrategy::Mixed;
    return has_own_key ? catalog::mig_key(profile) : std::string(catalog::nvidia_key);
}

std::string_view plugin_strategy(const spec::Pool& pool) {
    const bool cannot_start =
        pool.hardware.sharing == Sharing::Mps && pool.target.mig_strategy == spec::MigStrategy::Mixed;
    return cannot_start ? "none" : spec::mig_strategies[pool.target.mig_strategy];
}

void advertise_nvidia_plugin(const spec::Pool& pool, AdvertisedNode& node) {
    const catalog::Model& model = pool.model();
    const catalog::Product product = pool.product() != nullptr
                                         ? *pool.product()
                                         : catalog::Product{model.name, model.largest_memory_mib()};
    const auto set = [&](std::string_view label, std::string_view value) {
        node.labels[std::string(label)] = value;
    };
    label_devices(pool, product, {"", pool.hardware.quantity, 0}, node.labels);
    for (const catalog::ProfileCount& devices : pool.devices()) {
        const std::int64_t clients = pool.clients(0, devices.profile);
        label_devices(
            pool, product,
            {devices.profile, devices.profile.empty() ? pool.hardware.quantity : devices.count, clients},
            node.labels);
        spec::Request request = pool.hardware;
        request.partition = devices.profile;
        if (clients < 2) {
            request.sharing = Sharing::None;
        }
        node.capacity[decide_key(request, pool.target).key] = Quantity::of(devices.count * clients);
    }
    set(gpu_present_label, "true");
    set(mig_capable_label, product.mig != catalog::MigCard::None ? "true" : "false");
    set("nvidia.com/mps.capable", pool.hardware.sharing == Sharing::Mps ? "true" : "false");
    if (plugin_strategy(pool) != "none") {
        set(strategy_label, plugin_strategy(pool));
    }
    if (model.compute_capability > 0) {
        set("nvidia.com/gpu.family", model.family);
        set("nvidia.com/gpu.compute.major", std::to_string(model.compute_capability / 10));
        set("nvidia.com/gpu.compute.minor", std::to_string(model.compute_capability % 10));
    }
    if (pool.hardware.is_shared()) {
        set(plugin_config_label, pool.name);
    }
    if (pool.has_mig()) {
        set(mig_config_label, pool.name);
    }
}

}  // namespace gpuspec::platform
