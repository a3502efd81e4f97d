#include "gpuspec/spec/target.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

/// Takes what `kubectl version` prints, too: v1.34.3-gke.100.
std::optional<kube::Version> read_version(Faults& faults) {
    const Value value = faults.settings().find(Field::KubeVersion);
    if (!value) {
        return std::nullopt;
    }
    const auto parts =
        split(std::string_view(value->text()).substr(value->text().starts_with('v') ? 1 : 0), '.');
    const auto minor = parts.size() > 1 && parts[0] == "1" ? parse_integer(parts[1]) : std::nullopt;
    if (minor && *minor >= 0 && *minor < 1000) {
        return kube::Version{1, static_cast<int>(*minor)};
    }
    faults.add(invalid_setting, value, value.shown() + " is no Kubernetes version", "write it as in 1.34");
    return std::nullopt;
}

std::optional<Platform> implied_platform(const Request& request) {
    if (request.machine) {
        return request.machine->platform;
    }
    if (request.vendor && describe(*request.vendor).needs_managed_nodes) {
        return describe(*request.vendor).cloud;
    }
    return catalog::platform_of_attachable(request.machine_type);
}

void check_unknown_machine(Faults& faults, const Request& request, const Target& target) {
    if (request.machine || request.machine_type.empty() ||
        catalog::platform_of_attachable(request.machine_type)) {
        return;
    }
    Strings names;
    for (const catalog::Machine& machine : catalog::machines()) {
        names.emplace_back(machine.name);
    }
    const std::string message = "the catalog has no machine " + quote(request.machine_type);
    if (target.platform == Platform::Generic) {
        faults.add(unknown_name, Field::Machine, message,
                   did_you_mean(request.machine_type, names,
                                "if it exists, name its cloud with " + faults.spell(Field::Platform)));
    } else {
        faults.warn(unknown_name, Field::Machine, message + ", so its GPUs were not checked",
                    did_you_mean(request.machine_type, names, "check its model and count with the cloud"));
    }
}

}  // namespace

StatedTarget read_stated_target(Faults& faults) {
    StatedTarget target{.platform = read_choice(faults, Field::Platform, catalog::platforms),
                        .allocator = read_choice(faults, Field::Allocator, allocators),
                        .mig_strategy = read_choice(faults, Field::MigStrategy, mig_strategies),
                        .kube_version = read_version(faults),
                        .default_key = read_name(faults, Field::DefaultKey, extended_resource_fault)};
    if (const Value rename = faults.settings().find(Field::RenameShared)) {
        target.rename_shared = rename->is_true();
    }
    if (const Value label = faults.settings().find(Field::GpuLabel)) {
        const auto equals = label->text().find('=');
        target.gpu_label = label->text().substr(0, equals);
        check_name(faults, label, target.gpu_label, qualified_name_fault);
        if (equals != std::string::npos) {
            target.gpu_label_value = label->text().substr(equals + 1);
            check_name(faults, label, *target.gpu_label_value, label_value_fault);
        }
    }
    return target;
}

Target read_target(Faults& faults, const Request& request) {
    const StatedTarget stated = read_stated_target(faults);
    const auto of_hardware = implied_platform(request);
    const auto implied = !of_hardware && !stated.platform && faults.settings().is_on(Field::AutoMode)
                             ? Platform::Eks
                             : of_hardware;
    const Value platform = faults.settings().find(Field::Platform);
    if (implied && stated.platform && implied != stated.platform && platform.layer->rank <= Rank::Entry) {
        const std::string cause =
            request.machine_type.empty() ? request.model_text() : "machine " + request.machine_type;
        faults.add(conflicting_settings, platform,
                   fmt::format("{} contradicts the {}, which only {} has", platform.shown(), cause,
                               catalog::platform_titles[*implied]),
                   "leave the platform out, or choose hardware that it has");
    }
    Target target{.platform = implied.value_or(stated.platform.value_or(Platform::Generic)),
                  .allocator = stated.allocator.value_or(allocator_with(
                      faults.settings().has(Field::Publishes) ? Accounting::Claims : Accounting::Keys)),
                  .mig_strategy = stated.mig_strategy.value_or(MigStrategy::Mixed),
                  .mig_strategy_is_stated = stated.mig_strategy.has_value(),
                  .has_guards = !faults.settings().is_on(Field::NoGuards),
                  .rename_shared = stated.rename_shared.value_or(false),
                  .kube_version = stated.kube_version.value_or(kube::Version()),
                  .default_key = stated.default_key,
                  .gpu_label = stated.gpu_label,
                  .gpu_label_value = stated.gpu_label_value};
    check_unknown_machine(faults, request, target);
    if (const Value key = faults.settings().find(Field::Key); key && !faults.failed(Field::Key)) {
        if (target.accounting() != Accounting::Claims) {
            check_name(faults, key, request.key, extended_resource_fault);
        } else if (contains(request.key, "/")) {
            faults.add(invalid_setting, key,
                       key.shown() + " is a resource key, but under dra it names a device class",
                       "leave it out, or give a class such as gpu.nvidia.com");
        }
    }
    return target;
}

}  // namespace gpuspec::spec
