// Volcano's vGPU keys.
#include <fmt/core.h>

#include "context.hpp"

namespace gpuspec::check {

void check_volcano(const Context& context, const GpuPod& pod) {
    const auto is_volcanos = [](const Ask& ask) { return ask.key.role == catalog::KeyRole::Volcano; };
    const auto first = std::ranges::find_if(pod.asks, is_volcanos);
    if (first == pod.asks.end() || pod.view.is_partial) {
        return;
    }
    const auto uncounted = std::ranges::find_if(pod.asks, [&](const Ask& ask) {
        return is_volcanos(ask) && ask.container->amount(catalog::volcano_count_key).is_missing();
    });
    Rules causes;
    if (uncounted != pod.asks.end()) {
        context.report(
            invalid_gpu_fraction, uncounted->entry->offset,
            fmt::format("{} gives no GPU without {}", uncounted->entry->key, catalog::volcano_count_key),
            fmt::format("add {}: 1", catalog::volcano_count_key));
        causes = {&invalid_gpu_fraction};
    }
    if (!contains(pod.view.scheduler(), "volcano")) {
        context.behind(causes, [&] {
            context.report(share_without_scheduler, first->entry->offset,
                           fmt::format("only Volcano's scheduler hands out {}", first->entry->key),
                           "add schedulerName: volcano");
        });
    }
}

}  // namespace gpuspec::check
