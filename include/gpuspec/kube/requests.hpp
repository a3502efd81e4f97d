#pragma once

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"

namespace gpuspec::kube {

/// Resources as the scheduler counts them: millicores for CPU, whole units for all else.
using Amounts = std::map<std::string, std::int64_t, std::less<>>;

constexpr std::array<std::string_view, 3> compute_resources{"cpu", "memory", "ephemeral-storage"};

void add(Quantities& sum, const Quantities& more);
/// Zero for a resource that is not there.
Quantity quantity_in(const Quantities& amounts, std::string_view resource);
Quantities to_quantities(const Amounts& amounts);
Amounts read_amounts(const Node& map);
std::string show_amount(std::string_view resource, std::int64_t amount);
/// A part of a device is shown in hundredths.
std::string show_amount(std::string_view resource, Quantity amount);

Quantity to_quantity(std::string_view resource, std::int64_t amount);

struct ContainerResources {
    std::string name;
    ContainerType type = ContainerType::App;
    Quantities requests;  ///< A limit stands in for a request that is not stated.
    Quantities limits;

    bool operator==(const ContainerResources&) const = default;
};

struct PodResources {
    std::vector<ContainerResources> containers;
    Quantities requests;  ///< At the level of the pod.
    Quantities limits;
    Quantities overhead;

    /// Init containers run one at a time, beside the sidecars before them. Without the overhead.
    [[nodiscard]] Quantities total_requests() const;
    [[nodiscard]] Quantities total_limits() const;
    /// What the pod holds on its node.
    [[nodiscard]] Amounts effective_requests() const;
    /// The limits of CPU, memory and storage, as a quota counts them.
    [[nodiscard]] Amounts effective_limits() const;
    [[nodiscard]] bool is_best_effort() const;
    bool operator==(const PodResources&) const = default;
};

/// `status` is a running pod's, whose containers may hold more than their spec says while they are resized.
PodResources read_resources(const PodView& pod, const Node& status = {});

}  // namespace gpuspec::kube
