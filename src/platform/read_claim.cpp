#include "read_claim.hpp"

#include <fmt/core.h>

#include "gpuspec/cel/expression.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

class ClaimReader {
public:
    ClaimReader(const Reading& reading, ReadBack& out) : reading_(reading), out_(out) {}

    void read(const Node& entry, const std::string& namespace_name) {
        out_.set(Field::Allocator, "dra", entry.offset());
        const auto found = reading_.claims.find(kube::referenced_claim(entry, namespace_name));
        if (found == reading_.claims.end()) {
            out_.obstruct(entry.offset(), "a claim that is not in the input");
            return;
        }
        const kube::ClaimSpec& claim = found->second;
        const bool is_replaceable = found->first.is_template && !out_.get(Field::Quantity).is_set();
        for (std::size_t index = 0; index < claim.requests.size(); ++index) {
            const kube::DeviceRequest& request = claim.requests[index].front();
            if (!reading_.is_for_gpus(request)) {
                out_.obstruct(request.offset,
                              fmt::format("the claim's request {} for a device of {}", quote(request.name),
                                          request.device_class),
                              Kind::OtherDevice);
            } else if (is_replaceable) {
                out_.claim.requests.push_back(index);
            }
        }
        if (!is_replaceable) {
            out_.obstruct(entry.offset(), found->first.is_template
                                              ? "a second claim on accelerators"
                                              : "a ResourceClaim, which several pods may share");
            out_.count = {};
            out_.claim = {};
            return;
        }
        out_.claim.object = reading_.claim_objects.at(found->first);
        for (const kube::Version version : {kube::first_dra_version, kube::first_counters_version}) {
            if ((*out_.claim.object)["apiVersion"].text() == kube::dra_apis[kube::dra_api_of(version)]) {
                out_.set(Field::KubeVersion, version.to_string(), entry.offset());
            }
        }
        read_requests(claim, entry.offset());
        read_constraints(claim);
        for (std::size_t index = 0; index < claim.config.items().size(); ++index) {
            if (read_config(claim.config.items()[index])) {
                out_.claim.configs.push_back(index);
            }
        }
    }

private:
    using Kind = Obstacle::Kind;

    void read_requests(const kube::ClaimSpec& claim, Offset offset) {
        std::int64_t count = 0;
        for (const std::size_t index : out_.claim.requests) {
            const Node before = out_.request;
            const kube::DeviceRequest& request = claim.requests[index].front();
            read_device_request(request);
            if (claim.requests[index].size() > 1 || !request.count) {
                out_.obstruct(request.offset, "a request with firstAvailable or All");
            } else if (count > 0 && before != out_.request) {
                out_.obstruct(request.offset, "a claim on different kinds of device");
            } else if (out_.claim.requests.size() == 1) {
                const Node& written = kube::claim_devices(*out_.claim.object)["requests"].items()[index];
                const Node& own = kube::fields_of_request(written)["count"];
                out_.count = own.is_set() ? own : Node::number(1);
            }
            if (request.admin_access || !request.tolerations.empty()) {
                out_.obstruct(request.offset, "a request with adminAccess or tolerations",
                              Kind::ClaimSetting);
            }
            count += std::min(request.count.value_or(1), kube::most_claim_devices + 1);
        }
        out_.set(Field::Quantity, std::to_string(count), offset);
    }

    void read_constraints(const kube::ClaimSpec& claim) {
        const auto covers_just_the_gpus = [&](const kube::Constraint& constraint) {
            return std::ranges::all_of(claim.requests, [&](const auto& alternatives) {
                return constraint.covers(alternatives.front().name) ==
                       reading_.is_for_gpus(alternatives.front());
            });
        };
        for (std::size_t index = 0; index < claim.constraints.size(); ++index) {
            const kube::Constraint& constraint = claim.constraints[index];
            if (constraint.kind == kube::Constraint::Kind::Distinct && covers_just_the_gpus(constraint) &&
                to_lower(constraint.attribute).ends_with("uuid")) {
                out_.request.set("distinct", Node(document::Kind::Bool, "true", constraint.offset));
                out_.claim.constraints.push_back(index);
            } else {
                out_.obstruct(constraint.offset, "the constraint on " + constraint.attribute,
                              Kind::ClaimSetting);
            }
        }
    }

    void read_device_request(const kube::DeviceRequest& request) {
        if (request.device_class != gpu_class && request.device_class != mig_class) {
            out_.set(Field::Key, request.device_class, request.offset);
        }
        for (const kube::Selector& selector : request.selectors) {
            if (trim(selector.expression) == unshared_device_selector) {
                continue;
            }
            const cel::Conditions conditions = cel::Expression(selector.expression).conditions();
            bool is_read = !conditions.has_others &&
                           std::all_of(conditions.absences.begin(), conditions.absences.end(),
                                       [](const cel::Reference& r) { return r.name == "shares"; });
            for (const cel::Reference& equality : conditions.equalities) {
                is_read = read_equality(equality, selector.offset) && is_read;
            }
            if (!is_read) {
                out_.obstruct(selector.offset, "the CEL selector " + quote(trim(selector.expression)));
            }
        }
        if (request.device_class == mig_class && !out_.get(Field::Partition).is_set() &&
            !reading_.stated.has(Field::Partition)) {
            out_.obstruct(request.offset, "a claim on a MIG device of any profile");
        }
        for (const auto& [name, amount] : request.capacity) {
            if (name == "shares" && amount == Quantity::of(1)) {
                out_.set(Field::Sharing, "time-slicing", request.offset);
            } else if (name == "memory") {
                out_.set(Field::GpuMemory, amount.to_string(), request.offset);
            } else {
                out_.obstruct(request.offset,
                              fmt::format("a request for {} of {}", amount.to_string(), name));
            }
        }
    }

    bool read_equality(const cel::Reference& equality, Offset offset) {
        if (equality.name == "productName") {
            catalog::Models models;
            for (const std::string& name : equality.compared_with) {
                append_unique(models, reading_.catalog.find(name));
            }
            const bool are_known = !is_among(nullptr, models);
            out_.set_models(are_known ? models : catalog::Models(), offset);
            out_.boards.clear();
            for (const catalog::Model* model : are_known ? models : catalog::Models()) {
                out_.add_boards(*model, model->product_names([&](const catalog::Product& product) {
                    return is_among(product.name, equality.compared_with);
                }));
            }
            return are_known;
        }
        if (equality.name == "profile" && equality.compared_with.size() == 1) {
            out_.set(Field::Partition, equality.compared_with.front(), offset);
            return true;
        }
        return equality.name == "type";
    }

    /// Returns whether the new request takes its place.
    bool read_config(const Node& config) {
        const Node& sharing = config["opaque"]["parameters"]["sharing"];
        if (sharing["strategy"].text() != "MPS" ||
            sharing["mpsConfig"].has("defaultPerDevicePinnedMemoryLimit")) {
            const bool is_outdated =
                config["opaque"]["driver"].text() == nvidia_driver &&
                (reading_.stated.has(Field::Partition) || reading_.stated.has(Field::Sharing));
            out_.obstruct(config.offset(), "the claim's driver configuration",
                          is_outdated ? Kind::Request : Kind::ClaimSetting);
            return is_outdated;
        }
        out_.set(Field::Sharing, "mps", sharing.offset());
        for (const auto& [field, key] : {std::pair{Field::GpuCores, "defaultActiveThreadPercentage"},
                                         {Field::GpuMemory, "defaultPinnedDeviceMemoryLimit"}}) {
            if (const Node& value = sharing["mpsConfig"][key]; value.is_set()) {
                out_.set(field, value.text(), value.offset());
            }
        }
        return true;
    }

    const Reading& reading_;
    ReadBack& out_;
};

}  // namespace

void read_claim_back(const Reading& reading, const Node& entry, const std::string& namespace_name,
                     ReadBack& out) {
    ClaimReader(reading, out).read(entry, namespace_name);
}

}  // namespace gpuspec::platform
