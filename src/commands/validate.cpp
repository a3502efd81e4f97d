#include <set>

#include <fmt/core.h>

#include "gpuspec/check/rules.hpp"
#include "gpuspec/cluster/rules.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "rendering.hpp"
#include "scan.hpp"

namespace gpuspec::commands {
namespace {

using spec::Section;

void check_pool(const Planner& planner, Job& job) {
    const auto kind = kind_flag(planner.site());
    const bool has_kind = kind && is_pool_kind(*kind);
    if (const std::optional<spec::Pool> pool = planner.read_pool(job, kind)) {
        if (has_kind) {
            render::check_kind(*kind, *pool, job.faults);
        }
        spec::Pool one_node = *pool;
        one_node.nodes = std::min<std::int64_t>(pool->nodes, 1);
        PoolOutput unused;
        if (!job.faults.any()) {
            add_pool(one_node,
                     has_kind                                            ? *kind
                     : render::applies(spec::Kind::ResourceSlice, *pool) ? spec::Kind::ResourceSlice
                                                                         : spec::Kind::Node,
                     job, unused);
        }
    }
}

void check_workload(const Planner& planner, const Invocation& invocation, Job& job, report::Report& report) {
    // A request alone needs no image, and takes the kind that its topology needs.
    if (job.settings.position().file.empty()) {
        const bool is_slice =
            contains(job.settings.text(Field::Partition), "x") && !job.settings.has(Field::Replicas);
        job.settings.add(
            {spec::Rank::Fallback, Node::map({{"image", "any"}, {"kind", is_slice ? Node("job") : Node()}})});
    }
    std::ranges::move(planner.judge(render_workload(planner, invocation, job).objects, job),
                      std::back_inserter(report.workloads));
}

void check_command_line(const Planner& planner, const Invocation& invocation, report::Report& report) {
    const auto kind = kind_flag(planner.site());
    const Section section = kind && is_pool_kind(*kind) ? Section::Pools : Section::Workloads;
    Job job(planner.site(), nullptr, section, report.diagnostics);
    if (section == Section::Pools) {
        check_pool(planner, job);
    } else {
        check_workload(planner, invocation, job, report);
    }
}

/// Returns the number of entries that it checked.
std::size_t check_config(Planner planner, const Invocation& invocation, ConfigDocument document,
                         report::Report& report) {
    Diagnostics found;
    spec::Config config = spec::check_config(document.source, std::move(document.parsed), found);
    const bool names_snapshot = config.root["target"].has("cluster");
    planner.add_file(std::move(config), found);
    if (names_snapshot) {
        planner.load_cluster();
    }
    const spec::Settings target = planner.site().settings();
    spec::Faults target_faults(target, found);
    spec::read_stated_target(target_faults);

    std::size_t checked = 0;
    const auto kind = kind_flag(planner.site());
    const bool flags_are_for_pools = kind && is_pool_kind(*kind);
    for (const Section section : {Section::Pools, Section::Workloads}) {
        const std::vector<spec::ConfigEntry> entries =
            planner.site().entries(section, spec::Rank::FileTarget);
        if (section == Section::Workloads && !entries.empty()) {
            planner.add_own_pools();
        }
        for (const spec::ConfigEntry& entry : entries) {
            if (!invocation.only.empty() && entry.name() != invocation.only) {
                continue;
            }
            ++checked;
            Job job(planner.site(), &entry, section, found,
                    flags_are_for_pools == (section == Section::Pools) ? spec::Site::Flags::All
                                                                       : spec::Site::Flags::TargetOnly);
            if (section == Section::Pools) {
                check_pool(planner, job);
            } else {
                check_workload(planner, invocation, job, report);
            }
        }
    }
    const Strings ignored = planner.ignored_rules(found);
    std::erase_if(found, [&](const Diagnostic& d) { return is_among(d.rule->name, ignored); });
    append(report.diagnostics, std::move(found));
    return checked;
}

void judge_manifests(const cluster::Cluster& cluster, const Scan& scan, const Invocation& invocation,
                     const spec::StatedTarget& target, report::Report& report) {
    // Each cause is told once: a verdict adds nothing to an error, and a shared node nothing to a shared key.
    std::set<std::tuple<std::string, int, const Rule*>> told;
    std::set<std::pair<std::string, std::string>> faulty;
    for (const Diagnostic& diagnostic : report.diagnostics) {
        told.emplace(diagnostic.position.file, diagnostic.position.line, diagnostic.rule);
        if (diagnostic.severity == Severity::Error) {
            faulty.emplace(diagnostic.position.file, diagnostic.object);
        }
    }
    cluster::Judge judge(
        cluster, scan.links.claims, target,
        invocation.together ? cluster::Judge::Company::Together : cluster::Judge::Company::Alone);
    Diagnostics found;
    for (const cluster::Applicant& applicant : scan.applicants) {
        if (invocation.together || std::ranges::any_of(applicant.templates, [](const auto& pod) {
                return pod.demand.wants_accelerator;
            })) {
            std::ranges::move(judge.judge(applicant, found), std::back_inserter(report.workloads));
        }
        if (invocation.on_progress) {
            invocation.on_progress("workloads",
                                   static_cast<std::size_t>(&applicant - scan.applicants.data()) + 1,
                                   scan.applicants.size());
        }
    }
    std::erase_if(found, [&](const Diagnostic& d) {
        return faulty.contains({d.position.file, d.object}) ||
               told.contains({d.position.file, d.position.line, d.rule});
    });
    append(report.diagnostics, std::move(found));
}

void settle(report::Report& report, const Scan& scan, const Invocation& invocation, const Strings& ignored) {
    std::erase_if(report.diagnostics, [&](const Diagnostic& d) {
        const auto [first, last] = scan.silenced.equal_range({d.position.file, d.object});
        return d.rule == &platform::assumption || is_among(d.rule->name, ignored) ||
               std::any_of(first, last, [&](const auto& entry) { return entry.second == d.rule->name; });
    });
    for (Diagnostic& diagnostic : report.diagnostics) {
        if (invocation.require_fit &&
            (diagnostic.rule == &cluster::cluster_busy || diagnostic.rule == &cluster::fit_unknown)) {
            diagnostic.severity = Severity::Error;
        }
    }
    tidy(report.diagnostics, report.files);
}

Outcome run(const Invocation& invocation) {
    Strings paths = invocation.operands;
    paths.insert(paths.end(), invocation.files.begin(), invocation.files.end());
    if (paths.empty() && !has_request_flags(invocation) && !invocation.allow_empty) {
        throw CannotRun{
            "nothing to validate; give a file, a directory, - for standard input, or a request such as --gpu "
            "H100"};
    }
    report::Report report;
    Planner planner(invocation, report.diagnostics);
    planner.load_cluster();
    const Strings ignored = planner.ignored_rules(report.diagnostics);
    const spec::Settings settings = planner.site().settings();
    spec::Faults faults(settings, report.diagnostics);
    const cluster::Cluster* cluster = planner.cluster();
    const check::Premises premises{
        planner.site().catalog(), spec::read_stated_target(faults),
        cluster != nullptr ? cluster->resources() : Strings(),
        settings.has(Field::Namespace) ? settings.text(Field::Namespace) : "default"};

    Scan scan = scan_paths(expand_paths(paths, invocation.excluded), invocation, premises, ignored,
                           cluster != nullptr ? Applicants::Kept : Applicants::Dropped);
    if (cluster == nullptr && scan.configs.empty() && (invocation.together || invocation.require_fit)) {
        throw CannotRun{fmt::format("{} needs a snapshot; add --cluster FILE",
                                    invocation.together ? "--together" : "--require-fit")};
    }
    report.files = std::move(scan.files);
    report.documents = scan.objects;
    append(report.diagnostics, std::move(scan.diagnostics));
    check::check_links(scan.links, report.diagnostics);
    if (cluster != nullptr) {
        judge_manifests(*cluster, scan, invocation, premises.target, report);
    }
    std::size_t entries = 0;
    for (ConfigDocument& config : scan.configs) {
        entries += check_config(planner, invocation, std::move(config), report);
    }
    if (entries == 0 && !invocation.only.empty()) {
        report.diagnostics.push_back(diagnose(spec::unknown_name, {},
                                              "no workload or pool is named " + quote(invocation.only),
                                              "--only picks an entry of a config file"));
    } else if (entries == 0 && has_request_flags(invocation)) {
        check_command_line(planner, invocation, report);
    }
    if (scan.objects == 0 && !paths.empty() && !invocation.allow_empty && !has_errors(report.diagnostics)) {
        report.diagnostics.push_back(
            diagnose(check::no_objects, {}, "no Kubernetes object or config file was found",
                     "check the paths, or the command that feeds the pipe; --allow-empty lets this pass"));
    }
    if (cluster != nullptr && !cluster->snapshot().has_pods) {
        report.diagnostics.push_back(
            diagnose(cluster::usage_unknown, {},
                     "the snapshot has no pods, so usage is unknown and every node counts as empty",
                     std::string(cluster::snapshot_cure)));
    }
    settle(report, scan, invocation, ignored);
    const bool fails = std::ranges::any_of(
        report.diagnostics, [&](const Diagnostic& d) { return d.severity >= invocation.style.failing; });
    return {fails ? Status::Failed : Status::Passed,
            report::write(report, report::formats.find(invocation.output).value_or(report::Format::Text),
                          invocation.style)};
}

}  // namespace

Outcome validate(const Invocation& invocation) {
    return run_guarded([&] { return run(invocation); });
}

}  // namespace gpuspec::commands
