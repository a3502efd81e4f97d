#include "partition.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::spec {

const Rule profile_not_on_model({
    .name = "profile-not-on-model",
    .summary = "The selected accelerator does not have that partition",
    .explanation = "MIG profiles are named for the memory that they hold, so each card has its own. `gpuspec "
                   "list-resources partitions` shows them.",
    .source = "NVIDIA's MIG user guide",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: H100, partition: 1g.5gb}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: H100, partition: 1g.10gb}]\n",
});

namespace {

using catalog::Vendor;

Strings profiles_of(const catalog::Models& models) {
    Strings profiles;
    for (const catalog::Model* model : models) {
        for (std::string& profile : model->profiles()) {
            append_unique(profiles, std::move(profile));
        }
    }
    return profiles;
}

/// Without a topology, the single host that has the chips asked for.
std::string single_host_topology(Faults& faults, const Request& request) {
    const catalog::Model& model = *request.models.front();
    Strings counts;
    for (const std::string& topology : catalog::tpu_topologies(model)) {
        const catalog::TpuSlice slice = catalog::tpu_slices(model, topology).front();
        if (slice.hosts == 1 && (!request.quantity_is_stated || slice.chips_per_host == request.quantity)) {
            return topology;
        }
        if (slice.hosts == 1) {
            counts.push_back(std::to_string(slice.chips_per_host));
        }
    }
    faults.add(conflicting_settings, Field::Gpu,
               fmt::format("no {} host has {}", model.name, count_of(request.quantity, "chip")),
               fmt::format("ask for {}, or give a larger topology with {}", enumerate(counts),
                           faults.spell(Field::Partition)));
    return "";
}

void check_host(Faults& faults, const Request& request) {
    if (request.machine && !can_form(*request.machine, catalog::TpuSlice{request.quantity, request.hosts})) {
        faults.add(conflicting_settings, Field::Machine,
                   fmt::format("a {} slice has {} of {}, and cannot be made of the {}", request.partition,
                               count_of(request.hosts, "host"), count_of(request.quantity, "chip"),
                               request.machine_type),
                   fmt::format("leave the machine out, or give another topology with {}",
                               faults.spell(Field::Partition)));
    }
}

void read_topology(Faults& faults, const Value& value, Request& request) {
    if (request.models.size() != 1) {
        if (value || !request.models.empty()) {
            faults.add(conflicting_settings, Field::Gpu, "a TPU topology belongs to exactly one model",
                       "name one, as in " + faults.spell(Field::Gpu, "v6e"));
        }
        return;
    }
    const catalog::Model& model = *request.models.front();
    if (request.machine && !request.quantity_is_stated) {
        request.quantity = request.machine->count;
        request.quantity_is_stated = true;
    }
    const std::string topology = value ? to_lower(value->text()) : single_host_topology(faults, request);
    const auto slices = catalog::tpu_slices(model, topology);
    if (value && slices.empty()) {
        const Strings known = catalog::tpu_topologies(model);
        faults.add(profile_not_on_model, value,
                   fmt::format("the {} has no topology {}", model.name, quote(topology)),
                   fmt::format("its topologies are {}{}", join(known, ", "),
                               is_among("2x2x1", known) ? " and larger multiples of 4" : ""));
    }
    Strings counts;
    for (const catalog::TpuSlice& slice : slices) {
        if (!request.quantity_is_stated || request.quantity == slice.chips_per_host) {
            request.partition = topology;
            request.quantity = slice.chips_per_host;
            request.quantity_is_stated = true;
            request.hosts = slice.hosts;
            check_host(faults, request);
            return;
        }
        counts.push_back(std::to_string(slice.chips_per_host));
    }
    if (!slices.empty()) {
        faults.add(conflicting_settings, value,
                   fmt::format("a host of a {} {} has {} chips, not {}", topology, model.name,
                               enumerate(counts), request.quantity),
                   "leave the count out: the topology sets it");
    }
}

/// The boards of one model may differ in memory, and so in their profiles.
void check_boards(Faults& faults, Request& request) {
    for (const catalog::Model* model : request.models) {
        if (request.is_nvidia() && !request.partition.empty() && request.boards.narrows(*model) &&
            request.usable_memory_mib(*model) == 0) {
            faults.add(profile_not_on_model, Field::Partition,
                       fmt::format("{} is a profile of the {}, not of the {}", request.partition,
                                   model->product_with(request.partition)->name, request.boards.name(*model)),
                       fmt::format("see 'gpuspec list-resources partitions --gpu {}'", model->name));
            request.partition.clear();
        }
    }
}

std::string read_amd_mode(Faults& faults, const Value& value, const catalog::Models& models) {
    std::string mode = replace_all(to_lower(value->text()), "-", "_");
    for (const catalog::Model* model : models) {
        if (!catalog::has_amd_partitions(*model)) {
            faults.add(profile_not_on_model, value, fmt::format("the {} cannot be partitioned", model->name),
                       "leave the partition out, or use an MI300 or later");
            return "";
        }
    }
    if (catalog::amd_partition_count(mode) == 0) {
        faults.add(profile_not_on_model, value, value.shown() + " is no partition mode of an AMD GPU",
                   "join spx, dpx, tpx, qpx or cpx to nps1, nps2, nps4 or nps8, as in cpx_nps4");
        return "";
    }
    return mode;
}

}  // namespace

Objection object_to_profile(std::string_view profile, const catalog::Model& model,
                            const catalog::Catalog& catalog) {
    const Strings own = model.profiles();
    const Strings owners = catalog::names_of(catalog.with_profile(profile));
    if (own.empty()) {
        return {fmt::format("the {} has no MIG, so it cannot be cut into {}", model.name, profile),
                owners.empty() ? "ask for a whole GPU, or share one by time-slicing"
                               : fmt::format("ask for a whole GPU, share one by time-slicing, or use the {}",
                                             enumerate(owners))};
    }
    return {owners.empty() ? fmt::format("the {} has no MIG profile {}", model.name, profile)
                           : fmt::format("{} is a profile of the {}, not of the {}", profile,
                                         enumerate(owners, "and"), model.name),
            fmt::format("the {} has {}", model.name, enumerate(own, "and"))};
}

std::string read_profile(Faults& faults, const Value& value, std::string_view text,
                         const catalog::Models& models, const catalog::Catalog& catalog) {
    const auto name = catalog::ProfileName::parse(trim(text));
    if (name && name->compute_instance != name->slices) {
        faults.add(profile_not_on_model, value,
                   fmt::format("{} is a compute instance, which Kubernetes cannot hand out", quote(text)),
                   fmt::format("ask for its whole GPU instance, {}g.{}gb", name->slices, name->gigabytes));
        return "";
    }
    std::string profile = name ? name->to_string() : std::string(text);
    for (const catalog::Model* model : models) {
        if (profile.empty() || !model->has_profile(profile)) {
            Objection objection = object_to_profile(name ? profile : quote(text), *model, catalog);
            faults.add(profile_not_on_model, value, std::move(objection.message), std::move(objection.help));
            return "";
        }
    }
    if (models.empty() && (profile.empty() || catalog.with_profile(profile).empty())) {
        faults.add(
            profile_not_on_model, value, fmt::format("no GPU has the MIG profile {}", quote(text)),
            did_you_mean(
                text, profiles_of(catalog.with_profile("")),
                "see 'gpuspec list-resources partitions'; a TPU topology or an AMD mode needs its model"));
        return "";
    }
    return profile;
}

void read_partition(Faults& faults, const catalog::Catalog& catalog, Request& request) {
    const Value value = faults.settings().find(Field::Partition);
    const bool is_stated = value && value->text() != "none";
    const auto key = catalog::describe_key(request.key);
    if (request.partitioning() == catalog::Partitioning::Topology) {
        read_topology(faults, is_stated ? value : Value(), request);
    } else if (!is_stated) {
        if (key && !key->partition.empty() && key->vendor == request.vendor) {
            request.partition = request.is_nvidia() ? read_profile(faults, faults.settings().find(Field::Key),
                                                                   key->partition, request.models, catalog)
                                                    : key->partition;
        }
    } else if (request.partitioning() == catalog::Partitioning::Mode) {
        request.partition = read_amd_mode(faults, value, request.models);
    } else if (request.partitioning() == catalog::Partitioning::Mig || request.models.empty()) {
        request.partition = read_profile(faults, value, value->text(), request.models, catalog);
        request.vendor = Vendor::Nvidia;
    } else {
        faults.add(profile_not_on_model, value,
                   fmt::format("the {} cannot be partitioned", request.model_text()),
                   "leave the partition out");
    }
    check_boards(faults, request);
}

}  // namespace gpuspec::spec
