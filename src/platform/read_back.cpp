#include "gpuspec/platform/read_back.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cel/expression.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

const Node& claim_entry(const kube::PodView& pod, const std::string& name) {
    for (const Node& entry : pod.field("resourceClaims").items()) {
        if (entry["name"].text() == name) {
            return entry;
        }
    }
    return (*pod.spec)[""];
}

bool is_gpu_class(std::string_view name) {
    return name == mig_class || catalog::mentions_accelerator(name);
}

/// A label of the site's own that names models, or the `accelerator` of AKS's and Kubernetes' examples.
std::optional<catalog::Models> models_by_own_label(const kube::Requirement& requirement,
                                                   const Reading& reading) {
    const std::string stated = reading.stated.text(Field::GpuLabel);
    const bool is_own =
        requirement.key == "accelerator" ||
        (requirement.key == stated.substr(0, stated.find('=')) && !is_model_label(requirement.key));
    if (!is_own || requirement.op != Operator::In) {
        return std::nullopt;
    }
    catalog::Models models;
    for (const std::string& value : requirement.values) {
        if (const catalog::Model* model = reading.catalog.find(value)) {
            append_unique(models, model);
        } else if (value != "nvidia" && stated != requirement.key + "=" + value) {
            return std::nullopt;
        }
    }
    return models;
}

class Reader {
public:
    Reader(const Reading& reading, const kube::PodView& pod, const kube::Container& container)
        : reading_(reading), pod_(pod), container_(container) {
        out_.request = Node(document::Kind::Map, "", container.node->offset());
    }

    ReadBack read(const std::string& space) {
        read_selection();
        read_hami_types();
        read_amounts();
        out_.claims = reading_.gpu_claims(pod_, container_, space);
        for (const std::string& name : out_.claims) {
            read_claim(claim_entry(pod_, name), space);
        }
        if (const Node& fraction =
                pod_.annotations()[pod_.annotations().has("gpu-memory") ? "gpu-memory" : "gpu-fraction"];
            fraction.is_set()) {
            obstruct(fraction.offset(), "the KAI scheduler's share of a GPU");
        }
        give_way();
        return std::move(out_);
    }

private:
    void set(Field field, std::string_view text, Offset offset) {
        (spec::info(field).group == spec::Group::Target ? out_.target : out_.request)
            .set(spec::info(field).key, Node(document::Kind::String, std::string(text), offset));
    }
    [[nodiscard]] const Node& get(Field field) const { return out_.request[spec::info(field).key]; }
    void drop(Field field) {
        (spec::info(field).group == spec::Group::Target ? out_.target : out_.request)
            .erase(spec::info(field).key);
    }
    void obstruct(Offset offset, std::string what) { out_.obstacles.push_back({offset, std::move(what)}); }

    void set_models(const catalog::Models& models, Offset offset) {
        if (!models.empty()) {
            set(Field::Gpu, join(catalog::names_of(models), ","), offset);
        }
    }

    /// Terms are alternatives, so the pod accepts the models of any of them.
    void read_selection() {
        const Node& selector = pod_.field("nodeSelector");
        const bool selector_tells = std::any_of(
            selector.entries().begin(), selector.entries().end(),
            [](const document::Entry& e) { return is_model_label(e.key) || e.key == "accelerator"; });
        const Offset offset =
            (selector_tells || !pod_.field("affinity").is_set() ? selector : pod_.field("affinity")).offset();
        catalog::Models models;
        bool takes_any = false;
        Strings partitions;
        for (const kube::Term& term : pod_.selection()) {
            SelectedHardware hardware = read_term(term, reading_.catalog);
            for (const kube::Requirement& requirement : term) {
                const auto own = models_by_own_label(requirement, reading_);
                hardware.models = own && !own->empty() && !hardware.models ? own : hardware.models;
                read_target_labels(requirement, offset);
            }
            takes_any = takes_any || !hardware.models;
            for (const catalog::Model* model : hardware.models.value_or(catalog::Models())) {
                append_unique(models, model);
            }
            for (const std::string& partition : hardware.partitions) {
                append_unique(partitions, partition);
            }
            read_sharing(hardware, offset);
        }
        if (partitions.size() > 1) {
            obstruct(offset, "a choice among the partitions " + enumerate(partitions, "and"));
        } else if (partitions.size() == 1) {
            set(Field::Partition, partitions.front(), offset);
            set(Field::MigStrategy, "single", offset);
            takes_any = takes_any ||
                        (models.size() > 1 && models == reading_.catalog.with_profile(partitions.front()));
        }
        // One PCI ID stands for both MI250s; only the MI250X has a second.
        if (catalog::names_of(models) == Strings{"MI250", "MI250X"} ||
            catalog::names_of(models) == Strings{"MI250X", "MI250"}) {
            models.resize(1);
        }
        set_models(takes_any ? catalog::Models() : models, offset);
    }

    void read_target_labels(const kube::Requirement& requirement, Offset offset) {
        if (const auto cloud = platform_of_label(requirement.key)) {
            set(Field::Platform, catalog::platforms[*cloud], offset);
        }
        if (requirement.key.ends_with("-gpu-name") || requirement.key == "k8s.amazonaws.com/accelerator") {
            set(Field::GpuLabel, requirement.key, offset);
        }
        // With a renamed key, the pod only keeps off the other kind of sharing.
        if (requirement.key.ends_with(sharing_suffix) && requirement.op == Operator::NotIn &&
            requirement.values == Strings{"time-slicing"}) {
            avoids_time_slicing_ = true;
        }
    }

    void read_sharing(const SelectedHardware& hardware, Offset offset) {
        if (hardware.platform) {
            set(Field::Platform, catalog::platforms[*hardware.platform], offset);
        }
        if (hardware.is_shared) {
            set(Field::Sharing, spec::sharings[hardware.sharing.value_or(Sharing::TimeSlicing)], offset);
        }
        if (hardware.clients) {
            set(Field::MaxClients, std::to_string(*hardware.clients), offset);
        }
        out_.needs_host_ipc = hardware.platform == Platform::Gke && hardware.sharing == Sharing::Mps;
    }

    void read_hami_types() {
        const Node& use = pod_.annotations()[hami_use_types];
        const Node& avoid = pod_.annotations()[hami_avoid_types];
        if (!use.is_set() && !avoid.is_set()) {
            return;
        }
        catalog::Models models;
        for (const catalog::Model& model : reading_.catalog.models()) {
            const auto is_accepted = [&](const catalog::Product& product) {
                return hami_accepts(product.name, use.text(), avoid.text());
            };
            if (model.vendor == Vendor::Nvidia &&
                std::any_of(model.products.begin(), model.products.end(), is_accepted)) {
                models.push_back(&model);
            }
        }
        const Offset offset = (use.is_set() ? use : avoid).offset();
        set(Field::Allocator, "hami", offset);
        set_models(models, offset);
        if (models.empty()) {
            obstruct(offset, "HAMi's list of GPU types, which matches no model of the catalog");
        }
    }

    void read_amounts() {
        for (const document::Entry* entry : container_.amounts()) {
            if (!reading_.is_accelerator_key(entry->key)) {
                continue;
            }
            const std::string key =
                catalog::intended_key(entry->key)
                    .value_or(std::string(catalog::successor_of(entry->key).value_or(entry->key)));
            const auto info = catalog::describe_key(key);
            const auto amount = entry->value.quantity();
            const Offset offset = entry->value.offset();
            if (info && info->role == catalog::KeyRole::Volcano) {
                obstruct(offset, "Volcano's " + key);
            } else if (info && info->role == catalog::KeyRole::HamiSetting) {
                read_hami_amount(key, amount.value_or(Quantity()).units(), offset);
            } else if (get(Field::Quantity).is_set()) {
                obstruct(offset, "a second kind of accelerator, " + key);
            } else if (amount != Quantity()) {
                set(Field::Quantity,
                    amount && amount->is_whole() ? std::to_string(amount->units()) : entry->value.text(),
                    offset);
                read_key(key, info, entry->offset);
            }
        }
    }

    void read_key(const std::string& key, const std::optional<catalog::KeyInfo>& info, Offset offset) {
        if (!info ||
            (info->vendor != Vendor::Nvidia && (!get(Field::Gpu).is_set() || key.ends_with("core")))) {
            set(Field::Key, key, offset);
        }
        if (info && !info->partition.empty()) {
            set(Field::Partition, info->partition, offset);
            set(Field::MigStrategy, "mixed", offset);
        }
        if (info && info->is_shared) {
            out_.target.set("renameShared", Node::boolean(true));
            if (!get(Field::Sharing).is_set()) {
                set(Field::Sharing, avoids_time_slicing_ ? "mps" : "time-slicing", offset);
            }
        }
    }

    void read_hami_amount(std::string_view key, std::int64_t amount, Offset offset) {
        set(Field::Allocator, "hami", offset);
        if (key == catalog::hami_memory_key) {
            set(Field::GpuMemory, fmt::format("{}Mi", amount), offset);
        } else if (key == catalog::hami_cores_key && amount > 0) {
            set(Field::GpuCores, std::to_string(amount), offset);
        } else if (key == catalog::hami_percentage_key && amount > 0 && amount < 100) {
            if (100 / (100 / amount) == amount) {
                set(Field::Sharing, "time-slicing", offset);
                set(Field::MaxClients, std::to_string(100 / amount), offset);
            } else if (!reading_.stated.has(Field::GpuMemory) && !reading_.stated.has(Field::MaxClients)) {
                obstruct(offset,
                         fmt::format("a share of {} percent, which no number of clients gives", amount));
            }
        }
    }

    void read_claim(const Node& entry, const std::string& space) {
        set(Field::Allocator, "dra", entry.offset());
        const auto found = reading_.claims.find(kube::referenced_claim(entry, space));
        if (found == reading_.claims.end() || !found->first.is_template || get(Field::Quantity).is_set()) {
            obstruct(entry.offset(), found == reading_.claims.end() ? "a claim that is not in the input"
                                     : !found->first.is_template
                                         ? "a ResourceClaim, which several pods may share"
                                         : "a second claim on accelerators");
            return;
        }
        const kube::ClaimSpec& claim = found->second;
        std::int64_t count = 0;
        for (const auto& alternatives : claim.requests) {
            const Node before = out_.request;
            const kube::DeviceRequest& request = alternatives.front();
            read_device_request(request);
            if (alternatives.size() > 1 || !request.count || request.admin_access ||
                !request.tolerations.empty()) {
                obstruct(request.offset, "a request with firstAvailable, All, adminAccess or tolerations");
            } else if (count > 0 && before != out_.request) {
                obstruct(request.offset, "a claim on different kinds of device");
            }
            count += std::min(request.count.value_or(1), kube::most_claim_devices + 1);
        }
        set(Field::Quantity, std::to_string(count), entry.offset());
        for (const kube::Constraint& constraint : claim.constraints) {
            if (constraint.kind == kube::Constraint::Kind::Distinct && constraint.requests.empty() &&
                to_lower(constraint.attribute).ends_with("uuid")) {
                out_.request.set("distinct", Node(document::Kind::Bool, "true", constraint.offset));
            } else {
                obstruct(constraint.offset, "the constraint on " + constraint.attribute);
            }
        }
        for (const Node& config : claim.config.items()) {
            read_mps(config);
        }
    }

    void read_device_request(const kube::DeviceRequest& request) {
        if (request.device_class != gpu_class && request.device_class != mig_class) {
            set(Field::Key, request.device_class, request.offset);
        }
        for (const kube::Selector& selector : request.selectors) {
            const cel::Conditions conditions = cel::Expression(selector.expression).conditions();
            bool is_read = !conditions.has_others &&
                           std::all_of(conditions.absences.begin(), conditions.absences.end(),
                                       [](const cel::Reference& r) { return r.name == "shares"; });
            for (const cel::Reference& equality : conditions.equalities) {
                is_read = read_equality(equality, selector.offset) && is_read;
            }
            if (!is_read) {
                obstruct(selector.offset, "the CEL selector " + quote(trim(selector.expression)));
            }
        }
        if (request.device_class == mig_class && !get(Field::Partition).is_set() &&
            !reading_.stated.has(Field::Partition)) {
            obstruct(request.offset, "a claim on a MIG device of any profile");
        }
        for (const auto& [name, amount] : request.capacity) {
            if (name == "shares" && amount == Quantity::of(1)) {
                set(Field::Sharing, "time-slicing", request.offset);
            } else if (name == "memory") {
                set(Field::GpuMemory, amount.to_string(), request.offset);
            } else {
                obstruct(request.offset, fmt::format("a request for {} of {}", amount.to_string(), name));
            }
        }
    }

    bool read_equality(const cel::Reference& equality, Offset offset) {
        if (equality.name == "productName") {
            catalog::Models models;
            for (const std::string& name : equality.compared_with) {
                append_unique(models, reading_.catalog.find(name));
            }
            const bool are_known = !is_among(nullptr, models);
            set_models(are_known ? models : catalog::Models(), offset);
            return are_known;
        }
        if (equality.name == "profile" && equality.compared_with.size() == 1) {
            set(Field::Partition, equality.compared_with.front(), offset);
            return true;
        }
        return equality.name == "type";
    }

    void read_mps(const Node& config) {
        const Node& sharing = config["opaque"]["parameters"]["sharing"];
        if (sharing["strategy"].text() != "MPS" ||
            sharing["mpsConfig"].has("defaultPerDevicePinnedMemoryLimit")) {
            obstruct(config.offset(), "the claim's driver configuration");
            return;
        }
        set(Field::Sharing, "mps", sharing.offset());
        for (const auto& [field, key] : {std::pair{Field::GpuCores, "defaultActiveThreadPercentage"},
                                         {Field::GpuMemory, "defaultPinnedDeviceMemoryLimit"}}) {
            if (const Node& value = sharing["mpsConfig"][key]; value.is_set()) {
                set(field, value.text(), value.offset());
            }
        }
    }

    /// Drops what was read where a stated setting makes it meaningless, and not just overridden.
    void give_way() {
        const spec::Settings& stated = reading_.stated;
        const catalog::Model* old_model = reading_.catalog.find(get(Field::Gpu).text());
        if (reading_.replaces_model() || stated.has(Field::Partition) ||
            get(Field::Key).text() == stated.text(Field::DefaultKey)) {
            drop(Field::Key);
        }
        if (old_model != nullptr && old_model->vendor == Vendor::Tpu &&
            (stated.has(Field::Partition) || contains(stated.text(Field::Gpu), ":") ||
             stated.has(Field::Quantity))) {
            drop(stated.has(Field::Partition) ? Field::Quantity : Field::Partition);
        }
        const std::string gpu = stated.text(Field::Gpu);
        const catalog::Model* new_model = reading_.catalog.find(gpu.substr(0, gpu.find_first_of(",:")));
        const auto new_key = catalog::describe_key(stated.text(Field::Key));
        if ((old_model != nullptr && new_model != nullptr && old_model->vendor != new_model->vendor &&
             old_model->vendor != Vendor::Nvidia) ||
            (new_key && !new_key->partition.empty())) {
            drop(Field::Partition);
        }
        if (stated.text(Field::Sharing) == "none") {
            drop(Field::GpuMemory);
            drop(Field::GpuCores);
        }
        if (stated.has(Field::MaxClients)) {
            drop(Field::GpuMemory);
        }
        if (stated.has(Field::Platform) || stated.has(Field::Allocator)) {
            for (const Field field : {Field::MigStrategy, Field::RenameShared, Field::GpuLabel}) {
                drop(field);
            }
        }
        if (stated.has(Field::From)) {
            set(Field::Platform, stated.text(Field::From), out_.request.offset());
        }
    }

    const Reading& reading_;
    const kube::PodView& pod_;
    const kube::Container& container_;
    bool avoids_time_slicing_ = false;
    ReadBack out_;
};

/// The requirements that `read` takes in whole, or that say no more than "a GPU node".
bool is_read_back(const kube::Requirement& requirement, const catalog::Catalog& catalog) {
    const std::string& key = requirement.key;
    const auto all_values = [&](auto has) {
        return std::all_of(requirement.values.begin(), requirement.values.end(),
                           [&](const std::string& value) { return has(read_label(key, value, catalog)); });
    };
    if (is_model_label(key)) {
        return requirement.op == Operator::Exists ||
               (requirement.op == Operator::In &&
                all_values([](const LabelMeaning& m) { return !m.models.empty(); })) ||
               (requirement.op == Operator::NotIn &&
                all_values([](const LabelMeaning& m) { return !m.partition.empty() || m.is_shared; }));
    }
    const bool splits_a100 =
        key.ends_with("/instance-gpu-memory") &&
        (requirement.values == Strings{"40960"} || requirement.values == Strings{"81920"});
    static constexpr std::array<std::string_view, 10> plain{
        gke_partition_label,      gke_sharing_label,
        gke_clients_label,        tpu_topology_label,
        amd_partition_label,      strategy_label,
        mig_capable_label,        "nvidia.com/gpu.present",
        "nvidia.com/mps.capable", "kubernetes.azure.com/accelerator"};
    return splits_a100 || is_among(key, plain) || key.ends_with(sharing_suffix) ||
           key.ends_with(replicas_suffix) || key.ends_with("-gpu-manufacturer");
}

/// A choice of machines is the user's own for as long as each still has what is asked for.
Fate fate_of_machines(const kube::Requirement& requirement, const Resolution& resolution) {
    const spec::Request& request = resolution.request;
    bool all_serve = request.machine_type.empty();
    for (const std::string& name : requirement.values) {
        const catalog::Machine* machine = catalog::find_machine(name);
        if (machine == nullptr || requirement.op != Operator::In) {
            return request.machine_type.empty() || requirement.op != Operator::In ? Fate::Kept
                                                                                  : Fate::Replaced;
        }
        all_serve = all_serve && machine->platform == resolution.target.platform &&
                    is_among(machine->model, catalog::names_of(request.models)) &&
                    (machine->count >= request.quantity || request.is_shared() || !request.partition.empty());
    }
    const kube::Terms every_machine = select_machines(resolution.target.platform, request.models);
    const bool is_narrower =
        !every_machine.empty() && requirement.values.size() < every_machine.front().front().values.size();
    const bool covers_models =
        std::all_of(request.models.begin(), request.models.end(), [&](const catalog::Model* model) {
            return std::any_of(
                requirement.values.begin(), requirement.values.end(),
                [&](const std::string& name) { return catalog::find_machine(name)->model == model->name; });
        });
    return all_serve && is_narrower && covers_models ? Fate::Kept : Fate::Replaced;
}

}  // namespace

bool Reading::replaces_model() const {
    return stated.has(Field::Gpu) || stated.has(Field::Resource) || stated.has(Field::Pool) ||
           stated.has(Field::Machine);
}

bool Reading::is_accelerator_key(std::string_view key) const {
    return key != catalog::hami_priority_key &&
           (catalog::mentions_accelerator(key) || key == stated.text(Field::Key) ||
            key == stated.text(Field::DefaultKey));
}

Strings Reading::gpu_claims(const kube::PodView& pod, const kube::Container& container,
                            const std::string& space) const {
    Strings names;
    const auto& uses = container.resources()["claims"].items();
    for (const Node& use : uses) {
        const kube::ClaimKey key = kube::referenced_claim(claim_entry(pod, use["name"].text()), space);
        const auto found = claims.find(key);
        const auto wants_gpu = [&](const auto& alternatives) {
            return is_gpu_class(alternatives.front().device_class) ||
                   alternatives.front().device_class == stated.text(Field::Key);
        };
        const bool has_key = std::ranges::any_of(container.amounts(), [&](const document::Entry* entry) {
            return is_accelerator_key(entry->key);
        });
        if (found != claims.end() ? std::ranges::any_of(found->second.requests, wants_gpu)
                                  : is_gpu_class(key.name) || is_gpu_class(use["name"].text()) ||
                                        (uses.size() == 1 && !has_key)) {
            append_unique(names, use["name"].text());
        }
    }
    return names;
}

bool Reading::asks_for_accelerator(const kube::PodView& pod, const kube::Container& container,
                                   const std::string& space) const {
    const auto is_ask = [&](const document::Entry* entry) {
        return is_accelerator_key(entry->key) && entry->value.quantity() != Quantity();
    };
    return std::ranges::any_of(container.amounts(), is_ask) || !gpu_claims(pod, container, space).empty();
}

ReadBack Reading::read(const kube::PodView& pod, const kube::Container& container,
                       const std::string& space) const {
    return Reader(*this, pod, container).read(space);
}

Fate fate_of(const kube::Requirement& requirement, const Resolution& resolution, const Reading& reading) {
    const Platform platform = resolution.target.platform;
    if (requirement.key.ends_with("kubernetes.io/instance-type")) {
        return fate_of_machines(requirement, resolution);
    }
    if (models_by_own_label(requirement, reading) || requirement.key == resolution.target.gpu_label) {
        return Fate::Replaced;
    }
    if (!is_hardware_label(requirement.key)) {
        return Fate::Kept;
    }
    if (is_read_back(requirement, reading.catalog)) {
        return Fate::Replaced;
    }
    if (requirement.key == gke_count_label || requirement.key.ends_with("-driver-version")) {
        const bool is_enough = requirement.key != gke_count_label ||
                               (!requirement.values.empty() &&
                                parse_integer(requirement.values.front()) >= resolution.request.quantity);
        return platform == Platform::Gke && is_enough ? Fate::Kept : Fate::Replaced;
    }
    const auto cloud = platform_of_label(requirement.key);
    const bool exists_there = cloud ? cloud == platform : describe(platform).runs_nvidia_plugin;
    return exists_there && !reading.replaces_model() ? Fate::Kept : Fate::Obstructed;
}

}  // namespace gpuspec::platform
