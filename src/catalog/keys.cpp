#include "gpuspec/catalog/keys.hpp"

#include "gpuspec/catalog/near_keys.hpp"
#include "gpuspec/core/slips.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::catalog {
namespace {

struct KeyRow {
    std::string_view key;
    Vendor vendor;
    KeyRole role = KeyRole::Devices;
    KeyUnit unit = KeyUnit::Count;
};

/// The keys of the allocators that share NVIDIA GPUs.
constexpr KeyRow share_keys[] = {
    {hami_memory_key, Vendor::Nvidia, KeyRole::HamiSetting, KeyUnit::Mebibytes},
    {hami_percentage_key, Vendor::Nvidia, KeyRole::HamiSetting, KeyUnit::Percent},
    {hami_cores_key, Vendor::Nvidia, KeyRole::HamiSetting, KeyUnit::Percent},
    {hami_priority_key, Vendor::Nvidia, KeyRole::HamiSetting},
    {volcano_count_key, Vendor::Nvidia, KeyRole::Volcano},
    {volcano_memory_key, Vendor::Nvidia, KeyRole::Volcano, KeyUnit::Mebibytes},
    {volcano_cores_key, Vendor::Nvidia, KeyRole::Volcano, KeyUnit::Percent},
};

const std::vector<KeyRow>& key_rows() {
    static const std::vector<KeyRow> all = [] {
        std::vector<KeyRow> rows;
        for (const Vendor vendor : vendors.values()) {
            rows.push_back({describe(vendor).key, vendor});
            if (!describe(vendor).other_key.empty()) {
                rows.push_back({describe(vendor).other_key, vendor});
            }
        }
        rows.insert(rows.end(), std::begin(share_keys), std::end(share_keys));
        return rows;
    }();
    return all;
}

constexpr std::string_view amd_domain = "amd.com/";

/// Real keys of other plugins, or names that sites choose, which lie close to one above.
constexpr std::string_view similar_real_keys[] = {"volcano.sh/gpu-number", "volcano.sh/gpu-memory",
                                                  "nvidia.com/vgpumem", "nvidia.com/vgpucores"};

// Sources: the device config of HAMi's chart, and Intel's GPU plugin and its labeller.
// clang-format off
constexpr std::string_view undescribed_keys[] = {
    "amd.com/gpumem", "amd.com/gpucores",
    "birentech.com/gpu",
    "cambricon.com/vmlu", "cambricon.com/mlu.smlu.vmemory", "cambricon.com/mlu.smlu.vcore",
    "enflame.com/gcu", "enflame.com/drs-gcu", "enflame.com/gcu-memory", "enflame.com/gcu-core",
    "gpu.intel.com/dxg", "gpu.intel.com/millicores", "gpu.intel.com/memory.max", "gpu.intel.com/tiles",
    "gpu.intel.com/monitoring", "gpu.intel.com/i915_monitoring", "gpu.intel.com/xe_monitoring",
    "huawei.com/Ascend310P", "huawei.com/Ascend310P-memory", "huawei.com/Ascend310P-core",
    "huawei.com/Ascend910A", "huawei.com/Ascend910A-memory", "huawei.com/Ascend910A-core",
    "huawei.com/Ascend910B2", "huawei.com/Ascend910B2-memory", "huawei.com/Ascend910B2-core",
    "huawei.com/Ascend910B3", "huawei.com/Ascend910B3-memory", "huawei.com/Ascend910B3-core",
    "huawei.com/Ascend910B4", "huawei.com/Ascend910B4-memory", "huawei.com/Ascend910B4-core",
    "huawei.com/Ascend910B4-1", "huawei.com/Ascend910B4-1-memory", "huawei.com/Ascend910B4-1-core",
    "huawei.com/Ascend910C", "huawei.com/Ascend910C-memory", "huawei.com/Ascend910C-core",
    "hygon.com/dcunum", "hygon.com/dcumem", "hygon.com/dcucores",
    "iluvatar.ai/BI-V100-vgpu", "iluvatar.ai/BI-V100.vMem", "iluvatar.ai/BI-V100.vCore",
    "iluvatar.ai/BI-V150-vgpu", "iluvatar.ai/BI-V150.vMem", "iluvatar.ai/BI-V150.vCore",
    "iluvatar.ai/MR-V100-vgpu", "iluvatar.ai/MR-V100.vMem", "iluvatar.ai/MR-V100.vCore",
    "iluvatar.ai/MR-V50-vgpu", "iluvatar.ai/MR-V50.vMem", "iluvatar.ai/MR-V50.vCore",
    "kunlunxin.com/xpu", "kunlunxin.com/vxpu", "kunlunxin.com/vxpu-memory",
    "metax-tech.com/gpu", "metax-tech.com/sgpu", "metax-tech.com/vcore", "metax-tech.com/vmemory",
    "mthreads.com/vgpu", "mthreads.com/sgpu-memory", "mthreads.com/sgpu-core",
    "vastaitech.com/va",
};
// clang-format on

/// These go on with the name of a model, and there are more models than the list above has.
constexpr std::string_view undescribed_prefixes[] = {"huawei.com/Ascend", "iluvatar.ai/"};

/// From the real key, from its name alone, or from its company and its name.
std::size_t distance_of_keys(std::string_view written, std::string_view real) {
    const std::string letters = letters_and_digits(written);
    const std::string name = letters_and_digits(real.substr(real.find('/')));
    return std::min({edit_distance(letters, letters_and_digits(real)), edit_distance(letters, name),
                     edit_distance(letters, letters_and_digits(real.substr(0, real.find('.'))) + name)});
}

/// A short name with another letter (`vgpu`, `npu`) may well be another device, so only some typos count
/// there.
bool is_typo_of_name(std::string_view written, std::string_view real) {
    const std::string a = letters_and_digits(written);
    const std::string b = letters_and_digits(real);
    if (a == b || a == b + "s" || (b.ends_with("mem") && a == b + "ory")) {
        return true;
    }
    const std::size_t distance = edit_distance(a, b);
    if (b.size() > 3) {
        return distance <= (b.size() > 10 ? 2 : 1);
    }
    return distance == 1 && ((a.size() == b.size() - 1 && b.size() > 2) || a == b + b.back() ||
                             std::is_permutation(a.begin(), a.end(), b.begin(), b.end()));
}

bool is_typo_of_domain(std::string_view written, std::string_view real) {
    const std::string lower = to_lower(written);
    const auto words = split(real, '.');
    const std::string_view company = words[words.size() - 2];
    const bool names_company =
        is_among(company, split(lower, '.')) || (company == "amazon" && lower.starts_with("aws"));
    return names_company || (real.size() > 8 && edit_distance(lower, real) <= 2);
}

/// Another first letter (`vgpu`, `sgpu`) or another model number (`Ascend910B`) makes another device.
bool is_same_word(std::string_view written, std::string_view real) {
    const auto number_of = [](std::string_view word) {
        return word.substr(std::min(word.find_first_of("0123456789"), word.size()));
    };
    return written == real || (real.size() > 2 && written.starts_with(real.front()) &&
                               number_of(written) == number_of(real) && is_typo_of_name(written, real));
}

/// These vendors have more keys than gpuspec lists, so a slip must keep every word of a listed one.
std::optional<std::string> intended_undescribed_key(std::string_view key) {
    const auto spaced = [](std::string_view text) {
        std::string words = to_lower(text);
        std::ranges::replace_if(words, [](char c) { return !is_alnum(c); }, ' ');
        return words;
    };
    const std::string written = spaced(key);
    for (const std::string_view real : undescribed_keys) {
        if (written.starts_with(real.front()) &&
            std::ranges::equal(split(written, ' '), split(spaced(real), ' '), is_same_word)) {
            return std::string(real);
        }
    }
    return std::nullopt;
}

std::optional<std::string> intended_mig_key(std::string_view key) {
    const std::string lower = replace_all(to_lower(key), "_", "-");
    const auto slash = lower.find('/');
    if (slash != std::string::npos && !is_typo_of_domain(lower.substr(0, slash), "nvidia.com")) {
        return std::nullopt;
    }
    std::string_view name = std::string_view(lower).substr(slash + 1);
    const bool is_shared = name.ends_with(shared_suffix);
    if (is_shared) {
        name.remove_suffix(shared_suffix.size());
    }
    const std::string_view lead = name.substr(0, name.find_first_of("0123456789"));
    if (!is_among(letters_and_digits(lead), Strings{"mig", "gpumig", ""})) {
        return std::nullopt;
    }
    std::string profile = replace_all(replace_all(name.substr(lead.size()), "g-", "g."), "gb-gfx", "gb.gfx");
    if (profile.ends_with('g')) {
        profile += 'b';
    }
    if (const auto unit = profile.find('g');
        unit != std::string::npos && unit + 1 < profile.size() && is_digit(profile[unit + 1])) {
        profile.insert(unit + 1, ".");
    }
    const auto parsed = ProfileName::parse(profile);
    return parsed ? std::optional(mig_key(parsed->to_string()).append(is_shared ? shared_suffix : ""))
                  : std::nullopt;
}

}  // namespace

std::string mig_key(std::string_view profile) {
    return std::string(mig_key_prefix) + profile_in_label(profile);
}

std::string partition_key(Vendor vendor, std::string_view partition) {
    return describe(vendor).partitioning == Partitioning::Mode ? std::string(amd_domain).append(partition)
                                                               : mig_key(partition);
}

std::optional<KeyInfo> describe_key(std::string_view key) {
    const bool is_shared = key.ends_with(shared_suffix);
    for (const KeyRow& row : key_rows()) {
        if (row.key == key) {
            return KeyInfo{row.vendor, row.role, "", is_shared,
                           key.ends_with("core") ? KeyUnit::Cores : row.unit};
        }
    }
    if (key.starts_with(mig_key_prefix)) {
        if (is_shared) {
            key.remove_suffix(shared_suffix.size());
        }
        const auto profile = ProfileName::parse(key.substr(std::min(mig_key_prefix.size(), key.size())));
        if (profile && mig_key(profile->to_string()) == key) {
            return KeyInfo{.partition = profile->to_string(), .is_shared = is_shared};
        }
    }
    if (key.starts_with(amd_domain) && amd_partition_count(key.substr(amd_domain.size())) > 0) {
        return KeyInfo{.vendor = Vendor::Amd, .partition = std::string(key.substr(amd_domain.size()))};
    }
    return std::nullopt;
}

bool is_undescribed_key(std::string_view key) {
    return is_among(key, undescribed_keys) ||
           std::ranges::any_of(undescribed_prefixes,
                               [&](std::string_view prefix) { return key.starts_with(prefix); });
}

std::optional<std::string> intended_key(std::string_view key) {
    constexpr std::size_t longest_key = 100;
    if (key.size() > longest_key || describe_key(key) || is_among(key, similar_real_keys) ||
        is_among(key, undescribed_keys)) {
        return std::nullopt;
    }
    const auto slash = key.rfind('/');
    for (const KeyRow& row : key_rows()) {
        const std::string_view domain = row.key.substr(0, row.key.find('/'));
        const std::string_view name = row.key.substr(domain.size() + 1);
        const std::string bare = letters_and_digits(key);
        const bool is_typo = slash == std::string_view::npos
                                 ? is_typo_of_name(key, name) || bare == letters_and_digits(row.key) ||
                                       bare == letters_and_digits(split(domain, '.')[0]).append(name)
                                 : is_typo_of_domain(key.substr(0, slash), domain) &&
                                       is_typo_of_name(key.substr(slash + 1), name);
        if (is_typo) {
            return std::string(row.key);
        }
    }
    if (auto meant = intended_undescribed_key(key)) {
        return meant;
    }
    return intended_mig_key(key);
}

Strings near_keys(std::string_view key) {
    const auto meant = intended_key(key);
    if (!meant) {
        return {};
    }
    std::vector<std::string_view> all(std::begin(similar_real_keys), std::end(similar_real_keys));
    all.insert(all.end(), std::begin(undescribed_keys), std::end(undescribed_keys));
    std::ranges::transform(key_rows(), std::back_inserter(all), &KeyRow::key);
    Strings keys{*meant};
    const std::size_t reach = distance_of_keys(key, *meant);
    for (const std::string_view real : all) {
        if (distance_of_keys(key, real) <= reach) {
            append_unique(keys, real);
        }
    }
    return keys;
}

std::optional<std::string_view> successor_of(std::string_view key) {
    const auto* vendor = std::ranges::find(vendor_rows, key, &VendorRow::retired_key);
    return key.empty() || vendor == vendor_rows.end() ? std::nullopt : std::optional(vendor->key);
}

bool mentions_accelerator(std::string_view key) {
    if (key == "cpu" || key == "memory") {
        return false;
    }
    const std::string lower = to_lower(key);
    const std::string_view name = std::string_view(lower).substr(lower.rfind('/') + 1);
    const auto word_at = lower.find("tpu");
    const bool names_tpu = word_at != std::string::npos && (word_at == 0 || !is_lower(lower[word_at - 1]));
    return names_tpu || contains(lower, "gpu") || contains(lower, "neuron") || contains(lower, "gaudi") ||
           contains(lower, "accelerator") || name.starts_with("mig-") || name.starts_with("mig.") ||
           describe_key(key).has_value();
}

}  // namespace gpuspec::catalog
