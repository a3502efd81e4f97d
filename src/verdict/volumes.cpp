#include "volumes.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "occupants.hpp"

namespace gpuspec::verdict {
namespace {

constexpr std::pair<std::string_view, std::string_view> zone_labels[] = {
    {kube::zone_label, "failure-domain.beta.kubernetes.io/zone"},
    {kube::region_label, "failure-domain.beta.kubernetes.io/region"}};

Quantity size_of(const Volume& volume) {
    return (*volume.object)["spec"]["capacity"]["storage"].quantity().value_or(Quantity());
}

std::string claim_name(const Setting& setting, const VolumeUse& use, std::int64_t replica) {
    return use.sharing == VolumeUse::Sharing::PerOrdinal
               ? use.claim + std::to_string(setting.pod_set.first_ordinal + replica)
               : use.claim;
}

bool could_serve(const Node& volume, const Node& claim, const std::string& storage_class) {
    const Node& spec = volume["spec"];
    const auto mode_of = [](const Node& owner) {
        return owner.has("volumeMode") ? owner["volumeMode"].text() : "Filesystem";
    };
    const Strings modes = spec["accessModes"].texts();
    const Node& phase = volume["status"]["phase"];
    return spec["storageClassName"].text() == storage_class &&
           (!phase.is_set() || phase.text() == "Available") && !volume["metadata"].has("deletionTimestamp") &&
           mode_of(spec) == mode_of(claim) &&
           spec["capacity"]["storage"].quantity() >= claim["resources"]["requests"]["storage"].quantity() &&
           std::ranges::all_of(claim["accessModes"].items(),
                               [&](const Node& mode) { return is_among(mode.text(), modes); }) &&
           kube::matches(kube::read_label_selector(claim["selector"]),
                         kube::read_labels(volume["metadata"]["labels"]));
}

void find_candidates(const Setting& setting, const Node& spec, const std::string& storage_class,
                     Binding& binding) {
    for (const Lookup& volume : setting.objects.all(ObjectKind::Volume)) {
        if (volume.object == nullptr) {
            binding.doubt = unreadable(ObjectKind::Volume, volume);
            continue;
        }
        const Node& reserved = (*volume.object)["spec"]["claimRef"];
        if (reserved["name"].text() == binding.claim &&
            reserved["namespace"].text() == setting.namespace_name()) {
            binding.bound.emplace(*volume.object);
        } else if (!reserved.is_set() && could_serve(*volume.object, spec, storage_class)) {
            binding.candidates.emplace_back(*volume.object);
        }
    }
    std::ranges::stable_sort(binding.candidates, {}, size_of);
}

kube::Terms read_allowed_topologies(const Node& storage_class) {
    kube::Terms terms;
    for (const Node& item : storage_class["allowedTopologies"].items()) {
        kube::Term& term = terms.emplace_back();
        for (const Node& expression : item["matchLabelExpressions"].items()) {
            term.push_back({expression["key"].text(), kube::Operator::In, expression["values"].texts()});
        }
    }
    return terms;
}

std::string not_checked(const std::string& claim, std::string_view lacking) {
    return fmt::format("the claim {}, which was not checked because the snapshot has no {}", claim, lacking);
}

/// `lacking` is what a snapshot lacks that has not saved the kind.
std::string doubt_about(ObjectKind kind, const Lookup& object, const std::string& claim,
                        std::string_view lacking) {
    if (object.presence == Presence::Ambiguous) {
        return fmt::format("the {} {}, which the input defines in two ways", cluster::title_of(kind),
                           object.name);
    }
    return object.presence == Presence::NotSaved ? not_checked(claim, lacking) : unreadable(kind, object);
}

void bind_to_named(const Setting& setting, const std::string& name, Binding& binding) {
    const Lookup volume = setting.objects.find(ObjectKind::Volume, name);
    if (volume.object != nullptr) {
        binding.bound.emplace(*volume.object);
    } else if (volume.presence == Presence::Absent) {
        binding.failure = {fmt::format("the claim {} names the PersistentVolume {}, which does not exist",
                                       binding.claim, name),
                           "create the volume, or make the claim anew"};
    } else {
        binding.doubt = doubt_about(ObjectKind::Volume, volume, binding.claim, "volumes");
    }
}

void explain_unbound(const Setting& setting, const Lookup& storage_class, bool was_tried, Binding& binding) {
    const KnownObjects& objects = setting.objects;
    const std::string& name = storage_class.name;
    if (storage_class.presence == Presence::Absent && !name.empty()) {
        Strings names;
        for (const Lookup& known : objects.all(ObjectKind::StorageClass)) {
            names.push_back(known.name);
        }
        binding.failure = {fmt::format("the claim {} is not bound, and the cluster has no StorageClass {}",
                                       binding.claim, name),
                           did_you_mean(name, names, "use one that is there: " + first_few(names))};
    } else if (was_tried) {
        binding.failure = {fmt::format("the claim {} is not bound, although its class {} binds at once",
                                       binding.claim, name),
                           "see the claim's events, and check that the provisioner runs"};
    } else if (!objects.is_saved(ObjectKind::Volume)) {
        binding.doubt = not_checked(binding.claim, "volumes");
    } else {
        binding.failure = {
            fmt::format("no free PersistentVolume suits the claim {}, and {}", binding.claim,
                        name.empty() ? "it has no StorageClass" : "its class " + name + " makes none"),
            "create a volume for it, or name a class with a provisioner"};
    }
}

/// `existing` is the snapshot's claim, if it has one.
void bind_by_class(const Setting& setting, const Node& spec, const Node* existing, Binding& binding) {
    const std::string name = storage_class_of(spec, setting.objects);
    const Lookup storage_class = setting.objects.find(ObjectKind::StorageClass, name);
    find_candidates(setting, spec, name, binding);
    const bool names_none = spec.has("storageClassName") && name.empty();
    if (binding.bound || !binding.doubt.empty()) {
        return;
    }
    if (!names_none && !storage_class.is_certain()) {
        binding.doubt =
            doubt_about(ObjectKind::StorageClass, storage_class, binding.claim, "storage classes");
        return;
    }
    binding.is_immediate = true;
    if (const Node* found = storage_class.object) {
        binding.is_immediate = (*found)["volumeBindingMode"].text() != "WaitForFirstConsumer";
        binding.is_provisioned = (*found)["provisioner"].text() != "kubernetes.io/no-provisioner";
        binding.allowed = read_allowed_topologies(*found);
    }
    if (binding.is_immediate && !binding.candidates.empty()) {
        binding.candidates.erase(
            binding.candidates.begin() + (binding.is_shared ? 1 : std::ssize(binding.candidates)),
            binding.candidates.end());
        binding.is_provisioned = binding.is_provisioned && !binding.is_shared;
        return;
    }
    const bool was_tried = binding.is_immediate && binding.is_provisioned && existing != nullptr;
    if (was_tried || (!binding.is_provisioned && binding.candidates.empty())) {
        explain_unbound(setting, storage_class, was_tried, binding);
    } else if (existing != nullptr) {
        binding.selected_node =
            (*existing)["metadata"]["annotations"]["volume.kubernetes.io/selected-node"].text();
    }
}

}  // namespace

Volume::Volume(const Node& volume)
    : object(&volume), nodes(kube::read_terms(volume["spec"]["nodeAffinity"]["required"])) {
    for (const auto& [label, older] : zone_labels) {
        for (const std::string_view key : {label, older}) {
            if (const Node& value = volume["metadata"]["labels"][key]; value.is_set()) {
                const std::string list = replace_all(value.text(), "__", ",");
                const auto values = split(list, ',');
                zones.push_back({std::string(key), kube::Operator::In, {values.begin(), values.end()}});
            }
        }
    }
}

bool Volume::reaches(const cluster::ClusterNode& node) const {
    const auto is_in_zone = [&](const kube::Requirement& zone) {
        if (!node.pool.empty()) {
            return node.meets(zone);
        }
        auto own = node.labels.find(zone.key);
        for (const auto& [label, older] : zone_labels) {
            if (own == node.labels.end() && zone.key == older) {
                own = node.labels.find(label);
            }
        }
        return own != node.labels.end() && zone.accepts(&own->second);
    };
    const auto is_on_node = [&](const auto& names) {
        return node.labels.contains(names.first) || node.labels.contains(names.second);
    };
    return node.meets(nodes) &&
           (std::ranges::all_of(zones, is_in_zone) || std::ranges::none_of(zone_labels, is_on_node));
}

std::string Volume::where() const {
    Strings alternatives;
    for (const kube::Term& term : kube::both(nodes, zones.empty() ? kube::Terms() : kube::Terms{zones})) {
        Strings parts;
        for (const kube::Requirement& requirement : term) {
            parts.push_back(requirement.to_string());
        }
        alternatives.push_back(enumerate(parts, "and"));
    }
    return enumerate(alternatives);
}

Lookup find_claim(const Setting& setting, const VolumeUse& use, std::int64_t replica) {
    if (use.sharing == VolumeUse::Sharing::PerPod) {
        return {Presence::Absent};
    }
    return setting.objects.find(ObjectKind::VolumeClaim, claim_name(setting, use, replica),
                                setting.namespace_name());
}

std::string storage_class_of(const Node& claim_spec, const KnownObjects& objects) {
    if (claim_spec.has("storageClassName")) {
        return claim_spec["storageClassName"].text();
    }
    // Of several defaults, the newest counts.
    std::pair<std::string, std::string> newest;
    for (const Lookup& each : objects.all(ObjectKind::StorageClass)) {
        const Node& metadata = each.object != nullptr ? (*each.object)["metadata"] : claim_spec[""];
        const Node& annotations = metadata["annotations"];
        const std::string created =
            metadata.has("creationTimestamp") ? metadata["creationTimestamp"].text() : "later";
        if (created > newest.first &&
            (annotations["storageclass.kubernetes.io/is-default-class"].text() == "true" ||
             annotations["storageclass.beta.kubernetes.io/is-default-class"].text() == "true")) {
            newest = {created, each.name};
        }
    }
    return newest.second;
}

/// A deleted claim stays for as long as a pod on a node uses it.
std::string cure_deletion(const Setting& setting, const std::string& claim) {
    Strings users;
    for (const cluster::RunningPod& pod : setting.cluster.pods_in(setting.namespace_name())) {
        if (!pod.node.empty() && is_among(claim, pod.volume_claims) &&
            ending_of(pod, setting.workload) != Ending::Certain) {
            users.push_back(pod.title());
        }
    }
    return users.empty() ? "wait until it is gone, and make it anew"
                         : fmt::format("stop {}, whose use of it holds up the deletion, and make it anew",
                                       first_few(users));
}

Binding find_binding(const Setting& setting, const VolumeUse& use, std::int64_t replica) {
    const Lookup claim = find_claim(setting, use, replica);
    Binding binding{.claim = claim_name(setting, use, replica),
                    .is_shared = use.sharing == VolumeUse::Sharing::ByAll};
    if (!claim.is_certain()) {
        binding.doubt = doubt_about(ObjectKind::VolumeClaim, claim, binding.claim, "volume claims");
        return binding;
    }
    if (claim.presence == Presence::Absent && binding.is_shared) {
        Strings names;
        for (const Lookup& known : setting.objects.all(ObjectKind::VolumeClaim, setting.namespace_name())) {
            names.push_back(known.name);
        }
        binding.failure = {
            fmt::format("the namespace {} has no PersistentVolumeClaim {}", setting.namespace_name(),
                        binding.claim),
            did_you_mean(binding.claim, names, "create it, or validate it together with the workload")};
        return binding;
    }
    // Applying a claim again leaves it with the class and the volume that it has.
    const Node* object = claim.existing != nullptr ? claim.existing : claim.object;
    const Node& spec = object != nullptr ? (*object)["spec"] : use.spec;
    binding.is_exclusive = binding.is_shared && is_among("ReadWriteOncePod", spec["accessModes"].texts());
    if (object != nullptr && (*object)["metadata"].has("deletionTimestamp")) {
        binding.failure = {fmt::format("the claim {} is being deleted", binding.claim),
                           cure_deletion(setting, binding.claim)};
    } else if (kube::is_placeholder_name(spec["storageClassName"].text()) ||
               kube::is_placeholder_name(spec["volumeName"].text())) {
        binding.doubt = "the placeholder in the claim " + binding.claim;
    } else if (!spec["volumeName"].is_empty()) {
        bind_to_named(setting, spec["volumeName"].text(), binding);
    } else {
        bind_by_class(setting, spec, claim.existing, binding);
    }
    return binding;
}

}  // namespace gpuspec::verdict
