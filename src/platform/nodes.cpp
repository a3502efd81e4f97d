#include "gpuspec/platform/nodes.hpp"

#include "gpuspec/platform/gke.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// A platform's own plugin shows itself by its sharing label.
const DevicePlugin& sharing_plugin(const kube::Labels& labels) {
    for (const Platform platform : catalog::platforms.values()) {
        if (const DevicePlugin& plugin = describe(platform).plugin;
            !plugin.is_operators && labels.contains(plugin.sharing_label)) {
            return plugin;
        }
    }
    return nvidia_plugin;
}

}  // namespace

std::optional<Platform> manager_of_node(const kube::Labels& labels, std::string_view kubelet_version) {
    for (const auto& label : labels) {
        if (const auto cloud = platform_of_label(label.first)) {
            return cloud;
        }
    }
    for (const Platform platform : catalog::platforms.values()) {
        if (const std::string_view mark = describe(platform).version_mark;
            !mark.empty() && contains(kubelet_version, mark)) {
            return platform;
        }
    }
    return std::nullopt;
}

Platform platform_of_node(const kube::Labels& labels) {
    if (const auto cloud = manager_of_node(labels, "")) {
        return *cloud;
    }
    const catalog::Machine* machine =
        catalog::find_machine(kube::value_of(labels, kube::instance_type_label));
    return machine != nullptr && describe(machine->platform).is_shown_by_machine ? machine->platform
                                                                                 : Platform::Generic;
}

bool is_autoscaler_sign(std::string_view key) {
    return contains(key, "karpenter") || contains(key, "autoscal") || contains(key, "Autoscaler") ||
           std::ranges::any_of(catalog::platforms.values(), [&](Platform platform) {
               return is_among(key, describe(platform).autoscaler_labels);
           });
}

const catalog::Model* model_of_node(const kube::Labels& labels, const catalog::Catalog& catalog) {
    kube::Term term;
    for (const auto& [key, value] : labels) {
        if (is_model_label(key) || key.ends_with("/instance-gpu-memory")) {
            term.push_back({key, Operator::In, {value}});
        }
    }
    const auto models = read_term(term, catalog).models;
    return models && !models->empty() ? models->front() : nullptr;
}

std::optional<catalog::Vendor> vendor_of_node(const kube::Labels& labels) {
    // Node Feature Discovery names a PCI device by its vendor, with or without its class.
    const auto is_nvidias = [](const auto& label) {
        const auto& [key, value] = label;
        return key == product_label ||
               (value == "true" &&
                (key == gpu_present_label ||
                 (key.starts_with("feature.node.kubernetes.io/pci-") && key.ends_with("10de.present"))));
    };
    if (std::ranges::any_of(labels, is_nvidias) ||
        kube::value_of(labels, gke_model_label).starts_with("nvidia-")) {
        return catalog::Vendor::Nvidia;
    }
    return kube::value_of(labels, "feature.node.kubernetes.io/amd-gpu") == "true"
               ? std::optional(catalog::Vendor::Amd)
               : std::nullopt;
}

std::string_view pool_of_node(const kube::Labels& labels) {
    for (const Platform platform : catalog::platforms.values()) {
        if (const std::string_view name = kube::value_of(labels, describe(platform).pool_label);
            !name.empty()) {
            return name;
        }
    }
    return kube::value_of(labels, eks_group_label);
}

std::string_view distribution_with_plain_runtime(std::string_view kubelet_version,
                                                 std::string_view os_image) {
    for (const std::string_view mark : {"+k3s", "+k0s", "+rke2"}) {
        if (contains(kubelet_version, mark)) {
            return mark.substr(1);
        }
    }
    return os_image.starts_with("Talos") ? "Talos" : "";
}

bool may_have_board(const kube::Labels& labels, std::string_view product, const catalog::Model& model,
                    const catalog::Boards& boards) {
    if (!boards.narrows(model)) {
        return true;
    }
    for (const std::string_view label : {gke_model_label, gke_tpu_label}) {
        if (labels.contains(label) && (product.empty() || boards.names_gke_type(model)) &&
            !is_among(kube::value_of(labels, label), boards.gke_types(model))) {
            return false;
        }
    }
    if (!product.empty()) {
        return boards.takes(model, product);
    }
    const catalog::Machine* machine =
        catalog::find_machine(kube::value_of(labels, kube::instance_type_label));
    return machine == nullptr || boards.takes(model, *machine);
}

std::string partition_of_node(const kube::Labels& labels, const catalog::Catalog& catalog) {
    for (const Platform platform : catalog::platforms.values()) {
        for (const NodeLabel& label : describe(platform).labels) {
            if ((label.role != LabelRole::Partition && label.key != product_label) ||
                !labels.contains(label.key)) {
                continue;
            }
            if (std::string partition =
                    read_label(label.key, kube::value_of(labels, label.key), catalog).partition;
                !partition.empty()) {
                return partition;
            }
        }
    }
    return "";
}

Sharing sharing_of(const kube::Labels& labels, std::string_view key) {
    const auto info = catalog::describe_key(key);
    if (!info || !info->is_nvidia() || !info->counts_devices()) {
        return Sharing::None;
    }
    const DevicePlugin& plugin = sharing_plugin(labels);
    if (const auto own = plugin.sharings.find(kube::value_of(labels, plugin.sharing_label))) {
        return *own;
    }
    const std::string resource =
        info->partition.empty() ? std::string(catalog::nvidia_key) : catalog::mig_key(info->partition);
    const auto label = [&](std::string_view suffix) {
        return kube::value_of(labels, resource + std::string(suffix));
    };
    const Sharing stated = spec::sharings.find(label(sharing_suffix)).value_or(Sharing::None);
    // Older releases of GPU Feature Discovery do not name the strategy.
    const bool has_replicas = info->is_shared || parse_integer(label(replicas_suffix)) > 1 ||
                              label(product_suffix).ends_with("-SHARED");
    return stated == Sharing::None && has_replicas ? Sharing::TimeSlicing : stated;
}

bool gives_only_one(const kube::Labels& labels, std::string_view key, std::int64_t advertised) {
    const DevicePlugin& plugin = sharing_plugin(labels);
    const auto clients = parse_integer(kube::value_of(labels, plugin.clients_label));
    return plugin.refuses_several(sharing_of(labels, key), clients && advertised > *clients
                                                               ? DeviceCount::Several
                                                               : DeviceCount::MaybeOne);
}

}  // namespace gpuspec::platform
