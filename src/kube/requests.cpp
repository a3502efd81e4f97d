#include "gpuspec/kube/requests.hpp"

#include "gpuspec/kube/dra.hpp"

namespace gpuspec::kube {
namespace {

void raise(Quantities& peak, const Quantities& other) {
    for (const auto& [name, amount] : other) {
        peak[name] = std::max(peak[name], amount);
    }
}

/// The API server rounds each amount up to a thousandth.
Quantities rounded(Quantities quantities) {
    for (auto& [name, amount] : quantities) {
        if (!amount.is_whole()) {
            amount = Quantity::of_milli(amount.milli());
        }
    }
    return quantities;
}

bool is_resize_infeasible(const Node& status) {
    return std::ranges::any_of(status["conditions"].items(), [](const Node& condition) {
        return condition["type"].text() == "PodResizePending" && condition["reason"].text() == "Infeasible";
    });
}

Quantities requests_of(const Container& container, const Node& status) {
    Quantities requests = read_quantities(container.resources()["requests"]);
    requests.merge(read_quantities(container.resources()["limits"]));
    if (container.type == ContainerType::Init) {
        return rounded(std::move(requests));
    }
    const Node& statuses =
        status[container.type == ContainerType::App ? "containerStatuses" : "initContainerStatuses"];
    for (const Node& actual : statuses.items()) {
        if (actual["name"].text() == container.name && actual.has("resources")) {
            if (is_resize_infeasible(status)) {
                requests.clear();
            }
            raise(requests, read_quantities(actual["resources"]["requests"]));
            raise(requests, read_quantities(actual["allocatedResources"]));
        }
    }
    return rounded(std::move(requests));
}

Quantities read_pod_level(const Node& map) {
    Quantities amounts = rounded(read_quantities(map));
    std::erase_if(amounts, [](const auto& amount) {
        return amount.first != "cpu" && amount.first != "memory" && !amount.first.starts_with("hugepages-");
    });
    return amounts;
}

Quantities sum_over(const std::vector<ContainerResources>& containers,
                    Quantities ContainerResources::* amounts) {
    Quantities total;
    Quantities sidecars;
    Quantities init_peak;
    for (const ContainerResources& container : containers) {
        if (container.type == ContainerType::Init) {
            Quantities beside = container.*amounts;
            add(beside, sidecars);
            raise(init_peak, beside);
            continue;
        }
        add(total, container.*amounts);
        if (container.type == ContainerType::Sidecar) {
            add(sidecars, container.*amounts);
        }
    }
    raise(total, init_peak);
    return total;
}

Amounts to_amounts(const Quantities& quantities) {
    // Sums over a node's pods must not overflow.
    constexpr std::int64_t most = std::int64_t{1} << 61U;
    Amounts amounts;
    for (const auto& [name, amount] : quantities) {
        amounts[name] = std::clamp<std::int64_t>(name == "cpu" ? amount.milli() : amount.units(), 0, most);
    }
    return amounts;
}

}  // namespace

void add(Quantities& sum, const Quantities& more) {
    for (const auto& [name, amount] : more) {
        sum[name] += amount;
    }
}

Quantity quantity_in(const Quantities& amounts, std::string_view resource) {
    const auto found = amounts.find(resource);
    return found == amounts.end() ? Quantity() : found->second;
}

Quantities to_quantities(const Amounts& amounts) {
    Quantities quantities;
    for (const auto& [resource, amount] : amounts) {
        quantities.emplace(resource, to_quantity(resource, amount));
    }
    return quantities;
}

std::string show_amount(std::string_view resource, Quantity amount) {
    if (resource == "cpu" || amount.is_whole()) {
        return show_amount(resource, resource == "cpu" ? amount.milli() : amount.units());
    }
    return std::to_string(amount.milli() / 1000) + "." +
           std::to_string(1000 + amount.milli() % 1000).substr(1, 2);
}

Amounts read_amounts(const Node& map) {
    return to_amounts(read_quantities(map));
}

std::string show_amount(std::string_view resource, std::int64_t amount) {
    constexpr std::int64_t mebi = 1 << 20;
    if (resource == "cpu") {
        return Quantity::of_milli(amount).to_string();
    }
    const bool is_size = !contains(resource, "/") && resource != "pods";
    if (is_size && amount >= mebi) {
        return (amount % mebi != 0 && amount % 1'000'000 == 0 ? Quantity::of(amount)
                                                              : Quantity::of_mib(amount / mebi))
            .to_string();
    }
    return std::to_string(amount);
}

Quantity to_quantity(std::string_view resource, std::int64_t amount) {
    return resource == "cpu" ? Quantity::of_milli(amount) : Quantity::of(amount);
}

Quantities PodResources::total_requests() const {
    Quantities total = sum_over(containers, &ContainerResources::requests);
    for (const auto& [name, limit] : limits) {
        if (!total.contains(name) || name.starts_with("hugepages-")) {
            total[name] = limit;
        }
    }
    for (const auto& [name, request] : requests) {
        total[name] = request;
    }
    return total;
}

Quantities PodResources::total_limits() const {
    Quantities total = sum_over(containers, &ContainerResources::limits);
    for (const auto& [name, limit] : limits) {
        total[name] = limit;
    }
    return total;
}

Amounts PodResources::effective_requests() const {
    Quantities total = total_requests();
    add(total, overhead);
    Amounts amounts = to_amounts(total);
    std::erase_if(amounts, [](const auto& amount) { return amount.second == 0; });
    return amounts;
}

Amounts PodResources::effective_limits() const {
    Quantities total = total_limits();
    std::erase_if(total, [](const auto& limit) {
        return limit.second.is_zero() || !is_among(limit.first, compute_resources);
    });
    for (auto& [name, limit] : total) {
        if (const auto more = overhead.find(name); more != overhead.end()) {
            limit += more->second;
        }
    }
    return to_amounts(total);
}

bool PodResources::is_best_effort() const {
    const auto is_stated = [](const Quantities& amounts) {
        return std::ranges::any_of(amounts, [](const auto& amount) {
            return (amount.first == "cpu" || amount.first == "memory") && !amount.second.is_zero();
        });
    };
    return !is_stated(requests) && !is_stated(limits) &&
           std::ranges::none_of(containers, [&](const ContainerResources& container) {
               return is_stated(container.requests) || is_stated(container.limits);
           });
}

PodResources read_resources(const PodView& pod, const Node& status) {
    PodResources resources;
    for (const Container& container : pod.containers) {
        resources.containers.push_back({container.name, container.type, requests_of(container, status),
                                        rounded(read_quantities(container.resources()["limits"]))});
    }
    if (pod.form == Form::PodSpec) {
        resources.requests = read_pod_level((*pod.spec)["resources"]["requests"]);
        resources.limits = read_pod_level((*pod.spec)["resources"]["limits"]);
        resources.overhead = rounded(read_quantities((*pod.spec)["overhead"]));
    }
    return resources;
}

}  // namespace gpuspec::kube
