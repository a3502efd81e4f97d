#pragma once

#include "gpuspec/platform/resolution.hpp"
#include "gpuspec/spec/workload.hpp"

namespace gpuspec::render {

using document::Node;
using Objects = std::vector<Node>;

/// By which a new workload finds its pods.
constexpr std::string_view name_label = "app.kubernetes.io/name";

struct NewWorkload {
    Objects objects;  ///< The workload comes last, after the objects that it needs.
    Strings explanation;
};

NewWorkload render_workload(const platform::Resolution& resolution, spec::Workload workload,
                            spec::Faults& faults);

/// What `resolve -o json` prints.
Node describe_resolution(const platform::Resolution& resolution);

/// What `resolve -o env` prints.
std::string shell_variables(const platform::Resolution& resolution);

}  // namespace gpuspec::render
