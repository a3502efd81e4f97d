#include "gpuspec/cluster/usage.hpp"

namespace gpuspec::cluster {
namespace {

template <class Item>
void append_copy(std::vector<Item>& items, std::size_t first, std::size_t count) {
    items.resize(items.size() + count);
    std::copy_n(items.data() + first, count, items.data() + items.size() - count);
}

}  // namespace

Usage::Usage(const std::vector<ClusterNode>& nodes, std::size_t resources, DeviceUsage devices)
    : nodes_(nodes.size()),
      resources_(resources),
      amounts_(nodes.size() * resources),
      ledgers_{std::move(devices)} {
    for (const ClusterNode& node : nodes) {
        hosts_.push_back({hosts_.size(), node.members, cards_.size()});
        cards_.resize(cards_.size() + node.cards.size());
    }
}

Hosts Usage::hosts() const {
    Hosts all;
    all.reserve(hosts_.size());
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
        if (hosts_[host].members.count > 0) {
            all.push_back(host);
        }
    }
    if (hosts_.size() > nodes_) {
        std::ranges::sort(all, {}, [&](std::size_t host) {
            return std::pair(std::min(hosts_[host].node, nodes_), hosts_[host].members.first);
        });
    }
    return all;
}

std::int64_t Usage::count_nodes(const Hosts& hosts) const {
    std::int64_t count = 0;
    for (const std::size_t host : hosts) {
        count += hosts_[host].members.count;
    }
    return count;
}

void Usage::add_amount(std::size_t host, std::size_t resource, std::int64_t amount) {
    std::int64_t& used = amounts_[host * resources_ + resource];
    used = std::clamp<std::int64_t>(used + amount, 0, std::int64_t{1} << 62U);
}

std::size_t Usage::split(std::size_t host, std::int64_t count) {
    const std::size_t rest = hosts_.size();
    const Host whole = hosts_[host];
    const std::size_t cards = count_cards(host);
    const auto [first, total, step] = whole.members;
    hosts_[host].members.count = count;
    hosts_.push_back(
        {whole.node, {first + count * step, total - count, step}, cards_.size(), 0, whole.is_spare});
    append_copy(amounts_, host * resources_, resources_);
    append_copy(cards_, whole.first_card, cards);
    if (!devices().holders.empty()) {
        hosts_.back().ledger = ledgers_.size();
        append_copy(ledgers_, whole.ledger, 1);
    }
    if (const auto shared = shared_gpus.find(host); shared != shared_gpus.end()) {
        shared_gpus.emplace(rest, shared->second);
    }
    std::vector<PlacedPods> pods;
    for (auto [entry, end] = placed.equal_range(host); entry != end; ++entry) {
        pods.push_back(entry->second);
    }
    for (PlacedPods& each : pods) {
        placed.emplace(rest, std::move(each));
    }
    return rest;
}

std::size_t Usage::add_spare(std::size_t node, std::int64_t count, std::size_t cards,
                             std::optional<DeviceUsage> devices) {
    hosts_.push_back({node, {new_members_, count}, cards_.size(), devices ? ledgers_.size() : 0, true});
    new_members_ += count;
    amounts_.resize(amounts_.size() + resources_);
    cards_.resize(cards_.size() + cards);
    if (devices) {
        ledgers_.push_back(std::move(*devices));
    }
    return hosts_.size() - 1;
}

void Usage::remove_spares() {
    for (std::size_t host = nodes_; host < hosts_.size(); ++host) {
        if (hosts_[host].is_spare) {
            remove(host);
        }
    }
}

void Usage::widen(std::size_t host, std::size_t rest, std::int64_t count) {
    Members& left = hosts_[rest].members;
    hosts_[host].members.count += count;
    left = {left.first + count * left.step, left.count - count, left.step};
}

std::optional<std::size_t> Usage::single_out(std::size_t node, std::int64_t number) {
    for (std::size_t host = node; host < hosts_.size(); host = std::max(host + 1, nodes_)) {
        const auto [first, count, step] = hosts_[host].members;
        const std::int64_t before = (number - first) / step;
        if (hosts_[host].node != node || number < first || (number - first) % step != 0 || before >= count) {
            continue;
        }
        const std::size_t own = before > 0 ? split(host, before) : host;
        if (before + 1 < count) {
            split(own, 1);
        }
        return own;
    }
    return std::nullopt;
}

}  // namespace gpuspec::cluster
