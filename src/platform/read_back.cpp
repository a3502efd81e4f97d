#include "gpuspec/platform/read_back.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "parts.hpp"
#include "read_claim.hpp"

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

class Reader {
public:
    Reader(const Reading& reading, const kube::PodView& pod, const kube::Container& container)
        : reading_(reading), pod_(pod), container_(container) {
        out_.request = Node(document::Kind::Map, "", container.node->offset());
    }

    ReadBack read(const std::string& namespace_name) {
        read_hints();
        read_selection();
        read_hami_types();
        read_amounts();
        out_.claims = reading_.gpu_claims(pod_, container_, namespace_name);
        for (const std::string& name : out_.claims) {
            read_claim_back(reading_, claim_entry(pod_, name), namespace_name, out_);
        }
        if (const Node& fraction =
                pod_.annotations()[pod_.annotations().has("gpu-memory") ? "gpu-memory" : "gpu-fraction"];
            fraction.is_set()) {
            out_.obstruct(fraction.offset(), "the KAI scheduler's share of a GPU");
        }
        give_way();
        return std::move(out_);
    }

private:
    /// What shows the target where no label or key does.
    void read_hints() {
        for (const Node& item : pod_.field("tolerations").items()) {
            if (item["key"].text() == aks.extra_taint.first &&
                item["value"].text() == aks.extra_taint.second) {
                out_.set(Field::Platform, catalog::platforms[Platform::Aks], item.offset());
            }
        }
        if (const Node& scheduler = pod_.field("schedulerName"); scheduler.text() == hami_scheduler) {
            out_.set(Field::Allocator, "hami", scheduler.offset());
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
                const auto own = reading_.models_by_own_label(requirement);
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
            out_.obstruct(offset, "a choice among the partitions " + enumerate(partitions, "and"));
        } else if (partitions.size() == 1) {
            out_.set(Field::Partition, partitions.front(), offset);
            out_.set(Field::MigStrategy, "single", offset);
            takes_any = takes_any ||
                        (models.size() > 1 && models == reading_.catalog.with_profile(partitions.front()));
        }
        // One PCI ID stands for both MI250s; only the MI250X has a second.
        if (catalog::names_of(models) == Strings{"MI250", "MI250X"} ||
            catalog::names_of(models) == Strings{"MI250X", "MI250"}) {
            models.resize(1);
        }
        out_.set_models(takes_any ? catalog::Models() : models, offset);
    }

    void read_target_labels(const kube::Requirement& requirement, Offset offset) {
        if (const auto cloud = platform_of_label(requirement.key)) {
            out_.set(Field::Platform, catalog::platforms[*cloud], offset);
        }
        if (requirement.key.ends_with("-gpu-name") || requirement.key == "k8s.amazonaws.com/accelerator") {
            out_.set(Field::GpuLabel, requirement.key, offset);
        }
        // With a renamed key, the pod only keeps off the other kind of sharing.
        if (requirement.key.ends_with(sharing_suffix) && requirement.op == Operator::NotIn &&
            requirement.values == Strings{"time-slicing"}) {
            avoids_time_slicing_ = true;
        }
    }

    void read_sharing(const SelectedHardware& hardware, Offset offset) {
        if (hardware.platform) {
            out_.set(Field::Platform, catalog::platforms[*hardware.platform], offset);
        }
        if (hardware.is_shared) {
            out_.set(Field::Sharing, spec::sharings[hardware.sharing.value_or(Sharing::TimeSlicing)], offset);
        }
        if (hardware.clients) {
            out_.set(Field::MaxClients, std::to_string(*hardware.clients), offset);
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
        const auto place_in_list = [&](const catalog::Model* model) {
            const auto types = split(use.text(), ',');
            return std::ranges::find_if(types,
                                        [&](std::string_view type) {
                                            return hami_accepts(model->products.front().name, type, "");
                                        }) -
                   types.begin();
        };
        std::stable_sort(models.begin(), models.end(),
                         [&](const auto* a, const auto* b) { return place_in_list(a) < place_in_list(b); });
        const Offset offset = (use.is_set() ? use : avoid).offset();
        out_.set(Field::Allocator, "hami", offset);
        out_.set_models(models, offset);
        if (models.empty()) {
            out_.obstruct(offset, "HAMi's list of GPU types, which matches no model of the catalog");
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
                out_.obstruct(offset, "Volcano's " + key);
            } else if (info && info->role == catalog::KeyRole::HamiSetting) {
                read_hami_amount(key, amount.value_or(Quantity()).units(), offset);
            } else if (out_.get(Field::Quantity).is_set()) {
                out_.obstruct(offset, "a second kind of accelerator, " + key);
            } else if (amount != Quantity()) {
                out_.set(Field::Quantity,
                         amount && amount->is_whole() ? std::to_string(amount->units()) : entry->value.text(),
                         offset);
                read_key(key, info, entry->offset);
            }
        }
    }

    void read_key(const std::string& key, const std::optional<catalog::KeyInfo>& info, Offset offset) {
        if (!info ||
            (info->vendor != Vendor::Nvidia && (!out_.get(Field::Gpu).is_set() || key.ends_with("core")))) {
            out_.set(Field::Key, key, offset);
        }
        if (info && !info->partition.empty()) {
            out_.set(Field::Partition, info->partition, offset);
            out_.set(Field::MigStrategy, "mixed", offset);
        }
        if (info && info->is_shared) {
            out_.target.set("renameShared", Node::boolean(true));
            if (!out_.get(Field::Sharing).is_set()) {
                out_.set(Field::Sharing, avoids_time_slicing_ ? "mps" : "time-slicing", offset);
            }
        }
    }

    void read_hami_amount(std::string_view key, std::int64_t amount, Offset offset) {
        out_.set(Field::Allocator, "hami", offset);
        if (key == catalog::hami_memory_key) {
            out_.set(Field::GpuMemory, fmt::format("{}Mi", amount), offset);
        } else if (key == catalog::hami_cores_key && amount > 0) {
            out_.set(Field::GpuCores, std::to_string(amount), offset);
        } else if (key == catalog::hami_percentage_key && amount > 0 && amount < 100) {
            if (100 / (100 / amount) == amount) {
                out_.set(Field::Sharing, "time-slicing", offset);
                out_.set(Field::MaxClients, std::to_string(100 / amount), offset);
            } else if (!reading_.stated.has(Field::GpuMemory) && !reading_.stated.has(Field::MaxClients)) {
                out_.obstruct(offset,
                              fmt::format("a share of {} percent, which no number of clients gives", amount));
            }
        }
    }

    /// Drops what was read where a stated setting makes it meaningless, and not just overridden.
    void give_way() {
        const spec::Settings& stated = reading_.stated;
        const catalog::Model* old_model = reading_.catalog.find(out_.get(Field::Gpu).text());
        if (reading_.replaces_model() || stated.has(Field::Partition) ||
            out_.get(Field::Key).text() == stated.text(Field::DefaultKey)) {
            out_.drop(Field::Key);
        }
        if (old_model != nullptr && old_model->vendor == Vendor::Tpu &&
            (stated.has(Field::Partition) || contains(stated.text(Field::Gpu), ":") ||
             stated.has(Field::Quantity))) {
            out_.drop(stated.has(Field::Partition) ? Field::Quantity : Field::Partition);
        }
        const std::string gpu = stated.text(Field::Gpu);
        const catalog::Model* new_model = reading_.catalog.find(gpu.substr(0, gpu.find_first_of(",:")));
        if (new_model != nullptr && new_model->vendor == Vendor::Tpu && stated.has(Field::Partition)) {
            out_.drop(Field::Quantity);
        }
        const auto new_key = catalog::describe_key(stated.text(Field::Key));
        if ((old_model != nullptr && new_model != nullptr && old_model->vendor != new_model->vendor &&
             old_model->vendor != Vendor::Nvidia) ||
            (new_key && !new_key->partition.empty())) {
            out_.drop(Field::Partition);
        }
        if (stated.text(Field::Sharing) == "none") {
            out_.drop(Field::GpuMemory);
            out_.drop(Field::GpuCores);
        }
        if (stated.has(Field::MaxClients)) {
            out_.drop(Field::GpuMemory);
        }
        if (stated.has(Field::Platform) || stated.has(Field::Allocator)) {
            for (const Field field :
                 {Field::MigStrategy, Field::RenameShared, Field::GpuLabel, Field::KubeVersion}) {
                out_.drop(field);
            }
        }
        if (stated.has(Field::From)) {
            out_.set(Field::Platform, stated.text(Field::From), out_.request.offset());
        }
    }

    const Reading& reading_;
    const kube::PodView& pod_;
    const kube::Container& container_;
    bool avoids_time_slicing_ = false;
    ReadBack out_;
};

}  // namespace

void ReadBack::set(Field field, std::string_view text, Offset offset) {
    (spec::info(field).group == spec::Group::Target ? target : request)
        .set(spec::info(field).key, Node(document::Kind::String, std::string(text), offset));
}

void ReadBack::set_models(const catalog::Models& models, Offset offset) {
    if (!models.empty()) {
        set(Field::Gpu, join(catalog::names_of(models), ","), offset);
    }
}

const Node& ReadBack::get(Field field) const {
    return (spec::info(field).group == spec::Group::Target ? target : request)[spec::info(field).key];
}

void ReadBack::drop(Field field) {
    (spec::info(field).group == spec::Group::Target ? target : request).erase(spec::info(field).key);
}

std::optional<catalog::Models> Reading::models_by_own_label(const kube::Requirement& requirement) const {
    const std::string label = stated.text(Field::GpuLabel);
    const bool is_own =
        requirement.key == "accelerator" ||
        (requirement.key == label.substr(0, label.find('=')) && !is_model_label(requirement.key));
    if (!is_own || requirement.op != Operator::In) {
        return std::nullopt;
    }
    catalog::Models models;
    for (const std::string& value : requirement.values) {
        if (const catalog::Model* model = catalog.find(value)) {
            append_unique(models, model);
        } else if (value != "nvidia" && label != requirement.key + "=" + value) {
            return std::nullopt;
        }
    }
    return models;
}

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
                            const std::string& namespace_name) const {
    Strings names;
    const auto& uses = container.resources()["claims"].items();
    for (const Node& use : uses) {
        const kube::ClaimKey key =
            kube::referenced_claim(claim_entry(pod, use["name"].text()), namespace_name);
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
                                   const std::string& namespace_name) const {
    const auto is_ask = [&](const document::Entry* entry) {
        return is_accelerator_key(entry->key) && entry->value.quantity() != Quantity();
    };
    return std::ranges::any_of(container.amounts(), is_ask) ||
           !gpu_claims(pod, container, namespace_name).empty();
}

ReadBack Reading::read(const kube::PodView& pod, const kube::Container& container,
                       const std::string& namespace_name) const {
    return Reader(*this, pod, container).read(namespace_name);
}

}  // namespace gpuspec::platform
