// Changes the picked containers, and keeps the claim templates of the input in step with its pods.
#include "gpuspec/render/template.hpp"

#include <set>

#include <fmt/core.h>

#include "candidates.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"
#include "manifests.hpp"
#include "pod_editor.hpp"
#include "pod_rewriter.hpp"
#include "submission.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

void put_object_settings(Node& object, const spec::Workload& workload, spec::Faults& faults) {
    for (const auto& [field, value] :
         {std::pair{"name", &workload.name}, {"namespace", &workload.namespace_name}}) {
        if (!value->empty()) {
            object.edit("metadata").set(field, *value);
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
        if (object["spec"].has("completions") &&
            object["spec"]["completions"].integer() == object["spec"]["parallelism"].integer().value_or(1)) {
            object.edit("spec").set("completions", count);
        }
        object.edit("spec").set("parallelism", count);
    } else if (object["spec"].has("replicas") ||
               (kube::group_of(object) == "apps" && object["kind"].text() != "DaemonSet")) {
        object.edit("spec").set("replicas", count);
    } else {
        faults.add(spec::conflicting_settings, Field::Replicas,
                   kube::title_of(object) + " has no single count of replicas", "set it in the manifest");
    }
}

std::set<kube::ClaimKey> used_claims(Manifests& manifests) {
    std::set<kube::ClaimKey> used;
    for (const Node* object : manifests.objects()) {
        for (const kube::PodView& pod : kube::find_pods(*object)) {
            for (const Node& entry : pod.field("resourceClaims").items()) {
                used.insert(kube::referenced_claim(entry, kube::namespace_of(*object)));
            }
        }
    }
    return used;
}

/// A claim template, and the workload that it goes in front of.
struct Addition {
    Node claim;
    const Node* user;
};

std::vector<Addition> rewrite_pods(const std::vector<Candidate>& picked, const TemplateRequest& request,
                                   const platform::Reading& reading, spec::Faults& faults,
                                   Diagnostics& diagnostics) {
    std::vector<Addition> additions;
    std::vector<Change> changes;
    for (auto candidate = picked.begin(); candidate != picked.end(); ++candidate) {
        const Node& before = *candidate->owner->before;
        platform::ReadBack read =
            reading.read(*candidate->pod, *candidate->container, kube::namespace_of(before));
        if (auto after = request.resolve({{spec::Rank::Manifest, read.request, request.source},
                                          {spec::Rank::ManifestTarget, read.target, request.source}},
                                         kube::ref_of(before, *request.source))) {
            check_node_selector(request.workload.node_selector, *after, faults);
            check_queue(request.workload, *after, faults);
            changes.push_back({candidate->container, std::move(read), std::move(*after)});
        }
        if (!changes.empty() && (candidate + 1 == picked.end() || candidate[1].pod != candidate->pod)) {
            std::stable_partition(changes.begin(), changes.end(), [](const Change& change) {
                return change.container->type != kube::ContainerType::Init;
            });
            for (Node& claim :
                 PodRewriter(request, reading, *candidate->pod, *candidate->owner->object, diagnostics)
                     .rewrite(changes)) {
                additions.push_back({std::move(claim), candidate->owner->object});
            }
            changes.clear();
        }
    }
    return additions;
}

void submit_all(const std::vector<Candidate>& picked, const spec::Workload& workload, spec::Faults& faults) {
    const auto stated = spec::allocators.find(faults.settings().text(Field::Allocator));
    const platform::AllocatorDescription& allocator = platform::describe(stated.value_or(spec::Allocator()));
    const Owner* last = nullptr;
    for (const Candidate& candidate : picked) {
        if (workload.queue && !faults.failed(Field::Queue) && candidate.owner != last) {
            submit(*candidate.owner->object, *workload.queue,
                   std::string(allocator.queues ? allocator.scheduler : ""), faults);
        }
        last = candidate.owner;
    }
}

/// `claims` are those that the manifests have already.
void add_claim_templates(Manifests& manifests, const std::vector<Addition>& additions, kube::Claims claims) {
    std::vector<std::pair<Node, Node>> insertions;
    for (const Addition& addition : additions) {
        if (claims.try_emplace(kube::claim_key(addition.claim)).second) {
            insertions.emplace_back(*addition.user, addition.claim);
        }
    }
    // Two API versions can have the same spec, and so the same name.
    for (Node* object : manifests.objects()) {
        for (const Addition& addition : additions) {
            if (kube::is_claim_template(*object) &&
                kube::claim_key(*object) == kube::claim_key(addition.claim)) {
                object->set("apiVersion", addition.claim["apiVersion"]);
            }
        }
    }
    for (auto& [user, claim] : insertions) {
        manifests.insert_before(user, std::move(claim));
    }
}

}  // namespace

Rewritten apply_template(const TemplateRequest& request, spec::Faults& faults, Diagnostics& diagnostics) {
    spec::read_choice(faults, Field::From, catalog::platforms);
    if (faults.settings().has(Field::Kind)) {
        faults.add(spec::conflicting_settings, Field::Kind, "a template keeps the kinds that it has",
                   "leave the kind out");
    }
    Manifests manifests(*request.source, diagnostics);
    kube::Claims claims;
    std::map<kube::ClaimKey, std::string> api_versions;
    std::vector<Owner> owners;
    for (Node* object : manifests.objects()) {
        if (kube::is_claim(*object) || kube::is_claim_template(*object)) {
            claims[kube::claim_key(*object)] = kube::read_claim(*object);
            api_versions[kube::claim_key(*object)] = (*object)["apiVersion"].text();
        } else if (kube::is_object(*object)) {
            Owner& owner = owners.emplace_back(Owner{object, std::make_unique<const Node>(*object)});
            owner.pods = kube::find_pods(*owner.before);
        }
    }
    const platform::Reading reading{request.catalog, faults.settings(), claims, api_versions};
    const std::vector<Candidate> picked = has_errors(diagnostics)
                                              ? std::vector<Candidate>()
                                              : pick(owners, *request.source, reading, diagnostics);
    if (picked.empty()) {
        return {};
    }
    if (!request.workload.name.empty() && picked.front().owner != picked.back().owner) {
        faults.add(platform::ambiguous_target, Field::Name,
                   "several objects change, and they cannot all have one name", list_choices(picked));
    }

    const std::set<kube::ClaimKey> used_before = used_claims(manifests);
    for (const Candidate& candidate : picked) {
        put_object_settings(*candidate.owner->object, request.workload, faults);
    }
    const std::vector<Addition> additions = rewrite_pods(picked, request, reading, faults, diagnostics);
    for (const Candidate& candidate : picked) {
        Node& object = *candidate.owner->object;
        if (!request.workload.labels.empty() || !request.workload.annotations.empty()) {
            put_labels(object.edit("metadata"), "labels", request.workload.labels);
            put_labels(object.edit("metadata"), "annotations", request.workload.annotations);
        }
    }
    submit_all(picked, request.workload, faults);
    add_claim_templates(manifests, additions, claims);
    const std::set<kube::ClaimKey> used = used_claims(manifests);
    manifests.remove_if([&](const Node& object) {
        return kube::is_claim_template(object) && used_before.contains(kube::claim_key(object)) &&
               !used.contains(kube::claim_key(object));
    });
    return manifests.write(diagnostics);
}

}  // namespace gpuspec::render
