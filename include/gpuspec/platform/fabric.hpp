#pragma once

#include "gpuspec/platform/resolution.hpp"

// The fast networks between nodes.
namespace gpuspec::platform {

using Machines = std::vector<const catalog::Machine*>;

/// NVIDIA's DRA driver gives the nodes of one NVLink domain one value of this label.
constexpr std::string_view clique_label = "nvidia.com/gpu.clique";

struct DeviceCounts {
    std::int64_t chips = 0;  ///< That a request takes of its machine.
    std::int64_t ranks = 0;  ///< That it can run: one for each chip, or on Neuron for each core.
};
DeviceCounts count_devices(const spec::Request& request);

/// Whether the catalog's count of its EFA interfaces is a fact, even if that is 0.
bool has_known_efa(const catalog::Machine* machine);

/// The catalog's machines that a term admits. Nothing unless the term names its machines, by type or by
/// family, and the catalog has all that it names.
std::optional<Machines> machines_named_by(const kube::Term& term);

/// The machines of any cloud that can serve the request, and that the selection admits.
Machines admitted_machines(const spec::Request& request, const kube::Terms& selection);

/// The EFA interfaces that go with the request's devices on each of those machines that has any; else 0.
std::int64_t share_of_efa(const Machines& machines, const spec::Request& request);

/// What a pod needs in order to reach its peers at full speed.
struct Fabric {
    std::int64_t efa_interfaces = 0;
    bool needs_compute_domain = false;
    /// Why it is left to plain TCP although its machines may have more, and what to add.
    std::optional<spec::Objection> shortfall;
};

/// `selection` is the pod's, with all that its settings add to the resolution's.
Fabric choose_fabric(const Resolution& resolution, const kube::Terms& selection,
                     const spec::Settings& settings);

/// Whether a resource or an annotation of that name joins a pod to some fast network.
bool joins_fabric(std::string_view key);

Node compute_domain(Node metadata, const std::string& channel_template);
/// The ResourceClaimTemplate that NVIDIA's driver makes for a ComputeDomain; empty for any other object.
std::string channel_template_of(const Node& object);

}  // namespace gpuspec::platform
