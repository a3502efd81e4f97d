// The device-plugin allocator: counted resource keys, and node labels for all else.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

void select_by_own_label(const Resolver& resolver) {
    const std::string& label = resolver.target.gpu_label;
    if (resolver.target.gpu_label_value) {
        resolver.require(label, Operator::In, {*resolver.target.gpu_label_value});
        return;
    }
    Strings values;
    Strings a100_sizes;
    for (const catalog::Model* model : resolver.request.models) {
        const Strings known = label_values(label, *model).value_or(Strings());
        for (const std::string& value : known.empty() ? Strings{model->name} : known) {
            append_unique(values, value);
        }
        if (model->karpenter == "a100") {
            a100_sizes.push_back(std::to_string(model->largest_memory_mib()));
        }
    }
    resolver.require(label, values.empty() ? Operator::Exists : Operator::In, values);
    // Karpenter has one name for both A100s.
    if (label.ends_with("/instance-gpu-name") && a100_sizes.size() == 1) {
        resolver.require(replace_all(label, "gpu-name", "gpu-memory"), Operator::NotIn,
                         {a100_sizes.front() == "40960" ? "81920" : "40960"});
    }
}

/// Returns whether it leaves the models to NVIDIA's product label.
bool select_models(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    const spec::Target& target = resolver.target;
    const Description& platform = describe(target.platform);
    const std::string_view label = target.gpu_label.empty() ? platform.model_label : target.gpu_label;
    if (label == product_label && request.is_nvidia() && !target.gpu_label_value) {
        resolver.assume("GPU Feature Discovery labels the nodes");
        return true;
    }
    if (!target.gpu_label.empty()) {
        select_by_own_label(resolver);
        resolver.assume(fmt::format("the nodes carry the label {}", label));
    } else if (!request.models.empty() &&
               (request.machine_type.empty() || label != kube::instance_type_label)) {
        const bool is_offered = std::all_of(request.models.begin(), request.models.end(),
                                            [&](const catalog::Model* m) { return platform.offers(*m); });
        const kube::Terms terms = is_offered ? platform.select_models(request.models) : kube::Terms();
        resolver.require(terms);
        resolver.assume(terms.empty()
                            ? fmt::format("every node with {} has the {}, since no label names it",
                                          resolver.out.key, request.model_text())
                            : fmt::format("the nodes carry the label {}", terms.front().front().key));
    }
    return false;
}

void select_amd_mode(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (request.partition.empty()) {
        Strings cut = catalog::amd_partition_modes();
        std::erase_if(cut, [](const std::string& mode) { return catalog::amd_partition_count(mode) == 1; });
        if (request.models.empty() ||
            std::any_of(request.models.begin(), request.models.end(),
                        [](const catalog::Model* m) { return has_amd_partitions(*m); })) {
            resolver.require(amd_partition_label, Operator::NotIn, cut);
        }
    } else if (resolver.out.key.ends_with(request.partition)) {
        resolver.assume("AMD's device plugin runs with the mixed strategy; its default is single");
    } else {
        resolver.require(amd_partition_label, Operator::In, {request.partition});
    }
}

std::string equivalent_commands(const spec::Request& request) {
    const std::string gpu =
        request.models.empty()
            ? fmt::format("--quantity {}", request.quantity)
            : fmt::format("--gpu {}:{}", join(catalog::names_of(request.models), ","), request.quantity);
    const std::string sharing = request.is_shared() ? " --sharing time-slicing" : "";
    const auto profile = catalog::ProfileName::parse(request.partition);
    return fmt::format(
        "use 'gpuspec render {0}{1}{2} --distinct --allocator dra' or 'gpuspec render {0} {3} --distinct "
        "--allocator hami'",
        gpu, profile ? " --partition " + request.partition : "", sharing,
        profile ? fmt::format("--gpu-memory {}Gi", profile->gigabytes)
                : fmt::format("--sharing time-slicing --max-clients {}", request.max_clients.value_or(2)));
}

/// Whether every GKE node that the request could get has more than one physical device.
bool has_several_devices(const spec::Request& request) {
    const auto is_several = [&](const catalog::Model* model) {
        const catalog::Product* product =
            request.partition.empty() ? nullptr : model->product_with(request.partition);
        const std::vector<int> counts = request.machine ? std::vector{request.machine->count}
                                                        : catalog::device_counts(Platform::Gke, model->name);
        return (product != nullptr && catalog::mig_table(product->mig)->find(request.partition)->most > 1) ||
               (!counts.empty() && counts.front() > 1);
    };
    return !request.models.empty() && std::all_of(request.models.begin(), request.models.end(), is_several);
}

void check_count(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    spec::Faults& faults = resolver.faults;
    const bool is_cut = !request.partition.empty() && request.vendor != Vendor::Tpu &&
                        catalog::amd_partition_count(request.partition) != 1;
    if (request.quantity < 2 || (!request.is_shared() && !is_cut)) {
        return;
    }
    const bool is_gke = !describe(resolver.target.platform).runs_nvidia_plugin;
    const std::string cure = request.is_nvidia() ? equivalent_commands(request) : "ask for whole GPUs";
    if (request.distinct) {
        faults.add(
            unsupported_request, Field::Distinct,
            fmt::format(
                "the device plugin cannot guarantee {} different GPUs: it may take all the {} from one card",
                request.quantity, request.is_shared() ? "shared replicas" : "partitions"),
            cure);
    } else if (is_gke && request.sharing == Sharing::TimeSlicing) {
        faults.add(refused_device_count, resolver.count_field(),
                   "GKE's time-sharing gives a container exactly one device, and the node refuses a pod that "
                   "asks for more",
                   "ask for 1, or for different GPUs " + cure);
    } else if (request.sharing == Sharing::Mps && (!is_gke || has_several_devices(request))) {
        faults.add(
            refused_device_count, resolver.count_field(),
            is_gke
                ? "under MPS, a GKE node with several devices refuses a container that asks for more than one"
                : "under MPS, NVIDIA's device plugin refuses a container that asks for more than one device",
            "ask for 1, or for different GPUs " + cure);
    } else if (request.is_shared()) {
        faults.add(shared_replicas_as_gpus, resolver.count_field(),
                   is_gke ? fmt::format("the {} MPS devices are shares of one GPU, and a node with several "
                                        "GPUs refuses the pod",
                                        request.quantity)
                          : fmt::format("the {} shared devices may all be one GPU", request.quantity),
                   "for different GPUs " + cure);
    }
}

void refuse_shares(const spec::Request& request, spec::Faults& faults) {
    for (const auto& [field, is_given] : {std::pair{Field::GpuMemory, request.gpu_memory.has_value()},
                                          {Field::GpuCores, request.gpu_cores.has_value()}}) {
        if (is_given) {
            faults.add(
                unsupported_request, field,
                fmt::format("the device plugin cannot give a share of a GPU's {}",
                            field == Field::GpuMemory ? "memory" : "cores"),
                fmt::format("use {} or {}{}, or a MIG partition", faults.spell(Field::Allocator, "hami"),
                            faults.spell(Field::Allocator, "dra"),
                            field == Field::GpuCores ? " with mps" : ""));
        }
    }
}

void check_pool_layouts(const spec::Pool& pool, spec::Faults& faults) {
    const bool is_gke = !describe(pool.target.platform).runs_nvidia_plugin;
    const catalog::Layout devices = pool.devices();
    const Field field = faults.settings().has(Field::Layouts) ? Field::Layouts : Field::Partitions;
    if (devices.size() > 1 && (is_gke || pool.target.mig_strategy == spec::MigStrategy::Single)) {
        faults.add(unsupported_request, field,
                   is_gke ? "a GKE pool has one partition size, on every GPU"
                          : "the single MIG strategy needs identical instances on every GPU",
                   is_gke ? "make one pool for each size"
                          : fmt::format("use one profile, or {}", faults.spell(Field::MigStrategy, "mixed")));
    } else if (is_gke && pool.has_mig()) {
        const std::string& profile = devices.front().profile;
        check_gke_profile(pool.hardware.models, profile, faults);
        if (devices.front().count !=
            pool.hardware.quantity * catalog::mig_table(pool.product()->mig)->find(profile)->most) {
            faults.add(unsupported_request, field, "GKE fills every GPU with its partition size",
                       "use " + faults.spell(Field::Partition, profile));
        }
    }
}

}  // namespace

void check_plugin_sharing(const spec::Request& request, const spec::Target& target, bool has_mig,
                          std::optional<std::int64_t> clients, spec::Faults& faults) {
    if (!request.is_shared()) {
        return;
    }
    if (request.vendor && !request.is_nvidia()) {
        faults.add(unsupported_request, Field::Sharing,
                   fmt::format("the {} cannot be shared: time-slicing and MPS are for NVIDIA GPUs",
                               request.model_text()),
                   "ask for whole devices");
        return;
    }
    const bool is_gke = !describe(target.platform).runs_nvidia_plugin;
    const bool is_mps = request.sharing == Sharing::Mps;
    const Rule& rule = is_gke ? unconfirmed_setting : unsupported_request;
    if (is_mps && has_mig) {
        faults.add(rule, Field::Sharing,
                   is_gke ? "no source shows that GKE accepts MPS on MIG partitions"
                          : "NVIDIA's device plugin cannot use MPS on MIG partitions",
                   fmt::format("use {}, which works with MIG", faults.spell(Field::Sharing, "time-slicing")));
    }
    if (clients && *clients < 2) {
        faults.add(rule, Field::MaxClients,
                   is_gke ? "no source shows that GKE accepts fewer than 2 clients"
                          : "NVIDIA's device plugin needs at least 2 clients for a shared device",
                   "give 2 or more, or leave sharing out");
    }
    // MPS takes 48 clients from Volta on GKE, and from Turing on under NVIDIA's plugin.
    const auto is_old = [&](const catalog::Model* m) {
        return m->compute_capability > 0 && m->compute_capability < (is_gke ? 70 : 75);
    };
    const bool all_are_old =
        !request.models.empty() && std::all_of(request.models.begin(), request.models.end(), is_old);
    if (const std::int64_t limit = is_mps && all_are_old ? 16 : 48; (is_mps || is_gke) && clients > limit) {
        faults.add(unsupported_request, Field::MaxClients,
                   fmt::format("{} clients are over the limit of {} for {} on the {}", *clients, limit,
                               is_mps ? "MPS" : "GKE's time-sharing", request.model_text()),
                   "use " + faults.spell(Field::MaxClients, std::to_string(limit)));
    }
}

void resolve_device_plugin(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    refuse_shares(request, resolver.faults);
    check_plugin_sharing(request, resolver.target, !request.partition.empty(), request.max_clients,
                         resolver.faults);
    check_count(resolver);
    resolver.add_amount(resolver.out.key, request.quantity);

    const bool by_product = select_models(resolver);
    if (request.is_nvidia() && (by_product || describe(resolver.target.platform).runs_nvidia_plugin)) {
        select_nvidia_devices(resolver, by_product);
    }
    if (request.is_nvidia() && !describe(resolver.target.platform).runs_nvidia_plugin) {
        select_gke_devices(resolver);
    } else if (request.vendor == Vendor::Amd) {
        select_amd_mode(resolver);
    } else if (request.vendor == Vendor::Tpu && !request.partition.empty()) {
        resolver.require(tpu_topology_label, Operator::In, {request.partition});
    }
}

void check_plugin_pool(const spec::Pool& pool, spec::Faults& faults) {
    refuse_shares(pool.hardware, faults);
    if (pool.dynamic_mig) {
        faults.add(unsupported_request, Field::DynamicMig, "the device plugin serves only fixed MIG layouts",
                   fmt::format("use {}, or fix a layout with {}", faults.spell(Field::Allocator, "dra"),
                               faults.spell(Field::Partitions)));
    }
    check_pool_layouts(pool, faults);
    if (!pool.hardware.is_shared()) {
        return;
    }
    std::vector<std::int64_t> counts;
    for (const std::int64_t count : pool.clients_of_gpu) {
        append_unique(counts, count);
    }
    if (counts.size() > 1) {
        faults.add(
            unsupported_request, Field::MaxClients,
            "the device plugin cannot give each GPU its own client count: it discards the 'devices' setting",
            fmt::format("what works is a count for each profile ({}), a pool for each count, or {}",
                        faults.spell(Field::MaxClients, "1g.5gb=4,whole=2"),
                        faults.spell(Field::Allocator, "dra")));
        return;
    }
    for (const auto& profile : pool.clients_of_profile) {
        append_unique(counts, profile.second);
    }
    if (counts.empty()) {
        faults.add(spec::conflicting_settings, Field::Sharing, "a shared pool needs a client count",
                   "add " + faults.spell(Field::MaxClients, "N"));
    }
    for (const std::int64_t count : counts) {
        check_plugin_sharing(pool.hardware, pool.target, pool.has_mig(), count, faults);
    }
}

void advertise_device_plugin(const spec::Pool& pool, AdvertisedNode& node) {
    if (pool.hardware.is_nvidia() && describe(pool.target.platform).runs_nvidia_plugin) {
        advertise_nvidia_plugin(pool, node);
        return;
    }
    const catalog::ProfileCount devices = pool.devices().front();
    const int amd_parts = catalog::amd_partition_count(pool.hardware.partition);
    node.capacity[decide_key(pool.hardware, pool.target).key] =
        Quantity::of(devices.count * pool.clients(0, devices.profile) * std::max(amd_parts, 1));
    if (amd_parts > 0) {
        node.labels[std::string(amd_partition_label)] = pool.hardware.partition;
    }
}

}  // namespace gpuspec::platform
