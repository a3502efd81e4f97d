#include "gpuspec/platform/carryover.hpp"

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
                    model != request.models.end() && request.boards.takes(**model, *machine) &&
                    (machine->count >= request.quantity || request.is_shared() || !request.partition.empty());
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
    return all_serve && is_narrower && covers_models ? Carryover::Kept : Carryover::Replaced;
}

}  // namespace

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
    const auto cloud = platform_of_label(requirement.key);
    if (!is_hardware_label(requirement.key)) {
        return cloud && cloud != platform && !requirement.accepts(nullptr) ? Carryover::Doubtful
                                                                           : Carryover::Kept;
    }
    if (is_read_back(requirement, reading.catalog)) {
        return Carryover::Replaced;
    }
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

}  // namespace gpuspec::platform
