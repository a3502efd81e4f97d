#pragma once

#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/platform/resolution.hpp"
#include "task.hpp"

namespace gpuspec::commands {

/// Takes requests from their settings to their resolutions.
class Resolver {
public:
    /// Both must outlive it. `cluster` may be null.
    Resolver(const spec::Site& site, const cluster::Cluster* cluster)
        : site_(site),
          cluster_(cluster != nullptr && !cluster->snapshot().lacks_nodes() ? cluster : nullptr) {}

    [[nodiscard]] const spec::Site& site() const { return site_; }
    [[nodiscard]] bool has_cluster() const { return cluster_ != nullptr; }

    /// Nothing if the request or the target is wrong.
    std::optional<platform::Resolution> resolve(Task& task);

private:
    const spec::Site& site_;
    const cluster::Cluster* cluster_;
    std::unique_ptr<cluster::TargetLearner> learner_;  ///< Made for the first request that needs it.
};

}  // namespace gpuspec::commands
