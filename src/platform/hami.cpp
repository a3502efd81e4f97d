// HAMi: shares of a card in resource keys, and the model in annotations.
#include "gpuspec/platform/hami.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/carryover.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

constexpr std::int64_t default_split_count = 10;

bool any_within(std::string_view type, std::string_view list) {
    const std::string upper = to_upper(type);
    const auto parts = split(list, ',');
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
        return !trim(part).empty() && contains(upper, to_upper(trim(part)));
    });
}

/// The shortest start of another model's board that none of the wanted boards contains.
std::string telling_prefix(const std::string& other, const Strings& wanted) {
    for (std::size_t length = 1; length < other.size(); ++length) {
        const std::string_view prefix = std::string_view(other).substr(0, length);
        if (!is_alnum(other[length]) &&
            std::none_of(wanted.begin(), wanted.end(),
                         [&](const std::string& board) { return any_within(board, prefix); })) {
            return std::string(prefix);
        }
    }
    return other;
}

void select_types(const Resolver& resolver) {
    Strings wanted;
    for (const catalog::Model* model : resolver.request.models) {
        for (const catalog::Product* product : resolver.request.boards.products(*model)) {
            append_unique(wanted, product->name);
        }
        if (model->products.empty()) {
            wanted.push_back(model->name);
        }
    }
    if (wanted.empty()) {
        return;
    }
    const std::string use = join(wanted, ",");
    Strings avoid;
    for (const catalog::Model& model : resolver.catalog.models()) {
        for (const catalog::Product& product : model.products) {
            if (!is_among(product.name, wanted) && any_within(product.name, use)) {
                append_unique(avoid, telling_prefix(product.name, wanted));
            }
        }
    }
    resolver.out.annotations[std::string(hami_use_types)] = use;
    if (!avoid.empty()) {
        resolver.out.annotations[std::string(hami_avoid_types)] = join(avoid, ",");
    }
}

void check_hardware(const spec::Request& request, bool has_mig, spec::Faults& faults) {
    if (request.vendor && !request.is_nvidia()) {
        faults.add(unsupported_request, Field::Allocator,
                   fmt::format("gpuspec knows HAMi's keys only for NVIDIA GPUs, not for the {}",
                               request.model_text()),
                   "use " + faults.spell(Field::Allocator, "device-plugin"));
    } else if (has_mig) {
        faults.add(unsupported_request, Field::Partition,
                   "HAMi takes no MIG profile: it sizes a share by its memory",
                   fmt::format("use {} in place of the partition", faults.spell(Field::GpuMemory)));
    }
    if (request.sharing == Sharing::Mps) {
        faults.add(unsupported_request, Field::Sharing, "HAMi does not share by MPS",
                   fmt::format("limit the container with {} and {} instead", faults.spell(Field::GpuMemory),
                               faults.spell(Field::GpuCores)));
    }
}

void resolve_hami(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    spec::Faults& faults = resolver.faults;
    check_hardware(request, !request.partition.empty(), faults);
    resolver.add_amount(resolver.out.key, request.quantity);
    if (request.gpu_memory) {
        resolver.add_amount(catalog::hami_memory_key, request.gpu_memory->mib());
    } else if (request.sharing == Sharing::TimeSlicing && request.max_clients > 100) {
        faults.add(unsupported_request, Field::MaxClients,
                   "HAMi counts in whole percent, so the limit is 100 clients",
                   "give a size with " + faults.spell(Field::GpuMemory));
    } else if (request.sharing == Sharing::TimeSlicing && request.max_clients) {
        resolver.add_amount(catalog::hami_percentage_key, 100 / *request.max_clients);
    } else if (request.sharing == Sharing::TimeSlicing) {
        faults.add(unsupported_request, Field::Sharing,
                   "under HAMi a container without a share takes the whole card",
                   fmt::format("add {} or {}", faults.spell(Field::MaxClients, "N"),
                               faults.spell(Field::GpuMemory)));
    }
    if (request.gpu_cores) {
        resolver.add_amount(catalog::hami_cores_key, *request.gpu_cores);
    }
    select_types(resolver);
    resolver.assume(
        "HAMi's webhook hands the pod to its scheduler, which gives one container different cards");
}

void check_hami_pool(const spec::Pool& pool, spec::Faults& faults) {
    check_hardware(pool.hardware, pool.has_mig() || pool.dynamic_mig, faults);
    Strings keys;
    for (const kube::Taint& taint : pool_taints(pool)) {
        if (taint.repels()) {
            append_unique(keys, fmt::format("{{key: {}, operator: Exists}}", taint.key));
        }
    }
    if (!keys.empty()) {
        faults.add(assumption, Field::Allocator,
                   "HAMi's device plugin has no tolerations by default, so it stays off these tainted nodes",
                   fmt::format("set its chart's devicePlugin.tolerations to [{}]", join(keys, ", ")));
    }
    if (std::adjacent_find(pool.clients_of_gpu.begin(), pool.clients_of_gpu.end(), std::not_equal_to()) !=
        pool.clients_of_gpu.end()) {
        faults.add(unsupported_request, Field::MaxClients,
                   "HAMi has one split count for a node, not one for each GPU",
                   "give one count, or use " + faults.spell(Field::Allocator, "dra"));
    }
}

int card_memory_mib(const spec::Pool& pool) {
    return pool.product() != nullptr ? pool.product()->memory_mib : pool.model().largest_memory_mib();
}

void advertise_hami(const spec::Pool& pool, AdvertisedNode& node) {
    const std::int64_t split_count = pool.clients(0, "") > 1 ? pool.clients(0, "") : default_split_count;
    const std::string name = pool.product() != nullptr ? pool.product()->name : pool.model().name;
    Node cards = Node::list();
    for (std::int64_t index = 0; index < pool.hardware.quantity; ++index) {
        cards.push(Node::map({{"id", device_uuid("GPU", node.name, std::to_string(index))},
                              {"index", index > 0 ? Node::number(index) : Node()},
                              {"count", Node::number(split_count)},
                              {"devmem", Node::number(card_memory_mib(pool))},
                              {"devcore", Node::number(100)},
                              {"type", name.starts_with("NVIDIA") ? name : "NVIDIA-" + name},
                              {"mode", "hami-core"},
                              {"health", Node::boolean(true)}}));
    }

    node.annotations[std::string(hami_cards_annotation)] =
        document::to_json(cards, document::JsonLayout::OneLine);
    node.capacity[decide_key(pool.hardware, pool.target).key] =
        Quantity::of(pool.hardware.quantity * split_count);
}

kube::Quantities share_amounts(const spec::Pool& pool) {
    const std::int64_t cards = pool.hardware.quantity;
    return {{std::string(catalog::hami_memory_key), Quantity::of(cards * card_memory_mib(pool))},
            {std::string(catalog::hami_percentage_key), Quantity::of(cards * 100)},
            {std::string(catalog::hami_cores_key), Quantity::of(cards * 100)}};
}

void read_types(const Reading& reading, const Node& annotations, ReadBack& out) {
    const Node& use = annotations[hami_use_types];
    const Node& avoid = annotations[hami_avoid_types];
    if (!use.is_set() && !avoid.is_set()) {
        return;
    }
    const Offset offset = (use.is_set() ? use : avoid).offset();
    out.set(Field::Allocator, "hami", offset);
    // Such a list also takes the models that the catalog lacks.
    if (trim(use.text()).empty()) {
        if (!trim(avoid.text()).empty()) {
            out.obstruct(avoid.offset(), "HAMi's list of GPU types to avoid", Obstacle::Kind::CardTypes);
        }
        return;
    }
    catalog::Models models;
    const auto is_accepted = [&](const catalog::Product& product) {
        return hami_accepts(product.name, use.text(), avoid.text());
    };
    for (const catalog::Model& model : reading.catalog.models()) {
        if (model.is_nvidia() && std::any_of(model.products.begin(), model.products.end(), is_accepted)) {
            models.push_back(&model);
        }
    }
    const auto place_in_list = [&](const catalog::Model* model) {
        const auto types = split(use.text(), ',');
        return std::ranges::find_if(types,
                                    [&](std::string_view type) {
                                        return hami_accepts(model->products.front().name, type, "");
                                    }) -
               types.begin();
    };
    std::stable_sort(models.begin(), models.end(),
                     [&](const auto* a, const auto* b) { return place_in_list(a) < place_in_list(b); });
    out.set_models(models, offset);
    out.boards.clear();
    for (const catalog::Model* model : models) {
        out.add_boards(*model, model->product_names(is_accepted));
    }
    if (models.empty()) {
        out.obstruct(offset, "HAMi's list of GPU types, which matches no model of the catalog",
                     Obstacle::Kind::CardTypes);
    }
}

void read_amount(const Reading& reading, std::string_view key, std::int64_t amount, Offset offset,
                 ReadBack& out) {
    out.set(Field::Allocator, "hami", offset);
    if (key == catalog::hami_memory_key) {
        out.set(Field::GpuMemory, fmt::format("{}Mi", amount), offset);
    } else if (key == catalog::hami_cores_key && amount > 0) {
        out.set(Field::GpuCores, std::to_string(amount), offset);
    } else if (key == catalog::hami_percentage_key && amount > 0 && amount < 100) {
        if (100 / (100 / amount) == amount) {
            out.set(Field::Sharing, "time-slicing", offset);
            out.set(Field::MaxClients, std::to_string(100 / amount), offset);
        } else if (!reading.stated.has(Field::GpuMemory) && !reading.stated.has(Field::MaxClients)) {
            out.obstruct(offset,
                         fmt::format("a share of {} percent, which no number of clients gives", amount));
        }
    }
}

constexpr PodAnnotation pod_annotations[] = {
    {hami_use_types, AnnotationRole::Models},
    {hami_avoid_types, AnnotationRole::Models},
    {hami_use_ids, AnnotationRole::Cards},
    {hami_avoid_ids, AnnotationRole::Cards},
};

}  // namespace

extern const AllocatorDescription hami{.title = "HAMi",
                                       .choice = spec::Allocator::Hami,
                                       .keys = catalog::KeyRole::HamiSetting,
                                       .annotations = pod_annotations,
                                       .scheduler = "hami-scheduler",
                                       .node_label = {"gpu", "on"},
                                       .resolve = resolve_hami,
                                       .check_pool = check_hami_pool,
                                       .advertise = advertise_hami,
                                       .unadvertised = share_amounts,
                                       .read_annotations = read_types,
                                       .read_amount = read_amount};

kube::Labels keep_card_types(const Node& written, const Resolution* before, const Resolution& after,
                             bool replaces_model) {
    kube::Labels annotations = after.annotations;
    if (after.target.allocator != spec::Allocator::Hami) {
        return annotations;
    }
    const auto said_before = [&](std::string_view key) {
        return before != nullptr ? kube::value_of(before->annotations, key) : "";
    };
    const std::string use(kube::value_of(annotations, hami_use_types));
    const bool is_same = (!replaces_model || !use.empty()) && use == said_before(hami_use_types);
    if (is_same && written.has(hami_use_types)) {
        annotations[std::string(hami_use_types)] = written[hami_use_types].text();
        annotations.erase(std::string(hami_avoid_types));
    }
    Strings avoided;
    for (const std::string_view type : split(written[hami_avoid_types].text(), ',')) {
        const bool is_outdated = is_among(trim(type), split(said_before(hami_avoid_types), ',')) ||
                                 (replaces_model && !after.request.is_any_model && any_within(use, type));
        if (is_same || !is_outdated) {
            avoided.emplace_back(type);
        }
    }
    for (const std::string_view type : split(kube::value_of(annotations, hami_avoid_types), ',')) {
        append_unique(avoided, type);
    }
    if (!avoided.empty()) {
        annotations[std::string(hami_avoid_types)] = join(avoided, ",");
    }
    return annotations;
}

bool hami_accepts(std::string_view type, std::string_view use, std::string_view avoid) {
    return (trim(use).empty() || any_within(type, use)) && !any_within(type, avoid);
}

}  // namespace gpuspec::platform
