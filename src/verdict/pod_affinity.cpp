#include "pod_affinity.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {
namespace {

using cluster::RunningPod;

/// The index of a miss.
enum Condition : std::size_t { Wanted, Avoided, Repelled };

std::string describe_pods(const kube::PodTerm& term) {
    Strings parts;
    for (const kube::Requirement& requirement : term.selector.value_or(kube::Term())) {
        parts.push_back(requirement.to_string());
    }
    return parts.empty() ? "pod" : "pod with " + enumerate(parts, "and");
}

bool needs_namespace_labels(const kube::PodTerm& term) {
    return term.namespace_selector &&
           std::ranges::any_of(*term.namespace_selector, [](const kube::Requirement& r) {
               return r.key != cluster::namespace_name_label;
           });
}

/// A label without a prefix may be anybody's.
bool wants_operator_label(const std::vector<kube::PodTerm>& terms, const Strings& domains) {
    for (const kube::PodTerm& term : terms) {
        for (const kube::Requirement& requirement : term.selector.value_or(kube::Term())) {
            const std::string prefix = requirement.key.substr(0, requirement.key.find('/'));
            if (std::ranges::any_of(domains, [&](const std::string& domain) {
                    return prefix == requirement.key || prefix.ends_with(domain);
                })) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

PodAffinityFilter::PodAffinityFilter(const Setting& setting, const Pod& pod, const Usage& usage,
                                     const Usage* before)
    : setting_(setting), pod_(pod) {
    // The kubelet does not look at other pods.
    if (!pod.node_name.empty()) {
        return;
    }
    const Cluster& cluster = setting.cluster;
    const auto is_unevaluated = [&](const kube::PodTerm& term) {
        if (!needs_namespace_labels(term) || setting.objects.is_saved(ObjectKind::Namespace)) {
            return false;
        }
        append_unique(doubts_,
                      "a namespaceSelector of pod affinity, which was not checked because the snapshot has "
                      "no namespaces");
        return true;
    };
    for (const kube::PodTerm& term : pod.anti_affinity) {
        if (term.selector && !is_unevaluated(term)) {
            DomainCounts& counts =
                avoided_
                    .emplace_back(
                        CountedTerm{&term, {cluster, term.topology_key, DomainCounts::Unsettled::Apart}})
                    .counts;
            for_each_pod(cluster, usage, cluster.pod_index().candidates(*term.selector),
                         [&](const RunningPod& other, std::size_t host, std::int64_t count) {
                             if (selects(term, other.namespace_name, other.labels)) {
                                 counts.add(usage, host, count);
                             }
                         });
        }
    }
    for_each_pod(cluster, usage, cluster.pod_index().repelling(pod.labels),
                 [&](const RunningPod& other, std::size_t host, std::int64_t count) {
                     const auto may_repel = [&](const kube::PodTerm& term) {
                         return term.selector && kube::matches(*term.selector, pod.labels) &&
                                is_unevaluated(term);
                     };
                     if (std::ranges::none_of(other.anti_affinity, may_repel)) {
                         account_repelling(other, usage, host, count);
                     }
                 });
    if (!pod.affinity.empty() && std::ranges::none_of(pod.affinity, is_unevaluated)) {
        find_company(usage, before);
    }
}

void PodAffinityFilter::find_company(const Usage& usage, const Usage* before) {
    const Cluster& cluster = setting_.cluster;
    for (const kube::PodTerm& term : pod_.affinity) {
        wanted_.push_back({&term, {cluster, term.topology_key}});
    }
    earlier_company_.resize(wanted_.size());
    wants_itself_ = is_wanted(setting_.namespace_name(), pod_.labels);
    const cluster::PodIndex::Pods candidates =
        cluster.pod_index().candidates(pod_.affinity.front().selector.value_or(kube::Term()));
    for_each_pod(cluster, usage, candidates,
                 [&](const RunningPod& other, std::size_t host, std::int64_t count) {
                     if (is_wanted(other.namespace_name, other.labels)) {
                         std::ranges::for_each(
                             wanted_, [&](CountedTerm& each) { each.counts.add(usage, host, count); });
                     }
                 });
    if (before != nullptr) {
        for_each_pod(cluster, *before, candidates,
                     [&](const RunningPod& other, std::size_t host, std::int64_t /*count*/) {
                         for (std::size_t index = 0; index < wanted_.size(); ++index) {
                             if (is_wanted(other.namespace_name, other.labels)) {
                                 earlier_company_[index].insert(cluster.domains(
                                     wanted_[index].term->topology_key)[(*before)[host].node]);
                             }
                         }
                     });
    }
    if (wants_itself_ || has_company() || !earlier_company_.front().empty()) {
        return;
    }
    const auto brings_it = [&](const Workload& workload) {
        return std::ranges::any_of(workload.pod_sets, [&](const PodSet& other) {
            return is_wanted(workload.object.namespace_name, other.pod.labels);
        });
    };
    const std::string company = "the " + describe_pods(pod_.affinity.front()) + " that its affinity wants";
    if (!cluster.snapshot().has_pods || !cluster.has_live_nodes()) {
        doubts_.push_back(company + ", since the snapshot has no pods");
    } else if (std::ranges::any_of(setting_.all_workloads, brings_it)) {
        doubts_.push_back(company + ", which the input has yet to start");
    } else if (wants_operator_label(pod_.affinity, setting_.pod_set.operator_domains)) {
        doubts_.push_back(company + ", whose labels its operator may set");
    } else {
        return;
    }
    wanted_.clear();
}

bool PodAffinityFilter::selects(const kube::PodTerm& term, const std::string& namespace_name,
                                const kube::Labels& labels) const {
    if (!term.selector || !kube::matches(*term.selector, labels)) {
        return false;
    }
    if (is_among(namespace_name, term.namespaces) || !term.namespace_selector) {
        return is_among(namespace_name, term.namespaces);
    }
    return kube::matches(*term.namespace_selector, setting_.objects.namespace_labels(namespace_name));
}

/// The scheduler counts only the pods that all the terms select.
bool PodAffinityFilter::is_wanted(const std::string& namespace_name, const kube::Labels& labels) const {
    return std::ranges::all_of(
        wanted_, [&](const CountedTerm& each) { return selects(*each.term, namespace_name, labels); });
}

bool PodAffinityFilter::has_company() const {
    return std::ranges::any_of(wanted_, [](const CountedTerm& each) { return each.counts.has_any(); });
}

void PodAffinityFilter::account_repelling(const RunningPod& pod, const Usage& usage, std::size_t host,
                                          std::int64_t count) {
    for (const kube::PodTerm& term : pod.anti_affinity) {
        if (selects(term, setting_.namespace_name(), pod_.labels)) {
            repelled_
                .try_emplace(term.topology_key, setting_.cluster, term.topology_key,
                             DomainCounts::Unsettled::Apart)
                .first->second.add(usage, host, count);
        }
    }
}

void PodAffinityFilter::account(const RunningPod& pod, const Usage& usage, std::size_t host,
                                std::int64_t count) {
    if (!pod_.node_name.empty()) {
        return;
    }
    account_repelling(pod, usage, host, count);
    for (CountedTerm& each : avoided_) {
        if (selects(*each.term, pod.namespace_name, pod.labels)) {
            each.counts.add(usage, host, count);
        }
    }
    if (is_wanted(pod.namespace_name, pod.labels)) {
        std::ranges::for_each(wanted_, [&](CountedTerm& each) { each.counts.add(usage, host, count); });
    }
}

void PodAffinityFilter::follow_split(std::size_t host, std::size_t rest) {
    for (std::vector<CountedTerm>* terms : {&wanted_, &avoided_}) {
        std::ranges::for_each(*terms, [&](CountedTerm& each) { each.counts.follow_split(host, rest); });
    }
    for (auto& entry : repelled_) {
        entry.second.follow_split(host, rest);
    }
}

bool PodAffinityFilter::is_near_company(const Usage& usage, std::size_t host, std::size_t index) const {
    const CountedTerm& wanted = wanted_[index];
    // The first of pods that want each other may go anywhere.
    return wanted.counts.domain_of(usage, host) &&
           (wanted.counts.at(usage, host) > 0 || (wants_itself_ && !has_company()) ||
            earlier_company_[index].contains(
                setting_.cluster.domains(wanted.term->topology_key)[usage[host].node]));
}

bool PodAffinityFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    for (std::size_t index = 0; index < wanted_.size(); ++index) {
        if (!is_near_company(usage, host, index)) {
            const kube::PodTerm& term = *wanted_[index].term;
            return fail(why, [&] {
                if (!wanted_[index].counts.domain_of(usage, host)) {
                    return Miss{
                        this,
                        Wanted,
                        {fmt::format("no label {}, which the pod's affinity needs", term.topology_key),
                         "correct the topologyKey, or label the nodes"}};
                }
                return Miss{this,
                            Wanted,
                            {fmt::format("no {} in the same {}, which the pod's affinity needs",
                                         describe_pods(term), term.topology_key),
                             "start that pod first, or make the affinity preferred"}};
            });
        }
    }
    for (const CountedTerm& each : avoided_) {
        if (each.counts.at(usage, host) > 0) {
            return fail(why, [&] {
                return Miss{this,
                            Avoided,
                            {fmt::format("a {} in the same {}, which the pod's anti-affinity forbids",
                                         describe_pods(*each.term), each.term->topology_key),
                             "make the anti-affinity preferred"}};
            });
        }
    }
    for (const auto& entry : repelled_) {
        if (entry.second.at(usage, host) > 0) {
            return fail(why, [&] {
                return Miss{
                    this,
                    Repelled,
                    {fmt::format("a pod in the same {} whose anti-affinity forbids this one", entry.first),
                     "change the pod's labels, or that anti-affinity"}};
            });
        }
    }
    return true;
}

Shortage PodAffinityFilter::shortage(const Miss& miss, const Usage& usage, std::size_t host) const {
    if (miss.index == Wanted) {
        return {"a place that meets its pod affinity"};
    }
    const Cluster& cluster = setting_.cluster;
    Shortage shortage{miss.index == Avoided ? "a place that meets its anti-affinity"
                                            : "a place that the anti-affinity of other pods leaves"};
    const auto blame = [&](const RunningPod& other, const kube::PodTerm& term, bool is_hit) {
        const DomainCounts domains(cluster, term.topology_key);
        const auto its_host = cluster.host_of(other);
        if (is_hit && its_host && usage.counts(other) &&
            domains.domain_of(usage, *its_host) == domains.domain_of(usage, host)) {
            shortage.held.blame(other);
        }
    };
    for (const CountedTerm& each : avoided_) {
        for (const RunningPod* other :
             cluster.pod_index().candidates(each.term->selector.value_or(kube::Term()))) {
            blame(*other, *each.term, selects(*each.term, other->namespace_name, other->labels));
        }
    }
    for (const RunningPod* other : cluster.pod_index().repelling(pod_.labels)) {
        for (const kube::PodTerm& term : other->anti_affinity) {
            blame(*other, term, selects(term, setting_.namespace_name(), pod_.labels));
        }
    }
    return shortage;
}

Strings PodAffinityFilter::exclusive_topologies() const {
    Strings keys;
    for (const CountedTerm& each : avoided_) {
        if (selects(*each.term, setting_.namespace_name(), pod_.labels)) {
            append_unique(keys, each.term->topology_key);
        }
    }
    return keys;
}

const DomainCounts* PodAffinityFilter::tie() const {
    return !wanted_.empty() && wants_itself_ && !has_company() ? &wanted_.front().counts : nullptr;
}

}  // namespace gpuspec::verdict
