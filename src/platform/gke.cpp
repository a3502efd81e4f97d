// Google Kubernetes Engine. Its device plugin is in gke_plugin.cpp.
#include "gpuspec/platform/gke.hpp"

#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "parts.hpp"

namespace gpuspec::platform {

extern const DevicePlugin gke_plugin;

namespace {

constexpr std::string_view pool_label = "cloud.google.com/gke-nodepool";

constexpr std::string_view provisioning_label = "cloud.google.com/gke-provisioning";

bool is_tpu(const catalog::Model& model) {
    return model.partitioning() == Partitioning::Topology;
}

std::string_view label_of(const catalog::Model& model) {
    return is_tpu(model) ? gke_tpu_label : gke_model_label;
}

Strings gpu_types(const catalog::Model& model) {
    return is_tpu(model) ? Strings() : model.gke_types;
}

Strings tpu_types(const catalog::Model& model) {
    return is_tpu(model) ? model.gke_types : Strings();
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
    return cure_word(value, gke_driver_words.all());
}

constexpr NodeLabel node_labels[] = {
    {gke_model_label, LabelRole::Model, gpu_types, cure_lower_case_model, true},
    {.key = gke_partition_label, .role = LabelRole::Partition, .cure = cure_partition, .is_suggested = true},
    {.key = gke_sharing_label, .role = LabelRole::Sharing, .cure = cure_sharing, .is_suggested = true},
    {.key = gke_clients_label, .role = LabelRole::Clients, .cure = cure_clients, .is_suggested = true},
    {gke_tpu_label, LabelRole::Model, tpu_types, cure_lower_case_model, true},
    {.key = topology_label, .role = LabelRole::Partition, .is_suggested = true},
    {.key = gke_count_label, .role = LabelRole::Count, .cure = cure_number},
    {.key = gke_driver_label, .role = LabelRole::Driver, .cure = cure_driver},
};
constexpr std::string_view label_domains[] = {"cloud.google.com/"};
constexpr std::string_view hardware_prefixes[] = {gke_model_label, "cloud.google.com/gke-gpu-",
                                                  gke_clients_label, "cloud.google.com/gke-tpu-"};
constexpr std::string_view autoscaler_labels[] = {pool_label, provisioning_label};

constexpr std::string_view untold_labels[] = {
    "cloud.google.com/gke-os-distribution",   "cloud.google.com/gke-boot-disk",
    "cloud.google.com/gke-container-runtime", "cloud.google.com/gke-max-pods-per-node",
    "cloud.google.com/gke-logging-variant",   "iam.gke.io/gke-metadata-server-enabled"};

/// GKE taints the spot nodes that it provisions by itself.
constexpr SpotLabel spot_labels[] = {{gke_spot_label, "true", true}};

// Source: the gpudirect folders of GoogleCloudPlatform/container-engine-accelerators.
constexpr SiteFabric tcpx{
    "GPUDirect-TCPX",
    "list your networks with --annotation networking.gke.io/interfaces=..., and add the "
    "sidecar tcpx-daemon and its host paths with --pod-spec"};
constexpr SiteFabric tcpxo{
    "GPUDirect-TCPXO",
    "list your networks with --annotation networking.gke.io/interfaces=..., and add the "
    "sidecar tcpxo-daemon and its host paths with --pod-spec"};
constexpr SiteFabric rdma{
    "GPUDirect RDMA",
    "list your networks with --annotation networking.gke.io/interfaces=..., and mount the "
    "host's /home/kubernetes/bin/gib with --pod-spec"};
constexpr std::pair<std::string_view, SiteFabric> fabrics_by_stem[] = {
    {"a3-highgpu-8g", tcpx}, {"a3-edgegpu-8g", tcpx}, {"a3-megagpu-8g", tcpxo},
    {"a3-ultragpu-", rdma},  {"a4-", rdma},           {"a4x-", rdma}};

std::optional<SiteFabric> site_fabric(const catalog::Machine& machine) {
    for (const auto& [stem, fabric] : fabrics_by_stem) {
        if (machine.name.starts_with(stem)) {
            return fabric;
        }
    }
    return std::nullopt;
}

void add_standard_labels(kube::Labels& labels) {
    labels.emplace(provisioning_label, labels.contains(gke_spot_label) ? "spot" : "standard");
    const std::string type(kube::value_of(labels, kube::instance_type_label));
    if (!type.empty()) {
        labels.emplace(gke_family_label, catalog::gke_family_name(type));
    }
    if (labels.contains(gke_model_label)) {
        labels.emplace(gke_gpu_label, "true");
    }
    if (const catalog::Machine* machine = catalog::find_machine(type)) {
        labels.emplace(gke_count_label, std::to_string(machine->count));
    }
}

bool offers(const catalog::Model& model) {
    return !model.gke_types.empty();
}

/// A TPU pod names one type: that of its machine, or the first that has slices of its size.
Strings types_of(const catalog::Model& model, const spec::Request& request) {
    if (!is_tpu(model)) {
        return request.boards.gke_types(model);
    }
    if (request.machine) {
        return {gke_type_of(model, *request.machine)};
    }
    const std::vector<const catalog::Machine*> machines = catalog::machines_with(Platform::Gke, model.name);
    for (const catalog::Machine* machine : machines) {
        if (request.boards.takes(model, *machine) &&
            can_form(*machine, catalog::TpuSlice{machine->count, request.hosts})) {
            return {gke_type_of(model, *machine)};
        }
    }
    return machines.empty() ? request.boards.gke_types(model) : Strings();
}

kube::Terms select_models(const spec::Request& request) {
    Strings types;
    for (const catalog::Model* model : request.models) {
        std::ranges::move(types_of(*model, request), std::back_inserter(types));
    }
    return types.empty()
               ? kube::Terms()
               : kube::Terms{{{std::string(label_of(*request.models.front())), Operator::In, types}}};
}

/// A machine that the catalog lacks has the first of the pool's types.
std::string type_of(const spec::Pool& pool) {
    if (pool.hardware.machine) {
        return gke_type_of(pool.model(), *pool.hardware.machine);
    }
    const Strings types = types_of(pool.model(), pool.hardware);
    return types.empty() ? pool.model().gke_types.front() : types.front();
}

kube::Labels labels_for_allocator(const spec::Pool& pool) {
    if (pool.custom || pool.target.accounting() == Accounting::Keys) {
        return {};
    }
    kube::Labels labels{{std::string(gke_no_plugin_label), "true"}};
    if (pool.target.accounting() == Accounting::Claims) {
        // The first starts NVIDIA's DRA driver, and the second tells GKE's autoscaler to expect it.
        labels[std::string(gpu_present_label)] = "true";
        labels[std::string(gke_dra_label)] = "true";
    }
    return labels;
}

bool names_model(const kube::Labels& labels) {
    return (labels.contains(gke_model_label) || labels.contains(gke_tpu_label)) &&
           !labels.contains(gke_no_plugin_label);
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    const auto set = [&](std::string_view label, std::string_view value) {
        labels[std::string(label)] = value;
    };
    set(pool_label, pool.name);
    if (pool.spot) {
        set(gke_spot_label, "true");
    }
    if (pool.custom || pool.model().gke_types.empty()) {
        return;
    }
    set(label_of(pool.model()), type_of(pool));
    if (is_tpu(pool.model())) {
        set(topology_label, pool.hardware.partition);
        return;
    }
    if (gke_driver_version(pool) != spec::DriverVersion::Disabled) {
        set(gke_driver_label, spec::driver_versions[gke_driver_version(pool)]);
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

spec::DriverVersion gke_driver_version(const spec::Pool& pool) {
    return pool.target.accounting() == Accounting::Keys
               ? pool.driver_version.value_or(spec::DriverVersion::Default)
               : spec::DriverVersion::Disabled;
}

extern const Description gke{.summary = "Google Kubernetes Engine, with its own device plugin",
                             .plugin = gke_plugin,
                             .catalog_has_largest_node = true,
                             .tolerates_requested_resources = true,
                             .taints_by_itself = true,
                             .taints_arm_nodes = true,
                             .counts_nodes_by_zone = true,
                             .version_mark = "-gke.",
                             .taint_value = "present",
                             .spot_labels = spot_labels,
                             .pool_label = pool_label,
                             .model_label = gke_model_label,
                             .labels = node_labels,
                             .label_domains = label_domains,
                             .hardware_prefixes = hardware_prefixes,
                             .autoscaler_labels = autoscaler_labels,
                             .untold_labels = untold_labels,
                             .pools_command = "gcloud container clusters describe CLUSTER --format json",
                             .offers = offers,
                             .select_models = select_models,
                             .names_model = names_model,
                             .label_node = label_node,
                             .add_standard_labels = add_standard_labels,
                             .labels_for_allocator = labels_for_allocator,
                             .site_fabric = site_fabric};

}  // namespace gpuspec::platform
