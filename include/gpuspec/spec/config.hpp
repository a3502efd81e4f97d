#pragma once

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/document/parts.hpp"
#include "gpuspec/spec/settings.hpp"

namespace gpuspec::spec {

constexpr std::string_view config_version = "gpuspec/v1";

/// One document of a config file. Its keys are known and its values have the right shapes; what was not is
/// gone.
struct Config {
    std::shared_ptr<const Source> source;
    Node root;
};

/// Whether a document says that it is a config file, of any version.
bool is_config(const Node& document);

Config check_config(std::shared_ptr<const Source> source, document::Parsed parsed, Diagnostics& diagnostics);
std::vector<Config> read_configs(const std::shared_ptr<const Source>& source,
                                 const document::ForEach& for_each, Diagnostics& diagnostics);

/// Adds the file's `accelerators` to the catalog.
void declare_accelerators(const Config& config, catalog::Catalog& catalog, Diagnostics& diagnostics);

/// The documents of any file of settings. What may not read as it was meant, such as a repeated key, is an
/// error.
std::vector<Node> read_documents(const Source& source, const document::ForEach& for_each,
                                 Diagnostics& diagnostics);

}  // namespace gpuspec::spec
