// The list of pool kinds.
#include <fmt/core.h>

#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/spec/rules.hpp"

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

void check_machine(const spec::Pool& pool, spec::Faults& faults) {
    using spec::Field;
    const std::string& name = pool.hardware.machine_type;
    const auto standing = pool.hardware.machine ? pool.hardware.machine->standing : catalog::Standing::Usual;
    if (name.empty()) {
        faults.add(spec::conflicting_settings, Field::Machine,
                   fmt::format("the catalog has no {} machine with the {}",
                               catalog::platform_titles[pool.target.platform], pool.model().name),
                   "name one with " + faults.spell(Field::Machine));
    } else if (standing == catalog::Standing::HyperPod) {
        faults.add(platform::unsupported_request, Field::Machine,
                   fmt::format("{} is a type of HyperPod, and an EC2 node class cannot start it", name),
                   "use " + name.substr(catalog::hyperpod_prefix.size()));
    } else if (standing == catalog::Standing::Retired) {
        faults.add(platform::unconfirmed_setting, Field::Gpu,
                   fmt::format("the {} is retired, or no longer listed", name),
                   "check that your region still has it, or choose another count or model");
    }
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
