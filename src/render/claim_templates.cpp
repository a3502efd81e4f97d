#include "claim_templates.hpp"

#include "gpuspec/kube/positions.hpp"
#include "in_place.hpp"

namespace gpuspec::render {
namespace {

/// At any depth, since a custom resource may name one outside of a pod spec.
void find_template_names(const Node& node, Strings& names) {
    for (const Node& item : node.items()) {
        find_template_names(item, names);
    }
    for (const document::Entry& entry : node.entries()) {
        if (entry.key == "resourceClaimTemplateName") {
            names.push_back(entry.value.text());
        }
        find_template_names(entry.value, names);
    }
}

}  // namespace

ClaimTemplates::ClaimTemplates(Manifests& manifests) : manifests_(manifests) {
    for (const Manifest& manifest : manifests.objects()) {
        if (kube::is_claim(*manifest.object) || kube::is_claim_template(*manifest.object)) {
            claims_[kube::claim_key(*manifest.object)].push_back(manifest);
        }
    }
    used_before_ = find_used();
}

const Manifest* ClaimTemplates::find(const kube::ClaimKey& key, const Source& source) const {
    const auto found = claims_.find(key);
    if (found == claims_.end()) {
        return nullptr;
    }
    const std::vector<Manifest>& namesakes = found->second;
    for (auto each = namesakes.rbegin(); each != namesakes.rend(); ++each) {
        if (each->source.get() == &source) {
            return &*each;
        }
    }
    const bool agree = std::ranges::all_of(namesakes, [&](const Manifest& each) {
        return (*each.object)["spec"] == (*namesakes.front().object)["spec"];
    });
    return agree ? &namesakes.front() : nullptr;
}

std::set<const Node*> ClaimTemplates::find_used() const {
    std::set<const Node*> used;
    if (claims_.empty()) {
        return used;
    }
    for (const auto& [object, source] : manifests_.objects()) {
        Strings names;
        find_template_names(*object, names);
        for (const std::string& name : names) {
            if (const Manifest* claim = find({true, kube::namespace_of(*object), name}, *source)) {
                used.insert(claim->object);
            }
        }
    }
    return used;
}

KnownClaims ClaimTemplates::all() const {
    KnownClaims known;
    for (const auto& [key, namesakes] : claims_) {
        known.specs[key] = kube::read_claim(*namesakes.front().object);
        known.objects[key] = namesakes.front().object;
    }
    return known;
}

KnownClaims ClaimTemplates::of(const kube::PodView& pod, const Node& workload, const Source& source) const {
    KnownClaims known;
    for (const Node& entry : pod.field("resourceClaims").items()) {
        const kube::ClaimKey key = kube::referenced_claim(entry, kube::namespace_of(workload));
        if (const Manifest* claim = find(key, source)) {
            const Node& object = *claim->object;
            known.specs[key] = kube::read_claim(
                claim->source.get() == &source ? object : kube::placed_at(object, entry.offset()));
            known.objects[key] = &object;
        }
    }
    return known;
}

void ClaimTemplates::settle() {
    const std::set<const Node*> used = find_used();
    std::map<Place, Node*> present;
    std::map<const Node*, Place> places;
    std::set<Place> unused;
    for (const auto& [key, namesakes] : claims_) {
        for (const auto& [object, source] : namesakes) {
            const Place place{source.get(), key};
            present[place] = object;
            places[object] = place;
            if (key.is_template && used_before_.contains(object) && !used.contains(object)) {
                unused.insert(place);
            }
        }
    }
    std::vector<std::pair<Node, const Addition*>> insertions;
    for (const Addition& addition : additions_) {
        const Node& object = addition.made.object;
        const kube::ClaimKey key = kube::claim_key(object);
        const Place beside_user{addition.user.source.get(), key};
        const Place old = addition.made.forerunner != nullptr ? places.at(addition.made.forerunner) : Place();
        const Place beside_old{old.first, key};
        const auto found = present.find(present.contains(beside_user) ? beside_user : beside_old);
        if (found == present.end() && unused.erase(old) > 0) {
            *present.at(old) = object;
            present[beside_old] = present.at(old);
        } else if (found == present.end()) {
            present[beside_user] = nullptr;
            insertions.emplace_back(*addition.user.object, &addition);
        } else if (found->second != nullptr) {
            // Two API versions can have the same spec, and so the same name.
            update(*found->second, "apiVersion", object["apiVersion"]);
        }
    }
    for (const auto& [user, addition] : insertions) {
        manifests_.insert_before(*addition->user.source, user, addition->made.object);
    }
    manifests_.remove_if([&](const Source& source, const Node& object) {
        return kube::is_claim_template(object) && unused.contains({&source, kube::claim_key(object)});
    });
}

}  // namespace gpuspec::render
