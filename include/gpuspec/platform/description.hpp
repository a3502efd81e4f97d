#pragma once

#include <span>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/spec/pool.hpp"

// What is known of a platform. Pods, pools, the checks of manifests and verdicts all ask it, and none asks
// which platform it is.
namespace gpuspec::platform {

using spec::Platform;

struct AdvertisedNode;
struct Resolver;
struct SharedDevices;

/// What a node label says of the node's accelerators.
enum class LabelRole {
    Model,
    Machine,
    Partition,
    Sharing,
    Clients,
    Count,
    Marker,  ///< No more than that the node has GPUs, or how its plugin is set up.
    Driver,
    Detail,
};

struct NodeLabel {
    std::string_view key;
    LabelRole role;
    /// For a model or a machine: the values on nodes with that model.
    Strings (*values)(const catalog::Model& model) = nullptr;
    /// What to write in place of a value that no node has; nothing if a node may have it.
    std::optional<std::string> (*cure)(const NodeLabel& label, const std::string& value,
                                       const catalog::Catalog& catalog) = nullptr;
    bool is_suggested = false;   ///< A key that is nearly this one is a slip for it.
    bool is_open_ended = false;  ///< New values appear all the time, so one that looks wrong may be real.
};

/// A label of spot nodes.
struct SpotLabel {
    std::string_view key;
    std::string_view value;
    bool may_be_taint = false;
};

/// A fast network that a pod joins only by names that each cluster chooses.
struct SiteFabric {
    std::string_view name;
    std::string_view cure;
};

/// Whether a node has more than one physical GPU or partition.
enum class DeviceCount { MaybeOne, Several };

/// The device plugin that advertises a platform's NVIDIA GPUs.
struct DevicePlugin {
    std::string_view maker;
    /// It comes with the GPU Operator: GPU Feature Discovery labels the nodes, a MIG profile and a shared GPU
    /// can have keys of their own, and there is a runtime class. Any other has one key, and the labels below.
    bool is_operators = false;
    std::string_view partition_label;
    std::string_view sharing_label;
    std::string_view clients_label;
    Choices<spec::Sharing, 3> sharings = spec::sharings;  ///< The values of its sharing label.
    bool mps_needs_host_ipc = false;
    /// The profiles that it cuts a model into, none if no source tells. Null if it serves any.
    Strings catalog::Model::* profiles = nullptr;

    /// Whether a node refuses a container that asks for more than one device shared in that way.
    bool (*refuses_several)(spec::Sharing sharing, DeviceCount devices) = nullptr;
    /// Reports a request for several shared devices.
    void (*check_replicas)(const Resolver& resolver, const std::string& cure) = nullptr;
    void (*check_sharing)(const SharedDevices& shared, spec::Faults& faults) = nullptr;
    void (*check_layouts)(const spec::Pool& pool, spec::Field field, spec::Faults& faults) = nullptr;
    /// Keeps a request on nodes that cut and share their GPUs as it asks. With `by_product`, selects the
    /// models too, by NVIDIA's product label.
    void (*select_devices)(const Resolver& resolver, bool by_product) = nullptr;
};

struct Description {
    std::string_view summary;
    const DevicePlugin& plugin;
    /// Whether a node's size is one of the catalog's machines.
    bool is_cloud = true;
    /// No node with a model's label has more devices than the catalog's largest machine.
    bool catalog_has_largest_node = false;
    /// A machine of its cloud is one of its nodes, even without a label of its own.
    bool is_shown_by_machine = false;
    /// It runs the admission plugin ExtendedResourceToleration.
    bool tolerates_requested_resources = false;
    /// It taints its GPU nodes whatever their pool says.
    bool taints_by_itself = false;
    /// It taints its Arm nodes, and adds the toleration to a pod that selects their architecture.
    bool taints_arm_nodes = false;
    /// One of its node pools can hold machines of several sizes.
    bool mixes_sizes = false;
    /// A pool has its counts of nodes in each of its zones.
    bool counts_nodes_by_zone = false;
    std::string_view fabric_key;    ///< The resource of its fast network.
    std::string_view version_mark;  ///< A part of its kubelets' versions.

    /// The value of the taint that has the vendor's key.
    std::string_view taint_value;
    /// A further taint of its GPU nodes, as KEY and VALUE.
    std::pair<std::string_view, std::string_view> extra_taint;

    /// The label, and the taint, of its spot nodes, as KEY and VALUE.
    std::pair<std::string_view, std::string_view> spot_taint;
    /// A spot node has one of these, whatever started it.
    std::span<const SpotLabel> spot_labels;
    std::string_view pool_label;  ///< Names a node's pool.
    std::string_view model_label;
    std::span<const NodeLabel> labels;
    std::span<const std::string_view> label_domains;      ///< Under which only this platform sets labels.
    std::span<const std::string_view> hardware_prefixes;  ///< Of its labels about accelerators.
    std::span<const std::string_view> autoscaler_labels;
    /// Its nodes have these labels too, with values that no description of a pool tells.
    std::span<const std::string_view> untold_labels;
    /// Prints its node pools as JSON.
    std::string_view pools_command;

    bool (*offers)(const catalog::Model& model) = nullptr;
    /// Selects nodes with any of the request's models and boards.
    kube::Terms (*select_models)(const spec::Request& request) = nullptr;
    /// Whether `select_models` could find a node with these labels.
    bool (*names_model)(const kube::Labels& labels) = nullptr;
    /// The labels that the platform itself gives to the nodes of a pool.
    void (*label_node)(const spec::Pool& pool, kube::Labels& labels) = nullptr;
    /// Adds those that follow from a node's machine, its pool's name and its being spot. May be null.
    void (*add_standard_labels)(kube::Labels& labels) = nullptr;
    /// Those that a pool must state for its allocator to run there. May be null.
    kube::Labels (*labels_for_allocator)(const spec::Pool& pool) = nullptr;
    /// That of one of its machines, if it has one. May be null.
    std::optional<SiteFabric> (*site_fabric)(const catalog::Machine& machine) = nullptr;
};

const Description& describe(Platform platform);
/// Where no platform is known, the generic one.
inline const Description& describe(std::optional<Platform> platform) {
    return describe(platform.value_or(Platform::Generic));
}

/// Whether a cluster of that platform can have the model at all.
bool can_have(Platform platform, const catalog::Model& model);
/// What the platform's nodes with devices of that key are tainted with.
kube::Taints gpu_taints(Platform platform, std::string_view key);
/// Of a platform that taints its Arm nodes.
kube::Taint arm_taint();
/// Whether a toleration is of a taint that some platform gives to its GPU nodes.
bool is_of_gpu_taint(const kube::Toleration& toleration);
bool is_fabric_key(std::string_view key);
/// Whether a resource is the fabric of another cloud.
bool is_foreign_fabric(Platform platform, std::string_view key);

/// A key that NVIDIA's plugin makes for a MIG profile or a shared GPU.
inline bool is_derived_key(const catalog::KeyInfo& key) {
    return key.is_nvidia() && (!key.partition.empty() || key.is_shared);
}
/// Why no node of the platform has the key, whatever its setup; nothing if one may.
std::optional<std::string> never_advertises(Platform platform, std::string_view key);
/// Nothing if the platform cuts the model into that profile, or no source tells.
std::optional<spec::Objection> object_to_cut(Platform platform, const catalog::Model& model,
                                             std::string_view profile);

}  // namespace gpuspec::platform
