#include "pod_editor.hpp"

#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/kube/dra.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;

constexpr std::string_view shm_path = "/dev/shm";

void put_text(Node& owner, std::string_view field, const Node& value) {
    if (!value.is_empty()) {
        owner.set(field, value);
    }
}

void put_toleration(Node& spec, const kube::Toleration& toleration) {
    const auto covers = [&](const kube::Toleration& own) {
        return own == toleration || (own.key == toleration.key && !own.value && !own.seconds &&
                                     (own.effect.empty() || own.effect == toleration.effect));
    };
    if (std::ranges::none_of(kube::read_tolerations(spec["tolerations"]), covers)) {
        spec.edit("tolerations").push(kube::to_node(toleration));
    }
}

void join_terms(Node& spec, const kube::Terms& terms) {
    Node& list =
        spec.edit("affinity").edit("nodeAffinity").edit(kube::required_terms_field).edit("nodeSelectorTerms");
    const std::vector<Node> existing = list.items().empty() ? std::vector{Node::map()} : list.items();
    list = Node::list();
    for (const Node& own : existing) {
        for (const kube::Term& term : terms) {
            Node joined = own;
            for (const kube::Requirement& requirement : term) {
                if (Node expression = kube::to_node(requirement);
                    !is_among(expression, joined["matchExpressions"].items())) {
                    joined.edit("matchExpressions").push(std::move(expression));
                }
            }
            append_unique(list.items(), std::move(joined));
        }
    }
}

std::string volume_name(const spec::Volume& volume) {
    return to_dns_label(volume.claim == "shm" ? "shm-claim" : volume.claim);
}

}  // namespace

void put_item(Node& list, std::string_view identity, Node item) {
    for (Node& existing : list.items()) {
        if (existing[identity] == item[identity]) {
            existing = std::move(item);
            return;
        }
    }
    list.push(std::move(item));
}

void put_labels(Node& owner, std::string_view field, const kube::Labels& labels) {
    for (const auto& [key, value] : labels) {
        owner.edit(field).set(key, value);
    }
}

kube::Labels annotations_of(const platform::Resolution& resolution) {
    kube::Labels annotations = resolution.annotations;
    if (const auto& resource = resolution.request.resource) {
        annotations.emplace(resource_annotation, resource->name);
        annotations.emplace(fractional_annotation, resource->is_fractional ? "true" : "false");
    }
    return annotations;
}

void put_resources(Node& resources, const platform::Resolution& resolution, const std::string& claim) {
    for (const auto& [field, amounts] :
         {std::pair{"requests", &resolution.requests}, {"limits", &resolution.limits}}) {
        for (const document::Entry& amount : amounts->entries()) {
            resources.edit(field).set(amount.key, amount.value);
        }
    }
    if (!claim.empty()) {
        put_item(resources.edit("claims"), "name", Node::map({{"name", claim}}));
    }
}

void put_container_settings(Node& container, const spec::Workload& workload, const spec::Request& request) {
    put_text(container, "image", workload.image);
    put_text(container, "command", workload.command);
    put_text(container, "args", workload.args);
    for (const std::int64_t port : workload.ports) {
        const auto& ports = container["ports"].items();
        if (std::none_of(ports.begin(), ports.end(),
                         [&](const Node& own) { return own["containerPort"].integer() == port; })) {
            container.edit("ports").push(Node::map({{"containerPort", Node::number(port)}}));
        }
    }
    for (const spec::EnvSource& source : workload.env_from) {
        const Node item =
            Node::map({{source.from == spec::EnvSource::From::Secret ? "secretRef" : "configMapRef",
                        Node::map({{"name", source.name}})}});
        if (!is_among(item, container["envFrom"].items())) {
            container.edit("envFrom").push(item);
        }
    }
    for (const spec::EnvVariable& variable : workload.env) {
        put_item(container.edit("env"), "name",
                 Node::map({{"name", variable.name}, {"value", variable.value}}));
    }
    for (const spec::Volume& volume : workload.volumes) {
        put_item(container.edit("volumeMounts"), "mountPath",
                 Node::map({{"name", volume_name(volume)},
                            {"mountPath", volume.path},
                            {"readOnly", volume.read_only ? Node::boolean(true) : Node()}}));
    }
    if (request.shm) {
        put_item(container.edit("volumeMounts"), "mountPath",
                 Node::map({{"name", "shm"}, {"mountPath", shm_path}}));
    }
}

void put_scheduler(Node& spec, std::string_view scheduler) {
    if (spec.is_map() && spec.find("schedulerName") == nullptr) {
        spec.entries().insert(std::ranges::find(spec.entries(), "containers", &document::Entry::key),
                              {"schedulerName", scheduler});
    }
    spec.set("schedulerName", scheduler);
}

void put_placement(Node& spec, const platform::Resolution& resolution) {
    if (!resolution.scheduler.empty()) {
        put_scheduler(spec, resolution.scheduler);
    }
    put_labels(spec, "nodeSelector", resolution.node_selector);
    kube::Terms terms = resolution.terms;
    for (kube::Term& term : terms) {
        std::erase_if(term, [&](const kube::Requirement& requirement) {
            const Node& pinned = spec["nodeSelector"][requirement.key];
            return pinned.is_set() && requirement.accepts(&pinned.text());
        });
    }
    if (!terms.empty() && std::ranges::none_of(terms, [](const kube::Term& term) { return term.empty(); })) {
        join_terms(spec, terms);
    }
    for (const kube::Toleration& toleration : resolution.tolerations) {
        put_toleration(spec, toleration);
    }
    if (resolution.host_ipc) {
        spec.set("hostIPC", Node::boolean(true));
    }
}

void put_pod_settings(Node& spec, const spec::Workload& workload, const spec::Request& request) {
    put_labels(spec, "nodeSelector", workload.node_selector);
    for (const kube::Toleration& toleration : workload.tolerations) {
        put_toleration(spec, toleration);
    }
    put_text(spec, "runtimeClassName", workload.runtime_class);
    put_text(spec, "serviceAccountName", workload.service_account);
    for (const spec::Volume& volume : workload.volumes) {
        put_item(spec.edit("volumes"), "name",
                 Node::map({{"name", volume_name(volume)},
                            {"persistentVolumeClaim", Node::map({{"claimName", volume.claim}})}}));
    }
    if (request.shm) {
        const Node size = request.shm->limit ? Node(request.shm->limit->to_string()) : Node();
        put_item(spec.edit("volumes"), "name",
                 Node::map({{"name", "shm"},
                            {"emptyDir", Node::map({{"medium", "Memory"}, {"sizeLimit", size}})}}));
    }
}

void check_node_selector(const kube::Labels& selector, const platform::Resolution& resolution,
                         spec::Faults& faults) {
    const kube::Terms required =
        kube::read_selection(kube::to_node(resolution.node_selector), kube::to_affinity(resolution.terms));
    std::string conflict;
    const bool is_possible =
        required.empty() || std::any_of(required.begin(), required.end(), [&](const kube::Term& term) {
            return std::all_of(term.begin(), term.end(), [&](const kube::Requirement& requirement) {
                const auto own = selector.find(requirement.key);
                if (own == selector.end() || requirement.accepts(&own->second)) {
                    return true;
                }
                conflict = fmt::format("the node selector {}={} contradicts the request, which needs {}",
                                       own->first, own->second, requirement.to_string());
                return false;
            });
        });
    if (!is_possible) {
        faults.add(spec::conflicting_settings, spec::Field::NodeSelector, conflict,
                   "remove that selector, or ask for the hardware that it names");
    }
}

Node claim_template(const platform::Resolution& resolution, const std::string& owner,
                    const std::string& namespace_name) {
    const std::uint64_t hash =
        stable_hash(document::to_json(resolution.claim, document::JsonLayout::OneLine));
    const std::string stem = to_dns_label(owner.substr(0, 54));
    const std::string name =
        fmt::format("{}-{:08x}", stem.empty() ? "gpu" : stem, (hash ^ (hash >> 32U)) & 0xFFFFFFFFU);
    return Node::map({{"apiVersion", kube::dra_apis[kube::dra_api_of(resolution.target.kube_version)]},
                      {"kind", "ResourceClaimTemplate"},
                      {"metadata", Node::map({{"name", name}, {"namespace", unless_empty(namespace_name)}})},
                      {"spec", Node::map({{"spec", resolution.claim}})}});
}

}  // namespace gpuspec::render
