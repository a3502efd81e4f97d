#pragma once

#include <set>
#include <span>

#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/cluster/known_objects.hpp"
#include "gpuspec/document/reader.hpp"
#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"
#include "gpuspec/spec/target.hpp"
#include "gpuspec/verdict/judge.hpp"

namespace gpuspec::check {

using document::Node;

extern const Rule unexpanded_placeholder;

/// What manifests are checked against.
struct Premises {
    const catalog::Catalog& catalog;
    spec::StatedTarget target;
    Strings advertised;  ///< Keys that a snapshot's nodes have, which are real however they are spelt.
    bool advertises_all = false;  ///< No other key can come: from a hidden pool, or for a DRA class.
    std::span<const cluster::ClusterNode> nodes;

    /// Whether a key under `limits` or `requests` is an accelerator's, however misspelt.
    [[nodiscard]] bool is_accelerator_key(std::string_view key) const;
};

/// One object, with what the reader noticed in its text.
struct Subject {
    const Source& source;
    const Node& object;
    const ObjectRef& ref;
    const std::vector<kube::PodView>& pods;
    std::span<const document::HiddenKey> hidden_keys;
    std::span<const document::Lookalike> lookalikes;
};

struct LaunchSite;

/// What objects say of each other. It is checked once all are read.
struct Links {
    struct ClaimUse {
        kube::ClaimKey claim;
        std::string request;  ///< The one that a container names; may be empty.
        Position position;
        ObjectRef object;
    };
    struct CounterUse {
        std::string counter;  ///< "set/name"
        Position position;
        ObjectRef object;
    };
    struct SlicePool {
        std::int64_t slices = 0;
        std::int64_t expected_slices = 0;
        Strings counters;
        std::vector<CounterUse> uses;
    };

    struct Reference {
        std::string name;
        Position position;
        ObjectRef object;
    };

    struct ClaimDefinition {
        Node object;
        bool is_ambiguous = false;  ///< The input has another, different one.
    };

    /// A container that asks NVIDIA's plugin for several MPS replicas.
    struct MpsAsk {
        Diagnostic if_refused;
        Diagnostic if_allowed;
    };

    /// A finding that holds only if the claim is for accelerators.
    struct ClaimFinding {
        Diagnostic finding;
        kube::ClaimKey claim;
        bool holds_if_unseen = true;  ///< Where the input lacks the claim.
    };

    /// A toleration that is a slip, unless some node or pool has such a taint.
    struct TolerationSlip {
        Diagnostic finding;
        kube::Toleration toleration;
    };

    /// A privileged container, which is at fault unless it holds all the devices of its node.
    struct PrivilegedAsk {
        Diagnostic finding;
        kube::Terms selection;
        std::string key;
        std::int64_t count = 0;
    };

    /// A pod's only key, which some nodes advertise with `.shared` if it has none, or the other way round.
    struct RenamedKey {
        ObjectRef object;
        kube::Terms selection;
        std::string key;
        std::string other_key;
        std::shared_ptr<const Fix> fix;
    };

    std::map<kube::ClaimKey, ClaimDefinition> claims;
    std::set<kube::ClaimKey> channel_templates;  ///< Those that ComputeDomains will make.
    std::vector<std::shared_ptr<const LaunchSite>> launches;
    std::vector<ClaimFinding> claim_findings;
    std::vector<TolerationSlip> toleration_slips;
    kube::Taints taints;  ///< Those that the input gives to nodes, and that look like slips.
    std::vector<PrivilegedAsk> privileged_asks;
    std::vector<ClaimUse> uses;
    std::map<std::string, SlicePool> pools;
    std::vector<Reference> flavors;
    std::vector<Reference> cohort_parents;
    std::vector<MpsAsk> mps_asks;
    std::vector<RenamedKey> renamed_keys;
    bool allows_several_mps_replicas = false;  ///< By some config of the plugin, which any node may use.

    void define_claim(const kube::ClaimKey& key, ClaimDefinition definition);
    void append(Links other);
    /// Whether a finding may depend on how a claim is defined.
    [[nodiscard]] bool needs_claims() const;
    /// Those that the input defines in one way.
    [[nodiscard]] kube::Claims certain_claims() const;
};

void check_object(const Subject& subject, const Premises& premises, Diagnostics& diagnostics, Links& links);
/// The same for a document that is no object, whose `pods` are fragments.
void check_fragments(const Subject& subject, const Premises& premises, Diagnostics& diagnostics,
                     Links& links);

/// Of the checks of `check_object`, only those of launch commands and of the fabric.
void check_launching(const Subject& subject, const Premises& premises, Diagnostics& diagnostics,
                     Links& links);
/// Of what `check_object` notes, only the claim that the object is or makes.
void note_claim(const Node& object, const std::string& namespace_name, Links& links);

/// `cluster` may be null.
void check_links(const Links& links, const cluster::Cluster* cluster, const cluster::Objects& input,
                 Diagnostics& diagnostics);

/// Gives a fix to the verdict `never` of a pod whose nodes all advertise its GPU under the other key.
void fix_renamed_keys(const Links& links, const cluster::Cluster& cluster,
                      const std::vector<verdict::Judgement>& judgements, Diagnostics& diagnostics);

/// The rule names in the `gpuspec/ignore` annotations of an object and its pods.
Strings inline_ignores(const Node& object, const std::vector<kube::PodView>& pods);
/// Reports those that are no rule's.
void check_inline_ignores(const Subject& subject, Diagnostics& diagnostics);

}  // namespace gpuspec::check
