#include "kind_readers.hpp"

#include <functional>

namespace gpuspec::kube {
namespace {

template <class Operation>
Count combine(Count a, Count b, Operation operation) {
    return a.is_known() && b.is_known() ? Count::of(std::min(operation(a.value, b.value), most_pods))
                                        : unreadable;
}

}  // namespace

Count times(Count a, Count b) {
    return combine(a, b, std::multiplies());
}

Count minus(Count a, Count b) {
    return most(combine(a, b, std::minus()), Count::of(0));
}

Count least(Count a, Count b) {
    return combine(a, b, std::ranges::min);
}

Count most(Count a, Count b) {
    return combine(a, b, std::ranges::max);
}

void add_container(PodView& pod, const Cursor& at, ContainerType type, std::string_view unnamed) {
    if (at.node->is_map()) {
        const bool keeps_running =
            type == ContainerType::Init && (*at.node)["restartPolicy"].text() == "Always";
        const std::string& name = (*at.node)["name"].text();
        pod.containers.push_back({at.node, at.path, keeps_running ? ContainerType::Sidecar : type,
                                  name.empty() ? std::string(unnamed) : name});
    }
}

void add_containers(PodView& pod, const Cursor& parent, std::string_view field, ContainerType type) {
    if ((*parent.node)[field].is_list()) {
        for (const Cursor& container : (parent / field).children()) {
            add_container(pod, container, type);
        }
    }
}

PodView& add_pod(Pods& pods, const Cursor& spec, const Cursor& metadata, Count replicas, Form form) {
    PodView& pod = pods.emplace_back(PodView{.form = form,
                                             .path = spec.path,
                                             .metadata_path = metadata.path,
                                             .spec = spec.node,
                                             .metadata = metadata.node,
                                             .replicas = replicas});
    add_containers(pod, spec, "initContainers", ContainerType::Init);
    add_containers(pod, spec, "containers", ContainerType::App);
    return pod;
}

void add_template(Pods& pods, const Cursor& pod_template, Count replicas, std::string_view role,
                  std::optional<GangShare> gang) {
    if ((*pod_template.node)["spec"].is_map()) {
        PodView& pod = add_pod(pods, pod_template / "spec", pod_template / "metadata", replicas);
        pod.role = role;
        pod.gang = gang;
    }
}

Count job_size(const Cursor& job) {
    const Count parallelism = (job / "spec").count("parallelism");
    return least(parallelism, (job / "spec").count("completions", parallelism));
}

}  // namespace gpuspec::kube
