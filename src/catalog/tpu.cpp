// Sources: AI-Hypercomputer/xpk, GoogleCloudPlatform/cluster-toolkit, GoogleCloudPlatform/cluster-autoscaler
// and SkyPilot. The v3's multi-host topologies are unconfirmed, from a client library's table.
#include "gpuspec/catalog/tpu.hpp"

namespace gpuspec::catalog {
namespace {

/// A TPU whose chips are wired in three dimensions.
struct Torus {
    std::string_view model;
    std::int64_t most_chips;
    bool sides_ascend;
    bool has_single_chip = false;
};

constexpr Torus tori[] = {{"TPU-v4", 4096, false},
                          {"TPU-v5p", 8960, true},
                          {"TPU-7", 256, true, true},
                          {"TPU-7x", 9216, true, true}};
constexpr std::int64_t usual_host = 4;
constexpr std::int64_t largest_flat_host = 8;

const Torus* torus_of(const Model& model) {
    const auto* found =
        std::find_if(std::begin(tori), std::end(tori), [&](const Torus& t) { return t.model == model.name; });
    return found == std::end(tori) ? nullptr : found;
}

}  // namespace

Strings tpu_topologies(const Model& model) {
    if (const Torus* torus = torus_of(model)) {
        Strings first{"2x2x1", "2x2x2", "2x2x4", "2x4x4", "4x4x4", "4x4x8"};
        if (torus->has_single_chip) {
            first.insert(first.begin(), "1x1x1");
        }
        return first;
    }
    if (model.name == "TPU-v3") {
        return {"2x2", "4x4", "4x8", "8x8", "8x16", "16x16", "16x32", "32x32"};
    }
    return {"1x1", "2x2", "2x4", "4x4", "4x8", "8x8", "8x16", "16x16"};
}

std::vector<TpuSlice> tpu_slices(const Model& model, std::string_view topology) {
    std::vector<std::int64_t> sides;
    std::int64_t chips = 1;
    for (const std::string_view text : split(topology, 'x')) {
        const auto side = parse_integer(text);
        if (!side || *side < 1 || *side > 1000 || text[0] == '0' || sides.size() == 3) {
            return {};
        }
        sides.push_back(*side);
        chips *= *side;
    }
    const Torus* torus = torus_of(model);
    const bool is_large_torus =
        torus != nullptr && sides.size() == 3 && chips <= torus->most_chips &&
        std::all_of(sides.begin(), sides.end(), [](std::int64_t side) { return side % 4 == 0; }) &&
        (!torus->sides_ascend || std::is_sorted(sides.begin(), sides.end()));
    if (!is_large_torus && !is_among(topology, tpu_topologies(model))) {
        return {};
    }
    std::vector<TpuSlice> slices;
    if (chips <= (torus != nullptr ? usual_host : largest_flat_host)) {
        slices.push_back({chips, 1});
    }
    if (chips > usual_host) {
        slices.push_back({usual_host, chips / usual_host});
    }
    return slices;
}

bool can_form(const Machine& host, const TpuSlice& slice) {
    // GKE calls the hosts that are wired to no other "devices".
    const bool stands_alone = host.name.starts_with("ct3-") || host.name.starts_with("ct5l-");
    const bool needs_others = host.name.starts_with("ct3p-");
    return host.count == slice.chips_per_host && (slice.hosts == 1 ? !needs_others : !stands_alone);
}

}  // namespace gpuspec::catalog
