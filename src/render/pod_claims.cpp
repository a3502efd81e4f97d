#include "pod_claims.hpp"

#include "claim_editor.hpp"
#include "gpuspec/core/names.hpp"
#include "in_place.hpp"

namespace gpuspec::render {
namespace {

Node* find_named(Node& owner, std::string_view field, const std::string& name) {
    if (owner[field].is_list()) {
        for (Node& item : owner.edit(field).items()) {
            if (item["name"].text() == name) {
                return &item;
            }
        }
    }
    return nullptr;
}

}  // namespace

void use_claim(Node& resources, const Change& change, const std::string& claim) {
    const Strings& old = change.before.claims;
    if (!claim.empty() && find_named(resources, "claims", claim) == nullptr) {
        if (Node* use = old.empty() ? nullptr : find_named(resources, "claims", old.front())) {
            update(*use, "name", claim);
        } else {
            resources.edit("claims").push(Node::map({{"name", claim}}));
        }
    }
    if (change.before.claim.object == nullptr && !claim.empty()) {
        find_named(resources, "claims", claim)->erase("request");
    }
    erase_items(resources, "claims", [&](const Node& use) {
        return use["name"].text() != claim && is_among(use["name"].text(), old);
    });
}

bool PodClaims::serves_neighbour(const std::string& claim) const {
    return std::ranges::any_of(pod_.containers, [&](const kube::Container& container) {
        return std::ranges::count(changes_, &container, &Change::container) == 0 &&
               is_among(claim, site_.reading.gpu_claims(pod_, container, kube::namespace_of(site_.object)));
    });
}

std::string PodClaims::move(const Change& change) {
    const Node* forerunner = change.before.claim.object;
    // A template that stays as it is must still follow its pod into another namespace.
    if (change.extent == Extent::Nothing ? forerunner == nullptr : change.after.claim.is_missing()) {
        return "";
    }
    Node made = revise_claim_template(site_, change);
    const Node template_name = made["metadata"]["name"].text();
    if (forerunner != nullptr && made == *forerunner) {
        return change.before.claims.front();
    }
    templates_.push_back({std::move(made), forerunner});
    const std::string old_name = change.before.claims.empty() ? "" : change.before.claims.front();
    if (const auto shared = successors_.find(old_name); shared != successors_.end() && !old_name.empty()) {
        return shared->second;
    }
    Node& spec = pod_.path.edit(object_);
    if (Node* entry = find_named(spec, "resourceClaims", old_name);
        entry != nullptr && !old_name.empty() && !serves_neighbour(old_name)) {
        rename_key(*entry, "resourceClaimName", "resourceClaimTemplateName");
        update(*entry, Node::map({{"name", old_name}, {"resourceClaimTemplateName", template_name}}));
        return successors_[old_name] = old_name;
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

void PodClaims::drop_freed() {
    Strings freed;
    for (const Change& change : changes_) {
        if (change.extent == Extent::Whole) {
            std::ranges::copy(change.before.claims, std::back_inserter(freed));
        }
    }
    for (const kube::Container& container : pod_.containers) {
        for (const Node& use : container.path.in(object_)[container.resources_field]["claims"].items()) {
            std::erase(freed, use["name"].text());
        }
    }
    if (!freed.empty() && pod_.spec->has("resourceClaims")) {
        erase_items(pod_.path.edit(object_), "resourceClaims",
                    [&](const Node& entry) { return is_among(entry["name"].text(), freed); });
    }
}

}  // namespace gpuspec::render
