#include "gpuspec/kube/dra.hpp"

#include <limits>

namespace gpuspec::kube {
namespace {

DeviceRequest read_request(std::string name, const Node& fields) {
    const bool takes_all = fields["allocationMode"].text() == "All";
    return {.name = std::move(name),
            .device_class = fields["deviceClassName"].text(),
            .selectors = read_selectors(fields),
            .count = takes_all
                         ? std::nullopt
                         : std::optional(std::max<std::int64_t>(fields["count"].integer().value_or(1), 1)),
            .capacity = read_quantities(fields["capacity"]["requests"]),
            .tolerations = read_tolerations(fields["tolerations"]),
            .admin_access = fields["adminAccess"].is_true(),
            .offset = fields.has("deviceClassName") ? fields["deviceClassName"].offset() : fields.offset()};
}

}  // namespace

DraApi dra_api_of(Version version) {
    if (version >= Version{1, 34}) {
        return DraApi::V1;
    }
    return version == Version{1, 33} ? DraApi::V1beta2 : DraApi::V1beta1;
}

// Source: k8s.io/api, resource/v1/types.go, at v0.34 and v0.36.
SliceLimits slice_limits(Version version) {
    constexpr std::size_t any = std::numeric_limits<std::size_t>::max();
    if (version >= Version{1, 35}) {
        return {true, 128, 64, 8, 32, any, 2, any, any};
    }
    return {false, 128, 128, 32, 32, 32, 32, 32, 1024};
}

bool Constraint::covers(std::string_view request) const {
    return requests.empty() || is_among(request, requests) ||
           is_among(request.substr(0, request.find('/')), requests);
}

bool is_claim(const Node& object) {
    return is_kind(object, dra_group, "ResourceClaim");
}

bool is_claim_template(const Node& object) {
    return is_kind(object, dra_group, "ResourceClaimTemplate");
}

const Node& claim_devices(const Node& object) {
    return (is_claim_template(object) ? object["spec"] : object)["spec"]["devices"];
}

std::vector<Selector> read_selectors(const Node& owner) {
    std::vector<Selector> selectors;
    for (const Node& selector : owner["selectors"].items()) {
        const Node& expression = selector["cel"]["expression"];
        selectors.push_back(
            {expression.text(), expression.is_set() ? expression.offset() : selector.offset()});
    }
    return selectors;
}

ClaimSpec read_claim(const Node& object) {
    const Node& devices = claim_devices(object);
    ClaimSpec claim{.config = devices["config"]};
    for (const Node& request : devices["requests"].items()) {
        std::vector<DeviceRequest>& alternatives = claim.requests.emplace_back();
        const std::string& name = request["name"].text();
        for (const Node& alternative : request["firstAvailable"].items()) {
            alternatives.push_back(read_request(name + "/" + alternative["name"].text(), alternative));
        }
        if (alternatives.empty()) {
            alternatives.push_back(read_request(name, fields_of_request(request)));
        }
    }
    for (const Node& constraint : devices["constraints"].items()) {
        const bool is_distinct = constraint.has("distinctAttribute");
        const Node& attribute = constraint[is_distinct ? "distinctAttribute" : "matchAttribute"];
        claim.constraints.push_back({is_distinct ? Constraint::Kind::Distinct : Constraint::Kind::Match,
                                     attribute.text(), constraint["requests"].texts(),
                                     attribute.is_set() ? attribute.offset() : constraint.offset()});
    }
    return claim;
}

const Node& device_fields(const Node& device) {
    return device.has("basic") ? device["basic"] : device;
}

Quantities read_quantities(const Node& map) {
    Quantities quantities;
    for (const document::Entry& entry : map.entries()) {
        quantities[entry.key] =
            (entry.value.is_map() ? entry.value["value"] : entry.value).quantity().value_or(Quantity());
    }
    return quantities;
}

ClaimKey claim_key(const Node& object, std::string_view default_namespace) {
    return {is_claim_template(object), namespace_of(object, default_namespace), name_of(object)};
}

ClaimKey referenced_claim(const Node& entry, std::string namespace_name) {
    const bool is_template = entry.has("resourceClaimTemplateName");
    return {is_template, std::move(namespace_name),
            entry[is_template ? "resourceClaimTemplateName" : "resourceClaimName"].text()};
}

}  // namespace gpuspec::kube
