// A workload that names a pool: what it takes from it, and where it may contradict it.
#include "pool_member.hpp"

#include <fmt/core.h>

#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/site.hpp"

namespace gpuspec::spec {
namespace {

/// The client count of each GPU that has devices of that profile.
std::vector<std::int64_t> client_counts(const Pool& pool, const std::string& profile) {
    std::vector<std::int64_t> counts;
    for (std::size_t gpu = 0; gpu < pool.layouts.size(); ++gpu) {
        append_unique(counts, pool.clients(gpu, profile));
    }
    return counts;
}

bool shares(const Pool& pool, const std::string& profile) {
    const bool has_counts = !pool.clients_of_gpu.empty() || !pool.clients_of_profile.empty();
    return pool.hardware.is_shared() &&
           (!has_counts || client_counts(pool, profile) != std::vector<std::int64_t>{1});
}

std::string describe_profile(const std::string& profile) {
    return profile.empty() ? "whole GPUs" : profile;
}

/// The partition of all the pool's devices; empty if they are whole or differ.
std::string sole_partition(const Pool& pool) {
    if (!pool.has_mig()) {
        return pool.hardware.partition;
    }
    const catalog::Layout devices = pool.devices();
    return devices.size() == 1 ? devices.front().profile : "";
}

void contradict(Faults& faults, const Pool& pool, Field field, const std::string& asked,
                std::string_view offered) {
    const Value own = faults.settings().find(field);
    const Position& where = pool.position;
    faults.add(conflicting_settings, own && own.layer->rank != Rank::Pool ? field : Field::Pool,
               fmt::format("the workload asks for {}, but its pool {} ({}:{}) has {}", asked, pool.name,
                           where.file, where.line, offered),
               "ask for what the pool has, or use another pool");
}

/// For a request whose model the pool has.
void check_devices(Faults& faults, const Request& request, const Target& target, const Pool& pool) {
    Strings offered;
    std::int64_t count = 0;
    for (const catalog::ProfileCount& devices : pool.devices()) {
        const std::string& profile = pool.has_mig() ? devices.profile : pool.hardware.partition;
        offered.push_back(describe_profile(profile));
        if (profile == request.partition) {
            count += std::int64_t{devices.count} * std::max(catalog::amd_partition_count(profile), 1);
        }
    }
    const std::vector<std::int64_t> counts = client_counts(pool, request.partition);
    const Sharing sharing = shares(pool, request.partition) ? pool.hardware.sharing : Sharing::None;
    // On whole cards, and for a claim's MPS, sharing is the pod's own choice.
    const bool pool_decides = !pod_chooses_share(target.allocator) &&
                              (target.accounting() != Accounting::Claims || request.sharing != Sharing::Mps);
    const bool has_unshared_gpu = !request.is_shared() && counts.size() > 1 && is_among(1, counts);
    if (count == 0) {
        contradict(faults, pool, Field::Partition, describe_profile(request.partition),
                   enumerate(offered, "and"));
    } else if (pool_decides && request.sharing != sharing && !has_unshared_gpu) {
        contradict(faults, pool, Field::Sharing, fmt::format("the sharing {}", sharings[request.sharing]),
                   sharings[sharing]);
    } else if (pool_decides && target.accounting() == Accounting::Keys && request.max_clients &&
               !is_among(*request.max_clients, counts)) {
        contradict(faults, pool, Field::MaxClients, count_of(*request.max_clients, "client"),
                   std::to_string(counts.front()));
    } else if (const std::int64_t most = request.distinct
                                             ? std::min(count, pool.hardware.quantity)
                                             : count * *std::max_element(counts.begin(), counts.end());
               request.quantity > most) {
        contradict(faults, pool, faults.settings().has(Field::Quantity) ? Field::Quantity : Field::Gpu,
                   count_of(request.quantity, "device"), fmt::format("{} on a node", most));
    }
}

}  // namespace

void describe_member(const Pool& pool, const Settings& stated, const catalog::Catalog& catalog,
                     Node& values) {
    const auto set = [&](Field field, std::string_view text) {
        if (!text.empty()) {
            values.set(info(field).key, Node(document::Kind::String, std::string(text), values.offset()));
        }
    };
    for (const auto& [key, value] : pool.labels) {
        values.edit("nodeSelector").set(key, Node(document::Kind::String, value, values.offset()));
    }
    if (pool.custom) {
        set(Field::Allocator, allocators[allocator_with(Accounting::Claims)]);
        set(Field::Key, pool.custom->driver);
        return;
    }
    set(Field::Gpu, pool.hardware.boards.name(pool.model()));
    // Of a workload with another model, that contradiction is the one thing to tell.
    if (const Value gpu = stated.find(Field::Gpu); gpu && gpu.layer->rank < Rank::Pool) {
        const auto names = split(std::string_view(gpu->text()).substr(0, gpu->text().rfind(':')), ',');
        if (std::ranges::none_of(
                names, [&](std::string_view name) { return catalog.find(name) == &pool.model(); })) {
            return;
        }
    }
    set(Field::Machine, pool.hardware.machine ? pool.hardware.machine_type : "");
    const std::string sole = sole_partition(pool);
    set(Field::Partition, sole);
    if (pool.hardware.partitioning() == catalog::Partitioning::Topology) {
        set(Field::Quantity, std::to_string(pool.hardware.quantity));
    }
    const auto asked = catalog::ProfileName::parse(stated.text(Field::Partition));
    const std::string profile = asked ? asked->to_string() : sole;
    if (shares(pool, profile)) {
        const std::vector<std::int64_t> counts = client_counts(pool, profile);
        set(Field::Sharing, sharings[pool.hardware.sharing]);
        set(Field::MaxClients,
            counts.size() == 1 && counts.front() > 1 ? std::to_string(counts.front()) : "");
    }
    if (pool.hardware.gpu_memory) {
        set(Field::GpuMemory, pool.hardware.gpu_memory->to_string());
    }
}

void check_against_pool(Faults& faults, const Request& request, const Target& target, const Pool& pool) {
    if (target.platform != pool.target.platform) {
        contradict(faults, pool, Field::Platform,
                   fmt::format("the platform {}", catalog::platforms[target.platform]),
                   catalog::platforms[pool.target.platform]);
    }
    if (target.allocator != pool.target.allocator) {
        contradict(faults, pool, Field::Allocator,
                   fmt::format("the allocator {}", allocators[target.allocator]),
                   allocators[pool.target.allocator]);
    }
    if (pool.custom) {
        if (!request.models.empty()) {
            contradict(faults, pool, Field::Gpu, "the " + request.model_text(),
                       "devices of " + pool.custom->driver);
        }
        return;
    }
    if (!is_among(&pool.model(), request.models)) {
        contradict(faults, pool, Field::Gpu, "the " + request.model_text(), "the " + pool.model().name);
    } else if (pool.product() != nullptr && !request.boards.takes(pool.model(), pool.product()->name)) {
        contradict(faults, pool, Field::Gpu, "the " + request.model_text(), "the " + pool.product()->name);
    } else if (!pool.dynamic_mig) {
        check_devices(faults, request, target, pool);
    }
}

}  // namespace gpuspec::spec
