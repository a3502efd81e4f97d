#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parts.hpp"

namespace gpuspec::platform {

const Rule too_many_devices({
    .name = "too-many-devices",
    .summary = "A pod asks for more devices than the selected machine has",
    .explanation =
        "A pod runs on one node. Spread the work over several replicas, or select a larger machine.",
    .source = "The clouds' lists of machines",
    .failing = "spec:\n"
               "  nodeSelector: {node.kubernetes.io/instance-type: g5.xlarge}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {node.kubernetes.io/instance-type: g5.12xlarge}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
});

const Rule unsupported_request({
    .name = "unsupported-request",
    .summary = "The platform or the allocator cannot express the request",
    .explanation =
        "Each way of handing out GPUs has limits of its own. The help line names the nearest thing that "
        "works.",
    .source = "NVIDIA's device plugin and DRA driver, GKE and HAMi",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: T4, gpuMemory: 8Gi}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: T4, gpuMemory: 8Gi, allocator: hami}]\n",
});

const Rule assumption({
    .name = "assumption",
    .severity = Severity::Note,
    .summary = "Something that gpuspec chose, left out, or needs you to do",
    .explanation =
        "These notes go with the output of `render`: the image of a smoke test, the node label that "
        "activates a ConfigMap, comments that a changed document loses.",
    .source = "gpuspec itself",
    .command = "render -f -",
    .failing = "apiVersion: gpuspec/v1\nworkloads: [{gpu: T4}]\n",
    .passing = "apiVersion: gpuspec/v1\nworkloads: [{gpu: T4, image: example.com/train:1}]\n",
});

namespace {

std::string key_of_vendor(const spec::Request& request, const catalog::Catalog& catalog) {
    if (!request.models.empty()) {
        return request.models.front()->key;
    }
    if (std::ranges::count(catalog.models(), request.key, &catalog::Model::key) > 0) {
        return request.key;
    }
    return request.vendor ? std::string(describe(*request.vendor).key) : request.key;
}

void add_host_resources(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    for (const auto& [key, amount] :
         {std::pair{"cpu", request.cpu}, {"memory", request.memory}, {"ephemeral-storage", request.disk}}) {
        if (amount) {
            resolver.out.requests.set(key, amount->request.to_string());
            resolver.out.limits.set(key, amount->limit.to_string());
        }
    }
    if (!request.machine) {
        return;
    }
    const auto check = [&](Field field, const std::optional<spec::Amount>& amount, Quantity nominal) {
        if (amount && !nominal.is_zero() && amount->request >= nominal) {
            resolver.faults.add(
                unavailable_hardware, field,
                fmt::format("a {} has {} of {} in all, and keeps some back for the system",
                            request.machine_type, nominal.to_string(), spec::info(field).key),
                fmt::format("ask for less than {}; the machine's named resource has a size that fits",
                            amount->request.to_string()));
        }
    };
    check(Field::Cpu, request.cpu, Quantity::of(request.machine->cpus));
    check(Field::Memory, request.memory, Quantity::of_mib(request.machine->memory_gib * std::int64_t{1024}));
}

void add_devices(const Resolver& resolver) {
    for (const spec::Device& device : resolver.request.devices) {
        if (resolver.out.limits.has(device.key)) {
            resolver.faults.add(spec::conflicting_settings, Field::Devices,
                                fmt::format("{} is already part of the request", device.key),
                                "give its count with " + resolver.faults.spell(Field::Quantity));
        }
        resolver.add_amount(device.key, device.count);
        resolver.assume(fmt::format("a device plugin advertises {0}; {1} leaves it out", device.key,
                                    resolver.faults.spell(Field::Devices, device.key + "=0")));
    }
}

/// The most devices on a machine with the request's boards of that model; 0 if the catalog has none.
int largest_count(const spec::Request& request, const catalog::Model& model, Platform platform) {
    int largest = 0;
    for (const catalog::Machine* machine : catalog::machines_with(platform, model.name)) {
        largest = std::max(largest, request.boards.takes(model, *machine) ? machine->count : 0);
    }
    const std::vector<int> counts = catalog::device_counts(platform, model.name);
    return largest > 0 || counts.empty() ? largest : counts.back();
}

/// The largest node that could serve the request, in devices of its kind; nothing if that is not known.
std::optional<std::int64_t> most_devices(const spec::Request& request, const spec::Target& target) {
    const bool counts_replicas = request.is_shared() && !pod_chooses_share(target.allocator) &&
                                 !request.distinct && request.sharing != Sharing::Mps;
    const auto key = catalog::describe_key(request.key);
    const std::int64_t replicas = counts_replicas ? request.max_clients.value_or(0) : 1;
    const bool machine_is_unknown =
        !request.machine && (!request.machine_type.empty() || !target.gpu_label.empty() ||
                             std::ranges::any_of(target.seen.machines, [](const std::string& name) {
                                 return catalog::find_machine(name) == nullptr;
                             }));
    if (request.models.empty() || machine_is_unknown || replicas == 0 ||
        (key && key->unit == catalog::KeyUnit::Cores)) {
        return std::nullopt;
    }
    std::int64_t most = 0;
    for (const catalog::Model* model : request.models) {
        const int count =
            request.machine ? request.machine->count : largest_count(request, *model, target.platform);
        if (count == 0) {
            return std::nullopt;
        }
        std::int64_t parts = std::max(catalog::amd_partition_count(request.partition), 1);
        if (const catalog::Product* product = model->product_with(request.partition);
            product != nullptr && !request.partition.empty() && !request.distinct) {
            parts = catalog::mig_table(product->mig)->find(request.partition)->most;
        }
        most = std::max(most, count * parts * replicas);
    }
    return most;
}

void check_size(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    const auto most = most_devices(request, resolver.target);
    if (most && request.quantity > *most && request.sharing != Sharing::Mps) {
        const std::string node = request.machine
                                     ? "the machine " + request.machine_type
                                     : fmt::format("the largest node with the {} on {}", request.model_text(),
                                                   catalog::platform_titles[resolver.target.platform]);
        resolver.faults.add(too_many_devices, resolver.count_field(),
                            fmt::format("the request is for {}, but {} has {}",
                                        count_of(request.quantity, "device"), node, *most),
                            fmt::format("ask for at most {}, and spread the work with {}", *most,
                                        resolver.faults.spell(Field::Nodes)));
    }
    int memory_mib = 0;
    for (const catalog::Model* model : request.models) {
        memory_mib = std::max(memory_mib, request.usable_memory_mib(*model));
    }
    if (request.gpu_memory && memory_mib > 0 && request.gpu_memory->mib() > memory_mib) {
        resolver.faults.add(
            unavailable_hardware, Field::GpuMemory,
            fmt::format("{} is more than the {}Mi that are usable on one {}", request.gpu_memory->to_string(),
                        memory_mib, request.partition.empty() ? request.model_text() : request.partition),
            "the amount is for each device; ask for less, or for a larger GPU");
    }
}

void add_tolerations(const Resolver& resolver) {
    const bool is_foreign_class =
        resolver.target.accounting() == Accounting::Claims && !resolver.request.vendor;
    if (is_foreign_class) {
        return;
    }
    for (const kube::Taint& taint :
         gpu_taints(resolver.target.platform, key_of_vendor(resolver.request, resolver.catalog))) {
        // The value of a vendor's taint differs from one cluster to the next.
        resolver.out.tolerations.push_back(
            kube::toleration_of({taint.key, contains(taint.key, "/") ? "" : taint.value}));
    }
    const bool may_be_arm = resolver.request.machine
                                ? resolver.request.machine->arch == catalog::Arch::Arm64
                                : std::ranges::any_of(resolver.request.models, &catalog::Model::has_arm_host);
    if (may_be_arm && describe(resolver.target.platform).taints_arm_nodes) {
        resolver.out.tolerations.push_back(kube::toleration_of(arm_taint()));
    }
}

/// A claim or a card has no word for a cloud's own name of a board, so the node must tell.
void select_named_types(const Resolver& resolver) {
    const spec::Request& request = resolver.request;
    const Description& platform = describe(resolver.target.platform);
    const auto is_named = [&](const catalog::Model* model) { return request.boards.names_gke_type(*model); };
    if (resolver.target.accounting() != Accounting::Keys && platform.is_cloud &&
        std::ranges::any_of(request.models, is_named)) {
        resolver.require(platform.select_models(request));
    }
}

/// What every term requires of one value goes into the node selector, as a person would write it.
void hoist_selectors(Resolution& out) {
    if (out.terms.empty()) {
        return;
    }
    const kube::Term first = out.terms.front();
    for (const kube::Requirement& requirement : first) {
        const auto has_it = [&](const kube::Term& term) { return is_among(requirement, term); };
        if (requirement.op == Operator::In && requirement.values.size() == 1 &&
            std::all_of(out.terms.begin(), out.terms.end(), has_it) &&
            out.node_selector.emplace(requirement.key, requirement.values.front()).second) {
            for (kube::Term& term : out.terms) {
                std::erase(term, requirement);
            }
        }
    }
    if (std::any_of(out.terms.begin(), out.terms.end(),
                    [](const kube::Term& term) { return term.empty(); })) {
        out.terms.clear();
    }
}

}  // namespace

Resolution resolve(const spec::Request& request, const spec::Target& target, const catalog::Catalog& catalog,
                   spec::Faults& faults) {
    Resolution out{.request = request, .target = target};
    const Resolver resolver{out, out.request, target, catalog, faults};
    add_host_resources(resolver);
    if (!request.machine_type.empty()) {
        resolver.require(kube::instance_type_label, Operator::In, {request.machine_type});
    } else if (!request.pool_machines.empty()) {
        resolver.require(kube::instance_type_label, Operator::In, request.pool_machines);
    }
    if (request.wants_accelerator) {
        out.request.models = offered_models(request, target, faults);
        KeyDecision decision = decide_key(out.request, target);
        out.key = std::move(decision.key);
        out.source = decision.source;
        out.explanation = std::move(decision.steps);
        check_explicit_key(resolver);
        check_size(resolver);
        describe(target.allocator).resolve(resolver);
        select_named_types(resolver);
        avoid_small_parts(resolver);
        add_tolerations(resolver);
        note_short_models(resolver);
    }
    for (const auto& [label, value] : target.seen.selector) {
        resolver.require(label, Operator::In, {value});
    }
    for (const kube::Taint& taint : target.seen.taints) {
        if (!kube::is_tolerated(taint, out.tolerations)) {
            out.tolerations.push_back(kube::toleration_of(taint));
        }
    }
    Strings tolerated;
    for (const kube::Toleration& toleration : out.tolerations) {
        tolerated.push_back(toleration.value ? toleration.key + "=" + *toleration.value : toleration.key);
    }
    if (!tolerated.empty()) {
        resolver.assume("the nodes have no taint but " + enumerate(tolerated, "and"));
    }
    add_devices(resolver);
    hoist_selectors(out);
    return out;
}

}  // namespace gpuspec::platform
