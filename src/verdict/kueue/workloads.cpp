#include "workloads.hpp"

#include "gpuspec/cluster/waiting.hpp"

namespace gpuspec::verdict::kueue {
namespace {

const Node& find_item(const Node& list, std::string_view field, std::string_view value) {
    const auto found =
        std::ranges::find_if(list.items(), [&](const Node& item) { return item[field].text() == value; });
    return found == list.items().end() ? list[""] : *found;
}

}  // namespace

Workloads::Workloads(const KnownObjects& objects, const Cluster& cluster) {
    for (const Node* object : objects.everywhere(ObjectKind::KueueWorkload)) {
        if (cluster::has_ended(ObjectKind::KueueWorkload, *object)) {
            continue;
        }
        const std::string prefix = kube::namespace_of(*object) + "/";
        const Strings owners = kube::owners_of((*object)["metadata"]);
        const Node& admission = (*object)["status"]["admission"];
        const std::string& name = owners.empty() ? kube::name_of(*object) : owners.front();
        Holder holder{prefix + name.substr(name.find('/') + 1), admission["clusterQueue"].text()};
        holder.ending = work_of(*object, cluster).ending;
        for (const Node& assignment : admission["podSetAssignments"].items()) {
            for (const auto& [resource, amount] : kube::read_quantities(assignment["resourceUsage"])) {
                holder.holdings[{assignment["flavors"][resource].text(), resource}] += amount;
            }
            if (assignment.has("resourceUsage") && assignment["count"].integer() != 0) {
                compare(find_item((*object)["spec"]["podSets"], "name", assignment["name"].text()),
                        assignment["resourceUsage"]);
            }
        }
        for (const std::string& owner : owners) {
            by_owner_.emplace(prefix + owner, holders_.size());
        }
        by_owner_.emplace(prefix + kube::title_of(*object), holders_.size());
        holders_.push_back(std::move(holder));
    }
}

void Workloads::compare(const Node& pod_set, const Node& usage) {
    const Node& spec = pod_set["template"]["spec"];
    std::set<std::string> requested;
    for (const char* field : {"containers", "initContainers"}) {
        for (const Node& container : spec[field].items()) {
            kube::Quantities requests = kube::read_quantities(container["resources"]["requests"]);
            requests.merge(kube::read_quantities(container["resources"]["limits"]));
            for (const auto& [resource, amount] : requests) {
                requested.insert(resource);
                if (!amount.is_zero() && !usage.has(resource)) {
                    excused.insert(resource);
                }
            }
        }
    }
    // Defaults and overhead add compute resources, and claims add their classes.
    for (const document::Entry& charged : usage.entries()) {
        if (!requested.empty() && !requested.contains(charged.key) && !spec.has("resourceClaims") &&
            charged.key != "pods" && !is_among(charged.key, kube::compute_resources)) {
            derived.insert(charged.key);
        }
    }
}

std::set<const Holder*> Workloads::of(const Workload& workload,
                                      const std::vector<const cluster::RunningPod*>& pods) const {
    std::set<const Holder*> own;
    const auto add = [&](const std::string& title) {
        for (auto [entry, end] = by_owner_.equal_range(workload.object.namespace_name + "/" + title);
             entry != end; ++entry) {
            own.insert(&holders_[entry->second]);
        }
    };
    add(workload.object.title());
    for (const cluster::RunningPod* pod : pods) {
        add("Pod/" + pod->name);
    }
    for (const std::string& name : workload.pod_names) {
        add("Pod/" + name);
    }
    return own;
}

}  // namespace gpuspec::verdict::kueue
