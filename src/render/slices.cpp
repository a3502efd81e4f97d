// A node's devices, cut into ResourceSlices within the limits of a Kubernetes version.
#include <numeric>

#include <fmt/core.h>

#include "gpuspec/cel/expression.hpp"
#include "gpuspec/platform/dra.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"

namespace gpuspec::render {

namespace {

struct Slice {
    std::vector<const spec::CapacityGroup*> groups;
    std::vector<const spec::PublishedDevice*> devices;
};

std::size_t count_items(const std::vector<spec::CapacityGroup>& groups) {
    return std::accumulate(
        groups.begin(), groups.end(), std::size_t{0},
        [](std::size_t sum, const spec::CapacityGroup& group) { return sum + group.items.size(); });
}

template <class Item>
void add_in_batches(std::vector<Slice>& slices, std::vector<const Item*> Slice::* field,
                    const std::vector<const Item*>& items, std::size_t batch) {
    for (std::size_t index = 0; index < items.size(); ++index) {
        ((index % batch == 0 ? slices.emplace_back() : slices.back()).*field).push_back(items[index]);
    }
}

/// Groups that one device ties together must share a slice, with all the devices that use them.
std::vector<Slice> connected_parts(const spec::Publication& publication) {
    std::map<std::string_view, std::size_t> part_of;
    for (const spec::CapacityGroup& group : publication.groups) {
        part_of.emplace(group.name, part_of.size());
    }
    for (const spec::PublishedDevice& device : publication.devices) {
        for (const spec::CapacityGroup& consumed : device.consumes) {
            const std::size_t from = part_of[consumed.name];
            const std::size_t to = part_of[device.consumes.front().name];
            for (auto& entry : part_of) {
                if (entry.second == from) {
                    entry.second = to;
                }
            }
        }
    }
    std::vector<Slice> parts(publication.groups.size());
    for (const spec::CapacityGroup& group : publication.groups) {
        parts[part_of[group.name]].groups.push_back(&group);
    }
    for (const spec::PublishedDevice& device : publication.devices) {
        if (!device.consumes.empty()) {
            parts[part_of[device.consumes.front().name]].devices.push_back(&device);
        }
    }
    std::erase_if(parts, [](const Slice& part) { return part.groups.empty(); });
    return parts;
}

std::vector<Slice> cut(const spec::Publication& publication, const kube::SliceLimits& limits) {
    std::vector<Slice> slices;
    if (limits.sets_stand_apart) {
        std::vector<const spec::CapacityGroup*> groups;
        groups.reserve(publication.groups.size());
        for (const spec::CapacityGroup& group : publication.groups) {
            groups.push_back(&group);
        }
        add_in_batches(slices, &Slice::groups, groups, limits.sets);
    }
    for (Slice& part : connected_parts(publication)) {
        if (limits.sets_stand_apart) {
            add_in_batches(slices, &Slice::devices, part.devices, limits.devices_with_counters);
        } else {
            slices.push_back(std::move(part));
        }
    }
    std::vector<const spec::PublishedDevice*> independent;
    for (const spec::PublishedDevice& device : publication.devices) {
        if (device.consumes.empty()) {
            independent.push_back(&device);
        }
    }
    add_in_batches(slices, &Slice::devices, independent, limits.devices);
    return slices;
}

void check_limits(const Slice& slice, const spec::Pool& pool, spec::Faults& faults) {
    const kube::SliceLimits limits = kube::slice_limits(pool.target.kube_version);
    const auto check = [&](std::size_t count, std::size_t limit, const std::string& what,
                           std::string_view where) {
        if (count > limit) {
            faults.add(platform::slice_over_limit, spec::Field::Publishes,
                       fmt::format("Kubernetes {} cannot express the pool: {} {}, and the limit is {} {}",
                                   pool.target.kube_version.to_string(), what, count, limit, where),
                       limits.sets_stand_apart
                           ? "merge groups, or split the device"
                           : "use fewer items, or Kubernetes 1.35, which spreads groups over several slices");
        }
    };
    std::size_t counters = 0;
    Strings names;
    for (const spec::CapacityGroup* group : slice.groups) {
        check(group->items.size(), limits.counters_in_set, fmt::format("the items of {} number", group->name),
              "counters in a set");
        counters += group->items.size();
        names.push_back(group->name);
    }
    std::size_t consumed = 0;
    for (const spec::PublishedDevice* device : slice.devices) {
        check(device->consumes.size(), limits.sets_of_device,
              fmt::format("the groups that {} consumes number", device->name), "sets for a device");
        consumed += count_items(device->consumes);
    }
    const std::string tied = enumerate(names, "and");
    check(names.size() > 1 ? counters : 0, limits.counters,
          fmt::format("{} must share a slice, their items number", tied), "counters in a slice");
    check(slice.devices.size(), limits.devices, fmt::format("the devices that use {} number", tied),
          "devices in a slice");
    check(consumed, limits.consumed_counters,
          fmt::format("the counters that devices consume from {} number", tied), "in a slice");
}

Node counters_of(const spec::CapacityGroup& group, const char* name_field) {
    Node counters;
    for (const auto& [name, amount] : group.items) {
        counters.set(name, Node::map({{"value", amount.to_string()}}));
    }
    return Node::map({{name_field, group.name}, {"counters", counters}});
}

Node device_of(const spec::PublishedDevice& device, kube::DraApi api) {
    Node consumes;
    for (const spec::CapacityGroup& group : device.consumes) {
        consumes.push(counters_of(group, "counterSet"));
    }
    Node fields = Node::map({{"name", device.name},
                             {"allowMultipleAllocations", device.is_shareable ? Node::boolean(true) : Node()},
                             {"attributes", device.attributes},
                             {"capacity", device.capacity},
                             {"consumesCounters", consumes}});
    if (api != kube::DraApi::V1beta1) {
        return fields;
    }
    fields.erase("name");
    return Node::map({{"name", device.name}, {"basic", fields}});
}

Node device_class(kube::DraApi api, std::string_view name, std::string_view driver, std::string_view type) {
    const std::string expression =
        "device.driver == " + cel::literal(driver) +
        (type.empty() ? "" : fmt::format(" && device.attributes['{}'].type == '{}'", driver, type));
    return Node::map(
        {{"apiVersion", kube::dra_apis[api]},
         {"kind", "DeviceClass"},
         {"metadata", Node::map({{"name", name}})},
         {"spec", Node::map({{"selectors", Node::list({Node::map(
                                               {{"cel", Node::map({{"expression", expression}})}})})}})}});
}

bool has_driver(const spec::Pool& pool) {
    return pool.target.accounting() == spec::Accounting::Claims;
}

/// The others have the same slices.
void check_first_node(const spec::Pool& pool, spec::Faults& faults) {
    const spec::Publication publication = platform::publish(pool, platform::node_name(pool.name, 0));
    for (const Slice& slice : cut(publication, kube::slice_limits(pool.target.kube_version))) {
        check_limits(slice, pool, faults);
    }
}

void add_classes(const spec::Pool& pool, Objects& objects) {
    const kube::DraApi api = kube::dra_api_of(pool.target.kube_version);
    if (pool.custom) {
        append_unique(objects, device_class(api, pool.custom->driver, pool.custom->driver, ""));
    } else {
        append_unique(objects, device_class(api, platform::gpu_class, platform::nvidia_driver, "gpu"));
        if (pool.has_mig() || pool.dynamic_mig) {
            append_unique(objects, device_class(api, platform::mig_class, platform::nvidia_driver, "mig"));
        }
    }
}

/// What comes before the slices of `nodes` nodes. Also reports what those cannot hold.
void begin_slices(const spec::Pool& pool, std::int64_t nodes, Objects& objects, spec::Faults& faults) {
    add_classes(pool, objects);
    if (nodes > 0) {
        check_first_node(pool, faults);
    }
}

void add_pool(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    begin_slices(pool, pool.nodes, objects, faults);
}

Objects slices_of_node(const spec::Pool& pool, std::int64_t index) {
    const kube::DraApi api = kube::dra_api_of(pool.target.kube_version);
    const std::string node = platform::node_name(pool.name, index);
    const spec::Publication publication = platform::publish(pool, node);
    const std::vector<Slice> slices = cut(publication, kube::slice_limits(pool.target.kube_version));
    Objects objects;
    for (const Slice& slice : slices) {
        Node spec =
            Node::map({{"driver", publication.driver},
                       {"nodeName", node},
                       {"pool", Node::map({{"name", node},
                                           {"generation", Node::number(1)},
                                           {"resourceSliceCount", Node::number(std::ssize(slices))}})}});
        for (const spec::CapacityGroup* group : slice.groups) {
            spec.edit("sharedCounters").push(counters_of(*group, "name"));
        }
        for (const spec::PublishedDevice* device : slice.devices) {
            spec.edit("devices").push(device_of(*device, api));
        }
        const std::string name = fmt::format("{}-{}-{}", node, publication.driver, &slice - slices.data());
        objects.push_back(Node::map({{"apiVersion", kube::dra_apis[api]},
                                     {"kind", "ResourceSlice"},
                                     {"metadata", Node::map({{"name", name}})}}));
        objects.back().set("spec", std::move(spec));
    }
    return objects;
}

}  // namespace

extern const PoolKind slices_kind{
    .kind = spec::Kind::ResourceSlice, .suits = has_driver, .add = add_pool, .of_node = slices_of_node};

Objects render_slices(const spec::Pool& pool, std::int64_t count, spec::Faults& faults) {
    Objects objects;
    begin_slices(pool, count, objects, faults);
    for (std::int64_t index = 0; index < count; ++index) {
        std::ranges::move(slices_of_node(pool, index), std::back_inserter(objects));
    }
    return objects;
}

}  // namespace gpuspec::render
