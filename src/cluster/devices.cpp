#include "gpuspec/cluster/devices.hpp"

namespace gpuspec::cluster {
namespace {

/// Rounded up as the policy says; nothing if the policy forbids it.
std::optional<Quantity> apply_policy(Quantity asked, const RequestPolicy& policy) {
    if (!policy.least) {
        const auto enough = std::find_if(policy.values.begin(), policy.values.end(),
                                         [&](Quantity value) { return asked <= value; });
        if (enough != policy.values.end()) {
            return *enough;
        }
        return policy.values.empty() ? std::optional(asked) : std::nullopt;
    }
    asked = std::max(asked, *policy.least);
    if (policy.step && *policy.step > Quantity()) {
        const std::int64_t excess = (asked - *policy.least).units();
        const std::int64_t step = policy.step->units();
        asked = *policy.least + Quantity::of(step) * (excess / step + (excess % step != 0 ? 1 : 0));
    }
    return policy.most && asked > *policy.most ? std::nullopt : std::optional(asked);
}

std::string counter_id(const Slice& slice, const std::string& set, const std::string& name) {
    return device_id(slice.driver, slice.pool, set + "/" + name);
}

}  // namespace

Devices::Devices(const Snapshot& snapshot) : snapshot_(snapshot), by_node_(snapshot.nodes.size()) {
    // Only the newest generation of a pool counts.
    std::unordered_map<std::string, std::int64_t> newest;
    for (const Slice& slice : snapshot.slices) {
        std::int64_t& generation = newest[device_id(slice.driver, slice.pool, "")];
        generation = std::max(generation, slice.generation);
    }
    std::vector<const Slice*> current;
    CounterIndex counter_index;
    for (const Slice& slice : snapshot.slices) {
        if (slice.generation < newest[device_id(slice.driver, slice.pool, "")]) {
            continue;
        }
        current.push_back(&slice);
        for (const auto& [set, counters] : slice.counter_sets) {
            for (const auto& [name, amount] : counters) {
                if (counter_index.emplace(counter_id(slice, set, name), counters_.size()).second) {
                    counters_.push_back(amount);
                }
            }
        }
    }
    for (const Slice* slice : current) {
        for (const SliceDevice& source : slice->devices) {
            if (by_id_.emplace(device_id(slice->driver, slice->pool, source.name), devices_.size()).second) {
                add_device(*slice, source, counter_index);
                attach_last_device(source);
            }
        }
    }
}

void Devices::add_device(const Slice& slice, const SliceDevice& source, const CounterIndex& counters) {
    Device& device = devices_.emplace_back(Device{&source, &slice});
    for (const auto& [set, amounts] : source.consumes) {
        for (const auto& [name, amount] : amounts) {
            if (const auto counter = counters.find(counter_id(slice, set, name)); counter != counters.end()) {
                device.counters.emplace_back(counter->second, amount);
            } else {
                device.lacks_counters = true;
            }
        }
    }
}

void Devices::attach_last_device(const SliceDevice& source) {
    const std::vector<ClusterNode>& nodes = snapshot_.nodes;
    if (!source.node.empty()) {
        const auto node = std::ranges::lower_bound(nodes, source.node, std::less(), &ClusterNode::name);
        if (node != nodes.end() && node->name == source.node) {
            by_node_[static_cast<std::size_t>(node - nodes.begin())].push_back(devices_.size() - 1);
        }
        return;
    }
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].meets(source.nodes)) {
            by_node_[node].push_back(devices_.size() - 1);
        }
    }
}

std::optional<std::size_t> Devices::find(const std::string& id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

DeviceUsage Devices::unused() const {
    return {std::vector<std::int32_t>(devices_.size()), counters_};
}

void Devices::book(std::size_t device, const kube::Quantities& consumed, int sign, DeviceUsage& usage) const {
    usage.holders[device] += sign;
    // A shared device takes its counters once, with its first holder.
    if (usage.holders[device] == (sign > 0 ? 1 : 0)) {
        for (const auto& [counter, amount] : devices_[device].counters) {
            usage.counters[counter] -= amount * sign;
        }
    }
    for (const auto& [name, amount] : consumed) {
        usage.consumed[device][name] += amount * sign;
    }
}

void Devices::book(const Allocation& allocation, int sign, DeviceUsage& usage) const {
    for (const AllocatedDevice& allocated : allocation.devices) {
        const auto device = find(allocated.id);
        if (!device) {
            continue;
        }
        const cel::Device& properties = devices_[*device].source->properties;
        if (allocated.is_share) {
            book(*device, allocated.consumed, sign, usage);
        } else {
            book(*device, properties.allows_multiple_allocations ? properties.capacity : kube::Quantities(),
                 sign, usage);
        }
    }
}

std::optional<kube::Quantities> Devices::offer(std::size_t device, const kube::Quantities& asked,
                                               const DeviceUsage& usage) const {
    const Device& entry = devices_[device];
    const auto is_left = [&](const auto& counter) { return counter.second <= usage.counters[counter.first]; };
    const bool is_free = usage.holders[device] > 0 ? entry.source->properties.allows_multiple_allocations
                                                   : std::ranges::all_of(entry.counters, is_left);
    return is_free && !entry.lacks_counters ? share(device, asked, usage) : std::nullopt;
}

std::optional<kube::Quantities> Devices::share(std::size_t device, const kube::Quantities& asked,
                                               const DeviceUsage& usage) const {
    const Device& entry = devices_[device];
    const cel::Device& properties = entry.source->properties;
    const auto is_there = [&](const auto& amount) {
        const auto capacity = properties.capacity.find(amount.first);
        return capacity != properties.capacity.end() && amount.second <= capacity->second;
    };
    if (!std::ranges::all_of(asked, is_there)) {
        return std::nullopt;
    }
    kube::Quantities consumed;
    if (!properties.allows_multiple_allocations) {
        return consumed;
    }
    const auto so_far = usage.consumed.find(device);
    for (const auto& [name, capacity] : properties.capacity) {
        const auto found = entry.source->policies.find(name);
        const RequestPolicy policy = found != entry.source->policies.end() ? found->second : RequestPolicy();
        const auto amount =
            asked.contains(name) ? apply_policy(asked.at(name), policy) : policy.fallback.value_or(capacity);
        const Quantity taken = so_far != usage.consumed.end() && so_far->second.contains(name)
                                   ? so_far->second.at(name)
                                   : Quantity();
        if (!amount || taken + *amount > capacity) {
            return std::nullopt;
        }
        consumed[name] = *amount;
    }
    return consumed;
}

Devices::Selector& Devices::selector(const std::string& text) const {
    const auto found = selectors_.find(text);
    return found != selectors_.end()
               ? found->second
               : selectors_
                     .emplace(text, Selector{cel::Expression(text),
                                             std::vector<std::optional<cel::Result>>(devices_.size())})
                     .first->second;
}

}  // namespace gpuspec::cluster
