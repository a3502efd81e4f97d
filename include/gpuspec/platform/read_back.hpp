#pragma once

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"
#include "gpuspec/platform/resolution.hpp"

// The way back: from a manifest to the settings that would render it.
namespace gpuspec::platform {

/// Something about the GPU that settings cannot say.
struct Obstacle {
    Offset offset = 0;
    std::string what;
};

struct ReadBack {
    Node request;  ///< Settings under their config keys, positioned in the manifest.
    Node target;
    Strings boards;  ///< The models again, each by the names of its boards if the manifest leaves some out.
    Strings claims;  ///< The entries of the pod's `resourceClaims` that hold the container's GPUs.
    bool needs_host_ipc = false;
    std::vector<Obstacle> obstacles;

    void set(spec::Field field, std::string_view text, Offset offset);
    /// No models leave the setting as it is.
    void set_models(const catalog::Models& models, Offset offset);
    /// No products, like all of them, stand for the whole model.
    void add_boards(const catalog::Model& model, const Strings& products);
    [[nodiscard]] const Node& get(spec::Field field) const;
    void drop(spec::Field field);
    void obstruct(Offset offset, std::string what) { obstacles.push_back({offset, std::move(what)}); }
};

/// What a manifest is read against.
struct Reading {
    const catalog::Catalog& catalog;
    const spec::Settings& stated;  ///< What was read gives way to these.
    const kube::Claims& claims;    ///< Those of the same input.
    const std::map<kube::ClaimKey, std::string>& claim_api_versions;

    /// Whether the settings name other hardware, so that what cannot be read back is replaced anyway.
    [[nodiscard]] bool replaces_model() const;
    [[nodiscard]] bool is_accelerator_key(std::string_view key) const;
    /// For a label of the site's own that names models, or the `accelerator` of AKS's and Kubernetes'
    /// examples.
    [[nodiscard]] std::optional<catalog::Models> models_by_own_label(
        const kube::Requirement& requirement) const;
    /// The container's claims that are for GPUs, or that the input lacks.
    [[nodiscard]] Strings gpu_claims(const kube::PodView& pod, const kube::Container& container,
                                     const std::string& namespace_name) const;
    [[nodiscard]] bool asks_for_accelerator(const kube::PodView& pod, const kube::Container& container,
                                            const std::string& namespace_name) const;

    [[nodiscard]] ReadBack read(const kube::PodView& pod, const kube::Container& container,
                                const std::string& namespace_name) const;
};

}  // namespace gpuspec::platform
