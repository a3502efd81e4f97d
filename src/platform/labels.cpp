#include "gpuspec/platform/labels.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::platform {
namespace {

using catalog::Model;
using catalog::Vendor;

constexpr std::string_view shared_mark = "-SHARED";
constexpr std::string_view mig_mark = "-MIG-";

Strings one_or_none(const std::string& value) {
    return value.empty() ? Strings() : Strings{value};
}

template <Vendor Maker>
Strings product_values(const Model& model) {
    Strings values;
    for (const catalog::Product& product : model.products) {
        if (model.vendor == Maker) {
            values.push_back(catalog::product_in_label(product.name));
        }
    }
    return values;
}

template <bool IsTpu>
Strings gke_values(const Model& model) {
    return (model.vendor == Vendor::Tpu) == IsTpu ? model.gke_types : Strings();
}

template <bool IsNeuron>
Strings karpenter_values(const Model& model) {
    return (model.vendor == Vendor::Neuron) == IsNeuron ? one_or_none(model.karpenter) : Strings();
}

Strings flyte_values(const Model& model) {
    return one_or_none(model.flyte);
}

Strings device_id_values(const Model& model) {
    return model.device_ids;
}

Strings azure_values(const Model& model) {
    const bool is_offered = !catalog::machines_with(Platform::Aks, model.name).empty();
    return one_or_none(is_offered ? model.name.substr(0, model.name.find('-')) : "");
}

Strings machine_values(const Model& model) {
    Strings names;
    for (const catalog::Machine& machine : catalog::machines()) {
        if (machine.model == model.name && machine.divisor == 1) {
            names.emplace_back(machine.name);
        }
    }
    return names;
}

struct ModelLabel {
    std::string_view key;
    Strings (*values)(const Model&);
};

constexpr ModelLabel model_labels[] = {
    {product_label, product_values<Vendor::Nvidia>},
    {gke_model_label, gke_values<false>},
    {tpu_model_label, gke_values<true>},
    {kube::instance_type_label, machine_values},
    {"beta.kubernetes.io/instance-type", machine_values},
    {"karpenter.k8s.aws/instance-gpu-name", karpenter_values<false>},
    {"eks.amazonaws.com/instance-gpu-name", karpenter_values<false>},
    {"karpenter.k8s.aws/instance-accelerator-name", karpenter_values<true>},
    {"karpenter.azure.com/sku-gpu-name", azure_values},
    {"k8s.amazonaws.com/accelerator", flyte_values},
    {amd_product_label, product_values<Vendor::Amd>},
    {amd_device_label, device_id_values},
    {intel_product_label, product_values<Vendor::Intel>},
};

const ModelLabel* find_label(std::string_view key) {
    const bool is_mig_product = key.starts_with(catalog::mig_key_prefix) && key.ends_with(product_suffix);
    for (const ModelLabel& row : model_labels) {
        if (row.key == (is_mig_product ? product_label : key)) {
            return &row;
        }
    }
    return nullptr;
}

std::string canonical_profile(std::string_view text) {
    const auto profile = catalog::ProfileName::parse(text);
    return profile ? profile->to_string() : std::string(text);
}

void read_product(std::string_view value, const catalog::Catalog& catalog, LabelMeaning& meaning) {
    const std::string_view bare = bare_product(value);
    meaning.is_shared = value.ends_with(shared_mark);
    value.remove_suffix(meaning.is_shared ? shared_mark.size() : 0);
    if (value.size() > bare.size()) {
        meaning.partition = canonical_profile(value.substr(bare.size() + mig_mark.size()));
    }
    for (const Model& model : catalog.models()) {
        for (const catalog::Product& product : model.products) {
            if (product.name.size() >= bare.size() &&
                product.name.back() == (bare.empty() ? '\0' : bare.back()) &&
                catalog::product_in_label(product.name) == bare) {
                meaning.models.push_back(&model);
                meaning.product = &product;
            }
        }
    }
}

void narrow(std::optional<catalog::Models>& models, const catalog::Models& allowed) {
    if (models) {
        std::erase_if(*models, [&](const Model* model) { return !is_among(model, allowed); });
    } else {
        models = allowed;
    }
}

/// The values of one requirement are alternatives: only what all of them say holds.
void read_requirement(const kube::Requirement& requirement, const catalog::Catalog& catalog,
                      SelectedHardware& hardware) {
    std::vector<LabelMeaning> meanings;
    for (const std::string& value : requirement.values) {
        meanings.push_back(read_label(requirement.key, value, catalog));
    }
    const auto all = [&](auto has) { return std::all_of(meanings.begin(), meanings.end(), has); };
    const bool names_models = all([](const LabelMeaning& m) { return !m.models.empty(); });
    const bool names_partitions = all([](const LabelMeaning& m) { return !m.partition.empty(); });
    catalog::Models models;
    for (const LabelMeaning& meaning : meanings) {
        for (const Model* model : meaning.models) {
            append_unique(models, model);
        }
        if (names_models && meaning.machine != nullptr) {
            hardware.machines.push_back(meaning.machine);
            hardware.platform = meaning.machine->platform;
        }
        if (names_models && meaning.product != nullptr) {
            append_unique(hardware.products, meaning.product);
        }
        if (names_partitions) {
            append_unique(hardware.partitions, meaning.partition);
        }
    }
    if (names_models) {
        narrow(hardware.models, models);
    }
    hardware.has_unknown_model =
        hardware.has_unknown_model || (!names_models && is_model_label(requirement.key));
    hardware.is_shared = hardware.is_shared || all([](const LabelMeaning& m) { return m.is_shared; });
    if (meanings.size() == 1) {
        hardware.sharing = meanings[0].sharing ? meanings[0].sharing : hardware.sharing;
        hardware.clients = meanings[0].clients ? meanings[0].clients : hardware.clients;
    }
}

}  // namespace

std::optional<Strings> label_values(std::string_view label, const Model& model) {
    const ModelLabel* row = find_label(label);
    return row != nullptr ? std::optional(row->values(model)) : std::nullopt;
}

bool is_model_label(std::string_view label) {
    return find_label(label) != nullptr;
}

bool is_hardware_label(std::string_view label) {
    static constexpr std::array<std::string_view, 14> prefixes{"nvidia.com/gpu.",
                                                               "nvidia.com/mig",
                                                               "nvidia.com/mps.",
                                                               "amd.com/gpu.",
                                                               amd_partition_label,
                                                               gke_model_label,
                                                               "cloud.google.com/gke-gpu-",
                                                               gke_clients_label,
                                                               "cloud.google.com/gke-tpu-",
                                                               "karpenter.k8s.aws/instance-gpu-",
                                                               "eks.amazonaws.com/instance-gpu-",
                                                               "karpenter.azure.com/sku-gpu-",
                                                               "kubernetes.azure.com/accelerator",
                                                               "k8s.amazonaws.com/gpu-"};
    return is_model_label(label) ||
           std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return label.starts_with(prefix); });
}

std::optional<Platform> platform_of_label(std::string_view label) {
    if (label.starts_with("cloud.google.com/")) {
        return Platform::Gke;
    }
    if (label.starts_with("eks.amazonaws.com/") || label.starts_with("karpenter.k8s.aws/") ||
        label.starts_with("alpha.eksctl.io/")) {
        return Platform::Eks;
    }
    return label.starts_with("kubernetes.azure.com/") || label.starts_with("karpenter.azure.com/")
               ? std::optional(Platform::Aks)
               : std::nullopt;
}

std::string product_label_value(std::string_view product, std::string_view profile, bool is_shared) {
    return fmt::format("{}{}{}{}", catalog::product_in_label(product), profile.empty() ? "" : mig_mark,
                       catalog::profile_in_label(profile), is_shared ? shared_mark : "");
}

std::string_view bare_product(std::string_view value) {
    value.remove_suffix(value.ends_with(shared_mark) ? shared_mark.size() : 0);
    return value.substr(0, value.find(mig_mark));
}

LabelMeaning read_label(std::string_view label, std::string_view value, const catalog::Catalog& catalog) {
    LabelMeaning meaning;
    const bool is_nvidia = label.starts_with("nvidia.com/");
    if (const ModelLabel* row = find_label(label); row != nullptr && row->key == product_label) {
        read_product(value, catalog, meaning);
    } else if (row != nullptr && row->values == machine_values) {
        meaning.machine = catalog::find_machine(value);
        meaning.models = meaning.machine != nullptr ? catalog::Models{catalog.find(meaning.machine->model)}
                                                    : catalog::Models();
    } else if (row != nullptr) {
        for (const Model& model : catalog.models()) {
            if (is_among(value, row->values(model))) {
                meaning.models.push_back(&model);
            }
        }
    } else if (label == gke_partition_label || label == tpu_topology_label || label == amd_partition_label) {
        meaning.partition = canonical_profile(value);
    } else if (label == gke_sharing_label || (is_nvidia && label.ends_with(sharing_suffix))) {
        meaning.sharing = (is_nvidia ? spec::sharings : gke_sharings).find(value);
        meaning.is_shared = meaning.sharing > spec::Sharing::None;
    } else if (label == gke_clients_label || (is_nvidia && label.ends_with(replicas_suffix))) {
        meaning.is_shared = parse_integer(value) > (is_nvidia ? 1 : 0);
        meaning.clients = meaning.is_shared ? parse_integer(value) : std::nullopt;
    }
    return meaning;
}

SelectedHardware read_term(const kube::Term& term, const catalog::Catalog& catalog) {
    SelectedHardware hardware;
    for (const kube::Requirement& requirement : term) {
        if (requirement.op == kube::Operator::In && !requirement.values.empty() &&
            is_hardware_label(requirement.key)) {
            read_requirement(requirement, catalog, hardware);
        }
        const auto cloud = platform_of_label(requirement.key);
        if (cloud && (requirement.op == kube::Operator::In || requirement.op == kube::Operator::Exists)) {
            hardware.platform = cloud;
        }
    }
    // Only the memory tells Karpenter's two `a100` apart.
    for (const kube::Requirement& requirement : term) {
        if (hardware.models && hardware.models->size() > 1 &&
            requirement.key.ends_with("/instance-gpu-memory")) {
            std::erase_if(*hardware.models, [&](const Model* model) {
                const std::string memory = std::to_string(model->largest_memory_mib());
                return model->karpenter == "a100" && !requirement.accepts(&memory);
            });
        }
    }
    return hardware;
}

}  // namespace gpuspec::platform
