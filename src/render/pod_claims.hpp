#pragma once

#include "claim_templates.hpp"
#include "pod_site.hpp"

namespace gpuspec::render {

/// Keeps a pod's `resourceClaims` in step with the changes to its containers.
class PodClaims {
public:
    PodClaims(Node& object, const PodSite& site, const std::vector<Change>& changes)
        : object_(object), site_(site), pod_(site.pod), changes_(changes) {}

    /// Returns the entry that the container is to use; empty for none, or for no change.
    std::string move(const Change& change);
    /// Removes the entries that the changes leave without a user.
    void drop_freed();

    /// Those that the pod has come to use.
    [[nodiscard]] const std::vector<NewTemplate>& templates() const { return templates_; }

private:
    /// Whether a container that does not change takes its GPUs from that entry.
    [[nodiscard]] bool serves_neighbour(const std::string& claim) const;

    Node& object_;
    const PodSite& site_;
    const kube::PodView& pod_;
    const std::vector<Change>& changes_;
    std::vector<NewTemplate> templates_;
    /// The new claim of the containers that shared an old one.
    std::map<std::string, std::string> successors_;
};

/// Puts that entry in place of the container's old claims on GPUs. An empty one only removes them.
void use_claim(Node& resources, const Change& change, const std::string& claim);

}  // namespace gpuspec::render
