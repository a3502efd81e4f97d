#include "pod_editor.hpp"

#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/spec/rules.hpp"
#include "node_selection.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;

void put_text(Node& owner, std::string_view field, const Node& value) {
    if (!value.is_empty()) {
        update(owner.edit(field), value);
    }
}

Node to_node(const spec::EnvVariable& variable) {
    if (!variable.source) {
        return Node::map({{"name", variable.name}, {"value", variable.value}});
    }
    const Node key = Node::map({{"name", variable.source->secret}, {"key", variable.source->key}});
    return Node::map({{"name", variable.name}, {"valueFrom", Node::map({{"secretKeyRef", key}})}});
}

bool is_at_shm(const Node& mount) {
    return kube::is_shm_path(mount["mountPath"].text());
}

void put_shm_volume(Node& spec, const spec::SharedMemory& shm, std::string_view name) {
    Node memory = Node::map();
    for (const Node& volume : spec["volumes"].items()) {
        if (volume["name"].text() == name && volume["emptyDir"].is_map()) {
            memory = volume["emptyDir"];
        }
    }
    memory.set("medium", "Memory");
    if (!shm.limit || memory["sizeLimit"].quantity() != shm.limit) {
        memory.set("sizeLimit", shm.limit ? Node(shm.limit->to_string()) : Node());
    }
    put_item(spec.edit("volumes"), "name", Node::map({{"name", name}, {"emptyDir", memory}}));
}

/// One that no other volume among `existing` has.
std::string volume_name(const spec::Volume& volume, const Node& existing) {
    const std::string stem = to_dns_label(volume.claim == "shm" ? "shm-claim" : volume.claim);
    std::string name = stem;
    const auto is_other = [&](const Node& each) {
        return each["name"].text() == name &&
               each["persistentVolumeClaim"]["claimName"].text() != volume.claim;
    };
    for (int number = 2; std::ranges::any_of(existing.items(), is_other); ++number) {
        name = fmt::format("{}-{}", stem.substr(0, 60), number);
    }
    return name;
}

}  // namespace

void put_item(Node& list, std::string_view identity, Node item) {
    for (Node& existing : list.items()) {
        if (existing[identity] == item[identity]) {
            update(existing, item);
            return;
        }
    }
    list.push(std::move(item));
}

void put_toleration(Node& spec, const kube::Toleration& toleration) {
    const auto covers = [&](const kube::Toleration& own) {
        const bool is_as_wide = !own.value ? own.key.empty() || own.key == toleration.key
                                           : own.key == toleration.key && own.value == toleration.value;
        return own == toleration ||
               (is_as_wide && !own.seconds && (own.effect.empty() || own.effect == toleration.effect));
    };
    if (std::ranges::none_of(kube::read_tolerations(spec["tolerations"]), covers)) {
        spec.edit("tolerations").push(kube::to_node(toleration));
    }
}

void put_labels(Node& owner, std::string_view field, const kube::Labels& labels) {
    for (const auto& [key, value] : labels) {
        update(owner.edit(field).edit(key), value);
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

void put_container_settings(Node& container, const spec::Workload& workload) {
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
    std::map<std::string, std::size_t> places;
    const std::vector<Node>& own = container["env"].items();
    for (std::size_t index = 0; index < own.size() && !workload.env.empty(); ++index) {
        places.emplace(own[index]["name"].text(), index);
    }
    for (const spec::EnvVariable& variable : workload.env) {
        if (const auto place = places.find(variable.name); place != places.end()) {
            update(container.edit("env").items()[place->second], to_node(variable));
        } else {
            container.edit("env").push(to_node(variable));
        }
    }
}

std::string choose_shm_volume(const kube::PodView& pod, const Node& container) {
    std::vector<Node> mounts = container["volumeMounts"].items();
    const auto own = std::ranges::find_if(mounts, is_at_shm);
    std::string mounted = own == mounts.end() ? "" : (*own)["name"].text();
    for (const kube::Container& other : pod.containers) {
        std::ranges::copy((*other.node)["volumeMounts"].items(), std::back_inserter(mounts));
    }
    const auto serves_other_path = [&](const std::string& name) {
        return std::ranges::any_of(
            mounts, [&](const Node& mount) { return mount["name"].text() == name && !is_at_shm(mount); });
    };
    const auto is_memory_or_free = [&](const std::string& name) {
        return std::ranges::none_of(pod.field("volumes").items(), [&](const Node& volume) {
            return volume["name"].text() == name && volume["emptyDir"]["medium"].text() != "Memory";
        });
    };
    if (!mounted.empty() && !serves_other_path(mounted)) {
        return mounted;
    }
    std::string name(new_shm_volume);
    for (int number = 2; serves_other_path(name) || !is_memory_or_free(name); ++number) {
        name = fmt::format("{}-{}", new_shm_volume, number);
    }
    return name;
}

void put_mounts(Node& container, const Node& old_volumes, const spec::Workload& workload,
                const spec::Request& request, std::string_view shm_volume) {
    for (const spec::Volume& volume : workload.volumes) {
        put_item(container.edit("volumeMounts"), "mountPath",
                 Node::map({{"name", volume_name(volume, old_volumes)},
                            {"mountPath", volume.path},
                            {"readOnly", volume.read_only ? Node::boolean(true) : Node()}}));
    }
    if (!request.shm) {
        return;
    }
    Node& mounts = container.edit("volumeMounts");
    const auto own = std::ranges::find_if(mounts.items(), is_at_shm);
    if (own == mounts.items().end()) {
        mounts.push(Node::map({{"name", shm_volume}, {"mountPath", kube::shm_path}}));
    } else if ((*own)["name"].text() != shm_volume) {
        update(*own, Node::map({{"name", shm_volume}, {"mountPath", (*own)["mountPath"]}}));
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
    put_terms(spec, resolution.terms);
    for (const kube::Toleration& toleration : resolution.tolerations) {
        put_toleration(spec, toleration);
    }
    if (resolution.host_ipc) {
        spec.set("hostIPC", Node::boolean(true));
    }
}

void put_pod_settings(Node& spec, const spec::Workload& workload) {
    put_labels(spec, "nodeSelector", workload.node_selector);
    for (const kube::Toleration& toleration : workload.tolerations) {
        put_toleration(spec, toleration);
    }
    put_text(spec, "runtimeClassName", workload.runtime_class);
    put_text(spec, "serviceAccountName", workload.service_account);
}

void put_volumes(Node& spec, const Node& old_volumes, const spec::Workload& workload,
                 const spec::Request& request, std::string_view shm_volume) {
    for (const spec::Volume& volume : workload.volumes) {
        put_item(spec.edit("volumes"), "name",
                 Node::map({{"name", volume_name(volume, old_volumes)},
                            {"persistentVolumeClaim", Node::map({{"claimName", volume.claim}})}}));
    }
    if (request.shm) {
        put_shm_volume(spec, *request.shm, shm_volume);
    }
}

bool is_gpu_to_ray(const platform::Resolution& resolution) {
    return resolution.request.wants_accelerator &&
           (resolution.request.is_nvidia() || kube::ray_counts(resolution.key));
}

bool must_tell_ray(const platform::Resolution& resolution) {
    return is_gpu_to_ray(resolution) &&
           !(resolution.limits.has(resolution.key) && kube::ray_counts(resolution.key));
}

kube::Terms selection_of(const platform::Resolution& resolution) {
    return kube::read_selection(kube::to_node(resolution.node_selector), kube::to_affinity(resolution.terms));
}

void check_node_selector(const kube::Labels& selector, const kube::Terms& required, spec::Faults& faults) {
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

std::string claim_template_name(const std::string& owner, const Node& spec) {
    const std::uint64_t hash = stable_hash(document::to_json(spec, document::JsonLayout::OneLine));
    const std::string stem = to_dns_label(owner.substr(0, 54));
    return fmt::format("{}-{:08x}", stem.empty() ? "gpu" : stem, (hash ^ (hash >> 32U)) & 0xFFFFFFFFU);
}

Node claim_template(const platform::Resolution& resolution, const std::string& owner,
                    const std::string& namespace_name) {
    const std::string name = claim_template_name(owner, resolution.claim);
    return Node::map({{"apiVersion", kube::dra_apis[kube::dra_api_of(resolution.target.kube_version)]},
                      {"kind", "ResourceClaimTemplate"},
                      {"metadata", Node::map({{"name", name}, {"namespace", unless_empty(namespace_name)}})},
                      {"spec", Node::map({{"spec", resolution.claim}})}});
}

}  // namespace gpuspec::render
