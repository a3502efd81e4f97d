// The KAI scheduler: a share of a whole GPU of the device plugin, in the pod's annotations.
#include "gpuspec/platform/kai.hpp"

#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "gpuspec/platform/read_back.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// KAI counts in hundredths of a GPU.
constexpr std::int64_t most_clients = 100;

const AllocatorDescription& plugin() {
    return describe(spec::Allocator::DevicePlugin);
}

void check_share(const spec::Request& request, spec::Faults& faults) {
    const std::string ways =
        fmt::format("{} or {}", faults.spell(Field::MaxClients, "N"), faults.spell(Field::GpuMemory));
    if (!request.is_nvidia() || !request.partition.empty()) {
        faults.add(unsupported_request, request.partition.empty() ? Field::Allocator : Field::Partition,
                   "KAI shares only whole NVIDIA GPUs", "leave the share out, or ask for such a GPU");
    } else if (request.sharing == Sharing::Mps) {
        faults.add(unsupported_request, Field::Sharing, "KAI's shares do not use MPS",
                   "leave the sharing out, and give " + ways);
    } else if (!request.gpu_memory && !request.max_clients) {
        faults.add(unsupported_request, Field::Sharing, "under KAI a pod without a share takes the whole GPU",
                   "add " + ways);
    } else if (!request.gpu_memory && request.max_clients > most_clients) {
        faults.add(unsupported_request, Field::MaxClients,
                   "KAI counts in hundredths of a GPU, so the limit is 100 clients",
                   "give a size with " + faults.spell(Field::GpuMemory));
    }
}

void put_share(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    kube::Labels& annotations = resolver.out.annotations;
    resolver.out.requests.erase(resolver.out.key);
    resolver.out.limits.erase(resolver.out.key);
    if (request.gpu_memory) {
        annotations.emplace(kai_memory, std::to_string(request.gpu_memory->mib()));
        resolver.assume(fmt::format("the nodes have the label {}", kai_memory_label));
    } else {
        const std::int64_t hundredths = most_clients / request.max_clients.value_or(2);
        annotations.emplace(kai_fraction, hundredths % 10 == 0 ? fmt::format("0.{}", hundredths / 10)
                                                               : fmt::format("0.{:02}", hundredths));
    }
    if (request.quantity > 1) {
        annotations.emplace(kai_devices, std::to_string(request.quantity));
    }
    resolver.assume("KAI runs with global.gpuSharing=true; by default it does not enforce a share's memory");
}

void resolve_kai(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    spec::Request whole = request;
    whole.sharing = Sharing::None;
    whole.max_clients.reset();
    whole.gpu_memory.reset();
    whole.gpu_cores.reset();
    plugin().resolve({resolver.out, whole, resolver.target, resolver.catalog, resolver.faults});
    resolver.out.scheduler = kube::kai_scheduler;
    resolver.assume("the pod names a queue of KAI, or KAI has one called default-queue");
    if (request.gpu_cores) {
        resolver.faults.add(unsupported_request, Field::GpuCores, "KAI cannot give a share of a GPU's cores",
                            "leave it out, or use " + resolver.faults.spell(Field::Allocator, "hami"));
    }
    if ((request.is_shared() && request.max_clients != 1) || request.gpu_memory) {
        check_share(request, resolver.faults);
        put_share(resolver);
    }
}

void check_kai_pool(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.hardware.is_shared() || pool.hardware.gpu_memory) {
        faults.add(unsupported_request, Field::Allocator,
                   "under KAI a pool has whole GPUs, and each pod chooses its share",
                   "give the share to the workloads, and leave it out here");
    } else {
        plugin().check_pool(pool, faults);
    }
}

void advertise_kai(const spec::Pool& pool, AdvertisedNode& node) {
    plugin().advertise(pool, node);
}

void read_share(const Reading& reading, const Node& annotations, ReadBack& out) {
    const Node& stated = annotations[annotations.has(kai_fraction) ? kai_fraction : kai_memory];
    if (!stated.is_set()) {
        return;
    }
    const Offset offset = stated.offset();
    const std::optional<KaiShare> share = read_kai_share(annotations);
    out.set(Field::Allocator, spec::allocators[spec::Allocator::Kai], offset);
    if (!share) {
        out.obstruct(offset, "the KAI scheduler's share of " + quote(stated.text()));
        return;
    }
    out.set(Field::Quantity, std::to_string(share->devices), offset);
    if (share->devices > 1) {
        out.request.set(spec::info(Field::Distinct).key, Node(document::Kind::Bool, "true", offset));
    }
    const std::int64_t hundredths = std::max<std::int64_t>(std::llround(share->fraction * 100), 1);
    if (share->memory_mib > 0) {
        out.set(Field::GpuMemory, fmt::format("{}Mi", share->memory_mib), offset);
    } else if (hundredths < most_clients && most_clients / (most_clients / hundredths) == hundredths) {
        out.set(Field::Sharing, "time-slicing", offset);
        out.set(Field::MaxClients, std::to_string(most_clients / hundredths), offset);
    } else if (!reading.stated.has(Field::GpuMemory) && !reading.stated.has(Field::MaxClients) &&
               reading.stated.text(Field::Sharing) != "none") {
        out.obstruct(offset, fmt::format("a share of {}, which no number of clients gives", stated.text()));
    }
}

constexpr PodAnnotation pod_annotations[] = {
    {kai_memory, AnnotationRole::Share},
    {kai_fraction, AnnotationRole::Share},
    {kai_devices, AnnotationRole::ShareCount},
    {kai_container, AnnotationRole::ShareTaker},
};

}  // namespace

extern const AllocatorDescription kai{.title = "the KAI scheduler",
                                      .choice = spec::Allocator::Kai,
                                      .annotations = pod_annotations,
                                      .scheduler = kube::kai_scheduler,
                                      .queues = kube::QueueSystem::Kai,
                                      .resolve = resolve_kai,
                                      .check_pool = check_kai_pool,
                                      .advertise = advertise_kai,
                                      .read_annotations = read_share};

// KAI uses Go's ParseFloat, which differs from strtod in white space, '_' and hexadecimal exponents.
std::optional<double> parse_kai_fraction(const std::string& text) {
    const std::string lower = to_lower(text);
    const bool is_hex = contains(lower, "0x");
    const auto is_figure = [&](char c) {
        return is_digit(c) || (is_hex && ((c >= 'a' && c <= 'f') || c == 'x'));
    };
    std::string plain;
    for (std::size_t at = 0; at < lower.size(); ++at) {
        if (lower[at] != '_' || at == 0 || !is_figure(lower[at - 1]) || !is_figure(lower[at + 1])) {
            plain += lower[at];
        }
    }
    if (plain.find_first_not_of("0123456789abcdefpx.+-") != std::string::npos ||
        is_hex != contains(plain, "p")) {
        return std::nullopt;
    }
    char* end = nullptr;
    const double value = std::strtod(plain.c_str(), &end);
    return *end == '\0' && value > 0 && value < 1 ? std::optional(value) : std::nullopt;
}

std::optional<KaiShare> read_kai_share(const Node& annotations) {
    KaiShare share;
    if (annotations.has(kai_fraction)) {
        share.fraction = parse_kai_fraction(annotations[kai_fraction].text()).value_or(0);
    } else {
        share.memory_mib =
            std::min<std::int64_t>(parse_integer(annotations[kai_memory].text()).value_or(0), INT32_MAX);
    }
    if (annotations.has(kai_devices)) {
        share.devices =
            std::min<std::int64_t>(parse_integer(annotations[kai_devices].text()).value_or(0), INT32_MAX);
    }
    return (share.fraction > 0 || share.memory_mib > 0) && share.devices > 0 ? std::optional(share)
                                                                             : std::nullopt;
}

}  // namespace gpuspec::platform
