#pragma once

#include "gpuspec/commands/commands.hpp"
#include "gpuspec/spec/site.hpp"
#include "gpuspec/spec/workload.hpp"

namespace gpuspec::commands {

using document::Node;
using spec::Field;

/// One workload or pool on its way from settings to a result.
struct Task {
    /// Without an entry, the command line's.
    Task(const spec::Site& site, const spec::ConfigEntry* entry, spec::Section section, Diagnostics& found,
         spec::Site::Flags flags = spec::Site::Flags::All);
    Task(spec::Settings given, Diagnostics& found)
        : settings(std::move(given)), diagnostics(found), faults(settings, found) {}
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    spec::Settings settings;
    Diagnostics& diagnostics;
    spec::Faults faults;
};

bool has_flag(const Invocation& invocation, const spec::FieldInfo& setting);

/// The value of `--kind`, if it names one.
std::optional<spec::Kind> kind_flag(const spec::Site& site);
/// The same, if it is a kind of pool.
std::optional<spec::Kind> pool_kind_flag(const spec::Site& site);

/// Reports a `--kind` that names no kind. Nothing else can then be judged: flags may be a pool's or a
/// workload's.
bool check_kind_flag(const spec::Site& site, Diagnostics& diagnostics);

/// Nothing if the pool is wrong. `kind` may imply its allocator.
std::optional<spec::Pool> read_pool(const spec::Site& site, Task& task, std::optional<spec::Kind> kind);

}  // namespace gpuspec::commands
