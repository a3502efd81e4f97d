// The admission plugin PodSecurity. Source: Kubernetes' Pod Security Standards.
#include <fmt/core.h>

#include "stages.hpp"
#include "template_readers.hpp"

namespace gpuspec::verdict {
namespace {

constexpr std::string_view default_capabilities[] = {
    "AUDIT_WRITE",      "CHOWN",   "DAC_OVERRIDE", "FOWNER",  "FSETID", "KILL",      "MKNOD",
    "NET_BIND_SERVICE", "SETFCAP", "SETGID",       "SETPCAP", "SETUID", "SYS_CHROOT"};
constexpr std::string_view restricted_volume_fields[] = {
    "name",      "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim",
    "projected", "secret"};

/// The `securityContext` of the pod or of a container.
void read_context(const Node& context, SecurityFaults& faults) {
    for (const char* profile : {"seccompProfile", "appArmorProfile"}) {
        if (context[profile]["type"].text() == "Unconfined") {
            append_unique(faults.baseline, fmt::format("an unconfined {}", profile));
        }
    }
    if (context["runAsUser"].integer() == 0) {
        append_unique(faults.restricted, "runAsUser: 0");
    }
    if (context.has("runAsNonRoot") && !context["runAsNonRoot"].is_true()) {
        append_unique(faults.restricted, "runAsNonRoot: false");
    }
    for (const char* field : {"sysctls", "seLinuxOptions", "windowsOptions", "procMount"}) {
        if (!context[field].is_empty() && context[field].text() != "Default") {
            append_unique(faults.unevaluated, field);
        }
    }
}

void read_container(const Node& container, const Node& of_pod, SecurityFaults& faults) {
    const Node& context = container["securityContext"];
    read_context(context, faults);
    if (context["privileged"].is_true()) {
        append_unique(faults.baseline, "a privileged container");
    }
    for (const Node& added : context["capabilities"]["add"].items()) {
        if (added.text() != "NET_BIND_SERVICE") {
            append_unique(is_among(added.text(), default_capabilities) ? faults.restricted : faults.baseline,
                          "the capability " + added.text());
        }
    }
    if (std::ranges::any_of(container["ports"].items(),
                            [](const Node& port) { return port["hostPort"].integer() > 0; })) {
        append_unique(faults.baseline, "a host port");
    }
    const auto demand = [&](bool is_met, std::string_view setting) {
        if (!is_met) {
            append_unique(faults.missing, setting);
        }
    };
    demand(context.has("allowPrivilegeEscalation") && !context["allowPrivilegeEscalation"].is_true(),
           "allowPrivilegeEscalation: false");
    demand(is_among("ALL", context["capabilities"]["drop"].texts()), "capabilities.drop: [ALL]");
    demand(context.has("runAsNonRoot") || of_pod.has("runAsNonRoot"), "runAsNonRoot: true");
    demand(context.has("seccompProfile") || of_pod.has("seccompProfile"), "a seccompProfile");
}

}  // namespace

SecurityFaults read_security(const kube::PodView& view) {
    SecurityFaults faults;
    for (const char* field : {"hostNetwork", "hostPID", "hostIPC"}) {
        if (view.field(field).is_true()) {
            faults.baseline.emplace_back(field);
        }
    }
    for (const Node& volume : view.field("volumes").items()) {
        for (const document::Entry& source : volume.entries()) {
            if (source.value.is_set() && !is_among(source.key, restricted_volume_fields)) {
                (source.key == "hostPath" ? faults.baseline : faults.restricted)
                    .push_back(fmt::format("the {} volume {}", source.key, volume["name"].text()));
            }
        }
    }
    read_context(view.field("securityContext"), faults);
    for (const kube::Container& container : view.containers) {
        read_container(*container.node, view.field("securityContext"), faults);
    }
    return faults;
}

void check_pod_security(const Setting& setting, StageResult& result) {
    const std::string& name = setting.namespace_name();
    const Lookup found = setting.objects.find(ObjectKind::Namespace, name);
    if (found.presence == Presence::Absent) {
        result.assumed.push_back(fmt::format("the Namespace {} is created first", name));
    } else if (found.presence == Presence::Unreadable) {
        result.unknowns.push_back(unreadable(ObjectKind::Namespace, found));
    } else if (!found.is_certain()) {
        result.assumed.push_back(assumed_of(found, "no Pod Security label on its Namespace"));
    }
    const std::string level =
        found.object != nullptr ? (*found.object)["metadata"]["labels"][kube::pod_security_label].text() : "";
    if (level.empty() || level == "privileged") {
        return;
    }
    if (level != "baseline" && level != "restricted") {
        result.unknowns.push_back("the Pod Security level " + quote(level));
        return;
    }
    const SecurityFaults& faults = setting.pod_set.security;
    const std::string rule = fmt::format("the Namespace {} enforces the Pod Security level {}", name, level);
    Strings forbidden = faults.baseline;
    if (level == "restricted") {
        std::ranges::copy(faults.restricted, std::back_inserter(forbidden));
    }
    if (!forbidden.empty()) {
        result.refuse(fmt::format("{}, which forbids {}", rule, first_few(forbidden)),
                      "remove that, or use a namespace with a lower level");
    } else if (level == "restricted" && !faults.missing.empty() && setting.pod_set.may_be_completed) {
        result.unknowns.push_back("the securityContext that its controller adds, since " + rule);
    } else if (level == "restricted" && !faults.missing.empty()) {
        result.refuse(fmt::format("{}, which demands {}", rule, first_few(faults.missing)),
                      "add that to each container's securityContext");
    }
    for (const std::string& field : faults.unevaluated) {
        result.unknowns.push_back(
            fmt::format("what the Pod Security level {} makes of its {}", level, field));
    }
}

}  // namespace gpuspec::verdict
