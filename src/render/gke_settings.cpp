#include "gke_settings.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using spec::Field;

constexpr std::int64_t smallest_disk_gib = 12;
constexpr std::int64_t largest_disk_gib = 65'536;

/// The smallest boot disk that leaves the stated storage to pods. Above the largest, if none does.
std::int64_t disk_gib_for(const spec::Amount& storage) {
    const auto gib = [](Quantity amount) { return (amount.mib() - 1) / 1024 + 1; };
    std::int64_t size = std::max(smallest_disk_gib, gib(storage.limit));
    while (size <= largest_disk_gib && catalog::gke_storage_gib(size) < gib(storage.request)) {
        ++size;
    }
    return size;
}

bool needs_workload_policy(const spec::Pool& pool) {
    const catalog::GkeFamily* family = catalog::gke_family_of(pool.hardware.machine_type);
    return family != nullptr &&
           (family->policy == catalog::WorkloadPolicy::Always ||
            (family->policy == catalog::WorkloadPolicy::ForSeveralHosts && pool.hardware.hosts > 1));
}

std::string policy_name(const spec::Pool& pool) {
    return pool.name + "-policy";
}

void check_supply(const spec::Pool& pool, spec::Faults& faults) {
    const spec::Request& hardware = pool.hardware;
    const catalog::GkeFamily* family = catalog::gke_family_of(hardware.machine_type);
    if (family != nullptr && family->may_lack_on_demand && !pool.spot) {
        faults.add(platform::unconfirmed_setting, Field::Gpu,
                   fmt::format("GKE may not sell the {} on demand", hardware.machine_type),
                   fmt::format("add {}, or give the pool a reservation", faults.spell(Field::Spot)));
    }
    if (needs_workload_policy(pool)) {
        faults.add(
            platform::assumption, Field::Gpu,
            fmt::format("a pool of {} needs a workload policy, here named {}", hardware.machine_type,
                        policy_name(pool)),
            fmt::format("create it first: gcloud compute resource-policies create workload-policy {} --type "
                        "HIGH_THROUGHPUT --accelerator-topology {} --region REGION",
                        policy_name(pool), hardware.hosts > 1 ? hardware.partition : "1x72"));
    }
    if (hardware.disk && disk_gib_for(*hardware.disk) > largest_disk_gib) {
        faults.add(platform::unsupported_request, Field::Disk,
                   fmt::format("no boot disk leaves {} to pods", hardware.disk->limit.to_string()),
                   fmt::format("ask for at most {}Gi", catalog::gke_storage_gib(largest_disk_gib)));
    }
}

void check_allocator(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.target.accounting() == spec::Accounting::Keys) {
        return;
    }
    faults.add(
        platform::assumption, Field::Allocator,
        fmt::format(
            "under {} the pool has whole GPUs, and GKE installs neither its device plugin nor the driver",
            spec::allocators[pool.target.allocator]),
        "install the NVIDIA driver yourself, as with Google's installer DaemonSet, and then the allocator; "
        "it does the cutting and sharing");
    if (pool.driver_version && pool.driver_version != platform::gke_driver_version(pool)) {
        faults.warn(platform::unsupported_request, Field::DriverVersion,
                    "GKE installs the driver only with its own device plugin, so the pool says disabled",
                    "leave the driver's version out");
    }
}

}  // namespace

GkeSettings gke_settings_of(const spec::Pool& pool) {
    const kube::Labels labels = platform::advertise(pool, 0).labels;
    const auto label = [&](std::string_view key) { return unless_empty(kube::value_of(labels, key)); };
    const Node sharing = label(platform::gke_sharing_label);
    return {
        .gpu_type = label(platform::gke_model_label),
        .gpu_count =
            labels.contains(platform::gke_model_label) ? Node::number(pool.hardware.quantity) : Node(),
        .partition = label(platform::gke_partition_label),
        .sharing = sharing,
        .sharing_constant = unless_empty(replace_all(to_upper(sharing.text()), "-", "_")),
        .clients = sharing.is_set() ? Node::number(pool.clients(0, pool.devices().front().profile)) : Node(),
        .tpu_type = label(platform::gke_tpu_label),
        .multi_host_topology = pool.hardware.hosts > 1 ? pool.hardware.partition : Node(),
        .disk_gib = pool.hardware.disk ? Node::number(disk_gib_for(*pool.hardware.disk)) : Node(),
        .workload_policy = needs_workload_policy(pool) ? policy_name(pool) : Node()};
}

void check_gke_hardware(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.hardware.machine_type.empty() || pool.model().gke_types.empty()) {
        faults.add(
            spec::conflicting_settings, Field::Machine,
            fmt::format("the catalog lacks GKE's machine or accelerator type for the {}", pool.model().name),
            fmt::format("name the machine with {}, and the type under gke in the model's declaration",
                        faults.spell(Field::Machine)));
    }
    if (pool.hardware.machine && pool.hardware.machine->divisor > 1 &&
        (pool.has_mig() || pool.hardware.is_shared())) {
        faults.add(platform::unsupported_request, Field::Machine,
                   fmt::format("the machine {} has part of a GPU, which GKE neither partitions nor shares",
                               pool.hardware.machine_type),
                   "use a machine with whole GPUs");
    }
    check_supply(pool, faults);
    check_allocator(pool, faults);
}

}  // namespace gpuspec::render
