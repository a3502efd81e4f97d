#include "gpuspec/core/rule.hpp"

#include <algorithm>
#include <utility>

#include "gpuspec/core/suggest.hpp"

namespace gpuspec {
namespace {

/// The rules form a chain, so that defining them allocates nothing at start-up.
constinit const Rule* last_defined = nullptr;

}  // namespace

Rule::Rule(const RuleText& text) noexcept : RuleText(text), previous_(std::exchange(last_defined, this)) {}

const std::vector<const Rule*>& all_rules() {
    static const std::vector<const Rule*> all = [] {
        std::vector<const Rule*> list;
        for (const Rule* rule = last_defined; rule != nullptr; rule = rule->previous_) {
            list.push_back(rule);
        }
        std::ranges::sort(list, {}, &Rule::name);
        return list;
    }();
    return all;
}

const Rule* find_rule(std::string_view name) {
    const auto found = std::ranges::find(all_rules(), name, &Rule::name);
    return found == all_rules().end() ? nullptr : *found;
}

std::string cure_rule_name(std::string_view name) {
    Strings known;
    for (const Rule* rule : all_rules()) {
        known.emplace_back(rule->name);
    }
    return did_you_mean(name, known, "see 'gpuspec list-resources rules'");
}

std::string whole_example(std::string_view example) {
    const std::string pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: train\n";
    if (example.starts_with("resources:")) {
        return pod + "spec:\n  containers:\n  - name: main\n    image: example.com/train:1\n    " +
               std::string(example);
    }
    const bool is_whole = !example.starts_with("spec:") && !example.starts_with(' ');
    return (is_whole ? "" : pod) + std::string(example);
}

}  // namespace gpuspec
