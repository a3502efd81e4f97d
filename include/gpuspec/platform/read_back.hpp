#pragma once

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"
#include "gpuspec/platform/resolution.hpp"

// The way back: from a manifest to the settings that would render it.
namespace gpuspec::platform {

/// Something about the request that settings cannot say.
struct Obstacle {
    enum class Kind {
        Request,       ///< A part of the request, which a new one replaces.
        CardTypes,     ///< It can stay for as long as the allocator does.
        ClaimSetting,  ///< It can stay for as long as there is a claim.
        OtherDevice,   ///< Likewise, and no new request replaces it.
    };

    Offset offset = 0;
    std::string what;
    Kind kind = Kind::Request;
};

/// A claim template, and the places in its lists of what is about the GPUs.
struct ClaimParts {
    const Node* object = nullptr;  ///< Null unless the GPUs come from a template of the input.
    std::vector<std::size_t> requests;
    std::vector<std::size_t> constraints;
    std::vector<std::size_t> configs;
};

struct ReadBack {
    Node request;  ///< Settings under their config keys, positioned in the manifest.
    Node target;
    Strings boards;  ///< The models again, each by the names of its boards if the manifest leaves some out.
    /// The same for each term of the pod's selection; empty for a term that takes any model.
    std::vector<Strings> boards_of_terms;
    Strings claims;  ///< The entries of the pod's `resourceClaims` that hold the container's GPUs.
    ClaimParts claim;
    std::string count_key;  ///< The resource that counts its devices, as it is written.
    Node count;             ///< As it is written, if one value holds it. It may be a placeholder.
    bool needs_host_ipc = false;
    std::vector<Obstacle> obstacles;

    void set(spec::Field field, std::string_view text, Offset offset);
    /// No models leave the setting as it is.
    void set_models(const catalog::Models& models, Offset offset);
    /// No products, like all of them, stand for the whole model.
    void add_boards(const catalog::Model& model, const Strings& products);
    [[nodiscard]] const Node& get(spec::Field field) const;
    void drop(spec::Field field);
    void obstruct(Offset offset, std::string what, Obstacle::Kind kind = Obstacle::Kind::Request) {
        obstacles.push_back({offset, std::move(what), kind});
    }
    [[nodiscard]] bool has_open_count() const { return kube::is_placeholder_name(count.text()); }
};

/// What a manifest is read against.
struct Reading {
    const catalog::Catalog& catalog;
    const spec::Settings& stated;  ///< What was read gives way to these.
    const kube::Claims& claims;    ///< Those of the same input.
    const std::map<kube::ClaimKey, const Node*>& claim_objects;

    /// Whether the settings name other hardware, so that what cannot be read back is replaced anyway.
    [[nodiscard]] bool replaces_model() const;
    [[nodiscard]] bool states_count() const;
    /// Whether they say anything about accelerators, or about the cluster that has them.
    [[nodiscard]] bool concerns_accelerators() const;
    [[nodiscard]] bool is_accelerator_key(std::string_view key) const;
    /// For a label of the site's own that names models, or the `accelerator` of AKS's and Kubernetes'
    /// examples.
    [[nodiscard]] std::optional<catalog::Models> models_by_own_label(
        const kube::Requirement& requirement) const;
    [[nodiscard]] bool is_for_gpus(const kube::DeviceRequest& request) const;
    /// The container's claims that are for GPUs, or that the input lacks.
    [[nodiscard]] Strings gpu_claims(const kube::PodView& pod, const kube::Container& container,
                                     const std::string& namespace_name) const;
    [[nodiscard]] bool asks_for_accelerator(const kube::PodView& pod, const kube::Container& container,
                                            const std::string& namespace_name) const;

    [[nodiscard]] ReadBack read(const kube::PodView& pod, const kube::Container& container,
                                const std::string& namespace_name) const;
};

}  // namespace gpuspec::platform
