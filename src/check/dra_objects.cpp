// The shape of claims and classes in each API version.
#include <fmt/core.h>

#include "dra_fixes.hpp"
#include "gpuspec/cel/expression.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::check {

const Rule malformed_dra_object({
    .name = "malformed-dra-object",
    .summary = "A claim or a slice lacks the shape of its API version",
    .explanation =
        "From `v1beta2` on, the fields of a request go under `exactly`, and those of a device no longer "
        "under `basic`.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      deviceClassName: gpu.nvidia.com\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n",
    .fix = "Moves fields to where the object's version has them, and corrects a field with one near match.",
});

namespace {

using kube::DraApi;

const Rule unserved_dra_version({
    .name = "unserved-dra-version",
    .summary = "Kubernetes does not serve that version of resource.k8s.io",
    .explanation =
        "`v1beta1` came with Kubernetes 1.32, `v1beta2` with 1.33 and `v1` with 1.34. Without a stated "
        "version, an alpha API is a warning.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .flags = "--kube-version 1.34",
    .failing = "apiVersion: resource.k8s.io/v1alpha3\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      deviceClassName: gpu.nvidia.com\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n",
    .fix = "With `--kube-version`, rewrites a claim or a class for that release, if all its fields exist in "
           "every version.",
});

const Rule invalid_cel({
    .name = "invalid-cel",
    .summary = "A device selector is not valid CEL",
    .explanation =
        "This covers syntax, and the commonest type errors. Valid CEL that gpuspec does not evaluate is "
        "never a finding.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].type = 'gpu'\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].type == 'gpu'\n",
});

void refuse(const Context& context, const Node& at, std::string message, std::string help,
            SharedFix fix = nullptr) {
    context.report(malformed_dra_object, at.offset(), std::move(message), std::move(help), std::move(fix));
}

std::optional<DraApi> check_version(const Context& context) {
    const Node& version = context.object["apiVersion"];
    const auto api = kube::dra_apis.find(version.text());
    const auto stated = context.target.kube_version;
    if (api && stated && (*stated < kube::first_dra_version || *api > kube::dra_api_of(*stated))) {
        context.report(unserved_dra_version, version.offset(),
                       fmt::format("Kubernetes {} does not serve {}", stated->to_string(), version.text()),
                       *stated < kube::first_dra_version
                           ? "DRA needs Kubernetes 1.32 or later"
                           : fmt::format("use {}", kube::dra_apis[kube::dra_api_of(*stated)]),
                       convert_version(context.object, stated));
    } else if (!api && contains(version.text(), "/v1alpha") &&
               stated.value_or(kube::Version()) >= kube::Version()) {
        context.report(unserved_dra_version, stated ? Severity::Error : Severity::Warning, version.offset(),
                       fmt::format("Kubernetes 1.34 and later do not serve this kind in {}", version.text()),
                       "use resource.k8s.io/v1, where a request's fields go under exactly",
                       convert_version(context.object, stated));
    }
    return api;
}

void check_cel(const Context& context, const Node& owner) {
    for (const Node& selector : owner["selectors"].items()) {
        const Node& text = selector["cel"]["expression"];
        if (!text.is_string()) {
            context.report(malformed_dra_object, selector.offset(),
                           "a selector has no cel.expression as a string",
                           "write it as cel: {expression: \"...\"}");
        } else if (const cel::Expression expression(text.text()); !expression.fault().empty() &&
                                                                  !contains(text.text(), "${") &&
                                                                  !contains(text.text(), "{{")) {
            context.report(
                invalid_cel, text.offset(), "the CEL selector is not valid: " + expression.fault(),
                "a selector looks like device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'");
        }
    }
}

void check_request_fields(const Context& context, const Node& fields) {
    const Node& name = fields["deviceClassName"];
    const Node& mode = fields["allocationMode"];
    const Node& count = fields["count"];
    if (!name.is_set()) {
        refuse(context, fields, "the request has no deviceClassName", "add one, such as gpu.nvidia.com");
    } else if (const NameFault fault =
                   context.is_opaque_name(name) ? NameFault() : dns_subdomain_fault(name.text())) {
        refuse(context, name, fmt::format("{} is no name of a DeviceClass: {}", quote(name.text()), *fault),
               "NVIDIA's classes are gpu.nvidia.com and mig.nvidia.com");
    }
    if (mode.is_set() && mode.text() != "All" && mode.text() != "ExactCount" && !context.is_opaque(mode)) {
        refuse(context, mode, quote(mode.text()) + " is no allocationMode", "use ExactCount or All",
               respell_word(mode, {"ExactCount", "All"}));
    } else if (count.is_set() && !context.is_opaque_name(count) &&
               (count.is_string() || count.integer().value_or(-1) < 0 ||
                (mode.text() == "All" && count.integer() != 0))) {
        refuse(context, count,
               mode.text() == "All"
                   ? "a request for All has a count"
                   : fmt::format("the count {} is no positive whole number", quote(count.text())),
               mode.text() == "All" ? "remove the count" : "write one, without quotes",
               mode.text() == "All" ? nullptr : unquote_count(count));
    } else if (count.integer() > kube::most_claim_devices) {
        context.report(platform::too_many_devices, count.offset(),
                       fmt::format("a claim holds at most {} devices", kube::most_claim_devices),
                       "spread the work over several pods");
    }
    check_cel(context, fields);
}

void check_request(const Context& context, const Node& request, DraApi api) {
    const std::string_view version = kube::dra_apis[api];
    const Strings flat = request_fields({"adminAccess"});
    const auto stray = std::ranges::find_if(request.entries(),
                                            [&](const Entry& entry) { return is_among(entry.key, flat); });
    if (api == DraApi::V1beta1 && request.has("exactly")) {
        context.report(malformed_dra_object, request.find("exactly")->offset,
                       fmt::format("{} has no field exactly", version),
                       "move its fields up beside name, or use resource.k8s.io/v1",
                       reshape_request(request, api));
    } else if (api != DraApi::V1beta1 && stray != request.entries().end()) {
        context.report(malformed_dra_object, stray->offset,
                       fmt::format("in {}, {} goes under exactly", version, stray->key),
                       fmt::format("write exactly: {{{}: ...}}", stray->key), reshape_request(request, api));
    } else if (request.has("firstAvailable") && (request.has("exactly") || request.has("deviceClassName"))) {
        refuse(context, request, "the request has both a class of its own and firstAvailable",
               "keep one of them");
    } else if (request.has("firstAvailable")) {
        for (const Node& alternative : request["firstAvailable"].items()) {
            check_dra_fields(context, alternative, request_fields({"name"}));
            check_request_fields(context, alternative);
        }
    } else {
        const Node& fields = kube::fields_of_request(request);
        check_dra_fields(context, fields,
                         &fields == &request ? request_fields({"adminAccess", "name"}) : flat);
        check_request_fields(context, fields);
    }
}

void check_constraint(const Context& context, const Node& constraint) {
    const Node& attribute =
        constraint[constraint.has("matchAttribute") ? "matchAttribute" : "distinctAttribute"];
    if (constraint.has("matchAttribute") == constraint.has("distinctAttribute")) {
        refuse(context, constraint, "a constraint needs exactly one of matchAttribute and distinctAttribute",
               "give one of them");
    } else if (!contains(attribute.text(), "/")) {
        refuse(context, attribute, fmt::format("the attribute {} lacks its domain", quote(attribute.text())),
               "write it as in gpu.nvidia.com/" + attribute.text());
    } else if (constraint.has("distinctAttribute") &&
               context.target.kube_version.value_or(kube::Version()) < kube::first_sharing_version) {
        refuse(context, attribute, "distinctAttribute needs Kubernetes 1.34",
               "remove the constraint, or upgrade");
    }
}

/// Returns whether the devices are at the depth that the kind has them.
bool check_depth(const Context& context) {
    const Node& spec = context.object["spec"];
    const bool is_template = kube::is_claim_template(context.object);
    const Node& astray = spec[is_template ? "devices" : "spec"];
    if (astray.is_set() && is_template) {
        refuse(context, astray, "a template has its devices under spec.spec",
               "add a level: spec: {spec: {devices: ...}}",
               make_fix("move devices under spec.spec", nest_entries(spec, {"devices"}, "spec")));
    } else if (astray.is_set()) {
        refuse(context, astray, "a ResourceClaim has its devices right under spec",
               "remove a level, or make it a ResourceClaimTemplate");
    }
    return !astray.is_set();
}

void check_claim(const Context& context, DraApi api) {
    if (!check_depth(context)) {
        return;
    }
    const Node& devices = kube::claim_devices(context.object);
    check_dra_fields(context, devices, {"requests", "constraints", "config"});
    Strings names;
    for (const Node& request : devices["requests"].items()) {
        const std::string& name = request["name"].text();
        if ((dns_label_fault(name) && !context.is_opaque_name(request["name"])) || is_among(name, names)) {
            refuse(context, request,
                   fmt::format("the request's name {} is missing, repeated or no DNS label", quote(name)),
                   "give each request its own name, such as gpu");
        }
        names.push_back(name);
        for (const Node& alternative : request["firstAvailable"].items()) {
            names.push_back(name + "/" + alternative["name"].text());
        }
        check_request(context, request, api);
    }
    for (const Node& constraint : devices["constraints"].items()) {
        check_constraint(context, constraint);
    }
    for (const char* field : {"constraints", "config"}) {
        for (const Node& item : devices[field].items()) {
            for (const Node& name : item["requests"].items()) {
                if (!is_among(name.text(), names)) {
                    refuse(context, name, "the claim has no request " + quote(name.text()),
                           "its requests are " + enumerate(names, "and"));
                }
            }
        }
    }
}

}  // namespace

void check_dra_fields(const Context& context, const Node& map, const Strings& known) {
    for (const Entry& entry : map.entries()) {
        // A field far from every known one may be from a newer Kubernetes.
        if (const Strings nearest = is_among(entry.key, known) ? Strings() : nearest_names(entry.key, known);
            !nearest.empty()) {
            context.report(malformed_dra_object, entry.offset, "unknown field " + quote(entry.key),
                           fmt::format("did you mean {}?", nearest.front()), respell_key(entry, known));
        }
    }
}

bool is_accelerator_dra_object(const Node& object) {
    const bool is_named_by_class = object["kind"].text() == "DeviceClass";
    return speaks_of_accelerators(object["spec"]) ||
           (is_named_by_class && speaks_of_accelerators(object["metadata"]["name"]));
}

void check_dra_object(const Context& context) {
    const std::string& kind = context.object["kind"].text();
    const bool is_claim = kind == "ResourceClaim" || kind == "ResourceClaimTemplate";
    if (kube::group_of(context.object) != kube::dra_group ||
        !(is_claim || kind == "ResourceSlice" || kind == "DeviceClass")) {
        return;
    }
    if (!is_accelerator_dra_object(context.object)) {
        return;
    }
    const auto api = check_version(context);
    if (api && kind == "ResourceSlice") {
        check_slice(context, *api);
    } else if (api && kind == "DeviceClass") {
        check_cel(context, context.object["spec"]);
        check_driver_configs(context, context.object["spec"]["config"]);
    } else if (api) {
        check_claim(context, *api);
        context.behind(context.errors(),
                       [&] { check_driver_claim(context, kube::read_claim(context.object)); });
    }
}

}  // namespace gpuspec::check
