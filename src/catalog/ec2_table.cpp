#include "gpuspec/catalog/machines.hpp"

namespace gpuspec::catalog {
namespace {

// clang-format off
// Source: the instance type reference of aws/karpenter-provider-aws; for dl1 and p3, that of its release 1.12.
// Name, network and EBS Mbit/s, pods, local NVMe GB, MiB of a GPU, CPU maker and MHz, hypervisor, encryption.
constexpr Ec2Facts ec2_rows[] = {
    {"dl1.24xlarge",       400000,  19000,  737,  4000,  32768,  "intel", 3000, "nitro", true},
    {"g4ad.xlarge",        2000,    3170,   8,    150,   8192,   "amd",   3000, "nitro", true},
    {"g4ad.2xlarge",       4167,    3170,   8,    300,   8192,   "amd",   3000, "nitro", true},
    {"g4ad.4xlarge",       8333,    3170,   29,   600,   8192,   "amd",   3000, "nitro", true},
    {"g4ad.8xlarge",       15000,   3170,   58,   1200,  8192,   "amd",   3000, "nitro", true},
    {"g4ad.16xlarge",      25000,   6300,   234,  2400,  8192,   "amd",   3000, "nitro", true},
    {"g4dn.xlarge",        5000,    3500,   29,   125,   16384,  "intel", 2500, "nitro", true},
    {"g4dn.2xlarge",       10000,   3500,   29,   225,   16384,  "intel", 2500, "nitro", true},
    {"g4dn.4xlarge",       20000,   4750,   29,   225,   16384,  "intel", 2500, "nitro", true},
    {"g4dn.8xlarge",       50000,   9500,   58,   900,   16384,  "intel", 2500, "nitro", true},
    {"g4dn.12xlarge",      50000,   9500,   234,  900,   16384,  "intel", 2500, "nitro", true},
    {"g4dn.16xlarge",      50000,   9500,   58,   900,   16384,  "intel", 2500, "nitro", true},
    {"g4dn.metal",         100000,  19000,  737,  1800,  16384,  "intel", 2500, "",      true},
    {"g5.xlarge",          2500,    3500,   58,   250,   22888,  "amd",   3300, "nitro", true},
    {"g5.2xlarge",         5000,    3500,   58,   450,   22888,  "amd",   3300, "nitro", true},
    {"g5.4xlarge",         10000,   4750,   234,  600,   22888,  "amd",   3300, "nitro", true},
    {"g5.8xlarge",         25000,   16000,  234,  900,   22888,  "amd",   3300, "nitro", true},
    {"g5.12xlarge",        40000,   16000,  737,  3800,  22888,  "amd",   3300, "nitro", true},
    {"g5.16xlarge",        25000,   16000,  234,  1900,  22888,  "amd",   3300, "nitro", true},
    {"g5.24xlarge",        50000,   19000,  737,  3800,  22888,  "amd",   3300, "nitro", true},
    {"g5.48xlarge",        100000,  19000,  345,  7600,  22888,  "amd",   3300, "nitro", true},
    {"g5g.xlarge",         1250,    4750,   58,   0,     16384,  "aws",   2500, "nitro", false},
    {"g5g.2xlarge",        2500,    4750,   58,   0,     16384,  "aws",   2500, "nitro", false},
    {"g5g.4xlarge",        5000,    4750,   234,  0,     16384,  "aws",   2500, "nitro", false},
    {"g5g.8xlarge",        12000,   9500,   234,  0,     16384,  "aws",   2500, "nitro", false},
    {"g5g.16xlarge",       25000,   19000,  737,  0,     16384,  "aws",   2500, "nitro", false},
    {"g5g.metal",          25000,   19000,  737,  0,     16384,  "aws",   2500, "",      false},
    {"g6.xlarge",          2500,    5000,   58,   250,   22888,  "amd",   3400, "nitro", true},
    {"g6.2xlarge",         5000,    5000,   58,   450,   22888,  "amd",   3400, "nitro", true},
    {"g6.4xlarge",         10000,   8000,   234,  600,   22888,  "amd",   3400, "nitro", true},
    {"g6.8xlarge",         25000,   16000,  234,  900,   22888,  "amd",   3400, "nitro", true},
    {"g6.12xlarge",        40000,   20000,  234,  3760,  22888,  "amd",   3400, "nitro", true},
    {"g6.16xlarge",        25000,   20000,  737,  1880,  22888,  "amd",   3400, "nitro", true},
    {"g6.24xlarge",        50000,   30000,  737,  3760,  22888,  "amd",   3400, "nitro", true},
    {"g6.48xlarge",        100000,  60000,  737,  7520,  22888,  "amd",   3400, "nitro", true},
    {"g6e.xlarge",         2500,    5000,   58,   250,   45776,  "amd",   3400, "nitro", true},
    {"g6e.2xlarge",        5000,    5000,   58,   450,   45776,  "amd",   3400, "nitro", true},
    {"g6e.4xlarge",        20000,   8000,   234,  600,   45776,  "amd",   3400, "nitro", true},
    {"g6e.8xlarge",        25000,   16000,  234,  900,   45776,  "amd",   3400, "nitro", true},
    {"g6e.12xlarge",       100000,  20000,  292,  3800,  45776,  "amd",   3400, "nitro", true},
    {"g6e.16xlarge",       35000,   20000,  737,  1900,  45776,  "amd",   3400, "nitro", true},
    {"g6e.24xlarge",       200000,  30000,  492,  3800,  45776,  "amd",   3400, "nitro", true},
    {"g6e.48xlarge",       400000,  60000,  492,  7600,  45776,  "amd",   3400, "nitro", true},
    {"g6f.large",          1500,    5000,   20,   100,   2861,   "amd",   3400, "nitro", true},
    {"g6f.xlarge",         2500,    5000,   58,   100,   2861,   "amd",   3400, "nitro", true},
    {"g6f.2xlarge",        5000,    5000,   58,   200,   5722,   "amd",   3400, "nitro", true},
    {"g6f.4xlarge",        10000,   6000,   234,  450,   11444,  "amd",   3400, "nitro", true},
    {"g7.2xlarge",         60000,   8000,   254,  440,   32768,  "intel", 3900, "nitro", true},
    {"g7.4xlarge",         60000,   8000,   506,  875,   32768,  "intel", 3900, "nitro", true},
    {"g7.8xlarge",         80000,   16000,  632,  930,   32768,  "intel", 3900, "nitro", true},
    {"g7.12xlarge",        175000,  20000,  758,  1900,  32768,  "intel", 3900, "nitro", true},
    {"g7.24xlarge",        350000,  40000,  1514, 3800,  32768,  "intel", 3900, "nitro", true},
    {"g7.48xlarge",        700000,  80000,  758,  7600,  32768,  "intel", 3900, "nitro", true},
    {"g7e.2xlarge",        50000,   5000,   254,  1900,  98304,  "intel", 2400, "nitro", true},
    {"g7e.4xlarge",        50000,   8000,   506,  1900,  98304,  "intel", 2400, "nitro", true},
    {"g7e.8xlarge",        100000,  16000,  506,  1900,  98304,  "intel", 2400, "nitro", true},
    {"g7e.12xlarge",       400000,  25000,  632,  3800,  98304,  "intel", 2400, "nitro", true},
    {"g7e.24xlarge",       800000,  50000,  632,  7600,  98304,  "intel", 2400, "nitro", true},
    {"g7e.48xlarge",       1600000, 100000, 632,  15200, 98304,  "intel", 2400, "nitro", true},
    {"gr6.4xlarge",        10000,   8000,   234,  600,   22888,  "amd",   3400, "nitro", true},
    {"gr6.8xlarge",        25000,   16000,  234,  900,   22888,  "amd",   3400, "nitro", true},
    {"gr6f.4xlarge",       10000,   8000,   234,  450,   11444,  "amd",   3400, "nitro", true},
    {"inf1.xlarge",        5000,    4750,   38,   0,     0,      "intel", 2500, "nitro", true},
    {"inf1.2xlarge",       5000,    4750,   38,   0,     0,      "intel", 2500, "nitro", true},
    {"inf1.6xlarge",       25000,   4750,   234,  0,     0,      "intel", 2500, "nitro", true},
    {"inf1.24xlarge",      100000,  19000,  321,  0,     0,      "intel", 2500, "nitro", true},
    {"inf2.xlarge",        2083,    10000,  58,   0,     0,      "amd",   3600, "nitro", true},
    {"inf2.8xlarge",       16667,   10000,  234,  0,     0,      "amd",   3600, "nitro", true},
    {"inf2.24xlarge",      50000,   30000,  737,  0,     0,      "amd",   3600, "nitro", true},
    {"inf2.48xlarge",      100000,  60000,  737,  0,     0,      "amd",   3600, "nitro", true},
    {"p3.2xlarge",         2500,    1750,   58,   0,     16384,  "intel", 2700, "xen",   false},
    {"p3.8xlarge",         10000,   7000,   234,  0,     16384,  "intel", 2700, "xen",   false},
    {"p3.16xlarge",        25000,   14000,  234,  0,     16384,  "intel", 2700, "xen",   false},
    {"p3dn.24xlarge",      100000,  19000,  737,  1800,  32768,  "intel", 2500, "nitro", true},
    {"p4d.24xlarge",       400000,  19000,  737,  8000,  40960,  "intel", 3000, "nitro", true},
    {"p4de.24xlarge",      400000,  19000,  737,  8000,  81920,  "intel", 3000, "nitro", true},
    {"p5.4xlarge",         100000,  10000,  118,  3800,  81920,  "amd",   3600, "nitro", true},
    {"p5.48xlarge",        3200000, 80000,  100,  30400, 81920,  "amd",   3600, "nitro", true},
    {"p5e.48xlarge",       3200000, 80000,  100,  30400, 144384, "amd",   3600, "nitro", true},
    {"p5en.48xlarge",      3200000, 100000, 198,  30400, 144384, "intel", 2400, "nitro", true},
    {"p6-b200.48xlarge",   3200000, 100000, 198,  30400, 183359, "intel", 2400, "nitro", true},
    {"p6-b300.48xlarge",   6400000, 100000, 198,  30400, 275040, "intel", 2400, "nitro", true},
    {"trn1.2xlarge",       3125,    20000,  58,   474,   0,      "intel", 3500, "nitro", true},
    {"trn1.32xlarge",      800000,  80000,  247,  7600,  0,      "intel", 3500, "nitro", true},
    {"trn1n.32xlarge",     1600000, 80000,  247,  7600,  0,      "intel", 3500, "nitro", true},
    {"trn2.48xlarge",      3200000, 80000,  100,  7600,  0,      "intel", 3500, "nitro", true},
    // The reference lacks these. Source: the provider's table of bandwidths.
    {"p6e-gb200.36xlarge", 3200000},
    {"trn2.3xlarge",       200000},
    {"trn2u.48xlarge",     3200000},
};
// clang-format on

}  // namespace

Ec2Facts ec2_facts(const Machine& machine) {
    std::string_view name = machine.name;
    if (machine.standing == Standing::HyperPod) {
        name.remove_prefix(hyperpod_prefix.size());
    }
    const auto* found = std::ranges::find(ec2_rows, name, &Ec2Facts::name);
    return found == std::end(ec2_rows) ? Ec2Facts{name} : *found;
}

}  // namespace gpuspec::catalog
