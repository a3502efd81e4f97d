#pragma once

#include <memory>

#include "gpuspec/kube/object.hpp"
#include "gpuspec/kube/scheduling.hpp"

// One view of the pods that any kind of workload makes. Views point into the object, which must outlive them.
namespace gpuspec::kube {

enum class ContainerType { App, Init, Sidecar };

struct Container {
    const Node* node = nullptr;
    Path path;
    ContainerType type = ContainerType::App;
    std::string name;
    std::string_view resources_field = "resources";

    [[nodiscard]] const Node& resources() const { return (*node)[resources_field]; }
    /// Its limit of that resource, or failing that its request.
    [[nodiscard]] const Node& amount(std::string_view key) const;
    /// Each resource once: the limits, and the requests that have no limit.
    [[nodiscard]] std::vector<const document::Entry*> amounts() const;
};

/// How much of a pod spec a kind has.
enum class Form {
    PodSpec,    ///< All of it, or its fields among others.
    Fragment,   ///< Containers, node selection and tolerations, but no claims.
    Resources,  ///< A `resources` block of a kind that gpuspec does not know.
    Patch       ///< Text that a controller merges into the pod; it cannot be changed in place.
};

/// How many pods a template makes.
struct Count {
    enum class State {
        Known,
        Unstated,    ///< Its kind does not say.
        Unreadable,  ///< A placeholder, or anything else that is no count.
    };

    State state = State::Unstated;
    std::int64_t value = 1;  ///< 1 unless it is known.

    static Count of(std::int64_t number) { return {State::Known, number}; }
    [[nodiscard]] bool is_known() const { return state == State::Known; }
    bool operator==(const Count&) const = default;
};

/// A template's part in a group of pods that run together or not at all.
struct GangShare {
    int gang = 0;           ///< Templates of one object with the same number are of one gang.
    std::int64_t pods = 0;  ///< Of this template, in one gang. With 0 its pods only depend on the gang.
    std::int64_t total =
        0;  ///< The least that the gang needs of all its templates, if that is more than their shares.

    bool operator==(const GangShare&) const = default;
};

/// The pods of a template that each queue admits at once, where that is not what its replicas or its gang
/// say.
struct QueuedCounts {
    Count kueue;
    Count volcano;
    Count kai;

    bool operator==(const QueuedCounts&) const = default;
};

struct PodView {
    Form form = Form::PodSpec;
    Path path;           ///< Of the pod-level fields.
    Path metadata_path;  ///< Of the map that holds the pod's labels and annotations.
    const Node* spec = nullptr;
    const Node* metadata = nullptr;
    const Node* defaults = nullptr;  ///< Pod-level fields that apply where `spec` has none; may be null.
    std::vector<Container> containers;

    Count replicas;
    std::string role;  ///< Its name within the object, if the kind has several templates.
    std::optional<GangShare> gang;
    QueuedCounts queued;
    /// The GPUs that its controller writes as request and limit of the main container, whatever that states.
    std::optional<std::int64_t> written_gpus;
    std::string refusal;  ///< Why its controller makes no pods.
    bool runs_on_every_node = false;
    bool can_name_scheduler = true;
    bool is_known_kind = false;     ///< So its containers are Kubernetes' own.
    bool is_built_in = false;       ///< The API server itself checks the pod spec.
    bool is_custom_schema = false;  ///< Found by its shape alone, so its fields may mean something else.
    bool is_partial = false;        ///< Something else, such as a Kustomize base, supplies the rest.
    bool may_be_completed = false;  ///< Its controller may add resources and security settings.
    std::string default_scheduler;  ///< What its controller puts in `schedulerName`.
    /// Names that list entries on `path` need if they have to be created.
    std::vector<std::pair<Path, std::string>> scaffold;
    std::shared_ptr<const Node> owned;  ///< What `spec` points into, if not the object.

    [[nodiscard]] const Node& field(std::string_view name) const;
    [[nodiscard]] const Node& annotations() const { return (*metadata)["annotations"]; }
    [[nodiscard]] Terms selection() const { return read_selection(field("nodeSelector"), field("affinity")); }
    [[nodiscard]] std::string scheduler() const;
    /// The first that is no init container; may be null.
    [[nodiscard]] const Container* first_container() const;
    /// The one that serves a model, or else that one.
    [[nodiscard]] const Container* main_container() const;
};

/// The pod templates of a known kind; for any other kind, whatever has the shape of a pod spec or of
/// `resources`.
std::vector<PodView> find_pods(const Node& object);

/// The label with which a kind's controller names the object on its pods; may be empty.
std::string_view pod_label_of(const Node& object);

/// The objects that a running pod belongs to, as "Kind/name", up to the one that a user would apply.
Strings owners_of(const Node& metadata);
/// Of those, the one that a user would apply; empty if there is none.
std::string top_owner(const Strings& owners);
/// Whether such an owner makes each of its pods again, for as long as it exists.
bool keeps_its_pods(std::string_view owner);
/// Whether its pods do no work until they all run.
bool needs_all_its_pods(std::string_view owner);
/// The role that a running pod has in its owner; empty if its labels name none.
std::string role_of(const Labels& labels);

}  // namespace gpuspec::kube
