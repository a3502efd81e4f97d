#pragma once

#include "gpuspec/check/check.hpp"
#include "gpuspec/render/workload.hpp"
#include "resolver.hpp"

// The checks of `validate` that `render` runs on what it is about to print.
namespace gpuspec::commands {

class OutputCheck {
public:
    enum class Scope { Launching, All };

    OutputCheck(const Resolver& resolver, const spec::Settings& settings, Scope scope);

    /// An object without a source is not checked, but those before it may refer to it.
    void add(const Node& object, const Source* source);
    Diagnostics finish() &&;

private:
    check::Premises premises_;
    Scope scope_;
    Diagnostics found_;
    check::Links links_;
};

/// For launch commands and the fabric. With a pod spec, whose fields may be any, for every fault.
void check_new_workload(const render::Objects& objects, const Resolver& resolver, Task& task);

}  // namespace gpuspec::commands
