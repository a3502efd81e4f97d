// Sources: AI-Hypercomputer/xpk, GoogleCloudPlatform/cluster-toolkit and SkyPilot.
#include "gpuspec/catalog/tpu.hpp"

namespace gpuspec::catalog {
namespace {

/// A TPU whose chips are wired in three dimensions.
struct Torus {
    std::string_view model;
    std::int64_t most_chips;
    bool sides_ascend;
};

constexpr Torus tori[] = {{"TPU-v4", 4096, false}, {"TPU-v5p", 8960, true}};
constexpr std::int64_t usual_host = 4;
constexpr std::int64_t largest_flat_host = 8;

const Torus* torus_of(const Model& model) {
    const auto* found =
        std::find_if(std::begin(tori), std::end(tori), [&](const Torus& t) { return t.model == model.name; });
    return found == std::end(tori) ? nullptr : found;
}

}  // namespace

Strings tpu_topologies(const Model& model) {
    if (torus_of(model) != nullptr) {
        return {"2x2x1", "2x2x2", "2x2x4", "2x4x4", "4x4x4", "4x4x8"};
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

}  // namespace gpuspec::catalog
