// The shapes of the objects that autoscalers read.
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

void refuse_placeholder(const Node& value, ShapeCheck& check) {
    if (kube::is_placeholder(value.text())) {
        check.fail(value, quote(value.text()) + " is a placeholder");
    }
}

void check_labels(const Node& labels, ShapeCheck& check) {
    check.expect(labels, Kind::Map);
    for (const document::Entry& label : labels.entries()) {
        refuse_placeholder(label.value, check);
        refuse_placeholder({Kind::String, label.key, label.offset}, check);
    }
}

void check_taints(const Node& taints, ShapeCheck& check) {
    for (const Node& taint : check.items(taints)) {
        check.require(taint, "key", taint);
        refuse_placeholder(taint["key"], check);
        refuse_placeholder(taint["value"], check);
    }
}

void check_requirements(const Node& requirements, ShapeCheck& check) {
    for (const Node& expression : check.items(requirements)) {
        if (!kube::read_pool_requirement(expression)) {
            check.fail(
                expression,
                "this is no requirement: it takes a key, an operator, and values that suit the operator");
        }
    }
}

void check_size(const Node& size, ShapeCheck& check) {
    if (size.is_set() && !size.quantity()) {
        check.fail(size, "this size is no quantity");
    }
}

void check_kubelet(const Node& kubelet, ShapeCheck& check) {
    check.expect(kubelet, Kind::Map);
    check.count(kubelet["maxPods"]);
    check.count(kubelet["podsPerCore"]);
    check.expect_quantities(kubelet["kubeReserved"]);
    check.expect_quantities(kubelet["systemReserved"]);
    check.expect(kubelet["evictionHard"], Kind::Map);
}

}  // namespace

void check_daemon_set(const Node& object, ShapeCheck& check) {
    for (const Node& container : check.items(object["spec"]["template"]["spec"]["containers"])) {
        check.expect_quantities(container["resources"]["requests"]);
        check.expect_quantities(container["resources"]["limits"]);
    }
}

void check_node_pool(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check.require(spec, "template", object);
    check.expect(spec["template"], Kind::Map);
    check.expect(spec["template"]["spec"], Kind::Map);
    check_labels(spec["template"]["metadata"]["labels"], check);
    check_requirements(spec["template"]["spec"]["requirements"], check);
    check_taints(spec["template"]["spec"]["taints"], check);
    check.expect_quantities(spec["limits"]);
    check.count(spec["weight"]);
    check.expect_quantities(object["status"]["resources"]);
    check.items(object["status"]["conditions"]);
}

void check_node_claim(const Node& object, ShapeCheck& check) {
    check_taints(object["spec"]["taints"], check);
    check.expect_quantities(object["status"]["capacity"]);
    check.expect_quantities(object["status"]["allocatable"]);
}

void check_node_overlay(const Node& object, ShapeCheck& check) {
    check_requirements(object["spec"]["requirements"], check);
    check.expect_quantities(object["spec"]["capacity"]);
    check.count(object["spec"]["weight"]);
}

void check_node_class(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check_kubelet(spec["kubelet"], check);
    for (const Node& mapping : check.items(spec["blockDeviceMappings"])) {
        check_size(mapping["ebs"]["volumeSize"], check);
    }
    check_size(spec["ephemeralStorage"]["size"], check);
    check.count(spec["osDiskSizeGB"]);
    check.count(spec["maxPods"]);
    check.items(object["status"]["subnets"]);
}

void check_compute_class(const Node& object, ShapeCheck& check) {
    const Node& spec = object["spec"];
    check_labels(spec["nodePoolConfig"]["nodeLabels"], check);
    check_taints(spec["nodePoolConfig"]["taints"], check);
    for (const Node& priority : check.items(spec["priorities"])) {
        check_labels(priority["nodeLabels"], check);
        check_taints(priority["taints"], check);
        check.expect(priority["nodepools"], Kind::List);
        check.count(priority["storage"]["bootDiskSize"]);
        for (const char* field : {"gpu", "tpu"}) {
            check.expect(priority[field], Kind::Map);
            check.count(priority[field]["count"]);
        }
        for (const char* field : {"minCores", "minMemoryGb", "maxPodsPerNode", "priorityScore"}) {
            check.count(priority[field]);
        }
    }
}

}  // namespace gpuspec::cluster
