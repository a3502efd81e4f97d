#pragma once

#include "pod_site.hpp"

// What the containers of a pod need of a node together, and what each of its node selector terms does.
namespace gpuspec::render {

/// The first container's resolution, with the selectors and terms of them all.
Resolution place_together(const std::vector<Change>& changes);

/// The same for each term alone, if the terms name different models and the settings leave those as they are;
/// else empty. A term has none if the target lacks its models.
std::vector<std::optional<Resolution>> place_terms(const PodSite& site, const std::vector<Change>& changes);

/// Moves entries of the node selector to the front of each term.
void move_into_terms(Resolution& resolution, bool (*moves)(const std::string& key));

}  // namespace gpuspec::render
