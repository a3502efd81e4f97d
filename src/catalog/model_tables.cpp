#include "model_tables.hpp"

namespace gpuspec::catalog {
namespace {

/// Lists within a cell are separated by commas.
struct ModelRow {
    std::string_view name;
    Vendor vendor;
    int memory_gb;
    std::string_view family;
    int compute_capability;
    std::string_view aliases;
    std::string_view gke_types;
    std::string_view karpenter;
    std::string_view flyte;
};

struct ProductRow {
    std::string_view model;
    std::string_view name;
    int memory_mib;
    MigCard mig = MigCard::None;
};

struct FactRow {
    std::string_view model;
    std::string_view values;
};

using enum Vendor;

// clang-format off

// Sources. Memory and compute capability: NVIDIA's MIG user guide, dstackai/gpuhunt and ROCm's specifications (the
// P4's figures and the GB300's capability are unconfirmed). GKE: Google's accelerator types and cluster-toolkit.
// Karpenter: the instance type reference of aws/karpenter-provider-aws. Flyte: flyteorg/flyte and flyte-sdk.
constexpr ModelRow model_rows[] = {
    {"P4",           Nvidia, 8,   "pascal",       61,  "",                  "nvidia-tesla-p4",     "",     "nvidia-tesla-p4"},
    {"P100",         Nvidia, 16,  "pascal",       60,  "",                  "nvidia-tesla-p100",   "",     "nvidia-tesla-p100"},
    {"V100",         Nvidia, 32,  "volta",        70,  "",                  "nvidia-tesla-v100",   "v100", "nvidia-tesla-v100"},
    {"T4",           Nvidia, 16,  "turing",       75,  "",                  "nvidia-tesla-t4",     "t4",   "nvidia-tesla-t4"},
    {"A10",          Nvidia, 24,  "ampere",       86,  "",                  "",                    "",     "nvidia-a10"},
    {"A10G",         Nvidia, 24,  "ampere",       86,  "",                  "",                    "a10g", "nvidia-a10g"},
    {"A30",          Nvidia, 24,  "ampere",       80,  "",                  "",                    "",     ""},
    {"A40",          Nvidia, 48,  "ampere",       86,  "",                  "",                    "",     ""},
    {"A100-40GB",    Nvidia, 40,  "ampere",       80,  "A100,A100-40G",     "nvidia-tesla-a100",   "a100", "nvidia-tesla-a100"},
    {"A100-80GB",    Nvidia, 80,  "ampere",       80,  "A100-80G",          "nvidia-a100-80gb",    "a100", "nvidia-a100-80gb"},
    {"L4",           Nvidia, 24,  "ada-lovelace", 89,  "",                  "nvidia-l4",           "l4",   "nvidia-l4"},
    {"L40",          Nvidia, 48,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"L40S",         Nvidia, 48,  "ada-lovelace", 89,  "",                  "",                    "l40s", "nvidia-l40s"},
    {"H100",         Nvidia, 80,  "hopper",       90,  "H100-80GB,H100-80G,H100-SXM", "nvidia-h100-80gb,nvidia-h100-mega-80gb", "h100", "nvidia-h100"},
    {"H100-NVL",     Nvidia, 94,  "hopper",       90,  "H100-NVL-94GB,H100-94GB", "",              "",     ""},
    {"H200",         Nvidia, 141, "hopper",       90,  "",                  "nvidia-h200-141gb",   "h200", "nvidia-h200"},
    {"H20",          Nvidia, 141, "hopper",       90,  "",                  "",                    "",     ""},
    {"GH200",        Nvidia, 144, "hopper",       90,  "",                  "",                    "",     ""},
    {"B200",         Nvidia, 180, "blackwell",    100, "",                  "nvidia-b200",         "b200", "nvidia-b200"},
    {"GB200",        Nvidia, 186, "blackwell",    100, "",                  "nvidia-gb200",        "",     "nvidia-gb200"},
    {"B300",         Nvidia, 288, "blackwell",    103, "",                  "",                    "b300", ""},
    {"GB300",        Nvidia, 288, "blackwell",    103, "",                  "nvidia-gb300",        "",     ""},
    {"RTX-PRO-6000", Nvidia, 96,  "blackwell",    120, "",                  "nvidia-rtx-pro-6000", "rtx-pro-server-6000", "nvidia-rtx-pro-6000"},
    {"GB10",         Nvidia, 128, "blackwell",    121, "",                  "",                    "",     "GB10"},
    {"MI100",        Amd,    32,  "cdna",         0,   "",                  "",                    "",     "amd-mi100"},
    {"MI210",        Amd,    64,  "cdna2",        0,   "",                  "",                    "",     "amd-mi210"},
    {"MI250",        Amd,    128, "cdna2",        0,   "",                  "",                    "",     "amd-mi250"},
    {"MI250X",       Amd,    128, "cdna2",        0,   "",                  "",                    "",     "amd-mi250x"},
    {"MI300A",       Amd,    128, "cdna3",        0,   "",                  "",                    "",     "amd-mi300a"},
    {"MI300X",       Amd,    192, "cdna3",        0,   "",                  "",                    "",     "amd-mi300x"},
    {"MI325X",       Amd,    256, "cdna3",        0,   "",                  "",                    "",     "amd-mi325x"},
    {"MI350X",       Amd,    288, "cdna4",        0,   "",                  "",                    "",     "amd-mi350x"},
    {"MI355X",       Amd,    288, "cdna4",        0,   "",                  "",                    "",     "amd-mi355x"},
    {"TPU-v4",       Tpu,    0,   "",             0,   "v4",                "tpu-v4-podslice",     "",     ""},
    {"TPU-v5e",      Tpu,    0,   "",             0,   "v5e,tpu-v5-lite-device,tpu-v5e-slice", "tpu-v5-lite-podslice", "", ""},
    {"TPU-v5p",      Tpu,    0,   "",             0,   "v5p",               "tpu-v5p-slice",       "",     ""},
    {"TPU-v6e",      Tpu,    0,   "",             0,   "v6e",               "tpu-v6e-slice",       "",     ""},
    {"Inf1",         Neuron, 0,   "",             0,   "",                  "",                    "inferentia",  "aws-neuron-inf1"},
    {"Inf2",         Neuron, 0,   "",             0,   "",                  "",                    "inferentia2", "aws-neuron-inf2"},
    {"Trn1",         Neuron, 0,   "",             0,   "",                  "",                    "trainium",    "aws-neuron-trn1"},
    {"Trn1n",        Neuron, 0,   "",             0,   "",                  "",                    "trainium",    "aws-neuron-trn1n"},
    {"Trn2",         Neuron, 0,   "",             0,   "",                  "",                    "trainium2",   "aws-neuron-trn2"},
    {"Gaudi",        Gaudi,  32,  "",             0,   "Gaudi1",            "",                    "gaudi-hl-205", "habana-gaudi-dl1"},
    {"Gaudi2",       Gaudi,  96,  "",             0,   "",                  "",                    "",     ""},
    {"Gaudi3",       Gaudi,  128, "",             0,   "",                  "",                    "",     ""},
    {"Flex-170",     Intel,  0,   "Flex_Series",  0,   "",                  "",                    "",     ""},
    {"Max-1550",     Intel,  0,   "Max_Series",   0,   "",                  "",                    "",     ""},
    {"Intel-i915",   Intel,  0,   "",             0,   "i915",              "",                    "",     ""},
    {"Intel-xe",     Intel,  0,   "",             0,   "xe",                "",                    "",     ""},
};

// Sources. NVIDIA's names: NVIDIA/open-gpu-kernel-modules, and for Volta and Pascal the test data of HAMi and TorchX
// (the P100's names and two of the V100's are unconfirmed). MiB: nvidia-smi captures in NVIDIA/k8s-test-infra and
// karpenter-provider-aws, else the nominal size. AMD: ROCm/k8s-device-plugin. Intel: its device plugins' labels.
constexpr ProductRow product_rows[] = {
    {"P4",           "Tesla P4",                 8192},
    {"P100",         "Tesla P100-PCIE-16GB",     16384},
    {"P100",         "Tesla P100-SXM2-16GB",     16384},
    {"V100",         "Tesla V100-SXM2-16GB",     16384},
    {"V100",         "Tesla V100-SXM2-32GB",     32768},
    {"V100",         "Tesla V100-PCIE-16GB",     16384},
    {"V100",         "Tesla V100-PCIE-32GB",     32768},
    {"V100",         "Tesla PG500-216",          32768},
    {"T4",           "Tesla T4",                 15360},
    {"A10",          "NVIDIA A10",               24576},
    {"A10G",         "NVIDIA A10G",              24576},
    {"A30",          "NVIDIA A30",               24576,  MigCard::A30},
    {"A40",          "NVIDIA A40",               49152},
    {"A100-40GB",    "NVIDIA A100-SXM4-40GB",    40960,  MigCard::A100_40},
    {"A100-40GB",    "NVIDIA A100-PCIE-40GB",    40960,  MigCard::A100_40},
    {"A100-40GB",    "NVIDIA A100-PG509-200",    40960,  MigCard::A100_40},
    {"A100-80GB",    "NVIDIA A100-SXM4-80GB",    81920,  MigCard::A100_80},
    {"A100-80GB",    "NVIDIA A100 80GB PCIe",    81920,  MigCard::A100_80},
    {"A100-80GB",    "NVIDIA PG509-210",         81920,  MigCard::A100_80},
    {"L4",           "NVIDIA L4",                23034},
    {"L40",          "NVIDIA L40",               49152},
    {"L40S",         "NVIDIA L40S",              46068},
    {"H100",         "NVIDIA H100 80GB HBM3",    81559,  MigCard::H100Sxm},
    {"H100",         "NVIDIA H100 PCIe",         81559,  MigCard::H100Pcie},
    {"H100-NVL",     "NVIDIA H100 NVL",          96256,  MigCard::H100Nvl},
    {"H100-NVL",     "NVIDIA H100",              96256,  MigCard::H100Nvl},
    {"H200",         "NVIDIA H200",              144384, MigCard::H200},
    {"H200",         "NVIDIA H200 NVL",          144384, MigCard::H200},
    {"H20",          "NVIDIA H20",               98304,  MigCard::Hopper96},
    {"H20",          "NVIDIA H20-3e",            144384, MigCard::H20_3e},
    {"H20",          "NVIDIA H20 NVL16",         98304,  MigCard::Hopper96},
    {"GH200",        "NVIDIA GH200 480GB",       98304,  MigCard::Hopper96},
    {"GH200",        "NVIDIA GH200 120GB",       98304,  MigCard::Hopper96},
    {"GH200",        "NVIDIA GH200 144G HBM3e",  147456, MigCard::GH200_144},
    {"B200",         "NVIDIA B200",              183359, MigCard::B200},
    {"GB200",        "NVIDIA GB200",             189471, MigCard::GB200},
    {"B300",         "NVIDIA B300 SXM6 AC",      294912, MigCard::B300},
    {"GB300",        "NVIDIA GB300",             284208, MigCard::GB300},
    {"RTX-PRO-6000", "NVIDIA RTX PRO 6000 Blackwell Server Edition",            97887, MigCard::RtxPro6000},
    {"RTX-PRO-6000", "NVIDIA RTX PRO 6000 Blackwell Workstation Edition",       97887, MigCard::RtxPro6000},
    {"RTX-PRO-6000", "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", 97887, MigCard::RtxPro6000},
    {"GB10",         "NVIDIA GB10",              131072},
    {"MI300X",       "AMD_Instinct_MI300X_OAM",  196608},
    {"Flex-170",     "Flex_170",                 0},
    {"Max-1550",     "Max_1550",                 0},
};

// Source: the partitioner and device plugin of GoogleCloudPlatform/container-engine-accelerators.
constexpr FactRow gke_profile_rows[] = {
    {"A100-40GB",    "1g.5gb,2g.10gb,3g.20gb,7g.40gb"},
    {"A100-80GB",    "1g.10gb,2g.20gb,3g.40gb,7g.80gb"},
    {"H100",         "1g.10gb,1g.20gb,2g.20gb,3g.40gb,7g.80gb"},
    {"H200",         "1g.18gb,1g.35gb,2g.35gb,3g.71gb,4g.71gb,7g.141gb"},
    {"B200",         "1g.23gb,1g.45gb,2g.45gb,3g.90gb,4g.90gb,7g.180gb"},
    {"GB200",        "1g.23gb,1g.47gb,2g.47gb,3g.93gb,4g.93gb,7g.186gb"},
    {"RTX-PRO-6000", "1g.24gb,1g.24gb+me,1g.24gb+gfx,1g.24gb+me.all,1g.24gb-me,2g.48gb,2g.48gb+gfx,2g.48gb+me.all,"
                     "2g.48gb-me,4g.96gb,4g.96gb+gfx"},
};

// Source: the node labeller of ROCm/k8s-device-plugin. A second ID is the virtual function's; 740c is both MI250s'.
constexpr FactRow device_id_rows[] = {
    {"MI100", "738c"},       {"MI210", "740f"},       {"MI250", "740c"},
    {"MI250X", "7408,740c"}, {"MI300A", "74a0"},      {"MI300X", "74a1,74b5"},
    {"MI325X", "74a5,74b9"}, {"MI350X", "75a0,75b0"}, {"MI355X", "75a3,75b3"},
};

// NVIDIA's Grace superchips.
constexpr std::string_view arm_hosted[] = {"GH200", "GB200", "GB300", "GB10"};

// Models whose key is not their vendor's usual one.
constexpr FactRow key_rows[] = {{"Intel-xe", "gpu.intel.com/xe"}};

// clang-format on

Strings cells(std::string_view list) {
    const auto parts = split(list, ',');
    return {parts.begin(), parts.end()};
}

}  // namespace

std::deque<Model> built_in_models() {
    std::deque<Model> models;
    for (const ModelRow& row : model_rows) {
        models.push_back({.name = std::string(row.name),
                          .vendor = row.vendor,
                          .memory_gb = row.memory_gb,
                          .family = std::string(row.family),
                          .compute_capability = row.compute_capability,
                          .aliases = cells(row.aliases),
                          .gke_types = cells(row.gke_types),
                          .karpenter = std::string(row.karpenter),
                          .flyte = std::string(row.flyte),
                          .key = std::string(describe(row.vendor).key)});
    }
    const auto named = [&](std::string_view name) -> Model& {
        return *std::find_if(models.begin(), models.end(),
                             [&](const Model& model) { return model.name == name; });
    };
    for (const ProductRow& row : product_rows) {
        named(row.model).products.push_back({std::string(row.name), row.memory_mib, row.mig});
    }
    for (const FactRow& row : gke_profile_rows) {
        named(row.model).gke_profiles = cells(row.values);
    }
    for (const FactRow& row : device_id_rows) {
        named(row.model).device_ids = cells(row.values);
    }
    for (const FactRow& row : key_rows) {
        named(row.model).key = row.values;
    }
    for (const std::string_view name : arm_hosted) {
        named(name).has_arm_host = true;
    }
    return models;
}

}  // namespace gpuspec::catalog
