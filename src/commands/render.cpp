#include <set>

#include <fmt/core.h>

#include "configs.hpp"
#include "findings.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/render/template.hpp"
#include "gpuspec/spec/rules.hpp"
#include "object_writer.hpp"
#include "rendering.hpp"
#include "snapshots.hpp"

namespace gpuspec::commands {
namespace {

using spec::Kind;
using spec::Section;

const render::PoolFormat* find_format(const render::PoolKind& kind, std::string_view name) {
    const auto found = std::ranges::find(kind.formats, name, &render::PoolFormat::name);
    return found == kind.formats.end() ? nullptr : &*found;
}

std::string_view title_of(const render::PoolKind& kind) {
    return catalog::platform_titles[kind.platform.value_or(spec::Platform())];
}

ObjectWriter writer_for(const std::string& format) {
    Strings titles;
    for (const render::PoolKind* kind : render::pool_kinds()) {
        if (find_format(*kind, format) != nullptr) {
            titles.emplace_back(title_of(*kind));
        }
    }
    if (!titles.empty()) {
        throw CannotRun{fmt::format("-o {} is for --kind {} on {}; this output is yaml or json", format,
                                    spec::kinds[Kind::NodePool], enumerate(titles))};
    }
    return ObjectWriter(format == "json" ? ObjectWriter::Format::Json : ObjectWriter::Format::Yaml);
}

std::string write_objects(const render::Objects& objects, const std::string& format) {
    ObjectWriter writer = writer_for(format);
    std::ranges::for_each(objects, [&](const Node& object) { writer.add(object); });
    return std::move(writer).finish();
}

/// Two entries of one name would overwrite each other in the cluster.
void check_unique(const render::Objects& objects, Diagnostics& diagnostics) {
    std::map<std::string, const Node*> seen;
    for (const Node& object : objects) {
        const auto [first, is_new] =
            seen.emplace(kube::namespace_of(object) + "/" + kube::title_of(object), &object);
        if (!is_new && (*first->second != object || object["kind"].text() != "ResourceClaimTemplate")) {
            diagnostics.push_back(diagnose(spec::duplicate_name, {},
                                           "two entries render " + kube::title_of(object),
                                           "give each its own name"));
        }
    }
}

/// Where there is no template. `entry` is that of a config file, if any.
void refuse_changing_flag(const Invocation& invocation, const spec::ConfigEntry* entry = nullptr) {
    if (const std::string_view flag = changing_flag(invocation); !flag.empty()) {
        throw CannotRun{
            entry != nullptr
                ? fmt::format(
                      "{} is for templates, and the workload {} has none; pick another with --only NAME",
                      flag, quote(entry->name()))
                : fmt::format("{} is for existing manifests; name them with --template PATH, or leave it out",
                              flag)};
    }
}

/// Returns the files of the templates.
std::vector<FileChange> render_workloads(const spec::Site& site, const Invocation& invocation,
                                         Outcome& outcome) {
    const SharedCluster cluster = load_cluster(site, invocation, outcome.diagnostics);
    Resolver resolver(site, cluster.get());
    const auto judge = make_judge(cluster.get(), invocation);
    const bool prints_objects =
        !invocation.output.empty() && invocation.output != "yaml" && invocation.output != diff_format;
    render::Objects objects;
    render::Objects made;
    Strings streams;
    Encoding encoding;
    std::vector<FileChange> files;
    for (const auto& entry : chosen_entries(site, invocation, Section::Workloads, outcome.diagnostics)) {
        Task task(site, entry ? &*entry : nullptr, Section::Workloads, outcome.diagnostics);
        if (!task.settings.has(Field::Template)) {
            refuse_changing_flag(invocation, entry ? &*entry : nullptr);
        }
        Rendered rendered = render_workload(resolver, invocation,
                                            prints_objects || judge ? Keeping::Objects : Keeping::Text, task);
        judge_rendered(judge.get(), site.catalog(), rendered.objects, task);
        if (!task.settings.has(Field::Template)) {
            rendered.yaml = document::to_yaml_stream(rendered.objects);
            made.insert(made.end(), rendered.objects.begin(), rendered.objects.end());
        }
        // A stream that is all one file keeps that file's encoding.
        encoding = streams.empty() ? rendered.encoding : Encoding();
        streams.push_back(std::move(rendered.yaml));
        std::ranges::move(rendered.files, std::back_inserter(files));
        std::ranges::move(rendered.objects, std::back_inserter(objects));
        std::ranges::move(rendered.explanation, std::back_inserter(outcome.explanation));
    }
    if (!has_errors(outcome.diagnostics)) {
        check_unique(made, outcome.diagnostics);
    }
    if (invocation.output == diff_format) {
        outcome.output = diff_of(files);
    } else if (prints_objects) {
        outcome.output = write_objects(objects, invocation.output);
    } else {
        outcome.output = document::encode(render::join_streams(std::move(streams)), encoding);
    }
    return files;
}

/// The pools of one output.
struct PoolOutput {
    std::vector<spec::Pool> pools;
    std::vector<const render::PoolKind*> kinds;
    render::Objects objects;
    std::vector<std::size_t>
        ends;  ///< For each pool, how many of those come before the objects of its nodes.
};

std::string write_node_by_node(const PoolOutput& output, const std::string& format) {
    ObjectWriter writer = writer_for(format);
    std::size_t written = 0;
    for (std::size_t index = 0; index < output.pools.size(); ++index) {
        for (; written < output.ends[index]; ++written) {
            writer.add(output.objects[written]);
        }
        const spec::Pool& pool = output.pools[index];
        for (std::int64_t node = 0; node < pool.nodes; ++node) {
            const std::size_t before = writer.size();
            std::ranges::for_each(output.kinds.front()->of_node(pool, node),
                                  [&](const Node& object) { writer.add(object); });
            // Later nodes have longer names.
            if (node == 1) {
                writer.expect((writer.size() - before) *
                              static_cast<std::size_t>(pool.nodes + pool.nodes / 8));
            }
        }
    }
    return std::move(writer).finish();
}

std::string write_pools(const PoolOutput& output, const std::string& format) {
    if (!output.kinds.empty() && output.kinds.front()->of_node != nullptr) {
        return write_node_by_node(output, format);
    }
    if (std::ranges::all_of(output.kinds,
                            [](const render::PoolKind* kind) { return kind->formats.empty(); })) {
        return write_objects(output.objects, format);
    }
    if (output.kinds.size() > 1) {
        throw CannotRun{fmt::format("pools for {} and {} cannot share one output; pick one with --only NAME",
                                    title_of(*output.kinds[0]), title_of(*output.kinds[1]))};
    }
    const render::PoolKind& kind = *output.kinds.front();
    if (const render::PoolFormat* chosen = format.empty() ? kind.formats.data() : find_format(kind, format)) {
        return chosen->write(output.pools);
    }
    Strings names;
    for (const render::PoolFormat& each : kind.formats) {
        names.emplace_back(each.name);
    }
    throw CannotRun{
        fmt::format("a node pool on {} has no form {}; use -o {}", title_of(kind), format, enumerate(names))};
}

void render_pools(const spec::Site& site, const Invocation& invocation, Kind kind, Outcome& outcome) {
    PoolOutput output;
    Diagnostics inapplicable;
    std::set<std::string> names;
    const auto flags = render::gathers_pools(kind) ? spec::Site::Flags::AllButName : spec::Site::Flags::All;
    for (const auto& entry : chosen_entries(site, invocation, Section::Pools, outcome.diagnostics)) {
        Task task(site, entry ? &*entry : nullptr, Section::Pools, outcome.diagnostics,
                  entry ? flags : spec::Site::Flags::All);
        const std::optional<spec::Pool> pool = read_pool(site, task, kind);
        if (!pool) {
            continue;
        }
        const render::PoolKind* row = render::find_pool_kind(kind, *pool);
        if (row == nullptr) {
            spec::Faults faults(task.settings, inapplicable);
            render::refuse_kind(kind, *pool, faults);
        } else if (const std::string name = platform::platform_name(*pool);
                   !names.insert(pool->name).second || (name != pool->name && !names.insert(name).second)) {
            task.faults.add(spec::duplicate_name, Field::Name, "two pools are named " + name,
                            "give each its own name");
        } else {
            append_unique(output.kinds, row);
            row->add(output.pools.emplace_back(*pool), output.objects, task.faults);
            output.ends.push_back(output.objects.size());
        }
    }
    // Among several pools, those that the kind does not suit are only left out.
    for (Diagnostic& diagnostic : inapplicable) {
        outcome.diagnostics.emplace_back(std::move(diagnostic)).severity =
            output.pools.empty() ? Severity::Error : Severity::Note;
    }
    if (!has_errors(outcome.diagnostics) && render::gathers_pools(kind)) {
        Task whole(site.settings(), outcome.diagnostics);
        output.kinds.front()->gather(output.pools, output.objects, whole.faults);
    }
    if (!has_errors(outcome.diagnostics)) {
        outcome.output = write_pools(output, invocation.output);
    }
}

/// A flag that describes something else would be ignored in silence.
void check_snapshot_flags(const Invocation& invocation) {
    for (const spec::FieldInfo& row : spec::fields()) {
        if (row.group != spec::Group::Target && row.field != Field::Kind && row.field != Field::Namespace &&
            has_flag(invocation, row)) {
            throw CannotRun{fmt::format("{} has no meaning for a snapshot; leave it out",
                                        row.flag.empty() ? "a command" : row.flag)};
        }
    }
}

Outcome run(const Invocation& invocation) {
    if (invocation.write && invocation.output == diff_format) {
        throw CannotRun{"--write changes the files, and -o diff only shows how; give one of the two"};
    }
    Outcome outcome;
    std::vector<FileChange> files;
    const spec::Site site = load_site(invocation, outcome.diagnostics);
    if (kind_flag(site) == Kind::Snapshot) {
        refuse_changing_flag(invocation);
        check_snapshot_flags(invocation);
        outcome.output = write_snapshot(site, invocation, outcome.diagnostics);
    } else if (const auto kind = pool_kind_flag(site)) {
        refuse_changing_flag(invocation);
        render_pools(site, invocation, *kind, outcome);
    } else if (check_kind_flag(site, outcome.diagnostics)) {
        files = render_workloads(site, invocation, outcome);
    }
    outcome = conclude(site, invocation, std::move(outcome));
    if (invocation.write && outcome.status == Status::Passed) {
        outcome.output.clear();
        write_files(files);
    }
    return outcome;
}

}  // namespace

Outcome render(const Invocation& invocation) {
    return run_guarded([&] { return run(invocation); });
}

}  // namespace gpuspec::commands
