#pragma once

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/resolution.hpp"
#include "gpuspec/platform/rules.hpp"

// What the files of the platforms and the allocators offer to each other.
namespace gpuspec::platform {

using catalog::Partitioning;
using catalog::Vendor;
using kube::Operator;
using spec::Accounting;
using spec::Field;
using spec::Sharing;

/// The platform's machines with whole devices of the request's models and boards.
Strings machine_names(Platform platform, const spec::Request& request);
kube::Terms select_machines(Platform platform, const spec::Request& request);
bool names_machine(const kube::Labels& labels);
bool names_known_machine(const kube::Labels& labels);

// For the `cure` of a platform's labels.
using Cure = std::optional<std::string>;
Cure cure_word(const std::string& value, const Strings& words);
Cure cure_typo(const NodeLabel& label, std::string_view value, const catalog::Catalog& catalog);
std::string cure_spelling(const NodeLabel& label, const catalog::Model& model);
Cure cure_number(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog);
Cure cure_machine(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog);
Cure cure_model(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog);
Cure cure_lower_case_model(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog);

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
    /// For a requirement that only keeps the pod off nodes that cut or share their GPUs otherwise.
    void guard(const kube::Terms& terms) const {
        if (target.has_guards) {
            require(terms);
        }
    }
    void guard(std::string_view label, Operator op, Strings values = {}) const {
        guard({{{std::string(label), op, std::move(values)}}});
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

/// Devices that a pod or a pool shares.
struct SharedDevices {
    const spec::Request& request;
    bool has_mig = false;
    std::optional<std::int64_t> clients;
};

extern const DevicePlugin nvidia_plugin;

/// Selects the boards by NVIDIA's product label, on a platform whose own plugin does the sharing.
void select_by_product(const Resolver& resolver);
void advertise_nvidia_plugin(const spec::Pool& pool, AdvertisedNode& node);
/// MPS takes 48 clients from that compute capability on, and 16 before it.
void check_mps_clients(const SharedDevices& shared, int first_capability, spec::Faults& faults);
void check_client_limit(const SharedDevices& shared, std::int64_t limit, std::string_view way,
                        spec::Faults& faults);

/// An explicit key wins, but the user should hear when it is not the one that would serve the request.
void check_explicit_key(const Resolver& resolver);
/// The models that the target has; reports the others. It holds for a pod and for its pool alike.
catalog::Models offered_models(const spec::Request& request, const spec::Target& target,
                               spec::Faults& faults);

/// Keeps a request for a least memory off the machines that have too small a part of a GPU.
void avoid_small_parts(const Resolver& resolver);
/// Tells of the models that a least memory leaves out although their nominal size is enough.
void note_short_models(const Resolver& resolver);

/// Whether the version has DRA at all, and `feature` if it needs `first`.
bool check_dra_version(const spec::Target& target, kube::Version first, std::string_view feature,
                       spec::Faults& faults);
void check_dra_pool(const spec::Pool& pool, spec::Faults& faults);
/// The most devices of each class that claims can hold on one node.
kube::Quantities count_by_class(const spec::Pool& pool);

/// The same for a node and an index in every run.
std::string device_uuid(std::string_view prefix, std::string_view node, std::string_view device);

}  // namespace gpuspec::platform
