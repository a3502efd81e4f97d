#include "gpuspec/cluster/known_objects.hpp"

#include <fmt/core.h>

namespace gpuspec::cluster {

using State = Objects::State;

KnownObjects::KnownObjects(const Objects& snapshot, const Objects& input) : snapshot_(snapshot) {
    for (const auto& [key, definition] : snapshot.all()) {
        objects_[key] = {Presence::Found, &definition.object, &definition.object, key.name};
    }
    for (const auto& [key, definition] : input.all()) {
        Lookup& known = objects_.try_emplace(key, Lookup{.presence = Presence::Ambiguous, .name = key.name})
                            .first->second;
        if (definition.state == State::Sound) {
            known = {Presence::Found, &definition.object, known.existing, key.name};
        } else if (definition.state == State::Malformed) {
            known = {Presence::Unreadable, nullptr, known.existing, key.name, definition.fault};
        }
    }
}

Lookup KnownObjects::find(ObjectKind kind, const std::string& name, const std::string& namespace_name) const {
    const auto found = objects_.find({kind, namespace_name, name});
    if (found != objects_.end()) {
        return found->second;
    }
    return {.presence = is_saved(kind, namespace_name) ? Presence::Absent : Presence::NotSaved, .name = name};
}

std::vector<Lookup> KnownObjects::all(ObjectKind kind, const std::string& namespace_name) const {
    std::vector<Lookup> found;
    for (auto entry = objects_.lower_bound({kind, namespace_name});
         entry != objects_.end() && entry->first.kind == kind &&
         entry->first.namespace_name == namespace_name;
         ++entry) {
        if (entry->second.presence != Presence::Ambiguous) {
            found.push_back(entry->second);
        }
    }
    return found;
}

Strings KnownObjects::names(ObjectKind kind, const std::string& namespace_name) const {
    Strings found;
    for (const Lookup& each : all(kind, namespace_name)) {
        found.push_back(each.name);
    }
    return found;
}

kube::Labels KnownObjects::namespace_labels(const std::string& name) const {
    const document::Node* known = find(ObjectKind::Namespace, name).object;
    kube::Labels labels =
        known != nullptr ? kube::read_labels((*known)["metadata"]["labels"]) : kube::Labels();
    labels.emplace(namespace_name_label, name);
    return labels;
}

std::vector<const document::Node*> KnownObjects::everywhere(ObjectKind kind) const {
    std::vector<const document::Node*> found;
    for (auto entry = objects_.lower_bound({kind}); entry != objects_.end() && entry->first.kind == kind;
         ++entry) {
        if (entry->second.object != nullptr) {
            found.push_back(entry->second.object);
        }
    }
    return found;
}

std::string not_saved(std::string_view assumption) {
    return fmt::format("{}: the snapshot has not saved them", assumption);
}

std::string assumed_of(const Lookup& object, std::string_view assumption) {
    return object.presence == Presence::Ambiguous
               ? fmt::format("{}: the input defines it in two ways", assumption)
               : not_saved(assumption);
}

std::string unreadable(ObjectKind kind, const Lookup& object) {
    return fmt::format("the {} {} of the input, which cannot be read ({})", title_of(kind), object.name,
                       object.fault);
}

}  // namespace gpuspec::cluster
