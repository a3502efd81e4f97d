#include "obstacles.hpp"

#include <fmt/core.h>

#include "amounts.hpp"
#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "tolerations.hpp"

namespace gpuspec::render {
namespace {

using document::Kind;
using kube::Form;
using spec::Field;

/// A setting that is not about the GPU, and the field of the pod or the container that it writes.
struct Written {
    enum class Level { Pod, Container };

    Field setting;
    Level level;
    std::string_view field;
    Kind kind;
};

constexpr Written written_fields[] = {
    {Field::Image, Written::Level::Container, "image", Kind::Missing},
    {Field::Command, Written::Level::Container, "command", Kind::Missing},
    {Field::Args, Written::Level::Container, "args", Kind::Missing},
    {Field::Ports, Written::Level::Container, "ports", Kind::List},
    {Field::EnvFrom, Written::Level::Container, "envFrom", Kind::List},
    {Field::Env, Written::Level::Container, "env", Kind::List},
    {Field::SecretEnv, Written::Level::Container, "env", Kind::List},
    {Field::Volumes, Written::Level::Container, "volumeMounts", Kind::List},
    {Field::Shm, Written::Level::Container, "volumeMounts", Kind::List},
    {Field::Volumes, Written::Level::Pod, "volumes", Kind::List},
    {Field::Shm, Written::Level::Pod, "volumes", Kind::List},
    {Field::NodeSelector, Written::Level::Pod, "nodeSelector", Kind::Map},
    {Field::Spot, Written::Level::Pod, "affinity", Kind::Map},
    {Field::Spot, Written::Level::Pod, "nodeSelector", Kind::Map},
    {Field::Spot, Written::Level::Pod, "tolerations", Kind::List},
    {Field::Zones, Written::Level::Pod, "affinity", Kind::Map},
    {Field::Zones, Written::Level::Pod, "nodeSelector", Kind::Map},
    {Field::Tolerations, Written::Level::Pod, "tolerations", Kind::List},
    {Field::RuntimeClass, Written::Level::Pod, "runtimeClassName", Kind::Missing},
    {Field::ServiceAccount, Written::Level::Pod, "serviceAccountName", Kind::Missing},
};

bool writes_amounts(const Change& change, const spec::Settings& stated) {
    constexpr std::array fields{Field::Cpu, Field::Memory, Field::Disk, Field::Devices};
    return change.extent != Extent::Nothing ||
           std::ranges::any_of(fields, [&](Field field) { return stated.has(field); });
}

/// `kind` is Missing for a field that is replaced whole.
void check_kind(const PodSite& site, const Node& value, std::string_view name, Kind kind) {
    if (kind != Kind::Missing && value.is_set() && value.kind() != kind) {
        site.refuse(value.offset(),
                    fmt::format("{} is {}, not {}, so nothing can be added to it", name,
                                document::describe(value.kind()), document::describe(kind)),
                    "correct it, or expand the placeholder first");
    }
}

void refuse_for_lack(const PodSite& site, const Change& change, std::string_view what) {
    site.refuse(change.container->node->offset(),
                fmt::format("this {} has no place for {}", site.object["kind"].text(), what),
                "choose another target or request, or change the object that supplies its pod spec");
}

void check_fields(const PodSite& site, const Change& change) {
    const kube::Container& container = *change.container;
    bool writes = writes_amounts(change, site.reading.stated);
    if (writes) {
        check_kind(site, container.resources(), container.resources_field, Kind::Map);
        check_kind(site, container.resources()["requests"], "requests", Kind::Map);
        check_kind(site, container.resources()["limits"], "limits", Kind::Map);
    }
    if (change.extent == Extent::Whole) {
        check_kind(site, site.pod.field("nodeSelector"), "nodeSelector", Kind::Map);
        check_kind(site, site.pod.field("affinity"), "affinity", Kind::Map);
        check_kind(site, site.pod.field("resourceClaims"), "resourceClaims", Kind::List);
    }
    if (changes_tolerations(change)) {
        check_kind(site, site.pod.field("tolerations"), "tolerations", Kind::List);
    }
    for (const auto& [setting, level, field, kind] : written_fields) {
        if (!site.reading.stated.has(setting)) {
            continue;
        }
        writes = true;
        const bool is_of_pod = level == Written::Level::Pod;
        check_kind(site, is_of_pod ? site.pod.field(field) : (*container.node)[field], field, kind);
        if (is_of_pod ? !kube::has_pod_field(site.object, site.pod, field)
                      : !kube::has_container_field(site.object, field)) {
            site.refuse(container.node->offset(),
                        fmt::format("this {} has no place for {}", site.object["kind"].text(), field),
                        fmt::format("leave {} out, or change the object that supplies its pod spec",
                                    site.reading.stated.spell(setting)));
        }
    }
    if (!site.workload.pod_specs.empty() && site.pod.form != Form::PodSpec) {
        site.refuse(
            container.node->offset(),
            fmt::format("this {} has no whole pod spec to merge into", site.object["kind"].text()),
            fmt::format("leave {} out, and change the manifest", site.reading.stated.spell(Field::PodSpec)));
    }
    if (site.pod.form == Form::Patch && (writes || changes_tolerations(change))) {
        refuse_for_lack(site, change, "changes inside podSpecPatch, which is text");
    }
}

/// What the new request needs and the kind lacks; empty if it has all.
std::string find_lack(const PodSite& site, const Resolution& after) {
    const kube::PodView& pod = site.pod;
    if (pod.form != Form::PodSpec && after.host_ipc) {
        return fmt::format("hostIPC, which MPS needs on {}", catalog::platform_titles[after.target.platform]);
    }
    if (pod.form != Form::PodSpec && after.claim.is_set()) {
        return "claims, which DRA needs";
    }
    if (!after.scheduler.empty() && (!pod.can_name_scheduler || pod.form == Form::Resources)) {
        return "a scheduler's name";
    }
    if (pod.form == Form::Resources) {
        const bool selects = !after.request.models.empty() || !after.node_selector.empty();
        return selects ? "the node selection that the request needs" : "";
    }
    if (!after.terms.empty() && !kube::has_pod_field(site.object, pod, "affinity")) {
        return "node affinity, which the request needs unless it has one board or one --machine";
    }
    const bool lacks_annotations = !after.annotations.empty() && !kube::has_pod_metadata(site.object);
    return lacks_annotations ? "the pod annotations that the request needs" : "";
}

void check_request(const PodSite& site, const Change& change) {
    const Resolution& after = change.after;
    const kube::PodView& pod = site.pod;
    if (const std::string lack = find_lack(site, after); !lack.empty()) {
        refuse_for_lack(site, change, lack);
    } else if (pod.replicas.is_known() && pod.replicas.value % after.request.hosts != 0 &&
               !site.workload.replicas) {
        site.refuse(
            change.container->node->offset(),
            fmt::format("a {} slice has {} hosts, but this {} makes {}", after.request.partition,
                        after.request.hosts, site.object["kind"].text(), count_of(pod.replicas.value, "pod")),
            "give it one replica for each host");
    }
}

void check_losses(const PodSite& site, const Change& change) {
    const Resolution& after = change.after;
    const bool keeps_claim = after.claim.is_set() && change.before.claim.object != nullptr;
    const bool keeps_allocator =
        change.before.get(Field::Allocator).text() == spec::allocators[after.target.allocator];
    for (const auto& [offset, what, kind] : change.before.obstacles) {
        using enum platform::Obstacle::Kind;
        if (kind == OtherDevice && !keeps_claim) {
            site.refuse(offset, fmt::format("{} would be lost with the claim", what),
                        "give that device a claim of its own, or change the manifest by hand");
        } else if (kind == Request || (kind == ClaimSetting && !keeps_claim) ||
                   (kind == CardTypes && !keeps_allocator)) {
            site.obstruct(offset, what);
        }
    }
    if (keeps_open_count(change, site.reading) && !keeps_claim && !after.limits.has(after.key)) {
        site.refuse(
            (change.before.count_key.empty() ? change.container->resources() : change.before.count).offset(),
            fmt::format("the count {} is a placeholder, and {} needs a number",
                        quote(change.before.count.text()), platform::describe(after.target.allocator).title),
            "give it with --quantity, or expand the placeholder first");
    }
}

void check_shared_claims(const PodSite& site, const std::vector<Change>& changes) {
    Strings seen;
    for (const Change& change : changes) {
        for (const std::string& claim : change.before.claims) {
            if (is_among(claim, seen) && change.extent == Extent::Whole && change.after.claim.is_missing() &&
                change.container->type != kube::ContainerType::Init) {
                site.obstruct(change.container->resources()["claims"].offset(),
                              "a claim that two containers share");
            }
            seen.push_back(claim);
        }
    }
}

}  // namespace

bool has_pod_share(const Resolution& resolution) {
    return platform::has_annotation(kube::to_node(resolution.annotations), platform::AnnotationRole::Share);
}

bool check_changes(const PodSite& site, const std::vector<Change>& changes) {
    const std::size_t errors = count_severity(site.diagnostics, Severity::Error);
    for (const Change& change : changes) {
        check_fields(site, change);
        if (change.extent == Extent::Whole && site.pod.form != Form::Patch) {
            check_request(site, change);
        }
        if (change.extent >= Extent::Amounts) {
            check_losses(site, change);
        }
    }
    check_shared_claims(site, changes);
    if (changes.size() > 1 && std::ranges::any_of(changes, [](const Change& change) {
            return change.extent != Extent::Nothing && has_pod_share(change.after);
        })) {
        site.refuse(changes.back().container->node->offset(),
                    "several containers ask for a GPU, and the pod's annotations give a share to only one",
                    "choose another allocator, or keep one such container");
    }
    return count_severity(site.diagnostics, Severity::Error) == errors;
}

}  // namespace gpuspec::render
