// What a pool's platform cannot do, whatever the pool is rendered as.
#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/platform/karpenter.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// A pool's size is nominal, so a pod of that same size would not fit.
void note_reservations(const spec::Pool& pool, spec::Faults& faults) {
    const spec::Request& hardware = pool.hardware;
    if (!hardware.machine || !hardware.machine->has_shape()) {
        return;
    }
    const catalog::Allocatable left = catalog::allocatable_of(*hardware.machine);
    for (const auto& [field, stated, allocatable] :
         {std::tuple{Field::Cpu, hardware.cpu, Quantity::of_milli(left.cpu_milli)},
          {Field::Memory, hardware.memory, Quantity::of_mib(left.memory_mib)}}) {
        if (stated && stated->request > allocatable) {
            faults.add(assumption, field,
                       fmt::format("a {} keeps some back for the system, and leaves {} of {} to pods",
                                   hardware.machine_type, allocatable.to_string(), spec::info(field).key),
                       fmt::format("for a pod that asks for {}, state more", stated->request.to_string()));
        }
    }
}

void check_choice_of_machine(const spec::Pool& pool, spec::Faults& faults) {
    const spec::Request& hardware = pool.hardware;
    if (!hardware.machine && catalog::platform_of_attachable(hardware.machine_type) &&
        (hardware.cpu || hardware.memory)) {
        faults.warn(spec::unknown_name, Field::Machine,
                    fmt::format("the catalog lacks the size of the {}, so its nodes show the stated one",
                                hardware.machine_type),
                    "check that the machine has that much");
    }
    if (hardware.machine && !hardware.quantity_is_stated && !faults.settings().has(Field::Machine) &&
        hardware.quantity > catalog::device_counts(pool.target.platform, pool.model().name).front()) {
        faults.add(assumption, Field::Gpu,
                   fmt::format("the smallest usual machine that suits is the {}, with {}",
                               hardware.machine_type, count_of(hardware.quantity, "device")),
                   "for another, state the count with " + faults.spell(Field::Quantity));
    }
}

void check_auto_mode(const spec::Pool& pool, spec::Faults& faults) {
    const std::string& label = pool.target.gpu_label;
    const std::string_view other_stem = label_stem(Provisioner::Karpenter);
    if (pool.auto_mode && pool.target.platform != Platform::Eks) {
        faults.add(unsupported_request, Field::AutoMode,
                   fmt::format("Auto Mode is a mode of EKS, and the pool is for {}",
                               catalog::platform_titles[pool.target.platform]),
                   fmt::format("leave it out, or use {}", faults.spell(Field::Platform, "eks")));
    } else if (pool.auto_mode && label.starts_with(other_stem)) {
        faults.add(
            unsupported_request, Field::GpuLabel, "the nodes of Auto Mode have no label " + label,
            fmt::format("use {}{}", label_stem(Provisioner::AutoMode), label.substr(other_stem.size())));
    }
}

}  // namespace

void check_pool(const spec::Pool& pool, spec::Faults& faults) {
    if (label_value_fault(node_name(pool.name, pool.most_nodes()))) {
        faults.add(spec::invalid_setting, Field::Name,
                   "the pool's name leaves no room for the number of a node",
                   "shorten it: a node's hostname label has at most 63 characters");
    }
    if (pool.custom && pool.target.accounting() != Accounting::Claims) {
        faults.add(unsupported_request, Field::Allocator, "only DRA can publish devices of your own",
                   "use " + faults.spell(Field::Allocator, "dra"));
        return;
    }
    check_auto_mode(pool, faults);
    offered_models(pool.hardware, pool.target, faults);
    note_reservations(pool, faults);
    check_choice_of_machine(pool, faults);
    describe(pool.target.allocator).check_pool(pool, faults);
}

}  // namespace gpuspec::platform
