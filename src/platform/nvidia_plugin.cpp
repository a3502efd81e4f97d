// NVIDIA's device plugin with GPU Feature Discovery, from the pod's side: what it refuses, and the labels to
// select.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/core/names.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// The boards that the request may get: those of the snapshot, of its models, or of every model.
Strings boards_of(const Resolver& resolver, const std::string& profile) {
    if (!resolver.target.seen.products.empty()) {
        return resolver.target.seen.products;
    }
    Strings boards;
    const catalog::Models models =
        resolver.request.models.empty() ? resolver.catalog.with_profile(profile) : resolver.request.models;
    for (const catalog::Model* model : models) {
        for (const catalog::Product* product : resolver.request.boards.products(*model)) {
            const bool has_profile = product->mig != catalog::MigCard::None &&
                                     catalog::mig_table(product->mig)->find(profile) != nullptr;
            if (model->is_nvidia() && (profile.empty() || has_profile || !model->has_profile(profile))) {
                append_unique(boards, product->name);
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
        resolver.guard(
            {{{std::string(strategy_label), Operator::NotIn, {"single"}}},
             {{std::string(mig_capable_label), Operator::In, {"false"}}},
             {{label, Operator::In, product_values(boards_of(resolver, ""), "", {has_shared_mark})}}});
        return;
    }
    Strings cut;
    for (const catalog::Model* model : resolver.request.models) {
        for (const catalog::Product& product : model->products) {
            if (product.mig == catalog::MigCard::None) {
                continue;
            }
            for (const std::string& profile : catalog::mig_table(product.mig)->names()) {
                add_value(cut, product_label_value(product.name, profile, has_shared_mark));
            }
        }
    }
    if (!cut.empty()) {
        resolver.guard(product_label, Operator::NotIn, cut);
    }
}

void select_sharing(const Resolver& resolver, const std::string& resource, bool is_renamed,
                    bool product_tells) {
    const spec::Request& request = resolver.request;
    const std::string label = resource + std::string(sharing_suffix);
    if (!request.is_shared()) {
        if (!product_tells) {
            resolver.guard(label, Operator::NotIn, {"time-slicing", "mps"});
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

void select_boards(const Resolver& resolver, const std::string& profile, spec::MigStrategy strategy,
                   bool has_shared_mark) {
    const Strings boards = boards_of(resolver, profile);
    // Under the mixed strategy the label describes the node's whole GPUs, which may be shared or not.
    const Strings values = strategy == spec::MigStrategy::Mixed
                               ? product_values(boards, "", {false, true})
                               : product_values(boards, profile, {has_shared_mark});
    if (values.empty() && !boards.empty()) {
        resolver.faults.add(unsupported_request, Field::Partition,
                            fmt::format("the product label of the {} would pass the limit of 63 "
                                        "characters, so no pod can select it",
                                        resolver.request.model_text()),
                            "use " + resolver.faults.spell(Field::MigStrategy, "mixed"));
    }
    resolver.require(product_label, Operator::In, values);
}

void select_devices(const Resolver& resolver, bool by_product) {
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
        (by_product && (!request.models.empty() || !resolver.target.seen.products.empty())) ||
        (!profile.empty() && !is_mixed);

    if (names_boards) {
        select_boards(resolver, profile, is_mixed ? spec::MigStrategy::Mixed : spec::MigStrategy::Single,
                      has_shared_mark);
    }
    if (describe(resolver.target.platform).plugin.is_operators) {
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

bool refuses_several(Sharing sharing, DeviceCount /*devices*/) {
    return sharing == Sharing::Mps;
}

void check_replicas(const Resolver& resolver, const std::string& cure) {
    if (refuses_several(resolver.request.sharing, DeviceCount::MaybeOne)) {
        resolver.faults.add(
            refused_device_count, resolver.count_field(),
            "under MPS, NVIDIA's device plugin refuses a container that asks for more than one device",
            "ask for 1, or " + cure);
    } else {
        resolver.faults.add(
            shared_replicas_as_gpus, resolver.count_field(),
            fmt::format("the {} shared devices may all be one GPU", resolver.request.quantity), cure);
    }
}

void check_sharing(const SharedDevices& shared, spec::Faults& faults) {
    const bool is_mps = shared.request.sharing == Sharing::Mps;
    if (is_mps && shared.has_mig) {
        faults.add(unsupported_request, Field::Sharing,
                   "NVIDIA's device plugin cannot use MPS on MIG partitions",
                   fmt::format("use {}, which works with MIG", faults.spell(Field::Sharing, "time-slicing")));
    }
    if (shared.clients && *shared.clients < 2) {
        faults.add(unsupported_request, Field::MaxClients,
                   "NVIDIA's device plugin needs at least 2 clients for a shared device",
                   "give 2 or more, or leave sharing out");
    }
    constexpr int turing = 75;
    if (is_mps) {
        check_mps_clients(shared, turing, faults);
    }
}

void check_layouts(const spec::Pool& pool, Field field, spec::Faults& faults) {
    if (pool.devices().size() > 1 && pool.target.mig_strategy == spec::MigStrategy::Single) {
        faults.add(unsupported_request, field,
                   "the single MIG strategy needs identical instances on every GPU",
                   fmt::format("use one profile, or {}", faults.spell(Field::MigStrategy, "mixed")));
    }
}

}  // namespace

const DevicePlugin nvidia_plugin{.maker = "NVIDIA",
                                 .is_operators = true,
                                 .refuses_several = refuses_several,
                                 .check_replicas = check_replicas,
                                 .check_sharing = check_sharing,
                                 .check_layouts = check_layouts,
                                 .select_devices = select_devices};

void select_by_product(const Resolver& resolver) {
    select_devices(resolver, true);
}

}  // namespace gpuspec::platform
