// From a queue's name to a ClusterQueue that is active, and open to the namespace.
#include "cluster_queue.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict::kueue {
namespace {

const std::string& stop_policy(const Node& queue) {
    return queue["spec"]["stopPolicy"].text();
}

void check_running(const Node& queue, StageResult& result) {
    if (is_stopped(queue)) {
        hold_for_ever(fmt::format("{} {} is stopped, by its stopPolicy {}", queue["kind"].text(),
                                  kube::name_of(queue), stop_policy(queue)),
                      "set its stopPolicy to None, or use another queue", result);
    }
}

/// Anything that a ClusterQueue names, and that is absent, makes all of it inactive.
const Node* find_part(const KnownObjects& objects, const ClusterQueue& queue, ObjectKind kind,
                      const std::string& name, StageResult& result, Strings& doubts) {
    StageResult own;
    const Node* found = find_wanted(objects, {kind, title_of(kind), name}, own);
    if (own.stop) {
        hold_for_ever(fmt::format("{} is not active, since {}", queue.title(), own.stop->why.reason),
                      own.stop->why.cure, result);
    }
    std::ranges::move(own.unknowns, std::back_inserter(doubts));
    return found;
}

Flavor read_flavor(const KnownObjects& objects, const ClusterQueue& queue, const std::string& name,
                   StageResult& result) {
    const Node* object = find_part(objects, queue, ObjectKind::ResourceFlavor, name, result, result.unknowns);
    if (object == nullptr) {
        return {.name = name, .doubt = result.unknowns.empty() ? "" : result.unknowns.back()};
    }
    const Node& spec = (*object)["spec"];
    Flavor flavor{name, kube::read_labels(spec["nodeLabels"]), kube::read_taints(spec["nodeTaints"]),
                  kube::read_tolerations(spec["tolerations"]), spec.has("topologyName")};
    if (std::erase_if(flavor.labels, [](const auto& label) {
            return kube::is_placeholder(label.first) || kube::is_placeholder(label.second);
        }) > 0) {
        flavor.doubt = "the placeholders of the flavor " + name;
    }
    return flavor;
}

void read_groups(const KnownObjects& objects, ClusterQueue& queue, StageResult& result) {
    Strings names;
    for (const Node& stated : (*queue.spec)["resourceGroups"].items()) {
        ResourceGroup& group = queue.groups.emplace_back(ResourceGroup{stated["coveredResources"].texts()});
        for (const Node& flavor : stated["flavors"].items()) {
            group.flavors.push_back(
                read_flavor(objects, queue, names.emplace_back(flavor["name"].text()), result));
        }
    }
    Strings named_later;
    for (const std::string& name : queue.checks_of(names)) {
        const Node* check = find_part(objects, queue, ObjectKind::AdmissionCheck, name, result, named_later);
        if (check != nullptr && kube::find_condition(*check, "Active")["status"].text() == "False") {
            hold_for_ever(
                fmt::format("{} is not active, since its AdmissionCheck {} is not", queue.title(), name),
                "see that check's conditions", result);
        }
    }
}

/// Kueue's own word counts where the input changes nothing that it could be about.
void check_status(const Input& input, const Lookup& queue, StageResult& result) {
    const Node& active = kube::find_condition(*queue.object, "Active");
    const bool is_as_saved =
        queue.object == queue.existing && !input.objects.has_any(ObjectKind::ResourceFlavor) &&
        !input.objects.has_any(ObjectKind::AdmissionCheck) && !input.objects.has_any(ObjectKind::Cohort);
    if (is_as_saved && active["status"].text() == "False") {
        hold_for_ever(fmt::format("ClusterQueue {} is not active, and says {}: {}", queue.name,
                                  active["reason"].text(), active["message"].text()),
                      "have the queue mended, or use another", result);
    }
}

void check_namespace(const KnownObjects& objects, const ClusterQueue& queue, const std::string& name,
                     StageResult& result) {
    const Node& selector = (*queue.spec)["namespaceSelector"];
    if (!selector.is_set()) {
        hold_for_ever(queue.title() + " has no namespaceSelector, so it serves no namespace",
                      "give it namespaceSelector: {} to serve them all", result);
        return;
    }
    const bool is_found = objects.find(ObjectKind::Namespace, name).object != nullptr;
    const kube::Labels labels = objects.namespace_labels(name);
    for (const kube::Requirement& requirement : kube::read_label_selector(selector)) {
        if ((!is_found && requirement.key != cluster::namespace_name_label) ||
            std::ranges::any_of(requirement.values, kube::is_placeholder)) {
            append_unique(
                result.unknowns,
                fmt::format("whether the namespace {} has the labels that {} selects", name, queue.title()));
        } else if (!kube::matches({requirement}, labels)) {
            hold_for_ever(fmt::format("{} serves only namespaces with {}, and {} is not one", queue.title(),
                                      requirement.to_string(), name),
                          "use a queue that serves this namespace, or have the namespace labelled", result);
        }
    }
}

}  // namespace

bool is_stopped(const Node& queue) {
    return stop_policy(queue).starts_with("Hold");
}

bool ClusterQueue::covers(std::string_view resource) const {
    return std::ranges::any_of(groups,
                               [&](const ResourceGroup& group) { return is_among(resource, group.covered); });
}

Strings ClusterQueue::checks_of(const Strings& flavors) const {
    Strings names = (*spec)["admissionChecks"].texts();
    for (const Node& check : (*spec)["admissionChecksStrategy"]["admissionChecks"].items()) {
        const Strings own = check["onFlavors"].texts();
        if (own.empty() || std::ranges::find_first_of(own, flavors) != own.end()) {
            append_unique(names, check["name"].text());
        }
    }
    return names;
}

std::optional<ClusterQueue> find_cluster_queue(const Scene& scene, const QuotaTree& tree,
                                               const std::string& local_queue,
                                               const std::string& namespace_name, StageResult& result) {
    const KnownObjects& objects = scene.objects;
    const Node* local =
        find_wanted(objects, {ObjectKind::LocalQueue, "LocalQueue", local_queue, namespace_name}, result);
    if (local == nullptr) {
        return std::nullopt;
    }
    check_running(*local, result);
    const std::string& name = (*local)["spec"]["clusterQueue"].text();
    if (name.empty()) {
        hold_for_ever(fmt::format("LocalQueue {} names no ClusterQueue", local_queue),
                      "give it a clusterQueue", result);
        return std::nullopt;
    }
    const Node* object = find_wanted(objects, {ObjectKind::ClusterQueue, "ClusterQueue", name}, result);
    if (object == nullptr) {
        return std::nullopt;
    }
    const Lookup lookup = objects.find(ObjectKind::ClusterQueue, name);
    ClusterQueue queue{name, &(*object)["spec"], &lookup.status(), tree.find(name)};
    check_running(*object, result);
    read_groups(objects, queue, result);
    if (const Strings cycle = tree.cycle_above(queue.in_tree); !cycle.empty()) {
        hold_for_ever(fmt::format("the cohorts above {} form a cycle: {}", queue.title(), first_few(cycle)),
                      "remove the parentName of one of them", result);
    }
    check_status(scene.input, lookup, result);
    check_namespace(objects, queue, namespace_name, result);
    return queue;
}

}  // namespace gpuspec::verdict::kueue
