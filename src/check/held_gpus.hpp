#pragma once

#include "context.hpp"

// The GPUs that a container, or a group of pods, can use.
namespace gpuspec::check {

/// What a container asks for. Its claims are counted once all documents are read.
struct Holding {
    struct Claim {
        kube::ClaimKey key;
        std::string request;  ///< Empty for all.
    };

    std::int64_t by_key = 0;
    std::vector<Claim> claims;
    bool is_unknown = false;
    bool is_exclusive = true;  ///< Each is a whole GPU, and no other container has it.
    std::int64_t copies = 1;   ///< Within a group.
};

/// The pods that work as one.
struct Group {
    std::int64_t pods = 0;
    std::vector<Holding> holdings;
    bool has_one_task = false;  ///< No role of it has GPUs for other work.
};

struct GpuCount {
    std::int64_t gpus = 0;
    bool is_exclusive = true;
};

/// One for each container of the pod.
std::vector<Holding> read_holdings(const Context& context, const kube::PodView& pod);
/// By the number of their gang. One whose size is open, or that has a single pod, is left out.
std::map<int, std::shared_ptr<const Group>> read_groups(const Context& context);

/// Each gives nothing if the count is not known.
std::optional<GpuCount> count_gpus(const Holding& holding, const Links& links);
std::optional<GpuCount> count_gpus(const Group& group, const Links& links);

}  // namespace gpuspec::check
