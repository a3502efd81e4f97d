// What the catalog proves about the machines that a NodePool's requirements leave.
#pragma once

#include "gpuspec/kube/value_set.hpp"
#include "gpuspec/platform/karpenter.hpp"

namespace gpuspec::check {

class PoolMachines {
public:
    /// Built on first use. A site's own models change no label of a cloud's.
    static const PoolMachines& of(platform::Provisioner provisioner);

    /// Whether the label is one that `disproof` looks at.
    [[nodiscard]] bool is_judged(std::string_view key) const;
    /// Why no machine can have such labels, as in "g5 has ...gpu-name=a10g". That takes a closed list of
    /// types, families or GPU names, each of which is known to fail.
    [[nodiscard]] std::optional<std::string> disproof(kube::ValueSets allowed) const;

private:
    /// The labels that are certain, each with its value, or with nothing if it is certainly absent.
    using Facts = std::map<std::string, std::optional<std::string>, std::less<>>;
    using FactsByName = std::map<std::string, Facts, std::less<>>;

    explicit PoolMachines(platform::Provisioner provisioner);

    [[nodiscard]] std::string key(std::string_view name) const;
    void add(const catalog::Machine& machine, const kube::Labels& labels, const Strings& unknown);
    [[nodiscard]] Facts facts_of_name(const std::string& type) const;
    [[nodiscard]] std::optional<std::string> type_misfit(const std::string& type,
                                                         const kube::ValueSets& allowed) const;
    [[nodiscard]] std::optional<std::string> family_misfit(const std::string& family,
                                                           const std::optional<Strings>& sizes,
                                                           const kube::ValueSets& allowed) const;

    platform::Provisioner provisioner_;
    FactsByName types_;
    FactsByName families_;  ///< What a size that a family gains later has too.
    FactsByName devices_;   ///< By the name of a GPU, or of one of AWS's own chips.
};

}  // namespace gpuspec::check
