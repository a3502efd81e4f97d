// The device-plugin allocator: counted resource keys, and node labels for all else.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parts.hpp"

namespace gpuspec::platform {

const Rule shared_replicas_as_gpus({
    .name = "shared-replicas-as-gpus",
    .severity = Severity::Warning,
    .summary = "Several shared devices may all be one GPU",
    .explanation =
        "Replicas of a shared GPU are counted like GPUs, but nothing keeps them on different cards, and a "
        "second replica brings no more compute. DRA with `distinctAttribute` and HAMi both guarantee "
        "different cards.",
    .source = "NVIDIA's device plugin, and the scheduler's DRA allocator",
    .failing = "resources: {limits: {nvidia.com/gpu.shared: 2}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu.shared: 1}}\n",
});

const Rule refused_device_count({
    .name = "refused-device-count",
    .summary = "The node refuses that many shared devices for one container",
    .explanation =
        "The pod is scheduled and then fails with UnexpectedAdmissionError. GKE's time-sharing and MPS under "
        "NVIDIA's plugin allow one device for a container; GKE's MPS allows more only on a node with one "
        "physical device.",
    .source = "NVIDIA's device plugin, and GKE's",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: time-sharing}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: time-sharing}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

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
        if (known.empty()) {
            append_unique(values, model->name);
        }
        for (const std::string& value : known) {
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

/// The platform's own selection of the models, which also takes the nodes that a snapshot shows.
kube::Terms platform_terms(const Resolver& resolver) {
    const Description& platform = describe(resolver.target.platform);
    kube::Terms terms = platform.select_models(resolver.request);
    if (platform.is_cloud && !resolver.target.seen.model_values.empty()) {
        if (terms.empty()) {
            terms = {{{std::string(platform.model_label)}}};
        }
        for (const std::string& seen : resolver.target.seen.model_values) {
            append_unique(terms.front().front().values, seen);
        }
    }
    return terms;
}

/// Returns whether it leaves the models to NVIDIA's product label.
bool select_models(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    const spec::Target& target = resolver.target;
    const Description& platform = describe(target.platform);
    const std::string_view label = target.gpu_label.empty() ? platform.model_label : target.gpu_label;
    const bool names_machines = !request.machine_type.empty() || !request.pool_machines.empty();
    if (!target.gpu_label.empty() &&
        (label != product_label || !request.is_nvidia() || target.gpu_label_value)) {
        select_by_own_label(resolver);
        resolver.assume(fmt::format("the nodes carry the label {}", label));
        // Such a label names only the model, so the platform's own tells the boards apart.
        if (target.gpu_label_value || names_machines || !request.boards.narrows_any(request.models)) {
            return false;
        }
    }
    if (request.is_nvidia() && (label == product_label || platform.model_label == product_label)) {
        resolver.assume("GPU Feature Discovery labels the nodes");
        return true;
    }
    if (!request.models.empty() && (!names_machines || platform.model_label != kube::instance_type_label)) {
        const kube::Terms terms = platform_terms(resolver);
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
    if (const auto key = catalog::describe_key(resolver.out.key);
        key && !key->partition.empty() &&
        (request.partition.empty() || key->partition == request.partition)) {
        resolver.assume("AMD's device plugin runs with the mixed strategy; its default is single");
    } else if (request.partition.empty()) {
        Strings cut = catalog::amd_partition_modes();
        std::erase_if(cut, [](const std::string& mode) { return catalog::amd_partition_count(mode) == 1; });
        if (request.models.empty() ||
            std::any_of(request.models.begin(), request.models.end(),
                        [](const catalog::Model* m) { return has_amd_partitions(*m); })) {
            resolver.guard(mode_label, Operator::NotIn, cut);
        }
    } else {
        resolver.require(mode_label, Operator::In, {request.partition});
    }
}

std::string equivalent_commands(const spec::Request& request) {
    Strings names;
    for (const catalog::Model* model : request.is_any_model ? catalog::Models() : request.models) {
        names.push_back(request.boards.name(*model));
    }
    std::string gpu = names.empty()
                          ? fmt::format("--quantity {}", request.quantity)
                          : fmt::format("--gpu {}:{}", shell_word(join(names, ",")), request.quantity);
    if (request.min_gpu_memory) {
        gpu += " --min-gpu-memory " + request.min_gpu_memory->to_string();
    }
    const std::string sharing = request.is_shared() ? " --sharing time-slicing" : "";
    const auto profile = catalog::ProfileName::parse(request.partition);
    return fmt::format(
        "use 'gpuspec render {0}{1}{2} --distinct --allocator dra' or 'gpuspec render {0} {3} --distinct "
        "--allocator hami'",
        gpu, profile ? " --partition " + request.partition : "", sharing,
        profile ? fmt::format("--gpu-memory {}Gi", profile->gigabytes)
                : fmt::format("--sharing time-slicing --max-clients {}", request.max_clients.value_or(2)));
}

void check_count(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    const bool is_cut = !request.partition.empty() && request.partitioning() != Partitioning::Topology &&
                        catalog::amd_partition_count(request.partition) != 1;
    if (request.quantity < 2 || (!request.is_shared() && !is_cut)) {
        return;
    }
    const std::string cure = request.is_nvidia() ? equivalent_commands(request) : "ask for whole GPUs";
    if (request.distinct) {
        resolver.faults.add(
            unsupported_request, Field::Distinct,
            fmt::format(
                "the device plugin cannot guarantee {} different GPUs: it may take all the {} from one card",
                request.quantity, request.is_shared() ? "shared replicas" : "partitions"),
            cure);
    } else if (request.is_shared()) {
        describe(resolver.target.platform).plugin.check_replicas(resolver, "for different GPUs " + cure);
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

void check_sharing(const SharedDevices& shared, const spec::Target& target, spec::Faults& faults) {
    const spec::Request& request = shared.request;
    if (!request.is_shared()) {
        return;
    }
    if (request.vendor && !request.is_nvidia()) {
        faults.add(unsupported_request, Field::Sharing,
                   fmt::format("the {} cannot be shared: time-slicing and MPS are for NVIDIA GPUs",
                               request.model_text()),
                   "ask for whole devices");
    } else {
        describe(target.platform).plugin.check_sharing(shared, faults);
    }
}

void resolve_request(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    const DevicePlugin& plugin = describe(resolver.target.platform).plugin;
    refuse_shares(request, resolver.faults);
    check_sharing({request, !request.partition.empty(), request.max_clients}, resolver.target,
                  resolver.faults);
    check_count(resolver);
    resolver.add_amount(resolver.out.key, request.quantity);

    const bool by_product = select_models(resolver);
    if (request.is_nvidia()) {
        plugin.select_devices(resolver, by_product);
        resolver.out.host_ipc = plugin.mps_needs_host_ipc && request.sharing == Sharing::Mps;
    } else if (request.partitioning() == Partitioning::Mode) {
        select_amd_mode(resolver);
    } else if (request.partitioning() == Partitioning::Topology && !request.partition.empty()) {
        resolver.require(topology_label, Operator::In, {request.partition});
    }
}

void check_plugin_pool(const spec::Pool& pool, spec::Faults& faults) {
    refuse_shares(pool.hardware, faults);
    if (pool.dynamic_mig) {
        faults.add(unsupported_request, Field::DynamicMig, "the device plugin serves only fixed MIG layouts",
                   fmt::format("use {}, or fix a layout with {}", faults.spell(Field::Allocator, "dra"),
                               faults.spell(Field::Partitions)));
    }
    describe(pool.target.platform)
        .plugin.check_layouts(
            pool, faults.settings().has(Field::Layouts) ? Field::Layouts : Field::Partitions, faults);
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
        check_sharing({pool.hardware, pool.has_mig(), count}, pool.target, faults);
    }
}

void advertise_devices(const spec::Pool& pool, AdvertisedNode& node) {
    if (pool.hardware.is_nvidia() && describe(pool.target.platform).plugin.is_operators) {
        advertise_nvidia_plugin(pool, node);
        return;
    }
    const catalog::ProfileCount devices = pool.devices().front();
    const int amd_parts = catalog::amd_partition_count(pool.hardware.partition);
    node.capacity[decide_key(pool.hardware, pool.target).key] =
        Quantity::of(devices.count * pool.clients(0, devices.profile) * std::max(amd_parts, 1));
    if (amd_parts > 0) {
        node.labels[std::string(mode_label)] = pool.hardware.partition;
    }
}

}  // namespace

extern const AllocatorDescription device_plugin{.title = "the device plugin",
                                                .choice = spec::Allocator::DevicePlugin,
                                                .resolve = resolve_request,
                                                .check_pool = check_plugin_pool,
                                                .advertise = advertise_devices};

void check_client_limit(const SharedDevices& shared, std::int64_t limit, std::string_view way,
                        spec::Faults& faults) {
    if (shared.clients && *shared.clients > limit) {
        faults.add(unsupported_request, Field::MaxClients,
                   fmt::format("{} clients are over the limit of {} for {} on the {}", *shared.clients, limit,
                               way, shared.request.model_text()),
                   "use " + faults.spell(Field::MaxClients, std::to_string(limit)));
    }
}

void check_mps_clients(const SharedDevices& shared, int first_capability, spec::Faults& faults) {
    const catalog::Models& models = shared.request.models;
    const auto is_old = [&](const catalog::Model* m) {
        return m->compute_capability > 0 && m->compute_capability < first_capability;
    };
    check_client_limit(shared, !models.empty() && std::ranges::all_of(models, is_old) ? 16 : 48, "MPS",
                       faults);
}

}  // namespace gpuspec::platform
