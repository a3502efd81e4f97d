#pragma once

#include "gpuspec/platform/description.hpp"
#include "gpuspec/spec/target.hpp"

// The node labels that describe accelerators: their keys, the values for a model, and what a value means.
namespace gpuspec::platform {

constexpr std::string_view product_label = "nvidia.com/gpu.product";
constexpr std::string_view gpu_present_label = "nvidia.com/gpu.present";
constexpr std::string_view gpu_count_label = "nvidia.com/gpu.count";
constexpr std::string_view gpu_memory_label = "nvidia.com/gpu.memory";
constexpr std::string_view strategy_label = "nvidia.com/mig.strategy";
constexpr std::string_view mig_capable_label = "nvidia.com/mig.capable";
constexpr std::string_view plugin_config_label = "nvidia.com/device-plugin.config";
constexpr std::string_view mig_config_label = "nvidia.com/mig.config";
constexpr std::string_view mode_label = "amd.com/compute-memory-partition";
constexpr std::string_view topology_label = "cloud.google.com/gke-tpu-topology";
/// These follow a resource key, as it is before renaming.
constexpr std::string_view product_suffix = ".product";
constexpr std::string_view sharing_suffix = ".sharing-strategy";
constexpr std::string_view replicas_suffix = ".replicas";

/// The label of any platform that has that key; null if gpuspec does not know it.
const NodeLabel* find_label(std::string_view key);
bool has_role(std::string_view label, LabelRole role);
/// The values that a label has on nodes with that model. Nothing if gpuspec does not know the label.
std::optional<Strings> label_values(std::string_view label, const catalog::Model& model);
bool is_model_label(std::string_view label);

/// Whether the label says anything about a node's accelerators.
bool is_hardware_label(std::string_view label);

/// The cloud that alone sets a label.
std::optional<Platform> platform_of_label(std::string_view label);

/// The label that an unknown one is surely a slip for.
std::optional<std::string> intended_label(const std::string& label);
/// What to write in place of a value that the label has on no node; nothing if it may be real.
std::optional<std::string> cure_label_value(const std::string& label, const std::string& value,
                                            const catalog::Catalog& catalog);

/// GPU Feature Discovery's product label.
std::string product_label_value(std::string_view product, std::string_view profile, bool is_shared);

struct LabelMeaning {
    catalog::Models models;  ///< Those that a node with this label may have; none if it does not tell.
    const catalog::Product* product = nullptr;
    const catalog::Machine* machine = nullptr;
    std::string partition;
    std::optional<spec::Sharing> sharing;
    bool is_shared = false;
    std::optional<std::int64_t> clients;
};

LabelMeaning read_label(std::string_view label, std::string_view value, const catalog::Catalog& catalog);

/// Whether a node with that value of the label is known to have none of the models that `wanted` values name.
bool names_other_model(std::string_view label, std::string_view value, const Strings& wanted);

/// A product label without its `-MIG-...` and `-SHARED`.
std::string_view bare_product(std::string_view value);

/// What the `In` requirements of one term say of the node, taken together.
struct SelectedHardware {
    std::optional<catalog::Models>
        models;  ///< Nothing if any model will do; none if the labels contradict each other.
    std::vector<const catalog::Product*> products;
    std::vector<const catalog::Machine*> machines;
    Strings partitions;
    std::optional<spec::Sharing> sharing;
    bool is_shared = false;
    std::optional<std::int64_t> clients;
    std::optional<Platform> platform;
    bool has_unknown_model = false;
};

SelectedHardware read_term(const kube::Term& term, const catalog::Catalog& catalog);

}  // namespace gpuspec::platform
