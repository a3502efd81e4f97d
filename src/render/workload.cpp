#include <fmt/core.h>

#include "fabric.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "location.hpp"
#include "peers.hpp"
#include "pod_editor.hpp"
#include "pod_overlay.hpp"
#include "submission.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using spec::Field;

constexpr std::string_view smoke_test_image = "nvidia/cuda:12.4.1-base-ubuntu22.04";
constexpr std::string_view ray_image = "rayproject/ray:2.52.0-gpu";

void order_keys(Node& map, std::initializer_list<std::string_view> order) {
    const auto rank = [&](const document::Entry& entry) {
        return std::find(order.begin(), order.end(), entry.key);
    };
    std::stable_sort(map.entries().begin(), map.entries().end(),
                     [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

void order_fields(Node& spec) {
    order_keys(spec.edit("containers").items().front(),
               {"name", "image", "command", "args", "ports", "envFrom", "env", "resources", "volumeMounts"});
    order_keys(spec, {"restartPolicy", "subdomain", "serviceAccountName", "runtimeClassName", "hostIPC",
                      "schedulerName", "initContainers", "containers", "resourceClaims", "volumes",
                      "nodeSelector", "affinity", "tolerations"});
}

bool pod_spec_has_image(const WorkloadKind& kind, const spec::Workload& workload) {
    return std::ranges::any_of(workload.pod_specs, [&](const spec::Layer& layer) {
        return std::ranges::any_of(layer.values["containers"].items(), [&](const Node& container) {
            return container.has("image") &&
                   (container["name"].text() == kind.container || container["name"].text() == main_container);
        });
    });
}

void choose_image(const WorkloadKind& kind, const spec::Request& request, spec::Workload& workload,
                  spec::Faults& faults) {
    const bool has_command = !workload.command.empty() || !workload.args.empty();
    if (kind.runs_ray && has_command) {
        faults.warn(spec::conflicting_settings, workload.command.empty() ? Field::Args : Field::Command,
                    "KubeRay runs the command in every pod, and starts Ray only once it has ended",
                    "keep it for setting up, and hand the work to the cluster with 'ray job submit'");
    }
    if (faults.settings().has(Field::Image) || pod_spec_has_image(kind, workload)) {
        return;
    }
    if (!request.is_nvidia() || !request.wants_accelerator) {
        faults.add(spec::conflicting_settings, Field::Image,
                   "the workload has no image, and only NVIDIA GPUs have a smoke test",
                   "add " + faults.spell(Field::Image, "IMAGE"));
        return;
    }
    workload.image = kind.runs_ray ? ray_image : smoke_test_image;
    const bool is_smoke_test = !has_command && !kind.runs_ray;
    if (is_smoke_test) {
        workload.command =
            kind.restarts ? Strings{"sh", "-c", "nvidia-smi && exec sleep infinity"} : Strings{"nvidia-smi"};
    }
    faults.add(platform::assumption, Field::Image,
               fmt::format("no image was given, so this {} in {}",
                           is_smoke_test ? "is a smoke test that runs nvidia-smi" : "runs", workload.image),
               fmt::format("add {} to run your own", faults.spell(Field::Image, "IMAGE")));
}

/// `container` holds what goes before the workload's own settings.
Node pod_spec(const WorkloadKind& kind, const WorkloadParts& parts, Node container, const Node& claim) {
    const spec::Workload& workload = parts.workload;
    const platform::Resolution& resolution = parts.resolution;
    spec::Request request = resolution.request;
    if (parts.peers && !request.shm && !kind.runs_ray &&
        std::ranges::none_of(workload.volumes, kube::is_shm_path, &spec::Volume::path)) {
        request.shm.emplace();
    }
    put_container_settings(container, workload);
    put_mounts(container, {}, workload, request, new_shm_volume);
    put_resources(container.edit("resources"), resolution, claim.is_set() ? "gpu" : "");
    container.set("resources", unless_empty(container["resources"]));

    const bool has_service = kind.grouping == Grouping::OnRequest && (parts.peers || parts.replicas > 1);
    Node spec = Node::map({{"restartPolicy", kind.restarts ? Node() : "Never"},
                           {"subdomain", has_service ? workload.name : Node()},
                           {"containers", Node::list({container})}});
    if (claim.is_set()) {
        spec.edit("resourceClaims")
            .push(Node::map({{"name", "gpu"}, {"resourceClaimTemplateName", claim["metadata"]["name"]}}));
    }
    put_placement(spec, resolution);
    put_pod_settings(spec, workload);
    put_location(spec, workload, resolution.target.platform);
    put_volumes(spec, {}, workload, request, new_shm_volume);
    return spec;
}

/// Returns whether the pod still has its container.
bool overlay(const WorkloadKind& kind, WorkloadParts& parts) {
    OverlayTerms terms{std::string(kind.container)};
    if (parts.peers) {
        terms.fixed_fields = {"subdomain", "hostname", "hostnameOverride"};
    }
    if (parts.resolution.host_ipc) {
        terms.fixed_fields.emplace_back("hostIPC");
    }
    overlay_pod_specs(parts.pod_spec, parts.workload, terms, parts.faults);
    // On the host's network a pod asks the node's resolver, which knows no peers.
    if (parts.peers && parts.pod_spec["hostNetwork"].is_true() && !parts.pod_spec.has("dnsPolicy")) {
        parts.pod_spec.set("dnsPolicy", "ClusterFirstWithHostNet");
    }
    const std::string& policy = parts.pod_spec["restartPolicy"].text();
    if (kind.kind != spec::Kind::Pod && kind.restarts != (policy.empty() || policy == "Always")) {
        parts.faults.add(spec::conflicting_settings, Field::PodSpec,
                         fmt::format("the pods of a {} take the restartPolicy {}", kind.title,
                                     kind.restarts ? "Always" : "Never or OnFailure"),
                         "leave it out of the pod spec");
    }
    return !parts.pod_spec["containers"].items().empty();
}

}  // namespace

NewWorkload render_workload(const platform::Resolution& resolution, spec::Workload workload,
                            spec::Faults& faults) {
    // A pool's kind has been reported, and is rendered as the first.
    const WorkloadKind& kind =
        workload_kinds()[is_pool_kind(workload.kind) ? 0 : static_cast<std::size_t>(workload.kind)];
    choose_image(kind, resolution.request, workload, faults);
    const Headcount count = count_pods(kind, resolution.request, workload, faults);
    workload.name = choose_name(kind, count, resolution.request, workload, faults);
    check_node_selector(workload.node_selector, selection_of(resolution), faults);
    check_location(workload, resolution.target.platform, faults);

    const Node selector = Node::map(
        {{std::string(name_label), workload.labels.emplace(name_label, workload.name).first->second}});
    WorkloadParts parts{workload, resolution, count.replicas, count.peers, selector, workload.annotations,
                        {},       faults};
    parts.pod_annotations.merge(annotations_of(resolution));

    NewWorkload out;
    if (resolution.claim.is_set()) {
        out.objects.push_back(claim_template(resolution, workload.name, workload.namespace_name));
    }
    Node container = Node::map({{"name", kind.container}});
    if (count.peers) {
        out.explanation = introduce_peers(kind, *count.peers, workload, container, faults);
    }
    parts.pod_spec =
        pod_spec(kind, parts, std::move(container), out.objects.empty() ? Node() : out.objects.front());
    if (!overlay(kind, parts)) {
        return {};
    }
    add_fabric(kind, parts, out);
    order_fields(parts.pod_spec);
    kind.add_objects(parts, out.objects);
    check_queue(workload, resolution, faults);
    if (workload.queue && !faults.failed(Field::Queue)) {
        submit(out.objects.back(), *workload.queue, parts.pod_spec["schedulerName"].text(), faults);
    }
    return out;
}

}  // namespace gpuspec::render
