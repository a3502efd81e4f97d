#pragma once

#include "gpuspec/check/relevance.hpp"

// Checks of what is not applied as it stands: values, patches, templates, and documents inside strings.
// Nothing here defines an object or gets a verdict.
namespace gpuspec::check {

/// How far strings inside strings are followed.
constexpr int deepest_string = 3;

class ContentCheck {
public:
    ContentCheck(const Premises& premises, const Relevance& relevance, bool takes_inline_ignores,
                 Diagnostics& diagnostics, Links& links)
        : premises_(premises),
          relevance_(relevance),
          takes_inline_ignores_(takes_inline_ignores),
          diagnostics_(diagnostics),
          links_(links) {}

    /// What an object holds beside its pods.
    void check_within(const Subject& subject);
    // These two return whether they found a setting of accelerators to check.
    /// A document that is no object. Its `pods` are not read.
    bool check_values(const Subject& subject);
    /// The literal keys and counts of a piece that does not parse.
    bool check_template(const Source& source, const document::Piece& piece);

private:
    /// Where a document stands.
    struct Setting {
        const ObjectRef* owner = nullptr;
        int depth = 0;
        bool is_patch = false;
        bool is_data = false;  ///< Of a ConfigMap, which is accepted whatever it holds.
    };

    bool check_values(const Subject& subject, Setting setting);
    bool check_template(const Source& source, const document::Piece& piece, Setting setting);
    bool check_parts(const Subject& subject, Setting setting);
    void check_inner_object(const Subject& subject, Setting setting);
    void check_within(const Subject& subject, Setting setting);
    bool search(const Subject& subject, const Node& node, Setting setting, std::set<Offset>& seen);
    bool check_string(const Source& source, const Node& string, Setting setting);
    /// Takes over what a check has found, but not what it would define.
    void adopt(Diagnostics found, Links links, Setting setting);

    const Premises& premises_;
    const Relevance& relevance_;
    bool takes_inline_ignores_;
    Diagnostics& diagnostics_;
    Links& links_;
};

}  // namespace gpuspec::check
