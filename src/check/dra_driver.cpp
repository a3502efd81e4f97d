// A claim, against what NVIDIA's DRA driver publishes and reads.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/cel/expression.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/dra.hpp"
#include "partitions.hpp"

namespace gpuspec::check {
namespace {

using platform::gpu_class;
using platform::mig_class;
using platform::nvidia_driver;

const Rule unpublished_attribute({
    .name = "unpublished-attribute",
    .summary = "A claim depends on something that the vendor's driver does not publish",
    .explanation =
        "A selector on a missing attribute fails, and one on a value in another spelling matches nothing. "
        "Names that gpuspec cannot relate to a real one are warnings, since a newer driver may have them. So "
        "are product names, and near misses of NVIDIA's and Intel's device classes.",
    .source = "NVIDIA's and Intel's DRA drivers",
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].product == 'NVIDIA L4'\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'\n",
});

void report_unknown_name(const Context& context, const cel::Reference& reference, const Strings& known,
                         Offset offset) {
    const std::string& name = reference.name;
    const bool means_product = name == "product" || name == "model" || name == "name";
    const Strings nearest = means_product ? Strings{"productName"} : nearest_names(name, known);
    context.report(unpublished_attribute, nearest.empty() ? Severity::Warning : Severity::Error, offset,
                   fmt::format("NVIDIA's driver publishes no {} {}",
                               reference.section == cel::Section::Capacity ? "capacity" : "attribute", name),
                   nearest.empty() ? "it has " + enumerate(known, "and")
                                   : fmt::format("did you mean {}?", nearest.front()));
}

/// `partition4` numbers the group of four linked GPUs that a GPU is in.
bool is_fabric_partition(std::string_view name) {
    constexpr std::string_view stem = "partition";
    return name.starts_with(stem) && parse_integer(name.substr(stem.size())) > 0;
}

void check_name(const Context& context, const cel::Reference& reference, std::string_view device_class,
                Offset offset) {
    static const Strings attributes{
        "type",          "productName",       "brand",          "architecture", "cudaComputeCapability",
        "driverVersion", "cudaDriverVersion", "addressingMode", "uuid",         "profile",
        "parentUUID",    "gpuModuleID"};
    static const Strings of_passthrough{"deviceID", "vendorID", "iommuFDEnabled", "numa",
                                        "addressableMemory"};
    static const Strings capacities{"memory",   "multiprocessors", "copyEngines", "decoders",
                                    "encoders", "jpegEngines",     "ofaEngines",  "shares"};
    const auto refuse = [&](Severity severity, std::string message, std::string help) {
        context.report(unpublished_attribute, severity, offset, std::move(message), std::move(help));
    };
    const std::string& name = reference.name;
    const bool is_capacity = reference.section == cel::Section::Capacity;
    const Strings& own = is_capacity ? capacities : attributes;
    if (reference.domain != nvidia_driver) {
        if (reference.domain == mig_class || reference.domain == "nvidia.com") {
            refuse(Severity::Error,
                   fmt::format("the driver publishes nothing under the domain {}", reference.domain),
                   fmt::format("write {}, for MIG devices too", nvidia_driver));
        }
    } else if (is_among(name, Strings{"index", "minor", "parentIndex", "pcieBusID"})) {
        refuse(Severity::Error, fmt::format("NVIDIA's driver no longer publishes the attribute {}", name),
               "select by uuid, parentUUID or resource.kubernetes.io/pciBusID");
    } else if (is_among(name, is_capacity ? attributes : capacities)) {
        refuse(Severity::Error,
               fmt::format("{} is {}", name,
                           is_capacity ? "an attribute, not a capacity" : "a capacity, not an attribute"),
               fmt::format("write device.{}['{}'].{}", is_capacity ? "attributes" : "capacity", nvidia_driver,
                           name));
    } else if (device_class == gpu_class && (name == "profile" || name == "parentUUID")) {
        refuse(Severity::Error, fmt::format("whole GPUs have no attribute {}", name),
               fmt::format("use the class {} for MIG devices", mig_class));
    } else if (!is_among(name, own) && !name.starts_with("memorySlice") &&
               (is_capacity || !is_fabric_partition(name)) &&
               (device_class == gpu_class || device_class == mig_class || !is_among(name, of_passthrough))) {
        report_unknown_name(context, reference, own, offset);
    }
}

/// What to write in place of a value that the driver never publishes.
std::optional<std::string> cure_value(const Context& context, const std::string& name,
                                      const std::string& value) {
    if (name == "productName") {
        const catalog::Model* model = context.catalog.find(value);
        const auto is_it = [&](const catalog::Product& product) { return product.name == value; };
        if (model == nullptr || model->products.empty() || std::ranges::any_of(model->products, is_it)) {
            return std::nullopt;
        }
        const auto same = std::ranges::find_if(model->products, [&](const catalog::Product& p) {
            return catalog::product_in_label(p.name) == value;
        });
        return fmt::format("write the driver's own name, with its spaces: '{}'",
                           (same != model->products.end() ? *same : model->products.front()).name);
    }
    if (name == "architecture" && !value.empty() && is_lower(value[0])) {
        return "capitalise it, as in 'Ampere' or 'Ada Lovelace'";
    }
    if (const auto profile = catalog::ProfileName::parse(value);
        name == "profile" && profile && profile->to_string() != value) {
        return fmt::format("write '{}'", profile->to_string());
    }
    return name == "profile" && is_unknown_profile(context, value)
               ? std::optional(unknown_profile_fault(context, value, 0).help)
               : std::nullopt;
}

/// Returns whether some device has one of the values, of which there is at least one.
bool check_values(const Context& context, const std::string& name, const Strings& values, Offset offset) {
    if (std::ranges::any_of(values,
                            [&](const std::string& value) { return !cure_value(context, name, value); })) {
        return true;
    }
    // It may be that of a card which the catalog lacks.
    const bool is_doubtful = name == "productName";
    context.report(
        unpublished_attribute, is_doubtful ? Severity::Warning : Severity::Error, offset,
        fmt::format("no {}device has the {} {}", is_doubtful ? "known " : "", name, quote(values.front())),
        cure_value(context, name, values.front()).value_or(""));
    return false;
}

void check_class(const Context& context, const kube::DeviceRequest& request) {
    constexpr std::pair<std::string_view, std::string_view> classes[] = {{gpu_class, "NVIDIA"},
                                                                         {mig_class, "NVIDIA"},
                                                                         {"gpu.intel.com", "Intel"},
                                                                         {"gpu-vfio.intel.com", "Intel"},
                                                                         {"gaudi.intel.com", "Intel"}};
    const std::string& written = request.device_class;
    for (const auto& [real, maker] : classes) {
        // Another letter in front (`vgpu`, `npu`) may well be another device.
        const bool is_other_device = written.ends_with(real.substr(1)) && written.size() >= real.size() &&
                                     !to_lower(written).starts_with(real.front());
        if (written != real && !is_other_device &&
            edit_distance(to_lower(written.substr(0, 100)), real) <= 1) {
            context.report(unpublished_attribute, Severity::Warning, request.offset,
                           fmt::format("{}'s driver installs no DeviceClass {}", maker, written),
                           fmt::format("did you mean {}?", real));
        }
    }
}

void check_request(const Context& context, const kube::DeviceRequest& request) {
    if (request.device_class != gpu_class && request.device_class != mig_class) {
        check_class(context, request);
        return;
    }
    catalog::Models models;
    std::optional<std::pair<std::string, Offset>> profile;
    for (const kube::Selector& selector : request.selectors) {
        const cel::Expression expression(selector.expression);
        for (const cel::Reference& reference : expression.references()) {
            check_name(context, reference, request.device_class, selector.offset);
        }
        for (const cel::Reference& equality : expression.conditions().equalities) {
            const Strings& values = equality.compared_with;
            if (equality.domain != nvidia_driver || values.empty() ||
                std::ranges::any_of(values, kube::is_placeholder)) {
                continue;
            }
            if (!check_values(context, equality.name, values, selector.offset)) {
                continue;
            }
            if (equality.name == "profile" && values.size() == 1) {
                profile = {values.front(), selector.offset};
            } else if (equality.name == "productName") {
                std::ranges::transform(values, std::back_inserter(models),
                                       [&](const std::string& value) { return context.catalog.find(value); });
            }
        }
    }
    if (profile && is_judged_profile(profile->first) && !models.empty() && !is_among(nullptr, models)) {
        if (const auto fault = profile_fault(context, models, profile->first, profile->second)) {
            fault->report(context);
        }
    }
}

}  // namespace

void check_driver_claim(const Context& context, const kube::ClaimSpec& claim) {
    const bool is_distinct = std::ranges::any_of(claim.constraints, [](const kube::Constraint& c) {
        return c.kind == kube::Constraint::Kind::Distinct;
    });
    Strings classes;
    std::int64_t shares = 0;
    for (const auto& alternatives : claim.requests) {
        for (const kube::DeviceRequest& request : alternatives) {
            check_request(context, request);
            append_unique(classes, request.device_class);
        }
        const kube::DeviceRequest& first = alternatives.front();
        if (!first.capacity.empty() && (first.device_class == gpu_class || first.device_class == mig_class)) {
            shares += std::min(first.count.value_or(1), kube::most_claim_devices);
        }
    }
    if (shares > 1 && !is_distinct) {
        context.report(platform::shared_replicas_as_gpus, claim.requests.front().front().offset,
                       fmt::format("these {} shares may all be of one GPU", shares),
                       "add the constraint distinctAttribute: gpu.nvidia.com/uuid, or parentUUID for MIG");
    }
    for (const kube::Constraint& constraint : claim.constraints) {
        const auto slash = constraint.attribute.find('/');
        check_name(context,
                   {cel::Section::Attributes, constraint.attribute.substr(0, slash),
                    constraint.attribute.substr(slash + 1)},
                   classes.size() == 1 ? classes.front() : "", constraint.offset);
    }
    check_driver_configs(context, claim.config);
}

}  // namespace gpuspec::check
