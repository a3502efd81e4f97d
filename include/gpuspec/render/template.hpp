#pragma once

#include <functional>

#include "gpuspec/render/workload.hpp"

namespace gpuspec::render {

extern const Rule template_passed_over;

struct TemplateFile {
    std::shared_ptr<const Source> source;
    bool was_named = true;  ///< And not found in a directory.
};

enum class Product {
    Stream,  ///< All the files as one stream, with JSON turned into YAML.
    Files,   ///< The text of each, in its own format.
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
    /// Sees each object that the settings pick, once it has changed, with the file that its offsets are of.
    /// After each it sees those that it may refer to, without a file, and perhaps more than once.
    std::function<void(const Node& object, const Source* source)> inspect;
    bool keeps_objects = false;  ///< Without it, most documents are parsed, changed and dropped one by one.
    Product product = Product::Stream;
};

struct Rewritten {
    Objects objects;    ///< If they are kept.
    std::string yaml;   ///< The stream.
    Encoding encoding;  ///< That of its file, if the stream is the text of just one.
    Strings texts;      ///< The files.
};

/// Puts a request into existing manifests. The result is meaningless if it adds an error to `diagnostics`,
/// which are also those of `faults`.
Rewritten apply_template(const TemplateRequest& request, spec::Faults& faults, Diagnostics& diagnostics);

/// One YAML stream with the documents of all. A single one stays as it is.
std::string join_streams(Strings streams);

}  // namespace gpuspec::render
