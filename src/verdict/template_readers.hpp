#pragma once

#include "gpuspec/verdict/workload.hpp"

// What `expand` reads from a template. Each is defined beside the code that judges it.
namespace gpuspec::verdict {

/// `labels` are the template's, with those that its controller adds.
Pod read_pod(const kube::PodView& view, const std::string& namespace_name, kube::Labels labels,
             std::string_view default_key);
SecurityFaults read_security(const kube::PodView& view);
Serving read_serving(const Node& object);
Strings read_knative_features(const kube::PodView& view);

}  // namespace gpuspec::verdict
