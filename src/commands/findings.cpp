#include "findings.hpp"

#include <set>

#include <fmt/core.h>

#include "files.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::commands {
namespace {

bool is_silenced(const Diagnostic& diagnostic, const Policy& policy) {
    const auto is_ignored = [&](const Rule* rule) {
        return is_among(rule->name, policy.ignored) || is_among(rule->name, diagnostic.object.ignored_rules);
    };
    if (policy.needs_sound_request && diagnostic.severity == Severity::Error &&
        diagnostic.rule != &verdict::never_schedulable) {
        return false;
    }
    return is_ignored(diagnostic.rule) || !std::ranges::all_of(diagnostic.causes, is_ignored);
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

Strings ignored_rules(const spec::Site& site, const Invocation& invocation, Diagnostics& diagnostics) {
    Strings names = invocation.ignored;
    for (const std::string& name : names) {
        if (find_rule(name) == nullptr) {
            throw CannotRun{fmt::format("--ignore names no rule {}; {}", quote(name), cure_rule_name(name))};
        }
    }
    for (const spec::Value& name : site.ignored_rules()) {
        if (find_rule(names.emplace_back(name->text())) == nullptr) {
            diagnostics.push_back(diagnose(spec::unknown_name, name.position(),
                                           "unknown rule " + quote(name->text()),
                                           cure_rule_name(name->text())));
        }
    }
    return names;
}

void settle(Diagnostics& diagnostics, const Policy& policy, const Strings& files) {
    std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) { return is_silenced(diagnostic, policy); });
    for (Diagnostic& diagnostic : diagnostics) {
        if (policy.requires_fit &&
            (diagnostic.rule == &verdict::cluster_busy || diagnostic.rule == &verdict::fit_unknown)) {
            diagnostic.severity = Severity::Error;
        }
    }
    put_in_order(diagnostics, files);
}

Status status_of(const Diagnostics& diagnostics, const Invocation& invocation) {
    const auto fails = [&](const Diagnostic& d) { return d.severity >= invocation.style.failing; };
    return std::ranges::any_of(diagnostics, fails) ? Status::Failed : Status::Passed;
}

Outcome conclude(const spec::Site& site, const Invocation& invocation, Outcome outcome) {
    settle(outcome.diagnostics,
           {.ignored = ignored_rules(site, invocation, outcome.diagnostics), .needs_sound_request = true});
    outcome.status = status_of(outcome.diagnostics, invocation);
    if (outcome.status == Status::Failed) {
        outcome.output.clear();
        std::erase_if(outcome.diagnostics, [](const Diagnostic& d) { return d.severity == Severity::Note; });
    }
    return outcome;
}

}  // namespace gpuspec::commands
