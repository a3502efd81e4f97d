#include "gpuspec/platform/carryover.hpp"

#include "gpuspec/catalog/gke_families.hpp"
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
    const bool is_plain = has_role(key, LabelRole::Partition) || has_role(key, LabelRole::Sharing) ||
                          has_role(key, LabelRole::Clients) || has_role(key, LabelRole::Marker);
    return splits_a100 || is_plain || key.ends_with(sharing_suffix) || key.ends_with(replicas_suffix) ||
           key.ends_with("-gpu-manufacturer");
}

/// A choice of machines is the user's own for as long as each still has what is asked for.
Carryover carryover_of_machines(const kube::Requirement& requirement, const Resolution& resolution,
                                bool moves) {
    const spec::Request& request = resolution.request;
    if (requirement.op != Operator::In && !requirement.values.empty()) {
        const bool is_said_anew =
            !resolution.terms.empty() && is_among(requirement, resolution.terms.front());
        return is_said_anew ? Carryover::Replaced : Carryover::Kept;
    }
    bool all_serve = request.machine_type.empty() && request.pool_machines.empty();
    bool has_enough = request.is_shared() || !request.partition.empty();
    for (const std::string& name : requirement.values) {
        const catalog::Machine* machine = catalog::find_machine(name);
        if (machine == nullptr && !request.machine_type.empty()) {
            return Carryover::Replaced;
        }
        if (machine == nullptr) {
            return moves ? Carryover::Doubtful : Carryover::Kept;
        }
        const auto model = std::ranges::find(request.models, machine->model, &catalog::Model::name);
        all_serve = all_serve && machine->platform == resolution.target.platform &&
                    model != request.models.end() && request.boards.takes(**model, *machine);
        has_enough = has_enough || machine->count >= request.quantity;
    }
    // A list of all the usual machines is no choice: it is how a model was selected.
    const bool is_narrower =
        std::ranges::any_of(machine_names(resolution.target.platform, request), [&](const std::string& name) {
            return catalog::find_machine(name)->standing == catalog::Standing::Usual &&
                   !is_among(name, requirement.values);
        });
    const bool covers_models =
        std::all_of(request.models.begin(), request.models.end(), [&](const catalog::Model* model) {
            return std::any_of(
                requirement.values.begin(), requirement.values.end(),
                [&](const std::string& name) { return catalog::find_machine(name)->model == model->name; });
        });
    if (!all_serve || !is_narrower || !covers_models) {
        return Carryover::Replaced;
    }
    return has_enough ? Carryover::Kept : Carryover::Outgrown;
}

/// Whether a requirement on the processor or on the machines' family leaves none that has the GPU.
bool excludes_hosts(const kube::Requirement& requirement, const Resolution& resolution) {
    const spec::Request& request = resolution.request;
    if (requirement.key == kube::arch_label) {
        const std::string arm(catalog::archs[catalog::Arch::Arm64]);
        return !request.models.empty() &&
               std::ranges::all_of(request.models, &catalog::Model::has_arm_host) &&
               !requirement.accepts(&arm);
    }
    if (!requirement.key.ends_with("/instance-family") && !requirement.key.ends_with("/machine-family")) {
        return false;
    }
    const Strings names = machine_names(resolution.target.platform, request);
    return !names.empty() && std::ranges::none_of(names, [&](const std::string& name) {
        const std::string family(contains(name, ".") ? split(name, '.').front()
                                                     : catalog::gke_family_name(name));
        return requirement.accepts(&family);
    });
}

/// For a hardware label that the request does not express.
Carryover carryover_of_unread(const kube::Requirement& requirement, const Resolution& resolution,
                              const Reading& reading) {
    const Platform platform = resolution.target.platform;
    const auto cloud = platform_of_label(requirement.key);
    if (cloud && has_role(requirement.key, LabelRole::Count)) {
        const bool is_enough = !requirement.values.empty() &&
                               parse_integer(requirement.values.front()) >= resolution.request.quantity;
        return cloud == platform && is_enough ? Carryover::Kept : Carryover::Replaced;
    }
    if (has_role(requirement.key, LabelRole::Driver)) {
        return cloud == platform ? Carryover::Kept : Carryover::Replaced;
    }
    const bool exists_there = cloud ? cloud == platform : describe(platform).plugin.is_operators;
    return exists_there && !reading.replaces_model() ? Carryover::Kept : Carryover::Obstructed;
}

struct CloudMark {
    Platform platform;
    std::string_view text;
};

constexpr CloudMark cloud_domains[] = {
    {Platform::Gke, "gke.io"},
    {Platform::Gke, "cloud.google.com"},
    {Platform::Gke, "gke-gcsfuse"},
    {Platform::Eks, "amazonaws.com"},
    {Platform::Eks, "k8s.aws"},
    {Platform::Aks, "azure.com"},
    {Platform::Aks, "azure.workload.identity"},
};

constexpr CloudMark cloud_paths[] = {
    {Platform::Gke, "/home/kubernetes"},
    {Platform::Gke, "/dev/aperture_devices"},
    {Platform::Gke, "/run/tcpx"},
    {Platform::Eks, "/opt/amazon"},
    {Platform::Aks, "/etc/kubernetes/azure.json"},
};

}  // namespace

std::optional<Platform> cloud_of_name(std::string_view name) {
    const std::string domain = "." + std::string(name.substr(0, name.find('/')));
    const auto* found = std::ranges::find_if(
        cloud_domains, [&](const CloudMark& mark) { return domain.ends_with("." + std::string(mark.text)); });
    return found == std::end(cloud_domains) ? std::nullopt : std::optional(found->platform);
}

std::optional<Platform> cloud_of_host_path(std::string_view path) {
    const auto* found = std::ranges::find_if(cloud_paths, [&](const CloudMark& mark) {
        return path == mark.text || path.starts_with(std::string(mark.text) + "/");
    });
    return found == std::end(cloud_paths) ? std::nullopt : std::optional(found->platform);
}

Carryover carryover_of(const kube::Requirement& requirement, const Resolution& resolution,
                       const Reading& reading) {
    const Platform platform = resolution.target.platform;
    if (requirement.key.ends_with("kubernetes.io/instance-type")) {
        return carryover_of_machines(requirement, resolution,
                                     reading.replaces_model() || reading.stated.has(Field::Platform));
    }
    if (reading.models_by_own_label(requirement) || requirement.key == resolution.target.gpu_label) {
        return Carryover::Replaced;
    }
    if (!is_hardware_label(requirement.key)) {
        const auto cloud = platform_of_label(requirement.key);
        const bool is_foreign = cloud && cloud != platform && !requirement.accepts(nullptr);
        return is_foreign || (reading.replaces_model() && excludes_hosts(requirement, resolution))
                   ? Carryover::Doubtful
                   : Carryover::Kept;
    }
    // It says only that the node has NVIDIA's GPUs, and the same cluster still sets it.
    if (requirement.key == gpu_present_label && resolution.request.is_nvidia() &&
        !reading.stated.has(Field::Platform) &&
        (describe(platform).plugin.is_operators || !reading.replaces_model())) {
        return Carryover::Kept;
    }
    if (is_read_back(requirement, reading.catalog)) {
        return Carryover::Replaced;
    }
    return carryover_of_unread(requirement, resolution, reading);
}

}  // namespace gpuspec::platform
