#pragma once

#include <unordered_map>

#include "gpuspec/cluster/snapshot.hpp"

// DRA: the devices of a snapshot, and the search for an allocation.
namespace gpuspec::cluster {

/// Which devices are taken, and what is left of the shared ones.
struct DeviceUsage {
    std::vector<std::int32_t> holders;                 ///< For each device.
    std::vector<Quantity> counters;                    ///< What is left of each.
    std::map<std::size_t, kube::Quantities> consumed;  ///< Of shareable devices.
};

/// Where the devices that one node reaches are booked.
struct DeviceLedgers {
    DeviceUsage& own;     ///< Those on the node itself.
    DeviceUsage& shared;  ///< Those that other nodes reach too.
};

struct DeviceOutcome {
    enum class Kind {
        Allocated,
        Lacking,      ///< On this node.
        NoneOfClass,  ///< The node has no such devices at all.
        Failed,       ///< An error, as of a selector, which stops the pod on every node.
        Unknown,
    };
    Kind kind = Kind::Allocated;
    std::string reason;  ///< Follows "N nodes have", or for Failed and Unknown stands alone.
    std::string cure;
    std::vector<std::vector<std::size_t>> devices;  ///< For each claim, if they are allocated and kept.
};

class Devices {
public:
    struct Device {
        const SliceDevice* source = nullptr;
        const Slice* slice = nullptr;
        std::vector<std::pair<std::size_t, Quantity>> counters;
        bool lacks_counters = false;  ///< It consumes one that its pool does not declare.
    };

    /// The snapshot must outlive it, and have its nodes in the order of their names.
    explicit Devices(const Snapshot& snapshot);

    [[nodiscard]] const Device& operator[](std::size_t index) const { return devices_[index]; }
    [[nodiscard]] const std::vector<std::size_t>& on_node(std::size_t node) const { return by_node_[node]; }
    [[nodiscard]] bool is_local(std::size_t device) const { return !devices_[device].source->node.empty(); }
    [[nodiscard]] std::optional<std::size_t> find(const std::string& id) const;

    /// One more node, with the same devices as `twin`. It needs a ledger of its own.
    void add_node(std::optional<std::size_t> twin) {
        by_node_.push_back(twin ? by_node_[*twin] : std::vector<std::size_t>());
    }

    [[nodiscard]] DeviceUsage unused() const;
    /// `sign` is 1 to book the allocation and -1 to free it.
    void book(const Allocation& allocation, int sign, DeviceUsage& usage) const;
    void book(std::size_t device, const kube::Quantities& consumed, int sign, DeviceUsage& usage) const;

    /// What a request with those amounts would consume of a device's capacity; nothing if too little is left.
    [[nodiscard]] std::optional<kube::Quantities> share(std::size_t device, const kube::Quantities& asked,
                                                        const DeviceUsage& usage) const;
    /// The same, but nothing too if the device is taken or its counters are.
    [[nodiscard]] std::optional<kube::Quantities> offer(std::size_t device, const kube::Quantities& asked,
                                                        const DeviceUsage& usage) const;

    enum class Booking { Keep, Undo };
    /// Finds devices on one node for all the claims together. `usage` changes only on success with `Keep`.
    DeviceOutcome allocate(std::size_t node, const std::vector<const kube::ClaimSpec*>& claims,
                           DeviceLedgers usage, Booking booking) const;

private:
    class Search;

    using CounterIndex = std::unordered_map<std::string, std::size_t>;
    void add_device(const Slice& slice, const SliceDevice& source, const CounterIndex& counters);
    void attach_last_device(const SliceDevice& source);

    /// An expression, and its result for each device that it has met.
    struct Selector {
        cel::Expression expression;
        std::vector<std::optional<cel::Result>> results;
    };
    Selector& selector(const std::string& text) const;

    const Snapshot& snapshot_;
    std::vector<Device> devices_;
    std::vector<std::vector<std::size_t>> by_node_;
    std::unordered_map<std::string, std::size_t> by_id_;
    std::vector<Quantity> counters_;
    mutable std::unordered_map<std::string, Selector> selectors_;
    /// Of the long searches that found nothing, by all that they depended on.
    mutable std::unordered_map<std::string, DeviceOutcome> failures_;
};

}  // namespace gpuspec::cluster
