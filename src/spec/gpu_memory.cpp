// The memory of the devices that a request could get.
#include "gpu_memory.hpp"

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

int divisor_of(const Request& request) {
    return request.machine ? request.machine->divisor : 1;
}

void refuse_memory(Faults& faults, const Request& request, const catalog::Models& candidates) {
    const catalog::Model& largest = **std::ranges::max_element(
        candidates, {}, [&](const catalog::Model* model) { return request.usable_memory_mib(*model); });
    const int most = request.usable_memory_mib(largest);
    const std::string name =
        request.boards.name(largest) + (request.partition.empty() ? "" : "'s " + request.partition);
    const Value value = faults.settings().find(Field::MinGpuMemory);
    if (most == 0) {
        faults.add(conflicting_settings, value, fmt::format("the memory of the {} is not known", name),
                   "leave " + value.name() + " out, or declare the model's memory under accelerators");
        return;
    }
    faults.add(conflicting_settings, value,
               fmt::format("{} is more than the {}Mi that are usable on the {}{}", value.shown(), most, name,
                           candidates.size() > 1 ? ", the largest of them" : ""),
               fmt::format("ask for at most {}Mi, or for a larger GPU", most));
}

}  // namespace

int Request::usable_memory_mib(const catalog::Product& board) const {
    if (partition.empty() || !is_nvidia()) {
        return board.memory_mib / divisor_of(*this) / std::max(catalog::amd_partition_count(partition), 1);
    }
    const catalog::MigTable* table = catalog::mig_table(board.mig);
    const catalog::MigProfile* profile = table != nullptr ? table->find(partition) : nullptr;
    if (profile == nullptr) {
        return 0;
    }
    return profile->memory_mib > 0 ? profile->memory_mib
                                   : board.memory_mib / table->memory_slices * profile->size;
}

int Request::usable_memory_mib(const catalog::Model& model) const {
    if (model.products.empty()) {
        return usable_memory_mib(catalog::Product{.memory_mib = model.largest_memory_mib()});
    }
    int most = 0;
    for (const catalog::Product* board :
         machine ? std::vector{board_of(model, *machine)} : boards.products(model)) {
        most = std::max(most, usable_memory_mib(*board));
    }
    return most;
}

std::optional<Quantity> read_gpu_memory(Faults& faults, Field field) {
    const Value value = faults.settings().find(field);
    const std::optional<Quantity> memory = value ? read_quantity(faults, value, value->text()) : std::nullopt;
    if (memory && *memory < Quantity::of_mib(1)) {
        faults.add(
            invalid_setting, value, value.shown() + " is in bytes, and less than one MiB",
            fmt::format("give a unit, as in {}{}", memory->units(), memory->units() < 1000 ? "Gi" : "Mi"));
        return std::nullopt;
    }
    return memory;
}

void read_min_gpu_memory(Faults& faults, const catalog::Catalog& catalog, Request& request) {
    const std::optional<Quantity> least = read_gpu_memory(faults, Field::MinGpuMemory);
    if (!least || faults.failed(Field::Partition) || faults.failed(Field::Gpu)) {
        return;
    }
    catalog::Models candidates = request.models;
    if (candidates.empty() && !request.is_nvidia()) {
        faults.add(conflicting_settings, Field::MinGpuMemory,
                   "without a model, the least memory chooses among NVIDIA GPUs, and the key is not NVIDIA's",
                   "list the models with " + faults.spell(Field::Gpu));
        return;
    }
    for (const catalog::Model& model : catalog.models()) {
        if (request.models.empty() && model.key == catalog::nvidia_key) {
            candidates.push_back(&model);
        }
    }
    const auto is_short = [&](const auto* device) {
        return request.usable_memory_mib(*device) < least->mib();
    };
    if (std::ranges::all_of(candidates, is_short)) {
        refuse_memory(faults, request, candidates);
        return;
    }
    std::erase_if(candidates, is_short);
    for (const catalog::Model* model : candidates) {
        std::vector<const catalog::Product*> boards = request.boards.products(*model);
        std::erase_if(boards, is_short);
        request.boards.keep(*model, boards);
    }
    request.min_gpu_memory = least;
    request.is_any_model = request.models.empty();
    request.models = std::move(candidates);
}

}  // namespace gpuspec::spec
