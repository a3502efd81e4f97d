// The keys and amounts under `resources`.
#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/core/names.hpp"

namespace gpuspec::check {

const Rule share_out_of_range({
    .name = "share-out-of-range",
    .summary = "A share of a GPU is in the wrong unit or out of range",
    .explanation =
        "HAMi and Volcano count memory in MiB, as a plain number, and cores in percent. `8Gi` is over eight "
        "billion MiB. HAMi's webhook denies a percentage of memory above 100. One of cores is lowered to "
        "100, so that is a warning.",
    .source = "HAMi 2.10, and Volcano's vGPU plugin",
    .failing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8Gi}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8192}}\n",
});

namespace {

const Rule invalid_resource_key({
    .name = "invalid-resource-key",
    .summary = "A resource key is not well formed",
    .explanation =
        "A device's key is a lower-case vendor domain, a '/', and a name of letters, digits, '-', '_' and "
        "'.'. A '+' in a MIG profile is written as '.'.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {limits: {NVIDIA.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Writes the real key, if only one is near. A bare `gpu` needs a snapshot or a default key to tell "
           "the vendor.",
});

const Rule retired_resource_key({
    .name = "retired-resource-key",
    .summary = "Current device plugins no longer advertise that key",
    .explanation =
        "`alpha.kubernetes.io/nvidia-gpu` went in Kubernetes 1.11 and `aws.amazon.com/neurondevice` in "
        "Neuron 2.20. The pod is accepted and stays Pending.",
    .source = "Kubernetes' and AWS Neuron's release notes",
    .failing = "resources: {limits: {alpha.kubernetes.io/nvidia-gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Writes the key that now counts whole devices.",
});

const Rule invalid_quantity({
    .name = "invalid-quantity",
    .summary = "An amount is no quantity, is negative, or is too large to count",
    .explanation = "This covers every amount of a container that asks for an accelerator.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {limits: {nvidia.com/gpu: 1, memory: 16GB}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, memory: 16Gi}}\n",
});

const Rule fractional_device_count({
    .name = "fractional-device-count",
    .summary = "A count of devices is not whole",
    .explanation = "A part of a GPU takes sharing or a partition, never a fraction.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {limits: {nvidia.com/gpu: 0.5}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule request_without_limit({
    .name = "request-without-limit",
    .summary = "A device is requested without a limit",
    .explanation =
        "Devices cannot be overcommitted, so a request needs an equal limit. A limit alone is enough.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {requests: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Adds an equal limit, unless the limits name another accelerator.",
});

const Rule request_unequal_to_limit({
    .name = "request-unequal-to-limit",
    .summary = "The request and the limit of a device differ",
    .explanation = "Devices cannot be overcommitted, so the two must be equal.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}}\n",
    .passing = "resources: {requests: {nvidia.com/gpu: 2}, limits: {nvidia.com/gpu: 2}}\n",
});

const Rule misread_device_count({
    .name = "misread-device-count",
    .severity = Severity::Warning,
    .summary = "kubectl reads a count as another number than it shows",
    .explanation =
        "An empty count is 0, so the container gets no device. A count with a leading zero is octal.",
    .source = "kubectl 1.34",
    .failing = "resources: {limits: {nvidia.com/gpu: 010}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 10}}\n",
});

/// More than any card has, so the amount must be in bytes.
constexpr std::int64_t most_share_mib = 1 << 20;

/// The rule that a key breaks; null if it breaks none.
const Rule* check_key(const Context& context, const kube::Container& container, const Entry& entry) {
    const std::string& key = entry.key;
    const auto refuse = [&](const Rule& rule, std::string message, std::string help) {
        context.report(rule, entry.offset, std::move(message), std::move(help),
                       rename_resource(container, key, certain_key(context, key)));
        return &rule;
    };
    if (catalog::describe_key(key) || context.is_vouched_for(key)) {
        return nullptr;
    }
    if (const auto successor = catalog::successor_of(key)) {
        const catalog::VendorRow& neuron = describe(catalog::Vendor::Neuron);
        return refuse(
            retired_resource_key, fmt::format("nodes no longer advertise {}", key),
            *successor == neuron.key
                ? fmt::format("write {} for whole chips, or {} for their cores", neuron.key, neuron.other_key)
                : fmt::format("write {}", *successor));
    }
    const auto meant = catalog::intended_key(key);
    if (const NameFault fault = extended_resource_fault(key); fault && !contains(key, "kubernetes.io/")) {
        return refuse(invalid_resource_key,
                      fmt::format("{} is not a valid resource key: {}", quote(key), *fault),
                      meant ? "write " + *meant : "write it as in nvidia.com/gpu");
    }
    if (meant) {
        return refuse(platform::unknown_resource_key, fmt::format("no device plugin advertises {}", key),
                      fmt::format("did you mean {}?", *meant));
    }
    if (key.starts_with(catalog::mig_key_prefix) && is_digit(key[catalog::mig_key_prefix.size()])) {
        return refuse(unknown_mig_profile, fmt::format("{} names no MIG profile", key),
                      "write it as in nvidia.com/mig-1g.10gb; see 'gpuspec list-resources partitions'");
    }
    return nullptr;
}

std::optional<Quantity> check_amount(const Context& context, const kube::PodView& pod, const Entry& entry) {
    const Node& value = entry.value;
    // A chart takes an empty string for a setting that is not made.
    const bool is_unmade = value.is_string() && value.is_empty();
    if ((pod.is_custom_schema && (is_unmade || !contains(entry.key, "/"))) || context.is_opaque_name(value)) {
        return std::nullopt;
    }
    const bool is_device = !extended_resource_fault(entry.key);
    const auto amount = value.quantity();
    if (!amount || amount->is_negative()) {
        const std::string shown =
            value.is_scalar() ? quote(value.text()) : std::string(describe(value.kind()));
        context.report(
            invalid_quantity, value.offset(),
            fmt::format("{} is {} for {}", shown, amount ? "a negative amount" : "no quantity", entry.key),
            is_device || amount ? "write a whole number, such as 1" : quantity_cure(value.text()));
        return std::nullopt;
    }
    // The API server counts thousandths in 64 bits, to see whether a count is whole.
    if (is_device && *amount > Quantity::of(INT64_MAX / 1000)) {
        context.report(
            invalid_quantity, value.offset(),
            fmt::format("{} of {} is more than the API server can count", quote(value.text()), entry.key),
            "write the number of devices, such as 1");
        return std::nullopt;
    }
    // The API server rounds up to a thousandth before it looks.
    if (is_device && amount->milli() % 1000 != 0 && !amount->is_whole()) {
        context.report(
            fractional_device_count, value.offset(),
            fmt::format("{} of {} is not an integer", value.text(), entry.key),
            fmt::format("write a whole number, such as {}; a part of a GPU takes sharing or a MIG partition",
                        amount->units()));
        return std::nullopt;
    }
    if (is_device && !value.is_set() && !pod.is_partial) {
        context.report(misread_device_count, entry.offset,
                       fmt::format("{} has an empty count, which Kubernetes reads as 0", entry.key),
                       "write the count, or remove the key");
    } else if (const auto written = parse_integer(value.text()); is_device && !value.is_string() && written &&
                                                                 *written != amount->units() &&
                                                                 value.text().starts_with('0')) {
        context.report(misread_device_count, value.offset(),
                       fmt::format("kubectl reads {} as the octal number {}", value.text(), amount->units()),
                       fmt::format("write {}", *written));
    }
    return value.is_set() || !pod.is_partial ? amount : std::nullopt;
}

/// Null where the limit may be there already, under another key or in another place.
SharedFix add_limit(const Context& context, const kube::Container& container, const Entry& request) {
    const Node& resources = container.resources();
    const auto may_be_its_limit = [&](const Entry& limit) {
        const auto key = catalog::describe_key(limit.key);
        return context.is_accelerator_key(limit.key) && (!key || key->counts_devices()) &&
               !resources["requests"].has(limit.key) && context.is_accelerator_key(request.key) &&
               (!key || catalog::describe_key(request.key).value_or(catalog::KeyInfo()).counts_devices());
    };
    if (!request.value.is_set() || std::ranges::any_of(resources["limits"].entries(), may_be_its_limit) ||
        is_among(&misplaced_device_amount, context.errors())) {
        return nullptr;
    }
    const Node count(request.value.kind(), request.value.text(), 0);
    return make_fix(fmt::format("add {}: {} under limits", request.key, count.text()),
                    {Add{resources.offset(), {"limits"}, {request.key, count}}});
}

/// Checks the limit and the request of one resource. Returns their count, or 0 unless it is a sound one of
/// devices.
std::int64_t check_count(const Context& context, const kube::PodView& pod, const kube::Container& container,
                         const Entry& entry) {
    const auto amount = check_amount(context, pod, entry);
    const bool is_limit = container.resources()["limits"].find(entry.key) != nullptr;
    const Entry* request = is_limit ? container.resources()["requests"].find(entry.key) : nullptr;
    const auto requested = request != nullptr && (amount || request->value != entry.value)
                               ? check_amount(context, pod, *request)
                               : std::nullopt;
    if (!amount || extended_resource_fault(entry.key)) {
        return 0;
    }
    if (pod.written_gpus && &container == pod.main_container() && catalog::mentions_accelerator(entry.key)) {
        return amount->units();
    }
    if (!is_limit && !pod.is_partial) {
        context.report(request_without_limit, entry.offset,
                       fmt::format("{} has a request and no limit", entry.key),
                       fmt::format("add {}: {} under limits", entry.key, amount->units()),
                       add_limit(context, container, entry));
    } else if (requested && requested->units() != amount->units()) {
        context.report(request_unequal_to_limit, request->value.offset(),
                       fmt::format("the request of {} is {}, but its limit is {}", entry.key,
                                   requested->units(), amount->units()),
                       "make them equal, or keep only the limit");
    }
    return amount->units();
}

bool check_share(const Context& context, const kube::PodView& pod, const Entry& entry, catalog::KeyUnit unit,
                 std::int64_t amount) {
    if (unit == catalog::KeyUnit::Mebibytes && amount >= most_share_mib) {
        context.report(
            share_out_of_range, entry.value.offset(),
            fmt::format("{} counts MiB, so {} means {} MiB", entry.key, entry.value.text(), amount),
            fmt::format("write {}, without a unit", Quantity::of(amount).mib()));
        return false;
    }
    if (unit == catalog::KeyUnit::Percent && amount > 100) {
        const bool is_denied = entry.key == catalog::hami_percentage_key && !bypasses_hami(pod);
        context.report(share_out_of_range, is_denied ? Severity::Error : Severity::Warning,
                       entry.value.offset(),
                       fmt::format("{} is a percentage of one GPU, and {} is over 100", entry.key, amount),
                       "write at most 100, and ask for more GPUs with their own key");
    }
    return true;
}

}  // namespace

std::vector<Ask> check_resources(const Context& context, const kube::PodView& pod,
                                 const kube::Container& container) {
    std::vector<Ask> asks;
    for (const Entry* entry : container.amounts()) {
        const bool is_accelerator = context.is_accelerator_key(entry->key);
        if (is_accelerator && context.is_opaque(entry->key, entry->offset, kube::is_placeholder_name)) {
            continue;
        }
        // A kind of its own may have a schema of its own, in which a bare `gpu` is right.
        if (is_accelerator && pod.is_custom_schema && !contains(entry->key, "/")) {
            continue;
        }
        if (const Rule* broken = is_accelerator ? check_key(context, container, *entry) : nullptr) {
            context.behind({broken}, [&] { check_count(context, pod, container, *entry); });
            continue;
        }
        const std::int64_t count = check_count(context, pod, container, *entry);
        if (const auto key = count > 0 ? catalog::describe_key(entry->key) : std::nullopt;
            key && check_share(context, pod, *entry, key->unit, count)) {
            asks.push_back({&container, entry, *key, count});
        }
    }
    return asks;
}

}  // namespace gpuspec::check
