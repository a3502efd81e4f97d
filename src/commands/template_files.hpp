#pragma once

#include "gpuspec/render/template.hpp"
#include "task.hpp"

namespace gpuspec::commands {

/// The files that the task's template names, and the manifests in its directories, each once. Reports what
/// mentions an accelerator there and cannot be changed. Throws CannotRun.
std::vector<render::TemplateFile> read_templates(const spec::Site& site, const Invocation& invocation,
                                                 const spec::Settings& settings, Diagnostics& diagnostics);

}  // namespace gpuspec::commands
