#include "task.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/pools.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::commands {
namespace {

using spec::Rank;
using spec::Section;

/// A flag for pools beside a workload's kind, or the reverse, would be ignored in silence.
void check_flags_apply(Task& task, Section section) {
    const bool has_template = task.settings.has(Field::Template);
    for (const spec::FieldInfo& row : spec::fields()) {
        const spec::Value value = task.settings.find(row.field);
        if (!value || row.field == Field::Kind || row.group == spec::Group::Target) {
            continue;
        }
        if (value.layer->rank == Rank::Flag &&
            (row.places & (section == Section::Pools ? spec::InPool : spec::InWorkload)) == 0) {
            task.faults.add(
                spec::conflicting_settings, value,
                fmt::format("{} describes a {}", value.name(),
                            section == Section::Pools ? "workload, not a pool" : "pool, not a workload"),
                section == Section::Pools ? "leave it out"
                                          : "leave it out, or choose a pool kind such as --kind node-pool");
        } else if (row.group == spec::Group::Template && !has_template) {
            task.faults.add(spec::conflicting_settings, value,
                            value.name() + " is about a template, and none is given",
                            "add " + task.faults.spell(Field::Template, "PATH"));
        }
    }
}

}  // namespace

Task::Task(const spec::Site& site, const spec::ConfigEntry* entry, Section section, Diagnostics& found,
           spec::Site::Flags flags)
    : Task(site.settings(entry, flags), found) {
    if (entry != nullptr && !entry->name().empty()) {
        faults.set_object({.kind = section == Section::Pools ? "Pool" : "Workload",
                           .name = entry->name(),
                           .position = settings.position()});
    }
    check_flags_apply(*this, section);
}

bool has_flag(const Invocation& invocation, const spec::FieldInfo& setting) {
    return std::ranges::any_of(invocation.overrides, [&](const spec::Layer& layer) {
        return layer.rank == Rank::Flag && layer.values.has(setting.key);
    });
}

std::optional<spec::Kind> kind_flag(const spec::Site& site) {
    return spec::kinds.find(replace_all(to_lower(site.settings().text(Field::Kind)), "_", "-"));
}

std::optional<spec::Kind> pool_kind_flag(const spec::Site& site) {
    const std::optional<spec::Kind> kind = kind_flag(site);
    return kind && is_pool_kind(*kind) ? kind : std::nullopt;
}

bool check_kind_flag(const spec::Site& site, Diagnostics& diagnostics) {
    Task task(site.settings(), diagnostics);
    spec::read_choice(task.faults, Field::Kind, spec::kinds);
    return !task.faults.any();
}

std::optional<spec::Pool> read_pool(const spec::Site& site, Task& task, std::optional<spec::Kind> kind) {
    if (kind == spec::Kind::ResourceSlice || task.settings.is_on(Field::DynamicMig)) {
        task.settings.add(
            {Rank::Fallback,
             Node::map({{"allocator", spec::allocators[allocator_with(spec::Accounting::Claims)]}})});
    }
    std::optional<spec::Pool> pool = spec::read_pool(task.faults, site.catalog());
    if (pool) {
        platform::check_pool(*pool, task.faults);
    }
    return task.faults.any() ? std::nullopt : std::move(pool);
}

}  // namespace gpuspec::commands
