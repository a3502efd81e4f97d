#pragma once

#include "gpuspec/check/check.hpp"
#include "gpuspec/core/word_finder.hpp"

// Tells, without parsing it, whether a text can lead to a finding about accelerators or to a verdict.
namespace gpuspec::check {

class Relevance {
public:
    /// With a cluster any pod matters, since it takes room and admission may give it a GPU.
    Relevance(const Premises& premises, bool has_cluster);

    /// Misspelt keys count, and so do those of the site.
    [[nodiscard]] bool mentions_accelerator(std::string_view text) const;
    /// Whether a document mentions one, or may be used by a verdict or by the check of another. `heading` is
    /// its own, as `document::read_heading` gives it.
    [[nodiscard]] bool can_matter(std::string_view text, const Node& heading) const;

private:
    [[nodiscard]] bool lists_accelerator_key(std::string_view text, std::size_t at) const;
    [[nodiscard]] bool is_background(std::string_view text, const Node& heading) const;

    const Premises& premises_;
    bool has_cluster_;
    WordFinder words_;
};

}  // namespace gpuspec::check
