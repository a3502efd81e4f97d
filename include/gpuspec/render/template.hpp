#pragma once

#include <functional>

#include "gpuspec/render/workload.hpp"

namespace gpuspec::render {

extern const Rule template_passed_over;

struct TemplateFile {
    std::shared_ptr<const Source> source;
    bool was_named = true;  ///< And not found in a directory.
};

struct TemplateRequest {
    std::vector<TemplateFile> files;
    const catalog::Catalog& catalog;
    const spec::Workload& workload;
    /// Resolves the stated settings together with layers that were read from a manifest. Nothing after an
    /// error.
    std::function<std::optional<platform::Resolution>(std::vector<spec::Layer> layers,
                                                      const ObjectRef& object)>
        resolve;
    bool is_live = false;  ///< The target is a cluster that no setting names.
};

struct Rewritten {
    Objects objects;
    /// For each object, the file that its offsets are of. Null unless the settings picked that object.
    std::vector<std::shared_ptr<const Source>> sources;
    std::string yaml;  ///< All the files as one stream, with JSON turned into YAML.
    Strings texts;     ///< Of each file, in its own format.
};

/// Puts a request into existing manifests. The result is meaningless if it adds an error to `diagnostics`,
/// which are also those of `faults`.
Rewritten apply_template(const TemplateRequest& request, spec::Faults& faults, Diagnostics& diagnostics);

/// One YAML stream with the documents of all. A single one stays as it is.
std::string join_streams(const Strings& streams);

}  // namespace gpuspec::render
