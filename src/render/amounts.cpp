#include "amounts.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/fabric.hpp"
#include "gpuspec/spec/values.hpp"
#include "in_place.hpp"
#include "left_behind.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

constexpr std::array<std::string_view, 2> amount_fields{"requests", "limits"};

void put_amount(Node& amounts, std::string_view key, const Node& amount, const Node& like) {
    const Node& old = amounts[key];
    if (!old.is_set() || !amount.quantity() || old.quantity() != amount.quantity()) {
        update(amounts, key, typed_like(amount, old.is_set() ? old : like));
    }
}

void erase_amount(Node& resources, std::string_view key) {
    for (const std::string_view field : amount_fields) {
        edit_field(resources, field, [&](Node& amounts) { amounts.erase(key); });
    }
}

void erase_zero_devices(Node& resources, const spec::Settings& stated) {
    Diagnostics unreported;
    spec::Faults faults(stated, unreported);
    for (const spec::Pair& device : spec::read_pairs(faults, Field::Devices)) {
        if (parse_integer(device.text) == 0) {
            erase_amount(resources, device.key);
        }
    }
}

/// The keys of the old request that the new one lacks.
Strings stale_keys(const PodSite& site, const Change& change) {
    Strings keys;
    for (const document::Entry* entry : change.container->amounts()) {
        const bool is_left = is_other_allocator(platform::allocator_of_key(entry->key), change.after.target);
        // A zero asks for nothing, and some set it to keep the vendor's runtime away.
        const bool is_asked = site.reading.is_accelerator_key(entry->key) &&
                              (entry->value.quantity() != Quantity() || !change.original);
        if ((is_left || is_asked) && !change.after.limits.has(entry->key)) {
            keys.push_back(entry->key);
        }
    }
    return keys;
}

void rename_stale(Node& resources, const Strings& stale, const std::string& key) {
    for (const std::string& old : stale) {
        if (platform::allocator_of_key(old) != platform::allocator_of_key(key)) {
            continue;
        }
        for (const std::string_view field : amount_fields) {
            edit_field(resources, field, [&](Node& amounts) { rename_key(amounts, old, key); });
        }
    }
}

bool is_stated_device(const spec::Request& request, std::string_view key) {
    return std::ranges::count(request.devices, key, &spec::Device::key) > 0;
}

/// Whether the change writes that key of the new resolution.
bool is_written(const std::string& key, const Change& change) {
    if (!contains(key, "/") || is_stated_device(change.after.request, key)) {
        return true;
    }
    // HAMi gives one card to a container that has only a share.
    const bool is_implied = change.extent == Extent::Amounts && change.container->amount(key).is_missing() &&
                            change.old()->limits[key] == change.after.limits[key] &&
                            change.before.count_key.empty();
    return key == change.after.key ? change.extent >= Extent::Count && !is_implied
                                   : change.extent >= Extent::Amounts;
}

/// The machines with the resolution's GPUs that the selection admits, on the cloud that has EFA.
platform::Machines fabric_machines(const Resolution& resolution, const kube::Terms& selection) {
    platform::Machines machines = platform::admitted_machines(resolution.request, selection);
    std::erase_if(machines, [&](const catalog::Machine* machine) {
        return resolution.request.models.empty() ||
               platform::describe(machine->platform).fabric_key != catalog::efa_key;
    });
    return machines;
}

/// What the container is to have on the new machines; nothing if they are the old ones, or are not known.
std::optional<std::int64_t> count_interfaces(const PodSite& site, const Change& change,
                                             const kube::Terms& selection, std::optional<std::int64_t> own) {
    const auto machines = fabric_machines(change.after, selection);
    const auto old_machines =
        change.original ? fabric_machines(*change.old(), site.pod.selection()) : decltype(machines)();
    if (change.extent != Extent::Whole || machines.empty() || machines == old_machines) {
        return std::nullopt;
    }
    const std::int64_t share = platform::share_of_efa(machines, change.after.request);
    const std::int64_t old_share =
        change.original ? platform::share_of_efa(old_machines, change.old()->request) : 0;
    if (share == 0 || (old_share > 0 && own >= old_share)) {
        return share;
    }
    return own ? std::optional(std::min(*own, share)) : std::nullopt;
}

}  // namespace

Node typed_like(const Node& amount, const Node& like) {
    const std::optional<std::int64_t> number = parse_integer(amount.value());
    if (!number || !like.is_scalar()) {
        return amount;
    }
    return like.is_string() ? Node(amount.value()) : Node::number(*number);
}

bool keeps_open_count(const Change& change, const platform::Reading& reading) {
    return change.before.has_open_count() && !reading.states_count();
}

void move_amounts(Node& resources, const PodSite& site, const Change& change) {
    const Resolution& after = change.after;
    const Strings stale = change.extent >= Extent::Amounts ? stale_keys(site, change) : Strings();
    const auto is_device = [&](const document::Entry& entry) {
        return site.reading.is_accelerator_key(entry.key);
    };
    // A limit stands for the request too, so an author who left that out gets none.
    const bool has_only_limits = std::ranges::any_of(resources["limits"].entries(), is_device) &&
                                 std::ranges::none_of(resources["requests"].entries(), is_device);
    const Node like = change.container->amount(change.before.count_key);
    for (const document::Entry& limit : after.limits.entries()) {
        const std::string& key = limit.key;
        if (!is_written(key, change)) {
            continue;
        }
        const bool is_extended = contains(key, "/");
        if (is_extended && !is_stated_device(after.request, key)) {
            rename_stale(resources, stale, key);
        }
        const bool is_open = key == after.key && keeps_open_count(change, site.reading);
        const Node& count = change.before.count;
        if (!is_extended || resources["requests"].has(key) ||
            (!has_only_limits && !resources["limits"].has(key))) {
            put_amount(resources.edit("requests"), key, is_open ? count : after.requests[key],
                       is_extended ? like : Node());
        }
        put_amount(resources.edit("limits"), key, is_open ? count : limit.value, is_extended ? like : Node());
    }
    for (const std::string& key : stale) {
        erase_amount(resources, key);
    }
    erase_zero_devices(resources, site.reading.stated);
}

void move_fabric(Node& resources, const PodSite& site, const Change& change, const kube::Terms& selection) {
    constexpr std::string_view key = catalog::efa_key;
    const Resolution& after = change.after;
    const Node& own = change.container->amount(key);
    if (!own.is_set() || own.quantity() == Quantity() || after.limits.has(key) ||
        (!resources["limits"].has(key) && !resources["requests"].has(key))) {
        return;
    }
    const auto drop = [&](std::string_view reason) {
        site.warn(own.offset(), fmt::format("the EFA interfaces of {} go, since {}", key, reason),
                  "if the pods need a fast network, ask for its devices with --device KEY=N");
        erase_amount(resources, key);
    };
    const auto count = count_interfaces(site, change, selection, own.integer());
    if (platform::is_foreign_fabric(after.target.platform, key)) {
        drop(fmt::format("{} has none", catalog::platform_titles[after.target.platform]));
    } else if (after.request.resource || count == 0) {
        drop(after.request.resource ? "the named resource has none" : "the new machines have none");
    } else if (count) {
        for (const std::string_view field : amount_fields) {
            if (resources[field].has(key)) {
                put_amount(resources.edit(field), key, Node::number(*count), own);
            }
        }
    }
    if (!platform::describe(after.target.platform).is_cloud && site.reading.stated.has(Field::Platform) &&
        (resources["limits"].has(key) || resources["requests"].has(key))) {
        site.report(left_behind, Severity::Warning, own.offset(),
                    fmt::format("the EFA interfaces of {} stay, but only nodes on AWS have them", key),
                    fmt::format("elsewhere, drop them with --device {}=0", key));
    }
}

}  // namespace gpuspec::render
