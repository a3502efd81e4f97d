#include "gpuspec/spec/pool.hpp"

#include <fmt/core.h>

#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"
#include "pool_machines.hpp"
#include "publication.hpp"

namespace gpuspec::spec {

const Rule mig_layout_does_not_fit({
    .name = "mig-layout-does-not-fit",
    .summary = "The MIG instances do not fit on one card",
    .explanation =
        "An instance takes consecutive memory slices from one of a few fixed starts, and the instances of a "
        "card cannot overlap.",
    .source = "NVIDIA's MIG user guide",
    .failing = "apiVersion: gpuspec/v1\n"
               "pools: [{gpu: A100, partitions: {3g.20gb: 2, 1g.5gb: 1}}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "pools: [{gpu: A100, partitions: {3g.20gb: 1, 1g.5gb: 4}}]\n",
});

namespace {

constexpr std::int64_t most_gpus = 64;
constexpr Range client_range{1, 1000};
constexpr Range node_range{0, 100'000};

catalog::Layout read_layout(Faults& faults, const Value& value, const Pool& pool,
                            const catalog::Catalog& catalog) {
    catalog::Layout layout;
    for (const Pair& pair : pairs_in(faults, value)) {
        const std::string profile = read_profile(faults, pair.value, pair.key, pool.hardware.models, catalog);
        const auto count = read_integer(faults, pair.value, pair.text, {0, 1000});
        if (std::any_of(layout.begin(), layout.end(),
                        [&](const catalog::ProfileCount& part) { return part.profile == profile; })) {
            faults.add(conflicting_settings, pair.value,
                       fmt::format("{} names {} twice", value.name(), profile), "give its count once");
        } else if (!profile.empty() && count && *count > 0) {
            layout.push_back({profile, static_cast<int>(*count)});
        }
    }
    return layout;
}

void check_fit(Faults& faults, const Value& value, const Pool& pool, const catalog::Layout& layout) {
    if (layout.empty()) {
        return;
    }
    const catalog::Product* product = pool.product();
    if (product == nullptr) {
        faults.add(mig_layout_does_not_fit, value,
                   fmt::format("no one board of the {} has all these profiles", pool.hardware.model_text()),
                   "see 'gpuspec list-resources partitions'");
    } else if (const catalog::MigTable& table = *catalog::mig_table(product->mig);
               !catalog::place(table, layout)) {
        const std::string message = fmt::format("the layout does not fit on the {}: it {}", pool.model().name,
                                                catalog::explain_misfit(table, layout));
        const std::string help = fmt::format(
            "remove an instance; 'gpuspec list-resources partitions --gpu {}' draws where each can sit",
            pool.model().name);
        faults.add(mig_layout_does_not_fit, value, message, help);
    }
}

void read_layouts_by_gpu(Faults& faults, Pool& pool, const catalog::Catalog& catalog) {
    std::vector<std::int64_t> seen;
    for (const Value& entry : items_in(faults, faults.settings().find(Field::Layouts))) {
        if (!check_map(faults, entry, {"gpus", "partitions"})) {
            continue;
        }
        if (!entry["gpus"] || !entry["partitions"]) {
            faults.add(invalid_setting, entry, "a layout needs gpus and partitions",
                       "write it as in {gpus: [0, 1], partitions: {1g.5gb: 7}}");
            continue;
        }
        const catalog::Layout layout = read_layout(faults, entry["partitions"], pool, catalog);
        bool is_used = false;
        for (const Value& gpu : items_in(faults, entry["gpus"])) {
            const auto index = read_integer(faults, gpu, gpu->text(), {0, pool.hardware.quantity - 1});
            if (index && is_among(*index, seen)) {
                faults.add(conflicting_settings, gpu, fmt::format("GPU {} has two layouts", *index),
                           "list it once");
            } else if (index) {
                pool.layouts[static_cast<std::size_t>(seen.emplace_back(*index))] = layout;
                is_used = true;
            }
        }
        if (is_used) {
            check_fit(faults, entry["partitions"], pool, layout);
        }
    }
}

void read_layouts(Faults& faults, Pool& pool, const catalog::Catalog& catalog) {
    pool.layouts.resize(static_cast<std::size_t>(pool.hardware.quantity));
    std::vector<Value> ways;
    for (const Field field : {Field::Partition, Field::Partitions, Field::Layouts, Field::DynamicMig}) {
        if (const Value value = faults.settings().find(field);
            value && (field != Field::DynamicMig || value->is_true())) {
            ways.push_back(value);
        }
    }
    std::stable_sort(ways.begin(), ways.end(),
                     [](const Value& a, const Value& b) { return a.layer->rank < b.layer->rank; });
    if (ways.empty()) {
        return;
    }
    const Value& way = ways.front();
    if (ways.size() > 1 && ways[1].layer == way.layer) {
        faults.add(conflicting_settings, ways[1],
                   fmt::format("{} and {} both say how to cut the GPUs", way.name(), ways[1].name()),
                   "keep one");
    } else if (way.field == Field::Partition) {
        if (const std::string& profile = pool.hardware.partition;
            pool.hardware.is_nvidia() && !profile.empty()) {
            const int most = catalog::mig_table(pool.model().product_with(profile)->mig)->find(profile)->most;
            std::fill(pool.layouts.begin(), pool.layouts.end(), catalog::Layout{{profile, most}});
        }
        return;
    } else if (pool.model().profiles().empty()) {
        faults.add(profile_not_on_model, way, fmt::format("the {} has no MIG", pool.model().name),
                   "leave " + way.name() + " out, or share whole GPUs by time-slicing");
    } else if (way.field == Field::Partitions) {
        std::fill(pool.layouts.begin(), pool.layouts.end(), read_layout(faults, way, pool, catalog));
        check_fit(faults, way, pool, pool.layouts.front());
    } else if (way.field == Field::Layouts) {
        read_layouts_by_gpu(faults, pool, catalog);
    } else {
        pool.dynamic_mig = true;
        if (pool.product() == nullptr) {
            faults.add(profile_not_on_model, way,
                       fmt::format("the {} is not known to have MIG", pool.hardware.model_text()),
                       "leave " + way.name() + " out, or choose another board");
        }
    }
    pool.hardware.partition.clear();
}

void read_clients_by_profile(Faults& faults, const Value& value, Pool& pool) {
    Strings present;
    for (const catalog::ProfileCount& devices : pool.devices()) {
        present.push_back(devices.profile.empty() ? "whole" : devices.profile);
    }
    for (const Pair& pair : pairs_in(faults, value)) {
        const auto name = catalog::ProfileName::parse(pair.key);
        const std::string profile = name ? name->to_string() : pair.key;
        const auto count = read_integer(faults, pair.value, pair.text, client_range);
        if (!is_among(profile, present)) {
            faults.add(conflicting_settings, pair.value,
                       fmt::format("{} has a count for {}, which the pool does not have", value.name(),
                                   quote(pair.key)),
                       "it has " + enumerate(present, "and"));
        } else if (count) {
            pool.clients_of_profile[name ? profile : ""] = *count;
        }
    }
}

void read_clients(Faults& faults, Pool& pool) {
    const Value value = faults.settings().find(Field::MaxClients);
    if (!value || !pool.hardware.is_shared()) {
        return;
    }
    if (value->is_map() || contains(value->text(), "=")) {
        read_clients_by_profile(faults, value, pool);
        return;
    }
    const auto words = split(value->text(), ',');
    const Strings counts = value->is_list() ? value->texts() : Strings(words.begin(), words.end());
    for (const std::string& text : counts) {
        pool.clients_of_gpu.push_back(read_integer(faults, value, text, client_range).value_or(2));
    }
    if (pool.clients_of_gpu.size() == 1) {
        pool.clients_of_gpu.assign(pool.layouts.size(), std::int64_t{pool.clients_of_gpu.front()});
    } else if (pool.clients_of_gpu.size() != pool.layouts.size()) {
        faults.add(conflicting_settings, value,
                   fmt::format("{} has {} counts for {}", value.name(), pool.clients_of_gpu.size(),
                               count_of(pool.hardware.quantity, "GPU")),
                   "give one count for each GPU, or one for all");
    }
}

void read_hardware(Faults& faults, Pool& pool, const catalog::Catalog& catalog) {
    if (pool.hardware.models.size() != 1 || pool.hardware.is_any_model) {
        faults.add(conflicting_settings, Field::Gpu, "a pool needs exactly one model",
                   "name it, as in " + faults.spell(Field::Gpu, "A100"));
        return;
    }
    choose_machines(faults, pool);
    if (pool.hardware.quantity > most_gpus) {
        faults.add(invalid_setting, Field::Quantity,
                   fmt::format("a node cannot have {} GPUs", pool.hardware.quantity),
                   fmt::format("the count is for one node, at most {}; {} sets the nodes", most_gpus,
                               faults.spell(Field::Nodes)));
        return;
    }
    read_layouts(faults, pool, catalog);
    if (!faults.failed(Field::Partitions) && !faults.failed(Field::Layouts) &&
        !faults.failed(Field::Partition)) {
        read_clients(faults, pool);
    }
}

void read_node_counts(Faults& faults, Pool& pool) {
    const auto nodes = read_integer(faults, Field::Nodes, node_range);
    pool.min_nodes = read_integer(faults, Field::MinNodes, node_range);
    pool.max_nodes = read_integer(faults, Field::MaxNodes, {1, node_range.most});
    if (pool.max_nodes) {
        pool.min_nodes = pool.min_nodes.value_or(0);
    }
    const std::int64_t hosts = pool.hardware.hosts;
    pool.nodes = nodes.value_or(std::max(hosts, pool.min_nodes.value_or(0)));
    if (pool.min_nodes && !faults.settings().has(Field::MaxNodes)) {
        faults.add(conflicting_settings, Field::MinNodes, "autoscaling needs an upper bound",
                   "add " + faults.spell(Field::MaxNodes, "N"));
    } else if (pool.max_nodes && *pool.min_nodes > *pool.max_nodes) {
        faults.add(
            conflicting_settings, Field::MinNodes,
            fmt::format("the fewest nodes, {}, are more than the most, {}", *pool.min_nodes, *pool.max_nodes),
            "swap them");
    } else if (hosts > 1 &&
               ((pool.nodes != hosts && pool.nodes != 0) || pool.max_nodes.value_or(hosts) != hosts ||
                pool.min_nodes.value_or(0) % hosts != 0)) {
        faults.add(conflicting_settings, Field::Nodes,
                   fmt::format("a {} slice has {} hosts, and its pool has all of them or none",
                               pool.hardware.partition, hosts),
                   fmt::format("use 0 or {} for each count of nodes", hosts));
    } else if (pool.max_nodes && (pool.nodes < *pool.min_nodes || pool.nodes > *pool.max_nodes)) {
        faults.add(conflicting_settings, Field::Nodes,
                   fmt::format("{} is outside the autoscaling range of {} to {}",
                               count_of(pool.nodes, "node"), *pool.min_nodes, *pool.max_nodes),
                   "start within the range");
    }
}

}  // namespace

const catalog::Product* Pool::product() const {
    const catalog::Layout all = devices();
    std::vector<const catalog::Product*> candidates = hardware.boards.products(model());
    if (hardware.machine && !candidates.empty()) {
        candidates.insert(candidates.begin(), board_of(model(), *hardware.machine));
    }
    for (const catalog::Product* candidate : candidates) {
        const catalog::MigTable* table = catalog::mig_table(candidate->mig);
        const auto has = [&](const catalog::ProfileCount& part) {
            return part.profile.empty() || (table != nullptr && table->find(part.profile) != nullptr);
        };
        if (std::all_of(all.begin(), all.end(), has) && (!dynamic_mig || table != nullptr)) {
            return candidate;
        }
    }
    return nullptr;
}

std::int64_t Pool::clients(std::size_t gpu, const std::string& profile) const {
    if (const auto found = clients_of_profile.find(profile); found != clients_of_profile.end()) {
        return found->second;
    }
    return gpu < clients_of_gpu.size() ? clients_of_gpu[gpu] : 1;
}

catalog::Layout Pool::devices() const {
    catalog::Layout total;
    const auto add = [&](const catalog::ProfileCount& part) {
        const auto same = std::ranges::find(total, part.profile, &catalog::ProfileCount::profile);
        if (same == total.end()) {
            total.push_back(part);
        } else {
            same->count += part.count;
        }
    };
    for (const catalog::Layout& layout : layouts) {
        if (layout.empty()) {
            add({"", 1});
        }
        std::ranges::for_each(layout, add);
    }
    return total;
}

bool Pool::has_mig() const {
    return std::any_of(layouts.begin(), layouts.end(),
                       [](const catalog::Layout& layout) { return !layout.empty(); });
}

bool Pool::is_arm() const {
    return hardware.machine ? hardware.machine->arch == catalog::Arch::Arm64
                            : !custom && model().has_arm_host;
}

std::optional<Pool> read_pool(Faults& faults, const catalog::Catalog& catalog) {
    const Settings& settings = faults.settings();
    Pool pool{.name = read_name(faults, Field::Name, dns_label_fault),
              .name_is_stated = settings.has(Field::Name),
              .namespace_name = read_name(faults, Field::Namespace, dns_label_fault),
              .hardware = read_request(faults, catalog, Subject::Node),
              .spot = settings.is_on(Field::Spot),
              .taints = read_taints(faults),
              .wants_no_taints = settings.has(Field::Taints) && settings.items(Field::Taints).empty(),
              .labels = read_labels(faults, Field::Labels),
              .driver_version = read_choice(faults, Field::DriverVersion, driver_versions),
              .node_class = read_name(faults, Field::NodeClass, dns_subdomain_fault),
              .auto_mode = settings.is_on(Field::AutoMode)};
    pool.target = read_target(faults, pool.hardware);
    pool.position = settings.position();
    if (settings.has(Field::Publishes) || settings.has(Field::Driver) ||
        settings.has(Field::SharedCapacity) || settings.has(Field::SharedAttributes)) {
        pool.custom = read_publication(faults);
        if (mentions_accelerator(settings) || settings.has(Field::Partitions) ||
            settings.has(Field::Layouts)) {
            faults.add(conflicting_settings, Field::Gpu, "a pool describes both a GPU and devices of its own",
                       "keep either gpu and its settings, or driver and publishes");
        }
    } else if (!faults.failed(Field::Gpu)) {
        read_hardware(faults, pool, catalog);
    }
    read_node_counts(faults, pool);
    pool.zones = read_zones(faults);
    if (pool.name.empty()) {
        pool.name = pool.hardware.default_name();
    }
    return faults.any() ? std::nullopt : std::optional(std::move(pool));
}

}  // namespace gpuspec::spec
