// What Kueue's objects name of each other.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/kube/queues.hpp"

namespace gpuspec::check {
namespace {

using cluster::KnownObjects;
using cluster::ObjectKind;
using cluster::Presence;

const Rule inactive_queue({
    .name = "inactive-queue",
    .summary = "A ClusterQueue names an absent flavor, or cohorts form a cycle",
    .explanation = "The API server accepts both, and Kueue then admits nothing there. Without a snapshot of "
                   "the flavors, "
                   "one that is missing beside others of the input is a warning.",
    .source = "Kueue's cache of queues",
    .failing = "apiVersion: kueue.x-k8s.io/v1beta2\n"
               "kind: Cohort\n"
               "metadata: {name: research}\n"
               "spec: {parentName: research}\n",
    .passing = "apiVersion: kueue.x-k8s.io/v1beta2\n"
               "kind: Cohort\n"
               "metadata: {name: research}\n"
               "spec: {parentName: campus}\n",
});

void check_flavor(const KnownObjects& objects, const Links::Reference& flavor, Diagnostics& diagnostics) {
    const Presence presence = objects.find(ObjectKind::ResourceFlavor, flavor.name).presence;
    if (presence != Presence::Absent && presence != Presence::NotSaved) {
        return;
    }
    const Strings names = objects.names(ObjectKind::ResourceFlavor);
    if (names.empty() || std::ranges::any_of(names, kube::is_placeholder_name)) {
        return;
    }
    const bool is_certain = presence == Presence::Absent;
    diagnostics.push_back(
        {&inactive_queue, is_certain ? Severity::Error : Severity::Warning, flavor.position, flavor.object,
         fmt::format("{} has no ResourceFlavor {}, without which the whole queue is inactive",
                     is_certain ? "the cluster" : "the input", flavor.name),
         did_you_mean(flavor.name, names, "create it, or remove it from the queue")});
}

void check_parent(const KnownObjects& objects, const Links::Reference& parent, Diagnostics& diagnostics) {
    constexpr std::size_t longest_line = 100;
    Strings line;
    for (std::string name = parent.object.name; !name.empty() && line.size() < longest_line;) {
        const Node* cohort = objects.find(ObjectKind::Cohort, line.emplace_back(name)).object;
        name = cohort != nullptr ? (*cohort)["spec"]["parentName"].text() : "";
        if (name == line.front()) {
            diagnostics.push_back(
                {&inactive_queue, Severity::Error, parent.position, parent.object,
                 fmt::format("it is its own ancestor ({} > {}), so Kueue admits nothing under it",
                             join(line, " > "), name),
                 "remove the parentName of one of these cohorts"});
            return;
        }
    }
}

}  // namespace

void note_queue_references(const Context& context) {
    const Node& spec = context.object["spec"];
    const auto note = [&](const Node& name, std::vector<Links::Reference>& references) {
        if (!name.text().empty() && !kube::is_placeholder_name(name.text())) {
            references.push_back(
                {name.text(), context.subject.source.position(name.offset()), context.subject.ref});
        }
    };
    if (kube::is_kind(context.object, kube::kueue_group, "Cohort")) {
        note(spec["parentName"], context.links.cohort_parents);
    } else if (kube::is_kind(context.object, kube::kueue_group, "ClusterQueue")) {
        for (const Node& group : spec["resourceGroups"].items()) {
            for (const Node& flavor : group["flavors"].items()) {
                note(flavor["name"], context.links.flavors);
            }
        }
    }
}

void check_queue_references(const Links& links, const KnownObjects& objects, Diagnostics& diagnostics) {
    for (const Links::Reference& flavor : links.flavors) {
        check_flavor(objects, flavor, diagnostics);
    }
    for (const Links::Reference& parent : links.cohort_parents) {
        check_parent(objects, parent, diagnostics);
    }
}

}  // namespace gpuspec::check
