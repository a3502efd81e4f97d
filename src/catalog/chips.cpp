#include "gpuspec/catalog/chips.hpp"

namespace gpuspec::catalog {
namespace {

// Sources: the instance type reference of aws/karpenter-provider-aws, and AWS Neuron's guide to logical
// cores.
constexpr std::pair<std::string_view, NeuronCores> neuron_rows[] = {
    {"Inf1", {4, 4}}, {"Inf2", {2, 2}}, {"Trn1", {2, 2}}, {"Trn1n", {2, 2}}, {"Trn2", {8, 4}}};

constexpr std::string_view rack_models[] = {"GB200", "GB300"};

}  // namespace

std::optional<NeuronCores> neuron_cores(const Model& model) {
    for (const auto& [name, cores] : neuron_rows) {
        if (model.name == name) {
            return cores;
        }
    }
    return std::nullopt;
}

bool has_rack_nvlink(const Model& model) {
    return is_among(model.name, rack_models);
}

}  // namespace gpuspec::catalog
