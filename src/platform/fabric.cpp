#include "gpuspec/platform/fabric.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/chips.hpp"
#include "gpuspec/platform/karpenter.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

constexpr std::string_view domain_group = "resource.nvidia.com";
constexpr std::string_view plain_tcp = "the pods will talk over plain TCP";

bool is_type_label(std::string_view key) {
    return key.ends_with("kubernetes.io/instance-type");
}

bool is_family_label(std::string_view key) {
    return key.ends_with("/instance-family") && owner_of_label(key) != nullptr;
}

/// By the labels that follow from the machine's name alone.
bool admits(const kube::Term& term, const std::string& type) {
    return std::ranges::all_of(term, [&](const kube::Requirement& requirement) {
        if (is_type_label(requirement.key)) {
            return requirement.accepts(&type);
        }
        const ProvisionerRow* owner = owner_of_label(requirement.key);
        const kube::Labels labels =
            owner != nullptr ? labels_of_name(type, owner->provisioner) : kube::Labels();
        const auto label = labels.find(requirement.key);
        return label != labels.end() ? requirement.accepts(&label->second)
                                     : !is_family_label(requirement.key) || requirement.accepts(nullptr);
    });
}

bool admits(const kube::Terms& selection, const std::string& type) {
    return selection.empty() ||
           std::ranges::any_of(selection, [&](const kube::Term& term) { return admits(term, type); });
}

bool serves(const catalog::Machine& machine, const spec::Request& request) {
    const auto named = std::ranges::find(request.models, machine.model, &catalog::Model::name);
    const bool has_model =
        named != request.models.end()
            ? request.boards.takes(**named, machine)
            : request.models.empty() && catalog::built_in().find(machine.model)->vendor == request.vendor;
    return has_model && (machine.count >= count_devices(request).chips || request.is_shared() ||
                         !request.partition.empty());
}

/// Where a pod may land.
struct Landing {
    std::vector<catalog::Machine>
        machines;              ///< With the EFA interfaces that a snapshot shows, if there is one.
    std::string unknown_type;  ///< One that the catalog lacks.
};

Landing find_landing(const Resolution& resolution, const kube::Terms& selection) {
    const auto& seen = resolution.target.seen.efa_interfaces;
    const bool is_named = !selection.empty() && std::ranges::all_of(selection, [](const kube::Term& term) {
        return machines_named_by(term).has_value();
    });
    Landing landing;
    for (const catalog::Machine* machine : admitted_machines(resolution.request, selection)) {
        if (const auto shown = seen.find(machine->name); shown != seen.end()) {
            landing.machines.emplace_back(*machine).efa =
                static_cast<int>(std::min<std::int64_t>(shown->second, INT32_MAX));
        } else if (seen.empty() && (is_named || machine->platform == resolution.target.platform)) {
            landing.machines.push_back(*machine);
        }
    }
    Strings types = resolution.target.seen.machines;
    for (const kube::Term& term : selection) {
        for (const kube::Requirement& requirement : term) {
            if (is_type_label(requirement.key) && requirement.op == Operator::In) {
                types.insert(types.end(), requirement.values.begin(), requirement.values.end());
            }
        }
    }
    for (const std::string& type : types) {
        if (catalog::find_machine(type) == nullptr && !catalog::platform_of_attachable(type) &&
            admits(selection, type)) {
            landing.unknown_type = type;
        }
    }
    return landing;
}

/// For machines that are all on AWS.
void choose_efa(const Landing& landing, const spec::Request& request, const spec::Settings& settings,
                Fabric& fabric) {
    const std::string ask = settings.spell(Field::Devices, fmt::format("{}=N", catalog::efa_key));
    Machines with;
    const catalog::Machine* without = nullptr;
    for (const catalog::Machine& machine : landing.machines) {
        if (machine.efa > 0) {
            with.push_back(&machine);
        } else if (without == nullptr) {
            without = &machine;
        }
    }
    if (without == nullptr && request.partition.empty()) {
        fabric.efa_interfaces = share_of_efa(with, request);
    } else if (without == nullptr) {
        fabric.shortfall = {fmt::format("{}, since a partition has no EFA interfaces of its own", plain_tcp),
                            "add " + ask};
    } else if (!has_known_efa(without)) {
        fabric.shortfall = {
            fmt::format("{}, since the catalog lacks the EFA count of the {}", plain_tcp, without->name),
            "add " + ask};
    } else if (catalog::find_machine(without->name)->efa > 0) {
        fabric.shortfall = {
            fmt::format("{}, since the cluster has a {} that advertises no EFA interfaces", plain_tcp,
                        without->name),
            "give its node group EFA and the device plugin for it; for other nodes that have both, add " +
                ask};
    } else if (!with.empty()) {
        fabric.shortfall = {
            fmt::format("{}, since they may land on a {}, which has no EFA", plain_tcp, without->name),
            "choose a machine that has it, as with " + settings.spell(Field::Machine, with.front()->name)};
    }
}

std::optional<spec::Objection> find_site_fabric(const Landing& landing) {
    for (const catalog::Machine& machine : landing.machines) {
        const auto find = describe(machine.platform).site_fabric;
        if (const std::optional<SiteFabric> fabric = find != nullptr ? find(machine) : std::nullopt) {
            return {{fmt::format("{}, since {} on the {} takes names that only your cluster knows", plain_tcp,
                                 fabric->name, machine.name),
                     std::string(fabric->cure)}};
        }
    }
    return std::nullopt;
}

}  // namespace

DeviceCounts count_devices(const spec::Request& request) {
    const std::int64_t cores =
        request.models.empty()
            ? 1
            : catalog::neuron_cores(*request.models.front()).value_or(catalog::NeuronCores{1, 1}).logical;
    if (catalog::describe_key(request.key).value_or(catalog::KeyInfo()).unit == catalog::KeyUnit::Cores) {
        return {(request.quantity + cores - 1) / cores, request.quantity};
    }
    return {request.quantity, request.quantity * cores};
}

bool has_known_efa(const catalog::Machine* machine) {
    return describe(machine->platform).fabric_key == catalog::efa_key && machine->has_shape();
}

std::optional<Machines> machines_named_by(const kube::Term& term) {
    std::optional<Machines> named;
    for (const kube::Requirement& requirement : term) {
        const bool is_type = is_type_label(requirement.key);
        if (requirement.op != Operator::In || (!is_type && !is_family_label(requirement.key))) {
            continue;
        }
        Machines machines;
        bool is_complete = true;
        for (const std::string& value : requirement.values) {
            bool is_listed = false;
            for (const catalog::Machine& machine : catalog::machines()) {
                if (is_type ? machine.name == value : machine.name.starts_with(value + ".")) {
                    is_listed = true;
                    machines.push_back(&machine);
                }
            }
            is_complete = is_complete && is_listed;
        }
        // A family may gain sizes, so a list of types says more.
        if (is_complete && (is_type || !named)) {
            named = std::move(machines);
        }
    }
    if (named) {
        std::erase_if(*named, [&](const catalog::Machine* machine) {
            return !admits(term, std::string(machine->name));
        });
    }
    return named;
}

Machines admitted_machines(const spec::Request& request, const kube::Terms& selection) {
    Machines machines;
    for (const catalog::Machine& machine : catalog::machines()) {
        if (serves(machine, request) && admits(selection, std::string(machine.name))) {
            machines.push_back(&machine);
        }
    }
    return machines;
}

std::int64_t share_of_efa(const Machines& machines, const spec::Request& request) {
    std::int64_t least = 0;
    for (const catalog::Machine* machine : machines) {
        if (machine->efa > 0) {
            const auto share = std::clamp<std::int64_t>(
                machine->efa * count_devices(request).chips / machine->count, 1, machine->efa);
            least = least == 0 ? share : std::min(least, share);
        }
    }
    return least;
}

Fabric choose_fabric(const Resolution& resolution, const kube::Terms& selection,
                     const spec::Settings& settings) {
    const spec::Request& request = resolution.request;
    // The hosts of a TPU slice are wired together already.
    if (!request.wants_accelerator || request.partitioning() == Partitioning::Topology) {
        return {};
    }
    Fabric fabric{.needs_compute_domain =
                      !request.models.empty() && request.partition.empty() &&
                      std::ranges::all_of(request.models, [](const catalog::Model* model) {
                          return catalog::has_rack_nvlink(*model);
                      })};
    const Landing landing = find_landing(resolution, selection);
    const auto has_efa = [](Platform platform) { return describe(platform).fabric_key == catalog::efa_key; };
    if (landing.machines.empty() || !landing.unknown_type.empty()) {
        const std::string key(has_efa(resolution.target.platform) ? catalog::efa_key : "KEY");
        fabric.shortfall = {
            fmt::format("{}, since gpuspec does not know the network of {}", plain_tcp,
                        landing.unknown_type.empty() ? "these nodes" : "the " + landing.unknown_type),
            fmt::format("if they have a faster one, such as InfiniBand, RoCE or EFA, add its devices with {}",
                        settings.spell(Field::Devices, key + "=N"))};
    } else if (std::ranges::all_of(landing.machines, has_efa, &catalog::Machine::platform)) {
        choose_efa(landing, request, settings, fabric);
    } else {
        fabric.shortfall = find_site_fabric(landing);
    }
    return fabric;
}

bool joins_fabric(std::string_view key) {
    const std::string lower = to_lower(key);
    return is_fabric_key(key) ||
           std::ranges::any_of(std::array{"rdma", "infiniband", "/roce", "mellanox", "mlnx", "/hostdev",
                                          "networking.gke.io", "k8s.v1.cni.cncf.io/networks"},
                               [&](const char* part) { return contains(lower, part); });
}

Node compute_domain(Node metadata, const std::string& channel_template) {
    // With 0 nodes, each pod starts as soon as its own node has joined.
    return Node::map(
        {{"apiVersion", fmt::format("{}/v1beta1", domain_group)},
         {"kind", "ComputeDomain"},
         {"metadata", std::move(metadata)},
         {"spec", Node::map({{"numNodes", Node::number(0)},
                             {"channel", Node::map({{"resourceClaimTemplate",
                                                     Node::map({{"name", channel_template}})}})}})}});
}

std::string channel_template_of(const Node& object) {
    return kube::is_kind(object, domain_group, "ComputeDomain")
               ? object["spec"]["channel"]["resourceClaimTemplate"]["name"].text()
               : "";
}

}  // namespace gpuspec::platform
