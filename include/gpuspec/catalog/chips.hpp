#pragma once

#include "gpuspec/catalog/accelerators.hpp"

// What is inside a chip, and how it is wired to others.
namespace gpuspec::catalog {

struct NeuronCores {
    int physical = 0;
    int logical = 0;  ///< As its runtime shows them by default. A training job has one process for each.
};

/// Nothing for a model that is not Neuron's, or that no source describes.
std::optional<NeuronCores> neuron_cores(const Model& model);

/// Whether NVLink joins such GPUs across the nodes of a rack.
bool has_rack_nvlink(const Model& model);

}  // namespace gpuspec::catalog
