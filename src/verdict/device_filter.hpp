#pragma once

#include "filter.hpp"

namespace gpuspec::verdict {

/// What a search for devices has met that goes beyond one node.
struct Trouble {
    std::optional<Explanation> abort;  ///< An error with which the scheduler gives up on every node.
    std::string doubt;

    /// The later trouble of each kind wins.
    void add(const Trouble& later) {
        if (later.abort) {
            abort = later.abort;
        }
        if (!later.doubt.empty()) {
            doubt = later.doubt;
        }
    }
};

/// What came of trying to give a pod its cards and claims on one node.
struct DeviceTrial {
    std::optional<Miss> miss;
    Trouble trouble;
};

/// The devices that are not merely counted: those of claims, and shares of whole cards.
class DeviceFilter final : public Filter {
public:
    DeviceFilter(const Setting& setting, const Pod& pod);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Shortage shortage(const Miss& miss, const Usage& usage, std::size_t host) const override;
    DeviceTrial take(Usage& usage, std::size_t host, cluster::Devices::Booking booking) const;

    /// What is known before any node is tried.
    [[nodiscard]] const Trouble& outlook() const { return outlook_; }
    [[nodiscard]] bool uses_cards(std::size_t node) const;
    [[nodiscard]] bool is_needed(std::size_t node) const {
        return !claims_.empty() || pod_.share || uses_cards(node);
    }
    /// Whether a node's choice of devices changes nothing for the next one.
    [[nodiscard]] bool is_local(std::size_t node) const;
    /// Whether the first replica allocates a claim that the others then share.
    [[nodiscard]] bool shares_new_claim(const Usage& usage) const;

private:
    enum class Access { Unallocated, Reachable, Unreachable };

    void add_claim(const kube::ClaimKey& key, const kube::Claims& of_input);
    bool has_classes(const kube::ClaimSpec& claim);
    [[nodiscard]] Access access_to(const kube::ClaimKey& claim, const Usage& usage, std::size_t host) const;
    DeviceTrial allocate(Usage& usage, std::size_t host, cluster::Devices::Booking booking) const;
    DeviceTrial take_cards(Usage& usage, std::size_t host, cluster::Devices::Booking booking) const;
    DeviceTrial take_share(const platform::KaiShare& share, Usage& usage, std::size_t host,
                           cluster::Devices::Booking booking) const;

    [[nodiscard]] Shortage shortage_of_cards(const Miss& miss, const Usage& usage, std::size_t host) const;

    const Cluster& cluster_;
    const Pod& pod_;
    std::optional<spec::Accounting> accounting_;
    std::optional<cluster::CardKeeper> keeper_;  ///< That would serve its keys.
    std::vector<std::pair<kube::ClaimKey, const kube::ClaimSpec*>> claims_;
    Trouble outlook_;
};

}  // namespace gpuspec::verdict
