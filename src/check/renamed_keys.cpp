// The device plugin adds `.shared` to a key, or does not, by a setting that a manifest cannot see.
#include "fixes.hpp"

namespace gpuspec::check {
namespace {

/// Whether the nodes that the pod selects have the other key, and none has or may come to have its own.
bool is_only_other_key_there(const cluster::Cluster& cluster, const Links::RenamedKey& ask) {
    if (!cluster.scaling().pools.empty() && is_among(ask.key, cluster.resources())) {
        return false;
    }
    bool has_other_key = false;
    for (std::size_t index = 0; index < cluster.nodes().size(); ++index) {
        const cluster::ClusterNode& node = cluster.node(index);
        if (!node.meets(ask.selection)) {
            continue;
        }
        if (node.amount_of(ask.key) > 0 || cluster::amount_in(node.capacity, ask.key) > 0 ||
            cluster.silence_of(index) != nullptr) {
            return false;
        }
        has_other_key = has_other_key || node.amount_of(ask.other_key) > 0;
    }
    return has_other_key;
}

}  // namespace

void note_renamed_key(const Context& context, const GpuPod& pod) {
    // Several shared devices may be one GPU, and operators such as Ray's count GPUs by the key.
    if (pod.asks.size() != 1 || pod.asks.front().count != 1 || !pod.asks.front().is_nvidia_device() ||
        !pod.view.is_built_in || pod.view.is_partial || pod.view.field("nodeName").is_set()) {
        return;
    }
    const Ask& ask = pod.asks.front();
    const std::string& key = ask.entry->key;
    const std::string other = ask.key.is_shared ? replace_all(key, catalog::shared_suffix, "")
                                                : key + std::string(catalog::shared_suffix);
    if (context.is_vouched_for(other)) {
        context.links.renamed_keys.push_back(
            {context.subject.ref, pod.terms, key, other,
             rename_resource(*ask.container, key, other, Reach::ContainerOnly)});
    }
}

void fix_renamed_keys(const Links& links, const cluster::Cluster& cluster,
                      const std::vector<verdict::Judgement>& judgements, Diagnostics& diagnostics) {
    using Identity = decltype(ObjectRef().identity());
    std::map<Identity, const Links::RenamedKey*> asks;
    for (const Links::RenamedKey& ask : links.renamed_keys) {
        asks.emplace(ask.object.identity(), &ask);
    }
    if (asks.empty()) {
        return;
    }
    for (const verdict::Judgement& judgement : judgements) {
        // A queue has quota for the key as it is.
        if (judgement.queue ||
            (judgement.stage != verdict::Stage::Scheduler && judgement.stage != verdict::Stage::Autoscaler)) {
            asks.erase(judgement.object.identity());
        }
    }
    for (Diagnostic& finding : diagnostics) {
        const auto ask = asks.find(finding.object.identity());
        if (finding.rule == &verdict::never_schedulable && ask != asks.end() &&
            is_only_other_key_there(cluster, *ask->second)) {
            finding.fix = ask->second->fix;
        }
    }
}

}  // namespace gpuspec::check
