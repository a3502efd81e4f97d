// Which of a cloud's machines suit a pool.
#include "pool_machines.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/boards.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::spec {
namespace {

using catalog::Machine;
using Machines = std::vector<Machine>;

/// Something of the host that a pool asks for and a machine has too little of.
struct Shortfall {
    Field field;
    std::string wanted;
    std::string present;
};

/// Sizes are nominal, as the clouds state them.
std::optional<Shortfall> shortfall_of(const Machine& machine, const Request& hardware) {
    const Quantity memory = Quantity::of_mib(machine.memory_gib * std::int64_t{1024});
    if (hardware.cpu && machine.cpus > 0 && hardware.cpu->limit > Quantity::of(machine.cpus)) {
        return {{Field::Cpu, hardware.cpu->limit.to_string() + " CPUs", count_of(machine.cpus, "CPU")}};
    }
    if (hardware.memory && machine.memory_gib > 0 && hardware.memory->limit > memory) {
        return {{Field::Memory, hardware.memory->limit.to_string() + " of memory", memory.to_string()}};
    }
    for (const Device& device : hardware.devices) {
        if (device.key == catalog::efa_key && machine.platform == Platform::Eks && machine.cpus > 0 &&
            device.count > machine.efa) {
            return {{Field::Devices, count_of(device.count, "EFA interface"), std::to_string(machine.efa)}};
        }
    }
    return std::nullopt;
}

/// Those of any count that have the pool's board, smallest first.
Machines machines_of(const Request& hardware, Platform platform) {
    const catalog::Model& model = *hardware.models.front();
    Machines machines;
    for (const Machine* machine : catalog::machines_with(platform, model.name)) {
        if (machine->standing != catalog::Standing::HyperPod &&
            can_form(*machine, catalog::TpuSlice{machine->count, hardware.hosts})) {
            machines.push_back(*machine);
        }
    }
    for (const int count : catalog::device_counts(platform, model.name)) {
        for (const Machine& machine : catalog::attachable_machines(model.name, count)) {
            if (machine.platform == platform) {
                machines.push_back(machine);
            }
        }
    }
    std::erase_if(machines, [&](const Machine& machine) { return !hardware.boards.takes(model, machine); });
    return machines;
}

void refuse_count(Faults& faults, const Request& hardware, const Machines& machines,
                  const std::string& owner) {
    Strings counts;
    for (const Machine& machine : machines) {
        append_unique(counts, std::to_string(machine.count));
    }
    faults.add(conflicting_settings, faults.settings().has(Field::Quantity) ? Field::Quantity : Field::Gpu,
               fmt::format("{} has {} of the {}, not {}", owner, enumerate(counts), hardware.model_text(),
                           hardware.quantity),
               "change the count, or leave it out");
}

/// `nearest` is too small, and no better one may be taken.
void refuse_size(Faults& faults, const Request& hardware, const Machine& nearest,
                 const Shortfall& shortfall) {
    const Machines all = machines_of(hardware, nearest.platform);
    const auto larger = std::ranges::find_if(all, [&](const Machine& machine) {
        return machine.count >= nearest.count && machine.has_shape() && !shortfall_of(machine, hardware);
    });
    const std::string subject = hardware.machine_type.empty()
                                    ? fmt::format("the largest machine with {} of the {}, {},", nearest.count,
                                                  hardware.model_text(), nearest.name)
                                    : "the machine " + hardware.machine_type;
    faults.add(
        conflicting_settings, shortfall.field,
        fmt::format("the pool asks for {}, but {} has {}", shortfall.wanted, subject, shortfall.present),
        larger == all.end()
            ? fmt::format("ask for less: no machine with the {} has that much", hardware.model_text())
            : fmt::format("ask for less, or use {}, which has {}", larger->name,
                          count_of(larger->count, "device")));
}

/// A named machine that takes its GPUs as attachments.
void attach_gpus(Faults& faults, Request& hardware) {
    const Machines machines = catalog::attachable_machines(hardware.models.front()->name, hardware.quantity);
    Strings names;
    for (const Machine& machine : machines) {
        if (machine.name == hardware.machine_type) {
            hardware.machine = machine;
            return;
        }
        names.emplace_back(machine.name);
    }
    if (machines.empty() || hardware.machine_type.starts_with("n1-standard-") ||
        hardware.machine_type.starts_with("n1-highmem-")) {
        faults.add(conflicting_settings, Field::Machine,
                   fmt::format("the machine {} cannot take {} of the {}", hardware.machine_type,
                               hardware.quantity, hardware.model_text()),
                   names.empty() ? "leave the machine out to get one that can" : "use " + enumerate(names));
    }
}

Machines named_machine(Faults& faults, Request& hardware) {
    if (!hardware.machine && catalog::platform_of_attachable(hardware.machine_type)) {
        attach_gpus(faults, hardware);
    }
    return hardware.machine ? Machines{*hardware.machine} : Machines();
}

/// Of machines that all have what the pool asks for, those that it takes unasked and whose nodes are alike.
Machines usual_sizes(Machines machines, const Request& hardware) {
    prefer(machines, [](const Machine& machine) { return machine.standing == catalog::Standing::Usual; });
    prefer(machines, [](const Machine& machine) { return machine.has_shape(); });
    // Unless the CPUs are stated, attached GPUs get a few cores each.
    prefer(machines, [&](const Machine& machine) {
        return hardware.cpu || !catalog::platform_of_attachable(machine.name) ||
               machine.cpus >= 4 * machine.count;
    });
    const Machine first = machines.front();
    std::erase_if(machines, [&](const Machine& machine) {
        return std::tie(machine.count, machine.board, machine.gke_type, machine.arch) !=
               std::tie(first.count, first.board, first.gke_type, first.arch);
    });
    return machines;
}

}  // namespace

void choose_machines(Faults& faults, Pool& pool) {
    Request& hardware = pool.hardware;
    const bool is_named = !hardware.machine_type.empty();
    Machines machines =
        is_named ? named_machine(faults, hardware) : machines_of(hardware, pool.target.platform);
    if (machines.empty()) {
        return;
    }
    if (hardware.quantity_is_stated) {
        if (std::ranges::count(machines, hardware.quantity, &Machine::count) == 0) {
            refuse_count(faults, hardware, machines,
                         is_named
                             ? "the machine " + hardware.machine_type
                             : fmt::format("a node on {}", catalog::platform_titles[pool.target.platform]));
            return;
        }
        std::erase_if(machines, [&](const Machine& machine) { return machine.count != hardware.quantity; });
    }
    if (hardware.cpu || hardware.memory) {
        prefer(machines, [](const Machine& machine) { return machine.has_shape(); });
    }
    prefer(machines, [&](const Machine& machine) { return !shortfall_of(machine, hardware); });
    const Machine& largest = *std::ranges::max_element(
        machines, {}, [](const Machine& machine) { return std::pair(machine.cpus, machine.memory_gib); });
    if (const std::optional<Shortfall> shortfall = shortfall_of(largest, hardware)) {
        refuse_size(faults, hardware, largest, *shortfall);
        return;
    }
    pool.sizes = usual_sizes(std::move(machines), hardware);
    hardware.machine = pool.sizes.front();
    hardware.machine_type = pool.sizes.front().name;
    hardware.quantity = pool.sizes.front().count;
}

}  // namespace gpuspec::spec
