// Sources. Names: NVIDIA/gpu-operator (the MIG manager's default config). Placements, memory and
// multiprocessors: the ResourceSlices captured in aws/karpenter-provider-aws (A100 40GB, H100 SXM, B200);
// nvidia-smi listings in scaleway/docs-content (H100 PCIe), kubesimplify/website (RTX PRO 6000) and the
// issues of gpu-operator and mig-parted (H100 NVL, H200, GH200, GB200; rounded to 128 MiB); the mocks of
// NVIDIA/go-nvml (A100 80GB, A30).
#include <array>

#include <fmt/core.h>

#include "gpuspec/catalog/mig.hpp"

namespace gpuspec::catalog {
namespace {

struct Figures {
    int gigabytes = 0;  ///< The number in the name.
    int memory_mib = 0;
    int multiprocessors = 0;
};

/// A card with 7 compute and 8 memory slices. Figures for 1g, 1g with double memory, 2g, 3g, 4g and 7g.
struct SevenSliceRow {
    MigCard card;
    bool is_confirmed;
    std::array<Figures, 6> figures;
};

// clang-format off
constexpr std::array<SevenSliceRow, 13> seven_slice_cards{{
    {MigCard::A100_40,   true,  {{{5, 4864, 14},   {10, 9984, 14},  {10, 9984, 28},  {20, 20096, 42}, {20, 20096, 56}, {40, 40320, 98}}}},
    {MigCard::A100_80,   true,  {{{10, 9856, 14},  {20, 19968, 14}, {20, 19968, 28}, {40, 40192, 42}, {40, 40192, 56}, {80, 80384, 98}}}},
    {MigCard::H100Sxm,   true,  {{{10, 9984, 16},  {20, 20096, 26}, {20, 20096, 32}, {40, 40448, 60}, {40, 40448, 64}, {80, 81152, 132}}}},
    {MigCard::H100Pcie,  true,  {{{10, 9856, 14},  {20, 19968, 14}, {20, 19968, 30}, {40, 40192, 46}, {40, 40192, 62}, {80, 80896, 114}}}},
    {MigCard::H100Nvl,   false, {{{12, 11008, 16}, {24, 22144, 26}, {24, 22144, 32}, {47, 47488, 60}, {47, 47488, 64}, {94, 95360, 132}}}},
    {MigCard::Hopper96,  false, {{{12},            {24},            {24},            {48},            {48},            {96}}}},
    {MigCard::H200,      false, {{{18, 16384, 16}, {35, 33024, 26}, {35, 33024, 32}, {71, 71168, 60}, {71, 71168, 64}, {141}}}},
    {MigCard::H20_3e,    false, {{{18},            {35},            {35},            {71},            {71},            {141}}}},
    {MigCard::GH200_144, false, {{{18, 17920, 16}, {36, 36096, 26}, {36, 36096, 32}, {72},            {72},            {144}}}},
    {MigCard::B200,      true,  {{{23, 20992, 18}, {45, 45312, 30}, {45, 45312, 36}, {90, 91136, 70}, {90, 91136, 72}, {180, 182784, 148}}}},
    {MigCard::GB200,     false, {{{23, 22528, 18}, {47, 46592, 32}, {47, 46592, 38}, {93},            {93},            {186}}}},
    {MigCard::B300,      false, {{{34},            {67},            {67},            {135},           {135},           {269}}}},
    {MigCard::GB300,     false, {{{35},            {70},            {70},            {139},           {139},           {278}}}},
}};

MigTable a30() {
    return {4, 4, true, {
        {"1g.6gb",     14, 1, 1, {0, 1, 2, 3}, 4, 5836,  14},
        {"1g.6gb+me",  21, 1, 1, {0, 1, 2, 3}, 1, 5836,  14},
        {"2g.12gb",    5,  2, 2, {0, 2},       2, 11672, 28},
        {"2g.12gb+me", 6,  2, 2, {0, 2},       1, 11672, 28},
        {"4g.24gb",    0,  4, 4, {0},          1, 23344, 56},
    }};
}

// Names and counts of these two: NVIDIA's MIG user guide. The IDs are unconfirmed: they are those of other cards'
// halves and wholes.
MigTable rtx_pro_4500() {
    return {2, 2, false, {
        {"1g.16gb",        5,  1, 1, {0, 1}, 2},
        {"1g.16gb+gfx",    35, 1, 1, {0, 1}, 2},
        {"1g.16gb+me.all", 64, 1, 1, {0, 1}, 1},
        {"1g.16gb-me",     66, 1, 1, {0, 1}, 2},
        {"2g.32gb",        0,  2, 2, {0},    1},
        {"2g.32gb+gfx",    32, 2, 2, {0},    1},
    }};
}

MigTable rtx_pro_5000() {
    return {2, 2, false, {
        {"1g.24gb",        5,  1, 1, {0, 1}, 2},
        {"1g.24gb+me",     6,  1, 1, {0, 1}, 1},
        {"1g.24gb+gfx",    35, 1, 1, {0, 1}, 2},
        {"1g.24gb+me.all", 64, 1, 1, {0, 1}, 1},
        {"1g.24gb-me",     66, 1, 1, {0, 1}, 2},
        {"2g.48gb",        0,  2, 2, {0},    1},
        {"2g.48gb+gfx",    32, 2, 2, {0},    1},
    }};
}

MigTable rtx_pro_6000() {
    return {4, 12, true, {
        {"1g.24gb",        14, 1, 3,  {0, 3, 6, 9}, 4, 24192, 46},
        {"1g.24gb+me",     21, 1, 3,  {0, 3, 6, 9}, 1, 24192, 46},
        {"1g.24gb+gfx",    47, 1, 3,  {0, 3, 6, 9}, 4, 24192, 46},
        {"1g.24gb+me.all", 65, 1, 3,  {0, 3, 6, 9}, 1, 24192, 46},
        {"1g.24gb-me",     67, 1, 3,  {0, 3, 6, 9}, 4, 24192, 46},
        {"2g.48gb",        5,  2, 6,  {0, 6},       2, 48512, 94},
        {"2g.48gb+gfx",    35, 2, 6,  {0, 6},       2, 48512, 94},
        {"2g.48gb+me.all", 64, 2, 6,  {0, 6},       1, 48512, 94},
        {"2g.48gb-me",     66, 2, 6,  {0, 6},       2, 48512, 94},
        {"4g.96gb",        0,  4, 12, {0},          1, 97408, 188},
        {"4g.96gb+gfx",    32, 4, 12, {0},          1, 97408, 188},
    }};
}

MigTable seven_slice_table(const SevenSliceRow& row) {
    const auto profile = [&](std::size_t column, const char* suffix, int id, int compute, int size, std::vector<int> starts, int most) {
        const Figures& figures = row.figures[column];
        return MigProfile{fmt::format("{}g.{}gb{}", compute, figures.gigabytes, suffix), id, compute, size,
                          std::move(starts), most, figures.memory_mib, figures.multiprocessors};
    };
    return {7, 8, row.is_confirmed, {
        profile(0, "",    19, 1, 1, {0, 1, 2, 3, 4, 5, 6}, 7),
        profile(0, "+me", 20, 1, 1, {0, 1, 2, 3, 4, 5, 6}, 1),
        profile(1, "",    15, 1, 2, {0, 2, 4, 6},          4),
        profile(2, "",    14, 2, 2, {0, 2, 4},             3),
        profile(3, "",    9,  3, 4, {0, 4},                2),
        profile(4, "",    5,  4, 4, {0},                   1),
        profile(5, "",    0,  7, 8, {0},                   1),
    }};
}
// clang-format on

/// Some GB200s report more memory, and name their large profiles after it.
void add_other_gb200_names(MigTable& table) {
    for (const auto& [usual, other] : {std::pair{"3g.93gb", "3g.95gb"}, std::pair{"4g.93gb", "4g.95gb"},
                                       std::pair{"7g.186gb", "7g.189gb"}}) {
        MigProfile twin = *table.find(usual);
        twin.name = other;
        table.profiles.push_back(std::move(twin));
    }
}

std::size_t index_of(MigCard card) {
    return static_cast<std::size_t>(card) - 1;
}

}  // namespace

const std::vector<MigTable>& mig_tables() {
    static const std::vector<MigTable> tables = [] {
        std::vector<MigTable> all(index_of(MigCard::RtxPro6000) + 1);
        all.at(index_of(MigCard::A30)) = a30();
        all.at(index_of(MigCard::RtxPro4500)) = rtx_pro_4500();
        all.at(index_of(MigCard::RtxPro5000)) = rtx_pro_5000();
        all.at(index_of(MigCard::RtxPro6000)) = rtx_pro_6000();
        for (const SevenSliceRow& row : seven_slice_cards) {
            all.at(index_of(row.card)) = seven_slice_table(row);
        }
        add_other_gb200_names(all.at(index_of(MigCard::GB200)));
        return all;
    }();
    return tables;
}

const MigTable* mig_table(MigCard card) {
    return card == MigCard::None ? nullptr : &mig_tables()[index_of(card)];
}

}  // namespace gpuspec::catalog
