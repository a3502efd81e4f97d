#include "publication.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

const Rule undeclared_capacity({
    .name = "undeclared-capacity",
    .summary = "A device consumes capacity that its pool does not have",
    .explanation =
        "Such a device can never be allocated. Declare the group and the item, with at least the amount that "
        "one device takes.",
    .source = "The resource.k8s.io API",
    .failing = "apiVersion: gpuspec/v1\n"
               "pools:\n"
               "- driver: a.example.com\n"
               "  sharedCapacity: [{name: card, items: {memory: 1Gi}}]\n"
               "  publishes: [{name: a, consumes: {card: {memory: 2Gi}}}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "pools:\n"
               "- driver: a.example.com\n"
               "  sharedCapacity: [{name: card, items: {memory: 2Gi}}]\n"
               "  publishes: [{name: a, consumes: {card: {memory: 2Gi}}}]\n",
});

constexpr std::size_t most_groups = 16;
constexpr std::size_t most_properties = 32;
constexpr std::size_t longest_attribute = 64;

NameFault property_fault(std::string_view name) {
    const auto slash = name.find('/');
    const std::string_view word = name.substr(slash + 1);
    const bool is_identifier =
        !word.empty() && word.size() <= 32 && !is_digit(word[0]) &&
        std::all_of(word.begin(), word.end(), [](char c) { return is_alnum(c) || c == '_'; });
    if (slash != std::string_view::npos && (slash > 63 || dns_subdomain_fault(name.substr(0, slash)))) {
        return "the part of a name before '/' is a domain of at most 63 characters";
    }
    return is_identifier ? NameFault()
                         : "the name of an attribute or a capacity has at most 32 letters, digits and '_', "
                           "and starts with no digit";
}

NameFault driver_fault(std::string_view name) {
    return name.size() > 63 ? "a driver's name has at most 63 characters" : dns_subdomain_fault(name);
}

NameFault version_fault(std::string_view text) {
    const auto parts = split(text.substr(0, text.find_first_of("-+")), '.');
    const auto is_number = [](std::string_view part) {
        return parse_integer(part) && (part.size() == 1 || part[0] != '0');
    };
    return parts.size() == 3 && std::all_of(parts.begin(), parts.end(), is_number)
               ? NameFault()
               : "a version has three numbers, as in 1.2.0";
}

/// The name of a group or a device, if it is valid and new.
std::optional<std::string> read_own_name(Faults& faults, const Value& owner, Strings& taken) {
    const Value name = owner["name"];
    if (!name) {
        faults.add(invalid_setting, owner, fmt::format("an entry of {} has no name", owner.name()),
                   "add one");
    } else if (is_among(name->text(), taken)) {
        faults.add(duplicate_name, name,
                   fmt::format("{} has two entries named {}", owner.name(), quote(name->text())),
                   "rename one");
    } else if (check_name(faults, name, name->text(), dns_label_fault)) {
        return taken.emplace_back(name->text());
    }
    return std::nullopt;
}

struct NamedGroup {
    std::string name;
    Value items;
};

std::vector<NamedGroup> read_groups(Faults& faults, Field field) {
    std::vector<NamedGroup> groups;
    Strings names;
    const std::vector<Value> entries = items_in(faults, faults.settings().find(field));
    if (entries.size() > most_groups) {
        faults.add(invalid_setting, entries[most_groups],
                   fmt::format("{} has {} groups, but a pool has at most {}", entries[0].name(),
                               entries.size(), most_groups),
                   "split the pool");
    }
    for (const Value& entry : entries) {
        const auto name =
            check_map(faults, entry, {"name", "items"}) ? read_own_name(faults, entry, names) : std::nullopt;
        if (name && (*entry.node)["items"].entries().empty()) {
            faults.add(invalid_setting, entry, fmt::format("the group {} has no items", quote(*name)),
                       "give it at least one, as in items: {memory: 40Gi}");
        } else if (name) {
            groups.push_back({*name, entry["items"]});
        }
    }
    return groups;
}

kube::Quantities read_amounts(Faults& faults, const Value& map, NameCheck check) {
    kube::Quantities amounts;
    for (const Pair& pair : pairs_in(faults, map)) {
        const auto amount = read_quantity(faults, pair.value, pair.text);
        if (check_name(faults, pair.value, pair.key, check) && amount) {
            amounts[pair.key] = *amount;
        }
    }
    return amounts;
}

void add_attributes(Faults& faults, const Value& map, Node& attributes) {
    if (!map->is_map()) {
        faults.add(invalid_setting, map, "attributes are not a map", "write them as in {model: x100}");
    }
    for (const document::Entry& entry : map->entries()) {
        const Value value{map.field, &entry.value, map.layer};
        check_name(faults, value, entry.key, property_fault);
        if (entry.value.has("version") && check_map(faults, value, {"version"})) {
            check_name(faults, value["version"], entry.value["version"].text(), version_fault);
            attributes.set(entry.key, Node::map({{"version", entry.value["version"].text()}}));
        } else if (!entry.value.is_scalar() || entry.value.text().size() > longest_attribute) {
            faults.add(invalid_setting, value,
                       fmt::format("the attribute {} has no valid value", quote(entry.key)),
                       "give a text of at most 64 bytes, a whole number, true, false or {version: 1.2.0}");
        } else if (entry.value.text() == "true" || entry.value.text() == "false") {
            attributes.set(entry.key,
                           Node::map({{entry.value.is_string() ? "string" : "bool", entry.value}}));
        } else if (const auto number = parse_integer(entry.value.text());
                   number && !entry.value.is_string()) {
            attributes.set(entry.key, Node::map({{"int", Node::number(*number)}}));
        } else {
            attributes.set(entry.key, Node::map({{"string", entry.value.text()}}));
        }
    }
}

template <class Named>
const Named* find_group(Faults& faults, const Rule& rule, const Value& at, const std::string& name,
                        const std::vector<Named>& groups, Field field) {
    Strings names;
    for (const Named& group : groups) {
        if (group.name == name) {
            return &group;
        }
        names.push_back(group.name);
    }
    if (!faults.failed(field)) {
        faults.add(
            rule, at, fmt::format("{} has no group {}", info(field).key, quote(name)),
            did_you_mean(name, names,
                         names.empty() ? "declare it there" : "its groups are " + enumerate(names, "and")));
    }
    return nullptr;
}

void read_consumption(Faults& faults, const Value& map, const std::vector<CapacityGroup>& groups,
                      PublishedDevice& device) {
    if (!map->is_map()) {
        faults.add(invalid_setting, map, "consumes is not a map", "write it as in {card-0: {memory: 20Gi}}");
    }
    for (const document::Entry& entry : map->entries()) {
        const Value amounts{map.field, &entry.value, map.layer};
        const CapacityGroup* group =
            find_group(faults, undeclared_capacity, amounts, entry.key, groups, Field::SharedCapacity);
        if (entry.value.entries().empty()) {
            faults.add(invalid_setting, amounts,
                       fmt::format("the device {} consumes nothing of {}", device.name, quote(entry.key)),
                       "name at least one item with its amount");
            continue;
        }
        device.consumes.push_back({entry.key, read_amounts(faults, amounts, dns_label_fault)});
        if (group == nullptr) {
            continue;
        }
        Strings items;
        for (const auto& item : group->items) {
            items.push_back(item.first);
        }
        for (const auto& [item, amount] : device.consumes.back().items) {
            const auto declared = group->items.find(item);
            if (declared == group->items.end()) {
                faults.add(undeclared_capacity, amounts[item],
                           fmt::format("the group {} has no item {}", group->name, quote(item)),
                           did_you_mean(item, items, "its items are " + enumerate(items, "and")));
            } else if (amount > declared->second) {
                faults.add(
                    undeclared_capacity, amounts[item],
                    fmt::format("the device {} consumes {} of {}, but the group {} has only {}", device.name,
                                amount.to_string(), item, group->name, declared->second.to_string()),
                    "lower the amount, or raise the group's");
            }
        }
    }
}

}  // namespace

Publication read_publication(Faults& faults) {
    const Settings& settings = faults.settings();
    Publication publication{read_name(faults, Field::Driver, driver_fault)};
    if (!settings.has(Field::Driver)) {
        faults.add(conflicting_settings, Field::Publishes,
                   "a pool that publishes its own devices has no driver",
                   "add one, as in driver: accel.example.com");
    }
    for (const NamedGroup& group : read_groups(faults, Field::SharedCapacity)) {
        publication.groups.push_back({group.name, read_amounts(faults, group.items, dns_label_fault)});
    }
    const std::vector<NamedGroup> shared_attributes = read_groups(faults, Field::SharedAttributes);
    const std::vector<Value> entries = items_in(faults, settings.find(Field::Publishes));
    if (entries.empty()) {
        faults.add(conflicting_settings, Field::Publishes, "the pool publishes no device",
                   "list at least one under publishes");
    }
    Strings names;
    for (const Value& entry : entries) {
        if (!check_map(faults, entry, {"name", "includes", "attributes", "capacity", "consumes"})) {
            continue;
        }
        PublishedDevice& device = publication.devices.emplace_back(
            PublishedDevice{read_own_name(faults, entry, names).value_or("")});
        for (const Value& name : items_in(faults, entry["includes"])) {
            if (const NamedGroup* group = find_group(faults, unknown_name, name, name->text(),
                                                     shared_attributes, Field::SharedAttributes)) {
                add_attributes(faults, group->items, device.attributes);
            }
        }
        if (const Value attributes = entry["attributes"]) {
            add_attributes(faults, attributes, device.attributes);
        }
        if (const Value capacity = entry["capacity"]) {
            for (const auto& [name, amount] : read_amounts(faults, capacity, property_fault)) {
                device.capacity.set(name, Node::map({{"value", amount.to_string()}}));
            }
        }
        if (const Value consumes = entry["consumes"]) {
            read_consumption(faults, consumes, publication.groups, device);
        }
        if (device.attributes.entries().size() + device.capacity.entries().size() > most_properties) {
            faults.add(invalid_setting, entry,
                       fmt::format("the device {} is over the limit of {} attributes and capacities",
                                   device.name, most_properties),
                       "remove some");
        }
    }
    return publication;
}

}  // namespace gpuspec::spec
