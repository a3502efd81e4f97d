#pragma once

#include <compare>
#include <string>
#include <vector>

#include "gpuspec/core/diagnostic.hpp"
#include "gpuspec/document/node.hpp"

namespace gpuspec::kube {

using document::Node;

constexpr std::string_view hostname_label = "kubernetes.io/hostname";
constexpr std::string_view zone_label = "topology.kubernetes.io/zone";
constexpr std::string_view region_label = "topology.kubernetes.io/region";
constexpr std::string_view os_label = "kubernetes.io/os";
constexpr std::string_view pod_security_label = "pod-security.kubernetes.io/enforce";

/// Whether it has the `apiVersion` and `kind` of a Kubernetes object.
bool is_object(const Node& node);

/// The API group; empty for the core group.
std::string_view group_of(const Node& object);
bool is_kind(const Node& object, std::string_view group, std::string_view kind);

/// Its name, or the prefix that it asks a name to be generated from.
const std::string& name_of(const Node& object);
std::string namespace_of(const Node& object, std::string_view otherwise = "default");
/// "Job/train"
std::string title_of(const Node& object);

/// The condition of that type in its status; Missing if it has none.
const Node& find_condition(const Node& object, std::string_view type);

ObjectRef ref_of(const Node& object, const Source& source, std::string_view default_namespace = "default");

/// A `$VAR`, `<name>`, `{name}`, `{{ action }}` or `%s` that some tool has yet to replace.
bool is_placeholder(std::string_view text);
/// The same, or `UPPER_CASE_WORDS`. For amounts and names, which never look like that.
bool is_placeholder_name(std::string_view text);
/// For a label's value, where such words may be real: they count only where the label names hardware.
bool is_placeholder_of_label(std::string_view label, std::string_view value);

/// A Kubernetes release: 1.34 is {1, 34}.
struct Version {
    int major = 1;
    int minor = 34;

    [[nodiscard]] std::string to_string() const;
    auto operator<=>(const Version&) const = default;
};

/// The way from an object to a value in it.
class Path {
public:
    [[nodiscard]] Path operator/(std::string_view key) const;
    [[nodiscard]] Path operator/(std::size_t index) const;

    /// "spec.tasks[0].template.spec"
    [[nodiscard]] std::string to_string() const;

    [[nodiscard]] const Node& in(const Node& object) const;
    /// Creates what is missing on the way.
    Node& edit(Node& object) const;

private:
    struct Step {
        std::string key;
        std::optional<std::size_t> index;
    };
    std::vector<Step> steps_;
};

}  // namespace gpuspec::kube
