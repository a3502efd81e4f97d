// The topics that come from the catalog.
#include <fmt/core.h>

#include "gpuspec/catalog/boards.hpp"
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/platform/description.hpp"
#include "listings.hpp"

namespace gpuspec::commands {
namespace {

using catalog::Model;
using catalog::Platform;
using document::null_if_empty;

Node positive_or_null(std::int64_t number) {
    return number > 0 ? Node::number(number) : Node::null();
}

/// One line for each placement, over the card's memory slices.
std::string draw_placements(const std::string& title, const catalog::MigTable& table) {
    const int cell = table.memory_slices > 8 ? 3 : 5;
    std::string out = fmt::format("\nWhere each profile can sit on the {}{}:\n{:16}", title,
                                  table.is_confirmed ? "" : " (inferred from similar cards)", "memory slice");
    for (int slice = 0; slice < table.memory_slices; ++slice) {
        out += fmt::format(" {:<{}}", slice, slice + 1 < table.memory_slices ? cell - 1 : 1);
    }
    for (const catalog::MigProfile& profile : table.profiles) {
        std::string line;
        for (const int start : profile.starts) {
            line.resize(static_cast<std::size_t>(start) * static_cast<std::size_t>(cell), ' ');
            line.append("[").append(static_cast<std::size_t>(profile.size * cell - 2), '=').append("]");
        }
        out += fmt::format("\n{:16}{}", profile.name, line);
    }
    return out + "\n";
}

struct Partition {
    std::string name;
    std::string_view kind;
    std::int64_t memory_mib = 0;
    std::int64_t per_gpu = 0;
    std::string key;
    std::string shape;
    const catalog::MigProfile* profile = nullptr;
    const catalog::TpuSlice* slice = nullptr;
};

void add_partition(Listing& listing, const Model& model, const Partition& partition, const Filter& filter) {
    if (!filter.admits(partition.name)) {
        return;
    }
    const std::string memory = partition.memory_mib > 0 ? fmt::format("{}Mi", partition.memory_mib) : "";
    listing.rows.push_back({model.name, partition.name, memory,
                            partition.per_gpu > 0 ? std::to_string(partition.per_gpu) : "", partition.shape,
                            partition.key});
    Node starts = Node::flow_list({});
    if (partition.profile != nullptr) {
        for (const int start : partition.profile->starts) {
            starts.push(Node::number(start));
        }
    }
    listing.items.push(Node::map(
        {{"name", partition.name},
         {"gpu", model.name},
         {"kind", partition.kind},
         {"key", partition.key},
         {"memory", null_if_empty(memory)},
         {"perGpu", positive_or_null(partition.per_gpu)},
         {"computeSlices", positive_or_null(partition.profile != nullptr ? partition.profile->compute : 0)},
         {"memorySlices", positive_or_null(partition.profile != nullptr ? partition.profile->size : 0)},
         {"starts", starts},
         {"hosts", positive_or_null(partition.slice != nullptr ? partition.slice->hosts : 0)},
         {"chipsPerHost",
          positive_or_null(partition.slice != nullptr ? partition.slice->chips_per_host : 0)}}));
}

void add_mig_profiles(Listing& listing, const Model& model, const Filter& filter) {
    std::vector<const catalog::MigTable*> tables;
    for (const std::string& name : model.profiles()) {
        const catalog::Product& product = *model.product_with(name);
        const catalog::MigTable& table = *catalog::mig_table(product.mig);
        const catalog::MigProfile& profile = *table.find(name);
        add_partition(listing, model,
                      {name, "mig", profile.memory_mib, profile.most, catalog::mig_key(name),
                       fmt::format("{}/{} compute, {}/{} memory", profile.compute, table.compute_slices,
                                   profile.size, table.memory_slices),
                       &profile},
                      filter);
        if (!filter.models.empty() && !is_among(&table, tables)) {
            listing.appendix += draw_placements(tables.empty() ? model.name : product.name, table);
            tables.push_back(&table);
        }
    }
}

void add_topologies(Listing& listing, const Model& model, const Filter& filter) {
    for (const std::string& topology : catalog::tpu_topologies(model)) {
        const catalog::TpuSlice slice = catalog::tpu_slices(model, topology).front();
        add_partition(listing, model,
                      {.name = topology,
                       .kind = "tpu-topology",
                       .key = model.key,
                       .shape = fmt::format("{} of {}", count_of(slice.hosts, "host"),
                                            count_of(slice.chips_per_host, "chip")),
                       .slice = &slice},
                      filter);
    }
}

void add_modes(Listing& listing, const Model& model, const Filter& filter) {
    for (const std::string& mode : catalog::amd_partition_modes()) {
        const int count = catalog::amd_partition_count(mode);
        add_partition(listing, model,
                      {mode, "amd-mode", model.largest_memory_mib() / count, count,
                       catalog::partition_key(model.vendor, mode)},
                      filter);
    }
}

}  // namespace

Listing list_gpus(const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{{{"NAME", "VENDOR", "MEMORY", "KEY", "MIG", "PLATFORMS"}}};
    for (const Model& model : catalog.models()) {
        if (!filter.admits(&model) || !filter.admits(model.name)) {
            continue;
        }
        Strings platforms;
        for (const Platform platform : catalog::platforms.values()) {
            if (platform::can_have(platform, model)) {
                platforms.emplace_back(catalog::platforms[platform]);
            }
        }
        Strings products;
        Strings aliases = model.aliases;
        for (const catalog::Product& product : model.products) {
            for (const std::string& alias : product.aliases) {
                append_unique(aliases, alias);
            }
            products.push_back(product.name);
        }
        const Strings profiles = model.profiles();
        listing.rows.push_back({model.name, std::string(catalog::vendors[model.vendor]),
                                model.memory_gb > 0 ? fmt::format("{} GB", model.memory_gb) : "", model.key,
                                profiles.empty() ? "" : "yes", join(platforms, ",")});
        listing.items.push(Node::map({{"name", model.name},
                                      {"vendor", catalog::vendors[model.vendor]},
                                      {"key", model.key},
                                      {"memoryGB", positive_or_null(model.memory_gb)},
                                      {"family", null_if_empty(model.family)},
                                      {"aliases", Node::flow_list(aliases)},
                                      {"products", products},
                                      {"gkeTypes", Node::flow_list(model.gke_types)},
                                      {"partitions", Node::flow_list(profiles)},
                                      {"platforms", Node::flow_list(platforms)}}));
    }
    return listing;
}

Listing list_partitions(const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{{{"GPU", "NAME", "MEMORY", "PER GPU", "SHAPE", "KEY"}}};
    for (const Model& model : catalog.models()) {
        if (!filter.admits(&model)) {
            continue;
        }
        add_mig_profiles(listing, model, filter);
        if (model.partitioning() == catalog::Partitioning::Topology) {
            add_topologies(listing, model, filter);
        } else if (has_amd_partitions(model) && !filter.models.empty()) {
            add_modes(listing, model, filter);
        }
    }
    return listing;
}

Listing list_machines(const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{{{"NAME", "PLATFORM", "GPU", "COUNT", "CPUS", "MEMORY", "ARCH", "STANDING"}}};
    for (const catalog::Machine& machine : catalog::machines()) {
        const Model& model = *catalog.find(machine.model);
        if (!filter.admits(&model) || !filter.admits(machine.name)) {
            continue;
        }
        const catalog::Product* board = board_of(model, machine);
        const std::string memory = machine.memory_gib > 0 ? fmt::format("{}Gi", machine.memory_gib) : "";
        const std::string fraction = machine.divisor > 1 ? fmt::format("1/{}", machine.divisor) : "";
        listing.rows.push_back({std::string(machine.name), std::string(catalog::platforms[machine.platform]),
                                model.name, fraction.empty() ? std::to_string(machine.count) : fraction,
                                machine.cpus > 0 ? std::to_string(machine.cpus) : "", memory,
                                std::string(catalog::archs[machine.arch]),
                                std::string(catalog::standings[machine.standing])});
        listing.items.push(Node::map({{"name", machine.name},
                                      {"platform", catalog::platforms[machine.platform]},
                                      {"gpu", model.name},
                                      {"product", board != nullptr ? board->name : Node::null()},
                                      {"count", Node::number(machine.count)},
                                      {"fraction", null_if_empty(fraction)},
                                      {"cpus", positive_or_null(machine.cpus)},
                                      {"memory", null_if_empty(memory)},
                                      {"arch", catalog::archs[machine.arch]},
                                      {"standing", catalog::standings[machine.standing]}}));
    }
    return listing;
}

Listing list_platforms(const Filter& filter) {
    Listing listing{{{"NAME", "MODEL LABEL", "TAINTS", "DESCRIPTION"}}};
    for (const Platform platform : catalog::platforms.values()) {
        const platform::Description& description = platform::describe(platform);
        const std::string name(catalog::platforms[platform]);
        if (!filter.admits(name) || !std::ranges::all_of(filter.models, [&](const Model* model) {
                return description.offers(*model);
            })) {
            continue;
        }
        Strings taints;
        for (const kube::Taint& taint : platform::gpu_taints(platform, catalog::nvidia_key)) {
            taints.push_back(taint.to_string());
        }
        listing.rows.push_back({name, std::string(description.model_label), join(taints, ","),
                                std::string(description.summary)});
        listing.items.push(Node::map({{"name", name},
                                      {"modelLabel", description.model_label},
                                      {"taints", taints},
                                      {"description", description.summary}}));
    }
    return listing;
}

}  // namespace gpuspec::commands
