#include "gpuspec/kube/fragments.hpp"

#include <set>

#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

using document::Entry;

/// A field whose value is a resource key, and the one beside it that has the count.
struct KeyField {
    std::string_view parent;  ///< The key of their map; empty for any.
    std::string_view key;
    std::string_view count;
};

// Sources: the API types of the Spark operator, and the chart and operator of vLLM's production stack.
constexpr KeyField key_fields[] = {
    {"gpu", "name", "quantity"},
    {"", "requestGPUType", "requestGPU"},
    {"resources", "gpuType", "gpu"},
};

struct AmountMap {
    std::string stem;  ///< Its key without the ending, which a pair of limits and requests shares.
    bool is_of_requests = false;
    Node amounts;
};

/// Only keys with a domain count, since a bare `gpu` may mean anything here.
std::optional<AmountMap> read_amount_map(const Entry& entry) {
    if (!entry.value.is_map()) {
        return std::nullopt;
    }
    const std::string key = to_lower(entry.key);
    const auto* ending =
        std::ranges::find_if(amount_map_endings, [&](std::string_view word) { return key.ends_with(word); });
    if (ending == amount_map_endings.end()) {
        return std::nullopt;
    }
    AmountMap map{key.substr(0, key.size() - ending->size()),
                  *ending == "requests" || *ending == "guarantees", Node::map()};
    for (const Entry& amount : entry.value.entries()) {
        const bool is_of_quota = amount.key.starts_with("requests.") || amount.key.starts_with("limits.");
        const bool may_be_other_setting = *ending == "resources" && !amount.value.quantity();
        if (contains(amount.key, "/") && amount.value.is_scalar() && !is_of_quota && !may_be_other_setting) {
            map.amounts.entries().push_back(amount);
        }
    }
    return map.amounts.is_empty() ? std::nullopt : std::optional(std::move(map));
}

/// Each as a container's `resources`.
std::vector<Node> read_resources(const Node& map, std::string_view parent) {
    std::map<std::string, Node> by_stem;
    for (const Entry& entry : map.entries()) {
        if (std::optional<AmountMap> found = read_amount_map(entry)) {
            by_stem[found->stem].set(found->is_of_requests ? "requests" : "limits",
                                     std::move(found->amounts));
        }
    }
    std::vector<Node> all;
    all.reserve(by_stem.size());
    for (auto& [stem, resources] : by_stem) {
        all.push_back(std::move(resources));
    }
    for (const KeyField& field : key_fields) {
        const Node& key = map[field.key];
        if ((field.parent.empty() || field.parent == parent) && contains(key.text(), "/")) {
            const Node count = map[field.count].is_scalar() ? map[field.count] : Node::null();
            all.push_back(Node::map({{"limits", Node::map({{key.text(), count, key.offset()}})}}));
        }
    }
    return all;
}

Node selection_in(const Node& map) {
    Node selection = Node::map();
    for (const std::string_view key : node_selector_keys) {
        if (map[key].is_map()) {
            selection.set("nodeSelector", map[key]);
        }
    }
    for (const std::string_view key : {"affinity", "tolerations"}) {
        selection.set(key, document::unless_empty(map[key]));
    }
    return selection;
}

void add_fragment(Pods& pods, Node spec) {
    auto owned = std::make_shared<const Node>(std::move(spec));
    const Cursor at{owned.get(), {}};
    PodView& pod = add_pod(pods, at, at, unstated, Form::Fragment);
    add_container(pod, at, ContainerType::App);
    pod.is_partial = pod.is_custom_schema = pod.may_be_completed = true;
    pod.owned = std::move(owned);
}

void add_fragments(Pods& pods, const Node& selection, std::vector<Node> all_resources) {
    if (all_resources.empty() && !selection.is_empty()) {
        add_fragment(pods, selection);
    }
    // Each copies the selection, so only the first few get it.
    constexpr std::size_t most_with_selection = 4;
    for (Node& resources : all_resources) {
        Node spec = all_resources.size() <= most_with_selection ? selection : Node::map();
        spec.set("resources", std::move(resources));
        add_fragment(pods, std::move(spec));
    }
}

class FragmentFinder {
public:
    explicit FragmentFinder(const Pods& pods) {
        for (const PodView& pod : pods) {
            specs_.insert(pod.spec);
            for (const Container& container : pod.containers) {
                resources_.insert(&container.resources());
            }
        }
    }

    Pods found;

    void search(const Node& node, std::string_view parent) {
        if (resources_.contains(&node)) {
            return;
        }
        if (node.is_map()) {
            add_fragments(found, specs_.contains(&node) ? Node::map() : selection_in(node),
                          read_resources(node, parent));
        }
        for (const Node& item : node.items()) {
            search(item, parent);
        }
        for (const Entry& entry : node.entries()) {
            if (!entry.value.is_scalar() && entry.key != "metadata" && entry.key != "status") {
                search(entry.value, entry.key);
            }
        }
    }

private:
    std::set<const Node*> specs_;
    std::set<const Node*> resources_;
};

}  // namespace

std::vector<PodView> find_pods_in_values(const Node& values) {
    const Cursor root{&values, {}};
    Pods pods;
    read_by_shape(root, root, pods);
    for (PodView& pod : pods) {
        pod.is_partial = pod.is_custom_schema = pod.may_be_completed = true;
    }
    return pods;
}

std::vector<PodView> find_fragments(const Node& root, const std::vector<PodView>& pods) {
    FragmentFinder finder(pods);
    finder.search(root, "");
    return std::move(finder.found);
}

std::vector<PodView> read_fragments(const Node& map) {
    Pods pods;
    add_fragments(pods, selection_in(map), read_resources(map, ""));
    return pods;
}

}  // namespace gpuspec::kube
