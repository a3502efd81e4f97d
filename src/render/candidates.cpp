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

Candidates find_candidates(const Owner& owner, const platform::Reading& reading) {
    const bool is_its_object = is_selected(*owner.before, reading.stated.text(Field::Select));
    const std::string name = reading.stated.text(Field::Container);
    Candidates found;
    for (const kube::PodView& pod : owner.pods) {
        for (const kube::Container& container : pod.containers) {
            found.all.push_back({&owner, &pod, &container});
            if (!is_its_object ||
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
            files[owner.file].was_named) {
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

void Alternatives::add(const std::vector<Candidate>& candidates) {
    constexpr std::size_t most_listed = 20;
    for (const Candidate& candidate : candidates) {
        if (count_++ >= most_listed) {
            continue;
        }
        const std::string& name = candidate.container->name;
        const auto is_namesake = [&](const Candidate& other) { return other.container->name == name; };
        const bool name_tells = !name.empty() && std::ranges::count_if(candidates, is_namesake) == 1;
        first_flags_.push_back(
            fmt::format("--select {} --container {}", kube::title_of(*candidate.owner->before),
                        shell_word(name_tells ? name : candidate.container->path.to_string())));
    }
}

std::string Alternatives::to_string() const {
    Strings flags = first_flags_;
    if (count_ > flags.size()) {
        flags.push_back(fmt::format("one of {} more", count_ - flags.size()));
    }
    return flags.empty() ? "give a file with a Pod, a Job or another workload"
                         : "choose with " + enumerate(flags);
}

Picker::Picker(const TemplateRequest& request, const platform::Reading& reading, Diagnostics& diagnostics)
    : request_(request),
      reading_(reading),
      diagnostics_(diagnostics),
      states_anything_(states_anything(reading.stated)) {}

std::vector<Candidate> Picker::pick(const std::shared_ptr<const Owner>& owner) {
    auto [all, allowed, asking] = find_candidates(*owner, reading_);
    has_asking_ = has_asking_ || !asking.empty();
    if (!has_asking_ && allowed_.count() == 0 && !allowed.empty()) {
        first_owner_ = owner;
        first_allowed_ = allowed;
    }
    all_.add(all);
    allowed_.add(allowed);
    if (states_anything_) {
        pass_over_patches(asking, request_.files, diagnostics_);
    }
    return asking;
}

std::vector<Candidate> Picker::pick_only() {
    const std::vector<TemplateFile>& files = request_.files;
    if (has_asking_ || !states_anything_) {
        return {};
    }
    const bool is_all_named = !files.empty() && std::ranges::all_of(files, &TemplateFile::was_named);
    if (!is_all_named && !reading_.stated.has(Field::Select) && !reading_.stated.has(Field::Container)) {
        report_nothing_to_move(reading_, diagnostics_);
        return {};
    }
    if (allowed_.count() == 1) {
        if (concerns_accelerators(request_, reading_) && !reading_.replaces_model() &&
            !spec::mentions_accelerator(reading_.stated)) {
            const Source& source = *first_owner_->source;
            diagnostics_.push_back(
                {&platform::unreadable_request, Severity::Warning,
                 source.position(first_allowed_.front().container->node->offset()),
                 kube::ref_of(*first_owner_->before, source),
                 "the container has no accelerator key or claim to move, so it gets one device",
                 "if that is meant, say so with --gpu, --quantity or --resource"});
        }
        return first_allowed_;
    }
    const char* message = "no container asks for an accelerator yet, and there are several";
    if (allowed_.count() == 0) {
        message = all_.count() == 0 ? "the template has no workload"
                                    : "no container of the template matches the choice";
    }
    diagnostics_.push_back(diagnose(platform::ambiguous_target,
                                    {.file = files.size() == 1 ? files.front().source->name() : ""}, message,
                                    (allowed_.count() == 0 ? all_ : allowed_).to_string()));
    return {};
}

}  // namespace gpuspec::render
