#pragma once

#include <span>

#include "gpuspec/render/workload.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::render {

/// What goes into the objects of any kind.
struct WorkloadParts {
    const spec::Workload& workload;
    std::int64_t replicas;
    bool wants_accelerator;
    Node selector;  ///< The labels that find its pods.
    kube::Labels pod_annotations;
    Node pod_spec;
};

struct WorkloadKind {
    spec::Kind kind;
    std::string_view title;
    spec::Range replicas;
    bool restarts = false;   ///< A container that ends is started again.
    bool has_peers = false;  ///< Several replicas work as one, and find each other by name.
    void (*add_objects)(const WorkloadParts& parts, Objects& objects);
};

std::span<const WorkloadKind> workload_kinds();

}  // namespace gpuspec::render
