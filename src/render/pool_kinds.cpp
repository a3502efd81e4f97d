// The list of pool kinds.
#include <fmt/core.h>

#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"

namespace gpuspec::render {

extern const PoolKind gke_pool_kind, karpenter_pool_kind, aks_pool_kind, compute_class_kind,
    node_overlay_kind, queue_kind, plugin_config_kind, mig_config_kind, slices_kind, nodes_kind;

std::span<const PoolKind* const> pool_kinds() {
    static constexpr std::array all{
        &gke_pool_kind, &karpenter_pool_kind, &aks_pool_kind,   &compute_class_kind, &node_overlay_kind,
        &queue_kind,    &plugin_config_kind,  &mig_config_kind, &slices_kind,        &nodes_kind};
    return all;
}

bool is_any_pool(const spec::Pool& /*pool*/) {
    return true;
}

bool has_model(const spec::Pool& pool) {
    return !pool.custom;
}

bool gathers_pools(spec::Kind kind) {
    return std::ranges::any_of(
        pool_kinds(), [&](const PoolKind* row) { return row->kind == kind && row->gather != nullptr; });
}

const PoolKind* find_pool_kind(spec::Kind kind, const spec::Pool& pool) {
    for (const PoolKind* row : pool_kinds()) {
        if (row->kind == kind && (!row->platform || row->platform == pool.target.platform) &&
            row->suits(pool)) {
            return row;
        }
    }
    return nullptr;
}

void refuse_kind(spec::Kind kind, const spec::Pool& pool, spec::Faults& faults) {
    Strings others;
    Strings platforms;
    for (const PoolKind* row : pool_kinds()) {
        if (find_pool_kind(row->kind, pool) == row) {
            others.emplace_back(spec::kinds[row->kind]);
        }
        if (row->kind == kind && row->platform) {
            platforms.push_back(fmt::format("{}{}{}", catalog::platforms[*row->platform],
                                            row->purpose.empty() ? "" : " ", row->purpose));
        }
    }
    faults.add(
        platform::unsupported_request, spec::Field::Kind,
        fmt::format("the kind {} does not apply to this pool on {} under {}", spec::kinds[kind],
                    catalog::platform_titles[pool.target.platform], spec::allocators[pool.target.allocator]),
        fmt::format("the kinds that apply are {}{}", enumerate(others, "and"),
                    platforms.empty()
                        ? ""
                        : fmt::format("; {} is for {}", spec::kinds[kind], enumerate(platforms, "and"))));
}

}  // namespace gpuspec::render
