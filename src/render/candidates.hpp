#pragma once

#include "gpuspec/platform/read_back.hpp"

// Which containers of a template get the request.
namespace gpuspec::render {

using document::Node;

/// An object with pods. The views are of a copy, so that the object itself can change.
struct Owner {
    Node* object = nullptr;
    std::unique_ptr<const Node> before;
    std::vector<kube::PodView> pods;
};

struct Candidate {
    const Owner* owner;
    const kube::PodView* pod;
    const kube::Container* container;
};

/// The flags that pick each of them, as a cure.
std::string list_choices(const std::vector<Candidate>& candidates);

/// Among those that the settings select: all that ask for an accelerator, or else the only one. None after an
/// error.
std::vector<Candidate> pick(const std::vector<Owner>& owners, const Source& source,
                            const platform::Reading& reading, Diagnostics& diagnostics);

}  // namespace gpuspec::render
