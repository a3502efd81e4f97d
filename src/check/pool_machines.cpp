#include "pool_machines.hpp"

#include <fmt/core.h>

namespace gpuspec::check {
namespace {

using platform::Provisioner;

// Each of these follows the provisioner's stem.
constexpr std::string_view device_labels[] = {
    "gpu-name",         "gpu-manufacturer",         "gpu-count",        "gpu-memory",
    "accelerator-name", "accelerator-manufacturer", "accelerator-count"};
constexpr std::string_view shape_labels[] = {"name",     "family",     "series", "version",
                                             "category", "generation", "size",   "cpu"};
constexpr std::string_view labels_of_a_size[] = {"size", "cpu", "gpu-count", "accelerator-count"};

/// Keeps what all facts of that name have in common.
template <class Facts>
void merge(std::map<std::string, Facts, std::less<>>& all, const std::string& name, const Facts& facts) {
    std::erase_if(all.try_emplace(name, facts).first->second, [&](const auto& fact) {
        const auto other = facts.find(fact.first);
        return other == facts.end() || other->second != fact.second;
    });
}

template <class Facts>
std::optional<std::string> misfit(const std::string& name, const Facts& facts,
                                  const kube::ValueSets& allowed) {
    for (const auto& [key, value] : facts) {
        const auto set = allowed.find(key);
        if (set != allowed.end() && !(value ? set->second.has(*value) : set->second.allows_absence())) {
            return value ? fmt::format("{} has {}={}", name, key, *value)
                         : fmt::format("{} has no label {}", name, key);
        }
    }
    return std::nullopt;
}

std::optional<Strings> listed(const kube::ValueSets& allowed, std::string_view key) {
    const auto set = allowed.find(key);
    return set != allowed.end() && !set->second.allows_absence() ? set->second.values() : std::nullopt;
}

/// The reason of the first name, if each has one.
template <class Misfit>
std::optional<std::string> misfit_of_all(const std::optional<Strings>& names, Misfit misfit_of) {
    if (!names || names->empty() ||
        !std::ranges::all_of(*names, [&](const std::string& name) { return misfit_of(name).has_value(); })) {
        return std::nullopt;
    }
    return misfit_of(names->front());
}

}  // namespace

const PoolMachines& PoolMachines::of(Provisioner provisioner) {
    static const std::array all{PoolMachines(Provisioner::Karpenter), PoolMachines(Provisioner::AutoMode),
                                PoolMachines(Provisioner::Azure)};
    return all.at(static_cast<std::size_t>(provisioner));
}

PoolMachines::PoolMachines(Provisioner provisioner) : provisioner_(provisioner) {
    const catalog::Catalog& catalog = catalog::built_in();
    const auto cloud = provisioner == Provisioner::Azure ? catalog::Platform::Aks : catalog::Platform::Eks;
    for (const catalog::Machine& machine : catalog::machines()) {
        if (machine.platform == cloud && machine.standing != catalog::Standing::HyperPod) {
            add(machine, platform::machine_labels(machine, catalog, provisioner),
                platform::unknown_labels(machine, catalog, provisioner));
        }
    }
}

std::string PoolMachines::key(std::string_view name) const {
    return std::string(label_stem(provisioner_)).append(name);
}

bool PoolMachines::is_judged(std::string_view key) const {
    const std::string_view stem = label_stem(provisioner_);
    const std::string_view name = key.starts_with(stem) ? key.substr(stem.size()) : "";
    return key == kube::instance_type_label || key == kube::arch_label || is_among(name, device_labels) ||
           is_among(name, shape_labels);
}

void PoolMachines::add(const catalog::Machine& machine, const kube::Labels& labels, const Strings& unknown) {
    Facts facts;
    for (const auto& [label, value] : labels) {
        if (is_judged(label)) {
            facts.emplace(label, value);
        }
    }
    for (const std::string_view name : device_labels) {
        if (!facts.contains(key(name)) && !is_among(key(name), unknown)) {
            facts.emplace(key(name), std::nullopt);
        }
    }
    types_.emplace(machine.name, facts);

    for (const std::string device : {"gpu-", "accelerator-"}) {
        const std::string maker = key(device + "manufacturer");
        if (const auto name = labels.find(key(device + "name"));
            name != labels.end() && labels.contains(maker)) {
            merge(devices_, name->second, Facts{{maker, labels.at(maker)}});
        }
    }
    // Azure's family N has all of its GPUs.
    if (provisioner_ != Provisioner::Azure) {
        facts.erase(std::string(kube::instance_type_label));
        std::erase_if(facts, [&](const auto& fact) {
            const std::string_view name =
                std::string_view(fact.first)
                    .substr(std::min(label_stem(provisioner_).size(), fact.first.size()));
            return fact.second &&
                   (is_among(name, labels_of_a_size) || (name == "gpu-memory" && machine.divisor > 1));
        });
        merge(families_, std::string(kube::value_of(labels, key("family"))), facts);
    }
}

PoolMachines::Facts PoolMachines::facts_of_name(const std::string& type) const {
    const kube::Labels labels = platform::labels_of_name(type, provisioner_);
    Facts facts(labels.begin(), labels.end());
    if (const auto family = families_.find(kube::value_of(labels, key("family")));
        family != families_.end()) {
        facts.insert(family->second.begin(), family->second.end());
    }
    return facts;
}

std::optional<std::string> PoolMachines::type_misfit(const std::string& type,
                                                     const kube::ValueSets& allowed) const {
    if (const auto known = types_.find(type); known != types_.end()) {
        return misfit(type, known->second, allowed);
    }
    if (const catalog::Machine* machine = catalog::find_machine(type)) {
        return fmt::format("{} is a machine of {}", type,
                           machine->standing == catalog::Standing::HyperPod
                               ? "SageMaker HyperPod"
                               : catalog::platform_titles[machine->platform]);
    }
    return misfit(type, facts_of_name(type), allowed);
}

std::optional<std::string> PoolMachines::family_misfit(const std::string& family,
                                                       const std::optional<Strings>& sizes,
                                                       const kube::ValueSets& allowed) const {
    Facts facts = facts_of_name(family + ".any");
    facts.erase(std::string(kube::instance_type_label));
    facts.erase(key("size"));
    if (auto reason = misfit(family, facts, allowed); reason || !families_.contains(family)) {
        return reason;
    }
    return misfit_of_all(sizes,
                         [&](const std::string& size) { return type_misfit(family + "." + size, allowed); });
}

std::optional<std::string> PoolMachines::disproof(kube::ValueSets allowed) const {
    // A name that the catalog lacks may be that of any machine's device.
    for (const char* label : {"gpu-name", "accelerator-name"}) {
        const Strings names = listed(allowed, key(label)).value_or(Strings());
        if (!std::ranges::all_of(names, [&](const std::string& name) { return devices_.contains(name); })) {
            allowed.erase(key(label));
        } else if (auto reason = misfit_of_all(names, [&](const std::string& name) {
                       return misfit("the " + name, devices_.at(name), allowed);
                   })) {
            return reason;
        }
    }
    for (const std::string& label : {std::string(kube::instance_type_label), key("name")}) {
        if (auto reason = misfit_of_all(listed(allowed, label), [&](const std::string& type) {
                return type_misfit(type, allowed);
            })) {
            return reason;
        }
    }
    if (provisioner_ == Provisioner::Azure) {
        return std::nullopt;
    }
    const std::optional<Strings> sizes = listed(allowed, key("size"));
    return misfit_of_all(listed(allowed, key("family")),
                         [&](const std::string& family) { return family_misfit(family, sizes, allowed); });
}

}  // namespace gpuspec::check
