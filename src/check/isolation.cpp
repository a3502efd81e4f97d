// Containers that escape their allocation.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/platform/gke.hpp"

namespace gpuspec::check {
namespace {

const Rule privileged_gpu_container({
    .name = "privileged-gpu-container",
    .severity = Severity::Warning,
    .summary = "A privileged container sees every GPU of its node",
    .explanation =
        "It can use devices that belong to other pods. A container that holds all the GPUs of its node is "
        "left alone, and so are DaemonSets, since drivers and monitors are privileged on purpose.",
    .source = "NVIDIA's container toolkit",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    securityContext: {privileged: true}\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule visible_devices_override({
    .name = "visible-devices-override",
    .severity = Severity::Warning,
    .summary = "NVIDIA_VISIBLE_DEVICES bypasses the allocation",
    .explanation =
        "The container gets the GPUs that the variable names, whether or not they are its own. DaemonSets "
        "are left alone.",
    .source = "NVIDIA's container toolkit",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

void check_visible_devices(const Context& context, const Node& value, bool has_gpu) {
    const bool hides_all = value.text().empty() || value.text() == "none" || value.text() == "void";
    if (!value.is_set() || kube::is_placeholder(value.text()) || (hides_all && !has_gpu)) {
        return;
    }
    context.report(
        visible_devices_override, value.offset(),
        fmt::format("NVIDIA_VISIBLE_DEVICES={} {}", value.text(),
                    hides_all ? "hides the GPUs that the container was given"
                              : "bypasses allocation: the container sees GPUs that may belong to other pods"),
        has_gpu ? "remove the variable; the device plugin sets it"
                : "remove the variable, and ask for nvidia.com/gpu");
}

/// Whether the pod needs a ComputeClass whose nodes have no more GPUs than it asks for.
bool fills_its_class(const Links::PrivilegedAsk& ask, const cluster::KnownObjects& objects) {
    const auto is_filled = [&](const std::string& name) {
        const Node* found = objects.find(cluster::ObjectKind::ComputeClass, name).object;
        return found != nullptr &&
               std::ranges::all_of((*found)["spec"]["priorities"].items(), [&](const Node& rule) {
                   return rule["gpu"]["count"].integer().value_or(INT64_MAX) <= ask.count;
               });
    };
    return !ask.selection.empty() && std::ranges::all_of(ask.selection, [&](const kube::Term& term) {
        return std::ranges::any_of(term, [&](const kube::Requirement& each) {
            return each.key == platform::gke_class_label && each.op == kube::Operator::In &&
                   std::ranges::all_of(each.values, is_filled);
        });
    });
}

/// Whether no node that the pod could get, now or from a pool, has more.
bool fills_every_node(const Links::PrivilegedAsk& ask, const cluster::Cluster& cluster) {
    std::int64_t most = 0;
    const auto consider = [&](const cluster::ClusterNode& node) {
        if (node.amount_of(ask.key) > most && node.meets(ask.selection)) {
            most = node.shares_devices ? INT64_MAX : node.amount_of(ask.key);
        }
    };
    std::ranges::for_each(cluster.nodes(), consider);
    for (const cluster::Pool& pool : cluster.scaling().pools) {
        for (const cluster::Shape& shape : pool.shapes) {
            if (shape.node.amount_of(ask.key) > most) {
                consider(pool.node_of(shape));
            }
        }
    }
    return most > 0 && most <= ask.count;
}

}  // namespace

void settle_privileged_asks(const Links& links, const cluster::Cluster* cluster,
                            const cluster::KnownObjects& objects, Diagnostics& diagnostics) {
    for (const Links::PrivilegedAsk& ask : links.privileged_asks) {
        if (!fills_its_class(ask, objects) && (cluster == nullptr || !fills_every_node(ask, *cluster))) {
            diagnostics.push_back(ask.finding);
        }
    }
}

void check_isolation(const Context& context, const GpuPod& pod) {
    if (pod.view.runs_on_every_node) {
        return;
    }
    for (const kube::Container& container : pod.view.containers) {
        const auto own = std::ranges::equal_range(pod.asks, &container, {}, &Ask::container);
        const auto ask = std::ranges::find_if(
            own, [](const Ask& each) { return describe(each.key.vendor).privileged_sees_all; });
        const bool has_gpu = ask != own.end();
        const Node& privileged = privileged_flag(container);
        if (has_gpu && privileged.is_true() && (bypasses_hami(pod.view) || !takes_cards(context, pod)) &&
            !fills_its_node(context, pod, *ask)) {
            context.links.privileged_asks.push_back(
                {context.finding(
                     privileged_gpu_container, privileged.offset(),
                     fmt::format("the privileged container {}sees every GPU of its node, not only its own",
                                 container.name.empty() ? "" : container.name + " "),
                     "remove privileged: true, and add only the capabilities that it needs"),
                 pod.view.selection(), ask->entry->key, ask->count});
        }
        // Such a container is a tool of the node, which sees every GPU whatever the variable says.
        if (privileged.is_true() && !has_gpu) {
            continue;
        }
        for (const Node& variable : (*container.node)["env"].items()) {
            if (variable["name"].text() == "NVIDIA_VISIBLE_DEVICES") {
                check_visible_devices(context, variable["value"], has_gpu);
            }
        }
    }
}

}  // namespace gpuspec::check
