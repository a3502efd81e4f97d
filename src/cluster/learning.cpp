// The target that a snapshot shows: platform, allocator, strategy, products and taints.
#include <fmt/core.h>

#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/nodes.hpp"
#include "gpuspec/platform/rules.hpp"

namespace gpuspec::cluster {
namespace {

using spec::Accounting;
using spec::Field;

constexpr std::array learned_fields{Field::Platform,     Field::Allocator, Field::MigStrategy,
                                    Field::RenameShared, Field::GpuLabel,  Field::DefaultKey};

/// A value for some of those fields.
using Values = std::map<Field, std::string>;

/// A node with one kind of accelerator.
struct Provider {
    const ClusterNode* node;
    std::string name;
    std::int64_t count;  ///< Of the nodes that it stands for.
    Offer offer;
    std::optional<catalog::Vendor> vendor;
    Values shown;
    const Pool* pool = nullptr;  ///< If the node has yet to start.

    [[nodiscard]] bool must_be_selected() const { return pool != nullptr && pool->must_be_selected; }
    [[nodiscard]] bool shows(Field field, std::string_view value) const {
        return shown.contains(field) && shown.at(field) == value;
    }
};

using Providers = std::vector<const Provider*>;

std::string_view machine_of(const ClusterNode& node) {
    return kube::value_of(node.labels, kube::instance_type_label);
}

/// For a node that neither its platform's selectors nor a product label can find.
std::string own_model_label(const ClusterNode& node, const Offer& offer) {
    if (!offer.product.empty() || offer.model == nullptr || !offer.model->is_nvidia() ||
        platform::describe(platform::platform_of_node(node.labels)).names_model(node.labels)) {
        return "";
    }
    for (const auto& [label, value] : node.labels) {
        if (is_among(value, platform::label_values(label, *offer.model).value_or(Strings()))) {
            return label;
        }
    }
    return "";
}

Values shown_by(const ClusterNode& node, const Offer& offer) {
    // The platform whose selectors find this node: a cloud's, unless only the vendor's labels name the model.
    std::optional<catalog::Platform> cloud = platform::platform_of_node(node.labels);
    if (!offer.product.empty() && !platform::describe(cloud).names_model(node.labels)) {
        cloud.reset();
    }
    const bool has_operator = platform::describe(cloud).plugin.is_operators;
    const auto key = catalog::describe_key(offer.key);
    Values shown;
    shown[Field::Platform] = catalog::platforms[cloud.value_or(catalog::Platform())];
    shown[Field::Allocator] = offer.allocator();
    if (key && has_operator && offer.accounting == Accounting::Keys) {
        if (!offer.partition.empty()) {
            shown[Field::MigStrategy] = key->partition.empty() ? "single" : "mixed";
        }
        if (offer.sharing != spec::Sharing::None) {
            shown[Field::RenameShared] = key->is_shared ? "true" : "false";
        }
    }
    if (std::string label = own_model_label(node, offer); has_operator && !label.empty()) {
        shown[Field::GpuLabel] = std::move(label);
    }
    if (!key && offer.accounting != Accounting::Claims) {
        shown[Field::DefaultKey] = offer.key;
    }
    return shown;
}

/// All of a request and its settings that the answer depends on.
struct Question {
    catalog::Models models;
    catalog::Boards boards;
    std::optional<std::int64_t> least_memory_mib;  ///< If any model with that much will do.
    std::optional<catalog::Vendor> vendor;
    std::string key;
    std::string partition;
    spec::Sharing sharing;
    bool wants_share;
    Values stated;

    auto operator<=>(const Question&) const = default;
};

struct Disagreement {
    Field field;
    Strings values;
    Strings sides;
};

struct Answer {
    Learned learned;
    std::optional<Disagreement> disagreement;
};

bool serves(const Provider& provider, const Question& question) {
    const Offer& offer = provider.offer;
    if (question.models.empty()) {
        return (provider.vendor && provider.vendor == question.vendor) || offer.key == question.key;
    }
    if (offer.model == nullptr) {
        return question.least_memory_mib &&
               parse_integer(kube::value_of(provider.node->labels, platform::gpu_memory_label)) >=
                   question.least_memory_mib;
    }
    return is_among(offer.model, question.models) &&
           platform::may_have_board(provider.node->labels, offer.product, *offer.model, question.boards);
}

Providers find_providers(const std::vector<Provider>& all, const Question& question) {
    Providers providers;
    for (const Provider& each : all) {
        if (serves(each, question)) {
            providers.push_back(&each);
        }
    }
    prefer(providers,
           [&](const Provider* p) { return question.key.empty() || p->offer.key == question.key; });
    prefer(providers, [&](const Provider* p) { return p->offer.partition == question.partition; });
    prefer(providers, [&](const Provider* p) {
        return !question.wants_share || p->offer.accounting != Accounting::Keys;
    });
    prefer(providers, [&](const Provider* p) {
        return p->offer.accounting == Accounting::Cards || p->offer.sharing == question.sharing ||
               (p->offer.accounting == Accounting::Claims && question.sharing == spec::Sharing::Mps);
    });
    for (const Field field : learned_fields) {
        if (question.stated.contains(field)) {
            prefer(providers, [&](const Provider* p) { return p->shows(field, question.stated.at(field)); });
        }
    }
    prefer(providers, [](const Provider* p) { return !p->must_be_selected(); });
    // A pod selects one ComputeClass.
    if (const Pool* first = providers.empty() ? nullptr : providers.front()->pool;
        first != nullptr && first->must_be_selected) {
        prefer(providers, [&](const Provider* p) { return p->pool == first; });
    }
    // A renamed key can be asked for with a flag, and its absence cannot.
    if (!question.stated.contains(Field::RenameShared)) {
        prefer(providers, [](const Provider* p) { return !p->shows(Field::RenameShared, "true"); });
    }
    return providers;
}

/// Taints that mark GPUs: by their name, or by standing on every one of these nodes. Passing ones never do.
kube::Taints gpu_taints_of(const Providers& providers) {
    kube::Taints seen;
    for (const Provider* provider : providers) {
        for (const kube::Taint& taint : provider->node->taints) {
            append_unique(seen, taint);
        }
    }
    std::erase_if(seen, [&](const kube::Taint& taint) {
        const std::string text = to_lower(taint.key + "/" + taint.value);
        const bool is_passing =
            std::ranges::any_of(std::array{"node.kubernetes.io/", "node.cloudprovider", "autoscaler",
                                           "karpenter.sh/", "not-ready", "maint", "drain", "unhealthy"},
                                [&](const char* word) { return contains(text, word); });
        const bool is_everywhere =
            taint.effect == "NoSchedule" && std::ranges::all_of(providers, [&](const Provider* provider) {
                return is_among(taint, provider->node->taints);
            });
        return !taint.repels() || is_passing ||
               !(is_everywhere || catalog::mentions_accelerator(text) || contains(text, "nvidia"));
    });
    return seen;
}

spec::SeenNodes summarise(const Providers& providers) {
    spec::SeenNodes seen{.taints = gpu_taints_of(providers)};
    if (!providers.empty() && providers.front()->must_be_selected()) {
        const Pool& pool = *providers.front()->pool;
        const auto choice = pool.common.choices.find(pool.name_label);
        const Strings names =
            choice != pool.common.choices.end() ? choice->second.values().value_or(Strings()) : Strings();
        seen.selector.emplace(pool.name_label, names.empty() ? pool.name : names.front());
    }
    const bool all_name_products =
        std::ranges::none_of(providers, [](const Provider* p) { return p->offer.product.empty(); });
    for (const Provider* provider : providers) {
        if (provider->offer.model != nullptr) {
            append_unique(seen.models, provider->offer.model);
        }
        if (all_name_products) {
            append_unique(seen.products, provider->offer.product);
        }
        const kube::Labels& labels = provider->node->labels;
        if (const platform::Description& cloud = platform::describe(platform::platform_of_node(labels));
            cloud.is_cloud && labels.contains(cloud.model_label)) {
            append_unique(seen.model_values, kube::value_of(labels, cloud.model_label));
        }
        if (!machine_of(*provider->node).empty()) {
            append_unique(seen.machines, machine_of(*provider->node));
            const std::int64_t interfaces = std::max(amount_in(provider->node->capacity, catalog::efa_key),
                                                     provider->node->amount_of(catalog::efa_key));
            std::int64_t& fewest =
                seen.efa_interfaces.emplace(machine_of(*provider->node), interfaces).first->second;
            fewest = std::min(fewest, interfaces);
        }
    }
    return seen;
}

Disagreement poll(const Providers& providers, Field field) {
    std::map<std::string, Providers> by_value;
    for (const Provider* provider : providers) {
        if (const auto shown = provider->shown.find(field); shown != provider->shown.end()) {
            by_value[shown->second].push_back(provider);
        }
    }
    Disagreement poll{field};
    for (const auto& [value, side] : by_value) {
        const bool is_alone = side.front()->name == side.back()->name && side.front()->count == 1;
        poll.values.push_back(value);
        poll.sides.push_back(
            fmt::format("{} on {}{}", value, side.front()->name, is_alone ? "" : " and others"));
    }
    return poll;
}

Answer answer(const std::vector<Provider>& all, const std::vector<catalog::Platform>& clouds,
              const Question& question) {
    const Providers providers = find_providers(all, question);
    Learned learned;
    for (const Field field : learned_fields) {
        if (question.stated.contains(field)) {
            continue;
        }
        Disagreement shown = poll(providers, field);
        if (shown.values.size() > 1) {
            return {std::move(learned), std::move(shown)};
        }
        for (const std::string& value : shown.values) {
            learned.settings.set(spec::info(field).key,
                                 field == Field::RenameShared ? Node::boolean(value == "true") : Node(value));
            learned.explanation.push_back(
                fmt::format("the snapshot shows {}: {}", spec::info(field).key, shown.sides.front()));
        }
    }
    if (providers.empty() && clouds.size() == 1 && !question.stated.contains(Field::Platform)) {
        const std::string_view cloud = catalog::platforms[clouds.front()];
        learned.settings.set(spec::info(Field::Platform).key, cloud);
        learned.explanation.push_back(fmt::format("the snapshot's pools show platform: {}", cloud));
    }
    learned.seen = summarise(providers);
    return {std::move(learned)};
}

}  // namespace

struct TargetLearner::Memory {
    std::vector<Provider> providers;
    std::vector<catalog::Platform> clouds;  ///< Of the pools.
    std::map<Question, Answer> answers;
};

TargetLearner::TargetLearner(const Cluster& cluster, const catalog::Catalog& catalog)
    : memory_(std::make_unique<Memory>()) {
    const auto add = [&](std::size_t index, const std::string& name, std::int64_t count, const Pool* pool) {
        const ClusterNode& node = cluster.node(index);
        for (const Offer& offer : offers_of(cluster, index, catalog)) {
            Provider provider{&node, name, count, offer, std::nullopt, shown_by(node, offer), pool};
            if (offer.model != nullptr) {
                provider.vendor = offer.model->vendor;
            } else if (const auto key = catalog::describe_key(offer.key)) {
                provider.vendor = key->vendor;
            }
            memory_->providers.push_back(std::move(provider));
        }
    };
    const Usage& usage = cluster.empty();
    for (const std::size_t host : usage.hosts()) {
        add(usage[host].node, cluster.name_of(usage[host]), usage[host].members.count, nullptr);
    }
    const Scaling& scaling = cluster.scaling();
    for (std::size_t index = 0; index < scaling.pools.size(); ++index) {
        const Pool& pool = scaling.pools[index];
        if (platform::describe(pool.common.manager).is_cloud) {
            append_unique(memory_->clouds, pool.common.manager.value_or(catalog::Platform()));
        }
        for (const Shape& shape : pool.shapes) {
            const bool names_model = shape.knowledge == Shape::Knowledge::Known ||
                                     platform::model_of_node(shape.node.labels, catalog) != nullptr;
            if (!pool.standstill && names_model && scaling.is_within_limits(pool, shape)) {
                add(cluster.node_of(index, shape), pool.title, 1, &pool);
            }
        }
    }
}

TargetLearner::~TargetLearner() = default;

const Learned& TargetLearner::learn(const spec::Request& request, spec::Faults& faults) {
    Question question{request.models,
                      request.boards,
                      request.is_any_model && request.min_gpu_memory
                          ? std::optional(request.min_gpu_memory->mib())
                          : std::nullopt,
                      request.vendor,
                      request.key,
                      request.partition,
                      request.sharing,
                      request.gpu_memory || request.gpu_cores};
    for (const Field field : learned_fields) {
        if (const spec::Value value = faults.settings().find(field);
            value && value.layer->rank < spec::Rank::Cluster && !value->value().empty()) {
            question.stated[field] = value->value();
        }
    }
    const auto [known, is_new] = memory_->answers.try_emplace(question);
    if (is_new) {
        known->second = answer(memory_->providers, memory_->clouds, question);
    }
    if (const std::optional<Disagreement>& disagreement = known->second.disagreement) {
        Strings cures;
        for (const std::string& value : disagreement->values) {
            cures.push_back(faults.spell(disagreement->field, value));
        }
        faults.add(platform::ambiguous_target, disagreement->field,
                   fmt::format("the nodes with the {} disagree on {}: {}", request.model_text(),
                               spec::info(disagreement->field).key, join(disagreement->sides, ", ")),
                   "decide with " + enumerate(cures));
    }
    return known->second.learned;
}

}  // namespace gpuspec::cluster
