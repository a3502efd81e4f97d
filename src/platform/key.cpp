#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// The key of the request's partition, or why it has none.
struct PartitionKey {
    std::string key;
    std::string reason;
};

PartitionKey partition_key(const spec::Request& request, const spec::Target& target) {
    if (request.partition.empty()) {
        return {.reason = "none given"};
    }
    if (target.allocator == Allocator::Dra) {
        return {std::string(mig_class)};
    }
    if (request.vendor == Vendor::Tpu || !describe(target.platform).runs_nvidia_plugin ||
        target.allocator == Allocator::Hami) {
        return {.reason =
                    fmt::format("{} has no key of its own here; a node label selects it", request.partition)};
    }
    if (target.mig_strategy == spec::MigStrategy::Single) {
        return {.reason =
                    fmt::format("{} has no key of its own under the single strategy; a node label selects it",
                                request.partition)};
    }
    return {request.vendor == Vendor::Amd ? "amd.com/" + request.partition
                                          : catalog::mig_key(request.partition)};
}

}  // namespace

KeyDecision decide_key(const spec::Request& request, const spec::Target& target) {
    KeyDecision decision;
    const auto step = [&](std::string_view name, std::string_view outcome) {
        decision.steps.push_back(fmt::format("{}. {}: {}", decision.steps.size() + 1, name, outcome));
    };
    const auto settle = [&](std::string_view name, std::string key, KeySource source) {
        const bool is_renamed = target.rename_shared && request.is_shared() &&
                                target.allocator == Allocator::DevicePlugin &&
                                describe(target.platform).runs_nvidia_plugin &&
                                (source == KeySource::Partition || source == KeySource::Platform);
        decision.key = std::move(key.append(is_renamed ? catalog::shared_suffix : ""));
        decision.source = source;
        step(name, decision.key + (is_renamed ? ", renamed because it is shared" : ""));
        return decision;
    };

    if (!request.key.empty()) {
        return settle("explicit key", request.key, KeySource::Explicit);
    }
    step("explicit key", "none given");

    PartitionKey partition = partition_key(request, target);
    if (!partition.key.empty()) {
        return settle("partition", std::move(partition.key), KeySource::Partition);
    }
    step("partition", partition.reason);

    const bool is_dra = target.allocator == Allocator::Dra;
    if (!target.default_key.empty() && request.is_nvidia() && !is_dra) {
        return settle("default key", target.default_key, KeySource::DefaultKey);
    }
    step("default key", target.default_key.empty() ? "none set"
                        : is_dra                   ? "unused under dra"
                                                   : "only for NVIDIA GPUs");

    const std::string_view key = is_dra                   ? gpu_class
                                 : request.models.empty() ? catalog::nvidia_key
                                                          : request.models.front()->key;
    return settle("platform", std::string(key), KeySource::Platform);
}

}  // namespace gpuspec::platform
