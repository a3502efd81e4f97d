#pragma once

#include <functional>

#include "gpuspec/live/live.hpp"
#include "gpuspec/report/report.hpp"
#include "gpuspec/spec/settings.hpp"

// The four jobs, as functions from options to results. They print nothing.
namespace gpuspec::commands {

struct Invocation {
    std::vector<spec::Layer> overrides;  ///< The flags and variables that are settings.
    Strings operands;
    std::string output;  ///< One of the command's formats, or empty for its default.

    Strings files;
    std::string only;
    Strings configs;
    bool no_config = false;

    std::optional<live::Access> live;
    bool pending = false;

    bool explains = false;  ///< Without it, an outcome's explanation may be left out.
    bool write = false;
    bool fix = false;

    Strings ignored;
    Strings excluded;
    std::optional<std::string> baseline;
    std::optional<bool> strict;           ///< Unless it is given, the project file decides.
    std::optional<bool> skips_unrelated;  ///< Unless it is given, only in files that a directory holds.
    std::string stdin_name = "<stdin>";
    bool no_inline_ignore = false;
    bool allow_empty = false;
    bool together = false;
    bool require_fit = false;

    unsigned jobs = 1;
    report::Style style;
    std::optional<std::string> standard_input;  ///< Stands in for the process's, if set.
    /// Called on the calling thread, as work gets done.
    std::function<void(std::string_view task, std::size_t done, std::size_t total)> on_progress;
    /// Gets what kubectl asks of the user, line by line. May be empty.
    std::function<void(std::string_view line)> on_prompt;
};

enum class Status { Passed, Failed, CouldNotRun };

struct Outcome {
    Status status = Status::Passed;
    std::string output;
    Diagnostics diagnostics;  ///< For standard error.
    Strings explanation;
    std::string remark;     ///< A last line for standard error.
    std::string complaint;  ///< Why the command could not run, if no diagnostic says so.
};

Outcome resolve(const Invocation& invocation);
Outcome render(const Invocation& invocation);
Outcome validate(const Invocation& invocation);
Outcome list_resources(const Invocation& invocation);

enum class Topic { Gpus, Partitions, Machines, Named, Platforms, Rules, Cluster, Pools, Nodes, Holders };
constexpr Choices<Topic, 10> topics{{"gpus", "partitions", "machines", "named", "platforms", "rules",
                                     "cluster", "pools", "nodes", "holders"}};

/// The values that a setting can take, for completion. Empty if they cannot be listed.
Strings known_values(const Invocation& invocation, spec::Field field);

}  // namespace gpuspec::commands
