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

using enum Vendor;

// clang-format off

// Sources. Memory and compute capability: NVIDIA's MIG user guide, dstackai/gpuhunt and ROCm's specifications (the
// P4's figures and the GB300's capability are unconfirmed). Also unconfirmed: the memory of the MI308X, MI350P, A30X,
// A100X, T400, T600, T1000 and Quadro RTX 4000 and 5000, and the capability of the cards that gpuhunt lacks, which is
// their chip's. GKE: Google's accelerator types, cluster-toolkit and GoogleCloudPlatform/cluster-autoscaler.
// Karpenter: the instance type reference of aws/karpenter-provider-aws. Flyte: flyteorg/flyte and flyte-sdk.
// A board that no table lists is known by the words of a model's name, so a name has every word that sets it apart.
constexpr ModelRow model_rows[] = {
    {"P4",              Nvidia, 8,   "pascal",       61,  "",                  "nvidia-tesla-p4",     "",     "nvidia-tesla-p4"},
    {"P40",             Nvidia, 24,  "pascal",       61,  "",                  "",                    "",     ""},
    {"P100",            Nvidia, 16,  "pascal",       60,  "",                  "nvidia-tesla-p100",   "",     "nvidia-tesla-p100"},
    {"V100",            Nvidia, 32,  "volta",        70,  "",                  "nvidia-tesla-v100",   "v100", "nvidia-tesla-v100"},
    {"T4",              Nvidia, 16,  "turing",       75,  "",                  "nvidia-tesla-t4",     "t4",   "nvidia-tesla-t4"},
    {"T4G",             Nvidia, 16,  "turing",       75,  "",                  "",                    "t4g",  ""},
    {"A2",              Nvidia, 16,  "ampere",       86,  "",                  "",                    "",     ""},
    {"A10",             Nvidia, 24,  "ampere",       86,  "",                  "",                    "",     "nvidia-a10"},
    {"A10G",            Nvidia, 24,  "ampere",       86,  "",                  "",                    "a10g", "nvidia-a10g"},
    {"A16",             Nvidia, 16,  "ampere",       86,  "",                  "",                    "",     ""},
    {"A30",             Nvidia, 24,  "ampere",       80,  "",                  "",                    "",     ""},
    {"A30X",            Nvidia, 24,  "ampere",       80,  "",                  "",                    "",     ""},
    {"A40",             Nvidia, 48,  "ampere",       86,  "",                  "",                    "",     ""},
    {"A100-40GB",       Nvidia, 40,  "ampere",       80,  "A100,A100-40G",     "nvidia-tesla-a100",   "a100", "nvidia-tesla-a100"},
    {"A100-80GB",       Nvidia, 80,  "ampere",       80,  "A100-80G",          "nvidia-a100-80gb",    "a100", "nvidia-a100-80gb"},
    {"A100X",           Nvidia, 80,  "ampere",       80,  "",                  "",                    "",     ""},
    {"A800-40GB",       Nvidia, 40,  "ampere",       80,  "A800-40G",          "",                    "",     ""},
    {"A800-80GB",       Nvidia, 80,  "ampere",       80,  "A800,A800-80G",     "",                    "",     ""},
    {"L4",              Nvidia, 24,  "ada-lovelace", 89,  "",                  "nvidia-l4",           "l4",   "nvidia-l4"},
    {"L20",             Nvidia, 48,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"L40",             Nvidia, 48,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"L40S",            Nvidia, 48,  "ada-lovelace", 89,  "",                  "",                    "l40s", "nvidia-l40s"},
    {"H100",            Nvidia, 80,  "hopper",       90,  "H100-80GB,H100-80G", "nvidia-h100-80gb,nvidia-h100-mega-80gb", "h100", "nvidia-h100"},
    {"H100-NVL",        Nvidia, 94,  "hopper",       90,  "H100-NVL-94GB,H100-94GB", "",                    "",     ""},
    {"H800",            Nvidia, 80,  "hopper",       90,  "H800-80GB",         "",                    "",     ""},
    {"H800-NVL",        Nvidia, 94,  "hopper",       90,  "",                  "",                    "",     ""},
    {"H200",            Nvidia, 141, "hopper",       90,  "",                  "nvidia-h200-141gb",   "h200", "nvidia-h200"},
    {"H20",             Nvidia, 141, "hopper",       90,  "",                  "",                    "",     ""},
    {"GH200",           Nvidia, 144, "hopper",       90,  "",                  "",                    "",     ""},
    {"B200",            Nvidia, 180, "blackwell",    100, "",                  "nvidia-b200",         "b200", "nvidia-b200"},
    {"GB200",           Nvidia, 186, "blackwell",    100, "",                  "nvidia-gb200",        "",     "nvidia-gb200"},
    {"B300",            Nvidia, 288, "blackwell",    103, "",                  "",                    "b300", ""},
    {"GB300",           Nvidia, 288, "blackwell",    103, "",                  "nvidia-gb300",        "",     ""},
    {"RTX-PRO-4500",    Nvidia, 32,  "blackwell",    120, "",                  "",                    "rtx-pro-4500", ""},
    {"RTX-PRO-5000",    Nvidia, 72,  "blackwell",    120, "",                  "",                    "",     ""},
    {"RTX-PRO-6000",    Nvidia, 96,  "blackwell",    120, "",                  "nvidia-rtx-pro-6000", "rtx-pro-server-6000", "nvidia-rtx-pro-6000"},
    {"RTX-PRO-6000D",   Nvidia, 84,  "blackwell",    120, "",                  "",                    "",     ""},
    {"GB10",            Nvidia, 128, "blackwell",    121, "",                  "",                    "",     "GB10"},
    {"T400",            Nvidia, 4,   "turing",       75,  "",                  "",                    "",     ""},
    {"T600",            Nvidia, 4,   "turing",       75,  "",                  "",                    "",     ""},
    {"T1000",           Nvidia, 8,   "turing",       75,  "",                  "",                    "",     ""},
    {"Quadro-RTX-4000", Nvidia, 8,   "turing",       75,  "",                  "",                    "",     ""},
    {"Quadro-RTX-5000", Nvidia, 16,  "turing",       75,  "",                  "",                    "",     ""},
    {"Quadro-RTX-6000", Nvidia, 24,  "turing",       75,  "",                  "",                    "",     ""},
    {"Quadro-RTX-8000", Nvidia, 48,  "turing",       75,  "",                  "",                    "",     ""},
    {"RTX-A4000",       Nvidia, 16,  "ampere",       86,  "A4000",             "",                    "",     ""},
    {"RTX-A4500",       Nvidia, 20,  "ampere",       86,  "A4500",             "",                    "",     ""},
    {"RTX-A5000",       Nvidia, 24,  "ampere",       86,  "A5000",             "",                    "",     ""},
    {"RTX-A6000",       Nvidia, 48,  "ampere",       86,  "A6000",             "",                    "",     ""},
    {"RTX-2000-Ada",    Nvidia, 16,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-4000-Ada",    Nvidia, 20,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-5000-Ada",    Nvidia, 32,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-6000-Ada",    Nvidia, 48,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-2080-Ti",     Nvidia, 11,  "turing",       75,  "",                  "",                    "",     ""},
    {"RTX-3080",        Nvidia, 10,  "ampere",       86,  "",                  "",                    "",     ""},
    {"RTX-3080-Ti",     Nvidia, 12,  "ampere",       86,  "",                  "",                    "",     ""},
    {"RTX-3090",        Nvidia, 24,  "ampere",       86,  "",                  "",                    "",     ""},
    {"RTX-3090-Ti",     Nvidia, 24,  "ampere",       86,  "",                  "",                    "",     ""},
    {"RTX-4080",        Nvidia, 16,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-4080-SUPER",  Nvidia, 16,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-4090",        Nvidia, 24,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-4090-D",      Nvidia, 24,  "ada-lovelace", 89,  "",                  "",                    "",     ""},
    {"RTX-5080",        Nvidia, 16,  "blackwell",    120, "",                  "",                    "",     ""},
    {"RTX-5090",        Nvidia, 32,  "blackwell",    120, "",                  "",                    "",     ""},
    {"RTX-5090-D",      Nvidia, 32,  "blackwell",    120, "",                  "",                    "",     ""},
    {"MI100",           Amd,    32,  "cdna",         0,   "",                  "",                    "",     "amd-mi100"},
    {"MI210",           Amd,    64,  "cdna2",        0,   "",                  "",                    "",     "amd-mi210"},
    {"MI250",           Amd,    128, "cdna2",        0,   "",                  "",                    "",     "amd-mi250"},
    {"MI250X",          Amd,    128, "cdna2",        0,   "",                  "",                    "",     "amd-mi250x"},
    {"MI300A",          Amd,    128, "cdna3",        0,   "",                  "",                    "",     "amd-mi300a"},
    {"MI300X",          Amd,    192, "cdna3",        0,   "",                  "",                    "",     "amd-mi300x"},
    {"MI308X",          Amd,    192, "cdna3",        0,   "",                  "",                    "",     ""},
    {"MI325X",          Amd,    256, "cdna3",        0,   "",                  "",                    "",     "amd-mi325x"},
    {"MI350P",          Amd,    144, "cdna4",        0,   "",                  "",                    "",     ""},
    {"MI350X",          Amd,    288, "cdna4",        0,   "",                  "",                    "",     "amd-mi350x"},
    {"MI355X",          Amd,    288, "cdna4",        0,   "",                  "",                    "",     "amd-mi355x"},
    {"V520",            Amd,    8,   "rdna",         0,   "Radeon-Pro-V520",   "",                    "radeon-pro-v520", ""},
    {"V620",            Amd,    32,  "rdna2",        0,   "Radeon-Pro-V620",   "",                    "",     ""},
    {"V710",            Amd,    28,  "rdna3",        0,   "Radeon-Pro-V710",   "",                    "",     ""},
    {"W6800",           Amd,    32,  "rdna2",        0,   "Radeon-Pro-W6800",  "",                    "",     ""},
    {"W7800",           Amd,    48,  "rdna3",        0,   "Radeon-Pro-W7800",  "",                    "",     ""},
    {"W7900",           Amd,    48,  "rdna3",        0,   "Radeon-Pro-W7900",  "",                    "",     ""},
    {"TPU-v3",          Tpu,    0,   "",             0,   "v3",                "tpu-v3-device,tpu-v3-slice", "",     ""},
    {"TPU-v4",          Tpu,    0,   "",             0,   "v4",                "tpu-v4-podslice",     "",     ""},
    {"TPU-v5e",         Tpu,    0,   "",             0,   "v5e,tpu-v5e-slice", "tpu-v5-lite-podslice,tpu-v5-lite-device", "",     ""},
    {"TPU-v5p",         Tpu,    0,   "",             0,   "v5p",               "tpu-v5p-slice",       "",     ""},
    {"TPU-v6e",         Tpu,    0,   "",             0,   "v6e",               "tpu-v6e-slice",       "",     ""},
    {"TPU-7",           Tpu,    0,   "",             0,   "",                  "tpu7",                "",     ""},
    {"TPU-7x",          Tpu,    0,   "",             0,   "v7x",               "tpu7x",               "",     ""},
    {"Inf1",            Neuron, 0,   "",             0,   "",                  "",                    "inferentia", "aws-neuron-inf1"},
    {"Inf2",            Neuron, 0,   "",             0,   "",                  "",                    "inferentia2", "aws-neuron-inf2"},
    {"Trn1",            Neuron, 0,   "",             0,   "",                  "",                    "trainium", "aws-neuron-trn1"},
    {"Trn1n",           Neuron, 0,   "",             0,   "",                  "",                    "trainium", "aws-neuron-trn1n"},
    {"Trn2",            Neuron, 0,   "",             0,   "",                  "",                    "trainium2", "aws-neuron-trn2"},
    {"Trn3",            Neuron, 0,   "",             0,   "",                  "",                    "",     ""},
    {"Gaudi",           Gaudi,  32,  "",             0,   "Gaudi1",            "",                    "gaudi-hl-205", "habana-gaudi-dl1"},
    {"Gaudi2",          Gaudi,  96,  "",             0,   "",                  "",                    "",     ""},
    {"Gaudi3",          Gaudi,  128, "",             0,   "",                  "",                    "",     ""},
    {"Flex-170",        Intel,  0,   "Flex_Series",  0,   "",                  "",                    "",     ""},
    {"Max-1550",        Intel,  0,   "Max_Series",   0,   "",                  "",                    "",     ""},
    {"Intel-i915",      Intel,  0,   "",             0,   "i915",              "",                    "",     ""},
    {"Intel-xe",        Intel,  0,   "",             0,   "xe",                "",                    "",     ""},
};

// clang-format on

/// A model's place in `model_rows`, found while compiling.
struct ModelIndex {
    std::size_t value = 0;

    consteval ModelIndex(const char* name) {
        while (model_rows[value].name != name) {
            ++value;
        }
    }
};

struct ProductRow {
    ModelIndex model;
    std::string_view name;
    int memory_mib;
    MigCard mig = MigCard::None;
    std::string_view aliases;
};

struct FactRow {
    ModelIndex model;
    std::string_view values;
};

// clang-format off

// Sources. NVIDIA's names: NVIDIA/open-gpu-kernel-modules, and for Volta and Pascal the test data of HAMi and TorchX
// (the P100's names, two of the V100's, the A30X's and plain "NVIDIA B300" are unconfirmed; the P40's, T4G's, A100X's,
// "SXM6 PC" and the RTX PRO 4500's server edition come from users' nvidia-smi output). Usable MiB: Karpenter's
// reference for the A10G and B300, and nvidia-smi output in NVIDIA/k8s-test-infra and other public repositories, with
// ECC as the board is shipped; else the nominal size. MIG: NVIDIA/gpu-operator; unconfirmed for the A30X and A100X.
// AMD: ROCm/k8s-device-plugin. Intel: its device plugins' labels.
constexpr ProductRow product_rows[] = {
    {"P4",              "Tesla P4",                       7680},
    {"P40",             "Tesla P40",                      23040},
    {"P100",            "Tesla P100-PCIE-16GB",           16384,  MigCard::None,      "P100-PCIe"},
    {"P100",            "Tesla P100-SXM2-16GB",           16384,  MigCard::None,      "P100-SXM,P100-SXM2"},
    {"V100",            "Tesla V100-SXM2-16GB",           16384,  MigCard::None,      "V100-16GB,V100-SXM,V100-SXM2"},
    {"V100",            "Tesla V100-SXM2-32GB",           32768,  MigCard::None,      "V100-32GB,V100-SXM,V100-SXM2"},
    {"V100",            "Tesla V100-PCIE-16GB",           16384,  MigCard::None,      "V100-16GB,V100-PCIe"},
    {"V100",            "Tesla V100-PCIE-32GB",           32768,  MigCard::None,      "V100-32GB,V100-PCIe"},
    {"V100",            "Tesla PG500-216",                32768,  MigCard::None,      "V100-32GB"},
    {"T4",              "Tesla T4",                       15360},
    {"T4G",             "NVIDIA T4G",                     15360},
    {"A2",              "NVIDIA A2",                      15356},
    {"A10",             "NVIDIA A10",                     23028},
    {"A10G",            "NVIDIA A10G",                    22888},
    {"A16",             "NVIDIA A16",                     15356},
    {"A30",             "NVIDIA A30",                     24576,  MigCard::A30},
    {"A30X",            "NVIDIA A30X",                    24576,  MigCard::A30},
    {"A40",             "NVIDIA A40",                     46068},
    {"A100-40GB",       "NVIDIA A100-SXM4-40GB",          40960,  MigCard::A100_40,   "A100-SXM,A100-SXM4,A100-40GB-SXM"},
    {"A100-40GB",       "NVIDIA A100-PCIE-40GB",          40960,  MigCard::A100_40,   "A100-PCIe,A100-40GB-PCIe"},
    {"A100-40GB",       "NVIDIA A100-PG509-200",          40960,  MigCard::A100_40,   "A100-SXM,A100-SXM4,A100-40GB-SXM"},
    {"A100-80GB",       "NVIDIA A100-SXM4-80GB",          81920,  MigCard::A100_80,   "A100-80GB-SXM,A100-80GB-SXM4"},
    {"A100-80GB",       "NVIDIA A100 80GB PCIe",          81920,  MigCard::A100_80,   "A100-80GB-PCIe,A100-PCIe-80GB"},
    {"A100-80GB",       "NVIDIA PG509-210",               81920,  MigCard::A100_80,   "A100-80GB-SXM,A100-80GB-SXM4"},
    {"A100X",           "NVIDIA A100X",                   81920,  MigCard::A100_80},
    {"A800-40GB",       "NVIDIA A800-SXM4-40GB",          40960,  MigCard::A100_40},
    {"A800-40GB",       "NVIDIA A800 40GB Active",        40960,  MigCard::A100_40},
    {"A800-80GB",       "NVIDIA A800-SXM4-80GB",          81920,  MigCard::A100_80,   "A800-SXM,A800-80GB-SXM"},
    {"A800-80GB",       "NVIDIA A800 80GB PCIe",          81920,  MigCard::A100_80,   "A800-PCIe,A800-80GB-PCIe"},
    {"A800-80GB",       "NVIDIA A800 80GB PCIe LC",       81920,  MigCard::A100_80,   "A800-PCIe,A800-80GB-PCIe"},
    {"L4",              "NVIDIA L4",                      23034},
    {"L20",             "NVIDIA L20",                     46068},
    {"L40",             "NVIDIA L40",                     46068},
    {"L40S",            "NVIDIA L40S",                    46068},
    {"H100",            "NVIDIA H100 80GB HBM3",          81559,  MigCard::H100Sxm,   "H100-SXM,H100-SXM5,H100-80GB-SXM"},
    {"H100",            "NVIDIA H100 PCIe",               81559,  MigCard::H100Pcie,  "H100-PCIe,H100-80GB-PCIe"},
    {"H100-NVL",        "NVIDIA H100 NVL",                95830,  MigCard::H100Nvl},
    {"H100-NVL",        "NVIDIA H100",                    95830,  MigCard::H100Nvl},
    {"H800",            "NVIDIA H800",                    81559,  MigCard::H100Sxm,   "H800-SXM,H800-SXM5"},
    {"H800",            "NVIDIA H800 PCIe",               81559,  MigCard::H100Pcie,  "H800-PCIe"},
    {"H800-NVL",        "NVIDIA H800 NVL",                96256,  MigCard::H100Nvl},
    {"H200",            "NVIDIA H200",                    143771, MigCard::H200,      "H200-SXM,H200-SXM5"},
    {"H200",            "NVIDIA H200 NVL",                143771, MigCard::H200,      "H200-NVL"},
    {"H20",             "NVIDIA H20",                     97871,  MigCard::Hopper96,  "H20-96GB"},
    {"H20",             "NVIDIA H20-3e",                  143771, MigCard::H20_3e,    "H20-3e,H20-141GB"},
    {"H20",             "NVIDIA H20 NVL16",               98304,  MigCard::Hopper96},
    {"GH200",           "NVIDIA GH200 480GB",             97871,  MigCard::Hopper96,  "GH200-96GB"},
    {"GH200",           "NVIDIA GH200 120GB",             97871,  MigCard::Hopper96,  "GH200-96GB"},
    {"GH200",           "NVIDIA GH200 144G HBM3e",        146831, MigCard::GH200_144, "GH200-144GB"},
    {"B200",            "NVIDIA B200",                    183359, MigCard::B200},
    {"GB200",           "NVIDIA GB200",                   189471, MigCard::GB200},
    {"B300",            "NVIDIA B300 SXM6 AC",            275040, MigCard::B300},
    {"B300",            "NVIDIA B300 SXM6 PC",            275040, MigCard::B300},
    {"B300",            "NVIDIA B300",                    275040, MigCard::B300},
    {"GB300",           "NVIDIA GB300",                   284208, MigCard::GB300},
    {"RTX-PRO-4500",    "NVIDIA RTX PRO 4500 Blackwell Server Edition", 32623,  MigCard::RtxPro4500, "RTX-PRO-4500-Server"},
    {"RTX-PRO-4500",    "NVIDIA RTX PRO 4500 Blackwell",  32623,  MigCard::RtxPro4500},
    {"RTX-PRO-5000",    "NVIDIA RTX PRO 5000 Blackwell",  48935,  MigCard::RtxPro5000, "RTX-PRO-5000-48GB"},
    {"RTX-PRO-5000",    "NVIDIA RTX PRO 5000 72GB Blackwell", 73415,  MigCard::None,      "RTX-PRO-5000-72GB"},
    {"RTX-PRO-6000",    "NVIDIA RTX PRO 6000 Blackwell Server Edition", 97887,  MigCard::RtxPro6000, "RTX-PRO-6000-Server"},
    {"RTX-PRO-6000",    "NVIDIA RTX PRO 6000 Blackwell Workstation Edition", 97887,  MigCard::RtxPro6000, "RTX-PRO-6000-Workstation"},
    {"RTX-PRO-6000",    "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", 97887,  MigCard::RtxPro6000, "RTX-PRO-6000-Max-Q"},
    {"RTX-PRO-6000D",   "NVIDIA RTX 6000D",               85651},
    {"GB10",            "NVIDIA GB10",                    131072},
    {"T400",            "NVIDIA T400",                    2048},
    {"T400",            "NVIDIA T400 4GB",                4096},
    {"T600",            "NVIDIA T600",                    4096},
    {"T1000",           "NVIDIA T1000",                   4096},
    {"T1000",           "NVIDIA T1000 8GB",               8192},
    {"Quadro-RTX-4000", "Quadro RTX 4000",                8192},
    {"Quadro-RTX-5000", "Quadro RTX 5000",                16384},
    {"Quadro-RTX-6000", "Quadro RTX 6000",                24576},
    {"Quadro-RTX-8000", "Quadro RTX 8000",                49152},
    {"RTX-A4000",       "NVIDIA RTX A4000",               16376},
    {"RTX-A4500",       "NVIDIA RTX A4500",               20470},
    {"RTX-A5000",       "NVIDIA RTX A5000",               24564},
    {"RTX-A6000",       "NVIDIA RTX A6000",               49140},
    {"RTX-2000-Ada",    "NVIDIA RTX 2000 Ada Generation", 16380},
    {"RTX-4000-Ada",    "NVIDIA RTX 4000 Ada Generation", 20475},
    {"RTX-4000-Ada",    "NVIDIA RTX 4000 SFF Ada Generation", 20475},
    {"RTX-5000-Ada",    "NVIDIA RTX 5000 Ada Generation", 32760},
    {"RTX-6000-Ada",    "NVIDIA RTX 6000 Ada Generation", 49140},
    {"RTX-2080-Ti",     "NVIDIA GeForce RTX 2080 Ti",     11264},
    {"RTX-3080",        "NVIDIA GeForce RTX 3080",        10240},
    {"RTX-3080-Ti",     "NVIDIA GeForce RTX 3080 Ti",     12288},
    {"RTX-3090",        "NVIDIA GeForce RTX 3090",        24576},
    {"RTX-3090-Ti",     "NVIDIA GeForce RTX 3090 Ti",     24564},
    {"RTX-4080",        "NVIDIA GeForce RTX 4080",        16376},
    {"RTX-4080-SUPER",  "NVIDIA GeForce RTX 4080 SUPER",  16376},
    {"RTX-4090",        "NVIDIA GeForce RTX 4090",        24564},
    {"RTX-4090-D",      "NVIDIA GeForce RTX 4090 D",      24564},
    {"RTX-5080",        "NVIDIA GeForce RTX 5080",        16303},
    {"RTX-5090",        "NVIDIA GeForce RTX 5090",        32607},
    {"RTX-5090-D",      "NVIDIA GeForce RTX 5090 D",      32607},
    {"MI300X",          "AMD_Instinct_MI300X_OAM",        196608},
    {"Flex-170",        "Flex_170",                       0},
    {"Max-1550",        "Max_1550",                       0},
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

// Sources: the node labeller of ROCm/k8s-device-plugin and the NFD rule of ROCm/gpu-operator; the V520's is
// unconfirmed. Later IDs are those of virtual functions and of other boards; 740c is both MI250s'.
constexpr FactRow device_id_rows[] = {
    {"MI100",  "738c,738e"},
    {"MI210",  "740f,7410"},
    {"MI250",  "740c"},
    {"MI250X", "7408,740c"},
    {"MI300A", "74a0"},
    {"MI300X", "74a1,74b5,74a9,74bd"},
    {"MI308X", "74a2,74b6,74a8,74bc"},
    {"MI325X", "74a5,74b9"},
    {"MI350P", "75a8,75b8"},
    {"MI350X", "75a0,75b0"},
    {"MI355X", "75a3,75b3"},
    {"V520",   "7362"},
    {"V620",   "73a1,73ae"},
    {"V710",   "7460,7461"},
    {"W6800",  "73a3"},
    {"W7800",  "745e,7449"},
    {"W7900",  "7448,744a,744b"},
};

// NVIDIA's Grace superchips, and the T4G, which only Graviton machines have.
constexpr ModelIndex arm_hosted[] = {"GH200", "GB200", "GB300", "GB10", "T4G"};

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
    for (const ProductRow& row : product_rows) {
        models[row.model.value].products.push_back(
            {std::string(row.name), row.memory_mib, row.mig, cells(row.aliases)});
    }
    for (const FactRow& row : gke_profile_rows) {
        models[row.model.value].gke_profiles = cells(row.values);
    }
    for (const FactRow& row : device_id_rows) {
        models[row.model.value].device_ids = cells(row.values);
    }
    for (const FactRow& row : key_rows) {
        models[row.model.value].key = row.values;
    }
    for (const ModelIndex model : arm_hosted) {
        models[model.value].has_arm_host = true;
    }
    return models;
}

}  // namespace gpuspec::catalog
