// The EFA interfaces that a pod asks for, against the machines that it selects.
#include "gpuspec/platform/fabric.hpp"

#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/kube/requests.hpp"

namespace gpuspec::check {
namespace {

/// Of the machines that the pod can land on, the one with the most; null unless the catalog knows them all.
const catalog::Machine* best_connected(const kube::Terms& selection) {
    const catalog::Machine* best = nullptr;
    for (const kube::Term& term : selection) {
        const std::optional<platform::Machines> machines = platform::machines_named_by(term);
        if (!machines || !std::ranges::all_of(*machines, platform::has_known_efa)) {
            return nullptr;
        }
        for (const catalog::Machine* machine : *machines) {
            best = best == nullptr || machine->efa > best->efa ? machine : best;
        }
    }
    return best;
}

}  // namespace

void check_fabric(const Context& context, const kube::PodView& pod) {
    const auto asker = std::ranges::find_if(pod.containers, [](const kube::Container& container) {
        return container.amount(catalog::efa_key).is_set();
    });
    // Where a snapshot's nodes advertise them, its verdict goes by the real counts.
    if (asker == pod.containers.end() || context.is_vouched_for(catalog::efa_key)) {
        return;
    }
    const std::int64_t asked =
        kube::quantity_in(kube::read_resources(pod).total_requests(), catalog::efa_key).units();
    const kube::Terms selection = pod.selection();
    const catalog::Machine* machine = best_connected(selection);
    if (machine != nullptr && asked > machine->efa) {
        // A family may gain a size that the catalog lacks.
        const bool is_certain = std::ranges::all_of(selection, [](const kube::Term& term) {
            return std::ranges::any_of(term, [](const kube::Requirement& each) {
                return each.op == kube::Operator::In &&
                       platform::has_role(each.key, platform::LabelRole::Machine);
            });
        });
        context.report(platform::too_many_devices, is_certain ? Severity::Error : Severity::Warning,
                       asker->amount(catalog::efa_key).offset(),
                       fmt::format("the pod asks for {} of {}, but the machine {} has {}", asked,
                                   catalog::efa_key, machine->name, count_of(machine->efa, "EFA interface")),
                       machine->efa > 0 ? fmt::format("ask for at most {} in one pod", machine->efa)
                                        : "leave them out, or select a machine with EFA");
    }
}

}  // namespace gpuspec::check
