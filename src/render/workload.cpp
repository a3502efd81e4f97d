#include <fmt/core.h>

#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using spec::Field;
using spec::Kind;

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

void choose_image(const spec::Request& request, spec::Workload& workload, spec::Faults& faults) {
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
        // A Deployment would restart a container that ends.
        workload.command = workload.kind == Kind::Deployment
                               ? Strings{"sh", "-c", "nvidia-smi && exec sleep infinity"}
                               : Strings{"nvidia-smi"};
    }
    faults.add(platform::assumption, Field::Image,
               fmt::format("no image was given, so this {} in {}",
                           is_smoke_test ? "is a smoke test that runs nvidia-smi" : "runs", smoke_test_image),
               fmt::format("add {} to run your own", faults.spell(Field::Image, "IMAGE")));
}

void check_replicas(const spec::Request& request, spec::Workload& workload, spec::Faults& faults) {
    workload.replicas = workload.replicas.value_or(workload.kind == Kind::Job ? request.hosts : 1);
    const std::int64_t replicas = *workload.replicas;
    if (request.hosts > 1 && (workload.kind != Kind::Job || replicas != request.hosts)) {
        faults.add(spec::conflicting_settings,
                   workload.kind == Kind::Job ? Field::Replicas : Field::Partition,
                   fmt::format("a {} {} has {} hosts, so it needs a Job with one replica for each",
                               request.partition, request.model_text(), request.hosts),
                   fmt::format("use {} with {}", faults.spell(Field::Kind, "job"),
                               faults.spell(Field::Replicas, std::to_string(request.hosts))));
    } else if ((workload.kind == Kind::Pod && replicas != 1) ||
               (workload.kind == Kind::Job && replicas == 0)) {
        faults.add(
            spec::conflicting_settings, Field::Replicas,
            fmt::format("a {} cannot have {} replicas", workload.kind == Kind::Pod ? "Pod" : "Job", replicas),
            replicas == 0 ? "give at least 1, or use " + faults.spell(Field::Kind, "deployment")
                          : fmt::format("use {} or {}", faults.spell(Field::Kind, "job"),
                                        faults.spell(Field::Kind, "deployment")));
    } else if (workload.kind == Kind::Job && replicas > 1 &&
               (is_digit(workload.name[0]) ||
                fmt::format("{}-{}", workload.name, replicas - 1).size() > longest_hostname)) {
        faults.add(spec::invalid_setting, Field::Name,
                   fmt::format("{} cannot name a Job with several replicas", quote(workload.name)),
                   "its Service must start with a letter, and NAME-INDEX has at most 63 characters; choose "
                   "another with " +
                       faults.spell(Field::Name));
    }
}

Node pod_spec(const platform::Resolution& resolution, const spec::Workload& workload, const Node& claim) {
    Node container = Node::map({{"name", "main"}});
    put_container_settings(container, workload, resolution.request);
    put_resources(container.edit("resources"), resolution, claim.is_set() ? "gpu" : "");
    container.set("resources", unless_empty(container["resources"]));
    order_keys(container,
               {"name", "image", "command", "args", "ports", "envFrom", "env", "resources", "volumeMounts"});

    Node spec = Node::map(
        {{"restartPolicy", workload.kind == Kind::Deployment ? Node() : "Never"},
         {"subdomain", workload.kind == Kind::Job && workload.replicas > 1 ? workload.name : Node()},
         {"containers", Node::list({container})}});
    if (claim.is_set()) {
        spec.edit("resourceClaims")
            .push(Node::map({{"name", "gpu"}, {"resourceClaimTemplateName", claim["metadata"]["name"]}}));
    }
    put_placement(spec, resolution);
    put_pod_settings(spec, workload, resolution.request);
    order_keys(spec, {"restartPolicy", "subdomain", "serviceAccountName", "runtimeClassName", "hostIPC",
                      "containers", "resourceClaims", "volumes", "nodeSelector", "affinity", "tolerations"});
    return spec;
}

Node object(const char* api_version, const char* kind, const spec::Workload& workload,
            const kube::Labels& annotations, const Node& spec) {
    const Node metadata = Node::map({{"name", workload.name},
                                     {"namespace", unless_empty(workload.namespace_name)},
                                     {"labels", kube::to_node(workload.labels)},
                                     {"annotations", unless_empty(kube::to_node(annotations))}});
    return Node::map({{"apiVersion", api_version}, {"kind", kind}, {"metadata", metadata}, {"spec", spec}});
}

}  // namespace

Objects render_workload(const platform::Resolution& resolution, spec::Workload workload,
                        spec::Faults& faults) {
    if (workload.name.empty()) {
        workload.name = resolution.request.default_name();
    }
    choose_image(resolution.request, workload, faults);
    check_replicas(resolution.request, workload, faults);
    check_node_selector(workload.node_selector, resolution, faults);

    const Node selector = Node::map(
        {{std::string(name_label), workload.labels.emplace(name_label, workload.name).first->second}});
    kube::Labels pod_annotations = workload.annotations;
    pod_annotations.merge(annotations_of(resolution));

    Objects objects;
    if (resolution.claim.is_set()) {
        objects.push_back(claim_template(resolution, workload.name, workload.namespace_name));
    }
    const Node spec = pod_spec(resolution, workload, objects.empty() ? Node() : objects.front());
    const Node pod =
        Node::map({{"metadata", Node::map({{"labels", kube::to_node(workload.labels)},
                                           {"annotations", unless_empty(kube::to_node(pod_annotations))}})},
                   {"spec", spec}});
    const Node replicas = Node::number(*workload.replicas);

    if (workload.kind == Kind::Deployment) {
        // The default strategy starts a new pod first, and waits for ever where no GPU is spare.
        const Node strategy =
            Node::map({{"type", "RollingUpdate"},
                       {"rollingUpdate",
                        Node::map({{"maxSurge", Node::number(0)}, {"maxUnavailable", Node::number(1)}})}});
        objects.push_back(
            object("apps/v1", "Deployment", workload, workload.annotations,
                   Node::map({{"replicas", replicas},
                              {"selector", Node::map({{"matchLabels", selector}})},
                              {"strategy", resolution.request.wants_accelerator ? strategy : Node()},
                              {"template", pod}})));
    } else if (workload.kind == Kind::Job) {
        Node job = Node::map();
        if (workload.replicas > 1) {
            objects.push_back(object("v1", "Service", workload, {},
                                     Node::map({{"clusterIP", "None"},
                                                {"publishNotReadyAddresses", Node::boolean(true)},
                                                {"selector", selector}})));
            job = Node::map(
                {{"completionMode", "Indexed"}, {"completions", replicas}, {"parallelism", replicas}});
        }
        job.set("backoffLimit", Node::number(0));
        job.set("template", pod);
        objects.push_back(object("batch/v1", "Job", workload, workload.annotations, job));
    } else {
        objects.push_back(object("v1", "Pod", workload, pod_annotations, spec));
    }
    return objects;
}

}  // namespace gpuspec::render
