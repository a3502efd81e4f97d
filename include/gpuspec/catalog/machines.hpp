#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "gpuspec/catalog/platforms.hpp"
#include "gpuspec/core/choice.hpp"

namespace gpuspec::catalog {

constexpr std::string_view efa_key = "vpc.amazonaws.com/efa";
/// SageMaker HyperPod puts this before the name of an EC2 machine.
constexpr std::string_view hyperpod_prefix = "ml.";

/// Whether a pool takes a machine without being told to. A pod may run on any.
enum class Standing {
    Usual,
    Variant,   ///< A special form of a usual machine, such as one without local disks.
    Retired,   ///< Taken only where no usual machine has the model.
    HyperPod,  ///< SageMaker's name for an EC2 machine, which no NodePool can start.
};

enum class Arch { Amd64, Arm64 };
inline constexpr Choices<Arch, 2> archs{{"amd64", "arm64"}};

struct Machine {
    Platform platform = Platform::Generic;
    std::string_view name;
    int cpus = 0;            ///< 0 where no source gives it.
    int memory_gib = 0;      ///< Likewise, even where the vCPUs are known.
    std::string_view model;  ///< A canonical name.
    int count = 0;
    int efa = 0;
    int divisor = 1;  ///< Above 1, the machine has only that part of one GPU.
    Arch arch = Arch::Amd64;
    Standing standing = Standing::Usual;
    std::string_view board;     ///< A product name of its model; empty for the model's first.
    std::string_view gke_type;  ///< One of its model's accelerator types on GKE; empty for the first.
};

/// The machines that have accelerators built in.
std::span<const Machine> machines();
const Machine* find_machine(std::string_view name);

/// Those with whole devices of a model, of every standing, smallest first.
std::vector<const Machine*> machines_with(Platform platform, std::string_view model);

/// What EC2 reports of a machine, beyond its shape.
struct Ec2Facts {
    std::string_view name;
    int network_mbps = 0;  ///< Baseline; 0 if unknown.
    int ebs_mbps = 0;
    int most_pods = 0;       ///< As many as its network interfaces have addresses for.
    int local_nvme_gb = 0;   ///< All local disks together; 0 if it has none.
    int gpu_memory_mib = 0;  ///< Of one GPU, or of the machine's part of one. Often the nominal size.
    std::string_view cpu_maker;
    int cpu_mhz = 0;
    std::string_view hypervisor;  ///< Empty on bare metal.
    bool encrypts_in_transit = false;

    /// If not, no member after `network_mbps` is known.
    [[nodiscard]] bool is_complete() const { return most_pods > 0; }
};

/// Incomplete for a machine that no source describes, or that is not EC2's.
Ec2Facts ec2_facts(const Machine& machine);

/// The platform of a machine that takes GPUs as attachments, as GKE's N1 does; nothing for any other name.
std::optional<Platform> platform_of_attachable(std::string_view machine);
/// Each such machine that can take `count` of that model, smallest first.
std::vector<Machine> attachable_machines(std::string_view model, std::int64_t count);

/// The device counts that a platform's machines of a model have, ascending.
std::vector<int> device_counts(Platform platform, std::string_view model);

/// What a node of that shape leaves for pods, with the steps that lead there.
struct Allocatable {
    std::int64_t reserved_cpu_milli = 0;
    std::int64_t kernel_mib = 0;
    std::int64_t reserved_mib = 0;
    std::int64_t eviction_mib = 0;
    std::int64_t cpu_milli = 0;
    std::int64_t memory_mib = 0;
};

Allocatable allocatable_of(const Machine& machine);

}  // namespace gpuspec::catalog
