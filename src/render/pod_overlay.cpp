#include "pod_overlay.hpp"

#include <fmt/core.h>

#include "gpuspec/kube/positions.hpp"
#include "gpuspec/kube/value_set.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/spec/rules.hpp"
#include "in_place.hpp"
#include "node_selection.hpp"

namespace gpuspec::render {
namespace {

using document::Entry;

/// Their items have no names, and each adds to the others.
constexpr std::string_view additive_lists[] = {"tolerations",
                                               "envFrom",
                                               "topologySpreadConstraints",
                                               "readinessGates",
                                               kube::required_terms_field,
                                               "preferredDuringSchedulingIgnoredDuringExecution"};
/// An item of these has one source, so a new one takes the place of the old.
constexpr std::string_view one_source_lists[] = {"env", "volumes", "resourceClaims"};

template <class Items>
auto* find_item(Items& items, std::string_view identity, const Node& value) {
    const auto found = std::ranges::find_if(items, [&](const Node& item) { return item[identity] == value; });
    return found == items.end() ? nullptr : &*found;
}

void merge(Node& node, const Node& patch, std::string_view field = "");

void merge_items(Node& list, const Node& patch, std::string_view field) {
    const std::string_view identity = spec::identity_in(field);
    for (const Node& item : patch.items()) {
        Node* own = identity.empty() ? nullptr : find_item(list.items(), identity, item[identity]);
        if (own == nullptr) {
            Node added;
            merge(added, item);
            if (!is_among(added, list.items())) {
                list.push(std::move(added));
            }
            continue;
        }
        if (is_among(field, one_source_lists) && item.entries().size() > 1) {
            std::erase_if(own->entries(),
                          [&](const Entry& entry) { return item.find(entry.key) == nullptr; });
        }
        merge(*own, item);
    }
}

/// A null removes its field.
void merge(Node& node, const Node& patch, std::string_view field) {
    if (patch.is_map() && (node.is_map() || !patch.is_empty())) {
        for (const Entry& entry : patch.entries()) {
            if (entry.value.is_set()) {
                merge(node.edit(entry.key), entry.value, entry.key);
            } else {
                node.erase(entry.key);
            }
        }
        if (!node.is_map()) {
            node = Node::map();
        }
    } else if (patch.is_list() && (node.is_list() || !patch.is_empty()) &&
               (!spec::identity_in(field).empty() || is_among(field, additive_lists))) {
        merge_items(node, patch, field);
    } else {
        update(node, patch);
    }
}

bool can_hold(const kube::Term& term) {
    kube::ValueSets values;
    for (const kube::Requirement& requirement : term) {
        values[requirement.key].narrow(kube::ValueSet::of(requirement));
    }
    const std::optional<catalog::Models> models = platform::read_term(term, catalog::built_in()).models;
    return !(models && models->empty()) &&
           std::ranges::none_of(values, [](const auto& label) { return label.second.is_contradictory(); });
}

bool can_land(const Node& spec) {
    const kube::Terms selection = kube::read_selection(spec["nodeSelector"], spec["affinity"]);
    return selection.empty() || std::ranges::any_of(selection, can_hold);
}

/// One pod spec of the settings, and the pod as it was before it.
class Overlay {
public:
    Overlay(const spec::Layer& layer, const Node& before, const OverlayTerms& terms, spec::Faults& faults)
        : layer_(layer), patch_(layer.values), before_(before), terms_(terms), faults_(faults) {}

    void apply(Node& spec) const {
        // Offsets say what came from where in a template, so these must have none.
        Node patch = kube::placed_at(patch_, 0);
        edit_field(patch, "containers", [&](Node& containers) {
            for (Node& container : containers.items()) {
                container.set("name", own_name(container));
            }
        });
        const Node node_terms = kube::required_node_affinity(patch["affinity"])["nodeSelectorTerms"];
        if (node_terms.is_list()) {
            patch.edit("affinity").edit("nodeAffinity").erase(kube::required_terms_field);
        }
        merge(spec, patch);
        require_terms(spec, node_terms.items());

        for (const char* field : {"initContainers", "containers"}) {
            for (const Node& container : patch_[field].items()) {
                const Node name = own_name(container);
                check_container(container, find_item(before_[field].items(), "name", name),
                                find_item(spec[field].items(), "name", name));
            }
        }
        check_pod_fields(spec);
        check_selection(spec);
    }

private:
    [[nodiscard]] Node own_name(const Node& container) const {
        const Node name(container["name"].text());
        return name.text() == main_container &&
                       find_item(before_["containers"].items(), "name", name) == nullptr
                   ? Node(terms_.container)
                   : name;
    }

    void refuse(const Node& place, const std::string& what, std::string help) const {
        faults_.add(spec::conflicting_settings,
                    {spec::Field::PodSpec, place.is_missing() ? &patch_ : &place, &layer_},
                    "the pod spec " + what, std::move(help));
    }

    void check_container(const Node& patch, const Node* before, const Node* after) const {
        if (after == nullptr) {
            return;
        }
        const std::string& name = (*after)["name"].text();
        if (!after->has("image") && (before == nullptr || before->has("image"))) {
            refuse(patch, fmt::format("leaves the container {} without an image", quote(name)),
                   fmt::format("give it one; to add to the workload's own container, name it {}",
                               terms_.container));
        }
        if (before == nullptr) {
            return;
        }
        const kube::Container old{before};
        const kube::Container now{after};
        Strings changed;
        for (const char* field : {"limits", "requests"}) {
            for (const Entry& amount : old.resources()[field].entries()) {
                if (contains(amount.key, "/") &&
                    now.resources()[field][amount.key].quantity() != amount.value.quantity()) {
                    append_unique(changed, amount.key);
                }
            }
            for (const Entry& amount : now.resources()[field].entries()) {
                if (name == terms_.container && catalog::mentions_accelerator(amount.key) &&
                    old.amount(amount.key).quantity() != amount.value.quantity()) {
                    append_unique(changed, amount.key);
                }
            }
        }
        if (!keeps_all(old.resources()["claims"], now.resources()["claims"])) {
            changed.emplace_back("claims");
        }
        if (!changed.empty()) {
            refuse(patch["resources"],
                   fmt::format("contradicts the request, by changing {}", enumerate(changed, "and")),
                   fmt::format("leave that out, and ask for devices with {} and {}",
                               faults_.spell(spec::Field::Gpu), faults_.spell(spec::Field::Devices)));
        }
    }

    static bool keeps_all(const Node& before, const Node& after) {
        return std::ranges::all_of(before.items(),
                                   [&](const Node& item) { return is_among(item, after.items()); });
    }

    void check_pod_fields(const Node& after) const {
        const auto check = [&](std::string_view field, bool is_kept) {
            if (!is_kept) {
                refuse(patch_[field], fmt::format("changes {}, which the workload needs as it is", field),
                       "leave that out");
            }
        };
        for (const std::string& field : terms_.fixed_fields) {
            check(field, before_[field] == after[field]);
        }
        check("containers", after.has("containers") || !before_.has("containers"));
        check("resourceClaims", keeps_all(before_["resourceClaims"], after["resourceClaims"]));
        check("schedulerName", platform::allocator_of_scheduler(before_["schedulerName"].text()) == nullptr ||
                                   before_["schedulerName"] == after["schedulerName"]);
        check("tolerations",
              after.has("tolerations") || std::ranges::none_of(kube::read_tolerations(before_["tolerations"]),
                                                               platform::is_of_gpu_taint));
    }

    void check_selection(const Node& after) const {
        const std::string cure =
            fmt::format("leave that out, or ask for other hardware with {}", faults_.spell(spec::Field::Gpu));
        for (const Entry& label : before_["nodeSelector"].entries()) {
            if (platform::is_hardware_label(label.key) && after["nodeSelector"][label.key] != label.value) {
                refuse(
                    patch_["nodeSelector"],
                    fmt::format("contradicts the request, which needs {}={}", label.key, label.value.text()),
                    cure);
                return;
            }
        }
        const auto has_terms = [](const Node& spec) {
            return kube::required_node_affinity(spec["affinity"]).has("nodeSelectorTerms");
        };
        if (has_terms(before_) && !has_terms(after)) {
            refuse(patch_["affinity"], "removes the node affinity that the request needs", cure);
        } else if (can_land(before_) && !can_land(after)) {
            refuse(patch_[patch_.has("nodeSelector") ? "nodeSelector" : "affinity"],
                   "contradicts the request: no node can meet the selectors of both", cure);
        }
    }

    const spec::Layer& layer_;
    const Node& patch_;
    const Node& before_;
    const OverlayTerms& terms_;
    spec::Faults& faults_;
};

}  // namespace

void overlay_pod_specs(Node& spec, const spec::Workload& workload, const OverlayTerms& terms,
                       spec::Faults& faults) {
    for (const spec::Layer& layer : workload.pod_specs) {
        const Node before = spec;
        Overlay(layer, before, terms, faults).apply(spec);
    }
}

}  // namespace gpuspec::render
