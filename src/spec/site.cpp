#include "gpuspec/spec/site.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "pool_member.hpp"

namespace gpuspec::spec {
namespace {

Layer target_part(Layer layer) {
    const Strings keys = keys_in(InTarget);
    std::erase_if(layer.values.entries(),
                  [&](const document::Entry& entry) { return !is_among(entry.key, keys); });
    return layer;
}

void check_entry_names(const Config& config, std::string_view section, Diagnostics& diagnostics) {
    std::map<std::string_view, Offset> seen;
    for (const Node& entry : config.root[section].items()) {
        const Node& name = entry["name"];
        if (const auto [first, is_new] = seen.try_emplace(name.text(), name.offset());
            name.is_set() && !is_new) {
            diagnostics.push_back(
                diagnose(duplicate_name, config.source->position(name.offset()),
                         fmt::format("two {} are named {}, here and on line {}", section, quote(name.text()),
                                     config.source->position(first->second).line),
                         "rename one"));
        }
    }
}

}  // namespace

void Site::add(Config config, Rank rank, Diagnostics& diagnostics) {
    declare_accelerators(config, catalog_, diagnostics);
    resources_.declare(config, catalog_, diagnostics);
    for (const std::string_view section : sections.words) {
        check_entry_names(config, section, diagnostics);
    }
    Layer target{rank, config.root["target"], config.source};
    File& file =
        files_.emplace_back(File{std::make_shared<const Config>(std::move(config)), std::move(target)});
    for (const Node& pool : file.config->root[sections[Section::Pools]].items()) {
        file.pools[pool["name"].text()] = &pool;
    }
}

Site Site::without_overrides() const {
    Site bare = *this;
    bare.overrides_.clear();
    std::erase_if(bare.files_, [](const File& file) { return file.target.rank == Rank::FileTarget; });
    return bare;
}

std::vector<const Config*> Site::configs() const {
    std::vector<const Config*> all;
    all.reserve(files_.size());
    for (const File& file : files_) {
        all.push_back(file.config.get());
    }
    return all;
}

std::vector<ConfigEntry> Site::entries(Section section, Rank rank) const {
    std::vector<ConfigEntry> found;
    for (const File& file : files_) {
        if (file.target.rank != rank) {
            continue;
        }
        for (const Node& node : file.config->root[sections[section]].items()) {
            found.push_back({file.config, &node});
        }
    }
    return found;
}

Settings Site::settings(const ConfigEntry* entry, Flags flags) const {
    Settings settings;
    for (Layer layer : overrides_) {
        if (flags == Flags::AllButName) {
            layer.values.erase(info(Field::Name).key);
        }
        settings.add(flags == Flags::TargetOnly ? target_part(std::move(layer)) : std::move(layer));
    }
    for (const File& file : files_) {
        // Each document of a file has its own target.
        if (entry == nullptr || file.target.rank == Rank::ProjectTarget || file.config == entry->config) {
            settings.add(file.target);
        }
    }
    if (entry != nullptr) {
        settings.add({Rank::Entry, *entry->node, entry->config->source});
    }
    return settings;
}

std::optional<Pool> Site::add_pool(Settings& settings, Faults& faults, Diagnostics& diagnostics) const {
    const Value name = settings.find(Field::Pool);
    std::optional<ConfigEntry> found;
    constexpr std::array ranks{Rank::ProjectTarget, Rank::FileTarget};
    for (const Rank rank : ranks) {
        for (const File& file : files_) {
            if (const auto pool = file.pools.find(name->text());
                file.target.rank == rank && pool != file.pools.end()) {
                found = {file.config, pool->second};
            }
        }
    }
    if (!found) {
        Strings names;
        for (const Rank rank : ranks) {
            std::ranges::transform(entries(Section::Pools, rank), std::back_inserter(names),
                                   &ConfigEntry::name);
        }
        faults.add(unknown_name, name, "unknown pool " + quote(name->text()),
                   did_you_mean(name->text(), names,
                                names.empty() ? "declare it under pools in a config file"
                                              : "the pools are " + enumerate(names, "and")));
        return std::nullopt;
    }
    const Settings pool_settings = this->settings(&*found, Flags::TargetOnly);
    Faults pool_faults(pool_settings, diagnostics);
    pool_faults.set_object({.kind = "Pool", .name = found->name(), .position = pool_settings.position()});
    std::optional<Pool> pool = read_pool(pool_faults, catalog_);
    if (pool) {
        Layer layer = target_part({Rank::Pool, *found->node, found->config->source});
        describe_member(*pool, settings, catalog_, layer.values);
        settings.add(std::move(layer));
    }
    return pool;
}

Order Site::read_order(Settings& settings, Faults& faults, Diagnostics& diagnostics) const {
    Order order;
    std::optional<NamedResource> resource;
    if (const Value name = settings.find(Field::Resource)) {
        resource = resources_.find(faults, name, catalog_);
    }
    if (resource) {
        settings.add(std::move(resource->layer));
        order.explanation = std::move(resource->arithmetic);
    }
    if (settings.has(Field::Pool)) {
        order.pool = add_pool(settings, faults, diagnostics);
    }
    order.request = read_request(faults, catalog_);
    if (resource) {
        order.request.resource = resource->tag;
        order.request.wants_accelerator = mentions_accelerator(settings) || order.request.machine;
        if (!order.request.wants_accelerator) {
            order.request.quantity = 0;
        }
    }
    return order;
}

}  // namespace gpuspec::spec
