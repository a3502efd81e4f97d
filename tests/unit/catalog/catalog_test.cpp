#include <doctest/doctest.h>

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/machines.hpp"
#include "gpuspec/catalog/tpu.hpp"

using namespace gpuspec;
using namespace gpuspec::catalog;

namespace {

std::string canonical(std::string_view spelling) {
    static const Catalog catalog;
    const Model* model = catalog.find(spelling);
    return model != nullptr ? model->name : "unknown";
}

std::string canonical_profile(std::string_view spelling) {
    const auto profile = ProfileName::parse(spelling);
    return profile ? profile->to_string() : "invalid";
}

int count_mixes(const MigTable& table, Layout layout, std::size_t next = 0) {
    if (next == layout.size()) {
        const auto placements = place(table, layout);
        return placements && !placements->empty() ? 1 : 0;
    }
    int mixes = 0;
    for (layout[next].count = 0; layout[next].count <= table.find(layout[next].profile)->most;
         ++layout[next].count) {
        mixes += count_mixes(table, layout, next + 1);
    }
    return mixes;
}

}  // namespace

TEST_CASE("every platform's spelling finds the model") {
    for (const char* spelling :
         {"A100 80G", "a100-80gb", "nvidia-a100-80gb", "NVIDIA-A100-SXM4-80GB", "A100_80GB"}) {
        CHECK(canonical(spelling) == "A100-80GB");
    }
    CHECK(canonical("A100") == "A100-40GB");
    CHECK(canonical("V6E") == "TPU-v6e");
    CHECK(canonical("nvidia-tesla-h100") == "H100");
    CHECK(canonical("nvidia-h100") == "H100");
    CHECK(canonical("NVIDIA H100") == "H100-NVL");
    CHECK(canonical("trainium") == "Trn1");
    CHECK(canonical("nvidia") == "unknown");
}

TEST_CASE("the tables agree with each other") {
    const Catalog catalog;
    for (const Model& model : catalog.models()) {
        CHECK(canonical(model.name) == model.name);
        for (const Product& product : model.products) {
            CHECK(canonical(product_in_label(product.name)) == model.name);
        }
        for (const std::string& profile : model.gke_profiles) {
            CHECK(model.has_profile(profile));
        }
    }
    for (const Machine& machine : machines()) {
        CHECK(canonical(machine.model) == std::string(machine.model));
    }
}

TEST_CASE("an A100 has 37 mixes of its five basic profiles, and 77 with the wide 1g") {
    const MigTable& table = *mig_table(MigCard::A100_40);
    Layout layout{{"1g.5gb"}, {"2g.10gb"}, {"3g.20gb"}, {"4g.20gb"}, {"7g.40gb"}};
    CHECK(count_mixes(table, layout) == 37);
    layout.push_back({"1g.10gb"});
    CHECK(count_mixes(table, layout) == 77);
}

TEST_CASE("profile names are read in every spelling") {
    CHECK(canonical_profile("1G.5GB.me") == "1g.5gb+me");
    CHECK(canonical_profile("3c.3g.20gb") == "3g.20gb");
    CHECK(canonical_profile("1c.3g.20gb") == "1c.3g.20gb");
    CHECK(canonical_profile("1g.24gb-me") == "1g.24gb-me");
    CHECK_FALSE(ProfileName::parse("1g.5g").has_value());
    CHECK_FALSE(ProfileName::parse("1g.5gb.replicas").has_value());
}

TEST_CASE("reservations match the clouds' published figures") {
    const Allocatable p4d = allocatable_of(*find_machine("p4d.24xlarge"));
    CHECK(p4d.cpu_milli == 95690);
    CHECK(p4d.memory_mib == 1082712);
    const Allocatable a3 = allocatable_of(*find_machine("a3-highgpu-8g"));
    CHECK(a3.cpu_milli == 207410);
    CHECK(a3.memory_mib + a3.kernel_mib == 1871567);
    CHECK(allocatable_of(*find_machine("Standard_ND96isr_H100_v5")).cpu_milli == 94940);
}

TEST_CASE("a TPU topology gives its hosts") {
    const Catalog catalog;
    CHECK(tpu_slices(*catalog.find("v6e"), "2x4").size() == 2);
    CHECK(tpu_slices(*catalog.find("v6e"), "4x4").at(0).hosts == 4);
    CHECK(tpu_slices(*catalog.find("v4"), "8x4x4").at(0).hosts == 32);
    CHECK(tpu_slices(*catalog.find("v5p"), "8x4x4").empty());
    CHECK(tpu_slices(*catalog.find("v5e"), "2x2x1").empty());
}
