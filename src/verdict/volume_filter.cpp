#include "volume_filter.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {

VolumeFilter::VolumeFilter(const Setting& setting, const Pod& pod, const Usage& usage,
                           std::int64_t first_replica)
    : setting_(setting), pod_(pod), replica_(first_replica) {
    for (const VolumeUse& use : pod.volumes) {
        if (const Binding& binding = bindings_.emplace_back(find_binding(setting, use, replica_));
            binding.is_exclusive) {
            users_[binding.claim] = 0;
        }
    }
    if (users_.empty()) {
        return;
    }
    for (const cluster::RunningPod& other : setting.cluster.pods_in(setting.namespace_name())) {
        if (!other.node.empty() && usage.counts(other)) {
            account(other, usage, 0, 1);
        }
    }
    for (const auto& [host, placed] : usage.placed) {
        account(*placed.pod, usage, host, placed.count);
    }
}

void VolumeFilter::account(const cluster::RunningPod& pod, const Usage& /*usage*/, std::size_t /*host*/,
                           std::int64_t count) {
    for (auto& [claim, users] : users_) {
        if (pod.namespace_name == setting_.namespace_name() && is_among(claim, pod.volume_claims)) {
            users += count;
        }
    }
}

const Volume* VolumeFilter::volume_for(const Binding& binding, const Usage& usage,
                                       const cluster::ClusterNode& node) const {
    for (const Volume& volume : binding.candidates) {
        const auto holder = usage.volume_holders.find(volume.object);
        if (holder != usage.volume_holders.end() && binding.is_shared && holder->second == key_of(binding)) {
            return &volume;
        }
    }
    const auto is_free = [&](const Volume& volume) {
        return !usage.volume_holders.contains(volume.object) && volume.reaches(node);
    };
    const auto free = std::ranges::find_if(binding.candidates, is_free);
    return free == binding.candidates.end() ? nullptr : &*free;
}

std::optional<Explanation> VolumeFilter::objection(const Binding& binding, const Usage& usage,
                                                   std::size_t host) const {
    const cluster::ClusterNode& node = setting_.cluster.node(usage[host].node);
    if (binding.failure) {
        return {{"no volume for the pod: " + binding.failure->reason, binding.failure->cure}};
    }
    if (binding.is_exclusive && users_.at(binding.claim) > 0) {
        return {{fmt::format("no use of the ReadWriteOncePod claim {}, which another pod has", binding.claim),
                 "give each pod a claim of its own"}};
    }
    if (!binding.doubt.empty()) {
        return std::nullopt;
    }
    if (!binding.bound && !binding.is_immediate && !pod_.node_name.empty()) {
        return {{fmt::format("no volume for the claim {}, which waits for a scheduler that nodeName bypasses",
                             binding.claim),
                 "select the node by its hostname label"}};
    }
    if (!binding.selected_node.empty() && binding.selected_node != setting_.cluster.name_of(usage[host])) {
        return {{fmt::format("no volume for the claim {}, which is being made for {}", binding.claim,
                             binding.selected_node),
                 "make the claim anew"}};
    }
    if (const Volume* volume = binding.bound ? &*binding.bound : volume_for(binding, usage, node)) {
        if (volume->reaches(node)) {
            return std::nullopt;
        }
        return {{fmt::format("no access to the volume of the claim {}, which needs {}", binding.claim,
                             volume->where()),
                 "add a node there, or move the data to a volume that these nodes reach"}};
    }
    if (!binding.is_provisioned) {
        return {{fmt::format("no free volume that suits the claim {}", binding.claim),
                 "create a volume that these nodes reach"}};
    }
    if (!node.meets(binding.allowed)) {
        return {
            {fmt::format("no place in the allowedTopologies of the claim {}'s StorageClass", binding.claim),
             "use a class that allows their zone"}};
    }
    return std::nullopt;
}

bool VolumeFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    bool has_all = true;
    for (std::size_t index = 0; index < bindings_.size(); ++index) {
        if (const std::optional<Explanation> words = objection(bindings_[index], usage, host)) {
            const Explanation& explanation = *words;
            has_all = fail(why, [&] { return Miss{this, index, explanation}; });
        }
    }
    return has_all;
}

Shortage VolumeFilter::shortage(const Miss& miss, const Usage& usage, std::size_t /*host*/) const {
    const Binding& binding = bindings_[miss.index];
    Shortage shortage{"a volume for the claim " + binding.claim};
    for (const cluster::RunningPod& other : setting_.cluster.pods_in(setting_.namespace_name())) {
        if (binding.is_exclusive && usage.counts(other) && is_among(binding.claim, other.volume_claims)) {
            shortage.held.blame(other);
        }
    }
    return shortage;
}

void VolumeFilter::book(Usage& usage, std::size_t host) {
    ++replica_;
    for (std::size_t index = 0; index < bindings_.size(); ++index) {
        Binding& binding = bindings_[index];
        if (const Volume* volume =
                binding.bound ? nullptr
                              : volume_for(binding, usage, setting_.cluster.node(usage[host].node))) {
            usage.volume_holders.emplace(volume->object, binding.is_shared ? key_of(binding) : "");
        }
        if (pod_.volumes[index].sharing == VolumeUse::Sharing::PerOrdinal) {
            binding = find_binding(setting_, pod_.volumes[index], replica_);
        }
    }
}

bool VolumeFilter::replicas_interact() const {
    return std::ranges::any_of(
               bindings_,
               [](const Binding& binding) { return binding.is_exclusive || !binding.candidates.empty(); }) ||
           std::ranges::count(pod_.volumes, VolumeUse::Sharing::PerOrdinal, &VolumeUse::sharing) > 0;
}

bool VolumeFilter::ties_replicas(const Usage& usage) const {
    return std::ranges::any_of(bindings_, [&](const Binding& binding) {
        const auto is_its = [&](const auto& held) { return held.second == key_of(binding); };
        return binding.is_shared && !binding.bound && binding.candidates.size() > 1 &&
               std::ranges::none_of(usage.volume_holders, is_its);
    });
}

}  // namespace gpuspec::verdict
