// The DRA allocator, from the pod's side: a claim on NVIDIA's driver.
#include <fmt/core.h>

#include "gpuspec/cel/expression.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

using document::unless_empty;

std::string attribute_is(std::string_view name, const Strings& values) {
    Strings literals;
    for (const std::string& value : values) {
        literals.push_back(cel::literal(value));
    }
    const std::string subject = fmt::format("device.attributes['{}'].{}", nvidia_driver, name);
    return values.size() == 1 ? fmt::format("{} == {}", subject, literals[0])
                              : fmt::format("{} in [{}]", subject, join(literals, ", "));
}

bool takes_share(const spec::Request& request) {
    return request.sharing == Sharing::TimeSlicing || (request.gpu_memory && request.sharing != Sharing::Mps);
}

Node selectors_of(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    Strings products = resolver.target.seen.products;
    if (products.empty()) {
        for (const catalog::Model* model : request.models) {
            for (const catalog::Product* product : request.boards.products(*model)) {
                append_unique(products, product->name);
            }
        }
    }
    Strings expressions;
    if (!request.models.empty()) {
        expressions.push_back(attribute_is("productName", products));
    }
    if (!request.partition.empty()) {
        expressions.push_back(attribute_is("profile", {request.partition}));
    }
    // Without this a claim for a whole device would get one share of a shared one.
    if (request.is_nvidia() && !takes_share(request) && resolver.target.has_guards) {
        expressions.push_back(fmt::format("!('shares' in device.capacity['{}'])", nvidia_driver));
        expressions.emplace_back(unshared_device_selector);
    }
    Node selectors;
    for (const std::string& expression : expressions) {
        selectors.push(Node::map({{"cel", Node::map({{"expression", expression}})}}));
    }
    return selectors;
}

Node capacity_of(const spec::Request& request) {
    const Node amounts = Node::map(
        {{"shares", request.sharing == Sharing::TimeSlicing ? Node("1") : Node()},
         {"memory",
          request.gpu_memory ? Node(Quantity::of_mib(request.gpu_memory->mib()).to_string()) : Node()}});
    return takes_share(request) ? Node::map({{"requests", amounts}}) : Node();
}

Node mps_config_of(const spec::Request& request) {
    const Node limits = Node::map(
        {{"defaultActiveThreadPercentage", request.gpu_cores ? Node::number(*request.gpu_cores) : Node()},
         {"defaultPinnedDeviceMemoryLimit",
          request.gpu_memory ? Node(request.gpu_memory->to_string()) : Node()}});
    const Node parameters =
        Node::map({{"apiVersion", "resource.nvidia.com/v1beta1"},
                   {"kind", request.partition.empty() ? "GpuConfig" : "MigDeviceConfig"},
                   {"sharing", Node::map({{"strategy", "MPS"}, {"mpsConfig", unless_empty(limits)}})}});
    return Node::list(
        {Node::map({{"opaque", Node::map({{"driver", nvidia_driver}, {"parameters", parameters}})}})});
}

/// Whether the claim gets a constraint. Whole GPUs differ anyway, so older versions can do without.
bool check_distinct(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (request.quantity < 2) {
        return false;
    }
    if (!request.distinct) {
        if (takes_share(request)) {
            resolver.faults.add(
                shared_replicas_as_gpus, resolver.count_field(),
                fmt::format("the {} shared devices may all be one GPU", request.quantity),
                fmt::format("add {} for different GPUs", resolver.faults.spell(Field::Distinct)));
        }
        return false;
    }
    if (!request.partition.empty() && resolver.target.kube_version == kube::first_sharing_version) {
        resolver.faults.add(unconfirmed_setting, Field::Distinct,
                            "the scheduler of Kubernetes 1.34.3 accepts distinctAttribute, but still takes "
                            "several partitions from one GPU",
                            fmt::format("check it on your release, or ask for shares of whole GPUs with {}",
                                        resolver.faults.spell(Field::GpuMemory)));
    }
    if (takes_share(request) || !request.partition.empty()) {
        return check_dra_version(resolver.target, kube::first_sharing_version, "distinctAttribute",
                                 resolver.faults);
    }
    return request.is_nvidia() && resolver.target.kube_version >= kube::first_sharing_version;
}

/// One request with a count, or one for each device where scheduler 1.34.3 mishandles a count.
std::int64_t count_requests(const spec::Request& request, bool is_distinct) {
    // It compares a device only with the previous one of the same request, so the third may equal the first.
    const bool may_repeat = is_distinct && request.quantity > 2;
    // It crashes on a request for more shares than a slice has devices.
    const bool may_crash = !is_distinct && takes_share(request);
    return may_repeat || may_crash ? std::min(request.quantity, kube::most_claim_devices) : 1;
}

void check_request(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    spec::Faults& faults = resolver.faults;
    if (request.vendor && !request.is_nvidia()) {
        faults.add(unsupported_request, Field::Allocator,
                   fmt::format("gpuspec knows no DRA driver for the {}", request.model_text()),
                   fmt::format("use {}, or leave the model out and name a device class with {}",
                               faults.spell(Field::Allocator, "device-plugin"), faults.spell(Field::Key)));
    }
    for (const catalog::Model* model : request.models) {
        if (request.is_nvidia() && model->products.empty() && !resolver.target.gpu_label.empty()) {
            faults.add(unavailable_hardware, Field::Gpu,
                       fmt::format("the {} has no product names to select it by", model->name),
                       "add products to its declaration");
        }
    }
    if (request.gpu_cores && request.sharing != Sharing::Mps) {
        faults.add(unsupported_request, Field::GpuCores, "under DRA only MPS can limit a share of the cores",
                   fmt::format("add {}, or use {}", faults.spell(Field::Sharing, "mps"),
                               faults.spell(Field::Allocator, "hami")));
    }
    if (request.quantity > kube::most_claim_devices) {
        faults.add(too_many_devices, resolver.count_field(),
                   fmt::format("a claim holds at most {} devices", kube::most_claim_devices),
                   "spread the work over several replicas");
    }
    check_dra_version(resolver.target,
                      takes_share(request) ? kube::first_sharing_version : kube::first_dra_version,
                      "a share of a device", faults);
}

void resolve_dra(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    check_request(resolver);
    const bool is_distinct = check_distinct(resolver);
    const std::int64_t parts = count_requests(request, is_distinct);
    const Node fields =
        Node::map({{"deviceClassName", resolver.out.key},
                   {"count", parts == 1 && request.quantity > 1 ? Node::number(request.quantity) : Node()},
                   {"selectors", selectors_of(resolver)},
                   {"capacity", capacity_of(request)}});
    Node devices;
    for (std::int64_t part = 0; part < parts; ++part) {
        Node entry = Node::map({{"name", parts == 1 ? "gpu" : fmt::format("gpu-{}", part)}});
        if (kube::dra_api_of(resolver.target.kube_version) == kube::DraApi::V1beta1) {
            entry.entries().insert(entry.entries().end(), fields.entries().begin(), fields.entries().end());
        } else {
            entry.set("exactly", fields);
        }
        devices.edit("requests").push(std::move(entry));
    }
    if (is_distinct) {
        devices.edit("constraints")
            .push(Node::map(
                {{"distinctAttribute",
                  fmt::format("{}/{}", nvidia_driver, request.partition.empty() ? "uuid" : "parentUUID")}}));
    }
    if (request.sharing == Sharing::Mps) {
        devices.set("config", mps_config_of(request));
        resolver.assume(
            "the driver runs with the gate MPSSupport; only the containers of one claim share the GPU");
    }
    resolver.out.claim = Node::map({{"devices", devices}});
    resolver.assume(fmt::format("the cluster serves {} and has the device class {}",
                                kube::dra_apis[kube::dra_api_of(resolver.target.kube_version)],
                                resolver.out.key));
    if (takes_share(request) || is_distinct) {
        resolver.assume(
            fmt::format("the feature gate DRAConsumableCapacity is on{}",
                        takes_share(request) ? ", and the driver publishes consumable shares" : ""));
    }
}

}  // namespace

extern const AllocatorDescription dra{.title = "DRA",
                                      .choice = spec::Allocator::Dra,
                                      .resolve = resolve_dra,
                                      .check_pool = check_dra_pool,
                                      .unadvertised = count_by_class};

bool check_dra_version(const spec::Target& target, kube::Version first, std::string_view feature,
                       spec::Faults& faults) {
    if (target.kube_version >= first) {
        return true;
    }
    const bool has_dra = target.kube_version >= kube::first_dra_version;
    faults.add(
        unsupported_request, Field::KubeVersion,
        fmt::format("{} needs Kubernetes {}, not {}", has_dra ? feature : "DRA",
                    (has_dra ? first : kube::first_dra_version).to_string(), target.kube_version.to_string()),
        fmt::format("upgrade the cluster, or use {} or {}", faults.spell(Field::Allocator, "device-plugin"),
                    faults.spell(Field::Allocator, "hami")));
    return false;
}

}  // namespace gpuspec::platform
