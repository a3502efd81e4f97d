#include "peers.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/fabric.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

bool takes(const WorkloadKind& kind, std::int64_t replicas) {
    return replicas >= kind.replicas.least && replicas <= kind.replicas.most;
}

void check_replicas(const WorkloadKind& kind, const spec::Request& request, std::int64_t replicas,
                    spec::Faults& faults) {
    const bool has_names = kind.grouping == Grouping::OnRequest;
    if (request.hosts > 1 && (!has_names || replicas != request.hosts)) {
        faults.add(spec::conflicting_settings, has_names ? Field::Replicas : Field::Partition,
                   fmt::format("a {} {} has {} hosts, so it needs a Job with one replica for each",
                               request.partition, request.model_text(), request.hosts),
                   fmt::format("use {} with {}", faults.spell(Field::Kind, "job"),
                               faults.spell(Field::Replicas, std::to_string(request.hosts))));
    } else if (!takes(kind, replicas)) {
        Strings others;
        for (const WorkloadKind& other : workload_kinds()) {
            if (takes(other, replicas) && other.grouping != Grouping::Repeated) {
                others.push_back(faults.spell(Field::Kind, spec::kinds[other.kind]));
            }
        }
        faults.add(spec::conflicting_settings, Field::Replicas,
                   fmt::format("a {} cannot have {} replicas", kind.title, replicas),
                   (replicas == 0 ? "give at least 1, or use " : "use ") + enumerate(others));
    }
}

void check_hosts(const spec::Request& request, std::int64_t nodes, spec::Faults& faults) {
    if (request.partitioning() != catalog::Partitioning::Topology || request.models.empty() ||
        nodes == request.hosts) {
        return;
    }
    std::string cure = "use " + faults.spell(Field::Nodes, std::to_string(request.hosts));
    const catalog::Model& model = *request.models.front();
    const Strings topologies = catalog::tpu_topologies(model);
    const auto suits = [&](const std::string& topology) {
        return std::ranges::count(catalog::tpu_slices(model, topology), nodes, &catalog::TpuSlice::hosts) > 0;
    };
    if (const auto other = std::ranges::find_if(topologies, suits); other != topologies.end()) {
        cure +=
            fmt::format(", or for {} {}", count_of(nodes, "host"), faults.spell(Field::Partition, *other));
    }
    faults.add(spec::conflicting_settings, Field::Nodes,
               fmt::format("a {} {} has {}, not {}", request.partition, request.model_text(),
                           count_of(request.hosts, "host"), nodes),
               cure);
}

void check_peers(const WorkloadKind& kind, const spec::Request& request, const spec::Workload& workload,
                 std::int64_t nodes, spec::Faults& faults) {
    const std::string independent = faults.spell(Field::Replicas, std::to_string(nodes));
    if (kind.grouping == Grouping::None) {
        faults.add(spec::conflicting_settings, Field::Nodes,
                   fmt::format("a {} has no peers to work with", kind.title),
                   kind.restarts
                       ? fmt::format("use {} for a server that spans nodes, or {} for independent pods",
                                     faults.spell(Field::Kind, "lws"), independent)
                       : "use " + faults.spell(Field::Kind, "job"));
        return;
    }
    if (workload.replicas && kind.grouping != Grouping::Repeated &&
        (workload.nodes || workload.replicas != 1)) {
        faults.add(spec::conflicting_settings, Field::Replicas,
                   fmt::format("a {} is a single group of pods, and its size is given by {}", kind.title,
                               faults.spell(Field::Nodes)),
                   fmt::format("leave {} out, or use {} for several groups", faults.spell(Field::Replicas),
                               faults.spell(Field::Kind, "lws")));
    }
    if (nodes > 1 && (request.is_shared() || request.gpu_memory || request.gpu_cores)) {
        faults.add(spec::conflicting_settings, Field::Nodes,
                   "pods that work as one cannot share GPUs, since NCCL refuses two ranks on one device",
                   fmt::format("ask for whole GPUs, or use {} with {} for independent pods",
                               faults.spell(Field::Kind, "job"), independent));
    }
    check_hosts(request, nodes, faults);
}

}  // namespace

Headcount count_pods(const WorkloadKind& kind, const spec::Request& request, const spec::Workload& workload,
                     spec::Faults& faults) {
    if (!workload.nodes && (kind.grouping == Grouping::None || kind.grouping == Grouping::OnRequest)) {
        const std::int64_t replicas =
            workload.replicas.value_or(kind.grouping == Grouping::None ? 1 : request.hosts);
        check_replicas(kind, request, replicas, faults);
        return {replicas};
    }
    const std::int64_t nodes = workload.nodes.value_or(request.hosts);
    check_peers(kind, request, workload, nodes, faults);
    if (kind.grouping == Grouping::None) {
        return {};
    }
    return {kind.grouping == Grouping::Repeated ? workload.replicas.value_or(1) : nodes,
            Peers{nodes, std::max<std::int64_t>(platform::count_devices(request).ranks, 1)}};
}

std::string choose_name(const WorkloadKind& kind, const Headcount& count, const spec::Request& request,
                        const spec::Workload& workload, spec::Faults& faults) {
    std::string name = workload.name.empty() ? request.default_name() : workload.name;
    if (kind.longest_name == nullptr || (!count.peers && count.replicas <= 1)) {
        return name;
    }
    const std::size_t longest =
        kind.longest_name(count.peers ? count.peers->nodes : count.replicas, count.replicas);
    const std::string nearest = to_dns_label(((is_digit(name[0]) ? "gpu-" : "") + name).substr(0, longest));
    if (nearest != name && !workload.name.empty()) {
        faults.add(spec::invalid_setting, Field::Name,
                   fmt::format("{} cannot name a {}{}", quote(name), kind.title,
                               count.peers ? " whose pods work as one" : " with several replicas"),
                   fmt::format("the names of its Service and pods are made from it, so it must start with a "
                               "letter and have at "
                               "most {} characters; try {}",
                               longest, faults.spell(Field::Name, nearest)));
    }
    return nearest;
}

Strings introduce_peers(const WorkloadKind& kind, Peers peers, const spec::Workload& workload,
                        Node& container, spec::Faults& faults) {
    if (kind.rendezvous == nullptr) {
        return {fmt::format("peers: {} for Ray's head at {}-head-svc", count_of(peers.nodes, "worker"),
                            workload.name)};
    }
    const Rendezvous rendezvous = kind.rendezvous(workload.name);
    const bool is_controllers = rendezvous.rank.is_missing();
    Strings lines{fmt::format("peers: {}; a command can use each of these variables{} as $(NAME)",
                              count_of(peers.nodes, "pod"),
                              is_controllers ? ", which the controller sets," : "")};
    const auto introduce = [&](kube::TorchrunVariable which, const std::string& value,
                               const Node& source = {}) {
        const std::string_view name = kube::torchrun_variables[which];
        const auto own = std::ranges::find(workload.env, name, &spec::EnvVariable::name);
        lines.push_back(fmt::format("peers: {}={}", name, own == workload.env.end() ? value : own->value));
        if (!is_controllers) {
            Node variable = source.is_set() ? source : Node::map({{"value", value}});
            variable.entries().insert(variable.entries().begin(), {"name", name});
            container.edit("env").push(std::move(variable));
        } else if (own != workload.env.end()) {
            faults.add(spec::conflicting_settings, own->source ? Field::SecretEnv : Field::Env,
                       fmt::format("the controller of a {} sets {} itself", kind.title, name),
                       "leave it out; a flag of torchrun wins over its variable");
        }
    };
    introduce(kube::TorchrunVariable::Nodes, std::to_string(peers.nodes));
    introduce(kube::TorchrunVariable::Processes, std::to_string(peers.processes));
    introduce(kube::TorchrunVariable::Rank, fmt::format("0 to {}", peers.nodes - 1), rendezvous.rank);
    introduce(kube::TorchrunVariable::Address, rendezvous.leader);
    introduce(kube::TorchrunVariable::Port, std::to_string(rendezvous.port));
    if (!is_controllers) {
        container.edit("ports").push(Node::map({{"containerPort", Node::number(rendezvous.port)}}));
    }
    return lines;
}

}  // namespace gpuspec::render
