#pragma once

#include "gpuspec/spec/config.hpp"
#include "gpuspec/spec/request.hpp"

namespace gpuspec::spec {

struct Part {
    std::string suffix;
    Fraction fraction;
};

/// A host, declared once. Its names are the base and the aliases, each also with every suffix.
struct Declaration {
    std::string base;
    Strings aliases;
    std::vector<Part> parts;
    Layer whole;
    const catalog::Machine* machine = nullptr;  ///< For a built-in machine.

    [[nodiscard]] std::vector<ResourceTag> names() const;
};

struct NamedResource {
    ResourceTag tag;
    Layer layer;  ///< The declaration's settings, scaled.
    Strings arithmetic;
};

NamedResource instantiate(const Declaration& declaration, const ResourceTag& tag,
                          const catalog::Catalog& catalog);

/// The machines of the catalog and TorchX's generic sizes.
std::vector<Declaration> built_in_declarations();
/// How a built-in machine got its CPU and memory.
Strings explain_sizing(const catalog::Machine& machine);

class NamedResources {
public:
    /// Adds a file's `resources`. They replace earlier ones of the same name.
    void declare(const Config& config, const catalog::Catalog& catalog, Diagnostics& diagnostics);

    /// The site's, then the built-in ones that they do not replace.
    [[nodiscard]] std::vector<Declaration> all() const;

    /// Reports a name that does not exist.
    std::optional<NamedResource> find(Faults& faults, const Value& name,
                                      const catalog::Catalog& catalog) const;

private:
    std::vector<Declaration> declared_;
};

}  // namespace gpuspec::spec
