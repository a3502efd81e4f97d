#include "gpuspec/kube/requests.hpp"

#include "gpuspec/kube/dra.hpp"

namespace gpuspec::kube {
namespace {

void add(Quantities& sum, const Quantities& more) {
    for (const auto& [name, amount] : more) {
        sum[name] += amount;
    }
}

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

Amounts effective_requests(const PodView& pod, const Node& status) {
    Quantities total;
    Quantities sidecars;
    Quantities init_peak;
    for (const Container& container : pod.containers) {
        Quantities own = requests_of(container, status);
        if (container.type == ContainerType::Init) {
            add(own, sidecars);
            raise(init_peak, own);
            continue;
        }
        add(total, own);
        if (container.type == ContainerType::Sidecar) {
            add(sidecars, own);
        }
    }
    raise(total, init_peak);
    if (pod.form == Form::PodSpec) {
        const Node& own = (*pod.spec)["resources"];
        const auto is_pod_level = [](const std::string& name) {
            return name == "cpu" || name == "memory" || name.starts_with("hugepages-");
        };
        for (const auto& [name, limit] : rounded(read_quantities(own["limits"]))) {
            if (is_pod_level(name) && (!total.contains(name) || name.starts_with("hugepages-"))) {
                total[name] = limit;
            }
        }
        for (const auto& [name, request] : rounded(read_quantities(own["requests"]))) {
            if (is_pod_level(name)) {
                total[name] = request;
            }
        }
        add(total, rounded(read_quantities((*pod.spec)["overhead"])));
    }
    Amounts amounts = to_amounts(total);
    std::erase_if(amounts, [](const auto& amount) { return amount.second == 0; });
    return amounts;
}

}  // namespace gpuspec::kube
