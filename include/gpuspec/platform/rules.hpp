#pragma once

#include "gpuspec/core/rule.hpp"

// The rules that requests, manifests and verdicts share. Each is defined beside its main logic.
namespace gpuspec::platform {

extern const Rule unavailable_hardware;
extern const Rule too_many_devices;
extern const Rule unknown_resource_key;
extern const Rule key_not_advertised;
extern const Rule unsupported_request;
extern const Rule unconfirmed_setting;
extern const Rule shared_replicas_as_gpus;
extern const Rule refused_device_count;
extern const Rule slice_over_limit;
extern const Rule assumption;
extern const Rule unreadable_request;
extern const Rule ambiguous_target;

}  // namespace gpuspec::platform
