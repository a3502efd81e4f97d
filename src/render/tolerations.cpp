#include "tolerations.hpp"

#include "gpuspec/platform/description.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using kube::Toleration;

bool has_key(const kube::Tolerations& tolerations, const std::string& key) {
    return std::ranges::count(tolerations, key, &Toleration::key) > 0;
}

/// Beside a GPU that only Arm hosts have, their taint is one of the GPU's. A claim does not show which
/// platform its pod is for, so only a stated one can tell that the taint is gone.
bool leaves_arm_taint(const Change& change, const platform::Reading& reading) {
    const auto needs_arm = [](const Resolution& resolution) {
        return std::ranges::any_of(resolution.request.models, &catalog::Model::has_arm_host);
    };
    return change.original && needs_arm(*change.old()) &&
           (reading.stated.has(spec::Field::Platform) || !needs_arm(change.after));
}

bool is_stale(const Toleration& own, const Change& change, const platform::Reading& reading) {
    if (has_key(change.after.tolerations, own.key)) {
        return false;
    }
    if (own == kube::toleration_of(platform::arm_taint())) {
        return leaves_arm_taint(change, reading);
    }
    return platform::is_of_gpu_taint(own) &&
           (!change.original || has_key(change.old()->tolerations, own.key));
}

/// The value of a vendor's taint differs from one cluster to the next, so the author's holds on the same
/// platform, and on another if it is the usual one there.
bool has_right_value(const Toleration& own, const Change& change) {
    const spec::Target& target = change.after.target;
    kube::Taints taints = target.seen.taints;
    if (taints.empty() && (!change.original || change.old()->target.platform != target.platform)) {
        taints = platform::gpu_taints(target.platform, own.key);
    }
    return std::ranges::all_of(
        taints, [&](const kube::Taint& taint) { return taint.key != own.key || own.tolerates(taint); });
}

void move_toleration(Node& spec, const Toleration& needed, const Change& change,
                     const platform::Reading& reading) {
    const auto is_namesake = [&](const Toleration& own) {
        return own.key == needed.key && (own.effect.empty() || own.effect == needed.effect);
    };
    const auto serves = [&](const Toleration& own) {
        return is_namesake(own) &&
               (!own.value || own.value == needed.value || (!needed.value && has_right_value(own, change)));
    };
    const kube::Tolerations all = kube::read_tolerations(spec["tolerations"]);
    if (std::ranges::any_of(all, serves)) {
        return;
    }
    const auto forerunner = std::ranges::find_if(all, [&](const Toleration& own) {
        return is_stale(own, change, reading) || (is_namesake(own) && !needed.value);
    });
    if (forerunner == all.end()) {
        put_toleration(spec, needed);
    } else {
        update(spec.edit("tolerations").items()[forerunner - all.begin()], kube::to_node(needed));
    }
}

}  // namespace

bool changes_tolerations(const Change& change) {
    return change.extent == Extent::Whole || (change.after.request.wants_accelerator && change.original &&
                                              change.old()->tolerations != change.after.tolerations);
}

void move_tolerations(Node& spec, const Change& change, const platform::Reading& reading) {
    for (const Toleration& needed : change.after.tolerations) {
        move_toleration(spec, needed, change, reading);
    }
    erase_items(spec, "tolerations",
                [&](const Node& item) { return is_stale(kube::read_toleration(item), change, reading); });
}

}  // namespace gpuspec::render
