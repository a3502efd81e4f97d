#include <fmt/core.h>

#include "gpuspec/render/workload.hpp"

namespace gpuspec::render {

Node describe_resolution(const platform::Resolution& resolution) {
    using document::null_if_empty;
    const spec::Request& request = resolution.request;
    Node resource = Node::null();
    if (const auto& tag = request.resource) {
        resource = Node::map({{"name", tag->name},
                              {"base", tag->base},
                              {"fraction", tag->fraction.to_string()},
                              {"isFractional", Node::boolean(tag->is_fractional)}});
    }
    return Node::map(
        {{"key", null_if_empty(resolution.key)},
         {"source", resolution.key.empty() ? Node::null() : platform::key_sources[resolution.source]},
         {"quantity", Node::number(request.quantity)},
         {"gpus", Node::flow_list(catalog::names_of(request.models))},
         {"partition", null_if_empty(request.partition)},
         {"platform", catalog::platforms[resolution.target.platform]},
         {"allocator", spec::allocators[resolution.target.allocator]},
         {"sharing", spec::sharings[request.sharing]},
         {"requests", resolution.requests},
         {"limits", resolution.limits},
         {"nodeSelector", kube::to_node(resolution.node_selector)},
         {"affinity", null_if_empty(kube::to_affinity(resolution.terms))},
         {"tolerations", kube::to_node(resolution.tolerations)},
         {"annotations", kube::to_node(resolution.annotations)},
         {"schedulerName", null_if_empty(resolution.scheduler)},
         {"hostIPC", Node::boolean(resolution.host_ipc)},
         {"claim", null_if_empty(resolution.claim)},
         {"resource", resource}});
}

std::string shell_variables(const platform::Resolution& resolution) {
    const auto quoted = [](std::string_view text) {
        return fmt::format("'{}'", replace_all(text, "'", "'\\''"));
    };
    const spec::Request& request = resolution.request;
    return fmt::format("GPU_KEY={}\nGPU_QUANTITY='{}'\nGPU_TYPE={}\nGPU_PARTITION={}\n",
                       quoted(resolution.key), request.quantity,
                       quoted(join(catalog::names_of(request.models), ",")), quoted(request.partition));
}

}  // namespace gpuspec::render
