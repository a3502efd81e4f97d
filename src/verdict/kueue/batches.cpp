#include "batches.hpp"

#include <numeric>

namespace gpuspec::verdict::kueue {
namespace {

/// The largest number from `least` to `most` that passes. `least` does, and none does after one that fails.
template <class Predicate>
std::int64_t find_largest(std::int64_t least, std::int64_t most, Predicate passes) {
    while (least < most) {
        const std::int64_t middle = most - (most - least) / 2;
        if (passes(middle)) {
            least = middle;
        } else {
            most = middle - 1;
        }
    }
    return least;
}

Batch admit_one(const QuotaTree& tree, const ClusterQueue& queue, const Order& order, const Books& books) {
    Assignment whole = assign(tree, queue, order.demands, books);
    if (whole.fits() || !order.least_count) {
        return {std::move(whole), 1};
    }
    const auto assign_count = [&](std::int64_t count) {
        Demands fewer = order.demands;
        fewer.front().count = count;
        return assign(tree, queue, fewer, books);
    };
    const std::int64_t count = find_largest(*order.least_count, order.demands.front().count,
                                            [&](std::int64_t each) { return assign_count(each).fits(); });
    return {assign_count(count), 1, count};
}

bool depends_on_order(const QuotaTree& tree, const ClusterQueue& queue, const Demands& demands,
                      const Books& books) {
    constexpr std::size_t most_demands = 5;
    if (std::ranges::all_of(queue.groups,
                            [](const ResourceGroup& group) { return group.flavors.size() == 1; })) {
        return false;
    }
    const Assignment stated = assign(tree, queue, demands, books);
    Indices order(demands.size());
    std::iota(order.begin(), order.end(), 0);
    while (demands.size() <= most_demands && std::ranges::next_permutation(order).found) {
        Demands shuffled;
        std::vector<Flavors> expected;
        for (const std::size_t index : order) {
            shuffled.push_back(demands[index]);
            expected.push_back(stated.fits() ? stated.flavors[index] : Flavors());
        }
        if (const Assignment other = assign(tree, queue, shuffled, books);
            other.fits() != stated.fits() || (other.fits() && other.flavors != expected)) {
            return true;
        }
    }
    return demands.size() > most_demands;
}

}  // namespace

Admissions admit_all(const QuotaTree& tree, const ClusterQueue& queue, const Order& order, Books& books) {
    Admissions all{.depends_on_order =
                       order.is_in_any_order && depends_on_order(tree, queue, order.demands, books)};
    for (std::int64_t left = order.workloads; left > 0; left -= all.admitted.back().workloads) {
        Batch batch = admit_one(tree, queue, order, books);
        if (!batch.assignment.fits()) {
            all.waiting = {std::move(batch.assignment), left};
            break;
        }
        batch.workloads = find_largest(1, left, [&](std::int64_t count) {
            Books trial = books;
            tree.charge(queue.in_tree, batch.assignment.holdings, count - 1, trial);
            const Assignment last = assign(tree, queue, order.demands, trial);
            return last.fits() && last.flavors == batch.assignment.flavors &&
                   last.borrows == batch.assignment.borrows;
        });
        tree.charge(queue.in_tree, batch.assignment.holdings, batch.workloads, books);
        all.admitted.push_back(std::move(batch));
    }
    return all;
}

}  // namespace gpuspec::verdict::kueue
