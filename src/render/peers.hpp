#pragma once

#include "workload_kinds.hpp"

// Pods that work as one: how many, under which name, and what each is told of the others.
namespace gpuspec::render {

struct Headcount {
    std::int64_t replicas = 1;  ///< As in `WorkloadParts`.
    std::optional<Peers> peers;
};

/// Reports counts that the kind or the hardware cannot have.
Headcount count_pods(const WorkloadKind& kind, const spec::Request& request, const spec::Workload& workload,
                     spec::Faults& faults);

/// The stated name, or one that suits the kind. Reports a stated one that does not.
std::string choose_name(const WorkloadKind& kind, const Headcount& count, const spec::Request& request,
                        const spec::Workload& workload, spec::Faults& faults);

/// Gives the container torchrun's variables and port, unless the kind's controller does. Returns a line on
/// each variable.
Strings introduce_peers(const WorkloadKind& kind, Peers peers, const spec::Workload& workload,
                        Node& container, spec::Faults& faults);

}  // namespace gpuspec::render
