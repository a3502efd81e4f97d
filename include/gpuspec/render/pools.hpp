#pragma once

#include <span>

#include "gpuspec/render/workload.hpp"
#include "gpuspec/spec/pool.hpp"

// The pool kinds. Each function takes a pool that passed `platform::check_pool`.
namespace gpuspec::render {

/// An output that is no Kubernetes object.
struct PoolFormat {
    std::string_view name;  ///< For `-o`.
    std::string (*write)(const std::vector<spec::Pool>& pools);
};

/// One way of rendering a pool. A kind may have several, of which at most one applies to a pool.
struct PoolKind {
    spec::Kind kind;
    std::optional<spec::Platform> platform;  ///< Nothing if it is not tied to one.
    bool (*suits)(const spec::Pool& pool);
    /// Reports what it cannot express, and adds the pool to the objects of the pools before it.
    void (*add)(const spec::Pool& pool, Objects& objects, spec::Faults& faults);
    std::span<const PoolFormat> formats;  ///< In place of objects; the first is the default.
    std::string_view purpose;             ///< Which pools of its platform it suits, if not all.
    /// For a kind that makes one whole of all the pools, which `--name` then names. `faults` are those of the
    /// command line.
    void (*gather)(const std::vector<spec::Pool>& pools, Objects& objects, spec::Faults& faults) = nullptr;
    /// For a kind with objects for each node. They follow what `add` adds, and are made only as they are
    /// printed.
    Objects (*of_node)(const spec::Pool& pool, std::int64_t index) = nullptr;
};

/// For the `suits` of a kind.
bool is_any_pool(const spec::Pool& pool);
bool has_model(const spec::Pool& pool);

/// For a kind that starts a cloud's machines: reports a machine that it cannot have, or may not.
void check_machine(const spec::Pool& pool, spec::Faults& faults);

std::span<const PoolKind* const> pool_kinds();
/// Null if the kind does not apply to the pool's platform or allocator.
const PoolKind* find_pool_kind(spec::Kind kind, const spec::Pool& pool);
/// Whether the kind makes one whole of all the pools.
bool gathers_pools(spec::Kind kind);
/// Reports that a kind does not apply, with the kinds that do.
void refuse_kind(spec::Kind kind, const spec::Pool& pool, spec::Faults& faults);

Node to_node(const kube::Quantities& quantities);

/// The one Node of that number.
Objects render_node(const spec::Pool& pool, std::int64_t index);

/// The DeviceClasses, then the ResourceSlices of `count` nodes.
Objects render_slices(const spec::Pool& pool, std::int64_t count, spec::Faults& faults);

}  // namespace gpuspec::render
