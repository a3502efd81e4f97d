#pragma once

#include "fixes.hpp"

// From one shape of a DRA object to another. Each gives null unless the meaning stays the same.
namespace gpuspec::check {

/// What a request and each of its alternatives may have, and `more`.
Strings request_fields(std::initializer_list<const char*> more);

SharedFix reshape_request(const Node& request, kube::DraApi api);
/// All those of a slice's `spec`.
SharedFix reshape_devices(const Node& spec, kube::DraApi api);
/// To the newest API of a stated release. Without one, the old version may be what the cluster serves.
SharedFix convert_version(const Node& object, std::optional<kube::Version> release);
SharedFix unquote_count(const Node& count);

}  // namespace gpuspec::check
