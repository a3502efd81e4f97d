#pragma once

#include <unordered_map>

#include "gpuspec/commands/commands.hpp"

namespace gpuspec::commands {

/// The findings of an earlier report.
class Baseline {
public:
    /// Empty without `--baseline`. Throws CannotRun if that file is no report.
    explicit Baseline(const Invocation& invocation);

    /// Removes each finding as often as the report has it, and returns how many went.
    std::int64_t remove_known(Diagnostics& diagnostics) const;

private:
    std::unordered_map<std::string, std::int64_t> counts_;
};

}  // namespace gpuspec::commands
