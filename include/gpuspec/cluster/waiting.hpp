#pragma once

#include "gpuspec/cluster/kinds.hpp"

// What the status of an object says of its progress.
namespace gpuspec::cluster {

/// A number of pods, brought into the range of the API's.
std::int64_t count_in(const document::Node& number, std::int64_t otherwise);

/// A pod, a Job or one of Kueue's Workloads that holds nothing any more.
bool has_ended(ObjectKind kind, const document::Node& object);

/// Whether it asks for devices, and is a Pending pod, work that a queue holds, or short of pods.
bool is_waiting(ObjectKind kind, const document::Node& object);

/// Of a Job, Deployment or StatefulSet: the pods that its controller has yet to create, as far as its status
/// shows.
std::int64_t count_missing_pods(ObjectKind kind, const document::Node& object);

/// Why a container of a pod does not run, as "CrashLoopBackOff"; empty if none says.
std::string container_trouble(const document::Node& pod);

}  // namespace gpuspec::cluster
