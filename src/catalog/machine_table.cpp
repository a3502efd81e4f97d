#include "gpuspec/catalog/machines.hpp"

namespace gpuspec::catalog {
namespace {

using enum Platform;
using enum Arch;
using enum Standing;

// clang-format off
// Platform, name, vCPUs, nominal GiB, model, devices, EFA interfaces, divisor, architecture, standing, board, GKE type.
constexpr Machine machine_rows[] = {
    // Sources: the instance type reference of aws/karpenter-provider-aws, which has dropped p3 and dl1; TorchX for p6e.
    // dl2q is left out, since Qualcomm is no vendor here.
    {Eks, "p3.2xlarge",         8,   61,   "V100",         1, 0, 1, Amd64, Retired},
    {Eks, "p3.8xlarge",         32,  244,  "V100",         4, 0, 1, Amd64, Retired},
    {Eks, "p3.16xlarge",        64,  488,  "V100",         8, 0, 1, Amd64, Retired},
    {Eks, "p3dn.24xlarge",      96,  768,  "V100",         8, 1, 1, Amd64, Usual, "Tesla V100-SXM2-32GB"},
    {Eks, "p4d.24xlarge",       96,  1152, "A100-40GB",    8, 4},
    {Eks, "p4de.24xlarge",      96,  1152, "A100-80GB",    8, 4},
    {Eks, "p5.4xlarge",         16,  256,  "H100",         1, 1},
    {Eks, "p5.48xlarge",        192, 2048, "H100",         8, 32},
    {Eks, "p5e.48xlarge",       192, 2048, "H200",         8, 32},
    {Eks, "p5en.48xlarge",      192, 2048, "H200",         8, 16},
    {Eks, "p6-b200.48xlarge",   192, 2048, "B200",         8, 8},
    {Eks, "p6-b300.48xlarge",   192, 4096, "B300",         8, 16},
    {Eks, "p6e-gb200.36xlarge", 144, 960,  "GB200",        4, 16, 1, Arm64},
    {Eks, "g4dn.xlarge",        4,   16,   "T4",           1},
    {Eks, "g4dn.2xlarge",       8,   32,   "T4",           1},
    {Eks, "g4dn.4xlarge",       16,  64,   "T4",           1},
    {Eks, "g4dn.8xlarge",       32,  128,  "T4",           1, 1},
    {Eks, "g4dn.12xlarge",      48,  192,  "T4",           4, 1},
    {Eks, "g4dn.16xlarge",      64,  256,  "T4",           1, 1},
    {Eks, "g4dn.metal",         96,  384,  "T4",           8, 1},
    {Eks, "g4ad.xlarge",        4,   16,   "V520",         1},
    {Eks, "g4ad.2xlarge",       8,   32,   "V520",         1},
    {Eks, "g4ad.4xlarge",       16,  64,   "V520",         1},
    {Eks, "g4ad.8xlarge",       32,  128,  "V520",         2},
    {Eks, "g4ad.16xlarge",      64,  256,  "V520",         4},
    {Eks, "g5.xlarge",          4,   16,   "A10G",         1},
    {Eks, "g5.2xlarge",         8,   32,   "A10G",         1},
    {Eks, "g5.4xlarge",         16,  64,   "A10G",         1},
    {Eks, "g5.8xlarge",         32,  128,  "A10G",         1, 1},
    {Eks, "g5.12xlarge",        48,  192,  "A10G",         4, 1},
    {Eks, "g5.16xlarge",        64,  256,  "A10G",         1, 1},
    {Eks, "g5.24xlarge",        96,  384,  "A10G",         4, 1},
    {Eks, "g5.48xlarge",        192, 768,  "A10G",         8, 1},
    {Eks, "g5g.xlarge",         4,   8,    "T4G",          1, 0, 1, Arm64},
    {Eks, "g5g.2xlarge",        8,   16,   "T4G",          1, 0, 1, Arm64},
    {Eks, "g5g.4xlarge",        16,  32,   "T4G",          1, 0, 1, Arm64},
    {Eks, "g5g.8xlarge",        32,  64,   "T4G",          1, 0, 1, Arm64},
    {Eks, "g5g.16xlarge",       64,  128,  "T4G",          2, 0, 1, Arm64},
    {Eks, "g5g.metal",          64,  128,  "T4G",          2, 0, 1, Arm64},
    {Eks, "g6.xlarge",          4,   16,   "L4",           1},
    {Eks, "g6.2xlarge",         8,   32,   "L4",           1},
    {Eks, "g6.4xlarge",         16,  64,   "L4",           1},
    {Eks, "g6.8xlarge",         32,  128,  "L4",           1, 1},
    {Eks, "g6.12xlarge",        48,  192,  "L4",           4, 1},
    {Eks, "g6.16xlarge",        64,  256,  "L4",           1, 1},
    {Eks, "g6.24xlarge",        96,  384,  "L4",           4, 1},
    {Eks, "g6.48xlarge",        192, 768,  "L4",           8, 1},
    {Eks, "gr6.4xlarge",        16,  128,  "L4",           1},
    {Eks, "gr6.8xlarge",        32,  256,  "L4",           1, 1},
    {Eks, "g6f.large",          2,   8,    "L4",           1, 0, 8},
    {Eks, "g6f.xlarge",         4,   16,   "L4",           1, 0, 8},
    {Eks, "g6f.2xlarge",        8,   32,   "L4",           1, 0, 4},
    {Eks, "g6f.4xlarge",        16,  64,   "L4",           1, 0, 2},
    {Eks, "gr6f.4xlarge",       16,  128,  "L4",           1, 0, 2},
    {Eks, "g6e.xlarge",         4,   32,   "L40S",         1},
    {Eks, "g6e.2xlarge",        8,   64,   "L40S",         1},
    {Eks, "g6e.4xlarge",        16,  128,  "L40S",         1},
    {Eks, "g6e.8xlarge",        32,  256,  "L40S",         1, 1},
    {Eks, "g6e.12xlarge",       48,  384,  "L40S",         4, 1},
    {Eks, "g6e.16xlarge",       64,  512,  "L40S",         1, 1},
    {Eks, "g6e.24xlarge",       96,  768,  "L40S",         4, 2},
    {Eks, "g6e.48xlarge",       192, 1536, "L40S",         8, 4},
    {Eks, "g7.2xlarge",         8,   32,   "RTX-PRO-4500", 1},
    {Eks, "g7.4xlarge",         16,  64,   "RTX-PRO-4500", 1},
    {Eks, "g7.8xlarge",         32,  128,  "RTX-PRO-4500", 1, 1},
    {Eks, "g7.12xlarge",        48,  192,  "RTX-PRO-4500", 2, 1},
    {Eks, "g7.24xlarge",        96,  384,  "RTX-PRO-4500", 4, 1},
    {Eks, "g7.48xlarge",        192, 768,  "RTX-PRO-4500", 8, 2},
    {Eks, "g7e.2xlarge",        8,   64,   "RTX-PRO-6000", 1},
    {Eks, "g7e.4xlarge",        16,  128,  "RTX-PRO-6000", 1},
    {Eks, "g7e.8xlarge",        32,  256,  "RTX-PRO-6000", 1, 1},
    {Eks, "g7e.12xlarge",       48,  512,  "RTX-PRO-6000", 2, 1},
    {Eks, "g7e.24xlarge",       96,  1024, "RTX-PRO-6000", 4, 2},
    {Eks, "g7e.48xlarge",       192, 2048, "RTX-PRO-6000", 8, 4},
    {Eks, "dl1.24xlarge",       96,  768,  "Gaudi",        8, 4, 1, Amd64, Retired},
    {Eks, "inf1.xlarge",        4,   8,    "Inf1",         1},
    {Eks, "inf1.2xlarge",       8,   16,   "Inf1",         1},
    {Eks, "inf1.6xlarge",       24,  48,   "Inf1",         4},
    {Eks, "inf1.24xlarge",      96,  192,  "Inf1",         16, 1},
    {Eks, "inf2.xlarge",        4,   16,   "Inf2",         1},
    {Eks, "inf2.8xlarge",       32,  128,  "Inf2",         1},
    {Eks, "inf2.24xlarge",      96,  384,  "Inf2",         6},
    {Eks, "inf2.48xlarge",      192, 768,  "Inf2",         12},
    {Eks, "trn1.2xlarge",       8,   32,   "Trn1",         1},
    {Eks, "trn1.32xlarge",      128, 512,  "Trn1",         16, 8},
    {Eks, "trn1n.32xlarge",     128, 512,  "Trn1n",        16, 16},
    {Eks, "trn2.48xlarge",      192, 2048, "Trn2",         16, 16},
    // Sources: EC2's guide to instance types and aws/sagemaker-hyperpod-cli. The trn2u's chips are unconfirmed.
    {Eks, "trn2.3xlarge",       12,  128,  "Trn2",         1, 1},
    {Eks, "trn2u.48xlarge",     192, 2048, "Trn2",         16, 16, 1, Amd64, Variant},
    // Source: the names in aws/eks-charts. The counts are unconfirmed, and no source gives the shapes or EFA.
    {Eks, "p6e-gb300.36xlarge", 0,   0,    "GB300",        4, 0, 1, Arm64},
    {Eks, "trn3.48xlarge",      0,   0,    "Trn3",         16},
    // Sources: Cyclenerd/google-cloud-pricing-cost-calculator, GoogleCloudPlatform/cluster-toolkit and SkyPilot.
    {Gke, "a2-highgpu-1g",       12,  85,   "A100-40GB",    1},
    {Gke, "a2-highgpu-2g",       24,  170,  "A100-40GB",    2},
    {Gke, "a2-highgpu-4g",       48,  340,  "A100-40GB",    4},
    {Gke, "a2-highgpu-8g",       96,  680,  "A100-40GB",    8},
    {Gke, "a2-megagpu-16g",      96,  1360, "A100-40GB",    16},
    {Gke, "a2-ultragpu-1g",      12,  170,  "A100-80GB",    1},
    {Gke, "a2-ultragpu-2g",      24,  340,  "A100-80GB",    2},
    {Gke, "a2-ultragpu-4g",      48,  680,  "A100-80GB",    4},
    {Gke, "a2-ultragpu-8g",      96,  1360, "A100-80GB",    8},
    {Gke, "a3-highgpu-1g",       26,  234,  "H100",         1},
    {Gke, "a3-highgpu-2g",       52,  468,  "H100",         2},
    {Gke, "a3-highgpu-4g",       104, 936,  "H100",         4},
    {Gke, "a3-highgpu-8g",       208, 1872, "H100",         8},
    {Gke, "a3-megagpu-8g",       208, 1872, "H100",         8, 0, 1, Amd64, Usual, "", "nvidia-h100-mega-80gb"},
    {Gke, "a3-edgegpu-8g",       208, 1872, "H100",         8},
    {Gke, "a3-ultragpu-8g",      224, 2952, "H200",         8},
    {Gke, "a4-highgpu-8g",       224, 3968, "B200",         8},
    {Gke, "a4x-highgpu-4g",      140, 884,  "GB200",        4, 0, 1, Arm64},
    {Gke, "a4x-maxgpu-4g-metal", 144, 960,  "GB300",        4, 0, 1, Arm64},
    {Gke, "g2-standard-4",       4,   16,   "L4",           1},
    {Gke, "g2-standard-8",       8,   32,   "L4",           1},
    {Gke, "g2-standard-12",      12,  48,   "L4",           1},
    {Gke, "g2-standard-16",      16,  64,   "L4",           1},
    {Gke, "g2-standard-24",      24,  96,   "L4",           2},
    {Gke, "g2-standard-32",      32,  128,  "L4",           1},
    {Gke, "g2-standard-48",      48,  192,  "L4",           4},
    {Gke, "g2-standard-96",      96,  384,  "L4",           8},
    {Gke, "g4-standard-6",       6,   22,   "RTX-PRO-6000", 1, 0, 8},
    {Gke, "g4-standard-12",      12,  45,   "RTX-PRO-6000", 1, 0, 4},
    {Gke, "g4-standard-24",      24,  90,   "RTX-PRO-6000", 1, 0, 2},
    {Gke, "g4-standard-48",      48,  180,  "RTX-PRO-6000", 1},
    {Gke, "g4-standard-96",      96,  360,  "RTX-PRO-6000", 2},
    {Gke, "g4-standard-192",     192, 720,  "RTX-PRO-6000", 4},
    {Gke, "g4-standard-384",     384, 1440, "RTX-PRO-6000", 8},
    // Source: GoogleCloudPlatform/cluster-autoscaler.
    {Gke, "ct3-hightpu-4t",      96,  340,  "TPU-v3",       4},
    {Gke, "ct3p-hightpu-4t",     48,  340,  "TPU-v3",       4, 0, 1, Amd64, Usual, "", "tpu-v3-slice"},
    {Gke, "ct4p-hightpu-4t",     240, 407,  "TPU-v4",       4},
    {Gke, "ct5p-hightpu-4t",     208, 448,  "TPU-v5p",      4},
    {Gke, "ct5lp-hightpu-1t",    24,  48,   "TPU-v5e",      1},
    {Gke, "ct5lp-hightpu-4t",    112, 192,  "TPU-v5e",      4},
    {Gke, "ct5lp-hightpu-8t",    224, 384,  "TPU-v5e",      8},
    {Gke, "ct5l-hightpu-1t",     24,  48,   "TPU-v5e",      1, 0, 1, Amd64, Variant, "", "tpu-v5-lite-device"},
    {Gke, "ct5l-hightpu-4t",     112, 192,  "TPU-v5e",      4, 0, 1, Amd64, Variant, "", "tpu-v5-lite-device"},
    {Gke, "ct5l-hightpu-8t",     224, 384,  "TPU-v5e",      8, 0, 1, Amd64, Variant, "", "tpu-v5-lite-device"},
    {Gke, "ct6e-standard-1t",    44,  176,  "TPU-v6e",      1},
    {Gke, "ct6e-standard-4t",    180, 720,  "TPU-v6e",      4},
    {Gke, "ct6e-standard-8t",    180, 1440, "TPU-v6e",      8},
    {Gke, "tpu7-standard-1t",    56,  240,  "TPU-7",        1},
    {Gke, "tpu7-standard-4t",    224, 960,  "TPU-7",        4},
    {Gke, "tpu7x-standard-1t",   56,  248,  "TPU-7x",       1},
    {Gke, "tpu7x-standard-4t",   224, 992,  "TPU-7x",       4},
    {Gke, "tpu7x-ultranet-4t",   224, 992,  "TPU-7x",       4, 0, 1, Amd64, Variant},
    // Sources: the Azure provider of kubernetes/autoscaler, and Microsoft's pages on VM sizes.
    {Aks, "Standard_NC4as_T4_v3",           4,   28,   "T4",           1},
    {Aks, "Standard_NC8as_T4_v3",           8,   56,   "T4",           1},
    {Aks, "Standard_NC16as_T4_v3",          16,  110,  "T4",           1},
    {Aks, "Standard_NC64as_T4_v3",          64,  440,  "T4",           4},
    {Aks, "Standard_NV6ads_A10_v5",         6,   55,   "A10",          1, 0, 6},
    {Aks, "Standard_NV12ads_A10_v5",        12,  110,  "A10",          1, 0, 3},
    {Aks, "Standard_NV18ads_A10_v5",        18,  220,  "A10",          1, 0, 2},
    {Aks, "Standard_NV36ads_A10_v5",        36,  440,  "A10",          1},
    {Aks, "Standard_NV36adms_A10_v5",       36,  880,  "A10",          1},
    {Aks, "Standard_NV72ads_A10_v5",        72,  880,  "A10",          2},
    {Aks, "Standard_NC24ads_A100_v4",       24,  220,  "A100-80GB",    1, 0, 1, Amd64, Usual, "NVIDIA A100 80GB PCIe"},
    {Aks, "Standard_NC48ads_A100_v4",       48,  440,  "A100-80GB",    2, 0, 1, Amd64, Usual, "NVIDIA A100 80GB PCIe"},
    {Aks, "Standard_NC96ads_A100_v4",       96,  880,  "A100-80GB",    4, 0, 1, Amd64, Usual, "NVIDIA A100 80GB PCIe"},
    {Aks, "Standard_ND96asr_v4",            96,  900,  "A100-40GB",    8},
    {Aks, "Standard_ND96amsr_A100_v4",      96,  1800, "A100-80GB",    8},
    {Aks, "Standard_NC40ads_H100_v5",       40,  320,  "H100-NVL",     1},
    {Aks, "Standard_NC80adis_H100_v5",      80,  640,  "H100-NVL",     2},
    {Aks, "Standard_ND96isr_H100_v5",       96,  1900, "H100",         8},
    {Aks, "Standard_ND96isr_H200_v5",       96,  1850, "H200",         8},
    {Aks, "Standard_ND96isr_MI300X_v5",     96,  1850, "MI300X",       8},
    {Aks, "Standard_ND128isr_NDR_GB200_v6", 128, 900,  "GB200",        4, 0, 1, Arm64},
    {Aks, "Standard_ND128isr_GB300_v6",     128, 864,  "GB300",        4, 0, 1, Arm64},
    {Aks, "Standard_NV4ads_V710_v5",        4,   16,   "V710",         1, 0, 6},
    {Aks, "Standard_NV8ads_V710_v5",        8,   32,   "V710",         1, 0, 3},
    {Aks, "Standard_NV12ads_V710_v5",       12,  64,   "V710",         1, 0, 2},
    {Aks, "Standard_NV24ads_V710_v5",       24,  128,  "V710",         1},
    {Aks, "Standard_NV28adms_V710_v5",      28,  160,  "V710",         1},
    // Source: the same pages, which say that NCv3 is retired. The boards are unconfirmed.
    {Aks, "Standard_NC6s_v3",               6,   112,  "V100",         1, 0, 1, Amd64, Retired, "Tesla V100-PCIE-16GB"},
    {Aks, "Standard_NC12s_v3",              12,  224,  "V100",         2, 0, 1, Amd64, Retired, "Tesla V100-PCIE-16GB"},
    {Aks, "Standard_NC24s_v3",              24,  448,  "V100",         4, 0, 1, Amd64, Retired, "Tesla V100-PCIE-16GB"},
    {Aks, "Standard_NC24rs_v3",             24,  448,  "V100",         4, 0, 1, Amd64, Retired, "Tesla V100-PCIE-16GB"},
    {Aks, "Standard_ND40rs_v2",             40,  672,  "V100",         8, 0, 1, Amd64, Usual, "Tesla V100-SXM2-32GB"},
    // Source: the names in Azure/karpenter-provider-azure. Memory and counts are unconfirmed, from others' price lists.
    {Aks, "Standard_NC24lds_xl_RTXPRO6000BSE_v6",  24,  72,   "RTX-PRO-6000", 1, 0, 4},
    {Aks, "Standard_NC36ds_xl_RTXPRO6000BSE_v6",   36,  132,  "RTX-PRO-6000", 1, 0, 4},
    {Aks, "Standard_NC36lds_xl_RTXPRO6000BSE_v6",  36,  72,   "RTX-PRO-6000", 1, 0, 4},
    {Aks, "Standard_NC72ds_xl_RTXPRO6000BSE_v6",   72,  264,  "RTX-PRO-6000", 1, 0, 2},
    {Aks, "Standard_NC72lds_xl_RTXPRO6000BSE_v6",  72,  132,  "RTX-PRO-6000", 1, 0, 2},
    {Aks, "Standard_NC144ds_xl_RTXPRO6000BSE_v6",  144, 516,  "RTX-PRO-6000", 1},
    {Aks, "Standard_NC144lds_xl_RTXPRO6000BSE_v6", 144, 264,  "RTX-PRO-6000", 1},
    {Aks, "Standard_NC288ds_xl_RTXPRO6000BSE_v6",  288, 1032, "RTX-PRO-6000", 2},
    {Aks, "Standard_NC288lds_xl_RTXPRO6000BSE_v6", 288, 516,  "RTX-PRO-6000", 2},
    // Source: the same provider. No page gives their memory. Counts are unconfirmed; an ND's is its series'.
    {Aks, "Standard_NC8ads_A10_v4",        8,   0,    "A10",       1, 0, 1, Amd64, Variant},
    {Aks, "Standard_NC16ads_A10_v4",       16,  0,    "A10",       1, 0, 1, Amd64, Variant},
    {Aks, "Standard_NC32ads_A10_v4",       32,  0,    "A10",       2, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND112asr_A100_v4",     112, 0,    "A100-40GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND120asr_A100_v4",     120, 0,    "A100-40GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96ams_v4",           96,  0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96ams_A100_v4",      96,  0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96ams_A100_flex_v4", 96,  0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96amsf_A100_v4",     96,  0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96amsrf_A100_v4",    96,  0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND112amsr_A100_v4",    112, 0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND120amsr_A100_v4",    120, 0,    "A100-80GB", 8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96is_H100_v5",       96,  0,    "H100",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96is_noIB_H100_v5",  96,  0,    "H100",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96is_flex_H100_v5",  96,  0,    "H100",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96isf_H100_v5",      96,  0,    "H100",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96isrf_H100_v5",     96,  0,    "H100",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96is_H200_v5",       96,  0,    "H200",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96isf_H200_v5",      96,  0,    "H200",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96isrf_H200_v5",     96,  0,    "H200",      8, 0, 1, Amd64, Variant},
    {Aks, "Standard_ND96is_MI300X_v5",     96,  0,    "MI300X",    8, 0, 1, Amd64, Variant},
};

// Source: aws/sagemaker-hyperpod-cli, which has every size of these families.
constexpr std::string_view hyperpod_stems[] = {
    "g5.", "g6.", "g6e.", "g7e.", "gr6.", "inf2.", "p4d.", "p4de.", "p5.", "p5e.", "p5en.",
    "p6-b200.", "p6-b300.", "p6e-gb200.", "trn1.", "trn1n.", "trn2.",
};

// Those that also come without local SSDs. Source: GoogleCloudPlatform/cluster-autoscaler.
constexpr std::string_view diskless_stems[] = {"a2-ultragpu-", "a3-", "a4-", "a4x-highgpu-"};
// clang-format on

/// A machine that has the figures of a row, under a longer name.
struct Twin {
    const Machine* row = nullptr;
    Standing standing = Variant;
    std::array<char, 32> name{};
};

constexpr std::optional<Twin> twin_of(const Machine& row) {
    const auto is_stem = [&](std::string_view stem) { return row.name.starts_with(stem); };
    const auto twin = [&](Standing standing, std::string_view head, std::string_view tail) {
        Twin made{&row, standing};
        std::ranges::copy(tail, std::ranges::copy(head, made.name.begin()).out);
        return made;
    };
    if (std::ranges::any_of(hyperpod_stems, is_stem)) {
        return twin(HyperPod, hyperpod_prefix, row.name);
    }
    if (std::ranges::any_of(diskless_stems, is_stem)) {
        return twin(Variant, row.name, "-nolssd");
    }
    return std::nullopt;
}

constexpr auto twins = [] {
    constexpr auto count =
        std::ranges::count_if(machine_rows, [](const Machine& row) { return twin_of(row).has_value(); });
    std::array<Twin, count> all{};
    std::size_t next = 0;
    for (const Machine& row : machine_rows) {
        if (const auto twin = twin_of(row)) {
            all.at(next++) = *twin;
        }
    }
    return all;
}();

/// The twins come last, so that they follow their rows among machines of one size.
constexpr auto all_machines = [] {
    std::array<Machine, std::size(machine_rows) + twins.size()> all{};
    std::ranges::transform(twins, std::ranges::copy(machine_rows, all.begin()).out, [](const Twin& twin) {
        Machine machine = *twin.row;
        machine.name = twin.name.data();
        machine.standing = twin.standing;
        return machine;
    });
    return all;
}();

}  // namespace

std::span<const Machine> machines() {
    return all_machines;
}

}  // namespace gpuspec::catalog
