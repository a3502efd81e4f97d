#include "gpuspec/platform/read_back.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"
#include "parts.hpp"
#include "read_claim.hpp"

namespace gpuspec::platform {

const Rule unreadable_request({
    .name = "unreadable-request",
    .summary = "The GPU request of a template cannot be read back or carried over",
    .explanation =
        "What the new target cannot express is never dropped in silence. Give the request with flags, or "
        "change the manifest.",
    .source = "gpuspec itself",
    .command = "render --template -",
    .flags = "--allocator dra",
    .failing = "resources: {limits: {nvidia.com/gpu: 1, amd.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule ambiguous_target({
    .name = "ambiguous-target",
    .summary = "It is not clear which container, object or kind of node is meant",
    .explanation = "The message lists the choices and names the flag that decides.",
    .source = "gpuspec itself",
    .command = "render --template -",
    .flags = "--gpu T4",
    .failing = "spec:\n"
               "  containers:\n"
               "  - {name: main, image: example.com/train:1}\n"
               "  - {name: log, image: example.com/log:1}\n",
    .passing = "spec:\n"
               "  containers:\n"
               "  - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}\n"
               "  - {name: log, image: example.com/log:1}\n",
});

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

/// The products of those machines, unless they are all that the platform has of the model: such a list is how
/// a model is selected there.
Strings products_of_machines(const SelectedHardware& hardware, const catalog::Model& model) {
    const auto is_left_out = [&](const catalog::Machine* machine) {
        return !is_among(machine, hardware.machines);
    };
    Strings names;
    if (model.products.empty() ||
        std::ranges::none_of(
            catalog::machines_with(hardware.platform.value_or(Platform::Generic), model.name), is_left_out)) {
        return names;
    }
    for (const catalog::Machine* machine : hardware.machines) {
        if (machine->model == model.name) {
            append_unique(names, board_of(model, *machine)->name);
        }
    }
    return names;
}

/// Adds those boards of the model that a term selects.
void read_boards(const kube::Term& term, const SelectedHardware& hardware, const catalog::Model& model,
                 ReadBack& out) {
    for (const kube::Requirement& requirement : term) {
        Strings types = model.gke_types;
        std::erase_if(types, [&](const std::string& type) { return !is_among(type, requirement.values); });
        if (requirement.op == Operator::In && platform_of_label(requirement.key) == Platform::Gke &&
            !types.empty() && types != model.gke_types) {
            std::ranges::move(types, std::back_inserter(out.boards));
            return;
        }
    }
    const Strings products = model.product_names(
        [&](const catalog::Product& product) { return is_among(&product, hardware.products); });
    out.add_boards(model, products.empty() ? products_of_machines(hardware, model) : products);
}

/// How the nodes of one term cut and share their GPUs.
struct Division {
    bool is_cut = false;
    bool is_shared = false;
    std::optional<Sharing> sharing;

    bool operator==(const Division&) const = default;
};

class Reader {
public:
    Reader(const Reading& reading, const kube::PodView& pod, const kube::Container& container)
        : reading_(reading), pod_(pod), container_(container) {
        out_.request = Node(document::Kind::Map, "", container.node->offset());
    }

    ReadBack read(const std::string& namespace_name) {
        read_hints();
        read_selection();
        const Node models_of_nodes = out_.get(Field::Gpu);
        const Strings boards_of_nodes = out_.boards;
        for (const AllocatorDescription* allocator : all_allocators()) {
            const bool is_for_other =
                !allocator->annotation(AnnotationRole::Share).empty() && !takes_share(pod_, container_);
            if (allocator->read_annotations != nullptr && !is_for_other) {
                allocator->read_annotations(reading_, pod_.annotations(), out_);
            }
        }
        read_amounts();
        out_.claims = reading_.gpu_claims(pod_, container_, namespace_name);
        for (const std::string& name : out_.claims) {
            read_claim_back(reading_, claim_entry(pod_, name), namespace_name, out_);
        }
        // Nodes can tell apart what a claim or a card's type cannot.
        if (models_of_nodes == out_.get(Field::Gpu) && join(boards_of_nodes, ",") != models_of_nodes.text()) {
            out_.boards = boards_of_nodes;
        }
        give_way();
        return std::move(out_);
    }

private:
    /// What shows the target where no label or key does.
    void read_hints() {
        for (const Node& item : pod_.field("tolerations").items()) {
            for (const Platform platform : catalog::platforms.values()) {
                const auto& [key, value] = describe(platform).extra_taint;
                if (!key.empty() && item["key"].text() == key && item["value"].text() == value) {
                    out_.set(Field::Platform, catalog::platforms[platform], item.offset());
                }
            }
        }
        const Node& scheduler = pod_.field("schedulerName");
        if (const AllocatorDescription* allocator = allocator_of_scheduler(scheduler.text());
            allocator != nullptr && allocator->choice && !allocator->queues) {
            out_.set(Field::Allocator, spec::allocators[*allocator->choice], scheduler.offset());
        }
    }

    SelectedHardware read_selected(const kube::Term& term, Offset offset) {
        SelectedHardware hardware = read_term(term, reading_.catalog);
        for (const kube::Requirement& requirement : term) {
            if (auto own = reading_.models_by_own_label(requirement);
                own && !own->empty() && !hardware.models) {
                hardware.models = std::move(own);
            }
            read_target_labels(requirement, offset);
        }
        return hardware;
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
        std::vector<Division> divisions;
        for (const kube::Term& term : pod_.selection()) {
            const SelectedHardware hardware = read_selected(term, offset);
            takes_any = takes_any || !hardware.models;
            ReadBack of_term;
            for (const catalog::Model* model : hardware.models.value_or(catalog::Models())) {
                append_unique(models, model);
                read_boards(term, hardware, *model, of_term);
            }
            for (const std::string& board : of_term.boards) {
                append_unique(out_.boards, board);
            }
            out_.boards_of_terms.push_back(std::move(of_term.boards));
            if (!term.empty()) {
                append_unique(divisions, Division{!hardware.partitions.empty(), hardware.is_shared,
                                                  hardware.is_shared ? hardware.sharing : std::nullopt});
            }
            for (const std::string& partition : hardware.partitions) {
                append_unique(partitions, partition);
            }
            read_sharing(hardware, offset);
        }
        if (divisions.size() > 1) {
            out_.obstruct(offset, "a choice among nodes that cut or share their GPUs in different ways");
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
            out_.boards.clear();
            out_.boards_of_terms.clear();
        }
        if (takes_any) {
            out_.boards.clear();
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
            out_.set(Field::Sharing,
                     spec::sharings[hardware.sharing.value_or(avoids_time_slicing_ ? Sharing::Mps
                                                                                   : Sharing::TimeSlicing)],
                     offset);
        }
        if (hardware.clients) {
            out_.set(Field::MaxClients, std::to_string(*hardware.clients), offset);
        }
        out_.needs_host_ipc =
            describe(hardware.platform).plugin.mps_needs_host_ipc && hardware.sharing == Sharing::Mps;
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
            const AllocatorDescription* allocator = info ? allocator_of_key(key) : nullptr;
            if (allocator != nullptr && allocator->read_amount == nullptr) {
                out_.obstruct(offset, fmt::format("{}'s {}", allocator->title, key));
            } else if (allocator != nullptr && !amount) {
                out_.set(Field::Allocator, spec::allocators[allocator->choice.value_or(spec::Allocator())],
                         offset);
                out_.obstruct(offset, fmt::format("{} of {}", quote(entry->value.text()), key));
            } else if (allocator != nullptr) {
                allocator->read_amount(reading_, key, amount.value_or(Quantity()).units(), offset, out_);
            } else if (out_.get(Field::Quantity).is_set()) {
                out_.obstruct(offset, "a second kind of accelerator, " + key);
                out_.count = {};
            } else if (amount != Quantity()) {
                out_.set(Field::Quantity,
                         amount && amount->is_whole() ? std::to_string(amount->units()) : entry->value.text(),
                         offset);
                out_.count_key = entry->key;
                out_.count = entry->value;
                read_key(key, info, entry->offset);
            }
        }
    }

    void read_key(const std::string& key, const std::optional<catalog::KeyInfo>& info, Offset offset) {
        if (!info || (!info->is_nvidia() &&
                      (!out_.get(Field::Gpu).is_set() || info->unit == catalog::KeyUnit::Cores))) {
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

    /// Boards that are just those with the partition are no choice: the partition says as much.
    Strings chosen_boards() const {
        const std::string& partition = out_.get(Field::Partition).text();
        if (partition.empty() || reading_.stated.has(Field::Partition)) {
            return out_.boards;
        }
        Strings chosen;
        for (const std::string& board : out_.boards) {
            const catalog::Model* model = reading_.catalog.find(board);
            const auto is_left_out = [&](const catalog::Product& product) {
                return product.mig != catalog::MigCard::None &&
                       catalog::mig_table(product.mig)->find(partition) != nullptr &&
                       !is_among(product.name, out_.boards);
            };
            const bool is_whole = model != nullptr && model->has_profile(partition) &&
                                  std::ranges::none_of(model->products, is_left_out);
            append_unique(chosen, is_whole ? model->name : board);
        }
        return chosen;
    }

    void settle_models() {
        const spec::Settings& stated = reading_.stated;
        // A machine that takes its GPUs as attachments tells no model.
        const bool machine_tells =
            stated.has(Field::Machine) && !catalog::platform_of_attachable(stated.text(Field::Machine));
        if (stated.has(Field::MinGpuMemory) || machine_tells) {
            out_.drop(Field::Gpu);
        } else if (!out_.boards.empty() && out_.get(Field::Gpu).is_set()) {
            out_.set(Field::Gpu, join(chosen_boards(), ","), out_.get(Field::Gpu).offset());
        }
    }

    /// The finer settings of the old cluster hold unless a new one is named, or a whole target is.
    [[nodiscard]] bool leaves_cluster() const {
        const spec::Settings& stated = reading_.stated;
        const auto differs = [&](Field field, std::string_view unshown) {
            const Node& shown = out_.get(field);
            return stated.has(field) && stated.text(field) != (shown.is_set() ? shown.text() : unshown);
        };
        return (stated.has(Field::Platform) && stated.has(Field::Allocator)) ||
               differs(Field::Platform, catalog::platforms[Platform::Generic]) ||
               differs(Field::Allocator, spec::allocators[spec::Allocator::DevicePlugin]);
    }

    /// Drops what was read where a stated setting makes it meaningless, and not just overridden.
    void give_way() {
        const spec::Settings& stated = reading_.stated;
        const catalog::Model* old_model = reading_.catalog.find(out_.get(Field::Gpu).text());
        if (reading_.replaces_model() || stated.has(Field::Partition) ||
            out_.get(Field::Key).text() == stated.text(Field::DefaultKey)) {
            out_.drop(Field::Key);
        }
        if (old_model != nullptr && old_model->partitioning() == Partitioning::Topology &&
            (stated.has(Field::Partition) || contains(stated.text(Field::Gpu), ":") ||
             stated.has(Field::Quantity))) {
            out_.drop(stated.has(Field::Partition) ? Field::Quantity : Field::Partition);
        }
        const std::string gpu = stated.text(Field::Gpu);
        const catalog::Model* new_model = reading_.catalog.find(gpu.substr(0, gpu.find_first_of(",:")));
        if (new_model != nullptr && new_model->partitioning() == Partitioning::Topology &&
            stated.has(Field::Partition)) {
            out_.drop(Field::Quantity);
        }
        const auto new_key = catalog::describe_key(stated.text(Field::Key));
        if ((old_model != nullptr && new_model != nullptr && old_model->vendor != new_model->vendor &&
             !old_model->is_nvidia()) ||
            (new_key && !new_key->partition.empty())) {
            out_.drop(Field::Partition);
        }
        settle_models();
        if (out_.has_open_count() || contains(gpu, ":")) {
            out_.drop(Field::Quantity);
        }
        if (stated.text(Field::Sharing) == "none") {
            out_.drop(Field::GpuMemory);
            out_.drop(Field::GpuCores);
        }
        if (stated.has(Field::MaxClients)) {
            out_.drop(Field::GpuMemory);
        }
        if (stated.has(Field::From)) {
            out_.set(Field::Platform, stated.text(Field::From), out_.request.offset());
        }
        if (leaves_cluster()) {
            for (const Field field :
                 {Field::MigStrategy, Field::RenameShared, Field::GpuLabel, Field::KubeVersion}) {
                out_.drop(field);
            }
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

void ReadBack::add_boards(const catalog::Model& model, const Strings& products) {
    const bool is_whole = products.empty() || products.size() == model.products.size();
    for (const std::string& name : is_whole ? Strings{model.name} : products) {
        append_unique(boards, name);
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
           stated.has(Field::Machine) || stated.has(Field::MinGpuMemory);
}

bool Reading::states_count() const {
    return stated.has(Field::Quantity) || stated.has(Field::Resource) ||
           contains(stated.text(Field::Gpu), ":");
}

bool Reading::concerns_accelerators() const {
    return replaces_model() || spec::mentions_accelerator(stated) || stated.has(Field::Distinct) ||
           std::ranges::any_of(spec::fields(), [&](const spec::FieldInfo& row) {
               return row.group == spec::Group::Target && stated.has(row.field);
           });
}

bool Reading::is_for_gpus(const kube::DeviceRequest& request) const {
    return is_gpu_class(request.device_class) ||
           (stated.has(Field::Key) && request.device_class == stated.text(Field::Key));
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
            const std::string_view name = alternatives.front().name;
            const std::string_view used = use["request"].text();
            return is_for_gpus(alternatives.front()) &&
                   (used.empty() || used.substr(0, used.find('/')) == name.substr(0, name.find('/')));
        };
        const bool has_key = std::ranges::any_of(container.amounts(), [&](const document::Entry* entry) {
            return is_accelerator_key(entry->key);
        });
        if (found != claims.end() ? std::ranges::any_of(found->second.requests, wants_gpu)
                                  : is_gpu_class(key.name) || is_gpu_class(use["name"].text()) ||
                                        (uses.size() == 1 && !has_key && !takes_share(pod, container))) {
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
    return std::ranges::any_of(container.amounts(), is_ask) || takes_share(pod, container) ||
           !gpu_claims(pod, container, namespace_name).empty();
}

ReadBack Reading::read(const kube::PodView& pod, const kube::Container& container,
                       const std::string& namespace_name) const {
    return Reader(*this, pod, container).read(namespace_name);
}

}  // namespace gpuspec::platform
