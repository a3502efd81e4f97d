#include <fmt/core.h>

#include "baseline.hpp"
#include "check_settings.hpp"
#include "configs.hpp"
#include "findings.hpp"
#include "fixing.hpp"
#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/verdict/waiting.hpp"
#include "rendering.hpp"

namespace gpuspec::commands {
namespace {

const Rule no_objects({
    .name = "no-objects",
    .summary = "A run found nothing to check",
    .explanation =
        "A command that fails in front of a pipe must not make the check pass. `--allow-empty` is for commit "
        "hooks.",
    .source = "gpuspec itself",
    .failing = "# nothing\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule usage_unknown({
    .name = "usage-unknown",
    .severity = Severity::Note,
    .summary = "The snapshot has no pods, so every node counts as empty",
    .explanation = "`never` still holds, but `fits` may be `busy` in the real cluster. Save the pods too.",
    .source = "gpuspec itself",
    .command = "validate --cluster -",
    .flags = "--quantity 1",
    .failing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n",
    .passing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: other}\n"
               "spec: {nodeName: gpu-a, containers: [{name: main}]}\n",
});

/// Each cause is told once: a verdict adds nothing to an error, and a shared node nothing to a shared key.
void link_to_causes(Diagnostics& of_verdicts, const Diagnostics& of_checks) {
    std::multimap<decltype(ObjectRef().identity()), const Diagnostic*> by_object;
    for (const Diagnostic& diagnostic : of_checks) {
        if (diagnostic.causes.empty()) {
            by_object.emplace(diagnostic.object.identity(), &diagnostic);
        }
    }
    for (Diagnostic& diagnostic : of_verdicts) {
        for (auto [entry, end] = by_object.equal_range(diagnostic.object.identity()); entry != end; ++entry) {
            const Diagnostic& earlier = *entry->second;
            if (earlier.severity == Severity::Error ||
                (earlier.rule == diagnostic.rule && earlier.position.line == diagnostic.position.line)) {
                diagnostic.causes.push_back(earlier.rule);
            }
        }
    }
}

void allow_several_mps_replicas(std::vector<verdict::Workload>& workloads) {
    for (verdict::Workload& workload : workloads) {
        for (verdict::PodSet& pod_set : workload.pod_sets) {
            pod_set.pod.may_take_several_replicas = true;
        }
    }
}

void judge_manifests(verdict::Judge& judge, const Scan& scan, const Invocation& invocation,
                     const check::Premises& premises, report::Report& report) {
    const auto on_progress = [&](std::size_t done) {
        if (invocation.on_progress) {
            invocation.on_progress("workloads", done, scan.workloads.size());
        }
    };
    Diagnostics found;
    const kube::Claims claims = scan.links.certain_claims();
    std::ranges::move(
        judge.judge(scan.workloads,
                    {premises.catalog, claims, scan.definitions, premises.target, on_progress}, found),
        std::back_inserter(report.workloads));
    check::fix_renamed_keys(scan.links, judge.cluster(), report.workloads, found);
    link_to_causes(found, report.diagnostics);
    append(report.diagnostics, std::move(found));
}

/// `only` is a namespace, or empty for all.
void judge_waiting(verdict::Judge& judge, const std::string& only, const Scan& scan,
                   const Invocation& invocation, const check::Premises& premises, report::Report& report) {
    const cluster::SavedKinds& saved = judge.cluster().snapshot().objects.saved;
    const std::vector<verdict::Workload> waiting =
        verdict::find_waiting(judge.cluster(), only, premises.target.default_key);
    const bool sees_pods = saved.has(cluster::ObjectKind::Pod, only) ||
                           (only.empty() && !saved.namespaces_of(cluster::ObjectKind::Pod).empty());
    if (!sees_pods && waiting.empty()) {
        throw CannotRun{
            fmt::format("--pending needs the pods{}, and {}", only.empty() ? "" : " of " + quote(only),
                        saved.is_refused(cluster::ObjectKind::Pod)
                            ? "the user may not list them; name a namespace of yours with --namespace"
                            : "the snapshot has none; " + std::string(cluster::snapshot_cure))};
    }
    const auto on_progress = [&](std::size_t done) {
        if (invocation.on_progress) {
            invocation.on_progress("waiting work", done, waiting.size());
        }
    };
    const kube::Claims none;
    const std::vector<verdict::Judgement> rows =
        judge.judge_waiting(waiting, {premises.catalog, none, scan.definitions, premises.target, on_progress},
                            report.diagnostics);
    std::set<decltype(ObjectRef().identity())> owners;
    for (const verdict::Judgement& row : rows) {
        owners.insert(row.object.identity());
    }
    report.waiting = std::ssize(owners);
    report.workloads.insert(report.workloads.end(), rows.begin(), rows.end());
}

/// Whether the template needs one of the pools that are defined, and can do with no other.
bool needs_defined_pool(const verdict::PodSet& pod_set, const cluster::Objects& pools) {
    return std::ranges::any_of(autoscale::pool_labels(), [&](const autoscale::PoolLabel& label) {
        const Strings names = label.names_in(pod_set.pod.selection);
        return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
            const auto found = pools.all().find({label.kind, "", name});
            return found != pools.all().end() && found->second.state == cluster::Objects::State::Sound;
        });
    });
}

/// Without a snapshot, the pools of the input are all that is known of the cluster.
void judge_against_own_pools(Scan& scan, const Invocation& invocation, const check::Premises& premises,
                             report::Report& report) {
    scan.definitions = scan.definitions.of_pools();
    for (verdict::Workload& workload : scan.workloads) {
        std::erase_if(workload.pod_sets, [&](const verdict::PodSet& pod_set) {
            return !needs_defined_pool(pod_set, scan.definitions);
        });
    }
    std::erase_if(scan.workloads,
                  [](const verdict::Workload& workload) { return !workload.wants_accelerator(); });
    const SharedCluster cluster =
        scan.workloads.empty() ? nullptr : with_input_pools(nullptr, scan.definitions);
    if (const auto judge = make_judge(cluster.get(), invocation)) {
        judge_manifests(*judge, scan, invocation, premises, report);
    }
}

void check_settings(const spec::Site& site, const Judging& judging, const Invocation& invocation,
                    std::vector<ConfigDocument> configs, report::Report& report) {
    std::size_t entries = 0;
    for (ConfigDocument& config : configs) {
        entries += check_config(site, judging, invocation, std::move(config), report);
    }
    if (entries == 0 && !invocation.only.empty()) {
        report.diagnostics.push_back(diagnose(spec::unknown_name, {},
                                              "no workload or pool is named " + quote(invocation.only),
                                              "--only picks an entry of a config file"));
    } else if (entries == 0 && has_request_flags(invocation)) {
        check_command_line(site, judging, invocation, report);
    }
}

void report_emptiness(Diagnostics& diagnostics) {
    Diagnostic empty =
        diagnose(no_objects, {}, "no Kubernetes object or config file was found",
                 "check the paths, or the command that feeds the pipe; --allow-empty lets this pass");
    for (const Diagnostic& earlier : diagnostics) {
        if (earlier.severity == Severity::Error) {
            append_unique(empty.causes, earlier.rule);
        }
    }
    diagnostics.push_back(std::move(empty));
}

void check_usage(const cluster::Snapshot& snapshot, const spec::Settings& settings,
                 Diagnostics& diagnostics) {
    if (snapshot.has_pods || snapshot.lacks_nodes()) {
        return;
    }
    diagnostics.push_back(
        snapshot.objects.saved.is_refused(cluster::ObjectKind::Pod)
            ? diagnose(usage_unknown, {}, "what the pods that the user may not list hold counts as free",
                       "a verdict fits may therefore be busy in the real cluster")
            : diagnose(usage_unknown, {},
                       "the snapshot has no pods, so usage is unknown and every node counts as empty",
                       std::string(cluster::snapshot_cure)));
    if (const std::vector<spec::Value> files = settings.items(Field::Cluster);
        !files.empty() && files.front()->text() != "-") {
        diagnostics.back().object.position.file = path_of(files.front());
    }
}

bool shows_all_keys(const cluster::Cluster& cluster) {
    return !cluster.scaling().hidden && cluster.snapshot().classes.empty() &&
           !cluster.snapshot().lacks_nodes();
}

/// What a run loads once, however often it reads its inputs.
struct Run {
    const Invocation& invocation;
    const spec::Site& site;
    const spec::Settings& settings;
    const Diagnostics& of_loading;
    const Policy& policy;
    const Baseline& baseline;
    const check::Premises& premises;
    SharedCluster cluster;
    std::vector<InputPath> inputs;
    bool needs_objects = false;
};

report::Report examine(const Run& run, const HeldInputs& held) {
    const Invocation& invocation = run.invocation;
    const check::Premises& premises = run.premises;
    SharedCluster cluster = run.cluster;
    const std::string stated_namespace = run.settings.text(Field::Namespace);
    const std::string home = cluster ? cluster->snapshot().default_namespace() : "default";
    const std::string default_namespace = stated_namespace.empty() ? home : stated_namespace;
    Scan scan = scan_paths(run.inputs, invocation, {premises, held, default_namespace, cluster != nullptr});
    report::Report report{.diagnostics = run.of_loading};
    if (!cluster && scan.configs.empty() && (invocation.together || invocation.require_fit)) {
        refuse_without_cluster(invocation.together ? "--together" : "--require-fit");
    }
    report.files = std::move(scan.files);
    report.documents = scan.objects;
    report.skipped = scan.skipped;
    append(report.diagnostics, std::move(scan.diagnostics));
    check::check_links(scan.links, cluster.get(), scan.definitions, report.diagnostics);

    if (scan.links.allows_several_mps_replicas) {
        allow_several_mps_replicas(scan.workloads);
    }
    if (cluster) {
        cluster = with_input_pools(cluster, scan.definitions);
    } else {
        judge_against_own_pools(scan, invocation, premises, report);
    }
    const auto judge = make_judge(cluster.get(), invocation);
    if (invocation.pending) {
        judge_waiting(*judge, stated_namespace, scan, invocation, premises, report);
    }
    if (judge) {
        judge_manifests(*judge, scan, invocation, premises, report);
    }
    check_settings(run.site, {cluster, judge.get()}, invocation, std::move(scan.configs), report);
    if (report.documents == 0 && !scan.has_loose_settings && run.needs_objects) {
        report_emptiness(report.diagnostics);
    }
    if (cluster) {
        check_usage(cluster->snapshot(), run.settings, report.diagnostics);
    }
    return report;
}

Pass read_inputs(const Run& run, const HeldInputs& held) {
    Pass pass{examine(run, held)};
    report::Report& report = pass.report;
    settle(report.diagnostics, run.policy, report.files);
    std::set<std::string> unnamed;
    for (const InputPath& input : run.inputs) {
        if (!input.was_named) {
            unnamed.insert(input.path);
        }
    }
    pass.partly_checked = merge_partial_notes(report.diagnostics, unnamed, run.policy);
    // A baseline must not let a run pass that has read nothing.
    if (std::ranges::count(report.diagnostics, &no_objects, &Diagnostic::rule) == 0) {
        report.baselined = run.baseline.remove_known(report.diagnostics);
    }
    pass.changes = settle_fixes(report.diagnostics, run.invocation);
    return pass;
}

Outcome report_on(Pass pass, const Run& run) {
    report::Style style = run.invocation.style;
    style.failing = run.policy.failing;
    const report::Format format = report::formats.find(run.invocation.output).value_or(report::Format::Text);
    return {.status = status_of(pass.report.diagnostics, run.policy),
            .output = report::write(pass.report, format, style),
            .explanation = std::move(pass.partly_checked)};
}

std::string describe_extent(const Fixed& fixed) {
    return count_of(fixed.count, "finding") +
           (fixed.changes.empty() ? "" : " in " + count_of(std::ssize(fixed.changes), "file"));
}

/// The files stay as they are, so the status and the findings are those of a plain run.
Outcome show_fixes(const Run& run) {
    const HeldInputs held = hold_streams(run.inputs, run.invocation);
    const Pass first = read_inputs(run, held);
    const Fixed fixed = fix_all(first, held, std::bind_front(read_inputs, std::cref(run)));
    Outcome outcome{.status = status_of(first.report.diagnostics, run.policy),
                    .output = diff_of(fixed.changes),
                    .explanation = first.partly_checked,
                    .remark = fixed.changes.empty() ? "" : "--fix would fix " + describe_extent(fixed)};
    std::ranges::copy_if(first.report.diagnostics, std::back_inserter(outcome.diagnostics),
                         [](const Diagnostic& finding) { return !finding.fix; });
    return outcome;
}

Outcome make_fixes(const Run& run) {
    const HeldInputs held = hold_streams(run.inputs, run.invocation);
    Fixed fixed = fix_all(read_inputs(run, held), held, std::bind_front(read_inputs, std::cref(run)));
    Outcome outcome = report_on(std::move(fixed.last), run);
    outcome.remark = "fixed " + describe_extent(fixed);
    write_files(fixed.changes);
    return outcome;
}

Strings paths_to_read(const Invocation& invocation) {
    Strings paths = invocation.operands;
    paths.insert(paths.end(), invocation.files.begin(), invocation.files.end());
    if (paths.empty() && !has_request_flags(invocation) && !invocation.allow_empty && !invocation.pending) {
        throw CannotRun{
            "nothing to validate; give a file, a directory, - for standard input, a request such as --gpu "
            "H100, or --pending for the cluster's own waiting work"};
    }
    if (invocation.fix && is_among("-", paths)) {
        throw CannotRun{
            "--fix cannot change standard input; name a file or a directory, or use -o diff alone"};
    }
    return paths;
}

Outcome load_and_run(const Invocation& invocation) {
    const Strings paths = paths_to_read(invocation);
    const Baseline baseline(invocation);
    Diagnostics found;
    const spec::Site site = load_project(invocation, found);
    const SharedCluster cluster =
        load_cluster(site, invocation, found, invocation.pending ? Extent::WaitingWork : Extent::Verdicts);
    if (invocation.pending && !cluster) {
        refuse_without_cluster("--pending");
    }
    Policy policy = read_policy(site, invocation, found);
    // These notes go with the output of `render`, which is not shown here.
    policy.ignored.emplace_back(platform::assumption.name);

    Task whole(site.settings(), found);
    check::Premises premises{site.catalog(), spec::read_stated_target(whole.faults)};
    if (cluster) {
        premises.advertised = cluster->resources();
        premises.advertises_all = shows_all_keys(*cluster);
        premises.nodes = cluster->nodes();
    }
    const Run run{.invocation = invocation,
                  .site = site,
                  .settings = whole.settings,
                  .of_loading = found,
                  .policy = policy,
                  .baseline = baseline,
                  .premises = premises,
                  .cluster = cluster,
                  .inputs = expand_paths(paths, policy.excluded),
                  .needs_objects = !paths.empty() && !invocation.allow_empty};
    if (invocation.output == diff_format) {
        return show_fixes(run);
    }
    return invocation.fix ? make_fixes(run) : report_on(read_inputs(run, {}), run);
}

}  // namespace

Outcome validate(const Invocation& invocation) {
    return run_guarded([&] { return load_and_run(invocation); });
}

}  // namespace gpuspec::commands
