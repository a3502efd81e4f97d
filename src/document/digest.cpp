#include "gpuspec/document/digest.hpp"

namespace gpuspec::document {
namespace {

/// Lets each bit of the input reach all bits of the result, so that sums of results do not cancel.
std::uint64_t mixed(std::uint64_t value) {
    constexpr std::uint64_t odd_factor = 0x9E3779B97F4A7C15U;
    for (int round = 0; round < 3; ++round) {
        value = (value ^ (value >> 32U)) * odd_factor;
    }
    return value;
}

}  // namespace

std::uint64_t digest_of(const Node& node) {
    std::uint64_t digest = mixed(stable_hash(node.value()) + static_cast<std::uint64_t>(node.kind()));
    for (const Node& item : node.items()) {
        digest = mixed(digest) + digest_of(item);
    }
    for (const Entry& entry : node.entries()) {
        digest += mixed(mixed(stable_hash(entry.key)) + digest_of(entry.value));
    }
    return mixed(digest);
}

}  // namespace gpuspec::document
