#pragma once

#include "gpuspec/platform/read_back.hpp"
#include "gpuspec/render/template.hpp"

namespace gpuspec::render {

/// One container, what it asked for and what it gets.
struct Change {
    const kube::Container* container = nullptr;
    platform::ReadBack before;
    platform::Resolution after;
};

/// Replaces the GPU part of one pod template. It reads `pod`, a view of the object as it was, and writes
/// `object`.
class PodRewriter {
public:
    PodRewriter(const TemplateRequest& request, const platform::Reading& reading, const kube::PodView& pod,
                Node& object, Diagnostics& diagnostics)
        : request_(request), reading_(reading), pod_(pod), object_(object), diagnostics_(diagnostics) {}

    /// Returns the claim templates that the pod now uses.
    Objects rewrite(const std::vector<Change>& changes);

private:
    void report(Severity severity, Offset offset, std::string message, std::string help);
    void obstruct(const platform::Obstacle& obstacle);
    bool can_express(const Change& change);
    [[nodiscard]] bool goes(const kube::Requirement& requirement, Offset offset,
                            const platform::Resolution& resolution);
    /// Keeps a step from falling back on the old GPU selectors of its workflow.
    void replace_inherited_selection(const platform::Resolution& resolution);
    void strip_preferences(Node& spec, const platform::Resolution& resolution);
    bool has_usable_fields(const Change& change);
    void check_neighbours(const std::vector<Change>& changes);
    void check_runtime_class(const platform::Resolution& resolution);
    void leave_scheduler(Node& spec, const platform::Resolution& resolution);
    void rewrite_annotations(const Change& change);
    /// Returns the claims that no container uses any more.
    Strings strip_containers(const std::vector<Change>& changes);
    void strip_pod_fields(const Change& change, const Strings& freed_claims);
    std::string add_claim(Node& spec, const Change& change, Objects& templates);

    const TemplateRequest& request_;
    const platform::Reading& reading_;
    const kube::PodView& pod_;
    Node& object_;
    Diagnostics& diagnostics_;
    /// The new claim of the containers that shared an old one.
    std::map<std::string, std::string> successors_;
};

}  // namespace gpuspec::render
