#include <fmt/core.h>

#include "parts.hpp"

namespace gpuspec::platform {

extern const Description generic, gke, eks, aks;

const Description& describe(Platform platform) {
    static constexpr std::array all{&generic, &gke, &eks, &aks};
    static_assert(all.size() == catalog::platform_rows.size());
    return *all[static_cast<std::size_t>(platform)];
}

bool can_have(Platform platform, const catalog::Model& model) {
    const catalog::VendorRow& vendor = describe(model.vendor);
    return describe(platform).offers(model) && (!vendor.needs_managed_nodes || vendor.cloud == platform);
}

kube::Taints gpu_taints(Platform platform, std::string_view key) {
    const Description& description = describe(platform);
    kube::Taints taints{{std::string(key), std::string(description.taint_value)}};
    if (const auto& [extra_key, extra_value] = description.extra_taint; !extra_key.empty()) {
        taints.push_back({std::string(extra_key), std::string(extra_value)});
    }
    return taints;
}

kube::Taint arm_taint() {
    return {std::string(kube::arch_label), std::string(catalog::archs[catalog::Arch::Arm64])};
}

bool is_of_gpu_taint(const kube::Toleration& toleration) {
    return catalog::describe_key(toleration.key) ||
           std::ranges::any_of(catalog::platforms.values(), [&](Platform platform) {
               const auto& [key, value] = describe(platform).extra_taint;
               return !key.empty() && toleration.key == key &&
                      (!toleration.value || toleration.value == value);
           });
}

bool is_foreign_fabric(Platform platform, std::string_view key) {
    return describe(platform).is_cloud && describe(platform).fabric_key != key && is_fabric_key(key);
}

bool is_fabric_key(std::string_view key) {
    return !key.empty() && std::ranges::any_of(catalog::platforms.values(), [&](Platform platform) {
        return describe(platform).fabric_key == key;
    });
}

std::optional<std::string> never_advertises(Platform platform, std::string_view key) {
    const DevicePlugin& plugin = describe(platform).plugin;
    const auto info = catalog::describe_key(key);
    if (plugin.is_operators || !info || !is_derived_key(*info)) {
        return std::nullopt;
    }
    return fmt::format("{}'s device plugin never advertises {}", plugin.maker, key);
}

std::optional<spec::Objection> object_to_cut(Platform platform, const catalog::Model& model,
                                             std::string_view profile) {
    const DevicePlugin& plugin = describe(platform).plugin;
    if (plugin.profiles == nullptr || (model.*plugin.profiles).empty() ||
        is_among(profile, model.*plugin.profiles)) {
        return std::nullopt;
    }
    return {{fmt::format("{} does not cut the {} into {}", plugin.maker, model.name, profile),
             "it offers " + enumerate(model.*plugin.profiles, "and")}};
}

Strings machine_names(Platform platform, const spec::Request& request) {
    std::vector<const catalog::Machine*> machines;
    for (const catalog::Model* model : request.models) {
        std::ranges::copy_if(
            catalog::machines_with(platform, model->name), std::back_inserter(machines),
            [&](const catalog::Machine* machine) { return request.boards.takes(*model, *machine); });
    }
    std::ranges::stable_sort(machines, {}, &catalog::Machine::standing);
    Strings names;
    for (const catalog::Machine* machine : machines) {
        names.emplace_back(machine->name);
    }
    return names;
}

kube::Terms select_machines(Platform platform, const spec::Request& request) {
    const Strings names = machine_names(platform, request);
    return names.empty() ? kube::Terms()
                         : kube::Terms{{{std::string(kube::instance_type_label), Operator::In, names}}};
}

bool names_machine(const kube::Labels& labels) {
    return labels.contains(kube::instance_type_label);
}

bool names_known_machine(const kube::Labels& labels) {
    return catalog::find_machine(kube::value_of(labels, kube::instance_type_label)) != nullptr;
}

}  // namespace gpuspec::platform
