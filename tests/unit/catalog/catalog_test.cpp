#include <map>

#include <doctest/doctest.h>

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/keys.hpp"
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

TEST_CASE("no spelling names two models") {
    const Catalog catalog;
    std::map<std::string, std::string> owners;
    for (const Model& model : catalog.models()) {
        Strings spellings = model.aliases;
        spellings.push_back(model.name);
        spellings.insert(spellings.end(), model.gke_types.begin(), model.gke_types.end());
        for (const std::string& spelling : spellings) {
            CHECK(canonical(spelling) == model.name);
        }
        for (const Product& product : model.products) {
            spellings.push_back(product.name);
            spellings.insert(spellings.end(), product.aliases.begin(), product.aliases.end());
        }
        for (const std::string& spelling : spellings) {
            std::string folded = to_lower(spelling);
            std::erase_if(folded, [](char c) { return !is_alnum(c); });
            CAPTURE(spelling);
            CHECK(owners.emplace(folded, model.name).first->second == model.name);
            const Model* found = catalog.find(spelling);
            CHECK((found == nullptr || found == &model));
        }
    }
}

TEST_CASE("cards with like names are told apart") {
    CHECK(canonical("NVIDIA-RTX-6000-Ada-Generation") == "RTX-6000-Ada");
    CHECK(canonical("Quadro-RTX-6000") == "Quadro-RTX-6000");
    CHECK(canonical("A6000") == "RTX-A6000");
    CHECK(canonical("NVIDIA RTX 6000D") == "RTX-PRO-6000D");
    CHECK(canonical("rtx-pro-server-6000") == "RTX-PRO-6000");
    CHECK(canonical("GeForce RTX 4090") == "RTX-4090");
    CHECK(canonical("NVIDIA-GeForce-RTX-4090-D") == "RTX-4090-D");
    CHECK(canonical("t4g") == "T4G");
    CHECK(canonical("AMD Radeon PRO V710") == "V710");
    CHECK(canonical("tpu7") == "TPU-7");
    CHECK(canonical("tpu7x") == "TPU-7x");
}

TEST_CASE("a board's memory is what a pod can use, and no more than the nominal size") {
    const Catalog catalog;
    CHECK(catalog.find("A10G")->largest_memory_mib() == 22888);
    CHECK(catalog.find("H200")->largest_memory_mib() == 143771);
    CHECK(catalog.find("B300")->largest_memory_mib() == 275040);
    for (const Model& model : catalog.models()) {
        CAPTURE(model.name);
        CHECK(model.largest_memory_mib() <= model.memory_gb * 1024);
    }
}

TEST_CASE("each MIG profile fits its card as often as its table says") {
    for (const MigTable& table : mig_tables()) {
        CHECK_FALSE(table.profiles.empty());
        for (const MigProfile& profile : table.profiles) {
            CHECK(canonical_profile(profile.name) == profile.name);
            CHECK(place(table, {{profile.name, profile.most}}).has_value());
        }
    }
    const Catalog catalog;
    CHECK(place(*mig_table(MigCard::GB200), {{"3g.95gb", 1}, {"4g.95gb", 1}}).has_value());
    CHECK(catalog.find("GB200")->has_profile("7g.186gb"));
    CHECK(catalog.find("GB200")->has_profile("7g.189gb"));
    CHECK(catalog.find("RTX-PRO-5000")->has_profile("2g.48gb+gfx"));
    CHECK(catalog.find("H800")->profiles() == catalog.find("H100")->profiles());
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
    CHECK(tpu_slices(*catalog.find("tpu7x"), "1x1x1").at(0).chips_per_host == 1);
    CHECK(tpu_slices(*catalog.find("tpu7x"), "16x24x24").at(0).hosts == 2304);
    CHECK(tpu_slices(*catalog.find("tpu7"), "8x8x8").empty());
    CHECK(tpu_slices(*catalog.find("v5p"), "1x1x1").empty());
    CHECK(tpu_slices(*catalog.find("v3"), "2x4").empty());
}

TEST_CASE("each TPU topology has a machine that can form it") {
    const Catalog catalog;
    for (const Model& model : catalog.models()) {
        for (const std::string& topology : model.vendor == Vendor::Tpu ? tpu_topologies(model) : Strings()) {
            for (const TpuSlice& slice : tpu_slices(model, topology)) {
                CHECK(std::ranges::any_of(machines_with(Platform::Gke, model.name),
                                          [&](const Machine* host) { return can_form(*host, slice); }));
            }
        }
    }
    CHECK_FALSE(can_form(*find_machine("ct3-hightpu-4t"), {4, 4}));
    CHECK_FALSE(can_form(*find_machine("ct3p-hightpu-4t"), {4, 1}));
    CHECK_FALSE(can_form(*find_machine("ct5l-hightpu-4t"), {4, 2}));
}

TEST_CASE("a slip of a key that is known only by its name is corrected") {
    CHECK(intended_key("enflame.com/gcuu") == "enflame.com/gcu");
    CHECK_FALSE(intended_key("enflame.com/gcu"));
}
