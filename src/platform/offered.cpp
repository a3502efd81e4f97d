// Which of a request's models its target has.
#include <fmt/core.h>

#include "parts.hpp"

namespace gpuspec::platform {

const Rule unavailable_hardware({
    .name = "unavailable-hardware",
    .summary = "The platform does not offer that model, partition or size",
    .explanation =
        "No node of the target can have this hardware. Where only some of several models are missing, the "
        "others are used, with a warning.",
    .source = "The clouds' lists of machines, and GKE's node software",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A10G, platform: gke}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: L4, platform: gke}]\n",
});

namespace {

bool has_boards(Platform platform, const catalog::Model& model, const spec::Request& request) {
    const Description& description = describe(platform);
    if (!description.offers(model) || !description.is_cloud || !request.boards.narrows(model)) {
        return description.offers(model);
    }
    spec::Request alone = request;
    alone.models = {&model};
    return !description.select_models(alone).empty();
}

/// `others_serve` says that the request has further models, which the target has.
void report_lacking(const catalog::Model& model, const spec::Request& request, Platform platform,
                    bool others_serve, spec::Faults& faults) {
    Strings elsewhere;
    for (const Platform other : catalog::platforms.values()) {
        if (has_boards(other, model, request)) {
            elsewhere.emplace_back(catalog::platforms[other]);
        }
    }
    const std::string title(catalog::platform_titles[platform]);
    const std::string size = request.min_gpu_memory ? " of that much memory" : "";
    std::string message = fmt::format("the {} has no product names to select it by", model.name);
    std::string help =
        "add products to its declaration, or name a node label with " + faults.spell(Field::GpuLabel);
    if (describe(platform).is_cloud) {
        message = fmt::format("{} has no {}{} in the catalog", title, request.boards.name(model), size);
    }
    if (describe(platform).is_cloud && describe(platform).offers(model)) {
        help = fmt::format("it has another form of the {}: use {}", model.name,
                           faults.spell(Field::Gpu, model.name));
    } else if (describe(platform).is_cloud && !elsewhere.empty()) {
        help = fmt::format("it is on {}; if {} has it by now, name its machine with {}, or give a snapshot",
                           enumerate(elsewhere, "and"), title, faults.spell(Field::Machine));
    }
    if (others_serve) {
        faults.warn(unavailable_hardware, Field::Gpu, message + ", so it is left out", help);
    } else {
        faults.add(unavailable_hardware, Field::Gpu, message, help);
    }
}

}  // namespace

catalog::Models offered_models(const spec::Request& request, const spec::Target& target,
                               spec::Faults& faults) {
    if (!request.machine_type.empty()) {
        return request.models;
    }
    catalog::Models offered;
    catalog::Models lacking;
    for (const catalog::Model* model : request.models) {
        const bool is_uncut = request.is_any_model && !request.partition.empty() &&
                              target.accounting() == Accounting::Keys &&
                              object_to_cut(target.platform, *model, request.partition);
        // A label of the site's may find a model that the catalog lacks there, but it tells no boards apart.
        const bool has_own_label = !target.gpu_label.empty() && !request.is_any_model &&
                                   (target.gpu_label_value || target.gpu_label == product_label ||
                                    !describe(target.platform).offers(*model));
        const bool is_there = has_own_label || is_among(model, target.seen.models) ||
                              has_boards(target.platform, *model, request);
        (is_there && !is_uncut ? offered : lacking).push_back(model);
    }
    if (!request.is_any_model) {
        for (const catalog::Model* model : lacking) {
            report_lacking(*model, request, target.platform, !offered.empty(), faults);
        }
    } else if (offered.empty()) {
        faults.add(unavailable_hardware, Field::MinGpuMemory,
                   fmt::format("{} has no {} in the catalog", catalog::platform_titles[target.platform],
                               request.model_text()),
                   "ask for less; elsewhere there is the " + enumerate(catalog::names_of(lacking)));
    }
    return offered.empty() ? request.models : offered;
}

void avoid_small_parts(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (!request.min_gpu_memory || !request.machine_type.empty()) {
        return;
    }
    const auto may_be_selected = [&](const catalog::Machine& machine) {
        const kube::Term first = resolver.out.terms.empty() ? kube::Term() : resolver.out.terms.front();
        const std::string name(machine.name);
        return (machine.platform == resolver.target.platform ||
                is_among(name, resolver.target.seen.machines)) &&
               std::ranges::all_of(first, [&](const kube::Requirement& requirement) {
                   return requirement.key != kube::instance_type_label || requirement.accepts(&name);
               });
    };
    Strings small;
    for (const catalog::Machine& machine : catalog::machines()) {
        const auto model = std::ranges::find(request.models, machine.model, &catalog::Model::name);
        if (machine.divisor > 1 && model != request.models.end() && may_be_selected(machine) &&
            request.usable_memory_mib(**model) / machine.divisor < request.min_gpu_memory->mib()) {
            small.emplace_back(machine.name);
        }
    }
    if (!small.empty()) {
        resolver.require(kube::instance_type_label, Operator::NotIn, small);
    }
}

void note_short_models(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    if (!request.min_gpu_memory || !request.is_any_model || !request.partition.empty()) {
        return;
    }
    Strings names;
    std::int64_t enough = request.min_gpu_memory->mib();
    for (const catalog::Model& model : resolver.catalog.models()) {
        if (model.is_nvidia() && model.memory_gb * std::int64_t{1024} >= request.min_gpu_memory->mib() &&
            model.largest_memory_mib() < request.min_gpu_memory->mib() &&
            describe(resolver.target.platform).offers(model)) {
            names.push_back(model.name);
            enough = std::min<std::int64_t>(enough, model.largest_memory_mib());
        }
    }
    if (!names.empty()) {
        resolver.faults.add(
            assumption, Field::MinGpuMemory,
            fmt::format("less than {} is usable on the {}, which this leaves out",
                        request.min_gpu_memory->to_string(), enumerate(names, "and")),
            fmt::format("{} takes them too",
                        resolver.faults.spell(Field::MinGpuMemory, fmt::format("{}Mi", enough))));
    }
}

}  // namespace gpuspec::platform
