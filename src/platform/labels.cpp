#include "gpuspec/platform/labels.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"

namespace gpuspec::platform {
namespace {

using catalog::Model;

constexpr std::string_view shared_mark = "-SHARED";
constexpr std::string_view mig_mark = "-MIG-";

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
    if (meanings.size() == 1 && meanings[0].sharing) {
        hardware.sharing = meanings[0].sharing;
    }
    if (meanings.size() == 1 && meanings[0].clients) {
        hardware.clients = meanings[0].clients;
    }
}

/// The platform that lists a prefix of the label.
std::optional<Platform> platform_with(std::span<const std::string_view> Description::* prefixes,
                                      std::string_view label) {
    for (const Platform platform : catalog::platforms.values()) {
        for (const std::string_view prefix : describe(platform).*prefixes) {
            if (label.starts_with(prefix)) {
                return platform;
            }
        }
    }
    return std::nullopt;
}

void read_known_label(const NodeLabel& label, std::string_view value, const catalog::Catalog& catalog,
                      LabelMeaning& meaning) {
    switch (label.role) {
    case LabelRole::Model:
        for (const Model& model : catalog.models()) {
            if (is_among(value, label.values(model))) {
                meaning.models.push_back(&model);
            }
        }
        break;
    case LabelRole::Machine:
        meaning.machine = catalog::find_machine(value);
        if (meaning.machine != nullptr) {
            meaning.models = {catalog.find(meaning.machine->model)};
        }
        break;
    case LabelRole::Partition:
        meaning.partition = canonical_profile(value);
        break;
    case LabelRole::Sharing:
        meaning.sharing = describe(platform_of_label(label.key)).plugin.sharings.find(value);
        break;
    case LabelRole::Clients:
        if (const auto clients = parse_integer(value); clients > 0) {
            meaning.clients = clients;
        }
        break;
    case LabelRole::Count:
    case LabelRole::Marker:
    case LabelRole::Driver:
    case LabelRole::Detail:
        break;
    }
}

}  // namespace

const NodeLabel* find_label(std::string_view key) {
    if (key.starts_with(catalog::mig_key_prefix) && key.ends_with(product_suffix)) {
        key = product_label;
    }
    for (const Platform platform : catalog::platforms.values()) {
        for (const NodeLabel& label : describe(platform).labels) {
            if (label.key == key) {
                return &label;
            }
        }
    }
    return nullptr;
}

bool has_role(std::string_view label, LabelRole role) {
    const NodeLabel* known = find_label(label);
    return known != nullptr && known->role == role;
}

std::optional<Strings> label_values(std::string_view label, const Model& model) {
    const NodeLabel* known = find_label(label);
    return known != nullptr && known->values != nullptr ? std::optional(known->values(model)) : std::nullopt;
}

bool is_model_label(std::string_view label) {
    const NodeLabel* known = find_label(label);
    return known != nullptr && known->values != nullptr;
}

bool names_other_model(std::string_view label, std::string_view value, const Strings& wanted) {
    const catalog::Models present = read_label(label, value, catalog::built_in()).models;
    return !present.empty() && std::ranges::all_of(wanted, [&](const std::string& each) {
        const catalog::Models models = read_label(label, each, catalog::built_in()).models;
        return !models.empty() && std::ranges::find_first_of(models, present) == models.end();
    });
}

bool is_hardware_label(std::string_view label) {
    return find_label(label) != nullptr || platform_with(&Description::hardware_prefixes, label);
}

std::optional<Platform> platform_of_label(std::string_view label) {
    return platform_with(&Description::label_domains, label);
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
    const NodeLabel* known = find_label(label);
    const bool follows_key = label.starts_with("nvidia.com/");
    if (known != nullptr && known->key == product_label) {
        read_product(value, catalog, meaning);
    } else if (known != nullptr) {
        read_known_label(*known, value, catalog, meaning);
    } else if (follows_key && label.ends_with(sharing_suffix)) {
        meaning.sharing = spec::sharings.find(value);
    } else if (follows_key && label.ends_with(replicas_suffix) && parse_integer(value) > 1) {
        meaning.clients = parse_integer(value);
    }
    meaning.is_shared = meaning.is_shared || meaning.sharing > spec::Sharing::None || meaning.clients;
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
