#include "gpuspec/spec/named.hpp"

#include <span>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "fractions.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

Strings stems_of(const Declaration& declaration) {
    Strings stems{declaration.base};
    stems.insert(stems.end(), declaration.aliases.begin(), declaration.aliases.end());
    return stems;
}

bool has_stem_of(const Declaration& declaration, std::string_view name) {
    return name.starts_with(declaration.base) ||
           std::any_of(declaration.aliases.begin(), declaration.aliases.end(),
                       [&](const std::string& alias) { return name.starts_with(alias); });
}

/// The later declaration wins.
std::optional<NamedResource> find_in(const std::vector<Declaration>& declarations, const std::string& name,
                                     const catalog::Catalog& catalog) {
    for (auto declaration = declarations.rbegin(); declaration != declarations.rend(); ++declaration) {
        if (!has_stem_of(*declaration, name)) {
            continue;
        }
        for (const ResourceTag& tag : declaration->names()) {
            if (tag.name == name) {
                return instantiate(*declaration, tag, catalog);
            }
        }
    }
    return std::nullopt;
}

std::string help_for_name(const std::vector<Declaration>& declarations, const std::string& name) {
    Strings names;
    for (const Declaration& declaration : declarations) {
        for (const std::string& stem : stems_of(declaration)) {
            if (name.starts_with(stem + "_") && name.rfind('_') == stem.size()) {
                Strings parts;
                for (const Part& part : declaration.parts) {
                    parts.push_back(stem + "_" + part.suffix);
                }
                return parts.empty()
                           ? stem + " has no fractions"
                           : fmt::format("the fractions of {} are {}", stem, enumerate(parts, "and"));
            }
        }
        for (ResourceTag& tag : declaration.names()) {
            names.push_back(std::move(tag.name));
        }
    }
    return did_you_mean(name, names, "see 'gpuspec list-resources named'");
}

Declaration read_declaration(const Config& config, const document::Entry& entry,
                             const catalog::Catalog& catalog, Diagnostics& diagnostics) {
    Declaration declaration{.base = entry.key, .whole = {Rank::Resource, entry.value, config.source}};
    Settings settings;
    settings.add({Rank::Entry, entry.value, config.source});
    Faults faults(settings, diagnostics);
    faults.set_object({.kind = "Resource", .name = entry.key, .position = settings.position()});
    if (entry.value.entries().empty()) {
        diagnostics.push_back(diagnose(invalid_setting, config.source->position(entry.offset),
                                       fmt::format("the resource {} declares nothing", quote(entry.key)),
                                       "give it a gpu, cpu or memory"));
    } else if (entry.key.empty() || label_value_fault(entry.key)) {
        diagnostics.push_back(diagnose(invalid_setting, config.source->position(entry.offset),
                                       quote(entry.key) + " is not valid as the name of a resource",
                                       "use at most 63 letters, digits, '-', '_' and '.'"));
    }
    const Request host = read_request(faults, catalog);
    if (!faults.any()) {
        declaration.parts = read_parts(faults, host);
    }
    for (const Value& alias : settings.items(Field::Aliases)) {
        check_name(faults, alias, alias->text(), label_value_fault);
        declaration.aliases.push_back(alias->text());
    }
    return declaration;
}

/// Who first took a name in a file.
struct Owner {
    const document::Entry* entry;
    bool is_fractional;
};

std::string describe_name(const std::string& name, const Owner& owner) {
    const std::string& declared = owner.entry->key;
    if (owner.is_fractional) {
        return "a fraction of " + declared;
    }
    return (name == declared ? "the declaration " : "an alias of ") + declared;
}

/// Far quicker than the search that says which.
bool may_share_names(std::span<const Declaration> declarations) {
    std::vector<std::uint64_t> hashes;
    for (const Declaration& declaration : declarations) {
        for (const ResourceTag& tag : declaration.names()) {
            hashes.push_back(stable_hash(tag.name));
        }
    }
    std::ranges::sort(hashes);
    return std::ranges::adjacent_find(hashes) != hashes.end();
}

/// There is a declaration for each of the file's `resources`.
void report_shared_names(const Config& config, std::span<const Declaration> declarations,
                         Diagnostics& diagnostics) {
    std::unordered_map<std::string, Owner> owners;
    for (std::size_t index = 0; index < declarations.size(); ++index) {
        const document::Entry& entry = config.root["resources"].entries()[index];
        for (const ResourceTag& tag : declarations[index].names()) {
            const Owner owner{&entry, tag.is_fractional};
            if (const auto [first, is_new] = owners.try_emplace(tag.name, owner); !is_new) {
                diagnostics.push_back(
                    diagnose(duplicate_name, config.source->position(entry.offset),
                             fmt::format("{} is both {} (line {}) and {}", quote(tag.name),
                                         describe_name(tag.name, first->second),
                                         config.source->position(first->second.entry->offset).line,
                                         describe_name(tag.name, owner)),
                             "rename one of them"));
                break;
            }
        }
    }
}

}  // namespace

std::vector<ResourceTag> Declaration::names() const {
    std::vector<ResourceTag> tags;
    tags.reserve((1 + aliases.size()) * (1 + parts.size()));
    for (const std::string& stem : stems_of(*this)) {
        tags.push_back({stem, base});
        for (const Part& part : parts) {
            tags.push_back({stem + "_" + part.suffix, base, part.fraction, true});
        }
    }
    return tags;
}

void NamedResources::declare(const Config& config, const catalog::Catalog& catalog,
                             Diagnostics& diagnostics) {
    const Node& resources = config.root["resources"];
    std::erase_if(declared_,
                  [&](const Declaration& earlier) { return resources.find(earlier.base) != nullptr; });
    const std::size_t first = declared_.size();
    declared_.reserve(first + resources.entries().size());
    for (const document::Entry& entry : resources.entries()) {
        declared_.push_back(read_declaration(config, entry, catalog, diagnostics));
    }
    if (const auto own = std::span(declared_).subspan(first); may_share_names(own)) {
        report_shared_names(config, own, diagnostics);
    }
}

std::vector<Declaration> NamedResources::all() const {
    std::vector<Declaration> declarations = declared_;
    std::unordered_set<std::string> taken;
    for (const Declaration& declaration : declared_) {
        for (ResourceTag& tag : declaration.names()) {
            taken.insert(std::move(tag.name));
        }
    }
    for (Declaration& built_in : built_in_declarations()) {
        std::erase_if(built_in.parts,
                      [&](const Part& part) { return taken.contains(built_in.base + "_" + part.suffix); });
        if (!taken.contains(built_in.base)) {
            declarations.push_back(std::move(built_in));
        }
    }
    return declarations;
}

std::optional<NamedResource> NamedResources::find(Faults& faults, const Value& name,
                                                  const catalog::Catalog& catalog) const {
    if (auto own = find_in(declared_, name->text(), catalog)) {
        return own;
    }
    const std::vector<Declaration> declarations = all();
    auto built_in = find_in(declarations, name->text(), catalog);
    if (!built_in) {
        faults.add(unknown_name, name, "unknown named resource " + quote(name->text()),
                   help_for_name(declarations, name->text()));
    }
    return built_in;
}

}  // namespace gpuspec::spec
