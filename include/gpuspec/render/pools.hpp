#pragma once

#include "gpuspec/core/choice.hpp"
#include "gpuspec/render/workload.hpp"
#include "gpuspec/spec/pool.hpp"

// The pool kinds. Each function takes a pool that passed `platform::check_pool`.
namespace gpuspec::render {

/// Reports a kind that does not apply to the pool's platform or allocator, with those that do.
void check_kind(spec::Kind kind, const spec::Pool& pool, spec::Faults& faults);
bool applies(spec::Kind kind, const spec::Pool& pool);

enum class UnstatedSizes {
    Typical,
    Unlimited,  ///< For judging workloads: what a pool does not state must not make one fail.
};

Objects render_nodes(const spec::Pool& pool, std::int64_t count,
                     UnstatedSizes sizes = UnstatedSizes::Typical);

/// The DeviceClasses, then the ResourceSlices of `count` nodes.
Objects render_slices(const spec::Pool& pool, std::int64_t count, spec::Faults& faults);

Node render_karpenter_pool(const spec::Pool& pool, spec::Faults& faults);

/// Each adds the pool to `config_map`, which may be Missing: the GPU Operator reads one ConfigMap for all
/// nodes.
void add_plugin_config(Node& config_map, const spec::Pool& pool, spec::Faults& faults);
void add_mig_config(Node& config_map, const spec::Pool& pool, spec::Faults& faults);

enum class GkeSyntax { Hcl, Tfvars, Gcloud };

/// What GKE's API asks of a pool beyond its hardware.
void check_gke_pool(const spec::Pool& pool, spec::Faults& faults);
std::string render_gke_pools(const std::vector<spec::Pool>& pools, GkeSyntax syntax);

}  // namespace gpuspec::render
