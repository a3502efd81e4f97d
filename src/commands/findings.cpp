#include "findings.hpp"

#include <fmt/core.h>

#include "gpuspec/check/check.hpp"
#include "gpuspec/document/rules.hpp"

namespace gpuspec::commands {
namespace {

const Rule partly_checked({
    .name = "partly-checked",
    .severity = Severity::Note,
    .summary = "Some files of a directory could be checked only in part",
    .explanation =
        "They are templates, or have placeholders. This note stands for all of them, and `--explain` lists "
        "them.",
    .source = "gpuspec itself",
    .command = "validate .",
    .failing = "resources: {limits: {nvidia.com/gpu: $GPUS}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

bool is_fixed_error(const Diagnostic& diagnostic, const Policy& policy) {
    return policy.needs_sound_request && diagnostic.severity == Severity::Error &&
           diagnostic.rule != &verdict::never_schedulable;
}

bool is_silenced(const Diagnostic& diagnostic, const Policy& policy) {
    const auto is_ignored = [&](const Rule* rule) {
        return is_among(rule->name, policy.ignored) ||
               is_among(rule->name, diagnostic.object.ignored_rules) ||
               std::ranges::any_of(policy.ignored_by_path, [&](const PathIgnore& entry) {
                   return is_among(rule->name, entry.rules) && !diagnostic.position.file.empty() &&
                          entry.glob.matches(diagnostic.position.file);
               });
    };
    return !is_fixed_error(diagnostic, policy) &&
           (is_ignored(diagnostic.rule) || !std::ranges::all_of(diagnostic.causes, is_ignored));
}

Severity severity_of(const Diagnostic& diagnostic, const Policy& policy) {
    if (is_fixed_error(diagnostic, policy) ||
        (policy.requires_fit &&
         (diagnostic.rule == &verdict::cluster_busy || diagnostic.rule == &verdict::fit_unknown))) {
        return Severity::Error;
    }
    Severity severity = diagnostic.severity;
    for (const std::vector<Grade>* grades : {&policy.grades, &diagnostic.object.grades}) {
        for (const Grade& grade : *grades) {
            severity = grade.rule == diagnostic.rule ? grade.severity : severity;
        }
    }
    return severity;
}

bool tells_of_unchecked_part(const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::Note &&
           is_among(diagnostic.rule, std::array{&document::unrendered_template, &document::syntax_error,
                                                &check::unexpanded_placeholder});
}

void put_in_order(Diagnostics& diagnostics, const Strings& files) {
    std::map<std::string, std::size_t> order;
    for (const std::string& file : files) {
        order.emplace(file, order.size() + 1);
    }
    const auto place = [&](const Diagnostic& diagnostic) {
        const auto file = order.find(diagnostic.position.file);
        return std::tuple<std::size_t, const std::string&, int, int>(
            file == order.end() ? 0 : file->second, diagnostic.position.file, diagnostic.position.line,
            diagnostic.position.column);
    };
    std::ranges::stable_sort(diagnostics, {}, place);
    std::set<std::string> seen;
    std::erase_if(diagnostics, [&](const Diagnostic& d) {
        // An object of the cluster has no position to tell it by.
        const std::string object = d.object.position.file.empty() ? d.object.title() : "";
        return !seen.insert(fmt::format("{}:{}:{}:{}:{}:{}", d.position.file, d.position.line,
                                        d.position.column, object, d.rule->name, d.message))
                    .second;
    });
}

}  // namespace

void settle(Diagnostics& diagnostics, const Policy& policy, const Strings& files) {
    std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) { return is_silenced(diagnostic, policy); });
    for (Diagnostic& diagnostic : diagnostics) {
        diagnostic.severity = severity_of(diagnostic, policy);
    }
    put_in_order(diagnostics, files);
}

Strings merge_partial_notes(Diagnostics& diagnostics, const std::set<std::string>& files,
                            const Policy& policy) {
    Strings lines;
    std::set<std::string> partial;
    std::erase_if(diagnostics, [&](const Diagnostic& note) {
        const Position& at = note.position;
        if (!tells_of_unchecked_part(note) || !files.contains(at.file)) {
            return false;
        }
        partial.insert(at.file);
        lines.push_back(fmt::format("{}:{}:{}: {}", at.file, at.line, at.column, note.message));
        return true;
    });
    if (!partial.empty()) {
        Diagnostics note{diagnose(
            partly_checked, {},
            fmt::format("{} could be checked only in part, for templates or placeholders",
                        count_of(std::ssize(partial), "file")),
            "--explain lists them; for a full check, pipe in what helm template or envsubst makes of them")};
        note.front().object.position.file = *partial.begin();
        settle(note, policy);
        append(diagnostics, std::move(note));
    }
    return lines;
}

Status status_of(const Diagnostics& diagnostics, const Policy& policy) {
    const auto fails = [&](const Diagnostic& d) { return d.severity >= policy.failing; };
    return std::ranges::any_of(diagnostics, fails) ? Status::Failed : Status::Passed;
}

Outcome conclude(const spec::Site& site, const Invocation& invocation, Outcome outcome) {
    Policy policy = read_policy(site, invocation, outcome.diagnostics);
    policy.needs_sound_request = true;
    settle(outcome.diagnostics, policy);
    outcome.status = status_of(outcome.diagnostics, policy);
    if (outcome.status == Status::Failed) {
        outcome.output.clear();
        std::erase_if(outcome.diagnostics, [](const Diagnostic& d) { return d.severity == Severity::Note; });
    }
    return outcome;
}

}  // namespace gpuspec::commands
