#include "gpuspec/kube/neighbours.hpp"

namespace gpuspec::kube {
namespace {

std::optional<Term> read_pod_selector(const Node& owner, const Labels& labels) {
    if (!owner.has("labelSelector")) {
        return std::nullopt;
    }
    Term selector = read_label_selector(owner["labelSelector"]);
    for (const auto& [field, op] :
         {std::pair{"matchLabelKeys", Operator::In}, {"mismatchLabelKeys", Operator::NotIn}}) {
        for (const Node& key : owner[field].items()) {
            if (const auto own = labels.find(key.text()); own != labels.end()) {
                selector.push_back({own->first, op, {own->second}});
            }
        }
    }
    return selector;
}

}  // namespace

std::vector<PodTerm> read_pod_terms(const Node& owner, const std::string& namespace_name,
                                    const Labels& labels) {
    std::vector<PodTerm> terms;
    for (const Node& item : owner[required_terms_field].items()) {
        PodTerm term{.selector = read_pod_selector(item, labels),
                     .namespaces = item["namespaces"].texts(),
                     .topology_key = item["topologyKey"].text()};
        if (item.has("namespaceSelector")) {
            term.namespace_selector = read_label_selector(item["namespaceSelector"]);
        } else if (term.namespaces.empty()) {
            term.namespaces = {namespace_name};
        }
        terms.push_back(std::move(term));
    }
    return terms;
}

std::vector<SpreadConstraint> read_spread_constraints(const PodView& pod, const Labels& labels) {
    std::vector<SpreadConstraint> constraints;
    for (const Node& item : pod.field("topologySpreadConstraints").items()) {
        if (item["whenUnsatisfiable"].text() != "ScheduleAnyway") {
            constraints.push_back({.selector = read_pod_selector(item, labels),
                                   .topology_key = item["topologyKey"].text(),
                                   .max_skew = item["maxSkew"].integer().value_or(1),
                                   .min_domains = item["minDomains"].integer().value_or(1),
                                   .honors_affinity = item["nodeAffinityPolicy"].text() != "Ignore",
                                   .honors_taints = item["nodeTaintsPolicy"].text() == "Honor"});
        }
    }
    return constraints;
}

std::vector<HostPort> read_host_ports(const PodView& pod) {
    std::vector<HostPort> ports;
    for (const Container& container : pod.containers) {
        for (const Node& item : (*container.node)["ports"].items()) {
            std::int64_t port = item["hostPort"].integer().value_or(0);
            if (port == 0 && pod.field("hostNetwork").is_true()) {
                port = item["containerPort"].integer().value_or(0);
            }
            if (port > 0 && container.type != ContainerType::Init) {
                const std::string& address = item["hostIP"].text();
                ports.push_back({address == "0.0.0.0" ? "" : address,
                                 item.has("protocol") ? item["protocol"].text() : "TCP", port});
            }
        }
    }
    return ports;
}

}  // namespace gpuspec::kube
