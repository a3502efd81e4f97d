// How Ray learns of its GPUs. Source: common/pod.go and utils/resources.go of KubeRay's controller.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

/// KubeRay refuses a group that has both `resources` and `num-gpus`.
Path gpus_of_group(const Cursor& group) {
    const Cursor resources = group / "resources";
    for (const document::Entry& entry : resources.node->entries()) {
        if (ray_counts(to_lower(entry.key))) {
            return resources.path / entry.key;
        }
    }
    return resources.node->entries().empty() ? group.path / "rayStartParams" / "num-gpus"
                                             : resources.path / "GPU";
}

}  // namespace

std::optional<Path> ray_gpus_path(const Node& object, const PodView& pod, const Container& container) {
    if (group_of(object) != "ray.io" || &container != pod.first_container()) {
        return std::nullopt;
    }
    const Cursor spec = Cursor{&object, {}} / "spec";
    for (const Cursor& cluster : {spec, spec / "rayClusterSpec", spec / "rayClusterConfig"}) {
        std::vector<Cursor> groups = (cluster / "workerGroupSpecs").children();
        groups.push_back(cluster / "headGroupSpec");
        for (const Cursor& group : groups) {
            if ((group / "template" / "spec").node == pod.spec) {
                return gpus_of_group(group);
            }
        }
    }
    return std::nullopt;
}

bool ray_counts(std::string_view key) {
    return key.ends_with("gpu") ||
           (key.starts_with(catalog::mig_key_prefix) && key.ends_with("gb") && !contains(key, "c."));
}

}  // namespace gpuspec::kube
