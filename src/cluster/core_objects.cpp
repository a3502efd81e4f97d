// The shapes of Kubernetes' own kinds that admission and the volume filters read.
#include "readers.hpp"

namespace gpuspec::cluster {

void check_limit_range(const Node& object, ShapeCheck& check) {
    for (const Node& item : check.items(object["spec"]["limits"])) {
        check.require(item, "type", item);
        for (const char* field : {"min", "max", "default", "defaultRequest", "maxLimitRequestRatio"}) {
            check.expect_quantities(item[field]);
        }
    }
}

void check_quota(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.expect_quantities(spec["hard"]);
    check.expect(object["status"], Kind::Map);
    check.expect_quantities(object["status"]["used"]);
    check.expect(spec["scopes"], Kind::List);
    check.expect(spec["scopeSelector"], Kind::Map);
    for (const Node& expression : check.items(spec["scopeSelector"]["matchExpressions"])) {
        check.require(expression, "scopeName", expression);
        check.expect_operator(expression);
    }
}

void check_runtime_class(const Node& object, ShapeCheck& check) {
    check.expect(object["overhead"], Kind::Map);
    check.expect_quantities(object["overhead"]["podFixed"]);
    check.expect(object["scheduling"], Kind::Map);
    check.expect(object["scheduling"]["nodeSelector"], Kind::Map);
    check.items(object["scheduling"]["tolerations"]);
}

void check_priority_class(const Node& object, ShapeCheck& check) {
    if (const Node& value = object["value"]; value.is_set() && !value.integer()) {
        check.fail(value, "the value of this PriorityClass is no whole number");
    }
}

void check_volume_claim(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(object, "spec", object);
    check.expect(spec["accessModes"], Kind::List);
    check.expect(spec["storageClassName"], Kind::String);
    check.expect(spec["volumeName"], Kind::String);
    check.expect(spec["selector"], Kind::Map);
    check.expect(spec["resources"], Kind::Map);
    check.expect_quantities(spec["resources"]["requests"]);
}

void check_volume(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(object, "spec", object);
    check.expect(spec["accessModes"], Kind::List);
    check.expect_quantities(spec["capacity"]);
    check.expect(spec["nodeAffinity"], Kind::Map);
    check.expect(spec["nodeAffinity"]["required"], Kind::Map);
    for (const Node& term : check.items(spec["nodeAffinity"]["required"]["nodeSelectorTerms"])) {
        for (const Node& expression : check.items(term["matchExpressions"])) {
            check.expect_operator(expression);
        }
    }
}

void check_storage_class(const Node& object, ShapeCheck& check) {
    check.require(object, "provisioner", object);
    if (const Node& mode = object["volumeBindingMode"];
        mode.is_set() && mode.text() != "Immediate" && mode.text() != "WaitForFirstConsumer") {
        check.fail(mode, quote(mode.text()) + " is no volumeBindingMode");
    }
    for (const Node& term : check.items(object["allowedTopologies"])) {
        for (const Node& expression : check.items(term["matchLabelExpressions"])) {
            check.expect(expression["values"], Kind::List);
        }
    }
}

void check_data(const Node& object, ShapeCheck& check) {
    check.expect(object["data"], Kind::Map);
}

}  // namespace gpuspec::cluster
