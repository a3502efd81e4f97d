#pragma once

#include "gpuspec/render/workload.hpp"

// Lays the fields of `--pod-spec` over a pod.
namespace gpuspec::render {

constexpr std::string_view main_container = "main";

struct OverlayTerms {
    /// The one with the request. `main_container` stands for it, unless the pod has a container of that name.
    std::string container;
    Strings fixed_fields;  ///< Of the pod: those that the workload depends on.
};

/// Reports a field that would undo the pod's request.
void overlay_pod_specs(Node& spec, const spec::Workload& workload, const OverlayTerms& terms,
                       spec::Faults& faults);

}  // namespace gpuspec::render
