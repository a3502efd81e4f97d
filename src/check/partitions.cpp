#include "partitions.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::check {

const Rule unknown_mig_profile({
    .name = "unknown-mig-profile",
    .summary = "No GPU has that MIG profile",
    .explanation =
        "No node can advertise it. Names that older drivers or cards outside the catalog use are not errors, "
        "and neither is a profile of a model that the catalog lacks.",
    .source = "NVIDIA's MIG user guide and GPU Operator",
    .failing = "resources: {limits: {nvidia.com/mig-5g.50gb: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/mig-4g.40gb: 1}}\n",
});

namespace {

/// Names from older drivers, and from cards that the catalog lacks.
constexpr std::string_view other_profiles[] = {
    "7g.79gb", "3g.39gb", "4g.39gb",     "1g.11gb",    "2g.22gb",    "3g.44gb",
    "4g.44gb", "7g.88gb", "1g.16gb",     "2g.32gb",    "2g.24gb",    "4g.48gb",
    "2g.72gb", "1g.19gb", "1g.12gb+gfx", "1g.12gb-me", "2g.24gb-me", "4g.48gb+gfx"};

/// Whether the catalog's list for a model may be short of a profile that no model there has.
bool may_gain(const catalog::Model& model, const std::string& profile) {
    const auto asked = catalog::ProfileName::parse(profile);
    // The number in a name is the usable memory, which drivers have rounded differently.
    return std::ranges::any_of(model.profiles(), [&](const std::string& own) {
        const auto known = catalog::ProfileName::parse(own);
        return asked && known && known->slices == asked->slices &&
               std::abs(known->gigabytes - asked->gigabytes) <= (known->gigabytes + 10) / 20;
    });
}

/// From Hopper on, a card whose profiles the catalog lacks may well have some.
bool may_have_mig(const catalog::Model& model) {
    constexpr int hopper = 90;
    return model.compute_capability >= hopper && model.profiles().empty();
}

}  // namespace

bool is_judged_profile(const std::string& profile) {
    const auto name = catalog::ProfileName::parse(profile);
    return name && name->compute_instance == name->slices && !is_among(profile, other_profiles);
}

bool is_unknown_profile(const Context& context, const std::string& profile) {
    return !catalog::ProfileName::parse(profile) ||
           (is_judged_profile(profile) && context.catalog.with_profile(profile).empty());
}

Fault unknown_profile_fault(const Context& context, const std::string& profile, Offset offset) {
    Strings known;
    for (const catalog::Model& model : context.catalog.models()) {
        for (std::string& name : model.profiles()) {
            append_unique(known, std::move(name));
        }
    }
    const Strings nearest = nearest_names(profile, known);
    return {
        &unknown_mig_profile, offset, "no GPU has the MIG profile " + profile,
        fmt::format("{}see 'gpuspec list-resources partitions'",
                    nearest.empty() ? "" : fmt::format("the nearest are {}; ", enumerate(nearest, "and")))};
}

std::optional<Fault> profile_fault(const Context& context, const catalog::Models& models,
                                   const std::string& profile, Offset offset) {
    const bool is_unknown = context.catalog.with_profile(profile).empty();
    if (models.empty()) {
        return is_unknown ? std::optional(unknown_profile_fault(context, profile, offset)) : std::nullopt;
    }
    if (std::ranges::any_of(models, [&](const catalog::Model* model) {
            const bool is_sites_own = model->family.empty();
            return is_sites_own || model->has_profile(profile);
        })) {
        return std::nullopt;
    }
    const bool may_be_new = std::ranges::any_of(models, [&](const catalog::Model* model) {
        return may_have_mig(*model) || (is_unknown && may_gain(*model, profile));
    });
    spec::Objection objection = spec::object_to_profile(profile, *models.front(), context.catalog);
    if (may_be_new) {
        objection.message =
            fmt::format("the {} is not known to have the MIG profile {}", models.front()->name, profile);
    }
    return Fault{&spec::profile_not_on_model, offset, std::move(objection.message), std::move(objection.help),
                 may_be_new ? Severity::Warning : Severity::Error};
}

std::optional<Fault> topology_fault(const catalog::Models& models, const std::string& topology,
                                    Offset offset) {
    if (kube::is_placeholder_name(topology) || std::ranges::any_of(models, [&](const catalog::Model* model) {
            return !catalog::tpu_slices(*model, topology).empty();
        })) {
        return std::nullopt;
    }
    return Fault{&spec::profile_not_on_model, offset,
                 fmt::format("the {} has no topology {}", models.front()->name, topology),
                 "its topologies include " + enumerate(catalog::tpu_topologies(*models.front()), "and")};
}

}  // namespace gpuspec::check
