#pragma once

#include <span>

#include "gpuspec/cluster/known_objects.hpp"
#include "gpuspec/document/reader.hpp"
#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/pod.hpp"
#include "gpuspec/spec/target.hpp"

namespace gpuspec::check {

using document::Node;

/// What manifests are checked against.
struct Premises {
    const catalog::Catalog& catalog;
    spec::StatedTarget target;
    Strings advertised;  ///< Keys that a snapshot's nodes have, which are real however they are spelt.
    bool advertises_all = false;  ///< No other key can come: from a hidden pool, or for a DRA class.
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

    std::map<kube::ClaimKey, ClaimDefinition> claims;
    std::vector<ClaimUse> uses;
    std::map<std::string, SlicePool> pools;
    std::vector<Reference> flavors;
    std::vector<Reference> cohort_parents;
    std::vector<MpsAsk> mps_asks;
    bool allows_several_mps_replicas = false;  ///< By some config of the plugin, which any node may use.

    void define_claim(const kube::ClaimKey& key, ClaimDefinition definition);
    void append(Links other);
    /// Those that the input defines in one way.
    [[nodiscard]] kube::Claims certain_claims() const;
};

void check_object(const Subject& subject, const Premises& premises, Diagnostics& diagnostics, Links& links);
void check_links(const Links& links, Diagnostics& diagnostics);
void check_queue_references(const Links& links, const cluster::Objects& snapshot,
                            const cluster::Objects& input, Diagnostics& diagnostics);

/// The rule names in the `gpuspec/ignore` annotations of an object and its pods.
Strings inline_ignores(const Node& object, const std::vector<kube::PodView>& pods);
/// Reports those that are no rule's.
void check_inline_ignores(const Subject& subject, Diagnostics& diagnostics);

}  // namespace gpuspec::check
