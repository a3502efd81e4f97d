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

}  // namespace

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

std::vector<Candidate> pick(const std::vector<Owner>& owners, const Source& source,
                            const platform::Reading& reading, Diagnostics& diagnostics) {
    const auto [all, allowed, asking] = find_candidates(owners, reading);
    if (asking.empty() && allowed.size() == 1 && !reading.replaces_model() &&
        !spec::mentions_accelerator(reading.stated)) {
        diagnostics.push_back({&platform::unreadable_request, Severity::Warning,
                               source.position(allowed.front().container->node->offset()),
                               kube::ref_of(*allowed.front().owner->before, source),
                               "the container has no accelerator key or claim to move, so it gets one device",
                               "if that is meant, say so with --gpu, --quantity or --resource"});
    }
    if (!asking.empty() || allowed.size() == 1) {
        return asking.empty() ? allowed : asking;
    }
    const char* message = "no container asks for an accelerator yet, and there are several";
    if (allowed.empty()) {
        message =
            all.empty() ? "the template has no workload" : "no container of the template matches the choice";
    }
    diagnostics.push_back(diagnose(platform::ambiguous_target, {.file = source.name()}, message,
                                   list_choices(allowed.empty() ? all : allowed)));
    return {};
}

}  // namespace gpuspec::render
