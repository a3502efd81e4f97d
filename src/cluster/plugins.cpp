// Sources: the manifests and charts of each vendor's plugin, and the GPU Operator's.
#include "gpuspec/cluster/plugins.hpp"

#include "gpuspec/cluster/waiting.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

using catalog::Vendor;

/// The first that a name or an image has counts.
constexpr std::pair<std::string_view, Vendor> vendor_words[] = {
    {"nvidia", Vendor::Nvidia}, {"hami", Vendor::Nvidia},     {"volcano", Vendor::Nvidia},
    {"amdgpu", Vendor::Amd},    {"amd-gpu", Vendor::Amd},     {"rocm", Vendor::Amd},
    {"neuron", Vendor::Neuron}, {"habana", Vendor::Gaudi},    {"gaudi", Vendor::Gaudi},
    {"tpu-", Vendor::Tpu},      {"intel-gpu", Vendor::Intel}, {"qaic", Vendor::Qualcomm},
};

/// Plugins of other devices, and the helpers that a plugin's chart names after it.
constexpr std::string_view foreign_words[] = {
    "-efa-", "rdma", "sriov", "virt-handler", "sandbox", "mps-control", "feature-discovery", "validator"};

constexpr std::string_view no_plugin = "none";

const Node& spec_of(ObjectKind kind, const Node& object) {
    return kind == ObjectKind::Pod ? object["spec"] : object["spec"]["template"]["spec"];
}

bool is_named_as_plugin(const Node& object) {
    return contains(kube::name_of(object), "device-plugin");
}

/// A plugin registers through the kubelet's folder. An object that states no volumes has only its name.
bool looks_like_plugin(const Node& object, const Node& spec) {
    const auto is_kubelets = [](const Node& volume) {
        const std::string& path = volume["hostPath"]["path"].text();
        return path.ends_with("/device-plugins") || path.ends_with("/device-plugins/");
    };
    const auto is_foreign = [&](std::string_view word) { return contains(kube::name_of(object), word); };
    return (spec["volumes"].is_empty() ? is_named_as_plugin(object)
                                       : std::ranges::any_of(spec["volumes"].items(), is_kubelets)) &&
           std::ranges::none_of(foreign_words, is_foreign);
}

std::optional<Vendor> vendor_in(std::string_view text) {
    const auto* found =
        std::ranges::find_if(vendor_words, [&](const auto& word) { return contains(text, word.first); });
    return found == std::end(vendor_words) ? std::nullopt : std::optional(found->second);
}

bool mentions_cdi(const Node& container) {
    const auto says_it = [](const Node& text) { return contains(text.text(), "cdi-"); };
    return std::ranges::any_of(container["command"].items(), says_it) ||
           std::ranges::any_of(container["args"].items(), says_it) ||
           std::ranges::any_of(container["env"].items(), [&](const Node& variable) {
               return variable["name"].text() == "DEVICE_LIST_STRATEGY" && says_it(variable["value"]);
           });
}

std::optional<PluginTraits> read_mark(std::string_view mark) {
    const std::vector<std::string_view> words = split(mark, ',');
    if (words.empty() || mark == no_plugin) {
        return std::nullopt;
    }
    return {{catalog::vendors.find(words.front()), is_among("operator", words), is_among("cdi", words)}};
}

std::optional<PluginTraits> read_traits(ObjectKind kind, const Node& object) {
    const Node& metadata = object["metadata"];
    const Node& spec = spec_of(kind, object);
    if (kind != ObjectKind::Pod && kind != ObjectKind::DaemonSet) {
        return std::nullopt;
    }
    if (const Node& mark = metadata["annotations"][plugin_annotation]; mark.is_set()) {
        return read_mark(mark.text());
    }
    if (!looks_like_plugin(object, spec)) {
        return std::nullopt;
    }
    PluginTraits traits{
        .vendor = vendor_in(kube::name_of(object)),
        .is_of_operator = metadata["labels"]["app.kubernetes.io/managed-by"].text() == "gpu-operator" ||
                          spec["nodeSelector"].has("nvidia.com/gpu.deploy.device-plugin") ||
                          contains(kube::namespace_of(object), "gpu-operator")};
    for (const Node& container : spec["containers"].items()) {
        traits.vendor = traits.vendor ? traits.vendor : vendor_in(container["image"].text());
        traits.uses_cdi = traits.uses_cdi || mentions_cdi(container);
    }
    return traits;
}

/// The DaemonSet controller names the node in the pod's affinity.
std::string meant_node(const kube::Terms& selection) {
    for (const kube::Term& term : selection) {
        for (const kube::Requirement& requirement : term) {
            if (requirement.is_field && requirement.values.size() == 1) {
                return requirement.values.front();
            }
        }
    }
    return "";
}

}  // namespace

std::optional<Plugin> read_plugin(ObjectKind kind, const Node& object) {
    const std::optional<PluginTraits> traits = read_traits(kind, object);
    if (!traits) {
        return std::nullopt;
    }
    const Node& spec = spec_of(kind, object);
    Plugin plugin{*traits,
                  kube::namespace_of(object),
                  kube::name_of(object),
                  kube::read_selection(spec["nodeSelector"], spec["affinity"]),
                  kube::read_tolerations(spec["tolerations"]),
                  spec["runtimeClassName"].text()};
    if (kind == ObjectKind::Pod) {
        if (const Node& owners = object["metadata"]["ownerReferences"]; !owners.items().empty()) {
            plugin.name = owners.items().front()["name"].text();
        }
        plugin.node = spec["nodeName"].is_empty() ? meant_node(plugin.selection) : spec["nodeName"].text();
        plugin.trouble = container_trouble(object);
        if (plugin.trouble.empty() && object["status"]["phase"].text() == "Pending") {
            plugin.trouble = "Pending";
        }
    }
    return plugin;
}

std::string plugin_mark(ObjectKind kind, const Node& object) {
    const std::optional<PluginTraits> traits = read_traits(kind, object);
    if (!traits) {
        const bool may_mislead =
            (kind == ObjectKind::Pod || kind == ObjectKind::DaemonSet) && is_named_as_plugin(object);
        return std::string(may_mislead ? no_plugin : "");
    }
    return fmt::format("{}{}{}", traits->vendor ? catalog::vendors[*traits->vendor] : "unknown",
                       traits->is_of_operator ? ",operator" : "", traits->uses_cdi ? ",cdi" : "");
}

}  // namespace gpuspec::cluster
