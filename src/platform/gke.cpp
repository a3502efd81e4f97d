// Google Kubernetes Engine. Its device plugin is in gke_plugin.cpp.
#include "gpuspec/platform/gke.hpp"

#include "parts.hpp"

namespace gpuspec::platform {

extern const DevicePlugin gke_plugin;

namespace {

constexpr std::string_view tpu_model_label = "cloud.google.com/gke-tpu-accelerator";
constexpr std::string_view driver_label = "cloud.google.com/gke-gpu-driver-version";
constexpr std::string_view pool_label = "cloud.google.com/gke-nodepool";

bool is_tpu(const catalog::Model& model) {
    return model.partitioning() == Partitioning::Topology;
}

std::string_view label_of(const catalog::Model& model) {
    return is_tpu(model) ? tpu_model_label : gke_model_label;
}

Strings gpu_types(const catalog::Model& model) {
    return is_tpu(model) ? Strings() : model.gke_types;
}

Strings tpu_types(const catalog::Model& model) {
    return is_tpu(model) ? model.gke_types : Strings();
}

Cure cure_type(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog) {
    // A real type that gpuspec never renders.
    return value == "tpu-v5-lite-device" ? Cure() : cure_lower_case_model(label, value, catalog);
}

Cure cure_partition(const NodeLabel& /*label*/, const std::string& value,
                    const catalog::Catalog& /*catalog*/) {
    return catalog::ProfileName::parse(value) ? Cure() : "write a MIG profile, such as 1g.5gb";
}

Cure cure_sharing(const NodeLabel& /*label*/, const std::string& value, const catalog::Catalog& /*catalog*/) {
    return cure_word(value, {"time-sharing", "mps"});
}

Cure cure_clients(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog) {
    if (parse_integer(value) > gke_most_clients) {
        return "GKE allows at most " + count_of(gke_most_clients, "client");
    }
    return cure_number(label, value, catalog);
}

Cure cure_driver(const NodeLabel& /*label*/, const std::string& value, const catalog::Catalog& /*catalog*/) {
    return cure_word(value, {"default", "latest"});
}

constexpr NodeLabel node_labels[] = {
    {gke_model_label, LabelRole::Model, gpu_types, cure_type, true},
    {.key = gke_partition_label, .role = LabelRole::Partition, .cure = cure_partition, .is_suggested = true},
    {.key = gke_sharing_label, .role = LabelRole::Sharing, .cure = cure_sharing, .is_suggested = true},
    {.key = gke_clients_label, .role = LabelRole::Clients, .cure = cure_clients, .is_suggested = true},
    {tpu_model_label, LabelRole::Model, tpu_types, cure_type, true},
    {.key = topology_label, .role = LabelRole::Partition, .is_suggested = true},
    {.key = "cloud.google.com/gke-accelerator-count", .role = LabelRole::Count, .cure = cure_number},
    {.key = driver_label, .role = LabelRole::Driver, .cure = cure_driver},
};
constexpr std::string_view label_domains[] = {"cloud.google.com/"};
constexpr std::string_view hardware_prefixes[] = {gke_model_label, "cloud.google.com/gke-gpu-",
                                                  gke_clients_label, "cloud.google.com/gke-tpu-"};
constexpr std::string_view autoscaler_labels[] = {pool_label, "cloud.google.com/gke-provisioning"};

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

bool names_model(const kube::Labels& labels) {
    return (labels.contains(gke_model_label) || labels.contains(tpu_model_label)) &&
           !labels.contains(gke_no_plugin_label);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    const auto set = [&](std::string_view label, std::string_view value) {
        labels[std::string(label)] = value;
    };
    set(pool_label, pool.name);
    if (pool.spot) {
        set("cloud.google.com/gke-spot", "true");
    }
    if (pool.custom || pool.model().gke_types.empty()) {
        return;
    }
    const Strings& types = pool.model().gke_types;
    set(label_of(pool.model()),
        pool.hardware.machine_type.starts_with("a3-megagpu") ? types.back() : types.front());
    if (is_tpu(pool.model())) {
        set(topology_label, pool.hardware.partition);
        return;
    }
    if (pool.driver_version != spec::DriverVersion::Disabled) {
        set(driver_label, spec::driver_versions[pool.driver_version]);
    }
    if (pool.target.accounting() != Accounting::Keys) {
        return;
    }
    const std::string profile = pool.devices().front().profile;
    if (!profile.empty()) {
        set(gke_partition_label, catalog::profile_in_label(profile));
    }
    if (pool.hardware.is_shared()) {
        set(gke_sharing_label, gke_plugin.sharings[pool.hardware.sharing]);
        set(gke_clients_label, std::to_string(pool.clients(0, profile)));
    }
}

}  // namespace

extern const Description gke{.summary = "Google Kubernetes Engine, with its own device plugin",
                             .plugin = gke_plugin,
                             .catalog_has_largest_node = true,
                             .tolerates_requested_resources = true,
                             .version_mark = "-gke.",
                             .taint_value = "present",
                             .model_label = gke_model_label,
                             .labels = node_labels,
                             .label_domains = label_domains,
                             .hardware_prefixes = hardware_prefixes,
                             .autoscaler_labels = autoscaler_labels,
                             .offers = offers,
                             .select_models = select_models,
                             .names_model = names_model,
                             .label_node = label_node};

}  // namespace gpuspec::platform
