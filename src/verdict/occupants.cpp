#include "occupants.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {

std::string cure_occupied(const Occupants& occupants, const Workload& workload) {
    Strings services;
    for (const cluster::RunningPod* pod : occupants) {
        if (!pod->is_terminating && pod->namespace_name == workload.object.namespace_name &&
            is_among(workload.object.title(), pod->owners)) {
            continue;
        }
        if (!pod->is_service()) {
            return "wait for those pods to end";
        }
        if (services.size() <= most_names) {
            append_unique(services, kube::top_owner(pod->owners));
        }
    }
    if (services.size() > most_names) {
        services.back() = "others";
    }
    return services.empty()
               ? ""
               : fmt::format("scale down {}, whose pods do not end by themselves", enumerate(services));
}

}  // namespace gpuspec::verdict
