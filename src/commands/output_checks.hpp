#pragma once

#include "gpuspec/render/template.hpp"
#include "resolver.hpp"

// The checks of `validate` that `render` runs on what it is about to print.
namespace gpuspec::commands {

/// Those of launch commands and of the fabric. With a pod spec, whose fields may be any, all of them.
void check_new_workload(const render::Objects& objects, const Resolver& resolver, Task& task);

/// Those of launch commands and of the fabric, on the objects that the settings picked.
void check_rewritten(const render::Rewritten& rewritten, const Resolver& resolver, Task& task);

}  // namespace gpuspec::commands
