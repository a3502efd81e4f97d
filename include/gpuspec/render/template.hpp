#pragma once

#include <functional>

#include "gpuspec/render/workload.hpp"

namespace gpuspec::render {

struct TemplateRequest {
    std::shared_ptr<const Source> source;
    const catalog::Catalog& catalog;
    const spec::Workload& workload;
    /// Resolves the stated settings together with layers that were read from a manifest. Nothing after an
    /// error.
    std::function<std::optional<platform::Resolution>(std::vector<spec::Layer> layers,
                                                      const ObjectRef& object)>
        resolve;
};

struct Rewritten {
    Objects objects;
    std::string yaml;  ///< Documents that did not change keep their bytes.
};

/// Puts a request into existing manifests. The result is meaningless if it adds an error to `diagnostics`,
/// which are also those of `faults`.
Rewritten apply_template(const TemplateRequest& request, spec::Faults& faults, Diagnostics& diagnostics);

}  // namespace gpuspec::render
