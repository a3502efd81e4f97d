#pragma once

#include "gpuspec/platform/labels.hpp"
#include "gpuspec/spec/pool.hpp"

namespace gpuspec::platform {

/// A platform, described once. Pods, pools and the checks of manifests all follow from it.
struct Description {
    std::string_view summary;
    std::string_view model_label;
    /// If not, the platform has a plugin of its own, with one key and its own labels.
    bool runs_nvidia_plugin = true;
    /// Whether a node's size is one of the catalog's machines.
    bool is_cloud = true;
    /// The value of the taint that has the vendor's key.
    std::string_view taint_value;
    /// A further taint of its GPU nodes, as KEY and VALUE.
    std::pair<std::string_view, std::string_view> extra_taint;

    bool (*offers)(const catalog::Model& model) = nullptr;
    /// Selects nodes with any of the models, which it all offers.
    kube::Terms (*select_models)(const catalog::Models& models) = nullptr;
    /// The labels that the platform itself gives to the nodes of a pool.
    void (*label_node)(const spec::Pool& pool, kube::Labels& labels) = nullptr;
};

const Description& describe(Platform platform);

/// What the platform's nodes with devices of that key are tainted with.
kube::Taints gpu_taints(Platform platform, std::string_view key);

}  // namespace gpuspec::platform
