#pragma once

#include <map>

#include "gpuspec/cluster/kinds.hpp"

// The objects that admission, the queues, the volume filters and the autoscalers read: of a snapshot, or of
// the input.
namespace gpuspec::cluster {

struct ShapeFault {
    Offset offset = 0;
    std::string message;
};

class Objects {
public:
    struct Key {
        ObjectKind kind;
        std::string namespace_name;  ///< Empty for a kind of the whole cluster.
        std::string name;

        auto operator<=>(const Key&) const = default;
    };

    enum class State {
        Sound,
        Malformed,
        Ambiguous,  ///< Defined in two ways.
    };

    struct Definition {
        document::Node object;
        State state = State::Sound;
        std::string fault;  ///< Of a malformed one: where it is wrong, and how.
    };

    /// What becomes of two different definitions of one name.
    enum class Overlap { LaterWins, NeitherCounts };

    /// Passes over other kinds. Returns the first value that is not what Kubernetes has there.
    std::optional<ShapeFault> add(const document::Node& object, std::string_view default_namespace,
                                  Overlap overlap, const Source* source = nullptr);
    void append(Objects other, Overlap overlap);

    [[nodiscard]] const std::map<Key, Definition>& all() const { return definitions_; }
    [[nodiscard]] bool has_any(ObjectKind kind) const;
    /// Those of the kinds that define pools.
    [[nodiscard]] Objects of_pools() const;

    SavedKinds saved;  ///< Of a snapshot's: for all its kinds, kept here or not.

private:
    void put(Key key, Definition definition, Overlap overlap);

    std::map<Key, Definition> definitions_;
};

}  // namespace gpuspec::cluster
