#include "pod_rewriter.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/carryover.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/rules.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using platform::Resolution;

template <class Predicate>
void erase_items(Node& owner, std::string_view field, Predicate is_unwanted) {
    edit_field(owner, field, [&](Node& list) { std::erase_if(list.items(), is_unwanted); });
}

template <class Predicate>
void erase_entries(Node& owner, std::string_view field, Predicate is_unwanted) {
    edit_field(owner, field, [&](Node& map) { std::erase_if(map.entries(), is_unwanted); });
}

template <class Change>
void edit_node_affinity(Node& spec, Change change) {
    edit_field(spec, "affinity", [&](Node& affinity) { edit_field(affinity, "nodeAffinity", change); });
}

/// Removes the requirements for which `goes` holds, from the node selector and the required affinity.
template <class Predicate>
void strip_selection(Node& spec, const Resolution& resolution, Predicate goes) {
    erase_entries(spec, "nodeSelector", [&](const document::Entry& entry) {
        return goes({entry.key, kube::Operator::In, {entry.value.text()}}, entry.offset) &&
               !resolution.node_selector.contains(entry.key);
    });
    const auto strip_terms = [&](Node& terms) {
        std::vector<Node> kept;
        for (Node& term : terms.items()) {
            erase_items(term, "matchExpressions", [&](const Node& expression) {
                return goes(kube::read_requirement(expression), expression.offset());
            });
            append_unique(kept, std::move(term));
        }
        // A term that held only the GPU now admits every node, unless new requirements come to fill it.
        const bool admits_all =
            std::any_of(kept.begin(), kept.end(), [](const Node& term) { return term.is_empty(); });
        terms.items() = admits_all && (resolution.terms.empty() || kept.size() == 1) ? std::vector<Node>()
                                                                                     : std::move(kept);
    };
    edit_node_affinity(spec, [&](Node& node_affinity) {
        edit_field(node_affinity, kube::required_terms_field,
                   [&](Node& required) { edit_field(required, "nodeSelectorTerms", strip_terms); });
    });
}

/// A toleration of a GPU taint goes unless it is as wide as one that the new target needs.
void strip_tolerations(Node& spec, const Change& change, const platform::Reading& reading) {
    const Resolution& resolution = change.after;
    // Beside a GPU that only Arm hosts have, their taint is one of the GPU's. A claim does not show which
    // platform
    // its pod is for, so only a stated one can tell that the taint is gone.
    const std::string& gpus = change.before.get(spec::Field::Gpu).text();
    const catalog::Model* old_model = reading.catalog.find(gpus.substr(0, gpus.find(',')));
    const bool leaves_arm_taint =
        old_model != nullptr && old_model->has_arm_host &&
        (reading.stated.has(spec::Field::Platform) ||
         std::ranges::none_of(resolution.request.models, &catalog::Model::has_arm_host));
    erase_items(spec, "tolerations", [&](const Node& item) {
        const kube::Toleration own = kube::read_toleration(item);
        const auto is_served = [&](const kube::Toleration& needed) {
            return needed.key == own.key && (!own.value || own.value == needed.value);
        };
        return (platform::is_of_gpu_taint(own) ||
                (leaves_arm_taint && own == kube::toleration_of(platform::arm_taint()))) &&
               std::none_of(resolution.tolerations.begin(), resolution.tolerations.end(), is_served);
    });
}

/// Whether a name is that of an allocator that the pod is leaving.
bool is_of_other_allocator(const platform::AllocatorDescription* owner, const spec::Target& target) {
    return owner != nullptr && owner->choice && owner->choice != target.allocator;
}

/// Whether its share is in the pod's annotations, which can give one only to a single container.
bool has_pod_share(const Resolution& resolution) {
    return platform::has_annotation(kube::to_node(resolution.annotations), platform::AnnotationRole::Share);
}

void strip_resources(Node& resources, const Change& change, const platform::Reading& reading) {
    const spec::Target& target = change.after.target;
    for (const char* field : {"requests", "limits"}) {
        erase_entries(resources, field, [&](const document::Entry& entry) {
            const bool is_old = reading.is_accelerator_key(entry.key) ||
                                is_of_other_allocator(platform::allocator_of_key(entry.key), target) ||
                                platform::is_foreign_fabric(target.platform, entry.key) ||
                                (change.after.request.resource && platform::is_fabric_key(entry.key));
            return is_old && !change.after.limits.has(entry.key);
        });
    }
    erase_items(resources, "claims",
                [&](const Node& use) { return is_among(use["name"].text(), change.before.claims); });
}

}  // namespace

void PodRewriter::report(Severity severity, Offset offset, std::string message, std::string help) {
    diagnostics_.push_back({&platform::unreadable_request, severity, request_.source->position(offset),
                            kube::ref_of(object_, *request_.source), std::move(message), std::move(help)});
}

void PodRewriter::obstruct(const platform::Obstacle& obstacle) {
    if (reading_.replaces_model()) {
        report(Severity::Warning, obstacle.offset, "the new request replaces " + obstacle.what,
               "check that it asks for all that you need");
    } else {
        report(Severity::Error, obstacle.offset,
               fmt::format("cannot read back {}, so it cannot be carried over", obstacle.what),
               "give the whole request with --gpu and its flags, or change the manifest");
    }
}

bool PodRewriter::can_express(const Change& change) {
    const Resolution& after = change.after;
    const Offset offset = change.container->node->offset();
    const std::string& kind = object_["kind"].text();
    std::string lacks;
    if (pod_.form == kube::Form::Patch) {
        lacks = "changes inside podSpecPatch, which is text";
    } else if (pod_.form != kube::Form::PodSpec && (after.claim.is_set() || after.host_ipc)) {
        lacks = after.host_ipc ? fmt::format("hostIPC, which MPS needs on {}",
                                             catalog::platform_titles[after.target.platform])
                               : "claims, which DRA needs";
    } else if (!after.scheduler.empty() && (!pod_.can_name_scheduler || pod_.form == kube::Form::Resources)) {
        lacks = "a scheduler's name";
    } else if (pod_.form == kube::Form::Resources &&
               (!after.request.models.empty() || !after.node_selector.empty())) {
        lacks = "the node selection that the request needs";
    }
    if (!lacks.empty()) {
        report(Severity::Error, offset, fmt::format("this {} has no place for {}", kind, lacks),
               "choose another target or request, or change the object that supplies its pod spec");
    } else if (pod_.replicas.is_known() && pod_.replicas.value % after.request.hosts != 0 &&
               !request_.workload.replicas) {
        report(Severity::Error, offset,
               fmt::format("a {} slice has {} hosts, but this {} makes {}", after.request.partition,
                           after.request.hosts, kind, count_of(pod_.replicas.value, "pod")),
               "give it one replica for each host");
    }
    return lacks.empty();
}

bool PodRewriter::goes(const kube::Requirement& requirement, Offset offset, const Resolution& resolution) {
    const platform::Carryover carryover = platform::carryover_of(requirement, resolution, reading_);
    const auto cloud = platform::platform_of_label(requirement.key);
    if (carryover == platform::Carryover::Obstructed) {
        obstruct({offset, "the selector " + requirement.to_string()});
    } else if (carryover == platform::Carryover::Doubtful) {
        report(Severity::Warning, offset,
               fmt::format("the selector {} stays, but {}", requirement.to_string(),
                           cloud ? fmt::format("only {} sets that label", catalog::platform_titles[*cloud])
                                 : "gpuspec does not know what those machines have"),
               "remove it if the new nodes lack it, or the pod will wait for a node");
    }
    return carryover == platform::Carryover::Replaced || carryover == platform::Carryover::Obstructed;
}

void PodRewriter::replace_inherited_selection(const Resolution& resolution) {
    Node& defaults = object_["spec"].has("workflowSpec") ? object_.edit("spec").edit("workflowSpec")
                                                         : object_.edit("spec");
    Node stripped = Node::map(
        {{"nodeSelector", (*pod_.defaults)["nodeSelector"]}, {"affinity", (*pod_.defaults)["affinity"]}});
    strip_selection(stripped, {}, [&](const kube::Requirement& requirement, Offset /*offset*/) {
        const platform::Carryover carryover = platform::carryover_of(requirement, resolution, reading_);
        return carryover == platform::Carryover::Replaced || carryover == platform::Carryover::Obstructed;
    });
    for (const char* field : {"nodeSelector", "affinity"}) {
        if (!reading_.stated.has(spec::Field::Container)) {
            defaults.set(field, stripped[field]);
        } else if (!pod_.path.in(object_).has(field) && stripped[field] != (*pod_.defaults)[field]) {
            // The other steps still need the default, and only a selection of its own shields this one.
            pod_.path.edit(object_).set(field, std::string_view(field) == "affinity"
                                                   ? Node::map()
                                                   : Node::map({{"kubernetes.io/os", "linux"}}));
        }
    }
}

void PodRewriter::strip_preferences(Node& spec, const Resolution& resolution) {
    const auto is_stale = [&](const Node& expression) {
        const std::string& key = expression["key"].text();
        const auto cloud = platform::platform_of_label(key);
        const bool is_foreign = cloud && cloud != resolution.target.platform;
        return platform::is_hardware_label(key) && !key.ends_with("/instance-type") &&
               (is_foreign || reading_.replaces_model());
    };
    edit_node_affinity(spec, [&](Node& node_affinity) {
        erase_items(node_affinity, "preferredDuringSchedulingIgnoredDuringExecution", [&](const Node& item) {
            const bool is_dropped =
                std::ranges::any_of(item["preference"]["matchExpressions"].items(), is_stale);
            if (is_dropped) {
                report(Severity::Warning, item.offset(),
                       "this preference is about the old GPUs, so it is dropped",
                       "add one for the new nodes if you need it");
            }
            return is_dropped;
        });
    });
}

bool PodRewriter::has_usable_fields(const Change& change) {
    bool are_usable = true;
    const auto check = [&](const Node& value, std::string_view name, document::Kind kind) {
        if (value.is_set() && value.kind() != kind) {
            report(Severity::Error, value.offset(),
                   fmt::format("{} is {}, not {}, so nothing can be added to it", name,
                               document::describe(value.kind()), document::describe(kind)),
                   "correct it, or expand the placeholder first");
            are_usable = false;
        }
    };
    const Node& resources = change.container->resources();
    check(resources, change.container->resources_field, document::Kind::Map);
    check(resources["requests"], "requests", document::Kind::Map);
    check(resources["limits"], "limits", document::Kind::Map);
    check(pod_.field("nodeSelector"), "nodeSelector", document::Kind::Map);
    check(pod_.field("affinity"), "affinity", document::Kind::Map);
    check(pod_.field("tolerations"), "tolerations", document::Kind::List);
    return are_usable;
}

void PodRewriter::check_neighbours(const std::vector<Change>& changes) {
    const Node& spec = pod_.path.in(object_);
    if (spec["nodeSelector"] == pod_.field("nodeSelector") && spec["affinity"] == pod_.field("affinity")) {
        return;
    }
    for (const kube::Container& container : pod_.containers) {
        const auto is_its = [&](const Change& change) { return change.container == &container; };
        if (std::ranges::none_of(changes, is_its) &&
            reading_.asks_for_accelerator(pod_, container, kube::namespace_of(object_))) {
            report(Severity::Warning, container.node->offset(),
                   fmt::format("the container {} keeps its request, but the pod now selects other nodes",
                               container.name),
                   "leave --container out to move all its containers");
        }
    }
}

void PodRewriter::check_runtime_class(const Resolution& resolution) {
    const Node& name = pod_.field("runtimeClassName");
    const bool leaves_runtime = (resolution.request.vendor && !resolution.request.is_nvidia()) ||
                                (!platform::describe(resolution.target.platform).plugin.is_operators &&
                                 reading_.stated.has(spec::Field::Platform));
    if (name.text() == "nvidia" && request_.workload.runtime_class.empty() && leaves_runtime) {
        report(Severity::Warning, name.offset(),
               "the runtime class nvidia stays, but the new nodes may not have it",
               "remove it unless the GPU Operator runs there");
    }
}

void PodRewriter::leave_scheduler(Node& spec, const Resolution& resolution) {
    const Node& name = pod_.field("schedulerName");
    const platform::AllocatorDescription* old = platform::allocator_of_scheduler(name.text());
    if (name.is_set() && name.text() != "default-scheduler" && (old == nullptr || !old->choice) &&
        !request_.workload.queue && !resolution.scheduler.empty()) {
        report(Severity::Warning, name.offset(),
               fmt::format("{} takes the place of {}, and of any queue there", resolution.scheduler,
                           quote(name.text())),
               "name a queue of the new scheduler with --queue");
    }
    const bool could_stay = platform::describe(resolution.target.allocator).scheduler.empty();
    const bool stays_for_queue =
        old != nullptr && old->queues && could_stay &&
        !platform::has_annotation(pod_.annotations(), platform::AnnotationRole::Share);
    if (!is_of_other_allocator(old, resolution.target) || stays_for_queue) {
        return;
    }
    spec.erase("schedulerName");
    if (old->queues && !request_.workload.queue) {
        report(Severity::Warning, name.offset(),
               fmt::format("the pod leaves {}, and with it its queue", old->title),
               could_stay
                   ? fmt::format("to keep it there, add --queue {}/NAME", kube::queue_systems[*old->queues])
                   : "check that it may run without one");
    }
}

void PodRewriter::rewrite_annotations(const Change& change) {
    const Resolution& resolution = change.after;
    kube::Labels annotations = request_.workload.annotations;
    annotations.merge(annotations_of(resolution));
    if (has_pod_share(resolution) && change.container != pod_.first_container()) {
        annotations.emplace(
            platform::describe(resolution.target.allocator).annotation(platform::AnnotationRole::ShareTaker),
            change.container->name);
    }
    Node metadata = *pod_.metadata;
    const bool is_inline = pod_.metadata == pod_.spec;
    Node& owner = is_inline ? pod_.path.edit(object_) : metadata;
    Strings old;
    for (const auto& [allocator, role, entry] : platform::allocator_annotations(pod_.annotations())) {
        if (role != platform::AnnotationRole::Cards) {
            old.push_back(entry->key);
        } else if (is_of_other_allocator(allocator, resolution.target) || reading_.replaces_model()) {
            obstruct({entry->offset, fmt::format("{}'s list of card UUIDs", allocator->title)});
            old.push_back(entry->key);
        }
    }
    if (spec::mentions_accelerator(reading_.stated)) {
        old.insert(old.end(), {std::string(resource_annotation), std::string(fractional_annotation)});
    }
    erase_entries(owner, "annotations", [&](const document::Entry& entry) {
        return is_among(entry.key, old) && !annotations.contains(entry.key);
    });
    put_labels(owner, "annotations", annotations);
    put_labels(owner, "labels", request_.workload.labels);
    if (!is_inline && metadata != *pod_.metadata) {
        pod_.metadata_path.edit(object_) = std::move(metadata);
    }
}

std::string PodRewriter::add_claim(Node& spec, const Change& change, Objects& templates) {
    Node claim = claim_template(change.after, kube::name_of(object_), kube::namespace_of(object_, ""));
    const Node template_name = claim["metadata"]["name"];
    append_unique(templates, std::move(claim));
    const std::string old_name = change.before.claims.empty() ? "" : change.before.claims.front();
    if (const auto shared = successors_.find(old_name); shared != successors_.end() && !old_name.empty()) {
        return shared->second;
    }
    std::string name = old_name.empty() ? "gpu" : old_name;
    for (const Node& entry : spec["resourceClaims"].items()) {
        // An init container ends before the others start, so it can use their devices.
        if (old_name.empty() && change.container->type == kube::ContainerType::Init &&
            entry["resourceClaimTemplateName"] == template_name) {
            return entry["name"].text();
        }
        if (entry["name"].text() == name) {
            name = to_dns_label(name + "-" + change.container->name);
        }
    }
    spec.edit("resourceClaims")
        .push(Node::map({{"name", name}, {"resourceClaimTemplateName", template_name}}));
    return successors_[old_name] = name;
}

Strings PodRewriter::strip_containers(const std::vector<Change>& changes) {
    Strings freed_claims;
    for (const Change& change : changes) {
        std::for_each(change.before.obstacles.begin(), change.before.obstacles.end(),
                      [&](const platform::Obstacle& obstacle) { obstruct(obstacle); });
        for (const std::string& claim : change.before.claims) {
            if (is_among(claim, freed_claims) && change.after.claim.is_missing() &&
                change.container->type != kube::ContainerType::Init) {
                obstruct(
                    {change.container->resources()["claims"].offset(), "a claim that two containers share"});
            }
            freed_claims.push_back(claim);
        }
        Node& container = change.container->path.edit(object_);
        edit_field(container, change.container->resources_field,
                   [&](Node& resources) { strip_resources(resources, change, reading_); });
    }
    for (const kube::Container& container : pod_.containers) {
        for (const Node& use : container.path.in(object_)[container.resources_field]["claims"].items()) {
            std::erase(freed_claims, use["name"].text());
        }
    }

    return freed_claims;
}

void PodRewriter::strip_pod_fields(const Change& change, const Strings& freed_claims) {
    const Resolution& first = change.after;
    for (const auto& [path, name] : pod_.scaffold) {
        path.edit(object_) = name;
    }
    Node& spec = pod_.path.edit(object_);
    for (const char* field : {"nodeSelector", "affinity", "tolerations"}) {
        spec.set(field, pod_.field(field));
    }
    erase_items(spec, "resourceClaims",
                [&](const Node& entry) { return is_among(entry["name"].text(), freed_claims); });
    strip_selection(spec, first, [&](const kube::Requirement& requirement, Offset offset) {
        return goes(requirement, offset, first);
    });
    strip_preferences(spec, first);
    check_runtime_class(first);
    strip_tolerations(spec, change, reading_);
    if (change.before.needs_host_ipc && !first.host_ipc) {
        spec.erase("hostIPC");
    }
    leave_scheduler(spec, first);
    rewrite_annotations(change);
}

Objects PodRewriter::rewrite(const std::vector<Change>& changes) {
    Objects templates;
    if (!std::all_of(changes.begin(), changes.end(), [&](const Change& change) {
            return has_usable_fields(change) && can_express(change);
        })) {
        return templates;
    }
    if (changes.size() > 1 &&
        std::ranges::any_of(changes, [](const Change& change) { return has_pod_share(change.after); })) {
        report(Severity::Error, changes.back().container->node->offset(),
               "several containers ask for a GPU, and the pod's annotations give a share to only one",
               "choose another allocator, or keep one such container");
        return templates;
    }
    const Strings freed_claims = strip_containers(changes);
    const Resolution& first = changes.front().after;
    const bool has_pod_fields = pod_.form != kube::Form::Resources;
    if (has_pod_fields) {
        strip_pod_fields(changes.front(), freed_claims);
    }
    for (const Change& change : changes) {
        const std::string claim =
            change.after.claim.is_set() ? add_claim(pod_.path.edit(object_), change, templates) : "";
        Node& container = change.container->path.edit(object_);
        put_resources(container.edit(change.container->resources_field), change.after, claim);
        if (container[change.container->resources_field].is_empty()) {
            container.erase(change.container->resources_field);
        }
        put_container_settings(container, request_.workload, change.after.request);
        if (has_pod_fields) {
            put_placement(pod_.path.edit(object_), change.after);
            put_pod_settings(pod_.path.edit(object_), request_.workload, change.after.request);
        }
    }
    check_neighbours(changes);
    if (pod_.defaults != nullptr) {
        replace_inherited_selection(first);
    }
    return templates;
}

}  // namespace gpuspec::render
