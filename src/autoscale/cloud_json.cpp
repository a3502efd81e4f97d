// The node pools of `gcloud`, `az` and `aws`. Sources: the REST references of GKE and AKS, and aws/aws-cli.
#include <utility>

#include <fmt/core.h>

#include "gke.hpp"
#include "gpuspec/cluster/shape_check.hpp"
#include "gpuspec/document/mask.hpp"
#include "gpuspec/platform/aks.hpp"
#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/karpenter.hpp"

namespace gpuspec::autoscale {
namespace {

using cluster::ShapeCheck;
using document::Kind;

constexpr Choices<std::size_t, 3> effect_constants{{"NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"}};

/// All that is read of a pool, as a `document::Mask`: of EKS, then AKS, then GKE.
constexpr std::string_view pool_fields =
    "nodegroup{nodegroupName labels scalingConfig instanceTypes resources{autoScalingGroups} taints "
    "capacityType "
    "amiType diskSize tags{k8s.io/cluster-autoscaler/*} status} "
    "name vmSize nodeLabels enableAutoScaling count minCount maxCount availabilityZones nodeTaints mode "
    "scaleSetPriority osType gpuInstanceProfile maxPods osDiskSizeGB osDiskSizeGb powerState "
    "tags{k8s.io_cluster-autoscaler_* k8s.io/cluster-autoscaler/*} "
    "config{machineType accelerators labels taints taintConfig diskSizeGb spot preemptible flexStart "
    "ephemeralStorageLocalSsdConfig? ephemeralStorageConfig? reservationAffinity{values}} "
    "autoscaling{enabled autoprovisioned minNodeCount maxNodeCount totalMinNodeCount totalMaxNodeCount "
    "enableNodeAutoprovisioning defaultComputeClassConfig autoprovisioningLocations resourceLimits} "
    "locations initialNodeCount instanceGroupUrls placementPolicy{tpuTopology} maxPodsConstraint "
    "queuedProvisioning status";

void add_taint(kube::Taint taint, const Node& at, ShapeCheck& check, kube::Taints& taints) {
    if (const auto constant = effect_constants.find(taint.effect)) {
        taint.effect = kube::taint_effects.at(*constant);
    }
    if (taint.key.empty() || !is_among(taint.effect, kube::taint_effects)) {
        check.fail(at, "this is no taint with a key and an effect");
    }
    append_unique(taints, std::move(taint));
}

void add_taints(const Node& list, ShapeCheck& check, kube::Taints& taints) {
    for (const Node& item : check.items(list)) {
        add_taint({item["key"].text(), item["value"].text(), item["effect"].text()}, item, check, taints);
    }
}

/// KEY[=VALUE]:EFFECT
kube::Taint parse_taint(const std::string& text) {
    const std::size_t colon = std::min(text.rfind(':'), text.size());
    const std::size_t equals = std::min(text.find('='), colon);
    return {text.substr(0, equals), equals < colon ? text.substr(equals + 1, colon - equals - 1) : "",
            text.substr(std::min(colon + 1, text.size()))};
}

NodeGroup start_group(Platform platform, const Node& owner, const char* name_field, const Node& labels,
                      ShapeCheck& check) {
    if (owner[name_field].text().empty()) {
        check.fail(owner, fmt::format("this pool has no {}", name_field));
    }
    check.expect(labels, Kind::Map);
    const std::string& name = owner[name_field].text();
    const bool is_eks = platform == Platform::Eks;
    NodeGroup group{.pool = {.autoscaler = platform == Platform::Gke ? &gke_autoscaler : &cluster_autoscaler,
                             .name = name,
                             .title = (is_eks ? "node group " : "node pool ") + name,
                             .name_label = is_eks ? eks_group_label : platform::describe(platform).pool_label,
                             .common = {.labels = kube::read_labels(labels), .manager = platform}}};
    group.pool.common.labels[std::string(group.pool.name_label)] = name;
    group.members = {{{std::string(group.pool.name_label), kube::Operator::In, {name}}}};
    return group;
}

/// For a machine of EC2 or Azure; without a name it may be any.
Shape shape_of(Platform platform, const std::string& type) {
    // Azure takes a size in any case, and gives it back as it was written.
    const auto machines = catalog::machines();
    const auto machine = std::ranges::find(machines, to_lower(type),
                                           [](const catalog::Machine& each) { return to_lower(each.name); });
    if (machine != machines.end() && machine->platform == platform) {
        return cloud_shape(*machine);
    }
    Shape shape = unknown_shape(type);
    if (type.empty() || may_have_accelerators(platform, type)) {
        shape.knowledge = Shape::Knowledge::Named;
        for (const std::string& key : device_keys(platform)) {
            shape.node.allocatable[key] = unlimited;
        }
    }
    return shape;
}

/// The tags with which the Cluster Autoscaler is told of a node that it has not seen. Azure has `_` for `/`.
void read_template_tags(const Node& tags, Platform platform, ShapeCheck& check, NodeGroup& group) {
    constexpr std::string_view stem = "k8s.io/cluster-autoscaler/node-template/";
    check.expect(tags, Kind::Map);
    Shape& shape = group.pool.shapes.front();
    for (const document::Entry& tag : tags.entries()) {
        const std::string path =
            platform == Platform::Aks ? replace_all(replace_all(tag.key, "_", "/"), "~2", "_") : tag.key;
        const std::size_t slash = path.find('/', stem.size());
        if (!path.starts_with(stem) || slash == std::string::npos) {
            continue;
        }
        const std::string what = path.substr(stem.size(), slash - stem.size());
        const std::string key = path.substr(slash + 1);
        if (what == "label") {
            group.pool.common.labels.emplace(key, tag.value.text());
        } else if (const kube::Taint taint = parse_taint(key + "=" + tag.value.text());
                   what == "taint" && is_among(taint.effect, kube::taint_effects)) {
            append_unique(group.pool.common.taints, taint);
        } else if (const auto amount = tag.value.quantity();
                   what == "resources" && amount && key != "cpu" && key != "memory") {
            shape.node.allocatable[key] = std::clamp<std::int64_t>(amount->units(), 0, unlimited);
            shape.margins.erase(key);
        }
    }
}

void finish_labels(NodeGroup& group) {
    if (const auto add = platform::describe(group.pool.common.manager).add_standard_labels) {
        kube::Labels labels = group.pool.common.labels;
        labels.insert(group.pool.shapes.front().node.labels.begin(),
                      group.pool.shapes.front().node.labels.end());
        add(labels);
        group.pool.shapes.front().node.labels = std::move(labels);
    }
}

void stop(NodeGroup& group, const std::string& state) {
    group.pool.standstill = {"is in the state " + state, "start or mend it, and save the pools again"};
}

NodeGroup read_eks_group(const Node& owner, ShapeCheck& check) {
    NodeGroup group = start_group(Platform::Eks, owner, "nodegroupName", owner["labels"], check);
    const Node& scaling = owner["scalingConfig"];
    check.require(owner, "scalingConfig", owner);
    check.expect(scaling, Kind::Map);
    check.expect(owner["instanceTypes"], Kind::List);
    group.least = check.count(scaling["minSize"]).value_or(0);
    group.most = check.count(scaling["maxSize"]).value_or(0);
    group.size = check.count(scaling["desiredSize"]).value_or(0);
    group.most_field = "maxSize";
    group.needs_status = true;
    for (const Node& each : check.items(owner["resources"]["autoScalingGroups"])) {
        group.status_marks.push_back(each["name"].text());
    }
    Pool& pool = group.pool;
    add_taints(owner["taints"], check, pool.common.taints);
    pool.common.labels.emplace(platform::node_group_capacity_label,
                               owner.has("capacityType") ? owner["capacityType"].text() : "ON_DEMAND");
    const Strings types = owner["instanceTypes"].texts();
    Shape& shape = pool.shapes.emplace_back(shape_of(Platform::Eks, types.empty() ? "" : types.front()));
    if (const std::string& image = owner["amiType"].text(); image.starts_with("WINDOWS")) {
        shape.node.labels[std::string(kube::os_label)] = "windows";
    } else if (image.ends_with("_STANDARD") && shape.node.has_accelerators()) {
        pool.assumed.push_back(fmt::format(
            "something installs a driver on the nodes of {}, whose image {} has none", pool.title, image));
    }
    // Of a group at zero, the autoscaler knows no more than CPUs, memory and NVIDIA's GPUs, unless it is
    // told.
    const auto disk_gib = check.count(owner["diskSize"]);
    shape.node.allocatable[disk_resource] = disk_gib ? *disk_gib * gib * 9 / 10 - gib : unlimited;
    for (auto& [resource, amount] : shape.node.allocatable) {
        if (resource == disk_resource || (contains(resource, "/") && resource != catalog::nvidia_key)) {
            shape.margins[resource] = {
                std::exchange(amount, 0),
                fmt::format("whether the tag k8s.io/cluster-autoscaler/node-template/resources/{} tells the "
                            "autoscaler what {} has",
                            resource, pool.title)};
        }
    }
    read_template_tags(owner["tags"], Platform::Eks, check, group);
    if (const std::string& state = owner["status"].text();
        state.starts_with("DELET") || state == "CREATE_FAILED") {
        stop(group, state);
    }
    return group;
}

/// AKS fills each GPU with instances of so many of its seven slices: MIG1g, MIG2g...
void cut_gpus(const std::string& profile, Pool& pool) {
    constexpr int slices = 7;
    kube::Amounts& amounts = pool.shapes.front().node.allocatable;
    const auto gpus = amounts.find(catalog::nvidia_key);
    const std::int64_t size =
        profile.starts_with("MIG") ? parse_integer(profile.substr(3, 1)).value_or(0) : 0;
    if (size > 0 && size <= slices && gpus != amounts.end() && gpus->second != unlimited) {
        gpus->second *= slices / size;
        pool.assumed.push_back(fmt::format(
            "the device plugin advertises the {} partitions of {} as {}, under the single strategy", profile,
            pool.title, gpus->first));
    }
}

NodeGroup read_aks_pool(const Node& owner, ShapeCheck& check) {
    NodeGroup group = start_group(Platform::Aks, owner, "name", owner["nodeLabels"], check);
    Pool& pool = group.pool;
    pool.is_fixed = !owner["enableAutoScaling"].is_true();
    group.size = check.count(owner["count"]).value_or(0);
    group.least = check.count(owner["minCount"]).value_or(0);
    group.most = check.count(owner["maxCount"]).value_or(0);
    group.most_field = "maxCount";
    group.status_marks = {"aks-" + pool.name + "-"};
    check.expect(owner["availabilityZones"], Kind::List);
    // The label of a node outside any zone.
    group.zones = owner["availabilityZones"].is_empty() ? Strings{"0"} : owner["availabilityZones"].texts();
    check.expect(owner["nodeTaints"], Kind::List);
    for (const Node& taint : owner["nodeTaints"].items()) {
        add_taint(parse_taint(taint.text()), taint, check, pool.common.taints);
    }
    if (owner.has("mode")) {
        pool.common.labels[std::string(platform::aks_mode_label)] = to_lower(owner["mode"].text());
    }
    if (const auto& [key, value] = platform::describe(Platform::Aks).spot_taint;
        owner["scaleSetPriority"].text() == "Spot") {
        pool.common.labels.emplace(key, value);
        append_unique(pool.common.taints, kube::Taint{std::string(key), std::string(value)});
    }
    Shape& shape = pool.shapes.emplace_back(shape_of(Platform::Aks, owner["vmSize"].text()));
    if (owner["osType"].text() == "Windows") {
        shape.node.labels[std::string(kube::os_label)] = "windows";
    }
    cut_gpus(owner["gpuInstanceProfile"].text(), pool);
    shape.node.allocatable["pods"] = check.count(owner["maxPods"]).value_or(usual_pods);
    if (const auto disk_gib = check.count(owner[owner.has("osDiskSizeGB") ? "osDiskSizeGB" : "osDiskSizeGb"]);
        disk_gib && *disk_gib > 0) {
        shape.node.allocatable[disk_resource] = *disk_gib * gib * 85 / 100;
        shape.margins[disk_resource] = {*disk_gib * gib,
                                        "how much of the disk of " + pool.title + " is left to pods"};
    }
    read_template_tags(owner["tags"], Platform::Aks, check, group);
    if (owner["powerState"]["code"].text() == "Stopped") {
        stop(group, "Stopped");
        group.size = group.least = 0;
    }
    return group;
}

Shape read_gke_shape(const Node& owner, ShapeCheck& check) {
    const Node& config = owner["config"];
    const std::vector<Node>& accelerators = check.items(config["accelerators"]);
    const Node& gpus = accelerators.empty() ? config[""] : accelerators.front();
    const Node& sharing = gpus["gpuSharingConfig"];
    GkeMachine stated{.machine = config["machineType"].text(),
                      .type = gpus["acceleratorType"].text(),
                      .count = check.count(gpus["acceleratorCount"]).value_or(0)};
    Shape shape = stated.shapes().front();
    check.count(sharing["maxSharedClientsPerGpu"]);
    set_up_gpus({gpus["gpuPartitionSize"].text(), sharing["gpuSharingStrategy"].text(),
                 sharing["maxSharedClientsPerGpu"].text(),
                 gpus["gpuDriverInstallationConfig"]["gpuDriverVersion"].text()},
                shape);
    const bool has_local_disks =
        config.has("ephemeralStorageLocalSsdConfig") || config.has("ephemeralStorageConfig");
    set_up_host({owner["placementPolicy"]["tpuTopology"].text(), config["taintConfig"],
                 check.count(owner["maxPodsConstraint"]["maxPodsPerNode"]),
                 has_local_disks ? std::nullopt : check.count(config["diskSizeGb"])},
                shape);
    return shape;
}

kube::Labels labels_of_settings(const Node& config) {
    const std::string domain = "cloud.google.com/";
    kube::Labels labels;
    for (const auto& [field, label] : {std::pair{"spot", "gke-spot"},
                                       {"preemptible", "gke-preemptible"},
                                       {"flexStart", "gke-flex-start"}}) {
        if (config[field].is_true()) {
            labels[domain + label] = "true";
        }
    }
    if (config.has("ephemeralStorageLocalSsdConfig")) {
        labels[domain + "gke-ephemeral-storage-local-ssd"] = "true";
    }
    if (const Strings names = config["reservationAffinity"]["values"].texts();
        names.size() == 1 && !contains(names.front(), "/")) {
        labels.insert(
            {{domain + "reservation-name", names.front()}, {domain + "reservation-affinity", "specific"}});
    }
    return labels;
}

NodeGroup read_gke_pool(const Node& owner, ShapeCheck& check) {
    const Node& config = owner["config"];
    const Node& scaling = owner["autoscaling"];
    check.require(config, "machineType", owner);
    check.expect(scaling, Kind::Map);
    check.expect(owner["locations"], Kind::List);
    NodeGroup group = start_group(Platform::Gke, owner, "name", config["labels"], check);
    Pool& pool = group.pool;
    pool.is_fixed = !scaling["enabled"].is_true();
    group.is_auto_provisioned = scaling["autoprovisioned"].is_true();
    group.zones = owner["locations"].texts();
    group.counts_by_zone = pool.is_fixed || !scaling.has("totalMaxNodeCount");
    group.most_field = group.counts_by_zone ? "maxNodeCount" : "totalMaxNodeCount";
    group.most = check.count(scaling[group.most_field]).value_or(0);
    group.least =
        check
            .count(pool.is_fixed ? owner["initialNodeCount"]
                                 : scaling[group.counts_by_zone ? "minNodeCount" : "totalMinNodeCount"])
            .value_or(0);
    for (const std::string& url : owner["instanceGroupUrls"].texts()) {
        group.status_marks.push_back(url.substr(url.rfind('/') + 1));
    }
    if (group.status_marks.empty()) {
        group.status_marks.push_back("-" + pool.name + "-");
    }
    add_taints(config["taints"], check, pool.common.taints);
    pool.common.labels.merge(labels_of_settings(config));
    if (owner["queuedProvisioning"]["enabled"].is_true()) {
        pool.doubt = fmt::format("a ProvisioningRequest, without which {} does not grow", pool.title);
    }
    pool.shapes.push_back(read_gke_shape(owner, check));
    if (const std::string& state = owner["status"].text(); state == "STOPPING" || state == "ERROR") {
        stop(group, state);
    }
    return group;
}

cluster::GkeCluster read_gke_cluster(const Node& owner, ShapeCheck& check) {
    const Node& scaling = owner["autoscaling"];
    check.expect(scaling, Kind::Map);
    cluster::GkeCluster gke{
        .is_autopilot = owner["autopilot"]["enabled"].is_true(),
        .provisions_nodes = scaling["enableNodeAutoprovisioning"].is_true(),
        .has_default_class = scaling["defaultComputeClassConfig"]["enabled"].is_true(),
        .zones = (scaling.has("autoprovisioningLocations") ? scaling["autoprovisioningLocations"]
                                                           : owner["locations"])
                     .texts()};
    for (const Node& limit : check.items(scaling["resourceLimits"])) {
        check.require(limit, "resourceType", limit);
        const std::string& type = limit["resourceType"].text();
        // A huge limit is how one says "none".
        const Node& maximum = limit["maximum"];
        const std::int64_t most = parse_integer(maximum.value()) > unlimited / gib
                                      ? unlimited / gib
                                      : check.count(maximum).value_or(0);
        gke.limits[type] = type == "memory" ? most * gib : most * (type == "cpu" ? 1000 : 1);
    }
    return gke;
}

/// Returns whether it is the pool of some cloud.
bool read_any_pool(const Node& owner, ShapeCheck& check, std::vector<NodeGroup>& groups) {
    if (owner.has("nodegroup")) {
        check.author = "aws";
        check.expect(owner["nodegroup"], Kind::Map);
        groups.push_back(read_eks_group(owner["nodegroup"], check));
    } else if (owner.find("vmSize") != nullptr) {
        check.author = "az";
        groups.push_back(read_aks_pool(owner, check));
    } else if (owner["config"].has("machineType")) {
        check.author = "gcloud";
        groups.push_back(read_gke_pool(owner, check));
    } else {
        return false;
    }
    return true;
}

}  // namespace

bool add_cloud_pools(const Node& document, const Source& source, Snapshot& snapshot,
                     Diagnostics& diagnostics) {
    if (document.has("kind") && document.has("apiVersion")) {
        return false;
    }
    ShapeCheck check{.author = "gcloud"};
    std::vector<NodeGroup> groups;
    const bool is_cluster =
        document.has("nodePools") || document.has("currentMasterVersion") || document["autopilot"].is_map();
    if (is_cluster || document.is_list()) {
        const std::vector<Node>& pools = is_cluster ? check.items(document["nodePools"]) : document.items();
        for (const Node& pool : pools) {
            if (!read_any_pool(pool, check, groups)) {
                check.fail(pool, "this is no node pool of GKE, AKS or EKS");
            }
        }
    } else if (!read_any_pool(document, check, groups)) {
        return false;
    }
    if (is_cluster) {
        snapshot.gke = read_gke_cluster(document, check);
    }
    if (check.fault) {
        diagnostics.push_back(diagnose(cluster::invalid_snapshot, source.position(check.fault->offset),
                                       std::move(check.fault->message), cluster::cloud_pools_cure()));
        return true;
    }
    snapshot.lists_groups = true;
    // Autopilot's own pools come and go with its pods.
    if (!is_cluster || !document["autopilot"]["enabled"].is_true()) {
        for (NodeGroup& group : groups) {
            finish_labels(group);
            snapshot.groups.push_back(std::move(group));
        }
    }
    return true;
}

Node trim_cloud_pools(const Node& document) {
    static const document::Mask mask(
        fmt::format("currentMasterVersion autopilot{{enabled}} nodePools{{{0}}} {0}", pool_fields));
    return mask.apply(document);
}

}  // namespace gpuspec::autoscale
