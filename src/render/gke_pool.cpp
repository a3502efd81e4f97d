// A GKE node pool for Terraform's provider, for the terraform-google-modules module, and for gcloud.
#include <fmt/core.h>

#include "cloud_text.hpp"
#include "gke_settings.hpp"
#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/document/hcl.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::hcl_expression;
using document::unless_empty;
using spec::Field;

constexpr std::size_t longest_name = 40;
constexpr Choices<spec::DriverVersion, 3> terraform_driver_versions{
    {"DEFAULT", "LATEST", "INSTALLATION_DISABLED"}};

Node driver_of(const spec::Pool& pool, const GkeSettings& gke, const Choices<spec::DriverVersion, 3>& words) {
    return gke.gpu_type.is_set() ? words[platform::gke_driver_version(pool)] : Node();
}

Node placement_type(const GkeSettings& gke) {
    return gke.multi_host_topology.is_set() || gke.workload_policy.is_set() ? "COMPACT" : Node();
}

std::string policy_variable(const spec::Pool& pool) {
    return replace_all(pool.name, "-", "_") + "_workload_policy";
}

Node taints_of(const spec::Pool& pool) {
    Node taints;
    for (const kube::Taint& taint : platform::declared_taints(pool)) {
        const std::string effect =
            to_upper(replace_all(replace_all(taint.effect, "Prefer", "Prefer_"), "No", "No_"));
        taints.push(Node::map({{"key", taint.key}, {"value", taint.value}, {"effect", effect}}));
    }
    return taints;
}

Node resource_of(const spec::Pool& pool, const GkeSettings& gke) {
    const Node guest = Node::map(
        {{"type", gke.gpu_type},
         {"count", gke.gpu_count},
         {"gpu_partition_size", gke.partition},
         {"gpu_sharing_config {", unless_empty(Node::map({{"gpu_sharing_strategy", gke.sharing_constant},
                                                          {"max_shared_clients_per_gpu", gke.clients}}))},
         {"gpu_driver_installation_config {",
          unless_empty(
              Node::map({{"gpu_driver_version", driver_of(pool, gke, terraform_driver_versions)}}))}});
    const Node placement =
        Node::map({{"type", placement_type(gke)},
                   {"policy_name",
                    gke.workload_policy.is_set() ? hcl_expression("var." + policy_variable(pool)) : Node()},
                   {"tpu_topology", gke.multi_host_topology}});
    return Node::map(
        {{"name", pool.name},
         {"cluster", hcl_expression("var.cluster")},
         {"location", hcl_expression("var.location")},
         {"project", hcl_expression("var.project")},
         {"node_locations", unless_empty(pool.zones)},
         {pool.max_nodes ? "initial_node_count" : "node_count", Node::number(pool.nodes)},
         {"autoscaling {", unless_empty(Node::map({{"min_node_count", number_if(pool.min_nodes)},
                                                   {"max_node_count", number_if(pool.max_nodes)}}))},
         {"placement_policy {", unless_empty(placement)},
         {"node_config {",
          Node::map({{"machine_type", pool.hardware.machine_type},
                     {"disk_size_gb", gke.disk_gib},
                     {"spot", true_if(pool.spot)},
                     {"labels", unless_empty(kube::to_node(platform::declared_labels(pool)))},
                     {"guest_accelerator {", unless_empty(guest)},
                     {"taint {", taints_of(pool)}})}});
}

std::string to_provider_hcl(const std::vector<spec::Pool>& pools) {
    Node file;
    add_variable(file, "cluster", "The cluster's name or ID");
    add_variable(file, "location", "The cluster's region or zone", hcl_expression("null"));
    add_variable(file, "project", "The cluster's project", hcl_expression("null"));
    for (const spec::Pool& pool : pools) {
        const GkeSettings gke = gke_settings_of(pool);
        if (gke.workload_policy.is_set()) {
            add_variable(file, policy_variable(pool), "The name of the pool's workload policy",
                         gke.workload_policy);
        }
        add_resource(file, "google_container_node_pool", pool.name, resource_of(pool, gke));
    }
    return document::to_hcl(file);
}

/// GKE itself picks a disk that boots, but the module asks for pd-standard unless it is told otherwise.
Node module_disk_type(const spec::Pool& pool) {
    const catalog::GkeFamily* family = catalog::gke_family_of(pool.hardware.machine_type);
    return unless_empty(family != nullptr ? family->boot_disk : catalog::newest_boot_disk);
}

std::string to_module_variables(const std::vector<spec::Pool>& pools) {
    Node file = Node::map({{"node_pools", Node::list()}});
    for (const spec::Pool& pool : pools) {
        const GkeSettings gke = gke_settings_of(pool);
        file.edit("node_pools")
            .push(Node::map({{"name", pool.name},
                             {"machine_type", pool.hardware.machine_type},
                             {"disk_type", module_disk_type(pool)},
                             {"disk_size_gb", gke.disk_gib},
                             {"node_locations", unless_empty(join(pool.zones, ","))},
                             {"autoscaling", Node::boolean(pool.max_nodes.has_value())},
                             {pool.max_nodes ? "initial_node_count" : "node_count", Node::number(pool.nodes)},
                             {"min_count", number_if(pool.min_nodes)},
                             {"max_count", number_if(pool.max_nodes)},
                             {"spot", true_if(pool.spot)},
                             {"accelerator_type", gke.gpu_type},
                             {"accelerator_count", gke.gpu_count},
                             {"gpu_partition_size", gke.partition},
                             {"gpu_sharing_strategy", gke.sharing_constant},
                             {"max_shared_clients_per_gpu", gke.clients},
                             {"gpu_driver_version", driver_of(pool, gke, terraform_driver_versions)},
                             {"placement_policy", placement_type(gke)},
                             {"policy_name", gke.workload_policy},
                             {"tpu_topology", gke.multi_host_topology}}));
        if (const kube::Labels labels = platform::declared_labels(pool); !labels.empty()) {
            file.edit("node_pools_labels").set(pool.name, kube::to_node(labels));
        }
        if (const Node taints = taints_of(pool); taints.is_set()) {
            file.edit("node_pools_taints").set(pool.name, taints);
        }
    }
    return document::to_hcl(file);
}

std::string to_command(const spec::Pool& pool) {
    const GkeSettings gke = gke_settings_of(pool);
    Command command("gcloud container node-pools create " + shell_word(pool.name));
    command.line(R"(--cluster "${CLUSTER:?}")");
    command.line(R"(--location "${LOCATION:?}")");
    command.option("--machine-type", pool.hardware.machine_type);
    command.option("--disk-size", gke.disk_gib.text());
    const Node accelerator = Node::map({{"type", gke.gpu_type},
                                        {"count", gke.gpu_count},
                                        {"gpu-partition-size", gke.partition},
                                        {"gpu-sharing-strategy", gke.sharing},
                                        {"max-shared-clients-per-gpu", gke.clients},
                                        {"gpu-driver-version", driver_of(pool, gke, spec::driver_versions)}});
    command.option("--accelerator", join(pairs_of(accelerator), ","));
    if (gke.workload_policy.is_set()) {
        // The policy holds the topology.
        command.line(
            fmt::format(R"(--placement-policy "${{WORKLOAD_POLICY:-{}}}")", gke.workload_policy.text()));
    } else {
        command.option("--tpu-topology", gke.multi_host_topology.text());
    }
    command.option("--num-nodes", std::to_string(pool.nodes));
    if (pool.min_nodes && pool.max_nodes) {
        command.line(fmt::format("--enable-autoscaling --min-nodes {} --max-nodes {}", *pool.min_nodes,
                                 *pool.max_nodes));
    }
    command.option("--node-locations", join(pool.zones, ","));
    command.option("--node-labels", join(pairs_of(kube::to_node(platform::declared_labels(pool))), ","));
    Strings taints;
    for (const kube::Taint& taint : platform::declared_taints(pool)) {
        taints.push_back(fmt::format("{}={}:{}", taint.key, taint.value, taint.effect));
    }
    command.option("--node-taints", join(taints, ","));
    if (pool.spot) {
        command.line("--spot");
    }
    return command.text();
}

void check_gke_pool(const spec::Pool& pool, Objects& /*objects*/, spec::Faults& faults) {
    if (pool.name.size() > longest_name || is_digit(pool.name[0])) {
        faults.add(spec::invalid_setting, Field::Name,
                   fmt::format("{} cannot name a GKE pool", quote(pool.name)),
                   "start with a letter, and use at most 40 characters");
    }
    check_gke_hardware(pool, faults);
    if (pool.zones.size() > 1 && pool.hardware.hosts > 1) {
        faults.add(platform::unconfirmed_setting, Field::Zones,
                   "the hosts of a TPU slice are in one zone, and GKE may refuse a pool with several",
                   "make one pool for each zone");
    } else if (pool.zones.size() > 1) {
        faults.add(platform::assumption, Field::Zones, "GKE counts nodes for each zone",
                   fmt::format("this pool starts with {} in all",
                               count_of(pool.nodes * std::ssize(pool.zones), "node")));
    }
}

constexpr PoolFormat formats[] = {
    {"hcl", to_provider_hcl}, {"tfvars", to_module_variables}, {"gcloud", write_each<to_command>}};

}  // namespace

extern const PoolKind gke_pool_kind{spec::Kind::NodePool, spec::Platform::Gke, has_model, check_gke_pool,
                                    formats};

}  // namespace gpuspec::render
