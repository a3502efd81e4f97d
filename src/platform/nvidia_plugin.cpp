// NVIDIA's device plugin with GPU Feature Discovery: the labels that a pod selects, and those that a node
// gets.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/core/names.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// The boards that the request may get: those of the snapshot, of its models, or of every model.
Strings boards_of(const Resolver& resolver, const std::string& profile) {
    if (!resolver.target.seen_products.empty()) {
        return resolver.target.seen_products;
    }
    Strings boards;
    for (const catalog::Model* model :
         resolver.request.models.empty() ? resolver.catalog.with_profile(profile) : resolver.request.models) {
        for (const catalog::Product& product : model->products) {
            const bool has_profile = product.mig != catalog::MigCard::None &&
                                     catalog::mig_table(product.mig)->find(profile) != nullptr;
            if (model->vendor == Vendor::Nvidia &&
                (profile.empty() || has_profile || !model->has_profile(profile))) {
                append_unique(boards, product.name);
            }
        }
    }
    return boards;
}

/// A value too long for a label is on no node, and the API server would reject it in a pod.
void add_value(Strings& values, std::string value) {
    if (!label_value_fault(value)) {
        values.push_back(std::move(value));
    }
}

Strings product_values(const Strings& boards, std::string_view profile,
                       std::initializer_list<bool> shared_forms) {
    Strings values;
    for (const bool is_shared : shared_forms) {
        for (const std::string& board : boards) {
            add_value(values, product_label_value(board, profile, is_shared));
        }
    }
    return values;
}

/// Under the single strategy, partitions have the key of whole GPUs and show only in the product label.
void avoid_partitioned_nodes(const Resolver& resolver, bool has_shared_mark) {
    if (resolver.request.models.empty()) {
        const std::string label(product_label);
        resolver.require(
            {{{std::string(strategy_label), Operator::NotIn, {"single"}}},
             {{std::string(mig_capable_label), Operator::In, {"false"}}},
             {{label, Operator::In, product_values(boards_of(resolver, ""), "", {has_shared_mark})}}});
        return;
    }
    Strings cut;
    for (const catalog::Model* model : resolver.request.models) {
        for (const catalog::Product& product : model->products) {
            for (const std::string& profile : product.mig == catalog::MigCard::None
                                                  ? Strings()
                                                  : catalog::mig_table(product.mig)->names()) {
                add_value(cut, product_label_value(product.name, profile, has_shared_mark));
            }
        }
    }
    if (!cut.empty()) {
        resolver.require(product_label, Operator::NotIn, cut);
    }
}

void select_sharing(const Resolver& resolver, const std::string& resource, bool is_renamed,
                    bool product_tells) {
    const spec::Request& request = resolver.request;
    const std::string label = resource + std::string(sharing_suffix);
    if (!request.is_shared()) {
        if (!product_tells) {
            resolver.require(label, Operator::NotIn, {"time-slicing", "mps"});
        }
        return;
    }
    if (is_renamed) {
        // The key alone shows the sharing, so this holds on nodes without labels too.
        resolver.require(label, Operator::NotIn, {request.sharing == Sharing::Mps ? "time-slicing" : "mps"});
    } else {
        resolver.require(label, Operator::In, {std::string(spec::sharings[request.sharing])});
    }
    if (request.max_clients) {
        resolver.require(resource + std::string(replicas_suffix), Operator::In,
                         {std::to_string(*request.max_clients)});
    }
    resolver.assume(fmt::format("the device plugin shares {} {} renameByDefault", resource,
                                is_renamed ? "with" : "without"));
}

}  // namespace

void select_nvidia_devices(const Resolver& resolver, bool by_product) {
    const spec::Request& request = resolver.request;
    // A key of the plugin's own tells how the node is set up, even if it was given against the target.
    const auto key = catalog::describe_key(resolver.out.key);
    const bool is_mixed =
        key ? !key->partition.empty()
            : resolver.target.mig_strategy == spec::MigStrategy::Mixed && !request.partition.empty();
    const std::string profile = key && is_mixed ? key->partition : request.partition;
    const bool is_renamed = key ? key->is_shared : resolver.target.rename_shared;
    const bool has_shared_mark = request.is_shared() && !is_renamed;
    const bool names_boards =
        (by_product && (!request.models.empty() || !resolver.target.seen_products.empty())) ||
        (!profile.empty() && !is_mixed);

    if (names_boards) {
        const Strings boards = boards_of(resolver, profile);
        // Under the mixed strategy the label describes the node's whole GPUs, which may be shared or not.
        const Strings values = is_mixed ? product_values(boards, "", {false, true})
                                        : product_values(boards, profile, {has_shared_mark});
        if (values.empty() && !boards.empty()) {
            resolver.faults.add(unsupported_request, Field::Partition,
                                fmt::format("the product label of the {} would pass the limit of 63 "
                                            "characters, so no pod can select it",
                                            request.model_text()),
                                "use " + resolver.faults.spell(Field::MigStrategy, "mixed"));
        }
        resolver.require(product_label, Operator::In, values);
    }
    if (describe(resolver.target.platform).runs_nvidia_plugin) {
        select_sharing(resolver, is_mixed ? catalog::mig_key(profile) : std::string(catalog::nvidia_key),
                       is_renamed, names_boards && !is_mixed);
    }
    if (!names_boards && profile.empty()) {
        avoid_partitioned_nodes(resolver, has_shared_mark);
    }
    if (!profile.empty()) {
        resolver.assume(
            is_mixed
                ? "the device plugin runs with the mixed MIG strategy; the GPU Operator's default is single"
                : "the device plugin runs with the single MIG strategy");
    }
}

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
    const auto describe_devices = [&](const std::string& resource, const std::string& profile,
                                      std::int64_t count, std::int64_t clients) {
        const int memory_mib =
            profile.empty() ? product.memory_mib : catalog::mig_table(product.mig)->find(profile)->memory_mib;
        if (const std::string value =
                product_label_value(product.name, profile, clients > 1 && !pool.target.rename_shared);
            !label_value_fault(value)) {
            set(resource + std::string(product_suffix), value);
        }
        set(resource + ".count", std::to_string(count));
        set(resource + std::string(replicas_suffix), std::to_string(clients));
        set(resource + std::string(sharing_suffix),
            spec::sharings[clients > 1 ? pool.hardware.sharing : Sharing::None]);
        if (memory_mib > 0) {
            set(resource + ".memory", std::to_string(memory_mib));
        }
    };

    describe_devices(std::string(catalog::nvidia_key), "", pool.hardware.quantity, 0);
    for (const catalog::ProfileCount& devices : pool.devices()) {
        const std::int64_t clients = pool.clients(0, devices.profile);
        describe_devices(plugin_key(pool, devices.profile), devices.profile,
                         devices.profile.empty() ? pool.hardware.quantity : devices.count, clients);
        spec::Request request = pool.hardware;
        request.partition = devices.profile;
        request.sharing = clients > 1 ? request.sharing : Sharing::None;
        node.capacity[decide_key(request, pool.target).key] = Quantity::of(devices.count * clients);
    }
    set("nvidia.com/gpu.present", "true");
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
