// An AKS node pool for Terraform's azurerm provider, version 4, and for az. Source: Microsoft's pages on AKS.
#include <fmt/core.h>

#include "cloud_text.hpp"
#include "gpuspec/document/hcl.hpp"
#include "gpuspec/platform/aks.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::hcl_expression;
using document::unless_empty;
using spec::Field;

constexpr std::int64_t most_nodes = 1000;
constexpr std::int64_t smallest_disk_gb = 30;
constexpr std::int64_t largest_disk_gb = 2048;
/// The rest is the eviction threshold, and a margin for the file system.
constexpr std::int64_t usable_disk_percent = 80;

std::string name_of(const spec::Pool& pool) {
    return platform::nearest_aks_pool_name(pool.name);
}

/// "1" for "1" and for "eastus-1", as a node's label has it; empty for anything else.
std::string zone_number(std::string_view zone) {
    const std::string_view number = zone.substr(zone.rfind('-') + 1);
    return number.size() == 1 && is_digit(number[0]) && number != "0" ? std::string(number) : "";
}

Strings zones_of(const spec::Pool& pool) {
    Strings numbers;
    for (const std::string& zone : pool.zones) {
        append_unique(numbers, zone_number(zone));
    }
    return numbers;
}

/// Of a pool with MIG, the profile that AKS makes of that many compute slices: the first that the card lists.
const catalog::MigProfile& own_profile(const spec::Pool& pool) {
    const catalog::MigTable& table = *catalog::mig_table(pool.product()->mig);
    const catalog::Layout devices = pool.devices();
    const auto first = std::ranges::find_if(
        devices, [](const catalog::ProfileCount& part) { return !part.profile.empty(); });
    return *std::ranges::find(table.profiles, table.find(first->profile)->compute,
                              &catalog::MigProfile::compute);
}

Node instance_profile(const spec::Pool& pool) {
    return pool.has_mig() ? fmt::format("MIG{}g", own_profile(pool).compute) : Node();
}

/// AKS has a driver only for NVIDIA's GPUs.
bool skips_driver(const spec::Pool& pool) {
    return pool.driver_version == spec::DriverVersion::Disabled || !pool.hardware.is_nvidia();
}

std::optional<std::int64_t> disk_gb(const spec::Pool& pool) {
    if (!pool.hardware.disk) {
        return std::nullopt;
    }
    const auto gib = [](Quantity amount) { return (amount.mib() - 1) / 1024 + 1; };
    return std::max({smallest_disk_gb, gib(pool.hardware.disk->limit),
                     (gib(pool.hardware.disk->request) * 100 - 1) / usable_disk_percent + 1});
}

kube::Labels labels_of(const spec::Pool& pool) {
    kube::Labels labels = platform::declared_labels(pool);
    // AKS cuts the GPUs itself, and this label would have the MIG manager cut them again.
    if (!pool.labels.contains(platform::mig_config_label)) {
        labels.erase(std::string(platform::mig_config_label));
    }
    return labels;
}

Strings texts_of(const kube::Taints& taints) {
    Strings texts;
    for (const kube::Taint& taint : taints) {
        texts.push_back(taint.to_string());
    }
    return texts;
}

/// AKS adds a spot pool's label and taint itself, and the provider would replace a pool that did not state
/// them.
Node resource_of(const spec::Pool& pool) {
    kube::Labels labels = labels_of(pool);
    if (const auto& [key, value] = platform::describe(pool.target.platform).spot_taint; pool.spot) {
        labels.emplace(key, value);
    }
    const Node lifecycle = Node::map({{"ignore_changes", Node::list({hcl_expression("node_count")})}});
    return Node::map({{"name", name_of(pool)},
                      {"kubernetes_cluster_id", hcl_expression("var.cluster_id")},
                      {"vm_size", pool.hardware.machine_type},
                      {"gpu_instance", instance_profile(pool)},
                      {"gpu_driver", skips_driver(pool) ? "None" : "Install"},
                      {"os_disk_size_gb", number_if(disk_gb(pool))},
                      {"zones", unless_empty(zones_of(pool))},
                      {"node_count", Node::number(pool.nodes)},
                      {"auto_scaling_enabled", true_if(pool.max_nodes.has_value())},
                      {"min_count", number_if(pool.min_nodes)},
                      {"max_count", number_if(pool.max_nodes)},
                      {"priority", pool.spot ? "Spot" : Node()},
                      {"eviction_policy", pool.spot ? "Delete" : Node()},
                      {"spot_max_price", pool.spot ? Node::number(-1) : Node()},
                      {"node_taints", unless_empty(texts_of(platform::pool_taints(pool)))},
                      {"node_labels", unless_empty(kube::to_node(labels))},
                      {"lifecycle {", pool.max_nodes ? lifecycle : Node()}});
}

std::string to_provider_hcl(const std::vector<spec::Pool>& pools) {
    Node file;
    add_variable(file, "cluster_id", "The cluster's resource ID");
    for (const spec::Pool& pool : pools) {
        add_resource(file, "azurerm_kubernetes_cluster_node_pool", pool.name, resource_of(pool));
    }
    return document::to_hcl(file);
}

std::string to_command(const spec::Pool& pool) {
    Command command("az aks nodepool add");
    command.line(R"(--resource-group "${RESOURCE_GROUP:?}")");
    command.line(R"(--cluster-name "${CLUSTER:?}")");
    command.option("--name", name_of(pool));
    command.option("--node-vm-size", pool.hardware.machine_type);
    command.option("--gpu-instance-profile", instance_profile(pool).text());
    command.option("--gpu-driver", skips_driver(pool) ? "none" : "");
    command.option("--node-osdisk-size", number_if(disk_gb(pool)).text());
    command.option("--zones", zones_of(pool));
    command.option("--node-count", std::to_string(pool.nodes));
    if (pool.min_nodes && pool.max_nodes) {
        command.line(fmt::format("--enable-cluster-autoscaler --min-count {} --max-count {}", *pool.min_nodes,
                                 *pool.max_nodes));
    }
    if (pool.spot) {
        command.line("--priority Spot --eviction-policy Delete --spot-max-price -1");
    }
    command.option("--node-taints", join(texts_of(platform::declared_taints(pool)), ","));
    command.option("--labels", pairs_of(kube::to_node(labels_of(pool))));
    return command.text();
}

void check_names(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.name_is_stated && name_of(pool) != pool.name) {
        faults.add(spec::invalid_setting, Field::Name,
                   fmt::format("{} cannot name an AKS pool", quote(pool.name)),
                   fmt::format("use at most 12 lower-case letters and digits, a letter first, as in {}",
                               name_of(pool)));
    }
    Strings regions;
    for (const std::string& zone : pool.zones) {
        if (contains(zone, "-")) {
            append_unique(regions, zone.substr(0, zone.rfind('-')));
        }
    }
    if (regions.size() > 1) {
        faults.add(spec::conflicting_settings, Field::Zones,
                   fmt::format("the zones are in {}, and a pool is in its cluster's region",
                               enumerate(regions, "and")),
                   "keep those of one region");
    }
    for (const std::string& zone : pool.zones) {
        if (zone_number(zone).empty()) {
            faults.add(spec::invalid_setting, Field::Zones, quote(zone) + " is no zone of Azure",
                       "write it as the nodes' label does, as in eastus-1, or give its number");
        }
    }
    for (const auto& label : labels_of(pool)) {
        if (label.first.starts_with("kubernetes.azure.com/") || label.first.starts_with("kubernetes.io/")) {
            faults.add(spec::invalid_setting, Field::Labels,
                       fmt::format("AKS keeps the label {} for itself", label.first),
                       "remove it, or use a domain of your own");
        } else if (is_among(label.first,
                            Strings{"accelerator", "agentpool", "storageprofile", "storagetier"})) {
            faults.add(platform::unconfirmed_setting, Field::Labels,
                       fmt::format("AKS has set the label {} itself, and may refuse it", label.first),
                       "give it a domain of your own");
        }
    }
}

void check_sizes(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.most_nodes() > most_nodes) {
        faults.add(platform::unsupported_request, pool.max_nodes ? Field::MaxNodes : Field::Nodes,
                   fmt::format("an AKS pool has at most {} nodes", most_nodes), "make several pools");
    }
    if (disk_gb(pool) > largest_disk_gb) {
        faults.add(platform::unsupported_request, Field::Disk,
                   fmt::format("an AKS node's disk has at most {} GB", largest_disk_gb),
                   fmt::format("ask for at most {}Gi", largest_disk_gb * usable_disk_percent / 100));
    }
}

void check_mig(const spec::Pool& pool, spec::Faults& faults) {
    const catalog::MigProfile& profile = own_profile(pool);
    const catalog::Layout filled{{profile.name, profile.most * static_cast<int>(pool.hardware.quantity)}};
    if (pool.devices() != filled) {
        faults.add(platform::unsupported_request, Field::Partition,
                   "AKS fills every GPU of a pool with the plain profile of one size",
                   fmt::format("use {}; or render a pool of whole GPUs, and cut them with the GPU Operator "
                               "and --kind mig-config",
                               faults.spell(Field::Partition, profile.name)));
    } else if (!is_among(pool.model().name.substr(0, 4), Strings{"A100", "H100", "H200"})) {
        faults.add(platform::unconfirmed_setting, Field::Partition,
                   fmt::format("AKS documents MIG for the A100, H100 and H200, and not for the {}",
                               pool.model().name),
                   "try it on a small pool first");
    }
}

void check_aks_pool(const spec::Pool& pool, Objects& /*objects*/, spec::Faults& faults) {
    check_names(pool, faults);
    check_machine(pool, faults);
    check_sizes(pool, faults);
    if (pool.has_mig()) {
        check_mig(pool, faults);
    }
    if (pool.driver_version == spec::DriverVersion::Latest) {
        faults.warn(platform::unsupported_request, Field::DriverVersion,
                    "AKS installs one version of the driver, its own",
                    fmt::format("for another, use {} and the GPU Operator",
                                faults.spell(Field::DriverVersion, "disabled")));
    }
    if (pool.target.accounting() == spec::Accounting::Keys) {
        faults.add(platform::assumption, Field::Kind,
                   skips_driver(pool) ? "AKS installs neither the driver nor a device plugin for this pool"
                                      : "AKS installs the driver for this pool, but no device plugin",
                   pool.has_mig() || pool.hardware.is_shared()
                       ? "install one that tolerates its taints, with the configuration of --kind "
                         "device-plugin-config"
                       : "install the vendor's, with tolerations for the pool's taints");
    }
}

constexpr PoolFormat formats[] = {{"hcl", to_provider_hcl}, {"az", write_each<to_command>}};

}  // namespace

extern const PoolKind aks_pool_kind{spec::Kind::NodePool, spec::Platform::Aks, has_model, check_aks_pool,
                                    formats};

}  // namespace gpuspec::render
