// The references between containers, pods, claims and counter sets.
#include <set>

#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/fabric.hpp"

namespace gpuspec::check {
namespace {

const Rule undeclared_claim({
    .name = "undeclared-claim",
    .summary = "A container or a pod refers to a claim wrongly",
    .explanation =
        "A container names an entry of the pod's `resourceClaims`, and each entry names exactly one "
        "ResourceClaim or template.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, source: {resourceClaimName: gpu}}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu}]}\n",
    .passing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu}]}\n",
    .fix = "Moves the fields of the old `source` up, and writes `name:` before a declared claim's bare name.",
});

const Rule unused_claim({
    .name = "unused-claim",
    .severity = Severity::Warning,
    .summary = "No container uses a claim",
    .explanation = "The devices are allocated to the pod, but no container can see them.",
    .source = "Kubernetes' documentation of DRA",
    .failing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
    .passing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu}]}\n",
});

const Rule dangling_claim_reference({
    .name = "dangling-claim-reference",
    .summary = "A reference misses the claim that the input holds",
    .explanation =
        "A container names a request that the claim lacks. It is a warning if a pod names a claim that is "
        "not in the input while a very similar one is.",
    .source = "Kubernetes' documentation of DRA",
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "---\n"
               "apiVersion: v1\n"
               "kind: Pod\n"
               "metadata: {name: train}\n"
               "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu, request: gpus}]}\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "---\n"
               "apiVersion: v1\n"
               "kind: Pod\n"
               "metadata: {name: train}\n"
               "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu, request: gpu}]}\n",
});

bool check_entry(const Context& context, const kube::PodView& pod, const Node& entry) {
    const int sources =
        (entry.has("resourceClaimName") ? 1 : 0) + (entry.has("resourceClaimTemplateName") ? 1 : 0);
    if (entry.has("source")) {
        const bool is_old =
            context.target.kube_version && *context.target.kube_version < kube::Version{1, 31};
        if (!is_old) {
            context.report(
                undeclared_claim, entry["source"].offset(), "the field source was removed in Kubernetes 1.31",
                "move resourceClaimName or resourceClaimTemplateName up beside name",
                sources == 0 && entry["source"].entries().size() == 1
                    ? make_fix("move the field of source up beside name", lift_entries(entry, "source"))
                    : nullptr);
        }
    } else if (sources == 2 || (sources == 0 && !pod.is_partial)) {
        context.report(undeclared_claim, entry.offset(),
                       fmt::format("the claim {} has {}", quote(entry["name"].text()),
                                   sources == 0 ? "no source" : "two sources"),
                       "give exactly one of resourceClaimName and resourceClaimTemplateName");
    }
    return sources == 1 && std::ranges::none_of(entry.entries(), [&](const Entry& field) {
               return context.is_opaque_name(field.value);
           });
}

void check_unused(const Context& context, const kube::PodView& pod,
                  const std::map<std::string, const Node*>& sound, const Strings& used) {
    for (const auto& [name, entry] : sound) {
        if (is_among(name, used)) {
            continue;
        }
        // Claims on network interfaces serve the whole pod.
        const kube::ClaimKey claim = kube::referenced_claim(*entry, context.namespace_name());
        const std::string words = to_lower(name + " " + claim.name);
        if (std::ranges::none_of(std::array{"net", "nic", "rdma", "efa"},
                                 [&](const char* word) { return contains(words, word); })) {
            context.links.claim_findings.push_back(
                {context.finding(
                     unused_claim, (*entry)["name"].offset(),
                     fmt::format("no container uses the claim {}, so none can see its devices", name),
                     fmt::format("add it to a container's resources.claims: [{{name: {}}}]", name)),
                 claim, speaks_of_accelerators(*pod.spec)});
        }
    }
}

void check_use(const Links& links, const std::set<kube::ClaimKey>& unused, const Links::ClaimUse& use,
               Diagnostics& diagnostics) {
    const auto report = [&](const kube::ClaimKey& meant, Severity severity, std::string message,
                            std::string help) {
        if (is_accelerator_dra_object(links.claims.at(meant).object)) {
            diagnostics.push_back({&dangling_claim_reference, severity, use.position, use.object,
                                   std::move(message), std::move(help)});
        }
    };
    if (const auto claim = links.claims.find(use.claim); claim != links.claims.end()) {
        Strings names;
        const kube::ClaimSpec spec = kube::read_claim(claim->second.object);
        for (const auto& alternatives : spec.requests) {
            names.push_back(alternatives.front().name.substr(0, alternatives.front().name.find('/')));
        }
        if (!use.request.empty() && !claim->second.is_ambiguous && !is_among(use.request, names)) {
            report(use.claim, Severity::Error,
                   fmt::format("the claim {} has no request {}", use.claim.name, quote(use.request)),
                   "its requests are " + enumerate(names, "and"));
        }
        return;
    }
    if (!use.request.empty() || links.channel_templates.contains(use.claim)) {
        return;
    }
    if (const kube::ClaimKey other{!use.claim.is_template, use.claim.namespace_name, use.claim.name};
        links.claims.contains(other)) {
        report(other, Severity::Warning,
               fmt::format("{} is a {} in this input", use.claim.name,
                           use.claim.is_template ? "ResourceClaim" : "ResourceClaimTemplate"),
               fmt::format("refer to it with {}",
                           use.claim.is_template ? "resourceClaimName" : "resourceClaimTemplateName"));
        return;
    }
    constexpr std::size_t most_to_compare = 200;
    if (unused.size() > most_to_compare) {
        return;
    }
    for (const kube::ClaimKey& key : unused) {
        // An object without a namespace may be applied to any.
        const bool is_elsewhere = key.name == use.claim.name && key.namespace_name != "default" &&
                                  use.claim.namespace_name != "default";
        const bool is_near = key.namespace_name == use.claim.namespace_name
                                 ? !nearest_names(use.claim.name, {key.name}).empty()
                                 : is_elsewhere;
        if (key.is_template == use.claim.is_template && is_near) {
            report(key, Severity::Warning,
                   fmt::format("the input has no {} in the namespace {}", use.claim.name,
                               use.claim.namespace_name),
                   fmt::format("did you mean {} in {}?", key.name, key.namespace_name));
            return;
        }
    }
}

void report_bare_use(const Context& context, const Node& use, const Strings& declared) {
    context.report(undeclared_claim, use.offset(), "an entry of resources.claims is not a map",
                   fmt::format("write name: {}", use.text()),
                   use.is_string() && is_among(use.text(), declared)
                       ? make_fix("write name: " + use.text(),
                                  {document::Replace{use, Node::map({{"name", use.text()}})}})
                       : nullptr);
}

}  // namespace

void check_claim_references(const Context& context, const kube::PodView& pod) {
    if (pod.form != kube::Form::PodSpec) {
        return;
    }
    const auto& entries = pod.field("resourceClaims").items();
    std::map<std::string, const Node*> sound;
    Strings declared;
    for (const Node& entry : entries) {
        declared.push_back(entry["name"].text());
        if (check_entry(context, pod, entry)) {
            sound[declared.back()] = &entry;
            const Node& source =
                entry[entry.has("resourceClaimName") ? "resourceClaimName" : "resourceClaimTemplateName"];
            context.links.uses.push_back({kube::referenced_claim(entry, context.namespace_name()), "",
                                          context.subject.source.position(source.offset()),
                                          context.subject.ref});
        }
    }
    Strings used;
    bool all_are_declared = true;
    for (const kube::Container& container : pod.containers) {
        for (const Node& use : container.resources()["claims"].items()) {
            const std::string& name = used.emplace_back(use["name"].text());
            if (!use.is_map()) {
                report_bare_use(context, use, declared);
            } else if (!is_among(name, declared) && !pod.is_partial && !context.is_opaque_name(use["name"])) {
                context.report(undeclared_claim, use["name"].offset(),
                               fmt::format("the pod's resourceClaims has no entry {}", quote(name)),
                               did_you_mean(name, declared,
                                            declared.empty() ? "declare it under the pod's resourceClaims"
                                                             : "it has " + enumerate(declared, "and")));
            } else if (use.has("request") && sound.contains(name)) {
                context.links.uses.push_back(
                    {kube::referenced_claim(*sound[name], context.namespace_name()), use["request"].text(),
                     context.subject.source.position(use["request"].offset()), context.subject.ref});
            }
            all_are_declared = all_are_declared && is_among(name, declared);
        }
    }
    if (all_are_declared && !pod.is_partial) {
        check_unused(context, pod, sound, used);
    }
}

void note_claim(const Node& object, const std::string& namespace_name, Links& links) {
    if ((kube::is_claim(object) || kube::is_claim_template(object)) &&
        kube::dra_apis.find(object["apiVersion"].text())) {
        links.define_claim(kube::claim_key(object, namespace_name), {object});
    } else if (const std::string name = platform::channel_template_of(object); !name.empty()) {
        links.channel_templates.insert({true, namespace_name, name});
    }
}

void Links::define_claim(const kube::ClaimKey& key, ClaimDefinition definition) {
    if (const auto earlier = claims.find(key); earlier != claims.end()) {
        definition.is_ambiguous =
            definition.is_ambiguous || earlier->second.is_ambiguous ||
            kube::claim_devices(earlier->second.object) != kube::claim_devices(definition.object);
    }
    claims[key] = std::move(definition);
}

kube::Claims Links::certain_claims() const {
    kube::Claims certain;
    for (const auto& [key, definition] : claims) {
        if (!definition.is_ambiguous) {
            certain[key] = kube::read_claim(definition.object);
        }
    }
    return certain;
}

void check_claim_links(const Links& links, Diagnostics& diagnostics) {
    std::set<kube::ClaimKey> unused;
    for (const auto& claim : links.claims) {
        unused.insert(claim.first);
    }
    for (const Links::ClaimUse& use : links.uses) {
        unused.erase(use.claim);
    }
    for (const Links::ClaimUse& use : links.uses) {
        check_use(links, unused, use, diagnostics);
    }
    for (const auto& [finding, key, holds_if_unseen] : links.claim_findings) {
        const auto claim = links.claims.find(key);
        if (claim != links.claims.end() ? is_accelerator_dra_object(claim->second.object) : holds_if_unseen) {
            diagnostics.push_back(finding);
        }
    }
    for (const auto& [name, pool] : links.pools) {
        for (const Links::CounterUse& use : pool.uses) {
            if (pool.slices >= pool.expected_slices && !is_among(use.counter, pool.counters)) {
                diagnostics.push_back(
                    {&undeclared_counter, Severity::Error, use.position, use.object,
                     fmt::format("no slice of the pool declares the counter {}", use.counter),
                     did_you_mean(use.counter, pool.counters, "declare it under sharedCounters")});
            }
        }
    }
}

}  // namespace gpuspec::check
