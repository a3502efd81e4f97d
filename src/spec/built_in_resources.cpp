#include <fmt/core.h>

#include "fractions.hpp"
#include "gpuspec/catalog/tpu.hpp"

namespace gpuspec::spec {
namespace {

/// Left free on a built-in machine, for DaemonSets.
constexpr std::int64_t daemon_cpu_milli = 500;
constexpr std::int64_t daemon_memory_mib = 1024;

constexpr auto prefixes =
    choices_of<catalog::Platform>(catalog::platform_rows, &catalog::PlatformRow::resource_prefix);

struct Size {
    std::string_view name;
    int cpus;
    int gpus;
    int memory_mib;
};

// Source: meta-pytorch/torchx, named_resources_generic.py.
constexpr Size generic_sizes[] = {
    {"gpu.small", 8, 1, 32768},    {"gpu.medium", 16, 2, 65536}, {"gpu.large", 32, 4, 131072},
    {"gpu.xlarge", 64, 8, 262144}, {"cpu.nano", 1, 0, 512},      {"cpu.micro", 1, 0, 1024},
    {"cpu.small", 1, 0, 2048},     {"cpu.medium", 2, 0, 4096},   {"cpu.large", 2, 0, 8192},
    {"cpu.xlarge", 8, 0, 32768},
};

bool is_tpu_host(const catalog::Machine& machine) {
    return machine.model.starts_with("TPU-");
}

/// A named resource is all of one machine, so its size must be known and a pod must be able to have it alone.
bool has_resource(const catalog::Machine& machine) {
    const bool is_plain =
        machine.standing == catalog::Standing::Usual || machine.standing == catalog::Standing::Retired;
    return is_plain && machine.divisor == 1 && machine.cpus > 0 && machine.memory_gib > 0 &&
           (!is_tpu_host(machine) || catalog::can_form(machine, {machine.count, 1}));
}

Declaration declare_machine(const catalog::Machine& machine) {
    const catalog::Allocatable node = catalog::allocatable_of(machine);
    const Node values = Node::map(
        {{"gpu", machine.model},
         {"quantity", Node::number(machine.count)},
         {"machine", machine.name},
         {"cpu", Quantity::of_milli(node.cpu_milli - daemon_cpu_milli).to_string()},
         {"memory", Quantity::of_mib(node.memory_mib - daemon_memory_mib).to_string()},
         {"devices", machine.efa > 0 ? Node::map({{std::string(catalog::efa_key), Node::number(machine.efa)}})
                                     : Node()}});
    return {std::string(prefixes[machine.platform]).append(machine.name),
            {},
            // A pod takes all the chips of a TPU host.
            is_tpu_host(machine) ? std::vector<Part>() : powers_of_two(machine.count),
            {Rank::Resource, values},
            &machine};
}

}  // namespace

std::vector<Declaration> built_in_declarations() {
    std::vector<Declaration> declarations;
    for (const catalog::Machine& machine : catalog::machines()) {
        if (has_resource(machine)) {
            declarations.push_back(declare_machine(machine));
        }
    }
    for (const Size& size : generic_sizes) {
        const Node values = Node::map({{"quantity", size.gpus > 0 ? Node::number(size.gpus) : Node()},
                                       {"cpu", Node::number(size.cpus)},
                                       {"memory", Quantity::of_mib(size.memory_mib).to_string()}});
        declarations.push_back({.base = std::string(size.name), .whole = {Rank::Resource, values}});
    }
    return declarations;
}

Strings explain_sizing(const catalog::Machine& machine) {
    const catalog::Allocatable node = catalog::allocatable_of(machine);
    return {fmt::format("cpu of {}: {}m nominal - {}m reserved = {}m allocatable; - {}m for DaemonSets = {}m",
                        machine.name, machine.cpus * 1000, node.reserved_cpu_milli, node.cpu_milli,
                        daemon_cpu_milli, node.cpu_milli - daemon_cpu_milli),
            fmt::format("memory of {}: {}Mi nominal - {}Mi for the kernel - {}Mi reserved - {}Mi eviction "
                        "threshold = {}Mi allocatable; - {}Mi for DaemonSets = {}Mi",
                        machine.name, machine.memory_gib * 1024, node.kernel_mib, node.reserved_mib,
                        node.eviction_mib, node.memory_mib, daemon_memory_mib,
                        node.memory_mib - daemon_memory_mib)};
}

}  // namespace gpuspec::spec
