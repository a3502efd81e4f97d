#include "policy.hpp"

#include <fmt/core.h>

#include "files.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::commands {
namespace {

using document::Node;

void add_config(const spec::Config& config, Policy& policy, Diagnostics& diagnostics) {
    const auto find = [&](const std::string& name, Offset offset) {
        const Rule* rule = find_rule(name);
        if (rule == nullptr) {
            diagnostics.push_back(diagnose(spec::unknown_name, config.source->position(offset),
                                           "unknown rule " + quote(name), cure_rule_name(name)));
        }
        return rule;
    };
    const auto add_names = [&](const Node& list, Strings& names) {
        for (const Node& name : list.items()) {
            find(names.emplace_back(name.text()), name.offset());
        }
    };
    const Node& rules = config.root["rules"];
    add_names(rules["ignore"], policy.ignored);
    for (const Node& entry : rules["paths"].items()) {
        policy.ignored_by_path.push_back({Glob(entry["glob"].text(), config.source->name())});
        add_names(entry["ignore"], policy.ignored_by_path.back().rules);
    }
    for (const document::Entry& grade : rules["severity"].entries()) {
        if (const Rule* rule = find(grade.key, grade.offset)) {
            policy.grades.push_back({rule, severities.find(grade.value.text()).value_or(rule->severity)});
        }
    }
    for (const Node& pattern : config.root["exclude"].items()) {
        policy.excluded.emplace_back(pattern.text(), config.source->name());
    }
    if (config.root.has("strict")) {
        policy.failing = config.root["strict"].is_true() ? Severity::Warning : Severity::Error;
    }
}

}  // namespace

Policy read_policy(const spec::Site& site, const Invocation& invocation, Diagnostics& diagnostics) {
    Policy policy{.ignored = invocation.ignored, .requires_fit = invocation.require_fit};
    for (const std::string& name : policy.ignored) {
        if (find_rule(name) == nullptr) {
            throw CannotRun{fmt::format("--ignore names no rule {}; {}", quote(name), cure_rule_name(name))};
        }
    }
    for (const std::string& pattern : invocation.excluded) {
        policy.excluded.emplace_back(pattern);
    }
    for (const spec::Config* config : site.configs()) {
        add_config(*config, policy, diagnostics);
    }
    if (invocation.strict) {
        policy.failing = *invocation.strict ? Severity::Warning : Severity::Error;
    }
    return policy;
}

}  // namespace gpuspec::commands
