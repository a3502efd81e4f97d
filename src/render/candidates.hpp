#pragma once

#include "gpuspec/platform/read_back.hpp"
#include "gpuspec/render/template.hpp"

// Which containers of a template get the request.
namespace gpuspec::render {

using document::Node;

/// An object with pods. The views are of a copy, so that the object itself can change.
struct Owner {
    Node* object = nullptr;
    std::shared_ptr<const Source> source;
    std::unique_ptr<const Node> before;
    std::vector<kube::PodView> pods;
};

struct Candidate {
    const Owner* owner;
    const kube::PodView* pod;
    const kube::Container* container;
};

/// If not, each container keeps the devices that it has, or lacks.
bool concerns_accelerators(const TemplateRequest& request, const platform::Reading& reading);

/// The flags that pick each of them, as a cure.
std::string list_choices(const std::vector<Candidate>& candidates);

/// Among those that the settings select: all that ask for an accelerator, or else the only one. None after an
/// error, or if there is nothing to do.
std::vector<Candidate> pick(const std::vector<Owner>& owners, const TemplateRequest& request,
                            const platform::Reading& reading, Diagnostics& diagnostics);

}  // namespace gpuspec::render
