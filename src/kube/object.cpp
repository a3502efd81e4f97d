#include "gpuspec/kube/object.hpp"

#include <fmt/core.h>

namespace gpuspec::kube {

bool is_object(const Node& node) {
    return node["apiVersion"].is_string() && node["kind"].is_string();
}

std::string_view group_of(const Node& object) {
    const std::string_view version = object["apiVersion"].text();
    return contains(version, "/") ? version.substr(0, version.find('/')) : "";
}

bool is_kind(const Node& object, std::string_view group, std::string_view kind) {
    return object["kind"].text() == kind && group_of(object) == group;
}

const std::string& name_of(const Node& object) {
    const Node& metadata = object["metadata"];
    return metadata[metadata.has("name") ? "name" : "generateName"].text();
}

std::string namespace_of(const Node& object, std::string_view otherwise) {
    const std::string& stated = object["metadata"]["namespace"].text();
    return stated.empty() ? std::string(otherwise) : stated;
}

std::string title_of(const Node& object) {
    return name_of(object).empty() ? object["kind"].text() : object["kind"].text() + "/" + name_of(object);
}

const Node& find_condition(const Node& object, std::string_view type) {
    const std::vector<Node>& conditions = object["status"]["conditions"].items();
    const auto found = std::ranges::find(
        conditions, type, [](const Node& each) -> std::string_view { return each["type"].text(); });
    return found != conditions.end() ? *found : object[""];
}

ObjectRef ref_of(const Node& object, const Source& source, std::string_view default_namespace) {
    return {object["kind"].text(), namespace_of(object, default_namespace), name_of(object),
            source.position(object.offset())};
}

std::string Version::to_string() const {
    return fmt::format("{}.{}", major, minor);
}

Path Path::operator/(std::string_view key) const {
    Path longer = *this;
    longer.steps_.push_back({std::string(key)});
    return longer;
}

Path Path::operator/(std::size_t index) const {
    Path longer = *this;
    longer.steps_.push_back({.index = index});
    return longer;
}

std::string Path::to_string() const {
    std::string text;
    for (const Step& step : steps_) {
        if (step.index) {
            text += fmt::format("[{}]", *step.index);
        } else {
            text += (text.empty() ? "" : ".") + step.key;
        }
    }
    return text;
}

const Node& Path::in(const Node& object) const {
    static const Node missing;
    const Node* node = &object;
    for (const Step& step : steps_) {
        if (step.index) {
            node = *step.index < node->items().size() ? &node->items()[*step.index] : &missing;
        } else {
            node = &(*node)[step.key];
        }
    }
    return *node;
}

Node& Path::edit(Node& object) const {
    Node* node = &object;
    for (const Step& step : steps_) {
        while (step.index && node->items().size() <= *step.index) {
            node->push(Node::map());
        }
        node = step.index ? &node->items()[*step.index] : &node->edit(step.key);
    }
    return *node;
}

}  // namespace gpuspec::kube
