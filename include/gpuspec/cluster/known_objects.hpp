#pragma once

#include "gpuspec/cluster/objects.hpp"
#include "gpuspec/kube/scheduling.hpp"

namespace gpuspec::cluster {

constexpr std::string_view namespace_name_label = "kubernetes.io/metadata.name";

enum class Presence {
    Found,
    Absent,
    NotSaved,    ///< The snapshot has not saved its kind.
    Ambiguous,   ///< The snapshot lacks it, and the input defines it in two ways.
    Unreadable,  ///< The input defines it, with a placeholder or a fault.
};

struct Lookup {
    Presence presence = Presence::NotSaved;
    const document::Node* object = nullptr;    ///< Null unless it is found.
    const document::Node* existing = nullptr;  ///< The snapshot's, which the input's may replace.
    std::string name;
    std::string_view fault;  ///< Of an unreadable one.

    /// Of one that is found: the snapshot's, which an object of the input keeps.
    [[nodiscard]] const document::Node& status() const {
        return (*(existing != nullptr ? existing : object))["status"];
    }
    [[nodiscard]] bool is_certain() const {
        return presence == Presence::Found || presence == Presence::Absent;
    }
};

/// The objects that the cluster will have once the input is applied.
class KnownObjects {
public:
    KnownObjects(const Objects& snapshot, const Objects& input);

    [[nodiscard]] Lookup find(ObjectKind kind, const std::string& name,
                              const std::string& namespace_name = "") const;
    /// Those that are found or unreadable, in the order of their names.
    [[nodiscard]] std::vector<Lookup> all(ObjectKind kind, const std::string& namespace_name = "") const;
    [[nodiscard]] Strings names(ObjectKind kind, const std::string& namespace_name = "") const;
    /// Those that are found, in any namespace.
    [[nodiscard]] std::vector<const document::Node*> everywhere(ObjectKind kind) const;
    /// The one object of a singleton kind; may be null.
    [[nodiscard]] const document::Node* only(ObjectKind kind) const {
        return find(kind, std::string(describe(kind).only_name)).object;
    }
    [[nodiscard]] bool is_saved(ObjectKind kind, const std::string& namespace_name = "") const {
        return snapshot_.saved.has(kind, namespace_name);
    }
    /// With the label that the API server gives every namespace, even to one that is not found.
    [[nodiscard]] kube::Labels namespace_labels(const std::string& name) const;

private:
    const Objects& snapshot_;
    std::map<Objects::Key, Lookup> objects_;
};

/// "no ResourceQuota: the snapshot has not saved them"
std::string not_saved(std::string_view assumption);
/// The same, for an object that is not saved or ambiguous.
std::string assumed_of(const Lookup& object, std::string_view assumption);
/// "the ResourceQuota gpus of the input, which cannot be read (quota.yaml:6:9: ...)"
std::string unreadable(ObjectKind kind, const Lookup& object);

}  // namespace gpuspec::cluster
