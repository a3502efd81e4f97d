#pragma once

#include "gpuspec/spec/target.hpp"

namespace gpuspec::platform {

using document::Node;

enum class KeySource { Explicit, Partition, DefaultKey, Platform };
constexpr Choices<KeySource, 4> key_sources{{"explicit", "partition", "default-key", "platform"}};

struct KeyDecision {
    std::string key;
    KeySource source = KeySource::Platform;
    Strings steps;
};

/// The one place that picks the resource key, or under DRA the device class.
KeyDecision decide_key(const spec::Request& request, const spec::Target& target);

/// Everything that a pod needs in order to get a request on a target.
struct Resolution {
    spec::Request request;  ///< Without the models that the platform lacks.
    spec::Target target;
    std::string key;  ///< Empty if the request has no accelerator.
    KeySource source = KeySource::Platform;
    Node requests = Node::map();
    Node limits = Node::map();
    kube::Labels node_selector;
    kube::Terms terms;  ///< Required node affinity.
    kube::Tolerations tolerations;
    kube::Labels annotations;
    std::string scheduler;  ///< Empty for the default one.
    bool host_ipc = false;
    Node claim;  ///< The spec of a ResourceClaim; Missing unless the allocator is DRA.
    Strings explanation;
};

/// The result is meaningless if it adds an error to `faults`.
Resolution resolve(const spec::Request& request, const spec::Target& target, const catalog::Catalog& catalog,
                   spec::Faults& faults);

}  // namespace gpuspec::platform
