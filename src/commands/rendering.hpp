#pragma once

#include "planner.hpp"

// What `render` makes, and `validate` makes in order to check it.
namespace gpuspec::commands {

struct Rendered {
    render::Objects objects;
    std::string yaml;  ///< Empty unless a template's own text stands in it.
    Strings explanation;
};

/// A new workload, or the job's template with the request applied.
Rendered render_workload(const Planner& planner, const Invocation& invocation, Job& job);

/// The output of several pools of one kind.
struct PoolOutput {
    render::Objects objects;
    std::vector<spec::Pool> gke_pools;
};

void add_pool(const spec::Pool& pool, spec::Kind kind, Job& job, PoolOutput& output);

}  // namespace gpuspec::commands
