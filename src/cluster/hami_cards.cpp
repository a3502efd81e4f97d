// Source: the Fit function of Project-HAMi/HAMi 2.10, for NVIDIA cards.
#include <fmt/core.h>

#include "fit.hpp"
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::cluster {
namespace {

bool is_wanted(const Demand& demand, const Card& card) {
    const auto annotation = [&](std::string_view key) {
        return kube::value_of(demand.hami_annotations, key);
    };
    const auto lists = [&](std::string_view key) {
        return std::ranges::any_of(split(annotation(key), ','),
                                   [&](std::string_view id) { return trim(id) == card.id; });
    };
    return card.is_healthy &&
           platform::hami_accepts(card.type, annotation(platform::hami_use_types),
                                  annotation(platform::hami_avoid_types)) &&
           (annotation(platform::hami_use_ids).empty() || lists(platform::hami_use_ids)) &&
           !lists(platform::hami_avoid_ids);
}

std::optional<Miss> take_for_container(const Demand& demand, const ContainerAsk& ask,
                                       const std::vector<Card>& cards, std::vector<CardLoad>& loads) {
    const auto amount = [&](std::string_view key) {
        return ask.amounts.contains(key) ? std::optional(ask.amounts.find(key)->second) : std::nullopt;
    };
    const auto memory_mib = amount(catalog::hami_memory_key);
    const std::int64_t percentage =
        std::clamp<std::int64_t>(amount(catalog::hami_percentage_key).value_or(100), 0, 100);
    const bool has_share =
        memory_mib || amount(catalog::hami_percentage_key) || amount(catalog::hami_cores_key);
    // The webhook gives a request for all the memory all the cores too.
    const std::int64_t cores = std::clamp<std::int64_t>(
        amount(catalog::hami_cores_key).value_or(!memory_mib && percentage == 100 ? 100 : 0), 0, 100);
    const std::int64_t wanted = amount(catalog::nvidia_key).value_or(has_share ? 1 : 0);

    std::int64_t matching = 0;
    std::int64_t taken = 0;
    std::int64_t most_memory_mib = 0;
    for (std::size_t index = 0; index < cards.size() && taken < wanted; ++index) {
        const Card& card = cards[index];
        CardLoad& load = loads[index];
        if (!is_wanted(demand, card)) {
            continue;
        }
        ++matching;
        most_memory_mib = std::max(most_memory_mib, card.memory_mib - load.memory_mib);
        const std::int64_t memory = memory_mib.value_or(card.memory_mib * percentage / 100);
        const bool is_exclusive = card.cores == 100 && cores == 100;
        const bool is_full = load.tasks >= card.tasks || (card.cores != 0 && load.cores >= card.cores);
        if (!is_full && memory <= card.memory_mib - load.memory_mib && cores <= card.cores - load.cores &&
            !(is_exclusive && load.tasks > 0)) {
            load = {load.tasks + 1, load.memory_mib + memory, load.cores + cores};
            ++taken;
        }
    }
    const auto miss = [](std::string reason, std::string cure) {
        return Miss{Miss::Kind::Cards, 0, std::move(reason), std::move(cure)};
    };
    if (taken >= wanted) {
        return std::nullopt;
    }
    if (cards.empty()) {
        return miss("no cards registered with HAMi", "label the GPU nodes gpu=on");
    }
    if (matching == 0) {
        return miss(fmt::format("no healthy card that the pod's HAMi annotations accept, only the {}",
                                cards.front().type),
                    "change nvidia.com/use-gputype and its kin");
    }
    if (matching < wanted) {
        return miss(fmt::format("{}, and HAMi reads nvidia.com/gpu: {} as that many different cards",
                                count_of(matching, "physical GPU"), wanted),
                    fmt::format("ask for at most {}", matching));
    }
    if (memory_mib > most_memory_mib) {
        return miss(fmt::format("less than {} MiB left on each card", *memory_mib),
                    fmt::format("lower nvidia.com/gpumem to {} or less", most_memory_mib));
    }
    return miss("too few cards with the memory, cores or task slots left", "ask for a smaller share");
}

}  // namespace

std::optional<Miss> take_cards(const Demand& demand, const std::vector<Card>& cards,
                               std::vector<CardLoad>& loads) {
    for (const ContainerAsk& ask : demand.asks) {
        std::vector<CardLoad> while_it_runs = loads;
        if (auto miss = take_for_container(demand, ask, cards, ask.ends_first ? while_it_runs : loads)) {
            return miss;
        }
    }
    return std::nullopt;
}

}  // namespace gpuspec::cluster
