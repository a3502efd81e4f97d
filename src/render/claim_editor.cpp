#include "claim_editor.hpp"

#include <fmt/core.h>

#include "amounts.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using Places = std::vector<std::size_t>;

template <class Request>
Request& fields_of(Request& request) {
    const auto nested = std::ranges::find(request.entries(), "exactly", &document::Entry::key);
    return nested == request.entries().end() ? request : nested->value;
}

/// `v1beta1` has the fields of a request beside its name, and the later versions under `exactly`.
void reshape(Node& request, kube::DraApi api) {
    if (request.has("firstAvailable") || request.has("exactly") == (api != kube::DraApi::V1beta1)) {
        return;
    }
    Node fields = fields_of(request);
    fields.erase("name");
    std::erase_if(request.entries(), [](const document::Entry& entry) { return entry.key != "name"; });
    if (api == kube::DraApi::V1beta1) {
        std::ranges::move(fields.entries(), std::back_inserter(request.entries()));
    } else {
        request.edit("exactly") = Node::map();
        request.edit("exactly").entries() = std::move(fields.entries());
    }
}

void put_count(Node& request, std::int64_t count) {
    Node& fields = fields_of(request);
    if (count > 1 || fields.has("count")) {
        update(fields, "count", Node::number(count));
    }
}

/// All but its name, its count and what a resolution never says.
void put_devices(Node& request, const Node& wanted) {
    if (request.has("firstAvailable")) {
        Node whole = wanted;
        whole.set("name", request["name"]);
        update(request, whole);
        return;
    }
    Node& fields = fields_of(request);
    for (const char* field : {"deviceClassName", "selectors", "capacity"}) {
        update(fields, field, fields_of(wanted)[field]);
    }
    if (fields["allocationMode"].text() == "All") {
        fields.erase("allocationMode");
    }
}

/// The items at `places` turn into the wanted ones, and the others stay.
void replace_items(Node& owner, std::string_view field, const Places& places,
                   const std::vector<Node>& wanted) {
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        if (index < places.size()) {
            update(owner.edit(field).items()[places[index]], wanted[index]);
        } else {
            owner.edit(field).push(wanted[index]);
        }
    }
    for (std::size_t index = places.size(); index > wanted.size(); --index) {
        edit_field(owner, field, [&](Node& list) {
            list.items().erase(list.items().begin() + static_cast<std::ptrdiff_t>(places[index - 1]));
        });
    }
}

Strings names_at(const Node& devices, const Places& places) {
    Strings names;
    for (const std::size_t place : places) {
        names.push_back(devices["requests"].items()[place]["name"].text());
    }
    return names;
}

/// Whether something that stays refers to a request for GPUs by its name.
bool are_names_used(const Node& devices, const platform::ClaimParts& parts, const kube::PodView& pod) {
    Strings used;
    for (const auto& [field, replaced] :
         {std::pair{"constraints", &parts.constraints}, {"config", &parts.configs}}) {
        for (std::size_t index = 0; index < devices[field].items().size(); ++index) {
            if (!is_among(index, *replaced)) {
                std::ranges::move(devices[field].items()[index]["requests"].texts(),
                                  std::back_inserter(used));
            }
        }
    }
    for (const kube::Container& container : pod.containers) {
        for (const Node& use : container.resources()["claims"].items()) {
            used.push_back(use["request"].text());
        }
    }
    return std::ranges::any_of(names_at(devices, parts.requests),
                               [&](const std::string& name) { return is_among(name, used); });
}

/// Returns the names that the requests for GPUs now have.
Strings revise_requests(Node& devices, const PodSite& site, const Change& change) {
    const platform::ClaimParts& parts = change.before.claim;
    const std::vector<Node>& wanted = change.after.claim["devices"]["requests"].items();
    const bool is_paired = wanted.size() == parts.requests.size();
    const bool are_used = are_names_used(devices, parts, site.pod);
    const bool keeps_count =
        change.original && change.old()->request.quantity == change.after.request.quantity;
    if (is_paired || (are_used && keeps_count && wanted.size() == 1)) {
        for (const std::size_t place : parts.requests) {
            Node& request = devices.edit("requests").items()[place];
            put_devices(request, wanted.front());
            if (is_paired && !keeps_open_count(change, site.reading)) {
                put_count(request, fields_of(wanted.front())["count"].integer().value_or(1));
            }
        }
        return names_at(devices, parts.requests);
    }
    if (are_used) {
        site.refuse(
            change.container->resources()["claims"].offset(),
            fmt::format("the claim needs {} for GPUs in place of {}, which something refers to by name",
                        count_of(std::ssize(wanted), "request"),
                        enumerate(names_at(devices, parts.requests), "and")),
            "change the claim template by hand");
    }
    Strings names;
    std::vector<Node> requests;
    for (const Node& each : wanted) {
        // A copy of the first has its tolerations and its access too.
        Node& request = requests.emplace_back(devices["requests"].items()[parts.requests.front()]);
        put_devices(request, each);
        update(request, "name", each["name"]);
        update(fields_of(request), "count", fields_of(each)["count"]);
        names.push_back(each["name"].text());
    }
    replace_items(devices, "requests", parts.requests, requests);
    return names;
}

void revise_devices(Node& devices, const PodSite& site, const Change& change) {
    const platform::ClaimParts& parts = change.before.claim;
    const Node& wanted = change.after.claim["devices"];
    for (Node& request : devices.edit("requests").items()) {
        reshape(request, kube::dra_api_of(change.after.target.kube_version));
    }
    const Strings names = revise_requests(devices, site, change);
    for (const auto& [field, places] :
         {std::pair{"constraints", &parts.constraints}, {"config", &parts.configs}}) {
        std::vector<Node> items = wanted[field].items();
        for (Node& item : items) {
            if (names.size() < devices["requests"].items().size()) {
                item.set("requests", Node::flow_list(names));
            }
        }
        replace_items(devices, field, *places, items);
    }
}

/// Without the hash that gpuspec has put at its end.
std::string stem_of(const std::string& name) {
    constexpr std::size_t digits = 8;
    const std::size_t dash = name.rfind('-');
    const bool has_hash = dash != std::string::npos && name.size() == dash + 1 + digits &&
                          name.find_first_not_of("0123456789abcdef", dash + 1) == std::string::npos;
    return has_hash ? name.substr(0, dash) : name;
}

void rename_template(Node& object, const PodSite& site, const Resolution& resolution) {
    const Node& spec = object["spec"];
    // The same claim has the same name as in a new workload, in whatever order its fields are.
    const Node& plain = spec["spec"] == resolution.claim ? resolution.claim : spec["spec"];
    const std::string name =
        claim_template_name(site.workload.name.empty() ? stem_of(kube::name_of(object)) : site.workload.name,
                            spec["metadata"].is_empty() ? plain : spec);
    Node& metadata = object.edit("metadata");
    update(metadata, "name", name);
    for (const char* of_server : {"uid", "resourceVersion", "creationTimestamp", "managedFields"}) {
        metadata.erase(of_server);
    }
}

}  // namespace

Node revise_claim_template(const PodSite& site, const Change& change) {
    const spec::Workload& workload = site.workload;
    const Node* old = change.before.claim.object;
    if (old == nullptr) {
        return claim_template(
            change.after, workload.name.empty() ? kube::name_of(site.object) : workload.name,
            workload.namespace_name.empty() ? kube::namespace_of(site.object, "") : workload.namespace_name);
    }
    Node object = *old;
    Node& devices = object.edit("spec").edit("spec").edit("devices");
    if (change.extent == Extent::Whole) {
        revise_devices(devices, site, change);
        update(object, "apiVersion", kube::dra_apis[kube::dra_api_of(change.after.target.kube_version)]);
    } else if (change.extent != Extent::Nothing) {
        put_count(devices.edit("requests").items()[change.before.claim.requests.front()],
                  change.after.request.quantity);
    }
    if (object["spec"] != (*old)["spec"]) {
        rename_template(object, site, change.after);
    }
    if (!workload.namespace_name.empty()) {
        update(object.edit("metadata"), "namespace", workload.namespace_name);
    }
    return object;
}

}  // namespace gpuspec::render
