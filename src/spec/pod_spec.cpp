// The shape of the fields that `--pod-spec` adds. Source: core/v1/types.go of Kubernetes 1.34.
#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"
#include "gpuspec/spec/workload.hpp"

namespace gpuspec::spec {
namespace {

const Rule unknown_pod_field({
    .name = "unknown-pod-field",
    .severity = Severity::Warning,
    .summary = "A pod spec of the settings has a field that Kubernetes 1.34 lacks",
    .explanation =
        "It is printed as it stands, since a later release may have it. `kubectl apply` refuses a field that "
        "its cluster does not know. A near miss of a real field is an error, under `invalid-setting`.",
    .source = "The API of Kubernetes 1.34",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{image: example.com/train:1, podSpec: {importance: high}}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{image: example.com/train:1, podSpec: {priorityClassName: high}}]\n",
});

/// The names of some fields, by their type.
struct Fields {
    std::string_view owner;
    std::string_view lists;
    std::string_view maps;
    std::string_view strings;
    std::string_view switches;
    std::string_view numbers;

    /// Missing for an unknown field.
    [[nodiscard]] document::Kind type_of(std::string_view field) const {
        using enum document::Kind;
        for (const auto& [names, type] :
             {std::pair{lists, List}, {maps, Map}, {strings, String}, {switches, Bool}, {numbers, Number}}) {
            if (is_among(field, split(names, ' '))) {
                return type;
            }
        }
        return Missing;
    }

    [[nodiscard]] Strings names() const {
        Strings all;
        for (const std::string_view names : {lists, maps, strings, switches, numbers}) {
            for (const std::string_view name : split(names, ' ')) {
                all.emplace_back(name);
            }
        }
        return all;
    }
};

constexpr Fields pod_fields{
    .owner = "pod",
    .lists =
        "containers initContainers volumes imagePullSecrets tolerations hostAliases readinessGates "
        "topologySpreadConstraints schedulingGates resourceClaims",
    .maps = "nodeSelector securityContext affinity dnsConfig overhead os resources",
    .strings =
        "restartPolicy dnsPolicy serviceAccountName serviceAccount nodeName hostname subdomain "
        "schedulerName priorityClassName runtimeClassName preemptionPolicy hostnameOverride",
    .switches =
        "automountServiceAccountToken hostNetwork hostPID hostIPC hostUsers shareProcessNamespace "
        "enableServiceLinks setHostnameAsFQDN",
    .numbers = "terminationGracePeriodSeconds activeDeadlineSeconds priority"};

constexpr Fields container_fields{
    .owner = "container",
    .lists = "command args ports envFrom env volumeMounts volumeDevices resizePolicy restartPolicyRules",
    .maps = "resources livenessProbe readinessProbe startupProbe lifecycle securityContext",
    .strings =
        "name image workingDir restartPolicy terminationMessagePath terminationMessagePolicy imagePullPolicy",
    .switches = "stdin stdinOnce tty"};

constexpr std::pair<std::string_view, std::string_view> identities[] = {{"containers", "name"},
                                                                        {"initContainers", "name"},
                                                                        {"volumes", "name"},
                                                                        {"env", "name"},
                                                                        {"imagePullSecrets", "name"},
                                                                        {"resourceClaims", "name"},
                                                                        {"claims", "name"},
                                                                        {"schedulingGates", "name"},
                                                                        {"volumeMounts", "mountPath"},
                                                                        {"volumeDevices", "devicePath"},
                                                                        {"ports", "containerPort"},
                                                                        {"hostAliases", "ip"}};

class ShapeCheck {
public:
    ShapeCheck(const Layer& layer, Faults& faults) : layer_(layer), faults_(faults) {}

    bool passes() {
        if (expect(layer_.values, "the pod spec", document::Kind::Map)) {
            check_fields(layer_.values, pod_fields);
        }
        return is_sound_;
    }

private:
    void refuse(const Node& node, std::string message, std::string help) {
        faults_.add(invalid_setting, {Field::PodSpec, &node, &layer_}, std::move(message), std::move(help));
        is_sound_ = false;
    }

    bool expect(const Node& node, std::string_view what, document::Kind type) {
        if (node.kind() != type) {
            const std::string cure = &node == &layer_.values
                                         ? "write it as in '{imagePullSecrets: [{name: registry}]}'"
                                         : fmt::format("give {}, as a Pod's spec does", describe(type));
            refuse(node, fmt::format("{} is {}, not {}", what, describe(node.kind()), describe(type)),
                   type == document::Kind::String && node.is_scalar() ? "put it in quotes" : cure);
        }
        return node.kind() == type;
    }

    void check_unknown(const document::Entry& entry, const Fields& fields) {
        const Node key(document::Kind::String, entry.key, entry.offset);
        const std::string message = fmt::format("a {} has no field {}", fields.owner, quote(entry.key));
        const bool is_pod = &fields == &pod_fields;
        if (is_among(entry.key, std::array{"spec", "metadata", "apiVersion", "kind", "template"})) {
            refuse(key, message,
                   fmt::format("give only what stands under the pod's spec; {} and {} set its metadata",
                               faults_.spell(Field::Labels), faults_.spell(Field::Annotations)));
        } else if ((is_pod ? container_fields : pod_fields).type_of(entry.key) != document::Kind::Missing) {
            refuse(key, message,
                   is_pod
                       ? fmt::format("write it as in '{{containers: [{{name: main, {}: ...}}]}}'", entry.key)
                       : "move it up, beside containers");
        } else if (const std::string guess = did_you_mean(entry.key, fields.names(), ""); !guess.empty()) {
            refuse(key, message, guess);
        } else {
            faults_.add(unknown_pod_field, {Field::PodSpec, &key, &layer_}, message + " in Kubernetes 1.34",
                        "remove it, unless your cluster is newer and knows it");
        }
    }

    void check_items(const document::Entry& list) {
        const std::string_view identity = identity_in(list.key);
        const std::string what = "an item of " + list.key;
        const bool holds_words = list.key == "command" || list.key == "args";
        for (const Node& item : list.value.items()) {
            if (!expect(item, what, holds_words ? document::Kind::String : document::Kind::Map)) {
                continue;
            }
            if (!identity.empty() && !item[identity].is_scalar()) {
                refuse(
                    item, fmt::format("{} has no {}", what, identity),
                    fmt::format("give it one: the items of {} are merged by their {}", list.key, identity));
            } else if (list.key == "containers" || list.key == "initContainers") {
                check_fields(item, container_fields);
            } else if (list.key == "env" && item.has("value")) {
                expect(item["value"], "a variable's value", document::Kind::String);
            }
        }
    }

    void check_fields(const Node& owner, const Fields& fields) {
        for (const document::Entry& entry : owner.entries()) {
            const document::Kind type = fields.type_of(entry.key);
            if (type == document::Kind::Missing) {
                check_unknown(entry, fields);
            } else if (entry.value.is_set() && expect(entry.value, entry.key, type)) {
                check_items(entry);
            }
        }
        for (const document::Entry& label : owner["nodeSelector"].entries()) {
            if (label.value.is_set()) {
                expect(label.value, "the value of " + quote(label.key), document::Kind::String);
            }
        }
    }

    const Layer& layer_;
    Faults& faults_;
    bool is_sound_ = true;
};

}  // namespace

bool check_pod_spec(const Layer& pod_spec, Faults& faults) {
    return ShapeCheck(pod_spec, faults).passes();
}

std::string_view identity_in(std::string_view list) {
    const auto* found =
        std::ranges::find(identities, list, &std::pair<std::string_view, std::string_view>::first);
    return found == std::end(identities) ? "" : found->second;
}

}  // namespace gpuspec::spec
