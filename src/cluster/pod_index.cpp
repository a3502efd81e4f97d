#include "gpuspec/cluster/pod_index.hpp"

namespace gpuspec::cluster {
namespace {

/// A requirement that only pods with certain values meet; null if the selector has none.
const kube::Requirement* narrowing(const kube::Term& selector) {
    const auto found = std::ranges::find(selector, kube::Operator::In, &kube::Requirement::op);
    return found == selector.end() ? nullptr : &*found;
}

PodIndex::Pods each_once(PodIndex::Pods pods) {
    std::ranges::sort(pods);
    pods.erase(std::unique(pods.begin(), pods.end()), pods.end());
    return pods;
}

}  // namespace

PodIndex::PodIndex(Pods pods) : all_(std::move(pods)) {
    for (const RunningPod* pod : all_) {
        for (const kube::PodTerm& term : pod->anti_affinity) {
            const kube::Requirement* requirement = term.selector ? narrowing(*term.selector) : nullptr;
            if (requirement == nullptr) {
                repelling_any_.push_back(pod);
                continue;
            }
            for (const std::string& value : requirement->values) {
                repelling_by_label_[requirement->key][value].push_back(pod);
            }
        }
    }
}

const PodIndex::ByValue& PodIndex::by_value(const std::string& key) const {
    const auto [entry, is_new] = by_label_.try_emplace(key);
    if (is_new) {
        for (const RunningPod* pod : all_) {
            if (const auto label = pod->labels.find(key); label != pod->labels.end()) {
                entry->second[label->second].push_back(pod);
            }
        }
    }
    return entry->second;
}

PodIndex::Pods PodIndex::candidates(const kube::Term& selector) const {
    const kube::Requirement* requirement = narrowing(selector);
    if (requirement == nullptr) {
        return all_;
    }
    Pods found;
    const ByValue& pods = by_value(requirement->key);
    for (const std::string& value : requirement->values) {
        if (const auto with_value = pods.find(value); with_value != pods.end()) {
            std::ranges::copy(with_value->second, std::back_inserter(found));
        }
    }
    return each_once(std::move(found));
}

PodIndex::Pods PodIndex::repelling(const kube::Labels& labels) const {
    Pods found = repelling_any_;
    for (const auto& [key, value] : labels) {
        const auto by_key = repelling_by_label_.find(key);
        if (by_key != repelling_by_label_.end() && by_key->second.contains(value)) {
            std::ranges::copy(by_key->second.at(value), std::back_inserter(found));
        }
    }
    return each_once(std::move(found));
}

}  // namespace gpuspec::cluster
