#pragma once

#include "gpuspec/catalog/allocators.hpp"
#include "gpuspec/kube/object.hpp"
#include "gpuspec/kube/scheduling.hpp"
#include "gpuspec/spec/request.hpp"

namespace gpuspec::spec {

using catalog::Platform;

using catalog::Accounting;
using catalog::Allocator;
using catalog::allocators;

enum class MigStrategy { Mixed, Single };
inline constexpr Choices<MigStrategy, 2> mig_strategies{{"mixed", "single"}};

/// The target settings that someone stated. Checks of manifests assume no others.
struct StatedTarget {
    std::optional<Platform> platform;
    std::optional<Allocator> allocator;
    std::optional<MigStrategy> mig_strategy;
    std::optional<bool> rename_shared;
    std::optional<kube::Version> kube_version;
    std::string default_key;
    std::string gpu_label;
    std::optional<std::string> gpu_label_value;

    [[nodiscard]] std::optional<Accounting> accounting() const {
        return allocator ? std::optional(accounting_of(*allocator)) : std::nullopt;
    }
    bool operator==(const StatedTarget&) const = default;
};

/// What the nodes of a snapshot show, of those that have what a request asks for.
struct SeenNodes {
    catalog::Models models;
    Strings products;      ///< They stand in place of the catalog's.
    Strings machines;      ///< They stand beside the catalog's.
    Strings model_values;  ///< Of their cloud's label for models. Likewise.
    kube::Taints taints;
    kube::Labels selector;  ///< Without which no such node starts.
    /// For each machine type, the fewest EFA interfaces that one of its nodes has.
    std::map<std::string, std::int64_t, std::less<>> efa_interfaces;
};

/// The cluster that a request is resolved for.
struct Target {
    Platform platform = Platform::Generic;
    Allocator allocator = Allocator::DevicePlugin;
    MigStrategy mig_strategy = MigStrategy::Mixed;
    bool mig_strategy_is_stated = false;
    bool has_guards = true;
    bool rename_shared = false;
    kube::Version kube_version;
    std::string default_key;
    std::string gpu_label;
    std::optional<std::string> gpu_label_value;

    SeenNodes seen;

    [[nodiscard]] Accounting accounting() const { return accounting_of(allocator); }
};

StatedTarget read_stated_target(Faults& faults);

/// With defaults, and the platform that a TPU or a machine implies.
Target read_target(Faults& faults, const Request& request);

}  // namespace gpuspec::spec
