#pragma once

#include "gpuspec/catalog/vendors.hpp"
#include "gpuspec/cluster/kinds.hpp"
#include "gpuspec/kube/scheduling.hpp"

// The device plugins that a cluster runs.
namespace gpuspec::cluster {

struct PluginTraits {
    std::optional<catalog::Vendor> vendor;  ///< Nothing if neither its name nor its image tells.
    bool is_of_operator = false;            ///< NVIDIA's GPU Operator manages it.
    bool uses_cdi = false;                  ///< It hands devices over without NVIDIA's runtime.
};

/// The DaemonSet of a device plugin, or one of its pods.
struct Plugin {
    PluginTraits traits;
    std::string namespace_name;
    std::string name;  ///< For a pod, its owner's if it has one.
    kube::Terms selection;
    kube::Tolerations tolerations;
    std::string runtime_class;
    std::string node;     ///< That a pod has, or is meant for.
    std::string trouble;  ///< Why a pod does not run; empty if it does.

    [[nodiscard]] std::string title() const { return namespace_name + "/" + name; }
};

/// Nothing for any other object, and for the plugin of a device that is no accelerator.
std::optional<Plugin> read_plugin(ObjectKind kind, const document::Node& object);

/// A trimmed object has lost what shows it to be a plugin, and says so in this annotation.
constexpr std::string_view plugin_annotation = "gpuspec/device-plugin";
/// Its value; empty if the object needs none.
std::string plugin_mark(ObjectKind kind, const document::Node& object);

}  // namespace gpuspec::cluster
