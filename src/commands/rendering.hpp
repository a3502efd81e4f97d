#pragma once

#include "file_changes.hpp"
#include "gpuspec/render/workload.hpp"
#include "resolver.hpp"

// What `render` makes, and `resolve` and `validate` make in order to check it.
namespace gpuspec::commands {

struct Rendered {
    render::Objects objects;
    std::string yaml;  ///< Empty unless a template's own text stands in it.
    Encoding encoding;
    Strings explanation;
    std::vector<FileChange> files;  ///< With a `changing_flag`, those of a template, changed or not.
};

/// The flag that asks for the changes of files, and not for objects. Empty if there is none.
std::string_view changing_flag(const Invocation& invocation);

/// What the caller needs of a template, beside its text.
enum class Keeping { Text, Objects };

/// A new workload, or the task's template with the request applied.
Rendered render_workload(Resolver& resolver, const Invocation& invocation, Keeping keeping, Task& task);

/// Null without a cluster.
std::unique_ptr<verdict::Judge> make_judge(const cluster::Cluster* cluster, const Invocation& invocation);

/// The verdicts on what a task has rendered. None without a judge, or after an error.
std::vector<verdict::Judgement> judge_rendered(verdict::Judge* judge, const catalog::Catalog& catalog,
                                               const render::Objects& objects, Task& task);

}  // namespace gpuspec::commands
