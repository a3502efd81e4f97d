#include <fmt/core.h>

#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "pod_editor.hpp"
#include "submission.hpp"
#include "workload_kinds.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using spec::Field;

constexpr std::string_view smoke_test_image = "nvidia/cuda:12.4.1-base-ubuntu22.04";
constexpr std::string_view name_label = "app.kubernetes.io/name";
constexpr std::size_t longest_hostname = 63;

void order_keys(Node& map, std::initializer_list<std::string_view> order) {
    const auto rank = [&](const document::Entry& entry) {
        return std::find(order.begin(), order.end(), entry.key);
    };
    std::stable_sort(map.entries().begin(), map.entries().end(),
                     [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

void choose_image(const WorkloadKind& kind, const spec::Request& request, spec::Workload& workload,
                  spec::Faults& faults) {
    if (faults.settings().has(Field::Image)) {
        return;
    }
    if (!request.is_nvidia() || !request.wants_accelerator) {
        faults.add(spec::conflicting_settings, Field::Image,
                   "the workload has no image, and only NVIDIA GPUs have a smoke test",
                   "add " + faults.spell(Field::Image, "IMAGE"));
        return;
    }
    workload.image = smoke_test_image;
    const bool is_smoke_test = workload.command.empty() && workload.args.empty();
    if (is_smoke_test) {
        workload.command =
            kind.restarts ? Strings{"sh", "-c", "nvidia-smi && exec sleep infinity"} : Strings{"nvidia-smi"};
    }
    faults.add(platform::assumption, Field::Image,
               fmt::format("no image was given, so this {} in {}",
                           is_smoke_test ? "is a smoke test that runs nvidia-smi" : "runs", smoke_test_image),
               fmt::format("add {} to run your own", faults.spell(Field::Image, "IMAGE")));
}

bool takes(const WorkloadKind& kind, std::int64_t replicas) {
    return replicas >= kind.replicas.least && replicas <= kind.replicas.most;
}

void check_replicas(const WorkloadKind& kind, const spec::Request& request, const std::string& name,
                    std::int64_t replicas, spec::Faults& faults) {
    if (request.hosts > 1 && (!kind.has_peers || replicas != request.hosts)) {
        faults.add(spec::conflicting_settings, kind.has_peers ? Field::Replicas : Field::Partition,
                   fmt::format("a {} {} has {} hosts, so it needs a Job with one replica for each",
                               request.partition, request.model_text(), request.hosts),
                   fmt::format("use {} with {}", faults.spell(Field::Kind, "job"),
                               faults.spell(Field::Replicas, std::to_string(request.hosts))));
    } else if (!takes(kind, replicas)) {
        Strings others;
        for (const WorkloadKind& other : workload_kinds()) {
            if (takes(other, replicas)) {
                others.push_back(faults.spell(Field::Kind, spec::kinds[other.kind]));
            }
        }
        faults.add(spec::conflicting_settings, Field::Replicas,
                   fmt::format("a {} cannot have {} replicas", kind.title, replicas),
                   (replicas == 0 ? "give at least 1, or use " : "use ") + enumerate(others));
    } else if (kind.has_peers && replicas > 1 &&
               (is_digit(name[0]) || fmt::format("{}-{}", name, replicas - 1).size() > longest_hostname)) {
        faults.add(spec::invalid_setting, Field::Name,
                   fmt::format("{} cannot name a {} with several replicas", quote(name), kind.title),
                   "its Service must start with a letter, and NAME-INDEX has at most 63 characters; choose "
                   "another with " +
                       faults.spell(Field::Name));
    }
}

Node pod_spec(const WorkloadKind& kind, const platform::Resolution& resolution,
              const spec::Workload& workload, const Node& claim) {
    Node container = Node::map({{"name", "main"}});
    put_container_settings(container, workload);
    put_mounts(container, {}, workload, resolution.request, new_shm_volume);
    put_resources(container.edit("resources"), resolution, claim.is_set() ? "gpu" : "");
    container.set("resources", unless_empty(container["resources"]));
    order_keys(container,
               {"name", "image", "command", "args", "ports", "envFrom", "env", "resources", "volumeMounts"});

    Node spec = Node::map({{"restartPolicy", kind.restarts ? Node() : "Never"},
                           {"subdomain", kind.has_peers && workload.replicas > 1 ? workload.name : Node()},
                           {"containers", Node::list({container})}});
    if (claim.is_set()) {
        spec.edit("resourceClaims")
            .push(Node::map({{"name", "gpu"}, {"resourceClaimTemplateName", claim["metadata"]["name"]}}));
    }
    put_placement(spec, resolution);
    put_pod_settings(spec, workload);
    put_volumes(spec, {}, workload, resolution.request, new_shm_volume);
    order_keys(spec, {"restartPolicy", "subdomain", "serviceAccountName", "runtimeClassName", "hostIPC",
                      "schedulerName", "containers", "resourceClaims", "volumes", "nodeSelector", "affinity",
                      "tolerations"});
    return spec;
}

}  // namespace

Objects render_workload(const platform::Resolution& resolution, spec::Workload workload,
                        spec::Faults& faults) {
    if (workload.name.empty()) {
        workload.name = resolution.request.default_name();
    }
    // A pool's kind has been reported, and is rendered as the first.
    const WorkloadKind& kind =
        workload_kinds()[is_pool_kind(workload.kind) ? 0 : static_cast<std::size_t>(workload.kind)];
    const std::int64_t replicas = workload.replicas.value_or(kind.has_peers ? resolution.request.hosts : 1);
    workload.replicas = replicas;
    choose_image(kind, resolution.request, workload, faults);
    check_replicas(kind, resolution.request, workload.name, replicas, faults);
    check_node_selector(workload.node_selector, selection_of(resolution), faults);

    const Node selector = Node::map(
        {{std::string(name_label), workload.labels.emplace(name_label, workload.name).first->second}});
    kube::Labels pod_annotations = workload.annotations;
    pod_annotations.merge(annotations_of(resolution));

    Objects objects;
    if (resolution.claim.is_set()) {
        objects.push_back(claim_template(resolution, workload.name, workload.namespace_name));
    }
    const Node spec = pod_spec(kind, resolution, workload, objects.empty() ? Node() : objects.front());
    kind.add_objects(
        {workload, replicas, resolution.request.wants_accelerator, selector, pod_annotations, spec}, objects);
    check_queue(workload, resolution, faults);
    if (workload.queue && !faults.failed(Field::Queue)) {
        submit(objects.back(), *workload.queue, resolution.scheduler, faults);
    }
    return objects;
}

}  // namespace gpuspec::render
