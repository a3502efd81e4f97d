// Takes the picked containers from their old requests to the new ones, and their objects with them.
#include "gpuspec/render/template.hpp"

#include <set>

#include <fmt/core.h>

#include "candidates.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/fabric.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"
#include "left_behind.hpp"
#include "location.hpp"
#include "pod_editor.hpp"
#include "pod_overlay.hpp"
#include "pod_rewriter.hpp"
#include "submission.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

/// Where the pods are told how many they are, they must be told anew.
void recount_peers(Node& job, std::int64_t pods) {
    const std::string before = std::to_string(job["spec"]["parallelism"].integer().value_or(1));
    for (const kube::PodView& pod : kube::find_pods(job)) {
        for (const kube::Container& container : pod.containers) {
            const std::vector<Node>& variables = (*container.node)["env"].items();
            for (std::size_t index = 0; index < variables.size(); ++index) {
                if (kube::torchrun_variables.find(variables[index]["name"].text()) ==
                        kube::TorchrunVariable::Nodes &&
                    variables[index]["value"].text() == before) {
                    update((container.path / "env" / index).edit(job), "value", std::to_string(pods));
                }
            }
        }
    }
}

void put_object_settings(Node& object, const spec::Workload& workload, spec::Faults& faults) {
    for (const auto& [field, value] :
         {std::pair{"name", &workload.name}, {"namespace", &workload.namespace_name}}) {
        if (!value->empty()) {
            update(object.edit("metadata"), field, *value);
        }
    }
    for (const auto& [key, value] : workload.labels) {
        if (const Node& selected = object["spec"]["selector"]["matchLabels"][key];
            selected.is_set() && selected.text() != value) {
            faults.add(
                spec::conflicting_settings, Field::Labels,
                fmt::format("{} selects its pods by {}={}", kube::title_of(object), key, selected.text()),
                "leave that label as it is");
        }
    }
    if (!workload.replicas) {
        return;
    }
    const Node count = Node::number(*workload.replicas);
    if (kube::is_kind(object, "batch", "Job")) {
        recount_peers(object, *workload.replicas);
        if (object["spec"].has("completions") &&
            object["spec"]["completions"].integer() == object["spec"]["parallelism"].integer().value_or(1)) {
            update(object.edit("spec"), "completions", count);
        }
        update(object.edit("spec"), "parallelism", count);
    } else if (object["spec"].has("replicas") ||
               (kube::group_of(object) == "apps" && object["kind"].text() != "DaemonSet")) {
        update(object.edit("spec"), "replicas", count);
    } else {
        faults.add(spec::conflicting_settings, Field::Replicas,
                   kube::title_of(object) + " has no single count of replicas", "set it in the manifest");
    }
}

/// What the pod itself requires of the hardware.
kube::Terms hardware_selection(const kube::PodView& pod) {
    kube::Terms terms = pod.selection();
    for (kube::Term& term : terms) {
        std::erase_if(term,
                      [](const kube::Requirement& each) { return !platform::is_hardware_label(each.key); });
    }
    return terms;
}

class Mover {
public:
    Mover(const TemplateRequest& request, const platform::Reading& reading, Manifests& manifests,
          const ClaimTemplates& claims, spec::Faults& faults, Diagnostics& diagnostics)
        : request_(request), claims_(claims), faults_(faults), diagnostics_(diagnostics) {
        for (const Manifest& each : manifests.objects()) {
            if (is_quota(*each.object)) {
                quotas_.push_back(each);
            } else if (std::string name = platform::channel_template_of(*each.object); !name.empty()) {
                channel_templates_.insert(std::move(name));
            }
        }
        if (!concerns_accelerators(request, reading)) {
            spec::Request host = spec::read_request(faults, request.catalog);
            host.wants_accelerator = false;
            host_only_ = platform::resolve(host, {}, request.catalog, faults);
        }
    }

    /// `containers` are those of one pod. Returns the claim templates that it has come to use.
    std::vector<NewTemplate> move(std::span<const Candidate> containers) {
        const Owner& owner = *containers.front().owner;
        const kube::PodView& pod = *containers.front().pod;
        const KnownClaims known = claims_.of(pod, *owner.before, *owner.source);
        const platform::Reading reading{request_.catalog, faults_.settings(), known.specs, known.objects};
        Diagnostics found;
        const PodSite site{*owner.before, pod, *owner.source, reading, request_.workload, found};
        std::vector<Change> changes;
        for (const Candidate& candidate : containers) {
            if (std::optional<Change> change = plan(candidate, reading)) {
                changes.push_back(std::move(*change));
            }
        }
        if (changes.empty()) {
            return {};
        }
        std::ranges::stable_partition(changes, [](const Change& change) {
            return change.container->type != kube::ContainerType::Init;
        });
        // The containers have one selection, so none can rely on it once another changes it.
        const bool moves = std::ranges::count(changes, Extent::Whole, &Change::extent) > 0;
        for (Change& change : changes) {
            change.extent = moves ? Extent::Whole : change.extent;
            check_node_selector(request_.workload.node_selector,
                                moves ? selection_of(change.after) : hardware_selection(pod), faults_);
            check_queue(request_.workload, host_only_ && change.original ? *change.old() : change.after,
                        faults_);
            check_quotas(site, change, quotas_);
        }
        std::vector<NewTemplate> made = rewrite_pod(*owner.object, site, changes);
        check_peers(site);
        check_compute_domains(site, changes.front(), channel_templates_);
        append(diagnostics_, std::move(found));
        check_location(request_.workload, changes.front().platform(), faults_);
        if (!request_.workload.pod_specs.empty() && pod.form == kube::Form::PodSpec) {
            overlay_pod_specs(pod.path.edit(*owner.object), request_.workload,
                              {changes.front().container->name}, faults_);
        }
        return made;
    }

private:
    /// Nothing after an error.
    [[nodiscard]] std::optional<Change> plan(const Candidate& candidate,
                                             const platform::Reading& reading) const {
        const Node& object = *candidate.owner->before;
        const std::shared_ptr<const Source>& source = candidate.owner->source;
        const kube::PodView& pod = *candidate.pod;
        Change change{candidate.container,
                      reading.read(pod, *candidate.container, kube::namespace_of(object)),
                      read_original(object, pod, *candidate.container, reading)};
        std::optional<Resolution> after =
            host_only_ ? host_only_
                       : request_.resolve({{spec::Rank::Manifest, change.before.request, source},
                                           {spec::Rank::ManifestTarget, change.before.target, source},
                                           limits_of_kind(object, pod)},
                                          kube::ref_of(object, *source));
        if (!after) {
            return std::nullopt;
        }
        change.after = std::move(*after);
        change.extent = host_only_ ? Extent::Nothing : extent_of(change, pod, reading);
        return change;
    }

    const TemplateRequest& request_;
    const ClaimTemplates& claims_;
    spec::Faults& faults_;
    Diagnostics& diagnostics_;
    std::vector<Manifest> quotas_;
    std::set<std::string> channel_templates_;
    /// What every container gets, if the settings say nothing about accelerators.
    std::optional<Resolution> host_only_;
};

void submit_if_asked(Node& object, const spec::Workload& workload, spec::Faults& faults) {
    const auto stated = spec::allocators.find(faults.settings().text(Field::Allocator));
    const platform::AllocatorDescription& allocator = platform::describe(stated.value_or(spec::Allocator()));
    if (workload.queue && !faults.failed(Field::Queue)) {
        submit(object, *workload.queue, std::string(allocator.queues ? allocator.scheduler : ""), faults);
    }
}

/// A file keeps a number a number, but scripts rely on a string wherever `-o json` has a new count.
class NewCounts {
public:
    void note(const Candidate& changed) {
        const auto& [owner, pod, container] = changed;
        for (const char* field : {"requests", "limits"}) {
            const kube::Path path = container->path / container->resources_field / field;
            for (const document::Entry& entry : path.in(*owner->object).entries()) {
                if (entry.value.kind() == document::Kind::Number &&
                    entry.value != container->resources()[field][entry.key]) {
                    paths_[{owner->source.get(), owner->object->offset()}].push_back(path / entry.key);
                }
            }
        }
    }

    void quote(const Manifest& manifest) const {
        const auto own = paths_.find({manifest.source.get(), manifest.object->offset()});
        for (const kube::Path& path : own == paths_.end() ? std::span<const kube::Path>() : own->second) {
            if (const Node& count = path.in(*manifest.object); count.is_scalar()) {
                path.edit(*manifest.object) = count.value();
            }
        }
    }

private:
    std::map<std::pair<const Source*, Offset>, std::vector<kube::Path>> paths_;
};

/// `picked` are of one object. Returns the claim templates that it has come to use.
std::vector<NewTemplate> change_object(const std::vector<Candidate>& picked, Mover& mover,
                                       const spec::Workload& workload, spec::Faults& faults) {
    const Owner& owner = *picked.front().owner;
    put_object_settings(*owner.object, workload, faults);
    std::vector<NewTemplate> made;
    for (auto first = picked.begin(); first != picked.end();) {
        const auto end =
            std::find_if(first, picked.end(), [&](const Candidate& each) { return each.pod != first->pod; });
        std::ranges::move(mover.move({first, end}), std::back_inserter(made));
        first = end;
    }
    if (!workload.labels.empty() || !workload.annotations.empty()) {
        put_labels(owner.object->edit("metadata"), "labels", workload.labels);
        put_labels(owner.object->edit("metadata"), "annotations", workload.annotations);
    }
    submit_if_asked(*owner.object, workload, faults);
    prune_emptied(*owner.object, *owner.before);
    return made;
}

bool may_have_pods(const Node& object) {
    return kube::is_object(object) && !kube::is_claim(object) && !kube::is_claim_template(object);
}

/// These settings shape a new workload.
void refuse_new_shape(const spec::Workload& workload, spec::Faults& faults) {
    if (faults.settings().has(Field::Kind)) {
        faults.add(spec::conflicting_settings, Field::Kind, "a template keeps the kinds that it has",
                   "leave the kind out");
    }
    if (workload.nodes) {
        faults.add(
            spec::conflicting_settings, Field::Nodes,
            "a template keeps the way in which its pods find each other",
            fmt::format("change its count with {}, or render a new workload", faults.spell(Field::Replicas)));
    }
    if (workload.fabric == spec::Fabric::Auto) {
        faults.add(spec::conflicting_settings, Field::Fabric, "a template keeps the fabric that it has",
                   fmt::format("add devices with {}, or render a new workload",
                               faults.spell(Field::Devices, "KEY=N")));
    }
}

}  // namespace

Rewritten apply_template(const TemplateRequest& request, spec::Faults& faults, Diagnostics& diagnostics) {
    spec::read_choice(faults, Field::From, catalog::platforms);
    refuse_new_shape(request.workload, faults);
    const bool is_sound = !has_errors(diagnostics);
    Manifests manifests(request, diagnostics);
    ClaimTemplates claims(manifests);
    const KnownClaims known = claims.all();
    const platform::Reading reading{request.catalog, faults.settings(), known.specs, known.objects};
    Picker picker(request, reading, diagnostics);
    std::optional<Mover> mover;
    NewCounts new_counts;
    Alternatives changed;
    std::size_t changed_objects = 0;
    const auto change = [&](const std::vector<Candidate>& picked) {
        if (picked.empty()) {
            return;
        }
        const Owner& owner = *picked.front().owner;
        std::vector<NewTemplate> made = change_object(
            picked, mover ? *mover : mover.emplace(request, reading, manifests, claims, faults, diagnostics),
            request.workload, faults);
        request.inspect(*owner.object, owner.source.get());
        for (NewTemplate& each : made) {
            request.inspect(each.object, nullptr);
            claims.add(std::move(each), owner);
        }
        changed.add(picked);
        ++changed_objects;
        if (request.keeps_objects) {
            std::ranges::for_each(picked, [&](const Candidate& each) { new_counts.note(each); });
        }
    };
    manifests.visit_all([&](const Manifest& manifest) {
        claims.note_uses(manifest, ClaimTemplates::Moment::Before);
        const auto owner =
            is_sound && may_have_pods(*manifest.object) ? std::make_shared<const Owner>(manifest) : nullptr;
        if (owner) {
            change(picker.pick(owner));
        }
        claims.note_uses(manifest, ClaimTemplates::Moment::After);
        return owner && picker.holds(*owner);
    });
    if (!is_sound || manifests.has_fault()) {
        return {};
    }
    change(picker.pick_only());
    if (!request.workload.name.empty() && changed_objects > 1) {
        faults.add(platform::ambiguous_target, Field::Name,
                   "several objects change, and they cannot all have one name", changed.to_string());
    }
    claims.settle();
    Rewritten rewritten = manifests.write(request.product);
    for (const Manifest& manifest : manifests.objects()) {
        request.inspect(*manifest.object, nullptr);
        new_counts.quote(manifest);
    }
    if (request.keeps_objects) {
        rewritten.objects = manifests.copy_objects();
    }
    return rewritten;
}

}  // namespace gpuspec::render
