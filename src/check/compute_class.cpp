// The priorities of GKE's ComputeClass that ask for GPUs or TPUs.
#include <bit>
#include <set>

#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/catalog/gke_families.hpp"
#include "gpuspec/catalog/tpu.hpp"
#include "gpuspec/platform/gke.hpp"
#include "partitions.hpp"

namespace gpuspec::check {
namespace {

const Rule impossible_compute_class({
    .name = "impossible-compute-class",
    .summary = "A priority of a ComputeClass describes a node that GKE cannot make",
    .explanation = "Its accelerator type is misspelt, or does not come in that count or on that machine. A "
                   "count is exact, and for one node. A smaller count that the catalog lacks is a warning, "
                   "since GKE may have gained such a machine.",
    .source = "GKE's ComputeClass API and its cluster autoscaler",
    .failing = "apiVersion: cloud.google.com/v1\n"
               "kind: ComputeClass\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  priorities:\n"
               "  - machineFamily: g2\n"
               "    gpu: {type: nvidia-l4, count: 1, gpuSharing: {sharingStrategy: time-sharing, "
               "maxSharedClientsPerGPU: 2}}\n",
    .passing = "apiVersion: cloud.google.com/v1\n"
               "kind: ComputeClass\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  priorities:\n"
               "  - machineFamily: g2\n"
               "    gpu: {type: nvidia-l4, count: 1, gpuSharing: {sharingStrategy: TIME_SHARING, "
               "maxSharedClientsPerGPU: 2}}\n",
    .fix = "Corrects the case and punctuation of a sharing strategy or a driver version.",
});

/// The `gpu` or the `tpu` of one priority.
class Accelerator {
public:
    Accelerator(const Context& context, const Node& priority, const Node& fields, std::string_view label)
        : context_(context),
          priority_(priority),
          fields_(fields),
          label_(label),
          type_(fields["type"].text()) {
        const catalog::Machine* named = catalog::find_machine(priority["machineType"].text());
        machine_ = named != nullptr && named->platform == Platform::Gke ? named : nullptr;
        // A machine with accelerators built in implies their type.
        if (type_.empty() && machine_ != nullptr) {
            type_ = type_of(*machine_);
        }
        models_ = platform::read_label(label_, type_, context.catalog).models;
    }

    void check() const {
        check_type();
        if (!models_.empty() && check_machine() && check_count() && label_ == platform::gke_tpu_label) {
            check_topology();
        }
        check_settings();
    }

private:
    void report(const Node& at, std::string message, std::string help,
                Severity severity = Severity::Error) const {
        context_.report(impossible_compute_class, severity, at.offset(), std::move(message), std::move(help));
    }

    [[nodiscard]] std::string type_of(const catalog::Machine& machine) const {
        return gke_type_of(*context_.catalog.find(machine.model), machine);
    }

    /// Those with the type built in, and those that take it as an attachment.
    [[nodiscard]] std::vector<catalog::Machine> machines() const {
        const std::string& model = models_.front()->name;
        std::vector<catalog::Machine> found;
        std::ranges::copy_if(
            catalog::machines(), std::back_inserter(found), [&](const catalog::Machine& each) {
                return each.platform == Platform::Gke && each.model == model && type_of(each) == type_;
            });
        for (const int count : catalog::device_counts(Platform::Gke, model)) {
            std::ranges::copy(catalog::attachable_machines(model, count), std::back_inserter(found));
        }
        return found;
    }

    /// 0 unless it is stated.
    [[nodiscard]] std::int64_t count() const { return fields_["count"].integer().value_or(0); }

    void check_type() const {
        const Node& type = fields_["type"];
        if (type.text().empty() || !models_.empty() || context_.is_opaque_label("gpu", type)) {
            return;
        }
        const bool is_tpu = label_ == platform::gke_tpu_label;
        const std::string message =
            fmt::format("GKE has no {} type {}", is_tpu ? "TPU" : "GPU", quote(type_));
        if (!platform::read_label(is_tpu ? platform::gke_model_label : platform::gke_tpu_label, type_,
                                  context_.catalog)
                 .models.empty()) {
            report(type, message, fmt::format("move it under {}", is_tpu ? "gpu" : "tpu"));
        } else if (auto cure = platform::cure_label_value(std::string(label_), type_, context_.catalog)) {
            report(type, message, std::move(*cure));
        } else if (!type_.starts_with(is_tpu ? "tpu" : "nvidia-")) {
            report(type, quote(type_) + " looks like none of GKE's types",
                   fmt::format("write it as in {}", is_tpu ? "tpu-v6e-slice" : "nvidia-l4"),
                   Severity::Warning);
        }
    }

    /// This and the next return whether they found nothing.
    [[nodiscard]] bool check_machine() const {
        const Node& named = priority_[priority_.has("machineType") ? "machineType" : "machineFamily"];
        const std::string_view family = catalog::gke_family_name(named.text());
        Strings families;
        for (const catalog::Machine& each : machines()) {
            append_unique(families, std::string(catalog::gke_family_name(each.name)));
        }
        if (const catalog::Machine* other = catalog::find_machine(named.text());
            other != nullptr && other->platform != Platform::Gke) {
            report(
                named,
                fmt::format("{} is a machine of {}", other->name, catalog::platform_titles[other->platform]),
                fmt::format("name one of the family {}", enumerate(families)));
            return false;
        }
        if (machine_ != nullptr && type_of(*machine_) != type_) {
            report(named, fmt::format("{} has {}, not {}", machine_->name, type_of(*machine_), type_),
                   "leave the type out, or name a machine that has it");
            return false;
        }
        const bool is_known_family =
            catalog::platform_of_attachable(std::string(family) + "-") ||
            std::ranges::any_of(catalog::machines(), [&](const catalog::Machine& each) {
                return each.platform == Platform::Gke && catalog::gke_family_name(each.name) == family;
            });
        if (is_known_family && !families.empty() && !is_among(family, families)) {
            report(named, fmt::format("the family {} has no {}", family, type_),
                   fmt::format("that comes with the family {}", enumerate(families)));
            return false;
        }
        return true;
    }

    [[nodiscard]] bool check_count() const {
        if (count() < 1) {
            return true;
        }
        if (machine_ != nullptr) {
            if (count() != machine_->count) {
                report(
                    fields_["count"],
                    fmt::format("{} has {} of {}, not {}", machine_->name, machine_->count, type_, count()),
                    fmt::format("write {}, or name another machine", machine_->count));
            }
            return count() == machine_->count;
        }
        std::set<std::int64_t> counts;
        for (const catalog::Machine& each : machines()) {
            counts.insert(each.count);
        }
        if (counts.empty() || counts.contains(count())) {
            check_attachment();
            return true;
        }
        Strings words;
        std::ranges::transform(counts, std::back_inserter(words),
                               [](std::int64_t each) { return std::to_string(each); });
        const bool may_be_new =
            count() < *counts.rbegin() && std::has_single_bit(static_cast<std::uint64_t>(count()));
        report(fields_["count"],
               fmt::format("no {}machine has {} of {}", may_be_new ? "known " : "", count(), type_),
               fmt::format("the count is that of one node: write {}", enumerate(words)),
               may_be_new ? Severity::Warning : Severity::Error);
        return false;
    }

    /// A larger N1 machine needs more GPUs.
    void check_attachment() const {
        const Node& named = priority_["machineType"];
        Strings counts;
        for (const catalog::Machine& each : machines()) {
            if (each.name == named.text()) {
                counts.push_back(std::to_string(each.count));
            }
        }
        if (!counts.empty() && !is_among(std::to_string(count()), counts)) {
            report(named,
                   fmt::format("{} takes {} of {}, not {}", named.text(), enumerate(counts), type_, count()),
                   "change the count, or name a smaller machine");
        }
    }

    void check_topology() const {
        const Node& topology = fields_["topology"];
        if (topology.text().empty() || context_.is_opaque_name(topology)) {
            return;
        }
        const std::vector<catalog::TpuSlice> slices = catalog::tpu_slices(*models_.front(), topology.text());
        const std::int64_t chips = machine_ != nullptr ? machine_->count : count();
        if (const auto fault = topology_fault(models_, topology.text(), topology.offset())) {
            fault->report(context_);
        } else if (chips > 0 && !slices.empty() &&
                   std::ranges::count(slices, chips, &catalog::TpuSlice::chips_per_host) == 0) {
            const catalog::TpuSlice& usual = slices.front();
            report(topology,
                   fmt::format("a host of a {} slice has {}, not {}", topology.text(),
                               count_of(usual.chips_per_host, "chip"), chips),
                   fmt::format("write count: {}, or another topology", usual.chips_per_host),
                   chips > usual.chips_per_host * usual.hosts ? Severity::Error : Severity::Warning);
        }
    }

    void check_word(const Node& value, std::string_view what, const Strings& words) const {
        if (value.is_set() && !is_among(value.text(), words) && !context_.is_opaque(value)) {
            context_.report(impossible_compute_class, value.offset(),
                            fmt::format("{} is no {} of a ComputeClass", quote(value.text()), what),
                            "write " + enumerate(words), respell_word(value, words));
        }
    }

    void check_settings() const {
        const Node& sharing = fields_["gpuSharing"];
        check_word(fields_["driverVersion"], "driverVersion", platform::gke_driver_words.all());
        check_word(sharing["sharingStrategy"], "sharingStrategy", {"TIME_SHARING", "MPS"});
        if (const Node& clients = sharing["maxSharedClientsPerGPU"];
            clients.integer() > platform::gke_most_clients) {
            report(clients,
                   fmt::format("GKE shares a GPU among at most {} clients", platform::gke_most_clients),
                   "write fewer");
        }
        if (const Node& size = sharing["gpuPartitionSize"];
            !size.text().empty() && !context_.is_opaque_name(size)) {
            check_partition(size);
        }
    }

    void check_partition(const Node& size) const {
        const auto name = catalog::ProfileName::parse(size.text());
        if (!name) {
            report(size, quote(size.text()) + " is no MIG profile", "write it as in 1g.5gb");
            return;
        }
        const std::string profile = name->to_string();
        if (models_.empty() || name->compute_instance != name->slices) {
            return;
        }
        if (const auto fault = profile_fault(context_, models_, profile, size.offset())) {
            fault->report(context_);
        } else if (auto objection = platform::object_to_cut(Platform::Gke, *models_.front(), profile)) {
            context_.report(platform::unavailable_hardware, size.offset(), std::move(objection->message),
                            std::move(objection->help));
        }
    }

    const Context& context_;
    const Node& priority_;
    const Node& fields_;
    std::string_view label_;  ///< The node label whose values are the types.
    std::string type_;
    const catalog::Machine* machine_ = nullptr;
    catalog::Models models_;
};

}  // namespace

void check_compute_class(const Context& context) {
    if (!kube::is_kind(context.object, "cloud.google.com", "ComputeClass")) {
        return;
    }
    for (const Node& priority : context.object["spec"]["priorities"].items()) {
        for (const auto& [field, label] :
             {std::pair{"gpu", platform::gke_model_label}, {"tpu", platform::gke_tpu_label}}) {
            if (priority[field].is_map()) {
                Accelerator(context, priority, priority[field], label).check();
            }
        }
    }
}

}  // namespace gpuspec::check
