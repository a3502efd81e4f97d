// A config file's `accelerators`.
#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/spec/config.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::spec {
namespace {

class AcceleratorReader {
public:
    AcceleratorReader(const Config& config, catalog::Catalog& catalog, Diagnostics& diagnostics)
        : source_(*config.source), catalog_(catalog), diagnostics_(diagnostics) {}

    void declare(const document::Entry& entry) {
        if (!passes(entry.key, entry.offset, "a model's name",
                    label_value_fault(entry.key.empty() ? "-" : replace_all(entry.key, " ", "-")))) {
            return;
        }
        const Node& fields = entry.value;
        catalog::Model& model = catalog_.declare(replace_all(entry.key, " ", "-"));
        read_vendor(fields, model);
        const int memory_mib = read_memory(fields["memory"]);
        model.memory_gb = std::max(model.memory_gb, (memory_mib + 512) / 1024);
        for (const Node& product : fields["products"].items()) {
            add_product(product, memory_mib, model);
        }
        for (const Node& type : fields["gke"].items()) {
            if (passes(type.text(), type.offset(), "an accelerator type", label_value_fault(type.text()))) {
                append_unique(model.gke_types, type.text());
            }
        }
        for (const Node& alias : fields["aliases"].items()) {
            if (const catalog::Model* other = catalog_.find_original(alias.text());
                other != nullptr && other != &model) {
                diagnostics_.push_back(diagnose(duplicate_name, source_.position(alias.offset()),
                                                fmt::format("the alias {} of {} already names the {}",
                                                            quote(alias.text()), model.name, other->name),
                                                "choose another"));
            } else {
                model.aliases.push_back(alias.text());
            }
        }
    }

private:
    void refuse(std::string_view text, Offset offset, std::string_view what, std::string help) {
        diagnostics_.push_back(diagnose(invalid_setting, source_.position(offset),
                                        fmt::format("{} is not valid as {}", quote(text), what),
                                        std::move(help)));
    }

    bool passes(std::string_view text, Offset offset, std::string_view what, NameFault fault) {
        if (fault) {
            refuse(text, offset, what, std::string(*fault));
        }
        return !fault;
    }

    void read_vendor(const Node& fields, catalog::Model& model) {
        if (const Node& word = fields["vendor"]; word.is_set()) {
            if (const auto vendor = catalog::vendors.find(word.text())) {
                model.vendor = *vendor;
                model.key = catalog::describe(*vendor).key;
            } else {
                refuse(word.text(), word.offset(), "a vendor", "use " + enumerate(catalog::vendors.all()));
            }
        }
        if (const Node& key = fields["key"];
            key.is_set() &&
            passes(key.text(), key.offset(), "a resource key", extended_resource_fault(key.text()))) {
            model.key = key.text();
        }
    }

    /// In MiB; 0 if it is not given or not valid.
    int read_memory(const Node& memory) {
        if (!memory.is_set()) {
            return 0;
        }
        const auto amount = Quantity::parse(memory.text());
        if (amount && *amount >= Quantity::of_mib(1) && *amount <= Quantity::of_mib(1 << 30)) {
            return static_cast<int>(amount->mib());
        }
        refuse(memory.text(), memory.offset(), "memory",
               amount ? "give a size with its unit, as in 24Gi" : quantity_cure(memory.text()));
        return 0;
    }

    /// A board of the built-in catalog brings its figures along; a new board of a known model gets its
    /// siblings'.
    void add_product(const Node& name, int memory_mib, catalog::Model& model) {
        const std::string label = catalog::product_in_label(name.text());
        const auto is_same = [&](const catalog::Product& product) {
            return catalog::product_in_label(product.name) == label;
        };
        if (!passes(name.text(), name.offset(), "a product name",
                    label_value_fault(label.empty() ? "-" : label)) ||
            std::any_of(model.products.begin(), model.products.end(), is_same)) {
            return;
        }
        catalog::Product product = model.products.empty() ? catalog::Product() : model.products.front();
        product.name = name.text();
        product.aliases.clear();
        for (const catalog::Model* candidate : catalog_.candidates(name.text())) {
            const catalog::Model& other = *candidate;
            if (const auto known = std::find_if(other.products.begin(), other.products.end(), is_same);
                known != other.products.end()) {
                product = *known;
                product.aliases.clear();
                model.family = other.family;
                model.has_arm_host = other.has_arm_host;
                model.compute_capability = other.compute_capability;
            }
        }
        if (memory_mib > 0) {
            product.memory_mib = memory_mib;
        }
        model.products.push_back(std::move(product));
    }

    const Source& source_;
    catalog::Catalog& catalog_;
    Diagnostics& diagnostics_;
};

}  // namespace

void declare_accelerators(const Config& config, catalog::Catalog& catalog, Diagnostics& diagnostics) {
    AcceleratorReader reader(config, catalog, diagnostics);
    for (const document::Entry& entry : config.root["accelerators"].entries()) {
        reader.declare(entry);
    }
}

}  // namespace gpuspec::spec
