// The shapes of the objects of Kueue, Volcano and KAI, as far as verdicts read them.
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

void expect_word(const Node& value, const Strings& words, ShapeCheck& check) {
    check.expect(value, Kind::String);
    if (!value.text().empty() && !is_among(value.text(), words)) {
        check.fail(value, fmt::format("{} is none of {}", quote(value.text()), enumerate(words, "and")));
    }
}

void expect_name(const Node& owner, std::string_view field, ShapeCheck& check) {
    check.require(owner, field, owner);
    check.expect(owner[field], Kind::String);
}

void expect_amounts(const Node& owner, std::initializer_list<std::string_view> fields, ShapeCheck& check) {
    for (const std::string_view field : fields) {
        if (const Node& value = owner[field]; value.is_set() && !(value.quantity() >= Quantity())) {
            check.fail(value, fmt::format("this {} is no quantity of zero or more", field));
        }
    }
}

/// A list of flavors, each with a list of resources. `required` is a field of those, or empty.
void check_flavor_amounts(const Node& flavors, std::string_view required, ShapeCheck& check) {
    for (const Node& flavor : check.items(flavors)) {
        expect_name(flavor, "name", check);
        for (const Node& resource : check.items(flavor["resources"])) {
            expect_name(resource, "name", check);
            if (!required.empty()) {
                check.require(resource, required, resource);
            }
            expect_amounts(resource, {"nominalQuota", "borrowingLimit", "lendingLimit", "total"}, check);
        }
    }
}

void check_stop_policy(const Node& object, ShapeCheck& check) {
    expect_word(object["spec"]["stopPolicy"], {"None", "Hold", "HoldAndDrain"}, check);
}

}  // namespace

void check_local_queue(const Node& object, ShapeCheck& check) {
    check.expect(object["spec"]["clusterQueue"], Kind::String);
    check_stop_policy(object, check);
}

void check_cluster_queue(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    const Node& status = object["status"];
    for (const char* field : {"cohort", "cohortName", "parentName"}) {
        check.expect(spec[field], Kind::String);
    }
    for (const Node* map : {&spec["namespaceSelector"], &spec["namespaceSelector"]["matchLabels"],
                            &spec["flavorFungibility"], &spec["preemption"], &status}) {
        check.expect(*map, Kind::Map);
    }
    for (const Node& expression : check.items(spec["namespaceSelector"]["matchExpressions"])) {
        check.expect_operator(expression);
    }
    for (const Node& group : check.items(spec["resourceGroups"])) {
        check.require(group, "coveredResources", group);
        check.expect(group["coveredResources"], Kind::List);
        if (group["flavors"].is_empty()) {
            check.fail(group, "this resource group has no flavors");
        }
        check_flavor_amounts(group["flavors"], "nominalQuota", check);
    }
    check_stop_policy(object, check);
    expect_word(spec["queueingStrategy"], {"BestEffortFIFO", "StrictFIFO"}, check);
    check.expect(spec["admissionChecks"], Kind::List);
    check.items(spec["admissionChecksStrategy"]["admissionChecks"]);
    check_flavor_amounts(status["flavorsReservation"], "", check);
    check_flavor_amounts(status["flavorsUsage"], "", check);
    check.items(status["conditions"]);
    check.count(status["pendingWorkloads"]);
}

void check_flavor(const Node& object, ShapeCheck& check) {
    check.expect(object["spec"]["nodeLabels"], Kind::Map);
    check.items(object["spec"]["nodeTaints"]);
    check.items(object["spec"]["tolerations"]);
}

void check_kueue_workload(const Node& object, ShapeCheck& check) {
    check.items(object["spec"]["podSets"]);
    check.expect(object["status"], Kind::Map);
    check.expect(object["status"]["admission"], Kind::Map);
    for (const Node& assignment : check.items(object["status"]["admission"]["podSetAssignments"])) {
        check.expect(assignment["flavors"], Kind::Map);
        check.expect_quantities(assignment["resourceUsage"]);
    }
}

void check_volcano_queue(const Node& object, ShapeCheck& check) {
    check.expect(object["spec"]["parent"], Kind::String);
    check.expect_quantities(object["spec"]["capability"]);
    check.expect(object["spec"]["guarantee"], Kind::Map);
    check.expect_quantities(object["spec"]["guarantee"]["resource"]);
    check.expect(object["status"], Kind::Map);
    check.expect(object["status"]["state"], Kind::String);
    check.expect_quantities(object["status"]["allocated"]);
}

void check_pod_group(const Node& object, ShapeCheck& check) {
    check.expect(object["spec"]["queue"], Kind::String);
    check.count(object["spec"]["minMember"]);
    check.expect_quantities(object["spec"]["minResources"]);
}

void check_kai_queue(const Node& object, ShapeCheck& check) {
    const Node& resources = object["spec"]["resources"];
    check.expect(object["spec"]["parentQueue"], Kind::String);
    check.expect(resources, Kind::Map);
    for (const document::Entry& resource : resources.entries()) {
        check.expect(resource.value, Kind::Map);
        check.expect(resource.value["quota"], Kind::Number);
        check.expect(resource.value["limit"], Kind::Number);
    }
    check.expect(object["status"], Kind::Map);
    check.expect_quantities(object["status"]["allocated"]);
    check.expect_quantities(object["status"]["allocatedNonPreemptible"]);
}

void check_kai_config(const Node& object, ShapeCheck& check) {
    check.expect(object["spec"]["admission"], Kind::Map);
}

}  // namespace gpuspec::cluster
