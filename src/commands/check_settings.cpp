#include "check_settings.hpp"

#include "configs.hpp"
#include "findings.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/render/pools.hpp"
#include "rendering.hpp"

namespace gpuspec::commands {
namespace {

using spec::Section;

void check_pool(const spec::Site& site, Task& task) {
    const std::optional<spec::Kind> stated = pool_kind_flag(site);
    const std::optional<spec::Pool> pool = read_pool(site, task, stated);
    if (!pool) {
        return;
    }
    // Without a kind, only its slices can hold more than the API allows.
    const render::PoolKind* kind = render::find_pool_kind(stated.value_or(spec::Kind::ResourceSlice), *pool);
    if (kind != nullptr) {
        render::Objects unused;
        kind->add(*pool, unused, task.faults);
    } else if (stated) {
        render::refuse_kind(*stated, *pool, task.faults);
    }
}

void check_workload(Resolver& resolver, verdict::Judge* judge, const Invocation& invocation, Task& task,
                    report::Report& report) {
    // A request alone needs no image, and takes the kind that its topology needs.
    if (task.settings.position().file.empty()) {
        const bool is_slice =
            contains(task.settings.text(Field::Partition), "x") && !task.settings.has(Field::Replicas);
        task.settings.add(
            {spec::Rank::Fallback, Node::map({{"image", "any"}, {"kind", is_slice ? Node("job") : Node()}})});
    }
    const Rendered rendered =
        render_workload(resolver, invocation, judge != nullptr ? Keeping::Objects : Keeping::Text, task);
    std::ranges::move(judge_rendered(judge, resolver.site().catalog(), rendered.objects, task),
                      std::back_inserter(report.workloads));
}

Section section_of_flags(const spec::Site& site) {
    return pool_kind_flag(site) ? Section::Pools : Section::Workloads;
}

/// Calls `check` for each entry of the site's own files that `--only` leaves, and returns how many there are.
template <class Check>
std::size_t check_entries(const spec::Site& site, const Invocation& invocation, Section section,
                          Diagnostics& found, Check check) {
    const auto flags =
        section == section_of_flags(site) ? spec::Site::Flags::All : spec::Site::Flags::TargetOnly;
    std::size_t count = 0;
    for (const spec::ConfigEntry& entry : site.entries(section, spec::Rank::FileTarget)) {
        if (invocation.only.empty() || entry.name() == invocation.only) {
            Task task(site, &entry, section, found, flags);
            check(task);
            ++count;
        }
    }
    return count;
}

/// Such a file is read once, before the inputs, so a run could not see what its own fixes do to it.
bool is_project_file(const spec::Site& site, const Source& source) {
    return std::ranges::any_of(site.configs(), [&](const spec::Config* config) {
        return real_path(config->source->name()) == real_path(source.name());
    });
}

}  // namespace

bool has_request_flags(const Invocation& invocation) {
    return std::ranges::any_of(spec::fields(), [&](const spec::FieldInfo& row) {
        return row.group != spec::Group::Target && row.field != Field::Namespace && has_flag(invocation, row);
    });
}

void check_command_line(const spec::Site& site, const Judging& judging, const Invocation& invocation,
                        report::Report& report) {
    if (!check_kind_flag(site, report.diagnostics)) {
        return;
    }
    if (section_of_flags(site) == Section::Workloads) {
        Task task(site, nullptr, Section::Workloads, report.diagnostics);
        Resolver resolver(site, judging.cluster.get());
        check_workload(resolver, judging.judge, invocation, task, report);
        return;
    }
    for (const auto& entry : chosen_entries(site, invocation, Section::Pools, report.diagnostics)) {
        Task task(site, entry ? &*entry : nullptr, Section::Pools, report.diagnostics);
        check_pool(site, task);
    }
}

std::size_t check_config(spec::Site site, const Judging& judging, const Invocation& invocation,
                         ConfigDocument document, report::Report& report) {
    if (!check_kind_flag(site, report.diagnostics)) {
        return 1;
    }
    Diagnostics found;
    spec::Config config = spec::check_config(document.source, std::move(document.parsed), found);
    if (!is_project_file(site, *document.source)) {
        for (Diagnostic& finding : found) {
            document::locate(finding.fix, document.source, document.piece);
        }
    }
    const bool names_snapshot = config.root["target"].has("cluster") && !invocation.live;
    site.add(std::move(config), spec::Rank::FileTarget, found);
    SharedCluster cluster = names_snapshot ? load_cluster(site, invocation, found) : judging.cluster;
    Task target(site.settings(), found);
    spec::read_stated_target(target.faults);

    std::size_t checked =
        check_entries(site, invocation, Section::Pools, found, [&](Task& task) { check_pool(site, task); });
    if (!site.entries(Section::Workloads, spec::Rank::FileTarget).empty()) {
        cluster = with_own_pools(site, cluster);
        const auto own_judge = make_judge(cluster == judging.cluster ? nullptr : cluster.get(), invocation);
        Resolver resolver(site, cluster.get());
        verdict::Judge* judge = own_judge ? own_judge.get() : judging.judge;
        checked += check_entries(site, invocation, Section::Workloads, found, [&](Task& task) {
            check_workload(resolver, judge, invocation, task, report);
        });
    }
    const Policy own = read_policy(site, invocation, found);
    for (Diagnostic& diagnostic : found) {
        diagnostic.object.ignored_rules = own.ignored;
        diagnostic.object.grades = own.grades;
    }
    append(report.diagnostics, std::move(found));
    return checked;
}

}  // namespace gpuspec::commands
