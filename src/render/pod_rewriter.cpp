#include "pod_rewriter.hpp"

#include <fmt/core.h>

#include "amounts.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "left_behind.hpp"
#include "location.hpp"
#include "node_selection.hpp"
#include "obstacles.hpp"
#include "pod_annotations.hpp"
#include "pod_claims.hpp"
#include "pod_editor.hpp"
#include "tolerations.hpp"

namespace gpuspec::render {
namespace {

using platform::AnnotationRole;

class PodRewriter {
public:
    PodRewriter(Node& object, const PodSite& site, const std::vector<Change>& changes)
        : object_(object),
          site_(site),
          pod_(site.pod),
          changes_(changes),
          first_(changes.front()),
          claims_(object, site, changes) {}

    std::vector<NewTemplate> rewrite() {
        if (pod_.form != kube::Form::Resources && pod_.form != kube::Form::Patch) {
            edit_spec();
        }
        for (const Change& change : changes_) {
            if (pod_.form != kube::Form::Patch) {
                edit_container(change);
            }
            tell_ray(change);
        }
        claims_.drop_freed();
        if (pod_.form != kube::Form::Resources) {
            edit_metadata();
        }
        if (first_.after.request.wants_accelerator) {
            check_pod_leftovers(site_, first_.after);
        }
        return claims_.templates();
    }

private:
    /// Changes what is at `path`, and makes the way there only if something is to be written.
    template <class Edit>
    void edit_at(const kube::Path& path, Edit edit) {
        Node node = path.in(object_);
        edit(node);
        if (node == path.in(object_) || (node.is_empty() && !path.in(object_).is_set())) {
            return;
        }
        if (!path.to_string().starts_with(first_.container->path.to_string())) {
            for (const auto& [place, name] : pod_.scaffold) {
                place.edit(object_) = name;
            }
        }
        path.edit(object_) = std::move(node);
    }

    [[nodiscard]] bool moves() const { return first_.extent == Extent::Whole; }

    /// The workflow's defaults lose the old selection too, unless other steps still need it.
    [[nodiscard]] bool strips_defaults() const {
        return moves() && !site_.reading.stated.has(spec::Field::Container);
    }

    void edit_spec() {
        static constexpr std::array<std::string_view, 3> inheritable{"nodeSelector", "affinity",
                                                                     "tolerations"};
        Node defaults = pod_.defaults != nullptr ? Node::map() : Node();
        for (const std::string_view field : inheritable) {
            if (pod_.defaults != nullptr) {
                defaults.set(field, (*pod_.defaults)[field]);
            }
        }
        if (pod_.defaults != nullptr && strips_defaults()) {
            strip_selection(defaults, first_.after, site_.reading);
            Node& workflow = object_["spec"].has("workflowSpec") ? object_.edit("spec").edit("workflowSpec")
                                                                 : object_.edit("spec");
            for (const std::string_view field : inheritable) {
                workflow.set(field, defaults[field]);
            }
        }
        edit_at(pod_.path, [&](Node& spec) {
            // A field of a step's own hides the workflow's whole.
            for (const std::string_view field : inheritable) {
                spec.set(field, pod_.field(field).is_set() ? pod_.field(field) : spec[field]);
            }
            put_pod_fields(spec);
            selection_ = kube::read_selection(spec["nodeSelector"], spec["affinity"]);
            for (const std::string_view field : inheritable) {
                settle_inherited(spec, field, defaults[field]);
            }
        });
        if (moves() && selection_ != pod_.selection()) {
            check_neighbours();
        }
    }

    /// A step has a field of its own only where the workflow's will not do.
    void settle_inherited(Node& spec, std::string_view field, const Node& inherited) const {
        if (!inherited.is_set()) {
            return;
        }
        if (!pod_.spec->has(field) && spec[field] == inherited) {
            spec.erase(field);
        } else if (!spec.has(field) && field != "tolerations") {
            spec.set(field,
                     field == "affinity" ? Node::map() : Node::map({{std::string(kube::os_label), "linux"}}));
        }
    }

    void put_pod_fields(Node& spec) {
        if (moves()) {
            move_scheduler(spec);
            move_selection(spec, site_, changes_);
        }
        for (const Change& change : changes_) {
            if (changes_tolerations(change)) {
                move_tolerations(spec, change, site_.reading);
            }
        }
        if (moves() &&
            std::ranges::any_of(changes_, [](const Change& each) { return each.after.host_ipc; })) {
            update(spec, "hostIPC", Node::boolean(true));
        } else if (moves() && first_.before.needs_host_ipc) {
            spec.erase("hostIPC");
        }
        put_pod_settings(spec, site_.workload);
        put_location(spec, site_.workload, first_.platform());
        for (const Change& change : changes_) {
            put_volumes(spec, pod_.field("volumes"), site_.workload, change.after.request,
                        shm_volume(change));
        }
    }

    [[nodiscard]] kube::Path mounts_path(const Change& change) const {
        return kube::mounts_path(site_.object, pod_, *change.container);
    }

    [[nodiscard]] std::string shm_volume(const Change& change) const {
        return choose_shm_volume(pod_, mounts_path(change).in(site_.object));
    }

    void check_neighbours() const {
        for (const kube::Container& container : pod_.containers) {
            if (std::ranges::count(changes_, &container, &Change::container) == 0 &&
                site_.reading.asks_for_accelerator(pod_, container, kube::namespace_of(site_.object))) {
                site_.warn(
                    container.node->offset(),
                    fmt::format("the container {} keeps its request, but the pod now selects other nodes",
                                container.name),
                    "leave --container out to move all its containers");
            }
        }
    }

    void move_scheduler(Node& spec) const {
        const Resolution& resolution = first_.after;
        const Node& name = pod_.field("schedulerName");
        const platform::AllocatorDescription* old = platform::allocator_of_scheduler(name.text());
        if (name.is_set() && name.text() != "default-scheduler" && (old == nullptr || !old->choice) &&
            !site_.workload.queue && !resolution.scheduler.empty()) {
            site_.warn(name.offset(),
                       fmt::format("{} takes the place of {}, and of any queue there", resolution.scheduler,
                                   quote(name.text())),
                       "name a queue of the new scheduler with --queue");
        }
        const bool could_stay = platform::describe(resolution.target.allocator).scheduler.empty();
        const bool stays_for_queue = old != nullptr && old->queues && could_stay &&
                                     (!platform::has_annotation(pod_.annotations(), AnnotationRole::Share) ||
                                      (site_.workload.queue && site_.workload.queue->system == old->queues));
        const bool leaves = is_other_allocator(old, resolution.target) && !stays_for_queue;
        if (!resolution.scheduler.empty()) {
            put_scheduler(spec, resolution.scheduler);
        } else if (leaves) {
            spec.erase("schedulerName");
        }
        if (leaves && old->queues && !site_.workload.queue) {
            site_.warn(name.offset(), fmt::format("the pod leaves {}, and with it its queue", old->title),
                       could_stay ? fmt::format("to keep it there, add --queue {}/NAME",
                                                kube::queue_systems[*old->queues])
                                  : "check that it may run without one");
        }
    }

    void edit_container(const Change& change) {
        const std::string claim = claims_.move(change);
        edit_at(change.container->path / change.container->resources_field, [&](Node& resources) {
            move_amounts(resources, site_, change);
            if (change.after.request.wants_accelerator || change.after.request.resource) {
                move_fabric(resources, site_, change, selection_);
            }
            if (moves() || !claim.empty()) {
                use_claim(resources, change, claim);
            }
        });
        edit_at(change.container->path,
                [&](Node& container) { put_container_settings(container, site_.workload); });
        if (change.after.request.shm || !site_.workload.volumes.empty()) {
            edit_at(mounts_path(change), [&](Node& container) {
                if (container.is_missing()) {
                    container.set("name", change.container->name);
                }
                put_mounts(container, pod_.field("volumes"), site_.workload, change.after.request,
                           shm_volume(change));
            });
        }
    }

    /// Ray counts its GPUs by the limit, unless its group states them. A stated count follows if it was the
    /// container's.
    void tell_ray(const Change& change) {
        const auto path = kube::ray_gpus_path(site_.object, pod_, *change.container);
        if (!path || change.extent == Extent::Nothing) {
            return;
        }
        const Resolution& after = change.after;
        const Node& stated = path->in(site_.object);
        const Node count = keeps_open_count(change, site_.reading) ? change.before.count.text()
                                                                   : std::to_string(after.request.quantity);
        const bool followed =
            stated.is_set() && (stated.value() == change.before.count.value() ||
                                (change.original && stated.integer() == change.old()->request.quantity));
        if (stated.is_set() ? followed && is_gpu_to_ray(after) : must_tell_ray(after)) {
            update(path->edit(object_), typed_like(count, stated));
        }
    }

    void edit_metadata() {
        if (!kube::has_pod_metadata(site_.object)) {
            if (!site_.workload.annotations.empty() || !site_.workload.labels.empty()) {
                site_.warn(
                    first_.container->node->offset(),
                    fmt::format("this {} has no place for its pods' labels and annotations, so only the "
                                "object gets them",
                                site_.object["kind"].text()),
                    "set them in its runtime if the pods need them");
            }
            return;
        }
        edit_at(pod_.metadata_path, [&](Node& metadata) {
            move_annotations(metadata, site_, first_);
            put_labels(metadata, "labels", site_.workload.labels);
        });
    }

    Node& object_;
    const PodSite& site_;
    const kube::PodView& pod_;
    const std::vector<Change>& changes_;
    const Change& first_;
    kube::Terms selection_;  ///< The pod's, after the changes.
    PodClaims claims_;
};

}  // namespace

std::vector<NewTemplate> rewrite_pod(Node& object, const PodSite& site, const std::vector<Change>& changes) {
    return check_changes(site, changes) ? PodRewriter(object, site, changes).rewrite()
                                        : std::vector<NewTemplate>();
}

}  // namespace gpuspec::render
