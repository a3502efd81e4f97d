// Shared GPUs under each scheduler, and containers that escape their allocation.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::check {
namespace {

using catalog::KeyRole;
using platform::SelectedHardware;
using spec::Sharing;

bool is_nvidia_device(const Ask& ask) {
    return ask.key.vendor == catalog::Vendor::Nvidia && ask.key.role == KeyRole::Devices;
}

bool uses_hami(const Context& context, const GpuPod& pod) {
    const bool opts_out = (*pod.view.metadata)["labels"]["hami.io/webhook"].text() == "ignore";
    return !opts_out && (context.target.allocator
                             ? context.target.allocator == Allocator::Hami &&
                                   std::ranges::any_of(pod.asks,
                                                       [](const Ask& ask) {
                                                           return ask.key.vendor == catalog::Vendor::Nvidia &&
                                                                  ask.key.role != KeyRole::Volcano;
                                                       })
                             : pod.has(KeyRole::HamiSetting));
}

const Node& privileged_flag(const kube::Container& container) {
    return (*container.node)["securityContext"]["privileged"];
}

bool has_several_devices(const SelectedHardware& hardware) {
    const auto cuts_in_several = [](const std::string& partition) {
        return !partition.starts_with("7g") && !partition.starts_with("4g");
    };
    const auto is_large = [](const catalog::Machine* machine) { return machine->count > 1; };
    return (!hardware.partitions.empty() && std::ranges::all_of(hardware.partitions, cuts_in_several)) ||
           (!hardware.machines.empty() && std::ranges::all_of(hardware.machines, is_large));
}

void check_replicas(const Context& context, const GpuPod& pod, const Ask& ask) {
    const Offset offset = ask.entry->value.offset();
    const auto shares = [](Sharing sharing, bool on_gke) {
        return [=](const SelectedHardware& h) {
            return h.sharing == sharing && (h.platform == Platform::Gke) == on_gke;
        };
    };
    const char* cure = "ask for 1; for different GPUs, use whole ones, DRA with distinctAttribute, or HAMi";
    if (pod.always(shares(Sharing::TimeSlicing, true))) {
        context.report(
            platform::refused_device_count, offset,
            fmt::format("GKE's time-sharing gives a container exactly one {}, and the node refuses {}",
                        ask.entry->key, ask.count),
            cure);
    } else if (pod.always(shares(Sharing::Mps, false)) ||
               (pod.always(shares(Sharing::Mps, true)) && pod.always(has_several_devices))) {
        context.report(platform::refused_device_count, offset,
                       fmt::format("under MPS sharing, the node refuses a container that asks for {} of {}",
                                   ask.count, ask.entry->key),
                       cure);
    } else if (ask.key.is_shared || pod.always([](const SelectedHardware& h) { return h.is_shared; })) {
        context.report(platform::shared_replicas_as_gpus, offset,
                       fmt::format("these {} shared replicas may all be one GPU", ask.count), cure);
    }
}

void check_hami_types(const Context& context, const Node& annotations) {
    const Node& use = annotations[platform::hami_use_types];
    const auto accepts = [&](const catalog::Model& model, std::string_view list) {
        return std::ranges::any_of(model.products, [&](const catalog::Product& p) {
            return platform::hami_accepts(p.name, list, annotations[platform::hami_avoid_types].text());
        });
    };
    for (const std::string_view word : split(use.text(), ',')) {
        const catalog::Model* meant = context.catalog.find(trim(word));
        Strings others;
        for (const catalog::Model& model : context.catalog.models()) {
            // Sizes of one chip, such as both A100s, are what a bare name means.
            const auto is_named = [&](std::string_view other) {
                const catalog::Model* named = context.catalog.find(trim(other));
                return named != nullptr && split(named->name, '-').front() == split(model.name, '-').front();
            };
            if (meant != nullptr && accepts(model, word) &&
                std::ranges::none_of(split(use.text(), ','), is_named) && !model.name.starts_with("G")) {
                others.push_back(model.name);
            }
        }
        if (!others.empty()) {
            context.report(doubtful_hami_annotation, use.offset(),
                           fmt::format("HAMi matches types as substrings, so {} also selects the {}",
                                       trim(word), enumerate(others, "and")),
                           fmt::format("list those under {}", platform::hami_avoid_types));
        } else if (meant != nullptr && !meant->products.empty() &&
                   std::ranges::none_of(meant->products, [&](const catalog::Product& p) {
                       return platform::hami_accepts("NVIDIA-" + p.name, word, "");
                   })) {
            context.report(doubtful_hami_annotation, use.offset(),
                           fmt::format("HAMi matches the driver's name of a card, and {} is no part of it",
                                       quote(trim(word))),
                           "write " + meant->products.front().name);
        }
    }
}

void check_hami(const Context& context, const GpuPod& pod) {
    const Node& annotations = pod.view.annotations();
    check_hami_types(context, annotations);
    static const std::pair<const char*, Strings> policies[] = {
        {"hami.io/node-scheduler-policy", {"binpack", "spread"}},
        {"hami.io/gpu-scheduler-policy", {"binpack", "spread", "topology-aware", "mutex", "numa"}},
        {"nvidia.com/vgpu-mode", {"hami-core", "mig", "mps"}},
        {"volcano.sh/vgpu-mode", {"hami-core", "mig"}}};
    for (const auto& [key, words] : policies) {
        for (const std::string_view word : context.is_opaque(annotations[key])
                                               ? std::vector<std::string_view>()
                                               : split(annotations[key].text(), ',')) {
            if (!is_among(trim(word), words)) {
                context.report(doubtful_hami_annotation, annotations[key].offset(),
                               fmt::format("{} has no value {}", key, quote(word)),
                               "use " + enumerate(words));
            }
        }
    }
    if (!uses_hami(context, pod)) {
        return;
    }
    for (const Ask& ask : pod.asks) {
        if (privileged_flag(*ask.container).is_true()) {
            context.report(denied_by_hami, privileged_flag(*ask.container).offset(),
                           "HAMi's webhook denies a GPU pod with a privileged container",
                           "remove privileged: true");
        }
        if (ask.entry->key == catalog::hami_percentage_key &&
            ask.container->amount(catalog::hami_memory_key).is_set()) {
            context.report(share_out_of_range, Severity::Warning, ask.entry->offset,
                           "nvidia.com/gpumem wins over nvidia.com/gpumem-percentage, which is ignored",
                           "keep one of them");
        }
    }
    const std::string scheduler = pod.view.scheduler();
    if (const Node& node = pod.view.field("nodeName"); node.is_set()) {
        context.report(denied_by_hami, node.offset(), "HAMi's webhook denies a GPU pod with a nodeName",
                       "select the node by its label kubernetes.io/hostname instead");
    } else if (!scheduler.empty() && scheduler != "default-scheduler" && !contains(scheduler, "hami") &&
               pod.has(KeyRole::HamiSetting)) {
        context.report(
            denied_by_hami, Severity::Warning, pod.asks.front().entry->offset,
            fmt::format(
                "HAMi's webhook skips a pod that names the scheduler {}, which may not know HAMi's keys",
                scheduler),
            "remove schedulerName");
    }
}

void check_volcano(const Context& context, const GpuPod& pod) {
    for (const Ask& ask : pod.view.is_partial ? std::vector<Ask>() : pod.asks) {
        if (ask.key.role == KeyRole::Volcano &&
            ask.container->amount(catalog::volcano_count_key).is_missing()) {
            context.report(
                invalid_gpu_fraction, ask.entry->offset,
                fmt::format("{} gives no GPU without {}", ask.entry->key, catalog::volcano_count_key),
                fmt::format("add {}: 1", catalog::volcano_count_key));
            return;
        }
        if (ask.key.role == KeyRole::Volcano && !contains(pod.view.scheduler(), "volcano")) {
            context.report(share_without_scheduler, ask.entry->offset,
                           fmt::format("only Volcano's scheduler hands out {}", ask.entry->key),
                           "add schedulerName: volcano");
            return;
        }
    }
}

void check_kai(const Context& context, const GpuPod& pod) {
    const Node& annotations = pod.view.annotations();
    const Entry* fraction = annotations.find("gpu-fraction");
    const Entry* memory = annotations.find("gpu-memory");
    const Entry* devices = annotations.find("gpu-fraction-num-devices");
    const Entry* share = fraction != nullptr ? fraction : memory;
    const std::string scheduler = pod.view.scheduler();
    // Without KAI or Run:ai, `gpu-memory` may be anyone's annotation.
    const bool is_kai = contains(scheduler, "kai") || contains(scheduler, "runai") ||
                        (*pod.view.metadata)["labels"].has("kai.scheduler/queue");
    const auto refuse = [&](const Entry* at, std::string message, std::string help) {
        context.report(invalid_gpu_fraction, at->value.offset(), std::move(message), std::move(help));
    };
    if (share == nullptr || (fraction == nullptr && !is_kai) || context.is_opaque(share->value)) {
        if (share == nullptr && devices != nullptr && !pod.view.is_partial) {
            refuse(devices, "gpu-fraction-num-devices needs gpu-fraction or gpu-memory", "add one of them");
        }
        return;
    }
    const std::string& text = share->value.text();
    const bool is_decimal = text.find_first_not_of("0123456789.") == std::string::npos;
    const Quantity amount = Quantity::parse(is_decimal ? text : "").value_or(Quantity());
    const auto whole = std::ranges::find_if(pod.asks, is_nvidia_device);
    const Node& container = annotations["gpu-fraction-container-name"];
    if (fraction != nullptr && memory != nullptr) {
        refuse(memory, "the pod has both gpu-fraction and gpu-memory", "keep one of them");
    } else if (fraction != nullptr && (amount.is_zero() || amount >= Quantity::of(1))) {
        refuse(share, fmt::format("gpu-fraction {} is not strictly between 0 and 1", quote(text)),
               "write a decimal such as \"0.5\"; whole GPUs take nvidia.com/gpu");
    } else if (memory != nullptr && parse_integer(text).value_or(0) < 1 && !contains(scheduler, "runai")) {
        refuse(share, fmt::format("gpu-memory {} is no positive whole number of MiB", quote(text)),
               fmt::format(
                   "write \"{}\"",
                   std::max<std::int64_t>(Quantity::parse(text).value_or(Quantity::of_mib(8192)).mib(), 1)));
    } else if (devices != nullptr && parse_integer(devices->value.text()).value_or(0) < 1 &&
               !context.is_opaque(devices->value)) {
        refuse(devices, "gpu-fraction-num-devices is no positive whole number", "write one, in quotes");
    } else if (whole != pod.asks.end()) {
        refuse(whole->entry,
               fmt::format("a pod with {} must not ask for {} too", share->key, whole->entry->key),
               "remove one of them");
    } else if (container.is_set() && !pod.view.is_partial &&
               std::ranges::count(pod.view.containers, container.text(), &kube::Container::name) == 0) {
        refuse(annotations.find("gpu-fraction-container-name"),
               "the pod has no container " + quote(container.text()), "name one of its containers");
    } else if ((scheduler.empty() || scheduler == "default-scheduler") && !pod.view.is_partial) {
        context.report(share_without_scheduler, share->offset,
                       fmt::format("the default scheduler ignores {}, so the pod gets no GPU", share->key),
                       "add schedulerName: kai-scheduler");
    }
}

}  // namespace

void check_sharing(const Context& context, const GpuPod& pod) {
    for (auto ask = pod.asks.begin(); ask != pod.asks.end(); ++ask) {
        if (!is_nvidia_device(*ask)) {
            continue;
        }
        if (ask->count > 1 && !uses_hami(context, pod)) {
            check_replicas(context, pod, *ask);
        }
        if (const auto other = std::find_if(
                pod.asks.begin(), ask,
                [&](const Ask& a) { return a.container == ask->container && is_nvidia_device(a); });
            other != ask) {
            context.report(several_gpu_kinds, ask->entry->offset,
                           fmt::format("the container asks for both {} and {}, and will see only one of them",
                                       other->entry->key, ask->entry->key),
                           "ask for one larger device, or use a container for each");
        }
    }
    const bool needs_host_ipc = pod.always(
        [](const SelectedHardware& h) { return h.platform == Platform::Gke && h.sharing == Sharing::Mps; });
    if (needs_host_ipc && !pod.asks.empty() && !pod.view.field("hostIPC").is_true() && !pod.view.is_partial) {
        const Node& selector = pod.view.field("nodeSelector")[platform::gke_sharing_label];
        context.report(mps_without_host_ipc,
                       selector.is_set() ? selector.offset() : pod.asks.front().entry->offset,
                       "MPS on GKE needs hostIPC, or the container cannot reach the MPS daemon",
                       "add hostIPC: true to the pod spec");
    }
    check_hami(context, pod);
    check_volcano(context, pod);
    check_kai(context, pod);
}

void check_isolation(const Context& context, const GpuPod& pod) {
    if (pod.view.runs_on_every_node) {
        return;
    }
    for (const kube::Container& container : pod.view.containers) {
        const auto is_gpu = [&](const Ask& ask) {
            return ask.container == &container &&
                   (ask.key.vendor == catalog::Vendor::Nvidia || ask.key.vendor == catalog::Vendor::Amd);
        };
        const bool has_gpu = std::ranges::any_of(pod.asks, is_gpu);
        if (has_gpu && privileged_flag(container).is_true() && !uses_hami(context, pod)) {
            context.report(
                privileged_gpu_container, privileged_flag(container).offset(),
                fmt::format("the privileged container {} sees every GPU of its node, not only its own",
                            container.name),
                "remove privileged: true, and add only the capabilities that it needs");
        }
        for (const Node& variable : (*container.node)["env"].items()) {
            const Node& value = variable["value"];
            if (variable["name"].text() != "NVIDIA_VISIBLE_DEVICES" || !value.is_set() ||
                kube::is_placeholder(value.text())) {
                continue;
            }
            if (const bool hides_all =
                    value.text().empty() || value.text() == "none" || value.text() == "void";
                !hides_all || has_gpu) {
                context.report(
                    visible_devices_override, value.offset(),
                    fmt::format(
                        "NVIDIA_VISIBLE_DEVICES={} {}", value.text(),
                        hides_all
                            ? "hides the GPUs that the container was given"
                            : "bypasses allocation: the container sees GPUs that may belong to other pods"),
                    has_gpu ? "remove the variable; the device plugin sets it"
                            : "remove the variable, and ask for nvidia.com/gpu");
            }
        }
    }
}

}  // namespace gpuspec::check
