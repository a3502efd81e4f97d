#include "gpuspec/platform/fate.hpp"

#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// The requirements that `Reading::read` takes in whole, or that say no more than "a GPU node".
bool is_read_back(const kube::Requirement& requirement, const catalog::Catalog& catalog) {
    const std::string& key = requirement.key;
    const auto all_values = [&](auto has) {
        return std::all_of(requirement.values.begin(), requirement.values.end(),
                           [&](const std::string& value) { return has(read_label(key, value, catalog)); });
    };
    if (is_model_label(key)) {
        return requirement.op == Operator::Exists ||
               (requirement.op == Operator::In &&
                all_values([](const LabelMeaning& m) { return !m.models.empty(); })) ||
               (requirement.op == Operator::NotIn &&
                all_values([](const LabelMeaning& m) { return !m.partition.empty() || m.is_shared; }));
    }
    const bool splits_a100 =
        key.ends_with("/instance-gpu-memory") &&
        (requirement.values == Strings{"40960"} || requirement.values == Strings{"81920"});
    static constexpr std::array<std::string_view, 10> plain{
        gke_partition_label,      gke_sharing_label,
        gke_clients_label,        tpu_topology_label,
        amd_partition_label,      strategy_label,
        mig_capable_label,        "nvidia.com/gpu.present",
        "nvidia.com/mps.capable", "kubernetes.azure.com/accelerator"};
    return splits_a100 || is_among(key, plain) || key.ends_with(sharing_suffix) ||
           key.ends_with(replicas_suffix) || key.ends_with("-gpu-manufacturer");
}

/// A choice of machines is the user's own for as long as each still has what is asked for.
Fate fate_of_machines(const kube::Requirement& requirement, const Resolution& resolution, bool moves) {
    const spec::Request& request = resolution.request;
    bool all_serve = request.machine_type.empty();
    for (const std::string& name : requirement.values) {
        const catalog::Machine* machine = catalog::find_machine(name);
        if (machine == nullptr || requirement.op != Operator::In) {
            return requirement.op != Operator::In  ? Fate::Kept
                   : !request.machine_type.empty() ? Fate::Replaced
                   : moves                         ? Fate::Doubtful
                                                   : Fate::Kept;
        }
        all_serve = all_serve && machine->platform == resolution.target.platform &&
                    is_among(machine->model, catalog::names_of(request.models)) &&
                    (machine->count >= request.quantity || request.is_shared() || !request.partition.empty());
    }
    const kube::Terms every_machine = select_machines(resolution.target.platform, request.models);
    const bool is_narrower =
        !every_machine.empty() && requirement.values.size() < every_machine.front().front().values.size();
    const bool covers_models =
        std::all_of(request.models.begin(), request.models.end(), [&](const catalog::Model* model) {
            return std::any_of(
                requirement.values.begin(), requirement.values.end(),
                [&](const std::string& name) { return catalog::find_machine(name)->model == model->name; });
        });
    return all_serve && is_narrower && covers_models ? Fate::Kept : Fate::Replaced;
}

}  // namespace

Fate fate_of(const kube::Requirement& requirement, const Resolution& resolution, const Reading& reading) {
    const Platform platform = resolution.target.platform;
    if (requirement.key.ends_with("kubernetes.io/instance-type")) {
        return fate_of_machines(requirement, resolution,
                                reading.replaces_model() || reading.stated.has(Field::Platform));
    }
    if (reading.models_by_own_label(requirement) || requirement.key == resolution.target.gpu_label) {
        return Fate::Replaced;
    }
    const auto cloud = platform_of_label(requirement.key);
    if (!is_hardware_label(requirement.key)) {
        return cloud && cloud != platform && !requirement.accepts(nullptr) ? Fate::Doubtful : Fate::Kept;
    }
    if (is_read_back(requirement, reading.catalog)) {
        return Fate::Replaced;
    }
    if (requirement.key == gke_count_label || requirement.key.ends_with("-driver-version")) {
        const bool is_enough = requirement.key != gke_count_label ||
                               (!requirement.values.empty() &&
                                parse_integer(requirement.values.front()) >= resolution.request.quantity);
        return platform == Platform::Gke && is_enough ? Fate::Kept : Fate::Replaced;
    }
    const bool exists_there = cloud ? cloud == platform : describe(platform).runs_nvidia_plugin;
    return exists_there && !reading.replaces_model() ? Fate::Kept : Fate::Obstructed;
}

}  // namespace gpuspec::platform
