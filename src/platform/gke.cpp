// GKE advertises whole, partitioned and shared GPUs under one key. Only labels tell them apart.
#include <fmt/core.h>

#include "parts.hpp"

namespace gpuspec::platform {
namespace {

std::string_view label_of(const catalog::Model& model) {
    return model.vendor == Vendor::Tpu ? tpu_model_label : gke_model_label;
}

bool offers(const catalog::Model& model) {
    return !model.gke_types.empty();
}

kube::Terms select_models(const catalog::Models& models) {
    Strings types;
    for (const catalog::Model* model : models) {
        types.insert(types.end(), model->gke_types.begin(), model->gke_types.end());
    }
    return {{{std::string(label_of(*models.front())), Operator::In, types}}};
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    const auto set = [&](std::string_view label, std::string_view value) {
        labels[std::string(label)] = value;
    };
    set("cloud.google.com/gke-nodepool", pool.name);
    if (pool.spot) {
        set("cloud.google.com/gke-spot", "true");
    }
    if (pool.custom || pool.model().gke_types.empty()) {
        return;
    }
    const Strings& types = pool.model().gke_types;
    set(label_of(pool.model()),
        pool.hardware.machine_type.starts_with("a3-megagpu") ? types.back() : types.front());
    if (pool.model().vendor == Vendor::Tpu) {
        set(tpu_topology_label, pool.hardware.partition);
        return;
    }
    if (pool.driver_version != spec::DriverVersion::Disabled) {
        set("cloud.google.com/gke-gpu-driver-version", spec::driver_versions[pool.driver_version]);
    }
    if (pool.target.allocator != Allocator::DevicePlugin) {
        return;
    }
    const std::string profile = pool.devices().front().profile;
    if (!profile.empty()) {
        set(gke_partition_label, catalog::profile_in_label(profile));
    }
    if (pool.hardware.is_shared()) {
        set(gke_sharing_label, gke_sharings[pool.hardware.sharing]);
        set(gke_clients_label, std::to_string(pool.clients(0, profile)));
    }
}

}  // namespace

const Description gke{.summary = "Google Kubernetes Engine, with its own device plugin",
                      .model_label = gke_model_label,
                      .runs_nvidia_plugin = false,
                      .taint_value = "present",
                      .offers = offers,
                      .select_models = select_models,
                      .label_node = label_node};

void check_gke_profile(const catalog::Models& models, const std::string& profile, spec::Faults& faults) {
    const auto knows = [&](const catalog::Model* model) { return is_among(profile, model->gke_profiles); };
    for (const catalog::Model* model : models) {
        if (model->gke_profiles.empty()) {
            faults.warn(unconfirmed_setting, Field::Partition,
                        fmt::format("no source shows that GKE partitions the {}", model->name),
                        "try it on a small pool first");
        } else if (!knows(model)) {
            faults.add(unavailable_hardware, Field::Partition,
                       fmt::format("GKE does not cut the {} into {}", model->name, profile),
                       "it offers " + enumerate(model->gke_profiles, "and"));
        }
    }
}

void select_gke_devices(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (request.partition.empty()) {
        resolver.require(gke_partition_label, Operator::DoesNotExist);
    } else {
        catalog::Models models = request.models;
        if (models.empty()) {
            models = resolver.catalog.with_profile(request.partition);
            const auto cut = std::find_if(models.begin(), models.end(), [&](const catalog::Model* m) {
                return is_among(request.partition, m->gke_profiles);
            });
            const auto offered = std::find_if(models.begin(), models.end(),
                                              [](const catalog::Model* m) { return offers(*m); });
            if (offered == models.end()) {
                resolver.faults.add(unavailable_hardware, Field::Partition,
                                    fmt::format("GKE has no GPU with the profile {}", request.partition),
                                    "see 'gpuspec list-resources partitions'");
            }
            models = offered == models.end() ? catalog::Models()
                                             : catalog::Models{cut != models.end() ? *cut : *offered};
        }
        check_gke_profile(models, request.partition, resolver.faults);
        resolver.require(gke_partition_label, Operator::In, {catalog::profile_in_label(request.partition)});
        if (request.quantity > 1 && !request.is_shared()) {
            resolver.faults.add(unconfirmed_setting, resolver.count_field(),
                                "GKE documents a limit of one MIG instance for a pod",
                                "ask for one larger profile");
        }
    }
    if (!request.is_shared()) {
        resolver.require(gke_sharing_label, Operator::DoesNotExist);
        return;
    }
    resolver.require(gke_sharing_label, Operator::In, {std::string(gke_sharings[request.sharing])});
    if (request.max_clients) {
        resolver.require(gke_clients_label, Operator::In, {std::to_string(*request.max_clients)});
    }
    resolver.out.host_ipc = request.sharing == Sharing::Mps;
}

}  // namespace gpuspec::platform
