#pragma once

#include "gpuspec/platform/read_back.hpp"
#include "manifests.hpp"

// Which containers of a template get the request.
namespace gpuspec::render {

using document::Node;

/// An object with pods. The views are of a copy, so that the object itself can change.
struct Owner : Manifest {
    explicit Owner(const Manifest& manifest)
        : Manifest(manifest), before(std::make_unique<const Node>(*object)), pods(kube::find_pods(*before)) {}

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

/// Some containers, for a cure that says how to pick each.
class Alternatives {
public:
    /// They are of one object.
    void add(const std::vector<Candidate>& candidates);
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::string to_string() const;

private:
    Strings first_flags_;
    std::size_t count_ = 0;
};

/// Among the containers that the settings select, picks all that ask for an accelerator, or else the only
/// one.
class Picker {
public:
    Picker(const TemplateRequest& request, const platform::Reading& reading, Diagnostics& diagnostics);

    /// Those of one object that ask for an accelerator.
    std::vector<Candidate> pick(const std::shared_ptr<const Owner>& owner);
    /// Whether `pick_only` may come back to that object.
    [[nodiscard]] bool holds(const Owner& owner) const { return &owner == first_owner_.get(); }
    /// After the last object. None after an error, or if there is nothing left to do.
    std::vector<Candidate> pick_only();

private:
    const TemplateRequest& request_;
    const platform::Reading& reading_;
    Diagnostics& diagnostics_;
    bool states_anything_;
    bool has_asking_ = false;
    Alternatives all_;
    Alternatives allowed_;  ///< Those that the settings select, and that could get a request.
    std::shared_ptr<const Owner> first_owner_;
    std::vector<Candidate> first_allowed_;
};

}  // namespace gpuspec::render
