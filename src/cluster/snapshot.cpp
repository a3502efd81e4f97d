#include "gpuspec/cluster/snapshot.hpp"

#include <fmt/core.h>

#include "gpuspec/cluster/rules.hpp"
#include "gpuspec/document/reader.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::cluster {
namespace {

using document::Kind;

/// The first value that is not what kubectl would have written.
class ShapeCheck {
public:
    void expect(const Node& node, Kind kind) {
        if (node.is_set() && node.kind() != kind) {
            fail(node,
                 fmt::format("this is {}, where Kubernetes has {}", describe(node.kind()), describe(kind)));
        }
    }
    void expect_quantities(const Node& map) {
        expect(map, Kind::Map);
        for (const document::Entry& entry : map.entries()) {
            if (const Node& value = entry.value.is_map() ? entry.value["value"] : entry.value;
                !value.is_set() || !value.quantity()) {
                fail(entry.value, fmt::format("the amount of {} is no quantity", quote(entry.key)));
            }
        }
    }
    void require(const Node& owner, std::string_view field, const Node& at) {
        if (!owner.has(field)) {
            fail(at, fmt::format("this object has no {}", field));
        }
    }
    void fail(const Node& node, std::string message) {
        if (!fault) {
            fault = {node.offset(), std::move(message)};
        }
    }

    std::optional<std::pair<Offset, std::string>> fault;
};

std::int64_t small_number(std::optional<std::int64_t> number) {
    return std::clamp<std::int64_t>(number.value_or(0), 0, INT32_MAX);
}

/// JSON, or the older "id,count,memory,cores,type,numa,health:..." text.
std::vector<Card> read_cards(const Node& annotation, ShapeCheck& check) {
    std::vector<Card> cards;
    if (trim(annotation.text()).starts_with('[')) {
        const Node list = document::parse_embedded(annotation.text());
        if (!list.is_list()) {
            check.fail(annotation, "HAMi's register of cards is not valid JSON");
        }
        for (const Node& card : list.items()) {
            cards.push_back({card["id"].text(), card["type"].text(), small_number(card["count"].integer()),
                             small_number(card["devmem"].integer()), small_number(card["devcore"].integer()),
                             card["health"].is_true(), card["mode"].text() == "mig"});
        }
        return cards;
    }
    for (const std::string_view card : split(annotation.text(), ':')) {
        if (const auto parts = split(card, ','); parts.size() >= 7) {
            cards.push_back({std::string(parts[0]), std::string(parts[4]),
                             small_number(parse_integer(parts[1])), small_number(parse_integer(parts[2])),
                             small_number(parse_integer(parts[3])), parts[6] == "true",
                             parts.back() == "mig"});
        }
    }
    return cards;
}

bool names_autoscaler(std::string_view key) {
    return contains(key, "karpenter") || contains(key, "autoscal") || contains(key, "Autoscaler") ||
           key == "eks.amazonaws.com/compute-type" || key == "cloud.google.com/gke-nodepool" ||
           key == "cloud.google.com/gke-provisioning";
}

ClusterNode read_node(const Node& object, ShapeCheck& check) {
    const Node& metadata = object["metadata"];
    const Node& status = object["status"];
    const Node& amounts = status[status.has("allocatable") ? "allocatable" : "capacity"];
    check.expect(metadata["labels"], Kind::Map);
    check.expect(object["spec"], Kind::Map);
    check.expect(object["spec"]["taints"], Kind::List);
    check.require(object, "status", object);
    check.expect(status, Kind::Map);
    check.expect_quantities(amounts);
    ClusterNode node{.name = metadata["name"].text(),
                     .labels = kube::read_labels(metadata["labels"]),
                     .taints = kube::read_taints(object["spec"]["taints"]),
                     .is_cordoned = object["spec"]["unschedulable"].is_true(),
                     .allocatable = kube::read_amounts(amounts),
                     .cards = read_cards(metadata["annotations"][platform::hami_cards_annotation], check)};
    const auto is_sign = [](const auto& entry) { return names_autoscaler(entry.key); };
    node.shows_autoscaler = std::ranges::any_of(metadata["labels"].entries(), is_sign) ||
                            std::ranges::any_of(metadata["annotations"].entries(), is_sign) ||
                            std::ranges::any_of(node.taints, is_sign);
    return node;
}

Strings owners_of(const Node& metadata) {
    Strings owners;
    for (const Node& reference : metadata["ownerReferences"].items()) {
        const std::string& kind = reference["kind"].text();
        const std::string& name = reference["name"].text();
        owners.push_back(kind + "/" + name);
        // A snapshot has no ReplicaSets or Jobs, but their names are their owners' with a suffix.
        const std::string stem = name.substr(0, name.rfind('-'));
        if (kind == "ReplicaSet" ||
            (kind == "Job" && name.size() > stem.size() + 8 && parse_integer(name.substr(stem.size() + 1)))) {
            owners.push_back((kind == "Job" ? "CronJob/" : "Deployment/") + stem);
        }
    }
    static constexpr std::pair<const char*, const char*> by_label[] = {
        {"job-name", "Job/"},
        {"jobset.sigs.k8s.io/jobset-name", "JobSet/"},
        {"jobset.sigs.k8s.io/jobset-name", "TrainJob/"},
        {"leaderworkerset.sigs.k8s.io/name", "LeaderWorkerSet/"},
        {"serving.kserve.io/inferenceservice", "InferenceService/"},
        {"serving.knative.dev/service", "Service/"}};
    for (const auto& [label, kind] : by_label) {
        if (const Node& name = metadata["labels"][label]; name.is_set()) {
            append_unique(owners, kind + name.text());
        }
    }
    return owners;
}

std::optional<RunningPod> read_pod(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(spec, "containers", object);
    check.expect(spec["containers"], Kind::List);
    const std::string& phase = object["status"]["phase"].text();
    if (check.fault || !spec.has("nodeName") || phase == "Succeeded" || phase == "Failed") {
        return std::nullopt;
    }
    const std::vector<kube::PodView> views = kube::find_pods(object);
    for (const kube::Container& container : views.front().containers) {
        check.expect_quantities(container.resources()["requests"]);
        check.expect_quantities(container.resources()["limits"]);
    }
    const kube::Amounts requests = kube::effective_requests(views.front(), object["status"]);
    RunningPod pod{kube::namespace_of(object),
                   kube::name_of(object),
                   spec["nodeName"].text(),
                   {requests.begin(), requests.end()},
                   owners_of(object["metadata"])};
    // "id,vendor,memory,cores", with ':' between cards and ';' between containers.
    const std::string usage =
        replace_all(object["metadata"]["annotations"][platform::hami_usage_annotation].text(), ";", ":");
    for (const std::string_view use : split(usage, ':')) {
        if (const auto parts = split(use, ','); parts.size() >= 4) {
            pod.cards.push_back({std::string(parts[0]), small_number(parse_integer(parts[2])),
                                 small_number(parse_integer(parts[3]))});
        }
    }
    for (const Node& term : spec["affinity"]["podAntiAffinity"][kube::required_terms_field].items()) {
        if (term.has("labelSelector")) {
            pod.repelled.push_back(kube::read_label_selector(term["labelSelector"]));
        }
    }
    return pod;
}

cel::Attribute read_attribute(const Node& typed) {
    if (typed.has("bool")) {
        return typed["bool"].is_true();
    }
    if (typed.has("int")) {
        return typed["int"].integer().value_or(0);
    }
    if (const auto version = cel::Version::parse(typed["version"].text())) {
        return *version;
    }
    return typed["string"].text();
}

RequestPolicy read_policy(const Node& policy) {
    const auto amount = [](const Node& node) { return node.is_set() ? node.quantity() : std::nullopt; };
    const Node& range = policy["validRange"];
    RequestPolicy read{amount(policy["default"]), amount(range["min"]), amount(range["max"]),
                       amount(range["step"])};
    for (const Node& value : policy["validValues"].items()) {
        read.values.push_back(value.quantity().value_or(Quantity()));
    }
    return read;
}

SliceDevice read_device(const Node& entry, const Node& slice, ShapeCheck& check) {
    const Node& fields = kube::device_fields(entry);
    const Node& placed = slice["perDeviceNodeSelection"].is_true() ? fields : slice;
    check.expect_quantities(fields["capacity"]);
    SliceDevice device{.name = entry["name"].text(),
                       .properties = {slice["driver"].text(),
                                      {},
                                      kube::read_quantities(fields["capacity"]),
                                      fields["allowMultipleAllocations"].is_true()},
                       .taints = kube::read_taints(fields["taints"]),
                       .node = placed["nodeName"].text(),
                       .nodes = kube::read_terms(placed["nodeSelector"])};
    for (const document::Entry& attribute : fields["attributes"].entries()) {
        check.expect(attribute.value, Kind::Map);
        device.properties.attributes[attribute.key] = read_attribute(attribute.value);
    }
    for (const document::Entry& capacity : fields["capacity"].entries()) {
        if (capacity.value.has("requestPolicy")) {
            device.policies[capacity.key] = read_policy(capacity.value["requestPolicy"]);
        }
    }
    for (const Node& use : fields["consumesCounters"].items()) {
        check.expect_quantities(use["counters"]);
        device.consumes[use["counterSet"].text()] = kube::read_quantities(use["counters"]);
    }
    return device;
}

Slice read_slice(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(spec, "driver", object);
    check.expect(spec["devices"], Kind::List);
    Slice slice{kube::name_of(object), spec["driver"].text(), spec["pool"]["name"].text(),
                spec["pool"]["generation"].integer().value_or(0)};
    for (const Node& set : spec["sharedCounters"].items()) {
        check.expect_quantities(set["counters"]);
        slice.counter_sets[set["name"].text()] = kube::read_quantities(set["counters"]);
    }
    for (const Node& device : spec["devices"].items()) {
        slice.devices.push_back(read_device(device, spec, check));
    }
    return slice;
}

Allocation read_allocation(const Node& object) {
    const Node& status = object["status"];
    Allocation allocation{.claim = kube::claim_key(object),
                          .nodes = kube::read_terms(status["allocation"]["nodeSelector"])};
    for (const Node& result : status["allocation"]["devices"]["results"].items()) {
        if (!result["adminAccess"].is_true()) {
            allocation.devices.push_back(
                {device_id(result["driver"].text(), result["pool"].text(), result["device"].text()),
                 result.has("shareID") || result.has("consumedCapacity"),
                 kube::read_quantities(result["consumedCapacity"])});
        }
    }
    for (const Node& user : status["reservedFor"].items()) {
        allocation.users.push_back(user["name"].text());
    }
    return allocation;
}

}  // namespace

std::string device_id(std::string_view driver, std::string_view pool, std::string_view device) {
    return fmt::format("{}/{}/{}", driver, pool, device);
}

void Snapshot::add(const Node& object, const Source& source, Diagnostics& diagnostics) {
    ShapeCheck check;
    if (!kube::is_object(object)) {
        check.fail(object, object.has("items") ? "this list has no kind, so it seems to be cut off"
                                               : "this is no Kubernetes object: it lacks apiVersion or kind");
    } else if (kube::is_kind(object, "", "Node")) {
        check.require(object["metadata"], "name", object);
        nodes.push_back(read_node(object, check));
    } else if (kube::is_kind(object, "", "Pod")) {
        has_pods = true;
        if (auto pod = read_pod(object, check)) {
            pods.push_back(std::move(*pod));
        }
    } else if (kube::is_kind(object, kube::dra_group, "ResourceSlice")) {
        slices.push_back(read_slice(object, check));
    } else if (kube::is_kind(object, kube::dra_group, "DeviceClass")) {
        classes[kube::name_of(object)] = {kube::read_selectors(object["spec"]),
                                          object["spec"]["extendedResourceName"].text()};
    } else if (kube::is_claim(object) || kube::is_claim_template(object)) {
        if (object["status"].has("allocation")) {
            allocations.push_back(read_allocation(object));
        }
        claims[kube::claim_key(object)] = kube::read_claim(object);
    }
    if (check.fault) {
        diagnostics.push_back(diagnose(invalid_snapshot, source.position(check.fault->first),
                                       std::move(check.fault->second), std::string(snapshot_cure)));
    }
}

void Snapshot::append(Snapshot other) {
    std::ranges::move(other.nodes, std::back_inserter(nodes));
    std::ranges::move(other.pods, std::back_inserter(pods));
    std::ranges::move(other.slices, std::back_inserter(slices));
    std::ranges::move(other.allocations, std::back_inserter(allocations));
    for (auto& [name, device_class] : other.classes) {
        classes[name] = std::move(device_class);
    }
    for (auto& [key, claim] : other.claims) {
        claims[key] = std::move(claim);
    }
    has_pods = has_pods || other.has_pods;
}

}  // namespace gpuspec::cluster
