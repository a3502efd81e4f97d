#pragma once

#include "file_changes.hpp"
#include "scan.hpp"

// From the fixes of findings to the new texts of files. Nothing is written here.
namespace gpuspec::commands {

/// Takes its fix from each finding where that cannot be made, and returns the files as the others leave them.
std::vector<FileChange> settle_fixes(Diagnostics& findings, const Invocation& invocation);

/// One reading of the inputs.
struct Pass {
    report::Report report;
    Strings partly_checked;
    std::vector<FileChange> changes;  ///< By the fixes of the report's findings.
};

/// Reads the inputs that cannot be read twice.
HeldInputs hold_streams(const std::vector<InputPath>& inputs, const Invocation& invocation);

struct Fixed {
    std::vector<FileChange> changes;  ///< From the files as they were first read.
    std::int64_t count = 0;           ///< Of the findings that were fixed.
    Pass last;                        ///< Of the changed texts.
};

/// Makes fixes until none is left, since one may bring another fault to light.
Fixed fix_all(Pass first, HeldInputs held, const std::function<Pass(const HeldInputs&)>& read);

}  // namespace gpuspec::commands
