#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"
#include "parts.hpp"

namespace gpuspec::platform {

const Rule unknown_resource_key({
    .name = "unknown-resource-key",
    .summary = "A resource key is a near miss of a real one",
    .explanation =
        "The API server accepts any well-formed key, and the pod then waits for a node that advertises it. "
        "Keys of vendors that gpuspec does not know are left alone, as are the default key and the keys that "
        "a snapshot advertises.",
    .source = "The device plugins of each vendor",
    .failing = "resources: {limits: {nvidia.com/gpus: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Writes the real key, if only one is near.",
});

const Rule key_not_advertised({
    .name = "key-not-advertised",
    .summary = "The target never advertises that resource key",
    .explanation =
        "GKE and the single MIG strategy have no `nvidia.com/mig-*` keys, only HAMi knows "
        "`nvidia.com/gpumem`, and DRA hands out devices by claims. The rule needs a stated target, unless "
        "the pod's own selectors show it.",
    .source = "NVIDIA's device plugin, and GKE's",
    .flags = "--platform gke",
    .failing = "resources: {limits: {nvidia.com/mig-1g.5gb: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-partition-size: 1g.5gb}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

namespace {

const Rule key_contradicts_request({
    .name = "key-contradicts-request",
    .severity = Severity::Warning,
    .summary = "An explicit key is not the one that the rest of the request needs",
    .explanation =
        "The explicit key wins. Leave it out to get the key of the partition, the sharing or the vendor.",
    .source = "The order in which gpuspec picks a key",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb, key: nvidia.com/mig-2g.10gb}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb}]\n",
});

/// The key of the request's partition, or why it has none.
struct PartitionKey {
    std::string key;
    std::string reason;
};

bool has_derived_keys(const spec::Target& target) {
    return target.accounting() == Accounting::Keys && describe(target.platform).plugin.is_operators;
}

std::string platform_key(const spec::Request& request, const spec::Target& target) {
    if (target.accounting() == Accounting::Claims) {
        return std::string(gpu_class);
    }
    return request.models.empty() ? std::string(catalog::nvidia_key) : request.models.front()->key;
}

PartitionKey partition_key(const spec::Request& request, const spec::Target& target) {
    if (request.partition.empty()) {
        // Under the mixed strategy, AMD's plugin names every card that could be cut by its mode.
        const bool has_mode_key =
            request.partitioning() == Partitioning::Mode && has_derived_keys(target) &&
            target.mig_strategy_is_stated && target.mig_strategy == spec::MigStrategy::Mixed &&
            !request.models.empty() && std::ranges::all_of(request.models, [](const catalog::Model* m) {
                return has_amd_partitions(*m);
            });
        if (has_mode_key) {
            return {catalog::partition_key(Vendor::Amd, catalog::amd_whole_mode)};
        }
        return {.reason = "none given"};
    }
    if (target.accounting() == Accounting::Claims) {
        return {std::string(mig_class)};
    }
    if (request.partitioning() == Partitioning::Topology || !has_derived_keys(target)) {
        return {.reason =
                    fmt::format("{} has no key of its own here; a node label selects it", request.partition)};
    }
    if (target.mig_strategy == spec::MigStrategy::Single) {
        return {.reason =
                    fmt::format("{} has no key of its own under the single strategy; a node label selects it",
                                request.partition)};
    }
    return {catalog::partition_key(request.vendor.value_or(Vendor::Nvidia), request.partition)};
}

}  // namespace

KeyDecision decide_key(const spec::Request& request, const spec::Target& target) {
    KeyDecision decision;
    const auto step = [&](std::string_view name, std::string_view outcome) {
        decision.steps.push_back(fmt::format("{}. {}: {}", decision.steps.size() + 1, name, outcome));
    };
    const auto settle = [&](std::string_view name, std::string key, KeySource source) {
        const bool is_renamed = target.rename_shared && request.is_shared() &&
                                !pod_chooses_share(target.allocator) && has_derived_keys(target) &&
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

    if (target.default_key.empty()) {
        step("default key", "none set");
    } else if (target.accounting() == Accounting::Claims) {
        step("default key", fmt::format("unused under {}", spec::allocators[target.allocator]));
    } else if (!request.is_nvidia()) {
        step("default key", "only for NVIDIA GPUs");
    } else {
        return settle("default key", target.default_key, KeySource::DefaultKey);
    }
    return settle("platform", platform_key(request, target), KeySource::Platform);
}

void check_explicit_key(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (request.key.empty() || resolver.target.accounting() == Accounting::Claims) {
        return;
    }
    spec::Request keyless = request;
    keyless.key.clear();
    const KeyDecision natural = decide_key(keyless, resolver.target);
    const auto key = catalog::describe_key(request.key);

    if (const auto meant = catalog::intended_key(request.key)) {
        resolver.faults.warn(unknown_resource_key, Field::Key,
                             fmt::format("no known device plugin advertises {}", request.key),
                             fmt::format("did you mean {}?", *meant));
    } else if (const auto successor = catalog::successor_of(request.key)) {
        resolver.faults.warn(unknown_resource_key, Field::Key,
                             fmt::format("current device plugins no longer advertise {}", request.key),
                             fmt::format("use {}", *successor));
    } else if (auto objection = never_advertises(resolver.target.platform, request.key)) {
        resolver.faults.warn(key_not_advertised, Field::Key, std::move(*objection),
                             "leave the key out to get " + natural.key);
    } else if (request.key == natural.key) {
        return;
    } else if ((natural.source == KeySource::Partition && (!key || key->partition != request.partition)) ||
               (key && (key->vendor != request.vendor ||
                        (!key->partition.empty() && key->partition != request.partition) ||
                        (key->is_shared && !request.is_shared())))) {
        const std::string part =
            request.partition.empty() ? "the request" : "the partition " + request.partition;
        resolver.faults.add(key_contradicts_request, Field::Key,
                            fmt::format("the key {} contradicts {}, and wins", request.key, part),
                            "leave the key out to get " + natural.key);
    }
}

}  // namespace gpuspec::platform
