#include "dra_fixes.hpp"

#include <fmt/core.h>

namespace gpuspec::check {
namespace {

using kube::DraApi;

bool has_only(const Node& map, const Strings& keys) {
    return std::ranges::all_of(map.entries(), [&](const Entry& entry) { return is_among(entry.key, keys); });
}

Strings keys_beside_name(const Node& map, std::string_view holder) {
    Strings keys;
    for (const Entry& entry : map.entries()) {
        if (entry.key != "name" && entry.key != holder) {
            keys.push_back(entry.key);
        }
    }
    return keys;
}

/// Puts all fields but the name under `holder`, or takes them out of it.
Changes reshape(const Node& map, const std::string& holder, bool wants_holder) {
    if (wants_holder) {
        return nest_entries(map, keys_beside_name(map, holder), holder);
    }
    return map[holder].is_map() ? lift_entries(map, holder) : Changes();
}

/// Whether it has only what `v1alpha3` and all later versions have, with the same meaning.
bool suits_every_version(const Node& object) {
    const Node& spec = object["spec"];
    if (object["kind"].text() == "DeviceClass") {
        return has_only(spec, {"selectors", "config"});
    }
    const bool is_template = kube::is_claim_template(object);
    const Node& devices = kube::claim_devices(object);
    const auto is_plain_request = [](const Node& request) {
        const Strings fields{"name", "deviceClassName", "selectors", "allocationMode", "count", "exactly"};
        return has_only(request, fields) && has_only(request["exactly"], fields);
    };
    const auto is_plain_constraint = [](const Node& constraint) {
        return has_only(constraint, {"requests", "matchAttribute"});
    };
    return devices.is_map() && has_only(is_template ? spec["spec"] : spec, {"devices"}) &&
           std::ranges::all_of(devices["requests"].items(), is_plain_request) &&
           std::ranges::all_of(devices["constraints"].items(), is_plain_constraint);
}

}  // namespace

Strings request_fields(std::initializer_list<const char*> more) {
    Strings fields{"deviceClassName", "selectors", "allocationMode", "count", "tolerations", "capacity"};
    fields.insert(fields.end(), more.begin(), more.end());
    return fields;
}

SharedFix reshape_request(const Node& request, DraApi api) {
    const bool is_flat = api == DraApi::V1beta1;
    Changes changes = reshape(request, "exactly", !is_flat);
    if (changes.empty() || request.find("firstAvailable") != nullptr) {
        return nullptr;
    }
    return make_fix(
        is_flat ? "move the fields of exactly up beside name" : "move the request's fields under exactly",
        std::move(changes));
}

SharedFix reshape_devices(const Node& spec, DraApi api) {
    const bool has_basic = api == DraApi::V1beta1;
    Changes changes;
    for (const Node& device : spec["devices"].items()) {
        append(changes, reshape(device, "basic", has_basic));
    }
    return changes.empty() ? nullptr
                           : make_fix(has_basic ? "move each device's fields under basic"
                                                : "move each device's fields up beside name",
                                      std::move(changes));
}

SharedFix convert_version(const Node& object, std::optional<kube::Version> release) {
    const Node& version = object["apiVersion"];
    // An item of a typed list has the list's version, which stands before it.
    const bool is_its_own = version.offset() > object.offset();
    const bool is_convertible = kube::dra_apis.find(version.text()) || version.text().ends_with("/v1alpha3");
    if (!release || *release < kube::first_dra_version || !is_its_own || !is_convertible ||
        !suits_every_version(object)) {
        return nullptr;
    }
    const DraApi api = kube::dra_api_of(*release);
    Changes changes{document::Respell{version.offset(), version.text(), std::string(kube::dra_apis[api])}};
    for (const Node& request : kube::claim_devices(object)["requests"].items()) {
        append(changes, reshape(request, "exactly", api != DraApi::V1beta1));
    }
    return make_fix(fmt::format("rewrite it for {}", kube::dra_apis[api]), std::move(changes));
}

SharedFix unquote_count(const Node& count) {
    const std::int64_t number = parse_integer(count.text()).value_or(0);
    return count.is_string() && number > 0
               ? make_fix("drop the quotes", {document::Replace{count, Node::number(number)}})
               : nullptr;
}

}  // namespace gpuspec::check
