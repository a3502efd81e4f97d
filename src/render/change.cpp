#include "change.hpp"

#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/carryover.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

template <class Predicate>
bool any_requirement(const kube::PodView& pod, Predicate holds) {
    return std::ranges::any_of(pod.selection(),
                               [&](const kube::Term& term) { return std::ranges::any_of(term, holds); });
}

/// Of the stated settings, those that tell how to read the manifest, since it follows them already.
spec::Settings settings_followed(const kube::PodView& pod, const kube::Container& container,
                                 const spec::Settings& stated) {
    const std::string label = stated.text(Field::GpuLabel);
    const bool has_label = any_requirement(pod, [&](const kube::Requirement& requirement) {
        return requirement.key == label.substr(0, label.find('='));
    });
    Node values = Node::map();
    for (const auto& [field, is_followed] :
         {std::pair{Field::From, true},
          {Field::GpuLabel, has_label},
          {Field::DefaultKey, container.amount(stated.text(Field::DefaultKey)).is_set()}}) {
        if (is_followed && stated.has(field)) {
            values.set(spec::info(field).key, stated.text(field));
        }
    }
    spec::Settings settings;
    settings.add({spec::Rank::Flag, std::move(values)});
    return settings;
}

bool restates_request(const platform::Reading& reading) {
    constexpr std::array fields{Field::Partition, Field::Key,      Field::Sharing, Field::MaxClients,
                                Field::GpuMemory, Field::GpuCores, Field::Distinct};
    return reading.replaces_model() ||
           std::ranges::any_of(fields, [&](Field field) { return reading.stated.has(field); });
}

kube::Labels card_types(const Resolution& resolution) {
    const Node annotations = kube::to_node(resolution.annotations);
    kube::Labels types;
    for (const platform::AllocatorAnnotation& found : platform::allocator_annotations(annotations)) {
        if (found.role == platform::AnnotationRole::Models) {
            types.emplace(found.entry->key, found.entry->value.text());
        }
    }
    return types;
}

/// The claim and its API version, less its counts.
Node devices_of(const Resolution& resolution) {
    Node claim = resolution.claim;
    if (claim.is_set()) {
        for (Node& request : claim.edit("devices").edit("requests").items()) {
            (request.has("exactly") ? request.edit("exactly") : request).erase("count");
        }
        claim.set("apiVersion", kube::dra_apis[kube::dra_api_of(resolution.target.kube_version)]);
    }
    return claim;
}

bool chooses_alike(const Resolution& old, const Resolution& now, const kube::PodView& pod,
                   const platform::Reading& reading) {
    const auto is_outdated = [&](const kube::Requirement& requirement) {
        return platform::carryover_of(requirement, old, reading) !=
               platform::carryover_of(requirement, now, reading);
    };
    return old.target.allocator == now.target.allocator && old.host_ipc == now.host_ipc &&
           old.request.vendor == now.request.vendor && old.node_selector == now.node_selector &&
           old.terms == now.terms && card_types(old) == card_types(now) &&
           devices_of(old) == devices_of(now) && !any_requirement(pod, is_outdated);
}

/// The amounts that describe a share, beside the count.
Node shares_of(const Resolution& resolution) {
    Node shares = resolution.limits;
    std::erase_if(shares.entries(), [](const document::Entry& entry) {
        return platform::allocator_of_key(entry.key) == nullptr;
    });
    return shares;
}

}  // namespace

spec::Layer limits_of_kind(const Node& object, const kube::PodView& pod) {
    const bool takes_guards =
        pod.form == kube::Form::Resources || kube::has_pod_field(object, pod, "affinity");
    return {spec::Rank::Fallback, Node::map({{std::string(spec::info(Field::NoGuards).key),
                                              takes_guards ? Node() : Node::boolean(true)}})};
}

std::optional<Original> read_original(const Node& object, const kube::PodView& pod,
                                      const kube::Container& container, const platform::Reading& reading) {
    const spec::Settings followed = settings_followed(pod, container, reading.stated);
    const platform::Reading plain{reading.catalog, followed, reading.claims, reading.claim_objects};
    if (!plain.asks_for_accelerator(pod, container, kube::namespace_of(object))) {
        return std::nullopt;
    }
    const platform::ReadBack read = plain.read(pod, container, kube::namespace_of(object));
    spec::Settings settings = followed;
    settings.add({spec::Rank::Manifest, read.request});
    settings.add({spec::Rank::ManifestTarget, read.target});
    settings.add(limits_of_kind(object, pod));
    Diagnostics unreported;
    spec::Faults faults(settings, unreported);
    const spec::Request request = spec::read_request(faults, reading.catalog);
    const spec::Target target = spec::read_target(faults, request);
    if (faults.any()) {
        return std::nullopt;
    }
    return Original{
        platform::resolve(request, target, reading.catalog, faults),
        std::ranges::count(read.obstacles, platform::Obstacle::Kind::Request, &platform::Obstacle::kind) > 0};
}

Extent extent_of(const Change& change, const kube::PodView& pod, const platform::Reading& reading) {
    const Resolution& now = change.after;
    if (!change.original || (change.original->is_partial && restates_request(reading)) ||
        (reading.replaces_model() && now.request.models.empty())) {
        return Extent::Whole;
    }
    const Resolution& old = change.original->resolution;
    if (!chooses_alike(old, now, pod, reading)) {
        return Extent::Whole;
    }
    const platform::ReadBack& before = change.before;
    if (now.claim.is_missing() &&
        ((before.count_key.empty() ? old.key : before.count_key) != now.key || now.request.resource ||
         shares_of(old) != shares_of(now) || old.annotations != now.annotations)) {
        return Extent::Amounts;
    }
    const bool is_count_unsure =
        before.has_open_count() || (before.count.is_missing() && change.original->is_partial);
    if (old.request.quantity == now.request.quantity && !(is_count_unsure && reading.states_count())) {
        return Extent::Nothing;
    }
    if (before.count.is_set()) {
        return Extent::Count;
    }
    return now.claim.is_set() ? Extent::Whole : Extent::Amounts;
}

}  // namespace gpuspec::render
