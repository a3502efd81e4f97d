// Source: pkg/clusterstate of the Cluster Autoscaler.
#include "autoscaler_status.hpp"

#include "gpuspec/document/reader.hpp"

namespace gpuspec::autoscale {
namespace {

std::string last_segment(std::string_view name) {
    return std::string(name.substr(name.rfind('/') + 1));
}

std::int64_t count_in(std::string_view digits) {
    return std::clamp<std::int64_t>(parse_integer(digits).value_or(0), 0, INT32_MAX);
}

std::int64_t number_after(std::string_view line, std::string_view field) {
    const std::size_t at = line.find(field);
    const std::string_view rest = at == std::string_view::npos ? "" : line.substr(at + field.size());
    return count_in(rest.substr(0, rest.find_first_not_of("0123456789")));
}

std::vector<GroupStatus> read_text(std::string_view text) {
    std::vector<GroupStatus> groups;
    for (const std::string_view whole : split(text, '\n')) {
        const std::string_view line = trim(whole);
        if (constexpr std::string_view field = "Name:"; line.starts_with(field)) {
            groups.push_back({last_segment(trim(line.substr(field.size())))});
        } else if (!groups.empty() && line.starts_with("Health:")) {
            groups.back().size = number_after(line, "cloudProviderTarget=");
            groups.back().least = number_after(line, "minSize=");
            groups.back().most = number_after(line, "maxSize=");
        } else if (!groups.empty() && line.starts_with("ScaleUp:")) {
            groups.back().is_backed_off = contains(line, "Backoff");
        }
    }
    return groups;
}

}  // namespace

bool GroupStatus::has(const ClusterNode& node) const {
    constexpr std::size_t uuid_length = 36;
    const std::string managed = "eks-" + std::string(kube::value_of(node.labels, eks_group_label)) + "-";
    const std::string* eksctl = node.label("alpha.eksctl.io/nodegroup-name");
    const std::string* kops = node.label("kops.k8s.io/instancegroup");
    const std::string_view stem =
        std::string_view(name).substr(0, name.size() - (name.ends_with("-grp") ? 3 : 0));
    return ((name.ends_with("-grp") || name.ends_with("-vmss")) && node.name.starts_with(stem)) ||
           (name.starts_with(managed) && name.size() == managed.size() + uuid_length) ||
           (eksctl != nullptr && contains(name, "-nodegroup-" + *eksctl + "-NodeGroup")) ||
           (kops != nullptr && name.starts_with(*kops + ".")) ||
           std::ranges::any_of(node.labels, [&](const auto& label) {
               return label.second == name &&
                      (contains(label.first, "group") || contains(label.first, "pool"));
           });
}

std::vector<GroupStatus> read_autoscaler_status(const std::string& text) {
    if (trim(text).starts_with(cluster::text_status_start)) {
        return read_text(text);
    }
    std::vector<GroupStatus> groups;
    const Node status = document::parse_embedded(text);
    for (const Node& group : status["nodeGroups"].items()) {
        const Node& health = group["health"];
        groups.push_back({last_segment(group["name"].text()), count_in(health["cloudProviderTarget"].text()),
                          count_in(health["minSize"].text()), count_in(health["maxSize"].text()),
                          group["scaleUp"]["status"].text() == "Backoff"});
    }
    return groups;
}

}  // namespace gpuspec::autoscale
