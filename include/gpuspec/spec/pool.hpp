#pragma once

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/spec/target.hpp"

namespace gpuspec::spec {

enum class DriverVersion { Default, Latest, Disabled };
inline constexpr Choices<DriverVersion, 3> driver_versions{{"default", "latest", "disabled"}};

/// Capacity that several devices draw on.
struct CapacityGroup {
    std::string name;
    kube::Quantities items;
};

struct PublishedDevice {
    std::string name;
    Node attributes;  ///< As in a ResourceSlice: each value under its type.
    Node capacity;    ///< Likewise.
    bool is_shareable = false;
    std::vector<CapacityGroup> consumes;
};

/// What a DRA driver offers on one node.
struct Publication {
    std::string driver;
    std::vector<CapacityGroup> groups;
    std::vector<PublishedDevice> devices;
};

/// Identical nodes.
struct Pool {
    std::string name;
    bool name_is_stated = false;
    std::string namespace_name;
    Request hardware;  ///< Of one node: `quantity` is its physical GPUs.
    /// The catalog's machines that suit it, smallest first. The first is that of `hardware`.
    std::vector<catalog::Machine> sizes;
    Target target;
    Position position;  ///< Of its config entry.

    std::vector<catalog::Layout> layouts;                    ///< One for each GPU.
    std::vector<std::int64_t> clients_of_gpu;                ///< One for each GPU, or none.
    std::map<std::string, std::int64_t> clients_of_profile;  ///< The empty profile is a whole GPU.
    bool dynamic_mig = false;
    std::optional<Publication> custom;  ///< In place of a model from the catalog.

    std::int64_t nodes = 1;
    std::optional<std::int64_t> min_nodes;  ///< Both or neither.
    std::optional<std::int64_t> max_nodes;
    bool spot = false;
    Strings zones;
    kube::Taints taints;
    bool wants_no_taints = false;  ///< Its list of taints is stated, and empty.
    kube::Labels labels;
    std::optional<DriverVersion> driver_version;
    std::string node_class;
    bool auto_mode = false;

    [[nodiscard]] const catalog::Model& model() const { return *hardware.models.front(); }
    /// The board that has all the pool's profiles; null for a model without product names.
    [[nodiscard]] const catalog::Product* product() const;
    /// Containers that may share a device of that GPU and profile; 1 if it is not shared.
    [[nodiscard]] std::int64_t clients(std::size_t gpu, const std::string& profile) const;
    /// The devices of one node by profile, before sharing. The empty profile is a whole GPU.
    [[nodiscard]] catalog::Layout devices() const;
    [[nodiscard]] bool has_mig() const;
    [[nodiscard]] bool is_arm() const;
    [[nodiscard]] std::int64_t most_nodes() const { return max_nodes.value_or(nodes); }
};

/// Nothing after a fault.
std::optional<Pool> read_pool(Faults& faults, const catalog::Catalog& catalog);

}  // namespace gpuspec::spec
