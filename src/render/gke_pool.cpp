// A GKE node pool for Terraform's provider, for the terraform-google-modules module, and for gcloud.
#include <fmt/core.h>

#include "gpuspec/document/hcl.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::hcl_expression;
using document::unless_empty;
using spec::Field;

constexpr std::size_t longest_name = 40;
constexpr Choices<spec::DriverVersion, 3> terraform_driver_versions{
    {"DEFAULT", "LATEST", "INSTALLATION_DISABLED"}};

/// The pool's settings in GKE's words, read from the labels that its nodes would get. Missing if they do not
/// apply.
struct Accelerator {
    Node type;
    Node count;
    Node partition;
    Node sharing;
    Node terraform_sharing;
    Node clients;
    Node terraform_driver;
    Node multi_host_topology;
};

Accelerator accelerator_of(const spec::Pool& pool) {
    const kube::Labels labels = platform::advertise(pool, 0).labels;
    const auto label = [&](std::string_view key) { return unless_empty(kube::value_of(labels, key)); };
    if (pool.model().partitioning() == catalog::Partitioning::Topology) {
        return {.multi_host_topology = pool.hardware.hosts > 1 ? pool.hardware.partition : Node()};
    }
    const Node sharing = label(platform::gke_sharing_label);
    return {label(platform::gke_model_label),
            Node::number(pool.hardware.quantity),
            label(platform::gke_partition_label),
            sharing,
            unless_empty(replace_all(to_upper(sharing.text()), "-", "_")),
            sharing.is_set() ? Node::number(pool.clients(0, pool.devices().front().profile)) : Node(),
            terraform_driver_versions[pool.driver_version]};
}

kube::Labels labels_of(const spec::Pool& pool) {
    kube::Labels labels = pool.labels;
    if (pool.target.accounting() != spec::Accounting::Keys) {
        labels.emplace(platform::gke_no_plugin_label, "true");
    }
    if (const auto& [key, value] = platform::describe(pool.target.allocator).node_label; !key.empty()) {
        labels.emplace(key, value);
    }
    return labels;
}

Node taints_of(const spec::Pool& pool) {
    Node taints;
    for (const kube::Taint& taint : pool.taints) {
        const std::string effect =
            to_upper(replace_all(replace_all(taint.effect, "Prefer", "Prefer_"), "No", "No_"));
        taints.push(Node::map({{"key", taint.key}, {"value", taint.value}, {"effect", effect}}));
    }
    return taints;
}

Node number_if(const std::optional<std::int64_t>& count) {
    return count ? Node::number(*count) : Node();
}

Node true_if(bool condition) {
    return condition ? Node::boolean(true) : Node();
}

Node resource_of(const spec::Pool& pool) {
    const Accelerator gpu = accelerator_of(pool);
    const Node guest = Node::map(
        {{"type", gpu.type},
         {"count", gpu.count},
         {"gpu_partition_size", gpu.partition},
         {"gpu_sharing_config {", unless_empty(Node::map({{"gpu_sharing_strategy", gpu.terraform_sharing},
                                                          {"max_shared_clients_per_gpu", gpu.clients}}))},
         {"gpu_driver_installation_config {",
          unless_empty(Node::map({{"gpu_driver_version", gpu.terraform_driver}}))}});
    return Node::map(
        {{"name", pool.name},
         {"cluster", hcl_expression("var.cluster")},
         {"location", hcl_expression("var.location")},
         {"project", hcl_expression("var.project")},
         {"node_locations", unless_empty(pool.zones)},
         {pool.max_nodes ? "initial_node_count" : "node_count", Node::number(pool.nodes)},
         {"autoscaling {", unless_empty(Node::map({{"min_node_count", number_if(pool.min_nodes)},
                                                   {"max_node_count", number_if(pool.max_nodes)}}))},
         {"placement_policy {",
          gpu.multi_host_topology.is_set()
              ? Node::map({{"type", "COMPACT"}, {"tpu_topology", gpu.multi_host_topology}})
              : Node()},
         {"node_config {", Node::map({{"machine_type", pool.hardware.machine_type},
                                      {"spot", true_if(pool.spot)},
                                      {"labels", unless_empty(kube::to_node(labels_of(pool)))},
                                      {"guest_accelerator {", unless_empty(guest)},
                                      {"taint {", taints_of(pool)}})}});
}

std::string to_provider_hcl(const std::vector<spec::Pool>& pools) {
    const auto variable = [](const char* description, const Node& otherwise) {
        return Node::map(
            {{"description", description}, {"type", hcl_expression("string")}, {"default", otherwise}});
    };
    const Node unset = hcl_expression("null");
    Node file = Node::map({{R"(variable "cluster" {)", variable("The cluster's name or ID", {})},
                           {R"(variable "location" {)", variable("The cluster's region or zone", unset)},
                           {R"(variable "project" {)", variable("The cluster's project", unset)}});
    for (const spec::Pool& pool : pools) {
        file.set(
            fmt::format(R"(resource "google_container_node_pool" {} {{)", document::hcl_string(pool.name)),
            resource_of(pool));
    }
    return document::to_hcl(file);
}

std::string to_module_variables(const std::vector<spec::Pool>& pools) {
    Node file = Node::map({{"node_pools", Node::list()}});
    for (const spec::Pool& pool : pools) {
        const Accelerator gpu = accelerator_of(pool);
        file.edit("node_pools")
            .push(
                Node::map({{"name", pool.name},
                           {"machine_type", pool.hardware.machine_type},
                           {"node_locations", unless_empty(join(pool.zones, ","))},
                           {"autoscaling", Node::boolean(pool.max_nodes.has_value())},
                           {pool.max_nodes ? "initial_node_count" : "node_count", Node::number(pool.nodes)},
                           {"min_count", number_if(pool.min_nodes)},
                           {"max_count", number_if(pool.max_nodes)},
                           {"spot", true_if(pool.spot)},
                           {"accelerator_type", gpu.type},
                           {"accelerator_count", gpu.count},
                           {"gpu_partition_size", gpu.partition},
                           {"gpu_sharing_strategy", gpu.terraform_sharing},
                           {"max_shared_clients_per_gpu", gpu.clients},
                           {"gpu_driver_version", gpu.terraform_driver},
                           {"placement_policy", gpu.multi_host_topology.is_set() ? Node("COMPACT") : Node()},
                           {"tpu_topology", gpu.multi_host_topology}}));
        if (const kube::Labels labels = labels_of(pool); !labels.empty()) {
            file.edit("node_pools_labels").set(pool.name, kube::to_node(labels));
        }
        if (!pool.taints.empty()) {
            file.edit("node_pools_taints").set(pool.name, taints_of(pool));
        }
    }
    return document::to_hcl(file);
}

std::string to_command(const spec::Pool& pool) {
    const Accelerator gpu = accelerator_of(pool);
    Strings lines{"gcloud container node-pools create " + shell_word(pool.name),
                  R"(--cluster "${CLUSTER:?}")", R"(--location "${LOCATION:?}")"};
    const auto option = [&](std::string_view flag, const std::string& value) {
        if (!value.empty()) {
            lines.push_back(fmt::format("{} {}", flag, shell_word(value)));
        }
    };
    const auto pairs = [](const Node& map) {
        Strings words;
        for (const document::Entry& entry : map.entries()) {
            words.push_back(entry.key + "=" + entry.value.text());
        }
        return join(words, ",");
    };
    option("--machine-type", pool.hardware.machine_type);
    option("--accelerator",
           pairs(Node::map({{"type", gpu.type},
                            {"count", gpu.count},
                            {"gpu-partition-size", gpu.partition},
                            {"gpu-sharing-strategy", gpu.sharing},
                            {"max-shared-clients-per-gpu", gpu.clients},
                            {"gpu-driver-version",
                             gpu.type.is_set() ? spec::driver_versions[pool.driver_version] : Node()}})));
    option("--tpu-topology", gpu.multi_host_topology.text());
    option("--num-nodes", std::to_string(pool.nodes));
    if (pool.min_nodes && pool.max_nodes) {
        lines.push_back(fmt::format("--enable-autoscaling --min-nodes {} --max-nodes {}", *pool.min_nodes,
                                    *pool.max_nodes));
    }
    option("--node-locations", join(pool.zones, ","));
    option("--node-labels", pairs(kube::to_node(labels_of(pool))));
    Strings taints;
    for (const kube::Taint& taint : pool.taints) {
        taints.push_back(fmt::format("{}={}:{}", taint.key, taint.value, taint.effect));
    }
    option("--node-taints", join(taints, ","));
    if (pool.spot) {
        lines.emplace_back("--spot");
    }
    return join(lines, " \\\n  ") + "\n";
}

std::string to_commands(const std::vector<spec::Pool>& pools) {
    Strings commands;
    for (const spec::Pool& pool : pools) {
        commands.push_back(to_command(pool));
    }
    return join(commands, "\n");
}

/// What GKE's API asks of a pool beyond its hardware.
void check_gke_pool(const spec::Pool& pool, Objects& /*objects*/, spec::Faults& faults) {
    if (pool.name.size() > longest_name || is_digit(pool.name[0])) {
        faults.add(spec::invalid_setting, Field::Name,
                   fmt::format("{} cannot name a GKE pool", quote(pool.name)),
                   "start with a letter, and use at most 40 characters");
    }
    if (pool.hardware.machine_type.empty() || pool.model().gke_types.empty()) {
        faults.add(
            spec::conflicting_settings, Field::Machine,
            fmt::format("the catalog lacks GKE's machine or accelerator type for the {}", pool.model().name),
            fmt::format("name the machine with {}, and the type under gke in the model's declaration",
                        faults.spell(Field::Machine)));
    }
    if (pool.hardware.machine && pool.hardware.machine->divisor > 1 &&
        (pool.has_mig() || pool.hardware.is_shared())) {
        faults.add(platform::unsupported_request, Field::Machine,
                   fmt::format("the machine {} has part of a GPU, which GKE neither partitions nor shares",
                               pool.hardware.machine_type),
                   "use a machine with whole GPUs");
    }
    if (pool.target.accounting() != spec::Accounting::Keys) {
        faults.add(
            platform::assumption, Field::Allocator,
            fmt::format("under {} the pool has whole GPUs, and a label turns GKE's own device plugin off",
                        spec::allocators[pool.target.allocator]),
            "install the allocator yourself; it does the cutting and sharing");
    }
    if (pool.zones.size() > 1) {
        faults.add(platform::assumption, Field::Zones, "GKE counts nodes for each zone",
                   fmt::format("this pool starts with {} in all",
                               count_of(pool.nodes * std::ssize(pool.zones), "node")));
    }
}

bool has_model(const spec::Pool& pool) {
    return !pool.custom;
}

constexpr PoolFormat formats[] = {
    {"hcl", to_provider_hcl}, {"tfvars", to_module_variables}, {"gcloud", to_commands}};

}  // namespace

extern const PoolKind gke_pool_kind{spec::Kind::NodePool, spec::Platform::Gke, has_model, check_gke_pool,
                                    formats};

}  // namespace gpuspec::render
