#include "held_gpus.hpp"

#include "gpuspec/kube/queues.hpp"
#include "gpuspec/platform/dra.hpp"

namespace gpuspec::check {
namespace {

/// Keeps every sum and product within 64 bits.
constexpr std::int64_t most_gpus = 1'000'000'000;

/// Other chips show several devices each, or as many as a setting says.
bool counts_gpus(const catalog::KeyInfo& key) {
    return key.counts_devices() && (key.is_nvidia() || key.vendor == catalog::Vendor::Amd);
}

bool sees_all_gpus(const kube::Container& container) {
    return privileged_flag(container).is_true() ||
           std::ranges::any_of((*container.node)["env"].items(), [](const Node& variable) {
               return variable["name"].text() == "NVIDIA_VISIBLE_DEVICES";
           });
}

void read_keys(const kube::Container& container, Holding& holding) {
    for (const Entry* entry : container.amounts()) {
        const auto key = catalog::describe_key(entry->key);
        if (!key && !catalog::mentions_accelerator(entry->key)) {
            continue;
        }
        const std::optional<Quantity> amount = entry->value.quantity();
        if (!key || !amount || !amount->is_whole() || amount->is_negative() ||
            (key->counts_devices() && !counts_gpus(*key))) {
            holding.is_unknown = true;
        } else if (!key->counts_devices()) {
            holding.is_exclusive = false;
        } else {
            holding.by_key = std::min(holding.by_key + std::min(amount->units(), most_gpus), most_gpus);
            holding.is_exclusive = holding.is_exclusive && !key->is_shared && key->partition.empty();
        }
    }
}

bool selects_parts(const Context& context, const kube::PodView& pod) {
    return std::ranges::any_of(pod.selection(), [&](const kube::Term& term) {
        const platform::SelectedHardware hardware = platform::read_term(term, context.catalog);
        return hardware.is_shared || !hardware.partitions.empty();
    });
}

std::optional<GpuCount> count_claim(const Node& object, const std::string& request) {
    GpuCount count;
    for (const auto& alternatives : kube::read_claim(object).requests) {
        const kube::DeviceRequest& first = alternatives.front();
        if (!request.empty() && first.name.substr(0, first.name.find('/')) != request) {
            continue;
        }
        const auto is_alike = [&](const kube::DeviceRequest& other) {
            return other.count == first.count && other.device_class == first.device_class;
        };
        if (!first.count || !std::ranges::all_of(alternatives, is_alike) ||
            (first.device_class != platform::gpu_class && first.device_class != platform::mig_class)) {
            return std::nullopt;
        }
        count.gpus += std::clamp<std::int64_t>(*first.count, 0, kube::most_claim_devices);
        count.is_exclusive =
            count.is_exclusive && first.device_class == platform::gpu_class && first.capacity.empty();
    }
    return count;
}

}  // namespace

std::vector<Holding> read_holdings(const Context& context, const kube::PodView& pod) {
    std::map<std::string, const Node*> declared;
    for (const Node& entry : pod.field("resourceClaims").items()) {
        declared[entry["name"].text()] = &entry;
    }
    std::map<std::string, int> users;
    for (const kube::Container& container : pod.containers) {
        for (const Node& use : container.resources()["claims"].items()) {
            ++users[use["name"].text()];
        }
    }
    const bool is_whole = !selects_parts(context, pod);
    std::vector<Holding> holdings;
    for (const kube::Container& container : pod.containers) {
        Holding& holding = holdings.emplace_back(
            Holding{.is_unknown = pod.written_gpus || sees_all_gpus(container), .is_exclusive = is_whole});
        read_keys(container, holding);
        // Beside GPUs of a device plugin, claims are for other devices.
        for (const Node& use :
             holding.by_key > 0 ? std::span<const Node>() : container.resources()["claims"].items()) {
            const auto entry = declared.find(use["name"].text());
            if (entry == declared.end()) {
                holding.is_unknown = true;
                continue;
            }
            holding.claims.push_back(
                {kube::referenced_claim(*entry->second, context.namespace_name()), use["request"].text()});
            holding.is_exclusive =
                holding.is_exclusive && holding.claims.back().key.is_template && users[entry->first] == 1;
        }
    }
    return holdings;
}

std::map<int, std::shared_ptr<const Group>> read_groups(const Context& context) {
    const bool repeats_gang = kube::queueing_of(context.object).kueue_unit == kube::KueueUnit::Group;
    std::map<int, Group> groups;
    std::set<int> open;
    for (const kube::PodView& pod : context.subject.pods) {
        if (!pod.gang) {
            continue;
        }
        // Pods that only depend on the gang come and go.
        if (!pod.replicas.is_known() || pod.is_partial || (pod.gang->pods == 0 && !repeats_gang)) {
            open.insert(pod.gang->gang);
        }
        Group& group = groups[pod.gang->gang];
        const std::int64_t pods = repeats_gang ? pod.gang->pods : pod.replicas.value;
        group.has_one_task = repeats_gang || group.pods == 0;
        group.pods += pods;
        std::vector<Holding> holdings = read_holdings(context, pod);
        for (std::size_t index = 0; index < holdings.size(); ++index) {
            if (pod.containers[index].type != kube::ContainerType::Init) {
                group.holdings.emplace_back(std::move(holdings[index])).copies = pods;
            }
        }
    }
    std::map<int, std::shared_ptr<const Group>> closed;
    for (auto& [number, group] : groups) {
        if (!open.contains(number) && group.pods > 1) {
            closed[number] = std::make_shared<const Group>(std::move(group));
        }
    }
    return closed;
}

std::optional<GpuCount> count_gpus(const Holding& holding, const Links& links) {
    GpuCount total{holding.by_key, holding.is_exclusive};
    for (const auto& [key, request] : holding.claims) {
        if (links.channel_templates.contains(key)) {
            continue;
        }
        const auto claim = links.claims.find(key);
        const auto count = claim == links.claims.end() || claim->second.is_ambiguous
                               ? std::nullopt
                               : count_claim(claim->second.object, request);
        if (!count) {
            return std::nullopt;
        }
        total = {std::min(total.gpus + count->gpus, most_gpus), total.is_exclusive && count->is_exclusive};
    }
    return holding.is_unknown ? std::nullopt : std::optional(total);
}

std::optional<GpuCount> count_gpus(const Group& group, const Links& links) {
    GpuCount total;
    for (const Holding& holding : group.holdings) {
        const std::optional<GpuCount> count = count_gpus(holding, links);
        if (!count) {
            return std::nullopt;
        }
        total = {std::min(total.gpus + count->gpus * holding.copies, most_gpus),
                 total.is_exclusive && count->is_exclusive};
    }
    return total;
}

}  // namespace gpuspec::check
