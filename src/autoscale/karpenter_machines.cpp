// The machines that a NodePool's requirements leave: those of the catalog, and those that it may lack.
#include "karpenter.hpp"

namespace gpuspec::autoscale {
namespace {

using kube::ValueSets;
using platform::Provisioner;
using platform::ProvisionerRow;

struct KnownMachine {
    const catalog::Machine* machine;
    kube::Labels labels;
    Strings unknown_labels;
};

struct KnownMachines {
    std::vector<KnownMachine> machines;                  ///< The plainest first.
    std::map<std::string, Strings, std::less<>> values;  ///< That they have for each label.

    explicit KnownMachines(const ProvisionerRow& row) {
        for (const catalog::Machine& machine : catalog::machines()) {
            if (machine.platform == row.platform && machine.standing != catalog::Standing::HyperPod) {
                machines.push_back({&machine,
                                    platform::machine_labels(machine, model_of(machine), row.provisioner),
                                    platform::unknown_labels(machine, catalog::built_in(), row.provisioner)});
                for (const auto& [key, value] : machines.back().labels) {
                    append_unique(values[key], value);
                }
            }
        }
        std::ranges::stable_sort(machines, is_plainer,
                                 [](const KnownMachine& known) { return *known.machine; });
    }

    [[nodiscard]] Strings values_of(std::string_view label) const {
        const auto found = values.find(label);
        return found == values.end() ? Strings() : found->second;
    }
};

const KnownMachines& known_machines(const ProvisionerRow& row) {
    static const std::vector<KnownMachines> all(platform::provisioners().begin(),
                                                platform::provisioners().end());
    return all.at(static_cast<std::size_t>(row.provisioner));
}

bool allows(const ValueSets& allowed, const kube::Labels& labels, const Strings& unknown_labels) {
    return std::ranges::all_of(allowed, [&](const auto& set) {
        const auto label = labels.find(set.first);
        return label != labels.end() ? set.second.has(label->second)
                                     : set.second.allows_absence() || is_among(set.first, unknown_labels);
    });
}

Shape known_shape(const KnownMachine& known, const NodeSettings& settings, const ValueSets& allowed) {
    const std::string name(known.machine->name);
    Shape shape = bare_shape(*known.machine);
    shape.node.labels = known.labels;
    for (const std::string& label : known.unknown_labels) {
        const auto set = allowed.find(label);
        if (is_machine_label(settings.provisioner, label)) {
            leave_unknown(shape, label, set != allowed.end() ? set->second : ValueSet());
        }
        if (set != allowed.end() && !set->second.allows_absence()) {
            shape.doubt = "the label " + label + " of " + name + ", which gpuspec's catalog lacks";
        }
    }
    size_shape(*known.machine, settings, shape);
    return shape;
}

/// Makes shapes for what the catalog lacks.
class UnknownMachines {
public:
    UnknownMachines(const NodeSettings& settings, const ValueSets& allowed)
        : settings_(settings),
          row_(settings.provisioner),
          allowed_(allowed),
          known_(known_machines(row_)),
          family_label_(row_.key(is_azure() ? "series" : "family")),
          category_label_(row_.key(is_azure() ? "family" : "category")) {}

    void add_to(std::vector<Shape>& shapes) const {
        const auto types =
            listed(kube::instance_type_label) ? listed(kube::instance_type_label) : listed(row_.key("name"));
        if (types) {
            for (const std::string& type : *types) {
                if (catalog::find_machine(type) == nullptr) {
                    add_named(type, platform::labels_of_name(type, row_.provisioner), shapes);
                }
            }
        } else if (const auto families = listed(family_label_)) {
            for (const std::string& family : *families) {
                if (!is_among(family, known_.values_of(family_label_))) {
                    add_named(family, labels_of_family(family), shapes);
                }
            }
        } else {
            add_unnamed(shapes);
        }
    }

private:
    enum class Devices { None, Any };

    [[nodiscard]] bool is_azure() const { return row_.provisioner == Provisioner::Azure; }

    [[nodiscard]] ValueSet allowed(std::string_view label) const {
        const auto set = allowed_.find(label);
        return set == allowed_.end() ? ValueSet() : set->second;
    }
    [[nodiscard]] std::optional<Strings> listed(std::string_view label) const {
        return allowed(label).values();
    }

    [[nodiscard]] kube::Labels labels_of_family(const std::string& family) const {
        kube::Labels labels = is_azure() ? kube::Labels{{category_label_, family.substr(0, 1)}}
                                         : platform::labels_of_name(family + ".any", row_.provisioner);
        labels.erase(std::string(kube::instance_type_label));
        labels.erase(row_.key("size"));
        labels[family_label_] = family;
        return labels;
    }

    /// Returns whether the requirements allow it.
    bool complete(Shape& shape, Devices devices) const {
        for (const std::string_view name : row_.labels) {
            const bool is_of_device = name.starts_with("gpu-") || name.starts_with("accelerator-");
            if (!shape.node.choices.contains(row_.key(name)) && (!is_of_device || devices == Devices::Any)) {
                leave_unknown(shape, row_.key(name));
            }
        }
        // Azure counts the GPUs of every size.
        if (devices == Devices::None && is_azure()) {
            shape.node.labels[row_.key("gpu-count")] = "0";
        }
        for (const auto& set : allowed_) {
            if (!set.first.starts_with(row_.stem()) && !shape.node.choices.contains(set.first)) {
                leave_unknown(shape, set.first);
            }
        }
        for (auto& [label, values] : shape.node.choices) {
            values.narrow(allowed(label));
            if (values.is_contradictory()) {
                return false;
            }
        }
        shape.node.allocatable[disk_resource] = usable_disk(settings_, unlimited / gib);
        return allows(allowed_, shape.node.labels, shape.unknown_labels) &&
               (devices == Devices::None || add_devices(shape));
    }

    /// Those of each vendor that the labels of the maker and the category leave room for.
    bool add_devices(Shape& shape) const {
        const auto may_have = [&](const std::string& label, const std::string& value) {
            return shape.node.meets(kube::Requirement{label, kube::Operator::In, {value}});
        };
        const std::string* category = shape.node.label(category_label_);
        const Strings stated =
            category != nullptr ? Strings{*category} : listed(category_label_).value_or(Strings());
        const bool is_new_category = std::ranges::any_of(stated, [&](const std::string& each) {
            return may_have_accelerators(row_.platform, each) &&
                   !is_among(each, known_.values_of(category_label_));
        });
        const bool may_have_gpus =
            shape.node.meets(kube::Requirement{row_.key("gpu-count"), kube::Operator::Gt, {"0"}}) &&
            shape.node.meets(kube::Requirement{row_.key("gpu-name"), kube::Operator::Exists});
        const std::string maker_label = row_.key("gpu-manufacturer");
        for (const KnownMachine& known : known_.machines) {
            const auto maker = known.labels.find(maker_label);
            if ((is_new_category ||
                 may_have(category_label_, std::string(kube::value_of(known.labels, category_label_)))) &&
                (maker != known.labels.end() ? may_have_gpus && may_have(maker_label, maker->second)
                                             : allowed(maker_label).allows_absence())) {
                for (const auto& device :
                     platform::expected_devices(*known.machine, model_of(*known.machine))) {
                    shape.node.allocatable[device.first] = unlimited;
                }
            }
        }
        return shape.node.has_accelerators();
    }

    void add_named(const std::string& name, kube::Labels labels, std::vector<Shape>& shapes) const {
        Shape shape = unknown_shape(name);
        labels.emplace(kube::os_label, "linux");
        shape.node.labels = std::move(labels);
        leave_unknown(shape, kube::instance_type_label,
                      ValueSet::any_but(known_.values_of(kube::instance_type_label)));
        if (complete(shape, may_have_accelerators(row_.platform, name) ? Devices::Any : Devices::None)) {
            shapes.push_back(std::move(shape));
        }
    }

    void add_unnamed(std::vector<Shape>& shapes) const {
        Shape plain = unknown_shape("");
        Shape accelerated = plain;
        for (const std::string& label :
             {std::string(kube::instance_type_label), family_label_, category_label_}) {
            leave_unknown(plain, label, ValueSet::any_but(known_.values_of(label)));
        }
        for (const std::string& label : {std::string(kube::instance_type_label), row_.key("name"),
                                         family_label_, row_.key("gpu-name"), row_.key("accelerator-name")}) {
            if (const Strings values = known_.values_of(label); !values.empty()) {
                leave_unknown(accelerated, label, ValueSet::any_but(values));
            }
        }
        if (complete(plain, Devices::None)) {
            shapes.push_back(std::move(plain));
        }
        if (complete(accelerated, Devices::Any)) {
            shapes.push_back(std::move(accelerated));
        }
    }

    const NodeSettings& settings_;
    const ProvisionerRow& row_;
    const ValueSets& allowed_;
    const KnownMachines& known_;
    std::string family_label_;    ///< g6e, or NCads_v4.
    std::string category_label_;  ///< g, or N.
};

}  // namespace

bool is_machine_label(const ProvisionerRow& provisioner, std::string_view label) {
    const std::string_view stem = provisioner.stem();
    const std::string_view name = label.starts_with(stem) ? label.substr(stem.size()) : "";
    return label == kube::instance_type_label || label == kube::arch_label || label == kube::os_label ||
           (is_among(name, provisioner.labels) && name != "tenancy") ||
           (provisioner.provisioner == Provisioner::Azure && label.starts_with("kubernetes.azure.com/sku-"));
}

std::vector<Shape> allowed_shapes(const NodeSettings& settings, const ValueSets& allowed) {
    std::vector<Shape> shapes;
    for (const KnownMachine& known : known_machines(settings.provisioner).machines) {
        if (allows(allowed, known.labels, known.unknown_labels)) {
            shapes.push_back(known_shape(known, settings, allowed));
        }
    }
    UnknownMachines(settings, allowed).add_to(shapes);
    return shapes;
}

}  // namespace gpuspec::autoscale
