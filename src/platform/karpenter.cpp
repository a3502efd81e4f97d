// Sources: pkg/providers/instancetype of aws/karpenter-provider-aws and of Azure/karpenter-provider-azure,
// the grammar of sizes in Azure/skewer, and the EKS user guide for Auto Mode.
#include "gpuspec/platform/karpenter.hpp"

#include "gpuspec/catalog/chips.hpp"
#include "gpuspec/kube/object.hpp"

namespace gpuspec::platform {
namespace {

using catalog::Vendor;

constexpr Choices<Provisioner, 3> stems{
    {"karpenter.k8s.aws/instance-", "eks.amazonaws.com/instance-", "karpenter.azure.com/sku-"}};

/// Auto Mode's guide does not list these, so its nodes may or may not have them.
constexpr std::string_view unlisted_in_auto_mode[] = {"accelerator-name", "accelerator-manufacturer",
                                                      "accelerator-count", "capability-flex",
                                                      "cpu-sustained-clock-speed-mhz"};

/// The labels of one machine type, and the keys whose values are unknown.
struct Sheet {
    Provisioner provisioner;
    kube::Labels labels;
    Strings unknown;

    [[nodiscard]] std::string key(std::string_view name) const {
        return std::string(stems[provisioner]).append(name);
    }

    void leave_open(std::string_view name) { unknown.push_back(key(name)); }

    void set(std::string_view name, std::string_view value, bool is_known = true) {
        if (!is_known || (provisioner == Provisioner::AutoMode && is_among(name, unlisted_in_auto_mode))) {
            leave_open(name);
        } else {
            labels[key(name)] = value;
        }
    }

    /// The tables have 0 for a figure that no source gives.
    void set_figure(std::string_view name, int figure) { set(name, std::to_string(figure), figure > 0); }
};

std::string_view text_of(bool value) {
    return value ? "true" : "false";
}

/// Takes the leading characters of one kind off `text`.
std::string_view take(std::string_view& text, bool (*is_of_kind)(char)) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(text, is_of_kind) - text.begin());
    const std::string_view taken = text.substr(0, size);
    text.remove_prefix(size);
    return taken;
}

/// `g6e.2xlarge`, or with the memory before the generation, `u-6tb1.metal`.
void read_ec2_name(std::string_view name, Sheet& sheet) {
    const auto parts = split(name, '.');
    if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
        return;
    }
    sheet.set("family", parts[0]);
    sheet.set("size", parts[1]);
    sheet.set("capability-flex", text_of(contains(parts[0], "-flex")));

    std::string_view rest = parts[0];
    const std::string_view category = take(rest, is_lower);
    if (rest.starts_with('-')) {
        rest.remove_prefix(1);
        if (take(rest, is_digit).empty() || take(rest, is_lower) != "tb") {
            return;
        }
    }
    if (const std::string_view generation = take(rest, is_digit); !category.empty() && !generation.empty()) {
        sheet.set("category", category);
        sheet.set("generation", generation);
    }
}

void add_ec2_devices(const catalog::Machine& machine, const catalog::Model& model,
                     const catalog::Ec2Facts& facts, Sheet& sheet) {
    if (is_ec2_accelerator(model)) {
        // EC2's guide lists no chips for a trn2u, so its API may report none.
        const bool is_reported = !machine.name.starts_with("trn2u.");
        sheet.set("accelerator-name", model.karpenter, is_reported && !model.karpenter.empty());
        sheet.set("accelerator-manufacturer",
                  model.vendor == Vendor::Neuron ? "aws" : catalog::vendors[model.vendor], is_reported);
        sheet.set("accelerator-count", std::to_string(machine.count), is_reported);
        return;
    }
    sheet.set("gpu-name", model.karpenter, !model.karpenter.empty());
    sheet.set("gpu-manufacturer", model.vendor == Vendor::Gaudi ? "habana" : catalog::vendors[model.vendor]);
    // EC2 counts a part of a GPU as none.
    sheet.set("gpu-count", std::to_string(machine.divisor == 1 ? machine.count : 0));
    sheet.set_figure("gpu-memory", facts.gpu_memory_mib);
}

void add_ec2_labels(const catalog::Machine& machine, const catalog::Model& model, Sheet& sheet) {
    const catalog::Ec2Facts facts = catalog::ec2_facts(machine);
    read_ec2_name(machine.name, sheet);
    add_ec2_devices(machine, model, facts, sheet);
    sheet.set_figure("cpu", machine.cpus);
    sheet.set_figure("memory", machine.memory_gib * 1024);
    sheet.set_figure("network-bandwidth", facts.network_mbps);
    sheet.set_figure("ebs-bandwidth", facts.ebs_mbps);
    sheet.set_figure("cpu-sustained-clock-speed-mhz", facts.cpu_mhz);
    sheet.set("cpu-manufacturer", facts.cpu_maker, facts.is_complete());
    sheet.set("hypervisor", facts.hypervisor, facts.is_complete());
    sheet.set("encryption-in-transit-supported", text_of(facts.encrypts_in_transit), facts.is_complete());
    if (facts.local_nvme_gb > 0 || !facts.is_complete()) {
        sheet.set_figure("local-nvme", facts.local_nvme_gb);
    }
    sheet.leave_open("tenancy");
    if (sheet.provisioner == Provisioner::Karpenter) {
        sheet.unknown.emplace_back("karpenter.k8s.aws/nitro-sandbox");
    }
}

/// The parts of `Standard_NC24ads_A100_v4`.
struct AzureSize {
    std::string_view family;    ///< NC
    std::string_view features;  ///< ads
    std::string accelerator;    ///< A100; many names have none.
    std::string_view version;   ///< 4; empty in the first.
};

std::optional<AzureSize> parse_azure_size(std::string_view name) {
    const auto words = split(name, '_');
    if (words.size() < 2 || words[0] != "Standard") {
        return std::nullopt;
    }
    std::string_view rest = words[1];
    AzureSize size{.family = take(rest, is_upper)};
    if (size.family.empty() || take(rest, is_digit).empty()) {
        return std::nullopt;
    }
    take(rest, [](char c) { return c == '-' || is_digit(c); });  // The vCPUs of a constrained size.
    size.features = rest;
    for (std::size_t i = 2; i < words.size(); ++i) {
        const std::string_view word = words[i];
        if (word.size() == 2 && word[0] == 'v' && is_digit(word[1])) {
            size.version = word.substr(1);
        } else if (std::ranges::any_of(word, is_digit) && is_upper(word[0])) {
            size.accelerator = std::string(words[i - 1] == "xl" ? "xl_" : "").append(word);
        }
    }
    return size;
}

void add_azure_name(std::string_view name, const AzureSize& size, Sheet& sheet) {
    std::string series = std::string(size.family).append(size.features);
    if (!size.version.empty()) {
        series.append("_v").append(size.version);
    }
    sheet.set("name", name);
    sheet.set("family", size.family.substr(0, 1));
    sheet.set("series", series);
    sheet.set("version", size.version.empty() ? "1" : size.version);
}

void add_azure_labels(const catalog::Machine& machine, const catalog::Model& model, Sheet& sheet) {
    if (const auto size = parse_azure_size(machine.name)) {
        add_azure_name(machine.name, *size, sheet);
        sheet.set("storage-premium-capable", text_of(contains(size->features, "s")));
        if (!size->accelerator.empty()) {
            sheet.set("gpu-name", size->accelerator);
        }
    }
    sheet.set("gpu-manufacturer", catalog::vendors[model.vendor]);
    sheet.set_figure("gpu-count", machine.count);
    for (const auto& [name, figure] :
         {std::pair{"cpu", machine.cpus}, std::pair{"memory", machine.memory_gib * 1024}}) {
        sheet.set_figure(name, figure);
        // AKS repeats these two in its own domain.
        std::string twin = std::string("kubernetes.azure.com/sku-").append(name);
        if (figure > 0) {
            sheet.labels[twin] = std::to_string(figure);
        } else {
            sheet.unknown.push_back(std::move(twin));
        }
    }
    for (const std::string_view name : {"networking-accelerated", "storage-ultra-ssd",
                                        "storage-ephemeralos-maxsize", "hyperv-generation"}) {
        sheet.leave_open(name);
    }
}

Sheet sheet_of(const catalog::Machine& machine, const catalog::Model& model, Provisioner provisioner) {
    Sheet sheet{provisioner,
                {{std::string(kube::instance_type_label), std::string(machine.name)},
                 {std::string(kube::arch_label), std::string(catalog::archs[machine.arch])},
                 {std::string(kube::os_label), "linux"}}};
    if (provisioner == Provisioner::Azure) {
        if (machine.platform == catalog::Platform::Aks) {
            add_azure_labels(machine, model, sheet);
        }
    } else if (machine.platform == catalog::Platform::Eks &&
               machine.standing != catalog::Standing::HyperPod) {
        add_ec2_labels(machine, model, sheet);
    }
    return sheet;
}

const catalog::Model& model_of(const catalog::Machine& machine, const catalog::Catalog& catalog) {
    static const catalog::Model nameless;
    const auto found = std::ranges::find(catalog.models(), machine.model, &catalog::Model::name);
    return found == catalog.models().end() ? nameless : *found;
}

}  // namespace

std::string_view label_stem(Provisioner provisioner) {
    return stems[provisioner];
}

bool is_ec2_accelerator(const catalog::Model& model) {
    return model.vendor == Vendor::Neuron || model.vendor == Vendor::Qualcomm;
}

kube::Labels machine_labels(const catalog::Machine& machine, const catalog::Model& model,
                            Provisioner provisioner) {
    return sheet_of(machine, model, provisioner).labels;
}

kube::Labels machine_labels(const catalog::Machine& machine, const catalog::Catalog& catalog,
                            Provisioner provisioner) {
    return machine_labels(machine, model_of(machine, catalog), provisioner);
}

Strings unknown_labels(const catalog::Machine& machine, const catalog::Catalog& catalog,
                       Provisioner provisioner) {
    return sheet_of(machine, model_of(machine, catalog), provisioner).unknown;
}

std::map<std::string, std::int64_t, std::less<>> expected_devices(const catalog::Machine& machine,
                                                                  const catalog::Model& model) {
    std::map<std::string, std::int64_t, std::less<>> devices;
    // EC2 counts a part of a GPU as none.
    if (is_among(model.vendor, known_vendors) &&
        (machine.divisor == 1 || machine.platform != catalog::Platform::Eks)) {
        devices.emplace(describe(model.vendor).key, machine.count);
    }
    if (const auto cores = catalog::neuron_cores(model)) {
        devices.emplace(describe(Vendor::Neuron).other_key, machine.count * cores->physical);
    }
    if (machine.efa > 0) {
        devices.emplace(catalog::efa_key, machine.efa);
    }
    return devices;
}

kube::Labels labels_of_name(std::string_view machine_type, Provisioner provisioner) {
    Sheet sheet{provisioner, {{std::string(kube::instance_type_label), std::string(machine_type)}}};
    if (provisioner != Provisioner::Azure) {
        read_ec2_name(machine_type, sheet);
    } else if (const auto size = parse_azure_size(machine_type)) {
        add_azure_name(machine_type, *size, sheet);
    }
    return std::move(sheet.labels);
}

}  // namespace gpuspec::platform
