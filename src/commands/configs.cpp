#include "configs.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parallel.hpp"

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
    for (spec::Config& config :
         spec::read_configs(decoded.source, on_threads(*decoded.source, invocation), diagnostics)) {
        site.add(std::move(config), rank, diagnostics);
    }
}

Diagnostic diagnose_no_entry(const Invocation& invocation, Section section, const Strings& names) {
    const bool has_file = !invocation.files.empty() && invocation.files.front() != "-";
    const std::string_view noun = spec::sections[section];
    std::string cure = fmt::format("the {} are {}", noun, enumerate(names, "and"));
    if (names.empty()) {
        cure = section == Section::Pools ? "add some, or leave out the pool kind"
                                         : "add some; pools need a pool kind, such as --kind node-pool";
    }
    return diagnose(spec::unknown_name, {.file = has_file ? invocation.files.front() : ""},
                    invocation.only.empty()
                        ? fmt::format("the file has no {}", noun)
                        : fmt::format("none of the {} is named {}", noun, quote(invocation.only)),
                    did_you_mean(invocation.only, names, cure));
}

}  // namespace

spec::Site load_project(const Invocation& invocation, Diagnostics& diagnostics) {
    spec::Site site(invocation.overrides);
    Strings paths = invocation.configs;
    if (const auto found = paths.empty() && !invocation.no_config ? find_project_file() : std::nullopt) {
        paths.push_back(*found);
    }
    for (const std::string& path : paths) {
        add_configs(site, path, Rank::ProjectTarget, invocation, diagnostics);
    }
    return site;
}

spec::Site load_site(const Invocation& invocation, Diagnostics& diagnostics) {
    spec::Site site = load_project(invocation, diagnostics);
    for (const std::string& path : invocation.files) {
        add_configs(site, path, Rank::FileTarget, invocation, diagnostics);
    }
    return site;
}

std::vector<std::optional<spec::ConfigEntry>> chosen_entries(const spec::Site& site,
                                                             const Invocation& invocation, Section section,
                                                             Diagnostics& diagnostics) {
    const spec::Settings flags = site.settings();
    const bool means_project_pools = section == Section::Pools && !flags.has(spec::Field::Gpu) &&
                                     !flags.has(spec::Field::Machine) &&
                                     !site.entries(section, Rank::ProjectTarget).empty();
    if (invocation.files.empty() && invocation.only.empty() && !means_project_pools) {
        return {std::nullopt};
    }
    std::vector<std::optional<spec::ConfigEntry>> entries;
    Strings names;
    const Rank rank = invocation.files.empty() ? Rank::ProjectTarget : Rank::FileTarget;
    for (spec::ConfigEntry& entry : site.entries(section, rank)) {
        names.push_back(entry.name());
        if (invocation.only.empty() || entry.name() == invocation.only) {
            entries.emplace_back(std::move(entry));
        }
    }
    if (entries.empty() && !has_errors(diagnostics)) {
        diagnostics.push_back(diagnose_no_entry(invocation, section, names));
    }
    return entries;
}

}  // namespace gpuspec::commands
