#pragma once

#include "gpuspec/document/node.hpp"

namespace gpuspec::cluster {

/// An object of a cluster with only what verdicts read of it. Missing if they read nothing.
document::Node trim_object(const document::Node& object);
/// The same, for an object of which `is_waiting` is known to hold.
document::Node trim_waiting(const document::Node& object);

}  // namespace gpuspec::cluster
