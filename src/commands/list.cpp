#include <fmt/core.h>

#include "configs.hpp"
#include "findings.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/report/terminal.hpp"
#include "listings.hpp"
#include "snapshots.hpp"

namespace gpuspec::commands {
namespace {

using document::null_if_empty;

std::string show(const std::optional<spec::Amount>& amount) {
    if (!amount) {
        return "";
    }
    return amount->request.to_string() +
           (amount->request == amount->limit ? "" : ":" + amount->limit.to_string());
}

spec::Request request_of(const spec::Declaration& declaration, const spec::ResourceTag& tag,
                         const catalog::Catalog& catalog) {
    spec::Settings settings;
    settings.add(spec::instantiate(declaration, tag, catalog).layer);
    Diagnostics reported_already;
    spec::Faults faults(settings, reported_already);
    spec::Request request = spec::read_request(faults, catalog);
    if (!spec::mentions_accelerator(settings) && !request.machine) {
        request.quantity = 0;
    }
    return request;
}

std::string indented(std::string_view example) {
    const std::string text = whole_example(example);
    std::string lines;
    for (const std::string_view line : split(trim(text), '\n')) {
        lines += fmt::format("    {}\n", report::printable(line));
    }
    return lines;
}

std::string explain_rule(const Rule& rule) {
    const std::string_view command = rule.command == RuleText().command ? "" : rule.command;
    const std::string way(trim(fmt::format("{} {}", command, rule.flags)));
    return fmt::format("{} ({})\n\n{}.\n\n{}\nSource: {}\n\n{}Fails{}{}:\n\n{}\nPasses:\n\n{}", rule.name,
                       to_string(rule.severity), rule.summary, report::wrap(rule.explanation, 0), rule.source,
                       rule.fix.empty() ? "" : report::wrap(fmt::format("--fix: {}", rule.fix), 0) + "\n",
                       way.empty() ? "" : " with " + way,
                       rule.snapshot.empty() ? "" : " on a cluster with one GPU", indented(rule.failing),
                       indented(rule.passing));
}

Listing list_topic(Topic topic, const spec::Site& site, const Invocation& invocation, const Filter& filter,
                   Diagnostics& notes) {
    const catalog::Catalog& catalog = site.catalog();
    const auto of_cluster = [&](auto list, Extent extent = Extent::Verdicts) {
        const SharedCluster cluster = load_cluster(site, invocation, notes, extent);
        if (!cluster) {
            refuse_without_cluster(fmt::format("the topic {}", topics[topic]));
        }
        Listing listing = list(*cluster, catalog, filter);
        if (cluster->snapshot().lacks_nodes() && topic != Topic::Holders) {
            listing.if_empty = {"the user may not list the nodes", "the topic holders needs only the pods"};
        }
        return listing;
    };
    switch (topic) {
    case Topic::Gpus:
        return list_gpus(catalog, filter);
    case Topic::Partitions:
        return list_partitions(catalog, filter);
    case Topic::Machines:
        return list_machines(catalog, filter);
    case Topic::Named:
        return list_named(site, filter);
    case Topic::Platforms:
        return list_platforms(filter);
    case Topic::Rules:
        return list_rules(filter);
    case Topic::Cluster:
        return of_cluster(list_cluster, Extent::WaitingWork);
    case Topic::Pools:
        return of_cluster(list_pools);
    case Topic::Nodes:
        return of_cluster(list_nodes);
    case Topic::Holders:
        break;
    }
    return of_cluster(list_holders);
}

std::optional<Topic> read_topic(const Strings& operands) {
    if (operands.empty()) {
        return std::nullopt;
    }
    const auto topic = topics.find(operands.front());
    if (!topic) {
        throw CannotRun{
            fmt::format("unknown topic {}; {}", quote(operands.front()),
                        did_you_mean(operands.front(), topics.all(), "use " + enumerate(topics.all())))};
    }
    if (operands.size() > 2) {
        throw CannotRun{"list-resources takes a topic and one pattern; put quotes around a pattern with *"};
    }
    return topic;
}

Strings names_in(const Listing& listing) {
    Strings names;
    std::set<std::string_view> seen;
    for (const Node& item : listing.items.items()) {
        if (const std::string& name = item["name"].text(); seen.insert(name).second) {
            names.push_back(name);
        }
    }
    return names;
}

Outcome run(const Invocation& invocation) {
    const Strings& operands = invocation.operands;
    const std::optional<Topic> topic = read_topic(operands);
    Outcome outcome;
    const spec::Site site = load_site(invocation, outcome.diagnostics);
    Task task(site.settings(), outcome.diagnostics);
    const Filter filter{operands.size() == 2 ? operands.back() : "",
                        spec::read_request(task.faults, site.catalog()).models,
                        task.settings.text(Field::Namespace)};

    Node all;
    cluster::Explanation if_empty;
    const std::vector<Topic> listed = topic ? std::vector{*topic} : std::vector{Topic::Gpus, Topic::Named};
    for (const Topic each : listed) {
        Listing listing = list_topic(each, site, invocation, filter, outcome.diagnostics);
        if (invocation.output == "name") {
            for (const std::string& name : names_in(listing)) {
                outcome.output += report::printable_start(name) + "\n";
            }
        } else if (!listing.items.is_empty()) {
            outcome.output += (outcome.output.empty() ? "" : "\n") +
                              (listing.rows.empty() ? "" : report::to_table(listing.rows)) + listing.appendix;
        }
        if_empty = listing.if_empty;
        (topic ? all : all.edit(topics[each])) = std::move(listing.items);
    }
    if (invocation.output == "json" || invocation.output == "yaml") {
        outcome.output = invocation.output == "json" ? document::to_json(all) : document::to_yaml(all);
    } else if (outcome.output.empty()) {
        outcome.diagnostics.push_back(diagnose(platform::assumption, {}, if_empty.reason, if_empty.cure));
    }
    return conclude(site, invocation, std::move(outcome));
}

Node describe_named(const spec::ResourceTag& tag, const spec::Request& request) {
    Node devices = Node::map();
    for (const spec::Device& device : request.devices) {
        devices.set(device.key, Node::number(device.count));
    }
    return Node::map(
        {{"name", tag.name},
         {"base", tag.base},
         {"fraction", tag.fraction.to_string()},
         {"isFractional", Node::boolean(tag.is_fractional)},
         {"gpus", Node::flow_list(catalog::names_of(request.models))},
         {"quantity", Node::number(request.quantity)},
         {"partition", null_if_empty(request.partition)},
         {"cpu", null_if_empty(show(request.cpu))},
         {"memory", null_if_empty(show(request.memory))},
         {"disk", null_if_empty(show(request.disk))},
         {"devices", devices},
         {"machine", null_if_empty(request.machine_type)},
         {"platform", request.machine ? catalog::platforms[request.machine->platform] : Node::null()}});
}

/// The values of a setting that the catalog and the config files give.
Strings site_values(const spec::Site& site, Field field) {
    Diagnostics unreported;
    Task task(site.settings(), unreported);
    const catalog::Catalog& catalog = site.catalog();
    const Filter filter{"", spec::read_request(task.faults, catalog).models};
    Strings values;
    switch (field) {
    case Field::Gpu:
        return catalog.names();
    case Field::Partition:
        return names_in(list_partitions(catalog, filter));
    case Field::Resource:
        return names_in(list_named(site, {}));
    case Field::Machine:
        for (const catalog::Machine& machine : catalog::machines()) {
            if (filter.admits(catalog.find(machine.model))) {
                values.emplace_back(machine.name);
            }
        }
        return values;
    case Field::Pool:
        for (const spec::Rank rank : {spec::Rank::ProjectTarget, spec::Rank::FileTarget}) {
            for (const spec::ConfigEntry& pool : site.entries(spec::Section::Pools, rank)) {
                values.push_back(pool.name());
            }
        }
        return values;
    default:
        return values;
    }
}

}  // namespace

bool Filter::admits(std::string_view name) const {
    const bool is_glob = pattern.find_first_of("*?") != std::string::npos;
    return is_glob ? matches_glob(to_lower(pattern), to_lower(name))
                   : contains(to_lower(name), to_lower(pattern));
}

Listing list_named(const spec::Site& site, const Filter& filter) {
    Listing listing{{{"NAME", "GPU", "COUNT", "CPU", "MEMORY", "FRACTIONS", "ALIASES"}}};
    for (const spec::Declaration& declaration : site.resources().all()) {
        const std::size_t before = listing.items.items().size();
        const std::vector<spec::ResourceTag> tags = declaration.names();
        const spec::Request whole = request_of(declaration, tags.front(), site.catalog());
        for (const spec::ResourceTag& tag : tags) {
            if (!filter.admits(tag.name) ||
                !filter.admits(whole.models.empty() ? nullptr : whole.models.front())) {
                continue;
            }

            listing.items.push(describe_named(tag, request_of(declaration, tag, site.catalog())));
        }
        if (listing.items.items().size() > before) {
            Strings suffixes;
            for (const spec::Part& part : declaration.parts) {
                suffixes.push_back("_" + part.suffix);
            }
            const std::string gpu = whole.models.empty() ? "any" : join(catalog::names_of(whole.models), ",");
            listing.rows.push_back({declaration.base, whole.quantity > 0 ? gpu : "",
                                    whole.quantity > 0 ? std::to_string(whole.quantity) : "", show(whole.cpu),
                                    show(whole.memory), join(suffixes, " "), join(declaration.aliases, " ")});
        }
    }
    return listing;
}

Listing list_rules(const Filter& filter) {
    Listing listing{{{"NAME", "SEVERITY", "FIX", "SUMMARY"}}};
    const bool is_exact =
        std::ranges::any_of(all_rules(), [&](const Rule* rule) { return rule->name == filter.pattern; });
    for (const Rule* rule : all_rules()) {
        if (is_exact ? rule->name != filter.pattern : !filter.admits(rule->name)) {
            continue;
        }

        listing.rows.push_back({std::string(rule->name), std::string(to_string(rule->severity)),
                                rule->fix.empty() ? "" : "yes", std::string(rule->summary)});
        listing.items.push(
            Node::map({{"name", rule->name},
                       {"severity", to_string(rule->severity)},
                       {"summary", rule->summary},
                       {"explanation", rule->explanation},
                       {"source", rule->source},
                       {"rejectedByApiServer", Node::boolean(rule->proof == Proof::ApiServerRejects)},
                       {"fix", null_if_empty(rule->fix)},
                       {"command", rule->command},
                       {"flags", null_if_empty(rule->flags)},
                       {"snapshot", null_if_empty(rule->snapshot)},
                       {"failing", whole_example(rule->failing)},
                       {"passing", whole_example(rule->passing)}}));
        if (is_exact) {
            listing.rows.clear();
            listing.appendix = explain_rule(*rule);
        }
    }
    return listing;
}

Outcome list_resources(const Invocation& invocation) {
    return run_guarded([&] { return run(invocation); });
}

Strings known_values(const Invocation& invocation, spec::Field field) {
    Strings values =
        field == Field::Kind ? spec::kinds.all() : spec::choices_in(spec::info(field).placeholder);
    run_guarded([&] {
        Diagnostics unreported;
        std::ranges::move(site_values(load_site(invocation, unreported), field), std::back_inserter(values));
        return Outcome();
    });
    return values;
}

}  // namespace gpuspec::commands
