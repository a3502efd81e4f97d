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

void ClaimTemplates::note_uses(const Manifest& user, Moment moment) {
    Strings names;
    if (!claims_.empty()) {
        find_template_names(*user.object, names);
    }
    for (const std::string& name : names) {
        if (const Manifest* claim = find({true, kube::namespace_of(*user.object), name}, *user.source)) {
            (moment == Moment::Before ? used_before_ : used_after_).insert(claim->object);
        }
    }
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

void ClaimTemplates::add(NewTemplate made, const Manifest& user) {
    kube::ClaimKey key = kube::claim_key(made.object);
    if (made.forerunner != nullptr || claims_.contains(key) || waiting_.contains(key) ||
        manifests_.is_in_list(user)) {
        waiting_.insert(std::move(key));
        additions_.push_back({std::move(made), user});
    } else if (inserted_.emplace(user.source.get(), std::move(key)).second) {
        manifests_.insert({{user, std::move(made.object)}});
    }
}

void ClaimTemplates::settle() {
    std::map<Place, Node*> present;
    for (const Place& place : inserted_) {
        if (waiting_.contains(place.second)) {
            present[place] = nullptr;
        }
    }
    std::map<const Node*, Place> places;
    std::set<Place> unused;
    for (const auto& [key, namesakes] : claims_) {
        for (const Manifest& claim : namesakes) {
            Node* object = claim.object;
            const Place place{claim.source.get(), key};
            present[place] = object;
            places[object] = place;
            if (key.is_template && used_before_.contains(object) && !used_after_.contains(object)) {
                unused.insert(place);
            }
        }
    }
    std::vector<Insertion> insertions;
    for (Addition& addition : additions_) {
        Node& object = addition.made.object;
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
            insertions.push_back({addition.user, std::move(object)});
        } else if (found->second != nullptr) {
            // Two API versions can have the same spec, and so the same name.
            update(*found->second, "apiVersion", object["apiVersion"]);
        }
    }
    manifests_.insert(std::move(insertions));
    manifests_.remove_if([&](const Source& source, const Node& object) {
        return kube::is_claim_template(object) && unused.contains({&source, kube::claim_key(object)});
    });
}

}  // namespace gpuspec::render
