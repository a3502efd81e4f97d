// GKE's device plugin advertises whole, partitioned and shared GPUs under one key. Only labels tell them
// apart.
#include <fmt/core.h>

#include "gpuspec/platform/gke.hpp"
#include "parts.hpp"

namespace gpuspec::platform {

const Rule unconfirmed_setting({
    .name = "unconfirmed-setting",
    .severity = Severity::Warning,
    .summary = "The platform may refuse the request",
    .explanation = "Its documentation advises against the setting, or no source shows that it works.",
    .source = "GKE's documentation and node software",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb, sharing: mps, platform: gke}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb, sharing: time-slicing, platform: gke}]\n",
});

namespace {

constexpr Choices<Sharing, 3> sharing_words{{"none", "time-sharing", "mps"}};

bool refuses_several(Sharing sharing, DeviceCount devices) {
    return sharing == Sharing::TimeSlicing || (sharing == Sharing::Mps && devices == DeviceCount::Several);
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

void check_replicas(const Resolver& resolver, const std::string& cure) {
    const spec::Request& request = resolver.request;
    if (!refuses_several(request.sharing,
                         has_several_devices(request) ? DeviceCount::Several : DeviceCount::MaybeOne)) {
        resolver.faults.add(
            shared_replicas_as_gpus, resolver.count_field(),
            fmt::format(
                "the {} MPS devices are shares of one GPU, and a node with several GPUs refuses the pod",
                request.quantity),
            cure);
        return;
    }
    resolver.faults.add(
        refused_device_count, resolver.count_field(),
        request.sharing == Sharing::Mps
            ? "under MPS, a GKE node with several devices refuses a container that asks for more than one"
            : "GKE's time-sharing gives a container exactly one device, and the node refuses a pod that asks "
              "for more",
        "ask for 1, or " + cure);
}

void check_sharing(const SharedDevices& shared, spec::Faults& faults) {
    const bool is_mps = shared.request.sharing == Sharing::Mps;
    if (is_mps && shared.has_mig) {
        faults.add(unconfirmed_setting, Field::Sharing,
                   "no source shows that GKE accepts MPS on MIG partitions",
                   fmt::format("use {}, which works with MIG", faults.spell(Field::Sharing, "time-slicing")));
    }
    if (shared.clients && *shared.clients < 2) {
        faults.add(unconfirmed_setting, Field::MaxClients,
                   "no source shows that GKE accepts fewer than 2 clients",
                   "give 2 or more, or leave sharing out");
    }
    constexpr int volta = 70;
    if (is_mps) {
        check_mps_clients(shared, volta, faults);
    } else {
        check_client_limit(shared, gke_most_clients, "GKE's time-sharing", faults);
    }
}

void check_profile(const catalog::Model& model, const std::string& profile, spec::Faults& faults) {
    if (model.gke_profiles.empty()) {
        faults.warn(unconfirmed_setting, Field::Partition,
                    fmt::format("no source shows that GKE partitions the {}", model.name),
                    "try it on a small pool first");
    } else if (auto objection = object_to_cut(Platform::Gke, model, profile)) {
        faults.add(unavailable_hardware, Field::Partition, std::move(objection->message),
                   std::move(objection->help));
    }
}

void check_layouts(const spec::Pool& pool, Field field, spec::Faults& faults) {
    const catalog::Layout devices = pool.devices();
    if (devices.size() > 1) {
        faults.add(unsupported_request, field, "a GKE pool has one partition size, on every GPU",
                   "make one pool for each size");
    } else if (pool.has_mig()) {
        const std::string& profile = devices.front().profile;
        check_profile(pool.model(), profile, faults);
        if (devices.front().count !=
            pool.hardware.quantity * catalog::mig_table(pool.product()->mig)->find(profile)->most) {
            faults.add(unsupported_request, field, "GKE fills every GPU with its partition size",
                       "use " + faults.spell(Field::Partition, profile));
        }
    }
}

/// For a request that names no model: some model of GKE's must have the profile.
void check_profile_of_any(const Resolver& resolver) {
    const std::string& profile = resolver.request.partition;
    const catalog::Models models = resolver.catalog.with_profile(profile);
    const auto offered = std::ranges::find_if(
        models, [](const catalog::Model* m) { return describe(Platform::Gke).offers(*m); });
    if (offered == models.end()) {
        resolver.faults.add(unavailable_hardware, Field::Partition,
                            fmt::format("GKE has no GPU with the profile {}", profile),
                            "see 'gpuspec list-resources partitions'");
    } else if (std::ranges::none_of(
                   models, [&](const catalog::Model* m) { return is_among(profile, m->gke_profiles); })) {
        check_profile(**offered, profile, resolver.faults);
    }
}

void select_partition(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (request.partition.empty()) {
        resolver.guard(gke_partition_label, Operator::DoesNotExist);
        return;
    }
    if (request.models.empty()) {
        check_profile_of_any(resolver);
    }
    for (const catalog::Model* model : request.models) {
        check_profile(*model, request.partition, resolver.faults);
    }
    resolver.require(gke_partition_label, Operator::In, {catalog::profile_in_label(request.partition)});
    if (request.quantity > 1 && !request.is_shared()) {
        resolver.faults.add(unconfirmed_setting, resolver.count_field(),
                            "GKE documents a limit of one MIG instance for a pod",
                            "ask for one larger profile");
    }
}

void select_devices(const Resolver& resolver, bool by_product) {
    const spec::Request& request = resolver.request;
    if (by_product) {
        select_by_product(resolver);
    }
    select_partition(resolver);
    if (!request.is_shared()) {
        resolver.guard(gke_sharing_label, Operator::DoesNotExist);
        return;
    }
    resolver.require(gke_sharing_label, Operator::In, {std::string(sharing_words[request.sharing])});
    if (request.max_clients) {
        resolver.require(gke_clients_label, Operator::In, {std::to_string(*request.max_clients)});
    }
}

}  // namespace

extern const DevicePlugin gke_plugin{.maker = "GKE",
                                     .partition_label = gke_partition_label,
                                     .sharing_label = gke_sharing_label,
                                     .clients_label = gke_clients_label,
                                     .sharings = sharing_words,
                                     .mps_needs_host_ipc = true,
                                     .profiles = &catalog::Model::gke_profiles,
                                     .refuses_several = refuses_several,
                                     .check_replicas = check_replicas,
                                     .check_sharing = check_sharing,
                                     .check_layouts = check_layouts,
                                     .select_devices = select_devices};

}  // namespace gpuspec::platform
