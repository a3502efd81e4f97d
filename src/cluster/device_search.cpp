// The scheduler's search for devices: the first that fits, with backtracking.
#include <fmt/core.h>

#include "gpuspec/cluster/devices.hpp"

namespace gpuspec::cluster {
namespace {

/// Devices tried on one node, before the answer is `unknown`.
constexpr std::int64_t most_steps = 200'000;
/// After so many, it pays to ask whether an equal node has been searched.
constexpr std::int64_t few_steps = 500;
constexpr std::size_t most_requests = 256;

std::string text_attribute(const cel::Device& device, std::string_view name) {
    const auto found = device.attributes.find(name);
    const std::string* text =
        found != device.attributes.end() ? std::get_if<std::string>(&found->second) : nullptr;
    return text != nullptr ? *text : "";
}

}  // namespace

class Devices::Search {
public:
    Search(const Devices& devices, std::size_t node, const std::vector<const kube::ClaimSpec*>& claims,
           DeviceLedgers usage, std::int64_t bound)
        : devices_(devices),
          local_(devices.on_node(node)),
          usage_(usage),
          claim_count_(claims.size()),
          bound_(bound) {
        for (std::size_t claim = 0; claim < claims.size(); ++claim) {
            for (const auto& alternatives : claims[claim]->requests) {
                slots_.push_back({claim, claims[claim], &alternatives});
            }
        }
    }

    DeviceOutcome run(Booking booking) {
        if (slots_.size() > most_requests) {
            return {DeviceOutcome::Kind::Unknown, "a search over hundreds of device requests"};
        }
        list_what_all_means();
        const bool is_found = fill(0);
        if (is_found && booking == Booking::Keep) {
            return keep();
        }
        while (!picks_.empty()) {
            undo();
        }
        if (is_found) {
            return {};
        }
        return stop_ ? *stop_ : explain();
    }

    [[nodiscard]] bool was_cut_short() const { return steps_ > bound_; }

    /// All that the outcome depends on, without the names of the node and its devices. Nothing if a selector
    /// fails on one of them.
    std::optional<std::string> signature() {
        std::string text;
        for (const Slot& slot : slots_) {
            for (const kube::DeviceRequest& request : *slot.alternatives) {
                text += sign(slot, request);
            }
            text += '\n';
        }
        std::map<std::size_t, std::size_t> counters;
        std::map<const Slice*, std::size_t> slices;
        for (const std::size_t device : local_) {
            const DeviceUsage& usage = usage_of(device);
            const auto consumed = usage.consumed.find(device);
            text +=
                fmt::format("{:?} {} {} {} {} {}/{}", kind_of(device), usage.holders[device],
                            devices_[device].lacks_counters, properties(device).allows_multiple_allocations,
                            slices.emplace(devices_[device].slice, slices.size()).first->second,
                            consumed != usage.consumed.end() ? sign(consumed->second) : "",
                            sign(properties(device).capacity));
            for (const auto& [counter, amount] : devices_[device].counters) {
                text += fmt::format(" {}:{}/{}", counters.emplace(counter, counters.size()).first->second,
                                    amount.to_string(), usage.counters[counter].to_string());
            }
            text += '\n';
        }
        return stop_ ? std::nullopt : std::optional(text);
    }

private:
    struct Slot {
        std::size_t claim_index;
        const kube::ClaimSpec* claim;
        const std::vector<kube::DeviceRequest>* alternatives;
    };
    struct Pick {
        std::size_t claim_index;
        const kube::DeviceRequest* request;
        std::size_t device;
        kube::Quantities consumed;
    };

    static std::string sign(const kube::Quantities& amounts) {
        std::string text;
        for (const auto& [name, amount] : amounts) {
            text += fmt::format("{:?}={},", name, amount.to_string());
        }
        return text;
    }

    /// The request, and what it makes of each device.
    std::string sign(const Slot& slot, const kube::DeviceRequest& request) {
        std::string text =
            fmt::format("{} {:?} {:?} {} {} {}", slot.claim_index, request.name, request.device_class,
                        request.count.value_or(-1), request.admin_access, sign(request.capacity));
        for (const std::size_t device : local_) {
            const auto share = devices_.share(device, request.capacity, usage_of(device));
            text += fmt::format("({:d}{:d}{:d}{})", is_of_class(request, device), selects(request, device),
                                is_repelled(request, device), share ? sign(*share) : "-");
        }
        for (const kube::Constraint& constraint : slot.claim->constraints) {
            text += fmt::format(" {:d}{:d}:", constraint.covers(request.name),
                                constraint.kind == kube::Constraint::Kind::Match);
            std::vector<cel::Attribute> values;
            for (const std::size_t device : local_) {
                const cel::Attribute* value = properties(device).attribute(constraint.attribute);
                if (value != nullptr) {
                    append_unique(values, *value);
                }
                text += fmt::format(
                    "{},", value != nullptr ? std::ranges::find(values, *value) - values.begin() : -1);
            }
        }
        return text + ';';
    }

    [[nodiscard]] std::string kind_of(std::size_t device) const {
        return std::string(trim(text_attribute(properties(device), "productName") + " " +
                                text_attribute(properties(device), "profile")));
    }

    [[nodiscard]] bool is_repelled(const kube::DeviceRequest& request, std::size_t device) const {
        return std::ranges::any_of(devices_[device].source->taints, [&](const kube::Taint& taint) {
            return taint.repels() && !kube::is_tolerated(taint, request.tolerations);
        });
    }

    [[nodiscard]] DeviceUsage& usage_of(std::size_t device) const {
        return devices_.is_local(device) ? usage_.own : usage_.shared;
    }

    [[nodiscard]] const cel::Device& properties(std::size_t device) const {
        return devices_[device].source->properties;
    }

    bool passes(const std::vector<kube::Selector>& selectors, std::size_t device) {
        return std::ranges::all_of(selectors, [&](const kube::Selector& text) {
            Selector*& selector = known_[&text];
            if (selector == nullptr) {
                selector = &devices_.selector(text.expression);
            }
            std::optional<cel::Result>& result = selector->results[device];
            if (result != cel::Result::True && result != cel::Result::False && !stop_) {
                const cel::Outcome outcome = selector->expression.evaluate(properties(device));
                result = outcome.result;
                if (result == cel::Result::Unsupported) {
                    stop_ = {DeviceOutcome::Kind::Unknown, outcome.detail + " in a CEL selector"};
                } else if (result == cel::Result::Error) {
                    stop_ = {DeviceOutcome::Kind::Failed,
                             fmt::format("the selector {} fails on the device {} ({}), and the scheduler "
                                         "then gives up on the pod",
                                         quote(trim(text.expression)), devices_[device].source->name,
                                         outcome.detail),
                             "correct the name, or test for it first with has()"};
                }
            }
            return result == cel::Result::True;
        });
    }

    bool is_of_class(const kube::DeviceRequest& request, std::size_t device) {
        return passes(devices_.snapshot_.classes.find(request.device_class)->second.selectors, device);
    }

    bool selects(const kube::DeviceRequest& request, std::size_t device) {
        return is_of_class(request, device) && passes(request.selectors, device);
    }

    /// Before the search, as the scheduler does it: a shareable device that is full is no part of `All`.
    void list_what_all_means() {
        std::vector<std::int64_t> least_of_claim(claim_count_);
        for (const Slot& slot : slots_) {
            std::int64_t least = kube::most_claim_devices + 1;
            for (const kube::DeviceRequest& request : *slot.alternatives) {
                if (!request.count) {
                    std::ranges::copy_if(local_, std::back_inserter(all_[&request]), [&](std::size_t device) {
                        return selects(request, device) &&
                               devices_.share(device, request.capacity, usage_of(device));
                    });
                }
                least = std::min(least, request.count ? *request.count : std::ssize(all_[&request]));
            }
            least_of_claim[slot.claim_index] += least;
            if (least_of_claim[slot.claim_index] > kube::most_claim_devices && !stop_) {
                stop_ = {DeviceOutcome::Kind::Failed,
                         fmt::format("a claim comes to more than the {} devices that one can hold, and the "
                                     "scheduler then gives up on the pod",
                                     kube::most_claim_devices),
                         "ask for fewer devices, or split the claim"};
            }
        }
    }

    [[nodiscard]] bool meets_constraints(const Slot& slot, const kube::DeviceRequest& request,
                                         std::size_t device) const {
        return std::ranges::all_of(slot.claim->constraints, [&](const kube::Constraint& constraint) {
            if (!constraint.covers(request.name)) {
                return true;
            }
            const cel::Attribute* value = properties(device).attribute(constraint.attribute);
            return value != nullptr && std::ranges::all_of(picks_, [&](const Pick& other) {
                       return other.claim_index != slot.claim_index ||
                              !constraint.covers(other.request->name) ||
                              (*properties(other.device).attribute(constraint.attribute) == *value) ==
                                  (constraint.kind == kube::Constraint::Kind::Match);
                   });
        });
    }

    /// Admin access reaches a device that other claims hold, but not one that its own claim has.
    [[nodiscard]] bool is_taken(const Slot& slot, const kube::DeviceRequest& request,
                                std::size_t device) const {
        return usage_of(device).holders[device] > 0 && !properties(device).allows_multiple_allocations &&
               (!request.admin_access || std::ranges::any_of(picks_, [&](const Pick& pick) {
                   return pick.claim_index == slot.claim_index && pick.device == device;
               }));
    }

    [[nodiscard]] std::optional<kube::Quantities> offer(const kube::DeviceRequest& request,
                                                        std::size_t device) const {
        return request.admin_access && usage_of(device).holders[device] > 0
                   ? devices_.share(device, request.capacity, usage_of(device))
                   : devices_.offer(device, request.capacity, usage_of(device));
    }

    bool pick(const Slot& slot, const kube::DeviceRequest& request, std::size_t device) {
        if (++steps_ > bound_ && !stop_) {
            stop_ = {DeviceOutcome::Kind::Unknown,
                     fmt::format("a search for devices that passed its bound of {} steps", most_steps)};
        }
        auto consumed = offer(request, device);
        if (stop_ || !consumed || is_repelled(request, device)) {
            return false;
        }
        if (!meets_constraints(slot, request, device)) {
            if (!request.count) {
                stop_ = {DeviceOutcome::Kind::Failed,
                         fmt::format("the request {} asks for all devices, but {} breaks a constraint of the "
                                     "claim, and the scheduler then gives up on the pod",
                                     request.name, devices_[device].source->name),
                         "ask for a count, or leave that request out of the constraint"};
            }
            return false;
        }
        devices_.book(device, *consumed, 1, usage_of(device));
        picks_.push_back({slot.claim_index, &request, device, std::move(*consumed)});
        return true;
    }

    void undo() {
        devices_.book(picks_.back().device, picks_.back().consumed, -1, usage_of(picks_.back().device));
        picks_.pop_back();
    }

    /// Admin access keeps a device from the pod's other requests, but not from later pods.
    DeviceOutcome keep() {
        DeviceOutcome outcome{.devices = std::vector<std::vector<std::size_t>>(claim_count_)};
        for (const Pick& pick : picks_) {
            outcome.devices[pick.claim_index].push_back(pick.device);
            if (pick.request->admin_access) {
                devices_.book(pick.device, pick.consumed, -1, usage_of(pick.device));
            }
        }
        return outcome;
    }

    [[nodiscard]] std::int64_t room_in_claim(const Slot& slot) const {
        return kube::most_claim_devices - std::ranges::count_if(picks_, [&](const Pick& pick) {
                   return pick.claim_index == slot.claim_index;
               });
    }

    bool fill(std::size_t index) {
        if (index == slots_.size()) {
            return true;
        }
        return std::ranges::any_of(*slots_[index].alternatives, [&](const kube::DeviceRequest& request) {
            return !stop_ && (request.count ? *request.count <= room_in_claim(slots_[index]) &&
                                                  take(index, request, *request.count, 0)
                                            : take_all(index, request));
        });
    }

    /// The devices of one request are interchangeable, so each combination is tried in one order only.
    bool take(std::size_t index, const kube::DeviceRequest& request, std::int64_t needed, std::size_t from) {
        if (needed == 0) {
            return fill(index + 1);
        }
        for (std::size_t at = from; at < local_.size() && !stop_; ++at) {
            const std::size_t device = local_[at];
            if (is_taken(slots_[index], request, device) || !selects(request, device) ||
                !pick(slots_[index], request, device)) {
                continue;
            }
            if (take(index, request, needed - 1,
                     properties(device).allows_multiple_allocations && !request.admin_access ? at : at + 1)) {
                return true;
            }
            undo();
            if (!has_enough(slots_[index], request, needed, at + 1)) {
                return false;
            }
        }
        return false;
    }

    /// A quick bound that spares the search from trying every subset of too few devices.
    bool has_enough(const Slot& slot, const kube::DeviceRequest& request, std::int64_t needed,
                    std::size_t from) {
        for (std::size_t at = from; at < local_.size() && needed > 0; ++at) {
            if (!is_taken(slot, request, local_[at]) && selects(request, local_[at])) {
                if (properties(local_[at]).allows_multiple_allocations) {
                    return true;
                }
                --needed;
            }
        }
        return needed == 0;
    }

    /// Whether some slice, if it is read first, shows that the request lacks a device before it shows a
    /// broken constraint. The scheduler reads slices in any order and tries again after an error, so it gets
    /// there.
    bool lacks_device_at_once(const Slot& slot, const kube::DeviceRequest& request) {
        const std::vector<std::size_t>& all = all_.at(&request);
        const std::size_t before = picks_.size();
        bool lacks_one = false;
        for (auto first = all.begin(); first != all.end() && !lacks_one && !stop_;) {
            const auto end = std::find_if(first, all.end(), [&](std::size_t device) {
                return devices_[device].slice != devices_[*first].slice;
            });
            for (; first != end && !lacks_one; ++first) {
                const bool is_free = !is_taken(slot, request, *first);
                if (is_free && !meets_constraints(slot, request, *first)) {
                    break;
                }
                lacks_one = !is_free || !pick(slot, request, *first);
            }
            first = end;
            while (picks_.size() > before) {
                undo();
            }
        }
        return lacks_one;
    }

    bool take_all(std::size_t index, const kube::DeviceRequest& request) {
        if (!slots_[index].claim->constraints.empty() && lacks_device_at_once(slots_[index], request)) {
            return false;
        }
        const std::size_t before = picks_.size();
        const bool has_all = std::ranges::all_of(all_.at(&request), [&](std::size_t device) {
            return !is_taken(slots_[index], request, device) && pick(slots_[index], request, device);
        });
        if (has_all && !stop_ && picks_.size() > before && room_in_claim(slots_[index]) >= 0 &&
            fill(index + 1)) {
            return true;
        }
        while (picks_.size() > before) {
            undo();
        }
        return false;
    }

    struct Supply {
        Strings kinds;  ///< Of the node's devices of the request's class.
        std::int64_t selected = 0;
        std::int64_t usable = 0;
    };

    Supply take_supply(const kube::DeviceRequest& request) {
        Supply supply;
        for (const std::size_t device : local_) {
            if (!is_of_class(request, device)) {
                continue;
            }
            const bool is_shareable = properties(device).allows_multiple_allocations;
            const std::string kind = kind_of(device);
            append_unique(supply.kinds,
                          (kind.empty() ? "others of the class " + request.device_class : kind) +
                              (is_shareable ? " (shared)" : ""));
            if (!selects(request, device)) {
                continue;
            }
            ++supply.selected;
            if (offer(request, device)) {
                supply.usable += is_shareable ? request.count.value_or(1) : 1;
            }
        }
        return supply;
    }

    /// Blames the first request that fails on its own.
    DeviceOutcome explain() {
        const auto lacking = [](std::string reason, std::string cure) {
            return DeviceOutcome{DeviceOutcome::Kind::Lacking, std::move(reason), std::move(cure)};
        };
        for (const Slot& slot : slots_) {
            const kube::DeviceRequest& request = slot.alternatives->back();
            const auto [kinds, selected, usable] = take_supply(request);
            if (kinds.empty()) {
                return {DeviceOutcome::Kind::NoneOfClass, "no device of the class " + request.device_class,
                        "check that its DRA driver runs on the GPU nodes"};
            }
            if (selected == 0) {
                return lacking(fmt::format("no device that the selectors of the request {} accept, only {}",
                                           request.name, enumerate(kinds, "and")),
                               "select one of those devices");
            }
            if (usable < request.count.value_or(1) && slot.alternatives->size() == 1) {
                return lacking(
                    fmt::format("{} for the request {}, which needs {}", count_of(usable, "usable device"),
                                request.name, request.count.value_or(1)),
                    request.capacity.empty() ? "ask for fewer devices"
                                             : "ask for fewer devices, or for a capacity that they have");
            }
        }
        return lacking(
            "devices for each request, but none that meet the constraints and shared counters together",
            "ask for fewer devices, or loosen a constraint");
    }

    const Devices& devices_;
    const std::vector<std::size_t>& local_;
    DeviceLedgers usage_;
    std::size_t claim_count_;
    std::int64_t bound_;
    std::vector<Slot> slots_;
    std::map<const kube::DeviceRequest*, std::vector<std::size_t>> all_;
    std::vector<Pick> picks_;
    std::map<const kube::Selector*, Selector*> known_;
    std::int64_t steps_ = 0;
    std::optional<DeviceOutcome> stop_;
};

DeviceOutcome Devices::allocate(std::size_t node, const std::vector<const kube::ClaimSpec*>& claims,
                                DeviceLedgers usage, Booking booking) const {
    Search first(*this, node, claims, usage, few_steps);
    if (DeviceOutcome outcome = first.run(booking); !first.was_cut_short()) {
        return outcome;
    }
    const std::optional<std::string> signature = Search(*this, node, claims, usage, 0).signature();
    if (const auto known = signature ? failures_.find(*signature) : failures_.end();
        known != failures_.end()) {
        return known->second;
    }
    DeviceOutcome outcome = Search(*this, node, claims, usage, most_steps).run(booking);
    if (signature &&
        (outcome.kind == DeviceOutcome::Kind::Lacking || outcome.kind == DeviceOutcome::Kind::Unknown)) {
        failures_.emplace(*signature, outcome);
    }
    return outcome;
}

}  // namespace gpuspec::cluster
