#include "gpuspec/platform/karpenter.hpp"

#include <doctest/doctest.h>

using namespace gpuspec;
using namespace gpuspec::platform;
using enum Provisioner;

namespace {

kube::Labels labels_of(std::string_view machine, Provisioner provisioner) {
    static const catalog::Catalog built_in;
    return machine_labels(*catalog::find_machine(machine), built_in, provisioner);
}

/// The label's value, "absent" or "unknown".
std::string label(std::string_view machine, const std::string& key, Provisioner provisioner) {
    const kube::Labels labels = labels_of(machine, provisioner);
    const bool is_known =
        !is_among(key, unknown_labels(*catalog::find_machine(machine), catalog::built_in(), provisioner));
    if (labels.contains(key)) {
        CHECK(is_known);
        return labels.at(key);
    }
    return is_known ? "absent" : "unknown";
}

std::string aws(std::string_view machine, const std::string& name) {
    return label(machine, "karpenter.k8s.aws/instance-" + name, Karpenter);
}

std::string auto_mode(std::string_view machine, const std::string& name) {
    return label(machine, "eks.amazonaws.com/instance-" + name, AutoMode);
}

std::string azure(std::string_view machine, const std::string& name) {
    return label(machine, "karpenter.azure.com/sku-" + name, Azure);
}

/// The values, in the order of their keys.
std::string values_of_name(std::string_view machine, Provisioner provisioner) {
    Strings values;
    for (const auto& [key, value] : labels_of_name(machine, provisioner)) {
        values.push_back(value);
    }
    return join(values, " ");
}

}  // namespace

TEST_CASE("a g6e.2xlarge has the labels of Karpenter's reference") {
    const kube::Labels expected{{"karpenter.k8s.aws/instance-capability-flex", "false"},
                                {"karpenter.k8s.aws/instance-category", "g"},
                                {"karpenter.k8s.aws/instance-cpu", "8"},
                                {"karpenter.k8s.aws/instance-cpu-manufacturer", "amd"},
                                {"karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz", "3400"},
                                {"karpenter.k8s.aws/instance-ebs-bandwidth", "5000"},
                                {"karpenter.k8s.aws/instance-encryption-in-transit-supported", "true"},
                                {"karpenter.k8s.aws/instance-family", "g6e"},
                                {"karpenter.k8s.aws/instance-generation", "6"},
                                {"karpenter.k8s.aws/instance-gpu-count", "1"},
                                {"karpenter.k8s.aws/instance-gpu-manufacturer", "nvidia"},
                                {"karpenter.k8s.aws/instance-gpu-memory", "45776"},
                                {"karpenter.k8s.aws/instance-gpu-name", "l40s"},
                                {"karpenter.k8s.aws/instance-hypervisor", "nitro"},
                                {"karpenter.k8s.aws/instance-local-nvme", "450"},
                                {"karpenter.k8s.aws/instance-memory", "65536"},
                                {"karpenter.k8s.aws/instance-network-bandwidth", "5000"},
                                {"karpenter.k8s.aws/instance-size", "2xlarge"},
                                {"kubernetes.io/arch", "amd64"},
                                {"kubernetes.io/os", "linux"},
                                {"node.kubernetes.io/instance-type", "g6e.2xlarge"}};
    CHECK(labels_of("g6e.2xlarge", Karpenter) == expected);
}

TEST_CASE("a label that a machine lacks is told from one that is unknown") {
    CHECK(aws("inf2.xlarge", "accelerator-name") == "inferentia2");
    CHECK(aws("inf2.xlarge", "gpu-name") == "absent");
    CHECK(aws("inf2.xlarge", "local-nvme") == "absent");
    CHECK(aws("g4dn.metal", "hypervisor").empty());
    CHECK(aws("g5.xlarge", "tenancy") == "unknown");
    CHECK(aws("p6e-gb200.36xlarge", "local-nvme") == "unknown");
    CHECK(aws("p6e-gb200.36xlarge", "gpu-name") == "unknown");
    CHECK(aws("p6e-gb200.36xlarge", "gpu-count") == "4");
}

TEST_CASE("EC2 counts a part of a GPU as none, and calls a Gaudi a GPU") {
    CHECK(aws("g6f.2xlarge", "gpu-count") == "0");
    CHECK(aws("g6f.2xlarge", "gpu-memory") == "5722");
    CHECK(aws("dl1.24xlarge", "gpu-manufacturer") == "habana");
    CHECK(label("g5g.xlarge", "kubernetes.io/arch", Karpenter) == "arm64");
    CHECK(aws("ml.g5.xlarge", "family") == "absent");
}

TEST_CASE("Auto Mode has its own family in place of Karpenter's") {
    CHECK(auto_mode("g5.xlarge", "gpu-memory") == "22888");
    CHECK(auto_mode("inf2.xlarge", "accelerator-name") == "unknown");
    CHECK(label("g5.xlarge", "karpenter.k8s.aws/instance-gpu-name", AutoMode) == "absent");
}

TEST_CASE("Azure's labels follow from the name and the shape") {
    CHECK(azure("Standard_NC24ads_A100_v4", "series") == "NCads_v4");
    CHECK(azure("Standard_NC24ads_A100_v4", "gpu-name") == "A100");
    CHECK(azure("Standard_NC24ads_A100_v4", "memory") == "225280");
    CHECK(azure("Standard_NC24ads_A100_v4", "networking-accelerated") == "unknown");
    CHECK(azure("Standard_ND96asr_v4", "gpu-name") == "absent");
    CHECK(azure("Standard_ND96isr_MI300X_v5", "gpu-manufacturer") == "amd");
    CHECK(azure("Standard_ND128isr_NDR_GB200_v6", "gpu-name") == "GB200");
    CHECK(azure("Standard_ND96is_H100_v5", "memory") == "unknown");
    CHECK(labels_of("g5.xlarge", Azure).size() == 3);
}

TEST_CASE("a name outside the catalog still gives its parts") {
    CHECK(values_of_name("m7i-flex.large", Karpenter) == "true m m7i-flex 7 large m7i-flex.large");
    CHECK(values_of_name("u-6tb1.metal", AutoMode) == "u u-6tb1 1 metal u-6tb1.metal");
    CHECK(values_of_name("mac-m4.metal", AutoMode) == "mac-m4 metal mac-m4.metal");
    CHECK(values_of_name("Standard_E8-4ds_v5", Azure) == "E Standard_E8-4ds_v5 Eds_v5 5 Standard_E8-4ds_v5");
    CHECK(values_of_name("Standard_NC6", Azure) == "N Standard_NC6 NC 1 Standard_NC6");
    for (const char* name : {"", ".", "big", "ml.p5.48xlarge", "Standard_", "Standard__v5"}) {
        CHECK(labels_of_name(name, Karpenter).size() == 1);
        CHECK(labels_of_name(name, Azure).size() == 1);
    }
}
