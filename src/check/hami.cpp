// HAMi's annotations, and what its webhook denies.
#include "gpuspec/platform/hami.hpp"

#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::check {
namespace {

const Rule denied_by_hami({
    .name = "denied-by-hami",
    .summary = "HAMi's webhook denies the pod, or leaves it to a scheduler that cannot place it",
    .explanation =
        "It denies GPU pods that have a `nodeName` or any privileged container, be it a sidecar or an init "
        "container. It lets those that name another scheduler through unchecked.",
    .source = "HAMi 2.10",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    securityContext: {privileged: true}\n"
               "    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8192}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8192}}\n",
});

const Rule doubtful_hami_annotation({
    .name = "doubtful-hami-annotation",
    .severity = Severity::Warning,
    .summary = "A HAMi annotation does not do what it seems to",
    .explanation =
        "GPU types match as substrings, so `A10` also selects the A100. Policies take fixed words, and "
        "annotations count only on the pod itself.",
    .source = "HAMi 2.10",
    .failing = "apiVersion: batch/v1\n"
               "kind: Job\n"
               "metadata:\n"
               "  name: train\n"
               "  annotations: {nvidia.com/use-gputype: Tesla T4}\n"
               "spec:\n"
               "  template:\n"
               "    metadata:\n"
               "      labels: {app: train}\n"
               "    spec:\n"
               "      restartPolicy: Never\n"
               "      containers:\n"
               "      - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "apiVersion: batch/v1\n"
               "kind: Job\n"
               "metadata:\n"
               "  name: train\n"
               "spec:\n"
               "  template:\n"
               "    metadata:\n"
               "      labels: {app: train}\n"
               "      annotations: {nvidia.com/use-gputype: Tesla T4}\n"
               "    spec:\n"
               "      restartPolicy: Never\n"
               "      containers:\n"
               "      - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .fix = "Moves an annotation from a workload to its pods.",
});

/// The models that a word of the list selects, beside those that the list means.
Strings unmeant_models(const Context& context, const Node& annotations, std::string_view word) {
    Strings others;
    for (const catalog::Model& model : context.catalog.models()) {
        // Sizes of one chip, such as both A100s, are what a bare name means, and so are its superchip and its
        // board with a DPU, such as the A100X.
        const auto is_named = [&](std::string_view other) {
            const catalog::Model* named = context.catalog.find(trim(other));
            const std::string chip(named != nullptr ? split(named->name, '-').front() : "");
            return named != nullptr && (chip == split(model.name, '-').front() || chip + "X" == model.name);
        };
        const auto is_accepted = [&](const catalog::Product& product) {
            return platform::hami_accepts(product.name, word, annotations[platform::hami_avoid_types].text());
        };
        if (std::ranges::any_of(model.products, is_accepted) && !model.has_arm_host &&
            std::ranges::none_of(split(annotations[platform::hami_use_types].text(), ','), is_named)) {
            others.push_back(model.name);
        }
    }
    return others;
}

void check_types(const Context& context, const Node& annotations) {
    const Node& use = annotations[platform::hami_use_types];
    for (const std::string_view word : split(use.text(), ',')) {
        const catalog::Model* meant = context.catalog.find(trim(word));
        if (meant == nullptr) {
            continue;
        }
        const auto is_accepted = [&](const catalog::Product& p) {
            return platform::hami_accepts("NVIDIA-" + p.name, word, "");
        };
        if (const Strings others = unmeant_models(context, annotations, word); !others.empty()) {
            context.report(doubtful_hami_annotation, use.offset(),
                           fmt::format("HAMi matches types as substrings, so {} also selects the {}",
                                       trim(word), enumerate(others, "and")),
                           fmt::format("list those under {}", platform::hami_avoid_types));
        } else if (!meant->products.empty() && std::ranges::none_of(meant->products, is_accepted)) {
            context.report(doubtful_hami_annotation, use.offset(),
                           fmt::format("HAMi matches the driver's name of a card, and {} is no part of it",
                                       quote(trim(word))),
                           "write " + meant->products.front().name);
        }
    }
}

void check_policies(const Context& context, const Node& annotations) {
    static const std::pair<const char*, Strings> policies[] = {
        {"hami.io/node-scheduler-policy", {"binpack", "spread"}},
        {"hami.io/gpu-scheduler-policy", {"binpack", "spread", "topology-aware", "mutex", "numa"}},
        {"nvidia.com/vgpu-mode", {"hami-core", "mig", "mps"}},
        {"volcano.sh/vgpu-mode", {"hami-core", "mig"}}};
    for (const auto& [key, words] : policies) {
        if (context.is_opaque(annotations[key])) {
            continue;
        }
        for (const std::string_view word : split(annotations[key].text(), ',')) {
            if (!is_among(trim(word), words)) {
                context.report(doubtful_hami_annotation, annotations[key].offset(),
                               fmt::format("{} has no value {}", key, quote(word)),
                               "use " + enumerate(words));
            }
        }
    }
}

void check_annotation_place(const Context& context, const kube::PodView& pod) {
    const Node& outer = context.object["metadata"];
    if (!pod.is_built_in || &outer == pod.metadata) {
        return;
    }
    for (const platform::PodAnnotation& annotation : platform::describe(spec::Allocator::Hami).annotations) {
        if (const Entry* entry = outer["annotations"].find(annotation.key);
            entry != nullptr && !pod.annotations().has(annotation.key)) {
            const std::string move = fmt::format("move it to {}.annotations", pod.metadata_path.to_string());
            const Remove removal = outer["annotations"].entries().size() == 1
                                       ? Remove{outer.offset(), "annotations"}
                                       : Remove{outer["annotations"].offset(), entry->key};
            const Add addition{pod.metadata->offset(), {"annotations"}, *entry};
            context.report(doubtful_hami_annotation, entry->offset,
                           fmt::format("{} is on the {}, and HAMi reads it only from pods", annotation.key,
                                       context.object["kind"].text()),
                           move, pod.metadata->is_map() ? make_fix(move, {removal, addition}) : nullptr);
        }
    }
}

bool names_other_scheduler(const kube::PodView& pod) {
    const std::string scheduler = pod.scheduler();
    return !scheduler.empty() && scheduler != "default-scheduler" && !contains(scheduler, "hami");
}

bool opts_out(const kube::PodView& pod) {
    return (*pod.metadata)["labels"]["hami.io/webhook"].text() == "ignore";
}

void check_memory_keys(const Context& context, const GpuPod& pod) {
    for (const Ask& ask : pod.asks) {
        if (ask.entry->key == catalog::hami_percentage_key &&
            ask.container->amount(catalog::hami_memory_key).is_set()) {
            context.report(share_out_of_range, Severity::Warning, ask.entry->offset,
                           "nvidia.com/gpumem wins over nvidia.com/gpumem-percentage, which is ignored",
                           "keep one of them");
        }
    }
}

void check_webhook(const Context& context, const GpuPod& pod) {
    if (names_other_scheduler(pod.view)) {
        if (pod.sizes_a_share && !kube::is_placeholder(pod.view.scheduler())) {
            context.report(
                denied_by_hami, Severity::Warning, pod.asks.front().entry->offset,
                fmt::format(
                    "HAMi's webhook skips a pod that names the scheduler {}, which may not know HAMi's keys",
                    pod.view.scheduler()),
                "remove schedulerName");
        }
        return;
    }
    // Neither a MIG profile's key nor a priority makes it a GPU pod to the webhook.
    if (std::ranges::none_of(pod.asks, [](const Ask& ask) {
            return ask.entry->key == catalog::nvidia_key || (ask.key.role == catalog::KeyRole::HamiSetting &&
                                                             ask.entry->key != catalog::hami_priority_key);
        })) {
        return;
    }
    for (const kube::Container& container : pod.view.containers) {
        if (privileged_flag(container).is_true()) {
            context.report(denied_by_hami, privileged_flag(container).offset(),
                           "HAMi's webhook denies a GPU pod with a privileged container",
                           "remove privileged: true");
        }
    }
    if (const Node& node = pod.view.field("nodeName"); !node.text().empty()) {
        context.report(denied_by_hami, node.offset(), "HAMi's webhook denies a GPU pod with a nodeName",
                       "select the node by its label kubernetes.io/hostname instead");
    }
}

}  // namespace

bool bypasses_hami(const kube::PodView& pod) {
    return opts_out(pod) || names_other_scheduler(pod);
}

bool takes_cards(const Context& context, const GpuPod& pod) {
    if (opts_out(pod.view)) {
        return false;
    }
    if (!context.target.allocator) {
        return pod.sizes_a_share;
    }
    return context.target.allocator == spec::Allocator::Hami &&
           std::ranges::any_of(pod.asks, [](const Ask& ask) {
               return ask.is_nvidia_device() || ask.key.role == catalog::KeyRole::HamiSetting;
           });
}

void check_hami(const Context& context, const GpuPod& pod) {
    check_annotation_place(context, pod.view);
    check_types(context, pod.view.annotations());
    check_policies(context, pod.view.annotations());
    if (takes_cards(context, pod)) {
        check_memory_keys(context, pod);
        check_webhook(context, pod);
    }
}

}  // namespace gpuspec::check
