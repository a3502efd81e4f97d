#pragma once

#include "gpuspec/verdict/judge.hpp"

// Snapshots and workloads in a line or two of YAML each, and the verdicts that they lead to.
namespace gpuspec::verdict::test {

/// Each function gives one YAML document. Its last arguments are the insides of flow maps or lists.
std::string node(std::string_view name, std::string_view allocatable, std::string_view metadata = "");
std::string pod(std::string_view name, std::string_view spec, std::string_view metadata = "");
std::string deployment(std::string_view name, int replicas, std::string_view spec);

/// The `containers` of a pod spec: one, with those limits.
std::string limits(std::string_view amounts);

struct Trial {
    /// The workloads' documents may include claims and templates.
    Trial(const std::string& snapshot, const std::string& workloads,
          Judge::Company company = Judge::Company::Alone);

    /// For each workload, as "busy 1/2 on a, b": replicas placed and wanted, and the nodes that are open.
    std::string verdicts;
    std::string reason;  ///< Of the last one.
    Strings rules;       ///< Of the findings.
};

}  // namespace gpuspec::verdict::test
