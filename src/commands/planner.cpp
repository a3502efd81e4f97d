#include "planner.hpp"

#include <set>

#include <fmt/core.h>

#include "gpuspec/check/check.hpp"
#include "gpuspec/cluster/rules.hpp"
#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::commands {
namespace {

using spec::Rank;
using spec::Section;

void add_configs(spec::Site& site, const std::string& path, Rank rank, const Invocation& invocation,
                 Diagnostics& diagnostics) {
    document::Decoded decoded = read_input(path, invocation);
    if (decoded.fault) {
        diagnostics.push_back(std::move(*decoded.fault));
        return;
    }
    for (spec::Config& config : spec::read_configs(decoded.source, diagnostics)) {
        site.add(std::move(config), rank, diagnostics);
    }
}

/// A flag for pools beside a workload's kind, or the reverse, would be ignored in silence.
void check_flags_apply(Job& job, Section section) {
    const bool has_template = job.settings.has(Field::Template);
    for (const spec::FieldInfo& row : spec::fields()) {
        const spec::Value value = job.settings.find(row.field);
        if (!value || row.field == Field::Kind || row.group == spec::Group::Target) {
            continue;
        }
        if (value.layer->rank == Rank::Flag &&
            (row.places & (section == Section::Pools ? spec::InPool : spec::InWorkload)) == 0) {
            job.faults.add(
                spec::conflicting_settings, value,
                fmt::format("{} describes a {}", value.name(),
                            section == Section::Pools ? "workload, not a pool" : "pool, not a workload"),
                section == Section::Pools ? "leave it out"
                                          : "leave it out, or choose a pool kind such as --kind node-pool");
        } else if (row.group == spec::Group::Template && !has_template) {
            job.faults.add(spec::conflicting_settings, value,
                           value.name() + " is about a template, and none is given",
                           "add " + job.faults.spell(Field::Template, "FILE"));
        }
    }
}

bool hardware_failed(const spec::Faults& faults) {
    constexpr std::array fields{Field::Gpu,         Field::Quantity, Field::Partition, Field::Key,
                                Field::Resource,    Field::Pool,     Field::Sharing,   Field::MaxClients,
                                Field::GpuMemory,   Field::Machine,  Field::Platform,  Field::Allocator,
                                Field::MigStrategy, Field::GpuLabel};
    return std::ranges::any_of(fields, [&](Field field) { return faults.failed(field); });
}

}  // namespace

Job::Job(const spec::Site& site, const spec::ConfigEntry* entry, Section section, Diagnostics& found,
         spec::Site::Flags flags)
    : Job(site.settings(entry, flags), found) {
    if (entry != nullptr && !entry->name().empty()) {
        faults.set_object((section == Section::Pools ? "Pool/" : "Workload/") + entry->name());
    }
    check_flags_apply(*this, section);
}

Planner::Planner(const Invocation& invocation, Diagnostics& diagnostics)
    : invocation_(invocation), site_(invocation.overrides) {
    Strings paths = invocation.configs;
    if (const auto found = paths.empty() && !invocation.no_config ? find_project_file() : std::nullopt) {
        paths.push_back(*found);
    }
    for (const std::string& path : paths) {
        add_configs(site_, path, Rank::ProjectTarget, invocation, diagnostics);
    }
}

void Planner::add_named_files(Diagnostics& diagnostics) {
    for (const std::string& path : invocation_.files) {
        add_configs(site_, path, Rank::FileTarget, invocation_, diagnostics);
    }
}

std::vector<std::optional<spec::ConfigEntry>> Planner::chosen(Section section,
                                                              Diagnostics& diagnostics) const {
    if (invocation_.files.empty() && invocation_.only.empty()) {
        return {std::nullopt};
    }
    std::vector<std::optional<spec::ConfigEntry>> entries;
    Strings names;
    for (spec::ConfigEntry& entry :
         site_.entries(section, invocation_.files.empty() ? Rank::ProjectTarget : Rank::FileTarget)) {
        names.push_back(entry.name());
        if (invocation_.only.empty() || entry.name() == invocation_.only) {
            entries.emplace_back(std::move(entry));
        }
    }
    if (entries.empty() && !has_errors(diagnostics)) {
        const Position file{.file = invocation_.files.empty() || invocation_.files.front() == "-"
                                        ? ""
                                        : invocation_.files.front()};
        const std::string_view noun = spec::sections[section];
        const std::string otherwise =
            !names.empty()              ? fmt::format("the {} are {}", noun, enumerate(names, "and"))
            : section == Section::Pools ? "add some, or leave out the pool kind"
                                        : "add some; pools need a pool kind, such as --kind node-pool";
        diagnostics.push_back(diagnose(spec::unknown_name, file,
                                       invocation_.only.empty() ? fmt::format("the file has no {}", noun)
                                                                : fmt::format("none of the {} is named {}",
                                                                              noun, quote(invocation_.only)),
                                       did_you_mean(invocation_.only, names, otherwise)));
    }
    return entries;
}

std::optional<platform::Resolution> Planner::resolve(Job& job) const {
    spec::Order order = site_.read_order(job.settings, job.faults, job.diagnostics);
    cluster::Learned learned;
    if (cluster_ && order.request.wants_accelerator && !hardware_failed(job.faults)) {
        learned = cluster::learn_target(*cluster_, order.request, site_.catalog(), job.faults);
        job.settings.add({Rank::Cluster, learned.settings});
    }
    spec::Target target = spec::read_target(job.faults, order.request);
    if (order.pool && !hardware_failed(job.faults)) {
        spec::check_against_pool(job.faults, order.request, target, *order.pool);
    }
    if (hardware_failed(job.faults) || (job.settings.has(Field::Pool) && !order.pool)) {
        return std::nullopt;
    }
    target.seen_products = std::move(learned.products);
    target.seen_taints = std::move(learned.taints);
    for (const kube::Taint& taint : order.pool ? platform::pool_taints(*order.pool) : kube::Taints()) {
        target.seen_taints.push_back(taint);
    }
    platform::Resolution resolution = platform::resolve(order.request, target, site_.catalog(), job.faults);
    order.explanation.insert(order.explanation.end(), learned.explanation.begin(), learned.explanation.end());
    order.explanation.push_back(fmt::format("target: platform {}, allocator {}",
                                            catalog::platforms[target.platform],
                                            spec::allocators[target.allocator]));
    resolution.explanation.insert(resolution.explanation.begin(), order.explanation.begin(),
                                  order.explanation.end());
    return job.faults.any() ? std::nullopt : std::optional(std::move(resolution));
}

std::optional<spec::Pool> Planner::read_pool(Job& job, std::optional<spec::Kind> kind) const {
    if (kind == spec::Kind::ResourceSlice || job.settings.is_on(Field::DynamicMig)) {
        job.settings.add({Rank::Fallback, Node::map({{"allocator", "dra"}})});
    }
    std::optional<spec::Pool> pool = spec::read_pool(job.faults, site_.catalog());
    if (pool) {
        platform::check_pool(*pool, job.faults);
    }
    return job.faults.any() ? std::nullopt : std::move(pool);
}

std::vector<cluster::Judgement> Planner::judge(const render::Objects& objects, Job& job) const {
    std::vector<cluster::Judgement> judgements;
    if (!cluster_ || job.faults.any()) {
        return judgements;
    }
    kube::Claims claims;
    for (const Node& object : objects) {
        if (kube::is_claim(object) || kube::is_claim_template(object)) {
            claims[kube::claim_key(object)] = kube::read_claim(object);
        }
    }
    const spec::StatedTarget target = spec::read_stated_target(job.faults);
    cluster::Judge judge(*cluster_, claims, target, cluster::Judge::Company::Alone);
    for (const Node& object : objects) {
        cluster::Applicant applicant =
            applicant_of(object, kube::find_pods(object), nullptr, kube::namespace_of(object),
                         job.settings.has(Field::Key) ? job.settings.text(Field::Key) : target.default_key);
        for (auto& pod : applicant.templates) {
            pod.position = job.settings.position();
        }
        std::ranges::move(judge.judge(applicant, job.diagnostics), std::back_inserter(judgements));
    }
    return judgements;
}

Strings Planner::ignored_rules(Diagnostics& diagnostics) const {
    Strings names = invocation_.ignored;
    const std::vector<spec::Value> in_files = site_.ignored_rules();
    if (names.empty() && in_files.empty()) {
        return names;
    }
    Strings known;
    for (const Rule* rule : all_rules()) {
        known.emplace_back(rule->name);
    }
    const auto cure = [&](const std::string& name) {
        return did_you_mean(name, known, "see 'gpuspec list-resources rules'");
    };
    for (const std::string& name : names) {
        if (!is_among(name, known)) {
            throw CannotRun{fmt::format("--ignore names no rule {}; {}", quote(name), cure(name))};
        }
    }
    for (const spec::Value& name : in_files) {
        if (!is_among(names.emplace_back(name->text()), known)) {
            diagnostics.push_back(diagnose(spec::unknown_name, name.position(),
                                           "unknown rule " + quote(name->text()), cure(name->text())));
        }
    }
    return names;
}

std::optional<spec::Kind> kind_flag(const spec::Site& site) {
    return spec::kinds.find(replace_all(to_lower(site.settings().text(Field::Kind)), "_", "-"));
}

bool has_request_flags(const Invocation& invocation) {
    return std::ranges::any_of(spec::fields(), [&](const spec::FieldInfo& row) {
        const auto has_it = [&](const spec::Layer& layer) {
            return layer.rank == Rank::Flag && layer.values.has(row.key);
        };
        return row.group != spec::Group::Target && row.field != Field::Namespace &&
               std::ranges::any_of(invocation.overrides, has_it);
    });
}

cluster::Applicant applicant_of(const Node& object, const std::vector<kube::PodView>& pods,
                                const Source* source, const std::string& namespace_name,
                                std::string_view default_key) {
    cluster::Applicant applicant{object["kind"].text(), namespace_name, kube::name_of(object)};
    for (const kube::PodView& pod : pods) {
        // A finding points at the first request for a device.
        std::optional<Offset> offset;
        for (const kube::Container& container : pod.containers) {
            for (const document::Entry* entry : container.amounts()) {
                offset = !offset && contains(entry->key, "/") ? entry->offset : offset;
            }
        }
        const Node& fallback = pod.field("resourceClaims").is_set() ? pod.field("resourceClaims")
                               : pod.spec->is_set()                 ? *pod.spec
                                                                    : object;
        applicant.templates.push_back(
            {cluster::demand_of(object, pod, namespace_name, default_key),
             source != nullptr ? source->position(offset.value_or(fallback.offset())) : Position()});
    }
    return applicant;
}

void tidy(Diagnostics& diagnostics, const Strings& files) {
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
        return !seen.insert(fmt::format("{}:{}:{}:{}:{}", d.position.file, d.position.line, d.position.column,
                                        d.rule->name, d.message))
                    .second;
    });
}

Outcome conclude(const Planner& planner, const Invocation& invocation, Outcome outcome) {
    const Strings ignored = planner.ignored_rules(outcome.diagnostics);
    // An error in the request itself leaves nothing sound to print, so it cannot be silenced.
    std::erase_if(outcome.diagnostics, [&](const Diagnostic& d) {
        return is_among(d.rule->name, ignored) &&
               (d.severity != Severity::Error || d.rule == &cluster::never_schedulable);
    });
    tidy(outcome.diagnostics);
    if (std::ranges::any_of(outcome.diagnostics,
                            [&](const Diagnostic& d) { return d.severity >= invocation.style.failing; })) {
        outcome.status = Status::Failed;
        outcome.output.clear();
        std::erase_if(outcome.diagnostics, [](const Diagnostic& d) { return d.severity == Severity::Note; });
    }
    return outcome;
}

}  // namespace gpuspec::commands
