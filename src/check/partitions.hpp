// MIG profiles and TPU topologies against the catalog, wherever a manifest names one.
#pragma once

#include "context.hpp"

namespace gpuspec::check {

struct Fault {
    const Rule* rule;
    Offset offset;
    std::string message;
    std::string help;
    Severity severity = Severity::Error;

    void report(const Context& context) const { context.report(*rule, severity, offset, message, help); }
};

/// Whether it names a whole GPU instance, and is none of the real names that the catalog leaves out.
bool is_judged_profile(const std::string& profile);
/// Whether no GPU has the profile, in the catalog or known outside it.
bool is_unknown_profile(const Context& context, const std::string& profile);

Fault unknown_profile_fault(const Context& context, const std::string& profile, Offset offset);

/// For a judged profile on any of the models; without models, on any GPU.
std::optional<Fault> profile_fault(const Context& context, const catalog::Models& models,
                                   const std::string& profile, Offset offset);
/// For a topology of any of the TPUs, of which there is at least one.
std::optional<Fault> topology_fault(const catalog::Models& models, const std::string& topology,
                                    Offset offset);

}  // namespace gpuspec::check
