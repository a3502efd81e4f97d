// A cluster whose nodes carry the vendors' own labels.
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

/// NVIDIA's product label also tells how the GPU is cut and shared, so the plugin's file selects by it.
constexpr std::array vendor_labels{amd_product_label, amd_device_label, intel_product_label};

bool offers(const catalog::Model& model) {
    return model.vendor != Vendor::Nvidia || !model.products.empty();
}

/// A labeller may publish any of its labels, so each is an alternative.
kube::Terms select_models(const catalog::Models& models) {
    if (models.front()->vendor == Vendor::Neuron) {
        return select_machines(Platform::Eks, models);
    }
    kube::Terms terms;
    for (const std::string_view label : vendor_labels) {
        Strings values;
        for (const catalog::Model* model : models) {
            const Strings own = *label_values(label, *model);
            for (const std::string& value : own) {
                append_unique(values, value);
            }
        }
        if (!values.empty()) {
            terms.push_back({{std::string(label), Operator::In, values}});
        }
    }
    return terms;
}

void label_node(const spec::Pool& pool, kube::Labels& labels) {
    if (pool.custom) {
        return;
    }
    for (const kube::Term& term : select_models(pool.hardware.models)) {
        labels.emplace(term.front().key, term.front().values.front());
    }
}

}  // namespace

const Description generic{.summary = "Any cluster with the vendor's own node labels",
                          .model_label = product_label,
                          .is_cloud = false,
                          .taint_value = "present",
                          .offers = offers,
                          .select_models = select_models,
                          .label_node = label_node};

}  // namespace gpuspec::platform
