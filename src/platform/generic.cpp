// A cluster whose nodes carry the vendors' own labels.
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

constexpr std::string_view amd_product_label = "amd.com/gpu.product-name";
constexpr std::string_view amd_device_label = "amd.com/gpu.device-id";
constexpr std::string_view intel_product_label = "gpu.intel.com/product";

template <Vendor Maker>
Strings product_values(const catalog::Model& model) {
    Strings values;
    if (model.vendor == Maker) {
        for (const catalog::Product& product : model.products) {
            values.push_back(catalog::product_in_label(product.name));
        }
    }
    return values;
}

Strings device_id_values(const catalog::Model& model) {
    return model.device_ids;
}

Strings machine_values(const catalog::Model& model) {
    Strings names;
    for (const catalog::Machine& machine : catalog::machines()) {
        if (machine.model == model.name && machine.divisor == 1) {
            names.emplace_back(machine.name);
        }
    }
    return names;
}

Cure cure_product(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog) {
    const std::string_view bare = bare_product(value);
    const catalog::Model* model = catalog.find(bare);
    if (model == nullptr) {
        return cure_typo(label, bare, catalog);
    }
    // Older drivers left out the maker's name, or doubled it.
    const bool may_be_older = std::ranges::any_of(model->products, [&](const catalog::Product& product) {
        const std::string real = catalog::product_in_label(product.name);
        return bare == "NVIDIA-" + real ||
               (real == "NVIDIA-" + std::string(bare) && std::ranges::count(bare, '-') > 1);
    });
    return may_be_older ? Cure() : cure_spelling(label, *model);
}

Cure cure_strategy(const NodeLabel& /*label*/, const std::string& value,
                   const catalog::Catalog& /*catalog*/) {
    return cure_word(value, {"single", "mixed", "none"});
}

Cure cure_family(const NodeLabel& /*label*/, const std::string& value, const catalog::Catalog& /*catalog*/) {
    return value == to_lower(value) ? Cure() : "write " + to_lower(value);
}

Cure cure_memory(const NodeLabel& /*label*/, const std::string& value, const catalog::Catalog& /*catalog*/) {
    return parse_integer(value) ? Cure() : "write the MiB as a plain number";
}

constexpr NodeLabel node_labels[] = {
    {product_label, LabelRole::Model, product_values<Vendor::Nvidia>, cure_product, true, true},
    {.key = gpu_present_label, .role = LabelRole::Marker, .is_suggested = true},
    {.key = gpu_memory_label, .role = LabelRole::Detail, .cure = cure_memory, .is_suggested = true},
    {.key = "nvidia.com/gpu.family", .role = LabelRole::Detail, .cure = cure_family},
    {.key = gpu_count_label, .role = LabelRole::Count, .cure = cure_number},
    {.key = strategy_label, .role = LabelRole::Marker, .cure = cure_strategy},
    {mig_capable_label, LabelRole::Marker},
    {"nvidia.com/mps.capable", LabelRole::Marker},
    {kube::instance_type_label, LabelRole::Machine, machine_values, cure_machine, false, true},
    {"beta.kubernetes.io/instance-type", LabelRole::Machine, machine_values, cure_machine, false, true},
    {amd_product_label, LabelRole::Model, product_values<Vendor::Amd>},
    {amd_device_label, LabelRole::Model, device_id_values},
    {mode_label, LabelRole::Partition},
    {intel_product_label, LabelRole::Model, product_values<Vendor::Intel>},
};
constexpr std::string_view hardware_prefixes[] = {"nvidia.com/gpu.", "nvidia.com/mig", "nvidia.com/mps.",
                                                  "amd.com/gpu.", mode_label};

/// NVIDIA's product label also tells how the GPU is cut and shared, so the plugin's file selects by it.
constexpr std::array vendor_labels{amd_product_label, amd_device_label, intel_product_label};

bool offers(const catalog::Model& model) {
    return !model.is_nvidia() || !model.products.empty();
}

/// A labeller may publish any of its labels, so each is an alternative.
kube::Terms select_models(const spec::Request& request) {
    const catalog::Models& models = request.models;
    if (const catalog::VendorRow& vendor = describe(models.front()->vendor);
        vendor.cloud && !vendor.needs_managed_nodes) {
        return select_machines(*vendor.cloud, request);
    }
    kube::Terms terms;
    for (const std::string_view label : vendor_labels) {
        Strings values;
        for (const catalog::Model* model : models) {
            for (const std::string& value : find_label(label)->values(*model)) {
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
    for (const kube::Term& term : select_models(pool.hardware)) {
        labels.emplace(term.front().key, term.front().values.front());
    }
}

}  // namespace

extern const Description generic{.summary = "Any cluster with the vendor's own node labels",
                                 .plugin = nvidia_plugin,
                                 .is_cloud = false,
                                 .taint_value = "present",
                                 .model_label = product_label,
                                 .labels = node_labels,
                                 .hardware_prefixes = hardware_prefixes,
                                 .offers = offers,
                                 .select_models = select_models,
                                 .names_model = names_known_machine,
                                 .label_node = label_node};

}  // namespace gpuspec::platform
