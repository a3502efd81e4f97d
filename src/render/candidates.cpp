#include "candidates.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/rules.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

bool is_selected(const Node& object, std::string_view selection) {
    return selection.empty() || to_lower(kube::title_of(object)) == to_lower(selection) ||
           kube::name_of(object) == selection;
}

struct Candidates {
    std::vector<Candidate> all;
    std::vector<Candidate> allowed;  ///< Those that the settings select, and that could get a request.
    std::vector<Candidate> asking;   ///< Those that they select, and that have one.
};

Candidates find_candidates(const std::vector<Owner>& owners, const platform::Reading& reading) {
    const std::string selection = reading.stated.text(Field::Select);
    const std::string name = reading.stated.text(Field::Container);
    Candidates found;
    for (const Owner& owner : owners) {
        for (const kube::PodView& pod : owner.pods) {
            for (const kube::Container& container : pod.containers) {
                found.all.push_back({&owner, &pod, &container});
                if (!is_selected(*owner.before, selection) ||
                    (!name.empty() && name != container.name && name != container.path.to_string())) {
                    continue;
                }
                if (reading.asks_for_accelerator(pod, container, kube::namespace_of(*owner.before))) {
                    found.asking.push_back(found.all.back());
                }
                if (container.type == kube::ContainerType::App || !name.empty()) {
                    found.allowed.push_back(found.all.back());
                }
            }
        }
    }
    return found;
}

bool states_anything(const spec::Settings& settings) {
    return std::ranges::any_of(spec::fields(), [&](const spec::FieldInfo& row) {
        return row.field != Field::Template && settings.has(row.field);
    });
}

/// Most workloads of a repository need no accelerator, so none gets one unless the settings name it.
void report_nothing_to_move(const platform::Reading& reading, Diagnostics& diagnostics) {
    const spec::Settings& settings = reading.stated;
    Diagnostic found = diagnose(platform::ambiguous_target, settings.find(Field::Template).position(),
                                "no manifest of the directory asks for an accelerator, so nothing changes",
                                "to give one to a workload, name it with --select KIND/NAME");
    if (!reading.replaces_model() && !spec::mentions_accelerator(settings)) {
        found.severity = Severity::Note;
    }
    diagnostics.push_back(std::move(found));
}

/// A new list in a Kustomize patch would replace its base's, and a new object there would patch nothing.
void pass_over_patches(std::vector<Candidate>& asking, const std::vector<TemplateFile>& files,
                       Diagnostics& diagnostics) {
    std::erase_if(asking, [&](const Candidate& candidate) {
        const Owner& owner = *candidate.owner;
        if (!candidate.pod->is_partial || candidate.pod->form != kube::Form::PodSpec ||
            std::ranges::find(files, owner.source, &TemplateFile::source)->was_named) {
            return false;
        }
        diagnostics.push_back({&template_passed_over, Severity::Warning,
                               owner.source->position(candidate.container->node->offset()),
                               kube::ref_of(*owner.before, *owner.source),
                               "this looks like a patch of another manifest, so it stays as it is",
                               "change it by hand, or name its file with --template"});
        return true;
    });
}

}  // namespace

bool concerns_accelerators(const TemplateRequest& request, const platform::Reading& reading) {
    return request.is_live || reading.concerns_accelerators();
}

std::string list_choices(const std::vector<Candidate>& candidates) {
    Strings choices;
    for (const Candidate& candidate : candidates) {
        const auto is_namesake = [&](const Candidate& other) {
            return other.owner == candidate.owner && other.container->name == candidate.container->name;
        };
        const bool name_tells = !candidate.container->name.empty() &&
                                std::count_if(candidates.begin(), candidates.end(), is_namesake) == 1;
        choices.push_back(fmt::format(
            "--select {} --container {}", kube::title_of(*candidate.owner->before),
            shell_word(name_tells ? candidate.container->name : candidate.container->path.to_string())));
    }
    return choices.empty() ? "give a file with a Pod, a Job or another workload"
                           : "choose with " + enumerate(choices);
}

std::vector<Candidate> pick(const std::vector<Owner>& owners, const TemplateRequest& request,
                            const platform::Reading& reading, Diagnostics& diagnostics) {
    const std::vector<TemplateFile>& files = request.files;
    auto [all, allowed, asking] = find_candidates(owners, reading);
    if (asking.empty() && !states_anything(reading.stated)) {
        return {};
    }
    const bool is_all_named = !files.empty() && std::ranges::all_of(files, &TemplateFile::was_named);
    if (asking.empty() && !is_all_named && !reading.stated.has(Field::Select) &&
        !reading.stated.has(Field::Container)) {
        report_nothing_to_move(reading, diagnostics);
        return {};
    }
    if (asking.empty() && allowed.size() == 1 && concerns_accelerators(request, reading) &&
        !reading.replaces_model() && !spec::mentions_accelerator(reading.stated)) {
        const Source& source = *allowed.front().owner->source;
        diagnostics.push_back({&platform::unreadable_request, Severity::Warning,
                               source.position(allowed.front().container->node->offset()),
                               kube::ref_of(*allowed.front().owner->before, source),
                               "the container has no accelerator key or claim to move, so it gets one device",
                               "if that is meant, say so with --gpu, --quantity or --resource"});
    }
    if (!asking.empty()) {
        if (states_anything(reading.stated)) {
            pass_over_patches(asking, files, diagnostics);
        }
        return asking;
    }
    if (allowed.size() == 1) {
        return allowed;
    }
    const char* message = "no container asks for an accelerator yet, and there are several";
    if (allowed.empty()) {
        message =
            all.empty() ? "the template has no workload" : "no container of the template matches the choice";
    }
    diagnostics.push_back(diagnose(platform::ambiguous_target,
                                   {.file = files.size() == 1 ? files.front().source->name() : ""}, message,
                                   list_choices(allowed.empty() ? all : allowed)));
    return {};
}

}  // namespace gpuspec::render
