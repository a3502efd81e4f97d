// Karpenter's NodePools, with their node classes. Source: kubernetes-sigs/karpenter.
#include <fmt/core.h>

#include "gpuspec/platform/aks.hpp"
#include "karpenter.hpp"

namespace gpuspec::autoscale {
namespace {

using platform::Provisioner;
using platform::ProvisionerRow;

/// Well-known labels that a reservation, a placement group or the image decides.
constexpr std::string_view untold_prefixes[] = {
    "karpenter.k8s.aws/capacity-reservation-", "karpenter.k8s.aws/placement-group-",
    "karpenter.k8s.aws/nitro-sandbox", "eks.amazonaws.com/capacity-reservation-",
    "node.kubernetes.io/windows-build"};

LabelSource source_of(const Pool& /*pool*/, std::string_view label) {
    if (std::ranges::any_of(untold_prefixes,
                            [&](std::string_view prefix) { return label.starts_with(prefix); })) {
        return LabelSource::Unknown;
    }
    const ProvisionerRow* owner = platform::owner_of_label(label);
    const bool is_restricted =
        platform::is_in_karpenter_domain(label) && (owner == nullptr || !is_machine_label(*owner, label));
    return is_restricted || label == kube::hostname_label || label == "metadata.name" ? LabelSource::Refused
                                                                                      : LabelSource::Nobody;
}

template <Provisioner Own>
std::string label_cure(const Pool& pool, std::string_view label) {
    const ProvisionerRow& own = platform::provisioners()[static_cast<std::size_t>(Own)];
    if (const ProvisionerRow* owner = platform::owner_of_label(label)) {
        return owner == &own ? "select machines that the pool allows, or widen its requirements"
                             : own.cure_for(label);
    }
    return fmt::format("add it to spec.template.metadata.labels of {}{}, or remove that selector", pool.title,
                       label.starts_with("nvidia.com/")
                           ? ", since Karpenter does not foresee the labels that NVIDIA's software sets"
                           : "");
}

template <Provisioner Own>
std::string resource_cure(const Pool& /*pool*/, std::string_view resource) {
    constexpr Choices<Provisioner, 3> disk_settings{
        {"blockDeviceMappings or instanceStorePolicy", "ephemeralStorage.size", "osDiskSizeGB"}};
    if (resource == disk_resource) {
        return "give its nodes a larger disk: see the node class's " + std::string(disk_settings[Own]);
    }
    if (resource == "pods") {
        return "raise maxPods in its node class";
    }
    static const Strings counted =
        device_keys(platform::provisioners()[static_cast<std::size_t>(Own)].platform);
    return is_among(resource, kube::compute_resources) || is_among(resource, counted)
               ? "allow other machines in its requirements"
               : fmt::format("tell Karpenter of {} with a NodeOverlay", resource);
}

template <Provisioner Own>
constexpr Autoscaler karpenter{.kind = "NodePool",
                               .source_of = source_of,
                               .label_cure = label_cure<Own>,
                               .resource_cure = resource_cure<Own>,
                               .ignores_claims = true};

struct ProviderRow {
    const Autoscaler& autoscaler;
    ObjectKind class_kind;
    std::string_view class_label;
};

/// In the order of Provisioner.
constexpr ProviderRow provider_rows[] = {
    {karpenter<Provisioner::Karpenter>, ObjectKind::Ec2NodeClass, "karpenter.k8s.aws/ec2nodeclass"},
    {karpenter<Provisioner::AutoMode>, ObjectKind::AutoModeNodeClass, "eks.amazonaws.com/nodeclass"},
    {karpenter<Provisioner::Azure>, ObjectKind::AksNodeClass, "karpenter.azure.com/aksnodeclass"},
};

/// The well-known labels whose values a pod may choose.
kube::ValueSets well_known_choices(const ProvisionerRow& row) {
    kube::ValueSets choices;
    const auto offer = [&](std::string_view label, const Strings& values) {
        choices.emplace(label, ValueSet::among(values));
    };
    if (row.provisioner != Provisioner::Azure) {
        offer(platform::capacity_type_label, {"on-demand", "spot", "reserved"});
        offer(row.key("tenancy"), {"default", "dedicated"});
        return choices;
    }
    offer(platform::capacity_type_label, {"on-demand", "spot"});
    offer(platform::aks_mode_label, {"system", "user"});
    offer("karpenter.azure.com/placement-scope", {"zonal", "regional"});
    for (const char* label : {"fips_enabled", "priority", "scalesetpriority"}) {
        choices[fmt::format("kubernetes.azure.com/{}", label)];
    }
    return choices;
}

/// Why an object's condition Ready is false; nothing if it is not.
std::optional<std::string> why_unready(const Node& object) {
    const Node& ready = kube::find_condition(object, "Ready");
    const std::string& message = ready["message"].text();
    return ready["status"].text() == "False" ? std::optional(message.empty() ? "" : " (" + message + ")")
                                             : std::nullopt;
}

/// Stops a pool that Karpenter passes over, or puts it in doubt.
void read_readiness(const Node& object, const Lookup& node_class, std::string_view class_kind, Pool& pool) {
    const bool has_conditions = !object["status"]["conditions"].is_empty();
    const bool is_class_mended =
        node_class.object != node_class.existing &&
        kube::find_condition(object, "ValidationSucceeded")["status"].text() != "False";
    const std::string cure = "see the conditions of the pool and of its node class";
    if (object["metadata"].has("deletionTimestamp")) {
        pool.standstill = {"is being deleted", "use another pool"};
    } else if (const auto why = why_unready(object); why && !is_class_mended) {
        pool.standstill = {"is not ready" + *why, cure};
    } else if (has_conditions && !why && kube::find_condition(object, "Ready")["status"].text() != "True") {
        pool.doubt = fmt::format("whether {} becomes ready, which Karpenter has yet to say", pool.title);
    } else if (!has_conditions && node_class.presence == Presence::Absent) {
        pool.standstill = {
            fmt::format("needs the {} {}, which the cluster lacks", class_kind, node_class.name),
            "create it, or correct nodeClassRef"};
    } else if (const auto of_class = !has_conditions && node_class.object != nullptr
                                         ? why_unready(*node_class.object)
                                         : std::nullopt) {
        pool.standstill = {
            fmt::format("needs the {} {}, which is not ready{}", class_kind, node_class.name, *of_class),
            cure};
    }
}

class PoolReader {
public:
    explicit PoolReader(Reading& reading) : reading_(reading), overlays_(read_overlays(reading)) {
        for (const std::vector<ClusterNode>* nodes : {&reading.snapshot.nodes, &reading.awaited}) {
            for (const ClusterNode& node : *nodes) {
                if (const std::string* pool = node.label(platform::karpenter_pool_label);
                    pool != nullptr && !node.is_deleted) {
                    members_[*pool].push_back(&node);
                    seen_memory_.emplace(kube::value_of(node.labels, kube::instance_type_label),
                                         amount_in(node.capacity, "memory"));
                }
            }
        }
    }

    void add(const Lookup& lookup) {
        if (lookup.object == nullptr) {
            reading_.add(opaque_pool(lookup, ObjectKind::NodePool, karpenter<Provisioner::Karpenter>,
                                     platform::karpenter_pool_label));
            return;
        }
        const kube::NodePool definition = kube::read_node_pool(*lookup.object);
        Pool pool = opaque_pool(lookup, ObjectKind::NodePool, karpenter<Provisioner::Karpenter>,
                                platform::karpenter_pool_label);
        pool.common.taints = definition.taints;
        pool.doubt = fmt::format("the machines of {}, whose provider gpuspec does not know", pool.title);
        const ProvisionerRow* row =
            definition.states_class() || platform::provisioner_of(definition) != nullptr
                ? platform::provisioner_of(definition)
                : &platform::provisioners().front();
        if (row != nullptr) {
            describe(*lookup.object, definition, *row, pool);
        }
        add_limits(lookup, definition, pool);
        if (const auto replicas = (*lookup.object)["spec"]["replicas"].integer()) {
            make_static(*replicas, lookup.object == lookup.existing && !reading_.snapshot.nodes.empty(),
                        pool);
        }
        reading_.add(std::move(pool));
    }

    /// The pools that only the labels of nodes show.
    [[nodiscard]] Strings undescribed() const {
        Strings names;
        for (const auto& pool : members_) {
            if (!reading_.objects.find(ObjectKind::NodePool, pool.first).is_certain() &&
                !is_replaced(pool.first)) {
                names.push_back(pool.first);
            }
        }
        return names;
    }

    [[nodiscard]] bool is_replaced(const std::string& name) const {
        return std::ranges::any_of(reading_.snapshot.groups, [&](const NodeGroup& group) {
            return group.source == NodeGroup::Source::Config && group.pool.name == name;
        });
    }

private:
    void describe(const Node& object, const kube::NodePool& definition, const ProvisionerRow& row,
                  Pool& pool) const {
        const ProviderRow& provider = provider_rows[static_cast<std::size_t>(row.provisioner)];
        const Lookup node_class = reading_.objects.find(provider.class_kind, definition.class_name);
        pool.autoscaler = &provider.autoscaler;
        pool.is_opaque = false;
        pool.doubt.clear();
        read_readiness(object, node_class, row.class_kind, pool);
        pool.common.manager = row.platform;
        pool.common.labels.insert({{std::string(provider.class_label), definition.class_name},
                                   {"karpenter.sh/registered", "true"},
                                   {"karpenter.sh/initialized", "true"}});
        if (row.provisioner == Provisioner::AutoMode) {
            pool.common.labels.emplace(platform::compute_type_label, "auto");
        }
        if (node_class.object == nullptr) {
            pool.assumed.push_back(fmt::format("the {} {} allows the pod's zone and disk: it is not known",
                                               row.class_kind, definition.class_name));
        }
        const kube::ValueSets of_machines = sort_requirements(definition, row, pool);
        if (node_class.object != nullptr &&
            !(*node_class.object)["spec"].has("capacityReservationSelectorTerms")) {
            pool.common.choices[std::string(platform::capacity_type_label)].narrow(
                ValueSet::any_but({"reserved"}));
        }
        narrow_to_subnets(node_class.existing, pool);
        pool.common.settle_choices();
        const Node* class_spec = node_class.object != nullptr ? &(*node_class.object)["spec"] : nullptr;
        // In v1beta1 the pool has the kubelet's settings.
        const Node& kubelet = class_spec != nullptr && class_spec->has("kubelet")
                                  ? (*class_spec)["kubelet"]
                                  : object["spec"]["template"]["spec"]["kubelet"];
        pool.shapes = allowed_shapes({row, class_spec, kubelet, seen_memory_}, of_machines);
        apply_overlays(overlays_, pool);
        reading_.deduct_daemon_sets(pool);
    }

    /// A static pool starts no node for a pod. `is_observed` says that the snapshot shows the nodes that it
    /// has.
    void make_static(std::int64_t replicas, bool is_observed, Pool& pool) {
        if (!is_observed && replicas > std::ssize(members_[pool.name])) {
            pool.doubt = fmt::format("the machines of the {} that the static {} keeps",
                                     count_of(replicas, "node"), pool.title);
        } else {
            pool.is_fixed = true;
            pool.standstill = {"is static, so it starts no node for a pod",
                               "raise its replicas, or replace them with limits"};
        }
    }

    /// Gives the pool its labels and choices. Returns what is demanded of its machines.
    static kube::ValueSets sort_requirements(const kube::NodePool& definition, const ProvisionerRow& row,
                                             Pool& pool) {
        kube::ValueSets of_machines;
        pool.common.choices = well_known_choices(row);
        for (const kube::PoolRequirement& requirement : definition.requirements) {
            const bool is_of_machine = is_machine_label(row, requirement.key);
            (is_of_machine ? of_machines : pool.common.choices)[requirement.key].narrow(requirement.allowed);
            if (is_of_machine) {
                pool.requirements.push_back(requirement);
            }
        }
        return of_machines;
    }

    void narrow_to_subnets(const Node* node_class, Pool& pool) const {
        Strings zones;
        Strings zone_ids;
        Strings regions = reading_.regions;
        for (const Node& subnet :
             node_class != nullptr ? (*node_class)["status"]["subnets"].items() : std::vector<Node>()) {
            const std::string& zone = subnet["zone"].text();
            append_unique(zones, zone);
            // A region's name ends with its first number: us-west-2 in us-west-2-lax-1a.
            if (const std::size_t digit = zone.find_first_of("0123456789"); digit != std::string::npos) {
                append_unique(regions, zone.substr(0, zone.find_first_not_of("0123456789", digit)));
            }
            if (subnet.has("zoneID")) {
                append_unique(zone_ids, subnet["zoneID"].text());
            }
        }
        reading_.open_labels(pool, zones);
        if (!regions.empty()) {
            pool.common.choices[std::string(kube::region_label)].narrow(ValueSet::among(regions));
        }
        if (!zone_ids.empty()) {
            pool.common.choices[std::string(zone_id_label)].narrow(ValueSet::among(zone_ids));
        }
        for (const auto& [label, values] : pool.common.choices) {
            if (values.is_contradictory() && !pool.standstill) {
                pool.standstill = {"has requirements that leave no value for " + label,
                                   label == kube::zone_label && !zones.empty()
                                       ? "its node class has subnets in " + first_few(zones)
                                       : "correct them"};
            }
        }
    }

    void add_limits(const Lookup& lookup, const kube::NodePool& definition, Pool& pool) {
        const std::vector<const ClusterNode*>& nodes = members_[pool.name];
        const kube::Amounts reported = lookup.existing != nullptr
                                           ? kube::read_amounts((*lookup.existing)["status"]["resources"])
                                           : kube::Amounts();
        pool.size =
            reported.contains(nodes_resource) ? amount_in(reported, nodes_resource) : std::ssize(nodes);
        for (const auto& [resource, most] : definition.limits) {
            Limit limit{.resource = resource,
                        .most = std::clamp<std::int64_t>(resource == "cpu" ? most.milli() : most.units(), 0,
                                                         unlimited),
                        .cure = fmt::format("raise spec.limits of {}", pool.title)};
            limit.title = "a limit of " + limit.show_most();
            for (const ClusterNode* node : nodes) {
                limit.count(node->name, resource == nodes_resource ? 1 : amount_in(node->capacity, resource));
            }
            if (reported.contains(resource)) {
                limit.used = std::clamp<std::int64_t>(amount_in(reported, resource), 0, unlimited);
            }
            reading_.add_limit(pool, std::move(limit));
        }
    }

    Reading& reading_;
    std::vector<Overlay> overlays_;
    std::map<std::string, std::vector<const ClusterNode*>> members_;
    kube::Amounts seen_memory_;
};

}  // namespace

std::vector<Lookup> by_weight(std::vector<Lookup> objects) {
    std::ranges::reverse(objects);
    std::ranges::stable_sort(objects, std::greater(), [](const Lookup& each) {
        return each.object != nullptr ? (*each.object)["spec"]["weight"].integer().value_or(0) : 0;
    });
    return objects;
}

void add_karpenter_pools(Reading& reading) {
    add_node_claims(reading);
    PoolReader reader(reading);
    if (const Strings names = reader.undescribed(); !names.empty()) {
        reading.hide(
            fmt::format("Karpenter's NodePools, such as {}, which the snapshot does not show", names.front()),
            pool_labels().front().save_cure());
    }
    for (const Lookup& lookup : by_weight(reading.objects.all(ObjectKind::NodePool))) {
        if (!reader.is_replaced(lookup.name)) {
            reader.add(lookup);
        }
    }
}

}  // namespace gpuspec::autoscale
