// A config file's pool, from the Nodes and slices that it renders as.
#include <fmt/core.h>

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/gke.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/render/pools.hpp"
#include "parts.hpp"

namespace gpuspec::autoscale {
namespace {

constexpr Autoscaler config_autoscaler{
    .kind = "config",
    .source_of = [](const Pool& /*pool*/, std::string_view /*label*/) { return LabelSource::Nobody; },
    .label_cure =
        [](const Pool& pool, std::string_view /*label*/) {
            return fmt::format("remove that selector, or give {} such nodes", pool.title);
        },
    .resource_cure = [](const Pool& /*pool*/,
                        std::string_view /*resource*/) { return std::string("give the pool other nodes"); }};

Snapshot read_back(const render::Objects& objects) {
    Snapshot snapshot;
    const Source nowhere("", "");
    Diagnostics none;
    for (const Node& object : objects) {
        snapshot.add(object, nowhere, none);
    }
    return snapshot;
}

Shape shape_of(const spec::Pool& pool) {
    ClusterNode node = std::move(read_back(render::render_node(pool, 0)).nodes.front());
    for (const std::string& resource : platform::advertise(pool, 0).assumed) {
        node.allocatable[resource] = unlimited;
    }
    node.labels.erase(std::string(kube::hostname_label));
    node.labels.erase(std::string(kube::zone_label));
    node.shows_autoscaler = false;
    node.devices_of = template_name(pool.name, 0);
    const platform::Description& cloud = platform::describe(pool.target.platform);
    if (cloud.add_standard_labels != nullptr) {
        cloud.add_standard_labels(node.labels);
    }
    if (node.labels.contains(platform::gke_model_label)) {
        node.capacity[std::string(kube::value_of(node.labels, platform::gke_model_label))] =
            pool.hardware.quantity;
    }
    return {.machine = pool.hardware.machine_type, .node = std::move(node)};
}

std::vector<Shape> shapes_of(spec::Pool pool) {
    if (!platform::has_several_sizes(pool)) {
        return {shape_of(pool)};
    }
    std::vector<Shape> shapes;
    for (const catalog::Machine& size : pool.sizes) {
        pool.hardware.machine = size;
        pool.hardware.machine_type = size.name;
        shapes.push_back(shape_of(pool));
    }
    return shapes;
}

/// A node that may be of any of the sizes, since the pool does not say which it has.
ClusterNode any_of(const std::vector<Shape>& shapes) {
    ClusterNode node = shapes.front().node;
    std::map<std::string, Strings> values;
    for (const Shape& shape : shapes) {
        for (const auto& [key, value] : shape.node.labels) {
            append_unique(values[key], value);
        }
        for (const auto& [resource, amount] : shape.node.allocatable) {
            node.allocatable[resource] = std::max(node.allocatable[resource], amount);
        }
    }
    for (const auto& [key, all] : values) {
        if (all.size() > 1) {
            node.choices[key] = ValueSet::among(all);
        }
    }
    return node;
}

/// What all the shapes have goes to the pool, where a pod is held against it once.
void hoist_common_labels(Pool& pool) {
    pool.common.labels = pool.shapes.front().node.labels;
    pool.common.taints = pool.shapes.front().node.taints;
    for (Shape& shape : pool.shapes) {
        std::erase_if(pool.common.labels, [&](const auto& label) {
            return kube::value_of(shape.node.labels, label.first) != label.second;
        });
        shape.node.taints.clear();
    }
}

/// By the label that the cloud gives to a pool's nodes. Elsewhere by the pool's own labels.
kube::Terms members_of(const spec::Pool& pool) {
    const std::string_view label = platform::describe(pool.target.platform).pool_label;
    kube::Terms terms;
    if (!label.empty()) {
        terms.push_back({{std::string(label), kube::Operator::In, {platform::platform_name(pool)}}});
    } else if (!pool.labels.empty()) {
        terms.push_back(kube::read_node_selector(kube::to_node(pool.labels)));
    }
    if (pool.target.platform == Platform::Eks) {
        terms.push_back({{std::string(eks_group_label), kube::Operator::In, {pool.name}}});
    }
    return terms;
}

}  // namespace

cluster::DeviceClasses add_slices(const spec::Pool& pool, Snapshot& snapshot, spec::Faults& faults) {
    const std::int64_t zones = std::max<std::int64_t>(std::ssize(pool.zones), 1);
    std::map<std::string, std::string> templates;
    for (std::int64_t zone = 0; zone < zones; ++zone) {
        templates[platform::node_name(pool.name, zone)] = template_name(pool.name, zone);
    }
    std::erase_if(snapshot.slices, [&](const cluster::Slice& slice) {
        return std::ranges::any_of(templates, [&](const auto& names) { return names.second == slice.pool; });
    });
    if (pool.target.accounting() != spec::Accounting::Claims) {
        return {};
    }
    Snapshot published = read_back(render::render_slices(pool, zones, faults));
    for (cluster::Slice& slice : published.slices) {
        slice.pool = templates[slice.pool];
        for (cluster::SliceDevice& device : slice.devices) {
            device.node = slice.pool;
        }
    }
    std::ranges::move(published.slices, std::back_inserter(snapshot.slices));
    return std::move(published.classes);
}

void add_config_pool(const spec::Pool& pool, Snapshot& snapshot, spec::Faults& faults) {
    const platform::Description& cloud = platform::describe(pool.target.platform);
    NodeGroup group{.source = NodeGroup::Source::Config,
                    .pool = {.autoscaler = &config_autoscaler,
                             .name = pool.name,
                             .title = "pool " + pool.name,
                             .name_label = cloud.pool_label,
                             .is_fixed = !pool.max_nodes || pool.max_nodes == pool.min_nodes,
                             .common = {.manager = pool.target.platform},
                             .shapes = shapes_of(pool)},
                    .members = members_of(pool),
                    .zones = pool.zones,
                    .least = pool.min_nodes.value_or(pool.nodes),
                    .most = pool.most_nodes(),
                    .counts_by_zone = cloud.counts_nodes_by_zone,
                    .most_field = "maxNodes",
                    .status_marks = {"-" + platform::platform_name(pool) + "-"}};
    if (const auto zone = pool.labels.find(kube::zone_label); zone != pool.labels.end()) {
        group.zones = {zone->second};
    }
    group.existing = any_of(group.pool.shapes);
    hoist_common_labels(group.pool);
    snapshot.append({.classes = add_slices(pool, snapshot, faults)});
    snapshot.groups.push_back(std::move(group));
}

}  // namespace gpuspec::autoscale
