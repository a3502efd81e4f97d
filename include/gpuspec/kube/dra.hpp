#pragma once

#include <map>

#include "gpuspec/kube/object.hpp"
#include "gpuspec/kube/scheduling.hpp"

// Dynamic Resource Allocation objects, read alike from `v1`, `v1beta2` and `v1beta1`.
namespace gpuspec::kube {

constexpr std::string_view dra_group = "resource.k8s.io";
constexpr std::int64_t most_claim_devices = 32;

enum class DraApi { V1beta1, V1beta2, V1 };
constexpr Choices<DraApi, 3> dra_apis{
    {"resource.k8s.io/v1beta1", "resource.k8s.io/v1beta2", "resource.k8s.io/v1"}};

constexpr Version first_dra_version{1, 32};
constexpr Version first_counters_version{1, 33};
/// Consumable capacity and `distinctAttribute`.
constexpr Version first_sharing_version{1, 34};

/// The newest API of a release from `first_dra_version` on.
DraApi dra_api_of(Version version);

/// What one ResourceSlice may hold.
struct SliceLimits {
    bool sets_stand_apart;  ///< Counter sets go in slices without devices.
    std::size_t devices;
    std::size_t devices_with_counters;
    std::size_t sets;
    std::size_t counters_in_set;
    std::size_t counters;
    std::size_t sets_of_device;
    std::size_t counters_of_device;
    std::size_t consumed_counters;
};

SliceLimits slice_limits(Version version);

using Quantities = std::map<std::string, Quantity, std::less<>>;

struct Selector {
    std::string expression;
    Offset offset = 0;
};

/// An `exactly` request, or one alternative of `firstAvailable`.
struct DeviceRequest {
    std::string name;  ///< "gpu", or "gpu/large" for an alternative.
    std::string device_class;
    std::vector<Selector> selectors;
    std::optional<std::int64_t> count;  ///< Nothing for `All`.
    Quantities capacity;
    Tolerations tolerations;
    bool admin_access = false;
    Offset offset = 0;  ///< Of the class.
};

struct Constraint {
    enum class Kind { Match, Distinct };
    Kind kind = Kind::Match;
    std::string attribute;
    Strings requests;  ///< Empty for all.
    Offset offset = 0;

    [[nodiscard]] bool covers(std::string_view request) const;
};

struct ClaimSpec {
    std::vector<std::vector<DeviceRequest>>
        requests;  ///< Each with its alternatives, in order of preference.
    std::vector<Constraint> constraints;
    Node config;  ///< The `config` list, as written.
};

bool is_claim(const Node& object);
bool is_claim_template(const Node& object);

/// The `devices` of a ResourceClaim or a ResourceClaimTemplate.
const Node& claim_devices(const Node& object);
ClaimSpec read_claim(const Node& object);
std::vector<Selector> read_selectors(const Node& owner);

/// A device's fields, which `v1beta1` keeps under `basic`.
const Node& device_fields(const Node& device);

/// A map of `{value: Q}` entries, or of bare quantities.
Quantities read_quantities(const Node& map);

/// The map with the class, the selectors and the count of a request, in any version of the API.
inline const Node& fields_of_request(const Node& request) {
    return request.has("exactly") ? request["exactly"] : request;
}

/// Names a claim or a template within a cluster or an input.
struct ClaimKey {
    bool is_template = false;
    std::string namespace_name;
    std::string name;
    auto operator<=>(const ClaimKey&) const = default;
};

ClaimKey claim_key(const Node& object, std::string_view default_namespace = "default");
/// What an entry of a pod's `resourceClaims` refers to.
ClaimKey referenced_claim(const Node& entry, std::string namespace_name);

using Claims = std::map<ClaimKey, ClaimSpec>;

}  // namespace gpuspec::kube
