#include "gpuspec/spec/request.hpp"

#include <fmt/core.h>

#include "gpu_memory.hpp"
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"
#include "partition.hpp"

namespace gpuspec::spec {
namespace {

using catalog::Vendor;

/// 0 after a fault.
std::int64_t read_count(Faults& faults, const Value& value, std::string_view text) {
    const auto amount = Quantity::parse(text);
    if (amount && !amount->is_whole() && !amount->is_negative()) {
        faults.add(invalid_setting, value,
                   fmt::format("{} asks for part of a device, but counts are whole numbers", value.shown()),
                   fmt::format("a part of a GPU takes sharing ({}) or a partition ({})",
                               faults.spell(Field::Sharing, "time-slicing"), faults.spell(Field::Partition)));
        return 0;
    }
    return read_integer(faults, value, text, {}).value_or(0);
}

void read_models(Faults& faults, const catalog::Catalog& catalog, Request& request) {
    const Value value = faults.settings().find(Field::Gpu);
    if (!value) {
        return;
    }
    const std::string_view names = std::string_view(value->text()).substr(0, value->text().rfind(':'));
    if (trim(names).empty()) {
        faults.add(invalid_setting, value, value.shown() + " names no model",
                   "name one, or leave it out for any NVIDIA GPU");
    }
    for (const std::string_view name : split(trim(names), ',')) {
        const catalog::Model* model = catalog.find(trim(name));
        if (to_lower(trim(name)) == "any") {
            continue;
        }
        if (model == nullptr) {
            const std::string otherwise =
                parse_integer(name)
                    ? "a count alone goes in " + faults.spell(Field::Quantity, name)
                    : "see 'gpuspec list-resources gpus'; a config file adds models under accelerators";
            faults.add(unknown_name, value, "unknown accelerator " + quote(name),
                       did_you_mean(trim(name), catalog.names(), otherwise));
        } else if (!request.models.empty() && model->key != request.models.front()->key) {
            faults.add(conflicting_settings, value,
                       fmt::format("the {} and the {} have different resource keys",
                                   request.models.front()->name, model->name),
                       "list models of one vendor");
        } else {
            append_unique(request.models, model);
            request.boards.add(*model, trim(name));
        }
    }
}

/// The strongest layer with a count in either place decides.
void read_device_count(Faults& faults, Request& request) {
    const Value plain = faults.settings().find(Field::Quantity);
    std::int64_t count = plain ? read_count(faults, plain, plain->text()) : 0;
    for (const Value& gpu : faults.settings().find_all(Field::Gpu)) {
        const auto colon = gpu->text().rfind(':');
        if (colon == std::string::npos || (plain && plain.layer->rank < gpu.layer->rank)) {
            continue;
        }
        const auto suffix = read_count(faults, gpu, std::string_view(gpu->text()).substr(colon + 1));
        if (suffix > 0 && count > 0 && plain.layer == gpu.layer && suffix != count) {
            faults.add(conflicting_settings, plain,
                       fmt::format("{} disagrees with {}", plain.shown(), gpu.shown()),
                       "give the count once");
        }
        count = suffix;
        break;
    }
    request.quantity = std::max<std::int64_t>(count, 1);
    request.quantity_is_stated = count > 0;
}

void read_machine(Faults& faults, const catalog::Catalog& catalog, Request& request) {
    request.machine_type = read_name(faults, Field::Machine, label_value_fault);
    if (request.machine_type.empty()) {
        return;
    }
    const catalog::Machine* machine = catalog::find_machine(request.machine_type);
    if (machine == nullptr) {
        return;
    }
    request.machine = *machine;
    const catalog::Model* own = catalog.find(machine->model);
    // The Trn1n is a Trn1 with a faster network.
    const auto is_its_chip = [&](const catalog::Model* model) {
        return model == own || (own->vendor == Vendor::Neuron && !own->karpenter.empty() &&
                                model->karpenter == own->karpenter);
    };
    if (!request.models.empty() && std::ranges::none_of(request.models, is_its_chip)) {
        faults.add(conflicting_settings, Field::Gpu,
                   fmt::format("the machine {} has the {}, not the {}", machine->name, own->name,
                               request.model_text()),
                   "leave the model out, or choose another machine");
    }
    request.models = {own};
    if (!request.boards.takes(*own, *machine)) {
        const std::string board =
            request.boards.names_gke_type(*own) && machine->platform == catalog::Platform::Gke
                ? gke_type_of(*own, *machine)
                : board_of(*own, *machine)->name;
        faults.add(
            conflicting_settings, Field::Gpu,
            fmt::format("the machine {} has the {}, not the {}", machine->name, board, request.model_text()),
            fmt::format("use {}, or choose another machine", faults.spell(Field::Gpu, own->name)));
    }
}

void read_sharing(Faults& faults, Request& request, Subject subject) {
    const Settings& settings = faults.settings();
    const Value value = settings.find(Field::Sharing);
    const Value clients = settings.find(Field::MaxClients);
    const auto key = catalog::describe_key(request.key);
    if (!value) {
        request.sharing = clients || (key && key->is_shared) ? Sharing::TimeSlicing : Sharing::None;
    } else if (replace_all(to_lower(value->text()), "_", "-") == "time-sharing") {
        request.sharing = Sharing::TimeSlicing;
    } else {
        request.sharing = read_choice(faults, Field::Sharing, sharings).value_or(Sharing::TimeSlicing);
    }
    if (clients && !request.is_shared() && clients.layer->rank <= value.layer->rank) {
        faults.add(conflicting_settings, clients,
                   fmt::format("{} needs sharing, but {} is none", clients.name(), value.name()),
                   "choose time-slicing or mps, or leave the client count out");
    } else if (clients && request.is_shared() && subject == Subject::Container) {
        if (!clients->is_scalar() || clients->text().find_first_of(",=") != std::string::npos) {
            faults.add(invalid_setting, clients,
                       "a client count for each GPU or profile describes a pool, not a container",
                       "give one number here");
        } else {
            request.max_clients = read_integer(faults, Field::MaxClients, {1, 1000});
        }
    }
    request.gpu_memory = read_gpu_memory(faults, Field::GpuMemory);
    if (const Value cores = settings.find(Field::GpuCores)) {
        const std::string_view text = cores->text();
        request.gpu_cores = read_integer(
            faults, cores, text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)), {1, 100});
    }
    request.distinct = settings.is_on(Field::Distinct);
}

std::optional<Quantity> read_size(Faults& faults, const Value& value, std::string_view text) {
    const auto size = read_quantity(faults, value, text);
    if (size && value.field != Field::Cpu && text.ends_with('m')) {
        faults.add(invalid_setting, value, value.shown() + " is in thousandths of a byte",
                   quantity_cure(text));
        return std::nullopt;
    }
    return size;
}

std::optional<Amount> read_amount(Faults& faults, Field field) {
    const Value value = faults.settings().find(field);
    if (!value) {
        return std::nullopt;
    }
    const std::string_view text = value->text();
    const auto colon = text.find(':');
    const auto request = read_size(faults, value, text.substr(0, colon));
    const auto limit =
        colon == std::string_view::npos ? request : read_size(faults, value, text.substr(colon + 1));
    if (request && limit && *request > *limit) {
        faults.add(invalid_setting, value, value.shown() + " has a request above its limit",
                   "write REQUEST:LIMIT, the smaller first");
    }
    return request && limit ? std::optional(Amount{*request, *limit}) : std::nullopt;
}

void read_host_resources(Faults& faults, Request& request) {
    request.cpu = read_amount(faults, Field::Cpu);
    request.memory = read_amount(faults, Field::Memory);
    request.disk = read_amount(faults, Field::Disk);
    if (const Value shm = faults.settings().find(Field::Shm)) {
        request.shm =
            SharedMemory{shm->text() == "auto" ? std::nullopt : read_size(faults, shm, shm->text())};
    }
    if (request.shm && request.shm->limit && request.memory && *request.shm->limit > request.memory->limit) {
        faults.warn(conflicting_settings, Field::Shm,
                    fmt::format("/dev/shm may grow to {}, but its files count against the memory limit of {}",
                                request.shm->limit->to_string(), request.memory->limit.to_string()),
                    fmt::format("give less, or raise {}", faults.spell(Field::Memory)));
    }
    for (const Pair& pair : read_pairs(faults, Field::Devices)) {
        const auto count = read_integer(faults, pair.value, pair.text, {0});
        if (check_name(faults, pair.value, pair.key, extended_resource_fault) && count && *count > 0) {
            request.devices.push_back({pair.key, *count});
        }
    }
}

}  // namespace

std::string Fraction::to_string() const {
    return denominator == 1 ? std::to_string(numerator) : fmt::format("{}/{}", numerator, denominator);
}

std::string Request::model_text() const {
    if (is_any_model && min_gpu_memory) {
        return "NVIDIA GPU of at least " + min_gpu_memory->to_string();
    }
    Strings names;
    for (const catalog::Model* model : models) {
        names.push_back(boards.name(*model));
    }
    if (!names.empty()) {
        return enumerate(names);
    }
    return is_nvidia() ? "NVIDIA GPU" : "device";
}

std::string Request::default_name() const {
    // Room for the suffixes of pods, nodes and claim templates.
    constexpr std::size_t longest = 52;
    const std::string model_names =
        models.empty() || is_any_model ? "gpu" : join(catalog::names_of(models), "-");
    const std::string words = resource ? resource->name : model_names + "-" + partition;
    const std::string label = to_dns_label(words.substr(0, longest));
    return label.empty() ? "gpu" : label;
}

bool mentions_accelerator(const Settings& settings) {
    constexpr std::array named_by{Field::Gpu,       Field::Quantity, Field::Partition,
                                  Field::Key,       Field::Sharing,  Field::MaxClients,
                                  Field::GpuMemory, Field::GpuCores, Field::MinGpuMemory};
    return std::any_of(named_by.begin(), named_by.end(), [&](Field field) { return settings.has(field); });
}

Request read_request(Faults& faults, const catalog::Catalog& catalog, Subject subject) {
    Request request;
    read_models(faults, catalog, request);
    const bool models_failed = faults.failed(Field::Gpu);
    read_machine(faults, catalog, request);
    read_device_count(faults, request);
    if (const Value key = faults.settings().find(Field::Key)) {
        // Whether it must be a resource key or a device class depends on the allocator.
        request.key = key->text();
        check_name(faults, key, request.key,
                   contains(request.key, "/") ? extended_resource_fault : dns_subdomain_fault);
    }
    const auto key = catalog::describe_key(request.key);
    if (!request.models.empty()) {
        request.vendor = request.models.front()->vendor;
    } else if (key) {
        request.vendor = key->vendor;
    } else if (request.key.empty() || contains(request.key, "nvidia.com")) {
        request.vendor = Vendor::Nvidia;
    }
    if (!models_failed) {
        read_partition(faults, catalog, request);
        read_min_gpu_memory(faults, catalog, request);
    }
    read_sharing(faults, request, subject);
    read_host_resources(faults, request);
    return request;
}

}  // namespace gpuspec::spec
