#pragma once

#include <span>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/kube/pod.hpp"
#include "gpuspec/kube/queues.hpp"
#include "gpuspec/spec/pool.hpp"

// What is known of each way of handing out GPUs. Its accounting is in the catalog's list.
namespace gpuspec::platform {

struct AdvertisedNode;
struct ReadBack;
struct Reading;
struct Resolver;

enum class AnnotationRole {
    Share,       ///< Asks for a part of a GPU, in place of a resource key.
    ShareCount,  ///< Of how many GPUs.
    ShareTaker,  ///< Names the container that gets it, if that is not the first.
    Models,      ///< Chooses among cards by their type.
    Cards,       ///< Chooses particular cards.
};

struct PodAnnotation {
    std::string_view key;
    AnnotationRole role;
};

struct AllocatorDescription {
    std::string_view title;
    /// Its word for `--allocator`. Without one, gpuspec does not render for it.
    std::optional<spec::Allocator> choice;
    std::optional<catalog::KeyRole> keys;  ///< The resource keys that it alone understands.
    std::string_view key_domain;           ///< Of further such keys.
    std::span<const PodAnnotation> annotations;
    std::string_view scheduler;  ///< That its pods go to, if not the default one.
    /// The queues of that scheduler. It then serves pods that do not use the allocator too.
    std::optional<kube::QueueSystem> queues;
    /// What a node needs in order to be served, as KEY and VALUE.
    std::pair<std::string_view, std::string_view> node_label;

    void (*resolve)(const Resolver& resolver) = nullptr;
    void (*check_pool)(const spec::Pool& pool, spec::Faults& faults) = nullptr;
    /// Adds its keys and labels to a node. This and those after it may be null.
    void (*advertise)(const spec::Pool& pool, AdvertisedNode& node) = nullptr;
    /// What pods can ask of a node, although the node does not advertise it.
    kube::Quantities (*unadvertised)(const spec::Pool& pool) = nullptr;
    /// The way back, from its annotations and from one of its keys.
    void (*read_annotations)(const Reading& reading, const document::Node& annotations,
                             ReadBack& out) = nullptr;
    void (*read_amount)(const Reading& reading, std::string_view key, std::int64_t amount, Offset offset,
                        ReadBack& out) = nullptr;

    /// Its first annotation of that role; empty if it has none.
    [[nodiscard]] std::string_view annotation(AnnotationRole role) const;
};

std::span<const AllocatorDescription* const> all_allocators();
const AllocatorDescription& describe(spec::Allocator allocator);

/// Each gives null where no allocator claims the name for itself.
const AllocatorDescription* allocator_of_key(std::string_view key);
const AllocatorDescription* allocator_of_scheduler(std::string_view scheduler);

/// An annotation that a pod has and that an allocator reads.
struct AllocatorAnnotation {
    const AllocatorDescription* allocator;
    AnnotationRole role;
    const document::Entry* entry;
};

std::vector<AllocatorAnnotation> allocator_annotations(const document::Node& annotations);
bool has_annotation(const document::Node& annotations, AnnotationRole role);
/// Whether the pod's annotations give this container a share.
bool takes_share(const kube::PodView& pod, const kube::Container& container);

}  // namespace gpuspec::platform
