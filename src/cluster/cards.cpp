// The registers of cards of HAMi and Volcano, and their choice among them. Sources: the Fit function of
// Project-HAMi/HAMi 2.10, for NVIDIA cards, and pkg/scheduler/api/devices of volcano-sh/volcano.
#include "gpuspec/cluster/cards.hpp"

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/document/reader.hpp"
#include "gpuspec/platform/hami.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

struct KeeperRow {
    std::string_view title;
    catalog::KeyRole role;
    std::string_view count_key;
    std::string_view memory_key;
    std::string_view percentage_key;
    std::string_view cores_key;
    bool whole_memory_takes_cores;
    std::string_view use_ids;
    std::string_view avoid_ids;
    std::string_view usage_annotation;
    std::string_view register_cure;
};

/// In the order of CardKeeper.
constexpr KeeperRow keeper_rows[] = {
    {"HAMi", catalog::KeyRole::HamiSetting, catalog::nvidia_key, catalog::hami_memory_key,
     catalog::hami_percentage_key, catalog::hami_cores_key, true, platform::hami_use_ids,
     platform::hami_avoid_ids, platform::hami_usage_annotation, "label the GPU nodes gpu=on"},
    {"Volcano", catalog::KeyRole::Volcano, catalog::volcano_count_key, catalog::volcano_memory_key,
     "volcano.sh/vgpu-memory-percentage", catalog::volcano_cores_key, false, "volcano.sh/vgpu-use-gpuuuid",
     "volcano.sh/vgpu-nouse-gpuuuid", "volcano.sh/vgpu-ids-new",
     "run its vGPU device plugin on the GPU nodes"},
};

constexpr std::string_view volcano_cards_annotation = "volcano.sh/node-vgpu-register";

const KeeperRow& row_of(CardKeeper keeper) {
    return keeper_rows[static_cast<std::size_t>(keeper)];
}

std::int64_t small_number(std::optional<std::int64_t> number) {
    return std::clamp<std::int64_t>(number.value_or(0), 0, INT32_MAX);
}

bool is_wanted(const KeeperRow& row, const kube::Labels& annotations, const Card& card) {
    const auto annotation = [&](std::string_view key) { return kube::value_of(annotations, key); };
    const auto lists = [&](std::string_view key) {
        return std::ranges::any_of(split(annotation(key), ','),
                                   [&](std::string_view id) { return trim(id) == card.id; });
    };
    return card.is_healthy &&
           platform::hami_accepts(card.type, annotation(platform::hami_use_types),
                                  annotation(platform::hami_avoid_types)) &&
           (annotation(row.use_ids).empty() || lists(row.use_ids)) && !lists(row.avoid_ids);
}

/// What a container asks of each card.
struct Share {
    std::int64_t cards = 0;
    std::optional<std::int64_t> memory_mib;
    std::int64_t percentage = 100;
    std::int64_t cores = 0;
};

Share share_of(const KeeperRow& row, const ContainerAsk& ask) {
    const auto amount = [&](std::string_view key) {
        return ask.amounts.contains(key) ? std::optional(ask.amounts.find(key)->second) : std::nullopt;
    };
    const auto memory_mib = amount(row.memory_key);
    const std::int64_t percentage =
        std::clamp<std::int64_t>(amount(row.percentage_key).value_or(100), 0, 100);
    const bool has_share = memory_mib || amount(row.percentage_key) || amount(row.cores_key);
    const std::int64_t cores =
        amount(row.cores_key)
            .value_or(row.whole_memory_takes_cores && !memory_mib && percentage == 100 ? 100 : 0);
    return {amount(row.count_key).value_or(has_share ? 1 : 0), memory_mib, percentage,
            std::clamp<std::int64_t>(cores, 0, 100)};
}

bool take_share(const Share& share, const Card& card, CardLoad& load) {
    const std::int64_t memory = share.memory_mib.value_or(card.memory_mib * share.percentage / 100);
    const bool is_exclusive = card.cores == 100 && share.cores == 100;
    const bool is_full = load.tasks >= card.tasks || (card.cores != 0 && load.cores >= card.cores);
    if (is_full || memory > card.memory_mib - load.memory_mib || share.cores > card.cores - load.cores ||
        (is_exclusive && load.tasks > 0)) {
        return false;
    }
    load = {load.tasks + 1, load.memory_mib + memory, load.cores + share.cores};
    return true;
}

std::optional<Explanation> take_for_container(const KeeperRow& row, const Share& share,
                                              const kube::Labels& annotations, const std::vector<Card>& cards,
                                              std::vector<CardLoad>& loads) {
    std::int64_t matching = 0;
    std::int64_t taken = 0;
    std::int64_t most_memory_mib = 0;
    for (std::size_t index = 0; index < cards.size() && taken < share.cards; ++index) {
        if (is_wanted(row, annotations, cards[index])) {
            ++matching;
            most_memory_mib = std::max(most_memory_mib, cards[index].memory_mib - loads[index].memory_mib);
            taken += take_share(share, cards[index], loads[index]) ? 1 : 0;
        }
    }
    if (taken >= share.cards) {
        return std::nullopt;
    }
    if (cards.empty()) {
        return {{fmt::format("no cards registered with {}", row.title), std::string(row.register_cure)}};
    }
    if (matching == 0) {
        return {{fmt::format("no healthy card that the pod's {} annotations accept, only the {}", row.title,
                             cards.front().type),
                 "change nvidia.com/use-gputype and its kin"}};
    }
    if (matching < share.cards) {
        return {{fmt::format("{}, and {} reads {}: {} as that many different cards",
                             count_of(matching, "physical GPU"), row.title, row.count_key, share.cards),
                 fmt::format("ask for at most {}", matching)}};
    }
    if (share.memory_mib && *share.memory_mib > most_memory_mib) {
        return {{fmt::format("less than {} MiB left on each card", *share.memory_mib),
                 fmt::format("lower {} to {} or less", row.memory_key, most_memory_mib)}};
    }
    return {{"too few cards with the memory, cores or task slots left", "ask for a smaller share"}};
}

// JSON, or the older "id,count,memory,cores,type,numa,health:..." text.
std::vector<Card> read_hami_cards(const Node& annotations, ShapeCheck& check) {
    const Node& annotation = annotations[platform::hami_cards_annotation];
    std::vector<Card> cards;
    if (trim(annotation.text()).starts_with('[')) {
        const Node list = document::parse_embedded(annotation.text());
        if (!list.is_list()) {
            check.fail(annotation, "HAMi's register of cards is not valid JSON");
        }
        for (const Node& card : list.items()) {
            cards.push_back({card["id"].text(), card["type"].text(), small_number(card["count"].integer()),
                             small_number(card["devmem"].integer()), small_number(card["devcore"].integer()),
                             card["health"].is_true(), card["mode"].text() == "mig"});
        }
        return cards;
    }
    for (const std::string_view card : split(annotation.text(), ':')) {
        if (const auto parts = split(card, ','); parts.size() >= 7) {
            cards.push_back({std::string(parts[0]), std::string(parts[4]),
                             small_number(parse_integer(parts[1])), small_number(parse_integer(parts[2])),
                             small_number(parse_integer(parts[3])), parts[6] == "true",
                             parts.back() == "mig"});
        }
    }
    return cards;
}

// "id,count,memory,type,health,mode:..."
std::vector<Card> read_volcano_cards(const Node& annotations) {
    std::vector<Card> cards;
    for (const std::string_view card : split(annotations[volcano_cards_annotation].text(), ':')) {
        if (const auto parts = split(card, ','); parts.size() >= 5) {
            // Volcano's scheduler reads a card's health, and does not look at it.
            cards.push_back({std::string(parts[0]), std::string(parts[3]),
                             small_number(parse_integer(parts[1])), small_number(parse_integer(parts[2])),
                             100, true, parts.back() == "mig"});
        }
    }
    return cards;
}

}  // namespace

std::string_view title_of(CardKeeper keeper) {
    return row_of(keeper).title;
}

std::optional<CardKeeper> keeper_of_key(std::string_view key) {
    const std::optional<catalog::KeyInfo> info = catalog::describe_key(key);
    const auto* row = std::ranges::find_if(keeper_rows, [&](const KeeperRow& each) {
        return key == each.percentage_key || (info && info->role == each.role);
    });
    return row == std::end(keeper_rows)
               ? std::nullopt
               : std::optional(static_cast<CardKeeper>(row - std::begin(keeper_rows)));
}

void read_cards(const Node& annotations, ClusterNode& node, ShapeCheck& check) {
    node.cards = read_hami_cards(annotations, check);
    if (std::vector<Card> cards = read_volcano_cards(annotations); node.cards.empty() && !cards.empty()) {
        node.cards = std::move(cards);
        node.card_keeper = CardKeeper::Volcano;
    }
}

std::vector<CardUse> read_card_uses(const Node& annotations) {
    std::vector<CardUse> uses;
    for (const KeeperRow& row : keeper_rows) {
        // "id,vendor,memory,cores", with ':' between cards and ';' between containers.
        const std::string usage = replace_all(annotations[row.usage_annotation].text(), ";", ":");
        for (const std::string_view use : split(usage, ':')) {
            if (const auto parts = split(use, ','); parts.size() >= 4) {
                uses.push_back({std::string(parts[0]), small_number(parse_integer(parts[2])),
                                small_number(parse_integer(parts[3]))});
            }
        }
    }
    return uses;
}

Strings card_annotations() {
    Strings keys{std::string(platform::hami_cards_annotation), std::string(volcano_cards_annotation),
                 std::string(volcano_mode_annotation)};
    for (const KeeperRow& row : keeper_rows) {
        for (const std::string_view key : {row.use_ids, row.avoid_ids, row.usage_annotation}) {
            keys.emplace_back(key);
        }
    }
    return keys;
}

std::optional<Explanation> explain_whole_card(CardKeeper keeper, const std::vector<ContainerAsk>& asks,
                                              const ClusterNode& node, std::span<const CardLoad> loads) {
    const KeeperRow& row = row_of(keeper);
    const bool wants_all = std::ranges::any_of(asks, [&](const ContainerAsk& ask) {
        return share_of(row, ask).cards > 0 && !ask.amounts.contains(row.memory_key) &&
               !ask.amounts.contains(row.percentage_key);
    });
    std::int64_t most_mib = 0;
    for (std::size_t index = 0; index < node.cards.size(); ++index) {
        const Card& card = node.cards[index];
        if (CardLoad load = loads[index];
            card.is_healthy && load.tasks > 0 && take_share({.memory_mib = 1}, card, load)) {
            most_mib = std::max(most_mib, card.memory_mib - loads[index].memory_mib);
        }
    }
    if (!wants_all || most_mib == 0) {
        return std::nullopt;
    }
    return {
        {fmt::format("without {}, {} takes a request to be for the whole card", row.memory_key, row.title),
         fmt::format("set {} to what it needs, up to the {} MiB that a card has left", row.memory_key,
                     most_mib)}};
}

std::optional<Explanation> take_cards(CardKeeper keeper, const std::vector<ContainerAsk>& asks,
                                      const kube::Labels& annotations, const ClusterNode& node,
                                      std::vector<CardLoad>& loads) {
    static const std::vector<Card> none;
    const KeeperRow& row = row_of(keeper);
    for (const ContainerAsk& ask : asks) {
        std::vector<CardLoad> while_it_runs = loads;
        if (auto miss = take_for_container(row, share_of(row, ask), annotations,
                                           node.has_cards_of(keeper) ? node.cards : none,
                                           ask.ends_first ? while_it_runs : loads)) {
            return miss;
        }
    }
    return std::nullopt;
}

}  // namespace gpuspec::cluster
