#include "gpuspec/catalog/accelerators.hpp"

#include "model_tables.hpp"

namespace gpuspec::catalog {
namespace {

bool is_separator(char c) {
    return c == ' ' || c == '-' || c == '_';
}

char lower(char c) {
    return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
}

std::string folded(std::string_view spelling) {
    std::string out;
    for (const char c : spelling) {
        if (!is_separator(c)) {
            out += lower(c);
        }
    }
    return out;
}

/// Compares without allocating: a lookup may try every spelling in the catalog.
bool folds_to(std::string_view spelling, std::string_view wanted) {
    std::size_t at = 0;
    for (const char c : spelling) {
        if (is_separator(c)) {
            continue;
        }
        if (at == wanted.size() || lower(c) != wanted[at]) {
            return false;
        }
        ++at;
    }
    return at == wanted.size();
}

bool any_folds_to(const Strings& spellings, std::string_view wanted) {
    return std::any_of(spellings.begin(), spellings.end(),
                       [&](const std::string& s) { return folds_to(s, wanted); });
}

bool has_name(const Model& model, std::string_view wanted) {
    return folds_to(model.name, wanted) || any_folds_to(model.aliases, wanted);
}

bool has_platform_name(const Model& model, std::string_view wanted) {
    return any_folds_to(model.gke_types, wanted) || folds_to(model.karpenter, wanted) ||
           folds_to(model.flyte, wanted);
}

/// With or without its first word, which older drivers left out.
bool is_named(const Product& product, std::string_view wanted) {
    return folds_to(product.name, wanted) ||
           folds_to(std::string_view(product.name).substr(product.name.find(' ') + 1), wanted);
}

bool has_product(const Model& model, std::string_view wanted) {
    return std::ranges::any_of(model.products,
                               [&](const Product& product) { return is_named(product, wanted); });
}

bool has_board_alias(const Model& model, std::string_view wanted) {
    return std::ranges::any_of(model.products,
                               [&](const Product& product) { return any_folds_to(product.aliases, wanted); });
}

/// As the driver or its label spells it, with the same capitals.
bool is_spelt(const Product& product, std::string_view spelling) {
    return product.name.size() == spelling.size() &&
           product_in_label(product.name) == product_in_label(spelling);
}

/// What is left of a folded spelling without each maker's name that it may start with, itself first.
std::vector<std::string_view> without_makers(std::string_view text) {
    std::vector<std::string_view> rests;
    for (const std::string_view prefix :
         {"", "nvidia", "tesla", "nvidiatesla", "amd", "amdinstinct", "intel", "google"}) {
        if (text.starts_with(prefix) && text != prefix) {
            rests.push_back(text.substr(prefix.size()));
        }
    }
    return rests;
}

enum class Spellings { Original, All };

/// Equal for any two spellings that may name one thing.
std::string index_key(std::string_view spelling) {
    std::string key = to_lower(spelling);
    std::erase_if(key, [](char c) { return !is_alnum(c); });
    return key;
}

const Model* search(const Models& models, std::string_view spelling, Spellings spellings) {
    const auto first = [&](auto matches) -> const Model* {
        const auto found = std::ranges::find_if(models, [&](const Model* model) {
            return (model->is_original || spellings == Spellings::All) && matches(*model);
        });
        return found == models.end() ? nullptr : *found;
    };
    const std::string text = folded(spelling);
    // The driver calls only the 94 GB board plain "NVIDIA H100"; Flyte's `nvidia-h100` is the 80 GB one.
    const Model* model = first([&](const Model& each) {
        return std::ranges::any_of(each.products,
                                   [&](const Product& product) { return is_spelt(product, spelling); });
    });
    for (const std::string_view wanted : without_makers(text)) {
        for (const auto matches : {has_name, has_platform_name, has_product, has_board_alias}) {
            if (model == nullptr && (matches != has_board_alias || spellings == Spellings::All)) {
                model = first([&](const Model& each) { return matches(each, wanted); });
            }
        }
    }
    return model;
}

constexpr std::array<std::pair<std::string_view, int>, 5> amd_compute_modes{
    {{"spx", 1}, {"dpx", 2}, {"tpx", 3}, {"qpx", 4}, {"cpx", 8}}};
constexpr std::array<std::string_view, 4> amd_memory_modes{"_nps1", "_nps2", "_nps4", "_nps8"};

}  // namespace

Strings Model::profiles() const {
    Strings all;
    for (const Product& product : products) {
        if (const MigTable* table = mig_table(product.mig)) {
            for (const MigProfile& profile : table->profiles) {
                append_unique(all, profile.name);
            }
        }
    }
    return all;
}

const Product* Model::product_with(std::string_view profile) const {
    for (const Product& product : products) {
        if (profile.empty() ||
            (product.mig != MigCard::None && mig_table(product.mig)->find(profile) != nullptr)) {
            return &product;
        }
    }
    return nullptr;
}

int Model::largest_memory_mib() const {
    int largest = 0;
    for (const Product& product : products) {
        largest = std::max(largest, product.memory_mib);
    }
    return largest > 0 ? largest : memory_gb * 1024;
}

NamedBoards Model::boards_named(std::string_view spelling) const {
    for (const Product& product : products) {
        if (is_spelt(product, spelling)) {
            return {{product.name}};
        }
    }
    const std::string text = folded(spelling);
    for (const std::string_view wanted : without_makers(text)) {
        // A model's other names stand for all its boards, even where one board is called the same.
        const bool is_models = has_name(*this, wanted) || has_platform_name(*this, wanted);
        NamedBoards named;
        for (const Product& product : products) {
            if (any_folds_to(product.aliases, wanted) || (!is_models && is_named(product, wanted))) {
                named.products.push_back(product.name);
            }
        }
        for (const std::string& type : gke_types) {
            if (gke_types.size() > 1 && folds_to(type, wanted)) {
                named.gke_type = type;
            }
        }
        if (is_models || !named.products.empty()) {
            return named;
        }
    }
    return {};
}

Strings names_of(const Models& models) {
    Strings names;
    for (const Model* model : models) {
        names.push_back(model->name);
    }
    return names;
}

Catalog::Catalog() : models_(built_in_models()), built_in_count_(models_.size()) {}

Models Catalog::candidates(std::string_view spelling) const {
    std::set<std::size_t> own;
    if (last_declared_) {
        own.insert(*last_declared_);
    }
    const std::string text = folded(spelling);
    for (const std::string_view wanted : without_makers(text)) {
        const std::string key = index_key(wanted);
        for (auto at = own_spellings_.lower_bound({key, 0}); at != own_spellings_.end() && at->first == key;
             ++at) {
            own.insert(at->second);
        }
    }
    Models found;
    found.reserve(built_in_count_ + own.size());
    for (std::size_t index = 0; index < built_in_count_; ++index) {
        found.push_back(&models_[index]);
    }
    for (const std::size_t index : own) {
        found.push_back(&models_[index]);
    }
    return found;
}

const Model* Catalog::find(std::string_view spelling) const {
    const Model* original = find_original(spelling);
    return original != nullptr ? original : search(candidates(spelling), spelling, Spellings::All);
}

const Model* Catalog::find_original(std::string_view spelling) const {
    return search(candidates(spelling), spelling, Spellings::Original);
}

Models Catalog::with_profile(std::string_view profile) const {
    Models found;
    for (const Model& model : models_) {
        if (model.has_profile(profile)) {
            found.push_back(&model);
        }
    }
    return found;
}

Strings Catalog::names() const {
    Strings all;
    for (const Model& model : models_) {
        all.push_back(model.name);
        if (!model.aliases.empty() && model.aliases.front().size() < model.name.size()) {
            all.push_back(model.aliases.front());
        }
    }
    return all;
}

void Catalog::index_last_declared() {
    if (!last_declared_) {
        return;
    }
    const Model& model = models_[*last_declared_];
    Strings spellings = model.aliases;
    spellings.push_back(model.name);
    spellings.insert(spellings.end(), model.gke_types.begin(), model.gke_types.end());
    for (const Product& product : model.products) {
        spellings.push_back(product.name);
        spellings.push_back(product.name.substr(product.name.find(' ') + 1));
        spellings.insert(spellings.end(), product.aliases.begin(), product.aliases.end());
    }
    for (const std::string& spelling : spellings) {
        own_spellings_.emplace(index_key(spelling), *last_declared_);
    }
    last_declared_.reset();
}

Model& Catalog::declare(std::string_view name) {
    index_last_declared();
    const Model* known = find_original(name);
    const auto is_it = [&](const Model& each) {
        return known != nullptr ? &each == known : each.name == name;
    };
    const auto end =
        known != nullptr ? models_.end() : models_.begin() + static_cast<std::ptrdiff_t>(built_in_count_);
    const auto found = std::find_if(models_.begin(), end, is_it);
    const std::size_t index =
        found != end ? static_cast<std::size_t>(found - models_.begin()) : models_.size();
    if (index == models_.size()) {
        models_.push_back({.name = std::string(name), .key = std::string(describe(Vendor::Nvidia).key)});
    }
    if (index >= built_in_count_) {
        last_declared_ = index;
    }
    models_[index].is_original = true;
    return models_[index];
}

const Catalog& built_in() {
    static const Catalog catalog;
    return catalog;
}

std::string product_in_label(std::string_view product) {
    std::string label;
    bool after_space = false;
    for (const char c : product) {
        if (is_alnum(c) || c == '-' || c == '_' || c == '.') {
            if (after_space && !label.empty()) {
                label += '-';
            }
            label += c;
            after_space = false;
        }
        after_space = after_space || c == ' ';
    }
    return label;
}

int amd_partition_count(std::string_view mode) {
    for (const auto& [compute, count] : amd_compute_modes) {
        if (mode.starts_with(compute) && is_among(mode.substr(compute.size()), amd_memory_modes)) {
            return count;
        }
    }
    return 0;
}

Strings amd_partition_modes() {
    Strings modes;
    for (const auto& compute : amd_compute_modes) {
        for (const std::string_view memory : amd_memory_modes) {
            modes.push_back(std::string(compute.first).append(memory));
        }
    }
    return modes;
}

bool has_amd_partitions(const Model& model) {
    return model.vendor == Vendor::Amd && model.family != "cdna" && model.family != "cdna2" &&
           !model.family.starts_with("rdna");
}

}  // namespace gpuspec::catalog
