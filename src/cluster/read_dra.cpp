// The ResourceSlices and the allocated ResourceClaims of a snapshot.
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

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

}  // namespace

std::string device_id(std::string_view driver, std::string_view pool, std::string_view device) {
    return fmt::format("{}/{}/{}", driver, pool, device);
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

}  // namespace gpuspec::cluster
