#pragma once

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/resolution.hpp"
#include "gpuspec/platform/rules.hpp"

// What the files of the platforms and the allocators offer to each other.
namespace gpuspec::platform {

using catalog::Vendor;
using kube::Operator;
using spec::Allocator;
using spec::Field;
using spec::Sharing;

extern const Description generic;
extern const Description gke;
extern const Description eks;
extern const Description aks;

kube::Terms select_machines(Platform platform, const catalog::Models& models);

/// A resolution under way.
struct Resolver {
    Resolution& out;
    const spec::Request& request;
    const spec::Target& target;
    const catalog::Catalog& catalog;
    spec::Faults& faults;

    void require(const kube::Terms& terms) const { out.terms = kube::both(out.terms, terms); }
    void require(std::string_view label, Operator op, Strings values = {}) const {
        require({{{std::string(label), op, std::move(values)}}});
    }
    void assume(std::string fact) const { out.explanation.push_back("assumes " + std::move(fact)); }
    void add_amount(std::string_view key, std::int64_t count) const {
        out.requests.set(key, std::to_string(count));
        out.limits.set(key, std::to_string(count));
    }
    /// The field to blame for the count.
    [[nodiscard]] Field count_field() const {
        return faults.settings().has(Field::Quantity) ? Field::Quantity : Field::Gpu;
    }
};

void resolve_device_plugin(const Resolver& resolver);
void resolve_dra(const Resolver& resolver);
void resolve_hami(const Resolver& resolver);

/// Keeps an NVIDIA request on nodes that cut and share their GPUs as it asks. With `by_product`, selects the
/// models too.
void select_nvidia_devices(const Resolver& resolver, bool by_product);
void select_gke_devices(const Resolver& resolver);

// These hold for a pod and for its pool alike.
/// The models that the target has; reports the others.
catalog::Models offered_models(const spec::Request& request, const spec::Target& target,
                               spec::Faults& faults);
void check_gke_profile(const catalog::Models& models, const std::string& profile, spec::Faults& faults);
void check_plugin_sharing(const spec::Request& request, const spec::Target& target, bool has_mig,
                          std::optional<std::int64_t> clients, spec::Faults& faults);
/// Whether the version has DRA at all, and `feature` if it needs `first`.
bool check_dra_version(const spec::Target& target, kube::Version first, std::string_view feature,
                       spec::Faults& faults);

void check_plugin_pool(const spec::Pool& pool, spec::Faults& faults);
void check_dra_pool(const spec::Pool& pool, spec::Faults& faults);
void check_hami_pool(const spec::Pool& pool, spec::Faults& faults);

void advertise_device_plugin(const spec::Pool& pool, AdvertisedNode& node);
void advertise_nvidia_plugin(const spec::Pool& pool, AdvertisedNode& node);
void advertise_hami(const spec::Pool& pool, AdvertisedNode& node);

/// The same for a node and an index in every run.
std::string device_uuid(std::string_view prefix, std::string_view node, std::string_view device);

}  // namespace gpuspec::platform
