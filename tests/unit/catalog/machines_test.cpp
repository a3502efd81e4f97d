#include "gpuspec/catalog/machines.hpp"

#include <set>

#include <doctest/doctest.h>

#include "gpuspec/catalog/accelerators.hpp"

using namespace gpuspec;
using namespace gpuspec::catalog;

namespace {

const Machine& machine_named(std::string_view name) {
    const Machine* machine = find_machine(name);
    REQUIRE(machine != nullptr);
    return *machine;
}

std::string first_usual(Platform platform, std::string_view model, int count) {
    for (const Machine* machine : machines_with(platform, model)) {
        if (machine->count == count && machine->standing == Standing::Usual) {
            return std::string(machine->name);
        }
    }
    return "none";
}

}  // namespace

TEST_CASE("each machine has its own name, and a model, board and GKE type that exist") {
    const Catalog catalog;
    std::set<std::string> names;
    for (const Machine& machine : machines()) {
        const std::string name(machine.name);
        CAPTURE(name);
        CHECK(names.insert(name).second);
        CHECK(machine.count > 0);
        const Model* model = catalog.find(machine.model);
        REQUIRE(model != nullptr);
        CHECK((machine.board.empty() ||
               std::ranges::count(model->products, machine.board, &Product::name) == 1));
        CHECK((machine.gke_type.empty() || is_among(machine.gke_type, model->gke_types)));
        CHECK((machine.platform != Platform::Gke || !model->gke_types.empty()));
        CHECK((machine.arch == Arch::Arm64) == model->has_arm_host);
    }
}

TEST_CASE("the usual machine of a model and count is the smallest plain one") {
    CHECK(first_usual(Platform::Eks, "L4", 1) == "g6.xlarge");
    CHECK(first_usual(Platform::Eks, "H200", 8) == "p5e.48xlarge");
    CHECK(first_usual(Platform::Eks, "V100", 1) == "none");
    CHECK(first_usual(Platform::Eks, "Trn1n", 16) == "trn1n.32xlarge");
    CHECK(first_usual(Platform::Gke, "H100", 8) == "a3-highgpu-8g");
    CHECK(first_usual(Platform::Gke, "TPU-v5e", 4) == "ct5lp-hightpu-4t");
    CHECK(first_usual(Platform::Aks, "A10", 1) == "Standard_NV36ads_A10_v5");
    CHECK(first_usual(Platform::Aks, "H100", 8) == "Standard_ND96isr_H100_v5");
}

TEST_CASE("HyperPod's types and those without local disks have the figures of their plain forms") {
    const Machine& hyperpod = machine_named("ml.p5.48xlarge");
    CHECK(hyperpod.standing == Standing::HyperPod);
    CHECK(hyperpod.efa == 32);
    CHECK(ec2_facts(hyperpod).local_nvme_gb == 30400);
    CHECK(find_machine("ml.g5g.xlarge") == nullptr);

    const Machine& diskless = machine_named("a3-megagpu-8g-nolssd");
    CHECK(diskless.standing == Standing::Variant);
    CHECK(diskless.memory_gib == 1872);
    CHECK(std::string(diskless.gke_type) == "nvidia-h100-mega-80gb");
    CHECK(find_machine("a2-highgpu-1g-nolssd") == nullptr);
}

TEST_CASE("a machine with part of a GPU is not among those of the model") {
    CHECK(machine_named("g6f.large").divisor == 8);
    CHECK_FALSE(is_among(find_machine("g6f.large"), machines_with(Platform::Eks, "L4")));
}

TEST_CASE("a machine that holds more pods than is usual keeps memory back for them") {
    CHECK(allocatable_of(machine_named("g7.24xlarge")).reserved_mib == 255 + 11 * 1514);
    CHECK(allocatable_of(machine_named("g5.2xlarge")).reserved_mib == 255 + 11 * 110);
}

TEST_CASE("four P100s go on at most 64 vCPUs") {
    CHECK(attachable_machines("P100", 4).back().cpus == 64);
}
