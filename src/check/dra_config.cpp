// The opaque parameters that NVIDIA's DRA drivers decode.
#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/dra.hpp"

namespace gpuspec::check {
namespace {

const Rule invalid_driver_config({
    .name = "invalid-driver-config",
    .summary = "NVIDIA's DRA driver cannot read a claim's parameters",
    .explanation = "The API server passes them through, and the pod fails when the node prepares the claim. "
                   "The driver refuses an old `apiVersion` and every field that it does not know. A version "
                   "or a field that a newer driver may have is a warning.",
    .source = "NVIDIA's DRA driver",
    .failing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceClaim\n"
        "metadata: {name: gpu}\n"
        "spec:\n"
        "  devices:\n"
        "    requests:\n"
        "    - name: gpu\n"
        "      exactly:\n"
        "        deviceClassName: gpu.nvidia.com\n"
        "    config:\n"
        "    - opaque:\n"
        "        driver: gpu.nvidia.com\n"
        "        parameters: {apiVersion: resource.nvidia.com/v1beta1, kind: GpuConfig, sharing: {strategy: "
        "time-slicing}}\n",
    .passing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceClaim\n"
        "metadata: {name: gpu}\n"
        "spec:\n"
        "  devices:\n"
        "    requests:\n"
        "    - name: gpu\n"
        "      exactly:\n"
        "        deviceClassName: gpu.nvidia.com\n"
        "    config:\n"
        "    - opaque:\n"
        "        driver: gpu.nvidia.com\n"
        "        parameters: {apiVersion: resource.nvidia.com/v1beta1, kind: GpuConfig, sharing: {strategy: "
        "TimeSlicing}}\n",
    .fix = "Corrects a field with one near match, and the case and punctuation of a word.",
});

constexpr std::string_view api_version = "resource.nvidia.com/v1beta1";
constexpr std::string_view domain_driver = "compute-domain.nvidia.com";

struct Field {
    std::string_view name;
    std::span<const Field> fields;  ///< None for a value, or for a map with keys of the user's choice.
};

// Source: api/nvidia.com/resource/v1beta1 of the driver.
constexpr Field time_slicing_fields[] = {{"interval"}};
constexpr Field mps_fields[] = {{"defaultActiveThreadPercentage"},
                                {"defaultPinnedDeviceMemoryLimit"},
                                {"defaultPerDevicePinnedMemoryLimit"},
                                {"multiUser"}};
constexpr Field gpu_sharing_fields[] = {
    {"strategy"}, {"timeSlicingConfig", time_slicing_fields}, {"mpsConfig", mps_fields}};
constexpr Field mig_sharing_fields[] = {{"strategy"}, {"mpsConfig", mps_fields}};
constexpr Field iommu_fields[] = {{"backendPolicy"}, {"enableAPIDevice"}};

constexpr Field gpu_fields[] = {{"apiVersion"}, {"kind"}, {"sharing", gpu_sharing_fields}};
constexpr Field mig_fields[] = {{"apiVersion"}, {"kind"}, {"sharing", mig_sharing_fields}};
constexpr Field vfio_fields[] = {{"apiVersion"}, {"kind"}, {"iommu", iommu_fields}};
constexpr Field channel_fields[] = {{"apiVersion"}, {"kind"}, {"domainID"}, {"allocationMode"}};
constexpr Field daemon_fields[] = {{"apiVersion"}, {"kind"}, {"domainID"}};

constexpr Field gpu_kinds[] = {
    {"GpuConfig", gpu_fields}, {"MigDeviceConfig", mig_fields}, {"VfioDeviceConfig", vfio_fields}};
constexpr Field domain_kinds[] = {{"ComputeDomainChannelConfig", channel_fields},
                                  {"ComputeDomainDaemonConfig", daemon_fields}};

Strings names_of(std::span<const Field> fields) {
    Strings names;
    for (const Field& field : fields) {
        names.emplace_back(field.name);
    }
    return names;
}

/// Whether a field is real at some level, and so misplaced rather than new.
bool is_anywhere_in(std::span<const Field> fields, std::string_view name) {
    return std::ranges::any_of(
        fields, [&](const Field& field) { return field.name == name || is_anywhere_in(field.fields, name); });
}

/// The field that an unknown name is a slip for, or the beginning of.
std::optional<std::string> intended_field(const std::string& name, const Strings& known) {
    if (const Strings nearest = nearest_names(name, known); !nearest.empty()) {
        return nearest.front();
    }
    const auto longer = std::ranges::find(known, name + "Config");
    return longer != known.end() ? std::optional(*longer) : std::nullopt;
}

void check_fields(const Context& context, const Node& map, const Field& shape) {
    if (map.is_set() && !map.is_map() && !context.is_opaque(map)) {
        context.report(invalid_driver_config, map.offset(),
                       fmt::format("{} is {}, and the driver wants a map", shape.name, describe(map.kind())),
                       "its fields are " + enumerate(names_of(shape.fields), "and"));
    }
    for (const Entry& entry : map.entries()) {
        if (const auto field = std::ranges::find(shape.fields, entry.key, &Field::name);
            field != shape.fields.end()) {
            if (!field->fields.empty()) {
                check_fields(context, entry.value, *field);
            }
        } else if (!context.is_opaque(entry.key, entry.offset)) {
            const Strings known = names_of(shape.fields);
            const auto meant = intended_field(entry.key, known);
            context.report(
                invalid_driver_config,
                meant || is_anywhere_in(gpu_kinds, entry.key) ? Severity::Error : Severity::Warning,
                entry.offset, fmt::format("the driver knows no field {} in {}", quote(entry.key), shape.name),
                meant ? fmt::format("did you mean {}?", *meant)
                      : "the fields here are " + enumerate(known, "and"),
                meant == entry.key + "Config" ? respelling(entry, meant) : respell_key(entry, known));
        }
    }
}

bool may_be_newer(std::string_view version) {
    return version.starts_with("resource.nvidia.com/v") && !version.ends_with("/v1alpha1") &&
           !version.ends_with("/v1alpha2") && is_digit(version.back());
}

void check_word(const Context& context, const Node& value, std::string_view what, const Strings& words) {
    if (value.is_set() && !is_among(value.text(), words) && !context.is_opaque(value)) {
        context.report(invalid_driver_config, value.offset(),
                       fmt::format("the driver knows no {} {}", what, quote(value.text())),
                       "write " + enumerate(words), respell_word(value, words));
    }
}

void check_values(const Context& context, const Node& parameters) {
    const Node& sharing = parameters["sharing"];
    check_word(context, sharing["strategy"], "strategy", {"TimeSlicing", "MPS"});
    check_word(context, sharing["timeSlicingConfig"]["interval"], "interval",
               {"Default", "Short", "Medium", "Long"});
    if (!parameters["iommu"]["backendPolicy"].is_empty()) {
        check_word(context, parameters["iommu"]["backendPolicy"], "backend policy",
                   {"LegacyOnly", "PreferIommuFD"});
    }
    if (const Node& percentage = sharing["mpsConfig"]["defaultActiveThreadPercentage"];
        percentage.integer() > 100 || percentage.integer().value_or(0) < 0) {
        context.report(invalid_driver_config, percentage.offset(),
                       "the thread percentage is outside 0 to 100", "write at most 100");
    }
}

void check_parameters(const Context& context, const Node& parameters, std::span<const Field> kinds) {
    if (!parameters.is_map()) {
        return;
    }
    const Node& version = parameters["apiVersion"];
    if (!version.is_set() || !parameters.has("kind")) {
        context.report(
            invalid_driver_config, parameters.offset(),
            "the driver cannot decode parameters without apiVersion and kind",
            fmt::format("write apiVersion: {}, and as kind {}", api_version, enumerate(names_of(kinds))));
    } else if (version.text() != api_version && !context.is_opaque(version)) {
        const bool is_newer = may_be_newer(version.text());
        context.report(invalid_driver_config, is_newer ? Severity::Warning : Severity::Error,
                       version.offset(), "the driver knows no apiVersion " + quote(version.text()),
                       fmt::format("write {}", api_version));
        if (is_newer) {
            return;
        }
    }
    check_word(context, parameters["kind"], "kind", names_of(kinds));
    if (const auto kind = std::ranges::find(kinds, parameters["kind"].text(), &Field::name);
        kind != kinds.end()) {
        check_fields(context, parameters, *kind);
    }
    check_values(context, parameters);
}

}  // namespace

void check_driver_configs(const Context& context, const Node& configs) {
    for (const Node& config : configs.items()) {
        const Node& opaque = config["opaque"];
        if (opaque["driver"].text() == platform::nvidia_driver) {
            check_parameters(context, opaque["parameters"], gpu_kinds);
        } else if (opaque["driver"].text() == domain_driver) {
            check_parameters(context, opaque["parameters"], domain_kinds);
        }
    }
}

}  // namespace gpuspec::check
