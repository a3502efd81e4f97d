#pragma once

#include "device_filter.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::verdict {

/// The counted resources, and the number of pods.
class ResourceFilter final : public Filter {
public:
    ResourceFilter(const Setting& setting, const Pod& pod, const DeviceFilter& devices);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Explanation explain(const Miss& miss, const Usage& usage,
                                      const Hosts& group) const override;
    [[nodiscard]] Shortage shortage(const Miss& miss, const Usage& usage, std::size_t host) const override;

    /// How many more pods each node of the host has room for.
    [[nodiscard]] std::int64_t room(const Usage& usage, std::size_t host) const;
    /// False if the host lacks something of which the pods that leave hold nothing.
    [[nodiscard]] bool may_gain_from(const std::function<bool(const cluster::RunningPod&)>& leaves,
                                     const Usage& usage, std::size_t host) const;
    void book(Usage& usage, std::size_t host, std::int64_t pods) const;
    [[nodiscard]] bool is_about_accelerator(const Miss& miss) const;

    /// The devices of the kind asked for that the node has and does not offer. Follows "N nodes have".
    [[nodiscard]] std::optional<Explanation> explain_idle(std::size_t node) const;
    /// Where enough devices are free in all, and too few on each node.
    [[nodiscard]] std::optional<Explanation> explain_scattered(const Usage& usage,
                                                               const Hosts& eligible) const;
    /// An open question if the node's device plugin is starting, or the input mends it; else empty.
    [[nodiscard]] std::string find_coming_plugin(const KnownObjects& objects, std::size_t node) const;

private:
    struct Need {
        std::string name;
        std::optional<std::size_t> resource;  ///< Nothing if no node advertises it.
        std::int64_t amount = 0;
        const platform::AllocatorDescription* allocator = nullptr;  ///< That alone understands it.
        bool is_counted = true;                 ///< Not if its allocator is known to be there, or may be.
        std::optional<catalog::Vendor> vendor;  ///< If it is about accelerators.

        /// For a setting of a share, the key of the devices that it is a share of.
        [[nodiscard]] std::string_view device_key() const {
            return allocator != nullptr && vendor ? describe(*vendor).key : name;
        }
    };

    [[nodiscard]] std::int64_t room_for(const Need& need, const Usage& usage, std::size_t host) const;
    [[nodiscard]] Explanation explain_kept_back(const Need& need, std::size_t resource, const Usage& usage,
                                                const Hosts& group) const;
    [[nodiscard]] const cluster::Silence* silence_for(const Need& need, std::size_t node) const;
    [[nodiscard]] Miss miss_of(std::size_t index, std::size_t node) const;

    const Cluster& cluster_;
    const DeviceFilter& devices_;
    std::vector<Need> needs_;
};

}  // namespace gpuspec::verdict
