#include "parts.hpp"

namespace gpuspec::platform {

const Description& describe(Platform platform) {
    static constexpr std::array all{&generic, &gke, &eks, &aks};
    return *all[static_cast<std::size_t>(platform)];
}

kube::Taints gpu_taints(Platform platform, std::string_view key) {
    const Description& description = describe(platform);
    kube::Taints taints{{std::string(key), std::string(description.taint_value)}};
    if (const auto& [extra_key, extra_value] = description.extra_taint; !extra_key.empty()) {
        taints.push_back({std::string(extra_key), std::string(extra_value)});
    }
    return taints;
}

kube::Terms select_machines(Platform platform, const catalog::Models& models) {
    Strings names;
    for (const catalog::Model* model : models) {
        for (const catalog::Machine* machine : catalog::machines_with(platform, model->name)) {
            names.emplace_back(machine->name);
        }
    }
    return names.empty() ? kube::Terms()
                         : kube::Terms{{{std::string(kube::instance_type_label), Operator::In, names}}};
}

}  // namespace gpuspec::platform
