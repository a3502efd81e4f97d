#pragma once

#include "filter.hpp"
#include "volumes.hpp"

namespace gpuspec::verdict {

/// The scheduler's filters for volumes: binding, zones, and claims for one pod alone.
class VolumeFilter final : public Filter {
public:
    VolumeFilter(const Setting& setting, const Pod& pod, const Usage& usage, std::int64_t first_replica);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Shortage shortage(const Miss& miss, const Usage& usage, std::size_t host) const override;
    void account(const cluster::RunningPod& pod, const Usage& usage, std::size_t host,
                 std::int64_t count) override;
    /// Gives one replica its volumes on that host, and turns to the next replica's claims.
    void book(Usage& usage, std::size_t host);

    /// Of the replica that is next.
    [[nodiscard]] const std::vector<Binding>& bindings() const { return bindings_; }
    /// Whether one replica's volumes change what the next can get.
    [[nodiscard]] bool replicas_interact() const;
    /// Whether the first replica chooses an existing volume for all.
    [[nodiscard]] bool ties_replicas(const Usage& usage) const;

private:
    /// The volume that the claim has, or would take on that node; null if there is none.
    [[nodiscard]] const Volume* volume_for(const Binding& binding, const Usage& usage,
                                           const cluster::ClusterNode& node) const;
    [[nodiscard]] std::optional<Explanation> objection(const Binding& binding, const Usage& usage,
                                                       std::size_t host) const;
    [[nodiscard]] std::string key_of(const Binding& binding) const {
        return setting_.namespace_name() + "/" + binding.claim;
    }

    const Setting& setting_;
    const Pod& pod_;
    std::int64_t replica_ = 0;
    std::vector<Binding> bindings_;
    std::map<std::string, std::int64_t> users_;  ///< Of the claims for one pod alone.
};

}  // namespace gpuspec::verdict
