#pragma once

#include <set>

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"
#include "manifests.hpp"

namespace gpuspec::render {

/// Claims and claim templates, as a `platform::Reading` needs them.
struct KnownClaims {
    kube::Claims specs;
    std::map<kube::ClaimKey, const Node*> objects;
};

/// A claim template that a workload has come to use.
struct NewTemplate {
    Node object;
    const Node* forerunner = nullptr;  ///< The one of the input that it was made from, if any.
};

/// Keeps the claim templates of the input in step with its pods.
class ClaimTemplates {
public:
    explicit ClaimTemplates(Manifests& manifests);

    /// The first of each name.
    [[nodiscard]] KnownClaims all() const;
    /// Those that a pod of that workload refers to. One of another file has the position of the reference.
    [[nodiscard]] KnownClaims of(const kube::PodView& pod, const Node& workload, const Source& source) const;

    enum class Moment { Before, After };
    /// Each object of the input is to be noted as it was, and as it has become.
    void note_uses(const Manifest& user, Moment moment);

    /// One that concerns no template of the input goes in front of its user at once, and need not be kept.
    void add(NewTemplate made, const Manifest& user);

    /// A new template takes the place of a forerunner that nothing uses any more, or else goes in front of
    /// its user, so that each file can be applied alone. One that has lost its last user goes. It ends the
    /// life of all pointers to objects.
    void settle();

private:
    struct Addition {
        NewTemplate made;
        Manifest user;
    };
    using Place = std::pair<const Source*, kube::ClaimKey>;

    /// That of the same file, or else that of the others unless they disagree. May be null.
    [[nodiscard]] const Manifest* find(const kube::ClaimKey& key, const Source& source) const;

    Manifests& manifests_;
    std::map<kube::ClaimKey, std::vector<Manifest>> claims_;
    std::set<const Node*> used_before_;
    std::set<const Node*> used_after_;
    std::vector<Addition> additions_;   ///< Those that wait for `settle`.
    std::set<kube::ClaimKey> waiting_;  ///< Their names.
    std::set<Place> inserted_;          ///< The others.
};

}  // namespace gpuspec::render
